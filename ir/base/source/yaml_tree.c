#include "ir/base/source/yaml_tree.h"

#include "ir/base/map.h"
#include "ir/base/source/conflict.h"
#include "ir/base/text/text.h"

#include <yaml.h>

enum {
    DEEPEST_NESTING = 64
};

typedef struct Parse {
    Heap *heap;
    const Source *source;
    Diagnostics *diagnostics;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t character, offset; /* libyaml counts characters: the last one looked up, and its byte */
    YamlNode *root;
} Parse;

static Position position_of(Parse *parse, yaml_mark_t mark)
{
    Slice text = parse->source->text;
    if (mark.index < parse->character)
        parse->character = parse->offset = 0;
    for (; parse->character < mark.index && parse->offset < text.length; parse->character++)
        do
            parse->offset++;
        while (parse->offset < text.length && (text.bytes[parse->offset] & 0xC0) == 0x80);
    return parse->source->base + (uint32_t)parse->offset;
}

static YamlNode *refuse(Parse *parse, Position position, const char *message)
{
    diagnose(parse->diagnostics, SEVERITY_ERROR, "yaml-syntax", position, "%s", message);
    return NULL;
}

/* YAML takes an odd blank for a letter, so one in an indent, or after a dash or a colon, would change the
 * tree unseen. Looks in the bytes before `end`. */
static const char *find_false_blank(Slice text, size_t end)
{
    bool in_indent = true;
    for (size_t i = 0; i < end && i < text.length; i++) {
        if ((in_indent || text.bytes[i - 1] == ':') && text_odd_blank(slice_after(text, i)))
            return text.bytes + i;
        in_indent = text.bytes[i] == '\n' || (in_indent && (text.bytes[i] == ' ' || text.bytes[i] == '-'));
    }
    return NULL;
}

/* A tab in the indent of the line that holds `offset`, or NULL. */
static const char *find_indenting_tab(Slice text, size_t offset)
{
    while (offset && text.bytes[offset - 1] != '\n')
        offset--;
    while (offset < text.length && (text.bytes[offset] == ' ' || text.bytes[offset] == '-'))
        offset++;
    return offset < text.length && text.bytes[offset] == '\t' ? text.bytes + offset : NULL;
}

static bool next_event(Parse *parse)
{
    yaml_event_delete(&parse->event);
    if (yaml_parser_parse(&parse->parser, &parse->event))
        return true;
    const yaml_parser_t *parser = &parse->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        heap_exhaust(parse->heap);
    Position position = parser->error == YAML_READER_ERROR
                            ? parse->source->base + (uint32_t)parser->problem_offset
                            : position_of(parse, parser->problem_mark);
    Slice text = parse->source->text;
    const char *tab = find_indenting_tab(text, position - parse->source->base);
    if (tab && parser->error == YAML_SCANNER_ERROR) {
        refuse(parse, parse->source->base + (uint32_t)(tab - text.bytes),
               "this line is indented with a tab; YAML takes only spaces");
        return false;
    }
    diagnose(parse->diagnostics, SEVERITY_ERROR, "yaml-syntax", position, "not valid YAML: %s%s%s",
             parser->problem, parser->context ? " " : "", parser->context ? parser->context : "");
    const char *blank = find_false_blank(text, position - parse->source->base + 1);
    if (blank)
        diagnose(parse->diagnostics, SEVERITY_NOTE, "yaml-syntax",
                 parse->source->base + (uint32_t)(blank - text.bytes),
                 "the cause may be this no-break or wide space, which YAML does not take for a blank");
    return false;
}

static bool is_one_of(Slice text, const char *first, const char *second, const char *third)
{
    return slice_equal(text, slice_of(first)) || slice_equal(text, slice_of(second)) ||
           slice_equal(text, slice_of(third));
}

static YamlNode *parse_scalar(Parse *parse, YamlNode *node)
{
    yaml_scalar_style_t style = parse->event.data.scalar.style;
    node->text = slice_copy(
        parse->heap, (Slice){(const char *)parse->event.data.scalar.value, parse->event.data.scalar.length});
    node->quoted = style != YAML_PLAIN_SCALAR_STYLE;
    if (!node->quoted && find_false_blank(node->text, node->text.length))
        return refuse(
            parse, node->position,
            "there is a no-break or wide space here, which YAML does not take for a blank; retype it, "
            "or quote the text");
    node->block = style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    bool null = node->text.length == 0 || slice_equal(node->text, SLICE("~")) ||
                is_one_of(node->text, "null", "Null", "NULL");
    node->kind = null && !node->quoted ? YAML_NODE_NULL : YAML_NODE_SCALAR;
    return node;
}

static YamlNode *parse_node(Parse *parse, int depth);

static YamlNode *parse_key(Parse *parse, Map *seen, int depth)
{
    YamlNode *key = parse_node(parse, depth);
    if (!key)
        return NULL;
    if (!key->text.bytes)
        return refuse(parse, key->position, "a key must be a word or a number");
    bool added;
    map_add(parse->heap, seen, key->text, &added);
    if (!added)
        return refuse(
            parse, key->position,
            slice_format(parse->heap, "the key '%.*s' appears twice", SLICE_FORMAT(key->text)).bytes);
    return next_event(parse) ? key : NULL;
}

static YamlNode *parse_collection(Parse *parse, YamlNode *node, int depth)
{
    node->kind = parse->event.type == YAML_MAPPING_START_EVENT ? YAML_NODE_MAP : YAML_NODE_LIST;
    Map seen = {0};
    while (next_event(parse)) {
        if (parse->event.type == YAML_MAPPING_END_EVENT || parse->event.type == YAML_SEQUENCE_END_EVENT) {
            map_free(parse->heap, &seen);
            return node;
        }
        YamlNode *key = NULL;
        if (node->kind == YAML_NODE_MAP && !(key = parse_key(parse, &seen, depth + 1)))
            return NULL;
        YamlNode *child = parse_node(parse, depth + 1);
        if (!child)
            return NULL;
        child->key = key;
        VECTOR_PUSH(parse->heap, &node->children, child);
    }
    return NULL;
}

static bool has_anchor_or_tag(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return event->data.scalar.anchor || event->data.scalar.tag;
    case YAML_SEQUENCE_START_EVENT:
        return event->data.sequence_start.anchor || event->data.sequence_start.tag;
    case YAML_MAPPING_START_EVENT:
        return event->data.mapping_start.anchor || event->data.mapping_start.tag;
    default:
        return true;
    }
}

static YamlNode *parse_node(Parse *parse, int depth)
{
    YamlNode *node = HEAP_NEW(parse->heap, YamlNode);
    node->position = position_of(parse, parse->event.start_mark);
    if (depth > DEEPEST_NESTING)
        return refuse(parse, node->position, "lists and maps nest deeper than the limit of 64");
    if (has_anchor_or_tag(&parse->event))
        return refuse(parse, node->position,
                      "anchors, aliases and tags are not allowed; quote text that starts with &, * or !");
    return parse->event.type == YAML_SCALAR_EVENT ? parse_scalar(parse, node)
                                                  : parse_collection(parse, node, depth);
}

static bool skip_events(Parse *parse, int count)
{
    while (count-- > 0)
        if (!next_event(parse))
            return false;
    return true;
}

static void parse_document(void *context)
{
    Parse *parse = context;
    if (!skip_events(parse, 2))
        return;
    if (parse->event.type == YAML_STREAM_END_EVENT) {
        parse->root = HEAP_NEW(parse->heap, YamlNode);
        parse->root->position = parse->source->base;
        return;
    }
    YamlNode *root = next_event(parse) ? parse_node(parse, 0) : NULL;
    if (!root || !skip_events(parse, 2))
        return;
    if (parse->event.type == YAML_STREAM_END_EVENT)
        parse->root = root;
    else
        refuse(parse, position_of(parse, parse->event.start_mark), "a second document starts here");
}

YamlNode *yaml_tree_parse(Heap *heap, const Source *source, Diagnostics *diagnostics)
{
    if (conflict_report(source, diagnostics))
        return NULL;
    Parse parse = {.heap = heap, .source = source, .diagnostics = diagnostics};
    if (!yaml_parser_initialize(&parse.parser))
        heap_exhaust(heap);
    yaml_parser_set_input_string(&parse.parser, (const unsigned char *)source->text.bytes,
                                 source->text.length);
    bool finished = heap_protect(heap, parse_document, &parse);
    yaml_event_delete(&parse.event);
    yaml_parser_delete(&parse.parser);
    if (!finished)
        heap_exhaust(heap);
    return parse.root;
}

const YamlNode *yaml_tree_find(const YamlNode *map, const char *key)
{
    if (!map || map->kind != YAML_NODE_MAP)
        return NULL;
    VECTOR_EACH (YamlNode *const, child, &map->children)
        if (slice_equal((*child)->key->text, slice_of(key)))
            return *child;
    return NULL;
}

static bool mismatch(const YamlNode *node, const char *wanted, Diagnostics *diagnostics)
{
    if (node->key)
        diagnose(diagnostics, SEVERITY_ERROR, "yaml-value", node->position, "'%.*s' must be %s",
                 SLICE_FORMAT(node->key->text), wanted);
    else
        diagnose(diagnostics, SEVERITY_ERROR, "yaml-value", node->position, "expected %s here", wanted);
    return false;
}

bool yaml_tree_expect(const YamlNode *node, YamlKind kind, Diagnostics *diagnostics)
{
    static const char *const names[] = {"empty", "a single value", "a list", "a map of keys and values"};
    return node->kind == kind || (node->kind == YAML_NODE_NULL && kind != YAML_NODE_SCALAR) ||
           mismatch(node, names[kind], diagnostics);
}

bool yaml_tree_integer(const YamlNode *node, int32_t lowest, int32_t highest, int32_t *value,
                       Diagnostics *diagnostics)
{
    int64_t number;
    if (!slice_to_integer(node->text, lowest, highest, &number))
        return mismatch(
            node, slice_format(diagnostics->heap, "a whole number from %d to %d", lowest, highest).bytes,
            diagnostics);
    *value = (int32_t)number;
    return true;
}

bool yaml_tree_boolean(const YamlNode *node, bool *value, Diagnostics *diagnostics)
{
    bool yes = is_one_of(node->text, "true", "True", "TRUE");
    if (node->quoted || (!yes && !is_one_of(node->text, "false", "False", "FALSE")))
        return mismatch(node, "true or false", diagnostics);
    *value = yes;
    return true;
}

bool yaml_tree_keys(const YamlNode *node, const char *const *keys, Diagnostics *diagnostics)
{
    if (!yaml_tree_expect(node, YAML_NODE_MAP, diagnostics))
        return false;
    bool good = true;
    VECTOR_EACH (YamlNode *const, child, &node->children) {
        const YamlNode *key = (*child)->key;
        Suggestion suggestion = {.typed = key->text};
        const char *const *known = keys;
        for (; *known && !slice_equal(key->text, slice_of(*known)); known++)
            suggestion_offer(&suggestion, slice_of(*known));
        if (!*known) {
            diagnose(diagnostics, SEVERITY_ERROR, "yaml-key", key->position, "unknown key '%.*s'%s",
                     SLICE_FORMAT(key->text), suggestion_text(diagnostics->heap, &suggestion));
            good = false;
        }
    }
    return good;
}

const YamlNode *yaml_field(const YamlNode *map, const char *key, YamlKind kind, Diagnostics *diagnostics)
{
    static const YamlNode nothing = {0};
    const YamlNode *node = yaml_tree_find(map, key);
    return node && yaml_tree_expect(node, kind, diagnostics) ? node : &nothing;
}

int32_t yaml_field_integer(const YamlNode *map, const char *key, int32_t lowest, int32_t highest,
                           int32_t usual, Diagnostics *diagnostics)
{
    const YamlNode *node = yaml_tree_find(map, key);
    if (node)
        yaml_tree_integer(node, lowest, highest, &usual, diagnostics);
    return usual;
}

bool yaml_field_boolean(const YamlNode *map, const char *key, bool usual, Diagnostics *diagnostics)
{
    const YamlNode *node = yaml_tree_find(map, key);
    if (node)
        yaml_tree_boolean(node, &usual, diagnostics);
    return usual;
}

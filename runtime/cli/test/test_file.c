#include "runtime/cli/test/test_file.h"

#include "runtime/cli/report/json.h"
#include "runtime/cli/run/session.h"

#define SHARED_KEYS "scripts", "options", "world", "seed", "set", "accept-invented"

uint32_t document_line(const Document *document, const YamlNode *node)
{
    Source *source = (Source *)document->source;
    return sources_locate(&(Sources){&source, 1, 1}, node->position).line;
}

static void refuse(Document *document, const YamlNode *node, const char *message)
{
    diagnose(&document->diagnostics, SEVERITY_ERROR, "yaml-value", node->position, "%s", message);
}

static bool is_map(Document *document, const YamlNode *node)
{
    return node && yaml_tree_expect(node, YAML_NODE_MAP, &document->diagnostics);
}

static void check_texts(Document *document, const YamlNode *node)
{
    uint32_t count = 0;
    const YamlNode *const *items = node ? document_items(&node, &count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        document_text(document, items[i]);
    if (node && count == 0)
        refuse(document, node, "this list is empty");
}

static void check_values(Document *document, const YamlNode *values)
{
    if (is_map(document, values))
        VECTOR_EACH (YamlNode *const, value, &values->children)
            document_text(document, *value);
}

/* ---- A world that is written in place ---- */

typedef struct WorldWriter {
    const Document *document;
    Buffer text;
    uint32_t line;
} WorldWriter;

static bool can_stay_plain(const YamlNode *node)
{
    return !node->quoted && !node->block && strcspn(node->text.bytes, ",:[]{}#?\n") == node->text.length;
}

/* Writes a node again in flow style, on its own line, so that the game model's messages name that line. */
static void write_world(WorldWriter *writer, const YamlNode *node)
{
    Heap *heap = writer->document->heap;
    for (uint32_t line = document_line(writer->document, node->key ? node->key : node); writer->line < line;
         writer->line++)
        buffer_append(heap, &writer->text, SLICE("\n "));
    if (node->key) {
        write_world(writer, node->key);
        buffer_append(heap, &writer->text, SLICE(": "));
    }
    if (node->kind == YAML_NODE_NULL) {
        buffer_append(heap, &writer->text, SLICE("null"));
    } else if (node->kind == YAML_NODE_SCALAR && can_stay_plain(node)) {
        buffer_append(heap, &writer->text, node->text);
    } else if (node->kind == YAML_NODE_SCALAR) {
        json_append(heap, &writer->text, json_text(node->text));
    } else {
        VECTOR_PUSH(heap, &writer->text, node->kind == YAML_NODE_MAP ? '{' : '[');
        VECTOR_EACH (YamlNode *const, child, &node->children) {
            buffer_append(heap, &writer->text, child == node->children.items ? SLICE("") : SLICE(", "));
            write_world(writer, *child);
        }
        VECTOR_PUSH(heap, &writer->text, node->kind == YAML_NODE_MAP ? '}' : ']');
    }
}

static void read_world(Document *document, const YamlNode *node, ModTest *test)
{
    test->world = (Slice){0};
    if (node->kind != YAML_NODE_MAP) {
        document_option(document, node, &test->run_settings);
        return;
    }
    YamlNode top = *node;
    top.key = NULL;
    WorldWriter writer = {.document = document, .line = 1};
    write_world(&writer, &top);
    test->world = buffer_finish(document->heap, &writer.text);
    arguments_add(document->heap, &test->run_settings, "world", document->source->path);
}

/* ---- What a file and a test can both say ---- */

static void read_scripts(Document *document, const YamlNode *node, ModTest *test)
{
    uint32_t count;
    const YamlNode *const *items = document_items(&node, &count);
    test->scripts = (Texts){0};
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(document->heap, &test->scripts, document_path(document, items[i]));
}

static void read_options(Document *document, const YamlNode *node, ModTest *test)
{
    VECTOR_EACH (YamlNode *const, entry, &node->children) {
        bool on;
        if (!slice_equal((*entry)->key->text, SLICE("keep-going")))
            document_option(document, *entry, &test->options);
        else if (yaml_tree_boolean(*entry, &on, &document->diagnostics) && on)
            arguments_add(document->heap, &test->options, "keep-going", "");
    }
}

/* true, false, or the starts of names. */
static void read_accepted(Document *document, const YamlNode *node, ModTest *test)
{
    bool all = false;
    test->accepted = (Slices){0};
    if (node->kind == YAML_NODE_LIST) {
        check_texts(document, node);
        VECTOR_EACH (YamlNode *const, name, &node->children)
            VECTOR_PUSH(document->heap, &test->accepted, (*name)->text);
    } else if (yaml_tree_boolean(node, &all, &document->diagnostics) && all) {
        VECTOR_PUSH(document->heap, &test->accepted, SLICE(""));
    }
}

static void read_shared_keys(Document *document, const YamlNode *map, ModTest *test)
{
    const YamlNode *scripts = yaml_tree_find(map, "scripts");
    const YamlNode *options = yaml_tree_find(map, "options");
    const YamlNode *world = yaml_tree_find(map, "world");
    const YamlNode *seed = yaml_tree_find(map, "seed");
    const YamlNode *set = yaml_tree_find(map, "set");
    const YamlNode *accepted = yaml_tree_find(map, "accept-invented");
    if (accepted)
        read_accepted(document, accepted, test);
    if (scripts)
        read_scripts(document, scripts, test);
    if (is_map(document, options))
        read_options(document, options, test);
    if (world)
        read_world(document, world, test);
    if (seed)
        document_option(document, seed, &test->run_settings);
    check_values(document, set);
    if (set)
        VECTOR_EACH (YamlNode *const, value, &set->children)
            VECTOR_PUSH(document->heap, &test->sets, *value);
}

/* ---- A test ---- */

static void check_error(Document *document, const YamlNode *error)
{
    if (error->kind != YAML_NODE_MAP) {
        document_text(document, error);
        return;
    }
    const YamlNode *contains = yaml_tree_find(error, "contains");
    yaml_tree_keys(error, YAML_KEYS("contains", "line"), &document->diagnostics);
    if (contains)
        document_text(document, contains);
    yaml_field_integer(error, "line", 1, INT32_MAX, 0, &document->diagnostics);
}

static void check_expectations(Document *document, const YamlNode *expect, const char *const *keys)
{
    if (!yaml_tree_keys(expect, keys, &document->diagnostics))
        return;
    const YamlNode *text = yaml_tree_find(expect, "text");
    const YamlNode *error = yaml_tree_find(expect, "error");
    if (expect->children.count == 0)
        refuse(document, expect, "nothing is expected here; is what follows indented under 'expect'?");
    if (text)
        document_text(document, text);
    check_texts(document, yaml_tree_find(expect, "contains"));
    check_texts(document, yaml_tree_find(expect, "lacks"));
    check_values(document, yaml_tree_find(expect, "values"));
    const YamlNode *wanted = yaml_field(expect, "commands", YAML_NODE_LIST, &document->diagnostics);
    VECTOR_EACH (YamlNode *const, command, &wanted->children)
        check_texts(document, *command);
    if (error)
        check_error(document, error);
}

static void refuse_step(Document *document, const YamlNode *key)
{
    Suggestion suggestion = {.typed = key->text};
    for (const char *const *verb = YAML_KEYS("fire", "call", "choose", "input", "frames", "set", "expect");
         *verb; verb++)
        suggestion_offer(&suggestion, slice_of(*verb));
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        for (const Option *option = tools_describe(*dialect).options; option && option->name; option++)
            if (option->use == OPTION_REQUEST)
                suggestion_offer(&suggestion, slice_of(option->name));
    diagnose(&document->diagnostics, SEVERITY_ERROR, "yaml-key", key->position, "unknown step '%.*s'%s",
             SLICE_FORMAT(key->text), suggestion_text(document->heap, &suggestion));
}

static void check_request(Document *document, const YamlNode *step)
{
    const char *verb = step->key->text.bytes;
    const Option *option = option_named(verb);
    const char *(*check)(const char *) = option ? option->check : NULL;
    if (text_is_among(verb, YAML_KEYS("frames", "choose")))
        check = check_count;
    const char *argument = document_text(document, step);
    const char *wanted = argument && check ? check(argument) : NULL;
    if (wanted)
        refuse(document, step, slice_format(document->heap, "'%s' takes %s", verb, wanted).bytes);
}

static void read_step(Document *document, const YamlNode *step, ModTest *test)
{
    const char *verb = step->key->text.bytes;
    if (text_equal(verb, "set"))
        check_values(document, step);
    else if (text_equal(verb, "expect"))
        check_expectations(document, step, YAML_KEYS("values"));
    else if (is_step_verb(verb))
        check_request(document, step);
    else
        refuse_step(document, step->key);
    VECTOR_PUSH(document->heap, &test->steps, step);
}

static ModTest read_test(Document *document, const YamlNode *node, const ModTest *shared)
{
    Heap *heap = document->heap;
    ModTest test = {.scripts = shared->scripts, .world = shared->world, .accepted = shared->accepted};
    if (!yaml_tree_keys(node, YAML_KEYS("name", "steps", "expect", SHARED_KEYS), &document->diagnostics))
        return test;
    arguments_append(heap, &test.options, &shared->options);
    arguments_append(heap, &test.run_settings, &shared->run_settings);
    VECTOR_EACH (const YamlNode *const, value, &shared->sets)
        VECTOR_PUSH(heap, &test.sets, *value);
    read_shared_keys(document, node, &test);

    const YamlNode *name = yaml_tree_find(node, "name");
    if (name)
        test.name = document_text(document, name);
    else
        refuse(document, node, "this test has no 'name'");
    if (test.scripts.count == 0)
        refuse(document, node, "this test has no 'scripts'; name them here, or at the top of the file");
    const YamlNode *steps = yaml_field(node, "steps", YAML_NODE_LIST, &document->diagnostics);
    VECTOR_EACH (YamlNode *const, item, &steps->children)
        if (is_map(document, *item))
            VECTOR_EACH (YamlNode *const, step, &(*item)->children)
                read_step(document, *step, &test);
    test.expect = yaml_tree_find(node, "expect");
    if (test.expect)
        check_expectations(document, test.expect,
                           YAML_KEYS("text", "contains", "lacks", "values", "commands", "error"));
    return test;
}

ModTests test_file_read(Document *document)
{
    ModTests tests = {0};
    const YamlNode *root = document->root;
    if (!root || !yaml_tree_keys(root, YAML_KEYS("tests", SHARED_KEYS), &document->diagnostics))
        return tests;
    ModTest shared = {0};
    read_shared_keys(document, root, &shared);
    const YamlNode *list = yaml_tree_find(root, "tests");
    if (!list ||
        (yaml_tree_expect(list, YAML_NODE_LIST, &document->diagnostics) && list->children.count == 0))
        refuse(document, list ? list : root, "this file has no tests; list them under 'tests'");
    else if (list->kind == YAML_NODE_LIST)
        VECTOR_EACH (YamlNode *const, node, &list->children) {
            ModTest test = read_test(document, *node, &shared);
            VECTOR_PUSH(document->heap, &tests, test);
        }
    return tests;
}

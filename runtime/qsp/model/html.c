/* A game's HTML as plain text, with its links numbered. Players keep the text's own line breaks. */
#include "runtime/qsp/qsp.h"

#include <utf8proc.h>

typedef struct Renderer {
    Heap *heap;
    Slice rest;
    Buffer text;
    Slices *links;
    bool in_link;
    bool broke_line; /* by a tag, which makes the text's own break that follows needless */
} Renderer;

typedef struct Tag {
    Slice name, href, alt, source;
    bool closing;
} Tag;

static bool is_letter(char letter)
{
    return ascii_lower(letter) >= 'a' && ascii_lower(letter) <= 'z';
}

static int32_t numbered_character(Slice digits)
{
    bool hexadecimal = digits.length && ascii_lower(digits.bytes[0]) == 'x';
    int32_t character = 0;
    for (size_t i = hexadecimal; i < digits.length && character <= 0x10FFFF; i++) {
        char digit = ascii_lower(digits.bytes[i]);
        if (!ascii_is_digit(digit) && !(hexadecimal && digit >= 'a' && digit <= 'f'))
            return 0;
        character =
            character * (hexadecimal ? 16 : 10) + (ascii_is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return utf8proc_codepoint_valid(character) ? character : 0;
}

/* The character of an entity's name, or 0. */
static int32_t character_named(Slice name)
{
    static const struct {
        const char *name;
        int32_t character;
    } entities[] = {
        {"amp", '&'},      {"lt", '<'},       {"gt", '>'},       {"quot", '"'},     {"apos", '\''},
        {"nbsp", ' '},     {"laquo", 0xAB},   {"raquo", 0xBB},   {"copy", 0xA9},    {"middot", 0xB7},
        {"times", 0xD7},   {"deg", 0xB0},     {"ndash", 0x2013}, {"mdash", 0x2014}, {"hellip", 0x2026},
        {"lsquo", 0x2018}, {"rsquo", 0x2019}, {"ldquo", 0x201C}, {"rdquo", 0x201D}, {"bull", 0x2022},
        {"larr", 0x2190},  {"uarr", 0x2191},  {"rarr", 0x2192},  {"darr", 0x2193},  {"hearts", 0x2665},
    };
    if (name.length && name.bytes[0] == '#')
        return numbered_character(slice_after(name, 1));
    for (size_t i = 0; i < COUNT_OF(entities); i++)
        if (slice_equal(name, slice_of(entities[i].name)))
            return entities[i].character;
    return 0;
}

/* Moves one byte or one entity from `text` to `output`. */
static void move_character(Heap *heap, Slice *text, Buffer *output)
{
    enum {
        LONGEST_ENTITY = 10
    };
    size_t reach = text->length < LONGEST_ENTITY ? text->length : LONGEST_ENTITY;
    const char *end = text->bytes[0] == '&' ? memchr(text->bytes, ';', reach) : NULL;
    int32_t character = end ? character_named(slice_between(text->bytes + 1, end)) : 0;
    utf8proc_uint8_t bytes[4];
    buffer_append(heap, output,
                  character ? (Slice){(const char *)bytes, (size_t)utf8proc_encode_char(character, bytes)}
                            : (Slice){text->bytes, 1});
    *text = slice_after(*text, character ? (size_t)(end + 1 - text->bytes) : 1);
}

static Slice decode(Heap *heap, Slice text)
{
    Buffer decoded = {0};
    while (text.length)
        move_character(heap, &text, &decoded);
    return buffer_finish(heap, &decoded);
}

static Slice take_until(Slice *text, const char *stops)
{
    size_t length = 0;
    while (length < text->length && (!text->bytes[length] || !strchr(stops, text->bytes[length])))
        length++;
    Slice taken = {text->bytes, length};
    *text = slice_after(*text, length);
    return taken;
}

static bool take(Slice *text, char sign)
{
    while (text->length && (text->bytes[0] == ' ' || text->bytes[0] == '\t' || text->bytes[0] == '\n'))
        *text = slice_after(*text, 1);
    bool found = text->length && text->bytes[0] == sign;
    *text = slice_after(*text, found);
    return found;
}

static Slice take_value(Slice *text)
{
    const char *quote = take(text, '"') ? "\"" : NULL;
    if (!quote && take(text, '\''))
        quote = "'";
    Slice value = take_until(text, quote ? quote : " \t\n>");
    *text = slice_after(*text, quote && text->length);
    return value;
}

/* tag = "<" ["/"] name {attribute ["=" value]} ">" */
static Tag take_tag(Slice *text)
{
    *text = slice_after(*text, 1);
    Tag tag = {.closing = take(text, '/')};
    tag.name = take_until(text, " \t\n/>");
    while (!take(text, '>') && text->length) {
        Slice attribute = take(text, '/') ? SLICE("") : take_until(text, " \t\n=>");
        Slice value = take(text, '=') ? take_value(text) : SLICE("");
        if (slice_equal_caseless(attribute, SLICE("href")))
            tag.href = value;
        else if (slice_equal_caseless(attribute, SLICE("alt")))
            tag.alt = value;
        else if (slice_equal_caseless(attribute, SLICE("src")))
            tag.source = value;
    }
    return tag;
}

static bool is_among(Slice name, const char *names)
{
    for (Slice rest = slice_of(names); rest.length; take(&rest, ','))
        if (slice_equal_caseless(name, take_until(&rest, ",")))
            return true;
    return false;
}

static void skip_past(Slice *text, Slice ending)
{
    while (text->length >= ending.length &&
           !slice_equal_caseless((Slice){text->bytes, ending.length}, ending))
        *text = slice_after(*text, 1);
    *text = slice_after(*text, text->length < ending.length ? text->length : ending.length);
}

static void start_line(Renderer *renderer)
{
    if (!renderer->text.count || VECTOR_LAST(&renderer->text) == '\n')
        return;
    VECTOR_PUSH(renderer->heap, &renderer->text, '\n');
    renderer->broke_line = true;
}

static void write_text(Renderer *renderer, Slice text)
{
    buffer_append(renderer->heap, &renderer->text, text);
    renderer->broke_line = false;
}

static void end_link(Renderer *renderer)
{
    if (renderer->in_link)
        write_text(renderer, slice_format(renderer->heap, " [%u]", renderer->links->count));
    renderer->in_link = false;
}

static void render_opening(Renderer *renderer, const Tag *tag)
{
    Heap *heap = renderer->heap;
    if (is_among(tag->name, "a,area") && tag->href.bytes && renderer->links) {
        end_link(renderer);
        VECTOR_PUSH(heap, renderer->links, decode(heap, tag->href));
        renderer->in_link = true;
    } else if (is_among(tag->name, "style,script")) {
        skip_past(&renderer->rest, slice_format(heap, "</%.*s>", (int)tag->name.length, tag->name.bytes));
    } else if (is_among(tag->name, "img")) {
        write_text(renderer, slice_format(heap, "[picture: %s]",
                                          decode(heap, tag->alt.length ? tag->alt : tag->source).bytes));
    } else if (is_among(tag->name, "li")) {
        write_text(renderer, SLICE("- "));
    } else if (is_among(tag->name, "hr")) {
        write_text(renderer, SLICE("----------------------------------------"));
        start_line(renderer);
    } else if (is_among(tag->name, "td,th") && renderer->text.count && VECTOR_LAST(&renderer->text) != '\n') {
        write_text(renderer, SLICE("  "));
    }
}

static void render_tag(Renderer *renderer)
{
    Tag tag = take_tag(&renderer->rest);
    if (is_among(tag.name, "p,div,center,h1,h2,h3,h4,h5,h6,table,tr,ul,ol,li,hr,pre,blockquote"))
        start_line(renderer);
    if (is_among(tag.name, "br"))
        write_text(renderer, SLICE("\n"));
    else if (!tag.closing)
        render_opening(renderer, &tag);
    else if (is_among(tag.name, "a"))
        end_link(renderer);
}

static bool starts_tag(Slice text)
{
    size_t name = text.length > 1 && text.bytes[1] == '/' ? 2 : 1;
    return text.bytes[0] == '<' && text.length > name && is_letter(text.bytes[name]);
}

Slice qsp_render_html(Heap *heap, Slice html, Slices *links)
{
    Renderer renderer = {.heap = heap, .rest = html, .links = links};
    while (renderer.rest.length) {
        if (slice_starts_with(renderer.rest, SLICE("<!--"))) {
            skip_past(&renderer.rest, SLICE("-->"));
        } else if (starts_tag(renderer.rest)) {
            render_tag(&renderer);
        } else {
            if (renderer.broke_line && renderer.rest.bytes[0] == '\n')
                renderer.rest = slice_after(renderer.rest, 1);
            else
                move_character(heap, &renderer.rest, &renderer.text);
            renderer.broke_line = false;
        }
    }
    end_link(&renderer);
    return buffer_finish(heap, &renderer.text);
}

/* The texts that come with scripts: .ert tables, and translations in Lang/. Both stay bytes, in whatever code
 * page the mod uses, so the JSON here cannot go through a library that insists on UTF-8. */
#include "frontend/erm/syntax.h"

#include "ir/base/text/text.h"

#include <stdlib.h>

static void keep_text(ErmProgram *program, MapEntry *entry, Slice text)
{
    compilation_digest(program->compilation, entry->key);
    compilation_digest(program->compilation, text);
    Slice copy = slice_copy(program->heap, text);
    entry->pointer = heap_copy(program->heap, &copy, sizeof copy);
}

static void note_variable(ErmProgram *program, const ErmOperand *variable)
{
    bool anything = variable->length && (variable->kind == ERM_MACRO || variable->index_kind == ERM_MACRO ||
                                         erm_needs_interpolation(erm_operand_text(variable)));
    if (anything)
        program->rows_quick_bits = ERM_QUICK_BITS;
    else if (variable->kind == ERM_QUICK || variable->index_kind == ERM_QUICK)
        program->rows_quick_bits |= 1U << (ERM_X_COUNT + variable->number - 1);
    program->rows_read_w |= anything || variable->kind == ERM_W || variable->index_kind == ERM_W;
    program->rows_read_variables = true;
}

/* A row starts with its index and a tab, since its text may hold line ends. */
static bool starts_row(const char *at)
{
    size_t digits = strspn(at, "0123456789");
    return digits && at[digits] == '\t';
}

static const char *next_row(const char *at, const char *end)
{
    while ((at = memchr(at, '\n', (size_t)(end - at))))
        if (starts_row(++at))
            return at;
    return end;
}

/* A cell in quotes, as a spreadsheet writes it, loses them. */
static void read_cell(Heap *heap, Buffer *text, Slice rest)
{
    const char *tab = memchr(rest.bytes, '\t', rest.length);
    Slice cell = tab ? slice_between(rest.bytes, tab) : rest;
    while (!tab && (slice_ends_with(cell, SLICE("\n")) || slice_ends_with(cell, SLICE("\r"))))
        cell.length--;
    bool quoted = cell.length >= 2 && cell.bytes[0] == '"' && cell.bytes[cell.length - 1] == '"';
    text->count = 0;
    for (size_t i = quoted; i < cell.length - quoted; i++) {
        if (cell.bytes[i] != '\r')
            VECTOR_PUSH(heap, text, cell.bytes[i]);
        i += quoted && cell.bytes[i] == '"' && cell.bytes[i + 1] == '"';
    }
}

static void add_row(ErmProgram *program, const Source *source, Slice digits, Slice text)
{
    int64_t wide = 0;
    bool added = slice_to_integer(digits, ERM_Z_COUNT + 1, ERM_FIRST_TEMPORARY - 1, &wide);
    int32_t index = (int32_t)wide;
    MapEntry *entry = added ? map_add(program->heap, &program->rows, MAP_KEY(index), &added) : NULL;
    if (!added) {
        erm_report(program, SEVERITY_WARNING, ERM_FAULT_DATA_FILE, source_position(source, digits.bytes),
                   "row %.*s is never read: %s", SLICE_FORMAT(digits),
                   entry ? "an earlier one has its index" : "indexes start at 1001");
        return;
    }
    keep_text(program, entry, text);
    if (program->compilation->index)
        erm_index_text(program, source, "z", digits, digits, text);
    ErmCursor cursor = erm_cursor(text);
    for (ErmPiece piece; erm_next_piece(&cursor, &piece);)
        if (piece.kind == ERM_PIECE_VARIABLE)
            note_variable(program, &piece.variable);
}

void erm_read_rows(ErmProgram *program, File file, bool library)
{
    const Source *source = compilation_add_bytes(program->compilation, file, NULL);
    if (!source)
        return;
    program->quiet = library;
    compilation_warn_of_utf8(program->compilation, source);
    const char *end = source->text.bytes + source->text.length;
    const char *row = starts_row(source->text.bytes) ? source->text.bytes : next_row(source->text.bytes, end);
    Buffer text = {0};
    while (row != end) {
        const char *tab = strchr(row, '\t');
        const char *next = next_row(tab, end);
        read_cell(program->heap, &text, slice_between(tab + 1, next));
        add_row(program, source, slice_between(row, tab), buffer_slice(&text));
        row = next;
    }
    VECTOR_FREE(program->heap, &text);
    program->quiet = false;
}

enum {
    DEEPEST_JSON = 64,
    LONGEST_KEY = 1024
};

typedef struct JsonReader {
    ErmProgram *program;
    const Source *source;
    ErmCursor cursor;
    Slice written; /* the last part of the key */
    Buffer key, text;
} JsonReader;

static bool read_unit(JsonReader *json, uint16_t *unit)
{
    char digits[5] = {0};
    for (size_t i = 0; i < 4; i++)
        digits[i] = erm_peek(&json->cursor, i);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4)
        return false;
    json->cursor.at += 4;
    *unit = (uint16_t)strtoul(digits, NULL, 16);
    return true;
}

static bool read_escape(JsonReader *json, Buffer *output)
{
    Heap *heap = json->program->heap;
    if (json->cursor.at == json->cursor.end)
        return false;
    char letter = *json->cursor.at++;
    if (letter != 'u') {
        static const char letters[] = "bfnrt";
        const char *known = letter ? strchr(letters, letter) : NULL;
        VECTOR_PUSH(heap, output, (char)(known ? "\b\f\n\r\t"[known - letters] : letter));
        return true;
    }
    uint16_t units[2];
    if (!read_unit(json, &units[0]))
        return false;
    bool pair = units[0] >> 10 == 0x36 && erm_take(&json->cursor, '\\');
    if (pair && (!erm_take(&json->cursor, 'u') || !read_unit(json, &units[1])))
        return false;
    Buffer utf8 = {0};
    text_append_units(heap, &utf8, (Units){units, pair ? 2 : 1});
    if (!text_convert(heap, output, buffer_slice(&utf8), NULL, json->program->compilation->encoding))
        VECTOR_PUSH(heap, output, '?');
    VECTOR_FREE(heap, &utf8);
    return true;
}

static bool read_string(JsonReader *json, Buffer *output)
{
    if (!erm_take(&json->cursor, '"'))
        return false;
    while (json->cursor.at != json->cursor.end) {
        char letter = *json->cursor.at++;
        if (letter == '"')
            return true;
        if (letter != '\\' && letter != '\r')
            VECTOR_PUSH(json->program->heap, output, letter);
        else if (letter == '\\' && !read_escape(json, output))
            return false;
    }
    return false;
}

/* The first file to give a key wins. */
static bool read_scalar(JsonReader *json)
{
    ErmCursor *cursor = &json->cursor;
    Slice text = {cursor->at, strspn(cursor->at, "0123456789+-.eEtrufalsn")};
    json->text.count = 0;
    if (text.length)
        cursor->at += text.length;
    else if (!read_string(json, &json->text))
        return false;
    if (slice_equal(text, SLICE("null")))
        return true;
    if (slice_equal(text, SLICE("true")) || slice_equal(text, SLICE("false")))
        text = text.bytes[0] == 't' ? SLICE("1") : SLICE("0");
    text = text.length ? text : buffer_slice(&json->text);
    if (json->program->compilation->index)
        erm_index_text(json->program, json->source, "", buffer_slice(&json->key), json->written, text);
    MapEntry *entry =
        map_add(json->program->heap, &json->program->translations, buffer_slice(&json->key), NULL);
    if (!entry->pointer)
        keep_text(json->program, entry, text);
    return true;
}

/* Published mods explain their settings in comments. */
static void skip_comments(ErmCursor *cursor)
{
    for (erm_skip_blanks(cursor); erm_peek(cursor, 0) == '/' && erm_peek(cursor, 1) == '/';
         erm_skip_blanks(cursor))
        cursor->at += strcspn(cursor->at, "\r\n");
}

static bool take_token(JsonReader *json, char token)
{
    skip_comments(&json->cursor);
    bool found = erm_take(&json->cursor, token);
    skip_comments(&json->cursor);
    return found;
}

/* Nested keys are joined with dots, and the items of a list are numbered from 0. */
static bool read_value(JsonReader *json, uint32_t depth)
{
    bool object = take_token(json, '{');
    if (!object && !take_token(json, '['))
        return depth && read_scalar(json);
    if (depth)
        VECTOR_PUSH(json->program->heap, &json->key, '.');
    uint32_t prefix = json->key.count;
    for (uint32_t item = 0; !take_token(json, object ? '}' : ']'); item++) {
        json->key.count = prefix;
        const char *start = json->cursor.at;
        if (!object)
            buffer_format(json->program->heap, &json->key, "%u", item);
        else if (!read_string(json, &json->key))
            return false;
        json->written = slice_between(start + object, json->cursor.at - object);
        if (object && !take_token(json, ':'))
            return false;
        if (depth == DEEPEST_JSON || json->key.count > LONGEST_KEY || !read_value(json, depth + 1))
            return false;
        take_token(json, ',');
    }
    return true;
}

void erm_read_translations(ErmProgram *program, File file)
{
    const Source *source = compilation_add_bytes(program->compilation, file, NULL);
    if (!source)
        return;
    compilation_warn_of_utf8(program->compilation, source);
    program->quiet = false;
    JsonReader json = {.program = program, .source = source, .cursor = erm_cursor(source->text)};
    if (!read_value(&json, 0))
        erm_report(program, SEVERITY_WARNING, ERM_FAULT_DATA_FILE, source_position(source, json.cursor.at),
                   "this is not JSON with at most %d levels and keys of at most %d bytes, so the rest of the "
                   "file gives no translations",
                   DEEPEST_JSON, LONGEST_KEY);
}

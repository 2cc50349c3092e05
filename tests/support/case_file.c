#include "tests/support/case_file.h"

#include "tests/support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

#define CASE_MARK "=== "
#define FIELD_MARK ">> "

typedef struct CaseReader {
    Heap *heap;
    const char *path;
    Slice rest;
    uint32_t line;        /* of the start of `rest` */
    uint32_t marked_line; /* of the mark in hand */
    const char *fault;
} CaseReader;

/* ">> key (form): value", and the lines up to the next mark. */
typedef struct Field {
    Slice key, form, value, body;
} Field;

static void refuse(CaseReader *reader, const char *cause)
{
    if (!reader->fault)
        reader->fault =
            slice_format(reader->heap, "%s:%u: %s", reader->path, reader->marked_line, cause).bytes;
}

/* Without its line end. */
static Slice cut_line(Slice *text)
{
    const char *end = memchr(text->bytes, '\n', text->length);
    Slice line = end ? slice_between(text->bytes, end) : *text;
    *text = slice_after(*text, line.length + (end != NULL));
    return line;
}

static bool is_at(const CaseReader *reader, const char *mark)
{
    return !reader->fault && slice_starts_with(reader->rest, slice_of(mark));
}

static Slice read_marked_line(CaseReader *reader, const char *mark)
{
    reader->marked_line = reader->line++;
    return slice_after(cut_line(&reader->rest), strlen(mark));
}

/* The lines up to the next mark, less the empty ones at their end. */
static Slice read_body(CaseReader *reader)
{
    Slice body = {reader->rest.bytes, 0};
    for (; reader->rest.length && !is_at(reader, CASE_MARK) && !is_at(reader, FIELD_MARK); reader->line++)
        if (cut_line(&reader->rest).length)
            body = slice_between(body.bytes, reader->rest.bytes);
    return body;
}

/* ---- The forms of a text ---- */

static int32_t read_digits(CaseReader *reader, Slice *text, size_t count)
{
    const char *digits = slice_copy(reader->heap, slice_cut(*text, count)).bytes;
    if (strspn(digits, "0123456789abcdefABCDEF") != count) {
        refuse(reader, "\\x takes two hexadecimal digits, and \\u four");
        return 0;
    }
    *text = slice_after(*text, count);
    return (int32_t)strtol(digits, NULL, 16);
}

static void unescape(CaseReader *reader, Slice text, long turn, Buffer *result);

/* `text` starts at the number of "\300{...}". */
static void expand_repeat(CaseReader *reader, Slice *text, Buffer *result)
{
    char *open;
    long count = strtol(text->bytes, &open, 10);
    const char *end = text->bytes + text->length;
    const char *close = open;
    while (close < end && *close != '}')
        close += *close == '\\' ? 2 : 1;
    if (close >= end || *open != '{') {
        refuse(reader, "a repeat is written \\300{text}");
        return;
    }
    for (long turn = 0; turn < count; turn++)
        unescape(reader, slice_between(open + 1, close), turn, result);
    *text = slice_between(close + 1, end);
}

/* `text` starts after the backslash. */
static void expand_escape(CaseReader *reader, Slice *text, long turn, Buffer *result)
{
    static const char letters[] = "nrt\\}";
    static const char meanings[] = "\n\r\t\\}";
    char letter = *text->bytes;
    if (ascii_is_digit(letter)) {
        expand_repeat(reader, text, result);
        return;
    }
    *text = slice_after(*text, 1);
    if (letter == 'x') {
        VECTOR_PUSH(reader->heap, result, (char)read_digits(reader, text, 2));
    } else if (letter == 'u') {
        utf8proc_uint8_t bytes[4];
        size_t size = (size_t)utf8proc_encode_char(read_digits(reader, text, 4), bytes);
        buffer_append(reader->heap, result, (Slice){(const char *)bytes, size});
    } else if (letter == '#') {
        buffer_format(reader->heap, result, "%ld", turn);
    } else if (letter && strchr(letters, letter)) {
        VECTOR_PUSH(reader->heap, result, meanings[strchr(letters, letter) - letters]);
    } else if (letter != '\n') {
        refuse(reader, "an unknown escape; a backslash itself is written \\\\");
    }
}

static void unescape(CaseReader *reader, Slice text, long turn, Buffer *result)
{
    while (text.length && !reader->fault) {
        char letter = *text.bytes;
        text = slice_after(text, 1);
        if (letter == '\\' && text.length)
            expand_escape(reader, &text, turn, result);
        else
            VECTOR_PUSH(reader->heap, result, letter);
    }
}

/* Followed by a NUL. */
static Slice decode(CaseReader *reader, Slice form, Slice text)
{
    Buffer result = {0};
    if (!form.length) {
        buffer_append(reader->heap, &result, text);
    } else if (slice_equal(form, SLICE("(escaped)"))) {
        unescape(reader, text, 0, &result);
    } else if (slice_equal(form, SLICE("(crlf)"))) {
        while (text.length) {
            buffer_append(reader->heap, &result, cut_line(&text));
            buffer_append(reader->heap, &result, SLICE("\r\n"));
        }
    } else if (slice_equal(form, SLICE("(hex)"))) {
        Slice bytes = bytes_of_hexadecimal(reader->heap, slice_copy(reader->heap, text).bytes);
        if (bytes.bytes)
            return bytes;
        refuse(reader, "these are not pairs of hexadecimal digits");
    } else {
        refuse(reader, "the forms are (escaped), (crlf) and (hex)");
    }
    return buffer_finish(reader->heap, &result);
}

/* ---- Fields ---- */

static Field read_field(CaseReader *reader)
{
    Slice line = read_marked_line(reader, FIELD_MARK);
    Field field = {.body = read_body(reader)};
    const char *colon = slice_find(line, SLICE(":"));
    if (!colon) {
        refuse(reader, "a field is written '>> key: value'");
        return field;
    }
    const char *bracket = slice_find(slice_between(line.bytes, colon), SLICE("("));
    field.key = slice_trim(slice_between(line.bytes, bracket ? bracket : colon));
    field.form = slice_between(bracket ? bracket : colon, colon);
    field.value = slice_trim(slice_between(colon + 1, line.bytes + line.length));
    return field;
}

/* The value, with the indented lines that continue it. With no value, the lines below as they are. */
static const char *text_of(CaseReader *reader, Field field)
{
    if (!field.value.length)
        return decode(reader, field.form, field.body).bytes;
    Buffer text = {0};
    buffer_append(reader->heap, &text, field.value);
    while (field.body.length) {
        Slice line = cut_line(&field.body);
        if (!slice_starts_with(line, SLICE(" ")))
            refuse(reader, "a line that continues a value must be indented");
        VECTOR_PUSH(reader->heap, &text, ' ');
        buffer_append(reader->heap, &text, slice_trim(line));
    }
    return decode(reader, field.form, buffer_slice(&text)).bytes;
}

static int number_of(CaseReader *reader, Field field)
{
    int64_t number = 0;
    if (!slice_to_integer(slice_of(text_of(reader, field)), 0, INT32_MAX, &number))
        refuse(reader, "this field takes a number");
    return (int)number;
}

/* Quotes are a shell's, and nothing else is special. */
static Words split_command(CaseReader *reader, const char *text)
{
    Words words = {0};
    if (strncmp(text, "modvm", strlen("modvm")) != 0) {
        refuse(reader, "a command starts with 'modvm'");
        return words;
    }
    for (text += strlen("modvm"); *(text += strspn(text, " "));) {
        Buffer word = {0};
        char quote = '\0';
        for (; *text && (quote || *text != ' '); text++) {
            if (*text == quote)
                quote = '\0';
            else if (!quote && (*text == '\'' || *text == '"'))
                quote = *text;
            else
                VECTOR_PUSH(reader->heap, &word, *text);
        }
        if (quote)
            refuse(reader, "a quote is never closed");
        VECTOR_PUSH(reader->heap, &words, buffer_finish(reader->heap, &word).bytes);
    }
    return words;
}

static void store_field(CaseReader *reader, Field field, Case *test, const char **command)
{
    const struct {
        const char *key;
        const char **text;
        Words *list;
        int *number;
    } places[] = {
        {"basis", .text = &test->basis},
        {"command", .text = command},
        {"stdin", .text = &test->input},
        {"stdout", .text = &test->out},
        {"stdout has", .list = &test->out_has},
        {"stdout lacks", .list = &test->out_lacks},
        {"stderr has", .list = &test->err_has},
        {"stderr lacks", .list = &test->err_lacks},
        {"exit", .number = &test->exit},
        {"error at line", .number = &test->error_line},
        {"finding at line", .number = &test->finding_line},
        {"mended", .text = &test->mended},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!slice_equal(field.key, slice_of(places[i].key)))
            continue;
        if (places[i].list)
            VECTOR_PUSH(reader->heap, places[i].list, text_of(reader, field));
        else if (places[i].text ? *places[i].text != NULL : *places[i].number != 0)
            refuse(reader, "this field is given twice");
        else if (places[i].text)
            *places[i].text = text_of(reader, field);
        else
            *places[i].number = number_of(reader, field);
        if (places[i].list && !*VECTOR_LAST(places[i].list))
            refuse(reader, "every text holds the empty one");
        return;
    }
    if (slice_equal(field.key, SLICE("file")) && field.value.length)
        VECTOR_PUSH(
            reader->heap, &test->files,
            (CaseFile){slice_copy(reader->heap, field.value).bytes, decode(reader, field.form, field.body)});
    else if (slice_equal(field.key, SLICE("from a module")) && strcmp(text_of(reader, field), "no") == 0)
        test->skips_module = true;
    else
        refuse(reader, "an unknown field; tests/cases/README.md lists them");
}

static Case read_case(CaseReader *reader, const char *usual_basis)
{
    Case test = {.path = reader->path, .line = reader->line};
    test.name = slice_copy(reader->heap, slice_trim(read_marked_line(reader, CASE_MARK))).bytes;
    read_body(reader);
    const char *command = NULL;
    while (is_at(reader, FIELD_MARK))
        store_field(reader, read_field(reader), &test, &command);
    reader->marked_line = test.line;
    if (command) {
        test.arguments = split_command(reader, command);
    } else if (test.files.count) {
        VECTOR_PUSH(reader->heap, &test.arguments, "run");
        VECTOR_PUSH(reader->heap, &test.arguments, test.files.items[0].name);
    } else {
        refuse(reader, "a case needs a file or a command");
    }
    test.basis = test.basis ? test.basis : usual_basis;
    if (!test.basis)
        refuse(reader, "a case needs a basis: its own, or one above the first case");
    if (!test.finding_line != !test.mended || (test.mended && !test.files.count))
        refuse(reader, "'finding at line' and 'mended' go together, and with a file");
    return test;
}

const char *cases_parse(Heap *heap, const char *path, Slice text, Cases *cases)
{
    CaseReader reader = {.heap = heap, .path = path, .rest = text, .line = 1};
    read_body(&reader);
    const char *basis = is_at(&reader, FIELD_MARK "basis:") ? text_of(&reader, read_field(&reader)) : NULL;
    uint32_t first = cases->count;
    while (is_at(&reader, CASE_MARK)) {
        Case test = read_case(&reader, basis);
        for (uint32_t i = first; i < cases->count; i++)
            if (strcmp(cases->items[i].name, test.name) == 0)
                refuse(&reader, "an earlier case has this name");
        VECTOR_PUSH(heap, cases, test);
    }
    reader.marked_line = reader.line;
    if (reader.rest.length || cases->count == first)
        refuse(&reader, "a case starts with '=== name'");
    return reader.fault;
}

Cases cases_of_project(Heap *heap)
{
    Cases cases = {0};
    Slices paths = paths_matching(heap, "tests/cases/*/*");
    const char *fault = paths.count ? NULL : "there are no cases here; run the tests from the project's root";
    for (uint32_t i = 0; i < paths.count && !fault; i++)
        fault = cases_parse(heap, paths.items[i].bytes, read_whole_file(heap, paths.items[i].bytes), &cases);
    if (fault) {
        fprintf(stderr, "%s\n", fault);
        exit(1);
    }
    return cases;
}

/* Every diagnostic code in the source has its line in the docs.
 *
 * A code is a literal that is passed for a parameter `const char *code`, or that begins with a dialect's name
 * or "limit" and a hyphen. */
#include "ir/base/map.h"
#include "runtime/tools.h"
#include "tests/support/command.h"

#include <ctype.h>
#include <glob.h>

enum {
    MOST_ARGUMENTS = 8
};

typedef struct Scan {
    Heap *heap;
    Map takers; /* a function's name, to the set of places where one of that name takes a code */
    Map codes;
} Scan;

static Slices read_files(Heap *heap, const char *const *patterns)
{
    glob_t found = {0};
    for (const char *const *pattern = patterns; *pattern; pattern++)
        glob(*pattern, pattern == patterns ? 0 : GLOB_APPEND, NULL, &found);
    Slices files = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        VECTOR_PUSH(heap, &files, read_whole_file(heap, found.gl_pathv[i]));
    globfree(&found);
    return files;
}

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Past a comment, a literal, a name or one other character. */
static const char *after_token(const char *at)
{
    if (at[0] == '/' && at[1] == '*' && strstr(at, "*/"))
        return strstr(at, "*/") + 2;
    const char *end = at + 1;
    if (*at == '"' || *at == '\'') {
        while (*end && *end != *at)
            end += 1 + (*end == '\\');
        return end + (*end != '\0');
    }
    while (is_name_letter(*at) && is_name_letter(*end))
        end++;
    return end;
}

/* The first arguments or parameters after an opening bracket. */
static size_t split_arguments(const char *at, Slice *arguments)
{
    size_t count = 0;
    int depth = 0;
    for (const char *start = at; *at && depth >= 0 && count < MOST_ARGUMENTS; at = after_token(at)) {
        depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
        if (depth < 0 || (depth == 0 && *at == ',')) {
            arguments[count++] = slice_trim(slice_between(start, at));
            start = at + 1;
        }
    }
    return count;
}

static bool has_code_prefix(Slice text)
{
    const char *hyphen = slice_find(text, SLICE("-"));
    Slice prefix = hyphen ? slice_between(text.bytes, hyphen) : SLICE("");
    return slice_equal(prefix, SLICE("limit")) || dialect_named(prefix);
}

static void take_literals(Scan *scan, Slice source, bool any)
{
    for (const char *at = source.bytes; at < source.bytes + source.length; at = after_token(at)) {
        Slice text = {at + 1, strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789-")};
        if (*at == '"' && text.length && at[text.length + 1] == '"' &&
            (any || (has_code_prefix(text) && !option_named(slice_copy(scan->heap, text).bytes))))
            map_add(scan->heap, &scan->codes, text, NULL);
    }
}

static void scan_calls(Scan *scan, Slice source)
{
    for (const char *at = source.bytes; *at; at = after_token(at)) {
        Slice name = slice_between(at, after_token(at));
        Slice arguments[MOST_ARGUMENTS];
        size_t count = is_name_letter(*at) && at[name.length] == '('
                           ? split_arguments(at + name.length + 1, arguments)
                           : 0;
        for (size_t i = 0; i < count; i++) {
            const MapEntry *taker = map_find(&scan->takers, name);
            if (slice_equal(arguments[i], SLICE("const char *code")))
                map_add(scan->heap, &scan->takers, name, NULL)->number |= 1 << i;
            else if (taker && (taker->number >> i & 1))
                take_literals(scan, arguments[i], true);
        }
    }
}

static Map find_codes(Heap *heap)
{
    Scan scan = {.heap = heap};
    Slices headers = read_files(heap, ARGUMENTS("[ifrv]*/*.h", "[ifrv]*/*/*.h", "[ifrv]*/*/*/*.h"));
    VECTOR_EACH (const Slice, header, &headers)
        scan_calls(&scan, *header);
    Slices sources =
        read_files(heap, ARGUMENTS("[ifrv]*/*.c", "[ifrv]*/*/*.c", "[ifrv]*/*/*/*.c", "vm/*/*.inc"));
    VECTOR_EACH (const Slice, source, &sources) {
        /* A file's own functions may share a name with another file's. */
        Scan file = {.heap = heap, .codes = scan.codes};
        VECTOR_EACH (const MapEntry, taker, &scan.takers.entries)
            map_add(heap, &file.takers, taker->key, NULL)->number = taker->number;
        scan_calls(&file, *source);
        take_literals(&file, *source, false);
        scan.codes = file.codes;
    }
    return scan.codes;
}

Test(docs, every_code_is_explained)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Map codes = find_codes(heap);
    cr_assert_not_null(map_find(&codes, SLICE("yaml-syntax")), "run the tests from the project's root");
    Slices pages = read_files(heap, ARGUMENTS("docs/*.md"));
    Buffer missing = {0};
    VECTOR_EACH (const MapEntry, code, &codes.entries) {
        bool found = false;
        VECTOR_EACH (const Slice, page, &pages)
            found |= slice_find(*page, slice_format(heap, "`%s`", code->key.bytes)) != NULL;
        if (!found)
            buffer_format(heap, &missing, " %s", code->key.bytes);
    }
    cr_expect_eq(missing.count, 0, "no page in docs/ explains:%s", buffer_finish(heap, &missing).bytes);
    heap_destroy(heap);
}

Test(docs, every_common_code_is_in_use)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Map codes = find_codes(heap);
    const char *page = read_whole_file(heap, "docs/diagnostics.md").bytes;
    cr_assert_not_null(page);
    for (const char *row = page; (row = strstr(row + 1, "\n| `"));) {
        Slice code = {row + 4, strcspn(row + 4, "`")};
        cr_expect_not_null(map_find(&codes, code), "nothing reports '%.*s'", SLICE_FORMAT(code));
    }
    heap_destroy(heap);
}

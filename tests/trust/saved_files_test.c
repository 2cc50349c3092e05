/* The script cases again, as editors and web pages change them. Each way takes a share of the cases;
 * EVERY_CASE in the environment gives it them all. */
#include "ir/base/map.h"
#include "ir/base/text/text.h"
#include "tests/fuzz/playback.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#define NO_BREAK_SPACE "\xC2\xA0"
#define WIDE_SPACE "\xE3\x80\x80"

enum {
    STRIDE = 13
};

typedef struct Way {
    Slice (*change)(Heap *heap, Slice text);
    const char *(*rename)(Heap *heap, const char *path);
    /* Where the game itself would not read the file, a message with these words will do. */
    const char *refusal;
    const char *warning; /* one that it may add */
    const char *space;   /* one that it adds, and that a string of several lines keeps */
    const char *unless;  /* scripts with these words can see the change, and are left out */
    uint32_t share;
} Way;

static Slice replace_all(Heap *heap, Slice text, Slice old, Slice new)
{
    Buffer result = {0};
    for (const char *found; (found = slice_find(text, old));) {
        buffer_append(heap, &result, slice_between(text.bytes, found));
        buffer_append(heap, &result, new);
        text = slice_after(text, (size_t)(found - text.bytes) + old.length);
    }
    buffer_append(heap, &result, text);
    return buffer_finish(heap, &result);
}

static bool is_clean_text(Heap *heap, Slice bytes)
{
    return bytes.length && !slice_find(bytes, SLICE("\0")) && !slice_find(bytes, SLICE("\r")) &&
           !slice_find(bytes, SLICE("\x1A")) && !text_take_mark(&bytes) &&
           text_convert(heap, &(Buffer){0}, bytes, NULL, "UTF-16LE") == bytes.length;
}

static bool is_suitable(Heap *heap, const Bundle *bundle, const Way *way)
{
    VECTOR_EACH (const BundleFile, file, &bundle->files)
        if (!is_clean_text(heap, file->bytes) ||
            (way->unless && slice_find(file->bytes, slice_of(way->unless))))
            return false;
    VECTOR_EACH (const ModvmSetting, option, &bundle->options)
        if (strcmp(option->name, "encoding") == 0)
            return false;
    return true;
}

static void try_case(Heap *heap, const Bundle *clean, const Way *way, uint32_t *tried)
{
    Playback *before = playback_new(heap, clean);
    const char *expected = playback_run(before);
    if (before->met_limit)
        return;
    Bundle changed = bundle_copy(heap, clean);
    VECTOR_EACH (BundleFile, file, &changed.files) {
        file->bytes = way->change ? way->change(heap, file->bytes) : file->bytes;
        file->path = way->rename ? way->rename(heap, file->path) : file->path;
    }
    VECTOR_EACH (ModvmSetting, setting, &changed.options) {
        const Option *option = option_named(setting->name);
        if (way->rename && option && option->value >= OPTION_FILE)
            setting->value = way->rename(heap, setting->value);
    }
    Playback *after = playback_new(heap, &changed);
    const char *actual = playback_run(after);
    const char *messages = buffer_finish(heap, &after->messages).bytes;
    ++*tried;
    if (way->space) {
        expected = replace_all(heap, slice_of(expected), slice_of(way->space), SLICE("")).bytes;
        actual = replace_all(heap, slice_of(actual), slice_of(way->space), SLICE("")).bytes;
    }
    if (way->refusal && strstr(messages, way->refusal))
        return;
    bool same_reports = (way->warning && strstr(messages, way->warning)) ||
                        slice_equal(buffer_slice(&before->reports), buffer_slice(&after->reports));
    cr_expect(strcmp(expected, actual) == 0 && same_reports,
              "%s gave\n%.400s\n%.400s\nand not\n%.400s\n%.400s", clean->title, actual, messages, expected,
              buffer_finish(heap, &before->messages).bytes);
}

static void try_way(Way way)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Bundles cases = bundles_of_cases(heap);
    uint32_t tried = 0;
    for (uint32_t i = 0; i < cases.count; i++) {
        Heap *scratch = heap_create_child(heap);
        /* By name, so that a new case does not move the others. */
        uint64_t share = hash_bytes(cases.items[i].title, strlen(cases.items[i].title)) % STRIDE;
        if ((share == way.share || getenv("EVERY_CASE")) && is_suitable(scratch, &cases.items[i], &way))
            try_case(scratch, &cases.items[i], &way, &tried);
        heap_destroy(scratch);
    }
    cr_expect_gt(tried, 40);
    heap_destroy(heap);
}

static Slice with_crlf(Heap *heap, Slice text)
{
    return replace_all(heap, text, SLICE("\n"), SLICE("\r\n"));
}

Test(saved_files, crlf)
{
    try_way((Way){.change = with_crlf, .share = 0});
}

static Slice with_mark(Heap *heap, Slice text)
{
    return slice_format(heap, "\xEF\xBB\xBF%s", text.bytes);
}

Test(saved_files, byte_order_mark)
{
    try_way((Way){.change = with_mark, .warning = "hides its header from the game", .share = 1});
}

static Slice without_last_line_end(Heap *heap, Slice text)
{
    return slice_copy(heap, (Slice){text.bytes, text.length - slice_ends_with(text, SLICE("\n"))});
}

Test(saved_files, no_final_line_end)
{
    try_way((Way){.change = without_last_line_end, .share = 2});
}

static Slice with_end_mark(Heap *heap, Slice text)
{
    return slice_format(heap, "%s\x1A", text.bytes);
}

Test(saved_files, final_0x1a)
{
    try_way((Way){.change = with_end_mark, .share = 3});
}

static Slice converted(Heap *heap, Slice text, const char *encoding)
{
    Buffer result = {0};
    text_convert(heap, &result, with_mark(heap, text), NULL, encoding);
    return buffer_slice(&result);
}

static Slice as_notepad_unicode(Heap *heap, Slice text)
{
    return converted(heap, with_crlf(heap, text), "UTF-16LE");
}

Test(saved_files, utf16_little_endian)
{
    try_way((Way){.change = as_notepad_unicode, .refusal = "UTF-16", .share = 4});
}

static Slice as_big_endian(Heap *heap, Slice text)
{
    return converted(heap, text, "UTF-16BE");
}

Test(saved_files, utf16_big_endian)
{
    try_way((Way){.change = as_big_endian, .refusal = "UTF-16", .share = 5});
}

static Slice indented_with(Heap *heap, Slice text, const char *space)
{
    text = replace_all(heap, text, SLICE("\n "), slice_format(heap, "\n%s ", space));
    return replace_all(heap, text, SLICE("\n\t"), slice_format(heap, "\n%s\t", space));
}

static Slice with_no_break_spaces(Heap *heap, Slice text)
{
    return indented_with(heap, text, NO_BREAK_SPACE);
}

Test(saved_files, indented_with_no_break_spaces)
{
    try_way((Way){.change = with_no_break_spaces,
                  .space = NO_BREAK_SPACE,
                  .unless = "len(",
                  .refusal = "no-break or wide space",
                  .share = 6});
}

static Slice with_wide_spaces(Heap *heap, Slice text)
{
    return indented_with(heap, text, WIDE_SPACE);
}

Test(saved_files, indented_with_wide_spaces)
{
    try_way((Way){.change = with_wide_spaces,
                  .space = WIDE_SPACE,
                  .unless = "len(",
                  .refusal = "no-break or wide space",
                  .share = 7});
}

static const char *with_capital_ending(Heap *heap, const char *path)
{
    char *copy = (char *)slice_copy(heap, slice_of(path)).bytes;
    for (char *letter = strrchr(copy, '.'); letter && *letter; letter++)
        *letter = (char)(*letter >= 'a' && *letter <= 'z' ? *letter - 'a' + 'A' : *letter);
    return copy;
}

Test(saved_files, endings_in_capitals)
{
    try_way((Way){.rename = with_capital_ending, .unless = "(FILE)", .share = 8});
}

static const char *in_foreign_folder(Heap *heap, const char *path)
{
    return slice_format(heap, "Мои игры/ゲーム/%s", path).bytes;
}

Test(saved_files, cyrillic_and_japanese_paths)
{
    try_way((Way){.rename = in_foreign_folder, .share = 9});
}

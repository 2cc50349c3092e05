/* Slices, encodings, paths, positions and suggestions. */
#include "ir/base/source/diagnostic.h"
#include "ir/base/text/path.h"
#include "ir/base/text/text.h"

#include <criterion/criterion.h>

static Heap *heap;

static void make_heap(void)
{
    heap = heap_create(NULL, NULL, 0);
}

static void free_heap(void)
{
    heap_destroy(heap);
}

TestSuite(text, .init = make_heap, .fini = free_heap);

Test(text, reads_whole_numbers_within_bounds)
{
    int64_t value = 0;
    cr_expect(slice_to_integer(SLICE("-9223372036854775808"), INT64_MIN, 0, &value));
    cr_expect_eq(value, INT64_MIN);
    cr_expect(slice_to_integer(SLICE("+12"), 0, 12, &value));
    cr_expect_eq(value, 12);
    const char *const bad[] = {"", "-", "1x", " 1", "9223372036854775808", "1.0"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_expect_not(slice_to_integer(slice_of(bad[i]), INT64_MIN, INT64_MAX, &value), "%s", bad[i]);
    cr_expect_not(slice_to_integer(SLICE("13"), 0, 12, &value));
}

Test(text, cuts_between_characters)
{
    cr_expect(slice_equal(slice_cut(SLICE("яя"), 3), SLICE("я")));
    cr_expect(slice_equal(slice_trim(SLICE(" \t a b\r\n")), SLICE("a b")));
}

Test(text, converts_up_to_the_first_bad_byte)
{
    Buffer output = {0};
    cr_expect_eq(text_convert(heap, &output, SLICE("\xC4\xE0\x98!"), "CP1251", NULL), 2);
    cr_expect_str_eq(buffer_finish(heap, &output).bytes, "Да");
    cr_expect(text_knows_encoding("CP932"));
    cr_expect_not(text_knows_encoding("CP1251//IGNORE"));
    cr_expect_not(text_knows_encoding("no such thing"));
}

Test(text, shows_bytes_that_do_not_decode)
{
    Buffer output = {0};
    text_show(heap, &output, SLICE("я\xFF!"), NULL);
    text_show(heap, &output, SLICE("\xC4\x98"), "CP1251");
    cr_expect_str_eq(buffer_finish(heap, &output).bytes, "я\\xFF!Д\\x98");
}

Test(text, goes_to_utf16_and_back)
{
    uint16_t units[16];
    size_t count = text_to_units(SLICE("aя😀\xFF"), units);
    cr_assert_eq(count, 5);
    cr_expect_arr_eq(units, ((uint16_t[]){'a', 0x44F, 0xD83D, 0xDE00, 0xFFFD}), 10);
    Buffer output = {0};
    text_append_units(heap, &output, (Units){units, 4});
    text_append_units(heap, &output, (Units){units + 2, 1});
    cr_expect_str_eq(buffer_finish(heap, &output).bytes, "aя😀\xEF\xBF\xBD");
}

Test(text, takes_paths_apart)
{
    cr_expect(slice_equal(path_folder(SLICE("a/b\\c.erm")), SLICE("a/b")));
    cr_expect(slice_equal(path_folder(SLICE("/c")), SLICE("/")));
    cr_expect(slice_equal(path_folder(SLICE("C:/c")), SLICE("C:/")));
    cr_expect(slice_equal(path_folder(SLICE("C:/")), SLICE("C:/")));
    cr_expect(slice_equal(path_root(SLICE("//server/share")), SLICE("//")));
    cr_expect(slice_equal(path_root(SLICE("C:c")), SLICE("")));
    cr_expect(slice_equal(path_stem(SLICE("a.b/c.d.erm")), SLICE("c.d")));
    cr_expect(slice_equal(path_stem(SLICE("a/.erm")), SLICE(".erm")));
    cr_expect_str_eq(path_join(heap, SLICE("a"), SLICE("..\\b.h")), "a/../b.h");
    cr_expect_str_eq(path_join(heap, SLICE(""), SLICE("b.h")), "b.h");
    cr_expect_str_eq(path_join(heap, SLICE("a"), SLICE("/b.h")), "/b.h");
}

Test(text, locates_positions_in_several_sources)
{
    Sources sources = {0};
    const Source *first = sources_add(heap, &sources, "a", NULL, SLICE("one\r\ntwo"));
    const Source *binary = sources_add_binary(heap, &sources, "b", "event 1", 5);
    Location location = sources_locate(&sources, first->base + 6);
    cr_expect(location.source == first && location.line == 2 && location.offset == 1);
    cr_expect(slice_equal(sources_locate(&sources, first->base).line_text, SLICE("one")));
    location = sources_locate(&sources, binary->base + 2);
    cr_expect(location.source == binary && location.line == 3);
    cr_expect_null(sources_locate(&sources, NO_POSITION).source);
    cr_expect_null(sources_locate(&sources, binary->base + 6).source);
}

Test(text, suggests_only_near_names)
{
    Suggestion suggestion = {.typed = SLICE("tuerrt")};
    suggestion_offer(&suggestion, SLICE("barrel"));
    cr_expect_str_eq(suggestion_text(heap, &suggestion), "");
    suggestion_offer(&suggestion, SLICE("Turret"));
    cr_expect_str_eq(suggestion_text(heap, &suggestion), "; did you mean 'Turret'?");
}

Test(text, gives_the_spellings_of_a_path_one_key)
{
    const char *const cases[][3] = {{"Мод\\.\\Data//..\\ЁЖ.ERM", "Мод/ЁЖ.ERM", "мод/ёж.erm"},
                                    {"../A/../../Ä/", "../../Ä", "../../ä"},
                                    {"C:\\a\\..\\B", "C:/B", "c:/b"},
                                    {"/a/..", "/", "/"},
                                    {"\xCA\xF3Z", "\xCA\xF3Z", "\xCA\xF3z"},
                                    {".", "", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_str_eq(path_normal(heap, slice_of(cases[i][0])).bytes, cases[i][1]);
        cr_expect_str_eq(path_key(heap, slice_of(cases[i][0])).bytes, cases[i][2]);
    }
}

Test(text, trims_odd_blanks_but_no_part_of_a_letter)
{
    cr_expect(slice_equal(text_trim(SLICE(" \u00A0\u3000a\u2009b\u202F \uFEFF")), SLICE("a\u2009b")));
    cr_expect(slice_equal(text_trim(SLICE("à")), SLICE("à")));
    cr_expect_eq(text_trim(SLICE("\u200B")).length, 0);
    cr_expect_eq(text_odd_blank(SLICE("\xA0")), 0);
    cr_expect_eq(text_odd_blank_in_bytes(SLICE("\xA0")), 1);
    cr_expect_eq(text_odd_blank_in_bytes(SLICE("\xA1\xA1")), 2);
}

Test(text, takes_the_names_of_encodings_as_windows_means_them)
{
    const char *const cases[][3] = {{"Shift_JIS", "\\~\x87\x40", "\\~①"},
                                    {"sjis", "\\", "\\"},
                                    {"932", "\\", "\\"},
                                    {"1251", "\xEC", "м"},
                                    {"win-1251", "\xEC", "м"},
                                    {"Windows 1252", "\xEC", "ì"},
                                    {"cp-866", "\xAC", "м"},
                                    {"65001", "м", "м"},
                                    {"936", "\xD6\xD0", "中"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = {0};
        cr_expect(text_knows_encoding(cases[i][0]), "%s", cases[i][0]);
        text_convert(heap, &text, slice_of(cases[i][1]), cases[i][0], NULL);
        cr_expect_str_eq(buffer_finish(heap, &text).bytes, cases[i][2]);
    }
    cr_expect_not(text_knows_encoding("1249"));
}

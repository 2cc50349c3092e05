#include "tests/support/case_file.h"

#include <criterion/criterion.h>

Test(case_file, every_form_gives_its_bytes)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Cases cases = {0};
    Slice text = SLICE("About it.\n>> basis: one\n   two\n\n"
                       "=== forms\nA note.\n"
                       ">> file: plain\n a\\n\n\n---\n\n"
                       ">> file (crlf): windows\na\n\nb\n"
                       ">> file (escaped): odd\n\\x00\\u00a0\\\\\\r\\3{v\\#\\}\\n}end\\\n"
                       ">> file (hex): binary\n00ff\n41\n"
                       ">> command: modvm run 'a b' \"it's\"\n   ''\n"
                       ">> stdout:\n"
                       ">> stderr has: a: b\n>> stderr has:\nc\nd\n");
    cr_assert_null(cases_parse(heap, "a.txt", text, &cases));
    const Case *test = cases.items;
    const Slice files[] = {SLICE(" a\\n\n\n---\n"), SLICE("a\r\n\r\nb\r\n"),
                           SLICE("\0\xC2\xA0\\\rv0}\nv1}\nv2}\nend"), SLICE("\0\xFF\x41")};
    cr_assert_eq(test->files.count, COUNT_OF(files));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        cr_expect(slice_equal(test->files.items[i].bytes, files[i]), "%s", test->files.items[i].name);
    cr_assert_eq(test->arguments.count, 4);
    cr_expect_str_eq(test->arguments.items[1], "a b");
    cr_expect_str_eq(test->arguments.items[2], "it's");
    cr_expect_str_eq(test->arguments.items[3], "");
    cr_expect_str_eq(test->basis, "one two");
    cr_expect_str_eq(test->out, "");
    cr_expect_str_eq(test->err_has.items[0], "a: b");
    cr_expect_str_eq(test->err_has.items[1], "c\nd\n");
    heap_destroy(heap);
}

/* A slip that went unseen would switch an expectation off. */
Test(case_file, a_slip_is_refused_at_its_line)
{
    static const char *const slips[] = {">> stdot: 1\n",
                                        ">> stdout 1\n",
                                        ">> exit: one\n",
                                        ">> stderr has:\n",
                                        ">> exit: 1\ntext\n",
                                        ">> basis: again\n",
                                        ">> file (escaped): a\n\\q",
                                        ">> file (hex): a\n0\n",
                                        ">> file (raw): a\n",
                                        "=== a\n>> basis: b\n>> file: a\n"};
    Heap *heap = heap_create(NULL, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        Slice text = slice_format(heap, "=== a\n>> basis: b\n>> command: modvm\n%s", slips[i]);
        const char *fault = cases_parse(heap, "a.txt", text, &(Cases){0});
        cr_expect(fault && slice_starts_with(slice_of(fault), SLICE("a.txt:4: ")), "%s", slips[i]);
    }
    heap_destroy(heap);
}

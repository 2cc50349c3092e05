/* Binary data, envelopes and YAML. */
#include "ir/base/source/yaml_tree.h"
#include "ir/base/stored/bytes.h"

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

TestSuite(data, .init = make_heap, .fini = free_heap);

Test(data, numbers_come_back_and_the_end_is_sticky)
{
    Writer writer = {.heap = heap};
    write_word16(&writer, 0x0102);
    write_signed(&writer, INT64_MIN);
    write_unsigned(&writer, 300);
    write_unsigned(&writer, 99);
    cr_expect_arr_eq(writer.buffer.items, "\x02\x01", 2);
    Reader reader = {.data = buffer_slice(&writer.buffer)};
    cr_expect_eq(read_word16(&reader), 0x0102);
    cr_expect_eq(read_signed(&reader), INT64_MIN);
    cr_expect_eq(read_below(&reader, 301), 300);
    cr_expect_not(reader.failed);
    cr_expect_eq(read_count(&reader), 0);
    cr_expect(reader.failed);
}

static const Envelope letter = {"a letter", 3, "letter", "write it again"};

static Slice sealed(const Envelope *envelope)
{
    Writer writer = {.heap = heap};
    envelope_begin(&writer, envelope);
    write_slice(&writer, SLICE("contents"));
    return envelope_end(&writer);
}

Test(data, an_envelope_refuses_every_cut_and_every_changed_byte)
{
    Slice file = sealed(&letter);
    Reader body;
    cr_assert_null(envelope_open(heap, &letter, file, &body));
    cr_expect(slice_equal(read_slice(&body), SLICE("contents")));
    for (size_t i = 0; i < file.length; i++) {
        cr_expect_str_eq(envelope_open(heap, &letter, (Slice){file.bytes, i}, &body),
                         "this letter is cut short; write it again");
        char *changed = heap_copy(heap, file.bytes, file.length);
        changed[i] ^= 1;
        cr_expect_not_null(envelope_open(heap, &letter, (Slice){changed, file.length}, &body));
    }
    Envelope later = letter;
    later.version = 4;
    cr_expect_str_eq(envelope_open(heap, &letter, sealed(&later), &body),
                     "this letter has format version 4, and this modvm reads up to version 3");
}

static const YamlNode *parse(const char *text, Diagnostics *diagnostics, Sources *sources)
{
    *diagnostics = (Diagnostics){.heap = heap};
    *sources = (Sources){0};
    return yaml_tree_parse(heap, sources_add(heap, sources, "a.yaml", NULL, slice_of(text)), diagnostics);
}

Test(data, yaml_nodes_know_their_places_after_wide_text)
{
    Diagnostics diagnostics;
    Sources sources;
    const YamlNode *root = parse("имя: [1, 'true', ~]\nflag: TRUE\nnumbr: x\n", &diagnostics, &sources);
    const YamlNode *list = yaml_tree_find(root, "имя");
    int32_t number = 0;
    bool flag = false;
    cr_expect(yaml_tree_integer(list->children.items[0], 0, 5, &number, &diagnostics) && number == 1);
    cr_expect(yaml_tree_boolean(yaml_tree_find(root, "flag"), &flag, &diagnostics) && flag);
    cr_expect(yaml_tree_expect(list->children.items[2], YAML_NODE_MAP, &diagnostics));
    cr_expect_not(yaml_tree_boolean(list->children.items[1], &flag, &diagnostics));
    cr_expect_not(yaml_tree_keys(root, (const char *[]){"имя", "flag", "number", NULL}, &diagnostics));
    cr_assert_eq(diagnostics.list.count, 2);
    cr_expect_eq(sources_locate(&sources, diagnostics.list.items[0].position).offset, strlen("имя: [1, "));
    cr_expect_str_eq(diagnostics.list.items[1].message.bytes, "unknown key 'numbr'; did you mean 'number'?");
    cr_expect_eq(sources_locate(&sources, diagnostics.list.items[1].position).line, 3);
}

Test(data, yaml_refuses_what_could_hide_or_multiply_data)
{
    char deep[201] = {0};
    memset(deep, '[', 100);
    memset(deep + 100, ']', 100);
    const char *const cases[][2] = {{"a: &x 1\nb: *x\n", "anchors"},
                                    {"a: 1\na: 2\n", "appears twice"},
                                    {"a: 1\n---\nb: 2\n", "second document"},
                                    {"a: [1\n", "not valid YAML"},
                                    {"a:\n\tb: 1\n", "with a tab"},
                                    {"a:\n  b: 1\n\tc: 2\n", "with a tab"},
                                    {"a: |\n  b\n\tc\n", "with a tab"},
                                    {"a:\n  -\t1\n", "with a tab"},
                                    {"[1]: 2\n", "a key must"},
                                    {deep, "limit of 64"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Diagnostics diagnostics;
        Sources sources;
        cr_assert_null(parse(cases[i][0], &diagnostics, &sources));
        cr_expect_not_null(strstr(diagnostics.list.items[0].message.bytes, cases[i][1]), "%s", cases[i][0]);
    }
}

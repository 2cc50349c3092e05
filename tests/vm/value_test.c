/* Strings, tuples and tables. */
#include "tests/vm/rig.h"
#include "vm/store/key.h"

static Heap *heap;

static void make_heap(void)
{
    heap = heap_create(NULL, NULL, 0);
}

static void free_heap(void)
{
    heap_destroy(heap);
}

TestSuite(values, .init = make_heap, .fini = free_heap);

static Value text(const char *utf8)
{
    return string_from_utf8(heap, slice_of(utf8));
}

Test(values, joining_writes_integers_as_digits)
{
    const Value parts[] = {text("я"), integer_value(INT32_MIN), NO_VALUE, integer_value(0),
                           integer_value(1000000000)};
    cr_expect(string_equal(string_join(heap, parts, COUNT_OF(parts)), text("я-214748364801000000000")));
}

Test(values, appending_leaves_a_shared_string_alone)
{
    Value original = text("ab");
    Value copy = value_retain(original);
    uint32_t old_hash = string_hash(original);
    string_append(heap, &copy, &copy, 1);
    cr_expect(string_equal(original, text("ab")));
    cr_expect(string_equal(copy, text("abab")));
    string_append_units(heap, &original, value_units(copy));
    cr_expect_neq(string_hash(original), old_hash);
    cr_expect_eq(string_hash(original), string_hash(text("ababab")));
}

Test(values, a_run_of_appends_seldom_moves_the_string)
{
    Value string = NO_VALUE;
    int moves = 0;
    for (int i = 0; i < 100000; i++) {
        Value before = string;
        string_append(heap, &string, (Value[]){integer_value(i % 10)}, 1);
        moves += string != before;
    }
    cr_expect_eq(value_units(string).length, 100000);
    cr_expect_lt(moves, 40);
}

Test(values, strings_sort_by_utf16_unit)
{
    cr_expect_eq(string_compare(text("😀"), text("\uFF5E")), -1);
    cr_expect_eq(string_compare(text("ab"), text("a")), 1);
    cr_expect_eq(string_compare(NO_VALUE, text("")), 0);
}

Test(values, finds_text_even_in_repetitive_text)
{
    Units hay = value_units(text("один, два, один"));
    cr_expect_eq(units_find(hay, value_units(text("один")), 1), 11);
    cr_expect_eq(units_find(hay, value_units(text("одна")), 0), -1);
    cr_expect_eq(units_find(hay, value_units(text("")), 15), 15);
    cr_expect_eq(units_find(hay, value_units(text("")), 16), -1);
    uint16_t *zeros = HEAP_ARRAY(heap, uint16_t, 30000);
    uint16_t *needle = HEAP_ARRAY(heap, uint16_t, 2000);
    needle[1000] = 1;
    cr_expect_eq(units_find((Units){zeros, 30000}, (Units){needle, 2000}, 0), -1);
    zeros[29000] = 1;
    cr_expect_eq(units_find((Units){zeros, 30000}, (Units){needle, 2000}, 0), 28000);
}

Test(values, tuples_nest_only_so_deep)
{
    Value tuple = integer_value(1);
    for (int depth = 0; depth < DEEPEST_TUPLE; depth++)
        value_replace(heap, &tuple, tuple_from_values(heap, (Value[]){tuple, tuple}, 2));
    cr_expect_eq(value_tuple(tuple)->size, UINT32_MAX);
    cr_expect_eq(tuple_from_values(heap, &tuple, 1), NO_VALUE);
    value_release(heap, tuple);
}

Test(values, keys_follow_their_items)
{
    Table table = {0};
    for (int32_t i = 0; i < 500; i++) {
        Value number = integer_value(i);
        cr_assert_eq(table_add_key(heap, &table, i % 2 ? number : string_join(heap, &number, 1)),
                     (uint32_t)i);
    }
    cr_expect_eq(table_find_key(&table, text("7")), -1);
    table_remove(heap, &table, 7);
    table_unbind_key(heap, &table, text("8"));
    table_resize(heap, &table, 300);
    for (int32_t i = 0; i < 500; i++) {
        Value number = integer_value(i);
        int32_t expected = i == 7 || i == 8 || i > 300 ? -1 : i - (i > 7);
        cr_expect_eq(table_find_key(&table, i % 2 ? number : string_join(heap, &number, 1)), expected,
                     "key %d", i);
    }
    table_clear(heap, &table);
    cr_expect_eq(table_find_key(&table, text("0")), -1);
}

static void add_colliding_keys(void *table)
{
    for (int32_t key = 0;; key++)
        if (integer_hash(key) % 1024 == 0)
            table_add_key(heap, table, integer_value(key));
}

Test(values, keys_chosen_to_collide_are_stopped)
{
    Table table = {0};
    cr_expect_not(heap_protect(heap, add_colliding_keys, &table));
    cr_expect_eq(table_keys(&table)->count, LONGEST_PROBE);
}

Test(values, the_random_sequence_is_fixed_and_fills_its_range)
{
    Vm *vm = vm_create(heap, program_create(heap, true, false));
    vm_seed(vm, 0);
    cr_expect_eq(vm_random(vm), 0xE220A839);
    cr_expect_eq(vm_random(vm), 0x6E789E6A);
    int seen[5] = {0};
    for (int i = 0; i < 5000; i++)
        seen[vm_random_between(vm, 2, -2) + 2]++;
    for (int i = 0; i < 5; i++)
        cr_expect(seen[i] > 850 && seen[i] < 1150);
}

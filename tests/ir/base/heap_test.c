#include "ir/base/map.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static void *counting_allocator(void *user, void *block, size_t old_size, size_t new_size)
{
    *(size_t *)user += new_size - old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static void allocate_for_ever(void *heap)
{
    Heap *child = heap_create_child(heap);
    for (Indexes numbers = {0};;) {
        VECTOR_PUSH(child, &numbers, numbers.count);
        heap_allocate(heap, 24);
    }
}

Test(heap, stops_at_its_limit_and_gives_everything_back)
{
    size_t held = 0;
    Heap *heap = heap_create(counting_allocator, &held, 100000);
    cr_assert_not(heap_protect(heap, allocate_for_ever, heap));
    cr_expect(heap_hit_limit(heap));
    cr_expect_leq(held, 100000);
    cr_expect_eq(held, heap_used(heap));
    heap_destroy(heap);
    cr_expect_eq(held, 0);
}

static void allocate_impossible_array(void *heap)
{
    heap_allocate_zeroed(heap, SIZE_MAX / 2, 4);
}

Test(heap, a_size_that_overflows_is_exhaustion)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    cr_expect_not(heap_protect(heap, allocate_impossible_array, heap));
    cr_expect_null(heap_try_allocate(heap, SIZE_MAX));
    heap_destroy(heap);
}

Test(heap, children_can_go_in_any_order)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Heap *children[3];
    for (int i = 0; i < 3; i++)
        heap_allocate(children[i] = heap_create_child(heap), 10000);
    size_t used = heap_used(heap);
    heap_destroy(children[1]);
    heap_destroy(children[2]);
    cr_expect_leq(heap_used(heap), used - 20000);
    heap_destroy(heap);
}

Test(map, keeps_its_entries_in_order_as_it_grows)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Map map = {0};
    bool added;
    for (int32_t key = 0; key < 1000; key++) {
        map_add(heap, &map, MAP_KEY(key), &added)->number = key * 2;
        cr_assert(added);
    }
    int32_t key = 617;
    cr_expect_eq(map_index(&map, map_add(heap, &map, MAP_KEY(key), &added)), 617);
    cr_expect_not(added);
    cr_expect_eq(map_find(&map, MAP_KEY(key))->number, 1234);
    cr_expect_null(map_find(&map, SLICE("")));
    map_free(heap, &map);
    cr_expect_null(map_find(&map, MAP_KEY(key)));
    heap_destroy(heap);
}

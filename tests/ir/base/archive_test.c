#include "ir/base/stored/archive.h"

#include <criterion/criterion.h>

typedef struct Point {
    int32_t x;
    uint8_t y;
} Point;

typedef struct Shape {
    int64_t number;
    Slice name;
    VECTOR(Point) points;
    Indexes sides;
    int32_t sparse[6];
    Point corners[2];
    Map marks;
} Shape;

static void walk_shape(Archive *archive, Shape *shape)
{
    ARCHIVE_FIELD(archive, "number", shape->number);
    archive_record(archive, "inner");
    shape->name = archive_bytes(archive, "name", shape->name);
    archive_integers(archive, "sparse", shape->sparse, COUNT_OF(shape->sparse));
    archive_end(archive);
    ARCHIVE_EACH (archive, "points", archive->heap, Point, point, &shape->points) {
        ARCHIVE_FIELD(archive, "x", point->x);
        ARCHIVE_FIELD(archive, "y", point->y);
    }
    ARCHIVE_NUMBERS(archive, "sides", archive->heap, &shape->sides);
    ARCHIVE_COLUMN(archive, "corners", i, 2, shape->corners[i].y);
    archive_map(archive, "marks", archive->heap, &shape->marks);
}

static Heap *heap;
static Slice stored;
static Archive reading;

static void store_shape(void)
{
    heap = heap_create(NULL, NULL, 0);
    Shape shape = {
        .number = INT64_MIN, .name = SLICE("a\0b"), .sparse = {0, -7, 0, 0, INT32_MAX}, .corners[1].y = 9};
    VECTOR_PUSH(heap, &shape.points, (Point){-1, 2});
    VECTOR_PUSH(heap, &shape.points, (Point){300, 255});
    VECTOR_PUSH(heap, &shape.sides, UINT32_MAX);
    map_add(heap, &shape.marks, SLICE("key"), NULL)->number = -5;
    Writer writer = {.heap = heap};
    Archive archive;
    archive_begin_writing(&archive, &writer);
    walk_shape(&archive, &shape);
    archive_end_writing(&archive);
    stored = buffer_slice(&writer.buffer);
    archive_begin_reading(&reading, heap, stored);
}

static void free_shape(void)
{
    heap_destroy(heap);
}

TestSuite(archive, .init = store_shape, .fini = free_shape);

Test(archive, one_walk_reads_what_it_wrote)
{
    Shape shape = {.sparse = {1, 1, 1, 1, 1, 1}};
    walk_shape(&reading, &shape);
    cr_assert(archive_is_good(&reading));
    cr_expect(shape.number == INT64_MIN && slice_equal(shape.name, SLICE("a\0b")));
    cr_expect_arr_eq(shape.sparse, ((int32_t[]){0, -7, 0, 0, INT32_MAX, 0}), sizeof shape.sparse);
    cr_assert(shape.points.count == 2 && shape.sides.count == 1);
    cr_expect(shape.points.items[0].x == -1 && shape.points.items[1].y == 255);
    cr_expect(shape.sides.items[0] == UINT32_MAX && shape.corners[0].y == 0 && shape.corners[1].y == 9);
    cr_expect_eq(map_find(&shape.marks, SLICE("key"))->number, -5);
}

Test(archive, a_missing_field_keeps_its_default)
{
    cr_expect_eq(archive_number(&reading, "new", 42), 42);
    /* The archive knows this name, but in another record. */
    cr_expect_eq(archive_number(&reading, "x", 43), 43);
    cr_expect(slice_equal(archive_bytes(&reading, "name", SLICE("old")), SLICE("old")));
    int32_t integers[] = {4, 5};
    archive_integers(&reading, "more", integers, COUNT_OF(integers));
    cr_expect_eq(integers[1], 5);
    archive_record(&reading, "new record");
    cr_expect_eq(archive_number(&reading, "number", 44), 44);
    archive_end(&reading);
    cr_expect_eq(archive_list(&reading, "new list", 3), 0);
    archive_end(&reading);
    cr_expect_eq(archive_number(&reading, "number", 0), INT64_MIN);
    cr_expect(archive_is_good(&reading));
}

Test(archive, fields_may_be_read_in_any_order_or_not_at_all)
{
    int64_t sum = 0;
    ARCHIVE_RECORDS (&reading, "points", i, 0)
        sum = sum * 1000 + archive_number(&reading, "y", 0);
    cr_expect_eq(sum, 2255);
    archive_record(&reading, "inner");
    cr_expect_eq(archive_bytes(&reading, "name", SLICE("")).length, 3);
    archive_end(&reading);
    cr_expect_eq(archive_number(&reading, "number", 0), INT64_MIN);
    cr_expect(archive_is_good(&reading));
}

Test(archive, a_field_of_another_type_fails)
{
    cr_expect_eq(archive_number(&reading, "inner", 6), 6);
    cr_expect_not(archive_is_good(&reading));
}

Test(archive, a_number_that_its_place_cannot_hold_fails)
{
    int32_t narrow = 0;
    ARCHIVE_FIELD(&reading, "number", narrow);
    cr_expect_not(archive_is_good(&reading));
    archive_begin_reading(&reading, heap, stored);
    cr_expect_eq(archive_below(&reading, "number", 1, 10), 0);
    cr_expect_not(archive_is_good(&reading));
}

Test(archive, more_integers_than_there_is_room_for_fail)
{
    int32_t integers[5] = {0};
    archive_record(&reading, "inner");
    archive_integers(&reading, "sparse", integers, 4);
    cr_expect(!archive_is_good(&reading) && integers[4] == 0);
}

static bool reads_well(Slice bytes)
{
    Heap *scratch = heap_create_child(heap);
    Archive archive;
    Shape shape = {0};
    archive_begin_reading(&archive, scratch,
                          (Slice){heap_copy(scratch, bytes.bytes, bytes.length), bytes.length});
    walk_shape(&archive, &shape);
    cr_assert(shape.points.count <= bytes.length && shape.sides.count <= bytes.length);
    cr_assert_eq(archive.outer.count, 0);
    heap_destroy(scratch);
    return archive_is_good(&archive);
}

/* Only a file's checksum can notice every change. */
Test(archive, damage_makes_nothing_larger_than_the_archive)
{
    uint32_t refused = 0;
    for (size_t i = 0; i < stored.length; i++) {
        refused += !reads_well((Slice){stored.bytes, i});
        char *changed = heap_copy(heap, stored.bytes, stored.length);
        for (int bit = 0; bit < 8; bit++) {
            changed[i] = (char)(stored.bytes[i] ^ 1 << bit);
            reads_well((Slice){changed, stored.length});
        }
    }
    cr_expect_gt(refused, stored.length * 3 / 4);
}

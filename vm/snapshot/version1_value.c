/* Values and tables in version 1. Each string or tuple is written once, and named by number after that. */
#include "vm/snapshot/version1.h"

typedef enum Form {
    FORM_NOTHING,
    FORM_INTEGER,
    FORM_STRING,
    FORM_TUPLE,
    FORM_AGAIN,
    FORM_COUNT
} Form;

static Value read_value(SnapshotReader *reader, uint32_t depth);

static Value read_string(SnapshotReader *reader)
{
    uint16_t *units;
    uint32_t length = read_count(&reader->bytes);
    Value string = string_allocate(reader->vm->heap, length, &units);
    for (uint32_t i = 0; i < length; i++)
        units[i] = (uint16_t)read_below(&reader->bytes, UINT16_MAX + 1);
    return string;
}

static Value read_tuple(SnapshotReader *reader, uint32_t depth)
{
    Heap *heap = reader->vm->heap;
    Table items = {0};
    uint32_t count = read_count(&reader->bytes);
    for (uint32_t i = 0; i < count && reader_require(&reader->bytes, depth < DEEPEST_TUPLE); i++)
        table_set(heap, &items, i, read_value(reader, depth + 1));
    Value tuple = tuple_from_values(heap, items.items, items.count);
    table_clear(heap, &items);
    reader_require(&reader->bytes, tuple != NO_VALUE);
    return tuple;
}

static Value read_value(SnapshotReader *reader, uint32_t depth)
{
    Form form = read_below(&reader->bytes, FORM_COUNT);
    if (form <= FORM_INTEGER)
        return form == FORM_INTEGER ? integer_value(read_integer(&reader->bytes)) : NO_VALUE;
    if (form == FORM_AGAIN) {
        uint32_t index = read_below(&reader->bytes, reader->objects.count);
        return reader->bytes.failed ? NO_VALUE : value_retain(reader->objects.items[index]);
    }
    Value value = form == FORM_STRING ? read_string(reader) : read_tuple(reader, depth);
    VECTOR_PUSH(reader->heap, &reader->objects, value_retain(value));
    return value;
}

Value snapshot_read_value(SnapshotReader *reader)
{
    return read_value(reader, 0);
}

void snapshot_reader_finish(SnapshotReader *reader)
{
    while (reader->objects.count)
        value_release(reader->vm->heap, VECTOR_POP(&reader->objects));
}

void snapshot_read_table(SnapshotReader *reader, Table *table)
{
    Heap *heap = reader->vm->heap;
    uint32_t count = read_count(&reader->bytes);
    table_resize(heap, table, count);
    for (uint32_t i = 0; i < count; i++)
        table_set(heap, table, i, snapshot_read_value(reader));
    uint32_t key_count = read_count(&reader->bytes);
    /* The keys come in the order of their hashes, which would crowd a table that was still growing. */
    table_reserve_keys(heap, table, key_count);
    for (; key_count && !reader->bytes.failed; key_count--) {
        uint32_t item = read_below(&reader->bytes, count);
        Value key = snapshot_read_value(reader);
        if (!reader->bytes.failed)
            table_bind_key(heap, table, key, item);
        value_release(heap, key);
    }
}

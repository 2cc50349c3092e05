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

void snapshot_write_value(SnapshotWriter *writer, Value value)
{
    Writer *bytes = &writer->bytes;
    if (value_kind(value) <= VALUE_INTEGER) {
        write_byte(bytes, value == NO_VALUE ? FORM_NOTHING : FORM_INTEGER);
        if (value != NO_VALUE)
            write_signed(bytes, value_integer(value));
        return;
    }
    const MapEntry *entry = map_find(&writer->objects, MAP_KEY(value));
    if (entry) {
        write_byte(bytes, FORM_AGAIN);
        write_unsigned(bytes, map_index(&writer->objects, entry));
        return;
    }
    const Tuple *tuple = value_tuple(value);
    write_byte(bytes, tuple ? FORM_TUPLE : FORM_STRING);
    if (tuple) {
        write_unsigned(bytes, tuple->count);
        for (uint32_t i = 0; i < tuple->count; i++)
            snapshot_write_value(writer, tuple->items[i]);
    } else {
        write_units(bytes, value_units(value));
    }
    map_add(bytes->heap, &writer->objects, MAP_KEY(value), NULL);
}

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

void snapshot_write_table(SnapshotWriter *writer, const Table *table)
{
    write_unsigned(&writer->bytes, table->count);
    for (uint32_t i = 0; i < table->count; i++)
        snapshot_write_value(writer, table->items[i]);
    const TableKeys *keys = table->keys;
    write_unsigned(&writer->bytes, keys ? keys->count : 0);
    for (uint32_t i = 0; keys && i < keys->capacity; i++) {
        if (keys->places[i].key != NO_VALUE) {
            write_unsigned(&writer->bytes, keys->places[i].item);
            snapshot_write_value(writer, keys->places[i].key);
        }
    }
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

void snapshot_write_task(SnapshotWriter *writer, const Task *task)
{
    write_unsigned(&writer->bytes, task ? task->number + 1 : 0);
}

/* Values and tables in a snapshot. A value is one number: 0 for nothing, an odd one for an integer, and else
 * twice an object's number from 1. */
#include "vm/snapshot/snapshot.h"

static int64_t number_of_object(Snapshot *snapshot, Value value);

static inline int64_t number_of(Snapshot *snapshot, Value value)
{
    if (value_kind(value) > VALUE_INTEGER)
        return number_of_object(snapshot, value);
    return value == NO_VALUE ? 0 : (int64_t)value_integer(value) * 2 + 1;
}

static int64_t number_of_object(Snapshot *snapshot, Value value)
{
    Heap *heap = snapshot->archive.heap;
    bool is_shared = !(value & VALUE_COUNTED) || *(const uint32_t *)value_object(value) > 1;
    const MapEntry *known = is_shared ? map_find(&snapshot->shared, MAP_KEY(value)) : NULL;
    if (known)
        return known->number;
    /* A tuple's items come before it, so no file can make a cycle. */
    const Tuple *tuple = value_tuple(value);
    for (uint32_t i = 0; tuple && i < tuple->count; i++) {
        int64_t item = number_of(snapshot, tuple->items[i]);
        map_add(heap, &snapshot->shared, MAP_KEY(tuple->items[i]), NULL)->number = item;
    }
    VECTOR_PUSH(heap, &snapshot->objects, value);
    if (is_shared)
        map_add(heap, &snapshot->shared, MAP_KEY(value), NULL)->number = (int64_t)snapshot->objects.count * 2;
    return (int64_t)snapshot->objects.count * 2;
}

/* Borrowed. */
static inline Value value_of(Snapshot *snapshot, int64_t number)
{
    if (number % 2)
        return integer_value((int32_t)((number - 1) / 2));
    if (number == 0 ||
        !archive_require(&snapshot->archive, number > 0 && number / 2 <= snapshot->objects.count))
        return NO_VALUE;
    return snapshot->objects.items[number / 2 - 1];
}

/* Each is a kind and a length, then units or values. */
static void write_objects(Snapshot *snapshot)
{
    Writer writer = {.heap = snapshot->archive.heap};
    VECTOR_EACH (const Value, object, &snapshot->objects) {
        const Tuple *tuple = value_tuple(*object);
        write_byte(&writer, tuple != NULL);
        if (!tuple) {
            write_units(&writer, value_units(*object));
            continue;
        }
        write_unsigned(&writer, tuple->count);
        for (uint32_t i = 0; i < tuple->count; i++)
            write_signed(&writer, map_find(&snapshot->shared, MAP_KEY(tuple->items[i]))->number);
    }
    archive_bytes(&snapshot->archive, "objects", buffer_slice(&writer.buffer));
}

static void read_objects(Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    Heap *heap = snapshot->vm->heap;
    Reader *reader = &(Reader){.data = archive_bytes(archive, "objects", SLICE(""))};
    VECTOR(Value) items = {0};
    while (reader_remaining(reader) && archive_require(archive, !reader->failed)) {
        bool is_tuple = read_below(reader, 2);
        uint32_t count = read_count(reader);
        uint16_t *units = NULL;
        Value object = is_tuple ? NO_VALUE : string_allocate(heap, count, &units);
        items.count = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (is_tuple)
                VECTOR_PUSH(archive->heap, &items, value_of(snapshot, read_signed(reader)));
            else
                units[i] = (uint16_t)read_below(reader, UINT16_MAX + 1);
        }
        if (is_tuple)
            object = tuple_from_values(heap, items.items, count);
        archive_require(archive, object != NO_VALUE && !reader->failed);
        VECTOR_PUSH(archive->heap, &snapshot->objects, object);
    }
}

void snapshot_begin_writing(Snapshot *snapshot, Vm *vm, Writer *writer)
{
    *snapshot = (Snapshot){.vm = vm};
    archive_begin_writing(&snapshot->archive, writer);
}

void snapshot_begin_reading(Snapshot *snapshot, Vm *vm, Heap *heap, Slice bytes)
{
    *snapshot = (Snapshot){.vm = vm};
    archive_begin_reading(&snapshot->archive, heap, bytes);
    read_objects(snapshot);
}

bool snapshot_end(Snapshot *snapshot)
{
    if (!snapshot->archive.reading) {
        write_objects(snapshot);
        archive_end_writing(&snapshot->archive);
        return true;
    }
    while (snapshot->objects.count)
        value_release(snapshot->vm->heap, VECTOR_POP(&snapshot->objects));
    return archive_is_good(&snapshot->archive);
}

void snapshot_value(Snapshot *snapshot, const char *name, Value *place)
{
    const int64_t missing = INT64_MIN;
    Archive *archive = &snapshot->archive;
    int64_t number = archive_number(archive, name, archive->reading ? missing : number_of(snapshot, *place));
    if (archive->reading && number != missing)
        value_replace(snapshot->vm->heap, place, value_retain(value_of(snapshot, number)));
}

static void write_run(Snapshot *snapshot, const char *name, Writer *run)
{
    archive_bytes(&snapshot->archive, name, buffer_slice(&run->buffer));
    VECTOR_FREE(run->heap, &run->buffer);
}

void snapshot_values(Snapshot *snapshot, const char *name, Value *places, size_t count)
{
    Archive *archive = &snapshot->archive;
    if (!archive->reading) {
        Writer run = {.heap = archive->heap};
        for (size_t i = 0; i < count; i++)
            writer_commit(&run, put_signed(writer_reserve(&run, 1), number_of(snapshot, places[i])));
        write_run(snapshot, name, &run);
        return;
    }
    Reader run = {.data = archive_bytes(archive, name, SLICE(""))};
    for (size_t i = 0; i < count && reader_remaining(&run) && !run.failed; i++)
        value_replace(snapshot->vm->heap, &places[i], value_retain(value_of(snapshot, read_signed(&run))));
    archive_require(archive, !run.failed && !reader_remaining(&run));
}

/* A count, then each key's item and the key. */
static void write_keys(Snapshot *snapshot, const TableKeys *keys)
{
    Writer run = {.heap = snapshot->archive.heap};
    write_unsigned(&run, keys->count);
    for (const TableKey *key = keys->places; key < keys->places + keys->capacity; key++) {
        if (key->key != NO_VALUE) {
            write_unsigned(&run, key->item);
            write_signed(&run, number_of(snapshot, key->key));
        }
    }
    write_run(snapshot, "keys", &run);
}

static void read_keys(Snapshot *snapshot, Table *table)
{
    Reader run = {.data = archive_bytes(&snapshot->archive, "keys", SLICE(""))};
    uint32_t count = run.data.length ? read_count(&run) : 0;
    /* The keys come in the order of their hashes, which would crowd a table that was still growing. */
    table_reserve_keys(snapshot->vm->heap, table, count);
    for (; count; count--) {
        uint32_t item = read_below(&run, table->count);
        Value key = value_of(snapshot, read_signed(&run));
        if (run.failed)
            break;
        table_bind_key(snapshot->vm->heap, table, key, item);
    }
    archive_require(&snapshot->archive, !run.failed);
}

void snapshot_table(Snapshot *snapshot, const char *name, Table *table)
{
    Archive *archive = &snapshot->archive;
    archive_record(archive, name);
    if (archive->reading) {
        table_clear(snapshot->vm->heap, table);
        table_resize(snapshot->vm->heap, table, archive_count(archive, "length", 0));
    } else {
        archive_count(archive, "length", table->count);
    }
    snapshot_values(snapshot, "items", table->items, table->count);
    if (archive->reading)
        read_keys(snapshot, table);
    else if (table->index)
        write_keys(snapshot, table_keys(table));
    archive_end(archive);
}

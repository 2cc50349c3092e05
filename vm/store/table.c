#include "vm/store/table.h"

#include "ir/base/map.h"
#include "vm/store/key.h"

static size_t keys_size(uint32_t capacity)
{
    return sizeof(TableKeys) + (size_t)capacity * sizeof(TableKey);
}

/* The key's place, or a free one for it. Chance never makes a run so long that there is neither; keys that
 * were chosen to collide get NULL, and cannot make every look-up slow. */
static TableKey *find_place(TableKeys *keys, Value key, uint32_t hash)
{
    for (uint32_t probe = hash; probe - hash < LONGEST_PROBE; probe++) {
        TableKey *place = &keys->places[probe & (keys->capacity - 1)];
        if (place->key == NO_VALUE || (place->hash == hash && keys_equal(place->key, key)))
            return place;
    }
    return NULL;
}

static TableKey *require_place(Heap *heap, TableKeys *keys, Value key, uint32_t hash)
{
    TableKey *place = find_place(keys, key, hash);
    if (!place)
        heap_exhaust(heap);
    return place;
}

/* Later keys of the same run move back, so that no search stops early. */
static void vacate(Heap *heap, TableKeys *keys, uint32_t hole)
{
    uint32_t mask = keys->capacity - 1;
    value_release(heap, keys->places[hole].key);
    keys->count--;
    for (uint32_t next = (hole + 1) & mask;
         keys->places[next].key != NO_VALUE && ((next - hole) & mask) < LONGEST_PROBE;
         next = (next + 1) & mask) {
        if (((next - keys->places[next].hash) & mask) >= ((next - hole) & mask)) {
            keys->places[hole] = keys->places[next];
            hole = next;
        }
    }
    keys->places[hole].key = NO_VALUE;
}

static void drop_keys(Heap *heap, TableKeys *keys, uint32_t first_item, uint32_t last_item)
{
    for (uint32_t i = 0; keys && i < keys->capacity; i++) {
        const TableKey *place = &keys->places[i];
        while (place->key != NO_VALUE && place->item >= first_item && place->item <= last_item)
            vacate(heap, keys, i);
    }
}

void table_resize(Heap *heap, Table *table, size_t count)
{
    if (count < table->count)
        drop_keys(heap, table->keys, (uint32_t)count, UINT32_MAX);
    while (table->count > count)
        value_release(heap, table->items[--table->count]);
    if (count > table->capacity && table->capacity == 0 && count <= 2) {
        /* Most tables are one variable. */
        table->items = heap_allocate(heap, 2 * sizeof(Value));
        table->capacity = 2;
    }
    VECTOR_RESERVE(heap, table, count);
    while (table->count < count)
        table->items[table->count++] = NO_VALUE;
}

void table_clear(Heap *heap, Table *table)
{
    for (uint32_t i = 0; i < table->count; i++)
        value_release(heap, table->items[i]);
    VECTOR_FREE(heap, table);
    TableKeys *keys = table->keys;
    if (!keys)
        return;
    for (uint32_t i = 0; i < keys->capacity; i++)
        value_release(heap, keys->places[i].key);
    heap_free(heap, keys, keys_size(keys->capacity));
    table->keys = NULL;
}

void table_remove(Heap *heap, Table *table, uint32_t item)
{
    if (item >= table->count)
        return;
    value_release(heap, table->items[item]);
    memmove(table->items + item, table->items + item + 1, (--table->count - item) * sizeof(Value));
    drop_keys(heap, table->keys, item, item);
    for (uint32_t i = 0; table->keys && i < table->keys->capacity; i++)
        table->keys->places[i].item -= table->keys->places[i].item > item;
}

int32_t table_find_key(const Table *table, Value key)
{
    if (!table->keys)
        return -1;
    key = as_key(key);
    const TableKey *place = find_place(table->keys, key, key_hash(key));
    return place && place->key != NO_VALUE ? (int32_t)place->item : -1;
}

static void grow_keys(Heap *heap, Table *table)
{
    TableKeys *old = table->keys;
    if (old && old->capacity > INT32_MAX / 2 / sizeof(TableKey))
        heap_exhaust(heap);
    uint32_t capacity = old ? old->capacity * 2 : 8;
    TableKeys *keys = heap_allocate_zeroed(heap, 1, keys_size(capacity));
    keys->capacity = capacity;
    table->keys = keys;
    if (!old)
        return;
    keys->count = old->count;
    for (const TableKey *place = old->places; place < old->places + old->capacity; place++)
        if (place->key != NO_VALUE)
            *require_place(heap, keys, place->key, place->hash) = *place;
    heap_free(heap, old, keys_size(old->capacity));
}

void table_reserve_keys(Heap *heap, Table *table, uint32_t count)
{
    while (count > (table->keys ? table->keys->capacity / 2 : 0))
        grow_keys(heap, table);
}

void table_bind_key(Heap *heap, Table *table, Value key, uint32_t item)
{
    if (!table->keys)
        grow_keys(heap, table);
    table_reserve_keys(heap, table, table->keys->count + 1);
    key = as_key(key);
    uint32_t hash = key_hash(key);
    TableKey *place = require_place(heap, table->keys, key, hash);
    if (place->key == NO_VALUE) {
        *place = (TableKey){.key = value_retain(key), .hash = hash};
        table->keys->count++;
    }
    place->item = item;
}

uint32_t table_add_key(Heap *heap, Table *table, Value key)
{
    int32_t found = table_find_key(table, key);
    if (found >= 0)
        return (uint32_t)found;
    table_resize(heap, table, (size_t)table->count + 1);
    table_bind_key(heap, table, key, table->count - 1);
    return table->count - 1;
}

void table_unbind_key(Heap *heap, Table *table, Value key)
{
    if (!table->keys)
        return;
    key = as_key(key);
    const TableKey *place = find_place(table->keys, key, key_hash(key));
    if (place && place->key != NO_VALUE)
        vacate(heap, table->keys, (uint32_t)(place - table->keys->places));
}

Value *table_keys_by_item(Heap *heap, const Table *table)
{
    Value *keys = HEAP_ARRAY(heap, Value, (size_t)table->count + 1);
    for (uint32_t i = 0; table->keys && i < table->keys->capacity; i++)
        if (table->keys->places[i].key != NO_VALUE)
            keys[table->keys->places[i].item] = table->keys->places[i].key;
    return keys;
}

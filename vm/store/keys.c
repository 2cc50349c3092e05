/* A table's keys: a hash table from each to its item's number.
 *
 * Removing an item changes the numbers of all later ones. Removals are therefore only listed, and taken into
 * account at each look-up, until there have been enough of them, or enough look-ups, to pay for a pass over
 * all the keys. */
#include "vm/store/keys.h"

#include "vm/store/joined_key.h"

struct Removals {
    Heap *heap;
    Indexes numbers; /* as the places have them, in order */
    uint32_t look_ups;
};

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

/* How many of the removed numbers are below this one. */
static uint32_t removed_below(const Removals *removals, uint32_t number)
{
    uint32_t low = 0;
    for (uint32_t high = removals->numbers.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (removals->numbers.items[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* From a place's number to its item's, or to -1 if that has gone. */
static int32_t item_of(const Removals *removals, uint32_t number)
{
    uint32_t below = removed_below(removals, number);
    bool gone = below < removals->numbers.count && removals->numbers.items[below] == number;
    return gone ? -1 : (int32_t)(number - below);
}

/* The reverse. */
static uint32_t number_of(const Removals *removals, uint32_t item)
{
    uint32_t low = 0;
    for (uint32_t high = removals ? removals->numbers.count : 0; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (removals->numbers.items[middle] - middle <= item)
            low = middle + 1;
        else
            high = middle;
    }
    return item + low;
}

static void vacate_from(Heap *heap, TableKeys *keys, uint32_t first_item)
{
    for (uint32_t i = 0; i < keys->capacity; i++)
        while (keys->places[i].key != NO_VALUE && keys->places[i].item >= first_item)
            vacate(heap, keys, i);
}

static void forget_removals(TableKeys *keys)
{
    Removals *removals = keys->removals;
    VECTOR_FREE(removals->heap, &removals->numbers);
    heap_free(removals->heap, removals, sizeof *removals);
    keys->removals = NULL;
}

static void settle(TableKeys *keys)
{
    if (!keys || !keys->removals)
        return;
    for (TableKey *place = keys->places; place < keys->places + keys->capacity; place++)
        if (place->key != NO_VALUE)
            place->item = (uint32_t)item_of(keys->removals, place->item);
    vacate_from(keys->removals->heap, keys, UINT32_MAX);
    forget_removals(keys);
}

/* Spelling changes nothing that a table's user can see. */
static inline TableKeys *spelt_keys(const Table *table)
{
    if (UNLIKELY(table->index && table->index->unspelt))
        table_spell_keys((Table *)table);
    return table->index;
}

const TableKeys *table_keys(const Table *table)
{
    settle(spelt_keys(table));
    return table->index;
}

Value *table_keys_by_item(Heap *heap, const Table *table)
{
    Value *by_item = HEAP_ARRAY(heap, Value, (size_t)table->count + 1);
    const TableKeys *keys = table_keys(table);
    for (uint32_t i = 0; keys && i < keys->capacity; i++)
        if (keys->places[i].key != NO_VALUE)
            by_item[keys->places[i].item] = keys->places[i].key;
    return by_item;
}

void keys_free(Heap *heap, TableKeys *keys)
{
    if (keys->removals)
        forget_removals(keys);
    key_grids_free(heap, keys);
    for (uint32_t i = 0, left = keys->count; left; i++) {
        left -= keys->places[i].key != NO_VALUE;
        value_release(heap, keys->places[i].key);
    }
    heap_free(heap, keys, keys_size(keys->capacity));
}

void keys_drop_from(Heap *heap, Table *table, uint32_t first_item)
{
    TableKeys *keys = spelt_keys(table);
    settle(keys);
    key_grids_free(heap, keys);
    vacate_from(heap, keys, first_item);
}

void keys_note_removal(Heap *heap, Table *table, uint32_t item)
{
    TableKeys *keys = spelt_keys(table);
    key_grids_free(heap, keys);
    if (!keys->removals) {
        keys->removals = HEAP_NEW(heap, Removals);
        keys->removals->heap = heap;
    }
    Indexes *numbers = &keys->removals->numbers;
    uint32_t number = number_of(keys->removals, item);
    uint32_t place = number - item;
    VECTOR_PUSH(heap, numbers, 0);
    memmove(numbers->items + place + 1, numbers->items + place, (numbers->count - 1 - place) * sizeof number);
    numbers->items[place] = number;
    if (numbers->count > keys->capacity / 8)
        settle(keys);
}

void table_renumber_keys(Heap *heap, Table *table, const uint32_t *new_items)
{
    if (!table_keys(table))
        return;
    TableKeys *keys = table->index;
    key_grids_free(heap, keys);
    for (TableKey *place = keys->places; place < keys->places + keys->capacity; place++)
        if (place->key != NO_VALUE)
            place->item = new_items[place->item];
}

TableKey *keys_find(const Table *table, Value key, int32_t *item)
{
    TableKeys *keys = spelt_keys(table);
    if (UNLIKELY(keys && keys->removals) && ++keys->removals->look_ups > keys->capacity)
        settle(keys);
    TableKey *place = keys ? find_place(keys, key, key_hash(key)) : NULL;
    *item = -1;
    if (place && place->key != NO_VALUE)
        *item = UNLIKELY(keys->removals) ? item_of(keys->removals, place->item) : (int32_t)place->item;
    return *item < 0 ? NULL : place;
}

int32_t table_find_key(const Table *table, Value key)
{
    int32_t item;
    keys_find(table, as_key(key), &item);
    return item;
}

int32_t table_reach_key(Heap *heap, Table *table, Value key, bool adds)
{
    int32_t item;
    TableKey *place = keys_find(table, key = as_key(key), &item);
    if (!place)
        return adds ? (int32_t)table_append_key(heap, table, key) : -1;
    if (!(key & VALUE_COUNTED))
        value_replace(heap, &place->key, key);
    return item;
}

static void grow_keys(Heap *heap, Table *table)
{
    TableKeys *old = table->index;
    if (old && old->capacity > INT32_MAX / 2 / sizeof(TableKey))
        heap_exhaust(heap);
    uint32_t capacity = old ? old->capacity * 2 : 8;
    TableKeys *keys = heap_allocate_zeroed(heap, 1, keys_size(capacity));
    keys->capacity = capacity;
    table->index = keys;
    if (!old)
        return;
    keys->count = old->count;
    keys->removals = old->removals;
    keys->grids = old->grids;
    keys->unspelt = old->unspelt;
    for (const TableKey *place = old->places; place < old->places + old->capacity; place++)
        if (place->key != NO_VALUE)
            *require_place(heap, keys, place->key, place->hash) = *place;
    heap_free(heap, old, keys_size(old->capacity));
}

/* Each collision is a branch that the processor guesses wrong, so small tables are kept emptier. */
static uint32_t most_keys(const TableKeys *keys)
{
    return keys->capacity / (keys->capacity > 8 && keys->capacity <= 512 ? 4 : 2);
}

void table_reserve_keys(Heap *heap, Table *table, uint32_t count)
{
    while (count > (table->index ? most_keys(table->index) : 0))
        grow_keys(heap, table);
}

void table_bind_key(Heap *heap, Table *table, Value key, uint32_t item)
{
    table_reserve_keys(heap, table, spelt_keys(table) ? table->index->count + 1 : 1);
    key = as_key(key);
    uint32_t hash = key_hash(key);
    TableKey *place = require_place(heap, table->index, key, hash);
    if (place->key == NO_VALUE) {
        *place = (TableKey){.key = value_retain(key), .hash = hash};
        table->index->count++;
    } else {
        key_grids_free(heap, table->index);
    }
    place->item = number_of(table->index->removals, item);
}

uint32_t table_append_key(Heap *heap, Table *table, Value key)
{
    table_extend(heap, table);
    table_bind_key(heap, table, key, table->count - 1);
    return table->count - 1;
}

uint32_t table_add_key(Heap *heap, Table *table, Value key)
{
    int32_t found = table_find_key(table, key);
    return found >= 0 ? (uint32_t)found : table_append_key(heap, table, key);
}

void table_unbind_key(Heap *heap, Table *table, Value key)
{
    if (!spelt_keys(table))
        return;
    key_grids_free(heap, table->index);
    key = as_key(key);
    const TableKey *place = find_place(table->index, key, key_hash(key));
    if (place && place->key != NO_VALUE)
        vacate(heap, table->index, (uint32_t)(place - table->index->places));
}

/* A table is a growable array of values. A key, an integer or a string, may name an item. A zeroed table
 * is empty. Tables are not values: they live in the store and are named by handle. */
#ifndef MODVM_VM_STORE_TABLE_H
#define MODVM_VM_STORE_TABLE_H

#include "vm/store/value.h"

typedef struct TableKey {
    Value key; /* NO_VALUE in a free place */
    uint32_t hash, item;
} TableKey;

typedef struct KeyGrid KeyGrid;
typedef struct Removals Removals;

/* In no useful order. Read them through table_keys(). */
typedef struct TableKeys {
    uint32_t count, capacity;
    Removals *removals; /* items that have gone since the places' numbers were last right, or NULL */
    KeyGrid *grids;     /* see joined_key.h */
    Heap *unspelt;      /* while the keys are only in a grid, the heap for their strings; else NULL */
    TableKey places[];
} TableKeys;

typedef struct Table {
    _Alignas(8) Value *items;
    uint32_t count, capacity;
    TableKeys *index;   /* or NULL */
    uint32_t hidden_at; /* 1 + the undo entry that holds the table that this one hides, or 0 */
    uint32_t skipped;   /* places before `items` that removed items have left */
} Table;

/* Borrowed; nothing where there is no such item. */
static inline Value table_get(const Table *table, int32_t item)
{
    return LIKELY((uint32_t)item < table->count) ? table->items[item] : NO_VALUE;
}

/* New items hold nothing. The keys of items that go are dropped. */
void table_resize(Heap *heap, Table *table, size_t count);

/* Adds an item that holds nothing. */
static inline void table_extend(Heap *heap, Table *table)
{
    enum {
        /* Most tables are one variable, or a call's arguments. */
        FIRST_CAPACITY = 4
    };
    if (!table->items) {
        table->items = heap_allocate(heap, FIRST_CAPACITY * sizeof(Value));
        table->capacity = FIRST_CAPACITY;
    }
    if (LIKELY(table->count < table->capacity))
        table->items[table->count++] = NO_VALUE;
    else
        table_resize(heap, table, (size_t)table->count + 1);
}

/* The item's place, after growing the table to hold it. */
static inline Value *table_place(Heap *heap, Table *table, uint32_t item)
{
    if (UNLIKELY(item == table->count))
        table_extend(heap, table);
    else if (UNLIKELY(item > table->count))
        table_resize(heap, table, item < INT32_MAX ? (size_t)item + 1 : SIZE_MAX);
    return &table->items[item];
}

/* Takes `value`. */
static inline void table_set(Heap *heap, Table *table, uint32_t item, Value value)
{
    value_replace(heap, table_place(heap, table, item), value);
}

/* The table is then good only for being written over. */
static inline void table_free_items(Heap *heap, const Table *table)
{
    if (!table->items)
        return;
    for (uint32_t i = 0; i < table->count; i++)
        value_release(heap, table->items[i]);
    heap_free(heap, table->items - table->skipped,
              ((size_t)table->capacity + table->skipped) * sizeof(Value));
}

/* Frees the items and the keys. */
void table_clear(Heap *heap, Table *table);
/* Later items move down, and their keys follow them. It copies the items on the shorter side. */
void table_remove(Heap *heap, Table *table, uint32_t item);

/* NULL if it has never had one. They hold until the table changes. */
const TableKeys *table_keys(const Table *table);
/* Each key comes to name new_items[its item]. */
void table_renumber_keys(Heap *heap, Table *table, const uint32_t *new_items);

/* The item that `key` names, or -1. What is neither an integer nor a string is the empty string. */
int32_t table_find_key(const Table *table, Value key);
/* The same, but a new key is given a new last item. */
uint32_t table_add_key(Heap *heap, Table *table, Value key);
/* Each item's key or nothing, borrowed, in a new array that has one more place than there are items. */
Value *table_keys_by_item(Heap *heap, const Table *table);
/* Makes `key` name an item that exists. */
void table_bind_key(Heap *heap, Table *table, Value key, uint32_t item);
/* Makes room for this many keys in all. */
void table_reserve_keys(Heap *heap, Table *table, uint32_t count);
/* Forgets a key, and leaves its item where it is. */
void table_unbind_key(Heap *heap, Table *table, Value key);

#endif

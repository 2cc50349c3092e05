/* What the store and the interpreter know of a table's keys, beyond table.h. */
#ifndef MODVM_VM_STORE_KEYS_H
#define MODVM_VM_STORE_KEYS_H

#include "ir/base/map.h"
#include "vm/store/key.h"
#include "vm/store/table.h"

enum {
    /* In place of an item: a quick look cannot tell. */
    ITEM_UNKNOWN = -2,
    QUICK_PROBES = 8
};

/* The item, or -1, where that can be told without comparing letters. The key is an integer or a string. */
static inline int32_t table_glance_at_key(const Table *table, Value key, uint32_t hash)
{
    const TableKeys *keys = table->index;
    if (UNLIKELY(!keys || keys->removals))
        return keys ? ITEM_UNKNOWN : -1;
    for (uint32_t probe = hash; probe - hash < QUICK_PROBES; probe++) {
        const TableKey *place = &keys->places[probe & (keys->capacity - 1)];
        if (LIKELY(place->key == key))
            return (int32_t)place->item;
        if (place->key == NO_VALUE)
            return keys->unspelt ? ITEM_UNKNOWN : -1;
        if (place->hash == hash)
            break;
    }
    return ITEM_UNKNOWN;
}

/* table_find_key() or table_add_key(). A constant takes its equal's place, so that a glance finds it. */
int32_t table_reach_key(Heap *heap, Table *table, Value key, bool adds);
/* Gives a key that names nothing a new last item. */
uint32_t table_append_key(Heap *heap, Table *table, Value key);

/* The place of an integer or a string, or NULL; and its item, or -1. */
TableKey *keys_find(const Table *table, Value key, int32_t *item);
void keys_free(Heap *heap, TableKeys *keys);
void keys_drop_from(Heap *heap, Table *table, uint32_t first_item);
void keys_note_removal(Heap *heap, Table *table, uint32_t item);

#endif

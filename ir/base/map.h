/* A hash map from bytes to a number or a pointer. Entries keep the order in which they came, so an
 * entry's index also serves as an interned name. A zeroed map is empty. */
#ifndef MODVM_IR_BASE_MAP_H
#define MODVM_IR_BASE_MAP_H

#include "ir/base/slice.h"

typedef struct MapEntry {
    Slice key; /* the map's own copy, ended by a NUL */
    uint32_t hash;
    union {
        int64_t number;
        void *pointer;
    };
} MapEntry;

typedef struct Map {
    VECTOR(MapEntry) entries;
    uint32_t *slots; /* entry index + 1 */
    uint32_t slot_count;
} Map;

enum {
    /* In a half-empty hash table, a run this long has a chance of about 1 in 10^21. */
    LONGEST_PROBE = 256
};

uint64_t hash_bytes(const void *bytes, size_t size);

/* An entry pointer holds until the next map_add(). */
MapEntry *map_find(const Map *map, Slice key);
/* Finds the entry, or adds a zeroed one. `added` may be NULL. */
MapEntry *map_add(Heap *heap, Map *map, Slice key, bool *added);
/* What the entry points to, which starts zeroed. */
#define MAP_OBJECT(heap, map, key, Type) ((Type *)map_object(heap, map, key, sizeof(Type)))
void *map_object(Heap *heap, Map *map, Slice key, size_t size);
void map_free(Heap *heap, Map *map);

static inline uint32_t map_index(const Map *map, const MapEntry *entry)
{
    return (uint32_t)(entry - map->entries.items);
}

/* The bytes of a number or a packed struct, as a key. */
#define MAP_KEY(object) ((Slice){(const char *)&(object), sizeof(object)})

#endif

#include "ir/base/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(size ? bytes : "", size);
}

/* NULL where keys that were chosen to collide have left no room near their place. */
static uint32_t *find_slot(const Map *map, Slice key, uint32_t hash)
{
    for (uint32_t probe = hash; probe - hash < LONGEST_PROBE; probe++) {
        uint32_t *slot = &map->slots[probe & (map->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const MapEntry *entry = &map->entries.items[*slot - 1];
        if (entry->hash == hash && slice_equal(entry->key, key))
            return slot;
    }
    return NULL;
}

MapEntry *map_find(const Map *map, Slice key)
{
    if (map->entries.count == 0)
        return NULL;
    const uint32_t *slot = find_slot(map, key, (uint32_t)hash_bytes(key.bytes, key.length));
    return slot && *slot ? &map->entries.items[*slot - 1] : NULL;
}

static void grow_slots(Heap *heap, Map *map)
{
    if (map->slot_count > INT32_MAX / 2)
        heap_exhaust(heap);
    uint32_t count = map->slot_count ? map->slot_count * 2 : 16;
    uint32_t *slots = HEAP_ARRAY(heap, uint32_t, count);
    for (uint32_t i = 0; i < map->entries.count; i++) {
        uint32_t probe = map->entries.items[i].hash;
        while (slots[probe & (count - 1)])
            probe++;
        slots[probe & (count - 1)] = i + 1;
    }
    heap_free(heap, map->slots, map->slot_count * sizeof *slots);
    map->slots = slots;
    map->slot_count = count;
}

MapEntry *map_add(Heap *heap, Map *map, Slice key, bool *added)
{
    if (map->entries.count >= map->slot_count / 2)
        grow_slots(heap, map);
    uint32_t hash = (uint32_t)hash_bytes(key.bytes, key.length);
    uint32_t *slot = find_slot(map, key, hash);
    if (!slot)
        heap_exhaust(heap);
    if (added)
        *added = *slot == 0;
    if (*slot == 0) {
        VECTOR_PUSH(heap, &map->entries, (MapEntry){.key = slice_copy(heap, key), .hash = hash});
        *slot = map->entries.count;
    }
    return &map->entries.items[*slot - 1];
}

void map_free(Heap *heap, Map *map)
{
    VECTOR_EACH (MapEntry, entry, &map->entries)
        heap_free(heap, (void *)entry->key.bytes, entry->key.length + 1);
    VECTOR_FREE(heap, &map->entries);
    heap_free(heap, map->slots, map->slot_count * sizeof *map->slots);
    *map = (Map){0};
}

void *map_object(Heap *heap, Map *map, Slice key, size_t size)
{
    MapEntry *entry = map_add(heap, map, key, NULL);
    if (!entry->pointer)
        entry->pointer = heap_allocate_zeroed(heap, 1, size);
    return entry->pointer;
}

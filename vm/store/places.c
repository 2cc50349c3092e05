#include "vm/store/places.h"

enum {
    FEWEST_BITS = 6,
    MOST_SPARSE_BITS = 14,
    MOST_BITS = 16,      /* a larger one misses the processor's cache, and is no quicker than looking again */
    SHARE_OF_MEMORY = 32 /* of what the VM has left */
};

static size_t capacity_of(uint32_t shift)
{
    return ((size_t)1 << (32 - shift)) + MOST_PLACE_PROBES;
}

void places_forget(Heap *heap, Places *places)
{
    if (places->items)
        heap_free(heap, places->items, capacity_of(places->shift) * sizeof(KnownPlace));
    *places = (Places){0};
}

/* A key that is not at its first probe costs a wrong guess by the processor, so a small table is kept sparse.
 */
static bool is_crowded(const Places *places)
{
    return places->count >= capacity_of(places->shift) / (places->shift > 32 - MOST_SPARSE_BITS ? 8 : 2);
}

/* Where all its probes are taken, or half of all places, it replaces the first. */
static void insert(Places *places, KnownPlace added)
{
    KnownPlace *first = places->items + (place_hash(added.key) >> places->shift);
    uint32_t probe = 0;
    while (places->count < capacity_of(places->shift) / 2 && probe < MOST_PLACE_PROBES &&
           first[probe].key.constant)
        probe++;
    KnownPlace *place = &first[probe % MOST_PLACE_PROBES];
    places->count += !place->key.constant;
    *place = added;
}

static void grow(Heap *heap, Places *places, uint32_t shift)
{
    Places grown = {HEAP_ARRAY(heap, KnownPlace, capacity_of(shift)), shift, 0};
    for (size_t i = 0; places->items && i < capacity_of(places->shift); i++)
        if (places->items[i].key.constant)
            insert(&grown, places->items[i]);
    places_forget(heap, places);
    *places = grown;
}

void places_remember(Heap *heap, Places *places, Value constant, PlaceKey key, void *place)
{
    /* The address of a counted string may come to be another's. */
    if (constant & VALUE_COUNTED)
        return;
    uint32_t shift = places->items ? places->shift - 1 : 32 - FEWEST_BITS;
    size_t size = capacity_of(shift) * sizeof(KnownPlace);
    if ((!places->items || is_crowded(places)) && shift >= 32 - MOST_BITS &&
        size < (heap_limit(heap) - heap_used(heap)) / SHARE_OF_MEMORY)
        grow(heap, places, shift);
    if (places->items)
        insert(places, (KnownPlace){key, place});
}

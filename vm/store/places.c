#include "vm/store/places.h"

enum {
    FEWEST_BITS = 6,
    MOST_BITS = 19,
    SPARSENESS = 8, /* so that few keys are not at their first probe, which the processor would guess wrong */
    SHARE_OF_MEMORY = 32, /* of the VM's limit */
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

/* Where all its probes are taken, it replaces the first. */
static void insert(Places *places, KnownPlace added)
{
    KnownPlace *first = places->items + (place_hash(added.key) >> places->shift);
    uint32_t probe = 0;
    while (probe < MOST_PLACE_PROBES && first[probe].key.constant)
        probe++;
    places->count += probe < MOST_PLACE_PROBES;
    first[probe % MOST_PLACE_PROBES] = added;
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
    bool crowded = !places->items || places->count >= capacity_of(places->shift) / SPARSENESS;
    if (crowded && shift >= 32 - MOST_BITS && size < (heap_limit(heap) - heap_used(heap)) / SHARE_OF_MEMORY)
        grow(heap, places, shift);
    if (places->items)
        insert(places, (KnownPlace){key, place});
}

/* Places that a dialect has looked up by a constant and a few integers, so that it need not look again.
 *
 * This is a cache: it may forget at any time, no snapshot holds it, and nothing that a script or a host can
 * see may depend on it. A built-in with the effect IR_REACHES_CELL takes a text constant, perhaps more
 * constants that follow from it, up to three integers (always as many with one constant), and then either
 * gives the value of an int32 or is given one to write there. Once it has remembered that int32, the
 * interpreter reaches it with no call. So whenever it remembers, it must do nothing else and charge nothing.
 */
#ifndef MODVM_VM_STORE_PLACES_H
#define MODVM_VM_STORE_PLACES_H

#include "vm/store/value.h"

enum {
    MOST_PLACE_KEYS = 3,
    MOST_PLACE_PROBES = 8
};

#define PLACE_SPREAD 0x9E3779B1U

/* The last key is repeated to fill the three; with none they are 0. */
typedef struct PlaceKey {
    Value constant;
    int32_t keys[MOST_PLACE_KEYS];
} PlaceKey;

typedef struct KnownPlace {
    PlaceKey key; /* with no constant where it is free */
    void *place;
} KnownPlace;

/* A zeroed one is empty. */
typedef struct Places {
    KnownPlace *items; /* with room past the end for the last one's probes */
    uint32_t shift, count;
} Places;

static inline uint32_t place_hash(PlaceKey key)
{
    uint32_t first = (uint32_t)key.keys[0];
    uint32_t second = (uint32_t)key.keys[1];
    uint32_t mixed = first + (second - first) * 0x2F0B4C47U + ((uint32_t)key.keys[2] - second) * 0x6A09E667U;
    return (((const String *)value_object(key.constant))->hash + mixed) * PLACE_SPREAD;
}

/* For one key: only its first probe, by the hash of its constant. */
static inline const KnownPlace *places_glance(const Places *places, uint32_t constant_hash, int32_t key)
{
    return places->items + ((constant_hash + (uint32_t)key) * PLACE_SPREAD >> places->shift);
}

static inline __attribute__((always_inline)) void *places_find(const Places *places, PlaceKey key)
{
    if (UNLIKELY(!places->items))
        return NULL;
    const KnownPlace *known = places->items + (place_hash(key) >> places->shift);
    for (const KnownPlace *end = known + MOST_PLACE_PROBES; known != end; known++) {
        if (LIKELY(known->key.constant == key.constant && known->key.keys[0] == key.keys[0] &&
                   known->key.keys[1] == key.keys[1] && known->key.keys[2] == key.keys[2]))
            return known->place;
        if (!known->key.constant)
            break;
    }
    return NULL;
}

/* Gives false unless the constant is a string and the rest are few enough integers. */
static inline bool place_key(Value constant, const Value *keys, uint32_t count, PlaceKey *key)
{
    *key = (PlaceKey){.constant = constant};
    bool fits = count <= MOST_PLACE_KEYS && value_kind(constant) == VALUE_STRING;
    for (uint32_t i = 0; fits && count && i < MOST_PLACE_KEYS; i++) {
        Value part = keys[i < count ? i : count - 1];
        fits = value_kind(part) == VALUE_INTEGER;
        key->keys[i] = value_integer(part);
    }
    return fits;
}

/* Keys of `sort` 1, 2 and 3 are for a dialect to remember anything else by: the interpreter never looks
 * there. */
static inline PlaceKey place_key_apart(PlaceKey key, unsigned sort)
{
    key.constant ^= (Value)(sort & 3) << 1;
    return key;
}

/* The integer inside a value that holds one. */
typedef int32_t __attribute__((may_alias)) PlacedInteger;

static inline PlacedInteger *integer_place(Value *value)
{
    return (PlacedInteger *)value + (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
}

/* `constant` is the key's, as the built-in was given it. */
void places_remember(Heap *heap, Places *places, Value constant, PlaceKey key, void *place);
/* Before any place that has been remembered moves, goes, or comes to mean something else. */
void places_forget(Heap *heap, Places *places);

#endif

/* Keys that are a pattern with values in its holes: IR_JOINED_KEY_FIND and IR_JOINED_KEY_ADD.
 *
 * Such a key is the string that it spells. Two caches save spelling it:
 *   a grid      belongs to a table and a pattern, and goes from up to three integers straight to an item
 *   a spelling  belongs to a VM, and goes from a pattern and one or two values, by address, to the string
 * While all of a table's keys are in one grid, they are not spelt at all. Any other use of them spells them.
 */
#ifndef MODVM_VM_STORE_JOINED_KEY_H
#define MODVM_VM_STORE_JOINED_KEY_H

#include "vm/store/keys.h"

/* Writes a string as it stands in a key, in at most twice its length, and gives the end. */
typedef uint16_t *(*KeyFolder)(uint16_t *out, Units text, bool quoted);

enum {
    GRID_AXES = 3
};

/* A cell holds 1 + an item, or 0, or grid_absence(). A pattern's holes are the last so many axes. */
struct KeyGrid {
    Value pattern;
    uint32_t first[GRID_AXES], size[GRID_AXES];
    KeyGrid *next;
    int32_t cells[];
};

/* It holds its values, so that no other takes their addresses and none is added to in place. */
typedef struct Spelling {
    Value pattern, first, second, key;
} Spelling;

enum {
    SPELLINGS = 1024
};

/* One dialect's, in one VM. */
typedef struct Speller {
    KeyFolder fold; /* or NULL */
    Spelling *spellings;
    Value scratch;
} Speller;

/* Says that there was no such key when the table had as many as it has now. */
static inline int32_t grid_absence(const TableKeys *keys)
{
    return (int32_t)~keys->count;
}

/* The number of the cell for so many integers, or -1. */
static inline int64_t grid_cell(const KeyGrid *grid, const int32_t *numbers, uint32_t count)
{
    uint32_t cell = 0;
#pragma GCC unroll 3
    for (uint32_t axis = GRID_AXES - count; axis < GRID_AXES; axis++) {
        uint32_t offset = (uint32_t)*numbers++ - grid->first[axis];
        if (UNLIKELY(offset >= grid->size[axis]))
            return -1;
        cell = cell * grid->size[axis] + offset;
    }
    return cell;
}

/* As table_glance_at_key(). */
static inline __attribute__((always_inline)) int32_t
table_glance_at_grid(const Table *table, Value pattern, const int32_t *numbers, uint32_t count)
{
    const TableKeys *keys = table->index;
    if (UNLIKELY(!keys))
        return -1;
    const KeyGrid *grid = keys->grids;
    while (LIKELY(grid) && UNLIKELY(grid->pattern != pattern))
        grid = grid->next;
    if (UNLIKELY(!grid))
        return ITEM_UNKNOWN;
    int64_t cell = grid_cell(grid, numbers, count);
    int32_t content = LIKELY(cell >= 0) ? grid->cells[cell] : 0;
    if (LIKELY(content > 0))
        return content - 1;
    return keys->unspelt || content == grid_absence(keys) ? -1 : ITEM_UNKNOWN;
}

/* Strings that were made one after another get different places. */
static inline Spelling *spelling_place(const Speller *speller, Value pattern, Value first, Value second)
{
    uint64_t mixed =
        (first >> 4) + (first >> 32) + (pattern >> 4) * 389 + ((second >> 4) + (second >> 32)) * 101;
    return &speller->spellings[mixed % SPELLINGS];
}

/* As table_glance_at_key(). */
static inline int32_t table_glance_at_spelling(const Table *table, const Speller *speller, Value pattern,
                                               Value first, Value second)
{
    if (UNLIKELY(!speller->spellings))
        return ITEM_UNKNOWN;
    const Spelling *known = spelling_place(speller, pattern, first, second);
    if (UNLIKELY(known->first != first || known->pattern != pattern || known->second != second))
        return ITEM_UNKNOWN;
    return table_glance_at_key(table, known->key, ((const String *)value_object(known->key))->hash);
}

typedef struct JoinedKey {
    Value pattern; /* a string */
    const Value *parts;
    uint32_t count;
} JoinedKey;

/* The key's item, or -1 unless it `adds`. */
int32_t table_reach_joined_key(Heap *heap, Table *table, Speller *speller, JoinedKey key, bool adds);
/* Its units, if there are so many that no cache takes it; otherwise 0. */
uint64_t joined_key_excess(JoinedKey key);

/* Gives each key of a table whose keys are `unspelt` its string. */
void table_spell_keys(Table *table);
/* For when a key's item changes, or a key goes. */
void key_grids_free(Heap *heap, TableKeys *keys);

#endif

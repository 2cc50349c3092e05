/* Keys that are a pattern with values in its holes: IR_JOINED_KEY_FIND and IR_JOINED_KEY_ADD.
 *
 * A table holds such a key as the string that it spells. Two caches save spelling it again:
 *   a grid      belongs to a table and a pattern, and goes from one or two integers straight to an item
 *   a spelling  belongs to a VM, and goes from a pattern and one or two values, by address, to the string */
#ifndef MODVM_VM_STORE_JOINED_KEY_H
#define MODVM_VM_STORE_JOINED_KEY_H

#include "vm/store/keys.h"

/* Writes a string as it stands in a key, in at most twice its length, and gives the end. */
typedef uint16_t *(*KeyFolder)(uint16_t *out, Units text, bool quoted);

/* A cell holds 1 + an item, or 0, or grid_absence(). A pattern with one hole has the one row 0. */
struct KeyGrid {
    Value pattern;
    uint32_t first_row, first_column, rows, columns;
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

/* As table_glance_at_key(). */
static inline int32_t table_glance_at_grid(const Table *table, Value pattern, int32_t row, int32_t column)
{
    const TableKeys *keys = table->index;
    if (UNLIKELY(!keys))
        return -1;
    const KeyGrid *grid = keys->grids;
    while (LIKELY(grid) && UNLIKELY(grid->pattern != pattern))
        grid = grid->next;
    if (UNLIKELY(!grid))
        return ITEM_UNKNOWN;
    uint32_t down = (uint32_t)row - grid->first_row;
    uint32_t across = (uint32_t)column - grid->first_column;
    if (UNLIKELY(down >= grid->rows || across >= grid->columns))
        return ITEM_UNKNOWN;
    int32_t cell = grid->cells[down * grid->columns + across];
    if (LIKELY(cell > 0))
        return cell - 1;
    return cell == grid_absence(keys) ? -1 : ITEM_UNKNOWN;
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

/* For when a key's item changes, or a key goes. */
void key_grids_free(Heap *heap, TableKeys *keys);

#endif

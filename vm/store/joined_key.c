#include "vm/store/joined_key.h"

#include "ir/code/operations.h"

enum {
    LONGEST_INTEGER = 11,
    LONGEST_CACHED_KEY = 96,
    MOST_GRIDS = 24,
    /* What a table's grids may hold in all. */
    CELLS_FOR_A_KEY = 8,
    SPARE_CELLS = 256,
    MOST_CELLS = 1 << 28
};

/* Some of the rows or of the columns. */
typedef struct Stretch {
    int64_t first, count;
} Stretch;

static size_t grid_size(uint64_t cells)
{
    return sizeof(KeyGrid) + (size_t)cells * sizeof(int32_t);
}

static void free_grid(Heap *heap, KeyGrid *grid)
{
    value_release(heap, grid->pattern);
    heap_free(heap, grid, grid_size((uint64_t)grid->rows * grid->columns));
}

void key_grids_free(Heap *heap, TableKeys *keys)
{
    while (keys->grids) {
        KeyGrid *grid = keys->grids;
        keys->grids = grid->next;
        free_grid(heap, grid);
    }
}

/* Where the pattern's grid is linked in, or is to be. Each piece of late code has its own copy of a pattern.
 */
static KeyGrid **grid_link(TableKeys *keys, Value pattern)
{
    KeyGrid **link = &keys->grids;
    while (*link && !(value_string((*link)->pattern)->hash == value_string(pattern)->hash &&
                      keys_equal((*link)->pattern, pattern)))
        link = &(*link)->next;
    return link;
}

static int32_t *grid_cell(KeyGrid *grid, int32_t row, int32_t column)
{
    if (!grid)
        return NULL;
    uint32_t down = (uint32_t)row - grid->first_row;
    uint32_t across = (uint32_t)column - grid->first_column;
    return down < grid->rows && across < grid->columns ? &grid->cells[down * grid->columns + across] : NULL;
}

/* Growing by half keeps the copying linear. Numbers wrap, as they do in a look-up. */
static Stretch stretched(uint32_t first, uint32_t count, int32_t number)
{
    int64_t offset = (int32_t)((uint32_t)number - first);
    int64_t spare = count / 2;
    if (offset < 0)
        return (Stretch){first + offset - spare, count - offset + spare};
    return (Stretch){first, offset < count ? count : offset + 1 + spare};
}

static bool has_room(const TableKeys *keys, const KeyGrid *replaced, uint64_t cells)
{
    uint32_t others = 0;
    for (const KeyGrid *grid = keys->grids; grid; grid = grid->next) {
        others += grid != replaced;
        cells += grid == replaced ? 0 : (uint64_t)grid->rows * grid->columns;
    }
    return others < MOST_GRIDS && cells <= MOST_CELLS &&
           cells <= (uint64_t)CELLS_FOR_A_KEY * keys->count + SPARE_CELLS;
}

/* Makes the grid cover a cell, unless the keys lie too far apart for that. */
static void widen_grid(Heap *heap, TableKeys *keys, KeyGrid **link, Value pattern, int32_t row,
                       int32_t column)
{
    KeyGrid *old = *link;
    Stretch rows = old ? stretched(old->first_row, old->rows, row) : (Stretch){row, 1};
    Stretch columns = old ? stretched(old->first_column, old->columns, column) : (Stretch){column, 4};
    uint64_t cells = (uint64_t)rows.count * (uint64_t)columns.count;
    if (!has_room(keys, old, cells))
        return;
    KeyGrid *grid = heap_allocate_zeroed(heap, 1, grid_size(cells));
    grid->pattern = value_retain(pattern);
    grid->first_row = (uint32_t)rows.first;
    grid->first_column = (uint32_t)columns.first;
    grid->rows = (uint32_t)rows.count;
    grid->columns = (uint32_t)columns.count;
    *link = grid;
    if (!old)
        return;
    grid->next = old->next;
    int32_t *corner = grid_cell(grid, (int32_t)old->first_row, (int32_t)old->first_column);
    for (size_t down = 0; down < old->rows; down++)
        memcpy(corner + down * grid->columns, old->cells + down * old->columns,
               old->columns * sizeof *corner);
    free_grid(heap, old);
}

static inline uint64_t unfolded_length(JoinedKey key)
{
    uint64_t length = value_string(key.pattern)->length;
    for (uint32_t i = 0; i < key.count; i++)
        length +=
            value_kind(key.parts[i]) == VALUE_INTEGER ? LONGEST_INTEGER : value_string(key.parts[i])->length;
    return length;
}

uint64_t joined_key_excess(JoinedKey key)
{
    uint64_t length = unfolded_length(key);
    return length > LONGEST_CACHED_KEY ? length : 0;
}

static uint16_t *spell_part(const Speller *speller, uint16_t *out, Value part, bool quoted)
{
    if (value_kind(part) == VALUE_INTEGER)
        return out + units_from_integer(value_integer(part), out);
    Units text = value_units(part);
    if (speller->fold)
        return speller->fold(out, text, quoted);
    memcpy(out, text.units, text.length * sizeof *out);
    return out + text.length;
}

/* Borrowed until the next call. */
static Value spell(Heap *heap, Speller *speller, JoinedKey key)
{
    String *string = string_reuse(heap, &speller->scratch, 2 * unfolded_length(key));
    uint16_t *out = string->room;
    Units pattern = value_units(key.pattern);
    uint32_t used = 0;
    for (size_t i = 0; i < pattern.length; i++) {
        uint16_t unit = pattern.units[i];
        if (unit < IR_KEY_HOLE)
            *out++ = unit;
        else if (used < key.count)
            out = spell_part(speller, out, key.parts[used++], unit == IR_QUOTED_KEY_HOLE);
    }
    string->length = (uint32_t)(out - string->room);
    return speller->scratch;
}

/* A copy of what spell() gave, with its hash. */
static Value keep_spelt(Heap *heap, Value spelt)
{
    Value kept = string_from_units(heap, value_units(spelt));
    if (kept & VALUE_COUNTED)
        ((String *)value_object(kept))->hash = key_hash(spelt);
    return kept;
}

static int32_t reach_by_spelling(Heap *heap, Table *table, Speller *speller, JoinedKey key, bool adds)
{
    Value spelt = spell(heap, speller, key);
    int32_t item;
    if (keys_find(table->index, spelt, &item) || !adds)
        return item;
    Value kept = keep_spelt(heap, spelt);
    item = (int32_t)table_append_key(heap, table, kept);
    value_release(heap, kept);
    return item;
}

static int32_t reach_by_grid(Heap *heap, Table *table, Speller *speller, JoinedKey key, bool adds)
{
    int32_t row = key.count == 2 ? value_integer(key.parts[0]) : 0;
    int32_t column = value_integer(key.parts[key.count - 1]);
    const int32_t *known =
        table->index ? grid_cell(*grid_link(table->index, key.pattern), row, column) : NULL;
    if (known && *known > 0)
        return *known - 1;
    int32_t item = reach_by_spelling(heap, table, speller, key, adds);
    TableKeys *keys = table->index;
    if (!keys || keys->removals)
        return item;
    KeyGrid **link = grid_link(keys, key.pattern);
    if (item >= 0 && !grid_cell(*link, row, column))
        widen_grid(heap, keys, link, key.pattern, row, column);
    int32_t *cell = grid_cell(*link, row, column);
    if (cell)
        *cell = item < 0 ? grid_absence(keys) : item + 1;
    return item;
}

static int32_t reach_by_address(Heap *heap, Table *table, Speller *speller, JoinedKey key, bool adds)
{
    if (!speller->spellings)
        speller->spellings = HEAP_ARRAY(heap, Spelling, SPELLINGS);
    Value second = key.count == 2 ? key.parts[1] : NO_VALUE;
    Spelling *known = spelling_place(speller, key.pattern, key.parts[0], second);
    int32_t item;
    if (known->pattern == key.pattern && known->first == key.parts[0] && known->second == second) {
        /* The cache and the table come to share one string, which a glance can then find. */
        TableKey *place = keys_find(table->index, known->key, &item);
        if (place && (place->key & VALUE_COUNTED))
            value_replace(heap, &place->key, value_retain(known->key));
        else if (place)
            value_replace(heap, &known->key, place->key);
    } else {
        Value spelt = spell(heap, speller, key);
        const TableKey *place = keys_find(table->index, spelt, &item);
        value_replace(heap, &known->key, place ? value_retain(place->key) : keep_spelt(heap, spelt));
        value_replace(heap, &known->pattern, value_retain(key.pattern));
        value_replace(heap, &known->first, value_retain(key.parts[0]));
        value_replace(heap, &known->second, value_retain(second));
    }
    return item < 0 && adds ? (int32_t)table_append_key(heap, table, known->key) : item;
}

int32_t table_reach_joined_key(Heap *heap, Table *table, Speller *speller, JoinedKey key, bool adds)
{
    if ((key.count != 1 && key.count != 2) || joined_key_excess(key))
        return reach_by_spelling(heap, table, speller, key, adds);
    ValueKind first = value_kind(key.parts[0]);
    ValueKind last = value_kind(key.parts[key.count - 1]);
    if (first == VALUE_INTEGER && last == VALUE_INTEGER)
        return reach_by_grid(heap, table, speller, key, adds);
    if (first == VALUE_TUPLE || last == VALUE_TUPLE)
        return reach_by_spelling(heap, table, speller, key, adds);
    return reach_by_address(heap, table, speller, key, adds);
}

#include "vm/store/joined_key.h"

#include "ir/code/operations.h"

enum {
    LONGEST_INTEGER = 11,
    LONGEST_CACHED_KEY = 96,
    MOST_GRIDS = 24,
    /* What a table's grids may hold in all. */
    CELLS_FOR_AN_ITEM = 8,
    SPARE_CELLS = 4096,
    FIRST_CELLS = 4,
    MOST_CELLS = 1 << 28
};

typedef struct Point {
    const int32_t *numbers;
    uint32_t count;
} Point;

static size_t cell_count(const KeyGrid *grid)
{
    return (size_t)grid->size[0] * grid->size[1] * grid->size[2];
}

static void free_grid(Heap *heap, KeyGrid *grid)
{
    value_release(heap, grid->pattern);
    heap_free(heap, grid, sizeof *grid + cell_count(grid) * sizeof(int32_t));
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

static int32_t *cell_at(KeyGrid *grid, Point point)
{
    int64_t cell = grid ? grid_cell(grid, point.numbers, point.count) : -1;
    return cell < 0 ? NULL : &grid->cells[cell];
}

/* Gives false if it would be too long. Growing by half keeps the copying linear. Numbers wrap, as in a
 * look-up. */
static bool stretch(uint32_t *first, uint32_t *size, int32_t number)
{
    int64_t offset = (int32_t)((uint32_t)number - *first);
    int64_t before = offset < 0 ? *size / 2 - offset : 0;
    int64_t after = offset >= *size ? offset + 1 - *size + *size / 2 : 0;
    bool fits = *size + before + after <= MOST_CELLS;
    *first -= (uint32_t)before;
    *size += (uint32_t)(before + after);
    return fits;
}

static bool has_room(const Table *table, const KeyGrid *replaced, uint64_t cells)
{
    uint32_t others = 0;
    for (const KeyGrid *grid = table->index->grids; grid; grid = grid->next) {
        others += grid != replaced;
        cells += grid == replaced ? 0 : cell_count(grid);
    }
    return others < MOST_GRIDS && cells <= (uint64_t)CELLS_FOR_AN_ITEM * table->count + SPARE_CELLS;
}

static void copy_cells(KeyGrid *grid, const KeyGrid *old)
{
    for (size_t line = 0; line < (size_t)old->size[0] * old->size[1]; line++) {
        const int32_t start[] = {(int32_t)(old->first[0] + line / old->size[1]),
                                 (int32_t)(old->first[1] + line % old->size[1]), (int32_t)old->first[2]};
        memcpy(grid->cells + grid_cell(grid, start, GRID_AXES), old->cells + line * old->size[2],
               old->size[2] * sizeof(int32_t));
    }
}

/* Makes the grid cover a point, and gives its cell; or NULL if the keys lie too far apart for that. */
static int32_t *widen_grid(Heap *heap, Table *table, KeyGrid **link, Value pattern, Point point)
{
    KeyGrid *old = *link;
    uint32_t first[GRID_AXES];
    uint32_t size[GRID_AXES];
    uint64_t cells = 1;
    for (uint32_t axis = 0; axis < GRID_AXES; axis++) {
        int32_t number = axis + point.count < GRID_AXES ? 0 : point.numbers[axis + point.count - GRID_AXES];
        first[axis] = old ? old->first[axis] : (uint32_t)number;
        size[axis] = old ? old->size[axis] : axis + 1 < GRID_AXES ? 1 : FIRST_CELLS;
        if (!stretch(&first[axis], &size[axis], number) || (cells *= size[axis]) > MOST_CELLS)
            return NULL;
    }
    if (!has_room(table, old, cells))
        return NULL;
    KeyGrid *grid = *link = heap_allocate_zeroed(heap, 1, sizeof *grid + (size_t)cells * sizeof(int32_t));
    grid->pattern = value_retain(pattern);
    memcpy(grid->first, first, sizeof first);
    memcpy(grid->size, size, sizeof size);
    if (old) {
        grid->next = old->next;
        copy_cells(grid, old);
        free_grid(heap, old);
    }
    return cell_at(grid, point);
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
    if (keys_find(table, spelt, &item) || !adds)
        return item;
    Value kept = keep_spelt(heap, spelt);
    item = (int32_t)table_append_key(heap, table, kept);
    value_release(heap, kept);
    return item;
}

void table_spell_keys(Table *table)
{
    Heap *heap = table->index->unspelt;
    const KeyGrid *grid = table->index->grids;
    table->index->unspelt = NULL;
    Units pattern = value_units(grid->pattern);
    uint32_t count = 0;
    for (size_t i = 0; i < pattern.length; i++)
        count += pattern.units[i] >= IR_KEY_HOLE;
    Speller speller = {0};
    for (size_t cell = 0; cell < cell_count(grid); cell++) {
        if (!grid->cells[cell])
            continue;
        Value parts[GRID_AXES];
        for (size_t axis = GRID_AXES, rest = cell; axis-- > 0; rest /= grid->size[axis])
            parts[axis] = integer_value((int32_t)(grid->first[axis] + rest % grid->size[axis]));
        Value key = keep_spelt(
            heap, spell(heap, &speller, (JoinedKey){grid->pattern, parts + GRID_AXES - count, count}));
        table_bind_key(heap, table, key, (uint32_t)grid->cells[cell] - 1);
        value_release(heap, key);
    }
    value_release(heap, speller.scratch);
}

/* Whether it has so many holes, and no two choices of integers spell the same key. */
static bool is_unambiguous(Units pattern, uint32_t count)
{
    uint32_t holes = 0;
    for (size_t i = 0; i < pattern.length; i++) {
        if (pattern.units[i] < IR_KEY_HOLE || ++holes >= count)
            continue;
        if (i + 1 == pattern.length || pattern.units[i + 1] >= IR_KEY_HOLE ||
            ascii_is_digit(pattern.units[i + 1]))
            return false;
    }
    return holes == count;
}

/* The item in a table whose keys are unspelt, or ITEM_UNKNOWN if they cannot stay so. */
static int32_t reach_unspelt(Heap *heap, Table *table, Value pattern, Point point, bool adds)
{
    KeyGrid **link = grid_link(table->index, pattern);
    if (!*link)
        return ITEM_UNKNOWN;
    int32_t *cell = cell_at(*link, point);
    if (!adds || (cell && *cell))
        return cell ? *cell - 1 : -1;
    if (!cell && !(cell = widen_grid(heap, table, link, pattern, point)))
        return ITEM_UNKNOWN;
    table_extend(heap, table);
    *cell = (int32_t)table->count;
    return *cell - 1;
}

static int32_t reach_by_grid(Heap *heap, Table *table, Speller *speller, JoinedKey key, Point point,
                             bool adds)
{
    if (!table->index && adds && is_unambiguous(value_units(key.pattern), key.count)) {
        table_reserve_keys(heap, table, 1);
        if (widen_grid(heap, table, &table->index->grids, key.pattern, point))
            table->index->unspelt = heap;
    }
    if (!table->index)
        return reach_by_spelling(heap, table, speller, key, adds);
    int32_t item =
        table->index->unspelt ? reach_unspelt(heap, table, key.pattern, point, adds) : ITEM_UNKNOWN;
    if (item != ITEM_UNKNOWN)
        return item;
    const int32_t *known = cell_at(*grid_link(table->index, key.pattern), point);
    if (known && *known > 0)
        return *known - 1;
    item = reach_by_spelling(heap, table, speller, key, adds);
    TableKeys *keys = table->index;
    if (keys->removals)
        return item;
    KeyGrid **link = grid_link(keys, key.pattern);
    int32_t *cell = cell_at(*link, point);
    if (!cell && item >= 0)
        cell = widen_grid(heap, table, link, key.pattern, point);
    if (cell)
        *cell = item < 0 ? grid_absence(keys) : item + 1;
    return item;
}

static bool is_spelling_of(const Spelling *spelling, JoinedKey key, Value second)
{
    return spelling->pattern == key.pattern && spelling->first == key.parts[0] && spelling->second == second;
}

static int32_t reach_by_address(Heap *heap, Table *table, Speller *speller, JoinedKey key, bool adds)
{
    if (!speller->spellings)
        speller->spellings = HEAP_ARRAY(heap, Spelling, SPELLINGS);
    Value second = key.count == 2 ? key.parts[1] : NO_VALUE;
    Spelling *known = spelling_place(speller, key.pattern, key.parts[0], second);
    /* What loses its place waits in the next, so that two which share one are not spelt in turn. */
    if (!is_spelling_of(known, key, second)) {
        Spelling *neighbour = &speller->spellings[(size_t)(known - speller->spellings) ^ 1];
        if (is_spelling_of(neighbour, key, second) || known->key != NO_VALUE) {
            Spelling displaced = *known;
            *known = *neighbour;
            *neighbour = displaced;
        }
    }
    int32_t item;
    if (is_spelling_of(known, key, second)) {
        /* The cache and the table come to share one string, which a glance can then find. */
        TableKey *place = keys_find(table, known->key, &item);
        if (place && (place->key & VALUE_COUNTED))
            value_replace(heap, &place->key, value_retain(known->key));
        else if (place)
            value_replace(heap, &known->key, place->key);
    } else {
        Value spelt = spell(heap, speller, key);
        const TableKey *place = keys_find(table, spelt, &item);
        value_replace(heap, &known->key, place ? value_retain(place->key) : keep_spelt(heap, spelt));
        value_replace(heap, &known->pattern, value_retain(key.pattern));
        value_replace(heap, &known->first, value_retain(key.parts[0]));
        value_replace(heap, &known->second, value_retain(second));
    }
    return item < 0 && adds ? (int32_t)table_append_key(heap, table, known->key) : item;
}

int32_t table_reach_joined_key(Heap *heap, Table *table, Speller *speller, JoinedKey key, bool adds)
{
    if (!key.count || key.count > GRID_AXES || joined_key_excess(key))
        return reach_by_spelling(heap, table, speller, key, adds);
    int32_t numbers[GRID_AXES];
    uint32_t kinds = 0;
    for (uint32_t i = 0; i < key.count; i++) {
        numbers[i] = value_integer(key.parts[i]);
        kinds |= 1U << value_kind(key.parts[i]);
    }
    if (kinds == 1U << VALUE_INTEGER)
        return reach_by_grid(heap, table, speller, key, (Point){numbers, key.count}, adds);
    if (key.count > 2 || kinds >> VALUE_TUPLE)
        return reach_by_spelling(heap, table, speller, key, adds);
    return reach_by_address(heap, table, speller, key, adds);
}

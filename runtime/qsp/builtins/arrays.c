/* The statements and functions that go through a whole array. */
#include "runtime/qsp/model/model.h"

/* The items that the optional (start, count) at `index` choose out of `length`. */
static QspRange range_of(const Value *arguments, uint32_t count, uint32_t index, uint32_t length)
{
    int32_t start = qsp_number_or(arguments, count, index, 0);
    int32_t wanted = qsp_number_or(arguments, count, index + 1, INT32_MAX);
    uint32_t first = start < 0 ? 0 : (uint32_t)start;
    if (first >= length || wanted <= 0)
        return (QspRange){0};
    return (QspRange){first, (uint32_t)wanted < length - first ? (uint32_t)wanted : length - first};
}

QspRange qsp_search_range(const Model *model, QspVariable variable, int32_t start)
{
    uint32_t length = vm_table(model->vm, variable.values)->count;
    uint32_t first = start < 0 ? 0 : (uint32_t)start;
    if (first > length)
        first = length;
    return (QspRange){first, length - first + qsp_state(model)->legacy};
}

static void fill(Model *model, Table *target, const Value *items, uint32_t length, QspRange range)
{
    vm_charge(model->vm, target->count + range.count);
    table_clear(model->heap, target);
    table_resize(model->heap, target, range.count);
    Value *copies = target->items;
    for (uint32_t i = 0; i < range.count && range.first + i < length; i++)
        copies[i] = value_retain(items[range.first + i]);
}

static void copy_table(Model *model, int32_t to, int32_t from, QspRange range)
{
    Table *target = vm_table(model->vm, to);
    const Table *source = vm_table(model->vm, from);
    fill(model, target, source->items, source->count, range);
    const TableKeys *keys = table_keys(source);
    vm_charge(model->vm, keys ? 12 * (uint64_t)keys->count : 0);
    if (keys && range.count == source->count)
        table_reserve_keys(model->heap, target, keys->count);
    for (uint32_t i = 0; keys && i < keys->capacity; i++) {
        const TableKey *place = &keys->places[i];
        if (place->key != NO_VALUE && place->item - range.first < range.count)
            table_bind_key(model->heap, target, place->key, place->item - range.first);
    }
}

BUILTIN(qsp_do_copyarr)
{
    QspVariable to;
    QspVariable from;
    if (!qsp_variable_named(model, arguments[0], true, &to) ||
        !qsp_variable_named(model, arguments[1], false, &from) || to.values == from.values)
        return NO_VALUE;
    QspRange range = range_of(arguments, count, 2, vm_table(model->vm, from.values)->count);
    copy_table(model, to.values, from.values, range);
    if (to.texts != to.values)
        copy_table(model, to.texts, from.texts, range);
    return NO_VALUE;
}

BUILTIN(qsp_do_unpackarr)
{
    QspVariable variable;
    const Tuple *tuple = qsp_items(arguments[1]);
    if (qsp_variable_named(model, arguments[0], true, &variable))
        fill(model, vm_table(model->vm, variable.values), tuple->items, tuple->count,
             range_of(arguments, count, 2, tuple->count));
    return NO_VALUE;
}

BUILTIN(qsp_do_arrpack)
{
    QspVariable variable;
    if (!qsp_variable_named(model, arguments[0], false, &variable))
        return NO_VALUE;
    const Table *table = vm_table(model->vm, variable.values);
    QspRange range = range_of(arguments, count, 1, table->count);
    return qsp_make_tuple(model, range.count ? table->items + range.first : NULL, range.count);
}

typedef struct Sorted {
    Value value;
    uint32_t origin, rank;
} Sorted;

typedef struct Sorter {
    Model *model;
    int direction;
    Sorted *spare;
} Sorter;

/* Short texts need no more charge than each step of a sort has. */
static inline int order_of(const Sorter *sorter, const Sorted *a, const Sorted *b)
{
    enum {
        LONGEST_SHORT_TEXT = 16
    };
    if (value_kind(a->value) == VALUE_STRING && value_string(a->value)->length <= LONGEST_SHORT_TEXT)
        return string_compare(a->value, b->value);
    return qsp_compare(sorter->model, a->value, b->value);
}

/* A merge sort, so that equal items keep their order whatever the C library. */
static void sort(const Sorter *sorter, Sorted *items, uint32_t count)
{
    if (count < 2)
        return;
    uint32_t half = count / 2;
    sort(sorter, items, half);
    sort(sorter, items + half, count - half);
    vm_charge(sorter->model->vm, 3 * (uint64_t)count);
    const Sorted *left = memcpy(sorter->spare, items, half * sizeof *items);
    const Sorted *left_end = left + half;
    const Sorted *right = items + half;
    for (Sorted *out = items; left < left_end; out++) {
        bool right_first = right < items + count && sorter->direction * order_of(sorter, left, right) > 0;
        *out = right_first ? *right++ : *left++;
    }
}

/* A radix sort, a byte at a time; it too keeps equal items in order. */
static void sort_numbers(const Sorter *sorter, Sorted *items, uint32_t count)
{
    uint32_t flip = sorter->direction < 0 ? INT32_MAX : (uint32_t)INT32_MIN;
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = items[i].rank = (uint32_t)value_integer(items[i].value) ^ flip;
        lowest = rank < lowest ? rank : lowest;
        highest = rank > highest ? rank : highest;
    }
    Sorted *from = items;
    Sorted *to = sorter->spare;
    for (uint32_t shift = 0; shift < 32 && (highest - lowest) >> shift; shift += 8) {
        uint32_t starts[UINT8_MAX + 2] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(uint8_t)((from[i].rank - lowest) >> shift) + 1]++;
        for (uint32_t digit = 0; digit < UINT8_MAX; digit++)
            starts[digit + 1] += starts[digit];
        for (uint32_t i = 0; i < count; i++)
            to[starts[(uint8_t)((from[i].rank - lowest) >> shift)]++] = from[i];
        Sorted *emptied = from;
        from = to;
        to = emptied;
        vm_charge(sorter->model->vm, UINT8_MAX + 2 * (uint64_t)count);
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

static void sort_table(Model *model, Table *table, QspType type, bool descending)
{
    enum {
        FEWEST_FOR_RADIX = 32
    };
    uint32_t count = table->count;
    Sorted *items = heap_allocate(model->heap, heap_array_size(model->heap, count, 2 * sizeof *items));
    Sorted *spare = items + count;
    for (uint32_t i = 0; i < count; i++)
        items[i] = (Sorted){.value = table->items[i], .origin = i};
    Sorter sorter = {model, descending ? -1 : 1, spare};
    (type == QSP_NUMBER && count >= FEWEST_FOR_RADIX ? sort_numbers : sort)(&sorter, items, count);
    uint32_t *new_items = (uint32_t *)spare;
    for (uint32_t i = 0; i < count; i++) {
        table->items[i] = items[i].value;
        new_items[items[i].origin] = i;
    }
    table_renumber_keys(model->heap, table, new_items);
    heap_free(model->heap, items, 2 * (size_t)count * sizeof *items);
}

BUILTIN(qsp_do_sortarr)
{
    static const char *const types[] = {"a number", "a text", "a tuple"};
    QspVariable variable;
    if (!qsp_variable_named(model, arguments[0], false, &variable))
        return NO_VALUE;
    Table *table = vm_table(model->vm, variable.values);
    if (table->count < 2)
        return NO_VALUE;
    for (uint32_t i = 0; i < table->count; i++)
        if (!qsp_is_of_type(table->items[i], variable.type))
            return vm_fail(model->vm, "qsp-type-mismatch",
                           "type mismatch: item %u is not %s, which the prefix of the array's name asks for",
                           i, types[variable.type]);
    sort_table(model, table, variable.type, qsp_number_or(arguments, count, 1, 0) != 0);
    return NO_VALUE;
}

/* An item that was never set is empty in whatever type is asked for. */
static Value item_or_empty(const Table *table, int32_t item, QspType type)
{
    Value value = table_get(table, item);
    return value == NO_VALUE ? qsp_value_as(value, type) : value;
}

/* The first of the items from `first` to before `end` that is identical to `sought`, or `end`. */
static uint32_t find_item(Model *model, const Table *table, uint32_t first, uint32_t end, Value sought,
                          QspType type)
{
    bool seeks_empty = qsp_identical(model, sought, qsp_value_as(NO_VALUE, type));
    /* What is equal to `sought` with no more than a look. */
    Value twin = seeks_empty ? NO_VALUE : sought;
    const Value *items = table->items;
    uint32_t held = end < table->count ? end : table->count;
    uint32_t item = first;
    if (type == QSP_NUMBER) {
        while (item < held && items[item] != sought && items[item] != twin)
            item++;
    } else if (type == QSP_TEXT) {
        while (item < held && items[item] != twin &&
               !(value_kind(items[item]) == VALUE_STRING && qsp_same_text(model, sought, items[item])))
            item++;
    } else {
        while (item < held && items[item] != twin && !qsp_identical(model, sought, items[item]))
            item++;
    }
    vm_charge(model->vm, item - first);
    return item < held || seeks_empty ? item : end;
}

BUILTIN(qsp_do_arrpos)
{
    QspVariable variable;
    if (!qsp_variable_named(model, arguments[0], false, &variable))
        return NO_VALUE;
    Value sought = qsp_convert_value(model, arguments[1], variable.type);
    if (sought == NO_VALUE)
        return NO_VALUE;
    QspRange range = qsp_search_range(model, variable, qsp_number_or(arguments, count, 2, 0));
    uint32_t end = range.first + range.count;
    uint32_t item =
        find_item(model, qsp_typed_table(model, variable), range.first, end, sought, variable.type);
    value_release(model->heap, sought);
    return integer_value(item < end ? (int32_t)item : -1);
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Of a table that is not empty. Gives false if it holds a text or a tuple. With no branch on the items, since
 * a number's value orders as the number does, and nothing as 0. */
static bool extreme_number(const Table *table, int direction, int32_t *best)
{
    const Value *items = table->items;
    Value flip = direction < 0 ? UINT64_MAX : 0;
    Value tags = 0;
    int64_t of_front = INT64_MIN;
    int64_t of_back = INT64_MIN;
    for (size_t front = 0, back = table->count - 1, half = (back + 2) / 2; front < half; front++, back--) {
        tags |= items[front] | items[back];
        of_front = larger(of_front, (int64_t)(items[front] ^ flip));
        of_back = larger(of_back, (int64_t)(items[back] ^ flip));
    }
    *best = value_integer((Value)larger(of_front, of_back) ^ flip);
    return value_kind(tags) <= VALUE_INTEGER;
}

static Value extreme_of_array(Model *model, Value name, int direction)
{
    QspVariable variable;
    Value text = qsp_to_text(model, name);
    bool found = qsp_variable_named(model, text, false, &variable);
    value_release(model->heap, text);
    if (!found)
        return NO_VALUE;
    const Table *table = qsp_typed_table(model, variable);
    bool skips_empty = qsp_state(model)->legacy && variable.type == QSP_TEXT;
    int32_t number;
    vm_charge(model->vm, table->count / 2);
    if (variable.type == QSP_NUMBER && table->count && extreme_number(table, direction, &number))
        return integer_value(number);
    Value best = NO_VALUE;
    vm_charge(model->vm, 3 * (uint64_t)table->count);
    for (uint32_t i = 0; i < table->count; i++) {
        Value item = item_or_empty(table, (int32_t)i, variable.type);
        if (qsp_is_of_type(item, variable.type) && !(skips_empty && !value_string(item)->length) &&
            (best == NO_VALUE || direction * qsp_compare(model, item, best) > 0))
            best = item;
    }
    return value_retain(qsp_value_as(best, variable.type));
}

static Value extreme(Model *model, const Value *arguments, uint32_t count, int direction)
{
    if (count == 1)
        return extreme_of_array(model, arguments[0], direction);
    vm_charge(model->vm, 4 * (uint64_t)count);
    Value best = value_retain(arguments[0]);
    for (uint32_t i = 1; i < count; i++) {
        Value next = value_retain(arguments[i]);
        /* In 5.7, comparing a number with a text converts one of them for good. */
        if (qsp_state(model)->legacy)
            qsp_convert_alike(model, &best, &next);
        if (direction * qsp_compare(model, next, best) > 0)
            value_replace(model->heap, &best, value_retain(next));
        value_release(model->heap, next);
    }
    return best;
}

BUILTIN(qsp_do_min)
{
    return extreme(model, arguments, count, -1);
}

BUILTIN(qsp_do_max)
{
    return extreme(model, arguments, count, 1);
}

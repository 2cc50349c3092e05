/* XY配列, which grow as they are written. They are tables of the store, so a snapshot holds them.
 *
 * One named table has two items for each array: its handle, keyed by its number or name, and then that key.
 * An array holds the handles of its X columns, with nothing for one never written, and a column holds
 * numbers. Each built-in takes the key first. */
#include "runtime/wolf/model/model.h"

#include "ir/base/text/text.h"

enum {
    SIDE = WOLF_ARRAY_SIDE
};

static Table *directory_of(WolfState *state)
{
    if (!state->arrays)
        state->arrays = vm_named_table(state->vm, state->model->prepared->group, SLICE(WOLF_ARRAYS), true);
    return vm_table(state->vm, state->arrays);
}

static int32_t item_of(const Vm *vm, int32_t table, int32_t item)
{
    return table ? value_integer(table_get(vm_table(vm, table), item)) : 0;
}

static int32_t length_of(const Vm *vm, int32_t table)
{
    return table ? wolf_within(vm_table(vm, table)->count, 0, SIDE) : 0;
}

static Value number_in(const Vm *vm, int32_t array, int32_t x, int32_t y)
{
    return integer_value(item_of(vm, item_of(vm, array, x), y));
}

/* Gives 0 for an array that is not there. */
static int32_t find_array(WolfState *state, Value key)
{
    const Table *directory = directory_of(state);
    vm_charge(state->vm, value_units(key).length / 4);
    return value_integer(table_get(directory, table_find_key(directory, key)));
}

bool wolf_has_array(WolfState *state, Value key)
{
    return find_array(state, key) != 0;
}

/* The table by which compiled code knows the array, or 0. */
static int32_t named_array(WolfState *state, Value key)
{
    Heap *heap = state->vm->heap;
    Buffer name = {0};
    if (value_kind(key) == VALUE_INTEGER)
        buffer_format(heap, &name, WOLF_NUMBERED_ARRAY, value_integer(key));
    else
        buffer_append(heap, &name, SLICE(WOLF_NAMED_ARRAY));
    text_append_units(heap, &name, value_units(key));
    int32_t array = vm_named_table(state->vm, state->model->prepared->group, buffer_slice(&name), false);
    VECTOR_FREE(heap, &name);
    return array;
}

static int32_t make_array(WolfState *state, Value key)
{
    int32_t array = find_array(state, key);
    if (array)
        return array;
    array = named_array(state, key);
    array = array ? array : vm_create_table(state->vm);
    Table *directory = directory_of(state);
    uint32_t item = table_add_key(state->vm->heap, directory, key);
    table_set(state->vm->heap, directory, item, integer_value(array));
    table_set(state->vm->heap, directory, item + 1, value_retain(key));
    return array;
}

static void lengthen(Vm *vm, int32_t table, int32_t length)
{
    if (length <= length_of(vm, table))
        return;
    vm_charge(vm, (uint64_t)(length - length_of(vm, table)) / 4);
    table_resize(vm->heap, vm_table(vm, table), (size_t)length);
}

static void put(Vm *vm, int32_t table, int32_t item, int32_t number)
{
    lengthen(vm, table, item + 1);
    table_set(vm->heap, vm_table(vm, table), (uint32_t)item, integer_value(number));
}

static int32_t make_column(Vm *vm, int32_t array, int32_t x)
{
    int32_t column = item_of(vm, array, x);
    if (!column) {
        column = vm_create_table(vm);
        put(vm, array, x, column);
    }
    return column;
}

static void destroy_columns(Vm *vm, int32_t array, int32_t first, int32_t end)
{
    for (int32_t x = first; x < end; x++) {
        int32_t column = item_of(vm, array, x);
        vm_charge(vm, 1 + (uint64_t)length_of(vm, column) / 4);
        if (!column)
            continue;
        vm_destroy_table(vm, column);
        put(vm, array, x, 0);
    }
}

static int32_t height_of(Vm *vm, int32_t array)
{
    int32_t height = 0;
    for (int32_t x = 0; x < length_of(vm, array); x++)
        height = wolf_within(length_of(vm, item_of(vm, array, x)), height, SIDE);
    vm_charge(vm, (uint64_t)length_of(vm, array));
    return height;
}

static bool is_inside(Model *model, int64_t x, int64_t y)
{
    if (x >= 0 && x < SIDE && y >= 0 && y < SIDE)
        return true;
    vm_fail(model->vm, "wolf-array-bounds", "an XY array has no X %lld, Y %lld: each goes from 0 to %d",
            (long long)x, (long long)y, SIDE - 1);
    model_recover(model);
    return false;
}

/* In reading and writing alone, a Y past the last is in a later column. */
static bool find_place(Model *model, const Value *arguments, int32_t *x, int32_t *y)
{
    *x = value_integer(arguments[1]);
    *y = value_integer(arguments[2]);
    if (*x >= 0 && *x < SIDE && *y >= SIDE) {
        *x += *y / SIDE;
        *y %= SIDE;
    }
    return is_inside(model, *x, *y);
}

BUILTIN(wolf_array_cell)
{
    int32_t x;
    int32_t y;
    if (!find_place(model, arguments, &x, &y))
        return integer_value(0);
    return number_in(model->vm, find_array(model->state, arguments[0]), x, y);
}

BUILTIN(wolf_set_array_cell)
{
    int32_t x;
    int32_t y;
    if (find_place(model, arguments, &x, &y))
        put(model->vm, make_column(model->vm, make_array(model->state, arguments[0]), x), y,
            value_integer(arguments[3]));
    return NO_VALUE;
}

/* (array, whether along Y) */
BUILTIN(wolf_array_size)
{
    int32_t array = find_array(model->state, arguments[0]);
    return integer_value(value_integer(arguments[1]) ? height_of(model->vm, array)
                                                     : length_of(model->vm, array));
}

/* A line for each Y, of every column or of the one given. */
BUILTIN(wolf_array_text)
{
    Vm *vm = model->vm;
    int32_t array = find_array(model->state, arguments[0]);
    int32_t first = count > 1 ? value_integer(arguments[1]) : 0;
    Value text = empty_string_value();
    if (!is_inside(model, first, 0))
        return text;
    int32_t end = count > 1 ? first + 1 : length_of(vm, array);
    for (int32_t y = 0, height = height_of(vm, array); y < height; y++) {
        for (int32_t x = first; x < end; x++) {
            uint16_t separator = x > first ? ',' : '\n';
            string_append_units(vm->heap, &text, (Units){&separator, x > first || y > 0});
            string_append(vm->heap, &text, (Value[]){number_in(vm, array, x, y)}, 1);
        }
        vm_charge(vm, 8 * (uint64_t)(end - first));
    }
    return text;
}

/* Its key and its empty table are kept for the next write. */
BUILTIN(wolf_delete_array)
{
    int32_t array = find_array(model->state, arguments[0]);
    destroy_columns(model->vm, array, 0, length_of(model->vm, array));
    if (array)
        table_clear(model->heap, vm_table(model->vm, array));
    return NO_VALUE;
}

void wolf_delete_arrays(WolfState *state)
{
    Vm *vm = state->vm;
    int32_t directory = vm_named_table(vm, state->model->prepared->group, SLICE(WOLF_ARRAYS), false);
    for (uint32_t item = 0; directory && item < vm_table(vm, directory)->count; item += 2) {
        int32_t array = item_of(vm, directory, (int32_t)item);
        destroy_columns(vm, array, 0, length_of(vm, array));
        vm_destroy_table(vm, array);
    }
}

Value wolf_list_arrays(WolfState *state, bool named)
{
    static const uint16_t line_break = '\n';
    const Table *directory = directory_of(state);
    Value list = empty_string_value();
    for (uint32_t item = 0; item + 1 < directory->count; item += 2) {
        const Value *key = &directory->items[item + 1];
        vm_charge(state->vm, 8 + value_units(*key).length / 4);
        if ((value_kind(*key) == VALUE_STRING) != named || !length_of(state->vm, value_integer(key[-1])))
            continue;
        string_append_units(state->vm->heap, &list, (Units){&line_break, value_units(list).length > 0});
        string_append(state->vm->heap, &list, key, 1);
    }
    return list;
}

void wolf_visit_arrays(WolfState *state, WolfArrayVisitor visit, void *context)
{
    const Vm *vm = state->vm;
    for (int32_t item = 0; (uint32_t)item + 1 < directory_of(state)->count; item += 2) {
        int32_t array = value_integer(table_get(directory_of(state), item));
        for (int32_t x = 0; x < length_of(vm, array); x++) {
            int32_t column = item_of(vm, array, x);
            int32_t last =
                wolf_within(length_of(vm, column) - 1, x + 1 < length_of(vm, array) ? -1 : 0, SIDE);
            for (int32_t y = 0; y <= last; y++)
                if (y == last || item_of(vm, column, y))
                    visit(context, table_get(directory_of(state), item + 1), x, y);
        }
    }
}

/* ---- Edits, of an array's columns or of one column's numbers ---- */

BUILTIN(wolf_clear_array_column)
{
    Vm *vm = model->vm;
    int32_t x = value_integer(arguments[1]);
    int32_t column = is_inside(model, x, 0) ? item_of(vm, find_array(model->state, arguments[0]), x) : 0;
    for (int32_t y = length_of(vm, column); y-- > 0;)
        put(vm, column, y, 0);
    vm_charge(vm, (uint64_t)length_of(vm, column));
    return NO_VALUE;
}

/* What follows (array, x, y) among the arguments. */
typedef struct Edit {
    int64_t code;
    int32_t at;
    int32_t count; /* or for a copy, where from */
    bool descending;
} Edit;

static Edit edit_from(const Value *arguments, int32_t at)
{
    Edit edit = {WOLF_INSERT_ROWS + (int64_t)value_integer(arguments[3]), at, value_integer(arguments[4]),
                 value_integer(arguments[5])};
    if (edit.code != WOLF_COPY_ROW)
        edit.count = wolf_within(edit.count, 0, SIDE - wolf_within(at, 0, SIDE));
    return edit;
}

/* What is pushed past the last place is lost. */
static void insert_items(Vm *vm, int32_t table, Edit edit)
{
    int32_t length = wolf_within(wolf_within(length_of(vm, table), edit.at, SIDE) + edit.count, 0, SIDE);
    for (int32_t item = length; item-- > edit.at;)
        put(vm, table, item, item < edit.at + edit.count ? 0 : item_of(vm, table, item - edit.count));
    vm_charge(vm, (uint64_t)(length - edit.at));
}

static void remove_items(Vm *vm, int32_t table, Edit edit)
{
    if (edit.at >= length_of(vm, table))
        return;
    int32_t length = wolf_within(length_of(vm, table) - edit.count, edit.at, SIDE);
    for (int32_t item = edit.at; item < length; item++)
        put(vm, table, item, item_of(vm, table, item + edit.count));
    vm_charge(vm, (uint64_t)(length_of(vm, table) - edit.at));
    table_resize(vm->heap, vm_table(vm, table), (size_t)length);
}

static void copy_column(Vm *vm, int32_t array, int32_t to, int32_t from)
{
    if (to == from)
        return;
    destroy_columns(vm, array, to, to + 1);
    int32_t source = item_of(vm, array, from);
    int32_t target = make_column(vm, array, to);
    for (int32_t y = length_of(vm, source); y-- > 0;)
        put(vm, target, y, item_of(vm, source, y));
    vm_charge(vm, (uint64_t)length_of(vm, source));
}

static void sort_columns(Vm *vm, int32_t array, Edit edit, int32_t y)
{
    WolfSort sort = wolf_begin_sort(vm, edit.at, edit.count, length_of(vm, array));
    for (int32_t i = 0; i < sort.count; i++)
        sort.keys[i].value = number_in(vm, array, edit.at + i, y);
    wolf_sort(&sort, edit.descending);
    wolf_reorder(&sort, vm_table(vm, array));
    wolf_end_sort(&sort);
}

static void sort_numbers(Vm *vm, int32_t column, Edit edit, int32_t height)
{
    WolfSort sort = wolf_begin_sort(vm, edit.at, edit.count, height);
    for (int32_t i = 0; i < sort.count; i++)
        sort.keys[i].value = table_get(vm_table(vm, column), edit.at + i);
    wolf_sort(&sort, edit.descending);
    wolf_reorder(&sort, vm_table(vm, column));
    wolf_end_sort(&sort);
}

BUILTIN(wolf_edit_array)
{
    Vm *vm = model->vm;
    Edit edit = edit_from(arguments, value_integer(arguments[1]));
    int32_t y = value_integer(arguments[2]);
    if (!is_inside(model, edit.at, y) || (edit.code == WOLF_COPY_ROW && !is_inside(model, edit.count, 0)))
        return NO_VALUE;
    int32_t array = make_array(model->state, arguments[0]);
    if (edit.code == WOLF_INSERT_ROWS) {
        destroy_columns(vm, array, SIDE - edit.count, length_of(vm, array));
        insert_items(vm, array, edit);
    } else if (edit.code == WOLF_REMOVE_ROWS) {
        destroy_columns(vm, array, edit.at, edit.at + edit.count);
        remove_items(vm, array, edit);
    } else if (edit.code == WOLF_COPY_ROW) {
        copy_column(vm, array, edit.at, edit.count);
    } else {
        sort_columns(vm, array, edit, y);
    }
    return NO_VALUE;
}

BUILTIN(wolf_edit_array_column)
{
    Vm *vm = model->vm;
    int32_t x = value_integer(arguments[1]);
    Edit edit = edit_from(arguments, value_integer(arguments[2]));
    if (!is_inside(model, x, edit.at) || (edit.code == WOLF_COPY_ROW && !is_inside(model, x, edit.count)))
        return NO_VALUE;
    int32_t array = make_array(model->state, arguments[0]);
    bool grows = edit.code == WOLF_INSERT_ROWS || edit.code == WOLF_COPY_ROW;
    if (!grows && x >= length_of(vm, array))
        return NO_VALUE;
    int32_t column = make_column(vm, array, x);
    if (edit.code == WOLF_INSERT_ROWS)
        insert_items(vm, column, edit);
    else if (edit.code == WOLF_REMOVE_ROWS)
        remove_items(vm, column, edit);
    else if (edit.code == WOLF_COPY_ROW)
        put(vm, column, edit.at, item_of(vm, column, edit.count));
    else
        sort_numbers(vm, column, edit, height_of(vm, array));
    return NO_VALUE;
}

/* The three databases. Each field is a table of the store, which compiled code indexes by row. One is filled
 * from the files when it is first missed, so a new VM costs nothing for the data that it never touches. */
#include "runtime/wolf/model/model.h"

#include "ir/base/text/text.h"
#include "ir/code/arithmetic.h"

#include <stdio.h>

enum {
    NAME_SIZE = 40
};

static bool is_in_range(WolfCell cell)
{
    return (uint32_t)cell.database < WOLF_DATABASE_COUNT && (uint32_t)cell.type < WOLF_MOST_TYPES &&
           (uint32_t)cell.row < WOLF_MOST_ROWS && (uint32_t)cell.field < WOLF_MOST_FIELDS;
}

static const WolfField *field_of(const WolfState *state, WolfCell cell)
{
    const WolfType *type = wolf_type(state->game, cell.database, cell.type);
    return type && (uint32_t)cell.field < type->fields.count ? &type->fields.items[cell.field] : NULL;
}

static bool is_declared(const WolfState *state, WolfCell cell)
{
    const WolfType *type = wolf_type(state->game, cell.database, cell.type);
    return type && type->declared;
}

int32_t wolf_row_count(const WolfState *state, int32_t database, int32_t type)
{
    if (database == WOLF_CHANGEABLE && (uint32_t)type < WOLF_MOST_TYPES)
        return state->row_counts[type];
    const WolfType *found = wolf_type(state->game, database, type);
    return found ? found->row_count : 0;
}

/* A type's item of WOLF_TYPES_MET. */
static Value *type_met(WolfState *state, WolfCell cell)
{
    char name[NAME_SIZE];
    (void)snprintf(name, sizeof name, WOLF_TYPES_MET, WOLF_DATABASE_LETTERS[cell.database]);
    int32_t types = vm_named_table(state->vm, state->model->prepared->group, slice_of(name), true);
    return table_place(state->vm->heap, vm_table(state->vm, types), (uint32_t)cell.type);
}

/* After any change to a column that may name rows. */
static void forget_rows(WolfState *state)
{
    if (!state->rows_met)
        state->rows_met =
            vm_named_table(state->vm, state->model->prepared->group, SLICE(WOLF_ROWS_MET), true);
    table_clear(state->vm->heap, vm_table(state->vm, state->rows_met));
}

static Table *directory_of(WolfState *state, WolfCell cell)
{
    int32_t *handle = &state->directories[cell.database][cell.type];
    if (!*handle) {
        char name[NAME_SIZE];
        (void)snprintf(name, sizeof name, WOLF_COLUMNS, WOLF_DATABASE_LETTERS[cell.database], cell.type);
        *handle = vm_named_table(state->vm, state->model->prepared->group, slice_of(name), true);
        Value *met = type_met(state, cell);
        *met = *met == NO_VALUE ? integer_value(*handle) : *met;
    }
    return vm_table(state->vm, *handle);
}

int32_t wolf_field_count(WolfState *state, int32_t database, int32_t type)
{
    WolfCell cell = {database, type, 0, 0};
    const WolfType *found = wolf_type(state->game, database, type);
    uint32_t count = found ? found->fields.count : 0;
    if (database == WOLF_CHANGEABLE && is_in_range(cell) && !is_declared(state, cell) &&
        directory_of(state, cell)->count > count)
        count = directory_of(state, cell)->count;
    return wolf_within(count, 0, WOLF_MOST_FIELDS);
}

static Value default_of(const WolfState *state, WolfCell cell)
{
    const WolfField *field = field_of(state, cell);
    if (field && field->is_text)
        return empty_string_value();
    return field && is_declared(state, cell) ? integer_value(field->initial) : NO_VALUE;
}

Value wolf_starting_cell(WolfState *state, WolfCell cell)
{
    const WolfField *field = field_of(state, cell);
    uint32_t row = (uint32_t)cell.row;
    if (field && field->is_text && row < field->texts.count && field->texts.items[row].length)
        return string_from_utf8(state->vm->heap, field->texts.items[row]);
    if (field && !field->is_text && row < field->numbers.count)
        return integer_value(field->numbers.items[row]);
    return default_of(state, cell);
}

/* The handle of a field's column, or 0 if it has not been made. */
static int32_t made_column(WolfState *state, WolfCell cell)
{
    int32_t handle = value_integer(table_get(directory_of(state, cell), cell.field));
    return handle < 0 ? wrapping_subtract(0, handle) : handle;
}

static Table *column_of(WolfState *state, WolfCell cell)
{
    Vm *vm = state->vm;
    int32_t handle = made_column(state, cell);
    if (handle)
        return vm_table(vm, handle);
    char name[NAME_SIZE];
    (void)snprintf(name, sizeof name, WOLF_COLUMN, WOLF_DATABASE_LETTERS[cell.database], cell.type,
                   cell.field);
    handle = vm_named_table(vm, state->model->prepared->group, slice_of(name), true);
    const WolfField *field = field_of(state, cell);
    table_set(vm->heap, directory_of(state, cell), (uint32_t)cell.field,
              integer_value(field && field->is_text ? -handle : handle));
    Table *column = vm_table(vm, handle);
    int32_t rows = wolf_row_count(state, cell.database, cell.type);
    table_resize(vm->heap, column, (size_t)rows);
    for (cell.row = 0; cell.row < rows; cell.row++)
        table_set(vm->heap, column, (uint32_t)cell.row, wolf_starting_cell(state, cell));
    vm_charge(vm, (uint64_t)rows);
    return column;
}

/* Makes a type of the changeable database at least `rows` long. */
static void grow(WolfState *state, int32_t type, int32_t rows)
{
    int32_t old = state->row_counts[type];
    if (rows <= old)
        return;
    /* A type may have more rows than the one that names them. */
    forget_rows(state);
    WolfCell cell = {WOLF_CHANGEABLE, type, 0, 0};
    for (int32_t fields = wolf_field_count(state, WOLF_CHANGEABLE, type); cell.field < fields; cell.field++) {
        int32_t handle = made_column(state, cell);
        Value value = default_of(state, cell);
        for (int32_t row = rows; handle && row-- > old;)
            table_set(state->vm->heap, vm_table(state->vm, handle), (uint32_t)row, value);
        vm_charge(state->vm, 1 + (handle ? (uint64_t)(rows - old) : 0));
    }
    state->row_counts[type] = rows;
}

static bool has_field(const WolfState *state, WolfCell cell)
{
    return is_in_range(cell) &&
           (is_declared(state, cell) ? field_of(state, cell) != NULL : cell.database == WOLF_CHANGEABLE);
}

Value wolf_peek_cell(WolfState *state, WolfCell cell)
{
    if (!has_field(state, cell))
        return NO_VALUE;
    if (cell.row >= wolf_row_count(state, cell.database, cell.type))
        return default_of(state, cell);
    /* Looking at an untyped field must not add it to its type. */
    if (!field_of(state, cell) && !made_column(state, cell))
        return NO_VALUE;
    return table_get(column_of(state, cell), cell.row);
}

/* A field past the last is in a later row, and a row past the last in a later type. */
static WolfCell spilled(WolfCell cell)
{
    if (cell.type < 0 || cell.row < 0 || cell.field < 0 ||
        (cell.row < WOLF_MOST_ROWS && cell.field < WOLF_MOST_FIELDS))
        return cell;
    int64_t row = (int64_t)cell.row + cell.field / WOLF_MOST_FIELDS;
    return (WolfCell){cell.database, wolf_within(cell.type + row / WOLF_MOST_ROWS, 0, INT32_MAX),
                      (int32_t)(row % WOLF_MOST_ROWS), cell.field % WOLF_MOST_FIELDS};
}

static void warn_of_cell(WolfState *state, WolfCell cell, const char *outcome)
{
    if (state->vm->task)
        model_warn(state->model, "wolf-no-cell", "the %s database has no cell %d:%d:%d, so %s",
                   wolf_database_noun(cell.database), cell.type, cell.row, cell.field, outcome);
}

/* Whether a read is of data that the program was not given. */
static bool is_missing(const WolfState *state, WolfCell cell)
{
    if ((uint32_t)cell.database >= WOLF_DATABASE_COUNT || state->game->databases[cell.database].loaded)
        return false;
    const WolfType *type = wolf_type(state->game, cell.database, cell.type);
    return cell.database != WOLF_CHANGEABLE ||
           (!wolf_row_count(state, cell.database, cell.type) && !(type && type->written));
}

static void count_missing(WolfState *state, int32_t database)
{
    static const char *const names[] = {"read of the missing changeable database",
                                        "read of the missing system database",
                                        "read of the missing user database"};
    if (state->vm->task)
        model_count_invented(state->model, names[database]);
}

Value wolf_read_cell(WolfState *state, WolfCell cell)
{
    cell = spilled(cell);
    if (is_missing(state, cell))
        count_missing(state, cell.database);
    else if (!has_field(state, cell) || (cell.database != WOLF_CHANGEABLE &&
                                         cell.row >= wolf_row_count(state, cell.database, cell.type)))
        warn_of_cell(state, cell, "this reads 0 or an empty string");
    else
        return wolf_peek_cell(state, cell);
    const WolfField *field = field_of(state, cell);
    return field && field->is_text ? empty_string_value() : NO_VALUE;
}

void wolf_write_cell(WolfState *state, WolfCell cell, Value value)
{
    Heap *heap = state->vm->heap;
    cell = spilled(cell);
    if (!has_field(state, cell) ||
        (cell.database != WOLF_CHANGEABLE && cell.row >= wolf_row_count(state, cell.database, cell.type))) {
        warn_of_cell(state, cell, "nothing is written");
        return;
    }
    if (cell.database == WOLF_CHANGEABLE)
        grow(state, cell.type, cell.row + 1);
    const WolfField *field = field_of(state, cell);
    bool is_text = field && field->is_text;
    bool keeps_text = is_text || (!is_declared(state, cell) && value_kind(value) == VALUE_STRING);
    if (keeps_text && !is_text && !state->has_mixed_column[cell.type]) {
        value_replace(heap, type_met(state, cell), integer_value(0));
        state->has_mixed_column[cell.type] = true;
    }
    if (is_text && wolf_naming_field(wolf_type(state->game, cell.database, cell.type)) == cell.field)
        forget_rows(state);
    Table *column = column_of(state, cell);
    table_set(heap, column, (uint32_t)cell.row,
              keeps_text ? wolf_to_text(heap, value) : integer_value(wolf_to_number(value)));
}

Value wolf_name_of(WolfState *state, int32_t database, int32_t level, int32_t type, int32_t index)
{
    const WolfType *found = wolf_type(state->game, database, type);
    const WolfField *field = field_of(state, (WolfCell){database, type, 0, index});
    if (!found || (level == 2 && !field) || index < 0)
        return empty_string_value();
    if (level != 1)
        return string_from_utf8(state->vm->heap, level == 2 ? field->name : found->name);
    const WolfType *namer = wolf_type(state->game, found->name_database, found->name_type);
    int32_t naming_field = wolf_naming_field(namer);
    if (naming_field != WOLF_NONE)
        return wolf_to_text(
            state->vm->heap,
            wolf_peek_cell(state, (WolfCell){found->name_database, found->name_type, index, naming_field}));
    return (uint32_t)index < namer->row_names.count
               ? string_from_utf8(state->vm->heap, namer->row_names.items[index])
               : empty_string_value();
}

/* Before 3.566 a renamed row answered to the name that it started with, so that is the last resort. */
static int32_t starting_row_named(WolfState *state, const WolfType *type, Value name)
{
    Buffer text = {0};
    text_append_units(state->vm->heap, &text, value_units(name));
    const Slices *names = wolf_row_names(state->game, type);
    uint32_t row = 0;
    while (row < names->count && !slice_equal(names->items[row], buffer_slice(&text)))
        row++;
    VECTOR_FREE(state->vm->heap, &text);
    vm_charge(state->vm, row);
    return row < names->count ? (int32_t)row : WOLF_NONE;
}

static int32_t find_in_column(WolfState *state, const Table *column, int32_t rows, Value text)
{
    int32_t row = 0;
    while (row < rows && !string_equal(table_get(column, row), text))
        row++;
    vm_charge(state->vm, (uint64_t)row * (1 + value_units(text).length / 16));
    return row < rows ? row : WOLF_NONE;
}

int32_t wolf_index_of(WolfState *state, int32_t database, int32_t level, int32_t type, Value name)
{
    int32_t count = level == 0   ? WOLF_MOST_TYPES
                    : level == 1 ? wolf_row_count(state, database, type)
                                 : wolf_field_count(state, database, type);
    if (!value_units(name).length)
        return WOLF_NONE;
    const WolfType *found = wolf_type(state->game, database, type);
    int32_t naming_field =
        level == 1 && found
            ? wolf_naming_field(wolf_type(state->game, found->name_database, found->name_type))
            : WOLF_NONE;
    if (naming_field != WOLF_NONE) {
        const Table *names =
            column_of(state, (WolfCell){found->name_database, found->name_type, 0, naming_field});
        int32_t row = find_in_column(state, names, count, name);
        return row == WOLF_NONE ? starting_row_named(state, found, name) : row;
    }
    for (int32_t index = 0; index < count; index++) {
        Value candidate = wolf_name_of(state, database, level, level ? type : index, index);
        bool same = string_equal(candidate, name);
        vm_charge(state->vm, 8 + value_units(candidate).length / 4);
        value_release(state->vm->heap, candidate);
        if (same)
            return index;
    }
    return level == 1 && found ? starting_row_named(state, found, name) : WOLF_NONE;
}

void wolf_count_starting_rows(WolfState *state)
{
    for (int32_t type = 0; type < WOLF_MOST_TYPES; type++) {
        const WolfType *found = wolf_type(state->game, WOLF_CHANGEABLE, type);
        state->row_counts[type] = found ? found->row_count : 0;
    }
}

void wolf_reset_databases(WolfState *state)
{
    Vm *vm = state->vm;
    for (int32_t handle = 1; handle < (int32_t)vm->tables.count; handle++) {
        if (!vm_table_name(vm, state->model->prepared->group, handle).bytes)
            continue;
        vm_charge(vm, 1 + vm_table(vm, handle)->count);
        table_clear(vm->heap, vm_table(vm, handle));
    }
    wolf_forget_handles(state);
}

void wolf_forget_handles(WolfState *state)
{
    memset(state->directories, 0, sizeof state->directories);
    memset(state->has_mixed_column, 0, sizeof state->has_mixed_column);
    state->arrays = state->rows_met = 0;
}

/* ---- Built-ins ---- */

static WolfCell cell_from(const Value *arguments)
{
    return (WolfCell){value_integer(arguments[0]), value_integer(arguments[1]), value_integer(arguments[2]),
                      value_integer(arguments[3])};
}

BUILTIN(wolf_cell)
{
    Value value = wolf_read_cell(model->state, cell_from(arguments));
    return value == NO_VALUE ? integer_value(0) : value_retain(value);
}

BUILTIN(wolf_cell_number)
{
    return integer_value(wolf_to_number(wolf_read_cell(model->state, cell_from(arguments))));
}

BUILTIN(wolf_cell_text)
{
    return wolf_to_text(model->heap, wolf_read_cell(model->state, cell_from(arguments)));
}

BUILTIN(wolf_set_cell)
{
    wolf_write_cell(model->state, cell_from(arguments), arguments[4]);
    return NO_VALUE;
}

/* These three take a database, a level and a type first. */
static WolfCell type_from(WolfState *state, const Value *arguments)
{
    WolfCell cell = {value_integer(arguments[0]), value_integer(arguments[2]), 0, 0};
    if (is_missing(state, cell))
        count_missing(state, cell.database);
    return cell;
}

BUILTIN(wolf_count)
{
    WolfCell cell = type_from(model->state, arguments);
    return integer_value(value_integer(arguments[1]) == 1
                             ? wolf_row_count(model->state, cell.database, cell.type)
                             : wolf_field_count(model->state, cell.database, cell.type));
}

BUILTIN(wolf_name_builtin)
{
    WolfCell cell = type_from(model->state, arguments);
    return wolf_name_of(model->state, cell.database, value_integer(arguments[1]), cell.type,
                        value_integer(arguments[3]));
}

BUILTIN(wolf_find_name_builtin)
{
    WolfCell cell = type_from(model->state, arguments);
    int32_t level = value_integer(arguments[1]);
    int32_t index = wolf_index_of(model->state, cell.database, level, cell.type, arguments[3]);
    if (index != WOLF_NONE || !value_integer(arguments[4]))
        return integer_value(index);
    vm_fail(model->vm, "wolf-unknown-name", "type %d of the %s database has no %s '%s'", cell.type,
            wolf_database_noun(cell.database), level == 1 ? "row" : "field", model_show(model, arguments[3]));
    model_recover(model);
    return integer_value(WOLF_NONE);
}

/* Each of `count` rows from `to` on gets what the row from `from` on held, or with WOLF_NONE its defaults. */
static void move_rows(WolfState *state, int32_t type, int32_t to, int32_t from, int32_t count)
{
    WolfCell cell = {WOLF_CHANGEABLE, type, 0, 0};
    forget_rows(state);
    for (int32_t fields = wolf_field_count(state, WOLF_CHANGEABLE, type); cell.field < fields; cell.field++) {
        Table *column = column_of(state, cell);
        Value blank = default_of(state, cell);
        for (int32_t i = 0; i < count; i++) {
            int32_t offset = to > from ? count - 1 - i : i;
            table_set(state->vm->heap, column, (uint32_t)(to + offset),
                      from == WOLF_NONE ? blank : value_retain(table_get(column, from + offset)));
        }
        vm_charge(state->vm, 1 + (uint64_t)count);
    }
}

/* Whether the first two arguments are a type and a row, where `further` rows from that one fit. */
static bool names_rows(WolfState *state, const Value *arguments, int32_t further, WolfCell *cell)
{
    *cell = (WolfCell){WOLF_CHANGEABLE, value_integer(arguments[0]), value_integer(arguments[1]), 0};
    if (is_in_range(*cell) && further >= 0 && further <= WOLF_MOST_ROWS - cell->row)
        return true;
    warn_of_cell(state, *cell, "nothing is changed");
    return false;
}

BUILTIN(wolf_clear_rows)
{
    WolfState *state = model->state;
    WolfCell cell;
    if (!names_rows(state, (Value[]){arguments[0], count > 1 ? arguments[1] : NO_VALUE}, 0, &cell))
        return NO_VALUE;
    if (cell.row < state->row_counts[cell.type])
        move_rows(state, cell.type, cell.row, WOLF_NONE, count > 1 ? 1 : state->row_counts[cell.type]);
    return NO_VALUE;
}

BUILTIN(wolf_insert_rows)
{
    WolfState *state = model->state;
    int32_t added = value_integer(arguments[2]);
    WolfCell cell;
    if (!names_rows(state, arguments, added, &cell))
        return NO_VALUE;
    grow(state, cell.type, cell.row);
    int32_t rows = wolf_within(state->row_counts[cell.type] + added, 0, WOLF_MOST_ROWS);
    grow(state, cell.type, rows);
    move_rows(state, cell.type, cell.row + added, cell.row, rows - cell.row - added);
    move_rows(state, cell.type, cell.row, WOLF_NONE, added);
    return NO_VALUE;
}

BUILTIN(wolf_remove_rows)
{
    WolfState *state = model->state;
    WolfCell cell;
    if (!names_rows(state, arguments, 0, &cell) || cell.row >= state->row_counts[cell.type])
        return NO_VALUE;
    int32_t *rows = &state->row_counts[cell.type];
    int32_t removed = wolf_within(value_integer(arguments[2]), 0, *rows - cell.row);
    move_rows(state, cell.type, cell.row, cell.row + removed, *rows - cell.row - removed);
    *rows -= removed;
    for (int32_t fields = wolf_field_count(state, WOLF_CHANGEABLE, cell.type); cell.field < fields;
         cell.field++)
        table_resize(model->heap, column_of(state, cell), (size_t)*rows);
    return NO_VALUE;
}

BUILTIN(wolf_copy_row)
{
    WolfState *state = model->state;
    WolfCell to;
    WolfCell from;
    if (!names_rows(state, arguments, 1, &to) ||
        !names_rows(state, (Value[]){arguments[0], arguments[2]}, 1, &from))
        return NO_VALUE;
    grow(state, to.type, (to.row > from.row ? to.row : from.row) + 1);
    move_rows(state, to.type, to.row, from.row, 1);
    return NO_VALUE;
}

/* (type, row, count, field, descending) */
BUILTIN(wolf_sort_rows)
{
    WolfState *state = model->state;
    WolfCell cell;
    if (!names_rows(state, arguments, 0, &cell))
        return NO_VALUE;
    cell.field = value_integer(arguments[3]);
    if (!has_field(state, cell)) {
        warn_of_cell(state, cell, "nothing is changed");
        return NO_VALUE;
    }
    WolfSort sort =
        wolf_begin_sort(model->vm, cell.row, value_integer(arguments[2]), state->row_counts[cell.type]);
    for (int32_t i = 0; i < sort.count; i++, cell.row++)
        sort.keys[i].value = wolf_peek_cell(state, cell);
    wolf_sort(&sort, value_integer(arguments[4]));
    for (cell.field = wolf_field_count(state, WOLF_CHANGEABLE, cell.type); cell.field-- > 0;)
        wolf_reorder(&sort, column_of(state, cell));
    wolf_end_sort(&sort);
    forget_rows(state);
    return NO_VALUE;
}

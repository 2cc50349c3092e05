/* Reading and writing variables. Each way has a fast path in IR, and a built-in for whatever that misses. */
#include "frontend/wolf/lower/lower.h"

/* Slots only ever hold strings. */
static bool is_string(const WolfLowering *lowering, IrOperand value)
{
    return value.kind == IR_TEXT || value.kind == IR_SLOT ||
           (value.kind == IR_REFERENCE && (uint32_t)value.value < lowering->strings_held.count &&
            lowering->strings_held.items[value.value]);
}

static void note_read(WolfLowering *lowering, const WolfVariable *variable)
{
    const Slice *sharers = lowering->body->script->sharers;
    if (variable->cself == WOLF_NONE || !sharers[0].bytes || lowering->warned_of_sharing)
        return;
    uint32_t written_at = lowering->written_at[variable->cself];
    if (!written_at || written_at >= lowering->waited_at)
        return;
    lowering->warned_of_sharing = true;
    wolf_warn(lowering, "wolf-shared-self",
              "CSelf%d is set before a wait and read after it, but the parallel events %s and %s both run "
              "this event and share its CSelf, so either may change it meanwhile",
              variable->cself, sharers[0].bytes, sharers[1].bytes);
}

/* The table of the cell's field, if that holds strings just when `text` does; else one with no items, or
 * nothing where that is sure. */
static IrOperand column_of(WolfLowering *lowering, const WolfVariable *variable, bool text)
{
    Heap *heap = lowering->project->heap;
    IrBuilder *builder = lowering->builder;
    const IrOperand *cell = variable->cell;
    char letter = WOLF_DATABASE_LETTERS[variable->database];
    if (wolf_field_of(lowering, variable))
        return variable->is_text != text
                   ? (IrOperand){0}
                   : ir_variable(lowering->module,
                                 slice_format(heap, WOLF_COLUMN, letter, cell[0].value, cell[2].value),
                                 IR_VARIABLE_TABLE, 1);
    bool is_computed = cell[0].kind != IR_INTEGER;
    if (!is_computed && (uint32_t)cell[0].value >= WOLF_MOST_TYPES)
        return (IrOperand){0};
    IrOperand columns = wolf_table(lowering, "",
                                   is_computed ? slice_format(heap, WOLF_TYPES_MET, letter)
                                               : slice_format(heap, WOLF_COLUMNS, letter, cell[0].value));
    if (is_computed)
        columns = ir_binary(builder, IR_TABLE_GET, columns, cell[0]);
    IrOperand column = ir_binary(builder, IR_TABLE_GET, columns, cell[2]);
    return text ? ir_binary(builder, IR_SUBTRACT, ir_integer(0), column) : column;
}

/* The table of an XY array's X column; one with no items where that has not been written. */
static IrOperand array_column_of(WolfLowering *lowering, const IrOperand *cell)
{
    IrOperand array;
    if (cell[0].kind == IR_INTEGER) {
        array = wolf_table(lowering, "",
                           slice_format(lowering->project->heap, WOLF_NUMBERED_ARRAY, cell[0].value));
    } else if (cell[0].kind == IR_TEXT) {
        array = wolf_table(lowering, WOLF_NAMED_ARRAY, wolf_text_of(lowering, cell[0]));
    } else {
        IrOperand arrays = wolf_table(lowering, WOLF_ARRAYS, SLICE(""));
        array = ir_binary(lowering->builder, IR_TABLE_GET, arrays,
                          ir_binary(lowering->builder, IR_KEY_FIND, arrays, cell[0]));
    }
    return ir_binary(lowering->builder, IR_TABLE_GET, array, cell[1]);
}

/* Otherwise the model must see the string: it may rename a row, or be for a field of numbers. */
static bool may_store_text(const WolfLowering *lowering, const WolfVariable *variable)
{
    return variable->is_text &&
           wolf_naming_field(wolf_type(&lowering->project->game, variable->database,
                                       variable->cell[0].value)) != variable->cell[2].value;
}

static IrOperand call_for(WolfLowering *lowering, const WolfVariable *variable, IrOperand result,
                          const char *name, const char *cell_name, IrOperand value)
{
    const IrOperand *cell = variable->cell;
    bool writes = value.kind != IR_ABSENT;
    if (variable->storage == WOLF_IN_DATABASE)
        return wolf_builtin(lowering, result, cell_name,
                            (IrOperand[]){ir_integer(variable->database), cell[0], cell[1], cell[2], value},
                            4 + writes);
    return wolf_builtin(lowering, result, name,
                        (IrOperand[]){variable->operand, ir_integer(lowering->event), value}, 2 + writes);
}

/* Emits the fast path of a read or a write of `value`, if there is one, and gives its label for a miss. */
static IrOperand try_fast(WolfLowering *lowering, const WolfVariable *variable, IrOperand value, bool writes)
{
    bool text = ir_is_reference(value);
    IrOperand column = {0};
    if (variable->storage == WOLF_IN_DATABASE && !(writes && text && !may_store_text(lowering, variable)))
        column = column_of(lowering, variable, text);
    bool suits_range = variable->range_is_text ? is_string(lowering, value) : ir_is_raw(value);
    if (column.kind == IR_ABSENT && (variable->range.kind == IR_ABSENT || !suits_range))
        return column;
    IrOperand miss = ir_new_label(lowering->builder);
    if (column.kind != IR_ABSENT && writes)
        EMIT(IR_TABLE_STORE, column, variable->cell[WOLF_ROW_LEVEL], value, miss);
    else if (column.kind != IR_ABSENT)
        EMIT(IR_TABLE_LOAD, value, column, variable->cell[WOLF_ROW_LEVEL], miss);
    else if (writes)
        EMIT(IR_STORE, variable->range, variable->operand, ir_integer(variable->base), value, miss);
    else
        EMIT(IR_LOAD, value, variable->range, variable->operand, ir_integer(variable->base), miss);
    return miss;
}

static void reach_array(WolfLowering *lowering, const IrOperand *cell, IrOperand value, bool writes)
{
    IrOperand column = array_column_of(lowering, cell);
    IrOperand miss = ir_new_label(lowering->builder);
    if (writes)
        EMIT(IR_TABLE_STORE, column, cell[2], value, miss);
    else
        EMIT(IR_TABLE_LOAD, value, column, cell[2], miss);
    IrOperand back = wolf_begin_cold(lowering, miss);
    if (writes) {
        DO("set-array-cell", cell[0], cell[1], cell[2], value);
    } else {
        /* A cell that was never written is common, and is 0. */
        IrOperand outside = ir_new_label(lowering->builder);
        EMIT(IR_JUMP_NOT_BELOW, cell[1], ir_integer(WOLF_ARRAY_SIDE), outside);
        EMIT(IR_JUMP_NOT_BELOW, cell[2], ir_integer(WOLF_ARRAY_SIDE), outside);
        EMIT(IR_MOVE, value, ir_integer(0));
        EMIT(IR_JUMP, back);
        ir_bind(lowering->builder, outside);
        wolf_builtin(lowering, value, "array-cell", cell, 3);
    }
    wolf_end_cold(lowering, back);
}

typedef enum Reach {
    TO_READ,
    TO_READ_TEXT, /* whatever the variable holds */
    TO_WRITE
} Reach;

static void reach(WolfLowering *lowering, const WolfVariable *variable, IrOperand value, Reach purpose)
{
    bool writes = purpose == TO_WRITE;
    WolfAddress fixed = wolf_address(variable->operand.kind == IR_INTEGER ? variable->operand.value : 0);
    if (variable->storage == WOLF_AT_ADDRESS && fixed.region == WOLF_RANDOM && !writes) {
        wolf_builtin(lowering, value, "random", IR_OPERANDS(ir_integer(0), ir_integer(fixed.item)));
        return;
    }
    if (variable->storage == WOLF_IN_ARRAY) {
        reach_array(lowering, variable->cell, value, writes);
        return;
    }
    if (variable->storage == WOLF_IN_CALLER) {
        IrOperand first = ir_integer(-variable->operand.value);
        IrOperand next = ir_new_label(lowering->builder);
        if (writes)
            EMIT(IR_STORE, ir_range(lowering->selves), lowering->caller, first, value, next);
        else
            EMIT(IR_LOAD, value, ir_range(lowering->selves), lowering->caller, first, next);
        ir_bind(lowering->builder, next);
        return;
    }
    IrOperand miss = try_fast(lowering, variable, value, writes);
    IrOperand back = miss.kind == IR_ABSENT ? miss : wolf_begin_cold(lowering, miss);
    if (writes)
        call_for(lowering, variable, (IrOperand){0}, "set", "set-cell", value);
    else if (ir_is_raw(value))
        call_for(lowering, variable, value, "get-number", "cell-number", (IrOperand){0});
    else
        call_for(lowering, variable, value, "get", purpose == TO_READ_TEXT ? "cell-text" : "cell",
                 (IrOperand){0});
    if (purpose == TO_READ_TEXT && variable->storage == WOLF_AT_ADDRESS)
        EMIT(IR_JOIN, value, value);
    if (back.kind != IR_ABSENT)
        wolf_end_cold(lowering, back);
}

void wolf_read_into(WolfLowering *lowering, const WolfVariable *variable, IrOperand destination)
{
    note_read(lowering, variable);
    if (variable->storage != WOLF_IN_STORE)
        reach(lowering, variable, destination, TO_READ);
    else
        EMIT(IR_MOVE, destination, wolf_as_number(lowering, variable->operand));
}

IrOperand wolf_read_number(WolfLowering *lowering, const WolfVariable *variable)
{
    note_read(lowering, variable);
    if (variable->storage == WOLF_IN_STORE)
        return wolf_as_number(lowering, variable->operand);
    IrOperand number = ir_new_raw(lowering->builder);
    reach(lowering, variable, number, TO_READ);
    return number;
}

IrOperand wolf_read_value(WolfLowering *lowering, const WolfVariable *variable)
{
    if (variable->is_number)
        return wolf_read_number(lowering, variable);
    note_read(lowering, variable);
    if (variable->storage == WOLF_IN_STORE)
        return variable->operand;
    IrOperand value = ir_new_reference(lowering->builder);
    reach(lowering, variable, value, TO_READ);
    return value;
}

static bool may_hold_text(const WolfVariable *variable)
{
    /* Without a schema, a cell that was never written is whatever its reader wants. */
    return (variable->storage == WOLF_IN_DATABASE || variable->storage == WOLF_AT_ADDRESS) &&
           !variable->is_number;
}

void wolf_read_string_into(WolfLowering *lowering, const WolfVariable *variable, IrOperand destination)
{
    if (may_hold_text(variable))
        reach(lowering, variable, destination, TO_READ_TEXT);
    else
        EMIT(IR_MOVE, destination, wolf_read_string(lowering, variable));
}

IrOperand wolf_read_string(WolfLowering *lowering, const WolfVariable *variable)
{
    if (!may_hold_text(variable))
        return wolf_as_string(lowering, wolf_read_value(lowering, variable));
    IrOperand text = wolf_new_string(lowering);
    reach(lowering, variable, text, TO_READ_TEXT);
    return text;
}

bool wolf_append_in_place(WolfLowering *lowering, const WolfVariable *variable, WolfParts parts)
{
    if (variable->storage == WOLF_AT_ADDRESS) {
        DO("append", variable->operand, ir_integer(lowering->event), wolf_join(lowering, parts));
        return true;
    }
    if (variable->storage != WOLF_IN_DATABASE || !may_store_text(lowering, variable))
        return false;
    IrOperand column = column_of(lowering, variable, true);
    IrOperand added = wolf_join(lowering, parts);
    IrOperand length = ir_new_raw(lowering->builder);
    IrOperand miss = ir_new_label(lowering->builder);
    EMIT(IR_TABLE_LENGTH, length, column);
    EMIT(IR_JUMP_NOT_BELOW, variable->cell[WOLF_ROW_LEVEL], length, miss);
    EMIT(IR_TABLE_APPEND, column, variable->cell[WOLF_ROW_LEVEL], added);
    IrOperand back = wolf_begin_cold(lowering, miss);
    IrOperand text =
        call_for(lowering, variable, wolf_new_string(lowering), NULL, "cell-text", (IrOperand){0});
    EMIT(IR_APPEND, text, added);
    call_for(lowering, variable, (IrOperand){0}, NULL, "set-cell", text);
    wolf_end_cold(lowering, back);
    return true;
}

void wolf_write(WolfLowering *lowering, const WolfVariable *variable, IrOperand value)
{
    if (variable->is_number)
        value = wolf_as_number(lowering, value);
    else if (variable->is_text)
        value = wolf_as_string(lowering, value);
    if (variable->cself != WOLF_NONE)
        lowering->written_at[variable->cself] = ++lowering->clock;
    if (variable->storage != WOLF_IN_STORE)
        reach(lowering, variable, value, TO_WRITE);
    else if (!ir_same(variable->operand, value))
        EMIT(IR_MOVE, variable->operand, value);
}

IrOperand wolf_destination(WolfLowering *lowering, const WolfVariable *variable)
{
    return variable->storage == WOLF_IN_STORE && variable->is_number ? variable->operand
                                                                     : ir_new_raw(lowering->builder);
}

IrOperand wolf_operand(WolfLowering *lowering, uint32_t index)
{
    if (wolf_is_literal(lowering->command, index))
        return ir_integer(wolf_number(lowering->command, index));
    WolfVariable variable = wolf_variable_at(lowering, wolf_number(lowering->command, index));
    return wolf_read_number(lowering, &variable);
}

IrOperand wolf_value_operand(WolfLowering *lowering, uint32_t index)
{
    if (wolf_is_literal(lowering->command, index))
        return ir_integer(wolf_number(lowering->command, index));
    WolfVariable variable = wolf_variable_at(lowering, wolf_number(lowering->command, index));
    return wolf_read_value(lowering, &variable);
}

IrOperand wolf_new_string(WolfLowering *lowering)
{
    IrOperand text = ir_new_reference(lowering->builder);
    while (lowering->strings_held.count <= (uint32_t)text.value)
        VECTOR_PUSH(lowering->project->heap, &lowering->strings_held, false);
    VECTOR_LAST(&lowering->strings_held) = true;
    return text;
}

IrOperand wolf_as_number(WolfLowering *lowering, IrOperand value)
{
    if (ir_is_raw(value))
        return value;
    if (is_string(lowering, value))
        return NUMBER_FROM("number", value);
    IrOperand number = ir_new_raw(lowering->builder);
    IrOperand has_digits = ir_new_label(lowering->builder);
    EMIT(IR_JUMP_OTHER_KIND, value, ir_integer(1), has_digits);
    EMIT(IR_MOVE, number, value);
    IrOperand back = wolf_begin_cold(lowering, has_digits);
    wolf_builtin(lowering, number, "number", &value, 1);
    wolf_end_cold(lowering, back);
    return number;
}

/* Joining one string alone costs no copy. */
IrOperand wolf_as_string(WolfLowering *lowering, IrOperand value)
{
    if (is_string(lowering, value))
        return value;
    IrOperand text = wolf_new_string(lowering);
    EMIT(IR_JOIN, text, value);
    return text;
}

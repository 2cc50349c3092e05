/* Reading and writing variables. Each way has a fast path in IR, and a built-in for whatever that misses. */
#include "frontend/wolf/lower/lower.h"

enum {
    MOST_IN_A_BANK = 10000 /* that the editor can name; any others live in a table */
};

IrOperand wolf_cself(WolfLowering *lowering, int32_t event, int32_t item)
{
    if (item >= WOLF_FIRST_LOCAL)
        return ir_item(lowering->locals[event], (uint32_t)(item - WOLF_FIRST_LOCAL));
    return ir_item(item < WOLF_INPUTS ? lowering->arguments : lowering->texts,
                   (uint32_t)(event * WOLF_INPUTS + item % WOLF_INPUTS));
}

/* Makes a bank of V, or the strings, at least `count` long. */
static IrOperand bank_of(WolfLowering *lowering, WolfAddress address, uint32_t count)
{
    IrModule *module = lowering->module;
    bool strings = address.region == WOLF_STRING;
    IrOperand *bank = strings ? &lowering->strings : &lowering->banks[address.owner];
    if (bank->kind == IR_ABSENT || module->variables.items[bank->index].count < count)
        *bank = ir_variable(module,
                            strings ? SLICE(WOLF_STRINGS)
                                    : slice_format(lowering->project->heap, WOLF_BANK, address.owner),
                            strings ? IR_VARIABLE_SLOTS : IR_VARIABLE_CELLS, count);
    return *bank;
}

static void declare_condition(WolfLowering *lowering, const WolfCondition *condition)
{
    WolfAddress address = wolf_address(condition->address);
    if (address.region == WOLF_VARIABLE && address.item < MOST_IN_A_BANK)
        bank_of(lowering, address, (uint32_t)address.item + 1);
}

void wolf_declare_conditions(WolfLowering *lowering)
{
    VECTOR_EACH (const WolfBody, body, &lowering->project->bodies) {
        if (body->page)
            VECTOR_EACH (const WolfCondition, condition, &body->page->conditions)
                declare_condition(lowering, condition);
        else if (body->event->trigger != WOLF_CALLED)
            declare_condition(lowering, &body->event->condition);
    }
}

/* The index of the event whose CSelf an address names, or WOLF_NONE. */
static int32_t owner_of(const WolfLowering *lowering, WolfAddress address)
{
    if (address.region == WOLF_EVENT_CSELF)
        return wolf_event_with_id(&lowering->project->game, address.owner);
    return address.region == WOLF_CSELF ? lowering->event : WOLF_NONE;
}

WolfVariable wolf_variable_through(WolfLowering *lowering, IrOperand address, int32_t guess)
{
    WolfVariable variable = {.storage = WOLF_AT_ADDRESS, .operand = address, .cself = WOLF_NONE};
    WolfAddress near = wolf_address(guess);
    int32_t owner = owner_of(lowering, near);
    if (near.region == WOLF_VARIABLE) {
        variable.range = ir_range(bank_of(lowering, near, MOST_IN_A_BANK));
        variable.base = guess - near.item;
    } else if (owner != WOLF_NONE) {
        variable.range = ir_range(lowering->locals[owner]);
        variable.base = guess - near.item + WOLF_FIRST_LOCAL;
    }
    return variable;
}

static const WolfField *field_of(const WolfLowering *lowering, const WolfVariable *variable)
{
    const IrOperand *cell = variable->cell;
    if (cell[WOLF_TYPE_LEVEL].kind != IR_INTEGER || cell[WOLF_FIELD_LEVEL].kind != IR_INTEGER)
        return NULL;
    const WolfType *type =
        wolf_type(&lowering->project->game, variable->database, cell[WOLF_TYPE_LEVEL].value);
    uint32_t field = (uint32_t)cell[WOLF_FIELD_LEVEL].value;
    return type && field < type->fields.count ? &type->fields.items[field] : NULL;
}

WolfVariable wolf_variable_in_cell(WolfLowering *lowering, int32_t database, const IrOperand *cell)
{
    WolfVariable variable = {.storage = WOLF_IN_DATABASE,
                             .cself = WOLF_NONE,
                             .database = database,
                             .cell = {cell[0], cell[1], cell[2]}};
    const WolfField *field = field_of(lowering, &variable);
    variable.is_text = field && field->is_text;
    variable.is_number =
        field && !field->is_text && wolf_type(&lowering->project->game, database, cell[0].value)->declared;
    if (database != WOLF_CHANGEABLE && !lowering->project->game.databases[database].loaded)
        wolf_warn(
            lowering, "wolf-missing-database",
            "the %s database is not among the files, so this reads 0 or an empty string; add %s.Auto.txt",
            wolf_database_noun(database), database == WOLF_USER ? "DataBase" : "SysDataBase");
    return variable;
}

WolfVariable wolf_variable_in_array(const IrOperand *cell)
{
    return (WolfVariable){
        .storage = WOLF_IN_ARRAY, .is_number = true, .cself = WOLF_NONE, .cell = {cell[0], cell[1], cell[2]}};
}

static void locate_self(WolfLowering *lowering, int32_t item, WolfVariable *variable)
{
    const WolfBody *body = lowering->body;
    if (!body->page && lowering->has_map_events) {
        variable->storage = WOLF_IN_CALLER;
        variable->operand = ir_integer(item);
        return;
    }
    int32_t first = body->page ? wolf_selves_of(body->map, body->map_event) : 0;
    variable->operand = ir_item(lowering->selves, (uint32_t)(first + item));
}

WolfVariable wolf_variable_at(WolfLowering *lowering, int32_t number)
{
    WolfAddress address = wolf_address(number);
    if (address.region == WOLF_CELL) {
        WolfCell cell = wolf_cell_at(address);
        return wolf_variable_in_cell(
            lowering, cell.database,
            (IrOperand[]){ir_integer(cell.type), ir_integer(cell.row), ir_integer(cell.field)});
    }
    bool is_text = wolf_address_is_text(address);
    WolfVariable variable = {.is_text = is_text, .is_number = !is_text, .cself = WOLF_NONE};
    int32_t owner = owner_of(lowering, address);
    if (owner != WOLF_NONE) {
        variable.operand = wolf_cself(lowering, owner, address.item);
        variable.cself = owner == lowering->event ? address.item : WOLF_NONE;
    } else if ((address.region == WOLF_VARIABLE || address.region == WOLF_STRING) &&
               address.item < MOST_IN_A_BANK) {
        variable.operand =
            ir_item(bank_of(lowering, address, (uint32_t)address.item + 1), (uint32_t)address.item);
    } else if (address.region == WOLF_SELF) {
        locate_self(lowering, address.item, &variable);
    } else {
        variable.storage = WOLF_AT_ADDRESS;
        variable.operand = ir_integer(number);
    }
    if (address.region == WOLF_NOWHERE)
        wolf_fault(lowering, WOLF_FAULT_NO_VARIABLE, "%d is not the address of a variable", number);
    else if (address.region == WOLF_CSELF && owner == WOLF_NONE)
        wolf_warn(lowering, "wolf-cself-in-map", "a map event has no CSelf; use its Self variables");
    return variable;
}

/* ---- Guessing where pointers point ---- */

/* A CSelf is told apart by its event. */
static int32_t *guess_for(WolfLowering *lowering, int32_t event, int32_t pointer, bool add)
{
    int32_t key[] = {wolf_address(pointer).region == WOLF_CSELF ? event : WOLF_NONE, pointer};
    MapEntry *entry = add ? map_add(lowering->project->heap, &lowering->guesses, MAP_KEY(key), NULL)
                          : map_find(&lowering->guesses, MAP_KEY(key));
    if (entry && !entry->pointer)
        entry->pointer = HEAP_NEW(lowering->project->heap, int32_t);
    return entry ? entry->pointer : NULL;
}

static void guess_from(WolfLowering *lowering, int32_t event, const WolfCommand *command, uint32_t index)
{
    int32_t number = wolf_number(command, index);
    bool literal =
        wolf_is_literal(command, index) || wolf_bits(command, WOLF_NTH(WOLF_SUM_LITERAL, index - 1));
    const int32_t *copied = literal ? &number : guess_for(lowering, event, number, false);
    if (!copied || *copied < WOLF_AT_EVENT_SELF || wolf_address(*copied).region == WOLF_NOWHERE)
        return;
    lowering->last_guess = *copied;
    *guess_for(lowering, event, wolf_number(command, 0), true) = *copied;
}

void wolf_guess_pointers(WolfLowering *lowering)
{
    for (uint32_t i = 0; i < lowering->project->bodies.count; i++) {
        VECTOR_EACH (const WolfCommand, command, &lowering->project->bodies.items[i].script->commands) {
            if (command->code != WOLF_SET_NUMBER || wolf_bits(command, WOLF_SUM_OPERATOR) > WOLF_MINUS)
                continue;
            guess_from(lowering, (int32_t)i, command, 1);
            guess_from(lowering, (int32_t)i, command, 2);
        }
    }
}

WolfVariable wolf_variable(WolfLowering *lowering, uint32_t index, bool indirect)
{
    int32_t number = wolf_number(lowering->command, index);
    bool literal = wolf_is_literal(lowering->command, index);
    if (indirect && literal && wolf_address(number).region == WOLF_NOWHERE) {
        wolf_warn(lowering, "wolf-no-variable", "V[%d] points at no variable", number);
        return wolf_variable_through(lowering, ir_integer(number), 0);
    }
    if (!indirect || literal) {
        if (!indirect && literal && number >= WOLF_AT_EVENT_SELF)
            wolf_fault(lowering, WOLF_FAULT_NO_VARIABLE, "%d is a number, and a variable is wanted here",
                       number);
        return wolf_variable_at(lowering, number);
    }
    const int32_t *guess =
        guess_for(lowering, (int32_t)(lowering->body - lowering->project->bodies.items), number, false);
    return wolf_variable_through(lowering, wolf_operand(lowering, index),
                                 guess ? *guess : lowering->last_guess);
}

/* ---- Reading and writing ---- */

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
    if (field_of(lowering, variable))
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
    if (column.kind == IR_ABSENT && (variable->range.kind == IR_ABSENT || !ir_is_raw(value)))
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
    TO_READ_TEXT, /* of a cell whose kind is not known */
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

IrOperand wolf_read_string(WolfLowering *lowering, const WolfVariable *variable)
{
    /* Without a schema, a cell that was never written is whatever its reader wants. */
    if (variable->storage == WOLF_IN_DATABASE && !variable->is_text && !variable->is_number) {
        IrOperand text = ir_new_reference(lowering->builder);
        reach(lowering, variable, text, TO_READ_TEXT);
        return text;
    }
    IrOperand value = wolf_read_value(lowering, variable);
    return variable->is_text ? value : wolf_as_string(lowering, value);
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

IrOperand wolf_as_number(WolfLowering *lowering, IrOperand value)
{
    return ir_is_raw(value) ? value : NUMBER_FROM("number", value);
}

/* Slots only ever hold strings. Joining one string alone costs no copy. */
IrOperand wolf_as_string(WolfLowering *lowering, IrOperand value)
{
    if (value.kind == IR_TEXT || value.kind == IR_SLOT)
        return value;
    IrOperand text = ir_new_reference(lowering->builder);
    EMIT(IR_JOIN, text, value);
    return text;
}

/* Where each variable is kept. */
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
    variable.range_is_text = near.region == WOLF_STRING;
    if (near.region == WOLF_VARIABLE || near.region == WOLF_STRING) {
        variable.range = ir_range(bank_of(lowering, near, MOST_IN_A_BANK));
        variable.base = guess - near.item;
    } else if (owner != WOLF_NONE) {
        variable.range = ir_range(lowering->locals[owner]);
        variable.base = guess - near.item + WOLF_FIRST_LOCAL;
    }
    return variable;
}

const WolfField *wolf_field_of(const WolfLowering *lowering, const WolfVariable *variable)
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
    const WolfField *field = wolf_field_of(lowering, &variable);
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

/* SN:M and SN:V. An array is a table, which one directory for each type finds by id. Whatever that misses
 * (a distant id, an index from the end, a fault) goes to a built-in. */
#include "frontend/erm/lower/lower.h"

typedef struct Item {
    IrOperand id, index;
    bool is_text;
    bool lenient; /* SN:M takes a number as a string's address; SN:V does not */
} Item;

static IrOperand table_of(ErmLowering *lowering, const Item *item)
{
    ErmStore directory = item->is_text ? ERM_STORE_TEXT_ARRAYS : ERM_STORE_INTEGER_ARRAYS;
    return erm_binary(lowering, IR_TABLE_FIND, erm_store_item(lowering, directory, 0), item->id);
}

static IrOperand index_in(ErmLowering *lowering, IrOperand table, IrOperand index)
{
    if (index.kind != IR_INTEGER || index.value >= 0)
        return index;
    IrOperand length = erm_raw(lowering);
    ERM_EMIT(lowering, IR_TABLE_LENGTH, length, table);
    return erm_binary(lowering, IR_ADD, length, index);
}

static IrOperand load_item(ErmLowering *lowering, const Item *item)
{
    IrOperand value = erm_register_for(lowering, item->is_text ? ERM_TEXT : ERM_INTEGER);
    IrOperand table = table_of(lowering, item);
    IrOperand missed = erm_label(lowering);
    IrOperand done = erm_label(lowering);
    ERM_EMIT(lowering, IR_TABLE_LOAD, value, table, index_in(lowering, table, item->index), missed);
    erm_bind(lowering, done);
    erm_begin_cold(lowering, missed);
    ERM_EMIT(lowering, IR_MOVE, value,
             ERM_CHECKED(lowering, ERM_TEXT, "array_get", item->id, item->index, ir_integer(item->is_text)));
    erm_end_cold(lowering, done);
    return value;
}

static void store_item(ErmLowering *lowering, const Item *item, IrOperand value)
{
    IrOperand table = table_of(lowering, item);
    IrOperand missed = erm_label(lowering);
    IrOperand done = erm_label(lowering);
    ERM_EMIT(lowering, IR_TABLE_STORE, table, index_in(lowering, table, item->index), value, missed);
    erm_bind(lowering, done);
    erm_begin_cold(lowering, missed);
    ERM_CHECKED(lowering, ERM_TEXT, "array_set", item->id, item->index, ir_integer(item->is_text), value,
                ir_integer(item->lenient));
    erm_end_cold(lowering, done);
}

static void apply_item(ErmLowering *lowering, Item item, const ErmOperand *parameter, IrOperand value)
{
    item.is_text = erm_type_of(parameter) == ERM_TEXT;
    if (parameter->mode == ERM_SET) {
        store_item(lowering, &item, value);
        return;
    }
    IrOperand held = load_item(lowering, &item);
    if (erm_deliver(lowering, parameter, value, held))
        return;
    if (item.is_text)
        ERM_EMIT(lowering, IR_APPEND, held, value);
    else
        erm_modify(lowering, parameter->mode, held, held, value, parameter->position);
    store_item(lowering, &item, held);
}

/* Gives false after a fault. */
static bool need_integers(ErmLowering *lowering, const ErmCommand *command, uint32_t count, uint32_t plain)
{
    for (uint32_t i = 0; i < count && i < command->count; i++) {
        const ErmOperand *parameter = &command->parameters[i];
        if (erm_type_of(parameter) == ERM_TEXT || (i < plain && parameter->mode == ERM_GET)) {
            erm_integer(lowering, parameter);
            return false;
        }
    }
    return true;
}

void erm_lower_array_run(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 2, ERM_MOST_SERVICE_PARAMETERS) ||
        !need_integers(lowering, command, 2, 2))
        return;
    IrOperand values[ERM_MOST_SERVICE_PARAMETERS];
    erm_capture_parameters(lowering, command, false, values);
    IrOperand first = values[1];
    if (command->count != 3 && (first.kind != IR_INTEGER || first.value < 0)) {
        IrOperand from_end = erm_label(lowering);
        IrOperand done = erm_label(lowering);
        first = erm_raw(lowering);
        ERM_EMIT(lowering, IR_MOVE, first, values[1]);
        ERM_EMIT(lowering, IR_JUMP_LESS, first, ir_integer(0), from_end);
        erm_bind(lowering, done);
        erm_begin_cold(lowering, from_end);
        ERM_EMIT(lowering, IR_MOVE, first,
                 ERM_CHECKED(lowering, ERM_INTEGER, "array_index", values[0], first));
        erm_end_cold(lowering, done);
    }
    for (int32_t i = 2; i < command->count; i++) {
        Item item = {values[0], i == 2 ? first : erm_binary(lowering, IR_ADD, first, ir_integer(i - 2)),
                     .lenient = false};
        apply_item(lowering, item, &command->parameters[i], values[i]);
    }
}

/* An array of integers gives its count and type with no call. `lenient` makes the count of no array -1. */
static IrOperand fact_of(ErmLowering *lowering, IrOperand id, ErmArrayFact fact, bool lenient)
{
    if (fact != ERM_ARRAY_COUNT && fact != ERM_ARRAY_TYPE)
        return ERM_CHECKED(lowering, ERM_INTEGER, "array_fact", id, ir_integer(fact));
    IrOperand table = table_of(lowering, &(Item){.id = id});
    IrOperand value = erm_raw(lowering);
    IrOperand other = erm_label(lowering);
    IrOperand done = erm_label(lowering);
    ERM_EMIT(lowering, IR_JUMP_EQUAL, table, ir_integer(0), other);
    if (fact == ERM_ARRAY_COUNT)
        ERM_EMIT(lowering, IR_TABLE_LENGTH, value, table);
    else
        ERM_EMIT(lowering, IR_MOVE, value, ir_integer(0));
    erm_bind(lowering, done);
    erm_begin_cold(lowering, other);
    ERM_EMIT(lowering, IR_MOVE, value,
             lenient ? ERM_RAW(lowering, "array_size", id)
                     : ERM_CHECKED(lowering, ERM_INTEGER, "array_fact", id, ir_integer(fact)));
    erm_end_cold(lowering, done);
    return value;
}

static void lower_size(ErmLowering *lowering, const ErmOperand *parameter, IrOperand id, IrOperand value)
{
    if (parameter->mode == ERM_GET) {
        erm_assign(lowering, parameter, fact_of(lowering, id, ERM_ARRAY_COUNT, true));
        return;
    }
    if (erm_modifies(parameter->mode)) {
        IrOperand size = fact_of(lowering, id, ERM_ARRAY_COUNT, true);
        erm_modify(lowering, parameter->mode, size, size, value, parameter->position);
        value = size;
    }
    /* An array of integers grows by being written to. */
    IrOperand table = table_of(lowering, &(Item){.id = id});
    IrOperand length = erm_raw(lowering);
    IrOperand other = erm_label(lowering);
    IrOperand done = erm_label(lowering);
    ERM_EMIT(lowering, IR_JUMP_EQUAL, table, ir_integer(0), other);
    ERM_EMIT(lowering, IR_TABLE_LENGTH, length, table);
    ERM_EMIT(lowering, IR_JUMP_LESS_EQUAL, value, length, other);
    ERM_EMIT(lowering, IR_TABLE_SET, table, erm_binary(lowering, IR_SUBTRACT, value, ir_integer(1)),
             ir_integer(0));
    erm_bind(lowering, done);
    erm_begin_cold(lowering, other);
    ERM_CHECKED(lowering, ERM_TEXT, "array_resize", id, value);
    erm_end_cold(lowering, done);
}

static void lower_description(ErmLowering *lowering, const ErmCommand *command, const IrOperand *values)
{
    const ErmOperand *parameters = command->parameters;
    if (parameters[1].mode == ERM_GET || parameters[2].mode == ERM_GET || parameters[3].mode == ERM_GET) {
        for (uint32_t i = 1; i < command->count; i++)
            if (parameters[i].mode == ERM_GET)
                erm_assign(lowering, &parameters[i],
                           fact_of(lowering, values[0], (ErmArrayFact)(i - 1), false));
        return;
    }
    if (command->count == 5 && !erm_need_get(lowering, &parameters[4], ERM_INTEGER))
        return;
    lowering->usage->scoped |= values[3].kind != IR_INTEGER || values[3].value < 0;
    IrOperand id = erm_checked(lowering, ERM_INTEGER, "array_create", values, 4);
    erm_assign(lowering, command->count == 5 ? &parameters[4] : &(ErmOperand){ERM_V, .number = 1}, id);
}

void erm_lower_array(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 0, 5) ||
        !need_integers(lowering, command, command->count == 3 ? 2 : 5, 1))
        return;
    IrOperand values[ERM_MOST_SERVICE_PARAMETERS];
    erm_capture_parameters(lowering, command, false, values);
    const ErmOperand *parameters = command->parameters;
    if (command->count <= 1) {
        erm_checked(lowering, ERM_TEXT, "array_delete", values, command->count);
    } else if (command->count == 2) {
        lower_size(lowering, &parameters[1], values[0], values[1]);
    } else if (command->count > 3) {
        lower_description(lowering, command, values);
    } else if (parameters[1].mode != ERM_GET) {
        apply_item(lowering, (Item){values[0], values[1], .lenient = true}, &parameters[2], values[2]);
    } else if (need_integers(lowering, &(ErmCommand){.count = 1, .parameters = &parameters[2]}, 1, 1)) {
        erm_assign(lowering, &parameters[1],
                   ERM_CHECKED(lowering, ERM_INTEGER, "item_address", values[0], values[2]));
    }
}

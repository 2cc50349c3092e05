/* Chooses the instructions for ranges, tables, strings and the undo log. */
#include "vm/loader/emitter.h"
#include "vm/store/undo.h"

Shaped shaped_table(Emitter *emitter, IrOperand table)
{
    return table.kind == IR_TABLE ? shaped(emitter, table) : shaped_place(emitter, table);
}

static void emit_range_access(Emitter *emitter, bool loads, IrOperand value, const IrOperand *range)
{
    IrOperand first =
        ir_register(range->kind == IR_RAW_RANGE ? IR_CLASS_RAW : IR_CLASS_REFERENCE, range->index);
    int32_t count = range->value;
    if (range->kind == IR_STORE_RANGE) {
        const IrVariable *variable = &emitter->module->variables.items[range->index];
        first = (IrOperand){.kind = variable->kind == IR_VARIABLE_CELLS ? IR_CELL : IR_SLOT,
                            .index = range->index};
        count = (int32_t)variable->count;
    }
    Instruction *instruction;
    if (ir_is_raw(first) && ir_is_raw(value)) {
        Handler of_cells = loads ? HANDLER_LOAD_CELL_FF : HANDLER_STORE_CELL_FF;
        Handler of_registers = loads ? HANDLER_LOAD_REGISTER_FF : HANDLER_STORE_REGISTER_FF;
        Shaped x = shaped(emitter, value);
        Shaped index = shaped(emitter, range[1]);
        instruction = emit(emitter, variant2(first.kind == IR_CELL ? of_cells : of_registers, x, index));
        instruction->a = x.value;
        instruction->b = index.value;
        instruction->e = shaped(emitter, first).value;
        instruction->f = count;
    } else {
        instruction = emit(emitter, loads ? HANDLER_LOAD : HANDLER_STORE);
        instruction->second = general(emitter, value);
        instruction->d = count;
        set_list(emitter, (const IrOperand[]){first, range[1]}, 2);
    }
    instruction->c = range[2].value;
}

Instruction *emit_raw_item(Emitter *emitter, Handler first, IrOperand value, const IrOperand *place)
{
    Shaped table = shaped_table(emitter, place[0]);
    Shaped x = shaped(emitter, value);
    Shaped item = shaped(emitter, place[1]);
    Instruction *instruction = emit(emitter, variant3(first, x, table, item, SOURCE_SHAPES));
    instruction->a = x.value;
    instruction->b = table.value;
    instruction->c = item.value;
    return instruction;
}

Instruction *emit_item(Emitter *emitter, Handler first, const IrOperand *place)
{
    Shaped table = shaped_table(emitter, place[0]);
    Shaped item = shaped(emitter, place[1]);
    Instruction *instruction = emit(emitter, variant2(first, table, item));
    instruction->b = table.value;
    instruction->c = item.value;
    return instruction;
}

Instruction *emit_table_query(Emitter *emitter, Handler first, const IrOperand *operands)
{
    Shaped table = shaped_table(emitter, operands[1]);
    Shaped to = shaped(emitter, operands[0]);
    Instruction *instruction = emit(emitter, variant2(first, to, table));
    instruction->a = to.value;
    instruction->b = table.value;
    return instruction;
}

void emit_listed(Emitter *emitter, Handler handler, IrOperand second, const IrOperand *list, uint32_t count)
{
    emit(emitter, handler)->second = general(emitter, second);
    set_list(emitter, list, count);
}

static void emit_table_set(Emitter *emitter, const IrOperand *operands)
{
    IrOperand value = operands[2];
    if (ir_is_raw(value))
        emit_raw_item(emitter, HANDLER_TABLE_SET_RAW_FFF, value, operands);
    else if (is_last_use(value))
        emit_item(emitter, HANDLER_TABLE_SET_TAKING_FF, operands)->a = value.value * (int32_t)sizeof(Value);
    else
        emit_item(emitter, HANDLER_TABLE_SET_FF, operands)->first = general(emitter, value);
}

static void emit_bounded_item(Emitter *emitter, bool loads, IrOperand value, const IrOperand *place)
{
    if (ir_is_raw(value))
        emit_raw_item(emitter, loads ? HANDLER_TABLE_LOAD_RAW_FFF : HANDLER_TABLE_STORE_RAW_FFF, value,
                      place);
    else
        emit_item(emitter, loads ? HANDLER_TABLE_LOAD_FF : HANDLER_TABLE_STORE_FF, place)->first =
            general(emitter, value);
}

static Instruction *emit_unary(Emitter *emitter, Handler first, IrOperand raw)
{
    Shaped x = shaped(emitter, raw);
    Instruction *instruction = emit(emitter, (Handler)(first + x.shape));
    instruction->a = x.value;
    return instruction;
}

static void emit_undo_save(Emitter *emitter, IrOperand place)
{
    Instruction *instruction = emit(emitter, HANDLER_UNDO_SAVE);
    instruction->a = place.kind == IR_CELL ? UNDO_CELL : UNDO_SLOT;
    instruction->b = (int32_t)emitter->code->variables[place.index].first + place.value;
}

void select_data(Emitter *emitter)
{
    const IrInstruction *instruction = in_hand(emitter);
    const IrOperand *operands = instruction->operands;
    uint32_t count = instruction->operand_count;
    switch (instruction->operation) {
    case IR_LOAD:
        emit_range_access(emitter, true, operands[0], operands + 1);
        break;
    case IR_STORE:
        emit_range_access(emitter, false, operands[3], operands);
        break;
    case IR_TABLE_GET:
        if (ir_is_raw(operands[0]))
            emit_raw_item(emitter, HANDLER_TABLE_GET_RAW_FFF, operands[0], operands + 1);
        else
            emit_item(emitter, HANDLER_TABLE_GET_FF, operands + 1)->first = general(emitter, operands[0]);
        break;
    case IR_TABLE_GET_TEXT:
        emit_item(emitter, HANDLER_TABLE_GET_TEXT_FF, operands + 1)->first = general(emitter, operands[0]);
        break;
    case IR_TABLE_SET:
        emit_table_set(emitter, operands);
        break;
    case IR_TABLE_LOAD:
        emit_bounded_item(emitter, true, operands[0], operands + 1);
        break;
    case IR_TABLE_STORE:
        emit_bounded_item(emitter, false, operands[2], operands);
        break;
    case IR_TABLE_LENGTH:
        emit_table_query(emitter, HANDLER_TABLE_LENGTH_FF, operands);
        break;
    case IR_TABLE_FIND:
        emit_raw_item(emitter, HANDLER_TABLE_FIND_FFF, operands[0], operands + 1);
        break;
    case IR_TABLE_APPEND:
        emit_listed(emitter, HANDLER_TABLE_APPEND, ir_no_value(), operands, count);
        break;
    case IR_KEY_FIND:
    case IR_KEY_ADD:
    case IR_JOINED_KEY_FIND:
    case IR_JOINED_KEY_ADD:
        select_key(emitter);
        break;
    case IR_ITEM_LENGTH:
        emit_raw_item(emitter, HANDLER_ITEM_LENGTH_FFF, operands[0], operands + 1);
        break;
    case IR_TEXT_PART:
        select_text_part(emitter);
        break;
    case IR_JOIN:
        emit_listed(emitter, HANDLER_JOIN, operands[0], operands + 1, count - 1);
        break;
    case IR_APPEND:
        emit_listed(emitter, HANDLER_APPEND, operands[0], operands + 1, count - 1);
        break;
    case IR_TEXT_LENGTH:
        emit_reading(emitter, HANDLER_TEXT_LENGTH_FR, operands[0], operands[1]);
        break;
    case IR_TEXT_COMPARE:
        emit_listed(emitter, HANDLER_TEXT_COMPARE, operands[0], operands + 1, 2);
        break;
    case IR_UNDO_MARK:
        emit_unary(emitter, HANDLER_UNDO_MARK_F, operands[0]);
        break;
    case IR_UNDO_SAVE:
        emit_undo_save(emitter, operands[0]);
        break;
    case IR_UNDO_HIDE:
        emit_item(emitter, HANDLER_UNDO_HIDE_FF, operands);
        break;
    case IR_UNDO_REVEAL:
        emit(emitter, HANDLER_UNDO_REVEAL);
        break;
    default:
        emit_unary(emitter, HANDLER_UNDO_TO_F, operands[0]);
    }
    if (count && operands[count - 1].kind == IR_LABEL)
        emit_jump(emitter, operands[count - 1]);
}

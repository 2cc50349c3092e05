/* In a program made to be observed, each write is announced before it is made, so that a trace can follow
 * the writes. An operation that is not known here is announced by its effects alone, which is always right.
 */
#include "vm/loader/emitter.h"

static void announce_spot(Emitter *emitter, IrVariableKind kind, IrOperand first, IrOperand item)
{
    Instruction *instruction = emit(emitter, HANDLER_ANNOUNCE);
    instruction->a = kind == IR_VARIABLE_TABLE   ? IR_WRITES_TABLES
                     : kind == IR_VARIABLE_SLOTS ? IR_WRITES_SLOTS
                                                 : IR_WRITES_CELLS;
    instruction->b = (int32_t)kind;
    set_list(emitter, (const IrOperand[]){first, item}, 2);
}

/* Item `item` + `offset` of the operand's variable. */
static void announce_item(Emitter *emitter, IrOperand variable, IrOperand item, uint32_t offset)
{
    const StoreVariable *stored = &emitter->code->variables[variable.index];
    announce_spot(emitter, stored->kind, ir_integer((int32_t)(stored->first + offset)), item);
}

void announce_results(Emitter *emitter)
{
    const IrInstruction *instruction = in_hand(emitter);
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        IrOperand result = instruction->operands[i];
        if (result.kind == IR_CELL || result.kind == IR_SLOT)
            announce_item(emitter, result, ir_integer(result.value), 0);
    }
}

void announce_writes(Emitter *emitter)
{
    const IrInstruction *instruction = in_hand(emitter);
    const IrOperand *operands = instruction->operands;
    IrOperation operation = instruction->operation;
    /* A callee announces its own writes, and the results are stored after them. */
    if (ir_is_call(instruction))
        return;
    IrEffects effects = operation == IR_BUILTIN
                            ? emitter->code->builtins[operands[instruction->result_count].index]->effects
                            : ir_operations[operation].effects;
    /* A name means the outermost table, which hiding leaves as it is. */
    if (ir_is(operation, IR_IS_UNDO))
        effects &= (IrEffects)~IR_WRITES_TABLES;
    effects &= IR_WRITES_STORE | IR_USES_MODEL | IR_SUSPENDS | IR_CALLS_HOST;
    if (operation == IR_STORE && operands[0].kind == IR_STORE_RANGE)
        announce_item(emitter, operands[0], operands[1], 0 - (uint32_t)operands[2].value);
    else if (operation == IR_TABLE_SET || operation == IR_TABLE_STORE || operation == IR_TABLE_APPEND)
        announce_spot(emitter, IR_VARIABLE_TABLE, operands[0], operands[1]);
    else if (operation == IR_KEY_ADD || operation == IR_JOINED_KEY_ADD)
        announce_spot(emitter, IR_VARIABLE_TABLE, operands[1], ir_integer(-1));
    else if (effects && operation != IR_STORE)
        emit(emitter, HANDLER_ANNOUNCE)->a = effects;
    announce_results(emitter);
}

/* A register that has read a string goes on holding it. If that string is one that the program appends to,
 * the next append would have to copy it, and a loop would take quadratic time. So such a register is
 * emptied after its last use. */
#include "ir/passes/passes.h"

static bool is_variable(IrOperand operand)
{
    return operand.kind == IR_TABLE || operand.kind == IR_SLOT;
}

static bool reads_appended(const IrInstruction *instruction, const IrVariable *variables)
{
    IrOperation operation = instruction->operation;
    return (operation == IR_MOVE || operation == IR_TABLE_GET || operation == IR_TABLE_GET_TEXT) &&
           instruction->operands[0].kind == IR_REFERENCE && is_variable(instruction->operands[1]) &&
           variables[instruction->operands[1].index].appended;
}

/* The others take the register, or go elsewhere. */
static bool leaves_register_full(const IrInstruction *instruction)
{
    IrOperation operation = instruction->operation;
    return ir_is(operation, IR_IS_BUILTIN | IR_IS_TEXT | IR_IS_TABLE) && operation != IR_TABLE_SET &&
           !(ir_operations[operation].effects & IR_BRANCHES);
}

void pass_release_early(Pass *pass)
{
    const IrVariable *variables = pass->module->variables.items;
    const IrCode *code = &pass->function->code;
    uint32_t first = 0;
    while (first < code->count && !reads_appended(&code->items[first], variables))
        first++;
    if (first == code->count)
        return;
    bool *holds = HEAP_ARRAY(pass->scratch, bool, pass->function->registers[IR_CLASS_REFERENCE].count);
    Rewrite rewrite = rewrite_begin(pass);
    for (uint32_t i = 0; i < code->count; i++) {
        const IrInstruction *instruction = &code->items[i];
        rewrite.places[i] = rewrite.code.count;
        rewrite_add(&rewrite, *instruction);
        for (uint32_t j = 0; j < instruction->result_count; j++)
            if (instruction->operands[j].kind == IR_REFERENCE)
                holds[instruction->operands[j].value] = reads_appended(instruction, variables);
        IR_EACH_OPERAND (operand, instruction) {
            if (operand->kind == IR_REFERENCE && operand->index == IR_LAST_USE && holds[operand->value] &&
                leaves_register_full(instruction)) {
                const IrOperand operands[] = {ir_register(IR_CLASS_REFERENCE, (uint32_t)operand->value),
                                              ir_no_value()};
                rewrite_add(&rewrite, make_instruction(pass, instruction, IR_MOVE, operands, 2));
            }
        }
    }
    rewrite_finish(&rewrite);
}

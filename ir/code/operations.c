#include "ir/code/module.h"

const IrOperationInfo ir_operations[IR_OPERATION_COUNT] = {
#define X(name, operands, effect, meaning) {#name, operands, meaning, IR_EFFECT_##effect},
    IR_OPERATIONS(X)
#undef X
};

char ir_operand_letter(const IrInstruction *instruction, uint32_t operand)
{
    const char *letters = ir_operations[instruction->operation].operands;
    if (letters[0] == '[' && letters[1] == 'x') {
        if (operand < instruction->result_count)
            return 'x';
        operand -= instruction->result_count;
        letters += strlen("[x]");
    }
    for (; *letters && *letters != '['; letters++, operand--)
        if (operand == 0)
            return *letters;
    if (!*letters)
        return 0;
    return letters[letters[2] == ']' ? 1 : 1 + operand % 2];
}

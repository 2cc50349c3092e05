#include "ir/code/module.h"

const IrOperationInfo ir_operations[IR_OPERATION_COUNT] = {
#define X(name, number, operands, family, effects, meaning) \
    [number] = {#name, operands, meaning, IR_IS_##family, effects},
    IR_OPERATIONS(X)
#undef X
};

#define BOTH_WAYS(a, b) [IR_JUMP_##a] = IR_JUMP_##b, [IR_JUMP_##b] = IR_JUMP_##a

IrOperation ir_opposite_jump(IrOperation test)
{
    static const uint8_t opposites[IR_OPERATION_COUNT] = {
        BOTH_WAYS(EQUAL, NOT_EQUAL), BOTH_WAYS(LESS, GREATER_EQUAL),   BOTH_WAYS(GREATER, LESS_EQUAL),
        BOTH_WAYS(BELOW, NOT_BELOW), BOTH_WAYS(SAME_TEXT, OTHER_TEXT), BOTH_WAYS(KIND, OTHER_KIND)};
    return opposites[test];
}

IrOperation ir_mirrored_jump(IrOperation test)
{
    static const uint8_t mirrors[IR_OPERATION_COUNT] = {BOTH_WAYS(LESS, GREATER),
                                                        BOTH_WAYS(LESS_EQUAL, GREATER_EQUAL)};
    return mirrors[test] ? mirrors[test] : test;
}

IrOperation ir_jump_for(IrOperation comparison)
{
#define X(name) [IR_##name] = IR_JUMP_##name
    static const uint8_t tests[IR_OPERATION_COUNT] = {X(EQUAL),         X(NOT_EQUAL), X(LESS),
                                                      X(GREATER_EQUAL), X(GREATER),   X(LESS_EQUAL)};
#undef X
    return tests[comparison];
}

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

#include "frontend/cob/project/reading.h"

#include <math.h>

enum {
    DEEPEST_CONSTANT = 32
};

static bool is_arithmetic(const CobFile *file, CobOpcode opcode)
{
    switch (opcode) {
    case COB_ADD:
    case COB_SUBTRACT:
    case COB_MULTIPLY:
    case COB_DIVIDE:
    case COB_BIT_AND:
    case COB_BIT_OR:
    case COB_BIT_XOR:
        return true;
    default:
        return opcode == COB_MODULO && file->engine == COB_SPRING;
    }
}

CobConstant cob_constant_at(const CobFile *file, uint32_t start)
{
    CobConstant constant = {start, start + 1};
    for (uint32_t at = start + 1, depth = 1; at < file->code.count; at++) {
        CobOpcode opcode = file->code.items[at].opcode;
        if (opcode == COB_PUSH_CONSTANT && depth < DEEPEST_CONSTANT)
            depth++;
        else if (depth == 1 || !is_arithmetic(file, opcode))
            break;
        else if (--depth == 1)
            constant.end = at + 1;
    }
    return constant;
}

static int32_t wrap(int64_t value)
{
    return (int32_t)(uint32_t)value;
}

/* NAN for a division by zero, or for a number past all that wraps exactly. */
static double calculate_whole(CobOpcode opcode, double left, double right)
{
    if (!(fabs(left) < 0x1p53 && fabs(right) < 0x1p53))
        return NAN;
    int64_t a = wrap(llrint(left)), b = wrap(llrint(right));
    switch (opcode) {
    case COB_ADD:
        return wrap(a + b);
    case COB_SUBTRACT:
        return wrap(a - b);
    case COB_MULTIPLY:
        return wrap(a * b);
    case COB_BIT_AND:
        return wrap(a & b);
    case COB_BIT_OR:
        return wrap(a | b);
    case COB_BIT_XOR:
        return wrap(a ^ b);
    default:
        return b ? (double)wrap(opcode == COB_DIVIDE ? a / b : a % b) : (double)NAN;
    }
}

/* BARScriptCompiler leaves a quotient below 1 to the engine. */
static double calculate_real(CobOpcode opcode, double left, double right)
{
    if (opcode == COB_ADD || opcode == COB_SUBTRACT)
        return opcode == COB_ADD ? left + right : left - right;
    if (opcode == COB_MULTIPLY)
        return left * right;
    if (opcode == COB_DIVIDE && fabs(right) > 0 && fabs(left) >= fabs(right))
        return left / right;
    return calculate_whole(opcode, left, right);
}

static double operand_value(const CobInstruction *instruction, const BosReading *reading, bool real)
{
    const BosLiteral *literal = bos_literal_of(reading, instruction);
    if (!literal)
        return instruction->first;
    BosScale scale = reading->scales[literal->measure];
    return real ? bos_real_number(literal->number) * scale.numerator / scale.denominator
                : wrap(bos_scale_number(literal->number, scale));
}

static double evaluate(const CobFile *file, CobConstant constant, const BosReading *reading, bool real)
{
    double stack[DEEPEST_CONSTANT] = {0};
    uint32_t depth = 0;
    for (uint32_t at = constant.start; at < constant.end; at++) {
        const CobInstruction *instruction = &file->code.items[at];
        if (instruction->opcode == COB_PUSH_CONSTANT)
            stack[depth++] = operand_value(instruction, reading, real);
        else if (depth-- > 1)
            stack[depth - 1] = (real ? calculate_real : calculate_whole)(instruction->opcode,
                                                                         stack[depth - 1], stack[depth]);
    }
    return stack[0];
}

/* False where the engine is left to work it out. */
static bool fold_reals(const CobFile *file, CobConstant constant, const BosReading *reading, int32_t *value)
{
    if (!reading || !reading->folds_reals)
        return false;
    double real = evaluate(file, constant, reading, true);
    bool fits = fabs(real) <= INT32_MAX;
    *value = fits ? wrap(llrint(real)) : 0;
    return fits;
}

int32_t cob_constant_value(const CobFile *file, CobConstant constant, const BosReading *reading)
{
    if (constant.end == constant.start + 1)
        return (int32_t)operand_value(&file->code.items[constant.start], reading, false);
    int32_t value;
    if (fold_reals(file, constant, reading, &value))
        return value;
    double whole = evaluate(file, constant, reading, false);
    return isnan(whole) ? INT32_MIN : (int32_t)whole;
}

/* Replaces each constant expression with its value. */
static void fold_constants(CobFile *file, const BosReading *reading)
{
    CobInstruction *code = file->code.items;
    uint32_t *moved = HEAP_ARRAY(file->compilation->heap, uint32_t, (size_t)file->code.count + 1), kept = 0;
    for (uint32_t at = 0; at < file->code.count; kept++) {
        CobInstruction instruction = code[at];
        CobConstant constant = {at, at + 1};
        if (instruction.opcode == COB_PUSH_CONSTANT)
            constant = cob_constant_at(file, at);
        moved[at++] = kept;
        int32_t value;
        if (at < constant.end && fold_reals(file, constant, reading, &value)) {
            instruction = (CobInstruction){COB_PUSH_CONSTANT, value, 0, instruction.spot};
            at = constant.end;
        }
        code[kept] = instruction;
        while (at < constant.end)
            code[++kept] = code[at++];
    }
    moved[file->code.count] = kept;
    file->code.count = kept;
    VECTOR_EACH (CobInstruction, instruction, &file->code)
        if (cob_is_jump(instruction->opcode))
            instruction->first = (int32_t)moved[instruction->first];
    VECTOR_EACH (CobScript, script, &file->scripts) {
        script->start = moved[script->start];
        script->end = moved[script->end];
    }
}

void bos_apply_reading(CobFile *file, const BosReading *reading)
{
    if (reading->folds_reals)
        fold_constants(file, reading);
    VECTOR_EACH (CobInstruction, instruction, &file->code) {
        const BosLiteral *literal = bos_literal_of(reading, instruction);
        if (literal || instruction->second == BOS_DISPUTED)
            instruction->second = 0;
        if (!literal)
            continue;
        int64_t value = bos_scale_number(literal->number, reading->scales[literal->measure]);
        instruction->first = wrap(value);
        if (value != instruction->first && literal->measure != BOS_DECIMAL)
            cob_report(file, SEVERITY_WARNING, "cob-overflow", instruction->spot,
                       "this does not fit in 32 bits once it is scaled, and becomes %d", instruction->first);
    }
}

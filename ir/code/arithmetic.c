#include "ir/code/arithmetic.h"

bool ir_jump_taken(IrOperation jump, int32_t a, int32_t b)
{
    switch (jump) {
    case IR_JUMP_EQUAL:
        return a == b;
    case IR_JUMP_NOT_EQUAL:
        return a != b;
    case IR_JUMP_LESS:
        return a < b;
    case IR_JUMP_GREATER_EQUAL:
        return a >= b;
    case IR_JUMP_GREATER:
        return a > b;
    case IR_JUMP_LESS_EQUAL:
        return a <= b;
    case IR_JUMP_BELOW:
        return (uint32_t)a < (uint32_t)b;
    default:
        return (uint32_t)a >= (uint32_t)b;
    }
}

static int32_t evaluate_float(IrOperation operation, const int32_t *sources)
{
    if (operation == IR_INTEGER_TO_FLOAT)
        return float_to_bits((float)sources[0]);
    float a = float_from_bits(sources[0]);
    if (operation == IR_FLOAT_TO_INTEGER)
        return truncate_float(a);
    float b = float_from_bits(sources[1]);
    switch (operation) {
    case IR_FLOAT_ADD:
        return float_to_bits(a + b);
    case IR_FLOAT_SUBTRACT:
        return float_to_bits(a - b);
    case IR_FLOAT_MULTIPLY:
        return float_to_bits(a * b);
    case IR_FLOAT_DIVIDE:
        return float_to_bits(a / b);
    case IR_FINITE_ADD:
        return finite_bits(a + b, sources[2]);
    case IR_FINITE_SUBTRACT:
        return finite_bits(a - b, sources[2]);
    case IR_FINITE_MULTIPLY:
        return finite_bits(a * b, sources[2]);
    case IR_FINITE_DIVIDE:
        return finite_bits(a / b, sources[2]);
    default:
        return compare_floats(a, b);
    }
}

int32_t ir_evaluate(IrOperation operation, const int32_t *sources)
{
    if (ir_is(operation, IR_IS_FLOAT))
        return evaluate_float(operation, sources);
    int32_t a = sources[0];
    int32_t b = sources[1];
    switch (operation) {
    case IR_ADD:
        return wrapping_add(a, b);
    case IR_SUBTRACT:
        return wrapping_subtract(a, b);
    case IR_MULTIPLY:
        return wrapping_multiply(a, b);
    case IR_DIVIDE:
        return wrapping_divide(a, b);
    case IR_REMAINDER:
        return wrapping_remainder(a, b);
    case IR_AND:
        return a & b;
    case IR_OR:
        return a | b;
    case IR_XOR:
        return a ^ b;
    case IR_SHIFT_LEFT:
        return (int32_t)((uint32_t)a << (b & 31));
    case IR_SHIFT_RIGHT:
        return a >> (b & 31);
    case IR_SHIFT_RIGHT_LOGICAL:
        return (int32_t)((uint32_t)a >> (b & 31));
    case IR_MINIMUM:
        return a < b ? a : b;
    case IR_MAXIMUM:
        return a > b ? a : b;
    case IR_ADD_CLAMPED:
        return clamp_wide((int64_t)a + b, sources[2]);
    case IR_SUBTRACT_CLAMPED:
        return clamp_wide((int64_t)a - b, sources[2]);
    case IR_MULTIPLY_CLAMPED:
        return clamp_wide((int64_t)a * b, sources[2]);
    case IR_SCALE_CLAMPED:
        return sources[2] ? clamp_wide((int64_t)a * b / sources[2], sources[3]) : 0;
    default:
        return ir_jump_taken(ir_jump_for(operation), a, b);
    }
}

/* What the arithmetic operations compute, for the folder, the VM and the built-ins alike. */
#ifndef MODVM_IR_CODE_ARITHMETIC_H
#define MODVM_IR_CODE_ARITHMETIC_H

#include "ir/code/operations.h"

#include <stdbool.h>
#include <string.h>

static inline int32_t wrapping_add(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

static inline int32_t wrapping_subtract(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

static inline int32_t wrapping_multiply(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a * (uint32_t)b);
}

/* The processor traps on the divisors 0 and -1; one test finds both. */
static inline int32_t wrapping_divide(int32_t a, int32_t b)
{
    return (uint32_t)b + 1 <= 1 ? wrapping_multiply(a, b) : a / b;
}

static inline int32_t wrapping_remainder(int32_t a, int32_t b)
{
    return (uint32_t)b + 1 <= 1 ? 0 : a % b;
}

static inline int32_t clamp_wide(int64_t value, int32_t limit)
{
    if (value > limit)
        return limit;
    return (int32_t)(value < -(int64_t)limit ? -(int64_t)limit : value);
}

static inline float float_from_bits(int32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Processors differ in the NaNs that they make, so there is only one. */
static inline int32_t float_to_bits(float value)
{
    int32_t bits = 0x7FC00000;
    if (!__builtin_isnan(value))
        memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A NaN gives 0, and an infinity the float `limit` with its sign. */
static inline int32_t finite_bits(float value, int32_t limit)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (__builtin_expect((bits & INT32_MAX) < 0x7F800000, 1))
        return bits;
    return __builtin_isnan(value) ? 0 : (bits & INT32_MIN) | (limit & INT32_MAX);
}

static inline int32_t compare_floats(float a, float b)
{
    return (a > b) - (a < b);
}

static inline int32_t truncate_float(float value)
{
    return value >= -2147483648.0F && value < 2147483648.0F ? (int32_t)value : INT32_MIN;
}

/* The result of an operation of IR_IS_ARITHMETIC. */
int32_t ir_evaluate(IrOperation operation, const int32_t *sources);
/* Whether a jump of IR_IS_INTEGER_TEST is taken. */
bool ir_jump_taken(IrOperation jump, int32_t a, int32_t b);

#endif

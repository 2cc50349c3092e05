/* Handlers for integer moves and arithmetic: a is the destination, b and c the sources. */
/* clang-format off */

#define MOVE(name, D, S) name##_##D##S: D(ip->a) = S(ip->b); NEXT();
EACH_DS(MOVE, MOVE)

#define MOVE_TWO(name, D, S, D2, S2) name##_##D##S##D2##S2: D(ip->a) = S(ip->b); D2(ip->c) = S2(ip->d); NEXT();
EACH_DSDS(MOVE_TWO, MOVE_TWO)

#define COMPUTE_ADD(x, y) wrapping_add(x, y)
#define COMPUTE_SUBTRACT(x, y) wrapping_subtract(x, y)
#define COMPUTE_MULTIPLY(x, y) wrapping_multiply(x, y)
#define COMPUTE_DIVIDE(x, y) wrapping_divide(x, y)
#define COMPUTE_REMAINDER(x, y) wrapping_remainder(x, y)
#define COMPUTE_AND(x, y) ((x) & (y))
#define COMPUTE_OR(x, y) ((x) | (y))
#define COMPUTE_XOR(x, y) ((x) ^ (y))
#define COMPUTE_SHIFT_LEFT(x, y) ((int32_t)((uint32_t)(x) << ((y) & 31)))
#define COMPUTE_SHIFT_RIGHT(x, y) ((x) >> ((y) & 31))
#define COMPUTE_SHIFT_RIGHT_LOGICAL(x, y) ((int32_t)((uint32_t)(x) >> ((y) & 31)))
#define COMPUTE_MINIMUM(x, y) ((x) < (y) ? (x) : (y))
#define COMPUTE_MAXIMUM(x, y) ((x) > (y) ? (x) : (y))
#define COMPUTE_EQUAL(x, y) ((x) == (y))
#define COMPUTE_NOT_EQUAL(x, y) ((x) != (y))
#define COMPUTE_LESS(x, y) ((x) < (y))
#define COMPUTE_GREATER_EQUAL(x, y) ((x) >= (y))
#define COMPUTE_GREATER(x, y) ((x) > (y))
#define COMPUTE_LESS_EQUAL(x, y) ((x) <= (y))
/* e is the limit. */
#define COMPUTE_ADD_CLAMPED(x, y) clamp_wide((int64_t)(x) + (y), ip->e)
#define COMPUTE_SUBTRACT_CLAMPED(x, y) clamp_wide((int64_t)(x) - (y), ip->e)
#define COMPUTE_MULTIPLY_CLAMPED(x, y) clamp_wide((int64_t)(x) * (y), ip->e)
#define COMPUTE_FINITE_ADD(x, y) finite_bits(float_from_bits(x) + float_from_bits(y), ip->e)
#define COMPUTE_FINITE_SUBTRACT(x, y) finite_bits(float_from_bits(x) - float_from_bits(y), ip->e)
#define COMPUTE_FINITE_MULTIPLY(x, y) finite_bits(float_from_bits(x) * float_from_bits(y), ip->e)
#define COMPUTE_FINITE_DIVIDE(x, y) finite_bits(float_from_bits(x) / float_from_bits(y), ip->e)
#define COMPUTE_FLOAT_COMPARE(x, y) compare_floats(float_from_bits(x), float_from_bits(y))
/* e is the factor. */
#define COMPUTE_MULTIPLY_ADD(x, y) wrapping_add(wrapping_multiply(x, ip->e), y)

#define BINARY(name, D, X, Y) name##_##D##X##Y: D(ip->a) = COMPUTE_##name(X(ip->b), Y(ip->c)); NEXT();
EACH_BINARY(EACH_DDS, BINARY)
EACH_DDS(BINARY, MULTIPLY_ADD)

/* A divisor of 2^c, with d = 2^c - 1. Adding d to a negative dividend makes the shift round toward zero. */
#define COMPUTE_DIVIDE_BY_SHIFT(x) (((x) + (((x) >> 31) & ip->d)) >> ip->c)
#define COMPUTE_REMAINDER_BY_MASK(x) ((((x) + (((x) >> 31) & ip->d)) & ip->d) - (((x) >> 31) & ip->d))
/* Another positive divisor, d, with wide = 2^c / d rounded up. */
#define COMPUTE_DIVIDE_BY_RECIPROCAL(x) ((int32_t)((x) * ip->wide >> ip->c) - ((x) >> 31))
#define COMPUTE_REMAINDER_BY_RECIPROCAL(x) ((x) - COMPUTE_DIVIDE_BY_RECIPROCAL(x) * ip->d)

#define UNARY(name, D, X) name##_##D##X: D(ip->a) = COMPUTE_##name(X(ip->b)); NEXT();
EACH_DD(UNARY, DIVIDE_BY_SHIFT)
EACH_DD(UNARY, REMAINDER_BY_MASK)
EACH_DD(UNARY, DIVIDE_BY_RECIPROCAL)
EACH_DD(UNARY, REMAINDER_BY_RECIPROCAL)

#define COMPUTE_INTEGER_TO_FLOAT(x) float_to_bits((float)(x))
#define COMPUTE_FLOAT_TO_INTEGER(x) truncate_float(float_from_bits(x))
EACH_DD(UNARY, INTEGER_TO_FLOAT)
EACH_DD(UNARY, FLOAT_TO_INTEGER)

/* The rare operations: second = operation d of the c sources in the list. */
EVALUATE: {
    int32_t sources[4] = {0};
    for (int32_t i = 0; i < ip->c; i++)
        sources[i] = FETCH_RAW(ip->list[i]);
    ASSIGN(ip->second, integer_value(ir_evaluate((IrOperation)ip->d, sources)));
    NEXT();
}

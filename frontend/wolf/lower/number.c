/* 変数操作, and tests of numbers.
 *
 * The engine has two ways to overflow. A plain command in a common event wraps at 32 bits; any other works
 * out the exact result and then holds it within a limit. Here a limit of WRAPS means the first. */
#include "frontend/wolf/lower/lower.h"

enum {
    WRAPS = 0,
    SMALL_LIMIT = 999999,
    LONGEST_UNROLLED = 16
};

/* The right side of an assignment. */
typedef struct Sum {
    IrOperand a, b;
    int32_t operation;
    bool real;
} Sum;

static void emit_clamp(WolfLowering *lowering, IrOperand result, IrOperand value, int32_t limit)
{
    if (limit != WRAPS && !(value.kind == IR_INTEGER && value.value >= -limit && value.value <= limit))
        EMIT(IR_ADD_CLAMPED, result, value, ir_integer(0), ir_integer(limit));
    else if (!ir_same(result, value))
        EMIT(IR_MOVE, result, value);
}

/* The engine divides by 1 in place of 0. */
static void emit_divide(WolfLowering *lowering, IrOperand result, IrOperand a, IrOperand b, int32_t limit)
{
    IrOperand by_zero = {0};
    if (wolf_is_constant(b, 0))
        b = ir_integer(1);
    if (b.kind != IR_INTEGER) {
        by_zero = ir_new_label(lowering->builder);
        EMIT(IR_JUMP_EQUAL, b, ir_integer(0), by_zero);
    }
    /* Halving any number brings it within the larger limit. */
    if (limit == WRAPS || (limit >= WOLF_SATURATION && b.kind == IR_INTEGER && b.value > 1))
        EMIT(IR_DIVIDE, result, a, b);
    else
        EMIT(IR_SCALE_CLAMPED, result, a, ir_integer(1), b, ir_integer(limit));
    if (by_zero.kind == IR_ABSENT)
        return;
    IrOperand back = wolf_begin_cold(lowering, by_zero);
    emit_clamp(lowering, result, a, limit);
    wolf_end_cold(lowering, back);
}

/* A negative count shifts to the right. */
static void emit_shift(WolfLowering *lowering, IrOperand result, IrOperand a, IrOperand b)
{
    IrBuilder *builder = lowering->builder;
    IrOperand left = ir_binary(builder, IR_SHIFT_LEFT, a, ir_binary(builder, IR_MAXIMUM, b, ir_integer(0)));
    IrOperand right =
        ir_binary(builder, IR_SUBTRACT, ir_integer(0), ir_binary(builder, IR_MINIMUM, b, ir_integer(0)));
    EMIT(IR_SHIFT_RIGHT, result, left, right);
}

static void emit_operation(WolfLowering *lowering, IrOperand result, Sum sum, int32_t limit)
{
    static const IrOperation plain[] = {
        [WOLF_PLUS] = IR_ADD,         [WOLF_MINUS] = IR_SUBTRACT, [WOLF_TIMES] = IR_MULTIPLY,
        [WOLF_MODULO] = IR_REMAINDER, [WOLF_BIT_AND] = IR_AND,    [WOLF_BIT_OR] = IR_OR,
        [WOLF_BIT_XOR] = IR_XOR};
    static const IrOperation clamped[] = {
        [WOLF_PLUS] = IR_ADD_CLAMPED, [WOLF_MINUS] = IR_SUBTRACT_CLAMPED, [WOLF_TIMES] = IR_MULTIPLY_CLAMPED};
    if (sum.operation <= WOLF_MINUS && wolf_is_constant(sum.b, 0)) {
        emit_clamp(lowering, result, sum.a, limit);
    } else if (sum.operation <= WOLF_TIMES && limit != WRAPS) {
        EMIT(clamped[sum.operation], result, sum.a, sum.b, ir_integer(limit));
    } else if (sum.operation == WOLF_OVER) {
        emit_divide(lowering, result, sum.a, sum.b, limit);
    } else {
        IrOperand exact = limit == WRAPS ? result : ir_new_raw(lowering->builder);
        if (sum.operation == WOLF_BETWEEN)
            wolf_builtin(lowering, exact, "random", IR_OPERANDS(sum.a, sum.b));
        else if (sum.operation == WOLF_SHIFT)
            emit_shift(lowering, exact, sum.a, sum.b);
        else
            EMIT(plain[sum.operation], exact, sum.a, sum.b);
        emit_clamp(lowering, result, exact, limit);
    }
}

static bool is_filler(Sum sum)
{
    return sum.operation <= WOLF_MINUS && wolf_is_constant(sum.b, 0);
}

/* Unless it wraps, a value too large for 32 bits comes out as the largest that fits. */
static IrOperand value_of(WolfLowering *lowering, Sum sum, int32_t limit)
{
    if (is_filler(sum))
        return sum.a;
    IrOperand value = ir_new_raw(lowering->builder);
    emit_operation(lowering, value, sum, limit == WRAPS || sum.operation > WOLF_OVER ? WRAPS : INT32_MAX);
    return value;
}

/* What needs more than 32 bits on the way, or a function of the C library. */
static void emit_calculation(WolfLowering *lowering, IrOperand result, int32_t assignment, IrOperand old,
                             Sum sum, int32_t limit)
{
    wolf_builtin(lowering, result, "calculate",
                 IR_OPERANDS(ir_integer(assignment), ir_integer(sum.operation), ir_integer(sum.real), old,
                             sum.a, sum.b, ir_integer(limit == WRAPS ? WOLF_SATURATION : limit)));
}

static void emit_compound(WolfLowering *lowering, IrOperand result, int32_t assignment, IrOperand old,
                          Sum sum, int32_t limit)
{
    IrOperand value = value_of(lowering, sum, limit);
    IrOperand too_large = {0};
    /* A product with such a value is past the limit anyway, but a sum may come back within it. */
    if (limit != WRAPS && !is_filler(sum) && sum.operation <= WOLF_TIMES &&
        assignment != WOLF_ASSIGN_MULTIPLY) {
        too_large = ir_new_label(lowering->builder);
        EMIT(IR_JUMP_EQUAL, value, ir_integer(INT32_MAX), too_large);
        EMIT(IR_JUMP_EQUAL, value, ir_integer(-INT32_MAX), too_large);
    }
    emit_operation(lowering, result, (Sum){old, value, assignment - WOLF_ASSIGN_ADD, false}, limit);
    if (too_large.kind == IR_ABSENT)
        return;
    IrOperand back = wolf_begin_cold(lowering, too_large);
    emit_calculation(lowering, result, assignment, old, sum, limit);
    wolf_end_cold(lowering, back);
}

/* With [実], a quotient keeps its fraction until the store. */
static void emit_real(WolfLowering *lowering, IrOperand result, int32_t assignment, IrOperand old, Sum sum,
                      int32_t limit)
{
    if (assignment != WOLF_ASSIGN_MULTIPLY) {
        emit_calculation(lowering, result, assignment, old, sum, limit);
        return;
    }
    IrBuilder *builder = lowering->builder;
    IrOperand divisor = ir_binary(builder, IR_OR, sum.b, ir_binary(builder, IR_EQUAL, sum.b, ir_integer(0)));
    EMIT(IR_SCALE_CLAMPED, result, old, sum.a, divisor, ir_integer(limit));
}

static void emit_bound(WolfLowering *lowering, IrOperand result, int32_t assignment, IrOperand old,
                       IrOperand value, int32_t limit)
{
    IrOperand exact = limit == WRAPS ? result : ir_new_raw(lowering->builder);
    if (assignment == WOLF_ASSIGN_ABSOLUTE) {
        old = ir_new_raw(lowering->builder);
        emit_operation(lowering, old, (Sum){ir_integer(0), value, WOLF_MINUS, false}, limit);
    }
    EMIT(assignment == WOLF_ASSIGN_LOWER ? IR_MINIMUM : IR_MAXIMUM, exact, old, value);
    emit_clamp(lowering, result, exact, limit);
}

static void assign_sum(WolfLowering *lowering, const WolfVariable *target, int32_t assignment, Sum sum,
                       int32_t limit)
{
    bool uses_old = assignment >= WOLF_ASSIGN_ADD && assignment <= WOLF_ASSIGN_LOWER;
    IrOperand old = uses_old ? wolf_read_number(lowering, target) : ir_integer(0);
    IrOperand result = wolf_destination(lowering, target);
    if (assignment == WOLF_ASSIGN && is_filler(sum) && limit == WRAPS) {
        result = sum.a;
    } else if (assignment == WOLF_ASSIGN) {
        emit_operation(lowering, result, sum, limit);
    } else if (assignment >= WOLF_ASSIGN_ANGLE) {
        if (assignment != WOLF_ASSIGN_ANGLE && sum.operation > WOLF_OVER)
            sum = (Sum){value_of(lowering, sum, limit), ir_integer(0), WOLF_PLUS, false};
        emit_calculation(lowering, result, assignment, old, sum, limit);
    } else if (assignment >= WOLF_ASSIGN_RAISE) {
        emit_bound(lowering, result, assignment, old, value_of(lowering, sum, limit), limit);
    } else if (sum.real && sum.operation == WOLF_OVER) {
        emit_real(lowering, result, assignment, old, sum, limit);
    } else {
        emit_compound(lowering, result, assignment, old, sum, limit);
    }
    wolf_write(lowering, target, result);
}

void wolf_assign(WolfLowering *lowering, const WolfVariable *target, int32_t assignment, IrOperand value,
                 int32_t limit)
{
    if (assignment > WOLF_ASSIGN_ABSOLUTE)
        wolf_fault(lowering, WOLF_FAULT_UNSUPPORTED,
                   "this command has an operator, number %d, that is not supported", assignment);
    else
        assign_sum(lowering, target, assignment, (Sum){value, ir_integer(0), WOLF_PLUS, false},
                   assignment == WOLF_ASSIGN && limit == WOLF_SATURATION ? WRAPS : limit);
}

static bool is_plain(const WolfCommand *command, uint32_t index)
{
    WolfAddress address = wolf_address(wolf_number(command, index));
    if (wolf_is_literal(command, index))
        return wolf_number(command, index) < WOLF_AT_EVENT_SELF;
    return address.region >= WOLF_EVENT_SELF && address.region <= WOLF_VARIABLE &&
           !wolf_address_is_text(address);
}

static int32_t limit_of(const WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    if (BITS(WOLF_SUM_LIMITED))
        return SMALL_LIMIT;
    bool wraps = lowering->body->event && !BITS(WOLF_SUM_OPTIONS) && !BITS(WOLF_SUM_RANGE) &&
                 is_plain(command, 0) && is_plain(command, 1) && is_plain(command, 2);
    return wraps ? WRAPS : WOLF_SATURATION;
}

static IrOperand source(WolfLowering *lowering, uint32_t index)
{
    bool literal = BITS(WOLF_NTH(WOLF_SUM_LITERAL, index - 1));
    int32_t number = wolf_number(lowering->command, index);
    if (!BITS(WOLF_NTH(WOLF_SUM_INDIRECT, index)))
        return literal ? ir_integer(number) : wolf_operand(lowering, index);
    WolfVariable variable =
        literal ? wolf_variable_at(lowering, number) : wolf_variable(lowering, index, true);
    return wolf_read_number(lowering, &variable);
}

static void assign_to(WolfLowering *lowering, WolfVariable target)
{
    Sum sum = {.a = source(lowering, 1), .operation = BITS(WOLF_SUM_OPERATOR), .real = BITS(WOLF_SUM_REAL)};
    sum.b = source(lowering, 2);
    assign_sum(lowering, &target, BITS(WOLF_SUM_ASSIGNMENT), sum, limit_of(lowering));
}

/* The variable at an address, or with V[…], the one that it points at. */
static WolfVariable maybe_through(WolfLowering *lowering, WolfVariable variable)
{
    if (!BITS(WOLF_SUM_INDIRECT))
        return variable;
    return wolf_variable_through(lowering, wolf_read_number(lowering, &variable), lowering->last_guess);
}

static void assign_in_loop(WolfLowering *lowering, int32_t first, int32_t last)
{
    IrOperand address = ir_new_raw(lowering->builder);
    IrOperand top = ir_new_label(lowering->builder);
    EMIT(IR_MOVE, address, ir_integer(first));
    ir_bind(lowering->builder, top);
    /* Each turn is paid for, or a frame's limit would let a runaway loop of these go on for hours. */
    ir_command(lowering->builder, lowering->command->position);
    assign_to(lowering, maybe_through(lowering, wolf_variable_through(lowering, address, first)));
    EMIT(IR_ADD, address, address, ir_integer(1));
    EMIT(IR_JUMP_LESS_EQUAL, address, ir_integer(last), top);
}

/* The strings among a run of CSelf are passed over. */
static void assign_to_range(WolfLowering *lowering)
{
    int32_t first = wolf_number(lowering->command, 0);
    int32_t further = wolf_number(lowering->command, 4);
    WolfRegion region = wolf_address(first).region;
    if (further < 0 || further >= WOLF_BANK_SIZE || region == WOLF_NOWHERE ||
        wolf_address(first + further).region != region) {
        wolf_fault(lowering, WOLF_FAULT_RANGE, "a range must rise through variables of one kind");
        return;
    }
    int32_t last = first + further;
    for (; first <= last; first++) {
        WolfAddress address = wolf_address(first);
        bool past_strings =
            (region != WOLF_CSELF && region != WOLF_EVENT_CSELF) || address.item >= WOLF_FIRST_LOCAL;
        if (last - first >= LONGEST_UNROLLED && past_strings) {
            assign_in_loop(lowering, first, last);
            return;
        }
        if (past_strings || !wolf_address_is_text(address))
            assign_to(lowering, maybe_through(lowering, wolf_variable_at(lowering, first)));
    }
}

void wolf_lower_set_number(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    int32_t assignment = BITS(WOLF_SUM_ASSIGNMENT);
    if (assignment >= WOLF_ASSIGNMENT_COUNT ||
        (BITS(WOLF_SUM_OPERATOR) >= WOLF_OPERATOR_COUNT && assignment != WOLF_ASSIGN_ANGLE)) {
        wolf_fault(lowering, WOLF_FAULT_UNSUPPORTED,
                   "this 変数操作 has an operator that is not supported (flags %d)", wolf_number(command, 3));
    } else if (wolf_number(command, 0) == WOLF_AT_CHANGEABLE && command->number_count >= 7) {
        IrOperand cell[3];
        for (uint32_t level = 0; level < 3; level++)
            cell[level] = wolf_operand(lowering, 4 + level);
        assign_to(lowering, maybe_through(lowering, wolf_variable_in_cell(lowering, WOLF_CHANGEABLE, cell)));
    } else if (BITS(WOLF_SUM_RANGE)) {
        assign_to_range(lowering);
    } else {
        assign_to(lowering, wolf_variable(lowering, 0, BITS(WOLF_SUM_INDIRECT)));
    }
}

void wolf_lower_number_test(WolfLowering *lowering, uint32_t test, IrOperand otherwise)
{
    static const IrOperation fails[] = {IR_JUMP_LESS_EQUAL, IR_JUMP_LESS,          IR_JUMP_NOT_EQUAL,
                                        IR_JUMP_GREATER,    IR_JUMP_GREATER_EQUAL, IR_JUMP_EQUAL,
                                        IR_JUMP_NOT_EQUAL};
    int32_t flags = wolf_number(lowering->command, 3 + 3 * test);
    int32_t kind = wolf_unpack(flags, WOLF_IF_NUMBER_TEST);
    if (kind >= WOLF_TEST_COUNT) {
        wolf_fault(lowering, WOLF_FAULT_UNSUPPORTED,
                   "this branch has a comparison, number %d, that is not supported", kind);
        return;
    }
    IrOperand a = wolf_operand(lowering, 1 + 3 * test);
    IrOperand b = wolf_unpack(flags, WOLF_IF_NUMBER_LITERAL)
                      ? ir_integer(wolf_number(lowering->command, 2 + 3 * test))
                      : wolf_operand(lowering, 2 + 3 * test);
    EMIT(fails[kind], kind == WOLF_HAS_BITS ? ir_binary(lowering->builder, IR_AND, a, b) : a, b, otherwise);
}

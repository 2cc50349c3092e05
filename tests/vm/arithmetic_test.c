#include "ir/code/arithmetic.h"
#include "tests/vm/rig.h"

Test(arithmetic, edge_cases_have_the_documented_values)
{
    const struct {
        IrOperation operation;
        int32_t sources[4], expected;
    } cases[] = {
        {IR_ADD, {INT32_MAX, 1}, INT32_MIN},
        {IR_MULTIPLY, {65536, 65537}, 65536},
        {IR_DIVIDE, {-7, 2}, -3},
        {IR_DIVIDE, {7, 0}, 0},
        {IR_DIVIDE, {INT32_MIN, -1}, INT32_MIN},
        {IR_REMAINDER, {-7, 2}, -1},
        {IR_REMAINDER, {INT32_MIN, -1}, 0},
        {IR_SHIFT_LEFT, {1, 33}, 2},
        {IR_SHIFT_RIGHT, {-8, 1}, -4},
        {IR_SHIFT_RIGHT_LOGICAL, {-1, 28}, 15},
        {IR_ADD_CLAMPED, {INT32_MAX, INT32_MAX, 2000000000}, 2000000000},
        {IR_MULTIPLY_CLAMPED, {-100000, 100000, 999999}, -999999},
        {IR_SCALE_CLAMPED, {100000, 115, 100, INT32_MAX}, 115000},
        {IR_SCALE_CLAMPED, {INT32_MIN, INT32_MIN, -1, 5}, -5},
        {IR_INTEGER_TO_FLOAT, {3}, 0x40400000},
        {IR_FLOAT_DIVIDE, {0x40400000, 0x40000000}, 0x3FC00000},
        {IR_FLOAT_DIVIDE, {0, 0}, 0x7FC00000},
        {IR_FINITE_DIVIDE, {0x40400000, 0x40000000, 0x7F000000}, 0x3FC00000},
        {IR_FINITE_DIVIDE, {0, 0, 0x7F000000}, 0},
        {IR_FINITE_MULTIPLY, {0x7F000000, 0x7F000000, 0x7E000000}, 0x7E000000},
        {IR_FINITE_SUBTRACT, {0, 0x7F800000, 0x7E000000}, INT32_MIN + 0x7E000000},
        {IR_FLOAT_TO_INTEGER, {0x3FC00000}, 1},
        {IR_FLOAT_TO_INTEGER, {0x7FC00000}, INT32_MIN},
        {IR_FLOAT_COMPARE, {0x3FC00000, 0x40000000}, -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(ir_evaluate(cases[i].operation, cases[i].sources), cases[i].expected, "case %zu", i);
}

static const int32_t samples[] = {0,       1,        -1,      2,         3,         -3,
                                  7,       8,        -8,      31,        33,        641,
                                  1000003, -1000003, 1 << 30, INT32_MAX, INT32_MIN, INT32_MIN + 1};

/* The value in a register, a cell or the instruction itself. */
static IrOperand in_shape(Rig *rig, uint32_t shape, uint32_t which, int32_t value)
{
    if (shape == 2)
        return ir_integer(value);
    IrOperand place = shape ? ir_item(ir_variable(rig->module, SLICE("cells"), IR_VARIABLE_CELLS, 3), which)
                            : ir_register(IR_CLASS_RAW, which);
    IR_EMIT(&rig->builder, IR_MOVE, place, ir_integer(value));
    return place;
}

/* Calls `emit` for each pair of samples in each mix of shapes; it notes a result and returns the right one.
 */
static void try_every_shape(IrOperation operation,
                            int32_t (*emit)(Rig *, IrOperation, const IrOperand *, const int32_t *))
{
    Rig rig = rig_begin();
    Buffer expected = {0};
    rig_define(&rig, "main", (Signature){.raw_parameters = 3});
    for (uint32_t shapes = 0; shapes < 18; shapes++) {
        for (size_t pair = 0; pair < COUNT_OF(samples) * COUNT_OF(samples); pair++) {
            const int32_t values[] = {samples[pair / COUNT_OF(samples)], samples[pair % COUNT_OF(samples)],
                                      999999, 0};
            IrOperand operands[3];
            operands[0] = in_shape(&rig, shapes / 9, 0, 5);
            operands[1] = in_shape(&rig, shapes / 3 % 3, 1, values[0]);
            operands[2] = in_shape(&rig, shapes % 3, 2, values[1]);
            buffer_format(rig.heap, &expected, expected.count ? " %d" : "%d",
                          emit(&rig, operation, operands, values));
        }
    }
    ir_end(&rig.builder);
    Model *model = rig_load(&rig, false);
    cr_expect_eq(task_run(rig_start(model, "main", NULL, 0), UINT64_MAX), TASK_FINISHED);
    cr_expect(strcmp(rig_notes(model), buffer_finish(rig.heap, &expected).bytes) == 0, "%s",
              ir_operations[operation].name);
    rig_end(&rig);
}

static int32_t emit_binary(Rig *rig, IrOperation operation, const IrOperand *operands, const int32_t *values)
{
    ir_emit(&rig->builder, operation,
            (IrOperand[]){operands[0], operands[1], operands[2], ir_integer(values[2])},
            strlen(ir_operations[operation].operands));
    RIG_NOTE(rig, operands[0]);
    return ir_evaluate(operation, values);
}

static int32_t emit_test(Rig *rig, IrOperation operation, const IrOperand *operands, const int32_t *values)
{
    IrOperand taken = ir_new_label(&rig->builder);
    IR_EMIT(&rig->builder, operation, operands[1], operands[2], taken);
    IR_EMIT(&rig->builder, IR_MOVE, operands[0], ir_integer(0));
    ir_bind(&rig->builder, taken);
    RIG_NOTE(rig, operands[0]);
    return ir_jump_taken(operation, values[0], values[1]) ? 5 : 0;
}

Test(arithmetic, every_handler_agrees_with_the_folder)
{
    for (int operation = 0; operation < IR_OPERATION_COUNT; operation++)
        if (ir_is(operation, IR_IS_ARITHMETIC) && operation != IR_SCALE_CLAMPED)
            try_every_shape(operation, emit_binary);
        else if (ir_is(operation, IR_IS_INTEGER_TEST))
            try_every_shape(operation, emit_test);
}

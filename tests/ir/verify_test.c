#include "ir/code/image.h"
#include "ir/code/print.h"
#include "ir/code/verify.h"
#include "tests/ir/generate.h"
#include "tests/support/command.h"

static void expect_refusal(Rig *rig, const char *reason)
{
    const char *fault = ir_verify(rig->module);
    cr_assert_not_null(fault, "accepted, where it should say: %s", reason);
    EXPECT_HOLDS(fault, reason);
    rig_end(rig);
}

static void expect_bad_instruction(IrOperation operation, const IrOperand *operands, size_t count,
                                   const char *reason)
{
    Rig rig = rig_begin();
    ir_variable(rig.module, SLICE("cells"), IR_VARIABLE_CELLS, 2);
    rig_define(&rig, "main", (Signature){.raw_parameters = 1, .reference_parameters = 1});
    ir_emit(&rig.builder, operation, operands, count);
    ir_end(&rig.builder);
    expect_refusal(&rig, reason);
}

Test(verifier, refuses_operands_that_reach_too_far_or_are_of_the_wrong_kind)
{
    IrOperand raw = ir_register(IR_CLASS_RAW, 0);
    IrOperand reference = ir_register(IR_CLASS_REFERENCE, 0);
    expect_bad_instruction(IR_MOVE, IR_OPERANDS(ir_register(IR_CLASS_RAW, 1), raw),
                           "operand 1 out of bounds");
    expect_bad_instruction(IR_MOVE, IR_OPERANDS(raw, {IR_CELL, 0, 2}), "operand 2 out of bounds");
    expect_bad_instruction(IR_MOVE, IR_OPERANDS(raw, {IR_CELL, 0, -1}), "operand 2 out of bounds");
    expect_bad_instruction(IR_MOVE, IR_OPERANDS(raw, {IR_SLOT, 0, 0}), "operand 2 out of bounds");
    expect_bad_instruction(IR_MOVE, IR_OPERANDS(raw, {IR_TEXT, 0, 0}), "operand 2 out of bounds");
    expect_bad_instruction(IR_MOVE, IR_OPERANDS(ir_integer(1), raw), "wrong kind of operand 1");
    expect_bad_instruction(IR_ADD, IR_OPERANDS(raw, raw, reference), "wrong kind of operand 3");
    expect_bad_instruction(IR_ADD, IR_OPERANDS(raw, raw), "wrong number of operands");
    expect_bad_instruction(IR_RETURN, IR_OPERANDS(raw), "does not match the function's results");
    expect_bad_instruction(IR_CALL, IR_OPERANDS({IR_FUNCTION, 0, 0}, raw),
                           "does not match the function's signature");
    expect_bad_instruction(IR_CALL, IR_OPERANDS({IR_FUNCTION, 0, 0}, reference, raw),
                           "a raw one after a reference");
}

Test(verifier, refuses_a_range_beyond_the_addressable_registers)
{
    Rig rig = rig_begin();
    rig_define(&rig, "main", (Signature){.raw_parameters = 4});
    IrOperand end = ir_new_label(&rig.builder);
    IR_EMIT(&rig.builder, IR_STORE, ir_register_range(IR_CLASS_RAW, 0, 4), ir_integer(0), ir_integer(0),
            ir_integer(1), end);
    ir_bind(&rig.builder, end);
    ir_end(&rig.builder);
    expect_refusal(&rig, "operand 1 out of bounds");
}

Test(verifier, refuses_a_loop_that_costs_no_fuel)
{
    Rig rig = rig_begin();
    IrOperand function = rig_define(&rig, "main", (Signature){0});
    IrOperand top = ir_new_label(&rig.builder);
    ir_command(&rig.builder, NO_POSITION);
    ir_bind(&rig.builder, top);
    IR_EMIT(&rig.builder, IR_JUMP, top);
    ir_end(&rig.builder);
    cr_assert_null(ir_verify(rig.module));
    VECTOR_LAST(&ir_function(rig.module, function)->code).jump_weight = 0;
    expect_refusal(&rig, "without spending fuel");
}

Test(verifier, refuses_a_function_with_no_end)
{
    Rig rig = rig_begin();
    rig_declare(&rig, "main", (Signature){0});
    expect_refusal(&rig, "runs off its end");
}

typedef struct Trial {
    Rig *rig;
    Slice image;
    bool accepted;
} Trial;

static void load_and_run(void *context)
{
    Trial *trial = context;
    IrModule *module = ir_open_image(trial->rig->heap, trial->image);
    if (!module || module->functions.count == 0)
        return;
    Program *program = program_create(trial->rig->heap, OPTIMISE_ALWAYS, false);
    program_add_builtins(program, program_group(program, module->dialect), rig_builtins);
    if (program_add_module(program, module))
        return;
    trial->accepted = !program_print(trial->rig->heap, &(Buffer){0}, program);
    Model model = {.heap = trial->rig->heap, .vm = vm_create(trial->rig->heap, program)};
    model.vm->models[0] = &model;
    vm_set_fuel(model.vm, 20000);
    Task *task = task_create(model.vm, program->routines.items[1], NULL, 0);
    while (task_run(task, UINT64_MAX) == TASK_WAITING)
        continue;
    task_destroy(task);
}

/* The sanitizers are the judge of what those that are accepted then do. */
Test(verifier, damaged_images_are_refused_or_run_safely)
{
    uint32_t accepted = 0;
    uint32_t trials = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        Rig rig = rig_begin();
        generate_program(&rig, seed);
        Writer writer = {.heap = rig.heap};
        buffer_append(rig.heap, &writer.buffer, ir_write_image(rig.heap, rig.module));
        for (uint32_t at = (uint32_t)seed; at < writer.buffer.count; at += 7, trials++) {
            Rig sandbox = {.heap = heap_create(NULL, NULL, 8 << 20)};
            Trial trial = {&sandbox, buffer_slice(&writer.buffer), false};
            char flipped = (char)(1 << at % 7);
            writer.buffer.items[at] = (char)(writer.buffer.items[at] ^ flipped);
            heap_protect(sandbox.heap, load_and_run, &trial);
            writer.buffer.items[at] = (char)(writer.buffer.items[at] ^ flipped);
            accepted += trial.accepted;
            rig_end(&sandbox);
        }
        rig_end(&rig);
    }
    cr_expect(accepted > trials / 10 && accepted < trials * 9 / 10, "%u of %u", accepted, trials);
}

Test(operations, the_manual_has_the_current_table)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Buffer table = {0};
    ir_print_reference(heap, &table);
    const char *text = buffer_finish(heap, &table).bytes;
    cr_expect_not_null(slice_find(read_whole_file(heap, "docs/ir.md"), slice_of(text)),
                       "docs/ir.md should hold:\n%s", text);
    heap_destroy(heap);
}

Test(operations, released_numbers_never_change)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Buffer names = {0};
    for (int number = 0; number < 73; number++)
        buffer_format(heap, &names, "%s ", ir_operations[number].name);
    cr_expect_str_eq(
        buffer_finish(heap, &names).bytes,
        "NOTHING MOVE ADD SUBTRACT MULTIPLY DIVIDE REMAINDER AND OR XOR SHIFT_LEFT SHIFT_RIGHT "
        "SHIFT_RIGHT_LOGICAL MINIMUM MAXIMUM EQUAL NOT_EQUAL LESS GREATER_EQUAL GREATER LESS_EQUAL "
        "ADD_CLAMPED SUBTRACT_CLAMPED MULTIPLY_CLAMPED SCALE_CLAMPED FLOAT_ADD FLOAT_SUBTRACT FLOAT_MULTIPLY "
        "FLOAT_DIVIDE FLOAT_COMPARE INTEGER_TO_FLOAT FLOAT_TO_INTEGER JUMP JUMP_EQUAL JUMP_NOT_EQUAL "
        "JUMP_LESS JUMP_GREATER_EQUAL JUMP_GREATER JUMP_LESS_EQUAL JUMP_BELOW JUMP_NOT_BELOW JUMP_SAME_TEXT "
        "JUMP_OTHER_TEXT JUMP_KIND JUMP_OTHER_KIND SWITCH LOAD STORE TABLE_GET TABLE_GET_TEXT TABLE_SET "
        "TABLE_LOAD TABLE_STORE TABLE_LENGTH TABLE_FIND TABLE_APPEND KEY_FIND KEY_ADD JOIN APPEND "
        "TEXT_LENGTH TEXT_COMPARE CALL CALL_INDIRECT BUILTIN RETURN UNDO_MARK UNDO_SAVE UNDO_HIDE "
        "UNDO_REVEAL UNDO_TO UNWIND TRAP ");
    heap_destroy(heap);
}

/* Calls, suspension, fuel, unwinding and the undo log. */
#include "ir/code/image.h"
#include "tests/vm/rig.h"

#define TEXT(rig, literal) ir_text((rig).module, SLICE(literal))

Test(tasks, arguments_and_results_can_trade_places)
{
    Rig rig = rig_begin();
    IrOperand a = ir_register(IR_CLASS_RAW, 0);
    IrOperand b = ir_register(IR_CLASS_RAW, 1);
    IrOperand p = ir_register(IR_CLASS_REFERENCE, 0);
    IrOperand q = ir_register(IR_CLASS_REFERENCE, 1);
    IrOperand swap = rig_define(&rig, "swap", (Signature){2, 2, 2, 2});
    IR_EMIT(&rig.builder, IR_RETURN, b, a, q, p);
    ir_end(&rig.builder);
    rig_define(&rig, "main", (Signature){2, 2, 0, 0});
    ir_call(&rig.builder, swap, IR_OPERANDS(a, b, p, q),
            IR_OPERANDS(ir_integer(1), ir_integer(2), TEXT(rig, "x"), ir_no_value()));
    RIG_NOTE(&rig, a, b, p, q);
    rig_expect_notes(&rig, "2 1 - 'x'");
}

Test(tasks, switches_find_dense_sparse_and_text_keys)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    rig_define(&rig, "main", (Signature){0});
    const IrOperand keys[][3] = {{ir_integer(-1), ir_integer(1), ir_integer(0)},
                                 {ir_integer(INT32_MIN), ir_integer(95000), ir_integer(0)},
                                 {TEXT(rig, ""), TEXT(rig, "один"), TEXT(rig, "два")}};
    for (int i = 0; i < 9; i++) {
        const IrOperand *row = keys[i / 3];
        IrOperand subject = ir_is_raw(row[0]) ? ir_new_raw(builder) : ir_new_reference(builder);
        IrOperand labels[] = {ir_new_label(builder), ir_new_label(builder), ir_new_label(builder)};
        IR_EMIT(builder, IR_MOVE, subject, row[i % 3]);
        IR_EMIT(builder, IR_SWITCH, subject, labels[2], row[0], labels[0], row[1], labels[1], row[0],
                labels[2]);
        for (int label = 0; label < 3; label++) {
            ir_bind(builder, labels[label]);
            RIG_NOTE(&rig, ir_integer(label));
        }
    }
    rig_expect_notes(&rig, "0 1 2 1 2 2 0 1 2 1 2 2 0 1 2 1 2 2");
}

static void note_first_item(Rig *rig, IrOperand table)
{
    IrOperand item = ir_new_reference(&rig->builder);
    IR_EMIT(&rig->builder, IR_TABLE_GET, item, table, ir_integer(0));
    RIG_NOTE(rig, item);
}

Test(tasks, the_undo_log_hides_reveals_and_restores)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    IrOperand table = ir_variable(rig.module, SLICE("x"), IR_VARIABLE_TABLE, 1);
    IrOperand mark = ir_register(IR_CLASS_RAW, 0);
    rig_define(&rig, "main", (Signature){.raw_parameters = 1});
    IR_EMIT(builder, IR_TABLE_SET, table, ir_integer(0), TEXT(rig, "global"));
    IR_EMIT(builder, IR_UNDO_HIDE, table, ir_integer(0));
    note_first_item(&rig, table);
    IR_EMIT(builder, IR_TABLE_SET, table, ir_integer(0), TEXT(rig, "local"));
    IR_EMIT(builder, IR_UNDO_HIDE, table, ir_integer(0));
    note_first_item(&rig, table);
    IR_EMIT(builder, IR_UNDO_MARK, mark);
    ir_emit(builder, IR_UNDO_REVEAL, NULL, 0);
    IR_EMIT(builder, IR_TABLE_APPEND, table, ir_integer(0), ir_integer(2));
    IR_EMIT(builder, IR_UNDO_TO, mark);
    note_first_item(&rig, table);
    IR_EMIT(builder, IR_UNDO_TO, ir_integer(0));
    note_first_item(&rig, table);
    rig_expect_notes(&rig, "- 'local' 'local' 'global2'");
}

Test(tasks, unwinding_stops_at_the_function_that_catches)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    IrOperand inner = rig_define(&rig, "inner", (Signature){0});
    ir_emit(builder, IR_UNWIND, NULL, 0);
    ir_end(builder);
    IrOperand middle = rig_define(&rig, "middle", (Signature){1, 1, 1, 1});
    ir_call(builder, inner, NULL, 0, NULL, 0);
    RIG_NOTE(&rig, TEXT(rig, "not reached"));
    ir_end(builder);
    ir_function(rig.module, rig_define(&rig, "main", (Signature){0}))->catches = true;
    IrOperand results[] = {ir_new_raw(builder), ir_new_reference(builder)};
    ir_call(builder, middle, results, 2, IR_OPERANDS(ir_integer(7), TEXT(rig, "argument")));
    RIG_NOTE(&rig, results[0], results[1]);
    rig_expect_notes(&rig, "0 -");
}

/* Three commands a turn, of which a forward jump skips one. */
static void define_endless_loop(Rig *rig)
{
    IrBuilder *builder = &rig->builder;
    IrOperand turns = ir_variable(rig->module, SLICE("turns"), IR_VARIABLE_CELLS, 1);
    rig_define(rig, "main", (Signature){0});
    IrOperand top = ir_new_label(builder);
    IrOperand skip = ir_new_label(builder);
    ir_bind(builder, top);
    ir_command(builder, NO_POSITION);
    IR_EMIT(builder, IR_JUMP_GREATER_EQUAL, turns, ir_integer(0), skip);
    ir_command(builder, NO_POSITION);
    RIG_NOTE(rig, turns);
    ir_bind(builder, skip);
    ir_command(builder, NO_POSITION);
    IR_EMIT(builder, IR_ADD, turns, turns, ir_integer(1));
    IR_EMIT(builder, IR_JUMP, top);
    ir_end(builder);
}

Test(tasks, fuel_counts_the_commands_that_ran)
{
    Rig rig = rig_begin();
    define_endless_loop(&rig);
    for (int optimise = 0; optimise < 2; optimise++) {
        Model *model = rig_load(&rig, optimise);
        Task *task = rig_start(model, "main", NULL, 0);
        vm_set_fuel(model->vm, 1000000);
        cr_expect_eq(task_run(task, UINT64_MAX), TASK_READY);
        cr_expect(model->vm->cells[0] >= 500000 && model->vm->cells[0] <= 500002, "%d", model->vm->cells[0]);
        vm_set_fuel(model->vm, 1000000);
        cr_expect_eq(task_run(task, 1200000), TASK_READY);
        cr_expect(model->vm->cells[0] >= 600000 && model->vm->cells[0] <= 600002, "%d", model->vm->cells[0]);
        atomic_store(&model->vm->interrupted, true);
        cr_expect_eq(task_run(task, UINT64_MAX), TASK_READY);
        cr_expect_leq(model->vm->cells[0], 600002);
    }
    rig_end(&rig);
}

Test(tasks, recursion_ends_at_the_limit_with_a_call_stack)
{
    Rig rig = rig_begin();
    const Source *source =
        sources_add(rig.module->heap, &rig.module->sources, "script", NULL, SLICE("a\nb\n"));
    IrOperand self = rig_define(&rig, "main", (Signature){1, 1, 0, 0});
    ir_command(&rig.builder, source->base + 2);
    ir_call(&rig.builder, self, NULL, 0, IR_OPERANDS(ir_integer(1), TEXT(rig, "x")));
    ir_end(&rig.builder);
    Model *model = rig_load(&rig, true);
    Task *task = rig_start(model, "main", NULL, 0);
    cr_expect_eq(task_run(task, UINT64_MAX), TASK_FAILED);
    cr_expect_eq(task_call_depth(task), 10000);
    cr_expect_str_eq(model->vm->error_code, "limit-call-depth");
    TaskFrames frames = task_frames(task, rig.heap, 3);
    cr_assert_eq(frames.count, 3);
    cr_expect_eq(sources_locate(&rig.module->sources, frames.items[2].position).line, 2);
    rig_end(&rig);
}

Test(tasks, an_inlined_call_stays_in_the_call_stack)
{
    Rig rig = rig_begin();
    const Source *source =
        sources_add(rig.module->heap, &rig.module->sources, "script", NULL, SLICE("a\nb\n"));
    IrOperand leaf = rig_define(&rig, "leaf", (Signature){0});
    ir_command(&rig.builder, source->base);
    IR_EMIT(&rig.builder, IR_TRAP, TEXT(rig, "broken"));
    ir_end(&rig.builder);
    rig_define(&rig, "main", (Signature){0});
    ir_command(&rig.builder, source->base + 2);
    ir_call(&rig.builder, leaf, NULL, 0, NULL, 0);
    ir_end(&rig.builder);
    Task *task = rig_start(rig_load(&rig, true), "main", NULL, 0);
    cr_expect_eq(task_run(task, UINT64_MAX), TASK_FAILED);
    cr_expect_eq(task_depth(task), 1);
    TaskFrames frames = task_frames(task, rig.heap, 9);
    cr_assert_eq(frames.count, 2);
    cr_expect(slice_equal(frames.items[0].name, SLICE("leaf")) && frames.items[0].position == source->base);
    cr_expect(slice_equal(frames.items[1].name, SLICE("main")) &&
              frames.items[1].position == source->base + 2);
    rig_end(&rig);
}

Test(tasks, an_indirect_call_checks_the_signature)
{
    Rig rig = rig_begin();
    IrOperand self = rig_define(&rig, "main", (Signature){.raw_parameters = 1});
    ir_call(&rig.builder, ir_binary(&rig.builder, IR_ADD, self, ir_register(IR_CLASS_RAW, 0)), NULL, 0, NULL,
            0);
    ir_end(&rig.builder);
    Model *model = rig_load(&rig, true);
    for (int32_t offset = -2; offset < 2; offset++) {
        cr_expect_eq(task_run(rig_start(model, "main", (Value[]){integer_value(offset)}, 1), UINT64_MAX),
                     TASK_FAILED);
        cr_expect_str_eq(model->vm->error_code, "bad-call");
    }
    rig_end(&rig);
}

Test(tasks, each_instance_has_its_own_cells)
{
    Rig rig = rig_begin();
    IrOperand count = ir_variable(rig.module, SLICE("count"), IR_VARIABLE_INSTANCE_CELLS, 1);
    rig_define(&rig, "main", (Signature){0});
    IR_EMIT(&rig.builder, IR_ADD, count, count, ir_integer(1));
    ir_call(&rig.builder, ir_import(rig.module, "wait"), NULL, 0, NULL, 0);
    RIG_NOTE(&rig, count);
    ir_end(&rig.builder);
    Model *model = rig_load(&rig, true);
    Task *tasks[3];
    for (int i = 0; i < 3; i++) {
        tasks[i] = rig_start(model, "main", NULL, 0);
        tasks[i]->instance = i == 1 ? vm_create_instance(model->vm) : 0;
        cr_expect_eq(task_run(tasks[i], UINT64_MAX), TASK_WAITING);
    }
    for (int i = 0; i < 3; i++)
        cr_expect_eq(task_run(tasks[i], UINT64_MAX), TASK_FINISHED);
    cr_expect_str_eq(rig_notes(model), "2 1 2");
    rig_end(&rig);
}

Test(tasks, late_code_calls_the_program_and_stays_while_it_runs)
{
    Rig rig = rig_begin();
    rig_define(&rig, "main", (Signature){0});
    ir_call(&rig.builder, ir_import(rig.module, "wait"), NULL, 0, NULL, 0);
    ir_end(&rig.builder);
    Model *model = rig_load(&rig, true);
    Vm *vm = model->vm;

    rig.module = ir_module_create(rig.heap, "test");
    IrOperand imported = rig_declare(&rig, "main", (Signature){0});
    ir_function(rig.module, imported)->imported = true;
    rig_define(&rig, "late", (Signature){0});
    ir_call(&rig.builder, imported, NULL, 0, NULL, 0);
    IR_EMIT(&rig.builder, IR_TABLE_SET, ir_variable(rig.module, SLICE("new"), IR_VARIABLE_TABLE, 1),
            ir_integer(0), TEXT(rig, "kept"));
    ir_end(&rig.builder);
    uint32_t number = vm_load_code(vm, 0, ir_write_image(rig.heap, rig.module), false);
    heap_destroy(rig.module->heap);
    const Routine *late = vm_code(vm, number)->routines[1];
    int32_t routine_number = (int32_t)late->number;
    Task *task = task_create(vm, late, NULL, 0);
    cr_expect_eq(task_run(task, UINT64_MAX), TASK_WAITING);
    cr_expect_not(vm_unload_code(vm, number));
    cr_expect_eq(task_run(task, UINT64_MAX), TASK_FINISHED);
    task_destroy(task);
    cr_expect(vm_unload_code(vm, number));
    cr_expect_null(vm_routine(vm, 0, routine_number));
    Value kept = table_get(vm_table(vm, vm_named_table(vm, 0, SLICE("new"), false)), 0);
    cr_expect(string_equal(kept, string_from_utf8(rig.heap, SLICE("kept"))));
    rig_end(&rig);
}

/* Whatever the passes and the loader do, a program's notes, results, store and fuel stay the same. */
#include "tests/ir/generate.h"

#include <inttypes.h>
#include <stdlib.h>

static void describe_store(Model *model)
{
    const Vm *vm = model->vm;
    for (uint32_t i = 0; i < vm->program->cell_count; i++)
        buffer_format(model->heap, &model->notes, " %d", vm->cells[i]);
    for (uint32_t i = 0; i < vm->program->slot_count; i++)
        rig_describe(model->heap, &model->notes, vm->slots[i]);
    VECTOR_EACH (const Table, table, &vm->tables)
        for (uint32_t i = 0; table != &VECTOR_LAST(&vm->tables) && i < table->count; i++)
            rig_describe(model->heap, &model->notes, table->items[i]);
}

/* Fuel comes `ration` at a time, so that the task stops at many places. */
static const char *run_to_end(Model *model, int64_t ration)
{
    Task *task = rig_start(model, "main", NULL, 0);
    TaskStatus status;
    do {
        vm_set_fuel(model->vm, ration);
        status = task_run(task, UINT64_MAX);
        Table *clock = &VECTOR_LAST(&model->vm->tables);
        table_set(model->heap, clock, 0, integer_value(value_integer(table_get(clock, 0)) + 1));
        if (status == TASK_WAITING)
            describe_store(model);
    } while (status < TASK_FINISHED);
    buffer_format(model->heap, &model->notes, " status %d after %" PRIu64 ": ", status, task->commands);
    for (uint32_t i = 0; i < 6; i++)
        rig_describe(model->heap, &model->notes, task_result(task, i));
    describe_store(model);
    task_destroy(task);
    describe_store(model);
    return rig_notes(model);
}

static const char *listing(Rig *rig, const Model *model)
{
    Buffer text = {0};
    program_print(rig->heap, &text, model->vm->program);
    return buffer_finish(rig->heap, &text).bytes;
}

/* PROGRAMS in the environment asks for a longer run. */
Test(passes, random_programs_give_the_same_results_at_either_level)
{
    const char *wanted = getenv("PROGRAMS");
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : 4000;
    for (uint64_t seed = 1; seed <= count; seed++) {
        Rig rig = rig_begin();
        generate_program(&rig, seed);
        Model *plain = rig_load(&rig, false);
        Model *optimised = rig_load(&rig, true);
        const char *expected = run_to_end(plain, INT64_MAX);
        const char *actual = run_to_end(optimised, seed % 2 ? INT64_MAX : (int64_t)(seed % 23));
        if (strcmp(expected, actual) != 0)
            cr_assert_fail("seed %" PRIu64 ":\n%s\n%s\n%s\n%s", seed, expected, actual, listing(&rig, plain),
                           listing(&rig, optimised));
        rig_end(&rig);
    }
}

#include "ir/passes/optimise.h"

#include "ir/passes/passes.h"

enum {
    MOST_SIMPLIFYING_ROUNDS = 5,
    INLINING_ROUNDS = 3
};

static void simplify(Pass *pass)
{
    /* First, so that a value is made in its variable before a temporary's name spreads to its readers. */
    pass_remove_dead_code(pass);
    for (int round = 0; round < MOST_SIMPLIFYING_ROUNDS; round++) {
        bool changed = pass_propagate(pass);
        changed |= pass_thread_jumps(pass);
        pass_compact(pass);
        if (!changed && !pass_forward_copies(pass))
            return;
        pass_remove_dead_code(pass);
    }
    pass_compact(pass);
}

static void start_function(Pass *pass)
{
    pass_thread_jumps(pass);
    pass_compact(pass);
    pass_initialise_registers(pass);
    simplify(pass);
}

static void inline_calls(Pass *pass)
{
    if (pass_inline(pass))
        simplify(pass);
}

static void finish_function(Pass *pass)
{
    pass_make_switches(pass);
    /* The first round moves loop tests down; the second copies them into the arms that jump to them. */
    int round = 0;
    for (; round < 2 && pass_copy_tails(pass); round++) {
        pass_thread_jumps(pass);
        pass_compact(pass);
    }
    /* A test that has moved often reads what the step before it has just written. */
    if (round && pass_propagate(pass)) {
        pass_thread_jumps(pass);
        pass_remove_dead_code(pass);
        pass_compact(pass);
    }
    pass_allocate_registers(pass);
    pass_release_early(pass);
    pass_compact(pass);
}

static void for_each_function(IrModule *module, const bool *appended, void (*run)(Pass *pass))
{
    VECTOR_EACH (IrFunction *, function, &module->functions) {
        if ((*function)->imported)
            continue;
        Pass pass = {.module = module,
                     .function = *function,
                     .scratch = heap_create_child(module->heap),
                     .appended = appended};
        run(&pass);
        heap_destroy(pass.scratch);
    }
}

void ir_optimise(IrModule *module)
{
    if (module->optimised)
        return;
    const bool *appended = find_appended_variables(module->heap, module);
    for_each_function(module, appended, start_function);
    for (int round = 0; round < INLINING_ROUNDS && module->functions.count > 1; round++)
        for_each_function(module, appended, inline_calls);
    for_each_function(module, appended, finish_function);
    VECTOR_EACH (IrFunction *, function, &module->functions)
        (*function)->locals.count = 0;
    module->optimised = true;
}

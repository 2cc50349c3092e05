#include "ir/optimise.h"

#include "ir/passes/passes.h"

enum {
    MOST_SIMPLIFYING_ROUNDS = 3,
    INLINING_ROUNDS = 3
};

static void simplify(Pass *pass)
{
    /* First, so that a value is made in its variable before a temporary's name spreads to its readers. */
    pass_remove_dead_code(pass);
    for (int round = 0; round < MOST_SIMPLIFYING_ROUNDS; round++) {
        bool changed = pass_propagate(pass);
        changed |= pass_thread_jumps(pass);
        changed |= pass_remove_dead_code(pass);
        pass_compact(pass);
        if (!changed)
            return;
    }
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
    /* The first round moves loop tests down; the second copies them into the arms that jump to them. */
    for (int round = 0; round < 2 && pass_copy_tails(pass); round++) {
        pass_thread_jumps(pass);
        pass_compact(pass);
    }
    pass_allocate_registers(pass);
    pass_compact(pass);
}

static void for_each_function(IrModule *module, void (*run)(Pass *pass))
{
    VECTOR_EACH (IrFunction *, function, &module->functions) {
        if ((*function)->imported)
            continue;
        Pass pass = {.module = module, .function = *function, .scratch = heap_create_child(module->heap)};
        run(&pass);
        heap_destroy(pass.scratch);
    }
}

void ir_optimise(IrModule *module)
{
    if (module->optimised)
        return;
    for_each_function(module, start_function);
    for (int round = 0; round < INLINING_ROUNDS && module->functions.count > 1; round++)
        for_each_function(module, inline_calls);
    for_each_function(module, finish_function);
    module->optimised = true;
}

#include "ir/passes/optimise.h"

#include "ir/code/body.h"
#include "ir/code/parts.h"
#include "ir/passes/passes.h"

enum {
    MOST_SIMPLIFYING_ROUNDS = 3,
    DEEPEST_INLINING = 3,
    LONGEST_INLINED_AGAIN = 40,
    LONGEST_WITH_EXITS = 200, /* of those that have no loop */
    /* Beside a few times the function's own length, so that the work stays in step with that. */
    SPARE_CALLEE_INSTRUCTIONS = 512
};

typedef struct Callees {
    Map functions; /* by index; NULL for one that is still being simplified, or was refused */
    int64_t budget;
} Callees;

/* Folding and copying show one another's work in the same walk. Only a test that has been decided, or a copy
 * that has gone across labels, is worth another round. */
static void fold_and_sweep(Pass *pass)
{
    bool again = true;
    for (int round = 0; again && round < MOST_SIMPLIFYING_ROUNDS; round++) {
        again = pass_propagate(pass);
        pass_thread_jumps(pass);
        pass_compact(pass);
        again |= pass_forward_copies(pass);
        pass_remove_dead_code(pass);
    }
    pass_compact(pass);
}

static void simplify(Pass *pass)
{
    /* First, so that a value is made in its variable before a temporary's name spreads to its readers. */
    pass_remove_dead_code(pass);
    fold_and_sweep(pass);
}

static void start_function(Pass *pass)
{
    pass_initialise_registers(pass);
    /* A long callee will be simplified where it lands, if it is inlined at all. */
    if (pass->depth && pass->function->code.count > LONGEST_INLINED_AGAIN) {
        pass_propagate(pass);
        pass_thread_jumps(pass);
        pass_compact(pass);
        return;
    }
    simplify(pass);
    if (pass->depth < DEEPEST_INLINING && pass_inline(pass, false))
        simplify(pass);
}

const IrFunction *pass_callee(const Pass *pass, IrOperand function, uint32_t longest)
{
    Callees *callees = pass->callees;
    const IrPart *part = ir_part_of(pass->module, function.index);
    if (part && part->is_long)
        return NULL;
    ir_open_part(pass->module, pass->scratch, part);
    const IrFunction *outline = ir_function(pass->module, function);
    if (outline->imported || outline->length > longest)
        return NULL;
    uint32_t index = function.index;
    bool added;
    const MapEntry *entry = map_add(pass->scratch, &callees->functions, MAP_KEY(index), &added);
    if (!added || callees->budget < 0)
        return entry->pointer;
    Pass inner = *pass;
    inner.depth++;
    inner.function = ir_read_body(pass->module, index, outline->body, &(const char *){0});
    if (!inner.function || inner.function->optimised || (callees->budget -= inner.function->code.count) < 0)
        return NULL;
    start_function(&inner);
    return map_find(&callees->functions, MAP_KEY(index))->pointer = inner.function;
}

static void finish_function(Pass *pass)
{
    /* A short function that calls itself is still short. */
    if (pass->function->code.count <= LONGEST_INLINED_AGAIN && pass_inline(pass, false))
        simplify(pass);
    if ((pass->function->code.count <= LONGEST_WITH_EXITS || pass->function->loops) &&
        pass_inline(pass, true))
        simplify(pass);
    pass_make_switches(pass);
    /* The first round moves loop tests down; the second copies them into the arms that jump to them. */
    int round = 0;
    for (; round < 2 && pass_copy_tails(pass); round++) {
        pass_thread_jumps(pass);
        pass_compact(pass);
    }
    /* A test that has moved often reads what the step before it has just written. */
    if (pass_keep_in_registers(pass) || round)
        fold_and_sweep(pass);
    pass_allocate_registers(pass);
    pass_release_early(pass);
    pass_compact(pass);
    pass_thread_jumps(pass);
    pass_compact(pass);
}

void ir_optimise(IrModule *draft, IrFunction *function, const IrEffects *builtin_effects)
{
    if (function->optimised)
        return;
    Callees callees = {.budget = 2 * (int64_t)function->code.count + SPARE_CALLEE_INSTRUCTIONS};
    Pass pass = {.module = draft,
                 .function = function,
                 .scratch = heap_create_child(draft->heap),
                 .builtin_effects = builtin_effects,
                 .callees = &callees};
    start_function(&pass);
    finish_function(&pass);
    heap_destroy(pass.scratch);
    function->locals.count = 0;
    function->optimised = true;
}

/* What must be known of every script before any is lowered: its locals, its callers and its functions. */
#include "frontend/cob/lower/lowering.h"

enum {
    /* A script that runs on takes the next one's locals, which costs nothing in the file. */
    MOST_INHERITED_LOCALS = 1 << 16
};

static uint32_t greater(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* In these, Spring's `show` lights a muzzle flare and leaves the piece hidden. */
static bool is_fire_script(Slice name)
{
    int64_t weapon;
    Slice prefix = SLICE("FireWeapon");
    if (slice_starts_with(name, prefix))
        return slice_to_integer(slice_after(name, prefix.length), 1, 32, &weapon);
    return slice_equal(name, SLICE("FirePrimary")) || slice_equal(name, SLICE("FireSecondary")) ||
           slice_equal(name, SLICE("FireTertiary"));
}

/* Returns whether its code can run past its end. */
static bool plan_script(CobLowering *lowering, uint32_t index)
{
    const CobFile *file = lowering->file;
    const CobScript *script = &file->scripts.items[index];
    CobPlan *plan = &lowering->plans[index];
    plan->locals = greater(plan->locals, lesser(script->parameters, COB_MOST_LOCALS));
    plan->results = lesser(script->parameters, COB_MOST_RESULTS);
    plan->flares = file->engine == COB_SPRING && is_fire_script(script->name);
    VECTOR_EACH (const Slice, name, &file->compilation->foreign)
        if (slice_equal_caseless(*name, script->name))
            plan->foreign = name;
    bool runs_on =
        script->start == script->end || !cob_leaves(file, file->code.items[script->end - 1].opcode);
    for (uint32_t at = script->start; at < script->end; at++) {
        const CobInstruction *instruction = &file->code.items[at];
        CobOpcode opcode = instruction->opcode;
        uint32_t first = (uint32_t)instruction->first;
        if (opcode == COB_PUSH_LOCAL || opcode == COB_POP_LOCAL)
            plan->locals = greater(plan->locals, first + 1);
        runs_on |= cob_is_jump(opcode) && first == script->end;
        if (opcode == COB_CALL || opcode == COB_START) {
            CobPlan *callee = &lowering->plans[first];
            callee->called |= opcode == COB_CALL;
            callee->arguments = greater(callee->arguments, (uint32_t)instruction->second);
        }
    }
    return runs_on && file->binary;
}

static void inherit_locals(CobLowering *lowering, CobPlan *plan)
{
    if (plan->next) {
        plan->locals = greater(plan->locals, lowering->plans[plan->next - 1].locals);
        plan->results = greater(plan->results, lowering->plans[plan->next - 1].results);
    }
}

static void plan_scripts(CobLowering *lowering)
{
    const CobFile *file = lowering->file;
    uint32_t *starting_at = HEAP_ARRAY(lowering->heap, uint32_t, (size_t)file->code.count + 1);
    for (uint32_t i = 0; i < file->scripts.count; i++)
        if (file->scripts.items[i].start < file->scripts.items[i].end)
            starting_at[file->scripts.items[i].start] = i + 1;
    for (uint32_t i = 0; i < file->scripts.count; i++)
        if (plan_script(lowering, i))
            lowering->plans[i].next = starting_at[file->scripts.items[i].end];
    for (uint32_t at = file->code.count; at-- > 0;)
        if (starting_at[at])
            inherit_locals(lowering, &lowering->plans[starting_at[at] - 1]);
    for (uint32_t i = 0; i < file->scripts.count; i++) {
        CobPlan *plan = &lowering->plans[i];
        inherit_locals(lowering, plan);
        if (plan->foreign)
            plan->locals = greater(file->scripts.items[i].parameters, plan->arguments);
        plan->locals = lesser(plan->locals, COB_MOST_LOCALS);
    }
}

static IrOperand declare_function(CobLowering *lowering, uint32_t index, uint32_t parameters,
                                  uint32_t results)
{
    const CobScript *script = &lowering->file->scripts.items[index];
    IrOperand function =
        ir_add_function(lowering->module, script->name, cob_site(lowering->file, script->spot));
    IrRegisters *registers = &ir_function(lowering->module, function)->registers[IR_CLASS_RAW];
    registers->parameters = parameters;
    registers->results = results;
    return function;
}

static void declare_functions(CobLowering *lowering)
{
    uint32_t count = lowering->file->scripts.count;
    for (uint32_t i = 0; i < count; i++) {
        CobPlan *plan = &lowering->plans[i];
        plan->callee = plan->entry = declare_function(lowering, i, plan->locals, 1 + plan->results);
        ir_function(lowering->module, plan->entry)->routine = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        CobPlan *plan = &lowering->plans[i];
        if (plan->called && plan->locals && (lowering->file->engine == COB_SPRING || plan->foreign))
            plan->callee = declare_function(lowering, i, lesser(plan->arguments, plan->locals), 0);
    }
}

bool cob_plan_functions(CobLowering *lowering)
{
    CobFile *file = lowering->file;
    plan_scripts(lowering);
    uint64_t inherited = 0;
    for (uint32_t i = 0; i < file->scripts.count; i++) {
        inherited += lowering->plans[i].next ? lowering->plans[i].locals : 0;
        if (inherited > MOST_INHERITED_LOCALS)
            return cob_report(file, SEVERITY_ERROR, "cob-limit", file->scripts.items[i].spot,
                              "scripts that run on into each other pass on more than the limit of %d locals",
                              MOST_INHERITED_LOCALS);
    }
    declare_functions(lowering);
    return true;
}

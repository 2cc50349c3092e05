/* Which form of a routine a call runs. Most code runs once or never, and the passes cost as much as running
 * it many times, so a routine is optimised only when it has a loop or has been called often. */
#include "ir/code/body.h"
#include "ir/code/parts.h"
#include "vm/interpret.h"
#include "vm/loader/loader.h"

enum {
    PLAIN_CALLS = 64
};

/* The number of bodies that start at or before the instruction. */
static uint32_t bodies_up_to(const Vm *vm, const Instruction *instruction)
{
    uint32_t low = 0;
    for (uint32_t high = vm->bodies.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)vm->bodies.items[middle]->entry <= (uintptr_t)instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Body *vm_body_at(const Vm *vm, const Instruction *instruction)
{
    uint32_t count = bodies_up_to(vm, instruction);
    const Body *body = count ? vm->bodies.items[count - 1] : NULL;
    return body && (uintptr_t)instruction < (uintptr_t)(body->entry + body->instruction_count) ? body : NULL;
}

void vm_note_body(Vm *vm, const Body *body)
{
    uint32_t place = bodies_up_to(vm, body->entry);
    if (place && vm->bodies.items[place - 1] == body)
        return;
    VECTOR_PUSH(vm->heap, &vm->bodies, body);
    memmove(vm->bodies.items + place + 1, vm->bodies.items + place,
            (vm->bodies.count - 1 - place) * sizeof body);
    vm->bodies.items[place] = body;
}

void vm_forget_body(Vm *vm, const Body *body)
{
    uint32_t place = body ? bodies_up_to(vm, body->entry) : 0;
    if (place && vm->bodies.items[place - 1] == body)
        memmove(vm->bodies.items + place - 1, vm->bodies.items + place,
                (vm->bodies.count-- - place) * sizeof body);
}

typedef struct Making {
    const Program *program;
    Routine *routine;
    Tier tier;
    IrModule *draft;
    Slice image; /* of a body that came in a snapshot */
} Making;

/* Works in a new draft, under the lock of the routine's code. */
static void work_on(Vm *vm, Making making, void (*work)(void *making))
{
    const CodeMemory *memory = making.routine->code->memory;
    if (memory->lock)
        lock_acquire(memory->lock);
    bool is_done = heap_protect(memory->heap, work, &making);
    if (making.draft)
        heap_destroy(making.draft->heap);
    if (memory->lock)
        lock_release(memory->lock);
    if (!is_done)
        heap_exhaust_for(vm->heap, memory->heap);
}

static IrModule *draft_of(Making *making)
{
    const Code *code = making->routine->code;
    return making->draft ? making->draft : (making->draft = ir_draft(code->memory->heap, code->module));
}

static void open_part(void *context)
{
    Making *making = context;
    const Code *code = making->routine->code;
    const IrPart *part = ir_part_of(code->module, making->routine->index);
    if (!making->routine->is_described) {
        ir_open_part(code->module, draft_of(making)->heap, part);
        for (uint32_t i = 0; i < part->count; i++)
            routine_describe(&code->own_routines[part->first + i]);
    }
    if (making->image.bytes)
        ir_read_body(draft_of(making), making->routine->index, making->image, &(const char *){0});
}

const IrPart *vm_open_part(Vm *vm, const Routine *routine)
{
    const IrPart *part = ir_part_of(routine->code->module, routine->index);
    if (part)
        work_on(vm, (Making){.routine = (Routine *)routine}, open_part);
    return part;
}

void vm_open_parts_for(Vm *vm, const Routine *routine, Slice image)
{
    if (routine->code->module->parts.count)
        work_on(vm, (Making){.routine = (Routine *)routine, .image = image}, open_part);
}

/* A call cannot be refused, so a routine that does not verify becomes one that fails. */
static const Body *assemble_failure(const Making *making, const char *fault)
{
    IrModule *draft = making->draft;
    IrFunction function = *draft->functions.items[making->routine->index];
    IrOperand message = ir_text(draft, slice_of(fault));
    for (IrRegisters *bank = function.registers; bank < function.registers + IR_CLASS_COUNT; bank++)
        bank->count = bank->cleared = bank->window = bank->parameters;
    VECTOR_PUSH(draft->heap, &function.code,
                (IrInstruction){.operation = IR_TRAP,
                                .operand_count = 1,
                                .weight = 1,
                                .position = function.position,
                                .operands = &message});
    Body *body = routine_assemble(making->routine->code->memory, making->program, making->routine, draft,
                                  &function, (Slice){0});
    ((Instruction *)body->entry)[body->instruction_count - 1].a = 1;
    return body;
}

static void make_body(void *context)
{
    Making *making = context;
    Routine *routine = making->routine;
    CodeMemory *memory = routine->code->memory;
    if (routine->bodies[making->tier])
        return;
    IrModule *draft = draft_of(making);
    Slice image = draft->functions.items[routine->index]->body;
    const char *fault;
    const IrFunction *function = routine_read(draft, routine, image, making->tier, &fault);
    routine->bodies[making->tier] = function
                                        ? routine_assemble(memory, making->program, routine, draft, function,
                                                           making->tier == TIER_PLAIN ? image : (Slice){0})
                                        : assemble_failure(making, fault);
}

const Body *vm_body(Vm *vm, const Routine *routine, Tier tier)
{
    work_on(vm, (Making){.program = vm->program, .routine = (Routine *)routine, .tier = tier}, make_body);
    const Body *body = routine->bodies[tier];
    vm_note_body(vm, body);
    return body;
}

const Body *vm_prepare_call(Vm *vm, const Routine *routine)
{
    Entry *entry = &vm->entries.items[routine->number];
    if (entry->start)
        return entry->body;
    if (!entry->body)
        vm_open_part(vm, routine);
    /* An inlined call does not look at the limit on depth. */
    bool is_cramped = vm_depth_limit(vm, routine->code) <= IR_DEEPEST_SITE;
    Optimising optimising = is_cramped ? OPTIMISE_NEVER : vm->program->optimising;
    bool settles = optimising != OPTIMISE_WHEN_REPAID || ++entry->calls > PLAIN_CALLS ||
                   routine->code->module->functions.items[routine->index]->loops;
    if (settles || !entry->body)
        entry->body =
            vm_body(vm, routine, settles && optimising != OPTIMISE_NEVER ? TIER_OPTIMISED : TIER_PLAIN);
    memcpy(entry->frame_size, entry->body->frame_size, sizeof entry->frame_size);
    entry->start = settles ? entry->body->entry : NULL;
    return entry->body;
}

/* From a task's stack back to the script's own names and positions. */
#include "ir/code/image.h"
#include "vm/interpret.h"

static const Routine *routine_in(const Code *code, const Instruction *instruction)
{
    /* An imported function's entry is where the next function starts, which keeps them sorted. */
    uint32_t low = 0;
    for (uint32_t high = code->routine_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (code->own_routines[middle].entry <= instruction)
            low = middle;
        else
            high = middle;
    }
    return &code->own_routines[low];
}

const Routine *vm_routine_at(const Vm *vm, const Instruction *instruction)
{
    VECTOR_EACH (Code *const, code, &vm->program->codes)
        if (code_holds(*code, instruction))
            return routine_in(*code, instruction);
    VECTOR_EACH (Code *const, code, &vm->codes)
        if (*code && code_holds(*code, instruction))
            return routine_in(*code, instruction);
    return NULL;
}

static const IrModule *module_of(const Code *code, Heap *heap, const TaskFrames *frames)
{
    if (code->module)
        return code->module;
    VECTOR_EACH (const TaskFrame, frame, frames)
        if (frame->code == code)
            return frame->module;
    return code->reports_lines ? ir_read_image(heap, code->image) : NULL;
}

static void add_frames(const Vm *vm, Heap *heap, TaskFrames *frames, const Instruction *at)
{
    const Routine *routine = vm_routine_at(vm, at);
    const IrModule *module = routine ? module_of(routine->code, heap, frames) : NULL;
    if (!module)
        return;
    const IrFunction *function = module->functions.items[routine->index];
    const IrInstruction *instruction = &function->code.items[routine->origins[at - routine->entry] >> 2];
    Position position = instruction->position;
    for (uint32_t site = instruction->site;; site = function->sites.items[site - 1].parent) {
        const IrFunction *named =
            site ? module->functions.items[function->sites.items[site - 1].function] : function;
        if (position != NO_POSITION)
            VECTOR_PUSH(heap, frames, (TaskFrame){routine->code, module, named->name, position});
        if (!site)
            return;
        position = function->sites.items[site - 1].position;
    }
}

TaskFrames task_frames(const Task *task, Heap *heap, uint32_t limit)
{
    TaskFrames frames = {0};
    add_frames(task->vm, heap, &frames, task->next);
    for (uint32_t depth = task_depth(task); depth > 1 && frames.count < limit; depth--)
        add_frames(task->vm, heap, &frames, task->calls[depth - 1] - 1);
    if (frames.count > limit)
        frames.count = limit;
    return frames;
}

/* From a task's stack back to the script's own names and positions. */
#include "vm/interpret.h"

static void add_frames(const Vm *vm, Heap *heap, TaskFrames *frames, const Instruction *at)
{
    const Body *body = vm_body_at(vm, at);
    if (!body || !body->routine->code->reports_lines)
        return;
    const Code *code = body->routine->code;
    const Origin *origin = &body->origins[at - body->entry];
    Position position = origin->position;
    for (uint32_t site = origin->site;; site = body->sites[site - 1].parent) {
        const IrFunction *named =
            code->module->functions.items[site ? body->sites[site - 1].function : body->routine->index];
        if (position != NO_POSITION)
            VECTOR_PUSH(heap, frames, (TaskFrame){code, code->module, named->name, position});
        if (!site)
            return;
        position = body->sites[site - 1].position;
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

/* From a task's stack back to the script's own names and positions. */
#include "vm/interpret.h"

static void add_frames(const Vm *vm, Heap *heap, TaskFrames *frames, const Instruction *at, TaskFrame frame)
{
    const Body *body = vm_body_at(vm, at);
    if (!body || !body->routine->code->reports_lines)
        return;
    const Code *code = body->routine->code;
    const Origin *origin = &body->origins[at - body->entry];
    frame.code = code;
    frame.module = code->module;
    frame.position = origin->position;
    frame.locals = body->locals;
    frame.local_count = body->local_count;
    for (uint32_t site = origin->site;; site = body->sites[site - 1].parent) {
        const IrFunction *named =
            code->module->functions.items[site ? body->sites[site - 1].function : body->routine->index];
        frame.name = named->name;
        if (frame.position != NO_POSITION)
            VECTOR_PUSH(heap, frames, frame);
        if (!site)
            return;
        frame.position = body->sites[site - 1].position;
    }
}

TaskFrames task_frames(const Task *task, Heap *heap, uint32_t limit)
{
    TaskFrames frames = {0};
    TaskFrame frame = {.raws = task->raw_frame, .references = task->reference_frame};
    add_frames(task->vm, heap, &frames, task->next, frame);
    for (uint32_t depth = task_depth(task); depth > 1 && frames.count < limit; depth--) {
        const Instruction *call = task->calls[depth - 1] - 1;
        frame.raws = (const int32_t *)((uintptr_t)frame.raws - (uint32_t)call->a);
        frame.references = (const Value *)((uintptr_t)frame.references - (uint32_t)call->b);
        add_frames(task->vm, heap, &frames, call, frame);
    }
    if (frames.count > limit)
        frames.count = limit;
    return frames;
}

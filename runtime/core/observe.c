/* Showing a tool each command, with the locals of its routine. */
#include "runtime/core/runtime.h"
#include "vm/interpret.h"

static ModvmValue read_local(Model *model, Heap *heap, const Task *task, IrOperand home)
{
    if (home.kind == IR_RAW)
        return modvm_integer(task->raw_frame[home.value]);
    Value value = task->reference_frame[home.value];
    if (value_kind(value) <= VALUE_INTEGER)
        return value == NO_VALUE ? (ModvmValue){.kind = MODVM_NOTHING} : modvm_integer(value_integer(value));
    return modvm_text(slice_copy(heap, slice_of(model_show(model, value))).bytes);
}

static void add_locals(Runtime *runtime, Heap *heap, const Task *task, ToolsStep *step)
{
    const Body *body = vm_body_at(task->vm, task->next);
    Model *model = &runtime->models[body->routine->code->group];
    ToolsLocal *locals = HEAP_ARRAY(heap, ToolsLocal, body->local_count);
    for (const IrLocal *local = body->locals; step->local_count < body->local_count; local++)
        locals[step->local_count++] = (ToolsLocal){local->name, read_local(model, heap, task, local->home)};
    step->locals = locals;
}

static void observe(void *context, Task *task)
{
    Runtime *runtime = context;
    Heap *heap = heap_create_child(runtime->heap);
    TaskFrames frames = task_frames(task, heap, 1);
    if (frames.count) {
        const TaskFrame *frame = frames.items;
        ToolsStep step = {.dialect = frame->module->dialect,
                          .routine = frame->name,
                          .location = sources_locate(&frame->module->sources, frame->position),
                          .resumed = task_has_just_returned(task),
                          .continues = task->observed && task == runtime->observed_task,
                          .depth = task_depth(task)};
        task->observed = true;
        runtime->observed_task = task;
        add_locals(runtime, heap, task, &step);
        runtime->step(runtime->step_user, &step);
    }
    heap_destroy(heap);
    if (runtime->broken)
        heap_exhaust(runtime->heap);
}

void tools_observe(ModvmVm *vm, void (*step)(void *user, const ToolsStep *step), void *user)
{
    vm->step = step;
    vm->step_user = user;
    vm->vm->observer = observe;
    vm->vm->observer_context = vm;
}

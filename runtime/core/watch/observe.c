/* Showing a tool each command, and every frame with its locals. */
#include "runtime/core/runtime.h"

#include <stdlib.h>

typedef struct OwnName {
    Slice name;
    Span scope;
} OwnName;

typedef VECTOR(OwnName) OwnNames;

static ModvmValue read_local(Model *model, Heap *heap, const TaskFrame *frame, IrOperand home)
{
    if (home.kind == IR_RAW)
        return modvm_integer(frame->raws[home.value]);
    Value value = frame->references[home.value];
    if (value_kind(value) <= VALUE_INTEGER)
        return value == NO_VALUE ? (ModvmValue){.kind = MODVM_NOTHING} : modvm_integer(value_integer(value));
    return modvm_text(slice_copy(heap, slice_of(model_show(model, value))).bytes);
}

static ToolsStep describe_frame(Runtime *runtime, Heap *heap, const TaskFrame *frame, uint32_t depth)
{
    Model *model = &runtime->models[frame->code->group];
    ToolsLocal *locals = HEAP_ARRAY(heap, ToolsLocal, frame->local_count);
    for (uint32_t i = 0; i < frame->local_count; i++)
        locals[i] =
            (ToolsLocal){frame->locals[i].name, read_local(model, heap, frame, frame->locals[i].home)};
    return (ToolsStep){.dialect = frame->module->dialect,
                       .routine = frame->name,
                       .position = frame->position,
                       .location = sources_locate(&frame->module->sources, frame->position),
                       .depth = depth,
                       .locals = locals,
                       .local_count = frame->local_count};
}

static void add_frames(Runtime *runtime, Heap *heap, const Task *task, ToolsFrames *all)
{
    TaskFrames frames = task_frames(task, heap, UINT32_MAX);
    for (uint32_t i = 0; i < frames.count; i++) {
        /* It is in a built-in, which has called the host, and the interpreter has its registers' places. */
        if (task->status == TASK_RUNNING && task != runtime->shown_task)
            frames.items[i].local_count = 0;
        VECTOR_PUSH(heap, all, describe_frame(runtime, heap, &frames.items[i], frames.count - i));
    }
}

bool tools_frames(ModvmVm *vm, Heap *heap, uint32_t number, ToolsFrames *frames)
{
    *frames = (ToolsFrames){0};
    for (uint32_t i = vm->activations.count; number == 0 && i-- > 0;)
        add_frames(vm, heap, vm->activations.items[i].task, frames);
    for (const Task *task = vm->vm->tasks; task && number; task = task->next_task)
        if (!task->held && !task_has_ended(task) && --number == 0)
            add_frames(vm, heap, task, frames);
    return number == 0;
}

bool tools_pause(ModvmVm *vm)
{
    Task *task = vm->shown_task;
    if (!task || vm->entries > 1 || task_has_just_returned(task))
        return false;
    task_stop_before_command(task);
    return true;
}

static void observe(void *context, Task *task)
{
    Runtime *runtime = context;
    Heap *heap = heap_create_child(runtime->heap);
    TaskFrames frames = task_frames(task, heap, 1);
    if (frames.count) {
        ToolsStep step = describe_frame(runtime, heap, frames.items, task_depth(task));
        step.resumed = task_has_just_returned(task);
        step.continues = task->observed && task == runtime->observed_task;
        runtime->writes.are_known &= step.continues;
        task->observed = true;
        runtime->observed_task = runtime->shown_task = task;
        runtime->step(runtime->step_user, &step);
        runtime->shown_task = NULL;
    }
    heap_destroy(heap);
    if (runtime->broken)
        heap_exhaust(runtime->heap);
}

static void read_own_names(Runtime *runtime, const IrModule *module)
{
    Reader reader = {.data = ir_section(module, IR_OWN_NAMES_SECTION)};
    Buffer key = {0};
    while (reader_remaining(&reader) && !reader.failed) {
        Slice variable = read_slice(&reader);
        OwnName own = {.name = read_slice(&reader)};
        own.scope.start = read_unsigned32(&reader);
        own.scope.end = read_unsigned32(&reader);
        key.count = 0;
        buffer_format(runtime->heap, &key, "%s:%.*s", module->dialect, SLICE_FORMAT(variable));
        OwnNames *names = MAP_OBJECT(runtime->heap, &runtime->own_names, buffer_slice(&key), OwnNames);
        VECTOR_PUSH(runtime->heap, names, own);
    }
    VECTOR_FREE(runtime->heap, &key);
}

static ModvmStatus read_all_own_names(Runtime *runtime, void *context)
{
    (void)context;
    for (const Model *model = runtime->models; model != runtime->models + runtime->model_count; model++)
        for (uint32_t i = 0; i < model->prepared->codes.count; i++)
            read_own_names(runtime, model->prepared->codes.items[i]->module);
    return MODVM_OK;
}

static int compare_with_scope(const void *position, const void *own)
{
    Span scope = ((const OwnName *)own)->scope;
    return (*(const Position *)position >= scope.end) - (*(const Position *)position < scope.start);
}

Slice tools_own_name(const ModvmVm *vm, const char *dialect, Position position, const char *variable)
{
    const MapEntry *entry = map_find(&vm->own_names, slice_of(variable));
    if (!entry || !slice_starts_with(entry->key, slice_of(dialect)))
        return (Slice){0};
    const OwnNames *names = entry->pointer;
    const OwnName *own = bsearch(&position, names->items, names->count, sizeof *own, compare_with_scope);
    return own ? own->name : (Slice){0};
}

void tools_observe(ModvmVm *vm, void (*step)(void *user, const ToolsStep *step), void *user)
{
    if (!vm->own_names.entries.count)
        runtime_enter(vm, read_all_own_names, NULL);
    vm->step = step;
    vm->step_user = user;
    vm->vm->observer = observe;
    vm->vm->observer_context = vm;
}

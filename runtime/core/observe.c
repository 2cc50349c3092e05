/* Showing a tool each command, with the locals of its routine. */
#include "runtime/core/runtime.h"
#include "vm/interpret.h"

#include <stdlib.h>

typedef struct OwnName {
    Slice name;
    Span scope;
} OwnName;

typedef VECTOR(OwnName) OwnNames;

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
                          .position = frame->position,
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
        MapEntry *entry = map_add(runtime->heap, &runtime->own_names, buffer_slice(&key), NULL);
        if (!entry->pointer)
            entry->pointer = HEAP_NEW(runtime->heap, OwnNames);
        VECTOR_PUSH(runtime->heap, (OwnNames *)entry->pointer, own);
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

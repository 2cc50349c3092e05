/* Run-time errors and warnings, with call stacks in the scripts' own names. */
#include "runtime/core/runtime.h"

#include <inttypes.h>

enum {
    MOST_FRAMES_SHOWN = 12
};

typedef struct Report {
    Runtime *runtime;
    Heap *heap;
    const Task *task;
    Diagnostic diagnostic;
} Report;

/* The task's frames, then those of the tasks that wait for it. */
static TaskFrames call_stack(const Report *report, uint32_t limit)
{
    TaskFrames frames = report->task ? task_frames(report->task, report->heap, limit) : (TaskFrames){0};
    const Activation *activations = report->runtime->activations.items;
    bool below = false;
    for (uint32_t i = report->runtime->activations.count; i-- > 0 && frames.count < limit;) {
        TaskFrames more =
            below ? task_frames(activations[i].task, report->heap, limit - frames.count) : (TaskFrames){0};
        VECTOR_EACH (const TaskFrame, frame, &more)
            VECTOR_PUSH(report->heap, &frames, *frame);
        below |= activations[i].task == report->task;
    }
    return frames;
}

static void report_with_stack(void *context)
{
    Report *report = context;
    const Host *host = &report->runtime->host;
    bool is_error = report->diagnostic.severity == SEVERITY_ERROR;
    TaskFrames frames = call_stack(report, is_error ? MOST_FRAMES_SHOWN + 1 : 1);
    report->diagnostic.position = frames.count ? frames.items[0].position : NO_POSITION;
    host_report(host, report->heap, frames.count ? &frames.items[0].module->sources : NULL,
                &report->diagnostic);
    for (uint32_t i = 1; i < frames.count; i++) {
        const TaskFrame *caller = &frames.items[i];
        Diagnostic note = {
            SEVERITY_NOTE, report->diagnostic.code, caller->position, SLICE("called from here"), false,
            NO_POSITION};
        if (i == MOST_FRAMES_SHOWN)
            note.message = SLICE("and so on; the calls that led here are not shown");
        else if (caller[-1].name.length)
            note.message =
                slice_format(report->heap, "in %.*s, called from here", SLICE_FORMAT(caller[-1].name));
        host_report(host, report->heap, &caller->module->sources, &note);
    }
}

/* In a heap of its own, since the VM's may be full. */
static void report_at(Runtime *runtime, const Task *task, Severity severity, const char *code, Slice message)
{
    const ModvmHost *callbacks = &runtime->host.callbacks;
    if (!callbacks->report)
        return;
    Report report = {runtime, heap_create(callbacks->allocate, callbacks->user, 0), task,
                     (Diagnostic){severity, code, NO_POSITION, message, true, NO_POSITION}};
    if (!report.heap || !heap_protect(report.heap, report_with_stack, &report))
        host_refuse(callbacks, MODVM_FAILED, code, NULL, "%.*s", SLICE_FORMAT(message));
    heap_destroy(report.heap);
}

void runtime_report_error(Runtime *runtime, const Model *model, const Task *task)
{
    enum {
        REPORTING_WORK = 5000 /* so that a loop of errors under --keep-going ends as soon as any other */
    };
    Vm *vm = runtime->vm;
    vm->signal = SIGNAL_NONE;
    runtime->error_count++;
    vm_charge(vm, REPORTING_WORK);
    Slice message = buffer_slice(&vm->error);
    if (vm->error_text != NO_VALUE && model)
        message = slice_of(model_show((Model *)model, vm->error_text));
    report_at(runtime, task, SEVERITY_ERROR, vm->error_code ? vm->error_code : "script-error", message);
}

void runtime_report_exhaustion(Runtime *runtime)
{
    char message[128];
    describe_exhaustion(runtime->heap, HOST_RUNS, message, sizeof message);
    report_at(runtime, runtime->vm->task, SEVERITY_ERROR, "limit-memory", slice_of(message));
}

void runtime_fail_for_pause(Runtime *runtime)
{
    if (runtime->activations.count && VECTOR_LAST(&runtime->activations).reply == REPLY_PENDING)
        vm_fail(runtime->vm, "cannot-wait", "the host left a command pending, in a call that cannot wait");
    else if (vm_fuel(runtime->vm) < 0)
        vm_fail(runtime->vm, "limit-fuel",
                "the scripts ran out of fuel, so this may be an endless loop; "
                "--fuel raises the limit, and --fuel 0 lifts it");
    else
        vm_fail(runtime->vm, "interrupted", "the scripts were interrupted");
}

static ModvmStatus report_pause(Runtime *runtime, void *unused)
{
    (void)unused;
    runtime_fail_for_pause(runtime);
    runtime_report_error(runtime, NULL,
                         runtime->activations.count ? VECTOR_LAST(&runtime->activations).task : NULL);
    return MODVM_OK;
}

void tools_report_pause(ModvmVm *vm)
{
    runtime_enter(vm, report_pause, NULL);
}

bool model_recover(Model *model)
{
    if (model->keep_going)
        runtime_report_error(model->runtime, model, model->vm->task);
    return model->keep_going;
}

void model_fail_task(Model *model, Task *task)
{
    task->status = TASK_FAILED;
    runtime_report_error(model->runtime, model, task);
}

static bool is_first_time(Runtime *runtime, const char *code, uint64_t place, uint64_t within)
{
    const uint64_t key[] = {hash_bytes(code, strlen(code)), place, within};
    bool added;
    map_add(runtime->heap, &runtime->warned, MAP_KEY(key), &added);
    return added;
}

void model_warn(Model *model, const char *code, const char *format, ...)
{
    Runtime *runtime = model->runtime;
    const Task *task = model->vm->task;
    if (task && !is_first_time(runtime, code, task_place(task), 0))
        return;
    Heap *heap = heap_create_child(model->heap);
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(heap, &message, format, arguments);
    va_end(arguments);
    /* The passes may have made several instructions of one place in the source. */
    TaskFrames frames = task ? task_frames(task, heap, 1) : (TaskFrames){0};
    if (frames.count ? is_first_time(runtime, code, frames.items->position, (uintptr_t)frames.items->code)
                     : is_first_time(runtime, code, hash_bytes(message.items, message.count), 1))
        report_at(runtime, task, SEVERITY_WARNING, code, buffer_slice(&message));
    heap_destroy(heap);
}

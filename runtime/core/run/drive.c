/* Running requests: pulls tasks from the dialects' schedulers and runs them, and can pause anywhere. */
#include "runtime/core/run/drive.h"

enum {
    FRAME_WORK = 16 /* so that endless empty frames run out of fuel too */
};

/* Its task is NULL if that was killed. */
static Activation deactivate(Runtime *runtime)
{
    Activation activation = VECTOR_POP(&runtime->activations);
    value_release(runtime->heap, activation.answer);
    activation.task->held = false;
    if (UNLIKELY(activation.task->status == TASK_KILLED)) {
        task_destroy(activation.task);
        activation.task = NULL;
    }
    return activation;
}

static void abandon_request(Runtime *runtime)
{
    if (runtime->scheduling)
        runtime->scheduling->prepared->dialect->abandon(runtime->scheduling);
    runtime->scheduling = NULL;
    runtime->sweep.kind = SWEEP_NONE;
}

static ModvmStatus after_failure(const Model *model)
{
    if (model->keep_going)
        return MODVM_OK;
    abandon_request(model->runtime);
    return MODVM_FAILED;
}

static ModvmStatus end_scheduled(Model *model, Task *task)
{
    uint64_t errors = model->runtime->error_count;
    bool failed = task->status == TASK_FAILED;
    model->prepared->dialect->task_stopped(model, task);
    bool good = hook_went_well(model) && !failed && errors == model->runtime->error_count;
    return good ? MODVM_OK : after_failure(model);
}

static ModvmStatus end_linked(Runtime *runtime, Model *model, Task *task)
{
    bool good = !task || task->status == TASK_FINISHED;
    MoreResults unused;
    Value result = end_call(model, task, &unused);
    good &= hook_went_well(model);
    Activation *caller = &VECTOR_LAST(&runtime->activations);
    caller->reply = REPLY_ANSWERED;
    if (good && !value_translate(model, caller->model, result, &caller->answer)) {
        runtime_report_error(runtime, model, caller->task);
        good = false;
    }
    value_release(runtime->heap, result);
    if (!good && !model->keep_going && caller->task->status != TASK_KILLED)
        caller->task->status = TASK_FAILED;
    return MODVM_OK;
}

static ModvmStatus pause_for_limits(const Runtime *runtime)
{
    if (vm_fuel(runtime->vm) < 0)
        return MODVM_OUT_OF_FUEL;
    return atomic_load_explicit(&runtime->vm->interrupted, memory_order_relaxed) ? MODVM_INTERRUPTED
                                                                                 : MODVM_OK;
}

static void fail_task(const Activation *activation)
{
    activation->task->status = TASK_FAILED;
    runtime_report_error(activation->model->runtime, activation->model, activation->task);
}

/* Decides what a task's stop means, and returns a reason to pause or MODVM_OK. */
static ModvmStatus judge_stop(Runtime *runtime, const Activation *top, bool may_pause)
{
    TaskStatus status = top->task->status;
    ModvmStatus pause = MODVM_OK;
    if (status == TASK_READY)
        pause = pause_for_limits(runtime);
    else if (status == TASK_WAITING && top->reply == REPLY_PENDING)
        pause = MODVM_PENDING;
    if (pause != MODVM_OK && may_pause)
        return pause;
    /* It has met its dialect's limit, which in a forged snapshot may let it run nothing, turn after turn. */
    if (status == TASK_READY && pause == MODVM_OK)
        vm_charge(runtime->vm, FRAME_WORK);
    if (pause != MODVM_OK)
        runtime_fail_for_pause(runtime);
    else if (status == TASK_WAITING && top->kind != ACTIVATION_SCHEDULED)
        vm_fail(runtime->vm, "cannot-wait", "a routine that is called %s cannot wait",
                top->kind == ACTIVATION_LINKED ? "through a link" : "directly by the host");
    else if (status != TASK_FAILED)
        return MODVM_OK;
    fail_task(top);
    return MODVM_OK;
}

static ModvmStatus end_top(Runtime *runtime)
{
    Activation ended = deactivate(runtime);
    if (ended.kind == ACTIVATION_SCHEDULED)
        return ended.task ? end_scheduled(ended.model, ended.task) : MODVM_OK;
    return (ended.kind == ACTIVATION_DIRECT ? end_direct : end_linked)(runtime, ended.model, ended.task);
}

/* The task of the last of `count` activations has stopped, perhaps to call through a link. */
static ModvmStatus after_run(Runtime *runtime, uint32_t count, bool may_pause)
{
    const Activation *top = &runtime->activations.items[count - 1];
    if (runtime->activations.count > count)
        return MODVM_OK;
    if (UNLIKELY(!model_publish(top->model)) && top->task->status != TASK_KILLED)
        top->task->status = TASK_FAILED;
    ModvmStatus pause = top->task->status == TASK_FINISHED ? MODVM_OK : judge_stop(runtime, top, may_pause);
    return pause == MODVM_OK ? end_top(runtime) : pause;
}

static ModvmStatus run_top(Runtime *runtime, bool may_pause)
{
    uint32_t count = runtime->activations.count;
    const Activation *top = &VECTOR_LAST(&runtime->activations);
    if (task_has_ended(top->task))
        return end_top(runtime);
    runtime->writes.are_known = false; /* a scheduler or the host has had its turn */
    if (top->reply != REPLY_PENDING)
        task_run(top->task, top->kind == ACTIVATION_SCHEDULED ? top->model->command_limit : UINT64_MAX);
    return after_run(runtime, count, may_pause);
}

static ModvmStatus pull_task(Runtime *runtime)
{
    Model *model = runtime->scheduling;
    uint64_t errors = runtime->error_count;
    Task *task = model->prepared->dialect->next_task(model);
    if (!(hook_went_well(model) && errors == runtime->error_count) && after_failure(model) != MODVM_OK)
        return MODVM_FAILED;
    if (task)
        runtime_activate(runtime, model, task, ACTIVATION_SCHEDULED);
    else
        runtime->scheduling = NULL;
    return MODVM_OK;
}

static ModvmStatus issue_request(Model *model, const char *verb, Slice argument)
{
    RequestStatus status = model->prepared->dialect->request(model, verb, argument);
    if (status == REQUEST_UNKNOWN) {
        model->vm->signal = SIGNAL_NONE;
        return MODVM_NOT_FOUND;
    }
    model->runtime->scheduling = model;
    if (hook_went_well(model) && status == REQUEST_ACCEPTED)
        return MODVM_OK;
    abandon_request(model->runtime);
    return MODVM_FAILED;
}

/* Frames that only the scripts want share one turn's fuel, so that settling ends. */
static bool wants_another_frame(Runtime *runtime)
{
    if (runtime->sweep.kind == SWEEP_FRAMES && runtime->sweep.frames_left) {
        runtime->sweep.frames_left--;
        runtime_begin_turn(runtime);
        return true;
    }
    for (uint32_t i = 0; runtime->sweep.kind == SWEEP_SETTLE && i < runtime->model_count; i++) {
        Model *model = &runtime->models[i];
        if (model->prepared->dialect->request(model, "settle", SLICE("")) == REQUEST_ACCEPTED)
            return true;
    }
    return false;
}

/* A name that begins with another dialect's is not offered. */
static ModvmStatus offer_start(Model *model, const char *given)
{
    Slice name = slice_of(given);
    const Dialect *named = take_dialect(&name);
    return named && named != model->prepared->dialect ? MODVM_NOT_FOUND : issue_request(model, "start", name);
}

/* The setting "start" goes to each dialect that knows the name, and some dialect must. */
static ModvmStatus start_model(Runtime *runtime, Model *model)
{
    const char *start = settings_find(model->settings, "start");
    ModvmStatus status = start ? offer_start(model, start) : MODVM_NOT_FOUND;
    runtime->sweep.has_started |= status != MODVM_NOT_FOUND;
    if (start && !runtime->sweep.has_started && runtime->sweep.next_model == runtime->model_count) {
        abandon_request(runtime);
        return host_refuse(&runtime->host.callbacks, MODVM_NOT_FOUND, "unknown-name", NULL,
                           "--start: no script has a location or event '%s'", start);
    }
    for (uint32_t i = 0; model->prepared->dialect->first_call_starts && i < runtime->first_call_count; i++) {
        ToolsRequest *call = &runtime->first_calls[i];
        if (status == MODVM_NOT_FOUND && !call->done && text_equal(call->verb, "call")) {
            status = offer_start(model, call->argument);
            call->done = status != MODVM_NOT_FOUND;
        }
    }
    if (status == MODVM_NOT_FOUND)
        status = offer_start(model, "");
    return status == MODVM_FAILED ? status : MODVM_OK;
}

void tools_offer_first_calls(ModvmVm *vm, ToolsRequest *requests, uint32_t count)
{
    vm->first_calls = requests;
    vm->first_call_count = count;
}

static ModvmStatus advance_sweep(Runtime *runtime)
{
    Sweep *sweep = &runtime->sweep;
    if (sweep->next_model < runtime->model_count) {
        Model *model = &runtime->models[sweep->next_model++];
        if (sweep->kind == SWEEP_START)
            return start_model(runtime, model);
        const char *verb = sweep->kind == SWEEP_FINISH ? "finish" : "frame";
        return issue_request(model, verb, SLICE("")) == MODVM_FAILED ? MODVM_FAILED : MODVM_OK;
    }
    Sweep before = *sweep;
    if (!wants_another_frame(runtime)) {
        sweep->kind = SWEEP_NONE;
        return MODVM_OK;
    }
    ModvmStatus pause = pause_for_limits(runtime);
    if (pause != MODVM_OK) {
        *sweep = before;
        return pause;
    }
    vm_charge(runtime->vm, FRAME_WORK);
    runtime->frame++;
    sweep->next_model = 0;
    return MODVM_OK;
}

/* Goes on from `status`, until all is done or the VM pauses; or, from a callback, until `floor` activations
 * are left. */
static ModvmStatus drive(Runtime *runtime, uint32_t floor, ModvmStatus status)
{
    while (status == MODVM_OK) {
        if (runtime->activations.count > floor)
            status = run_top(runtime, floor == 0);
        else if (floor == 0 && runtime->scheduling)
            status = pull_task(runtime);
        else if (floor == 0 && runtime->sweep.kind != SWEEP_NONE)
            status = advance_sweep(runtime);
        else
            break;
    }
    if (status == MODVM_INTERRUPTED)
        atomic_store_explicit(&runtime->vm->interrupted, false, memory_order_relaxed);
    return status;
}

ModvmStatus runtime_drive_call(Runtime *runtime, uint32_t floor)
{
    return drive(runtime, floor, after_run(runtime, floor + 1, floor == 0));
}

static ModvmStatus require_outermost(Runtime *runtime)
{
    return runtime->entries > 1 ? RUNTIME_REFUSE(runtime, MODVM_MISUSE, "this cannot be done from a callback")
                                : MODVM_OK;
}

ModvmStatus runtime_require_idle(Runtime *runtime)
{
    if (runtime->entries == 1 && runtime_is_paused(runtime))
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "the VM is paused: resume it or cancel its work first");
    return require_outermost(runtime);
}

static ModvmStatus run_sweep(Runtime *runtime, void *sweep)
{
    ModvmStatus status = runtime_require_idle(runtime);
    if (status != MODVM_OK)
        return status;
    runtime->sweep = *(Sweep *)sweep;
    runtime_begin_turn(runtime);
    return drive(runtime, 0, MODVM_OK);
}

ModvmStatus modvm_start(ModvmVm *vm)
{
    return runtime_enter(vm, run_sweep, &(Sweep){.kind = SWEEP_START});
}

ModvmStatus modvm_advance(ModvmVm *vm, uint32_t frames)
{
    return runtime_enter(
        vm, run_sweep, &(Sweep){.kind = SWEEP_FRAMES, .next_model = vm->model_count, .frames_left = frames});
}

ModvmStatus tools_settle(ModvmVm *vm)
{
    return runtime_enter(vm, run_sweep, &(Sweep){.kind = SWEEP_SETTLE, .next_model = vm->model_count});
}

typedef struct Request {
    Model *model; /* or NULL for the first that knows it */
    const char *verb;
    Slice argument;
} Request;

static ModvmStatus run_request(Runtime *runtime, void *context)
{
    const Request *request = context;
    ModvmStatus status = runtime_require_idle(runtime);
    if (status != MODVM_OK)
        return status;
    status = MODVM_NOT_FOUND;
    runtime->vm->error.count = 0;
    runtime_begin_turn(runtime);
    for (uint32_t i = 0; status == MODVM_NOT_FOUND && i < runtime->model_count; i++)
        if (!request->model || request->model == &runtime->models[i])
            status = issue_request(&runtime->models[i], request->verb, request->argument);
    return status == MODVM_OK ? drive(runtime, 0, MODVM_OK) : status;
}

ModvmStatus tools_request(ModvmVm *vm, const Dialect *dialect, const char *verb, const char *argument)
{
    return runtime_enter(vm, run_request, &(Request){runtime_model(vm, dialect), verb, slice_of(argument)});
}

ModvmStatus modvm_request(ModvmVm *vm, const char *verb, const char *argument)
{
    if (strcmp(verb, "finish") == 0)
        return runtime_enter(vm, run_sweep, &(Sweep){.kind = SWEEP_FINISH});
    /* A tick for one dialect alone would put it out of step with the clock. */
    if (strcmp(verb, "frame") == 0 || strcmp(verb, "frames") == 0 || strcmp(verb, "settle") == 0)
        return RUNTIME_REFUSE(vm, MODVM_MISUSE, "'%s' is not a request; modvm_advance() moves the clock",
                              verb);
    Request request = {.verb = verb, .argument = slice_of(argument ? argument : "")};
    request.model = runtime_model_for(vm, &request.argument);
    ModvmStatus status = runtime_enter(vm, run_request, &request);
    if (status == MODVM_NOT_FOUND)
        RUNTIME_REFUSE(vm, status, "the scripts have nothing that --%s '%s' could mean%s%.*s", verb,
                       argument ? argument : "", vm->vm->error.count ? ": " : "",
                       SLICE_FORMAT(buffer_slice(&vm->vm->error)));
    return status;
}

static ModvmStatus resume(Runtime *runtime, void *unused)
{
    (void)unused;
    ModvmStatus status = require_outermost(runtime);
    return status == MODVM_OK ? drive(runtime, 0, MODVM_OK) : status;
}

ModvmStatus modvm_resume(ModvmVm *vm)
{
    return runtime_enter(vm, resume, NULL);
}

static ModvmStatus cancel(Runtime *runtime, void *unused)
{
    (void)unused;
    ModvmStatus status = require_outermost(runtime);
    while (status == MODVM_OK && runtime->activations.count) {
        Activation ended = deactivate(runtime);
        if (ended.task && ended.kind != ACTIVATION_SCHEDULED) {
            ended.task->status = TASK_FAILED;
            MoreResults dropped;
            value_release(runtime->heap, end_call(ended.model, ended.task, &dropped));
        }
    }
    if (status == MODVM_OK)
        abandon_request(runtime);
    return status;
}

ModvmStatus modvm_cancel(ModvmVm *vm)
{
    return runtime_enter(vm, cancel, NULL);
}

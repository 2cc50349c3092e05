/* Calls into scripts from the host, and out of them to another dialect or a native function. */
#include "ir/base/text/text.h"
#include "runtime/core/run/drive.h"
#include "vm/interpret.h"

enum {
    /* Each takes a few kilobytes of C stack, and the host's own frames. */
    MOST_NESTED_CALLS = 32,
    MOST_ACTIVATIONS = 200
};

bool model_find_routine(Model *model, Slice name, Callee *callee)
{
    *callee = (Callee){0};
    VECTOR_EACH (const Code *const, code, &model->prepared->codes) {
        const Routine *routine = code_find_routine(*code, name);
        if (!callee->routine && routine && (*code)->module->functions.items[routine->index]->routine)
            callee->routine = routine;
    }
    return callee->routine != NULL;
}

Value end_plain_call(Model *model, Task *task)
{
    Value result = value_retain(task_result(task, 0));
    (void)model;
    task_destroy(task);
    return result;
}

static inline Task *begin_task(Model *model, const Callee *callee, const Value *arguments, uint32_t count)
{
    const Dialect *dialect = model->prepared->dialect;
    return dialect->begin_call ? dialect->begin_call(model, callee, arguments, count)
                               : task_create(model->vm, callee->routine, arguments, count);
}

/* Takes the arguments, of which `converted` are there: fewer than `count` after vm_fail(). */
static inline Task *begin_call(Model *model, const Callee *callee, Value *arguments, uint32_t converted,
                               uint32_t count)
{
    Task *task = converted == count ? begin_task(model, callee, arguments, count) : NULL;
    for (uint32_t i = 0; i < converted; i++)
        value_release(model->heap, arguments[i]);
    return task;
}

/* `task` is what begin_call() gave. */
static inline __attribute__((always_inline)) ModvmStatus run_call(Runtime *runtime, Model *model, Task *task,
                                                                  uint32_t floor)
{
    if (UNLIKELY(!task)) {
        runtime->result_model = NULL;
        value_replace(runtime->heap, &runtime->result, NO_VALUE);
        runtime_report_error(runtime, model, NULL);
        return MODVM_FAILED;
    }
    runtime_activate(runtime, model, task, ACTIVATION_DIRECT);
    if (UNLIKELY(task_run_at_once(runtime->vm, task) != TASK_FINISHED))
        return runtime_drive_call(runtime, floor);
    /* A task cannot finish with an answer that it has not taken. */
    runtime->activations.count = floor;
    task->held = false;
    return end_direct(runtime, model, task);
}

typedef struct Call {
    ModvmHandle routine;
    const ModvmValue *arguments;
    uint32_t count;
} Call;

static ModvmStatus check_call(Runtime *runtime, const Call *call)
{
    if (call->routine >= runtime->targets.count)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "%u is not a routine's handle", call->routine);
    if (call->count > IR_MOST_PARAMETERS)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "a call takes at most %d arguments", IR_MOST_PARAMETERS);
    if (!runtime->answering || runtime->answering != runtime->entries - 1)
        return runtime_require_idle(runtime);
    if (runtime->entries > MOST_NESTED_CALLS)
        return host_refuse(&runtime->host.callbacks, MODVM_FAILED, "limit-call-depth", NULL,
                           "calls from callbacks nest deeper than the limit of %d", MOST_NESTED_CALLS);
    return MODVM_OK;
}

static ModvmStatus call_routine(Runtime *runtime, void *context)
{
    const Call *call = context;
    ModvmStatus status = check_call(runtime, call);
    if (status != MODVM_OK)
        return status;
    if (runtime->entries == 1)
        runtime_begin_turn(runtime);
    const Target target = runtime->targets.items[call->routine];
    Value arguments[IR_MOST_PARAMETERS];
    arguments[0] = NO_VALUE;
    uint32_t converted = 0;
    while (converted < call->count &&
           value_from_host(target.model, &call->arguments[converted], &arguments[converted]))
        converted++;
    Task *task = begin_call(target.model, &target.callee, arguments, converted, call->count);
    return run_call(runtime, target.model, task, runtime->activations.count);
}

static __attribute__((noinline)) ModvmStatus call_in_general(Runtime *runtime, ModvmHandle routine,
                                                             const ModvmValue *arguments, uint32_t count)
{
    return runtime_enter(runtime, call_routine, &(Call){routine, arguments, count});
}

/* Apart from its caller, where the escape would keep every variable in memory. */
static __attribute__((noinline)) ModvmStatus call_when_idle(Runtime *runtime, const Target *target,
                                                            uint32_t count, HeapEscape *escape)
{
    Model *model = target->model;
    *runtime->escape = escape;
    runtime->entries = 1;
    runtime_begin_turn(runtime);
    Task *task = begin_task(model, &target->callee, runtime->numbers, count);
    ModvmStatus status = run_call(runtime, model, task, 0);
    *runtime->escape = NULL;
    runtime->entries = 0;
    return runtime->broken ? MODVM_NO_MEMORY : status;
}

/* The usual call, of an idle VM with a few whole numbers. It is runtime_enter() and call_routine() in one, as
 * their layers would take as long as all the rest. */
ModvmStatus modvm_call(ModvmVm *vm, ModvmHandle routine, const ModvmValue *arguments, uint32_t count)
{
    if (UNLIKELY(vm->entries || vm->broken || runtime_is_paused(vm) || routine >= vm->targets.count ||
                 count > COUNT_OF(vm->numbers)))
        return call_in_general(vm, routine, arguments, count);
    for (uint32_t i = 0; i < count; i++) {
        if (UNLIKELY(arguments[i].kind != MODVM_INTEGER))
            return call_in_general(vm, routine, arguments, count);
        vm->numbers[i] = integer_value(arguments[i].integer);
    }
    HeapEscape escape;
    if (ESCAPE_SET(escape) == 0)
        return call_when_idle(vm, &vm->targets.items[routine], count, &escape);
    runtime_break(vm);
    *vm->escape = NULL;
    vm->entries = 0;
    return MODVM_NO_MEMORY;
}

typedef struct Result {
    Value value;
    ModvmValue *result;
} Result;

static ModvmStatus hand_out_result(Runtime *runtime, void *context)
{
    const Result *result = context;
    return value_hand_out(runtime->result_model, result->value, result->result);
}

static __attribute__((noinline)) ModvmStatus give_any_result(Runtime *runtime, uint32_t index,
                                                             ModvmValue *value)
{
    const Tuple *tuple = value_tuple(runtime->result);
    uint32_t own_count = tuple ? tuple->count : 1;
    *value = (ModvmValue){.kind = MODVM_NOTHING};
    if (!runtime->result_model || index >= own_count + runtime->more_results.count)
        return MODVM_NOT_FOUND;
    Value item = index >= own_count ? runtime->more_results.items[index - own_count]
                 : tuple            ? tuple->items[index]
                                    : runtime->result;
    if (value_kind(item) > VALUE_INTEGER)
        return runtime_enter(runtime, hand_out_result, &(Result){item, value});
    number_to_host(item, value);
    return MODVM_OK;
}

ModvmStatus modvm_result(ModvmVm *vm, uint32_t index, ModvmValue *value)
{
    if (UNLIKELY(index != 0 || value_kind(vm->result) != VALUE_INTEGER))
        return give_any_result(vm, index, value);
    *value = modvm_integer((int32_t)(vm->result >> 32));
    return MODVM_OK;
}

static Foreign *foreign_named(Model *model, Slice name)
{
    Buffer key = {0};
    buffer_format(model->heap, &key, "%s:", model->prepared->dialect->frontend->name);
    uint32_t prefix = key.count;
    buffer_append(model->heap, &key, name);
    MapEntry *entry = map_add(model->heap, &model->runtime->foreigns, buffer_slice(&key), NULL);
    VECTOR_FREE(model->heap, &key);
    if (!entry->pointer)
        entry->pointer = heap_copy(model->heap, &(Foreign){.model = model, .name = entry->key.bytes + prefix},
                                   sizeof(Foreign));
    return entry->pointer;
}

Foreign *runtime_foreign(Runtime *runtime, Slice qualified_name)
{
    Slice name = qualified_name;
    Model *model = runtime_model_for(runtime, &name);
    if (model && map_find(&model->prepared->foreign, name))
        return foreign_named(model, name);
    vm_fail(runtime->vm, "usage",
            "'%.*s' was not compiled as a call to the outside; compile it with the same --link or --bind",
            SLICE_FORMAT(qualified_name));
    runtime->vm->signal = SIGNAL_NONE;
    return NULL;
}

static __attribute__((noinline)) const Foreign *look_up_foreign(Model *model, Value name,
                                                                RecentForeign *recent)
{
    Buffer text = {0};
    text_append_units(model->heap, &text, value_units(name));
    vm_charge(model->vm, text.count);
    const Foreign *foreign = foreign_named(model, buffer_slice(&text));
    VECTOR_FREE(model->heap, &text);
    if (!(name & VALUE_COUNTED))
        *recent = (RecentForeign){name, foreign};
    return foreign;
}

static const Foreign *find_foreign(Model *model, Value name)
{
    RecentForeign *recent = &model->runtime->recent_foreigns[name / HEAP_GRAIN % RECENT_FOREIGNS];
    bool known = recent->constant == name && recent->foreign && recent->foreign->model == model;
    return LIKELY(known) ? recent->foreign : look_up_foreign(model, name, recent);
}

/* The caller waits while the runtime runs the callee as a task, then comes here again for the result. */
static __attribute__((noinline)) Value call_linked(Model *model, const Target *target, const Value *arguments,
                                                   uint32_t count)
{
    enum {
        LINKED_CALL_WORK = 40
    };
    Runtime *runtime = model->runtime;
    Activation *caller = &VECTOR_LAST(&runtime->activations);
    if (caller->reply == REPLY_ANSWERED) {
        Value answer = caller->answer;
        caller->reply = REPLY_NONE;
        caller->answer = NO_VALUE;
        return answer;
    }
    if (runtime->activations.count >= MOST_ACTIVATIONS)
        return vm_fail(model->vm, "limit-call-depth", "calls through links nest deeper than the limit of %d",
                       MOST_ACTIVATIONS);
    vm_charge(model->vm, LINKED_CALL_WORK);
    if (!model_publish(model))
        return NO_VALUE;
    Value translated[IR_MOST_PARAMETERS];
    uint32_t converted = 0;
    while (converted < count &&
           value_translate(model, target->model, arguments[converted], &translated[converted]))
        converted++;
    Task *task = begin_call(target->model, &target->callee, translated, converted, count);
    if (!task)
        return NO_VALUE;
    runtime_activate(runtime, target->model, task, ACTIVATION_LINKED);
    return vm_retry(model->vm);
}

static Value call_host(Model *model, const char *name, const Value *arguments, uint32_t count)
{
    Value answer = NO_VALUE;
    if (model_command(model, name, arguments, count, &answer) == COMMAND_DECLINED)
        model_count_invented(model, name);
    const Tuple *several = value_tuple(answer);
    if (several)
        value_replace(model->heap, &answer, several->count ? value_retain(several->items[0]) : NO_VALUE);
    return answer;
}

static BUILTIN(call_foreign)
{
    const Foreign *foreign = find_foreign(model, arguments[0]);
    if (foreign->call)
        return foreign->call(foreign->binding, model, arguments + 1, count - 1);
    if (foreign->target.model)
        return call_linked(model, &foreign->target, arguments + 1, count - 1);
    return call_host(model, foreign->name, arguments + 1, count - 1);
}

const Builtin common_builtins[] = {
    {FOREIGN_BUILTIN, call_foreign, 1, IR_MOST_PARAMETERS, IR_ANY_EFFECT, NULL}, {0}};

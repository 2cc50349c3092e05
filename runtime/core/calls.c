/* Calls into scripts from the host, and out of them to another dialect or a native function. */
#include "ir/base/text.h"
#include "runtime/core/runtime.h"

enum {
    /* Each takes a few kilobytes of C stack, and the host's own frames. */
    MOST_NESTED_CALLS = 32,
    MOST_ACTIVATIONS = 200
};

static void release_values(Heap *heap, const Value *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        value_release(heap, values[i]);
}

/* Takes the arguments, of which `converted` are there: fewer than `count` after vm_fail(). */
static bool begin_call(const Target *target, ActivationKind kind, Value *arguments, uint32_t converted,
                       uint32_t count)
{
    Model *model = target->model;
    Task *task = converted == count
                     ? model->prepared->dialect->begin_call(model, &target->callee, arguments, count)
                     : NULL;
    release_values(model->heap, arguments, converted);
    if (task)
        runtime_activate(model->runtime, model, task, kind);
    return task != NULL;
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
    if (runtime->nested_calls >= MOST_NESTED_CALLS)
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
    /* A copy, since a callback may find more routines meanwhile. */
    const Target target = runtime->targets.items[call->routine];
    Model *model = target.model;
    Value arguments[IR_MOST_PARAMETERS];
    uint32_t converted = 0;
    while (converted < call->count &&
           value_from_host(model, &call->arguments[converted], &arguments[converted]))
        converted++;
    uint32_t floor = runtime->activations.count;
    if (!begin_call(&target, ACTIVATION_DIRECT, arguments, converted, call->count)) {
        value_replace(runtime->heap, &runtime->result, NO_VALUE);
        runtime_report_error(runtime, model, NULL);
        return MODVM_FAILED;
    }
    runtime->nested_calls++;
    status = runtime_drive(runtime, floor);
    runtime->nested_calls--;
    return status;
}

ModvmStatus modvm_call(ModvmVm *vm, ModvmHandle routine, const ModvmValue *arguments, uint32_t count)
{
    return runtime_enter(vm, call_routine, &(Call){routine, arguments, count});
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

ModvmStatus modvm_result(ModvmVm *vm, uint32_t index, ModvmValue *value)
{
    const Tuple *tuple = value_tuple(vm->result);
    *value = (ModvmValue){.kind = MODVM_NOTHING};
    if (!vm->result_model || index >= (tuple ? tuple->count : 1))
        return MODVM_NOT_FOUND;
    Value item = tuple ? tuple->items[index] : vm->result;
    if (value_kind(item) > VALUE_INTEGER)
        return runtime_enter(vm, hand_out_result, &(Result){item, value});
    *value = number_to_host(item);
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
    if (model && prepared_is_foreign(model->prepared, name))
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
    return begin_call(target, ACTIVATION_LINKED, translated, converted, count) ? vm_retry(model->vm)
                                                                               : NO_VALUE;
}

static Value call_host(Model *model, const char *name, const Value *arguments, uint32_t count)
{
    Value answer = NO_VALUE;
    if (model_command(model, name, arguments, count, &answer) == COMMAND_DECLINED)
        model_count_unhandled(model, name);
    const Tuple *several = value_tuple(answer);
    if (several)
        value_replace(model->heap, &answer, several->count ? value_retain(several->items[0]) : NO_VALUE);
    return answer;
}

static Value call_foreign(Model *model, const Value *arguments, uint32_t count)
{
    const Foreign *foreign = find_foreign(model, arguments[0]);
    if (foreign->call)
        return foreign->call(foreign->binding, model, arguments + 1, count - 1);
    if (foreign->target.model)
        return call_linked(model, &foreign->target, arguments + 1, count - 1);
    return call_host(model, foreign->name, arguments + 1, count - 1);
}

const Builtin common_builtins[] = {{FOREIGN_BUILTIN, call_foreign, 1, IR_MOST_PARAMETERS}, {0}};

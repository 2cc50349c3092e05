/* Game commands on their way to the host, and its answers. */
#include "runtime/core/runtime.h"

enum {
    COMMAND_WORK = 10,
    FEW_ARGUMENTS = 16
};

/* Returns the callback's status, or MODVM_MISUSE after vm_fail() if it could not be called. */
static inline ModvmStatus call_callback(Model *model, const ModvmCommand *command)
{
    Runtime *runtime = model->runtime;
    if (UNLIKELY(!model_publish(model)))
        return MODVM_MISUSE;
    vm_charge(model->vm, COMMAND_WORK);
    HostVisit visit = runtime_leave_for_host(runtime, !command->is_notice);
    ModvmStatus status = runtime->host.callbacks.command(runtime->host.callbacks.user, runtime, command);
    runtime_return_from_host(runtime, visit);
    return status == MODVM_OK || status == MODVM_NOT_FOUND || status == MODVM_PENDING ? status : MODVM_FAILED;
}

static __attribute__((noinline)) ModvmStatus offer_any_values(Model *model, ModvmCommand *command,
                                                              const Value *arguments)
{
    uint32_t count = command->count;
    ModvmValue *values = heap_allocate(model->heap, heap_array_size(model->heap, count, sizeof *values));
    Buffer texts = {0};
    uint32_t converted = 0;
    while (converted < count && value_to_host(model, arguments[converted], &texts, &values[converted]))
        converted++;
    for (uint32_t i = 0, offset = 0; i < converted; i++) {
        if (values[i].kind == MODVM_TEXT) {
            values[i].text = texts.items + offset;
            offset += values[i].length + 1;
        }
    }
    command->arguments = values;
    ModvmStatus status = converted == count ? call_callback(model, command) : MODVM_MISUSE;
    VECTOR_FREE(model->heap, &texts);
    heap_free(model->heap, values, count * sizeof *values);
    return status;
}

/* Most commands take a few numbers, which need no memory. */
static inline __attribute__((always_inline)) ModvmStatus
offer(Model *model, const char *name, const Value *arguments, uint32_t count, bool is_notice)
{
    ModvmValue values[FEW_ARGUMENTS];
    ModvmCommand command = {model->prepared->dialect->frontend->name, name, values, count, is_notice};
    if (UNLIKELY(count > FEW_ARGUMENTS))
        return offer_any_values(model, &command, arguments);
    Value kinds = 0;
    for (uint32_t i = 0; i < count; i++) {
        kinds |= arguments[i];
        number_to_host(arguments[i], &values[i]);
    }
    if (UNLIKELY(value_kind(kinds) > VALUE_INTEGER))
        return offer_any_values(model, &command, arguments);
    return call_callback(model, &command);
}

static __attribute__((noinline)) void fail_for_host(Model *model, const char *name, Value text)
{
    Buffer message = {0};
    string_append_bytes(model->heap, &message, text);
    if (message.count)
        vm_fail(model->vm, "host-error", "%s", buffer_finish(model->heap, &message).bytes);
    else
        vm_fail(model->vm, "host-error", "the host could not carry out '%s'", name);
    VECTOR_FREE(model->heap, &message);
    value_release(model->heap, text);
}

static inline CommandReply take_reply(Model *model, const char *name, Value *result)
{
    Activation *top = &VECTOR_LAST(&model->runtime->activations);
    Value answer = top->answer;
    bool failed = top->reply == REPLY_FAILED;
    top->answer = NO_VALUE;
    top->reply = REPLY_NONE;
    if (UNLIKELY(failed)) {
        fail_for_host(model, name, answer);
        return COMMAND_STOPPED;
    }
    *result = answer;
    return COMMAND_ANSWERED;
}

bool model_drop_reply(Model *model, const char *name)
{
    Value answer = NO_VALUE;
    bool good = take_reply(model, name, &answer) == COMMAND_ANSWERED;
    value_release(model->heap, answer);
    return good;
}

static inline void set_reply(Runtime *runtime, Reply reply, Value answer)
{
    Activation *top = &VECTOR_LAST(&runtime->activations);
    top->reply = reply;
    value_replace(runtime->heap, &top->answer, answer);
}

CommandReply model_command(Model *model, const char *name, const Value *arguments, uint32_t count,
                           Value *result)
{
    Runtime *runtime = model->runtime;
    const Task *task = model->vm->task;
    if (!task) {
        model_notify(model, name, arguments, count);
        return COMMAND_DECLINED;
    }
    if (UNLIKELY(VECTOR_LAST(&runtime->activations).reply != REPLY_NONE))
        return take_reply(model, name, result);
    if (!model->has_host)
        return COMMAND_DECLINED;
    ModvmStatus status = offer(model, name, arguments, count, false);
    if (UNLIKELY(task->status == TASK_KILLED))
        return COMMAND_STOPPED;
    if (LIKELY(status == MODVM_OK))
        return take_reply(model, name, result);
    if (status == MODVM_FAILED && VECTOR_LAST(&runtime->activations).reply != REPLY_FAILED)
        set_reply(runtime, REPLY_FAILED, NO_VALUE);
    if (status == MODVM_FAILED)
        return take_reply(model, name, result);
    set_reply(runtime, status == MODVM_PENDING ? REPLY_PENDING : REPLY_NONE, NO_VALUE);
    if (status == MODVM_PENDING)
        vm_retry(model->vm);
    return status == MODVM_NOT_FOUND ? COMMAND_DECLINED : COMMAND_STOPPED;
}

void model_notify(Model *model, const char *name, const Value *arguments, uint32_t count)
{
    if (model->has_host)
        offer(model, name, arguments, count, true);
}

uint32_t model_find_unhandled(Model *model, const char *name)
{
    Buffer key = {0};
    buffer_append(model->heap, &key, slice_of(model->prepared->dialect->frontend->name));
    buffer_append(model->heap, &key, SLICE(":"));
    buffer_append(model->heap, &key, slice_of(name));
    Map *unhandled = &model->runtime->unhandled;
    const MapEntry *entry = map_add(model->heap, unhandled, buffer_slice(&key), NULL);
    VECTOR_FREE(model->heap, &key);
    return 1 + map_index(unhandled, entry);
}

void model_count_found(Model *model, uint32_t number)
{
    model->runtime->unhandled.entries.items[number - 1].number++;
    vm_charge(model->vm, COMMAND_WORK);
}

void model_count_unhandled(Model *model, const char *name)
{
    model_count_found(model, model_find_unhandled(model, name));
}

/* `entries` counts the calls of the interface that are under way, other than the one that asks. */
static bool has_command_in_hand(const Runtime *runtime, uint32_t entries)
{
    if (entries)
        return runtime->answering == entries;
    return runtime->activations.count && VECTOR_LAST(&runtime->activations).reply != REPLY_NONE;
}

typedef struct Answer {
    const ModvmValue *values;
    uint32_t count;
    const char *failure;
} Answer;

static ModvmStatus answer_command(Runtime *runtime, void *context)
{
    const Answer *answer = context;
    if (!has_command_in_hand(runtime, runtime->entries - 1))
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "no command is waiting for an answer");
    if (answer->failure) {
        set_reply(runtime, REPLY_FAILED, string_from_bytes(runtime->heap, slice_of(answer->failure)));
        return MODVM_FAILED;
    }
    Model *model = VECTOR_LAST(&runtime->activations).model;
    Table items = {0};
    bool good = true;
    for (uint32_t i = 0; good && i < answer->count; i++)
        good = value_from_host(model, &answer->values[i], table_place(runtime->heap, &items, i));
    if (good)
        set_reply(runtime, REPLY_ANSWERED,
                  items.count > 1 ? tuple_from_values(runtime->heap, items.items, items.count)
                                  : value_retain(table_get(&items, 0)));
    else
        set_reply(runtime, REPLY_FAILED, string_from_bytes(runtime->heap, buffer_slice(&runtime->vm->error)));
    table_clear(runtime->heap, &items);
    runtime->vm->signal = SIGNAL_NONE;
    return good ? MODVM_OK : MODVM_FAILED;
}

static __attribute__((noinline)) ModvmStatus answer_with_any(Runtime *runtime, const ModvmValue *values,
                                                             uint32_t count)
{
    return runtime_enter(runtime, answer_command, &(Answer){.values = values, .count = count});
}

ModvmStatus modvm_answer(ModvmVm *vm, const ModvmValue *values, uint32_t count)
{
    /* The commonest answer allocates nothing, so it needs no protection. */
    if (UNLIKELY(count != 1 || values->kind != MODVM_INTEGER || vm->broken ||
                 !has_command_in_hand(vm, vm->entries)))
        return answer_with_any(vm, values, count);
    set_reply(vm, REPLY_ANSWERED, integer_value(values->integer));
    return MODVM_OK;
}

ModvmStatus modvm_fail(ModvmVm *vm, const char *message)
{
    return runtime_enter(vm, answer_command, &(Answer){.failure = message ? message : ""});
}

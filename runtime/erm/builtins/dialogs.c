/* Messages and questions. */
#include "runtime/erm/builtins/builtins.h"

static const char *command_name(Model *model, Value name)
{
    Buffer *bytes = &erm_state(model)->key;
    bytes->count = 0;
    string_append_bytes(model->heap, bytes, name);
    return buffer_finish(model->heap, bytes).bytes;
}

static void print_line(Model *model, Value text)
{
    erm_charge_text(model, 100 + value_units(text).length);
    if (model_print(model, text == NO_VALUE ? empty_string_value() : text))
        model_print_utf8(model, SLICE("\n"));
}

static CommandReply offer_named(Model *model, const Value *arguments, uint32_t count, Value *reply)
{
    if (!model->has_host)
        return COMMAND_DECLINED;
    char name[5] = {0};
    Slice given = slice_cut(slice_of(command_name(model, arguments[0])), sizeof name - 1);
    memcpy(name, given.bytes, given.length);
    return erm_offer(model, name, arguments + 1, count - 1, reply);
}

/* IF:M and IF:L, which a host may show in its own way. */
BUILTIN(erm_builtin_message)
{
    Value reply = NO_VALUE;
    if (offer_named(model, arguments, count, &reply) == COMMAND_DECLINED)
        print_line(model, arguments[1]);
    value_release(model->heap, reply);
    return NO_VALUE;
}

BUILTIN(erm_builtin_show)
{
    if (value_units(arguments[0]).length)
        print_line(model, arguments[0]);
    return NO_VALUE;
}

BUILTIN(erm_builtin_announce)
{
    offer_named(model, arguments, count, NULL);
    return NO_VALUE;
}

/* Offers the captions that are not empty. Gives the number of the chosen one among them all, or 0. */
BUILTIN(erm_builtin_choose)
{
    Value offered[ERM_MOST_PARAMETERS] = {arguments[0]};
    uint32_t numbers[ERM_MOST_PARAMETERS] = {0};
    uint32_t offered_count = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (value_units(arguments[i]).length) {
            numbers[offered_count] = i;
            offered[offered_count++] = arguments[i];
        }
    }
    if (offered_count == 1)
        return integer_value(0);
    Value reply = NO_VALUE;
    CommandReply status = erm_offer(model, "choose", offered, offered_count, &reply);
    if (status == COMMAND_STOPPED)
        return NO_VALUE;
    if (status == COMMAND_DECLINED)
        model_count_unhandled(model, "choose");
    uint32_t choice = (uint32_t)value_integer(reply);
    value_release(model->heap, reply);
    if (choice >= offered_count)
        return vm_fail(model->vm, erm_fault_codes[ERM_FAULT_PARAMETERS],
                       "there is no choice %d here; there are %u", (int32_t)choice, offered_count - 1);
    return integer_value((int32_t)numbers[choice]);
}

/* A dialog with no label for its field has no field. */
BUILTIN(erm_builtin_input)
{
    if (!value_units(arguments[0]).length)
        return empty_string_value();
    Value reply = NO_VALUE;
    CommandReply status = erm_offer(model, "input", arguments, 1, &reply);
    if (status == COMMAND_STOPPED)
        return NO_VALUE;
    if (status == COMMAND_DECLINED)
        model_count_unhandled(model, "input");
    Value text = string_join(model->heap, &reply, 1);
    value_release(model->heap, reply);
    return text;
}

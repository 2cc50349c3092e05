/* Game commands. The host is asked first, and the property store stands in for it. */
#include "runtime/erm/builtins/builtins.h"

#include "ir/code/arithmetic.h"

enum {
    MOST_OFFERED = 1 + ERM_MOST_SELECTORS + ERM_MOST_SERVICE_PARAMETERS + 1
};

CommandReply erm_offer(Model *model, const char *name, const Value *arguments, uint32_t count, Value *result)
{
    if (!model->has_host)
        return COMMAND_DECLINED;
    Value offered[MOST_OFFERED];
    count = count < MOST_OFFERED ? count : MOST_OFFERED;
    for (uint32_t i = 0; i < count; i++)
        offered[i] = arguments[i] == NO_VALUE ? empty_string_value() : arguments[i];
    if (result)
        return model_command(model, name, offered, count, result);
    model_notify(model, name, offered, count);
    return COMMAND_DECLINED;
}

static Value as_type_of(Model *model, Value value, Value example)
{
    bool is_text = value_kind(example) != VALUE_INTEGER;
    if (value_kind(value) == (is_text ? VALUE_STRING : VALUE_INTEGER))
        return value;
    Value converted = is_text ? string_join(model->heap, &value, 1) : integer_value(0);
    value_release(model->heap, value);
    return converted;
}

void erm_answer(Model *model, const ErmGameCall *call, uint32_t index, Value value)
{
    if (index < call->count && call->modes[index] == ERM_GET)
        value_replace(model->heap, &call->answers[index], as_type_of(model, value, call->values[index]));
    else
        value_release(model->heap, value);
}

bool erm_modified(Model *model, ErmMode mode, int32_t value, int32_t *target)
{
    if (mode == ERM_ADD) {
        *target = wrapping_add(*target, value);
        return true;
    }
    if (value == 0 && (mode == ERM_DIVIDE || mode == ERM_REMAINDER)) {
        erm_fail(model, ERM_FAULT_DIVISION, "division by zero");
        return false;
    }
    if ((mode == ERM_SHIFT_LEFT || mode == ERM_SHIFT_RIGHT) && (uint32_t)value > 31)
        value = 0;
    int32_t sources[] = {*target, mode == ERM_AND_NOT ? ~value : value};
    *target = erm_mode_operations[mode] ? ir_evaluate(erm_mode_operations[mode], sources) : value;
    return true;
}

static ErmMode mode_of(Units word)
{
    if (word.units[0] != 'd' || word.length < 2)
        return word.units[0] == '?' ? ERM_GET : ERM_SET;
    for (ErmMode mode = ERM_ADD; mode <= ERM_APPEND; mode++)
        if (erm_mode_prefixes[mode][1] == word.units[1])
            return mode;
    return ERM_SET;
}

/* Gives false where the form does not fit the values, which only a damaged module can cause. */
static bool read_form(ErmGameCall *call, Units form, uint32_t value_count)
{
    size_t at = 0;
    uint32_t count = 0;
    while (at < form.length && form.units[at] != ':')
        at++;
    call->selector_count = (uint32_t)(at + 1) / 2;
    for (at++; at < form.length && count < COUNT_OF(call->modes); count++) {
        ErmMode mode = mode_of((Units){form.units + at, form.length - at});
        call->modes[count] = (uint8_t)mode;
        at += 2 + (mode >= ERM_ADD) + (mode == ERM_SHIFT_LEFT || mode == ERM_SHIFT_RIGHT);
    }
    call->count = count;
    return call->selector_count <= ERM_MOST_SELECTORS && call->selector_count + count == value_count;
}

/* A '?' that nothing answers gets back the value that it was passed with. */
static void answer_by_default(Model *model, const ErmGameCall *call)
{
    for (uint32_t i = 0; i < call->count; i++)
        if (call->modes[i] == ERM_GET)
            value_replace(model->heap, &call->answers[i], value_retain(call->values[i]));
}

static bool is_library_call(const ErmGameCall *call)
{
    return (call->code == ERM_COMMAND('S', 'N', 'F') || call->code == ERM_COMMAND('S', 'N', 'E')) &&
           call->count;
}

/* The host answers each '?' in order. A single answer to a library call is its result. */
static void take_reply(Model *model, const ErmGameCall *call, Value reply)
{
    const Tuple *tuple = value_tuple(reply);
    const Value *values = tuple ? tuple->items : &reply;
    uint32_t left = tuple ? tuple->count : reply != NO_VALUE;
    for (uint32_t i = left == 1 && is_library_call(call) ? call->count - 1 : 0; left && i < call->count;
         i++) {
        if (call->modes[i] == ERM_GET) {
            erm_answer(model, call, i, value_retain(*values++));
            left--;
        }
    }
    value_release(model->heap, reply);
}

static void count_library_call(Model *model, const ErmGameCall *call)
{
    Buffer *counted = &erm_state(model)->key;
    counted->count = 0;
    buffer_append(model->heap, counted, slice_of(call->name));
    if (call->code == ERM_COMMAND('S', 'N', 'F')) {
        VECTOR_PUSH(model->heap, counted, '^');
        buffer_append(model->heap, counted, slice_cut(slice_of(model_show(model, call->values[0])), 64));
        VECTOR_PUSH(model->heap, counted, '^');
    }
    model_count_unhandled(model, buffer_finish(model->heap, counted).bytes);
    erm_answer(model, call, call->count - 1, integer_value(0));
}

static ErmOutcome run_privately(Model *model, const ErmGameCall *call)
{
    switch (call->code) {
    case ERM_COMMAND('S', 'N', 'F'):
        return erm_call_export(model, call);
    case ERM_COMMAND('S', 'N', 'B'):
    case ERM_COMMAND('S', 'N', 'K'):
    case ERM_COMMAND('U', 'N', 'C'):
        return erm_memory_command(model, call);
    default:
        return ERM_DECLINED;
    }
}

/* An action that has a '?', where no property can give the answer. */
static bool is_unanswerable(const ErmGameCall *call)
{
    return call->traits & ERM_TRAIT_ACTION && !erm_reaches_machine(call->code) &&
           memchr(call->modes, ERM_GET, call->count);
}

static ErmOutcome run_headless(Model *model, const ErmGameCall *call)
{
    ErmOutcome outcome = erm_property_command(model, call);
    if (outcome == ERM_DECLINED && is_library_call(call))
        count_library_call(model, call);
    else if (outcome == ERM_DECLINED && is_unanswerable(call))
        model_count_invented(model, call->name);
    else if (outcome == ERM_DECLINED)
        model_count_unhandled(model, call->name);
    return outcome;
}

static Value refuse_malformed(Model *model)
{
    return vm_fail(model->vm, erm_fault_codes[ERM_FAULT_PARAMETERS], "the module holds a malformed command");
}

static void take_name(ErmGameCall *call, const uint16_t *name)
{
    for (size_t i = 0; i < sizeof call->name - 1; i++)
        call->name[i] = (char)(name[i] & 0x7F);
    call->code = ERM_COMMAND(call->name[0], call->name[1], call->name[3]);
}

/* `offered` is the form, then the selectors and the values. */
static Value run_command(Model *model, ErmGameCall *call, const Value *offered, uint32_t count)
{
    if (!read_form(call, value_units(offered[0]), count - 1))
        return refuse_malformed(model);
    call->selectors = offered + 1;
    call->values = call->selectors + call->selector_count;
    call->answers = erm_slots(model, ERM_STORE_ANSWERS);
    vm_charge(model->vm, 4 * (uint64_t)(count + 2));
    answer_by_default(model, call);
    ErmOutcome outcome = run_privately(model, call);
    if (outcome != ERM_DECLINED)
        return outcome == ERM_HANDLED ? ERM_DONE : NO_VALUE;
    if (model->has_host) {
        Value reply = NO_VALUE;
        CommandReply status = erm_offer(model, call->name, offered, count, &reply);
        if (status == COMMAND_STOPPED)
            return NO_VALUE;
        answer_by_default(model, call); /* again, since the host may have run scripts */
        if (status == COMMAND_ANSWERED) {
            take_reply(model, call, reply);
            return ERM_DONE;
        }
    }
    return run_headless(model, call) == ERM_FAILED ? NO_VALUE : ERM_DONE;
}

BUILTIN(erm_builtin_game)
{
    Units name = value_units(arguments[1]);
    ErmGameCall call = {.traits = (uint32_t)value_integer(arguments[0])};
    if (name.length != sizeof call.name - 1)
        return refuse_malformed(model);
    take_name(&call, name.units);
    return run_command(model, &call, arguments + 2, count - 2);
}

/* The next two are `game` for a command that gets or sets one integer by integer keys. They take its name and
 * counts, its form, `count` selectors and keys, and perhaps a value. */

static bool read_property(const Value *arguments, uint32_t count, ErmGameCall *call, ErmProperty *property)
{
    Units name = value_units(arguments[0]);
    if (name.length != ERM_PROPERTY_NAME_LENGTH)
        return false;
    take_name(call, name.units);
    property->code = call->code;
    property->selector_count = name.units[ERM_PROPERTY_SELECTORS] - (uint32_t)'0';
    property->key_count = call->traits = count - property->selector_count;
    property->position = 0;
    for (uint32_t i = 0; i < count; i++)
        property->parts[i] = integer_value(value_integer(arguments[2 + i]));
    return property->selector_count <= ERM_MOST_SELECTORS && property->key_count <= ERM_MOST_KEYS;
}

/* NULL unless it holds an integer. Where -1 may mean the current hero or player, it is not remembered. */
static PlacedInteger *remembered_property(Model *model, const Value *arguments, uint32_t count,
                                          const ErmProperty *property)
{
    Places *places = &model->vm->places;
    PlacedInteger *place = erm_integer_property(model, property);
    PlaceKey key;
    if (place && !model->doubts && place_key(arguments[0], arguments + 2, count, &key) && key.keys[0] != -1 &&
        !places_find(places, key))
        places_remember(model->heap, places, arguments[0], key, place);
    return place;
}

BUILTIN(erm_builtin_property)
{
    ErmGameCall call = {0};
    ErmProperty property;
    if (!read_property(arguments, count - 2, &call, &property))
        return refuse_malformed(model);
    if (model->has_host) {
        Value offered[MOST_OFFERED];
        memcpy(offered, arguments + 1, (count - 1) * sizeof(Value));
        offered[count - 1] = integer_value(0);
        bool done = run_command(model, &call, offered, count) != NO_VALUE;
        return integer_value(done ? value_integer(call.answers[property.key_count]) : 0);
    }
    if (model->doubts)
        erm_doubt_property(model, &property, false);
    const PlacedInteger *place = remembered_property(model, arguments, count - 2, &property);
    Value value = place ? integer_value(*place) : erm_get_property(model, &property);
    if (value == NO_VALUE)
        model_count_unhandled(model, call.name);
    return integer_value(value_integer(value));
}

BUILTIN(erm_builtin_set_property)
{
    ErmGameCall call = {0};
    ErmProperty property;
    if (!read_property(arguments, count - 3, &call, &property))
        return refuse_malformed(model);
    if (model->has_host)
        return run_command(model, &call, arguments + 1, count - 1);
    if (model->doubts)
        erm_track_property(model, &property, true);
    PlacedInteger *place = remembered_property(model, arguments, count - 3, &property);
    if (place)
        *place = value_integer(arguments[count - 1]);
    else
        erm_set_property(model, &property, integer_value(value_integer(arguments[count - 1])));
    return NO_VALUE;
}

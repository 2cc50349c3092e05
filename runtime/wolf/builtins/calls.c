/* Calls whose event is known only when they run: by a computed name, by a variable, or from the host. */
#include "runtime/wolf/model/model.h"

int32_t wolf_event_called(const WolfState *state, Units name)
{
    const MapEntry *entry = map_find(&state->program->event_names,
                                     (Slice){(const char *)name.units, name.length * sizeof *name.units});
    return entry ? (int32_t)entry->number : WOLF_NONE;
}

int32_t wolf_event_spelt_so(WolfState *state, Slice spelling)
{
    Value name = string_from_utf8(state->vm->heap, spelling);
    int32_t index = wolf_event_called(state, value_units(name));
    value_release(state->vm->heap, name);
    /* An export may have gained blanks at the ends of its lines. */
    for (uint32_t i = state->game->events.count; index == WOLF_NONE && spelling.length && i-- > 0;)
        index = slice_equal(slice_trim(state->game->events.items[i].name), spelling) ? (int32_t)i : WOLF_NONE;
    int64_t id;
    if (index == WOLF_NONE && slice_to_integer(spelling, 0, WOLF_MOST_EVENTS, &id))
        return wolf_event_with_id(state->game, (int32_t)id);
    return index;
}

void wolf_pass_inputs(WolfState *state, int32_t event, const Value *values, uint32_t count)
{
    int32_t wanted = state->game->events.items[event].number_count;
    bool counted = state->game->events.items[event].text_count > 0;
    int32_t numbers = 0;
    int32_t texts = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_text = counted ? numbers >= wanted : value_kind(values[i]) == VALUE_STRING;
        int32_t *next = is_text ? &texts : &numbers;
        if (*next < WOLF_INPUTS)
            wolf_set(state, WOLF_AT_CSELF + (is_text ? WOLF_INPUTS : 0) + (*next)++, event, values[i]);
    }
}

static bool find_event(Model *model, Slice name, void *event)
{
    *(int32_t *)event = wolf_event_spelt_so(model->state, name);
    return *(int32_t *)event != WOLF_NONE;
}

int32_t wolf_read_call_request(WolfState *state, Slice text, Value *inputs)
{
    Heap *heap = state->vm->heap;
    int32_t index;
    CallText call;
    *inputs = NO_VALUE;
    if (!call_read(state->model, text, find_event, &index, &call) || !call.is_closed)
        return WOLF_NONE;
    const WolfEvent *event = &state->game->events.items[index];
    Value values[2 * WOLF_INPUTS] = {0};
    int32_t count = 0;
    for (int32_t number; call.arguments.length && count < 2 * WOLF_INPUTS; count++) {
        bool is_text = event->text_count && count >= event->number_count;
        values[count] = !is_text && call_take_number(&call, INT32_MAX, &number)
                            ? integer_value(number)
                            : string_from_utf8(heap, call_take_text(&call));
    }
    *inputs = count ? tuple_from_values(heap, values, (uint32_t)count) : NO_VALUE;
    while (count)
        value_release(heap, values[--count]);
    return index;
}

static inline Value result_of(WolfState *state, int32_t event)
{
    int32_t item =
        (uint32_t)event < state->game->events.count ? state->game->events.items[event].result : WOLF_NONE;
    if (item == WOLF_NONE)
        return NO_VALUE;
    return wolf_cself_is_text(item) ? wolf_get(state, WOLF_AT_CSELF + item, event)
                                    : integer_value(*wolf_cself_cell(state, event, item));
}

/* Of a call from outside. */
enum {
    EVENT_TAG,
    CALLER_TAG /* what WOLF_CALLER was before it */
};

bool wolf_find_routine(Model *model, Slice name, Callee *callee)
{
    WolfState *state = model->state;
    int32_t event = wolf_event_spelt_so(state, name);
    if (event == WOLF_NONE)
        return false;
    *callee = (Callee){state->program->code->routines[event], &state->game->events.items[event], event,
                       (uint32_t)(wolf_cself_cell(state, event, 0) - model->vm->cells)};
    return true;
}

static inline __attribute__((always_inline)) Task *begin_event(Model *model, const Callee *callee)
{
    Task *task = task_create(model->vm, callee->routine, NULL, 0);
    task->tags[EVENT_TAG] = callee->id;
    task->tags[CALLER_TAG] = *wolf_caller(model->state);
    return task;
}

static __attribute__((noinline)) Task *begin_any_call(Model *model, const Callee *callee,
                                                      const Value *arguments, uint32_t count)
{
    wolf_pass_inputs(model->state, callee->id, arguments, count);
    return begin_event(model, callee);
}

Task *wolf_begin_call(Model *model, const Callee *callee, const Value *arguments, uint32_t count)
{
    /* Numbers alone, which are the usual case, can go straight to their cells. */
    if (UNLIKELY(count > WOLF_INPUTS || ((const WolfEvent *)callee->entry)->text_count))
        return begin_any_call(model, callee, arguments, count);
    int32_t *cells = model->vm->cells + callee->first_cell;
    for (uint32_t i = 0; i < count; i++) {
        if (UNLIKELY(value_kind(arguments[i]) != VALUE_INTEGER))
            return begin_any_call(model, callee, arguments, count);
        cells[i] = value_integer(arguments[i]);
    }
    if (UNLIKELY(!task_is_at_hand(model->vm, callee->routine)))
        return begin_any_call(model, callee, arguments, count);
    return begin_event(model, callee);
}

Value wolf_end_call(Model *model, Task *task)
{
    Value result = task->status == TASK_FINISHED ? result_of(model->state, task->tags[EVENT_TAG]) : NO_VALUE;
    *wolf_caller(model->state) = task->tags[CALLER_TAG];
    task_destroy(task);
    return result;
}

BUILTIN(wolf_find_event)
{
    int32_t event = wolf_event_called(model->state, value_units(arguments[0]));
    vm_charge(model->vm, value_units(arguments[0]).length / 16);
    if (event == WOLF_NONE)
        model_count_unhandled(model, "call of a missing event by a computed name");
    return integer_value(event);
}

/* (event, a value or nothing for each CSelf from 0) gives its function. */
BUILTIN(wolf_enter_event)
{
    WolfState *state = model->state;
    int32_t event = value_integer(arguments[0]);
    const Routine *routine = wolf_routine(state, event);
    for (uint32_t i = 1; i < count; i++)
        if (arguments[i] != NO_VALUE)
            wolf_set(state, WOLF_AT_CSELF + (int32_t)i - 1, event, arguments[i]);
    return integer_value(routine ? (int32_t)routine->number : 0);
}

BUILTIN(wolf_event_result)
{
    return result_of(model->state, value_integer(arguments[0]));
}

/* Of the event whose inputs end there. */
BUILTIN(wolf_result_by_inputs)
{
    return result_of(model->state, value_integer(arguments[0]) / WOLF_INPUTS - 1);
}

/* Page 0 is the one that holds now. */
static int32_t page_function(WolfState *state, int32_t who, int32_t page)
{
    WolfCharacter *character = wolf_character(state, who);
    if (!character || !character->event)
        return WOLF_NONE;
    wolf_refresh_page(state, character);
    uint32_t index = page ? (uint32_t)page - 1 : (uint32_t)character->figure.page;
    return index < character->event->pages.count ? character->event->pages.items[index].function : WOLF_NONE;
}

/* (a map event's id or 500000 + a common event's, page, the calling common event) */
BUILTIN(wolf_find_function)
{
    WolfState *state = model->state;
    int32_t target = value_integer(arguments[0]);
    uint32_t caller = (uint32_t)value_integer(arguments[2]);
    int32_t id = target < WOLF_COMMON_EVENTS ? WOLF_NONE : target - WOLF_COMMON_EVENTS;
    if (id >= WOLF_MOST_EVENTS && caller < state->game->events.count)
        id = wolf_within((int64_t)state->game->events.items[caller].id + target - WOLF_RELATIVE_EVENTS,
                         WOLF_NONE, INT32_MAX);
    const Routine *routine = wolf_routine(
        state, target < WOLF_COMMON_EVENTS ? page_function(state, target, value_integer(arguments[1]))
                                           : wolf_event_with_id(state->game, id));
    if (!routine && (target >= WOLF_COMMON_EVENTS || !state->map))
        model_count_unhandled(model, "call of a missing event by its number");
    return integer_value(routine ? (int32_t)routine->number : 0);
}

BUILTIN(wolf_reserve)
{
    WolfState *state = model->state;
    const Routine *routine = vm_routine(model->vm, model->prepared->group, value_integer(arguments[0]));
    if (routine && !wolf_enqueue(state, (WolfStart){(int32_t)routine->index, *wolf_caller(state), false}))
        return vm_fail(model->vm, "wolf-too-many-reserved", "more events are reserved than the limit of %d",
                       WOLF_MOST_PENDING);
    return NO_VALUE;
}

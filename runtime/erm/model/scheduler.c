/* Raises events one after another: loading, a fired event, and the turns of each day. */
#include "runtime/erm/model/model.h"

enum {
    FIRST_HERO_MOVE = 30401,
    FIRST_HERO_LEVEL = 30601,
    SCOPE_TAG = 0, /* of a task: how many scopes there were before it */
    CALL_TAG = 1,  /* of a call: see call_tag() */
    ARGUMENT_COUNT_BITS = 8
};

/* Snapshots hold this form. */
static int32_t call_tag(const ErmRoutine *event, uint32_t argument_count)
{
    return (int32_t)(event->signature.outputs << ARGUMENT_COUNT_BITS | argument_count);
}

static uint32_t argument_count_of(const Task *task)
{
    return (uint32_t)task->tags[CALL_TAG] % (1U << ARGUMENT_COUNT_BITS);
}

static uint32_t outputs_of(const Task *task)
{
    return (uint32_t)task->tags[CALL_TAG] >> ARGUMENT_COUNT_BITS & ERM_X_BITS;
}

static const ErmRoutine *find_event(const Model *model, int32_t id)
{
    const ErmData *data = erm_state(model)->data;
    const MapEntry *entry = map_find(&data->events, MAP_KEY(id));
    return entry ? &data->routines.items[map_index(&data->events, entry)] : NULL;
}

static Task *start_task(Model *model, const Routine *routine, const Value *arguments, uint32_t count,
                        uint32_t depth)
{
    Task *task = task_create(model->vm, routine, arguments, count);
    task->tags[SCOPE_TAG] = (int32_t)depth;
    return task;
}

/* A string argument passes as a temporary. */
static Task *start_event(Model *model, const ErmRoutine *event, const Value *arguments, uint32_t count)
{
    uint32_t depth = erm_state(model)->scopes.count;
    erm_enter(model, 0);
    Value passed[ERM_X_COUNT + ERM_QUICK_COUNT + ERM_EXTRAS];
    uint32_t passed_count = 0;
    for (uint32_t bits = event->signature.inputs; bits; bits &= bits - 1) {
        uint32_t bit = (uint32_t)__builtin_ctz(bits);
        int32_t value = 0;
        if (bit >= ERM_X_COUNT)
            value = erm_cells(model, ERM_STORE_QUICK)[bit - ERM_X_COUNT];
        else if (bit < count && value_kind(arguments[bit]) == VALUE_STRING)
            value = erm_add_temporary(model, value_retain(arguments[bit]));
        else if (bit < count)
            value = value_integer(arguments[bit]);
        passed[passed_count++] = integer_value(value);
    }
    for (uint32_t bits = event->signature.extras; bits; bits &= bits - 1) {
        int extra = __builtin_ctz(bits);
        passed[passed_count++] = integer_value(extra == ERM_EXTRA_COUNT    ? (int32_t)count
                                               : extra == ERM_EXTRA_SYNTAX ? ERM_PLAIN_SYNTAX
                                                                           : 0);
    }
    return start_task(model, event->routine, passed, passed_count, depth);
}

/* Most tasks leave only their own scope, with nothing in it. */
static inline bool leaves_empty_scope(const ErmState *state, const Task *task)
{
    uint32_t depth = (uint32_t)task->tags[SCOPE_TAG];
    const ErmScope *own = state->scopes.count - (uint64_t)depth == 1 ? &state->scopes.items[depth] : NULL;
    return own && !own->flags && own->temporaries == state->temporaries.count &&
           own->owned == state->owned.count;
}

static void end_task(Model *model, Task *task)
{
    if (leaves_empty_scope(erm_state(model), task))
        erm_state(model)->scopes.count--;
    else
        erm_rewind(model, (uint32_t)task->tags[SCOPE_TAG]);
    task_destroy(task);
}

static bool event_named(Model *model, Slice text, void *id)
{
    Heap *scratch = heap_create_child(model->heap);
    Buffer bytes = {0};
    bool known = erm_append_encoded(model, &bytes, text) &&
                 erm_event_from_text(scratch, &erm_state(model)->data->names, buffer_slice(&bytes), id);
    VECTOR_FREE(model->heap, &bytes);
    heap_destroy(scratch);
    return known;
}

/* An event, perhaps with arguments: "FU(Name)(1,-2)". */
static RequestStatus request_event(Model *model, Slice text, bool needs_handler)
{
    ErmAgenda agenda = {.fires = true};
    CallText call;
    if (!call_read(model, text, event_named, &agenda.event, &call))
        return REQUEST_UNKNOWN;
    while (agenda.argument_count < ERM_X_COUNT &&
           call_take_number(&call, INT32_MAX, &agenda.arguments[agenda.argument_count]))
        agenda.argument_count++;
    if (call.arguments.length || !call.is_closed) {
        vm_fail(model->vm, erm_fault_codes[ERM_FAULT_PARAMETERS],
                "an event takes up to 16 integers, as in FU1(5,-2)");
        return REQUEST_FAILED;
    }
    if (needs_handler && !find_event(model, agenda.event))
        return REQUEST_UNKNOWN;
    if (model->doubts && !find_event(model, agenda.event)) {
        Buffer name = {0};
        buffer_append(model->heap, &name, text);
        model_doubt(model, DOUBT_NO_HANDLER, buffer_finish(model->heap, &name).bytes, NULL);
        VECTOR_FREE(model->heap, &name);
    }
    erm_state(model)->agenda = agenda;
    return REQUEST_ACCEPTED;
}

RequestStatus erm_request(Model *model, const char *verb, Slice argument)
{
    ErmAgenda *agenda = &erm_state(model)->agenda;
    int64_t days = 0;
    if (strcmp(verb, "fire") == 0 || strcmp(verb, "call") == 0)
        return request_event(model, argument, verb[0] == 'c');
    if (strcmp(verb, "start") == 0 && !argument.length) {
        *agenda = (ErmAgenda){.loads = true, .fires = true, .event = ERM_EVENT_AFTER_INSTRUCTIONS};
    } else if (strcmp(verb, "days") == 0) {
        if (!slice_to_integer(argument, 0, ERM_MOST_DAYS, &days)) {
            vm_fail(model->vm, erm_fault_codes[ERM_FAULT_PARAMETERS],
                    "'days' takes a number of days, up to a million");
            return REQUEST_FAILED;
        }
        *agenda = (ErmAgenda){.days = (int32_t)days};
    } else if (strcmp(verb, "frame") != 0 && strcmp(verb, "finish") != 0) {
        return REQUEST_UNKNOWN;
    }
    return REQUEST_ACCEPTED;
}

static int32_t player_property(Model *model, char letter, int32_t player, uint32_t position)
{
    ErmProperty property = erm_keyed_property(ERM_COMMAND('O', 'W', letter), player, position);
    return value_integer(erm_get_property(model, &property));
}

void erm_give_turn(Model *model, int32_t player)
{
    int32_t *cells = erm_cells(model, ERM_STORE_STATE);
    cells[ERM_STATE_PLAYER] = player;
    cells[ERM_STATE_HUMAN] = !player_property(model, 'I', player, 0);
    cells[ERM_STATE_LOCAL_HUMAN] = cells[ERM_STATE_HUMAN] && player_property(model, 'G', player, 0);
}

static bool timer_is_due(const Model *model, uint32_t timer, uint32_t player)
{
    const int32_t *fields = erm_cells(model, ERM_STORE_TIMERS) + timer * ERM_TIMER_FIELDS;
    int64_t day = erm_cells(model, ERM_STORE_STATE)[ERM_STATE_DAY];
    return (uint32_t)fields[ERM_TIMER_PLAYERS] >> player & 1 && day >= fields[ERM_TIMER_FIRST_DAY] &&
           day <= fields[ERM_TIMER_LAST_DAY] && fields[ERM_TIMER_PERIOD] > 0 &&
           (day - fields[ERM_TIMER_FIRST_DAY]) % fields[ERM_TIMER_PERIOD] == 0;
}

/* The next event of the turn in hand that has a handler, or NULL once the turn is over. */
static const ErmRoutine *next_in_turn(Model *model)
{
    ErmState *state = erm_state(model);
    ErmAgenda *agenda = &state->agenda;
    const ErmRoutine *event = NULL;
    if (agenda->step == 0) {
        uint32_t players = state->players ? state->players : 1;
        if (!(players >> agenda->player & 1) || player_property(model, 'I', (int32_t)agenda->player, 1))
            return NULL;
        erm_give_turn(model, (int32_t)agenda->player);
        event = find_event(model, ERM_EVENT_EVERY_DAY);
        agenda->step++;
    }
    for (; !event && agenda->step <= state->data->timer_count; agenda->step++) {
        int32_t timer = (int32_t)agenda->step - 1;
        if (timer_is_due(model, (uint32_t)timer, agenda->player))
            event = find_event(model, timer < ERM_TIMER_COUNT
                                          ? ERM_EVENT_FIRST_TIMER + timer
                                          : ERM_EVENT_FIRST_OWN_TIMER + timer - ERM_TIMER_COUNT);
    }
    return event;
}

/* The first day to be played is the one that the game starts on. */
static const ErmRoutine *next_of_days(Model *model)
{
    ErmState *state = erm_state(model);
    ErmAgenda *agenda = &state->agenda;
    int32_t *cells = erm_cells(model, ERM_STORE_STATE);
    while (agenda->days > 0) {
        if (!agenda->day_begun && cells[ERM_STATE_DAY_PLAYED] && cells[ERM_STATE_DAY] < INT32_MAX)
            cells[ERM_STATE_DAY]++;
        cells[ERM_STATE_DAY_PLAYED] = agenda->day_begun = true;
        for (; agenda->player < ERM_PLAYER_COUNT; agenda->player++, agenda->step = 0) {
            const ErmRoutine *event = next_in_turn(model);
            if (event)
                return event;
        }
        *agenda = (ErmAgenda){.days = agenda->days - 1};
        model_begin_turn(model);
        erm_give_turn(model, state->local_player);
    }
    return NULL;
}

static void set_scene(Model *model, int32_t id)
{
    int32_t *cells = erm_cells(model, ERM_STORE_STATE);
    erm_event_square(id, &cells[ERM_STATE_EVENT_X]);
    if (id >= FIRST_HERO_MOVE && id < FIRST_HERO_MOVE + ERM_HERO_COUNT)
        cells[ERM_STATE_HERO] = id - FIRST_HERO_MOVE;
    if (id >= FIRST_HERO_LEVEL && id < FIRST_HERO_LEVEL + ERM_HERO_COUNT)
        cells[ERM_STATE_HERO] = id - FIRST_HERO_LEVEL;
}

static Task *start_next(Model *model)
{
    ErmState *state = erm_state(model);
    ErmAgenda *agenda = &state->agenda;
    if (agenda->loads) {
        agenda->loads = false;
        erm_enter(model, 0);
        return start_task(model, state->data->loader, NULL, 0, state->scopes.count - 1);
    }
    const ErmRoutine *event = agenda->fires ? find_event(model, agenda->event) : next_of_days(model);
    if (agenda->fires)
        set_scene(model, agenda->event);
    agenda->fires = false;
    Value arguments[ERM_X_COUNT];
    for (uint32_t i = 0; i < agenda->argument_count; i++)
        arguments[i] = integer_value(agenda->arguments[i]);
    return event ? start_event(model, event, arguments, agenda->argument_count) : NULL;
}

Task *erm_next_task(Model *model)
{
    ErmState *state = erm_state(model);
    if (!state->task)
        state->task = start_next(model);
    return state->task;
}

static void drop_task(Model *model)
{
    ErmState *state = erm_state(model);
    if (state->task)
        end_task(model, state->task);
    state->task = NULL;
    erm_cells(model, ERM_STORE_STATE)[ERM_STATE_UNREAD] = 0;
}

void erm_task_stopped(Model *model, Task *task)
{
    if (task->status != TASK_WAITING && task->status != TASK_READY)
        drop_task(model);
}

void erm_abandon(Model *model)
{
    drop_task(model);
    erm_state(model)->agenda = (ErmAgenda){0};
}

bool erm_find_routine(Model *model, Slice name, Callee *callee)
{
    int32_t id = 0;
    const ErmRoutine *event = event_named(model, name, &id) ? find_event(model, id) : NULL;
    if (!event) {
        vm_fail(model->vm, "unknown-name", "no ERM script handles '%.*s'; a function is FU(Name) or FU123",
                SLICE_FORMAT(name));
        return false;
    }
    uint32_t inputs = event->signature.inputs;
    bool takes_first_x_only =
        inputs <= ERM_X_BITS && (inputs & (inputs + 1)) == 0 && !event->signature.extras;
    *callee = (Callee){.entry = event};
    if (takes_first_x_only && !event->routine->parameters[IR_CLASS_REFERENCE])
        callee->routine = event->routine;
    return true;
}

static __attribute__((noinline)) Task *begin_any_call(Model *model, const Callee *callee,
                                                      const Value *arguments, uint32_t count)
{
    if (count > ERM_X_COUNT) {
        vm_fail(model->vm, erm_fault_codes[ERM_FAULT_PARAMETERS],
                "an ERM function takes 16 arguments at most");
        return NULL;
    }
    Task *task = start_event(model, callee->entry, arguments, count);
    task->tags[CALL_TAG] = call_tag(callee->entry, count);
    return task;
}

/* Whole numbers for x1, x2 and so on need no sorting. */
Task *erm_begin_call(Model *model, const Callee *callee, const Value *arguments, uint32_t count)
{
    ErmState *state = erm_state(model);
    Value kinds = 0;
    for (uint32_t i = 0; i < count; i++)
        kinds |= arguments[i];
    uint32_t depth = state->scopes.count;
    if (!callee->routine || count > ERM_X_COUNT || value_kind(kinds) > VALUE_INTEGER ||
        depth == state->scopes.capacity || !task_is_at_hand(model->vm, callee->routine))
        return begin_any_call(model, callee, arguments, count);
    Task *task = task_create(model->vm, callee->routine, arguments, count);
    state->scopes.items[state->scopes.count++] = (ErmScope){0, state->temporaries.count, state->owned.count};
    task->tags[SCOPE_TAG] = (int32_t)depth;
    task->tags[CALL_TAG] = call_tag(callee->entry, count);
    return task;
}

/* ERM returns through its arguments. The call's own value is the first x that the function sets after those
 * it was given, or else the last that it sets. Where it sets several, result n is xn. */
static Value take_results(Model *model, const Task *task, uint32_t outputs)
{
    uint32_t given = argument_count_of(task);
    MoreResults *more = model->more_results;
    Value value = NO_VALUE;
    bool settled = false;
    for (uint32_t taken = 0, x = 0; outputs >> x; more->count = ++x) {
        more->items[x] =
            outputs >> x & 1 ? integer_value(value_integer(task_result(task, taken++))) : NO_VALUE;
        if (outputs >> x & 1 && !settled) {
            value = more->items[x];
            settled = x >= given;
        }
    }
    return value;
}

static __attribute__((noinline)) Value end_any_call(Model *model, Task *task)
{
    uint32_t outputs = task->status == TASK_FINISHED ? outputs_of(task) : 0;
    Value value = outputs ? integer_value(value_integer(task_result(task, 0))) : NO_VALUE;
    if (outputs & (outputs - 1))
        value = take_results(model, task, outputs);
    end_task(model, task);
    return value;
}

Value erm_end_call(Model *model, Task *task)
{
    ErmState *state = erm_state(model);
    uint32_t outputs = outputs_of(task);
    if (UNLIKELY(!task_can_be_spare(task) || outputs & (outputs - 1) || !leaves_empty_scope(state, task)))
        return end_any_call(model, task);
    Value value = outputs ? integer_value(value_integer(task_result(task, 0))) : NO_VALUE;
    state->scopes.count--;
    task_keep_as_spare(task);
    return value;
}

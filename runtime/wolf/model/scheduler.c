/* Frames. In each, the parallel map events run, then the one event that is not parallel (the main one), then
 * the parallel common events; and then everyone moves. */
#include "runtime/wolf/model/model.h"

#include "ir/code/arithmetic.h"

enum {
    MOST_COMMANDS = 5000000, /* in a frame, as in 3.x */
    FRAME_CHARGE = 40,
    START_CHARGE = 30,
    LONGEST_STALL = 36000 /* ten minutes of frames */
};

const Routine *wolf_routine(const WolfState *state, int32_t function)
{
    const Code *code = state->program->code;
    return (uint32_t)function < code->routine_count ? code->routines[function] : NULL;
}

void wolf_drop(WolfState *state, WolfRunner *runner)
{
    if (runner->at.wait == WOLF_FOR_CHOICE)
        state->choice = (WolfChoice){0};
    task_destroy(runner->task);
    *runner = (WolfRunner){0};
}

bool wolf_enqueue(WolfState *state, WolfStart start)
{
    if (state->pending.count == WOLF_MOST_PENDING)
        return false;
    VECTOR_PUSH(state->vm->heap, &state->pending, start);
    return true;
}

bool wolf_main_is_busy(const WolfState *state)
{
    return state->main.task || state->pending.count;
}

void wolf_end_game(WolfState *state)
{
    wolf_drop(state, &state->main);
    for (uint32_t i = 0; i < state->program->parallel.count; i++)
        wolf_drop(state, &state->parallel[i]);
    VECTOR_EACH (WolfCharacter, character, &state->characters)
        wolf_drop(state, &character->runner);
    state->pending.count = 0;
    state->clock.phase = WOLF_BETWEEN_FRAMES;
    state->clock.over = true;
}

void wolf_begin_game(WolfState *state)
{
    const WolfSettings *settings = &state->game->settings;
    WolfCharacter hero = {.figure = {.direction = WOLF_KEY_DOWN,
                                     .visible = true,
                                     .speed = 3,
                                     .opacity = 255,
                                     .options = settings->square_hero ? WOLF_OPTION_SQUARE : 0,
                                     .whole_steps = settings->whole_steps}};
    int32_t start[3];
    for (int32_t field = 0; field < 3; field++) {
        Value value = wolf_starting_cell(state, (WolfCell){WOLF_SYSTEM, WOLF_PLACE_LIST, 0, field});
        start[field] = value_integer(value);
        value_release(state->vm->heap, value);
    }
    wolf_place(&hero.figure, 2 * (int64_t)start[1], 2 * (int64_t)start[2]);
    state->characters.count = 0;
    VECTOR_PUSH(state->vm->heap, &state->characters, hero);
    /* One map, given on its own, is where its author wants to start. */
    int32_t map = wolf_map_with_id(state->game, start[0]);
    wolf_enter_map(state, map == WOLF_NONE && state->game->maps.count == 1 ? 0 : map);
    wolf_count_starting_rows(state);
    state->clock.over = state->clock.others_move = false;
    state->keys.no_input = state->keys.no_moving = 0;
}

/* The runner whose turn it is. */
static WolfRunner *current_runner(WolfState *state)
{
    uint32_t cursor = (uint32_t)state->clock.cursor;
    if (state->clock.phase == WOLF_MAP_PHASE)
        return cursor < state->characters.count ? &state->characters.items[cursor].runner : NULL;
    if (state->clock.phase == WOLF_COMMON_PHASE)
        return cursor < state->program->parallel.count ? &state->parallel[cursor] : NULL;
    return state->clock.phase == WOLF_MAIN_PHASE ? &state->main : NULL;
}

WolfRunner *wolf_running(WolfState *state)
{
    WolfRunner *runner = current_runner(state);
    return runner && runner->task && runner->task == state->vm->task ? runner : NULL;
}

/* The first character from `index` on whose page has this trigger, or that has a task if that is
 * WOLF_PARALLEL; or the end. The pages up to there are turned. */
static uint32_t next_with_trigger(WolfState *state, uint32_t index, WolfTrigger trigger)
{
    WolfCharacter *characters = state->characters.items;
    const int32_t *cells = state->vm->cells;
    for (uint32_t count = state->characters.count; index < count; index++) {
        WolfCharacter *character = &characters[index];
        if (UNLIKELY(!wolf_page_stands(cells, character)))
            wolf_turn_page(state, character);
        if (character->watch.trigger == (int8_t)trigger ||
            (trigger == WOLF_PARALLEL && character->runner.task))
            break;
    }
    return index;
}

/* These three give the function that a parallel runner should be running now, or WOLF_NONE. */

static int32_t parallel_page(const WolfCharacter *character)
{
    return character->watch.trigger == WOLF_PARALLEL ? wolf_page_of(character)->function : WOLF_NONE;
}

static inline int32_t parallel_event(WolfState *state, uint32_t cursor)
{
    int32_t index = (int32_t)state->program->parallel.items[cursor];
    const WolfEvent *event = &state->game->events.items[index];
    return event->trigger == WOLF_ALWAYS || wolf_holds(state, &event->condition, index) ? index : WOLF_NONE;
}

static int32_t parallel_function(WolfState *state)
{
    if (state->clock.phase != WOLF_MAP_PHASE)
        return parallel_event(state, (uint32_t)state->clock.cursor);
    WolfCharacter *character = &state->characters.items[state->clock.cursor];
    wolf_refresh_page(state, character);
    return parallel_page(character);
}

bool wolf_drop_if_lapsed(WolfState *state)
{
    WolfRunner *runner = wolf_running(state);
    if (!runner || runner == &state->main || parallel_function(state) == runner->at.start.function)
        return false;
    wolf_drop(state, runner);
    state->clock.cursor++;
    return true;
}

static void start_runner(WolfState *state, WolfRunner *runner, WolfStart start)
{
    const Routine *routine = wolf_routine(state, start.function);
    if (routine)
        *runner = (WolfRunner){.task = task_create(state->vm, routine, NULL, 0), .at.start = start};
    vm_charge(state->vm, routine ? START_CHARGE : 1);
}

/* The runner's task, if it is due in this frame. */
static Task *resume(WolfState *state, WolfRunner *runner)
{
    if (!runner->task)
        return NULL;
    if (runner->at.wait == WOLF_FOR_FRAMES && runner->at.frames > 1) {
        runner->at.frames--;
        return NULL;
    }
    if (runner->at.wait == WOLF_FOR_FRAMES)
        runner->at.wait = WOLF_NOT_WAITING;
    *wolf_caller(state) = runner->at.start.caller;
    runner->task->commands = 0;
    state->model->command_limit =
        (uint64_t)wolf_within((int64_t)MOST_COMMANDS - state->clock.commands, 0, MOST_COMMANDS);
    return runner->task;
}

static Task *take_turn(WolfState *state, WolfRunner *runner, int32_t function)
{
    if (runner->task && runner->at.start.function != function)
        wolf_drop(state, runner);
    if (!runner->task)
        start_runner(state, runner, (WolfStart){.function = function});
    return resume(state, runner);
}

static Task *next_parallel_page(WolfState *state)
{
    for (uint32_t index = (uint32_t)state->clock.cursor;
         (index = next_with_trigger(state, index, WOLF_PARALLEL)) < state->characters.count; index++) {
        WolfCharacter *character = &state->characters.items[index];
        state->clock.cursor = (int32_t)index;
        Task *task = take_turn(state, &character->runner, parallel_page(character));
        if (task)
            return task;
    }
    return NULL;
}

static Task *next_parallel_event(WolfState *state)
{
    for (uint32_t cursor = (uint32_t)state->clock.cursor; cursor < state->program->parallel.count; cursor++) {
        int32_t function = parallel_event(state, cursor);
        if (function == WOLF_NONE && !state->parallel[cursor].task)
            continue;
        state->clock.cursor = (int32_t)cursor;
        Task *task = take_turn(state, &state->parallel[cursor], function);
        if (task)
            return task;
    }
    return NULL;
}

static WolfStart automatic_start(WolfState *state)
{
    vm_charge(state->vm, state->cost_of_pages);
    for (uint32_t index = 0;
         (index = next_with_trigger(state, index, WOLF_AUTOMATIC)) < state->characters.count; index++) {
        int32_t function = wolf_page_of(&state->characters.items[index])->function;
        if (wolf_routine(state, function))
            return (WolfStart){.function = function};
    }
    vm_charge(state->vm, state->program->automatic.count);
    VECTOR_EACH (const uint32_t, index, &state->program->automatic)
        if (wolf_holds(state, &state->game->events.items[*index].condition, (int32_t)*index))
            return (WolfStart){.function = (int32_t)*index};
    return (WolfStart){.function = WOLF_NONE};
}

static void pass_tuple(WolfState *state, int32_t event, Value inputs)
{
    const Tuple *tuple = value_tuple(inputs);
    if (tuple && (uint32_t)event < state->game->events.count)
        wolf_pass_inputs(state, event, tuple->items, tuple->count);
}

static WolfStart take_pending(WolfState *state)
{
    WolfStart start = state->pending.items[0];
    memmove(state->pending.items, state->pending.items + 1, --state->pending.count * sizeof start);
    vm_charge(state->vm, state->pending.count / 4);
    if (start.requested > 0)
        pass_tuple(state, start.function, table_get(&state->inputs, start.requested - 1));
    if (!state->pending.count)
        table_clear(state->vm->heap, &state->inputs);
    return start;
}

static Task *next_main(WolfState *state)
{
    if (!wolf_main_is_busy(state))
        start_runner(state, &state->main, automatic_start(state));
    if (!wolf_main_is_busy(state) && !state->clock.main_ran)
        wolf_control_hero(state);
    while (!state->main.task && state->pending.count)
        start_runner(state, &state->main, take_pending(state));
    state->clock.main_ran |= state->main.task != NULL;
    return resume(state, &state->main);
}

/* Whether nothing but the player can make the main event go on. */
static bool is_stuck(const WolfState *state)
{
    int32_t wait = state->main.at.wait;
    return state->main.task && !wolf_has_keys(state) &&
           (wait == WOLF_FOR_KEY || wait == WOLF_FOR_CHOICE || state->clock.stalled_for >= LONGEST_STALL);
}

static bool has_requested_call(const WolfState *state)
{
    return (state->main.task && state->main.at.start.requested) ||
           (state->pending.count && VECTOR_LAST(&state->pending).requested);
}

static bool begin_frame(WolfState *state)
{
    WolfClock *clock = &state->clock;
    bool due = clock->frames_due > 0;
    clock->frames_due = 0;
    /* A long wait runs no task, so here is where a call's own frames must stop for lack of fuel. */
    if (clock->over || (!due && (!has_requested_call(state) || is_stuck(state) || vm_fuel(state->vm) < 0)))
        return false;
    clock->frame = wrapping_add(clock->frame, 1) & INT32_MAX;
    clock->begun = true;
    clock->phase = WOLF_MAP_PHASE;
    clock->cursor = clock->commands = clock->main_ran = clock->main_polled = 0;
    vm_charge(state->vm, FRAME_CHARGE + state->cost_of_pages + state->program->parallel.count);
    wolf_press_next_key(state);
    return true;
}

static void end_frame(WolfState *state)
{
    WolfClock *clock = &state->clock;
    bool stalling = state->main.task && !wolf_has_keys(state) &&
                    (clock->main_polled || clock->stalled_for || state->main.at.wait == WOLF_FOR_MOVES);
    clock->stalled_for = stalling ? wolf_within(clock->stalled_for + 1LL, 1, LONGEST_STALL) : 0;
    wolf_release_key(state);
    wolf_move_characters(state);
    clock->phase = WOLF_BETWEEN_FRAMES;
}

Task *wolf_next_task(Model *model)
{
    WolfState *state = model->state;
    WolfClock *clock = &state->clock;
    while (clock->phase != WOLF_BETWEEN_FRAMES || begin_frame(state)) {
        Task *task = clock->phase == WOLF_MAIN_PHASE  ? next_main(state)
                     : clock->phase == WOLF_MAP_PHASE ? next_parallel_page(state)
                                                      : next_parallel_event(state);
        if (task)
            return task;
        clock->cursor = 0;
        if (clock->phase == WOLF_COMMON_PHASE)
            end_frame(state);
        else
            clock->phase++;
    }
    return NULL;
}

void wolf_task_stopped(Model *model, Task *task)
{
    WolfState *state = model->state;
    WolfClock *clock = &state->clock;
    WolfRunner *runner = current_runner(state);
    if (!runner || runner->task != task)
        return;
    /* Starting counts, so that an automatic event with no commands is a runaway too. */
    clock->commands = wolf_within(clock->commands + 1 + (int64_t)(task->commands & INT32_MAX), 0, INT32_MAX);
    runner->at.start.caller = *wolf_caller(state);
    if (task->status == TASK_READY) {
        vm_fail(
            model->vm, "wolf-runaway",
            "more than %d commands ran in one frame, the engine's limit; a loop here never ends, or needs a "
            "■ウェイト",
            MOST_COMMANDS);
        model_fail_task(model, task);
    }
    bool failed = task->status == TASK_READY || task->status == TASK_FAILED;
    bool is_main = runner == &state->main;
    if (task->status != TASK_WAITING || (!is_main && parallel_function(state) != runner->at.start.function))
        wolf_drop(state, runner);
    if (!is_main) {
        clock->cursor++;
    } else if (runner->task || failed) {
        /* An automatic event that fails would start again, and fail again, without end. */
        clock->phase = WOLF_COMMON_PHASE;
        clock->cursor = 0;
    }
    if (failed)
        clock->commands = 0;
    if (is_main && !runner->task)
        clock->stalled_for = 0;
}

void wolf_abandon(Model *model)
{
    WolfState *state = model->state;
    WolfRunner *runner = current_runner(state);
    if (runner && runner->task && (runner->task->status != TASK_WAITING || runner == &state->main))
        wolf_drop(state, runner);
    state->main.at.start.requested = false;
    while (state->pending.count && VECTOR_LAST(&state->pending).requested)
        state->pending.count--;
    state->clock.phase = WOLF_BETWEEN_FRAMES;
    state->clock.frames_due = 0;
}

/* ---- Requests ---- */

/* What was set by a bare name before the start belongs to the event that has now started. */
static void change_subject(WolfState *state, int32_t event)
{
    int32_t old = state->clock.subject;
    state->clock.subject = event;
    for (int32_t item = 0; item < WOLF_CSELF_COUNT && old != event; item++) {
        if (!state->set_early[item])
            continue;
        Value value = wolf_get(state, WOLF_AT_CSELF + item, old);
        wolf_set(state, WOLF_AT_CSELF + item, old, NO_VALUE);
        wolf_set(state, WOLF_AT_CSELF + item, event, value);
        value_release(state->vm->heap, value);
    }
}

static RequestStatus start(WolfState *state, Slice call)
{
    Value inputs = NO_VALUE;
    int32_t event = call.length ? wolf_read_call_request(state, call, &inputs) : state->program->first_event;
    if (call.length && event == WOLF_NONE)
        return REQUEST_UNKNOWN;
    if (call.length || (event != WOLF_NONE && state->game->events.items[event].pasted))
        wolf_enqueue(state, (WolfStart){.function = event});
    if (!state->clock.started)
        change_subject(state, event);
    state->clock.started = true;
    pass_tuple(state, event, inputs);
    value_release(state->vm->heap, inputs);
    return REQUEST_ACCEPTED;
}

static RequestStatus call(WolfState *state, Slice argument)
{
    Value inputs;
    int32_t event = wolf_read_call_request(state, argument, &inputs);
    if (event == WOLF_NONE)
        return REQUEST_UNKNOWN;
    table_set(state->vm->heap, &state->inputs, state->inputs.count, inputs);
    if (wolf_enqueue(state, (WolfStart){.function = event, .requested = (int32_t)state->inputs.count}))
        return REQUEST_ACCEPTED;
    vm_fail(state->vm, "wolf-too-many-reserved", "more events are waiting to start than the limit of %d",
            WOLF_MOST_PENDING);
    return REQUEST_FAILED;
}

static void warn_of_stall(WolfState *state)
{
    Vm *vm = state->vm;
    int32_t wait = state->main.at.wait;
    vm->task = state->main.task;
    model_warn(state->model, "wolf-waiting", "the run ends here, where the game waits for %s",
               wait == WOLF_FOR_CHOICE  ? "a choice; answer it with --choose or --keys"
               : wait == WOLF_FOR_MOVES ? "a character whose way is blocked"
                                        : "a key; give more with --keys");
    vm->task = NULL;
}

static bool wants_frame(WolfState *state)
{
    if (state->clock.over)
        return false;
    if (is_stuck(state)) {
        warn_of_stall(state);
        return false;
    }
    return !state->clock.begun || wolf_main_is_busy(state) || wolf_has_keys(state) || state->keys.pressed ||
           wolf_hero(state)->figure.touches || automatic_start(state).function != WOLF_NONE;
}

RequestStatus wolf_request(Model *model, const char *verb, Slice argument)
{
    WolfState *state = model->state;
    if (strcmp(verb, "frame") == 0) {
        state->clock.frames_due = 1;
        return REQUEST_ACCEPTED;
    }
    if (strcmp(verb, "settle") == 0)
        return wants_frame(state) ? REQUEST_ACCEPTED : REQUEST_UNKNOWN;
    if (strcmp(verb, "start") == 0)
        return start(state, argument);
    if (strcmp(verb, "call") == 0)
        return call(state, argument);
    /* A player who presses a key has given up on any that the game has not taken. */
    if (strcmp(verb, "press") == 0)
        state->keys.next = (int32_t)(state->presses.count = 0);
    if (strcmp(verb, "keys") == 0 || strcmp(verb, "press") == 0)
        return wolf_queue_keys(state, argument) ? REQUEST_ACCEPTED : REQUEST_UNKNOWN;
    return strcmp(verb, "finish") == 0 ? REQUEST_ACCEPTED : REQUEST_UNKNOWN;
}

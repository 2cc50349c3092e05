/* Starting, blocking and ending threads. */
#include "ir/code/arithmetic.h"
#include "runtime/cob/builtins/builtins.h"

#define NO_CHILD UINT32_MAX

static uint32_t slot_of(const CobUnit *unit, const CobThread *thread)
{
    return (uint32_t)(thread - unit->threads.items);
}

static int32_t *running_mask(Model *model)
{
    CobGame *game = model->state;
    CobThread *thread = cob_thread_of(game, model->vm->task);
    return thread->task ? &thread->mask : &model->vm->task->tags[COB_TAG_MASK];
}

/* Tells the host the unit, the thread's slot, the script that it started in, and perhaps one number. */
static void notify(CobGame *game, const Task *task, const char *name, Value detail)
{
    if (!cob_thread_of(game, task)->task)
        return;
    const CobUnit *unit = cob_unit_of(game, task);
    Value arguments[] = {integer_value(unit->id), integer_value(task->tags[COB_TAG_SLOT]),
                         unit->type->script_names[task->tags[COB_TAG_SCRIPT]], detail};
    model_notify(game->model, name, arguments, detail == NO_VALUE ? 3 : 4);
}

static void make_ready(CobGame *game, CobUnit *unit, CobThread *thread)
{
    thread->order = game->serial;
    cob_schedule(unit, thread, COB_READY, game->spring ? game->ready_tick : game->tick);
}

static uint32_t find_free_slot(CobGame *game, const CobUnit *unit, uint32_t from)
{
    uint32_t slot = from;
    while (slot < unit->threads.count && unit->threads.items[slot].task)
        slot++;
    vm_charge(game->model->vm, slot - from);
    return slot;
}

CobThread *cob_start_thread(CobGame *game, CobUnit *unit, uint32_t script, const Value *arguments,
                            uint32_t count)
{
    Model *model = game->model;
    uint32_t slot = unit->first_free = find_free_slot(game, unit, unit->first_free);
    /* In TA an immediate call would be holding that one. */
    if (!game->spring && model->vm->task && !cob_thread_of(game, model->vm->task)->task)
        slot = find_free_slot(game, unit, slot + 1);
    if (!game->spring && slot >= COB_TA_THREADS)
        return NULL;
    while (slot >= unit->threads.count)
        VECTOR_PUSH(model->heap, &unit->threads, (CobThread){.wake = COB_NEVER});
    Task *task = task_create(model->vm, unit->type->code->routines[script], arguments, count);
    task->instance = (uint32_t)(unit - game->units.items);
    task->tags[COB_TAG_SLOT] = (int32_t)slot;
    task->tags[COB_TAG_SCRIPT] = (int32_t)script;
    CobThread *thread = &unit->threads.items[slot];
    *thread = (CobThread){.task = task, .wake = COB_NEVER, .serial = game->serial++, .mask = !game->spring};
    if (UNLIKELY(model->has_host))
        notify(game, task, "thread-start", NO_VALUE);
    return thread;
}

void cob_end_thread(CobGame *game, CobUnit *unit, CobThread *thread, bool returned)
{
    Task *task = thread->task;
    uint32_t slot = slot_of(unit, thread);
    if (UNLIKELY(game->model->has_host))
        notify(game, task, returned ? "thread-return" : "thread-kill",
               returned ? cob_returned_value(task) : NO_VALUE);
    if (task == unit->waking)
        unit->waking = NULL;
    if (task == game->running)
        game->running = NULL;
    heap_free(game->model->heap, thread->lua, COB_LUA_VALUES * sizeof *thread->lua);
    *thread = (CobThread){.wake = COB_NEVER};
    cob_note_change(unit, slot);
    task_destroy(task);
    if (slot < unit->first_free)
        unit->first_free = slot;
    if (game->spring)
        return;
    VECTOR_EACH (CobThread, caller, &unit->threads)
        if (caller->state == COB_AWAITING_CHILD && caller->awaited == slot)
            make_ready(game, unit, caller);
}

void cob_release_waiters(CobGame *game, CobUnit *unit, CobChannel *channel)
{
    channel->awaited = false;
    cob_charge_walk(game, unit);
    uint32_t number = (uint32_t)(channel - unit->channels);
    const CobSought sought = {.channels = cob_channel_bit(number), .tick = -1};
    for (uint32_t slot = 0; (slot = cob_next_slot(game, unit, sought, slot)) < unit->threads.count; slot++) {
        CobThread *thread = &unit->threads.items[slot];
        if (thread->state == COB_AWAITING_PIECE && thread->awaited == number)
            make_ready(game, unit, thread);
    }
    game->serial++;
}

int32_t *cob_lua_values(CobGame *game, CobThread *thread)
{
    if (!thread->lua)
        thread->lua = HEAP_ARRAY(game->model->heap, int32_t, COB_LUA_VALUES);
    return thread->lua;
}

Value cob_block(Model *model, CobThreadState state, int64_t wake, uint32_t awaited)
{
    CobGame *game = model->state;
    CobThread *thread = cob_thread_of(game, model->vm->task);
    if (!thread->task)
        return vm_fail(
            model->vm, "cob-cannot-wait",
            "this script was called for an answer at once, so it cannot wait%s; run it as a thread, "
            "with --call or --fire",
            state == COB_AWAITING_CHILD ? ", as call-script does in TA" : "");

    thread->awaited = awaited;
    cob_schedule(cob_running_unit(model), thread, state, wake);
    return vm_wait(model->vm);
}

/* Gives the child's slot, or NO_CHILD. */
static uint32_t launch(Model *model, const Value *arguments, uint32_t count)
{
    CobGame *game = model->state;
    CobUnit *unit = cob_running_unit(model);
    uint32_t script = (uint32_t)value_integer(arguments[0]);
    if (script >= unit->type->script_count) {
        vm_fail(model->vm, "cob-damaged", "this starts a script that the unit does not have");
        return NO_CHILD;
    }
    int32_t mask = *running_mask(model);
    CobThread *child = cob_start_thread(game, unit, script, arguments + 1, count - 1);
    if (!child)
        return NO_CHILD;
    child->mask = mask;
    cob_note_change(unit, slot_of(unit, child));
    make_ready(game, unit, child);
    game->serial++;
    return slot_of(unit, child);
}

BUILTIN(cob_builtin_start_script)
{
    if (launch(model, arguments, count) == NO_CHILD && model->vm->signal == SIGNAL_NONE)
        model_warn(
            model, "cob-ninth-thread",
            "all %d of the unit's threads are in use, so TA does not start this one; Spring has no limit",
            COB_TA_THREADS);
    return NO_VALUE;
}

BUILTIN(cob_builtin_call_script)
{
    uint32_t child = NO_CHILD;
    if (cob_thread_of(model->state, model->vm->task)->task) {
        child = launch(model, arguments, count);
        if (model->vm->signal != SIGNAL_NONE)
            return NO_VALUE;
        if (child == NO_CHILD)
            model_warn(
                model, "cob-ninth-thread",
                "all %d of the unit's threads are in use, and in TA a call takes one: the caller hangs "
                "here; Spring has no limit",
                COB_TA_THREADS);
    }
    return cob_block(model, COB_AWAITING_CHILD, COB_NEVER, child);
}

BUILTIN(cob_builtin_sleep)
{
    CobGame *game = model->state;
    const Task *task = model->vm->task;
    int32_t milliseconds = value_integer(arguments[0]);
    if (UNLIKELY(model->has_host))
        notify(game, task, "sleep", integer_value(milliseconds));
    if (!game->spring) {
        int32_t ticks = wrapping_multiply(milliseconds, COB_TICKS_A_SECOND) / 1000;
        return cob_block(model, COB_SLEEPING, game->tick + (ticks > 1 ? ticks : 1), 0);
    }
    /* Spring wakes a thread in the first tick whose time is past the one that it asked for. */
    CobThread *thread = cob_thread_of(game, task);
    thread->order = game->tick * COB_SPRING_TICK_MS + milliseconds;
    cob_block(model, COB_SLEEPING,
              game->tick + (milliseconds < 0 ? 0 : milliseconds / COB_SPRING_TICK_MS + 1), 0);
    if (milliseconds < 0 && game->phase == COB_WAKING && thread->state == COB_SLEEPING)
        cob_requeue_sleeper(game, thread, (uint32_t)task->tags[COB_TAG_SLOT]);
    return NO_VALUE;
}

/* The task unwinds, and its thread ends when it has stopped. */
static Value kill_self(Model *model)
{
    cob_thread_of(model->state, model->vm->task)->killed = true;
    return vm_unwind(model->vm);
}

BUILTIN(cob_builtin_signal)
{
    CobGame *game = model->state;
    CobUnit *unit = cob_running_unit(model);
    int32_t mask = value_integer(arguments[0]);
    if (UNLIKELY(model->has_host))
        notify(game, model->vm->task, "signal", integer_value(mask));
    if (!game->spring && (*running_mask(model) & mask))
        kill_self(model);
    cob_charge_walk(game, unit);
    const CobSought sought = {.signal = mask, .tick = -1};
    for (uint32_t slot = 0; (slot = cob_next_slot(game, unit, sought, slot)) < unit->threads.count; slot++) {
        CobThread *thread = &unit->threads.items[slot];
        if (!(thread->mask & mask) || (game->spring && thread->serial >= game->first_unlisted))
            continue;
        if (thread->task == model->vm->task)
            kill_self(model);
        else
            cob_end_thread(game, unit, thread, false);
    }
    return NO_VALUE;
}

SHORTCUT(cob_builtin_set_signal_mask)
{
    *running_mask(model) = first;
    cob_note_change(cob_unit_of(model->state, task), (uint32_t)task->tags[COB_TAG_SLOT]);
    return 0;
}

BUILTIN(cob_builtin_set_signal_mask)
{
    cob_builtin_set_signal_mask_shortcut(model, model->vm->task, value_integer(arguments[0]), 0, 0);
    return NO_VALUE;
}

BUILTIN(cob_builtin_end_thread)
{
    const CobGame *game = model->state;
    model_warn(model, "cob-unknown-opcode", "%s ends the thread here, at code that it does not know",
               game->spring ? "Spring" : "TA");
    return kill_self(model);
}

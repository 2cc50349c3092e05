/* Which thread runs next.
 *
 * TA visits a unit's eight slots in order. Spring first runs the threads that became ready, in the order in
 * which they did, and then the sleepers whose time has come, earliest first. */
#include "runtime/cob/model/motion.h"

#include <stdlib.h>

enum {
    FEW_TURNS = 16,
    CACHE_LINE = 64,
    MOST_PREFETCHED = 12 * CACHE_LINE,
    LOOK_AHEAD = 6 /* units */
};

static Task *next_call(CobGame *game)
{
    Model *model = game->model;
    while (game->cursor < game->end) {
        CobUnit *unit = &game->units.items[game->cursor++];
        const MapEntry *script =
            unit->type ? map_find(&unit->type->scripts, buffer_slice(&game->callee)) : NULL;
        if (!script)
            continue;
        game->first_unlisted = game->serial;
        CobThread *thread = cob_start_thread(game, unit, (uint32_t)script->number, game->arguments.items,
                                             game->arguments.count);
        if (!thread) {
            model_warn(model, "cob-ninth-thread",
                       "all %d threads of unit %u are in use, so TA does not run %s", COB_TA_THREADS,
                       unit->id, script->key.bytes);
            continue;
        }
        if (game->prints) {
            VECTOR_PUSH(model->heap, &game->results, (CobResult){0});
            thread->call = game->results.count;
        }
        return thread->task;
    }
    game->phase = COB_IDLE;
    return NULL;
}

static Task *next_in_ta(CobGame *game, CobUnit *unit)
{
    while (game->slot < unit->threads.count) {
        CobThread *thread = &unit->threads.items[game->slot++];
        if (thread->wake <= game->tick &&
            (thread->state != COB_AWAITING_PIECE || cob_ta_is_still(unit, &unit->channels[thread->awaited])))
            return thread->task;
        cob_note_wake(unit, thread);
    }
    return NULL;
}

static inline bool comes_first(const CobTurn *a, const CobTurn *b)
{
    return a->order != b->order ? a->order < b->order : a->serial < b->serial;
}

static int compare_turns(const void *a, const void *b)
{
    return comes_first(a, b) - comes_first(b, a);
}

/* Moves the turn at `index` down to its place among those before it. */
static void sink_turn(CobTurn *turns, uint32_t index)
{
    CobTurn turn = turns[index];
    for (; index > 0 && comes_first(&turns[index - 1], &turn); index--)
        turns[index] = turns[index - 1];
    turns[index] = turn;
}

void cob_requeue_sleeper(CobGame *game, const CobThread *thread, uint32_t slot)
{
    VECTOR_PUSH(game->model->heap, &game->turns, (CobTurn){thread->order, thread->serial, slot});
    vm_charge(game->model->vm, game->turns.count);
    sink_turn(game->turns.items, game->turns.count - 1);
}

/* The sleepers' phase comes last, so it also finds when the unit next needs a visit. */
static void begin_spring_phase(CobGame *game, CobUnit *unit, CobPhase phase)
{
    CobThreadState state = phase == COB_RUNNING ? COB_READY : COB_SLEEPING;
    game->phase = phase;
    game->first_unlisted = game->serial;
    if (phase == COB_RUNNING)
        unit->has_ready = false;
    game->ready_tick = game->tick + (phase == COB_RUNNING ? 1 : 2);
    /* The walk passes over most of a crowd, so that is simply visited in every tick. */
    if (cob_is_crowded(game, unit)) {
        unit->has_ready = true;
        unit->wake = 0;
    }
    const CobSought sought = {.tick = game->tick};
    for (uint32_t slot = 0; (slot = cob_next_slot(game, unit, sought, slot)) < unit->threads.count; slot++) {
        const CobThread *thread = &unit->threads.items[slot];
        if (thread->wake <= game->tick && thread->state == state)
            VECTOR_PUSH(game->model->heap, &game->turns, (CobTurn){thread->order, thread->serial, slot});
        else if (phase == COB_WAKING)
            cob_note_wake(unit, thread);
        else
            unit->has_ready |= thread->task && thread->state == COB_READY;
    }
    if (game->turns.count > FEW_TURNS)
        qsort(game->turns.items, game->turns.count, sizeof(CobTurn), compare_turns);
    else
        for (uint32_t i = 1; i < game->turns.count; i++)
            sink_turn(game->turns.items, i);
}

static Task *next_in_spring(CobGame *game, CobUnit *unit)
{
    for (;;) {
        while (game->turns.count) {
            CobTurn turn = VECTOR_POP(&game->turns);
            const CobThread *thread = &unit->threads.items[turn.slot];
            if (thread->task && thread->serial == turn.serial)
                return thread->task;
        }
        if (game->phase == COB_WAKING)
            return NULL;
        begin_spring_phase(game, unit, COB_WAKING);
    }
}

static void enter_unit(CobGame *game, CobUnit *unit)
{
    cob_charge_walk(game, unit);
    unit->wake = COB_NEVER;
    game->phase = COB_RUNNING;
    game->slot = 0;
    if (game->spring)
        begin_spring_phase(game, unit, unit->has_ready ? COB_RUNNING : COB_WAKING);
}

__attribute__((always_inline)) static inline void prefetch(const void *start, size_t size)
{
    size = size < MOST_PREFETCHED ? size : MOST_PREFETCHED;
#pragma GCC unroll 4
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at, 1);
}

/* An army does not fit in the cache, and without this a tick spends most of its time waiting for memory. */
__attribute__((always_inline)) static inline void prefetch_ahead(const CobGame *game)
{
    if (game->cursor + LOOK_AHEAD >= game->units.count)
        return;
    const CobUnit *far = &game->units.items[game->cursor + LOOK_AHEAD];
    const CobUnit *middle = far - LOOK_AHEAD / 2, *near = far - LOOK_AHEAD + 1;
    bool wakes = far->wake <= game->tick;
    if (wakes || far->listed[COB_TURNING] || far->listed[COB_SPINNING] || far->listed[COB_MOVING])
        prefetch(far->channels,
                 far->channel_count * (sizeof(CobChannel) + COB_MOTION_KINDS * sizeof(uint16_t)) +
                     CACHE_LINE - 1);
    if (wakes) {
        prefetch(far->threads.items, far->threads.count * sizeof(CobThread));
        prefetch(vm_instance(game->model->vm, game->cursor + LOOK_AHEAD), 1);
    }
    if (middle->wake <= game->tick)
        VECTOR_EACH (const CobThread, thread, &middle->threads)
            if (thread->wake <= game->tick)
                prefetch(thread->task, sizeof(Task) + CACHE_LINE / 2);
    if (near->wake <= game->tick && near->waking) {
        prefetch(near->waking->raw_frame, CACHE_LINE + 1);
        prefetch(near->waking->call_top, 1);
    }
}

static Task *next_in_tick(CobGame *game)
{
    const CobAnimator *animator = cob_animator(game);
    for (; game->cursor < game->units.count; game->cursor++, game->phase = COB_ENTERING) {
        CobUnit *unit = &game->units.items[game->cursor];
        if (game->phase == COB_ENTERING) {
            prefetch_ahead(game);
            if (unit->wake <= game->tick)
                enter_unit(game, unit);
        }
        if (game->phase != COB_ENTERING) {
            Task *task = game->spring ? next_in_spring(game, unit) : next_in_ta(game, unit);
            if (task)
                return task;
        }
        uint32_t motions = unit->listed[COB_TURNING] + unit->listed[COB_SPINNING] + unit->listed[COB_MOVING];
        vm_charge(game->model->vm, 1 + motions);
        unit->steps++;
        if (motions)
            animator->step(game, unit);
    }
    game->phase = COB_IDLE;
    return NULL;
}

void cob_begin_tick(CobGame *game)
{
    game->tick++;
    game->ready_tick = game->tick + 2;
    game->cursor = 0;
    game->phase = COB_ENTERING;
}

Task *cob_next_task(Model *model)
{
    CobGame *game = model->state;
    if (game->phase == COB_IDLE)
        return NULL;
    return game->running = game->phase == COB_CALLING ? next_call(game) : next_in_tick(game);
}

void cob_task_stopped(Model *model, Task *task)
{
    CobGame *game = model->state;
    game->running = NULL;
    if (task->status == TASK_WAITING)
        return;
    CobThread *thread = cob_thread_of(game, task);
    bool returned = task->status == TASK_FINISHED && !thread->killed;
    if (returned && thread->call) {
        CobResult *result = &game->results.items[thread->call - 1];
        result->count = 1 + cob_take_results(task, result->values, result->values + 1);
    }
    cob_end_thread(game, cob_unit_of(game, task), thread, returned);
}

void cob_abandon(Model *model)
{
    CobGame *game = model->state;
    if (game->running)
        cob_end_thread(game, cob_unit_of(game, game->running), cob_thread_of(game, game->running), false);
    if (game->phase > COB_ENTERING) {
        game->units.items[game->cursor].wake = 0;
        game->units.items[game->cursor].has_ready = true;
    }
    game->turns.count = 0;
    game->ready_tick = game->tick + 2;
    game->phase = COB_IDLE;
}

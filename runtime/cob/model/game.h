/* The headless game: units, their threads and their pieces.
 *
 * Units share nothing but the random generator, so a tick takes them one at a time: a unit's threads, and
 * then its animation. That keeps each unit's memory warm, and needs no queue over all the threads. */
#ifndef MODVM_RUNTIME_COB_MODEL_GAME_H
#define MODVM_RUNTIME_COB_MODEL_GAME_H

#include "frontend/cob/script.h"
#include "runtime/cob/model/world.h"

#define COB_NEVER INT64_MAX

enum {
    COB_TICKS_A_SECOND = 30,
    COB_SPRING_TICK_MS = 33,
    COB_FEW_THREADS = 32, /* more are a crowd */
    COB_FULL_TURN = 65536,
    COB_ONE = 65536 /* in 16.16 fixed point */
};

enum {
    COB_TAG_SLOT = 0,   /* -1 in an immediate call */
    COB_TAG_SCRIPT = 1, /* of a thread */
    COB_TAG_MASK = 1    /* of an immediate call */
};

/* One compiled script, which any number of units share. Script n is routine n of its code. */
typedef struct CobUnitType {
    Slice name;
    const Code *code;
    CobProfile profile;
    uint32_t script_count, piece_count, channel_count;
    uint16_t *coordinates; /* by channel; see COB_SECTION */
    uint16_t *channel_at;  /* by coordinate: 1 + its channel, or 0 */
    Value *script_names, *piece_names;
    Slice *piece_spellings;
    Map scripts;         /* by exact name */
    Map pieces, statics; /* by lower-case name; a static gives its cell in the unit's instance */
} CobUnitType;

typedef struct CobProgram {
    VECTOR(CobUnitType) types;
    Value axis_names[COB_AXES];
    bool spring;
} CobProgram;

/* TA animates in integers; Spring in floats, of map units and radians. */
typedef union CobNumber {
    int32_t whole;
    float real;
} CobNumber;

/* In the order in which Spring steps them. */
typedef enum CobMotionKind {
    COB_TURNING,
    COB_SPINNING,
    COB_MOVING,
    COB_MOTION_KINDS,
    COB_UNLISTED = COB_MOTION_KINDS
} CobMotionKind;

typedef struct CobChannel {
    CobNumber value, speed;
    CobNumber target; /* of a spin, the speed wanted */
    union {
        CobNumber acceleration;
        uint32_t since; /* TA, in no list: the unit's `steps` that `value` is of */
    };
    uint16_t position; /* in the list of its kind */
    uint8_t kind;
    bool angle, mirrored;
    bool awaited; /* Spring */
    bool stalled; /* TA */
} CobChannel;

typedef enum CobThreadState {
    COB_READY = 0,
    COB_SLEEPING = 1,
    COB_AWAITING_PIECE = 2,
    COB_AWAITING_CHILD = 3,
    COB_THREAD_STATES = 4
} CobThreadState;

typedef struct CobThread {
    Task *task;    /* NULL in a free slot */
    int64_t wake;  /* the first tick that need look at it */
    int64_t order; /* Spring: when it became ready, or the millisecond at which it wakes */
    int64_t serial;
    int32_t *lua; /* Spring's COB_LUA_VALUES, once it has any */
    int32_t mask;
    uint32_t awaited; /* a channel, or a child's slot */
    uint32_t call;    /* 1 + the index of the result that it owes, or 0 */
    uint8_t state;
    bool killed; /* by itself, and ending now */
} CobThread;

typedef struct CobCrowd CobCrowd;

typedef struct CobUnit {
    int64_t wake;         /* the earliest of its threads' */
    const Task *waking;   /* that one's, or NULL; only for prefetching */
    CobChannel *channels; /* the start of its pose */
    uint16_t channel_count, listed[COB_MOTION_KINDS];
    VECTOR(CobThread) threads;
    uint32_t first_free; /* no slot below this is free */
    uint16_t id, allies;
    const CobUnitType *type; /* NULL where there is no unit */
    CobValues values;        /* what it has set or been given */
    CobCrowd *crowd;         /* NULL until it has had many threads */
    uint32_t steps;          /* of animation, since it was made */
    bool stalled;            /* some channel may be */
    bool has_ready;          /* some thread may be */
} CobUnit;

typedef struct CobResult {
    uint32_t count; /* 0 until the call returns */
    Value values[1 + COB_MOST_RESULTS];
} CobResult;

typedef enum CobPhase {
    COB_IDLE = 0,
    COB_CALLING = 1,  /* a script of each unit from `cursor` to `end` */
    COB_ENTERING = 2, /* the rest are parts of a tick, at the unit at `cursor` */
    COB_RUNNING = 3,
    COB_WAKING = 4, /* Spring's sleepers */
    COB_PHASES = 5
} CobPhase;

/* A thread whose turn comes in this phase of a Spring tick. */
typedef struct CobTurn {
    int64_t order, serial;
    uint32_t slot;
} CobTurn;

typedef struct CobGame {
    Model *model;
    const CobProgram *program;
    bool spring;
    uint64_t given_readers; /* a bit for each CobReader that a given value may stand in for */
    VECTOR(CobUnit) units;  /* by instance; the first is the one that the run is about */
    CobWorld world;
    uint32_t self;           /* the id of that one */
    int64_t tick, last_tick; /* a run without --frames goes on to the last */

    CobPhase phase;
    uint32_t cursor, end;
    uint32_t slot;         /* TA: the next to visit */
    VECTOR(CobTurn) turns; /* Spring: the next is last */
    Task *running;         /* from next_task() until it stops */
    Buffer callee;
    VECTOR(Value) arguments;
    bool prints;
    VECTOR(CobResult) results;

    int64_t serial;
    int64_t first_unlisted; /* Spring's signals miss the threads from this one on */
    int64_t ready_tick;     /* Spring: the tick in which a thread that becomes ready now runs */
    /* Stands in for the thread of a call that a host or a link makes for an answer at once. Such a task has
     * no slot, and since they nest, each keeps its mask in its own tag. */
    CobThread immediate;
    /* What model_find_unhandled() gave, or 0. */
    uint32_t unhandled_gets[COB_LAST_VALUE_INDEX + 1], unhandled_effects, unhandled_explosions, unhandled_lua;
} CobGame;

static inline CobUnit *cob_unit_of(const CobGame *game, const Task *task)
{
    return &game->units.items[task->instance];
}

static inline CobUnit *cob_running_unit(const Model *model)
{
    return cob_unit_of(model->state, model->vm->task);
}

static inline CobThread *cob_thread_of(CobGame *game, const Task *task)
{
    const CobUnit *unit = cob_unit_of(game, task);
    uint32_t slot = (uint32_t)task->tags[COB_TAG_SLOT];
    return slot < unit->threads.count && unit->threads.items[slot].task == task ? &unit->threads.items[slot]
                                                                                : &game->immediate;
}

/* crowd.c */

/* A thread is sought if it answers to any one of these. */
typedef struct CobSought {
    int32_t signal;    /* that would end it */
    uint32_t channels; /* cob_channel_bit() of the one that it waits for */
    int64_t tick;      /* by which it wakes, or -1 */
} CobSought;

/* The first slot, from `from` on, of a thread that is sought; or the number of slots. */
uint32_t cob_find_in_crowd(CobGame *game, CobUnit *unit, CobSought sought, uint32_t from);
void cob_update_crowd(CobUnit *unit, uint32_t slot);
void cob_free_crowd(Heap *heap, CobUnit *unit);

static inline bool cob_is_crowded(const CobGame *game, const CobUnit *unit)
{
    return UNLIKELY(unit->threads.count > COB_FEW_THREADS) && game->spring;
}

static inline uint32_t cob_channel_bit(uint32_t channel)
{
    return 1U << channel % 32;
}

/* The next slot that may hold such a thread. Among few, that is simply each in turn. */
static inline uint32_t cob_next_slot(CobGame *game, CobUnit *unit, CobSought sought, uint32_t from)
{
    return cob_is_crowded(game, unit) ? cob_find_in_crowd(game, unit, sought, from) : from;
}

/* Pays for a walk by cob_next_slot(). A crowd charges as it goes. */
static inline void cob_charge_walk(CobGame *game, const CobUnit *unit)
{
    vm_charge(game->model->vm, cob_is_crowded(game, unit) ? 0 : unit->threads.count);
}

/* After a thread's mask, state or time has changed. */
static inline void cob_note_change(CobUnit *unit, uint32_t slot)
{
    if (UNLIKELY(unit->crowd))
        cob_update_crowd(unit, slot);
}

static inline void cob_note_wake(CobUnit *unit, const CobThread *thread)
{
    bool earlier = thread->wake < unit->wake;
    unit->waking = earlier ? thread->task : unit->waking;
    unit->wake = earlier ? thread->wake : unit->wake;
}

static inline void cob_schedule(CobUnit *unit, CobThread *thread, CobThreadState state, int64_t wake)
{
    thread->state = (uint8_t)state;
    thread->wake = wake;
    unit->has_ready |= state == COB_READY;
    cob_note_wake(unit, thread);
    cob_note_change(unit, (uint32_t)(thread - unit->threads.items));
}

static inline int32_t cob_argument(const Value *arguments, uint32_t count, uint32_t index)
{
    return index < count ? value_integer(arguments[index]) : 0;
}

/* Of a finished task. */
static inline Value cob_returned_value(const Task *task)
{
    uint32_t results = task->routine->results[IR_CLASS_RAW];
    return integer_value(LIKELY(results) ? task->raw_stack[results - 1] : 0);
}

/* Gives a finished task's value, and at most COB_MOST_RESULTS of its final parameters. Returns how many. */
static inline uint32_t cob_take_results(const Task *task, Value *value, Value *parameters)
{
    uint32_t results = task->routine->results[IR_CLASS_RAW], count = 0;
    *value = cob_returned_value(task);
    for (; count < COB_MOST_RESULTS && count + 1 < results; count++)
        parameters[count] = integer_value(task->raw_stack[count]);
    return count;
}

/* unit.c */

const char *cob_prepare(Heap *heap, Prepared *prepared);
const CobUnitType *cob_find_type(const CobProgram *program, Slice name);
MapEntry *cob_find_caseless(Heap *heap, const Map *map, Slice name);
/* NULL where that id runs no script. */
CobUnit *cob_find_unit(const CobGame *game, uint32_t id);
/* Fills the place of an instance that exists. */
CobUnit *cob_place_unit(CobGame *game, uint32_t instance, uint32_t id, const CobUnitType *type);
CobUnit *cob_make_unit(CobGame *game, uint32_t id, const CobUnitType *type);
void cob_destroy_unit(CobGame *game, CobUnit *unit);
/* Has `get` give `value` from now on: for one unit, or with NULL for all. False at COB_MOST_VALUES. */
bool cob_give_value(CobGame *game, CobUnit *unit, int32_t index, int32_t value);

/* threads.c */

/* NULL where TA has no free slot. */
CobThread *cob_start_thread(CobGame *game, CobUnit *unit, uint32_t script, const Value *arguments,
                            uint32_t count);
void cob_end_thread(CobGame *game, CobUnit *unit, CobThread *thread, bool returned);
/* Spring: readies the threads that wait for a channel. */
void cob_release_waiters(CobGame *game, CobUnit *unit, CobChannel *channel);
int32_t *cob_lua_values(CobGame *game, CobThread *thread);

/* scheduler.c */

void cob_begin_tick(CobGame *game);
/* Puts a Spring thread that has slept for less than no time back among this tick's sleepers. */
void cob_requeue_sleeper(CobGame *game, const CobThread *thread, uint32_t slot);
Task *cob_next_task(Model *model);
void cob_task_stopped(Model *model, Task *task);
void cob_abandon(Model *model);

/* values.c */

int32_t cob_read_value(CobGame *game, const CobUnit *unit, int32_t index);

/* commands.c */

/* Offers the host a command of the running unit, whose id it puts in `arguments[0]`. Returns whether the
 * model is to leave it alone; `answer` is then what the built-in returns. */
bool cob_host_takes(Model *model, const char *name, Value *arguments, uint32_t count, Value *answer);

/* names.c */

/* Takes a leading "ID." off a name. Gives 0 where there is none. */
uint32_t cob_take_unit_id(Slice *name);
extern const Names cob_names;

/* snapshot.c and version1.c */

void cob_archive(Model *model, Snapshot *snapshot);
void cob_load_version1(Model *model, SnapshotReader *reader);
/* Adds the next instance's place, empty for id 0. NULL if there can be no such unit. */
CobUnit *cob_restore_unit(CobGame *game, uint32_t id, uint32_t type);
/* Works out what is not stored, and returns whether all that was is sound. */
bool cob_finish_restoring(CobGame *game, const Tasks *tasks);

#endif

/* A dialect: its front end, built-ins, names, scheduler and headless game model.
 *
 * A run can stop in any task (for fuel, or for a host's answer), be saved, and go on in another VM. So a
 * scheduler never runs a task: request() only notes what is to be done, and the runtime then calls
 * next_task(), runs that task, and reports to task_stopped(), until next_task() gives NULL. */
#ifndef MODVM_RUNTIME_DIALECT_H
#define MODVM_RUNTIME_DIALECT_H

#include "frontend/common/frontend.h"
#include "runtime/names.h"
#include "runtime/tools.h"
#include "vm/snapshot/version1.h"

typedef struct ModvmVm Runtime;

/* A dialect's part of a program; immutable once prepared. */
typedef struct Prepared {
    const Dialect *dialect;
    uint32_t group;
    VECTOR(const Code *) codes; /* its modules, in the user's order */
    const char *engine;         /* one of the front end's, or NULL */
    const char *encoding;       /* --encoding when it was compiled, or NULL */
    Map foreign;                /* the routines that were compiled as calls to the outside */
    const void *data;           /* the dialect's own */
} Prepared;

enum {
    MOST_MORE_RESULTS = 32
};

/* What a call gives beside its own value: integers, or nothing. It starts empty. */
typedef struct MoreResults {
    uint32_t count;
    Value items[MOST_MORE_RESULTS];
} MoreResults;

struct Model {
    Vm *vm;
    Heap *heap;  /* the VM's */
    void *state; /* the dialect's own */
    const Prepared *prepared;
    Runtime *runtime;
    Settings settings;
    bool has_host;   /* false: model_command() would decline, so skip building its arguments */
    bool keep_going; /* see model_recover() */
    bool doubts;     /* false: model_doubt() would do nothing, so skip building its arguments */
    /* A task that has run this many commands comes back to task_stopped() as TASK_READY. It starts as
     * UINT64_MAX, and is read before each task runs. */
    uint64_t command_limit;
    IrModule *constants;       /* see model_constants() */
    MoreResults *more_results; /* for end_call() */
};

/* A routine that the dialect has looked up. It fills in what its begin_call() needs. */
typedef struct Callee {
    const Routine *routine;
    const void *entry;   /* the program's record of it */
    int32_t id;          /* the dialect's number for it, or for its owner */
    uint32_t first_cell; /* where its arguments go, if to the store */
} Callee;

typedef enum RequestStatus {
    REQUEST_ACCEPTED,
    REQUEST_UNKNOWN, /* not a verb of this dialect, or not a routine or event of it; another may take it */
    REQUEST_FAILED   /* after vm_fail() */
} RequestStatus;

/* Names and arguments that reach the hooks are UTF-8; values are in the dialect's own text. A hook that
 * fails calls vm_fail() and returns false or NULL. */
struct Dialect {
    const Frontend *frontend;
    ToolsDialect about;
    const Names *names;
    const Builtin *builtins; /* ended by one with no name */
    KeyFolder fold_key;      /* optional: for IR_JOINED_KEY_FIND */
    size_t state_size;       /* of Model.state, which starts zeroed */
    bool text_is_bytes;      /* its strings hold bytes in --encoding, and not UTF-16 */
    /* Optional, and ended by NULL: keys of its part of a world that may stand at the top level instead. */
    const char *const *top_level_world_keys;
    bool first_call_starts; /* see tools_offer_first_calls() */

    /* Optional. Reads its modules' sections, and finds the variables and routines that it needs, checking
     * their kinds and sizes. Sets prepared->data, made in `heap`. Returns NULL, or what is wrong. */
    const char *(*prepare)(Heap *heap, Prepared *prepared);
    /* Optional. Fills in model->state, so that names resolve; runs no script. `world` is what the world file
     * has under the dialect's name, or NULL, and goes when this returns; its faults go to `diagnostics`. Keep
     * it cheap: hosts make many VMs. */
    void (*create)(Model *model, const YamlNode *world, Diagnostics *diagnostics);

    /* Verbs that every dialect may get, beside its own OPTION_REQUEST options:
     *   start   load-time code and the first event; the argument is --start, the first --call, or ""
     *   call    "Name" or "Name(1,-2)", run as the game would run it, waits and all
     *   fire    raise an event
     *   choose  "N": the player's choice, where no question is open
     *   frame   one tick of the shared clock, which runtime_frame() gives
     *   settle  without --frames: REQUEST_ACCEPTED if it wants one more frame, else REQUEST_UNKNOWN
     *   finish  the run is over, even by an error: print what is printed last */
    RequestStatus (*request)(Model *model, const char *verb, Slice argument);
    Task *(*next_task)(Model *model);
    /* The task is waiting, finished, failed (and reported already), or at the command limit. It stays the
     * dialect's to destroy. A failure ends the request, unless keep_going; then abandon() is called. */
    void (*task_stopped)(Model *model, Task *task);
    /* Drops the rest of the request in hand, and the task that next_task() last gave if that has not
     * stopped, so that the next request starts cleanly. */
    void (*abandon)(Model *model);

    /* Immediate calls, by a host or through a link; they may come while one of its tasks is running. The
     * task runs outside the scheduler and may not wait. begin_call() does not call the host. end_call() gets
     * it finished or failed, destroys it and returns the routine's own value. It may add to
     * model->more_results, or return them all as a tuple.
     * All three are optional: a routine is then an IR function, found by its name and called as it is. */
    bool (*find_routine)(Model *model, Slice name, Callee *callee);
    Task *(*begin_call)(Model *model, const Callee *callee, const Value *arguments, uint32_t count);
    Value (*end_call)(Model *model, Task *task);

    /* Optional. The model, for a snapshot. Reading follows create() with no world and the VM's own state, and
     * refuses bad data with archive_require(). */
    void (*archive)(Model *model, Snapshot *snapshot);
    /* Likewise for a snapshot of version 1, in a dialect that 0.1.0 had. */
    void (*load_version1)(Model *model, SnapshotReader *reader);
};

/* Services for built-ins and hooks. */

/* NULL if the program has no script of that dialect. */
Model *runtime_model(const Runtime *runtime, const Dialect *dialect);

/* The function of its modules that has this name and is marked as a routine. */
bool model_find_routine(Model *model, Slice name, Callee *callee);

/* A day, frame or key that the user asked for begins, within one request: it gets the default fuel anew. No
 * script may be able to bring this about again and again. */
void model_begin_turn(Model *model);

/* Game text, exactly as given. The first shows a cut character as \xNN, and fails, naming --encoding, where
 * more bytes do not decode. */
bool model_print(Model *model, Value text);
void model_print_utf8(Model *model, Slice text);
/* Between the dialect's text and UTF-8. Each fails on any byte that does not convert; the second then gives
 * NO_VALUE. */
bool model_text_to_utf8(Model *model, Value text, Buffer *output);
Value model_text_from_utf8(Model *model, Slice text);
/* UTF-8 for a message, never failing; good until the next call but one. */
const char *model_show(Model *model, Value value);

typedef enum CommandReply {
    COMMAND_DECLINED, /* the headless model carries on */
    COMMAND_ANSWERED, /* `result` is set and owned: a tuple where the host gave several values */
    COMMAND_STOPPED   /* failed, or pending: return NO_VALUE at once, with nothing changed */
} CommandReply;

/* Offers a game command to the host; `run --events` writes each. A pending one calls the built-in again
 * once it is answered, so a built-in offers one command at most, before it changes anything. The host may
 * call scripts meanwhile. Two names mean the same in every dialect, and `--choose` and `play` answer them:
 *   choose  (prompt, caption...) gives the number of a caption from 1, or 0 to cancel
 *   input   (prompt) gives a text */
CommandReply model_command(Model *model, const char *name, const Value *arguments, uint32_t count,
                           Value *result);
/* Tells the host of something that it cannot answer. Usable outside built-ins. */
void model_notify(Model *model, const char *name, const Value *arguments, uint32_t count);
/* Counts a command that neither the host nor the model carried out. `name` is copied. */
void model_count_unhandled(Model *model, const char *name);
/* The same in two steps, for a frequent command. The number is never 0, and holds for this model's life. */
uint32_t model_find_unhandled(Model *model, const char *name);
void model_count_found(Model *model, uint32_t number);

/* Tells a tool that is listening; it costs no fuel. `name` is UTF-8 without the dialect's prefix. `advice`
 * may be NULL: for an invented value it is the line of world YAML that would supply it. */
void model_doubt(Model *model, DoubtKind kind, const char *name, const char *advice);
/* model_count_unhandled() for a command whose answer is invented, and which no world can supply. */
void model_count_invented(Model *model, const char *name);
/* For is_used(): whether the scripts' string constants and whole numbers, put together, can spell `name`.
 * `fold` gives the form in which units are compared. */
bool model_can_spell(Model *model, Units name, uint16_t (*fold)(uint16_t unit));
/* A module whose texts are all the string constants of the dialect's scripts. The first call reads them. */
const IrModule *model_constants(Model *model);

/* A warning at the running task's line, once for each place and code. */
void model_warn(Model *model, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);
/* After vm_fail() in a built-in, for an error that the game shows and then goes on from. Under
 * --keep-going it reports the error now, lets the task run on, and returns true. */
bool model_recover(Model *model);
/* After vm_fail() in task_stopped(): reports the error at that task, as if the task had failed. */
void model_fail_task(Model *model, Task *task);

/* Code made at run time. Fill the compilation's module with the front end's own functions; loading
 * verifies it and ends the compilation. That gives a number for vm_code(), or 0 after vm_fail() with the
 * first SEVERITY_ERROR. With `report_lines`, errors in that code name its own sources, and otherwise the
 * line that called it. */
Compilation *model_begin_compilation(Model *model);
uint32_t model_load_compilation(Model *model, Compilation *compilation, bool report_lines);
void model_drop_compilation(Compilation *compilation);

#endif

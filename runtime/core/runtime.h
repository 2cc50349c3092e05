/* What a ModvmVm is inside, and what the parts of its implementation share. */
#ifndef MODVM_RUNTIME_CORE_RUNTIME_H
#define MODVM_RUNTIME_CORE_RUNTIME_H

#include "runtime/core/objects.h"

typedef enum ActivationKind {
    ACTIVATION_SCHEDULED, /* by its dialect */
    ACTIVATION_LINKED,    /* for the activation below, which waits in a foreign call */
    ACTIVATION_DIRECT,    /* by modvm_call() */
    ACTIVATION_KIND_COUNT
} ActivationKind;

/* Where a task's command or foreign call stands. */
typedef enum Reply {
    REPLY_NONE,
    REPLY_PENDING,
    REPLY_ANSWERED,
    REPLY_FAILED /* `answer` is the message */
} Reply;

/* A task that the runtime has begun to run, and holds until it stops. */
typedef struct Activation {
    Task *task;
    Model *model;
    ActivationKind kind;
    Reply reply;
    Value answer;
} Activation;

typedef enum SweepKind {
    SWEEP_NONE,
    SWEEP_START,
    SWEEP_FRAMES,
    SWEEP_SETTLE,
    SWEEP_FINISH,
    SWEEP_KIND_COUNT
} SweepKind;

/* A request that goes to each dialect in turn. */
typedef struct Sweep {
    SweepKind kind;
    uint32_t next_model;
    uint32_t frames_left;
    bool has_started; /* some dialect knew the setting "start" */
} Sweep;

typedef struct Variable {
    Model *model;
    Place place;
} Variable;

typedef struct Target {
    Model *model;
    Callee callee;
} Target;

typedef struct LinkedVariable {
    Variable variable;
    uint32_t link; /* equal for those that are one variable */
    Value seen;
} LinkedVariable;

/* A native function. It fails by vm_fail(). */
typedef Value (*NativeCall)(void *binding, Model *model, const Value *arguments, uint32_t count);

/* What a routine that was compiled as a call to the outside does. With neither, it goes to the host. */
typedef struct Foreign {
    Model *model;
    const char *name; /* without its dialect */
    Target target;
    NativeCall call;
    void *binding;
} Foreign;

/* A script names a foreign routine by a constant, so the constant's address finds it again. */
typedef struct RecentForeign {
    Value constant;
    const Foreign *foreign;
} RecentForeign;

enum {
    RECENT_FOREIGNS = 32
};

/* What scripts have written since a tool last asked. */
typedef struct Writes {
    const ToolsFollower *follower; /* or NULL */
    Model *model;                  /* whose spots they are */
    VECTOR(StoreSpot) spots;
    bool are_known; /* nothing but those spots has changed */
} Writes;

/* Something outside the heap, to be freed with the VM. */
typedef struct Finaliser {
    void (*finalise)(void *object);
    void *object;
} Finaliser;

struct ModvmVm {
    Host host;
    Heap *heap;
    Vm *vm;
    const ModvmProgram *program;
    ModvmProgram *own_program; /* made from a snapshot's IR, where that differed from the host's */
    Model *models;             /* by group, which is starting order */
    uint32_t model_count;
    uint64_t frame;
    int64_t refuel_below; /* INT64_MIN once the fuel is the user's to give */

    VECTOR(Activation) activations;
    Model *scheduling; /* whose request is in hand */
    Sweep sweep;
    ToolsRequest *first_calls;
    uint32_t first_call_count;
    uint32_t entries;    /* calls of the interface under way */
    uint32_t answering;  /* `entries` when the command callback in hand was called, else 0 */
    HeapEscape **escape; /* the heap's */
    bool broken;         /* memory ran out, perhaps with a model half changed */

    VECTOR(Variable) variables; /* by handle */
    VECTOR(Target) targets;     /* likewise */
    VECTOR(LinkedVariable) links;
    Map link_settings;                    /* those that made the links: a snapshot's, then the host's */
    Map variable_handles, target_handles; /* the last one given for each name */
    Map foreigns;                         /* by qualified name */
    RecentForeign recent_foreigns[RECENT_FOREIGNS];
    Map natives; /* by what they join and their signature */
    VECTOR(Finaliser) finalisers;
    Value numbers[16]; /* the arguments of a call by the host */
    Value result;      /* of the last call by the host, with the next two */
    Model *result_model;
    MoreResults more_results;

    Buffer handed_out; /* the text of the last value given to the host */
    Buffer shown[2];
    uint32_t shown_turn;
    uint64_t error_count;
    Map unhandled, warned;
    struct Patterns *patterns; /* made when a script first uses one */
    void (*step)(void *user, const ToolsStep *step);
    void *step_user;
    Map own_names; /* by qualified variable, while observed */
    void (*doubt)(void *user, const ToolsDoubt *doubt);
    void *doubt_user;
    Writes writes;
    const Task *observed_task; /* only ever compared */
    Task *shown_task;          /* while `step` runs */
};

/* runtime.c */

/* Memory has run out: reports that, once. */
void runtime_break(Runtime *runtime);
/* Runs `work` as a call of the interface: it may allocate, and a broken VM is refused. */
ModvmStatus runtime_enter(Runtime *runtime, ModvmStatus (*work)(Runtime *runtime, void *context),
                          void *context);

/* Makes a runtime in the host's heap, with its models but no links. The world is read if `with_world`. */
Runtime *runtime_create(Host *host, const ModvmProgram *program, bool with_world);
/* Hands the host's heap to the runtime. */
void runtime_keep(Runtime *runtime, Host *host);
/* Takes "dialect:" off the name and gives that dialect's model, or NULL. */
Model *runtime_model_for(const Runtime *runtime, Slice *name);

static inline bool runtime_is_paused(const Runtime *runtime)
{
    return runtime->activations.count || runtime->scheduling || runtime->sweep.kind != SWEEP_NONE;
}

enum {
    /* An endless loop burns it in one to three seconds. */
    TURN_FUEL = 1500000000,
    /* A turn may start with so much less, which spares most of a host's calls the refuelling. */
    TURN_FUEL_SLACK = TURN_FUEL / 128
};

/* A request, frame or day that the user asked for begins. */
static inline void runtime_begin_turn(Runtime *runtime)
{
    if (UNLIKELY(vm_fuel(runtime->vm) < runtime->refuel_below))
        vm_set_fuel(runtime->vm, TURN_FUEL);
}

/* Around a call of the host's code, which may use the interface, and may call scripts if `may_call`. */
typedef struct HostVisit {
    uint32_t answering;
    Signal signal;
} HostVisit;

static inline HostVisit runtime_leave_for_host(Runtime *runtime, bool may_call)
{
    HostVisit visit = {runtime->answering, runtime->vm->signal};
    runtime->vm->signal = SIGNAL_NONE;
    runtime->answering = may_call ? runtime->entries : 0;
    return visit;
}

static inline void runtime_return_from_host(Runtime *runtime, HostVisit visit)
{
    Vm *vm = runtime->vm;
    runtime->answering = visit.answering;
    if (UNLIKELY(runtime->broken))
        heap_exhaust(runtime->heap);
    vm->signal = vm->task && vm->task->status == TASK_KILLED ? SIGNAL_KILL : visit.signal;
}

/* world.c */

/* Reports its faults in the compilation. Gives NULL if it is not YAML. */
const YamlNode *world_read(Compilation *compilation, const char *path);
/* What a dialect's create() is given. */
const YamlNode *world_part(Compilation *compilation, const YamlNode *world, const Dialect *dialect);

/* errors.c */

#define RUNTIME_REFUSE(runtime, status, ...) \
    host_refuse(&(runtime)->host.callbacks, status, "usage", NULL, __VA_ARGS__)
/* Reports the VM's error, with the call stack of `task` if that is not NULL, and clears the signal. */
void runtime_report_error(Runtime *runtime, const Model *model, const Task *task);
void runtime_report_exhaustion(Runtime *runtime);
/* vm_fail() for a pending command, a lack of fuel or an interruption, whichever it is. */
void runtime_fail_for_pause(Runtime *runtime);

/* drive.c */

static inline void runtime_activate(Runtime *runtime, Model *model, Task *task, ActivationKind kind)
{
    VECTOR_PUSH(runtime->heap, &runtime->activations, (Activation){task, model, kind, REPLY_NONE, NO_VALUE});
    task->held = true;
}

/* MODVM_OK if the VM can take a request now. */
ModvmStatus runtime_require_idle(Runtime *runtime);

/* commands.c */

/* After a native function, which may have used modvm_fail(): then returns false after vm_fail(). */
bool model_drop_reply(Model *model, const char *name);

/* values.c */

/* For nothing or an integer. Field by field, as copying a struct that has just been built stalls the
 * processor. */
static inline void number_to_host(Value value, ModvmValue *result)
{
    _Static_assert(MODVM_NOTHING == (int)VALUE_NOTHING && MODVM_INTEGER == (int)VALUE_INTEGER, "kinds agree");
    result->kind = (int32_t)value_kind(value);
    result->integer = (int32_t)(value >> 32);
    memset((char *)result + offsetof(ModvmValue, real), 0, sizeof *result - offsetof(ModvmValue, real));
}

const char *model_encoding(const Model *model);
/* Appends the text to `texts`, with a NUL, and leaves value->text for the caller to set. May vm_fail(). */
bool value_to_host(Model *model, Value value, Buffer *texts, ModvmValue *result);
/* With the text in the runtime's own buffer; reports a failure. */
ModvmStatus value_hand_out(Model *model, Value value, ModvmValue *result);
bool value_from_host_slowly(Model *model, const ModvmValue *given, Value *value);

/* A float becomes an integer, toward zero, if that fits. May vm_fail(). */
static inline bool value_from_host(Model *model, const ModvmValue *given, Value *value)
{
    *value = integer_value(given->integer);
    return LIKELY(given->kind == MODVM_INTEGER) || value_from_host_slowly(model, given, value);
}

/* The same value in another dialect's text; a tuple gives its first item. May vm_fail(). */
bool value_translate(Model *from, Model *to, Value value, Value *result);

/* families.c and listing.c */

/* The same for the names at some spots. Gives whether each is some family's. */
bool model_list_at(Model *model, const StoreSpot *spots, uint32_t count,
                   void (*visit)(Listing *listing, Slice name, Value value), void *context);
void family_clear(Model *model, const Family *family);
bool names_is_used(Model *model, Slice text, Suggestion *nearest);
/* `what` is as for modvm_list(). The visitor is given qualified names, and must not change the store. */
void runtime_list(Runtime *runtime, int32_t what, void (*visit)(Listing *listing, Slice name, Value value),
                  void *context);

/* variables.c */

/* Each leaves why not in the VM's error, and reports nothing. */
bool runtime_resolve(Runtime *runtime, Slice name, Variable *variable);
bool runtime_find_target(Runtime *runtime, Slice name, Target *target);
Value variable_get(const Variable *variable);
bool variable_set(const Variable *variable, Value value);
/* False after vm_fail(), if the variable holds a number and the value is none that it could hold. */
bool variable_can_hold(const Variable *variable, const ModvmValue *given);
/* Converts the value, sets it, and passes it on through links. */
bool variable_write(const Variable *variable, const ModvmValue *given);
bool is_same_variable(const Variable *a, const Variable *b);

/* links.c */

/* `restored` says that the ends of each link hold their values already. */
ModvmStatus runtime_make_links(Runtime *runtime, bool restored);
/* Copies what the model's scripts changed to the other ends of its links. Returns false after vm_fail(). */
bool runtime_publish_links(Model *model);
/* For a callback, where the running script may have changed an end of a link. It reports a failure. */
bool runtime_publish_running(Runtime *runtime);

static inline bool model_publish(Model *model)
{
    return !model->runtime->links.count || runtime_publish_links(model);
}

/* calls.c */

/* The entry for a routine that was compiled as a call to the outside, or NULL after vm_fail(). */
Foreign *runtime_foreign(Runtime *runtime, Slice qualified_name);

#endif

/* A task is a coroutine: a chain of script calls with its own stacks and undo log. All its code is of one
 * dialect. */
#ifndef MODVM_VM_TASKS_TASK_H
#define MODVM_VM_TASKS_TASK_H

#include "vm/vm.h"

typedef enum TaskStatus {
    TASK_READY, /* not started, or stopped between two commands for lack of fuel */
    TASK_RUNNING,
    TASK_WAITING, /* suspended by a built-in; running it goes on from there */
    TASK_FINISHED,
    TASK_FAILED, /* it keeps its frames, for the call stack, but cannot go on */
    TASK_KILLED  /* destroyed while it was held */
} TaskStatus;

typedef struct UndoEntry UndoEntry;

struct Task {
    Vm *vm;
    TaskStatus status;
    uint32_t instance; /* whose cells its code sees; set it before the task first runs */
    int32_t tags[2];   /* the dialect's own; a snapshot keeps them */
    uint64_t commands; /* source commands that it has run; the dialect may reset it */

    const Routine *routine;   /* the one that it started in */
    const Routine *ready_for; /* as the spare task: that routine, if `start` is where it will always start */
    const Instruction *start, *next;
    bool past_next; /* it stopped after that instruction, and not before it */
    /* Past what is worth keeping as the spare task. Beside `held`, the two would be tested by one load, which
     * stalls on the store to `held` just before. */
    bool grown;
    int32_t prepaid;  /* fuel charged on stopping, which its code will charge again */
    int32_t refunded; /* by forward jumps, beyond what `commands` could give back */
    int32_t *raw_stack, *raw_frame, *raw_end;
    Value *reference_stack, *reference_frame, *reference_end;
    const Instruction **calls, **call_top; /* where each caller goes on */
    uint32_t call_capacity;
    /* Down to this depth, inlined calls counted, a call needs no more than a look at the room that is left.
     */
    int32_t quick_depth, room;
    VECTOR(UndoEntry) undo;

    uint32_t number; /* in the snapshot that is being written */
    bool claimed;    /* by its owner, in the snapshot that is being read */
    bool held;       /* by whoever is running it, who frees it if it is killed meanwhile */
    bool observed;   /* the observer's own; a new task has it false */
    bool was_shown;  /* it stands before a command that the observer has been shown */
    Task *next_task, *previous_task;
};

static inline bool task_has_ended(const Task *task)
{
    return task->status == TASK_FINISHED || task->status == TASK_FAILED || task->status == TASK_KILLED;
}

/* The slow halves of task_create() and task_destroy(). A host's every call makes and destroys a task. */
Task *task_with_room_for(Vm *vm, const Routine *routine);
void task_destroy_slowly(Task *task);

/* Whether task_create() will call nothing, so that a caller which has tested this needs no stack frame. */
static inline bool task_is_at_hand(const Vm *vm, const Routine *routine)
{
    return vm->spare_task && vm->spare_task->ready_for == routine;
}

/* Arguments fill the raw parameters, then the references. Missing ones are 0 or nothing; spare ones are
 * dropped. */
static inline __attribute__((always_inline)) Task *task_create(Vm *vm, const Routine *routine,
                                                               const Value *arguments, uint32_t count)
{
    Task *task = LIKELY(task_is_at_hand(vm, routine)) ? vm->spare_task : task_with_room_for(vm, routine);
    vm->spare_task = NULL;
    task->status = TASK_READY;
    task->instance = 0;
    task->tags[0] = task->tags[1] = task->refunded = 0;
    task->commands = 0;
    task->next = task->start;
    task->observed = false;

    uint32_t raws = routine->parameters[IR_CLASS_RAW];
    int32_t *raw = task->raw_stack;
    for (uint32_t i = 0; i < raws; i++)
        raw[i] = LIKELY(i < count) ? value_integer(arguments[i]) : 0;
    for (uint32_t i = raws; UNLIKELY(i < count) && i < raws + routine->parameters[IR_CLASS_REFERENCE]; i++)
        task->reference_stack[i - raws] = value_retain(arguments[i]);
    task->next_task = vm->tasks;
    if (vm->tasks)
        vm->tasks->previous_task = task;
    vm->tasks = task;
    return task;
}

static inline bool task_holds_references(const Task *task)
{
    /* Two at a time, as the stack's size is a multiple of HEAP_GRAIN. */
    const Value *pair = task->reference_stack;
    while (LIKELY(!(pair[0] | pair[1])))
        if (LIKELY((pair += 2) == task->reference_end))
            return false;
    return true;
}

/* The newest task, if it has finished, is nearly fit to be the spare as it stands. A caller that has tested
 * this may use task_keep_as_spare() for task_destroy(), and then needs no stack frame. */
static inline bool task_can_be_spare(const Task *task)
{
    return task->status == TASK_FINISHED && !task->held && !task->grown && !task->undo.count &&
           !task->previous_task && !task->vm->spare_task && !task_holds_references(task);
}

static inline void task_keep_as_spare(Task *task)
{
    task->call_top = task->calls + 1;
    task->vm->spare_task = task;
    task->vm->tasks = task->next_task;
    if (task->next_task)
        task->next_task->previous_task = NULL;
}

/* Undoes the task's log and frees it. This is safe at any time, even from the task's own built-in: a held
 * task stops there and is freed by its holder, and the caller never hears of it again. */
static inline void task_destroy(Task *task)
{
    if (LIKELY(task && task_can_be_spare(task)))
        task_keep_as_spare(task);
    else
        task_destroy_slowly(task);
}

/* Runs the task until it ends, waits or fails, until the VM's fuel is spent or it is interrupted, or until
 * task->commands has reached `command_limit`. Dialects leave this to the runtime. */
TaskStatus task_run(Task *task, uint64_t command_limit);

/* Result `index` of a finished task, raw ones first; borrowed. Nothing where there is none. */
static inline Value task_result(const Task *task, uint32_t index)
{
    const uint8_t *results = task->routine->results;
    if (task->status != TASK_FINISHED)
        return NO_VALUE;
    if (index < results[IR_CLASS_RAW])
        return integer_value(task->raw_stack[index]);
    index -= results[IR_CLASS_RAW];
    return index < results[IR_CLASS_REFERENCE] ? task->reference_stack[index] : NO_VALUE;
}

/* How many frames it has: 1 in the routine that it started in. */
uint32_t task_depth(const Task *task);
/* The same with the calls that were inlined, and so whatever the passes did. */
uint32_t task_call_depth(const Task *task);

typedef struct TaskFrame {
    const Code *code;
    const IrModule *module;
    Slice name;
    Position position;
    /* The rest is right only in an observer, or once the task has stopped. Optimised code has no locals. */
    const IrLocal *locals;
    uint32_t local_count;
    const int32_t *raws;
    const Value *references;
} TaskFrame;

typedef VECTOR(TaskFrame) TaskFrames;

/* The innermost `limit` frames, inlined calls among them, innermost first, made in `heap`. */
TaskFrames task_frames(const Task *task, Heap *heap, uint32_t limit);
/* For an observer: it is called because a call has returned, and not because a command begins. */
bool task_has_just_returned(const Task *task);
/* For an observer, before a command: interrupts the VM, and stops the task at once. It goes on with that
 * command, which is not shown again. */
void task_stop_before_command(Task *task);
/* Cheaply: something that differs for each place in the code where a task can stand. */
uintptr_t task_place(const Task *task);

#endif

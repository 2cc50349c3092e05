/* A task is a coroutine: a chain of script calls with its own stacks and undo log. All its code is of one
 * dialect. */
#ifndef MODVM_VM_TASK_H
#define MODVM_VM_TASK_H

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

    const Routine *routine; /* the one that it started in */
    const Instruction *next;
    bool past_next;   /* it stopped after that instruction, and not before it */
    int32_t prepaid;  /* fuel charged on stopping, which its code will charge again */
    int32_t refunded; /* by forward jumps, beyond what `commands` could give back */
    int32_t *raw_stack, *raw_frame, *raw_end;
    Value *reference_stack, *reference_frame, *reference_end;
    const Instruction **calls, **call_top, **call_end; /* where each caller goes on */
    VECTOR(UndoEntry) undo;

    uint32_t number; /* in the snapshot that is being written */
    bool held;       /* by whoever is running it, who frees it if it is killed meanwhile */
    bool observed;   /* the observer's own; a new task has it false */
    Task *next_task, *previous_task;
};

/* Arguments fill the raw parameters, then the references. Missing ones are 0 or nothing; spare ones are
 * dropped. */
Task *task_create(Vm *vm, const Routine *routine, const Value *arguments, uint32_t count);

/* Undoes the task's log and frees it. This is safe at any time, even from the task's own built-in: a held
 * task stops there and is freed by its holder, and the caller never hears of it again. */
void task_destroy(Task *task);

/* Runs the task until it ends, waits or fails, until the VM's fuel is spent or it is interrupted, or until
 * task->commands has reached `command_limit`. Dialects leave this to the runtime. */
TaskStatus task_run(Task *task, uint64_t command_limit);

/* Result `index` of a finished task, raw ones first; borrowed. Nothing where there is none. */
Value task_result(const Task *task, uint32_t index);

/* How many calls deep it is: 1 in the routine that it started in. */
uint32_t task_depth(const Task *task);

typedef struct TaskFrame {
    const Code *code;
    const IrModule *module;
    Slice name;
    Position position;
} TaskFrame;

typedef VECTOR(TaskFrame) TaskFrames;

/* The innermost `limit` frames, inlined calls among them, innermost first, made in `heap`. */
TaskFrames task_frames(const Task *task, Heap *heap, uint32_t limit);
/* For an observer: it is called because a call has returned, and not because a command begins. */
bool task_has_just_returned(const Task *task);
/* Cheaply: something that differs for each place in the code where a task can stand. */
uintptr_t task_place(const Task *task);

#endif

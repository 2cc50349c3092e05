/* Between the interpreter loop and the rest of the VM. */
#ifndef MODVM_VM_INTERPRET_H
#define MODVM_VM_INTERPRET_H

#include "vm/instruction.h"
#include "vm/tasks/task.h"

/* Runs the task until it stops or vm->fuel is below 0. */
TaskStatus interpret(Task *task);

enum {
    /* How much a task spends between looks at the interruption flag: under a millisecond. */
    FUEL_SLICE = 1 << 17
};

/* task_run() for a new task with no limit on its commands, which its first slice leaves uncounted. */
static inline TaskStatus task_run_at_once(Vm *vm, Task *task)
{
    int64_t fuel = vm_fuel(vm);
    if (UNLIKELY(vm->task || fuel < 0 || atomic_load_explicit(&vm->interrupted, memory_order_relaxed)))
        return task_run(task, UINT64_MAX);
    vm->fuel = fuel < FUEL_SLICE ? fuel : FUEL_SLICE;
    vm->fuel_reserve = fuel - vm->fuel;
    vm->task = task;
    task->status = TASK_RUNNING;
    TaskStatus status = interpret(task);
    vm->task = NULL;
    if (UNLIKELY(task->status == TASK_KILLED))
        return TASK_KILLED;
    task->status = status;
    return LIKELY(status != TASK_READY) ? status : task_run(task, UINT64_MAX);
}

/* Each makes room for `size` bytes from the task's frame on, and may move that stack. */
void task_reserve_raw(Task *task, size_t size);
void task_reserve_references(Task *task, size_t size);
/* Makes room for a call that is `steps` deeper, or fails the task at the limit. */
bool task_reserve_call(Task *task, int32_t steps);
/* Makes room for the call that the task stands at. Gives where the callee starts, or NULL after vm_fail(). */
const Instruction *task_prepare_call(Task *task, const Routine *callee);
/* For a task that has just stopped for lack of fuel: see IR_PAUSE. */
void task_follow_pause(Task *task);

/* In frames, with the dialect's own. */
static inline uint64_t vm_depth_limit(const Vm *vm, const Code *code)
{
    bool by_engine = code->call_depth_limit && code->call_depth_limit <= vm->call_depth_limit;
    return (uint64_t)(by_engine ? code->call_depth_limit : vm->call_depth_limit) + code->uncounted_frames;
}

/* Names a table from vm_create_table(). */
void vm_name_table(Vm *vm, uint32_t group, int32_t handle, Slice name);

/* Counts a call of a routine whose entry has no start, and gives the body that the call is to run. */
const Body *vm_prepare_call(Vm *vm, const Routine *routine);
/* Makes it, unless some VM of the program has. The routine's part must be open. */
const Body *vm_body(Vm *vm, const Routine *routine, Tier tier);
/* Opens the routine's part and those that this body of it names, so that it can be read with no lock. */
void vm_open_parts_for(Vm *vm, const Routine *routine, Slice image);
/* For a body made elsewhere, before a task stands in it, and before a body goes. */
void vm_note_body(Vm *vm, const Body *body);
void vm_forget_body(Vm *vm, const Body *body);
/* The body that holds an instruction, or NULL. */
const Body *vm_body_at(const Vm *vm, const Instruction *instruction);

#endif

/* Between the interpreter loop and the rest of the VM. */
#ifndef MODVM_VM_INTERPRET_H
#define MODVM_VM_INTERPRET_H

#include "vm/instruction.h"
#include "vm/snapshot/snapshot.h"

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
/* Makes room for one more call, or fails the task at the limit. */
bool task_reserve_call(Task *task);

/* Names a table from vm_create_table(). */
void vm_name_table(Vm *vm, uint32_t group, int32_t handle, Slice name);

/* vm_load_code() without the passes. */
uint32_t vm_load_code_as_it_is(Vm *vm, uint32_t group, IrModule *module, bool reports_lines);

void snapshot_write_whole_task(SnapshotWriter *writer, const Task *task);
Task *snapshot_read_whole_task(SnapshotReader *reader);

/* The routine that holds an instruction. */
const Routine *vm_routine_at(const Vm *vm, const Instruction *instruction);

static inline bool code_holds(const Code *code, const Instruction *instruction)
{
    return (uintptr_t)instruction - (uintptr_t)code->block < code->block_size;
}

#endif

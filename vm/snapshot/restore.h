/* Rebuilding a VM from what a file says, in any version. Each returns whether that was sound. */
#ifndef MODVM_VM_SNAPSHOT_RESTORE_H
#define MODVM_VM_SNAPSHOT_RESTORE_H

#include "vm/interpret.h"
#include "vm/snapshot/snapshot.h"
#include "vm/store/undo.h"

/* Leaves every table empty, with at least `count` beyond the program's and none of those named. */
void restore_tables(Vm *vm, uint32_t count);
/* Names one of those, or with NULL bytes frees it. */
bool restore_table_name(Vm *vm, uint32_t handle, uint32_t group, Slice name);

/* Code made at run time. First make room for its codes and routines; `numbers` are then its own routines'
 * places among those, the last routine's first. */
void restore_code_room(Vm *vm, uint32_t code_count, uint32_t routine_count);
bool restore_code(Vm *vm, uint32_t index, uint32_t group, Slice image, bool reports_lines,
                  const Indexes *numbers);
void restore_free_codes(Vm *vm);

/* Of any group, or NULL. */
const Routine *restore_routine(const Vm *vm, uint32_t number);
/* Adds a caller's frame, or the innermost, at an origin of the body. */
bool restore_frame(Task *task, const Body *body, uint32_t origin, bool is_caller);
/* Makes the stacks hold this many registers in all. */
void restore_registers(Task *task, size_t raws, size_t references);
/* The indexes that an entry of this kind may have are below this. */
uint32_t restore_undo_limit(const Task *task, UndoKind kind);
bool restore_undo_entry(Task *task, const UndoEntry *entry);
/* Gives task `number` to its owner, once. */
Task *restore_claim(const Tasks *tasks, uint32_t number, uint32_t group);

/* For snapshot_vm(). */
void snapshot_tasks(Snapshot *snapshot);

#endif

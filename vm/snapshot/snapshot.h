/* A VM's state in an archive. The VM walks its store, its code and its tasks; each dialect adds its model,
 * with these functions and those of ir/base/stored/archive.h. What is read back is untrusted. */
#ifndef MODVM_VM_SNAPSHOT_SNAPSHOT_H
#define MODVM_VM_SNAPSHOT_SNAPSHOT_H

#include "ir/base/stored/archive.h"
#include "vm/tasks/task.h"

typedef VECTOR(Task *) Tasks;

typedef struct Snapshot {
    Archive archive;
    Vm *vm;
    /* Strings and tuples lie together in one field, and others name them by number. So what is shared stays
     * shared, and any field can be passed over. */
    VECTOR(Value) objects;
    Map shared;  /* writing: those that may be met again, to their numbers */
    Tasks tasks; /* reading: by number */
} Snapshot;

/* These stand for the archive's own. Reading allocates scratch in `heap`. */
void snapshot_begin_writing(Snapshot *snapshot, Vm *vm, Writer *writer);
void snapshot_begin_reading(Snapshot *snapshot, Vm *vm, Heap *heap, Slice bytes);
/* Returns whether all was well. */
bool snapshot_end(Snapshot *snapshot);

/* Reading replaces what the place holds. Writing borrows the value until snapshot_end(). */
void snapshot_value(Snapshot *snapshot, const char *name, Value *place);
/* Fewer may be stored than `count`; the rest then stay as they are. */
void snapshot_values(Snapshot *snapshot, const char *name, Value *places, size_t count);
/* Its items and keys. */
void snapshot_table(Snapshot *snapshot, const char *name, Table *table);
/* Names a task, or NULL. Its owner stores it once: reading one twice, or one of another group, fails. */
void snapshot_task(Snapshot *snapshot, const char *name, Task **place, uint32_t group);

/* It is read into a VM that has not been used, of a program with the same layout. */
void snapshot_vm(Snapshot *snapshot);

#endif

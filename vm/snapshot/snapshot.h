/* A VM's state as portable bytes. The VM writes its store, code and tasks; each dialect adds its model,
 * with these functions and those of ir/base/bytes.h. What is read back is untrusted. */
#ifndef MODVM_VM_SNAPSHOT_SNAPSHOT_H
#define MODVM_VM_SNAPSHOT_SNAPSHOT_H

#include "ir/base/bytes.h"
#include "vm/tasks/task.h"

typedef struct SnapshotWriter {
    Writer bytes;
    Map objects; /* those written, so that what is shared stays shared */
} SnapshotWriter;

typedef struct SnapshotReader {
    Reader bytes;
    Vm *vm;
    Heap *heap; /* for scratch */
    VECTOR(Value) objects;
    VECTOR(Task *) tasks;
    bool *claimed;
} SnapshotReader;

void snapshot_write_value(SnapshotWriter *writer, Value value);
Value snapshot_read_value(SnapshotReader *reader);
/* A table's items and keys. The one read into must be empty. */
void snapshot_write_table(SnapshotWriter *writer, const Table *table);
void snapshot_read_table(SnapshotReader *reader, Table *table);

/* Names a task, or NULL. Its owner writes it once: reading one twice, or one of another group, fails. */
void snapshot_write_task(SnapshotWriter *writer, const Task *task);
Task *snapshot_read_task(SnapshotReader *reader, uint32_t group);

/* Releases what the reader holds. A dialect that makes its own reader, for a saved game, sets `bytes`, `vm`
 * and `heap`, and calls this last. */
void snapshot_reader_finish(SnapshotReader *reader);

void snapshot_write_vm(SnapshotWriter *writer, Vm *vm);
/* Into a VM that has not been used. */
void snapshot_read_vm(SnapshotReader *reader);

#endif

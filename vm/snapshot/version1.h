/* Reading version 1 of snapshots and saved games: values one after another, with no names. */
#ifndef MODVM_VM_SNAPSHOT_VERSION1_H
#define MODVM_VM_SNAPSHOT_VERSION1_H

#include "vm/snapshot/snapshot.h"

typedef struct SnapshotReader {
    Reader bytes;
    Vm *vm;
    Heap *heap; /* for scratch */
    VECTOR(Value) objects;
    Tasks tasks;
} SnapshotReader;

/* Loops as often as the count that comes next says. */
#define EACH_STORED(bytes) for (uint32_t left = read_count(bytes); left && !(bytes)->failed; left--)

Value snapshot_read_value(SnapshotReader *reader);
/* A table's items and keys. The one read into must be empty. */
void snapshot_read_table(SnapshotReader *reader, Table *table);
/* As snapshot_task(). */
Task *snapshot_read_task(SnapshotReader *reader, uint32_t group);
/* Releases what the reader holds. A dialect that makes its own reader, for a saved game, sets `bytes`, `vm`
 * and `heap`, and calls this last. */
void snapshot_reader_finish(SnapshotReader *reader);

/* Into a VM that has not been used, of the program that the snapshot holds. */
void snapshot_read_vm(SnapshotReader *reader);

#endif

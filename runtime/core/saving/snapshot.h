/* What the snapshot file and the reader of its version 1 share. */
#ifndef MODVM_RUNTIME_CORE_SAVING_SNAPSHOT_H
#define MODVM_RUNTIME_CORE_SAVING_SNAPSHOT_H

#include "runtime/core/runtime.h"

/* Which scripts a snapshot was taken with. */
typedef struct Provenance {
    uint64_t fingerprint, digest; /* as a program's */
    Slices layouts;               /* of each module */
    Slices images;                /* of each module, where the state fits no other form of them; else none */
} Provenance;

/* Each returns whether what was stored is sound. */
bool restore_activation(Runtime *runtime, Task *task, ActivationKind kind, Reply reply, Value answer);
bool read_provenance_version1(Heap *heap, Reader *reader, Provenance *provenance);
bool read_state_version1(Runtime *runtime, Heap *scratch, Reader bytes);

#endif

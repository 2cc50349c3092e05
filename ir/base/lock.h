/* Mutual exclusion. */
#ifndef MODVM_IR_BASE_LOCK_H
#define MODVM_IR_BASE_LOCK_H

#include "ir/base/heap.h"

typedef struct Lock Lock;

/* It goes with its heap. */
Lock *lock_create(Heap *heap);
void lock_acquire(Lock *lock);
void lock_release(Lock *lock);

#endif

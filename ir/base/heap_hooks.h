/* A heap in the form of a library's malloc and free hooks, such as PCRE2's. */
#ifndef MODVM_IR_BASE_HEAP_HOOKS_H
#define MODVM_IR_BASE_HEAP_HOOKS_H

#include "ir/base/heap.h"

static inline void *heap_allocate_hook(size_t size, void *heap)
{
    return heap_try_allocate(heap, size);
}

static inline void heap_free_hook(void *block, void *heap)
{
    heap_free_tried(heap, block);
}

#endif

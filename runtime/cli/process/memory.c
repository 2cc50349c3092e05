#include "runtime/cli/process/process.h"

#include <stdio.h>
#include <stdlib.h>

void memory_exhausted(void)
{
    fflush(stdout);
    fputs("modvm: error: the system has no more memory to give\n", stderr);
    _Exit(EXIT_FAILURE);
}

static void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    void *resized = realloc(block, new_size);
    if (!resized)
        memory_exhausted();
    return resized;
}

Heap *memory_new_heap(void)
{
    return heap_create(allocate, NULL, 0);
}

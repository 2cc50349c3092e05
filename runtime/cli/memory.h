/* The command's own memory. It has no cap, and running out of it ends the process. */
#ifndef MODVM_RUNTIME_CLI_MEMORY_H
#define MODVM_RUNTIME_CLI_MEMORY_H

#include "ir/base/slice.h"

Heap *memory_new_heap(void);
_Noreturn void memory_exhausted(void);

static inline const char *text_copy(Heap *heap, const char *text)
{
    return slice_copy(heap, slice_of(text)).bytes;
}

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* `list` ends with NULL. */
bool text_is_among(const char *text, const char *const *list);

typedef VECTOR(const char *) Texts;

#endif

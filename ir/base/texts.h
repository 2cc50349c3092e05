/* Texts that end with a NUL. */
#ifndef MODVM_IR_BASE_TEXTS_H
#define MODVM_IR_BASE_TEXTS_H

#include "ir/base/slice.h"

typedef VECTOR(const char *) Texts;

static inline const char *text_copy(Heap *heap, const char *text)
{
    return slice_copy(heap, slice_of(text)).bytes;
}

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* `list` ends with NULL, or is NULL. */
static inline bool text_is_among(const char *text, const char *const *list)
{
    while (list && *list && !text_equal(*list, text))
        list++;
    return list && *list;
}

#endif

/* Growable arrays. A zeroed vector is empty. The macros evaluate `vector` more than once. */
#ifndef MODVM_IR_BASE_VECTOR_H
#define MODVM_IR_BASE_VECTOR_H

#include "ir/base/heap.h"

#include <stdlib.h>

#define VECTOR(Type) \
    struct { \
        Type *items; \
        uint32_t count, capacity; \
    }

/* Returns `items` with room for at least `needed`, and updates `capacity`. */
void *vector_grow(Heap *heap, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define VECTOR_RESERVE(heap, vector, needed) \
    ((size_t)(needed) > (vector)->capacity \
         ? (void)((vector)->items = vector_grow(heap, (vector)->items, &(vector)->capacity, needed, \
                                                sizeof *(vector)->items)) \
         : (void)0)

/* The item is evaluated after the vector has grown, and must not push to the same vector. */
#define VECTOR_PUSH(heap, vector, ...) \
    (VECTOR_RESERVE(heap, vector, (size_t)(vector)->count + 1), \
     (vector)->items[(vector)->count] = (__VA_ARGS__), (void)(vector)->count++)

#define VECTOR_LAST(vector) ((vector)->items[(vector)->count - 1])
#define VECTOR_POP(vector) ((vector)->items[--(vector)->count])

#define VECTOR_FREE(heap, vector) \
    (heap_free(heap, (vector)->items, (vector)->capacity * sizeof *(vector)->items), (vector)->items = NULL, \
     (void)((vector)->count = (vector)->capacity = 0))

/* Declares `item` as a pointer to each item in turn. The vector must not grow meanwhile. */
#define VECTOR_EACH(Type, item, vector) \
    for (Type *item = (vector)->items; item && item != (vector)->items + (vector)->count; item++)

/* As qsort(), which may not be given an empty vector's NULL. */
#define VECTOR_SORT(vector, compare) \
    ((vector)->count ? qsort((vector)->items, (vector)->count, sizeof *(vector)->items, compare) : (void)0)
/* -1, 0 or 1, for numbers of any type. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

typedef VECTOR(uint32_t) Indexes;

#endif

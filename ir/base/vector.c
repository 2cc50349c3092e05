#include "ir/base/vector.h"

void *vector_grow(Heap *heap, void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    if (needed > INT32_MAX)
        heap_exhaust(heap);
    size_t grown = *capacity < 4 ? 4 : (size_t)*capacity * 2;
    if (grown < needed || grown > INT32_MAX)
        grown = needed;
    items = heap_resize(heap, items, *capacity * item_size, heap_array_size(heap, grown, item_size));
    *capacity = (uint32_t)grown;
    return items;
}

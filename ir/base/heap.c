/* Small blocks are cut from chunks and recycled by size class; large ones go to the allocator. */
#include "ir/base/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CHUNK_SIZE = 1024,
    LARGEST_CHUNK_SIZE = 64 * 1024
};

/* Aligned as malloc's memory is. On 32-bit Windows max_align_t claims more than that. */
struct HeapBlock {
    _Alignas(2 * sizeof(void *)) HeapBlock *next;
    HeapBlock *previous;
    size_t size; /* with this header */
};

struct HeapBudget {
    Allocator allocator;
    void *user;
    size_t used, limit;
    bool hit_limit;
    bool refused; /* the allocator turned down the last request for more */
    HeapEscape *escape;
};

typedef struct RootHeap {
    Heap heap;
    HeapBudget budget;
} RootHeap;

static void *system_allocator(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    if (new_size != 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static void *budget_resize(HeapBudget *budget, void *block, size_t old_size, size_t new_size)
{
    if (new_size > old_size &&
        (budget->used > budget->limit || new_size - old_size > budget->limit - budget->used)) {
        budget->hit_limit = true;
        budget->refused = false;
        return NULL;
    }
    void *resized = budget->allocator(budget->user, block, old_size, new_size);
    if (new_size)
        budget->refused = !resized;
    if (resized || new_size == 0)
        budget->used += new_size - old_size;
    else
        budget->hit_limit = false;
    return resized;
}

Heap *heap_create(Allocator allocator, void *user, size_t limit)
{
    if (!allocator)
        allocator = system_allocator;
    RootHeap *root = allocator(user, NULL, 0, sizeof *root);
    if (!root)
        return NULL;
    root->budget = (HeapBudget){
        .allocator = allocator, .user = user, .used = sizeof *root, .limit = limit ? limit : SIZE_MAX};
    root->heap = (Heap){.chunk_size = FIRST_CHUNK_SIZE, .budget = &root->budget};
    return &root->heap;
}

Heap *heap_create_apart(const Heap *heap)
{
    return heap_create(heap->budget->allocator, heap->budget->user, 0);
}

Heap *heap_create_child(Heap *parent)
{
    Heap *heap = heap_allocate(parent, sizeof *heap);
    *heap = (Heap){.chunk_size = FIRST_CHUNK_SIZE,
                   .budget = parent->budget,
                   .parent = parent,
                   .next_sibling = parent->first_child};
    if (heap->next_sibling)
        heap->next_sibling->previous_sibling = heap;
    parent->first_child = heap;
    return heap;
}

void heap_destroy(Heap *heap)
{
    if (!heap)
        return;
    for (Heap *child = heap->first_child, *next; child; child = next) {
        next = child->next_sibling;
        heap_destroy(child);
    }
    for (HeapBlock *block = heap->blocks, *next; block; block = next) {
        next = block->next;
        budget_resize(heap->budget, block, block->size, 0);
    }
    if (!heap->parent) {
        heap->budget->allocator(heap->budget->user, heap, sizeof(RootHeap), 0);
        return;
    }
    if (heap->previous_sibling)
        heap->previous_sibling->next_sibling = heap->next_sibling;
    else
        heap->parent->first_child = heap->next_sibling;
    if (heap->next_sibling)
        heap->next_sibling->previous_sibling = heap->previous_sibling;
    heap_free(heap->parent, heap, sizeof *heap);
}

bool heap_protect(Heap *heap, void (*work)(void *context), void *context)
{
    HeapBudget *const budget = heap->budget;
    HeapEscape *const outer = budget->escape;
    HeapEscape escape;
    if (ESCAPE_SET(escape)) {
        budget->escape = outer;
        return false;
    }
    budget->escape = &escape;
    work(context);
    budget->escape = outer;
    return true;
}

HeapEscape **heap_escape(Heap *heap)
{
    return &heap->budget->escape;
}

/* Not inline, since ESCAPE_TAKE may not share a function with ESCAPE_SET. */
static _Noreturn __attribute__((noinline)) void escape(Heap *heap)
{
    if (!heap->budget->escape)
        abort(); /* every entry to the library is protected, so this is a fault in the library */
    ESCAPE_TAKE(*heap->budget->escape);
}

void heap_exhaust(Heap *heap)
{
    /* A caller may be passing on the allocator's refusal, which a higher limit would not mend. */
    heap->budget->hit_limit = heap->budget->limit != SIZE_MAX && !heap->budget->refused;
    escape(heap);
}

void heap_exhaust_for(Heap *heap, const Heap *other)
{
    if (heap->budget != other->budget)
        heap->budget->hit_limit = false;
    escape(heap);
}

size_t heap_used(const Heap *heap)
{
    return heap->budget->used;
}

size_t heap_limit(const Heap *heap)
{
    return heap->budget->limit;
}

bool heap_hit_limit(const Heap *heap)
{
    return heap->budget->hit_limit;
}

static void link_block(Heap *heap, HeapBlock *block)
{
    if (block->previous)
        block->previous->next = block;
    else
        heap->blocks = block;
    if (block->next)
        block->next->previous = block;
}

void *heap_try_allocate(Heap *heap, size_t size)
{
    if (size > SIZE_MAX / 2) {
        heap->budget->hit_limit = true;
        return NULL;
    }
    HeapBlock *block = budget_resize(heap->budget, NULL, 0, sizeof *block + size);
    if (!block)
        return NULL;
    *block = (HeapBlock){.next = heap->blocks, .size = sizeof *block + size};
    link_block(heap, block);
    return block + 1;
}

static void unlink_block(Heap *heap, const HeapBlock *header)
{
    if (header->previous)
        header->previous->next = header->next;
    else
        heap->blocks = header->next;
    if (header->next)
        header->next->previous = header->previous;
}

void heap_free_large(Heap *heap, void *block)
{
    HeapBlock *header = (HeapBlock *)block - 1;
    unlink_block(heap, header);
    budget_resize(heap->budget, header, header->size, 0);
}

void heap_free_tried(Heap *heap, void *block)
{
    if (block)
        heap_free_large(heap, block);
}

static bool is_small(size_t size)
{
    return size != 0 && size <= HEAP_LARGEST_SMALL;
}

bool heap_move(Heap *from, Heap *to, void *block, size_t size)
{
    if (is_small(size) || from->budget != to->budget)
        return false;
    HeapBlock *header = (HeapBlock *)block - 1;
    unlink_block(from, header);
    *header = (HeapBlock){.next = to->blocks, .size = header->size};
    link_block(to, header);
    return true;
}

void *heap_allocate_slowly(Heap *heap, size_t size)
{
    char *block = heap_try_allocate(heap, is_small(size) ? heap->chunk_size : size);
    if (!block)
        escape(heap);
    if (is_small(size)) {
        heap->cursor = block + (size + HEAP_GRAIN - 1) / HEAP_GRAIN * HEAP_GRAIN;
        heap->end = block + heap->chunk_size;
        if (heap->chunk_size < LARGEST_CHUNK_SIZE)
            heap->chunk_size *= 2;
    }
    return block;
}

size_t heap_array_size(Heap *heap, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        heap_exhaust(heap);
    return size;
}

void *heap_allocate_zeroed(Heap *heap, size_t count, size_t item_size)
{
    size_t size = heap_array_size(heap, count, item_size);
    return memset(heap_allocate(heap, size), 0, size);
}

void *heap_resize(Heap *heap, void *block, size_t old_size, size_t new_size)
{
    if (!block)
        return heap_allocate(heap, new_size);
    if (is_small(old_size) || is_small(new_size)) {
        void *moved = heap_allocate(heap, new_size);
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
        heap_free(heap, block, old_size);
        return moved;
    }
    if (new_size > SIZE_MAX / 2)
        heap_exhaust(heap);
    HeapBlock *header = (HeapBlock *)block - 1;
    header = budget_resize(heap->budget, header, header->size, sizeof *header + new_size);
    if (!header)
        escape(heap);
    header->size = sizeof *header + new_size;
    link_block(heap, header);
    return header + 1;
}

void *heap_copy(Heap *heap, const void *block, size_t size)
{
    void *copy = heap_allocate(heap, size);
    return size ? memcpy(copy, block, size) : copy;
}

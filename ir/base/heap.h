/* All of the library's memory comes from heaps.
 *
 * A heap frees everything that it holds when it is destroyed, so a syntax tree is never taken apart
 * and an error path has nothing to clean up. Running out of memory jumps to the innermost
 * heap_protect(), so no caller tests for NULL. Code that holds anything other than heap memory (a
 * foreign library's object, a file) must not allocate while it does, or must use heap_try_allocate(). */
#ifndef MODVM_IR_BASE_HEAP_H
#define MODVM_IR_BASE_HEAP_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#ifdef __MINGW32__
#define PRINTF_LIKE(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#endif

/* Like realloc(), but a new size of 0 frees. */
typedef void *(*Allocator)(void *user, void *block, size_t old_size, size_t new_size);

enum {
    HEAP_GRAIN = 16,
    HEAP_CLASSES = 32
};

/* AddressSanitizer sees only blocks that come from malloc one by one. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HEAP_LARGEST_SMALL 0
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(HEAP_LARGEST_SMALL)
#define HEAP_LARGEST_SMALL 0
#endif
#ifndef HEAP_LARGEST_SMALL
#define HEAP_LARGEST_SMALL ((size_t)HEAP_GRAIN * HEAP_CLASSES)
#endif

typedef struct HeapBlock HeapBlock;
typedef struct HeapBudget HeapBudget;

typedef struct Heap {
    void *free_lists[HEAP_CLASSES + 1];
    char *cursor, *end;
    size_t chunk_size;
    HeapBlock *blocks;
    HeapBudget *budget; /* shared with the heap's ancestors and descendants */
    struct Heap *parent, *first_child, *next_sibling, *previous_sibling;
} Heap;

/* Makes a root heap, or returns NULL. A NULL allocator means the C library's; a limit of 0 means none. */
Heap *heap_create(Allocator allocator, void *user, size_t limit);
/* A child counts against its parent's limit, and is destroyed with its parent at the latest. */
Heap *heap_create_child(Heap *parent);
/* A root heap for another thread, with the same allocator and no limit; or NULL. */
Heap *heap_create_apart(const Heap *heap);
void heap_destroy(Heap *heap);

/* Runs `work`, and returns false if it ran out of memory in `heap` or in a relative of it. */
bool heap_protect(Heap *heap, void (*work)(void *context), void *context);

/* The C library's setjmp() would be a tenth of a host's call into a script. gcc's own saves three words. */
#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
typedef void *HeapEscape[5];
#define ESCAPE_SET(escape) __builtin_setjmp(escape)
#define ESCAPE_TAKE(escape) __builtin_longjmp(escape, 1)
#else
typedef jmp_buf HeapEscape;
#define ESCAPE_SET(escape) setjmp(escape)
#define ESCAPE_TAKE(escape) longjmp(escape, 1)
#endif

/* Where heap_protect() keeps its jump, for a caller that has no time for it and uses ESCAPE_SET itself. */
HeapEscape **heap_escape(Heap *heap);
/* Leaves for the innermost heap_protect(), as an allocation over the limit does. */
_Noreturn void heap_exhaust(Heap *heap);
/* The same, after heap_protect() has seen `other` run out, which may be of another family. */
_Noreturn void heap_exhaust_for(Heap *heap, const Heap *other);
/* Bytes that the whole family holds from the allocator, and its limit. */
size_t heap_used(const Heap *heap);
size_t heap_limit(const Heap *heap);
/* Whether the last failure came from the limit, and not from the allocator. */
bool heap_hit_limit(const Heap *heap);

void *heap_allocate_slowly(Heap *heap, size_t size);
void heap_free_large(Heap *heap, void *block);

/* Uninitialised memory, aligned as malloc's. */
static inline void *heap_allocate(Heap *heap, size_t size)
{
    if (LIKELY(size != 0 && size <= HEAP_LARGEST_SMALL)) {
        size_t size_class = (size + HEAP_GRAIN - 1) / HEAP_GRAIN;
        void *block = heap->free_lists[size_class];
        if (block) {
            heap->free_lists[size_class] = *(void **)block;
            return block;
        }
        if (LIKELY((size_t)(heap->end - heap->cursor) >= size_class * HEAP_GRAIN)) {
            block = heap->cursor;
            heap->cursor += size_class * HEAP_GRAIN;
            return block;
        }
    }
    return heap_allocate_slowly(heap, size);
}

/* `size` is the size that the block was allocated with. NULL is ignored. */
static inline void heap_free(Heap *heap, void *block, size_t size)
{
    if (!block)
        return;
    if (LIKELY(size != 0 && size <= HEAP_LARGEST_SMALL)) {
        size_t size_class = (size + HEAP_GRAIN - 1) / HEAP_GRAIN;
        *(void **)block = heap->free_lists[size_class];
        heap->free_lists[size_class] = block;
    } else {
        heap_free_large(heap, block);
    }
}

/* `count` zeroed items. */
void *heap_allocate_zeroed(Heap *heap, size_t count, size_t item_size);
void *heap_resize(Heap *heap, void *block, size_t old_size, size_t new_size);
void *heap_copy(Heap *heap, const void *block, size_t size);
/* Gives a large block to another heap of the same family, with no copy. Returns false if it cannot. */
bool heap_move(Heap *from, Heap *to, void *block, size_t size);
/* count * item_size; a product that overflows exhausts the heap. */
size_t heap_array_size(Heap *heap, size_t count, size_t item_size);

/* For a foreign library's malloc and free hooks: returns NULL on failure, and remembers the size. */
void *heap_try_allocate(Heap *heap, size_t size);
void heap_free_tried(Heap *heap, void *block);

#define HEAP_NEW(heap, Type) ((Type *)heap_allocate_zeroed(heap, 1, sizeof(Type)))
#define HEAP_ARRAY(heap, Type, count) ((Type *)heap_allocate_zeroed(heap, count, sizeof(Type)))

#endif

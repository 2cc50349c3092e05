#include "runtime/system/system.h"

typedef struct Adding {
    Heap *heap;
    FolderEntries *entries;
    FolderEntry entry;
} Adding;

static void add(void *context)
{
    const Adding *adding = context;
    FolderEntry copy = {text_copy(adding->heap, adding->entry.name), adding->entry.kind};
    VECTOR_PUSH(adding->heap, adding->entries, copy);
}

bool system_add_entry(Heap *heap, FolderEntries *entries, FolderEntry entry)
{
    return text_equal(entry.name, ".") || text_equal(entry.name, "..") ||
           heap_protect(heap, add, &(Adding){heap, entries, entry});
}

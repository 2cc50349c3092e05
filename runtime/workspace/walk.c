#include "runtime/workspace/walk.h"

#include "runtime/system/system.h"

#include <errno.h>
#include <stdlib.h>

static int compare_backwards(const void *a, const void *b)
{
    return strcmp(((const FolderEntry *)b)->name, ((const FolderEntry *)a)->name);
}

/* Pushes a folder's entries, by their whole paths, so that the first by name comes off first. */
static void push_entries(Walk *walk, FolderEntries *pending, const char *folder)
{
    uint32_t first = pending->count;
    if (!system_list_folder(walk->heap, folder, pending))
        VECTOR_PUSH(walk->heap, &walk->unreadable,
                    (PassedFile){folder, text_copy(walk->heap, strerror(errno))});
    if (pending->count == first)
        return;
    qsort(pending->items + first, pending->count - first, sizeof *pending->items, compare_backwards);
    if (text_equal(folder, "."))
        return;
    const char *slash = slice_ends_with(slice_of(folder), SLICE("/")) ? "" : "/";
    for (uint32_t i = first; i < pending->count; i++)
        pending->items[i].name =
            slice_format(walk->heap, "%s%s%s", folder, slash, pending->items[i].name).bytes;
}

static const char *reason_to_pass_over(FolderEntry entry)
{
    const char *slash = strrchr(entry.name, '/');
    if ((slash ? slash[1] : entry.name[0]) == '.')
        return "hidden";
    if (entry.kind == ENTRY_LINK && system_entry_kind(entry.name) == ENTRY_FOLDER)
        return "a link to a folder, which is walked only if it is named";
    return entry.kind == ENTRY_OTHER ? "not a regular file" : NULL;
}

void walk_folder(Walk *walk, const char *folder)
{
    FolderEntries pending = {0};
    push_entries(walk, &pending, folder);
    while (pending.count) {
        FolderEntry entry = VECTOR_POP(&pending);
        const char *reason = reason_to_pass_over(entry);
        if (reason)
            VECTOR_PUSH(walk->heap, &walk->passed_over, (PassedFile){entry.name, reason});
        else if (entry.kind == ENTRY_FOLDER)
            push_entries(walk, &pending, entry.name);
        else
            VECTOR_PUSH(walk->heap, &walk->files, entry.name);
    }
    VECTOR_FREE(walk->heap, &pending);
}

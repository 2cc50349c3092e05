#include "runtime/cli/play/slots.h"

#include "ir/base/map.h"
#include "ir/base/text/path.h"
#include "runtime/workspace/files.h"

#include <inttypes.h>

enum {
    LONGEST_NAME = 200 /* bytes */
};

/* A whole path as one name, which no other path gives. */
static Slice flatten(Heap *heap, Slice path)
{
    Buffer name = {0};
    for (size_t i = 0; i < path.length; i++) {
        unsigned char byte = path.bytes[i] == '\\' ? '/' : (unsigned char)path.bytes[i];
        if (byte < ' ' || strchr("/:*?\"<>|%", byte) || (byte == '.' && i == 0))
            buffer_format(heap, &name, "%%%02X", byte);
        else
            VECTOR_PUSH(heap, &name, (char)byte);
    }
    Slice whole = buffer_finish(heap, &name);
    if (whole.length <= LONGEST_NAME)
        return whole;
    return slice_format(heap, "%.*s%%%016" PRIx64, (int)slice_cut(whole, LONGEST_NAME).length, whole.bytes,
                        hash_bytes(whole.bytes, whole.length));
}

const char *slot_path(Heap *heap, const char *game, const char *slot)
{
    const char *folder = path_join(heap, SLICE("modvm-saves"), flatten(heap, slice_of(game)));
    return path_join(heap, slice_of(folder),
                     slice_format(heap, "%s" SLOT_ENDING, flatten(heap, slice_of(slot)).bytes));
}

/* Games are written on Windows, where one may save 'Auto.sav' and open 'auto.sav'. */
static const char *in_any_case(Heap *heap, const char *path)
{
    if (system_entry_kind(path) != ENTRY_MISSING)
        return path;
    const char *folder = folder_of(heap, path);
    const FolderNames *listing = folder_names_new(heap, folder, &(FolderEntries){0});
    const MapEntry *entry = map_find(&listing->names, path_key(heap, path_name(slice_of(path))));
    return entry ? path_join(heap, slice_of(folder), slice_of(entry->pointer)) : path;
}

const char *slot_path_to_load(Heap *heap, const char *game, const char *slot)
{
    const char *path = in_any_case(heap, slot_path(heap, game, slot));
    Slice stem = slice_cut(path_stem(slice_of(slot)), 100);
    char *old = (char *)slice_format(heap, "%.*s" SLOT_ENDING, (int)stem.length, stem.bytes).bytes;
    for (char *letter = old; *letter; letter++)
        if ((unsigned char)*letter < ' ' || strchr(":*?\"<>|", *letter))
            *letter = '_';
    return system_entry_kind(path) == ENTRY_MISSING && system_entry_kind(old) != ENTRY_MISSING ? old : path;
}

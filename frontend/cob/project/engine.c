#include "frontend/cob/project/engine.h"

#include "frontend/cob/cob.h"
#include "frontend/cob/project/includes.h"
#include "ir/base/text/path.h"

enum {
    DEEPEST_IN_MOD = 16
};

typedef struct Choice {
    const char *engine, *reason; /* the default needs none */
} Choice;

/* Leaves ".." to the disk, which takes it from where a link leads. */
static Slice real_folder_above(Heap *heap, Slice folder)
{
    return slice_of(path_join(heap, folder, SLICE("..")));
}

/* Spring knows a game by its modinfo.lua. */
static const char *find_marker(Grouping *grouping, Slice folder, Slice (*above)(Heap *heap, Slice folder))
{
    Heap *heap = grouping->heap;
    FileStatus status = FILE_MISSING;
    for (int level = 0; level <= DEEPEST_IN_MOD && status != FILE_REFUSED;
         level++, folder = above(heap, folder)) {
        File marker;
        status = grouping->reader.read(grouping->reader.context, heap,
                                       path_join(heap, folder, SLICE("modinfo.lua")), &marker);
        if (status == FILE_READ)
            return marker.path;
    }
    return NULL;
}

static Choice choose_for_folder(Grouping *grouping, Slice folder)
{
    Heap *heap = grouping->heap;
    const char *named = frontend_named_engine(&cob_frontend, grouping->settings);
    if (named)
        return (Choice){named, slice_format(heap, "for %s, as the setting 'engine' says", named).bytes};
    const char *marker = find_marker(grouping, folder, cob_folder_above);
    if (!marker)
        marker = find_marker(grouping, folder, real_folder_above);
    if (marker)
        return (Choice){"spring", slice_format(heap, "for spring, as the mod has '%s'", marker).bytes};
    return (Choice){"ta", NULL};
}

void cob_choose_engines(Grouping *grouping)
{
    Heap *heap = grouping->heap;
    Map folders = {0};
    VECTOR_EACH (ProgramFiles, program, &grouping->programs) {
        Slice folder = path_folder(slice_of(program->name));
        MapEntry *known = map_add(heap, &folders, folder, NULL);
        if (!known->pointer) {
            Choice chosen = choose_for_folder(grouping, folder);
            known->pointer = heap_copy(heap, &chosen, sizeof chosen);
        }
        const Choice *choice = known->pointer;
        program->details = slice_of(choice->engine);
        if (!choice->reason)
            continue;
        program->remark = program->remark
                              ? slice_format(heap, "%s; %s", program->remark, choice->reason).bytes
                              : choice->reason;
    }
}

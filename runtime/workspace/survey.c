#include "runtime/workspace/survey.h"

#include "runtime/system/system.h"
#include "runtime/workspace/cache.h"

#include <stdatomic.h>

enum {
    /* Starting a thread costs about as much as reading this many files. */
    FILES_FOR_A_THREAD = 32
};

typedef struct Work {
    const Workspace *workspace;
    const Frontend *frontend;
    Grouping *grouping;
    Survey *survey;
    Fingerprint *fingerprints; /* in step with the files */
    atomic_uint threads_started, files_started;
} Work;

static void survey_files(void *context)
{
    Work *work = context;
    const Frontend *frontend = work->frontend;
    Grouping *grouping = work->grouping;
    Heap *heap = work->survey->thread_heaps.items[work->threads_started++];
    Files files = files_begin(heap, work->workspace->access);
    for (uint32_t index; (index = work->files_started++) < grouping->files.count;) {
        const char *path = grouping->files.items[index].path;
        File file;
        if (!slice_ends_with_caseless(slice_of(path), slice_of(frontend->endings[0])) ||
            files_read(&files, path, &file) != FILE_READ)
            continue;
        work->fingerprints[index] = fingerprint_of_input(path, FILE_READ, &file);
        Slices names = frontend->list_includes(heap, file.bytes);
        grouping->includes[index] = heap_copy(heap, &names, sizeof names);
    }
    files_end(&files);
}

Survey survey_begin(const Workspace *workspace, const Frontend *frontend, Grouping *grouping,
                    Map *fingerprints)
{
    Survey survey = {.heap = heap_create_child(workspace->heap)};
    uint32_t threads = workspace_thread_count(workspace, grouping->files.count / FILES_FOR_A_THREAD);
    if (!frontend->list_includes || threads == 0)
        return survey;
    grouping->includes = HEAP_ARRAY(survey.heap, const Slices *, grouping->files.count);
    for (uint32_t i = 0; i < threads; i++)
        VECTOR_PUSH(survey.heap, &survey.thread_heaps, heap_create_apart(survey.heap));
    Fingerprint *found = HEAP_ARRAY(workspace->heap, Fingerprint, grouping->files.count);
    system_run_threads(threads, survey_files, &(Work){workspace, frontend, grouping, &survey, found, 0, 0});
    for (uint32_t i = 0; i < grouping->files.count; i++)
        if (found[i].path)
            map_add(workspace->heap, fingerprints, slice_of(found[i].path), NULL)->pointer = &found[i];
    return survey;
}

void survey_end(Survey *survey)
{
    VECTOR_EACH (Heap *, heap, &survey->thread_heaps)
        heap_destroy(*heap);
    heap_destroy(survey->heap);
}

/* The game files that a build is about to replace. They may be newer than their sources. */
#include "frontend/common/frontend.h"
#include "ir/base/text/path.h"

enum {
    MOST_NAMED_PARTS = 8
};

Compilation compilation_scratch(const Compilation *compilation)
{
    Compilation scratch = *compilation;
    scratch.module = ir_module_create(scratch.heap, "");
    scratch.diagnostics = (Diagnostics){.heap = scratch.heap};
    return scratch;
}

bool compilation_read_replaced(Compilation *compilation, Slice name, File *file)
{
    const char *path = settings_find(compilation->settings, "output-file");
    const char *folder = settings_find(compilation->settings, "output");
    if (!path && folder)
        path = path_join(compilation->heap, slice_of(folder), name);
    return compilation->emit && path && compilation_try_read(compilation, path, file) == FILE_READ;
}

static Map parts_of(const Compilation *compilation, const Frontend *frontend, File file)
{
    Compilation scratch = compilation_scratch(compilation);
    Map parts = {0};
    frontend->list_parts(&scratch, file, &parts);
    return parts;
}

static void check_file(Compilation *compilation, const Frontend *frontend, const EmittedFile *emitted)
{
    Heap *heap = compilation->heap;
    File old;
    if (!compilation_read_replaced(compilation, slice_of(emitted->name), &old) ||
        slice_equal(old.bytes, emitted->bytes))
        return;
    Map before = parts_of(compilation, frontend, old);
    Map after = parts_of(compilation, frontend, (File){old.path, slice_copy(heap, emitted->bytes)});
    Buffer names = {0};
    uint32_t lost = 0;
    VECTOR_EACH (const MapEntry, part, &before.entries)
        if (!map_find(&after, part->key) && lost++ < MOST_NAMED_PARTS)
            buffer_format(heap, &names, "%s'%.*s'", lost > 1 ? ", " : "",
                          SLICE_FORMAT(slice_of(part->pointer)));
    if (lost > MOST_NAMED_PARTS)
        buffer_format(heap, &names, " and %u more", lost - MOST_NAMED_PARTS);
    if (lost)
        diagnose(&compilation->diagnostics, SEVERITY_WARNING, "output-loses-parts",
                 compilation_file_position(compilation, emitted->beside),
                 "this replaces '%s', which has %u %s%s that the source lacks: %s", old.path, lost,
                 frontend->part, lost > 1 ? "s" : "", buffer_finish(heap, &names).bytes);
}

void compilation_check_replaced(Compilation *compilation, const Frontend *frontend)
{
    if (!frontend->list_parts || compilation->diagnostics.counts[SEVERITY_ERROR])
        return;
    VECTOR_EACH (const EmittedFile, emitted, &compilation->emitted)
        check_file(compilation, frontend, emitted);
}

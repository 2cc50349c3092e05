/* Finding a unit's existing .cob, and following it. */
#include "frontend/cob/project/previous.h"

#include "frontend/cob/project/includes.h"
#include "ir/base/text/path.h"

static void decode(CobPrevious *previous, const CobFile *file, File binary)
{
    *previous = (CobPrevious){.binary = binary,
                              .scratch = compilation_scratch(file->compilation),
                              .file = {.compilation = &previous->scratch, .engine = COB_BOTH}};
    previous->damaged = !cob_read(&previous->file, binary);
    previous->file.engine = file->engine;
}

/* A .cob away from the source is another unit's if it has a source of its own. */
static bool read_apart(Compilation *compilation, const char *folder, Slice name, File *binary)
{
    Heap *heap = compilation->heap;
    if (compilation_try_read(compilation, path_join(heap, slice_of(folder), name), binary) != FILE_READ)
        return false;
    Slice stem = path_stem(name);
    Slice source = slice_format(heap, "%.*s.bos", (int)stem.length, stem.bytes);
    return compilation_try_read(compilation, path_join(heap, slice_of(folder), source), &(File){0}) !=
           FILE_READ;
}

/* Beside the source, or else in a folder above it or in the `scripts` of one: the nearest. */
static bool find_shipped(Compilation *compilation, const char *source_path, Slice name, File *binary)
{
    Heap *heap = compilation->heap;
    Slice folder = path_folder(slice_of(source_path));
    if (compilation_try_read(compilation, path_join(heap, folder, name), binary) == FILE_READ)
        return true;
    for (int level = 0; level <= COB_MOST_FOLDERS_UP; level++, folder = cob_folder_above(heap, folder))
        if ((level && read_apart(compilation, folder.bytes, name, binary)) ||
            read_apart(compilation, path_join(heap, folder, SLICE("scripts")), name, binary))
            return true;
    return false;
}

/* What modvm wrote differs from the source by the user's own edits, which are no news. */
static bool compare(CobFile *file, const CobPrevious *previous, bool is_replaced)
{
    bool (*own)(File) = file->compilation->is_own_output;
    return previous->binary.path && !(own && own(previous->binary)) &&
           cob_report_difference(file, previous, is_replaced);
}

void bos_follow_previous(CobFile *file, const char *source_path, const BosLiteral *literals, bool doubtful)
{
    Compilation *compilation = file->compilation;
    if (!doubtful && !compilation->emit)
        return;
    Slice name = cob_binary_name(compilation->heap, source_path);
    File shipped, replaced = {0};
    bool replaces = compilation_read_replaced(compilation, name, &replaced);
    CobPrevious previous = {0};
    if (find_shipped(compilation, source_path, name, &shipped)) {
        decode(&previous, file, shipped);
        file->shipped = shipped.path;
    } else if (replaces) {
        decode(&previous, file, replaced);
        previous.only_in_output = true;
    }
    BosReading reading = {.literals = literals};
    bos_choose_scales(file, &previous, &reading);
    bos_match_habits(file, &previous, &reading);
    bos_apply_reading(file, &reading);
    if (!compilation->emit || compilation->diagnostics.counts[SEVERITY_ERROR])
        return;
    bool is_replaced = replaces && slice_equal(replaced.bytes, previous.binary.bytes);
    if (compare(file, &previous, is_replaced) || !replaces || is_replaced)
        return;
    decode(&previous, file, replaced);
    compare(file, &previous, true);
}

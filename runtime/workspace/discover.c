#include "runtime/workspace/discover.h"

#include "ir/base/text/path.h"
#include "runtime/core/objects.h"
#include "runtime/system/system.h"
#include "runtime/workspace/setup.h"
#include "runtime/workspace/survey.h"
#include "runtime/workspace/walk.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MOST_CANDIDATES_SHOWN = 20
};

typedef struct Input {
    const char *path;
    const char *absolute;
    const char *root; /* the real path that the user named to reach it */
    bool named;
} Input;

/* The files that one dialect groups at one time: those of one mod. */
typedef struct Bucket {
    const Dialect *dialect; /* NULL for one module file */
    VECTOR(Input) inputs;
    Setups setups;
} Bucket;

typedef struct Search {
    const Workspace *workspace;
    Heap *heap;
    Discovery *result;
    bool together;
    const Dialect *only; /* --dialect */
    const char *emit;
    Files files;
    Mods mods;
    Map seen;    /* absolute paths */
    Map buckets; /* in the order of their first files */
} Search;

static void pass_over(Search *search, const char *path, const char *reason)
{
    VECTOR_PUSH(search->heap, &search->result->passed_over, (PassedFile){path, reason});
}

static void refuse_path(Search *search, const char *code, const char *path, const char *message)
{
    report_about(&search->result->faults, MODVM_ERROR, code, path, "%s", message);
    search->result->status = EXIT_USAGE;
}

static bool is_module(const char *path)
{
    return slice_ends_with_caseless(slice_of(path), SLICE(MODULE_ENDING));
}

static void add_input(Search *search, const Dialect *dialect, Input input)
{
    bool is_new;
    input.absolute = files_absolute(&search->files, search->heap, input.path);
    if (!input.absolute)
        input.absolute = input.path;
    map_add(search->heap, &search->seen, slice_of(input.absolute), &is_new);
    if (!is_new)
        return;
    const Mod *mod = mods_find(&search->mods, input.path);
    if (mod && mod->broken) {
        search->result->status = worse(search->result->status, EXIT_FAULT);
        pass_over(search, input.path, "its modvm.yaml has errors");
        return;
    }
    /* Files that are named to run together take the settings of the first of them. */
    const void *key[] = {dialect ? (const void *)dialect : input.path,
                         search->together && input.named ? NULL : mod};
    MapEntry *entry = map_add(search->heap, &search->buckets, MAP_KEY(key), &is_new);
    if (is_new)
        entry->pointer = heap_copy(search->heap,
                                   &(Bucket){.dialect = dialect,
                                             .setups = {.workspace = search->workspace,
                                                        .mod = mod,
                                                        .files = &search->files,
                                                        .report = &search->result->faults}},
                                   sizeof(Bucket));
    Bucket *bucket = entry->pointer;
    VECTOR_PUSH(search->heap, &bucket->inputs, input);
}

static Walk walk(Search *search, const char *folder)
{
    Walk found = {.heap = search->heap};
    walk_folder(&found, folder);
    VECTOR_EACH (PassedFile, failure, &found.unreadable)
        refuse_path(search, "file-unreadable", failure->path,
                    slice_format(search->heap, "this folder cannot be read: %s", failure->reason).bytes);
    return found;
}

static bool can_emit(const Search *search, const Dialect *dialect)
{
    const char *emits = dialect ? dialect->frontend->emits : NULL;
    return !search->emit || (emits && text_equal(emits, search->emit));
}

static bool is_earlier_output(Search *search, const char *path)
{
    const Workspace *workspace = search->workspace;
    if (!workspace->output ||
        !slice_ends_with_caseless(slice_of(path), slice_of(workspace->access->output_ending)))
        return false;
    const char *absolute = files_absolute(&search->files, search->heap, path);
    return absolute && path_is_within(slice_of(absolute), slice_of(workspace->output));
}

static void pass_over_other(Search *search, const char *path)
{
    if (is_settings_name(path_name(slice_of(path))))
        pass_over(search, path, "the mod's settings");
    else
        pass_over(search, path,
                  is_module(path) ? "a module, which is read only if it is named" : "not a script");
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

static Texts find_lists_above(Search *search, const Dialect *dialect, const char *folder)
{
    Heap *heap = search->heap;
    const Frontend *frontend = dialect->frontend;
    Slice path = path_normal(heap, slice_of(folder));
    FolderEntries entries = {0};
    Texts lists = {0};
    if (!frontend->listed_folder ||
        !slice_equal_caseless(path_name(path), slice_of(frontend->listed_folder)) ||
        (search->only && dialect != search->only) || !can_emit(search, dialect) ||
        !system_list_folder(heap, folder_of(heap, path.bytes), &entries) || !entries.count)
        return lists;
    qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    VECTOR_EACH (const FolderEntry, entry, &entries) {
        Slice name = slice_of(entry->name);
        if (entry->kind == ENTRY_FILE && !path_is_hidden(name) &&
            slice_ends_with_caseless(name, slice_of(frontend->list_ending)))
            VECTOR_PUSH(heap, &lists, path_join(heap, path_folder(path), name));
    }
    return lists;
}

static void add_lists_above(Search *search, const Dialect *dialect, const char *folder, const char *real)
{
    Texts lists = find_lists_above(search, dialect, folder);
    VECTOR_EACH (const char *const, list, &lists) {
        access_allow(search->workspace->access, *list);
        add_input(search, dialect, (Input){.path = *list, .root = real});
    }
}

/* A list claims the files that are spelt beneath it, which those of "." or of a link are not. */
static const char *spell_under_lists(Search *search, const char *folder, const char *real)
{
    Heap *heap = search->heap;
    const char *working_folder = search->workspace->access->working_folder;
    Slice name = path_name(slice_of(real));
    if (!working_folder || slice_equal(path_name(path_normal(heap, slice_of(folder))), name))
        return folder;
    const char *spelt =
        path_join(heap, path_relative(heap, slice_of(working_folder), path_folder(slice_of(real))), name);
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        if (find_lists_above(search, *dialect, spelt).count)
            return spelt;
    return folder;
}

static void add_folder(Search *search, const char *folder, const char *real)
{
    folder = spell_under_lists(search, folder, real);
    Walk found = walk(search, folder);
    bool any = false;
    VECTOR_EACH (const char *, path, &found.files) {
        const Dialect *dialect = classify_file(*path);
        if (!dialect) {
            pass_over_other(search, *path);
        } else if (is_earlier_output(search, *path)) {
            pass_over(search, *path, "an earlier output");
        } else if ((search->only && dialect != search->only) || !can_emit(search, dialect)) {
            pass_over(search, *path, "of another dialect");
        } else {
            add_input(search, dialect, (Input){.path = *path, .root = real});
            any = true;
        }
    }
    for (const Dialect *const *dialect = dialects; any && *dialect; dialect++)
        add_lists_above(search, *dialect, folder, real);
    VECTOR_EACH (PassedFile, passed, &found.passed_over)
        pass_over(search, passed->path, passed->reason);
    if (!any && found.unreadable.count == 0)
        refuse_path(search, "no-scripts", folder,
                    search->emit || search->only ? "there is no script of that dialect in this folder"
                                                 : "there is no script in this folder");
}

static void add_file(Search *search, const char *path, const char *real)
{
    char first;
    errno = 0;
    if (system_read_head(path, &first, 1) == 0 && errno != 0) {
        refuse_path(search, "file-unreadable", path, strerror(errno));
        return;
    }
    const Dialect *dialect = NULL;
    if (!is_module(path))
        dialect = search->only ? search->only : classify_file(path);
    if (!dialect && !is_module(path))
        refuse_path(
            search, "no-scripts", path,
            "this is not a script that modvm knows by its name and header; name its language with --dialect");
    else if (!can_emit(search, dialect))
        refuse_path(search, "no-scripts", path,
                    slice_format(search->heap, "this cannot be built into a .%s file", search->emit).bytes);
    else
        add_input(search, dialect, (Input){.path = path, .root = real, .named = true});
}

static void add_path(Search *search, const char *path)
{
    EntryKind kind = system_entry_kind(path);
    const char *real = system_real_path(search->heap, path);
    if (kind == ENTRY_OTHER)
        refuse_path(search, "file-unreadable", path, "this is neither a regular file nor a folder");
    else if (!real)
        refuse_path(search, errno == ENOENT ? "file-missing" : "file-unreadable", path, strerror(errno));
    else if (kind == ENTRY_FOLDER)
        add_folder(search, path, real);
    else
        add_file(search, path, real);
}

static bool is_library_option(const Dialect *dialect, const char *name)
{
    for (const Option *option = dialect->frontend->options; option && option->name; option++)
        if (option->value == OPTION_LIBRARY && text_equal(option->name, name))
            return true;
    return false;
}

/* `owners` says, by absolute path, whether a file was taken as a library's. One that a walk also found stays
 * the library's, unless the user asked about the library itself. */
static void add_library(Search *search, const Bucket *bucket, const char *folder, Grouping *grouping,
                        Map *owners)
{
    const char *real = system_real_path(search->heap, folder);
    if (!real || map_find(owners, slice_of(real)))
        return;
    map_add(search->heap, owners, slice_of(real), NULL);
    VECTOR_EACH (const Input, input, &bucket->inputs)
        if (path_is_within(slice_of(input->root), slice_of(real)))
            map_add(search->heap, owners, slice_of(input->absolute), NULL);
    Walk found = walk(search, folder);
    VECTOR_EACH (const char *, path, &found.files) {
        const char *absolute = files_absolute(&search->files, search->heap, *path);
        if (!absolute || map_find(owners, slice_of(absolute)) || classify_file(*path) != bucket->dialect)
            continue;
        map_add(search->heap, owners, slice_of(absolute), NULL)->number = true;
        VECTOR_PUSH(search->heap, &grouping->files, (InputFile){.path = *path, .library = true});
    }
}

/* Programs are grouped before the mod's rules for single files apply, so their remarks know nothing of those.
 */
static void add_program(Search *search, Bucket *bucket, ProgramFiles program)
{
    const Arguments *settings = setups_find(&bucket->setups, &program);
    const char *engine = arguments_find(settings, "engine");
    const char *usual = arguments_find(setups_plain(&bucket->setups), "engine");
    if (engine && program.remark && !(usual && text_equal(engine, usual)))
        program.remark =
            slice_format(search->heap, "%s; but a rule under 'files' names %s", program.remark, engine).bytes;
    VECTOR_PUSH(search->heap, &search->result->units, (Unit){bucket->dialect, program, settings});
}

static void group_bucket(Search *search, Bucket *bucket)
{
    Heap *heap = search->heap;
    const Arguments *settings = setups_plain(&bucket->setups);
    Grouping *grouping = &(Grouping){.heap = heap, .together = search->together};
    Map owners = {0};
    VECTOR_EACH (const ModvmSetting, setting, settings)
        if (is_library_option(bucket->dialect, setting->name))
            add_library(search, bucket, setting->value, grouping, &owners);
    VECTOR_EACH (const Input, input, &bucket->inputs) {
        const MapEntry *owner = map_find(&owners, slice_of(input->absolute));
        if (!owner || !owner->number)
            VECTOR_PUSH(heap, &grouping->files, (InputFile){.path = input->path, .named = input->named});
    }
    Host host = {.heap = heap, .disk = files_reader(&search->files)};
    host_add_settings(&host, settings->items, settings->count);
    Survey survey =
        survey_begin(search->workspace, bucket->dialect->frontend, grouping, &search->result->fingerprints);
    compile_group(&host, bucket->dialect, grouping);
    survey_end(&survey);
    VECTOR_EACH (const ProgramFiles, program, &grouping->programs)
        add_program(search, bucket, *program);
    VECTOR_EACH (const PassedFile, passed, &grouping->passed_over)
        pass_over(search, passed->path, passed->reason);
}

static void add_module(Search *search, Bucket *bucket)
{
    Unit unit = {.program.name = bucket->inputs.items[0].path, .settings = setups_plain(&bucket->setups)};
    VECTOR_PUSH(search->heap, &unit.program.files, (InputFile){.path = unit.program.name, .named = true});
    VECTOR_PUSH(search->heap, &search->result->units, unit);
}

static bool has_named_file(const Unit *unit)
{
    VECTOR_EACH (const InputFile, file, &unit->program.files)
        if (file->named)
            return true;
    return false;
}

static void require_one_program(Search *search, const Dialect *dialect)
{
    Discovery *result = search->result;
    uint32_t count = 0;
    bool all_named = true;
    VECTOR_EACH (const Unit, unit, &result->units) {
        count += unit->dialect == dialect;
        all_named &= unit->dialect != dialect || has_named_file(unit);
    }
    if (count < 2 || all_named)
        return;
    report_about(&result->faults, MODVM_ERROR, "several-programs", "",
                 "there are %u %s programs here; name one of them", count, dialect->frontend->name);
    result->status = EXIT_USAGE;
    uint32_t shown = 0;
    VECTOR_EACH (const Unit, unit, &result->units) {
        if (unit->dialect != dialect || shown++ > MOST_CANDIDATES_SHOWN)
            continue;
        bool is_last = shown > MOST_CANDIDATES_SHOWN;
        report_about(&result->faults, MODVM_NOTE, "several-programs", is_last ? "" : unit->program.name, "%s",
                     is_last ? "'modvm check --list' shows them all" : "a candidate");
    }
}

static void keep_candidates(Search *search)
{
    UnitList *units = &search->result->units;
    uint32_t kept = 0;
    VECTOR_EACH (const Unit, unit, units) {
        if (!unit->program.check_only)
            units->items[kept++] = *unit;
        else
            pass_over(search, unit->program.name,
                      unit->program.remark ? unit->program.remark : "only checked");
    }
    units->count = kept;
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        require_one_program(search, *dialect);
}

Discovery discover(const Workspace *workspace, bool together, const ModvmHost *listener)
{
    Discovery result = {.faults = {.heap = workspace->heap, .listener = listener}};
    const char *only = arguments_find(&workspace->settings, "dialect");
    Search search = {.workspace = workspace,
                     .heap = workspace->heap,
                     .result = &result,
                     .together = together,
                     .emit = arguments_find(&workspace->settings, "emit"),
                     .only = only ? dialect_named(slice_of(only)) : NULL,
                     .files = files_begin(workspace->heap, workspace->access),
                     .mods = {.workspace = workspace, .report = &result.faults}};
    search.files.is_batch = true;
    VECTOR_EACH (const char *const, path, &workspace->paths)
        add_path(&search, *path);
    VECTOR_EACH (const MapEntry, entry, &search.buckets.entries) {
        Bucket *bucket = entry->pointer;
        if (bucket->dialect)
            group_bucket(&search, bucket);
        else
            add_module(&search, bucket);
    }
    if (together)
        keep_candidates(&search);
    if (result.units.count == 0 && result.status == EXIT_FINE)
        refuse_path(&search, "no-scripts", workspace->paths.items[0],
                    "no script here is one that a game loads; 'modvm check --list' says why");
    files_end(&search.files);
    return result;
}

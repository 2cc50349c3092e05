/* Which files make one game: a binary file, a module of a qsp-project.json, the files of a .qproj, or a
 * folder's text files. */
#include "frontend/qsp/project/grouper.h"

#include "ir/base/stored/bytes.h"
#include "ir/base/text/path.h"

bool qsp_is_project_path(const char *path)
{
    return qsp_is_manifest_path(path) || qsp_is_outline_path(path);
}

static bool is_text_path(const char *path)
{
    return !qsp_is_binary_path(path) && !qsp_is_project_path(path);
}

Slice qsp_parent_key(Slice key)
{
    Slice folder = path_folder(key);
    return folder.length < key.length ? folder : SLICE("");
}

Slices qsp_module_sources(Heap *heap, Slice modules, Slice path)
{
    Slice wanted = path_key(heap, path);
    Slices sources = {0};
    Reader reader = {.data = modules};
    while (!sources.count && !reader.failed && reader_remaining(&reader)) {
        bool found = slice_equal(path_key(heap, read_slice(&reader)), wanted);
        for (uint32_t count = read_count(&reader); count; count--) {
            Slice source = read_slice(&reader);
            if (found)
                VECTOR_PUSH(heap, &sources, slice_copy(heap, source));
        }
    }
    return sources;
}

Slice qsp_write_surroundings(Heap *heap, QspSurroundings surroundings)
{
    Writer writer = {.heap = heap};
    write_byte(&writer, surroundings.has_companions);
    write_slice(&writer, surroundings.folder);
    write_slice(&writer, surroundings.modules);
    write_slice(&writer, surroundings.project);
    write_slice(&writer, surroundings.output);
    return buffer_slice(&writer.buffer);
}

QspSurroundings qsp_surroundings(const ProgramFiles *program)
{
    QspSurroundings surroundings = {0};
    if (!program->details.length) {
        surroundings.folder = path_folder(slice_of(program->files.items[0].path));
        return surroundings;
    }
    Reader reader = {.data = program->details};
    surroundings.has_companions = read_byte(&reader);
    surroundings.folder = read_slice(&reader);
    surroundings.modules = read_slice(&reader);
    surroundings.project = read_slice(&reader);
    surroundings.output = read_slice(&reader);
    return surroundings;
}

Indexes qsp_text_files_beneath(const Grouper *grouper, Slice folder_key)
{
    const MapEntry *entry = map_find(&grouper->beneath, folder_key);
    return entry ? *(const Indexes *)entry->pointer : (Indexes){0};
}

static void index_files(Grouper *grouper)
{
    for (uint32_t i = 0; i < grouper->grouping->files.count; i++) {
        const char *path = grouper->grouping->files.items[i].path;
        Slice key = path_key(grouper->heap, slice_of(path));
        map_add(grouper->heap, &grouper->files, key, NULL)->number = i;
        if (!is_text_path(path))
            continue;
        Slice stem = path_stem(key);
        Slice output =
            slice_format(grouper->heap, "%.*s.qsp", (int)(stem.bytes + stem.length - key.bytes), key.bytes);
        map_add(grouper->heap, &grouper->outputs, output, NULL);
        while (key.length) {
            key = qsp_parent_key(key);
            Indexes *beneath = MAP_OBJECT(grouper->heap, &grouper->beneath, key, Indexes);
            VECTOR_PUSH(grouper->heap, beneath, i);
        }
    }
}

/* A module in the making. */
typedef struct Module {
    Grouper *grouper;
    Slice folder; /* the project's */
    ProgramFiles program;
    Map members;
} Module;

static Slice resolve(const Module *module, Slice relative)
{
    Heap *heap = module->grouper->heap;
    return path_normal(heap, slice_of(path_join(heap, module->folder, relative)));
}

static void add_source(Module *module, Slice path)
{
    Grouper *grouper = module->grouper;
    Slice key = path_key(grouper->heap, path);
    bool added;
    map_add(grouper->heap, &module->members, key, &added);
    if (!added)
        return;
    const MapEntry *listed = map_find(&grouper->files, key);
    if (listed)
        grouper->taken[listed->number] = true;
    VECTOR_PUSH(grouper->heap, &module->program.files,
                listed ? grouper->grouping->files.items[listed->number] : (InputFile){.path = path.bytes});
}

static void add_folder(Module *module, Slice path)
{
    const Grouper *grouper = module->grouper;
    Indexes beneath = qsp_text_files_beneath(grouper, path_key(grouper->heap, path));
    VECTOR_EACH (const uint32_t, index, &beneath)
        add_source(module, slice_of(grouper->grouping->files.items[*index].path));
}

static ProgramFiles gather_module(Grouper *grouper, Slice folder, const QspListedModule *listed,
                                  uint32_t number)
{
    Module module = {.grouper = grouper, .folder = folder};
    Slice output = listed->output.length ? listed->output : slice_format(grouper->heap, "game%u.qsp", number);
    module.program.name = resolve(&module, output).bytes;
    if (listed->start.length)
        add_source(&module, resolve(&module, listed->start));
    VECTOR_EACH (const Slice, path, &listed->files)
        add_source(&module, resolve(&module, *path));
    VECTOR_EACH (const Slice, path, &listed->folders)
        add_folder(&module, resolve(&module, *path));
    if (listed->takes_all)
        add_folder(&module, folder);
    map_free(grouper->heap, &module.members);
    return module.program;
}

static Slice write_modules(Heap *heap, Slice root, const ProgramFiles *programs, uint32_t count)
{
    Writer writer = {.heap = heap};
    for (uint32_t i = 0; i < count; i++) {
        write_slice(&writer, path_relative(heap, root, slice_of(programs[i].name)));
        write_unsigned(&writer, programs[i].files.count);
        VECTOR_EACH (const InputFile, file, &programs[i].files)
            write_slice(&writer, path_relative(heap, root, slice_of(file->path)));
    }
    return buffer_slice(&writer.buffer);
}

/* How many bytes of folders all the modules' paths start with. */
static size_t shared_folder_length(const ProgramFiles *programs, uint32_t count)
{
    const char *first = programs[0].name;
    size_t length = strlen(first);
    for (uint32_t i = 0; i < count; i++)
        while (length && (first[length - 1] != '/' || strncmp(first, programs[i].name, length) != 0))
            length--;
    return length;
}

/* Tells the modules of each other. Only the one that starts the game is a candidate to run. */
static void introduce_modules(Grouper *grouper, ProgramFiles *programs, uint32_t count, Slice project,
                              Slice start)
{
    Heap *heap = grouper->heap;
    Slice modules = write_modules(heap, path_folder(project), programs, count);
    Slice start_key = path_key(heap, slice_of(path_join(heap, path_folder(project), start)));
    size_t shared = shared_folder_length(programs, count);
    uint32_t starter = 0;
    for (uint32_t i = 0; i < count; i++) {
        Slice name = slice_of(programs[i].name);
        Slice key = path_key(heap, name);
        map_add(heap, &grouper->outputs, key, NULL);
        if (slice_equal(key, start_key))
            starter = i;
        Slice output = slice_after(name, shared);
        if (slice_starts_with(output, SLICE("/")) || slice_find(output, SLICE("..")) ||
            slice_find(output, SLICE(":")))
            output = path_name(name);
        programs[i].details = qsp_write_surroundings(
            heap, (QspSurroundings){count > 1, path_folder(name), modules, project, output});
        programs[i].remark = "a module of a qsp-project.json";
    }
    for (uint32_t i = 0; i < count; i++)
        programs[i].check_only = grouper->grouping->together && i != starter;
    grouper->has_start = true;
}

void qsp_add_alone(Grouper *grouper, InputFile file)
{
    ProgramFiles program = {.name = file.path};
    VECTOR_PUSH(grouper->heap, &program.files, file);
    VECTOR_PUSH(grouper->heap, &grouper->grouping->programs, program);
}

static void group_project(Grouper *grouper, InputFile file)
{
    Grouping *grouping = grouper->grouping;
    Slice folder = path_folder(slice_of(file.path));
    QspManifest manifest = {0};
    File read;
    if (compilation_try_read(&grouper->scratch, file.path, &read) == FILE_READ)
        manifest = qsp_read_manifest(&grouper->scratch, read);
    uint32_t first = grouping->programs.count;
    for (uint32_t i = 0; i < manifest.modules.count; i++) {
        ProgramFiles program = gather_module(grouper, folder, &manifest.modules.items[i], i);
        if (program.files.count)
            VECTOR_PUSH(grouper->heap, &grouping->programs, program);
        else
            VECTOR_PUSH(grouper->heap, &grouping->passed_over,
                        (PassedFile){program.name, "none of this module's sources is among the files given"});
    }
    if (grouping->programs.count > first)
        introduce_modules(grouper, grouping->programs.items + first, grouping->programs.count - first,
                          slice_of(file.path), manifest.start);
    else
        qsp_add_alone(grouper, file);
    /* A faulty list is the one to run, so that its fault is told. */
    grouper->has_start |= manifest.modules.count == 0;
}

void qsp_report_project(Compilation *compilation, File file)
{
    Diagnostics *diagnostics = &compilation->diagnostics;
    if (qsp_is_outline_path(file.path)) {
        qsp_read_outline(compilation, file);
        if (!diagnostics->counts[SEVERITY_ERROR])
            diagnose(
                diagnostics, SEVERITY_ERROR, "qsp-project", compilation_file_position(compilation, file.path),
                "no location in this list has a .qsrc file here or in 'locations'; name a folder that holds "
                "the list and its sources, or the game itself");
        return;
    }
    QspManifest manifest = qsp_read_manifest(compilation, file);
    if (manifest.modules.count)
        diagnose(
            diagnostics, SEVERITY_ERROR, "qsp-project", manifest.position,
            "no module here has .qsps files among those given; name a folder that holds the project and all "
            "its sources");
}

Slice qsp_folder_key(const Grouper *grouper, const InputFile *file)
{
    return qsp_parent_key(path_key(grouper->heap, slice_of(file->path)));
}

static void group_binaries(Grouper *grouper)
{
    Grouping *grouping = grouper->grouping;
    Map neighbours = {0};
    VECTOR_EACH (const InputFile, file, &grouping->files)
        if (qsp_is_binary_path(file->path))
            map_add(grouper->heap, &neighbours, qsp_folder_key(grouper, file), NULL)->number++;
    VECTOR_EACH (const InputFile, file, &grouping->files) {
        if (!qsp_is_binary_path(file->path))
            continue;
        qsp_add_alone(grouper, *file);
        ProgramFiles *program = &VECTOR_LAST(&grouping->programs);
        QspSurroundings surroundings = {.folder = path_folder(slice_of(file->path))};
        surroundings.has_companions = map_find(&neighbours, qsp_folder_key(grouper, file))->number > 1;
        program->details = qsp_write_surroundings(grouper->heap, surroundings);
        if (map_find(&grouper->outputs, path_key(grouper->heap, slice_of(file->path)))) {
            program->check_only = true;
            program->remark = "built from text that is also here";
        }
    }
}

/* The outermost folder above the file that has loose text files of its own. */
static MapEntry *home_of(const Grouper *grouper, const Map *folders, const InputFile *file)
{
    Slice key = qsp_folder_key(grouper, file);
    MapEntry *home = map_find(folders, key);
    while (key.length && !file->named) {
        key = qsp_parent_key(key);
        MapEntry *above = map_find(folders, key);
        home = above ? above : home;
    }
    return home;
}

/* `home` holds 1 + the index of its program, or 0. */
static void add_loose(Grouper *grouper, MapEntry *home, const InputFile *file)
{
    Grouping *grouping = grouper->grouping;
    if (!home->number) {
        qsp_add_alone(grouper, *file);
        home->number = grouping->programs.count;
        VECTOR_LAST(&grouping->programs).check_only = grouping->together && grouper->has_start;
        return;
    }
    ProgramFiles *program = &grouping->programs.items[home->number - 1];
    VECTOR_PUSH(grouper->heap, &program->files, *file);
    Slice folder = path_folder(slice_of(program->files.items[0].path));
    if (program->files.count == 2)
        program->name = folder.length ? slice_copy(grouper->heap, folder).bytes : ".";
}

/* A folder's own files come before those of the folders in it, since the first location starts the game. */
static void group_loose_text(Grouper *grouper)
{
    Grouping *grouping = grouper->grouping;
    Map folders = {0};
    for (uint32_t i = 0; i < grouping->files.count; i++) {
        const InputFile *file = &grouping->files.items[i];
        grouper->taken[i] |= !is_text_path(file->path);
        if (!grouper->taken[i])
            map_add(grouper->heap, &folders, qsp_folder_key(grouper, file), NULL);
    }
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < grouping->files.count; i++) {
            const InputFile *file = &grouping->files.items[i];
            if (grouper->taken[i])
                continue;
            MapEntry *home = home_of(grouper, &folders, file);
            grouper->taken[i] = pass || slice_equal(home->key, qsp_folder_key(grouper, file));
            if (grouper->taken[i])
                add_loose(grouper, grouping->together && file->named ? folders.entries.items : home, file);
        }
    }
}

void qsp_group(Grouping *grouping)
{
    Grouper grouper = {.grouping = grouping, .heap = grouping->heap};
    grouper.scratch = compilation_scratch(
        &(Compilation){.heap = grouping->heap, .settings = grouping->settings, .reader = grouping->reader});
    grouper.taken = HEAP_ARRAY(grouping->heap, bool, grouping->files.count + 1);
    index_files(&grouper);
    VECTOR_EACH (const InputFile, file, &grouping->files)
        if (qsp_is_manifest_path(file->path))
            group_project(&grouper, *file);
    qsp_group_by_outlines(&grouper);
    group_loose_text(&grouper);
    group_binaries(&grouper);
}

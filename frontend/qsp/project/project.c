/* Which files make one game: a binary file, a module of a qsp-project.json, or a folder's text files. */
#include "frontend/qsp/qsp.h"

#include "ir/base/bytes.h"
#include "ir/base/path.h"
#include "ir/base/text.h"

typedef struct Grouper {
    Grouping *grouping;
    Heap *heap;
    bool *taken; /* in step with the files */
    Map files;   /* by path key, to its index */
    Map beneath; /* by folder key, to the Indexes of the text files at any depth in it */
    Map outputs; /* the keys of the files that some text is built as */
    bool has_start;
} Grouper;

bool qsp_is_project_path(const char *path)
{
    return slice_equal_caseless(path_name(slice_of(path)), SLICE("qsp-project.json"));
}

static bool is_text_path(const char *path)
{
    return !qsp_is_binary_path(path) && !qsp_is_project_path(path);
}

static Slice parent_key(Slice key)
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

static Slice write_surroundings(Heap *heap, QspSurroundings surroundings)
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
            key = parent_key(key);
            MapEntry *entry = map_add(grouper->heap, &grouper->beneath, key, NULL);
            if (!entry->pointer)
                entry->pointer = HEAP_NEW(grouper->heap, Indexes);
            VECTOR_PUSH(grouper->heap, (Indexes *)entry->pointer, i);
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

static Slice text_at(const YamlNode *map, const char *key)
{
    const YamlNode *node = yaml_tree_find(map, key);
    return node && node->kind == YAML_NODE_SCALAR ? node->text : (Slice){0};
}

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
    const MapEntry *entry = map_find(&grouper->beneath, path_key(grouper->heap, path));
    if (!entry)
        return;
    VECTOR_EACH (const uint32_t, index, (const Indexes *)entry->pointer)
        add_source(module, slice_of(grouper->grouping->files.items[*index].path));
}

static void add_listed(Module *module, const YamlNode *list, void (*add)(Module *, Slice))
{
    for (uint32_t i = 0; list && i < list->children.count; i++) {
        Slice path = text_at(list->children.items[i], "path");
        if (path.length)
            add(module, resolve(module, path));
    }
}

static ProgramFiles gather_module(Grouper *grouper, Slice folder, const YamlNode *node, uint32_t number)
{
    Module module = {.grouper = grouper, .folder = folder};
    Slice output = text_at(node, "module");
    module.program.name =
        resolve(&module, output.length ? output : slice_format(grouper->heap, "game%u.qsp", number)).bytes;
    Slice start = text_at(node, "start_qsploc_file");
    if (start.length)
        add_source(&module, resolve(&module, start));
    const YamlNode *files = yaml_tree_find(node, "files");
    const YamlNode *folders = yaml_tree_find(node, "folders");
    add_listed(&module, files, add_source);
    add_listed(&module, folders, add_folder);
    if (!files && !folders)
        add_folder(&module, folder);
    map_free(grouper->heap, &module.members);
    return module.program;
}

static const YamlNode *read_project(Grouper *grouper, const char *path)
{
    File file;
    FileReader reader = grouper->grouping->reader;
    if (reader.read(reader.context, grouper->heap, path, &file) != FILE_READ)
        return NULL;
    const char *encoding = text_take_mark(&file.bytes);
    Buffer text = {0};
    if (text_convert(grouper->heap, &text, file.bytes, encoding, NULL) != file.bytes.length)
        return NULL;
    text.count -= slice_ends_with(buffer_slice(&text), SLICE("\x1A"));
    Sources sources = {0};
    Diagnostics ignored = {.heap = grouper->heap};
    return yaml_tree_parse(grouper->heap,
                           sources_add(grouper->heap, &sources, path, NULL, buffer_slice(&text)), &ignored);
}

static Slice write_modules(Heap *heap, const ProgramFiles *programs, uint32_t count)
{
    Writer writer = {.heap = heap};
    for (uint32_t i = 0; i < count; i++) {
        write_slice(&writer, slice_of(programs[i].name));
        write_unsigned(&writer, programs[i].files.count);
        VECTOR_EACH (const InputFile, file, &programs[i].files)
            write_slice(&writer, slice_of(file->path));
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
    Slice modules = write_modules(heap, programs, count);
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
        programs[i].details = write_surroundings(
            heap, (QspSurroundings){count > 1, path_folder(name), modules, project, output});
        programs[i].remark = "a module of a qsp-project.json";
    }
    for (uint32_t i = 0; i < count; i++)
        programs[i].check_only = grouper->grouping->together && i != starter;
    grouper->has_start = true;
}

static void add_alone(Grouper *grouper, InputFile file)
{
    ProgramFiles program = {.name = file.path};
    VECTOR_PUSH(grouper->heap, &program.files, file);
    VECTOR_PUSH(grouper->heap, &grouper->grouping->programs, program);
}

static void group_project(Grouper *grouper, InputFile file)
{
    enum {
        MOST_MODULES = 256
    };
    Grouping *grouping = grouper->grouping;
    Slice folder = path_folder(slice_of(file.path));
    const YamlNode *root = read_project(grouper, file.path);
    const YamlNode *list = yaml_tree_find(root, "project");
    uint32_t first = grouping->programs.count;
    bool usable = list && list->kind == YAML_NODE_LIST && list->children.count <= MOST_MODULES;

    for (uint32_t i = 0; usable && i < list->children.count; i++) {
        ProgramFiles program = gather_module(grouper, folder, list->children.items[i], i);
        if (program.files.count)
            VECTOR_PUSH(grouper->heap, &grouping->programs, program);
        else
            VECTOR_PUSH(grouper->heap, &grouping->passed_over,
                        (PassedFile){program.name, "none of this module's sources is among the files given"});
    }
    if (grouping->programs.count > first)
        introduce_modules(grouper, grouping->programs.items + first, grouping->programs.count - first,
                          slice_of(file.path), text_at(root, "start"));
    else
        add_alone(grouper, file);
}

void qsp_report_project(Compilation *compilation, File file)
{
    const YamlNode *root = compilation_add_yaml(compilation, file);
    if (!root)
        return;
    const YamlNode *list = yaml_tree_find(root, "project");
    if (list && list->kind == YAML_NODE_LIST && list->children.count)
        diagnose(&compilation->diagnostics, SEVERITY_ERROR, "qsp-project", list->position,
                 "no module here has .qsps files among those given, or there are over 256 modules; "
                 "name a folder that holds the project and all its sources");
    else
        diagnose(&compilation->diagnostics, SEVERITY_ERROR, "qsp-project", root->position,
                 "a project needs a list \"project\" of modules, each with its \"files\" or \"folders\"");
}

static Slice folder_key(const Grouper *grouper, const InputFile *file)
{
    return parent_key(path_key(grouper->heap, slice_of(file->path)));
}

static void group_binaries(Grouper *grouper)
{
    Grouping *grouping = grouper->grouping;
    Map neighbours = {0};
    VECTOR_EACH (const InputFile, file, &grouping->files)
        if (qsp_is_binary_path(file->path))
            map_add(grouper->heap, &neighbours, folder_key(grouper, file), NULL)->number++;
    VECTOR_EACH (const InputFile, file, &grouping->files) {
        if (!qsp_is_binary_path(file->path))
            continue;
        add_alone(grouper, *file);
        ProgramFiles *program = &VECTOR_LAST(&grouping->programs);
        QspSurroundings surroundings = {.folder = path_folder(slice_of(file->path))};
        surroundings.has_companions = map_find(&neighbours, folder_key(grouper, file))->number > 1;
        program->details = write_surroundings(grouper->heap, surroundings);
        if (map_find(&grouper->outputs, path_key(grouper->heap, slice_of(file->path)))) {
            program->check_only = true;
            program->remark = "built from text that is also here";
        }
    }
}

/* The outermost folder above the file that has loose text files of its own. */
static MapEntry *home_of(const Grouper *grouper, const Map *folders, const InputFile *file)
{
    Slice key = folder_key(grouper, file);
    MapEntry *home = map_find(folders, key);
    while (key.length && !file->named) {
        key = parent_key(key);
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
        add_alone(grouper, *file);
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
            map_add(grouper->heap, &folders, folder_key(grouper, file), NULL);
    }
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < grouping->files.count; i++) {
            const InputFile *file = &grouping->files.items[i];
            if (grouper->taken[i])
                continue;
            MapEntry *home = home_of(grouper, &folders, file);
            grouper->taken[i] = pass || slice_equal(home->key, folder_key(grouper, file));
            if (grouper->taken[i])
                add_loose(grouper, grouping->together && file->named ? folders.entries.items : home, file);
        }
    }
}

void qsp_group(Grouping *grouping)
{
    Grouper grouper = {.grouping = grouping, .heap = grouping->heap};
    grouper.taken = HEAP_ARRAY(grouping->heap, bool, grouping->files.count + 1);
    index_files(&grouper);
    VECTOR_EACH (const InputFile, file, &grouping->files)
        if (qsp_is_project_path(file->path))
            group_project(&grouper, *file);
    group_loose_text(&grouper);
    group_binaries(&grouper);
}

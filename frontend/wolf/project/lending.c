/* Each paste in a folder is a program of its own, with the folder's databases. Checking one needs only their
 * names, so those are read once for all. The first paste reads the files themselves, and reports their
 * faults. */
#include "frontend/wolf/project/project.h"

#include "ir/base/stored/bytes.h"

enum {
    MOST_LENT_BYTES = 1 << 26 /* of a packed file; each paste reads a larger one, under the user's limit */
};

/* A mod's settings may give a file an encoding that the grouping did not know of. */
static Slice encodings_of(const Compilation *compilation)
{
    Buffer list = {0};
    VECTOR_EACH (const InputFile, file, &compilation->program->files) {
        const char *encoding = compilation_encoding(compilation, file->path);
        if (wolf_is_database_file(file->path))
            buffer_format(compilation->heap, &list, "%s\n", encoding ? encoding : "");
    }
    return buffer_slice(&list);
}

static void drop_cells(WolfDatabase *database)
{
    VECTOR_EACH (WolfType, type, &database->types) {
        int32_t naming_field = wolf_naming_field(type);
        VECTOR_EACH (WolfField, field, &type->fields) {
            field->numbers.count = 0;
            field->texts.count = field - type->fields.items == naming_field ? field->texts.count : 0;
        }
        while (type->row_names.count && !VECTOR_LAST(&type->row_names).length)
            type->row_names.count--;
    }
}

Slice wolf_lend_databases(Grouping *grouping, const ProgramFiles *program)
{
    Heap *heap = heap_create_child(grouping->heap);
    ProgramFiles databases = {.name = program->name};
    VECTOR_EACH (const InputFile, file, &program->files)
        if (wolf_is_database_file(file->path) && file->library)
            VECTOR_PUSH(heap, &databases.files, *file);
    Compilation compilation = {.heap = heap,
                               .module = ir_module_create(heap, wolf_frontend.name),
                               .diagnostics.heap = heap,
                               .settings = grouping->settings,
                               .limits.file_size = MOST_LENT_BYTES,
                               .reader = grouping->reader,
                               .program = &databases,
                               .encoding = settings_find(grouping->settings, "encoding")};
    WolfProject project;
    wolf_project_start(&project, &compilation);
    wolf_read_files(&project);
    Writer details = {.heap = grouping->heap};
    if (databases.files.count && !project.bodies.count && !compilation.diagnostics.counts[SEVERITY_ERROR]) {
        wolf_infer_schema(&project);
        for (int32_t database = 0; database < WOLF_DATABASE_COUNT; database++)
            drop_cells(&project.game.databases[database]);
        write_slice(&details, encodings_of(&compilation));
        write_slice(&details, wolf_game_write(heap, &project.game));
    }
    heap_destroy(heap);
    return buffer_slice(&details.buffer);
}

void wolf_borrow_databases(WolfProject *project)
{
    const Compilation *compilation = project->compilation;
    Reader details = {.data = compilation->program->details};
    WolfGame game = {0};
    project->has_borrowed = details.data.length && compilation->check_only && !compilation->index &&
                            slice_equal(read_slice(&details), encodings_of(compilation)) &&
                            wolf_game_read(project->heap, read_slice(&details), &game);
    if (project->has_borrowed)
        memcpy(project->game.databases, game.databases, sizeof game.databases);
}

/* From the programs that were found to one that is linked. */
#include "runtime/core/objects.h"
#include "runtime/workspace/discover.h"

typedef struct Loading {
    const char *const *paths;
    uint32_t count;
    Access *access;
    const UnitList *units;
    ModvmProgram **program;
} Loading;

/* A unit's settings end with the host's. Units of one mod share its very strings, so addresses tell a setting
 * that came before. */
static Arguments settings_of_mods(const Host *host, Heap *scratch, const UnitList *units)
{
    Arguments settings = {0};
    Map seen = {0};
    VECTOR_EACH (const Unit, unit, units) {
        for (uint32_t i = 0; i < unit->settings->count - host->settings.count; i++) {
            const ModvmSetting *own = &unit->settings->items[i];
            if (!map_add(scratch, &seen, MAP_KEY(*own), NULL)->number++)
                arguments_add(host->heap, &settings, text_copy(host->heap, own->name),
                              text_copy(host->heap, own->value));
        }
    }
    return settings;
}

static ModvmStatus link_units(Host *host, void *context)
{
    const Loading *loading = context;
    Host compiling = *host;
    Heap *scratch = compiling.heap = heap_create_child(host->heap);
    Files files = files_begin(scratch, loading->access);
    files.is_batch = true;
    ModvmModule module = {.heap = host->heap};
    ToolsCompile job = {
        .units = loading->units->items, .count = loading->units->count, .disk = files_reader(&files)};
    ModvmStatus status = compile_units(&compiling, &job, &module);
    if (status != MODVM_OK)
        return status;
    files_end(&files);
    Surroundings surroundings = {settings_of_mods(host, scratch, loading->units),
                                 files_shared_reader(loading->access)};
    host_surround(host, &surroundings);
    status = link_program(host, &module.images, loading->program);
    if (status == MODVM_OK)
        (*loading->program)->surroundings = surroundings;
    heap_destroy(scratch);
    return status;
}

ModvmStatus workspace_link(const Workspace *workspace, const UnitList *units, const ModvmHost *host,
                           ModvmProgram **program)
{
    return host_run(host, HOST_COMPILES, link_units,
                    &(Loading){.access = workspace->access, .units = units, .program = program});
}

static ModvmStatus load_paths(Host *host, void *context)
{
    Loading *loading = context;
    Workspace workspace = {.heap = heap_create_child(host->heap), .access = access_new(host->heap, NULL)};
    workspace.access->size_limit = host->limits.file_size;
    for (const Setting *setting = host->settings.items; setting < host->settings.items + host->settings.count;
         setting++) {
        arguments_add(workspace.heap, &workspace.settings, setting->name, setting->value);
        if (option_names_path(option_named(setting->name)) && !access_allow(workspace.access, setting->value))
            return host_refuse(&host->callbacks, MODVM_NOT_FOUND, "file-missing", setting->value,
                               "the setting '%s' names no file or folder", setting->name);
    }
    for (uint32_t i = 0; i < loading->count; i++)
        workspace_add_path(&workspace, slice_of(loading->paths[i]));
    Discovery discovery = discover(&workspace, true, &host->callbacks);
    if (discovery.status != EXIT_FINE)
        return discovery.status == EXIT_FAULT ? MODVM_FAILED : MODVM_NOT_FOUND;
    loading->access = workspace.access;
    loading->units = &discovery.units;
    ModvmStatus status = link_units(host, loading);
    heap_destroy(workspace.heap);
    access_forget_listings(workspace.access);
    return status;
}

ModvmStatus modvm_load(const ModvmHost *host, const char *const *paths, uint32_t count,
                       ModvmProgram **program)
{
    *program = NULL;
    for (uint32_t i = 0; i < count || i == 0; i++)
        if (i == count || !paths[i])
            return host_refuse(host, MODVM_MISUSE, "usage", NULL, "there is no path to load");
    return host_run(host, HOST_COMPILES, load_paths,
                    &(Loading){.paths = paths, .count = count, .program = program});
}

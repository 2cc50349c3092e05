#include "runtime/workspace/load.h"

ModvmStatus unit_compile(const Unit *unit, Host *host, ToolsCompile job, ModvmModule **module)
{
    host_set_settings(host, &unit->setup->settings);
    host->silenced = &unit->setup->silenced;
    if (unit->dialect) {
        job.dialect = unit->dialect;
        job.program = &unit->program;
        return tools_compile(&host->library, &job, module);
    }
    ModvmModule *loaded = NULL;
    ModvmStatus status =
        modvm_module_load(&host->library, &(ModvmScript){.path = unit->program.name}, &loaded);
    if (module)
        *module = loaded;
    else if (loaded)
        modvm_module_free(loaded);
    return status;
}

void modules_free(Modules *modules)
{
    while (modules->list.count)
        modvm_module_free((ModvmModule *)VECTOR_POP(&modules->list));
}

/* Each unit has its own settings, less the one named `without`, and then `more`. */
static Modules compile_each(Heap *heap, const Unit *units, uint32_t count, Host *host, const char *without,
                            const Arguments *more)
{
    Modules modules = {0};
    for (uint32_t i = 0; i < count; i++) {
        Unit unit = units[i];
        Setup *setup = heap_copy(heap, &(Setup){.silenced = unit.setup->silenced}, sizeof *setup);
        VECTOR_EACH (const ModvmSetting, setting, &unit.setup->settings)
            if (!text_equal(setting->name, without))
                VECTOR_PUSH(heap, &setup->settings, *setting);
        arguments_append(heap, &setup->settings, more);
        unit.setup = setup;
        ModvmModule *module = NULL;
        ModvmStatus status = unit_compile(&unit, host, (ToolsCompile){0}, &module);
        modules.status = modules.status == MODVM_OK ? status : modules.status;
        if (module)
            VECTOR_PUSH(heap, &modules.list, module);
    }
    return modules;
}

typedef struct Bindings {
    Heap *heap;
    Arguments settings;
} Bindings;

static void bind_routine(void *user, const char *name)
{
    Bindings *bindings = user;
    arguments_add(bindings->heap, &bindings->settings, "bind", text_copy(bindings->heap, name));
}

/* A link between routines changes how its first is compiled, and only compiled scripts can tell it from a
 * link between variables. So scripts with links are compiled once in silence, to find out. */
static Arguments find_linked_routines(Heap *heap, const Unit *units, uint32_t count, const Host *host)
{
    Bindings bindings = {.heap = heap};
    Arguments links = {0};
    for (uint32_t i = 0; i < count; i++)
        VECTOR_EACH (const ModvmSetting, setting, &units[i].setup->settings)
            if (text_equal(setting->name, "link") && (i == 0 || units[i].setup != units[i - 1].setup))
                VECTOR_PUSH(heap, &links, *setting);
    if (links.count == 0)
        return bindings.settings;
    Host silent;
    host_begin(&silent, host->files, &links, &(Report){.heap = heap});
    Modules modules = compile_each(heap, units, count, &silent, "strict", &(Arguments){0});
    host_set_settings(&silent, &links);
    if (modules.status == MODVM_OK)
        tools_unbound_links(&silent.library, modules.list.items, modules.list.count, bind_routine, &bindings);
    modules_free(&modules);
    return bindings.settings;
}

Modules units_compile(Heap *heap, const Unit *units, uint32_t count, Host *host)
{
    Arguments bindings = find_linked_routines(heap, units, count, host);
    return compile_each(heap, units, count, host, "", &bindings);
}

/* Units of one mod share its very strings, so addresses tell a setting that came before. */
static void merge_setup(const Invocation *invocation, const Setup *setup, Map *seen, Setup *merged)
{
    for (uint32_t i = 0; i < setup->settings.count - invocation->settings.count; i++) {
        bool is_new;
        map_add(invocation->heap, seen, MAP_KEY(setup->settings.items[i]), &is_new);
        if (is_new)
            VECTOR_PUSH(invocation->heap, &merged->settings, setup->settings.items[i]);
    }
    VECTOR_EACH (const MapEntry, code, &setup->silenced.entries)
        map_add(invocation->heap, &merged->silenced, code->key, NULL);
}

static void compile_and_link(const Invocation *invocation, const UnitList *units, Host *host, Loaded *loaded)
{
    Modules modules = units_compile(invocation->heap, units->items, units->count, host);
    Map seen = {0};
    VECTOR_EACH (const Unit, unit, units)
        merge_setup(invocation, unit->setup, &seen, &loaded->setup);
    arguments_append(invocation->heap, &loaded->setup.settings, &invocation->settings);
    host_set_settings(host, &loaded->setup.settings);
    host->silenced = &loaded->setup.silenced;
    if (modules.status == MODVM_OK)
        modules.status = modvm_link(&host->library, (ModvmModule *const *)modules.list.items,
                                    modules.list.count, &loaded->program);
    loaded->status = exit_status_of(modules.status);
    modules_free(&modules);
}

Loaded load_program(const Invocation *invocation, Report *report)
{
    Discovery discovery = discover(invocation, true);
    if (!report)
        report_print(&discovery.faults);
    else
        VECTOR_EACH (const Message, message, &discovery.faults.messages)
            VECTOR_PUSH(report->heap, &report->messages, *message);
    Loaded loaded = {.units = discovery.units, .status = discovery.status};
    if (loaded.status != EXIT_FINE)
        return loaded;
    Files files = files_begin(invocation->access, invocation->limits.file_size);
    Host host;
    host_begin(&host, &files, &invocation->settings, report);
    compile_and_link(invocation, &discovery.units, &host, &loaded);
    files_end(&files);
    return loaded;
}

void unload_program(Loaded *loaded)
{
    if (loaded->program)
        modvm_program_free(loaded->program);
    loaded->program = NULL;
}

#include "runtime/cli/load.h"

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
    VECTOR(ModvmModule *) modules = {0};
    Map seen = {0};
    VECTOR_EACH (const Unit, unit, units) {
        ModvmModule *module = NULL;
        loaded->status =
            worse(loaded->status, exit_status_of(unit_compile(unit, host, (ToolsCompile){0}, &module)));
        if (module)
            VECTOR_PUSH(invocation->heap, &modules, module);
        merge_setup(invocation, unit->setup, &seen, &loaded->setup);
    }
    arguments_append(invocation->heap, &loaded->setup.settings, &invocation->settings);
    host_set_settings(host, &loaded->setup.settings);
    host->silenced = &loaded->setup.silenced;
    if (loaded->status == EXIT_FINE)
        loaded->status = exit_status_of(modvm_link(&host->library, (const ModvmModule *const *)modules.items,
                                                   modules.count, &loaded->program));
    VECTOR_EACH (ModvmModule *, module, &modules)
        modvm_module_free(*module);
}

Loaded load_program(const Invocation *invocation, Report *report)
{
    Discovery discovery = discover(invocation, true);
    if (!report)
        report_print(&discovery.faults);
    else
        VECTOR_EACH (const Message, message, &discovery.faults.messages)
            VECTOR_PUSH(report->heap, &report->messages, *message);
    Loaded loaded = {.status = discovery.status};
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

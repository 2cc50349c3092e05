/* From scripts to modules. */
#include "frontend/common/index.h"
#include "ir/code/image.h"
#include "ir/code/verify.h"
#include "runtime/core/build/fingerprint.h"
#include "runtime/core/objects.h"

enum {
    HEAD_SIZE = 512
};

static bool has_ending(const Frontend *frontend, const char *path)
{
    for (const char *const *ending = frontend->endings; *ending; ending++)
        if (slice_ends_with_caseless(slice_of(path), slice_of(*ending)))
            return true;
    return false;
}

const Dialect *dialect_named(Slice name)
{
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        if (slice_equal_caseless(name, slice_of((*dialect)->frontend->name)))
            return *dialect;
    return NULL;
}

ToolsDialect tools_describe(const Dialect *dialect)
{
    ToolsDialect about = dialect->about;
    about.name = dialect->frontend->name;
    about.options = dialect->frontend->options;
    return about;
}

bool tools_may_be_script(const char *path)
{
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        if (has_ending((*dialect)->frontend, path))
            return true;
    return false;
}

const Dialect *tools_classify(const char *path, Slice head)
{
    head.length = head.length < HEAD_SIZE ? head.length : HEAD_SIZE;
    for (const Dialect *const *dialect = dialects; *dialect; dialect++) {
        const Frontend *frontend = (*dialect)->frontend;
        if (has_ending(frontend, path) && (!frontend->claims || frontend->claims(path, head)))
            return *dialect;
    }
    return NULL;
}

bool tools_stops_reading(const char *code)
{
    static const char *const families[] = {"file", "text", "yaml", "limit", "merge"};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (slice_equal((Slice){code, strcspn(code, "-")}, slice_of(families[i])))
            return true;
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        if (text_is_among(code, (*dialect)->frontend->stopping_codes))
            return true;
    return false;
}

void compile_group(Host *host, const Dialect *dialect, Grouping *grouping)
{
    grouping->settings = host->settings;
    grouping->reader = host_reader(host);
    if (dialect->frontend->group) {
        dialect->frontend->group(grouping);
    } else if (grouping->files.count) {
        ProgramFiles all = {.name = grouping->files.items[0].path};
        VECTOR_EACH (const InputFile, file, &grouping->files)
            VECTOR_PUSH(grouping->heap, &all.files, *file);
        VECTOR_PUSH(grouping->heap, &grouping->programs, all);
    }
}

static void apply_settings(Compilation *compilation, const Dialect *dialect)
{
    const Frontend *frontend = dialect->frontend;
    Settings settings = compilation->settings;
    const char *engine = frontend_named_engine(frontend, settings);
    compilation->engine_given = engine != NULL;
    compilation->engine = engine || !frontend->engines ? engine : frontend->engines[0];
    const char *value = settings_find(settings, "emit");
    if (value && frontend->emits && strcmp(value, frontend->emits) == 0)
        compilation->emit = frontend->emits;
    for (uint32_t cursor = 0; (value = settings_next(settings, "bind", &cursor));) {
        Slice name = slice_of(value);
        if (take_dialect(&name) == dialect)
            VECTOR_PUSH(compilation->heap, &compilation->foreign, name);
    }
}

static void record_sections(const Compilation *compilation)
{
    IrModule *module = compilation->module;
    if (compilation->engine)
        ir_set_section(module, SECTION_ENGINE, slice_of(compilation->engine));
    if (compilation->encoding)
        ir_set_section(module, SECTION_ENCODING, slice_of(compilation->encoding));
    Buffer foreign = {0};
    VECTOR_EACH (const Slice, name, &compilation->foreign)
        buffer_format(compilation->heap, &foreign, "%s\n", name->bytes);
    if (foreign.count)
        ir_set_section(module, SECTION_FOREIGN, buffer_slice(&foreign));
}

static void give_index(const ToolsCompile *job, const Compilation *compilation)
{
    Buffer listing = {0};
    index_finish(compilation->index);
    index_print(compilation->heap, &listing, compilation->index, &compilation->module->sources);
    job->indexed(job->user, buffer_slice(&listing));
}

/* Adds an image to `module`, unless that is NULL or there was an error. */
static ModvmStatus compile_program(Host *host, const ToolsCompile *job, const Unit *unit, ModvmModule *module)
{
    Compilation *compilation = host_begin_compilation(host, host->heap, unit->dialect);
    compilation->program = &unit->program;
    compilation->is_own_output = job->is_own_output;
    Index index = {.heap = compilation->heap};
    compilation->index = job->indexed ? &index : NULL;
    apply_settings(compilation, unit->dialect);
    compilation->check_only = !module && !compilation->emit;
    compilation->emit_only = !module && compilation->emit;
    compilation->module->names_locals = settings_find(host->settings, "observe") != NULL;
    Fingerprinting fingerprinting;
    if (module)
        fingerprint_begin(&fingerprinting, compilation);
    unit->dialect->frontend->compile(compilation);
    if (job->indexed)
        give_index(job, compilation);
    compilation_check_replaced(compilation, unit->dialect->frontend);

    uint32_t errors = host_report_compilation(host, compilation, settings_find(host->settings, "strict"));
    bool usable = !compilation->diagnostics.counts[SEVERITY_ERROR] &&
                  (!errors || settings_find(host->settings, "keep-going"));
    const char *fault = usable && module ? ir_verify(compilation->module) : NULL;
    if (fault) {
        host_refuse(&host->callbacks, MODVM_FAILED, "bad-module", unit->program.name,
                    "this cannot be compiled: %s", fault);
    } else if (usable && module) {
        record_sections(compilation);
        import_for_parts(compilation->module, unit->dialect);
        fingerprint_end(&fingerprinting, unit->dialect->frontend);
        VECTOR_PUSH(module->heap, &module->images, ir_write_image(module->heap, compilation->module));
    }
    for (uint32_t i = 0; usable && job->emitted && i < compilation->emitted.count; i++)
        job->emitted(job->user, &compilation->emitted.items[i]);
    heap_destroy(compilation->heap);
    return errors || fault ? MODVM_FAILED : MODVM_OK;
}

/* Each unit has its own settings, and then `more`. */
static ModvmStatus compile_each(const Host *host, const ToolsCompile *job, const Arguments *more,
                                ModvmModule *module)
{
    ModvmStatus status = MODVM_OK;
    bool is_whole = true;
    ModvmModule unwanted = {.heap = host->heap};
    for (const Unit *unit = job->units; unit < job->units + job->count; unit++) {
        Host own = *host;
        own.disk = job->disk;
        own.settings.count = 0;
        host_add_settings(&own, unit->settings->items, unit->settings->count);
        host_add_settings(&own, more->items, more->count);
        uint32_t before = module ? module->images.count : 0;
        ModvmStatus outcome = unit->dialect ? compile_program(&own, job, unit, module)
                                            : module_read(&own, &(ModvmScript){.path = unit->program.name},
                                                          module ? module : &unwanted);
        status = status == MODVM_OK ? outcome : status;
        is_whole &= module && module->images.count > before && (unit->dialect || outcome == MODVM_OK);
    }
    if (module && !is_whole)
        module->images.count = 0;
    return status;
}

/* A link between routines changes how its first is compiled, and only compiled scripts can tell it from a
 * link between variables. So scripts with links are compiled once in silence, to find out. */
static Arguments bind_linked_routines(const Host *host, const ToolsCompile *job)
{
    Arguments links = {0};
    Map seen = {0};
    for (const Unit *unit = job->units; unit < job->units + job->count; unit++)
        VECTOR_EACH (const ModvmSetting, setting, unit->settings)
            if (text_equal(setting->name, "link") &&
                !map_add(host->heap, &seen, slice_of(setting->value), NULL)->number++)
                VECTOR_PUSH(host->heap, &links, *setting);
    if (links.count == 0)
        return links;
    Host trial = *host;
    trial.heap = heap_create_child(host->heap);
    trial.callbacks.report = NULL;
    trial.settings.count = 0;
    ModvmModule module = {.heap = trial.heap};
    compile_each(&trial, job, &(Arguments){&(ModvmSetting){"keep-going", ""}, 1, 1}, &module);
    host_add_settings(&trial, links.items, links.count);
    Slices names = {0};
    if (module.images.count)
        find_unbound_links(&trial, &module.images, &names);
    Arguments bindings = {0};
    VECTOR_EACH (const Slice, name, &names)
        VECTOR_PUSH(host->heap, &bindings, (ModvmSetting){"bind", text_copy(host->heap, name->bytes)});
    heap_destroy(trial.heap);
    return bindings;
}

ModvmStatus compile_units(Host *host, const ToolsCompile *job, ModvmModule *module)
{
    Arguments bindings = module ? bind_linked_routines(host, job) : (Arguments){0};
    return compile_each(host, job, &bindings, module);
}

typedef struct Compiling {
    const ToolsCompile *job;
    ModvmModule **module;
    ModvmStatus status;
} Compiling;

static ModvmStatus compile_job(Host *host, void *context)
{
    Compiling *work = context;
    ModvmModule module = {.heap = host->heap};
    work->status = compile_units(host, work->job, work->module ? &module : NULL);
    if (work->module && module.images.count) {
        *work->module = heap_copy(host->heap, &module, sizeof module);
        host_keep_heap(host);
    }
    return MODVM_OK;
}

ModvmStatus tools_compile(const ModvmHost *host, const ToolsCompile *job, ModvmModule **module)
{
    Compiling work = {job, module, MODVM_OK};
    if (module)
        *module = NULL;
    ModvmStatus status = host_run(host, HOST_COMPILES, compile_job, &work);
    return status == MODVM_OK ? work.status : status;
}

typedef struct Scripts {
    const ModvmScript *scripts;
    uint32_t count;
    ModvmModule **module;
    const Dialect **dialects; /* in step with the scripts */
} Scripts;

static ModvmStatus classify_scripts(Host *host, Scripts *work)
{
    const char *forced = settings_find(host->settings, "dialect");
    work->dialects = HEAP_ARRAY(host->heap, const Dialect *, work->count);
    for (uint32_t i = 0; i < work->count; i++) {
        const ModvmScript *script = &work->scripts[i];
        if (!script->path)
            return host_refuse(&host->callbacks, MODVM_MISUSE, "usage", NULL, "a script needs a path");
        File file;
        ModvmStatus status = host_read(host, script, &file);
        if (status != MODVM_OK)
            return status;
        work->dialects[i] =
            forced ? dialect_named(slice_of(forced)) : tools_classify(script->path, file.bytes);
        if (!script->bytes)
            heap_free(host->heap, (void *)file.bytes.bytes, file.bytes.length + 1);
        if (!work->dialects[i])
            return host_refuse(&host->callbacks, MODVM_MISUSE, "usage", script->path,
                               "this is not a script of any dialect; name one with the setting 'dialect'");
    }
    return MODVM_OK;
}

/* Groups the script at `first` with the later ones of its dialect, and strikes them off. */
static void add_units(Host *host, Scripts *work, uint32_t first, const Arguments *settings, UnitList *units)
{
    const Dialect *dialect = work->dialects[first];
    Grouping grouping = {.heap = host->heap, .together = true};
    for (uint32_t i = first; i < work->count; i++) {
        if (work->dialects[i] == dialect) {
            VECTOR_PUSH(host->heap, &grouping.files,
                        (InputFile){.path = work->scripts[i].path, .named = true});
            work->dialects[i] = NULL;
        }
    }
    compile_group(host, dialect, &grouping);
    VECTOR_EACH (const ProgramFiles, program, &grouping.programs)
        if (!program->check_only)
            VECTOR_PUSH(host->heap, units, (Unit){dialect, *program, settings});
}

static ModvmStatus compile_scripts(Host *host, void *context)
{
    Scripts *work = context;
    host->scripts = work->scripts;
    host->script_count = work->count;
    Host grouping = *host;
    grouping.heap = heap_create_child(host->heap);
    const Arguments settings = {(ModvmSetting *)host->callbacks.settings, host->callbacks.setting_count, 0};
    UnitList units = {0};
    ModvmStatus status = classify_scripts(&grouping, work);
    for (uint32_t i = 0; status == MODVM_OK && i < work->count; i++)
        if (work->dialects[i])
            add_units(&grouping, work, i, &settings, &units);
    ModvmModule module = {.heap = host->heap};
    if (status == MODVM_OK && units.count)
        status = compile_units(host, &(ToolsCompile){.units = units.items, .count = units.count}, &module);
    heap_destroy(grouping.heap);
    if (status == MODVM_OK) {
        *work->module = heap_copy(host->heap, &module, sizeof module);
        host_keep_heap(host);
    }
    return status;
}

ModvmStatus modvm_compile(const ModvmHost *host, const ModvmScript *scripts, uint32_t count,
                          ModvmModule **module)
{
    *module = NULL;
    if (count == 0)
        return host_refuse(host, MODVM_MISUSE, "usage", NULL, "there are no scripts to compile");
    return host_run(host, HOST_COMPILES, compile_scripts,
                    &(Scripts){.scripts = scripts, .count = count, .module = module});
}

/* From scripts to modules. */
#include "ir/code/image.h"
#include "ir/code/verify.h"
#include "runtime/core/fingerprint.h"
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
        for (const char *const *own = (*dialect)->frontend->stopping_codes; own && *own; own++)
            if (strcmp(*own, code) == 0)
                return true;
    return false;
}

void tools_group(const ModvmHost *host, const Dialect *dialect, Grouping *grouping)
{
    Host inner = {.callbacks = *host, .heap = grouping->heap};
    tools_check_settings(host, &inner.limits);
    Setting *settings = HEAP_ARRAY(grouping->heap, Setting, host->setting_count + 1);
    for (uint32_t i = 0; i < host->setting_count; i++)
        settings[i] = (Setting){host->settings[i].name, host->settings[i].value};
    grouping->settings = (Settings){settings, host->setting_count};
    grouping->reader = host_reader(&inner);
    dialect->frontend->group(grouping);
    grouping->reader = (FileReader){0};
}

const char *frontend_engine(const Frontend *frontend, Slice name)
{
    for (const char *const *engine = frontend->engines; engine && *engine; engine++)
        if (slice_equal_caseless(slice_of(*engine), name))
            return *engine;
    return NULL;
}

static void apply_settings(Compilation *compilation, const Dialect *dialect)
{
    const Frontend *frontend = dialect->frontend;
    Settings settings = compilation->settings;
    const char *value;
    compilation->engine = frontend->engines ? frontend->engines[0] : NULL;
    for (uint32_t cursor = 0; (value = settings_next(settings, "engine", &cursor));) {
        const char *engine = frontend_engine(frontend, slice_of(value));
        compilation->engine = engine ? engine : compilation->engine;
        compilation->engine_given |= engine != NULL;
    }
    value = settings_find(settings, "emit");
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

/* Adds an image to `module`, unless that is NULL or there was an error. */
static ModvmStatus compile_program(Host *host, const ToolsCompile *job, ModvmModule *module)
{
    Compilation *compilation = host_begin_compilation(host, host->heap, job->dialect);
    compilation->program = job->program;
    compilation->is_own_output = job->is_own_output;
    apply_settings(compilation, job->dialect);
    compilation->check_only = !module && !compilation->emit;
    compilation->module->names_locals = settings_find(host->settings, "observe") != NULL;
    Fingerprinting fingerprinting;
    if (module)
        fingerprint_begin(&fingerprinting, compilation);
    job->dialect->frontend->compile(compilation);
    compilation_check_replaced(compilation, job->dialect->frontend);

    uint32_t errors = host_report_compilation(host, compilation, settings_find(host->settings, "strict"));
    bool usable = !compilation->diagnostics.counts[SEVERITY_ERROR] &&
                  (!errors || settings_find(host->settings, "keep-going"));
    const char *fault = usable && module ? ir_verify(compilation->module) : NULL;
    if (fault) {
        host_refuse(&host->callbacks, MODVM_FAILED, "bad-module", job->program->name,
                    "this cannot be compiled: %s", fault);
    } else if (usable && module) {
        record_sections(compilation);
        fingerprint_end(&fingerprinting, job->dialect->frontend);
        VECTOR_PUSH(module->heap, &module->images, ir_write_image(module->heap, compilation->module));
    }
    for (uint32_t i = 0; usable && job->emitted && i < compilation->emitted.count; i++)
        job->emitted(job->user, &compilation->emitted.items[i]);
    heap_destroy(compilation->heap);
    return errors || fault ? MODVM_FAILED : MODVM_OK;
}

static ModvmModule *new_module(const Host *host)
{
    ModvmModule *module = HEAP_NEW(host->heap, ModvmModule);
    module->heap = host->heap;
    return module;
}

typedef struct OneProgram {
    const ToolsCompile *job;
    ModvmModule **module;
    ModvmStatus status;
} OneProgram;

static ModvmStatus compile_one(Host *host, void *context)
{
    OneProgram *one = context;
    ModvmModule *module = one->module ? new_module(host) : NULL;
    one->status = compile_program(host, one->job, module);
    if (module && module->images.count) {
        host_keep_heap(host);
        *one->module = module;
    }
    return MODVM_OK;
}

ModvmStatus tools_compile(const ModvmHost *host, const ToolsCompile *job, ModvmModule **module)
{
    OneProgram one = {job, module, MODVM_OK};
    if (module)
        *module = NULL;
    ModvmStatus status = host_run(host, HOST_COMPILES, compile_one, &one);
    return status == MODVM_OK ? one.status : status;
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

/* Compiles the script at `first` and the later ones of its dialect, and strikes them off. */
static ModvmStatus compile_dialect(Host *host, Scripts *work, uint32_t first, ModvmModule *module)
{
    const Dialect *dialect = work->dialects[first];
    Grouping grouping = {.heap = heap_create_child(host->heap),
                         .settings = host->settings,
                         .reader = host_reader(host),
                         .together = true};
    for (uint32_t i = first; i < work->count; i++) {
        if (work->dialects[i] == dialect) {
            VECTOR_PUSH(grouping.heap, &grouping.files,
                        (InputFile){.path = work->scripts[i].path, .named = true});
            work->dialects[i] = NULL;
        }
    }
    dialect->frontend->group(&grouping);
    ModvmStatus status = MODVM_OK;
    VECTOR_EACH (const ProgramFiles, program, &grouping.programs)
        if (!program->check_only &&
            compile_program(host, &(ToolsCompile){.dialect = dialect, .program = program}, module) !=
                MODVM_OK)
            status = MODVM_FAILED;
    heap_destroy(grouping.heap);
    return status;
}

static ModvmStatus compile_all(Host *host, Scripts *work, ModvmModule *module)
{
    ModvmStatus status = classify_scripts(host, work);
    for (uint32_t i = 0, count = status == MODVM_OK ? work->count : 0; i < count; i++)
        if (work->dialects[i] && compile_dialect(host, work, i, module) != MODVM_OK)
            status = MODVM_FAILED;
    return status;
}

/* Which links join routines shows only once the scripts are compiled; those are then compiled again. */
static ModvmStatus compile_for_links(Host *host, Scripts *work, ModvmModule *module)
{
    Slices names = {0};
    ModvmStatus status = find_unbound_links(host, &module->images, &names);
    if (status != MODVM_OK || names.count == 0)
        return status;
    uint32_t count = host->settings.count;
    Setting *settings = HEAP_ARRAY(host->heap, Setting, count + names.count);
    memcpy(settings, host->settings.items, count * sizeof *settings);
    VECTOR_EACH (const Slice, name, &names)
        settings[count++] = (Setting){"bind", name->bytes};
    host->settings = (Settings){settings, count};
    host->hides_warnings = true;
    module->images.count = 0;
    return compile_all(host, work, module);
}

static ModvmStatus compile_scripts(Host *host, void *context)
{
    Scripts *work = context;
    host->scripts = work->scripts;
    host->script_count = work->count;
    ModvmModule *module = new_module(host);
    ModvmStatus status = compile_all(host, work, module);
    if (status == MODVM_OK && settings_find(host->settings, "link"))
        status = compile_for_links(host, work, module);
    if (status == MODVM_OK) {
        host_keep_heap(host);
        *work->module = module;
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

/* From modules to a program. */
#include "ir/code/image.h"
#include "runtime/core/objects.h"

void import_for_parts(IrModule *module, const Dialect *dialect)
{
    const Builtin *const tables[] = {dialect->builtins, common_builtins};
    for (size_t i = 0; module->parts.count && i < COUNT_OF(tables); i++)
        for (const Builtin *builtin = tables[i]; builtin->name; builtin++)
            ir_import(module, builtin->name);
}

static Prepared *prepared_for(ModvmProgram *program, const IrModule *module)
{
    uint32_t group = program_group(program->program, module->dialect);
    if (group == program->prepared.count) {
        const Dialect *dialect = dialect_named(slice_of(module->dialect));
        program_add_builtins(program->program, group, dialect->builtins);
        program_add_builtins(program->program, group, common_builtins);
        program->program->groups.items[group].supply = dialect->frontend->supply;
        program->program->groups.items[group].fold_key = dialect->fold_key;
        VECTOR_PUSH(
            program->heap, &program->prepared,
            (Prepared){.dialect = dialect,
                       .group = group,
                       .engine = frontend_engine(dialect->frontend, ir_section(module, SECTION_ENGINE)),
                       .encoding = ir_section(module, SECTION_ENCODING).bytes});
    }
    return &program->prepared.items[group];
}

static uint64_t mix_in(uint64_t hash, const IrModule *module, const char *section)
{
    Slice data = ir_section(module, section);
    Slice engine = ir_section(module, SECTION_ENGINE);
    return (hash * 31 + hash_bytes(data.bytes, data.length)) * 31 + hash_bytes(engine.bytes, engine.length);
}

/* Gives NULL or a fault, which may only be that sound modules are for two engines. */
static const char *add_module(ModvmProgram *program, const IrModule *module, bool *is_mixed)
{
    const Dialect *dialect = dialect_named(slice_of(module->dialect));
    if (!dialect || strcmp(dialect->frontend->name, module->dialect) != 0)
        return "a module is of a dialect that this modvm does not know";
    Prepared *prepared = prepared_for(program, module);
    const Frontend *frontend = prepared->dialect->frontend;
    const char *engine = frontend_engine(frontend, ir_section(module, SECTION_ENGINE));
    if (frontend->engines && !engine)
        return "a module names an engine that this modvm does not know";
    if (engine != prepared->engine) {
        *is_mixed = true;
        return slice_format(program->heap,
                            "some of its %s scripts are for the engine '%s' and some for '%s'; choose one "
                            "with --engine, and build any modules again",
                            frontend->name, prepared->engine, engine)
            .bytes;
    }
    const char *fault = program_add_module(program->program, module);
    if (fault)
        return fault;
    VECTOR_PUSH(program->heap, &prepared->codes, VECTOR_LAST(&program->program->codes));
    for (Slice names = ir_section(module, SECTION_FOREIGN); names.length;)
        map_add(program->heap, &prepared->foreign, slice_take_until(&names, '\n'), NULL);
    program->fingerprint = mix_in(program->fingerprint, module, SECTION_FINGERPRINT);
    program->digest = mix_in(program->digest, module,
                             ir_section(module, SECTION_DIGEST).bytes ? SECTION_DIGEST : SECTION_FINGERPRINT);
    return NULL;
}

ModvmProgram *link_images(const Host *host, Heap *heap, const Slices *images, Optimising optimising)
{
    ModvmProgram *program = HEAP_NEW(heap, ModvmProgram);
    program->heap = heap;
    program->program = program_create(heap, optimising, settings_find(host->settings, "observe"));
    program->program->count = settings_find(host->settings, "count") != NULL;
    const char *fault = NULL;
    bool is_mixed = false;
    for (uint32_t i = 0; !fault && i < images->count; i++) {
        const IrModule *module = ir_open_image(heap, images->items[i]);
        fault = module ? add_module(program, module, &is_mixed) : "a module is malformed";
    }
    for (uint32_t i = 0; !fault && i < program->prepared.count; i++)
        if (program->prepared.items[i].dialect->prepare)
            fault = program->prepared.items[i].dialect->prepare(heap, &program->prepared.items[i]);
    if (!fault)
        return program;
    host_refuse(&host->callbacks, MODVM_FAILED, is_mixed ? "mixed-engines" : "bad-module", NULL,
                "the program cannot be linked: %s", fault);
    return NULL;
}

/* An engine is fixed when compiling, so asking for another now must not pass in silence. */
static ModvmStatus check_engines(const Host *host, const ModvmProgram *program)
{
    VECTOR_EACH (const Prepared, prepared, &program->prepared) {
        const char *wanted = frontend_named_engine(prepared->dialect->frontend, host->settings);
        if (wanted && strcmp(wanted, prepared->engine) != 0)
            return host_refuse(&host->callbacks, MODVM_MISUSE, "usage", NULL,
                               "the module was compiled for the engine '%s'; build it again with --engine %s",
                               prepared->engine, wanted);
    }
    return MODVM_OK;
}

ModvmStatus link_program(Host *host, const Slices *images, ModvmProgram **linked)
{
    const char *level = settings_find(host->settings, "optimise");
    Optimising optimising = !level || level[0] == '1' ? OPTIMISE_WHEN_REPAID
                            : level[0] == '0'         ? OPTIMISE_NEVER
                                                      : OPTIMISE_ALWAYS;
    ModvmProgram *program = link_images(host, host->heap, images, optimising);
    ModvmStatus status = program ? check_engines(host, program) : MODVM_FAILED;
    if (status == MODVM_OK) {
        host_keep_heap(host);
        *linked = program;
    }
    return status;
}

typedef struct Linking {
    ModvmModule *const *modules;
    uint32_t count;
    ModvmProgram **program;
} Linking;

static ModvmStatus link_modules(Host *host, void *context)
{
    const Linking *linking = context;
    Slices images = {0};
    for (uint32_t i = 0; i < linking->count; i++)
        VECTOR_EACH (const Slice, image, &linking->modules[i]->images)
            VECTOR_PUSH(host->heap, &images, slice_copy(host->heap, *image));
    return link_program(host, &images, linking->program);
}

ModvmStatus modvm_link(const ModvmHost *host, ModvmModule *const *modules, uint32_t count,
                       ModvmProgram **program)
{
    *program = NULL;
    for (uint32_t i = 0; i < count || i == 0; i++)
        if (i == count || !modules[i])
            return host_refuse(host, MODVM_MISUSE, "usage", NULL, "there is no module to link");
    return host_run(host, HOST_COMPILES, link_modules, &(Linking){modules, count, program});
}

void modvm_program_free(ModvmProgram *program)
{
    if (program)
        heap_destroy(program->heap);
}

void host_surround(Host *host, const Surroundings *surroundings)
{
    if (!surroundings->disk.read)
        return;
    Settings own = host->settings;
    VECTOR(Setting) all = {0};
    VECTOR_EACH (const ModvmSetting, setting, &surroundings->settings)
        VECTOR_PUSH(host->heap, &all, (Setting){setting->name, setting->value});
    for (uint32_t i = 0; i < own.count; i++)
        VECTOR_PUSH(host->heap, &all, own.items[i]);
    host->settings = (Settings){all.items, all.count};
    host->disk = surroundings->disk;
}

const Dialect *tools_dialect(const ModvmProgram *program, uint32_t index)
{
    return index < program->prepared.count ? program->prepared.items[index].dialect : NULL;
}

typedef struct Dumping {
    const ModvmProgram *program;
    ModvmSink sink;
    void *user;
} Dumping;

static ModvmStatus dump_program(Host *host, void *context)
{
    const Dumping *dumping = context;
    Buffer text = {0};
    const char *fault = program_print(host->heap, &text, dumping->program->program);
    if (fault)
        buffer_format(host->heap, &text, "\nerror: %s\n", fault);
    ModvmStatus status = dumping->sink(dumping->user, text.items, text.count);
    return fault ? MODVM_FAILED : status;
}

ModvmStatus tools_dump(const ModvmProgram *program, ModvmSink sink, void *user)
{
    return host_run(NULL, HOST_COMPILES, dump_program, &(Dumping){program, sink, user});
}

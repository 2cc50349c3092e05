/* From modules to a program. */
#include "ir/code/image.h"
#include "ir/code/print.h"
#include "runtime/core/objects.h"

static Prepared *prepared_for(ModvmProgram *program, const IrModule *module)
{
    uint32_t group = program_group(program->program, module->dialect);
    if (group == program->prepared.count) {
        const Dialect *dialect = dialect_named(slice_of(module->dialect));
        program_add_builtins(program->program, group, dialect->builtins);
        program_add_builtins(program->program, group, common_builtins);
        VECTOR_PUSH(
            program->heap, &program->prepared,
            (Prepared){.dialect = dialect,
                       .group = group,
                       .engine = frontend_engine(dialect->frontend, ir_section(module, SECTION_ENGINE)),
                       .encoding = ir_section(module, SECTION_ENCODING).bytes});
    }
    return &program->prepared.items[group];
}

static const char *add_module(ModvmProgram *program, IrModule *module)
{
    Prepared *prepared = prepared_for(program, module);
    const Frontend *frontend = prepared->dialect->frontend;
    if (frontend->engines && !prepared->engine)
        return "a module names an engine that this modvm does not know";
    if (frontend_engine(frontend, ir_section(module, SECTION_ENGINE)) != prepared->engine)
        return "two modules of one dialect were compiled for different engines";
    const char *fault = program_add_module(program->program, module);
    if (fault)
        return fault;
    VECTOR_PUSH(program->heap, &prepared->codes, VECTOR_LAST(&program->program->codes));
    Slice names = ir_section(module, SECTION_FOREIGN);
    for (const char *end; (end = slice_find(names, SLICE("\n")));) {
        map_add(program->heap, &prepared->foreign, slice_between(names.bytes, end), NULL);
        names = slice_after(names, (size_t)(end - names.bytes) + 1);
    }
    const char *const identifying[] = {SECTION_FINGERPRINT, SECTION_ENGINE};
    for (size_t i = 0; i < COUNT_OF(identifying); i++) {
        Slice data = ir_section(module, identifying[i]);
        program->fingerprint = program->fingerprint * 31 + hash_bytes(data.bytes, data.length);
    }
    return NULL;
}

ModvmProgram *link_images(const Host *host, Heap *heap, const Slices *images, bool optimise)
{
    ModvmProgram *program = HEAP_NEW(heap, ModvmProgram);
    program->heap = heap;
    program->program = program_create(heap, optimise, settings_find(host->settings, "observe"));
    program->program->count = settings_find(host->settings, "count") != NULL;
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < images->count; i++) {
        IrModule *module = ir_read_image(heap, images->items[i]);
        fault = module ? add_module(program, module) : "a module is malformed";
    }
    for (uint32_t i = 0; !fault && i < program->prepared.count; i++)
        fault = program->prepared.items[i].dialect->prepare(heap, &program->prepared.items[i]);
    if (!fault)
        return program;
    host_refuse(&host->callbacks, MODVM_FAILED, "bad-module", NULL, "the program cannot be linked: %s",
                fault);
    return NULL;
}

/* An engine is fixed when compiling, so asking for another now must not pass in silence. */
static ModvmStatus check_engines(const Host *host, const ModvmProgram *program)
{
    VECTOR_EACH (const Prepared, prepared, &program->prepared) {
        const char *wanted = prepared->engine;
        const char *name;
        for (uint32_t cursor = 0; (name = settings_next(host->settings, "engine", &cursor));) {
            const char *engine = frontend_engine(prepared->dialect->frontend, slice_of(name));
            wanted = engine ? engine : wanted;
        }
        if (wanted && strcmp(wanted, prepared->engine) != 0)
            return host_refuse(&host->callbacks, MODVM_MISUSE, "usage", NULL,
                               "the module was compiled for the engine '%s'; build it again with --engine %s",
                               prepared->engine, wanted);
    }
    return MODVM_OK;
}

typedef struct Linking {
    const ModvmModule *const *modules;
    uint32_t count;
    ModvmProgram **program;
} Linking;

static ModvmStatus link_modules(Host *host, void *context)
{
    const Linking *linking = context;
    Slices images = images_of(host->heap, linking->modules, linking->count);
    const char *level = settings_find(host->settings, "optimise");
    ModvmProgram *program = link_images(host, host->heap, &images, !level || level[0] != '0');
    ModvmStatus status = program ? check_engines(host, program) : MODVM_FAILED;
    if (status == MODVM_OK) {
        host_keep_heap(host);
        *linking->program = program;
    }
    return status;
}

ModvmStatus modvm_link(const ModvmHost *host, ModvmModule *const *modules, uint32_t count,
                       ModvmProgram **program)
{
    *program = NULL;
    for (uint32_t i = 0; i < count || i == 0; i++)
        if (i == count || !modules[i])
            return host_refuse(host, MODVM_MISUSE, "usage", NULL, "there is no module to link");
    return host_run(host, HOST_COMPILES, link_modules,
                    &(Linking){(const ModvmModule *const *)modules, count, program});
}

void modvm_program_free(ModvmProgram *program)
{
    if (program)
        heap_destroy(program->heap);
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
    VECTOR_EACH (Code *const, code, &dumping->program->program->codes) {
        buffer_append(host->heap, &text, text.count ? SLICE("\n") : SLICE(""));
        ir_print_module(host->heap, &text, (*code)->module);
    }
    return dumping->sink(dumping->user, text.items, text.count);
}

ModvmStatus tools_dump(const ModvmProgram *program, ModvmSink sink, void *user)
{
    return host_run(NULL, HOST_COMPILES, dump_program, &(Dumping){program, sink, user});
}

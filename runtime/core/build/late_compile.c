/* Compiling while scripts run. */
#include "ir/code/image.h"
#include "ir/code/verify.h"
#include "runtime/core/objects.h"
#include "runtime/core/runtime.h"

enum {
    COMPILING_WORK = 2000,
    INSTRUCTION_WORK = 60,
    OPTIMISED_INSTRUCTION_WORK = 300 /* in a routine with a loop, which is optimised at its first call */
};

Compilation *model_begin_compilation(Model *model)
{
    Compilation *compilation =
        host_begin_compilation(&model->runtime->host, model->heap, model->prepared->dialect);
    compilation->engine = model->prepared->engine;
    compilation->encoding = model_encoding(model);
    return compilation;
}

void model_drop_compilation(Compilation *compilation)
{
    heap_destroy(compilation->heap);
}

static void fail_with_first_error(Model *model, const Compilation *compilation, bool report_lines)
{
    const Diagnostic *error = compilation->diagnostics.list.items;
    while (error->severity != SEVERITY_ERROR)
        error++;
    Location location = sources_locate(&compilation->module->sources, error->position);
    if (report_lines && location.source && location.line)
        vm_fail(model->vm, error->code, "in %s, line %u: %s", location.source->path, location.line,
                error->message.bytes);
    else
        vm_fail(model->vm, error->code, "%s", error->message.bytes);
}

uint32_t model_load_compilation(Model *model, Compilation *compilation, bool report_lines)
{
    IrModule *module = compilation->module;
    vm_charge(model->vm, COMPILING_WORK);
    VECTOR_EACH (Source *const, source, &module->sources)
        vm_charge(model->vm, (*source)->length);
    import_for_parts(module, model->prepared->dialect);
    uint32_t number = 0;
    const char *fault;
    if (compilation->diagnostics.counts[SEVERITY_ERROR])
        fail_with_first_error(model, compilation, report_lines);
    else if ((fault = ir_verify(module)))
        vm_fail(model->vm, "bad-module", "this cannot be compiled: %s", fault);
    else
        number = vm_load_code(model->vm, model->prepared->group, ir_write_image(compilation->heap, module),
                              report_lines);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        bool loops = number && vm_code(model->vm, number)->module->functions.items[i]->loops;
        vm_charge(model->vm, (uint64_t)module->functions.items[i]->code.count *
                                 (loops ? OPTIMISED_INSTRUCTION_WORK : INSTRUCTION_WORK));
    }
    model_drop_compilation(compilation);
    return number;
}

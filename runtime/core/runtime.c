/* Making and freeing VMs, and the way into one. */
#include "runtime/core/runtime.h"

typedef struct Entrance {
    Runtime *runtime;
    ModvmStatus (*work)(Runtime *runtime, void *context);
    void *context;
    ModvmStatus status;
} Entrance;

static void run_entry(void *context)
{
    Entrance *entry = context;
    entry->status = entry->work(entry->runtime, entry->context);
}

ModvmStatus runtime_enter(Runtime *runtime, ModvmStatus (*work)(Runtime *runtime, void *context),
                          void *context)
{
    if (runtime->broken)
        return MODVM_NO_MEMORY;
    Entrance entry = {runtime, work, context, MODVM_NO_MEMORY};
    uint32_t entries = runtime->entries++;
    if (!heap_protect(runtime->heap, run_entry, &entry))
        runtime_break(runtime);
    runtime->entries = entries;
    return runtime->broken ? MODVM_NO_MEMORY : entry.status;
}

void runtime_break(Runtime *runtime)
{
    if (runtime->broken)
        return;
    runtime->broken = true;
    runtime_report_exhaustion(runtime);
}

static bool create_models(Runtime *runtime, Host *host, bool with_world)
{
    const char *path = with_world ? settings_find(host->settings, "world") : NULL;
    Compilation *compilation = path ? host_begin_compilation(host, host->heap, NULL) : NULL;
    Diagnostics spare = {.heap = host->heap};
    const YamlNode *world = compilation ? world_read(compilation, path) : NULL;
    for (uint32_t i = 0; i < runtime->model_count; i++) {
        const Dialect *dialect = runtime->models[i].prepared->dialect;
        const YamlNode *part = world ? world_part(compilation, world, dialect) : NULL;
        runtime->models[i].state = HEAP_ARRAY(host->heap, char, dialect->state_size);
        if (dialect->create)
            dialect->create(&runtime->models[i], part, compilation ? &compilation->diagnostics : &spare);
        else if (part)
            diagnose(&compilation->diagnostics, SEVERITY_ERROR, "yaml-key", part->position,
                     "%s takes nothing from a world file", dialect->frontend->name);
    }
    VECTOR_EACH (const Diagnostic, diagnostic, &spare.list)
        host_report(host, host->heap, NULL, diagnostic);
    if (!compilation)
        return !spare.counts[SEVERITY_ERROR];
    uint32_t errors = host_report_compilation(host, compilation, true);
    heap_destroy(compilation->heap);
    return errors == 0;
}

Runtime *runtime_create(Host *host, const ModvmProgram *program, bool with_world)
{
    Runtime *runtime = HEAP_NEW(host->heap, Runtime);
    runtime->host = *host;
    runtime->heap = host->heap;
    runtime->escape = heap_escape(host->heap);
    runtime->program = program;
    Vm *vm = runtime->vm = vm_create(host->heap, program->program);
    vm->call_depth_limit = (uint32_t)host->limits.call_depth;
    runtime->refuel_below = TURN_FUEL - TURN_FUEL_SLACK;
    vm_set_fuel(vm, TURN_FUEL);
    if (host->limits.fuel != FUEL_FOR_EACH_TURN)
        modvm_set_fuel(runtime, host->limits.fuel ? (int64_t)host->limits.fuel : INT64_MAX);
    const char *seed_text = settings_find(host->settings, "seed");
    int64_t seed = 0;
    if (seed_text)
        slice_to_integer(slice_of(seed_text), INT64_MIN, INT64_MAX, &seed);
    vm_seed(vm, (uint64_t)seed);

    runtime->model_count = program->prepared.count;
    runtime->models = HEAP_ARRAY(host->heap, Model, runtime->model_count);
    for (uint32_t i = 0; i < runtime->model_count; i++) {
        runtime->models[i] = (Model){.vm = vm,
                                     .heap = host->heap,
                                     .prepared = &program->prepared.items[i],
                                     .runtime = runtime,
                                     .settings = host->settings,
                                     .has_host = host->callbacks.command != NULL,
                                     .keep_going = settings_find(host->settings, "keep-going") != NULL,
                                     .command_limit = UINT64_MAX};
        vm->models[i] = &runtime->models[i];
    }
    return create_models(runtime, host, with_world) ? runtime : NULL;
}

void runtime_keep(Runtime *runtime, Host *host)
{
    runtime->host = host_keep_heap(host);
}

typedef struct Making {
    const ModvmProgram *program;
    ModvmVm **vm;
} Making;

static ModvmStatus make_vm(Host *host, void *context)
{
    const Making *making = context;
    host_surround(host, &making->program->surroundings);
    Runtime *runtime = runtime_create(host, making->program, true);
    ModvmStatus status = runtime ? runtime_make_links(runtime, false) : MODVM_FAILED;
    if (status == MODVM_OK) {
        runtime_keep(runtime, host);
        *making->vm = runtime;
    }
    return status;
}

ModvmStatus modvm_vm_new(const ModvmHost *host, const ModvmProgram *program, ModvmVm **vm)
{
    *vm = NULL;
    return host_run(host, HOST_RUNS, make_vm, &(Making){program, vm});
}

void modvm_vm_free(ModvmVm *vm)
{
    if (!vm)
        return;
    VECTOR_EACH (const Finaliser, finaliser, &vm->finalisers)
        finaliser->finalise(finaliser->object);
    ModvmProgram *own_program = vm->own_program;
    heap_destroy(vm->heap);
    modvm_program_free(own_program);
}

Model *runtime_model(const Runtime *runtime, const Dialect *dialect)
{
    for (uint32_t i = 0; i < runtime->model_count; i++)
        if (runtime->models[i].prepared->dialect == dialect)
            return &runtime->models[i];
    return NULL;
}

Model *runtime_model_for(const Runtime *runtime, Slice *name)
{
    Slice rest = *name;
    Model *model = runtime_model(runtime, take_dialect(&rest));
    *name = model ? rest : *name;
    return model;
}

void modvm_set_fuel(ModvmVm *vm, int64_t fuel)
{
    vm->refuel_below = INT64_MIN;
    vm_set_fuel(vm->vm, fuel);
}

void model_begin_turn(Model *model)
{
    runtime_begin_turn(model->runtime);
}

int64_t modvm_fuel(const ModvmVm *vm)
{
    return vm_fuel(vm->vm);
}

void modvm_interrupt(ModvmVm *vm)
{
    atomic_store_explicit(&vm->vm->interrupted, true, memory_order_relaxed);
}

uint64_t runtime_frame(const ModvmVm *vm)
{
    return vm->frame;
}

uint64_t tools_instruction_count(const ModvmVm *vm)
{
    return vm->vm->instruction_count;
}

uint64_t tools_error_count(const ModvmVm *vm)
{
    return vm->error_count;
}

const Map *tools_unhandled(const ModvmVm *vm)
{
    return &vm->unhandled;
}

/* For each script named: eight threads, each with its own VM over one shared program, must end as one thread
 * alone does. They also save and restore, compile and link, and are interrupted from the main thread.
 * It is a program apart, since ThreadSanitizer is its real judge. */
#include "ir/base/map.h"

#include <modvm.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 8,
    LEGS = 12,
    LEG_FUEL = 40000,
    LARGEST_SCRIPT = 1 << 20
};

typedef struct Shared {
    ModvmScript script;
    ModvmModule *module;
    ModvmProgram *program;
} Shared;

typedef struct Runner {
    const Shared *shared;
    ModvmHost host;
    ModvmVm *vm;
    uint64_t digest; /* of all that the scripts did */
} Runner;

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        _Exit(EXIT_FAILURE);
    }
}

static ModvmStatus digest(void *user, const void *bytes, size_t size)
{
    Runner *runner = user;
    runner->digest = runner->digest * 31 + hash_bytes(bytes, size);
    return MODVM_OK;
}

static void print(void *user, const char *text, size_t length)
{
    digest(user, text, length);
}

static ModvmStatus note_command(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    (void)vm;
    digest(user, command->name, strlen(command->name));
    return MODVM_NOT_FOUND;
}

static ModvmStatus restore(void *user, const void *bytes, size_t size)
{
    Runner *runner = user;
    return modvm_snapshot_load(&runner->host, runner->shared->program,
                               &(ModvmScript){"snapshot", bytes, size}, &runner->vm);
}

static void begin_runner(Runner *runner, const Shared *shared)
{
    *runner = (Runner){.shared = shared, .host = {.user = runner, .print = print, .command = note_command}};
    require(modvm_vm_new(&runner->host, shared->program, &runner->vm) == MODVM_OK, "making a VM");
}

/* The module is shared too, and compiling must share nothing. */
static void build_again(const Shared *shared)
{
    ModvmModule *module;
    ModvmProgram *program;
    require(modvm_compile(NULL, &shared->script, 1, &module) == MODVM_OK &&
                modvm_link(NULL, &shared->module, 1, &program) == MODVM_OK,
            "compiling and linking again");
    modvm_program_free(program);
    modvm_module_free(module);
}

static void *run_legs(void *context)
{
    Runner *runner = context;
    build_again(runner->shared);
    modvm_set_fuel(runner->vm, LEG_FUEL);
    ModvmStatus status = modvm_start(runner->vm);
    for (int leg = 0; leg < LEGS; leg++) {
        ModvmVm *old = runner->vm;
        require(status == MODVM_OK || status == MODVM_OUT_OF_FUEL, "running");
        require(modvm_snapshot_save(old, restore, runner) == MODVM_OK, "saving and restoring");
        modvm_vm_free(old);
        modvm_set_fuel(runner->vm, LEG_FUEL);
        status = status == MODVM_OK ? modvm_advance(runner->vm, 50) : modvm_resume(runner->vm);
    }
    require(modvm_store_export(runner->vm, digest, runner) == MODVM_OK, "exporting the store");
    return NULL;
}

static void *run_until_interrupted(void *context)
{
    const Runner *runner = context;
    modvm_set_fuel(runner->vm, INT64_MAX);
    ModvmStatus status = modvm_resume(runner->vm);
    while (status == MODVM_OK)
        status = modvm_advance(runner->vm, 1);
    require(status == MODVM_INTERRUPTED, "being interrupted");
    return NULL;
}

static void run_threads(Runner *runners, void *(*work)(void *runner))
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, work, &runners[i]) == 0, "starting a thread");
    for (int i = 0; work == run_until_interrupted && i < THREADS; i++)
        modvm_interrupt(runners[i].vm);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* The threads go first, so that they meet whatever is done on first use. */
static void try_program(const Shared *shared)
{
    Runner runners[THREADS + 1];
    for (int i = 0; i <= THREADS; i++)
        begin_runner(&runners[i], shared);
    run_threads(runners, run_legs);
    run_legs(&runners[THREADS]);
    for (int i = 0; i < THREADS; i++)
        require(runners[i].digest == runners[THREADS].digest, "ending as one thread alone does");
    run_threads(runners, run_until_interrupted);
    for (int i = 0; i <= THREADS; i++)
        modvm_vm_free(runners[i].vm);
}

int main(int count, char **paths)
{
    static char text[LARGEST_SCRIPT];
    require(count > 1, "naming a script");
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        require(file != NULL, paths[i]);
        Shared shared = {.script = {paths[i], text, fread(text, 1, sizeof text, file)}};
        fclose(file);
        require(modvm_compile(NULL, &shared.script, 1, &shared.module) == MODVM_OK &&
                    modvm_link(NULL, &shared.module, 1, &shared.program) == MODVM_OK,
                paths[i]);
        try_program(&shared);
        modvm_program_free(shared.program);
        modvm_module_free(shared.module);
        printf("%s: %d threads agree\n", paths[i], THREADS);
    }
    return EXIT_SUCCESS;
}

/* Fails each allocation in turn. Under the sanitizers every block is an allocation of its own; otherwise
 * small ones share chunks, and there are far fewer. */
#include "tests/fuzz/playback.h"

#include <criterion/criterion.h>
#include <stdlib.h>

typedef struct Trial {
    Playback playback;  /* first, as the host's one user pointer must serve both */
    uint64_t countdown; /* to the allocation that fails */
    bool failed;
    size_t held;
    ModvmProgram *program;
    Collected module_file, snapshot, store;
} Trial;

static void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    Trial *trial = user;
    if (new_size > old_size && --trial->countdown == 0) {
        trial->failed = true;
        return NULL;
    }
    trial->held += new_size - old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static ModvmScript file_of(const Collected *collected)
{
    return (ModvmScript){"saved", collected->bytes.bytes, collected->bytes.length};
}

static void compile_and_save(Trial *trial)
{
    ModvmModule *module = playback_compile(&trial->playback);
    if (module)
        modvm_module_save(&trial->playback.host, module, playback_collect, &trial->module_file);
    modvm_module_free(module);
}

static void load_and_link(Trial *trial)
{
    ModvmScript file = file_of(&trial->module_file);
    ModvmModule *module;
    modvm_module_load(&trial->playback.host, &file, &module);
    modvm_program_free(playback_link(&trial->playback, module));
}

/* A VM that has run out of memory is still used, as a careless host would use it. */
static void run_and_save(Trial *trial)
{
    ModvmVm *vm = playback_new_vm(&trial->playback, trial->program);
    if (!vm)
        return;
    playback_start(&trial->playback, vm);
    if (!trial->failed) {
        modvm_snapshot_save(vm, playback_collect, &trial->snapshot);
        modvm_store_export(vm, playback_collect, &trial->store);
    }
    playback_finish(&trial->playback, vm);
    modvm_vm_free(vm);
}

static void restore(Trial *trial)
{
    ModvmScript snapshot = file_of(&trial->snapshot);
    ModvmScript store = file_of(&trial->store);
    ModvmVm *vm;
    if (modvm_snapshot_load(&trial->playback.host, trial->program, &snapshot, &vm) != MODVM_OK)
        return;
    modvm_store_import(vm, &store);
    modvm_vm_free(vm);
}

/* Ends with a round in which nothing fails, which leaves the stage's files for the next one. */
static void fail_each_allocation(Trial *trial, void (*stage)(Trial *), const char *name)
{
    Playback *playback = &trial->playback;
    uint64_t nth = 0;
    do {
        trial->countdown = ++nth;
        trial->failed = false;
        playback->results.count = playback->reports.count = playback->messages.count = 0;
        playback->next_choice = playback->next_input = 0;
        stage(trial);
        const char *messages = buffer_finish(playback->heap, &playback->messages).bytes;
        cr_assert_eq(trial->held, 0, "%s, allocation %d: a leak", name, (int)nth);
        cr_assert(trial->failed ? strstr(messages, "out of memory") != NULL : !*messages,
                  "%s, allocation %d: it said:\n%s", name, (int)nth, messages);
    } while (trial->failed);
    cr_expect_gt(nth, 2, "%s did not use the host's allocator", name);
}

static void try_bundle(const char *text)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Bundle bundle = bundle_parse(heap, slice_of(text));
    Playback *plain = playback_new(heap, &bundle);
    Trial trial = {.playback = *playback_new(heap, &bundle),
                   .program = playback_link(plain, playback_compile(plain)),
                   .module_file.heap = heap,
                   .snapshot.heap = heap,
                   .store.heap = heap};
    cr_assert_not_null(trial.program, "%s", buffer_finish(heap, &plain->messages).bytes);
    trial.playback.host.user = &trial;
    trial.playback.host.allocate = allocate;
    fail_each_allocation(&trial, compile_and_save, "compiling");
    fail_each_allocation(&trial, load_and_link, "linking");
    fail_each_allocation(&trial, run_and_save, "running");
    fail_each_allocation(&trial, restore, "restoring");
    modvm_program_free(trial.program);
    heap_destroy(heap);
}

Test(allocation_failure, erm)
{
    try_bundle("@@ --encoding CP1251\n"
               "@@ main.erm\n"
               "ZVSE2\n"
               "!?FU(Name);\n"
               "!!SN:W^gold%x1^/x1;\n"
               "!?PI;\n"
               "!!SN:M1/3/1/1;\n"
               "!!FU(Name):P7;\n"
               "!!VRz1:S^\xE7\xEE\xEB\xEE\xF2\xEE %i(gold7)^;\n"
               "!!IF:M^%z1^;\n");
}

Test(allocation_failure, qsp)
{
    try_bundle("@@ main.qsps\n"
               "# start\n"
               "local %pair = [1, 'два']\n"
               "$map['key'] = $strfind('a12', '\\d+')\n"
               "dynamic 'n = <<len($map)>>'\n"
               "act 'Go': *pl n\n"
               "---\n");
}

Test(allocation_failure, wolf)
{
    try_bundle("@@ main.wolf\n"
               "■DB書込(可変)：可変DB[ \"敵\":3:\"HP\" ] (0::0) =  7\n"
               "■文字列操作：S0 = \"a12\\v[0]\"\n"
               "■文字列操作：S0 =<正規表現で置換> \"[0-9]+\" → \"b\"\n"
               "■文章:\\s[0]\n"
               "■ウェイト：9 フレーム\n");
}

Test(allocation_failure, bos)
{
    try_bundle("@@ --world world.yaml\n"
               "@@ world.yaml\n"
               "units: [{id: 1, script: true}]\n"
               "@@ angles.h\n"
               "#define TWICE(a) ((a) * 2)\n"
               "@@ main.bos\n"
               "#include \"angles.h\"\n"
               "piece base;\n"
               "Swing() { turn base to y-axis TWICE(<9>) speed <1>; wait-for-turn base around y-axis; }\n"
               "Create() { start-script Swing(); }\n");
}

/* Writes each target's starting inputs to FOLDER/TARGET/, from the project's cases, examples and workloads.
 */
#include "tests/fuzz/starting_inputs.h"
#include "ir/base/map.h"
#include "tests/fuzz/targets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST_INPUT = 64 * 1024
};

void write_input(const Maker *maker, const char *target, const Bundle *bundle)
{
    Slice bytes = bundle_write(maker->heap, bundle);
    if (bytes.length > LARGEST_INPUT)
        return;
    Slice path = slice_format(maker->heap, "%s/%s/%016" PRIx64, maker->folder, target,
                              hash_bytes(bytes.bytes, bytes.length));
    FILE *file = fopen(path.bytes, "wb");
    if (!file || fwrite(bytes.bytes, 1, bytes.length, file) != bytes.length || fclose(file) != 0) {
        perror(path.bytes);
        exit(1);
    }
}

Bundle with_file(const Maker *maker, bool keeps_files, const char *path, Slice bytes)
{
    Bundle bundle = bundle_copy(maker->heap, maker->bundle);
    bundle.files.count = keeps_files ? bundle.files.count : 0;
    VECTOR_PUSH(maker->heap, &bundle.files, (BundleFile){path, bytes});
    return bundle;
}

void write_with_file_last(const Maker *maker, const char *target, const BundleFile *file)
{
    Bundle bundle = bundle_copy(maker->heap, maker->bundle);
    bundle.files.count = 0;
    VECTOR_EACH (const BundleFile, other, &maker->bundle->files)
        if (other != file)
            VECTOR_PUSH(maker->heap, &bundle.files, *other);
    VECTOR_PUSH(maker->heap, &bundle.files, *file);
    write_input(maker, target, &bundle);
}

static void take_emitted(void *user, const EmittedFile *file)
{
    Bundle bundle = with_file(user, false, file->name, file->bytes);
    write_input(user, ((Maker *)user)->dialect->frontend->name, &bundle);
}

static void write_game_file(Maker *maker, const char *path)
{
    Playback *playback = playback_new(maker->heap, maker->bundle);
    playback_set(playback, "emit", maker->dialect->frontend->emits);
    Grouping grouping = {.heap = maker->heap};
    VECTOR_PUSH(maker->heap, &grouping.files, (InputFile){.path = path, .named = true});
    UnitList units = playback_group(playback, maker->dialect, &grouping);
    VECTOR_EACH (const Unit, unit, &units)
        tools_compile(&playback->host, &(ToolsCompile){unit, 1, .emitted = take_emitted, .user = maker},
                      NULL);
}

/* With little fuel, the snapshot is of a script in mid-run. */
static void write_saved_vm(const Maker *maker, const ModvmProgram *program, int64_t fuel)
{
    Playback *playback = playback_new(maker->heap, maker->bundle);
    playback->leaves_questions_pending = true;
    ModvmVm *vm = playback_new_vm(playback, program);
    if (!vm)
        return;
    modvm_set_fuel(vm, fuel);
    playback_start(playback, vm);
    Bundle bundle = with_file(maker, true, STATE_FILE, snapshot_parts(maker->heap, vm, &(Slice){0}));
    write_input(maker, "snapshot", &bundle);
    Collected store = {.heap = maker->heap};
    if (fuel > 100 && modvm_store_export(vm, playback_collect, &store) == MODVM_OK &&
        store.bytes.length > 150) {
        bundle = with_file(maker, true, STORE_FILE, store.bytes);
        write_input(maker, "store", &bundle);
    }
    modvm_vm_free(vm);
}

static void write_saved_forms(const Maker *maker)
{
    Playback *playback = playback_new(maker->heap, maker->bundle);
    ModvmModule *module = playback_compile(playback);
    Collected file = {.heap = maker->heap};
    if (module && modvm_module_save(NULL, module, playback_collect, &file) == MODVM_OK) {

        Bundle bundle = with_file(maker, false, IMAGE_FILE, first_image(file.bytes));
        write_input(maker, "module", &bundle);
    }
    ModvmProgram *program = playback_link(playback, module);
    write_saved_vm(maker, program, 5);
    write_saved_vm(maker, program, 5000);
    modvm_program_free(program);
}

static void write_inputs(Maker *maker)
{
    const BundleFile *script = NULL;
    VECTOR_EACH (const BundleFile, file, &maker->bundle->files)
        if (!script && (maker->dialect = tools_classify(file->path, file->bytes)))
            script = file;
    if (!script)
        return;
    write_input(maker, "run", maker->bundle);
    VECTOR_EACH (const ModvmSetting, option, &maker->bundle->options) {
        const BundleFile *file = bundle_find(maker->bundle, option->value);
        if (file && (strcmp(option->name, "world") == 0 || strcmp(option->name, "profile") == 0))
            write_with_file_last(maker, option->name, file);
    }
    VECTOR_EACH (const BundleFile, file, &maker->bundle->files)
        if (slice_ends_with_caseless(slice_of(file->path), SLICE(".qproj")))
            write_with_file_last(maker, "qproj", file);
    write_input(maker, maker->dialect->frontend->name, maker->bundle);
    if (maker->dialect->frontend->emits)
        write_game_file(maker, script->path);
    write_saved_forms(maker);
}

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("usage: starting-inputs FOLDER\n", stderr);
        return 2;
    }
    Heap *heap = heap_create(NULL, NULL, 0);
    Bundles lists[] = {bundles_of_cases(heap), bundles_of_examples(heap)};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VECTOR_EACH (const Bundle, bundle, &lists[i]) {
            Maker maker = {.heap = heap_create_child(heap), .folder = arguments[1], .bundle = bundle};
            write_inputs(&maker);
            heap_destroy(maker.heap);
        }
    }
    write_command_inputs(heap, arguments[1]);
    heap_destroy(heap);
    return 0;
}

#include "tests/fuzz/targets.h"

#include "runtime/core/objects.h"

#include <stdio.h>

enum {
    ENVELOPE_HEAD = 20,
    ENVELOPE_TAIL = 8
};

static Reader envelope_contents(Slice file)
{
    return (Reader){.data = {file.bytes + ENVELOPE_HEAD, file.length - ENVELOPE_HEAD - ENVELOPE_TAIL}};
}

Slice first_image(Slice file)
{
    Reader reader = envelope_contents(file);
    read_count(&reader);
    return read_slice(&reader);
}

Slice snapshot_parts(Heap *heap, ModvmVm *vm, Slice *program)
{
    Collected file = {.heap = heap};
    if (modvm_snapshot_save(vm, playback_collect, &file) != MODVM_OK)
        return *program = SLICE("");
    *program = (Slice){file.bytes.bytes, ENVELOPE_HEAD};
    return envelope_contents(file.bytes).data;
}

/* In a block of its exact size, so that the sanitizer sees a read past the end. */
static ModvmScript exact_file(Heap *heap, Slice bytes)
{
    return (ModvmScript){"saved", heap_copy(heap, bytes.bytes, bytes.length), bytes.length};
}

static ModvmVm *load_snapshot(Playback *playback, const ModvmProgram *program, Slice head, Slice state)
{
    Writer writer = {.heap = playback->heap};
    buffer_append(writer.heap, &writer.buffer, head);
    buffer_append(writer.heap, &writer.buffer, state);
    ModvmScript file = exact_file(writer.heap, envelope_end(&writer));
    ModvmVm *vm;
    modvm_snapshot_load(&playback->host, program, &file, &vm);
    return vm;
}

/* ---- Scripts and game files, as `modvm build` of a folder takes them ---- */

static void build_program(Playback *playback, const Unit *unit)
{
    ModvmModule *module;
    tools_compile(&playback->host, &(ToolsCompile){.units = unit, .count = 1}, &module);
    ModvmProgram *program = playback_link(playback, module);
    /* It reads and optimises every routine. */
    playback->met_bad_code |= program && tools_dump(program, playback_collect,
                                                    &(Collected){.heap = playback->heap}) == MODVM_FAILED;
    modvm_program_free(program);
}

static void build_folder(Playback *playback, const Dialect *dialect)
{
    Grouping grouping = {.heap = playback->heap};
    VECTOR_EACH (const BundleFile, file, &playback->bundle->files)
        if (tools_classify(file->path, file->bytes) == dialect &&
            bundle_find(playback->bundle, file->path) == file)
            VECTOR_PUSH(grouping.heap, &grouping.files, (InputFile){.path = file->path});
    if (!grouping.files.count)
        return;
    UnitList units = playback_group(playback, dialect, &grouping);
    VECTOR_EACH (const Unit, unit, &units)
        build_program(playback, unit);
}

static void try_reading(Playback *playback)
{
    playback_set(playback, "strict", "");
    playback_set(playback, "keep-going", "");
    for (const Dialect *const *dialect = dialects; *dialect; dialect++) {
        if ((*dialect)->frontend->emits)
            playback_set(playback, "emit", (*dialect)->frontend->emits);
        build_folder(playback, *dialect);
    }
    playback_require(playback, !playback->met_bad_code, "a front end makes only code that verifies");
}

/* ---- Running ---- */

static void require_restorable(Playback *playback, const ModvmProgram *program, ModvmVm *vm)
{
    Slice head;
    Slice state = snapshot_parts(playback->heap, vm, &head);
    Playback *second = playback_new(playback->heap, playback->bundle);
    ModvmVm *restored = head.length ? load_snapshot(second, program, head, state) : NULL;
    playback_require(playback, restored || playback->met_limit || second->met_limit,
                     "a snapshot that was saved can be loaded");
    if (restored)
        playback_go_on(second, restored);
    modvm_vm_free(restored);
}

static void try_running(Playback *playback)
{
    playback_set(playback, "optimise", "2");
    ModvmProgram *program = playback_link(playback, playback_compile(playback));
    ModvmVm *vm = playback_new_vm(playback, program);
    if (vm) {
        playback_start(playback, vm);
        require_restorable(playback, program, vm);
        playback_finish(playback, vm);
    }
    modvm_vm_free(vm);
    modvm_program_free(program);
    playback_require(playback, !playback->met_bad_code, "a front end makes only code that verifies");
    if (!vm || playback->met_limit)
        return;
    Playback *plain = playback_new(playback->heap, playback->bundle);
    playback_set(plain, "optimise", "0");
    const char *expected = playback_run(plain);
    const char *actual = buffer_finish(playback->heap, &playback->results).bytes;
    playback_require(playback, plain->met_limit || strcmp(expected, actual) == 0,
                     "the results are the same at -O0");
}

/* ---- What the library saves ---- */

ModvmModule *load_image(Playback *playback, Slice image)
{
    Writer writer = {.heap = playback->heap};
    envelope_begin(&writer, &module_file_envelope);
    write_unsigned(&writer, 1);
    write_slice(&writer, image);
    write_slice(&writer, SLICE("")); /* no anchor */
    ModvmScript file = exact_file(writer.heap, envelope_end(&writer));
    ModvmModule *module;
    modvm_module_load(&playback->host, &file, &module);
    return module;
}

static void try_module(Playback *playback)
{
    const BundleFile *image = bundle_find(playback->bundle, IMAGE_FILE);
    ModvmProgram *program = playback_link(playback, image ? load_image(playback, image->bytes) : NULL);
    ModvmVm *vm = playback_new_vm(playback, program);
    if (vm) {
        tools_dump(program, playback_collect, &(Collected){.heap = playback->heap});
        playback_start(playback, vm);
        snapshot_parts(playback->heap, vm, &(Slice){0});
        playback_finish(playback, vm);
    }
    modvm_vm_free(vm);
    modvm_program_free(program);
}

static void try_snapshot(Playback *playback)
{
    const BundleFile *state = bundle_find(playback->bundle, STATE_FILE);
    const BundleFile *store = bundle_find(playback->bundle, STORE_FILE);
    ModvmProgram *program = playback_link(playback, playback_compile(playback));
    ModvmVm *vm = playback_new_vm(playback, program);
    Slice head = {0};
    if (vm && state) {
        snapshot_parts(playback->heap, vm, &head);
        modvm_vm_free(vm);
        vm = head.length ? load_snapshot(playback, program, head, state->bytes) : NULL;
    }
    if (vm && store) {
        ModvmScript file = exact_file(playback->heap, store->bytes);
        modvm_store_import(vm, &file);
    }
    if (vm) {
        playback_go_on(playback, vm);
        snapshot_parts(playback->heap, vm, &head);
        playback_finish(playback, vm);
    }
    modvm_vm_free(vm);
    modvm_program_free(program);
}

const Target targets[] = {{"erm", try_reading, ANY_PART},     {"qsp", try_reading, ANY_PART},
                          {"wolf", try_reading, ANY_PART},    {"cob", try_reading, ANY_PART},
                          {"module", try_module, LAST_BYTES}, {"snapshot", try_snapshot, LAST_BYTES},
                          {"run", try_running, ANY_PART},     {"store", try_snapshot, LAST_TEXT},
                          {"world", try_running, LAST_TEXT},  {"profile", try_running, LAST_TEXT},
                          {"qproj", try_reading, LAST_TEXT},  {0}};

const Target *target_named(const Target *table, Slice name)
{
    for (const Target *target = table; target->name; target++)
        if (slice_equal(slice_of(target->name), name))
            return target;
    return NULL;
}

const char *target_try(const Target *target, Slice input)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Bundle bundle = bundle_parse(heap, input);
    Playback *playback = playback_new(heap, &bundle);
    target->attempt(playback);
    const char *broken = playback->broken;
    if (broken)
        fprintf(stderr, "%s", buffer_finish(heap, &playback->messages).bytes);
    heap_destroy(heap);
    return broken;
}

/* The snapshot file: the program's IR, the VM, the runtime's work in hand, and each dialect's model. */
#include "ir/code/image.h"
#include "runtime/core/fingerprint.h"
#include "runtime/core/runtime.h"

static const Envelope snapshot_envelope = {"modvm\0ss", 1, "snapshot", "use another copy of it"};

/* The IR as the passes left it, to which the tasks' positions refer. */
static Slices program_images(Heap *heap, const ModvmProgram *program)
{
    Slices images = {0};
    VECTOR_EACH (Code *const, code, &program->program->codes) {
        Writer writer = {.heap = heap};
        ir_write_image(&writer, (*code)->module);
        VECTOR_PUSH(heap, &images, buffer_slice(&writer.buffer));
    }
    return images;
}

static void write_work(SnapshotWriter *writer, const Runtime *runtime)
{
    Writer *bytes = &writer->bytes;
    write_unsigned(bytes, runtime->frame);
    write_unsigned(bytes, runtime->error_count);
    for (uint32_t i = 0; i < runtime->model_count; i++)
        write_unsigned(bytes, runtime->models[i].command_limit);
    write_unsigned(bytes, runtime->scheduling ? runtime->scheduling->prepared->group + 1 : 0);
    write_unsigned(bytes, runtime->sweep.kind);
    write_unsigned(bytes, runtime->sweep.next_model);
    write_unsigned(bytes, runtime->sweep.frames_left);
    write_unsigned(bytes, runtime->sweep.has_started);
    write_unsigned(bytes, runtime->unhandled.entries.count);
    VECTOR_EACH (const MapEntry, entry, &runtime->unhandled.entries) {
        write_slice(bytes, entry->key);
        write_unsigned(bytes, (uint64_t)entry->number);
    }
    write_unsigned(bytes, runtime->activations.count);
    VECTOR_EACH (const Activation, activation, &runtime->activations) {
        write_unsigned(bytes, activation->task->number);
        write_unsigned(bytes, activation->kind);
        write_unsigned(bytes, activation->reply == REPLY_PENDING ? REPLY_NONE : activation->reply);
        snapshot_write_value(writer, activation->answer);
    }
}

/* Last, and with no count, since 0.1.0 wrote none. */
static void write_links(Writer *bytes, const Runtime *runtime)
{
    VECTOR_EACH (const MapEntry, link, &runtime->link_settings.entries)
        write_slice(bytes, link->key);
}

static void read_links(Reader *bytes, Runtime *runtime)
{
    for (Slice left, right; !bytes->failed && reader_remaining(bytes);) {
        const MapEntry *link = map_add(runtime->heap, &runtime->link_settings, read_slice(bytes), NULL);
        reader_require(bytes, split_link(link->key.bytes, &left, &right));
    }
}

typedef struct Saving {
    Runtime *runtime;
    ModvmSink sink;
    void *user;
} Saving;

/* In a heap apart from the VM's, so that a VM near its cap can still be saved. */
static ModvmStatus write_snapshot(Host *host, void *context)
{
    const Saving *saving = context;
    Runtime *runtime = saving->runtime;
    SnapshotWriter writer = {.bytes.heap = host->heap};
    envelope_begin(&writer.bytes, &snapshot_envelope);
    write_word64(&writer.bytes, runtime->program->fingerprint);
    Slices images = program_images(host->heap, runtime->program);
    write_unsigned(&writer.bytes, images.count);
    VECTOR_EACH (const Slice, image, &images)
        write_slice(&writer.bytes, *image);
    snapshot_write_vm(&writer, runtime->vm);
    for (uint32_t i = 0; i < runtime->model_count; i++)
        runtime->models[i].prepared->dialect->save(&runtime->models[i], &writer);
    write_work(&writer, runtime);
    write_links(&writer.bytes, runtime);
    Slice file = envelope_end(&writer.bytes);
    return saving->sink(saving->user, file.bytes, file.length);
}

static ModvmStatus save_snapshot(Runtime *runtime, void *context)
{
    if (runtime->entries > 1)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "a snapshot cannot be taken from a callback");
    return host_run_apart(&runtime->host, write_snapshot, context);
}

ModvmStatus modvm_snapshot_save(ModvmVm *vm, ModvmSink sink, void *user)
{
    return runtime_enter(vm, save_snapshot, &(Saving){vm, sink, user});
}

/* A scheduled task is its dialect's and lies at the bottom; any other is the runtime's alone. */
static void read_activation(SnapshotReader *reader, Runtime *runtime)
{
    Reader *bytes = &reader->bytes;
    uint32_t number = read_below(bytes, reader->tasks.count);
    ActivationKind kind = read_below(bytes, ACTIVATION_KIND_COUNT);
    Reply reply = read_below(bytes, REPLY_FAILED + 1);
    Value answer = snapshot_read_value(reader);
    if (bytes->failed)
        return;
    Task *task = reader->tasks.items[number];
    Model *model = &runtime->models[task->routine->code->group];
    bool lowest = runtime->activations.count == 0;
    bool owned = kind == ACTIVATION_SCHEDULED && task->status != TASK_KILLED;
    if (!reader_require(bytes, !task->held && lowest == (kind != ACTIVATION_LINKED) &&
                                   reply != REPLY_PENDING &&
                                   (kind != ACTIVATION_SCHEDULED || model == runtime->scheduling) &&
                                   reader->claimed[number] == owned))
        return;
    reader->claimed[number] = true;
    runtime_activate(runtime, model, task, kind);
    VECTOR_LAST(&runtime->activations).reply = reply;
    VECTOR_LAST(&runtime->activations).answer = answer;
}

static void read_work(SnapshotReader *reader, Runtime *runtime)
{
    Reader *bytes = &reader->bytes;
    runtime->frame = read_unsigned(bytes);
    runtime->error_count = read_unsigned(bytes);
    for (uint32_t i = 0; i < runtime->model_count; i++)
        runtime->models[i].command_limit = read_unsigned(bytes);
    uint32_t scheduling = read_below(bytes, runtime->model_count + 1);
    runtime->scheduling = scheduling ? &runtime->models[scheduling - 1] : NULL;
    runtime->sweep.kind = read_below(bytes, SWEEP_KIND_COUNT);
    runtime->sweep.next_model = read_below(bytes, runtime->model_count + 1);
    runtime->sweep.frames_left = read_below(bytes, UINT64_MAX);
    runtime->sweep.has_started = read_below(bytes, 2);
    for (uint32_t count = read_count(bytes); count && !bytes->failed; count--) {
        MapEntry *entry = map_add(runtime->heap, &runtime->unhandled, read_slice(bytes), NULL);
        entry->number = (int64_t)(read_unsigned(bytes) & INT64_MAX >> 8);
    }
    for (uint32_t count = read_count(bytes); count && !bytes->failed; count--)
        read_activation(reader, runtime);
}

typedef struct Loading {
    const ModvmHost *given;
    const ModvmProgram *program;
    const ModvmScript *script;
    const char *path;
    Reader reader;
    ModvmProgram *own_program;
    ModvmVm **vm;
} Loading;

static ModvmStatus refuse(const Host *host, const Loading *loading, const char *why)
{
    return host_refuse(&host->callbacks, MODVM_FAILED, "bad-snapshot", loading->path, "%s", why);
}

/* 0.1.0 did not choose an engine by the mod's files, so the same command may choose another now. */
static void warn_of_engines(Runtime *runtime, const ModvmProgram *given)
{
    for (uint32_t i = 0; i < runtime->model_count && i < given->prepared.count; i++) {
        const char *engine = runtime->models[i].prepared->engine;
        if (engine && engine != given->prepared.items[i].engine)
            model_warn(&runtime->models[i], "snapshot-engine",
                       "this snapshot was taken with the engine '%s', and goes on with it", engine);
    }
}

/* A routine that the snapshot's program calls outside, and that neither a link nor the host's program
 * accounts for, would now do nothing. */
static ModvmStatus check_foreigns(const Host *host, const Loading *loading, Runtime *runtime)
{
    for (uint32_t i = 0; i < runtime->model_count && i < loading->program->prepared.count; i++) {
        const Prepared *prepared = runtime->models[i].prepared;
        VECTOR_EACH (const MapEntry, name, &prepared->foreign.entries) {
            Slice whole =
                slice_format(host->heap, "%s:%s", prepared->dialect->frontend->name, name->key.bytes);
            if (!map_find(&loading->program->prepared.items[i].foreign, name->key) &&
                !map_find(&runtime->foreigns, whole))
                return host_refuse(&host->callbacks, MODVM_FAILED, "bad-snapshot", loading->path,
                                   "this snapshot was taken with %s linked or bound; give the same --link "
                                   "and --bind options again",
                                   whole.bytes);
        }
    }
    return MODVM_OK;
}

static ModvmStatus restore_vm(Host *host, void *context)
{
    Loading *loading = context;
    Runtime *runtime =
        runtime_create(host, loading->own_program ? loading->own_program : loading->program, false);
    if (!runtime)
        return MODVM_FAILED;
    int64_t fuel = vm_fuel(runtime->vm);
    SnapshotReader reader = {
        .bytes = loading->reader, .vm = runtime->vm, .heap = heap_create_child(host->heap)};
    snapshot_read_vm(&reader);
    for (uint32_t i = 0; !reader.bytes.failed && i < runtime->model_count; i++)
        runtime->models[i].prepared->dialect->load(&runtime->models[i], &reader);
    read_work(&reader, runtime);
    read_links(&reader.bytes, runtime);
    if (reader.bytes.failed)
        return refuse(host, loading, "this snapshot is malformed");
    snapshot_reader_finish(&reader);
    heap_destroy(reader.heap);
    runtime->vm->signal = SIGNAL_NONE;
    vm_set_fuel(runtime->vm, fuel);
    ModvmStatus status = runtime_make_links(runtime, true);
    if (status == MODVM_OK && loading->own_program)
        status = check_foreigns(host, loading, runtime);
    if (status == MODVM_OK) {
        warn_of_engines(runtime, loading->program);
        runtime_keep(runtime, host);
        runtime->own_program = loading->own_program;
        *loading->vm = runtime;
    }
    return status;
}

static bool are_same_images(const Slices *a, const Slices *b)
{
    for (uint32_t i = 0; a->count == b->count && i < a->count; i++)
        if (!slice_equal(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

/* The same scripts may have been compiled otherwise, by another release or at another -O. */
static bool choose_program(Host *host, Loading *loading, Heap *scratch)
{
    uint64_t fingerprint = read_word64(&loading->reader);
    bool is_same = fingerprint == loading->program->fingerprint;
    Slices images = {0};
    for (uint32_t count = read_count(&loading->reader); count && !loading->reader.failed; count--)
        VECTOR_PUSH(scratch, &images, read_slice(&loading->reader));
    Slices expected = program_images(scratch, loading->program);
    if (is_same && are_same_images(&images, &expected))
        return true;
    VECTOR_EACH (const Slice, image, &images)
        if (!read_verified_image(host, scratch, *image, loading->path))
            return false;
    loading->own_program = link_images(host, host->heap, &images, false);
    if (!loading->own_program)
        return false;
    loading->own_program->program->optimise = loading->program->program->optimise;
    const char *fault = NULL;
    if (!images.count || loading->own_program->fingerprint != fingerprint)
        fault = "this snapshot is malformed";
    else if (!is_same &&
             !fingerprint_is_released_form(scratch, loading->own_program->program, loading->program->program))
        fault =
            "this snapshot was taken with other scripts, or other compiling options; to carry a game over "
            "changed scripts, export its store and import that";
    if (fault)
        refuse(host, loading, fault);
    return !fault;
}

static ModvmStatus open_snapshot(Host *host, void *context)
{
    Loading *loading = context;
    Host reading = *host;
    reading.heap = heap_create_child(host->heap);
    host_allow_saved_vm(&reading);
    File file;
    ModvmStatus status = host_read(&reading, loading->script, &file);
    if (status != MODVM_OK)
        return status;
    loading->path = file.path;
    const char *fault = envelope_open(reading.heap, &snapshot_envelope, file.bytes, &loading->reader);
    if (fault)
        return refuse(host, loading, fault);
    if (!choose_program(host, loading, reading.heap))
        return MODVM_FAILED;
    status = host_run(loading->given, HOST_RUNS, restore_vm, loading);
    heap_destroy(reading.heap);
    if (status == MODVM_OK && loading->own_program)
        host_keep_heap(host);
    return status;
}

ModvmStatus modvm_snapshot_load(const ModvmHost *host, const ModvmProgram *program, const ModvmScript *file,
                                ModvmVm **vm)
{
    *vm = NULL;
    return host_run(host, HOST_COMPILES, open_snapshot,
                    &(Loading){.given = host, .program = program, .script = file, .vm = vm});
}

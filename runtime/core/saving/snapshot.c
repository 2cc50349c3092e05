/* The snapshot file: an archive of the VM, each dialect's model, and the runtime's work in hand. It holds
 * state and not the program, of which it keeps only the names that the state's numbers stand for. */
#include "runtime/core/saving/snapshot.h"

#include "ir/code/image.h"
#include "runtime/core/build/fingerprint.h"

static const Envelope snapshot_envelope = {"modvm\0ss", 2, "snapshot", "use another copy of it"};

static void walk_provenance(Archive *archive, Provenance *provenance)
{
    ARCHIVE_FIELD(archive, "fingerprint", provenance->fingerprint);
    ARCHIVE_FIELD(archive, "digest", provenance->digest);
    archive_slices(archive, "layouts", &provenance->layouts);
    archive_slices(archive, "modules", &provenance->images);
}

/* A scheduled task is its dialect's and lies at the bottom; any other is the runtime's alone. */
bool restore_activation(Runtime *runtime, Task *task, ActivationKind kind, Reply reply, Value answer)
{
    Model *model = &runtime->models[task->routine->code->group];
    bool lowest = runtime->activations.count == 0;
    bool owned = kind == ACTIVATION_SCHEDULED && task->status != TASK_KILLED;
    if (task->held || lowest != (kind != ACTIVATION_LINKED) || reply == REPLY_PENDING ||
        (kind == ACTIVATION_SCHEDULED && model != runtime->scheduling) || task->claimed != owned)
        return false;
    task->claimed = true;
    runtime_activate(runtime, model, task, kind);
    VECTOR_LAST(&runtime->activations).reply = reply;
    VECTOR_LAST(&runtime->activations).answer = answer;
    return true;
}

static void walk_activations(Snapshot *snapshot, Runtime *runtime)
{
    Archive *archive = &snapshot->archive;
    ARCHIVE_RECORDS (archive, "activations", i, runtime->activations.count) {
        Activation held = archive->reading ? (Activation){0} : runtime->activations.items[i];
        /* A command that was pending is offered again. */
        held.reply = held.reply == REPLY_PENDING ? REPLY_NONE : held.reply;
        uint32_t number =
            archive_below(archive, "task", held.task ? held.task->number : 0, snapshot->tasks.count);
        ARCHIVE_BELOW(archive, "kind", held.kind, ACTIVATION_KIND_COUNT);
        ARCHIVE_BELOW(archive, "reply", held.reply, REPLY_FAILED + 1);
        snapshot_value(snapshot, "answer", &held.answer);
        if (archive->reading && archive_is_good(archive))
            archive_require(archive, restore_activation(runtime, snapshot->tasks.items[number], held.kind,
                                                        held.reply, held.answer));
    }
}

static void walk_work(Snapshot *snapshot, Runtime *runtime)
{
    Archive *archive = &snapshot->archive;
    ARCHIVE_FIELD(archive, "frame", runtime->frame);
    ARCHIVE_FIELD(archive, "errors", runtime->error_count);
    uint32_t scheduling = runtime->scheduling ? runtime->scheduling->prepared->group + 1 : 0;
    ARCHIVE_BELOW(archive, "scheduling", scheduling, runtime->model_count + 1);
    runtime->scheduling = scheduling ? &runtime->models[scheduling - 1] : NULL;
    archive_record(archive, "sweep");
    ARCHIVE_BELOW(archive, "kind", runtime->sweep.kind, SWEEP_KIND_COUNT);
    ARCHIVE_BELOW(archive, "next-model", runtime->sweep.next_model, runtime->model_count + 1);
    ARCHIVE_FIELD(archive, "frames-left", runtime->sweep.frames_left);
    ARCHIVE_FIELD(archive, "has-started", runtime->sweep.has_started);
    archive_end(archive);
    archive_map(archive, "unhandled", runtime->heap, &runtime->unhandled);
    VECTOR_EACH (const MapEntry, entry, &runtime->unhandled.entries)
        archive_require(archive, entry->number >= 0 && entry->number <= INT64_MAX / 2);
    archive_map(archive, "links", runtime->heap, &runtime->link_settings);
    VECTOR_EACH (const MapEntry, link, &runtime->link_settings.entries)
        archive_require(archive, split_link(link->key.bytes, &(Slice){0}, &(Slice){0}));
    walk_activations(snapshot, runtime);
}

static void walk_model(Snapshot *snapshot, Model *model)
{
    Archive *archive = &snapshot->archive;
    const Dialect *dialect = model->prepared->dialect;
    archive_record(archive, dialect->frontend->name);
    ARCHIVE_FIELD(archive, "command-limit", model->command_limit);
    if (dialect->archive)
        dialect->archive(model, snapshot);
    archive_end(archive);
}

static bool walk_state(Snapshot *snapshot, Runtime *runtime)
{
    archive_record(&snapshot->archive, "vm");
    snapshot_vm(snapshot);
    archive_end(&snapshot->archive);
    for (uint32_t i = 0; i < runtime->model_count && archive_is_good(&snapshot->archive); i++)
        walk_model(snapshot, &runtime->models[i]);
    walk_work(snapshot, runtime);
    return snapshot_end(snapshot);
}

/* Compiling the scripts again does not give a program that an earlier release lowered, or one that was
 * compiled for its links of routines. */
static bool must_carry_program(const Runtime *runtime)
{
    bool must = runtime->own_program != NULL;
    VECTOR_EACH (Code *const, code, &runtime->program->program->codes)
        must |= !ir_section((*code)->module, SECTION_DIGEST).bytes ||
                (runtime->link_settings.entries.count && ir_section((*code)->module, SECTION_FOREIGN).bytes);
    return must;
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
    Provenance provenance = {.fingerprint = runtime->program->fingerprint,
                             .digest = runtime->program->digest};
    bool carries = must_carry_program(runtime);
    VECTOR_EACH (Code *const, code, &runtime->program->program->codes) {
        if (carries)
            VECTOR_PUSH(host->heap, &provenance.images, ir_stored_image(host->heap, (*code)->module, false));
        else
            VECTOR_PUSH(host->heap, &provenance.layouts, (*code)->module->layout);
    }
    Writer writer = {.heap = host->heap};
    Snapshot snapshot;
    envelope_begin(&writer, &snapshot_envelope);
    snapshot_begin_writing(&snapshot, runtime->vm, &writer);
    walk_provenance(&snapshot.archive, &provenance);
    walk_state(&snapshot, runtime);
    Slice file = envelope_end(&writer);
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

typedef struct Loading {
    const ModvmHost *given;
    const ModvmProgram *program;
    const ModvmScript *script;
    const char *path;
    uint32_t version;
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

/* 0.1.0 kept no trace of a link between variables. */
static void warn_of_links(Runtime *runtime, const Loading *loading)
{
    if (loading->version == 1 && runtime->model_count > 1 && !runtime->link_settings.entries.count)
        model_warn(
            runtime->models, "snapshot-links",
            "a snapshot of 0.1.0 does not name its links, so this one goes on with none; if it had any, "
            "give the same --link options again");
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
    host_surround(host, &loading->program->surroundings);
    Runtime *runtime =
        runtime_create(host, loading->own_program ? loading->own_program : loading->program, false);
    if (!runtime)
        return MODVM_FAILED;
    int64_t fuel = vm_fuel(runtime->vm);
    Heap *scratch = heap_create_child(host->heap);
    Snapshot snapshot;
    if (loading->version != 1)
        snapshot_begin_reading(&snapshot, runtime->vm, scratch, loading->reader.data);
    if (loading->version == 1 ? !read_state_version1(runtime, scratch, loading->reader)
                              : !walk_state(&snapshot, runtime))
        return refuse(host, loading, "this snapshot is malformed");
    heap_destroy(scratch);
    runtime->vm->signal = SIGNAL_NONE;
    vm_set_fuel(runtime->vm, fuel);
    ModvmStatus status = runtime_make_links(runtime, true);
    if (status == MODVM_OK && loading->own_program)
        status = check_foreigns(host, loading, runtime);
    if (status == MODVM_OK) {
        warn_of_engines(runtime, loading->program);
        warn_of_links(runtime, loading);
        runtime_keep(runtime, host);
        runtime->own_program = loading->own_program;
        *loading->vm = runtime;
    }
    return status;
}

/* Whether the state's numbers mean the same in the host's program. */
static bool fits_program(Heap *scratch, const Provenance *stored, const Program *program)
{
    const Slices *modules = stored->images.count ? &stored->images : &stored->layouts;
    for (uint32_t i = 0; modules->count == program->codes.count && i < modules->count; i++) {
        const IrModule *module = program->codes.items[i]->module;
        if (!slice_equal(modules->items[i],
                         stored->images.count ? ir_stored_image(scratch, module, false) : module->layout))
            return false;
    }
    return modules->count == program->codes.count;
}

/* A snapshot does not say where the scripts are now. A released module has no folder apart from its sections.
 */
static void share_folders(Heap *heap, Program *carried, const Program *given)
{
    for (uint32_t i = 0; i < carried->codes.count && i < given->codes.count; i++) {
        IrModule *module = (IrModule *)carried->codes.items[i]->module;
        if (ir_section(module, SECTION_DIGEST).bytes)
            module->folder = slice_copy(heap, given->codes.items[i]->module->folder);
    }
}

/* Returns NULL, or why the snapshot is not for this program. */
static const char *choose_program(Host *host, Loading *loading, Heap *scratch)
{
    const char *const malformed = "this snapshot is malformed";
    const ModvmProgram *program = loading->program;
    Provenance stored = {0};
    if (loading->version == 1) {
        if (!read_provenance_version1(scratch, &loading->reader, &stored))
            return malformed;
    } else {
        Archive archive;
        archive_begin_reading(&archive, scratch, loading->reader.data);
        walk_provenance(&archive, &stored);
        if (!archive_is_good(&archive))
            return malformed;
    }
    bool is_same = stored.digest == program->digest || stored.fingerprint == program->fingerprint;
    if (is_same && loading->version != 1 && fits_program(scratch, &stored, program->program))
        return NULL;
    if (stored.images.count) {
        Host quiet = *host;
        quiet.callbacks.report = NULL;
        VECTOR_EACH (Slice, image, &stored.images) {
            const IrModule *outline = ir_open_image(scratch, *image);
            if (!outline || outline->material.count)
                return malformed;
            *image = slice_copy(host->heap, *image);
        }
        loading->own_program = link_images(&quiet, host->heap, &stored.images, program->program->optimising);
        if (!loading->own_program || loading->own_program->fingerprint != stored.fingerprint)
            return malformed;
        if (is_same)
            share_folders(host->heap, loading->own_program->program, program->program);
        if (is_same || fingerprint_is_released_form(scratch, loading->own_program->program, program->program))
            return NULL;
    }
    return is_same
               ? "this snapshot was taken with these scripts compiled otherwise; give the same options, and "
                 "build any module again"
               : "this snapshot was taken with other scripts, or other compiling options; to carry a game "
                 "over changed scripts, export its store and import that";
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
    if (!fault) {
        loading->version = envelope_version(file.bytes);
        fault = choose_program(host, loading, reading.heap);
    }
    if (fault)
        return refuse(host, loading, fault);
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

/* Version 1 of the snapshot file: the whole program's IR, the VM, each model, and the work in hand. */
#include "ir/code/image.h"
#include "runtime/core/saving/snapshot.h"

bool read_provenance_version1(Heap *heap, Reader *reader, Provenance *provenance)
{
    provenance->fingerprint = provenance->digest = read_word64(reader);
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        Slice image = ir_convert_image_version1(heap, read_slice(reader), &(const char *){0});
        reader_require(reader, image.bytes != NULL);
        VECTOR_PUSH(heap, &provenance->images, image);
    }
    return reader_require(reader, provenance->images.count != 0);
}

static void read_activation(SnapshotReader *reader, Runtime *runtime)
{
    Reader *bytes = &reader->bytes;
    uint32_t number = read_below(bytes, reader->tasks.count);
    ActivationKind kind = read_below(bytes, ACTIVATION_KIND_COUNT);
    Reply reply = read_below(bytes, REPLY_FAILED + 1);
    Value answer = snapshot_read_value(reader);
    if (!bytes->failed)
        reader_require(bytes, restore_activation(runtime, reader->tasks.items[number], kind, reply, answer));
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

bool read_state_version1(Runtime *runtime, Heap *scratch, Reader bytes)
{
    SnapshotReader reader = {.bytes = bytes, .vm = runtime->vm, .heap = scratch};
    snapshot_read_vm(&reader);
    for (uint32_t i = 0; i < runtime->model_count; i++) {
        const Dialect *dialect = runtime->models[i].prepared->dialect;
        if (reader_require(&reader.bytes, dialect->load_version1 != NULL))
            dialect->load_version1(&runtime->models[i], &reader);
    }
    read_work(&reader, runtime);
    snapshot_reader_finish(&reader);
    return reader_require(&reader.bytes, reader_remaining(&reader.bytes) == 0);
}

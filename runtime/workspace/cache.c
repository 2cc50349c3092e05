#include "runtime/workspace/cache.h"

#include "ir/base/stored/bytes.h"
#include "ir/base/text/path.h"
#include "runtime/system/system.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define CACHE_ENDING ".modvm-cache"

enum {
    DAYS_KEPT = 30
};

static const Envelope cache_envelope = {{'m', 'o', 'd', 'v', 'm', 'C', 'C', 'H'}, 1, "cache", "build again"};

struct Cache {
    Heap *heap;
    const char *folder, *path;
    Fingerprint compiler; /* and whatever else bears on every job */
    Slice earlier;        /* the file as it was */
    Map entries;          /* a job's key to a Slice of `earlier` */
    const Map *known;     /* fingerprints that spare reading a file again */
    Writer later;
};

Fingerprint fingerprint_of(const char *path, Slice bytes)
{
    XXH128_hash_t hash = XXH3_128bits(bytes.length ? bytes.bytes : "", bytes.length);
    return (Fingerprint){path, {hash.low64, hash.high64}};
}

static bool same_hash(const Fingerprint *a, const Fingerprint *b)
{
    return a->hash[0] == b->hash[0] && a->hash[1] == b->hash[1];
}

Fingerprint fingerprint_of_input(const char *path, FileStatus status, const File *file)
{
    if (!file)
        return (Fingerprint){path, {status, 0}};
    Fingerprint fingerprint = fingerprint_of(path, file->bytes);
    fingerprint.hash[0] ^= hash_bytes(file->path, strlen(file->path));
    return fingerprint;
}

static void write_text(Writer *writer, const char *text)
{
    write_slice(writer, slice_of(text));
}

static const char *read_text(Reader *reader, Heap *heap)
{
    return slice_copy(heap, read_slice(reader)).bytes;
}

static void write_arguments(Writer *writer, const Arguments *arguments)
{
    write_unsigned(writer, arguments->count);
    VECTOR_EACH (const ModvmSetting, setting, arguments) {
        write_text(writer, setting->name);
        write_text(writer, setting->value);
    }
}

static void write_unit(Writer *writer, const Unit *unit)
{
    write_text(writer, unit_dialect_name(unit));
    write_text(writer, unit->program.name);
    write_byte(writer, unit->program.check_only);
    write_text(writer, unit->program.remark ? unit->program.remark : "");
    write_slice(writer, unit->program.details);
    write_unsigned(writer, unit->program.files.count);
    VECTOR_EACH (const InputFile, file, &unit->program.files) {
        write_text(writer, file->path);
        write_byte(writer, (uint8_t)(file->named + 2 * file->library + 4 * file->is_own_data));
    }
    write_arguments(writer, unit->settings);
}

/* Portable bytes for all that decides a job's outcome, apart from the contents of files. */
static Slice key_of(const Cache *cache, const Job *job)
{
    Writer description = {.heap = job->heap};
    buffer_append(job->heap, &description.buffer, MAP_KEY(cache->compiler.hash));
    write_text(&description, job->target ? job->target : "");
    for (uint32_t i = 0; i < job->unit_count; i++)
        write_unit(&description, &job->units[i]);
    Fingerprint key = fingerprint_of(NULL, buffer_slice(&description.buffer));
    return slice_copy(job->heap, MAP_KEY(key.hash));
}

static void write_fingerprints(Writer *writer, const Fingerprints *fingerprints)
{
    write_unsigned(writer, fingerprints->count);
    VECTOR_EACH (const Fingerprint, fingerprint, fingerprints) {
        write_text(writer, fingerprint->path);
        write_word64(writer, fingerprint->hash[0]);
        write_word64(writer, fingerprint->hash[1]);
    }
}

static void read_fingerprints(Reader *reader, Heap *heap, Fingerprints *fingerprints)
{
    for (uint32_t count = read_count(reader); count > 0; count--) {
        Fingerprint fingerprint = {.path = read_text(reader, heap)};
        fingerprint.hash[0] = read_word64(reader);
        fingerprint.hash[1] = read_word64(reader);
        VECTOR_PUSH(heap, fingerprints, fingerprint);
    }
}

static void write_report(Writer *writer, const Report *report)
{
    write_unsigned(writer, report->messages.count);
    VECTOR_EACH (const Message, message, &report->messages) {
        const uint32_t numbers[] = {(uint32_t)message->severity, message->line, message->column,
                                    message->caret};
        const char *const texts[] = {message->code, message->text, message->file, message->part,
                                     message->excerpt};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            write_unsigned(writer, numbers[i]);
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            write_text(writer, texts[i]);
    }
}

static void read_report(Reader *reader, Report *report)
{
    for (uint32_t count = read_count(reader); count > 0; count--) {
        Message message = {.severity = (int32_t)read_below(reader, MODVM_ERROR + 1)};
        message.line = read_below(reader, UINT32_MAX);
        message.column = read_below(reader, UINT32_MAX);
        message.caret = read_below(reader, UINT16_MAX);
        const char **const texts[] = {&message.code, &message.text, &message.file, &message.part,
                                      &message.excerpt};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            *texts[i] = read_text(reader, report->heap);
        VECTOR_PUSH(report->heap, &report->messages, message);
    }
}

static void read_entries(Cache *cache)
{
    Buffer contents = {0};
    Reader body;
    if (system_read_file(cache->heap, cache->path, UINT64_MAX, &contents) != READ_DONE ||
        envelope_open(cache->heap, &cache_envelope, buffer_slice(&contents), &body))
        return;
    cache->earlier = buffer_slice(&contents);
    while (reader_remaining(&body) && !body.failed) {
        Slice key = read_slice(&body);
        Slice entry = read_slice(&body);
        if (!body.failed)
            map_add(cache->heap, &cache->entries, key, NULL)->pointer =
                heap_copy(cache->heap, &entry, sizeof entry);
    }
}

static Fingerprint identify_command_line(Heap *heap, const Batch *batch)
{
    const Workspace *workspace = batch->workspace;
    Writer writer = {.heap = heap};
    write_text(&writer, workspace->access->working_folder ? workspace->access->working_folder : "");
    write_text(&writer, batch->purpose);
    write_arguments(&writer, &workspace->settings);
    VECTOR_EACH (const char *const, path, &workspace->paths)
        write_text(&writer, *path);
    return fingerprint_of(NULL, buffer_slice(&writer.buffer));
}

Cache *cache_open(const Batch *batch)
{
    Heap *heap = heap_create_child(batch->workspace->heap);
    Cache *cache = HEAP_NEW(heap, Cache);
    Fingerprint line = identify_command_line(heap, batch);
    Slice name = slice_format(heap, "%016" PRIx64 "%016" PRIx64 CACHE_ENDING, line.hash[0], line.hash[1]);
    Slice compiler =
        slice_format(heap, "%s %s %" PRIu64, name.bytes, modvm_version(), system_executable_stamp());
    *cache = (Cache){.heap = heap,
                     .folder = batch->cache_folder,
                     .path = path_join(heap, slice_of(batch->cache_folder), name),
                     .compiler = fingerprint_of(NULL, compiler),
                     .known = batch->fingerprints,
                     .later = {.heap = heap}};
    read_entries(cache);
    envelope_begin(&cache->later, &cache_envelope);
    return cache;
}

void cache_remember(Cache *cache, const Job *job)
{
    if (job->unrepeatable)
        return;
    write_slice(&cache->later, job->key);
    if (job->cached) {
        write_slice(&cache->later, job->recalled);
        return;
    }
    Writer entry = {.heap = job->heap};
    write_unsigned(&entry, job->status);
    write_fingerprints(&entry, &job->inputs);
    write_fingerprints(&entry, &job->outputs);
    write_report(&entry, &job->report);
    write_slice(&cache->later, buffer_slice(&entry.buffer));
}

static void remove_old_files(const Cache *cache)
{
    FolderEntries entries = {0};
    system_list_folder(cache->heap, cache->folder, &entries);
    VECTOR_EACH (const FolderEntry, entry, &entries)
        if (slice_ends_with(slice_of(entry->name), SLICE(CACHE_ENDING)))
            system_remove_if_older(path_join(cache->heap, slice_of(cache->folder), slice_of(entry->name)),
                                   DAYS_KEPT);
}

/* A cache that cannot be written costs only time, so that is no error. */
void cache_close(Cache *cache)
{
    Slice later = envelope_end(&cache->later);
    if (cache->earlier.length == 0 && system_make_folders(cache->heap, cache->folder))
        remove_old_files(cache);
    SystemDraft draft;
    if (!slice_equal(later, cache->earlier) && system_begin_draft(cache->heap, cache->path, &draft)) {
        fwrite(later.bytes, 1, later.length, draft.stream);
        system_commit_draft(&draft, 0, false);
    }
    heap_destroy(cache->heap);
}

static bool input_is_unchanged(CacheWorker *worker, const Fingerprint *input)
{
    const MapEntry *surveyed = map_find(worker->cache->known, slice_of(input->path));
    if (surveyed)
        return same_hash(surveyed->pointer, input);
    const MapEntry *known = map_find(&worker->fingerprints, slice_of(input->path));
    if (known)
        return same_hash(known->pointer, input);
    File file;
    FileStatus status = files_read(worker->files, input->path, &file);
    Fingerprint now = fingerprint_of_input(NULL, status, status == FILE_READ ? &file : NULL);
    if (status == FILE_READ)
        map_add(worker->heap, &worker->fingerprints, slice_of(input->path), NULL)->pointer =
            heap_copy(worker->heap, &now, sizeof now);
    return same_hash(&now, input);
}

static bool output_is_unchanged(CacheWorker *worker, const Fingerprint *output)
{
    ReadResult result = system_read_file(worker->heap, output->path, UINT64_MAX, &worker->contents);
    const char *real = result == READ_LINK ? system_real_path(worker->heap, output->path) : NULL;
    if ((real ? system_read_file(worker->heap, real, UINT64_MAX, &worker->contents) : result) != READ_DONE)
        return false;
    Fingerprint now = fingerprint_of(NULL, buffer_slice(&worker->contents));
    return same_hash(&now, output);
}

static bool read_entry(CacheWorker *worker, Slice entry, Job *job)
{
    Reader reader = {.data = entry};
    job->status = read_below(&reader, EXIT_USAGE);
    read_fingerprints(&reader, job->heap, &job->inputs);
    VECTOR_EACH (const Fingerprint, input, &job->inputs)
        if (!input_is_unchanged(worker, input))
            return false;
    read_fingerprints(&reader, job->heap, &job->outputs);
    VECTOR_EACH (const Fingerprint, output, &job->outputs)
        if (!output_is_unchanged(worker, output))
            return false;
    read_report(&reader, &job->report);
    return !reader.failed;
}

bool cache_recall(CacheWorker *worker, Job *job)
{
    job->key = key_of(worker->cache, job);
    const MapEntry *entry = map_find(&worker->cache->entries, job->key);
    if (entry && read_entry(worker, job->recalled = *(const Slice *)entry->pointer, job))
        return true;
    job->status = EXIT_FINE;
    job->inputs.count = job->outputs.count = job->report.messages.count = 0;
    return false;
}

#include "runtime/cli/check/baseline.h"

#include "ir/base/text/path.h"
#include "ir/base/text/text.h"
#include "runtime/cli/report/json.h"
#include "runtime/workspace/mod.h"

#include <errno.h>

enum {
    BASELINE_VERSION = 1
};

static const OutputKind baseline_kind = {"a baseline", STATIC_SLICE("\"faults\""), false};

/* The key of a fault is the JSON of these fields, and it is written as such. */
static Slice key_of(Heap *heap, json_t *file, json_t *part, json_t *code, json_t *text)
{
    Buffer key = {0};
    json_append(heap, &key,
                json_pack("{so so so so}", "file", file, "part", part, "code", code, "text", text));
    return buffer_slice(&key);
}

static bool read_fault(Baseline *baseline, json_t *fault)
{
    const char *file, *part, *code, *text;
    json_int_t count;
    if (json_unpack(fault, "{ss ss ss ss sI}", "file", &file, "part", &part, "code", &code, "text", &text,
                    "count", &count) != 0 ||
        count < 0 || count > INT32_MAX)
        return false;
    Slice key =
        key_of(baseline->heap, json_string(file), json_string(part), json_string(code), json_string(text));
    map_add(baseline->heap, baseline->recording ? &baseline->earlier : &baseline->counts, key, NULL)
        ->number += count;
    return true;
}

static bool read_faults(Baseline *baseline, Slice bytes)
{
    Slice text = text_of_file(baseline->heap, bytes, NULL);
    json_error_t error;
    json_t *root = json_loadb(text.bytes, text.length, 0, &error);
    if (!root) {
        display_error("%s:%d: this is not a baseline: %s", baseline->path, error.line, error.text);
        return false;
    }
    json_t *faults = json_object_get(root, "faults");
    bool good = json_integer_value(json_object_get(root, "modvm-baseline")) == BASELINE_VERSION &&
                json_is_array(faults);
    for (size_t i = 0; good && i < json_array_size(faults); i++)
        good = read_fault(baseline, json_array_get(faults, i));
    if (!good)
        display_error("'%s' is not a baseline of version %d; make one with --write-baseline", baseline->path,
                      BASELINE_VERSION);
    json_decref(root);
    return good;
}

bool baseline_begin(Baseline *baseline, const Invocation *invocation, const char *path, bool recording)
{
    Heap *heap = invocation->heap;
    *baseline = (Baseline){.invocation = invocation,
                           .heap = heap,
                           .path = path,
                           .recording = recording,
                           .files = files_begin(heap, invocation->workspace.access)};
    if (!recording && system_entry_kind(path) == ENTRY_MISSING) {
        display_error("there is no baseline '%s'; make it with --write-baseline %s", path, path);
        return false;
    }
    if (recording &&
        !invocation_write(invocation, (Output){.kind = &baseline_kind, .path = path}, (Slice){0}))
        return false;
    baseline->folder = system_real_path(heap, folder_of(heap, path));
    if (!baseline->folder) {
        display_error("cannot write '%s': %s", path, strerror(errno));
        return false;
    }
    Slice bytes;
    if (recording && (system_is_stream(path) || system_read_head(path, &(char){0}, 1) == 0))
        return true;
    return read_named_file(heap, path, invocation->limits.file_size, &bytes) && read_faults(baseline, bytes);
}

static bool is_known(Baseline *baseline, Heap *scratch, const Message *message)
{
    const char *absolute = message->file[0] ? files_absolute(&baseline->files, scratch, message->file) : NULL;
    const char *file = absolute ? path_relative(scratch, slice_of(baseline->folder), slice_of(absolute)).bytes
                                : message->file;
    Slice text = slice_trim(slice_of(message->excerpt[0] ? message->excerpt : message->text));
    Slice key = key_of(scratch, json_text_of(file), json_text_of(message->part), json_text_of(message->code),
                       json_text(text));
    if (baseline->recording) {
        map_add(baseline->heap, &baseline->counts, key, NULL)->number++;
        return true;
    }
    MapEntry *entry = map_find(&baseline->counts, key);
    return entry && entry->number-- > 0;
}

void baseline_apply(Baseline *baseline, Report *report)
{
    uint32_t kept = 0;
    bool hiding = false;
    VECTOR_EACH (const Message, message, &report->messages) {
        if (message->severity != MODVM_NOTE) {
            bool stops = message->severity == MODVM_ERROR && tools_stops_reading(message->code);
            hiding = !stops && is_known(baseline, report->heap, message);
            baseline->hidden += hiding;
            baseline->unread += stops;
        }
        if (!hiding)
            report->messages.items[kept++] = *message;
    }
    report->messages.count = kept;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const MapEntry *)a)->key.bytes, ((const MapEntry *)b)->key.bytes);
}

/* Whether this check would have met a fault again, if it were still there. */
static bool was_checked(Baseline *baseline, const Texts *named, Slice key)
{
    Heap *heap = baseline->heap;
    json_t *fault = json_loadb(key.bytes, key.length, 0, NULL);
    const char *name = json_string_value(json_object_get(fault, "file"));
    const char *file = path_join(heap, slice_of(baseline->folder), slice_of(name ? name : ""));
    json_decref(fault);
    const char *absolute = files_absolute(&baseline->files, heap, file);
    const char *real = absolute ? system_real_path(heap, absolute) : NULL;
    VECTOR_EACH (const char *const, path, named)
        if (absolute && *path && path_is_within(slice_of(absolute), slice_of(*path)))
            return !real || access_has_read(baseline->files.access, real);
    return false;
}

/* A header outside the named paths has faults from other folders' scripts too, so its count never falls. */
static void keep_other_faults(Baseline *baseline)
{
    Texts named = {0};
    VECTOR_EACH (const char *const, path, &baseline->invocation->workspace.paths)
        VECTOR_PUSH(baseline->heap, &named, system_real_path(baseline->heap, *path));
    VECTOR_EACH (const MapEntry, fault, &baseline->earlier.entries) {
        if (was_checked(baseline, &named, fault->key))
            continue;
        MapEntry *kept = map_add(baseline->heap, &baseline->counts, fault->key, NULL);
        kept->number = kept->number > fault->number ? kept->number : fault->number;
    }
}

/* Sorted, and a fault to a line, for the sake of version control. */
bool baseline_write(Baseline *baseline)
{
    Heap *heap = baseline->heap;
    keep_other_faults(baseline);
    VECTOR_SORT(&baseline->counts.entries, compare_entries);
    Buffer text = {0};
    buffer_format(heap, &text, "{\"modvm-baseline\": %d, \"faults\": [\n", BASELINE_VERSION);
    VECTOR_EACH (const MapEntry, fault, &baseline->counts.entries)
        buffer_format(heap, &text, "%.*s, \"count\": %u}%s\n", (int)fault->key.length - 1, fault->key.bytes,
                      (uint32_t)fault->number, fault == &VECTOR_LAST(&baseline->counts.entries) ? "" : ",");
    buffer_append(heap, &text, SLICE("]}\n"));
    return invocation_write(baseline->invocation, (Output){.kind = &baseline_kind, .path = baseline->path},
                            buffer_slice(&text));
}

#include "runtime/workspace/files.h"

#include "ir/base/path.h"
#include "runtime/cli/memory.h"
#include "runtime/cli/report/display.h"
#include "runtime/system/system.h"

#include <errno.h>
#include <inttypes.h>
#include <utf8proc.h>

enum {
    LONGEST_PATH = 4096,
    /* A script can spell one folder in endless ways, so what is remembered has a bound. */
    MOST_REMEMBERED_BYTES = 32 << 20,
    RECENT_FILES = 128,
    LARGEST_RECENT_FILE = 32 << 10
};

struct RecentFile {
    Buffer asked, found, contents;
    FileStatus status;
};

typedef struct Folder {
    const char *spelling; /* as it was asked for, but in the disk's letter case */
    const char *real;     /* NULL if it is missing */
    bool allowed;         /* for a missing one, whether the nearest one above it is */
    bool listed;
    bool is_complete; /* `names` is, so that a miss needs no system call */
    Map names;        /* in lower case, to their own spelling */
} Folder;

const char *folder_of(Heap *heap, const char *path)
{
    Slice folder = path_folder(slice_of(path));
    return folder.length ? slice_copy(heap, folder).bytes : ".";
}

bool path_is_within(Slice path, Slice folder)
{
    return slice_starts_with(path, folder) &&
           (path.length == folder.length || path.bytes[folder.length] == '/' ||
            slice_ends_with(folder, SLICE("/")));
}

const char *path_from(Heap *heap, const char *folder, const char *path)
{
    Buffer way = {0};
    Slice common = slice_of(folder);
    Slice whole = slice_of(path);
    for (; !path_is_within(whole, common); common = path_folder(common)) {
        if (path_folder(common).length == common.length || path_folder(common).length == 0)
            return path; /* on another drive */
        buffer_append(heap, &way, SLICE("../"));
    }
    Slice rest = slice_after(whole, common.length);
    buffer_append(heap, &way, slice_after(rest, slice_starts_with(rest, SLICE("/"))));
    return buffer_finish(heap, &way).bytes;
}

bool access_allow(Heap *heap, Access *access, const char *path)
{
    const char *real = system_real_path(heap, path);
    if (!real)
        return false;
    map_add(heap, &access->allowed, slice_of(real), NULL);
    bool is_new = true;
    for (Slice folder = path_folder(slice_of(real)); is_new; folder = path_folder(folder))
        map_add(heap, &access->above, folder, &is_new);
    return true;
}

/* The few files that may be read in a folder that is not allowed. */
static bool is_exception(const Access *access, Slice folder, Slice name)
{
    /* It lies at the mod's root, and the user may be working in a folder below that. */
    if (slice_equal(name, SLICE("oamod.yaml")))
        return map_find(&access->above, folder) != NULL;
    return access->output_folder && path_is_within(folder, slice_of(access->output_folder)) &&
           slice_ends_with_caseless(name, slice_of(access->output_ending));
}

bool access_allows(const Access *access, Slice real_path)
{
    while (!map_find(&access->allowed, real_path)) {
        Slice above = path_folder(real_path);
        if (above.length == real_path.length)
            return false;
        real_path = above;
    }
    return true;
}

Files files_begin(const Access *access, uint64_t size_limit)
{
    return (Files){.access = access, .size_limit = size_limit, .heap = memory_new_heap()};
}

void files_end(Files *files)
{
    heap_destroy(files->heap);
}

static Slice lower_case(Heap *heap, Buffer *output, Slice name)
{
    output->count = 0;
    for (; name.length && (unsigned char)name.bytes[0] < 0x80; name = slice_after(name, 1))
        VECTOR_PUSH(heap, output, ascii_lower(name.bytes[0]));
    while (name.length) {
        utf8proc_int32_t character;
        utf8proc_uint8_t lower[4] = {(utf8proc_uint8_t)name.bytes[0]};
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)name.bytes, (utf8proc_ssize_t)name.length, &character);
        size_t length = size > 0 ? (size_t)utf8proc_encode_char(utf8proc_tolower(character), lower) : 1;
        buffer_append(heap, output, (Slice){(const char *)lower, length});
        name = slice_after(name, size > 0 ? (size_t)size : 1);
    }
    return buffer_slice(output);
}

static void list_names(Files *files, Folder *folder)
{
    FolderEntries entries = {0};
    folder->is_complete = system_list_folder(files->heap, folder->real, &entries);
    VECTOR_EACH (FolderEntry, entry, &entries) {
        Slice key = lower_case(files->heap, &files->path, slice_of(entry->name));
        MapEntry *known = map_add(files->heap, &folder->names, key, NULL);
        /* The choice between two spellings must not depend on the disk's order. */
        if (!known->pointer || strcmp(entry->name, known->pointer) < 0)
            known->pointer = (void *)entry->name;
    }
    VECTOR_FREE(files->heap, &entries);
    folder->listed = true;
}

static const char *find_in_any_case(Files *files, Folder *folder, Slice name)
{
    if (!folder->listed)
        list_names(files, folder);
    const MapEntry *entry = map_find(&folder->names, lower_case(files->heap, &files->path, name));
    return entry ? entry->pointer : NULL;
}

static const char *join(Files *files, Buffer *output, const char *folder, Slice name)
{
    output->count = 0;
    buffer_append(files->heap, output, slice_of(folder));
    if (output->count && VECTOR_LAST(output) != '/')
        VECTOR_PUSH(files->heap, output, '/');
    buffer_append(files->heap, output, name);
    return buffer_finish(files->heap, output).bytes;
}

static Folder *find_folder(Files *files, Slice path);

/* Works out a folder that does not exist as it is spelt. */
static void search_for_folder(Files *files, Folder *folder, Slice path)
{
    if (path_folder(path).length == path.length)
        return;
    Folder *above = find_folder(files, path_folder(path));
    folder->allowed = above->allowed;
    if (!above->real)
        return;
    Slice name = path_name(path);
    folder->real = system_real_path(files->heap, join(files, &files->path, above->real, name));
    const char *other = folder->real ? NULL : find_in_any_case(files, above, name);
    if (other) {
        name = slice_of(other);
        folder->real = system_real_path(files->heap, join(files, &files->path, above->real, name));
    }
    folder->spelling = text_copy(files->heap, join(files, &files->path, above->spelling, name));
}

static Folder *find_folder(Files *files, Slice path)
{
    const MapEntry *known = map_find(&files->folders, path);
    if (known)
        return known->pointer;
    Folder *folder = HEAP_NEW(files->heap, Folder);
    map_add(files->heap, &files->folders, path, NULL)->pointer = folder;
    folder->spelling = path_join(files->heap, SLICE(""), path);
    folder->real = system_real_path(files->heap, path.length ? folder->spelling : ".");
    if (!folder->real)
        search_for_folder(files, folder, path);
    if (folder->real)
        folder->allowed = access_allows(files->access, slice_of(folder->real));
    return folder;
}

static FileStatus read_in_folder(Files *files, const Folder *folder, Slice name)
{
    if (slice_equal(name, SLICE("..")))
        return FILE_REFUSED;
    const char *path = join(files, &files->path, folder->real, name);
    ReadResult result = READ_LINK;
    if (folder->allowed || is_exception(files->access, slice_of(folder->real), name))
        result = system_read_file(files->heap, path, files->size_limit, &files->contents);
    if (result == READ_LINK) {
        /* Whether a file exists out there is none of the script's business either. */
        const char *real = system_real_path(files->heap, path);
        if (!real || !access_allows(files->access, slice_of(real)))
            return FILE_REFUSED;
        result = system_read_file(files->heap, real, files->size_limit, &files->contents);
    }
    static const FileStatus statuses[] = {[READ_DONE] = FILE_READ,
                                          [READ_MISSING] = FILE_MISSING,
                                          [READ_LINK] = FILE_REFUSED,
                                          [READ_TOO_LARGE] = FILE_TOO_LARGE,
                                          [READ_FAILED] = FILE_UNREADABLE};
    return statuses[result];
}

static FileStatus read_from_disk(Files *files, Slice whole, File *file)
{
    Folder *folder = find_folder(files, path_folder(whole));
    if (!folder->real)
        return folder->allowed ? FILE_MISSING : FILE_REFUSED;
    Slice name = path_name(whole);
    if (files->is_batch && folder->allowed && folder->is_complete && !find_in_any_case(files, folder, name))
        return FILE_MISSING;
    FileStatus status = read_in_folder(files, folder, name);
    const char *other =
        status == FILE_MISSING && folder->allowed ? find_in_any_case(files, folder, name) : NULL;
    if (other) {
        name = slice_of(other);
        status = read_in_folder(files, folder, name);
    }
    if (status == FILE_READ)
        *file = (File){join(files, &files->found, folder->spelling, name),
                       buffer_finish(files->heap, &files->contents)};
    return status;
}

static void keep(Files *files, Buffer *buffer, Slice bytes)
{
    buffer->count = 0;
    buffer_append(files->heap, buffer, bytes);
    buffer_finish(files->heap, buffer);
}

FileStatus files_read(Files *files, const char *path, File *file)
{
    if (heap_used(files->heap) > MOST_REMEMBERED_BYTES) {
        Files fresh = files_begin(files->access, files->size_limit);
        fresh.is_batch = files->is_batch;
        files_end(files);
        *files = fresh;
    }
    Slice whole = slice_of(path);
    if (whole.length == 0 || whole.length > LONGEST_PATH)
        return FILE_MISSING;
    if (!files->recent)
        files->recent = HEAP_ARRAY(files->heap, RecentFile, RECENT_FILES);
    RecentFile *recent = &files->recent[hash_bytes(whole.bytes, whole.length) % RECENT_FILES];
    if (slice_equal(buffer_slice(&recent->asked), whole)) {
        *file = (File){recent->found.items, buffer_slice(&recent->contents)};
        return recent->status;
    }
    *file = (File){"", SLICE("")};
    FileStatus status = read_from_disk(files, whole, file);
    if (files->is_batch && file->bytes.length <= LARGEST_RECENT_FILE) {
        keep(files, &recent->asked, whole);
        keep(files, &recent->found, slice_of(file->path));
        keep(files, &recent->contents, file->bytes);
        recent->status = status;
    }
    return status;
}

FileStatus files_locate(Files *files, Heap *heap, const char **path)
{
    if (strlen(*path) > LONGEST_PATH)
        return FILE_MISSING;
    const Folder *found = find_folder(files, slice_of(*path));
    if (!found->allowed)
        return FILE_REFUSED;
    *path = text_copy(heap, found->spelling);
    return found->real ? FILE_READ : FILE_MISSING;
}

const char *files_absolute(Files *files, Heap *heap, const char *path)
{
    Slice whole = slice_of(path);
    Slice name = path_name(whole);
    if (name.length == 0 || slice_equal(name, SLICE(".")) || slice_equal(name, SLICE("..")))
        return system_real_path(heap, path[0] ? path : ".");
    for (Slice above = path_folder(whole); whole.length <= LONGEST_PATH; above = path_folder(above)) {
        const Folder *folder = find_folder(files, above);
        if (folder->real)
            return path_join(heap, slice_of(folder->real), name);
        if (path_name(above).length == 0 || slice_equal(path_name(above), SLICE("..")))
            break;
        name = slice_between(path_name(above).bytes, path + whole.length);
    }
    return NULL;
}

bool read_named_file(Heap *heap, const char *path, uint64_t size_limit, Slice *bytes)
{
    Buffer contents = {0};
    const char *real = system_real_path(heap, path);
    ReadResult result = real ? system_read_file(heap, real, size_limit, &contents) : READ_MISSING;
    if (result == READ_TOO_LARGE)
        display_error("'%s' is larger than the limit of %" PRIu64 " bytes (--max-file-size)", path,
                      size_limit);
    else if (result != READ_DONE)
        display_error("cannot read '%s': %s", path, strerror(errno));
    *bytes = buffer_finish(heap, &contents);
    return result == READ_DONE;
}

bool write_named_file(const char *path, Slice bytes)
{
    if (system_save_file(path, bytes))
        return true;
    display_error("cannot write '%s': %s", path, strerror(errno));
    return false;
}

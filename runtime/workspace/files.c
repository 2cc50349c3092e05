#include "runtime/workspace/files.h"

#include "ir/base/text/path.h"
#include "ir/base/text/text.h"
#include "runtime/dialect.h"

enum {
    HEAD_SIZE = 512,
    LONGEST_PATH = 4096,
    /* A script can spell one folder in endless ways, so what is remembered has a bound. */
    MOST_REMEMBERED_BYTES = 32 << 20,
    RECENT_FILES = 128,
    LARGEST_RECENT_FILE = 32 << 10
};

struct RecentFile {
    Buffer asked, found, contents;
    FileStatus status;
    bool is_wanted; /* it has been asked for again, since another last came for its place */
};

typedef struct Folder {
    const char *spelling;       /* as it was asked for, but in the disk's letter case */
    const char *real;           /* NULL if it is missing */
    Reach reach;                /* for a missing one, that of the nearest one above it */
    const FolderNames *listing; /* NULL until it is needed */
} Folder;

const char *folder_of(Heap *heap, const char *path)
{
    Slice folder = path_folder(slice_of(path));
    return folder.length ? slice_copy(heap, folder).bytes : ".";
}

Files files_begin(Heap *parent, Access *access)
{
    return (Files){.access = access,
                   .heap = heap_create_child(parent),
                   .most_used = heap_used(parent) + MOST_REMEMBERED_BYTES};
}

void files_end(Files *files)
{
    heap_destroy(files->heap);
}

static const char *find_in_any_case(Files *files, Folder *folder, Slice name)
{
    if (!folder->listing) {
        FolderEntries entries = {0};
        folder->listing = folder_names_new(files->heap, folder->real, &entries);
        VECTOR_FREE(files->heap, &entries);
    }
    files->path.count = 0;
    text_append_lower(files->heap, &files->path, name);
    const MapEntry *entry = map_find(&folder->listing->names, buffer_slice(&files->path));
    return entry ? entry->pointer : NULL;
}

/* In a batch, a listing at hand answers for a name that it lacks. */
static bool is_known_absent(Files *files, Folder *folder, Slice name)
{
    return files->is_batch && folder->listing && folder->listing->is_complete &&
           !find_in_any_case(files, folder, name);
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
    folder->reach = above->reach;
    if (!above->real)
        return;
    Slice name = path_name(path);
    if (!text_equal(above->spelling, path_join(files->heap, SLICE(""), path_folder(path))))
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
    if (!access_may_look_at(files->access, path))
        return folder;
    folder->real = system_real_path(files->heap, path.length ? folder->spelling : ".");
    if (!folder->real)
        search_for_folder(files, folder, path);
    if (folder->real)
        folder->reach = access_reach(files->access, slice_of(folder->real));
    if (folder->real && files->is_batch)
        folder->listing = access_listing(files->access, folder->real);
    return folder;
}

static bool is_earlier_output(const Access *access, const char *path)
{
    return access->output_folder && path_is_within(slice_of(path), slice_of(access->output_folder)) &&
           slice_ends_with_caseless(slice_of(path), slice_of(access->output_ending));
}

/* An earlier output may be a link into the game's own folder. */
static bool may_follow(const Access *access, const char *link, const char *real)
{
    return access_allows_file(access, access_reach(access, path_folder(slice_of(real))), real) ||
           (is_earlier_output(access, link) &&
            slice_ends_with_caseless(slice_of(real), slice_of(access->output_ending)));
}

static FileStatus read_in_folder(Files *files, const Folder *folder, Slice name, bool is_absent)
{
    if (slice_equal(name, SLICE("..")))
        return FILE_REFUSED;
    Access *access = files->access;
    const char *path = join(files, &files->path, folder->real, name);
    bool is_output = is_earlier_output(access, path) && !path_is_hidden(name);
    bool is_allowed = is_output || access_allows_file(access, folder->reach, path);
    if (is_absent)
        return is_allowed ? FILE_MISSING : FILE_REFUSED;
    ReadResult result = READ_LINK;
    if (is_allowed)
        result = system_read_file(files->heap, path, access->size_limit, &files->contents);
    if (result == READ_LINK) {
        /* Whether a file exists out there is none of the script's business either. */
        const char *real = system_real_path(files->heap, path);
        if (!real || !may_follow(access, path, real))
            return FILE_REFUSED;
        result = system_read_file(files->heap, path = real, access->size_limit, &files->contents);
    }
    if (result == READ_DONE && !is_output)
        access_note_reading(access, path);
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
        return folder->reach ? FILE_MISSING : FILE_REFUSED;
    Slice name = path_name(whole);
    bool is_absent = is_known_absent(files, folder, name);
    FileStatus status = read_in_folder(files, folder, name, is_absent);
    /* A batch lists a folder at its first failure there, since each of its programs is apt to fail likewise.
     */
    bool lists = status == FILE_MISSING || (status == FILE_REFUSED && files->is_batch);
    const char *other = lists && !is_absent ? find_in_any_case(files, folder, name) : NULL;
    if (other && status == FILE_MISSING) {
        name = slice_of(other);
        status = read_in_folder(files, folder, name, false);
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
    if (heap_used(files->heap) > files->most_used) {
        Files old = *files;
        Heap *parent = old.heap->parent;
        files_end(&old);
        *files = files_begin(parent, old.access);
        files->is_batch = old.is_batch;
    }
    Slice whole = slice_of(path);
    if (whole.length == 0 || whole.length > LONGEST_PATH)
        return FILE_MISSING;
    if (!files->is_batch)
        return read_from_disk(files, whole, file);
    if (!files->recent)
        files->recent = HEAP_ARRAY(files->heap, RecentFile, RECENT_FILES);
    RecentFile *recent = &files->recent[hash_bytes(whole.bytes, whole.length) % RECENT_FILES];
    if (slice_equal(buffer_slice(&recent->asked), whole)) {
        *file = (File){recent->found.items, buffer_slice(&recent->contents)};
        recent->is_wanted = true;
        return recent->status;
    }
    *file = (File){"", SLICE("")};
    FileStatus status = read_from_disk(files, whole, file);
    /* Each program looks for files of its own name, which are not to push the headers out. */
    bool is_kept = recent->is_wanted;
    recent->is_wanted = false;
    if (file->bytes.length <= LARGEST_RECENT_FILE && !is_kept) {
        keep(files, &recent->asked, whole);
        keep(files, &recent->found, slice_of(file->path));
        keep(files, &recent->contents, file->bytes);
        recent->status = status;
    }
    return status;
}

/* A file that fills the buffer is handed over in it. */
static Slice take_contents(Files *files, Heap *heap, Slice bytes)
{
    if (bytes.bytes != files->contents.items || files->contents.capacity / 2 > bytes.length ||
        !heap_move(files->heap, heap, files->contents.items, bytes.length))
        return slice_copy(heap, bytes);
    files->contents = (Buffer){0};
    return bytes;
}

static FileStatus read_copy(void *files, Heap *heap, const char *path, File *file)
{
    File found;
    FileStatus status = files_read(files, path, &found);
    if (status == FILE_READ)
        *file = (File){text_copy(heap, found.path), take_contents(files, heap, found.bytes)};
    return status;
}

static FileStatus read_afresh(void *access, Heap *heap, const char *path, File *file)
{
    Files files = files_begin(heap, access);
    FileStatus status = read_copy(&files, heap, path, file);
    files_end(&files);
    return status;
}

FileReader files_reader(Files *files)
{
    return (FileReader){read_copy, files};
}

FileReader files_shared_reader(Access *access)
{
    return (FileReader){read_afresh, access};
}

const char *files_real_folder(Files *files, const char *folder)
{
    MapEntry *known = map_add(files->heap, &files->real_folders, slice_of(folder), NULL);
    if (!known->pointer)
        known->pointer = (void *)system_real_path(files->heap, folder);
    return known->pointer;
}

FileStatus files_locate(Files *files, Heap *heap, const char **path)
{
    if (strlen(*path) > LONGEST_PATH)
        return FILE_MISSING;
    const Folder *found = find_folder(files, slice_of(*path));
    if (!found->reach)
        return FILE_REFUSED;
    *path = text_copy(heap, found->spelling);
    return found->real ? FILE_READ : FILE_MISSING;
}

const char *files_absolute(Files *files, Heap *heap, const char *path)
{
    Slice whole = slice_of(path);
    Slice name = path_name(whole);
    if (name.length == 0 || slice_equal(name, SLICE(".")) || slice_equal(name, SLICE("..")))
        return access_may_look_at(files->access, whole) ? system_real_path(heap, path[0] ? path : ".") : NULL;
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

/* Most files are known by their ending, and are not opened here. */
const Dialect *classify_file(const char *path)
{
    bool needs_head = false;
    for (const Dialect *const *dialect = dialects; *dialect; dialect++) {
        const Frontend *frontend = (*dialect)->frontend;
        for (const char *const *ending = frontend->endings; frontend->claims && *ending; ending++)
            needs_head |= slice_ends_with_caseless(slice_of(path), slice_of(*ending));
    }
    char head[HEAD_SIZE] = "";
    return tools_classify(path, (Slice){head, needs_head ? system_read_head(path, head, sizeof head) : 0});
}

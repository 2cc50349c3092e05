/* The part of system.h that reads files and folders. */
#include "runtime/system/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    SECONDS_A_DAY = 24 * 60 * 60
};

static EntryKind kind_of_mode(mode_t mode)
{
    if (S_ISLNK(mode))
        return ENTRY_LINK;
    if (S_ISDIR(mode))
        return ENTRY_FOLDER;
    return S_ISREG(mode) ? ENTRY_FILE : ENTRY_OTHER;
}

EntryKind system_entry_kind(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? kind_of_mode(status.st_mode) : ENTRY_MISSING;
}

FileFacts system_describe(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return (FileFacts){ENTRY_MISSING, 0};
    return (FileFacts){kind_of_mode(status.st_mode), (uint32_t)status.st_nlink};
}

const char *system_real_path(Heap *heap, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? slice_copy(heap, slice_of(real)).bytes : NULL;
}

static EntryKind kind_of_entry(DIR *folder, const struct dirent *entry)
{
    if (entry->d_type != DT_UNKNOWN)
        return kind_of_mode(DTTOIF(entry->d_type));
    struct stat status;
    if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return ENTRY_MISSING;
    return kind_of_mode(status.st_mode);
}

bool system_list_folder(Heap *heap, const char *path, FolderEntries *entries)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool has_room = true;
    for (const struct dirent *entry; has_room && (entry = readdir(folder));)
        has_room =
            system_add_entry(heap, entries, (FolderEntry){entry->d_name, kind_of_entry(folder, entry)});
    closedir(folder);
    if (!has_room)
        heap_exhaust(heap);
    return true;
}

static ssize_t read_fully(int file, char *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(file, bytes + done, size - done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return -1;
        done += count > 0 ? (size_t)count : 0;
    }
    return (ssize_t)done;
}

static ReadResult read_open_file(int file, uint64_t limit, Buffer *contents, size_t *lacking)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return READ_FAILED;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return READ_FAILED;
    }
    if ((uint64_t)status.st_size > limit || status.st_size >= INT32_MAX) {
        errno = EFBIG;
        return READ_TOO_LARGE;
    }
    *lacking = (size_t)status.st_size < contents->capacity ? 0 : (size_t)status.st_size + 1;
    if (*lacking)
        return READ_FAILED;
    ssize_t count = read_fully(file, contents->items, (size_t)status.st_size);
    if (count < 0)
        return READ_FAILED;
    contents->count = (uint32_t)count;
    return READ_DONE;
}

ReadResult system_read_file(Heap *heap, const char *path, uint64_t limit, Buffer *contents)
{
    contents->count = 0;
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (file < 0 && errno == ELOOP)
        return READ_LINK;
    if (file < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG ? READ_MISSING : READ_FAILED;
    size_t lacking = 0;
    ReadResult result = read_open_file(file, limit, contents, &lacking);
    close(file);
    /* Memory may run out, so it is not asked for while the file is open. */
    VECTOR_RESERVE(heap, contents, lacking);
    return lacking ? system_read_file(heap, path, limit, contents) : result;
}

size_t system_read_head(const char *path, char *head, size_t size)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return 0;
    ssize_t count = read(file, head, size);
    close(file);
    return count < 0 ? 0 : (size_t)count;
}

bool system_make_folders(Heap *heap, const char *path)
{
    char *partial = heap_copy(heap, path, strlen(path) + 1);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno == EEXIST ? ENOTDIR : errno;
    bool exists = system_entry_kind(path) == ENTRY_FOLDER;
    errno = cause;
    return exists;
}

void system_remove_if_older(const char *path, uint32_t days)
{
    struct stat status;
    if (lstat(path, &status) == 0 && difftime(time(NULL), status.st_mtime) > (double)days * SECONDS_A_DAY)
        unlink(path);
}

const char *system_cache_folder(Heap *heap)
{
    const char *caches = getenv("XDG_CACHE_HOME");
    if (caches && caches[0] == '/')
        return caches;
    const char *home = getenv("HOME");
    return home && home[0] ? slice_format(heap, "%s/.cache", home).bytes : NULL;
}

const char *system_executable_path(Heap *heap)
{
    const char *path = system_real_path(heap, "/proc/self/exe");
    return path ? path : "modvm";
}

uint64_t system_executable_stamp(void)
{
    struct stat status;
    if (stat("/proc/self/exe", &status) != 0)
        return 0;
    return ((uint64_t)status.st_mtime << 32) ^ ((uint64_t)status.st_ino << 16) ^ (uint64_t)status.st_size;
}

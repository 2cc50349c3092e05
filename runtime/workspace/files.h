/* The files that scripts may read, and how their paths are looked up. */
#ifndef MODVM_RUNTIME_WORKSPACE_FILES_H
#define MODVM_RUNTIME_WORKSPACE_FILES_H

#include "frontend/common/frontend.h"
#include "ir/base/map.h"

/* The real paths of the files and folders that the user named. Only the command line adds to it. */
typedef struct Access {
    Map allowed;
    Map above; /* the folders that hold those, where only a mod's profile may be read */
    /* A build may read its own earlier outputs. */
    const char *output_folder, *output_ending;
} Access;

/* Allows a file, or all that is in a folder. False if the path leads nowhere. */
bool access_allow(Heap *heap, Access *access, const char *path);
bool access_allows(const Access *access, Slice real_path);

typedef struct RecentFile RecentFile;

/* One thread's way to the files. It remembers folders, so that a path costs no more in a large one. */
typedef struct Files {
    const Access *access;
    uint64_t size_limit;
    Heap *heap;
    Map folders;
    /* Set it where files may be taken not to change meanwhile. The last few small ones are then kept, since
     * every script of a mod includes the same headers. */
    bool is_batch;
    RecentFile *recent;
    Buffer path, found, contents;
} Files;

Files files_begin(const Access *access, uint64_t size_limit);
void files_end(Files *files);

/* Takes backslashes, and ignores letter case where there is no exact match. `file` lasts until the next
 * call. */
FileStatus files_read(Files *files, const char *path, File *file);
/* Finds a file or a folder likewise, and gives FILE_READ if it is there and allowed. `path` is then put in
 * the disk's letter case. */
FileStatus files_locate(Files *files, Heap *heap, const char **path);
/* The real path of the nearest folder above it that exists, and then the rest; or NULL. */
const char *files_absolute(Files *files, Heap *heap, const char *path);

/* Reads a file that the command line names, wherever it is, or says why not. */
bool read_named_file(Heap *heap, const char *path, uint64_t size_limit, Slice *bytes);
/* Writes one atomically, or says why not. */
bool write_named_file(const char *path, Slice bytes);

/* The folder of a path, which is "." for a bare name. */
const char *folder_of(Heap *heap, const char *path);
/* Whether `path` is `folder` or lies in it. Both are absolute. */
bool path_is_within(Slice path, Slice folder);
/* The way from an absolute folder to an absolute path, with ".." where it is needed. */
const char *path_from(Heap *heap, const char *folder, const char *path);

#endif

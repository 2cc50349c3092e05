/* The files that scripts may read, and how their paths are looked up. */
#ifndef MODVM_RUNTIME_WORKSPACE_FILES_H
#define MODVM_RUNTIME_WORKSPACE_FILES_H

#include "ir/base/text/path.h"
#include "runtime/tools.h"
#include "runtime/workspace/access.h"

typedef struct RecentFile RecentFile;

/* One thread's way to the files. It remembers folders, so that a path costs no more in a large one. */
typedef struct Files {
    Access *access;
    Heap *heap;
    size_t most_used; /* by the heap's family, before all is forgotten */
    Map folders, real_folders;
    /* Set it where files may be taken not to change meanwhile. The last few small ones are then kept, since
     * every script of a mod includes the same headers. */
    bool is_batch;
    RecentFile *recent;
    Buffer path, found, contents;
} Files;

Files files_begin(Heap *parent, Access *access);
void files_end(Files *files);

/* Takes backslashes, and ignores letter case where there is no exact match. `file` lasts until the next
 * call. */
FileStatus files_read(Files *files, const char *path, File *file);
/* The same for a compilation; and for VMs on any threads, which remember nothing. */
FileReader files_reader(Files *files);
FileReader files_shared_reader(Access *access);
/* Finds a file or a folder likewise, and gives FILE_READ if it is there and allowed. `path` is then put in
 * the disk's letter case. */
FileStatus files_locate(Files *files, Heap *heap, const char **path);
/* The real path of the nearest folder above it that exists, and then the rest; or NULL. */
const char *files_absolute(Files *files, Heap *heap, const char *path);

/* system_real_path(), for a folder that many outputs share. It lasts until the next read. */
const char *files_real_folder(Files *files, const char *folder);

/* The dialect that claims a file on the disk, or NULL. */
const Dialect *classify_file(const char *path);

/* The folder of a path, which is "." for a bare name. */
const char *folder_of(Heap *heap, const char *path);

#endif

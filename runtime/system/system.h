/* All that the library needs of the operating system. Paths are UTF-8, and those that come back from here
 * use forward slashes. After a failure, errno says why. */
#ifndef MODVM_RUNTIME_SYSTEM_SYSTEM_H
#define MODVM_RUNTIME_SYSTEM_SYSTEM_H

#include "ir/base/texts.h"

#include <stdio.h>

/* ---- Files ---- */

typedef enum EntryKind {
    ENTRY_MISSING,
    ENTRY_FILE,
    ENTRY_FOLDER,
    ENTRY_LINK,
    ENTRY_OTHER /* a device or a pipe */
} EntryKind;

typedef struct FolderEntry {
    const char *name;
    EntryKind kind;
} FolderEntry;

typedef VECTOR(FolderEntry) FolderEntries;

/* Of whatever a link leads to. */
EntryKind system_entry_kind(const char *path);
/* Absolute and free of links, or NULL. */
const char *system_real_path(Heap *heap, const char *path);
/* In no order, and without "." and "..". */
bool system_list_folder(Heap *heap, const char *path, FolderEntries *entries);
/* For that function, which must close the folder even if memory runs out: this then returns false. */
bool system_add_entry(Heap *heap, FolderEntries *entries, FolderEntry entry);

typedef enum ReadResult {
    READ_DONE,
    READ_MISSING,
    READ_LINK, /* the path's last part is a link, which is not followed */
    READ_TOO_LARGE,
    READ_FAILED
} ReadResult;

/* Replaces `contents` with a regular file's bytes. */
ReadResult system_read_file(Heap *heap, const char *path, uint64_t limit, Buffer *contents);
/* Reads up to `size` bytes from the start of a regular file, and returns how many. */
size_t system_read_head(const char *path, char *head, size_t size);

/* ---- Writing ---- */

typedef struct FileFacts {
    EntryKind kind;
    uint32_t names; /* more than 1 where it has hard links */
} FileFacts;

/* Of the path itself, even if that is a link. */
FileFacts system_describe(const char *path);
/* Where a link leads in the end, though there may be nothing there yet; or NULL. */
const char *system_follow_link(Heap *heap, const char *path);
/* Whether it is a device, a pipe or our own standard output: something to write to, and not to replace. */
bool system_is_stream(const char *path);
FILE *system_open_stream(const char *path);

/* The next contents of a file. No one sees them until they are whole, and if the process dies they go too. */
typedef struct SystemDraft {
    FILE *stream;
    const char *path, *folder;
    const char *temporary; /* its name on the way to `path` */
    bool is_nameless;      /* so far */
    bool is_first;         /* the caller may set it, having just seen that no file has the path */
} SystemDraft;

/* The path's last part is no link. */
bool system_begin_draft(Heap *heap, const char *path, SystemDraft *draft);
/* Afterwards the path holds either the whole draft or what it held before; with `flush`, even if the power
 * fails. A `stamp` other than 0 is kept beside the contents, where the file system has a place for it. */
bool system_commit_draft(SystemDraft *draft, uint64_t stamp, bool flush);
void system_drop_draft(SystemDraft *draft);
/* 0 if it has none. */
uint64_t system_read_stamp(const char *path);
/* Flushes at one stroke the drafts that were committed without `flush` to this folder's disk. */
bool system_flush_disk(const char *folder);
/* While they are held, a request to end the process (Ctrl-C, kill) waits. This is for the calling thread and
 * those that it starts. Returns whether they were held before. */
bool system_hold_signals(bool hold);
bool system_signal_waits(void);
/* Gives a file the present time. */
bool system_touch_file(const char *path);
/* Makes a folder and those above it, where they are missing. */
bool system_make_folders(Heap *heap, const char *path);
/* Deletes a file if it was last written over `days` ago. */
void system_remove_if_older(const char *path, uint32_t days);
/* Where this user's caches go, or NULL. */
const char *system_cache_folder(Heap *heap);
const char *system_executable_path(Heap *heap);
/* Differs from one build of the running executable to the next. */
uint64_t system_executable_stamp(void);

/* ---- Threads and time ---- */

uint32_t system_core_count(void);
/* Runs `work` on up to `count` threads, the caller's among them, and waits for them all. */
void system_run_threads(uint32_t count, void (*work)(void *context), void *context);

/* A steady clock. */
uint64_t system_nanoseconds(void);

#endif

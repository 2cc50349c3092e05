/* All that the command needs of the operating system. Paths are UTF-8, and those that come back from here
 * use forward slashes. After a failure, errno says why. */
#ifndef MODVM_RUNTIME_SYSTEM_SYSTEM_H
#define MODVM_RUNTIME_SYSTEM_SYSTEM_H

#include "ir/base/slice.h"

#include <stdio.h>

/* Readies the process, and may replace the arguments with UTF-8 ones. */
void system_prepare(int *count, char ***arguments);
/* The paths that an argument names: itself, unless the system's shells leave * and ? to the program. */
Slices system_expand_path(Heap *heap, const char *word);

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
/* Differs from one build of the running executable to the next. */
uint64_t system_executable_stamp(void);

/* ---- Threads and time ---- */

typedef struct SystemLock SystemLock;

uint32_t system_core_count(void);
/* Runs `work` on up to `count` threads, the caller's among them, and waits for them all. */
void system_run_threads(uint32_t count, void (*work)(void *context), void *context);
SystemLock *system_lock_new(Heap *heap);
void system_lock(SystemLock *lock);
void system_unlock(SystemLock *lock);

/* A steady clock. */
uint64_t system_nanoseconds(void);
/* Has Ctrl-C call `handler`, perhaps as a signal handler; NULL lets it end the process again. */
void system_on_interrupt(void (*handler)(void *context), void *context);

/* ---- The terminal ---- */

bool system_is_terminal(FILE *stream);
/* Whether the stream is a terminal that takes ANSI sequences. */
bool system_takes_sequences(FILE *stream);
/* 80 by 24 where it is not known. */
void system_terminal_size(uint32_t *columns, uint32_t *rows);
/* Appends a line of standard input, without its end, edited where that is a terminal. False at the end. */
bool system_read_line(Heap *heap, const char *prompt, Buffer *line);

/* Other keys are their ASCII codes. */
enum {
    KEY_END_OF_INPUT = -1, /* also Ctrl-C and Ctrl-D */
    KEY_NONE = 0,
    KEY_ENTER = '\n',
    KEY_ESCAPE = 27,
    KEY_UP = 256,
    KEY_DOWN,
    KEY_RIGHT,
    KEY_LEFT
};

/* In key mode, a terminal gives each key at once and does not echo it. It is put back when we exit. */
void system_set_key_mode(bool on);
/* Waits for a key of standard input: for ever if `milliseconds` is negative. */
int system_read_key(int milliseconds);

/* ---- Other programs ---- */

typedef struct ProgramRun {
    int exit; /* 127 if there is no such program; 128 plus the number of a signal that ended it */
    bool timed_out;
    uint64_t cpu_nanoseconds, peak_bytes;
    Slice output, errors; /* each followed by a NUL */
} ProgramRun;

/* "NAME=VALUE", which before a program's name sets a variable of its environment, as in a shell. */
static inline bool system_is_assignment(const char *word)
{
    size_t length = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    return length && word[length] == '=';
}

/* Runs a program, found as a shell finds it, with no input and for at most `seconds`. Whatever it starts ends
 * with it. `words` ends with NULL. */
bool system_run_program(Heap *heap, const char *const *words, uint32_t seconds, ProgramRun *run);
const char *system_executable_path(Heap *heap);
/* The CPU time that this process has used. */
uint64_t system_cpu_nanoseconds(void);

/* For a person to read; "unknown" where the system does not say. */
typedef struct Machine {
    const char *system, *processor;
} Machine;

Machine system_machine(Heap *heap);

/* ---- Native libraries ---- */

typedef void (*SystemFunction)(void);

/* The library stays loaded. Returns NULL and sets `problem` on failure. */
SystemFunction system_find_function(const char *library, const char *symbol, const char **problem);

#endif

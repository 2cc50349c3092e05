/* Files, as hosts and front ends pass them to each other. */
#ifndef MODVM_IR_BASE_FILE_H
#define MODVM_IR_BASE_FILE_H

#include "ir/base/slice.h"

typedef enum FileStatus {
    FILE_READ,
    FILE_MISSING,
    FILE_REFUSED, /* outside the folders that the host allows */
    FILE_UNREADABLE,
    FILE_TOO_LARGE
} FileStatus;

typedef struct File {
    const char *path; /* as the host found it: the letter case may differ from what was asked for */
    Slice bytes;      /* followed by a NUL */
} File;

/* The only way to a file. A workspace's ignores letter case where no exact match exists. */
typedef struct FileReader {
    FileStatus (*read)(void *context, Heap *heap, const char *path, File *file);
    void *context;
} FileReader;

typedef struct InputFile {
    const char *path;
    bool named;       /* by the user, and not found by a walk */
    bool library;     /* loaded, but its faults are not reported */
    bool is_own_data; /* with `library`: no script, but the user's, so its faults are reported */
} InputFile;

/* The files that make one program, in load order. */
typedef struct ProgramFiles {
    const char *name; /* a path that stands for the program: its folder or main file */
    VECTOR(InputFile) files;
    bool check_only;    /* shadowed, unloaded, or another file's output: never a candidate to run or build */
    const char *remark; /* for `check --list`, or NULL */
    Slice details;      /* the front end's own, from group() to compile() */
} ProgramFiles;

typedef struct PassedFile {
    const char *path, *reason;
} PassedFile;

/* A file that the game loads, made by `build --emit`. */
typedef struct EmittedFile {
    const char *beside; /* the source that it stands for; its folder under the output follows this one's */
    const char *name;
    Slice bytes;
    const char *shipped; /* optional: the existing file that the game loads for this source */
} EmittedFile;

#endif

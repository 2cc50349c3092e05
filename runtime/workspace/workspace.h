/* Scripts on a disk: the paths that a user names, and the settings that come with them. */
#ifndef MODVM_RUNTIME_WORKSPACE_WORKSPACE_H
#define MODVM_RUNTIME_WORKSPACE_WORKSPACE_H

#include "runtime/workspace/files.h"
#include "runtime/workspace/report.h"

typedef enum ExitStatus {
    EXIT_FINE,
    EXIT_FAULT, /* in the scripts or their data */
    EXIT_USAGE  /* wrong usage, or a path that cannot be read or written */
} ExitStatus;

#define THREAD_FOR_EACH_CORE UINT32_MAX

typedef struct Workspace {
    Heap *heap;
    Texts paths;
    Arguments settings;
    Access *access;
    const char *output; /* the real path that a build emits to, where its files are not taken as scripts */
    /* 0 keeps all work in `heap`. Nothing catches a thread that runs out of memory, so any other number needs
     * an allocator that never refuses. */
    uint32_t threads;
} Workspace;

/* A path that leads nowhere is reported when it is reached, so that the others are still read. */
void workspace_add_path(Workspace *workspace, Slice path);
uint32_t workspace_thread_count(const Workspace *workspace, uint32_t most);

/* The last value given under `name`, or NULL. */
const char *arguments_find(const Arguments *arguments, const char *name);
void arguments_add(Heap *heap, Arguments *arguments, const char *name, const char *value);
void arguments_append(Heap *heap, Arguments *arguments, const Arguments *more);

static inline ExitStatus worse(ExitStatus a, ExitStatus b)
{
    return a > b ? a : b;
}

ExitStatus exit_status_of(ModvmStatus status);

#endif

/* The library's side of a ModvmHost: settings, files and reports. */
#ifndef MODVM_RUNTIME_CORE_HOST_H
#define MODVM_RUNTIME_CORE_HOST_H

#include "runtime/dialect.h"

typedef struct Host {
    ModvmHost callbacks;
    Settings settings;
    Limits limits;
    Heap *heap;
    /* Scripts in memory, which are found before any file. */
    const ModvmScript *scripts;
    uint32_t script_count;
    FileReader disk; /* optional: is asked for what the callback does not have */
} Host;

typedef enum HostUse {
    HOST_COMPILES,
    HOST_RUNS
} HostUse;

/* Checks the settings and runs `work` with a new heap, under the memory limit for that use. It destroys the
 * heap afterwards, unless `work` gave MODVM_OK and took it with host_keep_heap(). */
ModvmStatus host_run(const ModvmHost *given, HostUse use, ModvmStatus (*work)(Host *host, void *context),
                     void *context);
/* The same for a VM's host, with its callbacks and limits but no settings, in a heap that is not the VM's. */
ModvmStatus host_run_apart(const Host *host, ModvmStatus (*work)(Host *host, void *context), void *context);
/* The result, and the settings that it points to, live in the heap. */
Host host_keep_heap(Host *host);

/* Adds to the host's settings, and borrows the texts. */
void host_add_settings(Host *host, const ModvmSetting *settings, uint32_t count);

FileReader host_reader(Host *host);
/* Raises the limit on a file's size to that on a VM's memory, so that whatever was saved can be read. */
void host_allow_saved_vm(Host *host);
/* A script's bytes, from memory or through the host; reports a failure. */
ModvmStatus host_read(Host *host, const ModvmScript *script, File *file);

/* Reports a diagnostic, or returns false for a warning that is silenced. Its text is made in `heap`. */
bool host_report(const Host *host, Heap *heap, const Sources *sources, const Diagnostic *diagnostic);
/* Reports an error that has no line, with no allocation, and returns `status`. `file` may be NULL. */
ModvmStatus host_refuse(const ModvmHost *callbacks, ModvmStatus status, const char *code, const char *file,
                        const char *format, ...) PRINTF_LIKE(5, 6);
/* Says why `heap` ran out. */
void describe_exhaustion(const Heap *heap, HostUse use, char *message, size_t size);

/* A compilation in a new child of `heap`. With a dialect it has an empty module of that dialect, and
 * otherwise one that only holds the sources of data files. */
Compilation *host_begin_compilation(Host *host, Heap *heap, const Dialect *dialect);
/* Reports a compilation's diagnostics in source order, and returns how many were errors. Traps are left out
 * unless `strict`. */
uint32_t host_report_compilation(const Host *host, Compilation *compilation, bool strict);

/* By a setting "silence": its code alone, or its code, a space and its file. */
bool is_silenced(Settings settings, const char *code, const char *file);
/* Takes "dialect:" off a qualified name, or gives NULL. */
const Dialect *take_dialect(Slice *name);
/* Splits the value of a "link" setting into two qualified names. */
bool split_link(const char *link, Slice *left, Slice *right);

#endif

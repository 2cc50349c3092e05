/* The command as a host of the library: files come from the disk, and diagnostics go to a report. */
#ifndef MODVM_RUNTIME_CLI_HOST_H
#define MODVM_RUNTIME_CLI_HOST_H

#include "runtime/cli/command.h"
#include "runtime/cli/report/report.h"

typedef struct Host {
    ModvmHost library; /* its `user` is this Host, which must not move */
    Files *files;
    File made_up;        /* is given in place of the file at its path, if it has one */
    Report *report;      /* NULL: diagnostics are printed as they come */
    const Map *silenced; /* a Setup's, or NULL */
    bool dropping;       /* the notes of a silenced warning */
    /* Optional. Hears of every attempt to read a file; `file` is NULL unless it was read. */
    void (*on_read)(void *context, const char *path, FileStatus status, const File *file);
    void *on_read_context;
} Host;

void host_begin(Host *host, Files *files, const Arguments *settings, Report *report);
void host_set_settings(Host *host, const Arguments *settings);
/* An error of the command's own, with no place, sent where the library's go. */
void host_complain(Host *host, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);

#endif

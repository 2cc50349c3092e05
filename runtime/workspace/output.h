/* The one way in which a command writes a file: whole or not at all, durably, and through symbolic links.
 * It never writes over a file that it reads, or that it writes as something else, and loses no other file. */
#ifndef MODVM_RUNTIME_WORKSPACE_OUTPUT_H
#define MODVM_RUNTIME_WORKSPACE_OUTPUT_H

#include "runtime/workspace/files.h"
#include "runtime/workspace/report.h"

/* Its address tells one kind from another. */
typedef struct OutputKind {
    const char *noun; /* "a snapshot" */
    /* The start of every such file holds this. With none, modvm knows its own files by a stamp. */
    Slice mark;
    bool keeps_copy; /* a file that is not known as its own is copied and replaced, instead of refused */
} OutputKind;

typedef struct Output {
    Access *access;
    Report *report; /* gives the memory too */
    const OutputKind *kind;
    const char *path;
    /* Where a script or a mod chose the name: its ending, which a link must lead to as well. Missing folders
     * are then made. */
    const char *ending;
    bool in_bulk; /* system_flush_disk() will follow */
    Files *files; /* optional: it remembers the folders */
    /* The rest is filled in. */
    FILE *stream;
    Slice replaced; /* for a kind that keeps copies, what was there before; else NULL bytes */
    const char *target;
    FileFacts earlier;
    bool is_stream, is_link;
    SystemDraft draft;
} Output;

/* Each reports why it fails. The first only asks, so that a command can refuse before it does its work. */
bool output_claim(Output *output);
bool output_write(Output *output, Slice bytes);
/* Whether modvm wrote this file, which is of a kind that has no mark. */
bool output_is_stamped(File file);
/* In place of that, for what is too long to hold: write to `stream` between these two. */
bool output_begin(Output *output);
bool output_end(Output *output);

#endif

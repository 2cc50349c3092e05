/* --trace, --watch and --hot: what a run does, line by line, on stderr. */
#ifndef MODVM_RUNTIME_CLI_RUN_TRACE_H
#define MODVM_RUNTIME_CLI_RUN_TRACE_H

#include "runtime/cli/command.h"

typedef struct Trace Trace;

extern const Option trace_options[];

bool trace_is_wanted(const Arguments *options);
/* The program must have been linked with the setting "observe". NULL if a name to watch is unknown. */
Trace *trace_begin(Heap *heap, ModvmVm *vm, const Arguments *options);
/* Shows what the last line changed. Call it whenever scripts stop, so that no line is blamed for what the
 * command does meanwhile. */
void trace_flush(Trace *trace);

/* A trace that prints nothing, for these two to ask. Each gives "FILE:LINE: the line's text", or NULL. */
Trace *trace_begin_quietly(Heap *heap, ModvmVm *vm, const Texts *watched);
const char *trace_last_change(const Trace *trace, Heap *heap, const char *watched);
const char *trace_current_line(const Trace *trace, Heap *heap);
/* Whether that line is still running. */
bool trace_is_running(const Trace *trace);

/* A place in that same form, or NULL if it is in no source. */
const char *trace_describe_place(Heap *heap, Location place);

/* Prints the tables of --hot. */
void trace_end(Trace *trace);

#endif

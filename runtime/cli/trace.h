/* --trace, --watch and --hot: what a run does, line by line, on stderr. */
#ifndef MODVM_RUNTIME_CLI_TRACE_H
#define MODVM_RUNTIME_CLI_TRACE_H

#include "runtime/cli/command.h"

typedef struct Trace Trace;

extern const Option trace_options[];

bool trace_is_wanted(const Arguments *options);
/* The program must have been linked with the setting "observe". NULL if a name to watch is unknown. */
Trace *trace_begin(Heap *heap, ModvmVm *vm, const Arguments *options);
/* Shows what the last line changed. Call it whenever scripts stop, so that no line is blamed for what the
 * command does meanwhile. */
void trace_flush(Trace *trace);
/* Prints the tables of --hot. */
void trace_end(Trace *trace);

#endif

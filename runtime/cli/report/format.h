/* What `check` and `build` find, on stdout, in the forms that programs read. */
#ifndef MODVM_RUNTIME_CLI_REPORT_FORMAT_H
#define MODVM_RUNTIME_CLI_REPORT_FORMAT_H

#include "runtime/workspace/discover.h"

/* A line for each script of these units; there are none for faults of paths and settings. */
void print_json_lines(const Report *report, const Unit *units, uint32_t count);

/* `codes` are those met so far, in `heap`. */
void sarif_begin(void);
void sarif_add(Heap *heap, Map *codes, const Report *report);
void sarif_end(const Map *codes, bool complete);

#endif

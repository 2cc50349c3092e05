/* What `check` and `build` find in a batch of programs, given as it comes. */
#ifndef MODVM_RUNTIME_CLI_REPORT_FINDINGS_H
#define MODVM_RUNTIME_CLI_REPORT_FINDINGS_H

#include "runtime/workspace/batch.h"

typedef struct Totals {
    uint32_t scripts, programs, errors, warnings;
} Totals;

typedef struct Findings {
    Batch batch;
    const char *activity; /* "checking" */
    /* Optional. Sees each job before its report is given, one at a time and in order. */
    void (*review)(void *context, Job *job);
    Totals totals; /* out */
} Findings;

/* -j, --format and --cache. */
extern const Option batch_options[];

ExitStatus findings_run(Findings *findings, const Arguments *options, const Discovery *discovery);

#endif

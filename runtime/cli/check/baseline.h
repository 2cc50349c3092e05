/* The faults that a mod already has, so that a check fails only on new ones.
 *
 * A fault is known by its file, its code and the text of its line, and not by the line's number, which
 * every edit above it would change. Files are named from the baseline's own folder. */
#ifndef MODVM_RUNTIME_CLI_CHECK_BASELINE_H
#define MODVM_RUNTIME_CLI_CHECK_BASELINE_H

#include "runtime/cli/command.h"

typedef struct Baseline {
    const Invocation *invocation;
    Heap *heap;
    const char *path, *folder;
    Files files;
    bool recording;  /* every fault is added, instead of being looked up */
    Map counts;      /* of the faults that have not been met yet, or that were recorded */
    Map earlier;     /* the counts in the file that is being recorded over */
    uint32_t unread; /* faults that stopped the reading of a file, which are never hidden */
    uint32_t hidden; /* faults taken out of reports */
} Baseline;

/* Reads the file, which may be missing if it is `recording`. Says what is wrong and returns false on failure.
 */
bool baseline_begin(Baseline *baseline, const Invocation *invocation, const char *path, bool recording);
/* Takes the known faults out of a report. */
void baseline_apply(Baseline *baseline, Report *report);
bool baseline_write(Baseline *baseline);

#endif

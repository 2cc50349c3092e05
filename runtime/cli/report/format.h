/* The forms in which `check` and `build` give their findings. */
#ifndef MODVM_RUNTIME_CLI_REPORT_FORMAT_H
#define MODVM_RUNTIME_CLI_REPORT_FORMAT_H

#include "runtime/workspace/discover.h"

typedef struct Format Format;

typedef struct Findings {
    const Format *format;
    Heap *heap;
    Map codes; /* those met so far */
} Findings;

struct Format {
    const char *name;
    void (*begin)(Findings *findings); /* optional, like end() */
    /* What was found in these units; there are none for faults of paths and settings. */
    void (*add)(Findings *findings, const Report *report, const Unit *units, uint32_t count);
    void (*end)(Findings *findings, bool complete);
};

/* "text", "json" or "sarif"; else NULL. */
const Format *format_named(const char *name);

#endif

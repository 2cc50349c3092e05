/* The forms in which `check` and `build` give their findings. */
#ifndef MODVM_RUNTIME_CLI_REPORT_FORMAT_H
#define MODVM_RUNTIME_CLI_REPORT_FORMAT_H

#include "runtime/workspace/discover.h"

typedef struct Format Format;

typedef struct Listing {
    const Format *format;
    Heap *heap;
    Map codes; /* those met so far */
} Listing;

struct Format {
    const char *name;
    void (*begin)(Listing *listing); /* optional, like end() */
    /* What was found in these units; there are none for faults of paths and settings. */
    void (*add)(Listing *listing, const Report *report, const Unit *units, uint32_t count);
    void (*end)(Listing *listing, bool complete);
};

/* "text", "json" or "sarif"; else NULL. */
const Format *format_named(const char *name);

#endif

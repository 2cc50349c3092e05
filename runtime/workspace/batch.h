/* Working through many programs on several threads, with findings in a fixed order. */
#ifndef MODVM_RUNTIME_WORKSPACE_BATCH_H
#define MODVM_RUNTIME_WORKSPACE_BATCH_H

#include "runtime/workspace/load.h"

/* What a job read or wrote: enough to tell later whether the file is still the same. */
typedef struct Fingerprint {
    const char *path;
    uint64_t hash[2];
} Fingerprint;

typedef VECTOR(Fingerprint) Fingerprints;

typedef struct Job {
    const Unit *units;
    uint32_t unit_count;
    const char *target; /* the file that it writes, where that is known beforehand */
    /* The rest lasts from the job's start until its findings have been given. */
    Heap *heap;
    Report report;
    Report aftermath; /* of writing: it joins the report, but the cache does not repeat it */
    Fingerprints inputs, outputs;
    ExitStatus status;
    bool unrepeatable; /* its outcome rests on more than its inputs, as when the disk is full */
    bool cached, done;
} Job;

typedef struct Totals {
    uint32_t scripts, programs, errors, warnings;
} Totals;

typedef struct Batch {
    const Invocation *invocation;
    VECTOR(Job) jobs;
    const char *activity;     /* "checking" */
    const char *cache_folder; /* NULL for no cache */
    void *context;
    /* Does a job, on any thread. The host reports to the job, and has the first unit's settings. */
    void (*work)(void *context, Job *job, Host *host);
    /* Optional. Sees each report before it is given, one at a time and in order. */
    void (*review)(void *context, Job *job);
    Totals totals; /* out */
} Batch;

/* -j, --format and --cache. */
extern const Option batch_options[];

/* What -j or the machine gives, up to `most`. */
uint32_t batch_thread_count(const Invocation *invocation, uint32_t most);
ExitStatus batch_run(Batch *batch, const Discovery *discovery);

#endif

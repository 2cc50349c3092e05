/* Working through many programs on several threads, with findings in a fixed order. */
#ifndef MODVM_RUNTIME_WORKSPACE_BATCH_H
#define MODVM_RUNTIME_WORKSPACE_BATCH_H

#include "runtime/workspace/discover.h"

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
    Files *files;
    ModvmHost host; /* it has the workspace's settings, and reports to the job */
    Report report;
    Report aftermath; /* of writing: it joins the report, but the cache does not repeat it */
    Fingerprints inputs, outputs;
    Slice key, recalled; /* in the cache: the job's name, and its entry if that still holds */
    ExitStatus status;
    bool unrepeatable; /* its outcome rests on more than its inputs, as when the disk is full */
    bool notes_inputs, cached, done;
} Job;

typedef struct Batch {
    const Workspace *workspace;
    VECTOR(Job) jobs;
    const char *cache_folder; /* NULL for no cache */
    const char *purpose;      /* with the workspace's paths and settings, it tells one cache from another */
    const Map *fingerprints;  /* a discovery's */
    bool holds_signals;       /* its caller does, so it begins no job while one waits */
    /* Does a job, on any thread. */
    void (*work)(void *context, Job *job);
    void *context;
    /* Optional. Is given each job that is done, one at a time and in order. */
    void (*give)(void *listener, Job *job);
    void *listener;
} Batch;

void batch_run(Batch *batch);
/* tools_compile() with the job's host and files. Both add to the job's status. */
void job_compile(Job *job, ToolsCompile what, ModvmModule **module);
void job_note_status(Job *job, ModvmStatus status);

#endif

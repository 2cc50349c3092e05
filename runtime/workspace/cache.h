/* What an earlier batch found, so that a job need not be done again.
 *
 * One file serves one command line in one working folder. For each job it holds the findings, and the hash
 * of every file that the job wrote or tried to read. An entry is used only if each of those files, read
 * again, is the same; times are never trusted. A file that is damaged in any way counts as empty. */
#ifndef MODVM_RUNTIME_WORKSPACE_CACHE_H
#define MODVM_RUNTIME_WORKSPACE_CACHE_H

#include "runtime/workspace/batch.h"

typedef struct Cache Cache;

Cache *cache_open(const Batch *batch);
/* One job at a time. */
void cache_remember(Cache *cache, const Job *job);
/* Replaces the file with what was remembered, if that differs. */
void cache_close(Cache *cache);

/* One thread's use of a cache. */
typedef struct CacheWorker {
    const Cache *cache;
    Files *files;
    Heap *heap;
    Map fingerprints; /* so that a header is read once, and not once for each script */
    Buffer contents;
} CacheWorker;

/* Fills the job from the cache, or returns false. */
bool cache_recall(CacheWorker *worker, Job *job);

Fingerprint fingerprint_of(const char *path, Slice bytes);
/* A file that was looked for and is missing, so that `file` is NULL, matters as much as one that was read. */
Fingerprint fingerprint_of_input(const char *path, FileStatus status, const File *file);

#endif

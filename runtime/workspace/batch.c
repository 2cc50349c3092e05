#include "runtime/workspace/batch.h"

#include "ir/base/lock.h"
#include "runtime/workspace/cache.h"

typedef struct Pool {
    Batch *batch;
    Cache *cache; /* may be NULL */
    Lock *lock;
    uint32_t started, given; /* under the lock */
} Pool;

static FileStatus read_for_job(void *context, Heap *heap, const char *path, File *file)
{
    Job *job = context;
    FileStatus status = files_reader(job->files).read(job->files, heap, path, file);
    if (job->notes_inputs)
        VECTOR_PUSH(
            job->heap, &job->inputs,
            fingerprint_of_input(text_copy(job->heap, path), status, status == FILE_READ ? file : NULL));
    return status;
}

void job_note_status(Job *job, ModvmStatus status)
{
    job->status = worse(job->status, exit_status_of(status));
    job->unrepeatable |= status != MODVM_OK && status != MODVM_FAILED;
}

void job_compile(Job *job, ToolsCompile what, ModvmModule **module)
{
    what.disk = (FileReader){read_for_job, job};
    job_note_status(job, tools_compile(&job->host, &what, module));
}

static void give_findings(Pool *pool, Job *job)
{
    if (pool->cache)
        cache_remember(pool->cache, job);
    VECTOR_EACH (const Message, message, &job->aftermath.messages) {
        bool is_silenced = false;
        VECTOR_EACH (const ModvmSetting, setting, job->units->settings)
            is_silenced |= text_equal(setting->name, "silence") && text_equal(setting->value, message->code);
        if (message->severity != MODVM_WARNING || !is_silenced)
            VECTOR_PUSH(job->heap, &job->report.messages, *message);
    }
    if (pool->batch->give)
        pool->batch->give(pool->batch->listener, job);
    heap_destroy(job->heap);
}

/* Gives whatever findings are now next in order, and returns another job or NULL. */
static Job *exchange_job(Pool *pool, Job *done)
{
    Batch *batch = pool->batch;
    /* A job from the cache takes less time than the question. */
    bool stops = batch->holds_signals && !(done && done->cached) && system_signal_waits();
    lock_acquire(pool->lock);
    if (done) {
        done->done = true;
        while (pool->given < batch->jobs.count && batch->jobs.items[pool->given].done)
            give_findings(pool, &batch->jobs.items[pool->given++]);
    }
    Job *next = pool->started < batch->jobs.count && !stops ? &batch->jobs.items[pool->started++] : NULL;
    lock_release(pool->lock);
    return next;
}

static void work_on_jobs(void *context)
{
    Pool *pool = context;
    const Workspace *workspace = pool->batch->workspace;
    Heap *heap = heap_create_apart(workspace->heap);
    Files files = files_begin(heap, workspace->access);
    files.is_batch = true;
    CacheWorker worker = {.cache = pool->cache, .files = &files, .heap = heap_create_apart(heap)};
    for (Job *job = NULL; (job = exchange_job(pool, job));) {
        job->report.heap = job->aftermath.heap = job->heap = heap_create_apart(heap);
        job->files = &files;
        job->host = (ModvmHost){&job->report, workspace->settings.items, workspace->settings.count,
                                .report = report_add};
        job->notes_inputs = pool->cache != NULL;
        job->cached = pool->cache && cache_recall(&worker, job);
        if (!job->cached)
            pool->batch->work(pool->batch->context, job);
    }
    heap_destroy(worker.heap);
    heap_destroy(heap);
}

void batch_run(Batch *batch)
{
    Pool pool = {.batch = batch,
                 .cache = batch->cache_folder && batch->jobs.count ? cache_open(batch) : NULL,
                 .lock = lock_create(batch->workspace->heap)};
    system_run_threads(workspace_thread_count(batch->workspace, batch->jobs.count), work_on_jobs, &pool);
    if (pool.cache)
        cache_close(pool.cache);
}

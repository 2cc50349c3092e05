#include "runtime/workspace/batch.h"

#include "runtime/cli/report/display.h"
#include "runtime/cli/report/format.h"
#include "runtime/system/system.h"
#include "runtime/workspace/cache.h"

enum {
    PROGRESS_NANOSECONDS = 100 * 1000 * 1000
};

typedef struct Pool {
    Batch *batch;
    Cache *cache; /* may be NULL */
    SystemLock *lock;
    /* The lock guards the rest, and the batch's totals. */
    Findings findings;
    uint32_t started, finished, given;
    ExitStatus status;
    bool wants_progress, shows_progress;
    uint64_t progress_time;
} Pool;

static const char *check_format(const char *value)
{
    return format_named(value) ? NULL : "text, json or sarif";
}

static const char *check_jobs(const char *value)
{
    int64_t count;
    return slice_to_integer(slice_of(value), 1, INT32_MAX, &count) ? NULL : "a whole number, 1 or more";
}

const Option batch_options[] = {{"jobs", 'j', OPTION_COMPILE, OPTION_TEXT, "N",
                                 "work on N programs at once; default: one for each core", check_jobs},
                                {"format", 0, OPTION_COMPILE, OPTION_TEXT, "FORMAT",
                                 "text (on stderr), or json or sarif (on stdout)", check_format},
                                {"cache", 0, OPTION_COMPILE, OPTION_TEXT, "FOLDER",
                                 "remember results in FOLDER, and skip unchanged programs", NULL},
                                {0}};

static void clear_progress(Pool *pool)
{
    if (pool->shows_progress)
        fputs("\r\x1B[K", stderr);
    pool->shows_progress = false;
}

static void show_progress(Pool *pool)
{
    if (!pool->wants_progress || system_nanoseconds() - pool->progress_time < PROGRESS_NANOSECONDS)
        return;
    fflush(stdout);
    fprintf(stderr, "\r%s: %u of %u programs\x1B[K", pool->batch->activity, pool->finished,
            pool->batch->jobs.count);
    pool->shows_progress = true;
    pool->progress_time = system_nanoseconds();
}

static void count_job(Totals *totals, const Job *job)
{
    totals->programs += job->unit_count;
    totals->errors += report_count(&job->report, MODVM_ERROR);
    totals->warnings += report_count(&job->report, MODVM_WARNING);
    for (uint32_t i = 0; i < job->unit_count; i++)
        VECTOR_EACH (const InputFile, file, &job->units[i].program.files)
            totals->scripts += !file->library;
}

static void give_findings(Pool *pool, Job *job)
{
    Batch *batch = pool->batch;
    if (pool->cache)
        cache_remember(pool->cache, job);
    const Map *silenced = &job->units->setup->silenced;
    VECTOR_EACH (const Message, message, &job->aftermath.messages)
        if (message->severity != MODVM_WARNING || !map_find(silenced, slice_of(message->code)))
            VECTOR_PUSH(job->heap, &job->report.messages, *message);
    if (batch->review)
        batch->review(batch->context, job);
    if (job->report.messages.count || pool->findings.format != format_named("text"))
        clear_progress(pool);
    pool->findings.format->add(&pool->findings, &job->report, job->units, job->unit_count);
    count_job(&batch->totals, job);
    pool->status = worse(pool->status, job->status);
    heap_destroy(job->heap);
}

/* Gives whatever findings are now next in order, and returns another job or NULL. */
static Job *exchange_job(Pool *pool, Job *done)
{
    Batch *batch = pool->batch;
    system_lock(pool->lock);
    if (done) {
        done->done = true;
        pool->finished++;
        while (pool->given < batch->jobs.count && batch->jobs.items[pool->given].done)
            give_findings(pool, &batch->jobs.items[pool->given++]);
        show_progress(pool);
    }
    Job *next = pool->started < batch->jobs.count && !system_signal_waits()
                    ? &batch->jobs.items[pool->started++]
                    : NULL;
    system_unlock(pool->lock);
    return next;
}

static void work_on_jobs(void *context)
{
    Pool *pool = context;
    const Batch *batch = pool->batch;
    Files files = files_begin(batch->invocation->access, batch->invocation->limits.file_size);
    files.is_batch = true;
    CacheWorker worker = cache_worker_begin(pool->cache, &files);
    for (Job *job = NULL; (job = exchange_job(pool, job));) {
        job->report.heap = job->aftermath.heap = job->heap = memory_new_heap();
        Host host;
        host_begin(&host, &files, &job->units[0].setup->settings, &job->report);
        job->cached = pool->cache && cache_recall(&worker, job, &host);
        if (!job->cached)
            batch->work(batch->context, job, &host);
    }
    cache_worker_end(&worker);
    files_end(&files);
}

uint32_t batch_thread_count(const Invocation *invocation, uint32_t most)
{
    uint32_t threads = arguments_count(&invocation->options, "jobs", 0);
    if (threads == 0)
        threads = most > 1 ? system_core_count() : 1;
    return threads < most ? threads : most;
}

ExitStatus batch_run(Batch *batch, const Discovery *discovery)
{
    const Invocation *invocation = batch->invocation;
    const char *format = arguments_find(&invocation->options, "format");
    Pool pool = {.batch = batch,
                 .cache = batch->cache_folder && batch->jobs.count
                              ? cache_open(invocation, batch->cache_folder, &discovery->fingerprints)
                              : NULL,
                 .lock = system_lock_new(invocation->heap),
                 .findings = {.format = format_named(format ? format : "text"), .heap = invocation->heap},
                 .status = discovery->status,
                 .wants_progress = system_takes_sequences(stderr),
                 .progress_time = system_nanoseconds()};
    if (pool.findings.format->begin)
        pool.findings.format->begin(&pool.findings);
    pool.findings.format->add(&pool.findings, &discovery->faults, NULL, 0);
    /* Whoever reads the exit status of wrong usage looks for the cause here. */
    if (discovery->status == EXIT_USAGE && pool.findings.format != format_named("text"))
        report_print(&discovery->faults);
    batch->totals.errors = report_count(&discovery->faults, MODVM_ERROR);
    batch->totals.warnings = report_count(&discovery->faults, MODVM_WARNING);

    system_run_threads(batch_thread_count(invocation, batch->jobs.count), work_on_jobs, &pool);

    clear_progress(&pool);
    if (pool.findings.format->end)
        pool.findings.format->end(&pool.findings, pool.status != EXIT_USAGE);
    if (pool.cache)
        cache_close(pool.cache);
    return pool.status;
}

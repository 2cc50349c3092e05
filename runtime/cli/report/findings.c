#include "runtime/cli/report/findings.h"

#include "runtime/cli/report/display.h"
#include "runtime/cli/report/format.h"

enum {
    PROGRESS_NANOSECONDS = 100 * 1000 * 1000
};

typedef struct Giver {
    Findings *findings;
    Listing listing;
    ExitStatus status;
    bool wants_progress, shows_progress;
    uint64_t progress_time;
} Giver;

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

static void clear_progress(Giver *giver)
{
    if (giver->shows_progress)
        fputs("\r\x1B[K", stderr);
    giver->shows_progress = false;
}

static void show_progress(Giver *giver)
{
    if (!giver->wants_progress || system_nanoseconds() - giver->progress_time < PROGRESS_NANOSECONDS)
        return;
    fflush(stdout);
    fprintf(stderr, "\r%s: %u of %u programs\x1B[K", giver->findings->activity,
            giver->findings->totals.programs, giver->findings->batch.jobs.count);
    giver->shows_progress = true;
    giver->progress_time = system_nanoseconds();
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

static void give_job(void *listener, Job *job)
{
    Giver *giver = listener;
    Findings *findings = giver->findings;
    if (findings->review)
        findings->review(findings->batch.context, job);
    if (job->report.messages.count || giver->listing.format != format_named("text"))
        clear_progress(giver);
    giver->listing.format->add(&giver->listing, &job->report, job->units, job->unit_count);
    count_job(&findings->totals, job);
    giver->status = worse(giver->status, job->status);
    show_progress(giver);
}

ExitStatus findings_run(Findings *findings, const Arguments *options, const Discovery *discovery)
{
    const char *name = arguments_find(options, "format");
    const Format *format = format_named(name ? name : "text");
    Giver giver = {.findings = findings,
                   .listing = {.format = format, .heap = findings->batch.workspace->heap},
                   .status = discovery->status,
                   .wants_progress = system_takes_sequences(stderr),
                   .progress_time = system_nanoseconds()};
    if (format->begin)
        format->begin(&giver.listing);
    format->add(&giver.listing, &discovery->faults, NULL, 0);
    /* Whoever reads the exit status of wrong usage looks for the cause here. */
    if (discovery->status == EXIT_USAGE && format != format_named("text"))
        report_print(&discovery->faults);
    findings->totals.errors = report_count(&discovery->faults, MODVM_ERROR);
    findings->totals.warnings = report_count(&discovery->faults, MODVM_WARNING);
    findings->batch.fingerprints = &discovery->fingerprints;
    findings->batch.give = give_job;
    findings->batch.listener = &giver;
    batch_run(&findings->batch);
    clear_progress(&giver);
    if (format->end)
        format->end(&giver.listing, giver.status != EXIT_USAGE);
    return giver.status;
}

#include "runtime/cli/report/findings.h"

#include "runtime/cli/report/display.h"
#include "runtime/cli/report/format.h"

enum {
    PROGRESS_NANOSECONDS = 100 * 1000 * 1000
};

typedef struct Giver {
    Findings *findings;
    bool as_json, as_sarif; /* or else as text */
    Map codes;              /* for SARIF */
    ExitStatus status;
    bool wants_progress, shows_progress;
    uint64_t progress_time;
} Giver;

static const char *check_format(const char *value)
{
    return text_is_among(value, (const char *[]){"text", "json", "sarif", NULL}) ? NULL
                                                                                 : "text, json or sarif";
}

const Option batch_options[] = {{"jobs", 'j', OPTION_COMPILE, OPTION_TEXT, "N",
                                 "work on N programs at once; default: one for each core", check_positive},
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

static void give_report(Giver *giver, const Report *report, const Unit *units, uint32_t count)
{
    if (report->messages.count || giver->as_json || giver->as_sarif)
        clear_progress(giver);
    if (giver->as_json)
        print_json_lines(report, units, count);
    else if (giver->as_sarif)
        sarif_add(giver->findings->batch.workspace->heap, &giver->codes, report);
    else
        report_print(report);
    Totals *totals = &giver->findings->totals;
    totals->programs += count;
    totals->errors += report_count(report, MODVM_ERROR);
    totals->warnings += report_count(report, MODVM_WARNING);
    for (uint32_t i = 0; i < count; i++)
        VECTOR_EACH (const InputFile, file, &units[i].program.files)
            totals->scripts += !file->library;
}

static void give_job(void *listener, Job *job)
{
    Giver *giver = listener;
    Findings *findings = giver->findings;
    if (findings->review)
        findings->review(findings->batch.context, job);
    give_report(giver, &job->report, job->units, job->unit_count);
    giver->status = worse(giver->status, job->status);
    show_progress(giver);
}

ExitStatus findings_run(Findings *findings, const Arguments *options, const Discovery *discovery)
{
    const char *format = arguments_find(options, "format");
    Giver giver = {.findings = findings,
                   .as_json = format && text_equal(format, "json"),
                   .as_sarif = format && text_equal(format, "sarif"),
                   .status = discovery->status,
                   .wants_progress = system_takes_sequences(stderr),
                   .progress_time = system_nanoseconds()};
    if (giver.as_sarif)
        sarif_begin();
    give_report(&giver, &discovery->faults, NULL, 0);
    /* Whoever reads the exit status of wrong usage looks for the cause here. */
    if (discovery->status == EXIT_USAGE && (giver.as_json || giver.as_sarif))
        report_print(&discovery->faults);
    findings->batch.fingerprints = &discovery->fingerprints;
    findings->batch.give = give_job;
    findings->batch.listener = &giver;
    batch_run(&findings->batch);
    clear_progress(&giver);
    if (giver.as_sarif)
        sarif_end(&giver.codes, giver.status != EXIT_USAGE);
    return giver.status;
}

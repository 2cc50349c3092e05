#include "runtime/cli/check/baseline.h"
#include "runtime/cli/report/display.h"
#include "runtime/cli/report/findings.h"

static void list_unit(const Unit *unit)
{
    const ProgramFiles *program = &unit->program;
    display_print(stdout, "%s program %s%s%s%s", unit_dialect_name(unit),
                  program->name[0] ? program->name : ".", program->check_only ? " (only checked)" : "",
                  program->remark ? ": " : "", program->remark ? program->remark : "");
    VECTOR_EACH (const InputFile, file, &program->files)
        display_print(stdout, "  %s%s", file->path, file->library ? " (library)" : "");
}

static ExitStatus list_programs(const Discovery *discovery)
{
    VECTOR_EACH (const Unit, unit, &discovery->units)
        list_unit(unit);
    if (discovery->passed_over.count)
        puts("passed over");
    VECTOR_EACH (const PassedFile, passed, &discovery->passed_over)
        display_print(stdout, "  %s: %s", passed->path, passed->reason);
    report_print(&discovery->faults);
    return discovery->status;
}

static void check_job(void *context, Job *job)
{
    (void)context;
    job_compile(job, (ToolsCompile){.units = job->units, .count = 1}, NULL);
}

static void apply_baseline(void *context, Job *job)
{
    bool had_errors = report_count(&job->report, MODVM_ERROR) != 0;
    baseline_apply(context, &job->report);
    if (job->status == EXIT_FAULT && had_errors && report_count(&job->report, MODVM_ERROR) == 0)
        job->status = EXIT_FINE;
}

static void print_summary(Heap *heap, const Totals *totals, const Baseline *baseline)
{
    const char *known = "";
    if (baseline)
        known = slice_format(heap, "; %u %s %s", baseline->hidden,
                             baseline->recording ? "recorded in" : "known from", baseline->path)
                    .bytes;
    display_print(stderr, "modvm: checked %u script%s in %u program%s: %u error%s, %u warning%s%s",
                  totals->scripts, plural(totals->scripts), totals->programs, plural(totals->programs),
                  totals->errors, plural(totals->errors), totals->warnings, plural(totals->warnings), known);
}

/* `baseline` may be NULL. */
static ExitStatus check_programs(const Invocation *invocation, Baseline *baseline)
{
    Discovery discovery = discover(&invocation->workspace, false, NULL);
    Findings findings = {.batch = {.workspace = &invocation->workspace,
                                   .cache_folder = arguments_find(&invocation->options, "cache"),
                                   .purpose = "check",
                                   .work = check_job,
                                   .context = baseline},
                         .activity = "checking",
                         .review = baseline ? apply_baseline : NULL};
    VECTOR_EACH (const Unit, unit, &discovery.units)
        VECTOR_PUSH(invocation->heap, &findings.batch.jobs, (Job){.units = unit, .unit_count = 1});
    ExitStatus status = findings_run(&findings, &invocation->options, &discovery);
    if (baseline && baseline->unread)
        display_print(stderr, "modvm: note: no baseline hides a fault that stops a file from being read");
    /* A check that could not find or begin every program would record too little. */
    if (baseline && baseline->recording && status != EXIT_FINE &&
        (status == EXIT_USAGE || discovery.status != EXIT_FINE || !baseline->unread)) {
        display_error("'%s' was not written, since not every script could be checked", baseline->path);
        return status;
    }
    if (baseline && baseline->recording && !baseline_write(baseline))
        return EXIT_USAGE;
    if (findings.batch.jobs.count)
        print_summary(invocation->heap, &findings.totals, baseline);
    return status;
}

static ExitStatus check(Invocation *invocation)
{
    arguments_add(invocation->heap, &invocation->workspace.settings, "strict", "");
    if (arguments_find(&invocation->options, "list")) {
        Discovery discovery = discover(&invocation->workspace, false, NULL);
        return list_programs(&discovery);
    }
    const char *recorded = arguments_find(&invocation->options, "write-baseline");
    const char *path = recorded ? recorded : arguments_find(&invocation->options, "baseline");
    if (!path)
        return check_programs(invocation, NULL);
    Baseline baseline;
    return baseline_begin(&baseline, invocation, path, recorded != NULL)
               ? check_programs(invocation, &baseline)
               : EXIT_USAGE;
}

static const Option check_options[] = {
    {"list", 0, OPTION_COMPILE, OPTION_SWITCH, NULL,
     "only show the programs found, and the files passed over", NULL},
    {"baseline", 0, OPTION_COMPILE, OPTION_TEXT, "FILE", "report only the faults that FILE does not hold",
     NULL},
    {"write-baseline", 0, OPTION_COMPILE, OPTION_TEXT, "FILE", "record today's faults in FILE", NULL},
    {0}};

const Command check_command = {
    .name = "check",
    .operands = "PATH...",
    .summary = "Report every fault in files and folders of scripts",
    .example = "modvm check my-mod",
    .options = (const Option *const[]){check_options, batch_options, NULL},
    .run = check,
};

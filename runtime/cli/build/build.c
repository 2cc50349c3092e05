#include "ir/base/text/path.h"
#include "runtime/cli/command.h"
#include "runtime/cli/report/findings.h"
#include "runtime/workspace/cache.h"

#include <errno.h>

enum {
    /* With more programs than this, flushing the disk once takes less time than flushing each file. */
    MOST_FLUSHED_SINGLY = 8
};

static const OutputKind module_kind = {"a module", STATIC_SLICE("modvm\0mb"), true};
static const OutputKind game_file_kind = {"a game's file", {0}, true};

typedef struct Build {
    const Invocation *invocation;
    const char *output;
    const char *emit; /* NULL for module files */
    Slice ending;     /* of the outputs */
    bool to_one_file; /* and not to a folder */
    const char *base; /* the real folder whose layout the output folder repeats */
    bool in_bulk;
    Map writers; /* each output so far, to its job */
    VECTOR(const Job *) overwritten;
    uint32_t built, written; /* programs, and files */
} Build;

typedef struct Product {
    const char *path;
    Slice bytes;
} Product;

typedef struct BuildJob {
    const Build *build;
    Job *job;
    Heap *heap; /* goes when the work is done, though the job may wait long for its turn */
    VECTOR(Product) outputs;
} BuildJob;

/* The deepest folder that holds all that the user named. */
static const char *find_base(const Invocation *invocation)
{
    Heap *heap = invocation->heap;
    Slice base = {0};
    VECTOR_EACH (const char *const, path, &invocation->workspace.paths) {
        const char *real =
            system_real_path(heap, system_entry_kind(*path) == ENTRY_FOLDER ? *path : folder_of(heap, *path));
        if (!real)
            continue;
        if (!base.bytes)
            base = slice_of(real);
        while (base.length && !path_is_within(slice_of(real), base))
            base = path_folder(base);
    }
    return slice_copy(heap, base).bytes;
}

/* The folder for what is made of `source`. Nothing that a mod says can take it out of the output folder. */
static const char *output_folder(const Build *build, Files *files, Heap *heap, const char *source)
{
    if (build->to_one_file)
        return folder_of(heap, build->output);
    const char *absolute = files_absolute(files, heap, source);
    const char *folder = absolute ? folder_of(heap, absolute) : "";
    if (!build->base[0] || !path_is_within(slice_of(folder), slice_of(build->base)))
        return build->output;
    return path_join(heap, slice_of(build->output),
                     path_relative(heap, slice_of(build->base), slice_of(folder)));
}

static const char *place_output(const Build *build, Files *files, Heap *heap, const char *source, Slice name)
{
    const char *ending = slice_ends_with_caseless(name, build->ending) ? "" : build->ending.bytes;
    return path_join(heap, slice_of(output_folder(build, files, heap, source)),
                     slice_format(heap, "%.*s%s", (int)name.length, name.bytes, ending));
}

/* A mod's project file chooses these names, folders and all, and its tree may hold links. */
static bool stays_in_folder(Heap *heap, const char *folder, const char *name)
{
    if (name[0] == '/' || strpbrk(name, "\\:") || strstr(slice_format(heap, "/%s", name).bytes, "/../"))
        return false;
    const char *real_folder = strchr(name, '/') ? system_real_path(heap, folder) : NULL;
    for (const char *slash = name; real_folder && (slash = strchr(slash + 1, '/'));) {
        const char *real =
            system_real_path(heap, path_join(heap, slice_of(folder), slice_between(name, slash)));
        if (!real)
            break;
        if (!path_is_within(slice_of(real), slice_of(real_folder)))
            return false;
    }
    return true;
}

/* Sources may be sorted into subfolders while the game's files lie side by side. Where the output folder
 * itself holds the file that a source belongs to, that is the one to replace. */
static const char *prefer_shipped(BuildJob *work, const EmittedFile *file, const char *path)
{
    const Build *build = work->build;
    Heap *heap = work->heap;
    const char *shipped = file->shipped ? files_absolute(work->job->files, heap, file->shipped) : NULL;
    const char *folder = build->invocation->workspace.access->output_folder;
    const char *usual = shipped && folder && text_equal(folder_of(heap, shipped), folder)
                            ? files_absolute(work->job->files, heap, path)
                            : NULL;
    if (!usual || text_equal(folder_of(heap, usual), folder))
        return path;
    shipped = path_join(heap, slice_of(build->output), path_name(slice_of(shipped)));
    if (work->job->target)
        return shipped;
    report_about(
        &work->job->report, MODVM_WARNING, "output-elsewhere", file->beside,
        "another source has this name too, so this is built to '%s' and not over '%s', which the game loads",
        path, shipped);
    return path;
}

static void take_emitted(void *user, const EmittedFile *file)
{
    BuildJob *work = user;
    const Build *build = work->build;
    Heap *heap = work->heap;
    Files *files = work->job->files;
    const char *path = build->output;
    if (!build->to_one_file) {
        path = place_output(build, files, heap, file->beside, slice_of(file->name));
        if (strpbrk(file->name, "/\\") &&
            !stays_in_folder(heap, output_folder(build, files, heap, file->beside), file->name)) {
            report_about(&work->job->report, MODVM_ERROR, "output-unwritable", file->beside,
                         "'%s' would lie outside the output folder", file->name);
            job_note_status(work->job, MODVM_MISUSE);
            return;
        }
        path = prefer_shipped(work, file, path);
    }
    VECTOR_PUSH(heap, &work->outputs, (Product){path, slice_copy(heap, file->bytes)});
}

static ModvmStatus take_module_file(void *user, const void *bytes, size_t size)
{
    BuildJob *work = user;
    Heap *heap = work->heap;
    VECTOR_PUSH(heap, &work->outputs, (Product){work->job->target, slice_copy(heap, (Slice){bytes, size})});
    return MODVM_OK;
}

static void make_module_file(BuildJob *work)
{
    Job *job = work->job;
    ModvmModule *module;
    job_compile(job, (ToolsCompile){.units = job->units, .count = job->unit_count}, &module);
    Arguments settings = {0};
    for (uint32_t i = 0; i < job->host.setting_count; i++)
        VECTOR_PUSH(work->heap, &settings, job->host.settings[i]);
    const char *output = files_absolute(job->files, work->heap, job->target);
    if (output)
        arguments_add(work->heap, &settings, "output-file", output);
    ModvmHost host = job->host;
    host.settings = settings.items;
    host.setting_count = settings.count;
    if (module)
        job_note_status(job, modvm_module_save(&host, module, take_module_file, work));
    modvm_module_free(module);
}

/* A front end may want to see the file that it is about to replace, so it is told the folder. */
static void emit_unit(BuildJob *work, Unit unit)
{
    Heap *heap = work->heap;
    Arguments settings = {0};
    arguments_append(heap, &settings, unit.settings);
    arguments_add(heap, &settings, "output",
                  output_folder(work->build, work->job->files, heap, unit.program.name));
    if (work->build->to_one_file)
        arguments_add(heap, &settings, "output-file", work->build->output);
    unit.settings = &settings;
    job_compile(work->job,
                (ToolsCompile){.units = &unit,
                               .count = 1,
                               .emitted = take_emitted,
                               .user = work,
                               .is_own_output = output_is_stamped},
                NULL);
}

static void make_game_files(BuildJob *work)
{
    Job *job = work->job;
    for (uint32_t i = 0; i < job->unit_count; i++)
        emit_unit(work, job->units[i]);
    if (work->build->to_one_file && work->outputs.count > 1) {
        report_about(&job->report, MODVM_ERROR, "output-clash", work->build->output,
                     "these scripts make %u files; name a folder with -o", work->outputs.count);
        job_note_status(job, MODVM_MISUSE);
        work->outputs.count = 0;
    }
}

/* Building over a program's own output gives that output again, so having replaced it is no reason to build
 * once more. Any other change to it shows in the output's own hash. */
static void forget_replaced_input(BuildJob *work, const char *path)
{
    Job *job = work->job;
    Files *files = work->job->files;
    /* A warning about the replaced file would not be given again. */
    VECTOR_EACH (const Message, message, &job->report.messages)
        if (slice_find(slice_of(message->text), path_name(slice_of(path))))
            return;
    uint32_t kept = 0;
    VECTOR_EACH (const Fingerprint, input, &job->inputs) {
        bool same = text_equal(input->path, path);
        if (!same && slice_equal(path_name(slice_of(input->path)), path_name(slice_of(path)))) {
            const char *read = files_absolute(files, work->heap, input->path);
            const char *written = files_absolute(files, work->heap, path);
            same = read && written && text_equal(read, written);
        }
        if (!same)
            job->inputs.items[kept++] = *input;
    }
    job->inputs.count = kept;
}

static void write_output(BuildJob *work, const Product *product)
{
    const Build *build = work->build;
    Job *job = work->job;
    Report report = {.heap = work->heap};
    Output output = {.access = build->invocation->workspace.access,
                     .report = &report,
                     .kind = build->emit ? &game_file_kind : &module_kind,
                     .path = product->path,
                     .ending = build->ending.bytes,
                     .in_bulk = build->in_bulk,
                     .files = job->files};
    if (output_write(&output, product->bytes)) {
        VECTOR_PUSH(job->heap, &job->outputs,
                    fingerprint_of(text_copy(job->heap, product->path), product->bytes));
        forget_replaced_input(work, product->path);
    } else {
        job_note_status(job, MODVM_MISUSE);
    }
    VECTOR_EACH (const Message, message, &report.messages)
        report_about(&job->aftermath, message->severity, message->code, message->file, "%s", message->text);
}

static void build_job(void *context, Job *job)
{
    BuildJob work = {.build = context, .job = job, .heap = heap_create_child(job->heap)};
    if (work.build->emit)
        make_game_files(&work);
    else
        make_module_file(&work);
    VECTOR_EACH (const Product, output, &work.outputs)
        write_output(&work, output);
    heap_destroy(work.heap);
}

static void review_outputs(void *context, Job *job)
{
    Build *build = context;
    Heap *heap = build->invocation->heap;
    build->built += job->outputs.count ? job->unit_count : 0;
    VECTOR_EACH (const Fingerprint, output, &job->outputs) {
        MapEntry *writer = map_add(heap, &build->writers, slice_of(output->path), NULL);
        const Job *first = writer->pointer;
        if (first) {
            report_about(&job->report, MODVM_ERROR, "output-clash", job->units[0].program.name,
                         "'%s' is already the output of '%s'; rename one of the two", output->path,
                         first->units[0].program.name);
            job->status = worse(job->status, EXIT_FAULT);
            VECTOR_PUSH(heap, &build->overwritten, first);
            continue;
        }
        writer->pointer = job;
        build->written += !job->cached;
        if (!job->cached && arguments_find(&build->invocation->options, "verbose"))
            display_print(stderr, "wrote %s", output->path);
    }
}

/* Two programs that emit one file have raced for it. The first is to have it, whatever the job count. */
static void restore_overwritten(Build *build)
{
    Workspace one_thread = build->invocation->workspace;
    one_thread.threads = 1;
    Batch again = {.workspace = &one_thread, .work = build_job, .context = build};
    while (build->overwritten.count) {
        const Job *first = VECTOR_POP(&build->overwritten);
        VECTOR_PUSH(one_thread.heap, &again.jobs,
                    (Job){.units = first->units, .unit_count = first->unit_count, .target = first->target});
    }
    if (again.jobs.count)
        batch_run(&again);
}

/* A program that is one file is named after its stem, and a folder after its whole name. Where that is not
 * enough, `ordinal` counts the programs that would share the name. */
static const char *name_module_file(const Build *build, Files *files, const Unit *unit, uint32_t ordinal)
{
    Heap *heap = build->invocation->heap;
    const char *absolute = files_absolute(files, heap, unit->program.name);
    Slice name = path_name(slice_of(absolute ? absolute : unit->program.name));
    if (ordinal)
        name = slice_format(heap, "%.*s.%s", (int)name.length, name.bytes, unit_dialect_name(unit));
    else if (!unit->dialect || tools_may_be_script(unit->program.name))
        name = path_stem(name);
    if (ordinal > 1)
        name = slice_format(heap, "%s.%u", name.bytes, ordinal);
    return place_output(build, files, heap, unit->program.name, name);
}

static void name_module_files(const Build *build, Files *files, Batch *batch)
{
    Heap *heap = build->invocation->heap;
    Map uses = {0};
    Map longer_uses = {0};
    VECTOR_EACH (Job, job, &batch->jobs) {
        job->target = name_module_file(build, files, job->units, 0);
        map_add(heap, &uses, slice_of(job->target), NULL)->number++;
    }
    VECTOR_EACH (Job, job, &batch->jobs) {
        if (map_find(&uses, slice_of(job->target))->number == 1)
            continue;
        MapEntry *longer =
            map_add(heap, &longer_uses, slice_of(name_module_file(build, files, job->units, 1)), NULL);
        job->target = name_module_file(build, files, job->units, (uint32_t)++longer->number);
    }
}

/* Reading a file of the outputs' own ending is taken for a look at an earlier output, unless it is a script.
 */
static void note_sources(Build *build, const Unit *unit)
{
    Heap *heap = build->invocation->heap;
    VECTOR_EACH (const InputFile, file, &unit->program.files) {
        const char *real = slice_ends_with_caseless(slice_of(file->path), build->ending)
                               ? system_real_path(heap, file->path)
                               : NULL;
        if (real)
            access_note_reading(build->invocation->workspace.access, real);
    }
}

/* An emitting job's target only tells the cache where its outputs go: it is `base`, or NULL for a namesake.
 */
static void mark_namesakes(Heap *heap, Batch *batch)
{
    Map firsts = {0};
    VECTOR_EACH (Job, job, &batch->jobs) {
        MapEntry *first =
            map_add(heap, &firsts, path_key(heap, path_stem(slice_of(job->units->program.name))), NULL);
        if (first->pointer)
            job->target = ((Job *)first->pointer)->target = NULL;
        first->pointer = job;
    }
}

static void plan_jobs(Build *build, UnitList *units, Batch *batch)
{
    Heap *heap = build->invocation->heap;
    Files files = files_begin(heap, build->invocation->workspace.access);
    uint32_t kept = 0;
    VECTOR_EACH (const Unit, unit, units)
        if (!unit->program.check_only)
            units->items[kept++] = *unit;
    units->count = kept;
    VECTOR_EACH (const Unit, unit, units) {
        note_sources(build, unit);
        if (!build->to_one_file)
            VECTOR_PUSH(heap, &batch->jobs, (Job){.units = unit, .unit_count = 1, .target = build->base});
    }
    if (build->to_one_file && kept)
        VECTOR_PUSH(heap, &batch->jobs,
                    (Job){.units = units->items, .unit_count = kept, .target = build->output});
    else if (!build->emit)
        name_module_files(build, &files, batch);
    else
        mark_namesakes(heap, batch);
    files_end(&files);
}

static const char *choose_cache_folder(const Invocation *invocation)
{
    if (arguments_find(&invocation->options, "no-cache"))
        return NULL;
    const char *chosen = arguments_find(&invocation->options, "cache");
    const char *caches = chosen ? NULL : system_cache_folder(invocation->heap);
    return caches ? path_join(invocation->heap, slice_of(caches), SLICE("modvm")) : chosen;
}

static void print_summary(const Build *build, const Totals *totals)
{
    const char *share = "";
    if (build->built < totals->programs)
        share = slice_format(build->invocation->heap, "%u of ", build->built).bytes;
    display_print(
        stderr,
        "modvm: built %s%u program%s into %s (%u file%s written, %u up to date): %u error%s, %u warning%s",
        share, totals->programs, plural(totals->programs), build->output, build->written,
        plural(build->written), build->writers.entries.count - build->written, totals->errors,
        plural(totals->errors), totals->warnings, plural(totals->warnings));
}

static bool choose_output(Build *build)
{
    const Invocation *invocation = build->invocation;
    build->output = arguments_find(&invocation->options, "output");
    if (!build->output || !build->output[0]) {
        display_error("name the output with -o: a file that ends in %s, or a folder", build->ending.bytes);
        return false;
    }
    EntryKind kind = system_entry_kind(build->output);
    build->to_one_file =
        kind != ENTRY_FOLDER && slice_ends_with_caseless(slice_of(build->output), build->ending);
    if (build->to_one_file || kind == ENTRY_FOLDER)
        return true;
    /* A script's ending is a slip, and surely not the name of a new folder. */
    if (kind == ENTRY_MISSING && !tools_may_be_script(build->output) &&
        !slice_ends_with_caseless(slice_of(build->output), SLICE(MODULE_ENDING)))
        return true;
    display_error("-o takes a folder or a file that ends in %s, not '%s'%s", build->ending.bytes,
                  build->output, build->emit ? "" : "; --emit writes the files that games load");
    return false;
}

static ExitStatus build(Invocation *invocation)
{
    Heap *heap = invocation->heap;
    Build plan = {.invocation = invocation, .emit = arguments_find(&invocation->options, "emit")};
    plan.ending = plan.emit ? slice_format(heap, ".%s", plan.emit) : SLICE(MODULE_ENDING);
    if (!choose_output(&plan))
        return EXIT_USAGE;
    plan.base = find_base(invocation);
    arguments_add(heap, &invocation->workspace.settings, "strict", "");
    if (plan.emit) {
        arguments_add(heap, &invocation->workspace.settings, "emit", plan.emit);
        const char *folder = plan.to_one_file ? folder_of(heap, plan.output) : plan.output;
        const char *real = system_real_path(heap, folder);
        Files files = files_begin(heap, invocation->workspace.access);
        invocation->workspace.access->output_folder = real ? real : files_absolute(&files, heap, folder);
        files_end(&files);
        invocation->workspace.output = system_real_path(heap, plan.output);
        invocation->workspace.access->output_ending = plan.ending.bytes;
    }
    if (arguments_find(&invocation->options, "keep-going"))
        arguments_add(heap, &invocation->workspace.settings, "keep-going", "");

    Discovery discovery = discover(&invocation->workspace, plan.to_one_file, NULL);
    Findings findings = {.batch = {.workspace = &invocation->workspace,
                                   .cache_folder = choose_cache_folder(invocation),
                                   .purpose = slice_format(heap, "build %s", plan.output).bytes,
                                   .work = build_job,
                                   .context = &plan},
                         .activity = "building",
                         .review = review_outputs};
    if (!plan.to_one_file || discovery.status == EXIT_FINE)
        plan_jobs(&plan, &discovery.units, &findings.batch);
    if (findings.batch.jobs.count == 0 && discovery.status == EXIT_FINE) {
        report_about(&discovery.faults, MODVM_ERROR, "no-scripts", invocation->workspace.paths.items[0],
                     "no script here is one that a game loads; 'modvm check --list' says why");
        discovery.status = EXIT_USAGE;
    }
    /* While one thread lets a signal end the process, another might be between two names for its file. */
    findings.batch.holds_signals = findings.batch.jobs.count > 1;
    system_hold_signals(findings.batch.holds_signals);
    plan.in_bulk = findings.batch.jobs.count > MOST_FLUSHED_SINGLY;
    ExitStatus status = findings_run(&findings, &invocation->options, &discovery);
    restore_overwritten(&plan);
    system_hold_signals(false);
    if (plan.in_bulk && plan.written && !system_flush_disk(plan.output)) {
        display_error("cannot write to '%s': %s", plan.output, strerror(errno));
        status = EXIT_USAGE;
    }
    if (findings.batch.jobs.count)
        print_summary(&plan, &findings.totals);
    return status;
}

static const char *check_emit(const char *value)
{
    return option_named("emit")->check(value);
}

static const Option build_options[] = {
    {"output", 'o', OPTION_COMPILE, OPTION_TEXT, "OUT",
     "one file, such as mod.mvb, or a folder for a file per program", NULL},
    {"emit", 0, OPTION_COMPILE, OPTION_TEXT, "FORMAT", "write what the game loads, instead of modules",
     check_emit},
    {"keep-going", 0, OPTION_COMPILE, OPTION_SWITCH, NULL,
     "write programs whose faults the game meets only on reaching them", NULL},
    {"verbose", 'v', OPTION_COMPILE, OPTION_SWITCH, NULL, "name each file that is written", NULL},
    {"no-cache", 0, OPTION_COMPILE, OPTION_SWITCH, NULL, "build everything, and remember nothing", NULL},
    {0}};

const Command build_command = {
    .name = "build",
    .operands = "PATH... -o OUT",
    .summary = "Check scripts, and write modules or the files that the game loads",
    .example = "modvm build my-mod -o my-mod.mvb",
    .options = (const Option *const[]){build_options, batch_options, NULL},
    .run = build,
};

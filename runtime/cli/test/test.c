/* `modvm test`: finds a mod's test files, runs each test, and says how it went. */
#include "ir/base/text/path.h"
#include "runtime/cli/report/json.h"
#include "runtime/cli/test/trial.h"
#include "runtime/workspace/walk.h"

#include <inttypes.h>

enum {
    MOST_SUBJECTS = 4
};

/* A test's scripts, compiled. */
typedef struct Subject {
    Heap *heap;
    Slice key; /* the scripts and the options */
    Loaded loaded;
    Report report;
} Subject;

typedef struct Tester {
    const Invocation *invocation;
    Files files;
    VECTOR(Subject *) subjects; /* the latest used is last */
    uint32_t passed, failed, faulty_files;
    bool interrupted;
    ExitStatus status;
} Tester;

/* It may outlast the test's file, so it has copies of all that the test says. */
static Subject *load_subject(const Tester *tester, const ModTest *test, bool observed, Slice key)
{
    Invocation invocation = *tester->invocation;
    Workspace *workspace = &invocation.workspace;
    Heap *heap = invocation.heap = workspace->heap = heap_create_child(invocation.heap);
    Subject *subject = HEAP_NEW(heap, Subject);
    *subject = (Subject){.heap = heap, .key = slice_copy(heap, key), .report.heap = heap};
    workspace->paths = (Texts){0};
    VECTOR_EACH (const char *const, path, &test->scripts)
        VECTOR_PUSH(heap, &workspace->paths, text_copy(heap, *path));
    workspace->settings = (Arguments){0};
    VECTOR_EACH (const ModvmSetting, option, &test->options)
        arguments_add(heap, &workspace->settings, text_copy(heap, option->name),
                      text_copy(heap, option->value));
    arguments_append(heap, &workspace->settings, &tester->invocation->workspace.settings);
    if (observed)
        arguments_add(heap, &workspace->settings, "observe", "");
    subject->loaded = load_program(&invocation, &subject->report);
    return subject;
}

static void unload_subject(const Subject *subject)
{
    modvm_program_free(subject->loaded.program);
    heap_destroy(subject->heap);
}

/* Test files in different folders spell one path in different ways. A front end may look at the names in it,
 * so links are not followed. */
static Slice subject_key(Heap *heap, const ModTest *test, bool observed)
{
    Buffer key = {0};
    buffer_format(heap, &key, "%d %u%c", observed, test->scripts.count, 0);
    VECTOR_EACH (const char *const, path, &test->scripts) {
        const char *real = system_real_path(heap, *path);
        buffer_format(heap, &key, "%s%c%s%c", path_normal(heap, slice_of(*path)).bytes, 0, real ? real : "",
                      0);
    }
    VECTOR_EACH (const ModvmSetting, option, &test->options)
        buffer_format(heap, &key, "%s=%s%c", option->name, option->value, 0);
    return buffer_slice(&key);
}

/* A mod's test files mostly run the same scripts, so the last few programs are kept. */
static Subject *find_subject(Tester *tester, const ModTest *test, bool observed)
{
    Heap *scratch = heap_create_child(tester->invocation->heap);
    Slice key = subject_key(scratch, test, observed);
    Subject **subjects = tester->subjects.items;
    uint32_t count = tester->subjects.count, at = 0;
    while (at < count && !slice_equal(subjects[at]->key, key))
        at++;
    Subject *subject = at < count ? subjects[at] : NULL;
    if (at == MOST_SUBJECTS)
        unload_subject(subjects[at = 0]);
    if (at < count)
        memmove(subjects + at, subjects + at + 1, (--tester->subjects.count - at) * sizeof(Subject *));
    subject = subject ? subject : load_subject(tester, test, observed, key);
    VECTOR_PUSH(tester->invocation->heap, &tester->subjects, subject);
    heap_destroy(scratch);
    return subject;
}

static void print_errors(const Report *report)
{
    Buffer text = {0};
    bool is_error = false;
    VECTOR_EACH (const Message, message, &report->messages) {
        is_error = message->severity == MODVM_ERROR || (message->severity == MODVM_NOTE && is_error);
        if (is_error)
            message_append(report->heap, &text, message, display_has_colour(stdout));
    }
    for (const char *line = buffer_finish(report->heap, &text).bytes; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("      %.*s\n", length, line);
        line += length + 1;
    }
}

static void print_mismatch(const Document *document, const Mismatch *mismatch)
{
    if (mismatch->node)
        display_print(stdout, "  %s:%u: %s", document->source->path, document_line(document, mismatch->node),
                      mismatch->subject);
    else
        display_print(stdout, "  %s", mismatch->subject);
    display_print(stdout, "    expected: %s", mismatch->expected);
    display_print(stdout, "    actual:%s%s", mismatch->actual[0] ? "   " : "", mismatch->actual);
    if (mismatch->script_line)
        display_print(stdout, "    %s %s", mismatch->lead, mismatch->script_line);
}

static const char *quote_for_yaml(Heap *heap, const char *text)
{
    Buffer quoted = {0};
    json_append(heap, &quoted, json_text_of(text));
    return buffer_finish(heap, &quoted).bytes;
}

static void print_doubt(const Document *document, const Trial *trial, const Doubt *doubt)
{
    static const char *const contrasts[][2] = {
        [DOUBT_INVENTED] = {"a value that the test gives", "one that modvm invented"},
        [DOUBT_NO_HANDLER] = {"a handler for this event", "no script handles it"},
        [DOUBT_UNUSED_NAME] = {"a variable of the scripts", "they have none of this name"}};
    const ToolsDoubt *about = &doubt->about;
    const char *const *contrast = contrasts[about->kind];
    Slice actual =
        slice_format(trial->heap, "%s%s", contrast[1], about->kind == DOUBT_UNUSED_NAME ? about->advice : "");
    print_mismatch(document, &(Mismatch){doubt->node, about->name, contrast[0], actual.bytes, "read at",
                                         doubt->script_line});
    if (about->kind == DOUBT_INVENTED && about->advice)
        display_print(stdout, "    add to the world: %s", about->advice);
    else if (about->kind == DOUBT_INVENTED)
        display_print(stdout, "    only the game knows it; add to the test: accept-invented: [%s]",
                      quote_for_yaml(trial->heap, about->name));
}

static bool has_passed(const Trial *trial)
{
    return trial->mismatches.count == 0 && trial->doubts.count == 0;
}

static void print_trial(const Document *document, const Trial *trial)
{
    bool passed = has_passed(trial);
    if (display_has_colour(stdout))
        fputs(passed ? "\x1B[32mok\x1B[m    " : "\x1B[1;31mFAIL\x1B[m  ", stdout);
    else
        fputs(passed ? "ok    " : "FAIL  ", stdout);
    Slice remark = slice_format(trial->heap, " (%" PRIu64 " game command%s did nothing)", trial->unhandled,
                                plural(trial->unhandled));
    display_print(stdout, "%s: %s%s", document->source->path, trial->test->name,
                  trial->unhandled ? remark.bytes : "");
    VECTOR_EACH (const Mismatch, mismatch, &trial->mismatches)
        print_mismatch(document, mismatch);
    if (trial->shows_errors)
        print_errors(&trial->report);
    VECTOR_EACH (const Doubt, doubt, &trial->doubts)
        print_doubt(document, trial, doubt);
    if (trial->has_more_doubts)
        display_print(stdout,
                      "  and more; to accept every invented value, add to the test: accept-invented: true");
}

/* A run depends only on its inputs, so a second, observed one finds the lines behind a failure, and tests
 * that pass cost nothing for it. */
static void explain(Tester *tester, Trial *trial)
{
    Subject *observed = find_subject(tester, trial->test, true);
    Trial again = {.heap = trial->heap, .test = trial->test};
    trial_run(&again, tester->invocation, &observed->loaded, &observed->report, &trial->wrong_names);
    trial->interrupted = again.interrupted;
    for (uint32_t i = 0; again.mismatches.count == trial->mismatches.count && i < again.mismatches.count;
         i++) {
        trial->mismatches.items[i].lead = again.mismatches.items[i].lead;
        trial->mismatches.items[i].script_line = again.mismatches.items[i].script_line;
    }
}

static void run_test(Tester *tester, const Document *document, const ModTest *test)
{
    Subject *subject = find_subject(tester, test, false);
    Trial trial = {.heap = memory_new_heap(), .test = test};
    trial_run(&trial, tester->invocation, &subject->loaded, &subject->report, NULL);
    if (trial.mismatches.count && report_count(&trial.report, MODVM_ERROR) == 0)
        explain(tester, &trial);
    print_trial(document, &trial);
    tester->passed += has_passed(&trial);
    tester->failed += !has_passed(&trial);
    tester->interrupted = trial.interrupted;
    heap_destroy(trial.heap);
}

static void run_document(Tester *tester, Document *document)
{
    ModTests tests = test_file_read(document);
    Report faults = {.heap = document->heap};
    report_take(&faults, &document->diagnostics, document->source);
    report_print(&faults);
    if (report_count(&faults, MODVM_ERROR)) {
        tester->faulty_files++;
        return;
    }
    const char *only = arguments_find(&tester->invocation->options, "only");
    VECTOR_EACH (const ModTest, test, &tests)
        if (!tester->interrupted && (!only || strstr(test->name, only)))
            run_test(tester, document, test);
}

static void refuse(Tester *tester, const char *path, const char *reason)
{
    display_error("%s: %s", path, reason);
    tester->status = EXIT_USAGE;
}

static void run_file(Tester *tester, const char *path)
{
    static const char *const reasons[] = {
        [FILE_MISSING] = "there is no such file or folder",
        [FILE_REFUSED] = "this is not within the folders that a mod may read; allow its folder with -I",
        [FILE_UNREADABLE] = "this file cannot be read",
        [FILE_TOO_LARGE] = "this file is larger than --max-file-size"};
    File file;
    FileStatus status =
        system_entry_kind(path) == ENTRY_MISSING ? FILE_MISSING : files_read(&tester->files, path, &file);
    if (status != FILE_READ) {
        refuse(tester, path, reasons[status]);
        return;
    }
    Heap *heap = memory_new_heap();
    Document document = document_parse(heap, tester->invocation->workspace.access, file);
    run_document(tester, &document);
    heap_destroy(heap);
}

static bool is_test_file(const char *path)
{
    return slice_ends_with_caseless(slice_of(path), SLICE(".test.yaml")) ||
           slice_ends_with_caseless(slice_of(path), SLICE(".test.yml"));
}

static void run_folder(Tester *tester, const char *folder)
{
    Walk walk = {.heap = tester->invocation->heap};
    walk_folder(&walk, folder);
    VECTOR_EACH (const PassedFile, failure, &walk.unreadable)
        refuse(tester, failure->path, failure->reason);
    bool any = false;
    VECTOR_EACH (const char *const, path, &walk.files) {
        any |= is_test_file(*path);
        if (is_test_file(*path))
            run_file(tester, *path);
    }
    if (!any)
        refuse(tester, folder, "there is no test file here; their names end in .test.yaml");
}

static ExitStatus test(Invocation *invocation)
{
    Tester tester = {.invocation = invocation,
                     .files = files_begin(invocation->heap, invocation->workspace.access)};
    VECTOR_EACH (const char *const, path, &invocation->workspace.paths) {
        if (system_entry_kind(*path) == ENTRY_FOLDER)
            run_folder(&tester, *path);
        else if (tools_may_be_script(*path))
            refuse(&tester, *path, "this is a script; name a test file (NAME.test.yaml) or a folder");
        else
            run_file(&tester, *path);
    }
    files_end(&tester.files);
    VECTOR_EACH (Subject *, subject, &tester.subjects)
        unload_subject(*subject);
    if (tester.passed + tester.failed + tester.faulty_files == 0) {
        if (tester.status == EXIT_FINE)
            display_error("no test's name holds '%s'", arguments_find(&invocation->options, "only"));
        return EXIT_USAGE;
    }
    printf("modvm: %u passed, %u failed", tester.passed, tester.failed);
    if (tester.faulty_files)
        printf("; %u faulty test file%s", tester.faulty_files, plural(tester.faulty_files));
    putchar('\n');
    return worse(tester.status, tester.failed || tester.faulty_files ? EXIT_FAULT : EXIT_FINE);
}

static const Option test_options[] = {
    {"only", 0, OPTION_RUN, OPTION_TEXT, "TEXT", "run only the tests whose names hold TEXT", NULL}, {0}};

const Command test_command = {
    .name = "test",
    .operands = "PATH...",
    .summary = "Run a mod's own tests: the .test.yaml files in these folders",
    .example = "modvm test my-mod --only shop",
    .options = (const Option *const[]){test_options, NULL},
    .runs_scripts = true,
    .run = test,
};

/* `modvm bench`: which workloads to time, and with what command lines. */
#include "runtime/cli/bench/bench.h"

#include "ir/base/text/path.h"
#include "runtime/cli/run/session.h"

#include <errno.h>

enum {
    DEFAULT_RUNS = 5,
    DEFAULT_SECONDS = 120
};

static const Option bench_options[] = {
    {"vs", 0, OPTION_RUN, OPTION_TEXT, "COMMAND", "time a peer too, such as lua5.4 or 'python3 {.py}'",
     peer_check},
    {"peers", 0, OPTION_RUN, OPTION_TEXT, "FILE", "the same from a YAML table of names and commands", NULL},
    {"runs", 0, OPTION_RUN, OPTION_TEXT, "N", "timed runs of each command (5)", check_positive},
    {"warm-up", 0, OPTION_RUN, OPTION_TEXT, "N", "runs before those, which are not timed (1)", check_count},
    {"timeout", 0, OPTION_RUN, OPTION_TEXT, "SECONDS", "give up on a run after this long (120)",
     check_positive},
    {"compare", 0, OPTION_RUN, OPTION_TEXT, "FILE",
     "set the times beside an earlier --json; fail if any is slower", NULL},
    {"json", 0, OPTION_RUN, OPTION_TEXT, "FILE", "write the figures as JSON; - is stdout", NULL},
    {"svg", 0, OPTION_RUN, OPTION_TEXT, "FILE", "write a chart; - is stdout", NULL},
    {"once", 0, OPTION_RUN, OPTION_SWITCH, NULL, "run the scripts once in this process, as for a profiler",
     NULL},
    {"instructions", 0, OPTION_RUN, OPTION_SWITCH, NULL, "with --once: count instructions, which is slower",
     NULL},
    {0}};

static const Option passed_options[] = {
    {"frames", 0, OPTION_RUN, OPTION_TEXT, "N", "advance the clock by N frames", check_count}, {0}};

static void add_word(Heap *heap, Texts *words, const char *name, const char *value)
{
    const Option *option = option_named(name);
    bool is_switch = option && option->value == OPTION_SWITCH;
    VECTOR_PUSH(heap, words, slice_format(heap, "--%s%s%s", name, is_switch ? "" : "=", value).bytes);
}

/* The user's options come last, so they win. */
static Texts own_command(const Invocation *invocation, const Workload *workload)
{
    Heap *heap = invocation->heap;
    const char *const fixed[] = {system_executable_path(heap), "bench", "--once"};
    Texts words = {0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        VECTOR_PUSH(heap, &words, fixed[i]);
    bool has_entry = arguments_find(&invocation->options, "call") ||
                     arguments_find(&invocation->options, "fire") ||
                     arguments_find(&invocation->options, "frames");
    for (const ModvmSetting *option = tools_describe(workload->dialect).workload_options;
         !has_entry && option && option->name; option++)
        add_word(heap, &words, option->name, option->value);
    const char *const files[] = {"profile", "world"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = find_sibling(heap, workload->path, slice_format(heap, ".%s.yaml", files[i]));
        if (path)
            add_word(heap, &words, files[i], path);
    }
    VECTOR_EACH (const ModvmSetting, option, &invocation->options)
        if (!option_among(bench_options, option->name))
            add_word(heap, &words, option->name, option->value);
    VECTOR_PUSH(heap, &words, "--");
    VECTOR_PUSH(heap, &words, workload->path);
    return words;
}

static Timing *timing_for(Heap *heap, Map *timings, Texts words)
{
    Buffer key = {0};
    VECTOR_EACH (const char *const, word, &words)
        buffer_append(heap, &key, (Slice){*word, strlen(*word) + 1});
    Timing *timing = MAP_OBJECT(heap, timings, buffer_slice(&key), Timing);
    VECTOR_PUSH(heap, &words, NULL);
    timing->words = words;
    return timing;
}

typedef struct Planner {
    const Invocation *invocation;
    Bench *bench;
    Map timings;
} Planner;

static bool add_workload(Planner *planner, const char *path, const Dialect *dialect)
{
    Bench *bench = planner->bench;
    Heap *heap = bench->heap;
    Workload workload = {.path = path, .name = path_name(slice_of(path)).bytes, .dialect = dialect};
    const char *answer = find_sibling(heap, path, SLICE(".out"));
    if (answer && !read_named_file(heap, answer, planner->invocation->limits.file_size, &workload.answer))
        return false;
    workload.has_answer = answer != NULL;
    workload.own = timing_for(heap, &planner->timings, own_command(planner->invocation, &workload));
    workload.peers = HEAP_ARRAY(heap, Timing *, bench->peers.count + 1);
    for (uint32_t i = 0; i < bench->peers.count; i++) {
        Texts words = peer_command_for(heap, &bench->peers.items[i], path);
        workload.peers[i] = words.count ? timing_for(heap, &planner->timings, words) : NULL;
    }
    VECTOR_PUSH(heap, &bench->workloads, workload);
    return true;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

/* By dialect, then by name. */
static bool add_folder(Planner *planner, const char *folder, FolderEntries *entries)
{
    Heap *heap = planner->bench->heap;
    uint32_t before = planner->bench->workloads.count;
    VECTOR_SORT(entries, compare_entries);
    for (const Dialect *const *dialect = dialects; *dialect; dialect++) {
        VECTOR_EACH (const FolderEntry, entry, entries) {
            const char *path = path_join(heap, slice_of(folder), slice_of(entry->name));
            if (entry->kind != ENTRY_FOLDER && classify_file(path) == *dialect &&
                !add_workload(planner, path, *dialect))
                return false;
        }
    }
    if (planner->bench->workloads.count == before)
        display_error("there is no script in '%s'; its subfolders are not searched", folder);
    return planner->bench->workloads.count > before;
}

static bool add_path(Planner *planner, const char *path)
{
    FolderEntries entries = {0};
    EntryKind kind = system_entry_kind(path);
    if (kind == ENTRY_MISSING ||
        (kind == ENTRY_FOLDER && !system_list_folder(planner->bench->heap, path, &entries))) {
        display_error("cannot read '%s': %s", path, strerror(errno));
        return false;
    }
    if (kind == ENTRY_FOLDER)
        return add_folder(planner, path, &entries);
    const char *forced = arguments_find(&planner->invocation->options, "dialect");
    const Dialect *dialect = forced ? dialect_named(slice_of(forced)) : classify_file(path);
    if (!dialect)
        display_error("'%s' is not a script of any dialect; name one with --dialect", path);
    return dialect && add_workload(planner, path, dialect);
}

static const OutputKind figures_kind = {"the figures", STATIC_SLICE("\"modvm bench\""), false};
/* The end of its first tag tells it from a drawing. */
static const OutputKind chart_kind = {"the chart", STATIC_SLICE("font-size=\"11\" fill=\"#111\">"), false};

static bool write_output(const Invocation *invocation, const OutputKind *kind, const char *path, Slice text)
{
    return text_equal(path, "-") ? fwrite(text.bytes, 1, text.length, stdout) == text.length
                                 : invocation_write(invocation, (Output){.kind = kind, .path = path}, text);
}

static ExitStatus give_results(const Invocation *invocation, const Bench *bench)
{
    const char *json = arguments_find(&invocation->options, "json");
    const char *svg = arguments_find(&invocation->options, "svg");
    bool written = (json && text_equal(json, "-")) || (svg && text_equal(svg, "-")) ||
                   write_output(invocation, NULL, "-", bench_table(bench));
    written &= !json || write_output(invocation, &figures_kind, json, bench_json(bench));
    written &= !svg || write_output(invocation, &chart_kind, svg, bench_chart(bench));
    ExitStatus status = written ? EXIT_FINE : EXIT_USAGE;
    VECTOR_EACH (const Workload, workload, &bench->workloads) {
        bool good = workload->own->verdict == VERDICT_TIMED && change_of(bench, workload) != CHANGE_SLOWER;
        for (uint32_t i = 0; i < bench->peers.count; i++)
            good &= !workload->peers[i] || workload->peers[i]->verdict == VERDICT_TIMED ||
                    workload->peers[i]->verdict == VERDICT_MISSING;
        status = worse(status, good ? EXIT_FINE : EXIT_FAULT);
    }
    return status;
}

static ExitStatus run_bench(Invocation *invocation)
{
    const Arguments *options = &invocation->options;
    if (arguments_find(options, "once"))
        return bench_run_once(invocation);
    Bench bench = {.heap = invocation->heap,
                   .machine = system_machine(invocation->heap),
                   .runs = arguments_count(options, "runs", DEFAULT_RUNS),
                   .warm_ups = arguments_count(options, "warm-up", 1),
                   .seconds_allowed = arguments_count(options, "timeout", DEFAULT_SECONDS)};
    if (!invocation_claim(invocation, &figures_kind, arguments_find(options, "json")) ||
        !invocation_claim(invocation, &chart_kind, arguments_find(options, "svg")) ||
        !peers_read(invocation, &bench.peers))
        return EXIT_USAGE;
    Planner planner = {.invocation = invocation, .bench = &bench};
    VECTOR_EACH (const char *const, path, &invocation->workspace.paths)
        if (!add_path(&planner, *path))
            return EXIT_USAGE;
    const char *earlier = arguments_find(options, "compare");
    if (earlier && !compare_read(&bench, earlier, invocation->limits.file_size))
        return EXIT_USAGE;
    bench_measure(&bench);
    if (arguments_find(options, "json"))
        peers_ask_versions(&bench);
    return give_results(invocation, &bench);
}

const Command bench_command = {
    .name = "bench",
    .operands = "PATH...",
    .summary = "Time workloads, alone or beside other interpreters",
    .example = "modvm bench bench/mixed --vs lua5.4 --vs 'luajit -joff' --svg speed.svg",
    .options = (const Option *const[]){bench_options, passed_options, session_options, NULL},
    .runs_scripts = true,
    .takes_requests = true,
    .run = run_bench,
};

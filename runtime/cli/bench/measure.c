/* Timing. Each run is a process of its own, modvm's as well as a peer's, so that both pay for starting. */
#include "ir/base/text/text.h"
#include "runtime/cli/bench/bench.h"
#include "runtime/cli/run/session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define FIGURES_MARK "modvm: figures:"

enum {
    NOT_INSTALLED = 127, /* the exit status that a shell gives too */
    LONGEST_QUOTE = 120
};

static ExitStatus time_session(Session *session)
{
    const uint64_t *start = session->hooks.context;
    uint64_t compiled = system_cpu_nanoseconds();
    ModvmStatus status = session_make_vm(session);
    uint64_t ready = system_cpu_nanoseconds();
    if (status == MODVM_OK)
        status = session_run_scripts(session);
    if (status == MODVM_OK)
        status = session_finish(session);
    uint64_t ran = system_cpu_nanoseconds();
    if (status != MODVM_OK || tools_error_count(session->vm))
        return worse(EXIT_FAULT, exit_status_of(status));
    fflush(stdout);
    fprintf(stderr, FIGURES_MARK " compile-ns %" PRIu64 " run-ns %" PRIu64, compiled - *start,
            ran - compiled);
    if (arguments_find(&session->invocation->options, "instructions"))
        fprintf(stderr, " instructions %" PRIu64, tools_instruction_count(session->vm));
    fprintf(stderr, " start-up-ns %" PRIu64 "\n", ready);
    return EXIT_FINE;
}

ExitStatus bench_run_once(Invocation *invocation)
{
    if (arguments_find(&invocation->options, "instructions"))
        arguments_add(invocation->heap, &invocation->workspace.settings, "count", "");
    uint64_t start = system_cpu_nanoseconds();
    Session session;
    return session_run(&session, invocation, (SessionHooks){.context = &start}, time_session);
}

/* From the last line of a run of our own. */
static uint64_t read_figure(const ProgramRun *run, const char *label)
{
    const char *line = NULL;
    for (const char *next;
         (next =
              slice_find(line ? slice_between(line + 1, run->errors.bytes + run->errors.length) : run->errors,
                         SLICE(FIGURES_MARK)));)
        line = next;
    const char *place = line ? strstr(line, label) : NULL;
    return place ? strtoull(place + strlen(label), NULL, 10) : 0;
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r';
}

/* Blanks at the end of a line or around the whole do not count. */
static Slice tidy_answer(Heap *heap, Slice text)
{
    Buffer tidied = {0};
    text = slice_trim(text_of_file(heap, text, NULL));
    for (size_t i = 0; i < text.length; i++) {
        while (text.bytes[i] == '\n' && tidied.count && is_blank(VECTOR_LAST(&tidied)))
            tidied.count--;
        VECTOR_PUSH(heap, &tidied, text.bytes[i]);
    }
    return buffer_finish(heap, &tidied);
}

/* The line of its complaints that is likeliest to say why it failed. */
static Slice telling_line(Slice errors)
{
    errors = slice_trim(errors);
    const char *start = slice_find(errors, SLICE("rror"));
    if (!start)
        start = errors.bytes;
    while (start > errors.bytes && start[-1] != '\n')
        start--;
    return (Slice){start, strcspn(start, "\r\n")};
}

static void reject(Timing *timing, Verdict verdict, Slice problem)
{
    timing->verdict = verdict;
    timing->problem = problem.bytes;
}

static void judge(const Bench *bench, Workload *workload, Timing *timing, Heap *scratch,
                  const ProgramRun *run)
{
    Heap *heap = bench->heap;
    Slice why = telling_line(run->errors);
    Slice printed = tidy_answer(scratch, run->output);
    if (run->timed_out)
        reject(timing, VERDICT_FAILED,
               slice_format(heap, "it ran for over %u s (--timeout)", bench->seconds_allowed));
    else if (run->exit == NOT_INSTALLED && timing != workload->own)
        reject(timing, VERDICT_MISSING, slice_of(display_abridged(heap, why, LONGEST_QUOTE)));
    else if (run->exit != 0)
        reject(timing, VERDICT_FAILED,
               slice_format(heap, "exit status %d%s%s", run->exit, why.length ? ": " : "",
                            display_abridged(heap, why, LONGEST_QUOTE)));
    else if (!workload->answer.bytes)
        workload->answer = slice_copy(heap, printed);
    else if (!slice_equal(printed, workload->answer))
        reject(timing, VERDICT_WRONG,
               slice_format(heap, "it printed '%s', and the answer is '%s'",
                            display_abridged(heap, printed, LONGEST_QUOTE),
                            display_abridged(heap, workload->answer, LONGEST_QUOTE)));
}

static void add_sample(Heap *heap, Samples *samples, uint64_t nanoseconds)
{
    VECTOR_PUSH(heap, samples, (double)nanoseconds / 1e6);
}

static void take_turn(const Bench *bench, Workload *workload, Timing *timing, uint32_t round)
{
    if (!timing || timing->verdict != VERDICT_TIMED || timing->rounds > round)
        return;
    timing->rounds++;
    Heap *scratch = memory_new_heap();
    ProgramRun run;
    if (system_run_program(scratch, timing->words.items, bench->seconds_allowed, &run))
        judge(bench, workload, timing, scratch, &run);
    else
        reject(timing, VERDICT_FAILED,
               slice_format(bench->heap, "it cannot be started: %s", strerror(errno)));
    if (timing->verdict == VERDICT_TIMED && round >= bench->warm_ups) {
        add_sample(bench->heap, &timing->whole, run.cpu_nanoseconds);
        add_sample(bench->heap, &timing->compile, read_figure(&run, "compile-ns"));
        add_sample(bench->heap, &timing->run, read_figure(&run, "run-ns"));
        add_sample(bench->heap, &timing->start_up, read_figure(&run, "start-up-ns"));
        timing->peak_bytes = run.peak_bytes > timing->peak_bytes ? run.peak_bytes : timing->peak_bytes;
    }
    heap_destroy(scratch);
}

/* In a run apart, since counting slows it. */
static void count_instructions(const Bench *bench, Workload *workload)
{
    Heap *scratch = memory_new_heap();
    Texts words = {0};
    VECTOR_EACH (const char *const, word, &workload->own->words) {
        VECTOR_PUSH(scratch, &words, *word);
        if (*word && text_equal(*word, "--once"))
            VECTOR_PUSH(scratch, &words, "--instructions");
    }
    ProgramRun run;
    if (workload->own->verdict == VERDICT_TIMED &&
        system_run_program(scratch, words.items, bench->seconds_allowed, &run))
        workload->instructions = read_figure(&run, "instructions");
    heap_destroy(scratch);
}

static void show_progress(const Bench *bench, uint32_t round, const Workload *workload)
{
    if (!system_takes_sequences(stderr))
        return;
    Buffer line = {0};
    buffer_append(bench->heap, &line, SLICE("\r\x1B[K"));
    if (workload) {
        buffer_format(bench->heap, &line, "round %u of %u: ", round + 1, bench->warm_ups + bench->runs);
        display_line(bench->heap, &line, slice_cut(slice_of(workload->name), 40));
    }
    fwrite(line.items, 1, line.count, stderr);
    VECTOR_FREE(bench->heap, &line);
}

/* Every command runs once in each round, so that a slow spell of the machine falls on all of them alike. */
void bench_measure(Bench *bench)
{
    VECTOR_EACH (Workload, workload, &bench->workloads)
        if (workload->has_answer)
            workload->answer = tidy_answer(bench->heap, workload->answer);
    for (uint32_t round = 0; round < bench->warm_ups + bench->runs; round++) {
        VECTOR_EACH (Workload, workload, &bench->workloads) {
            show_progress(bench, round, workload);
            take_turn(bench, workload, workload->own, round);
            if (round == 0)
                count_instructions(bench, workload);
            for (uint32_t i = 0; i < bench->peers.count; i++)
                take_turn(bench, workload, workload->peers[i], round);
        }
    }
    show_progress(bench, 0, NULL);
}

static int compare_samples(const void *a, const void *b)
{
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

Figure figure_of(Samples *samples)
{
    const double *items = samples->items;
    uint32_t count = samples->count;
    VECTOR_SORT(samples, compare_samples);
    return (Figure){(items[(count - 1) / 2] + items[count / 2]) / 2, items[0], items[count - 1]};
}

double median_time(Timing *timing)
{
    return timing && timing->verdict == VERDICT_TIMED ? figure_of(&timing->whole).median : 0;
}

/* `modvm bench`. The peers here are shell scripts, and no test depends on how long anything takes. */
#include "tests/support/command.h"

#include <jansson.h>

static Scratch scratch;

static void write_workloads(void)
{
    scratch = scratch_begin();
    scratch_write(&scratch, "w/sum.qsps",
                  "# start\nloop local i = 1 while i <= 100 step i += 1: sum += i\n*pl sum\n---\n");
    scratch_write(&scratch, "w/sum.bos", "Main() { return 5050; }\n");
    scratch_write(&scratch, "w/sum.out",
                  "\xEF\xBB\xBF"
                  "5050 \r\n\x1A");
    scratch_write(&scratch, "w/sum.sh", "echo \"$1\" >>log; echo 5050\n");
}

static void remove_workloads(void)
{
    scratch_end(&scratch);
}

TestSuite(bench, .init = write_workloads, .fini = remove_workloads);

/* A path such as "workloads/0/file". */
static const json_t *json_at(const json_t *json, const char *path)
{
    for (size_t length; *path; path += length + (path[length] != '\0')) {
        length = strcspn(path, "/");
        json = json_is_array(json) ? json_array_get(json, (size_t)(*path - '0'))
                                   : json_object_getn(json, path, length);
    }
    cr_assert_not_null(json);
    return json;
}

static double number_at(const json_t *json, const char *path)
{
    return json_number_value(json_at(json, path));
}

Test(bench, the_table_has_a_row_for_each_workload_and_a_column_for_each_peer)
{
    Outcome outcome = MODVM(&scratch, "bench", "w", "--runs", "2", "--vs", "sh {.sh}");
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.out, "total ms  spread  compile ms  run ms  instructions  peak MiB  start-up ms ");
    for (const char *const *part =
             ARGUMENTS(" sh\n", "\nsum.qsps ", "\nsum.bos ", "\nqsp mean ", "x\n", "of 2 runs");
         *part; part++)
        EXPECT_HOLDS(outcome.out, *part);
    cr_expect_str_empty(outcome.err);
}

Test(bench, runs_are_interleaved_after_a_warm_up_and_a_shared_twin_runs_once_a_round)
{
    EXPECT_EXIT(
        MODVM(&scratch, "bench", "w", "--runs", "2", "--vs", "sh {.sh} 'peer a'", "--vs", "sh {.no,.sh} b"),
        0);
    cr_expect_str_eq(scratch_read(&scratch, "log").bytes, "peer a\nb\npeer a\nb\npeer a\nb\n");
}

Test(bench, the_json_holds_figures_that_agree)
{
    Outcome outcome = MODVM(&scratch, "bench", "w/sum.qsps", "--runs", "2", "--warm-up", "0", "--vs",
                            "sh {.sh}", "--json", "-");
    EXPECT_EXIT(outcome, 0);
    json_t *root = json_loads(outcome.out, 0, NULL);
    const json_t *own = json_at(root, "workloads/0/modvm");
    const json_t *peer = json_at(root, "workloads/0/peers/0");
    double median = number_at(own, "total_ms/median");
    double least = number_at(own, "total_ms/least");
    double most = number_at(own, "total_ms/most");
    cr_expect_eq(number_at(root, "version"), 1);
    cr_expect_float_eq(median, (least + most) / 2, 1e-6);
    cr_expect_float_eq(number_at(own, "total_ms/spread"), (most - least) / median, 1e-6);
    cr_expect(number_at(own, "compile_ms/median") > 0 && number_at(own, "run_ms/median") > 0);
    cr_expect_lt(number_at(own, "compile_ms/median") + number_at(own, "run_ms/median"), median);
    cr_expect(number_at(own, "instructions") >= 200 && number_at(own, "instructions") < 2000);
    cr_expect_gt(number_at(own, "start_up_ms/median"), number_at(own, "compile_ms/median"));
    cr_expect_lt(number_at(own, "start_up_ms/median"), median);
    cr_expect_geq(number_at(root, "machine/cores"), 1);
    EXPECT_HOLDS(json_string_value(json_at(root, "machine/system")), "Linux ");
    cr_expect_gt(json_string_length(json_at(root, "machine/processor")), 0);
    cr_expect_gt(number_at(own, "peak_bytes"), 1 << 20);
    cr_expect_float_eq(number_at(peer, "speed"), number_at(peer, "total_ms/median") / median, 1e-6);
    cr_expect_float_eq(number_at(root, "means/0/speed"), number_at(peer, "speed"), 1e-6);
    json_decref(root);
}

Test(bench, a_missing_peer_is_reported_and_is_no_fault)
{
    scratch_write(&scratch, "w/sum.lua", "print(5050)\n");
    Outcome outcome =
        MODVM(&scratch, "bench", "w", "--runs", "1", "--vs", "no-such-interpreter -x", "--vs", "sh {.py}");
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.out, " missing ");
    EXPECT_HOLDS(outcome.out, "no-such-interpreter -x is missing: cannot run 'no-such-interpreter'");
    EXPECT_HOLDS(outcome.out, "sh was not run: no workload has a twin for it");
}

Test(bench, a_bare_peer_takes_the_lua_twin_that_is_named_for_it)
{
    scratch_write(&scratch, "w/sum.lua", "wrong\n");
    scratch_write(&scratch, "w/sum.cat.lua", "5050\n");
    EXPECT_EXIT(MODVM(&scratch, "bench", "w", "--runs", "1", "--vs", "cat"), 0);
}

Test(bench, a_wrong_answer_or_a_failure_gets_no_time)
{
    scratch_write(&scratch, "w/sum.bos", "Main() { return 5051; }\n");
    scratch_write(&scratch, "w/bad.qsps", "# start\nx = 1 / y\n---\n");
    Outcome outcome = MODVM(&scratch, "bench", "w", "--runs", "1", "--vs", "sh -c 'echo 7' {.sh}", "--vs",
                            "sh -c 'exit 3' {.sh}");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.out, "modvm on sum.bos: it printed '5051', and the answer is '5050'");
    EXPECT_HOLDS(outcome.out, "modvm on bad.qsps: exit status 1: w/bad.qsps:2:");
    EXPECT_HOLDS(outcome.out, "sh -c echo 7 on sum.qsps: it printed '7'");
    EXPECT_HOLDS(outcome.out, "sh -c exit 3 on sum.qsps: exit status 3");
    EXPECT_LACKS(outcome.out, " mean ");
}

/* `cat` ends only when no process holds the pipe, so it would copy what a survivor wrote. */
static Outcome bench_a_wrapper(const char *options, const char *last_step)
{
    scratch_write(
        &scratch, "wrapper.sh",
        slice_format(scratch.heap, "trap '' ALRM\n(sleep 20; echo survived >&3) &\n%s\n", last_step).bytes);
    const char *line = "{ modvm bench w/sum.bos --runs 1 --warm-up 0 --vs 'sh wrapper.sh {}' %s 3>&1; echo "
                       "status $?; } | cat";
    Outcome outcome = scratch_shell(&scratch, NULL, slice_format(scratch.heap, line, options).bytes);
    EXPECT_LACKS(outcome.out, "survived");
    return outcome;
}

Test(bench, a_run_that_does_not_end_is_given_up_with_all_that_it_started)
{
    Outcome outcome = bench_a_wrapper("--timeout 1", "wait; echo 5050");
    EXPECT_HOLDS(outcome.out, "over 1 s (--timeout)");
    EXPECT_HOLDS(outcome.out, "status 1\n");
}

Test(bench, a_peer_leaves_nothing_running_when_it_or_modvm_ends)
{
    EXPECT_HOLDS(bench_a_wrapper("", "echo 5050").out, "status 0\n");
    EXPECT_HOLDS(bench_a_wrapper("", "kill -TERM $PPID; wait").out, "status 143\n");
}

Test(bench, with_no_answer_the_peers_must_agree_with_modvm)
{
    scratch_write(&scratch, "new.erm", "ZVSE2\n!?PI;\n!!IF:M^%V1^;\n");
    Outcome outcome =
        MODVM(&scratch, "bench", "new.erm", "--runs", "1", "--set", "erm:v1=8", "--vs", "sh -c 'echo 9' {}");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.out, "new.erm has no .out file");
    EXPECT_HOLDS(outcome.out, "it printed '9', and the answer is '8'");
}

Test(bench, a_workload_s_world_is_found_and_a_peer_is_not_given_another_workload)
{
    scratch_write(&scratch, "w/sum.bos", "Main() { return get 4 + 5000; }\n");
    scratch_write(&scratch, "w/sum.world.yaml", "self: 1\nunits: [{id: 1, health: 50}]\n");
    Outcome outcome = MODVM(&scratch, "bench", "w", "--runs", "1", "--vs", "sh -c 'echo 5050' {.qsps}");
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.out, "qsp mean");
    EXPECT_LACKS(outcome.out, "cob mean");
}

Test(bench, a_table_names_its_peers_and_the_chart_keeps_names_as_text)
{
    scratch_write(&scratch, "peers.yaml", "\"<script>&\\e\": sh {.sh}\r\n");
    Outcome outcome =
        MODVM(&scratch, "bench", "w", "--runs", "1", "--peers", "peers.yaml", "--svg", "chart.svg");
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.out, "<script>&\\x1B\n");
    const char *chart = scratch_read(&scratch, "chart.svg").bytes;
    for (const char *const *part = ARGUMENTS("<svg xmlns=", ">sum.bos</text>", ">modvm ",
                                             ">&#60;script&#62;&#38;\\x1B ", "</svg>\n");
         *part; part++)
        EXPECT_HOLDS(chart, *part);
}

Test(bench, a_peer_has_its_own_environment_and_a_version)
{
    scratch_write(&scratch, "peers.yaml",
                  "set:\n  command: ANSWER='50 50' sh -c 'echo $ANSWER | tr -d \" \"' {}\n"
                  "  version: V=7 sh -c 'echo peer $V; echo more'\n"
                  "unset: sh -c 'echo ${ANSWER-5050}' {}\n"
                  "guessed: A=1 cat {.out}\n"
                  "missing: no-such-interpreter {}\n");
    Outcome outcome =
        MODVM(&scratch, "bench", "w/sum.bos", "--runs", "1", "--peers", "peers.yaml", "--json", "-");
    EXPECT_EXIT(outcome, 0);
    json_t *root = json_loads(outcome.out, 0, NULL);
    cr_expect_str_eq(json_string_value(json_at(root, "peers/0/version")), "peer 7");
    EXPECT_HOLDS(json_string_value(json_at(root, "peers/2/version")), "cat ");
    cr_expect(json_is_null(json_at(root, "peers/3/version")));
    json_decref(root);
}

#define EARLIER(runs, entries) \
    "\xEF\xBB\xBF{\"format\": \"modvm bench\", \"version\": 1, \"runs\": " runs ", \"workloads\": [" entries \
    "]}\r\n"
#define ENTRY(file, least, median, most) \
    "{\"file\": \"" file "\", \"modvm\": {\"total_ms\": {\"least\": " #least ", \"median\": " #median \
    ", \"most\": " #most "}}}"

static Outcome compare_with(const char *earlier)
{
    scratch_write(&scratch, "earlier.json", earlier);
    return MODVM(&scratch, "bench", "w/sum.bos", "w/sum.qsps", "--runs", "3", "--compare", "earlier.json",
                 "--json", "now.json");
}

Test(bench, a_change_counts_only_beyond_the_spread)
{
    Outcome outcome = compare_with(
        EARLIER("5", ENTRY("w/sum.qsps", 9e6, 9e6, 9e6) "," ENTRY("moved/sum.bos", 1, 9e6, 2e7)));
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.out, "x  faster\n");
    EXPECT_HOLDS(outcome.out, "x    same\n");
    EXPECT_HOLDS(scratch_read(&scratch, "now.json").bytes, "\"change\": \"faster\"");
    outcome = compare_with(EARLIER("2", ENTRY("w/sum.qsps", 9e6, 9e6, 9e6)));
    EXPECT_HOLDS(outcome.out, "x  unsure\n");
    EXPECT_HOLDS(outcome.out, "-       -\n");
    outcome = MODVM(&scratch, "bench", "w", "--runs", "1", "--compare", "now.json");
    EXPECT_EXIT(outcome, 0);
    EXPECT_LACKS(outcome.out, "another processor");
}

/* Whether today's runs lie close enough is up to the machine, so the verdict is held to their own figures. */
Test(bench, a_slower_workload_fails)
{
    Outcome outcome = compare_with(EARLIER("5", ENTRY("w/sum.bos", 1e-9, 1e-9, 1e-9)));
    json_t *root = json_loads(scratch_read(&scratch, "now.json").bytes, 0, NULL);
    const json_t *own = json_at(root, "workloads/0/modvm");
    bool is_clear = number_at(own, "total_ms/spread") < 1;
    cr_expect_str_eq(json_string_value(json_at(own, "earlier/change")), is_clear ? "slower" : "same");
    EXPECT_EXIT(outcome, is_clear);
    json_decref(root);
}

Test(bench, wrong_usage_runs_nothing)
{
    static const char *const bad[][3] = {{"--runs", "0", "1 or more"},
                                         {"--vs", "sh 'open", "quotes closed"},
                                         {"--vs", " ", "command line"},
                                         {"--peers", "none.yaml", "none.yaml"},
                                         {"--peers", "list.yaml", "list.yaml:1:"},
                                         {"--peers", "open.yaml", "open.yaml:2:"},
                                         {"--vs", "A=1", "command line"},
                                         {"--peers", "keys.yaml", "keys.yaml:1:"},
                                         {"--compare", "list.yaml", "list.yaml:1: this is not JSON"},
                                         {"--compare", "other.json", "is not what"},
                                         {"--compare", "empty.json", "no time for any"},
                                         {"--", "none.erm", "cannot read"},
                                         {"--", "w/sum.out", "--dialect"},
                                         {"--", ".", "no script"}};
    scratch_write(&scratch, "keys.yaml", "a: {version: sh}\n");
    scratch_write(&scratch, "other.json", "[]");
    scratch_write(&scratch, "empty.json", EARLIER("5", ""));
    scratch_write(&scratch, "list.yaml", "- sh\n");
    scratch_write(&scratch, "open.yaml", "a: sh {.sh}\nb: sh \"\n");
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        Outcome outcome = MODVM(&scratch, "bench", "w", "--vs", "sh {.sh}", bad[i][0], bad[i][1]);
        EXPECT_EXIT(outcome, 2);
        EXPECT_HOLDS(outcome.err, bad[i][2]);
    }
    cr_expect_null(scratch_read(&scratch, "log").bytes);
}

Test(bench, once_runs_in_this_process)
{
    Outcome outcome = MODVM(&scratch, "bench", "--once", "--instructions", "w/sum.qsps");
    EXPECT_EXIT(outcome, 0);
    cr_expect_str_eq(outcome.out, "5050\n");
    EXPECT_HOLDS(outcome.err, " instructions ");
}

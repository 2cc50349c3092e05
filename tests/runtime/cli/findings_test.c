/* How findings are shown: as text, JSON and SARIF, and against a baseline. */
#include "tests/runtime/cli/fixture.h"

#include <jansson.h>

FIXTURE_SUITE(cli_findings);

#define FAULTY "Get() { return unknown; }\n"

static Outcome on_terminal(const char *const *arguments)
{
    return scratch_launch(&fixture, (Launch){.arguments = arguments, .on_terminal = true});
}

static void expect_no_controls(const char *text)
{
    EXPECT_LACKS(text, "\x1B]");
    EXPECT_LACKS(text, "\a");
    EXPECT_LACKS(text, "\xC2\x9B");
    EXPECT_LACKS(text, "\x7F");
}

Test(cli_findings, the_caret_lines_up_under_wide_text_and_tabs)
{
    put("unit.bos", "Get() {\n\t/* 日本 да */ return unknown; }\n");
    Outcome outcome = RUN("check", "unit.bos");
    EXPECT_HOLDS(outcome.err, "unit.bos:2:21: error: ");
    EXPECT_HOLDS(outcome.err, "\n      /* 日本 да */ return unknown; }\n"
                              "                           ^\n");
}

Test(cli_findings, a_long_line_is_cut_around_the_fault)
{
    put("unit.bos", FORMAT("Get() { /* %0500d */ return unknown; /* %0500d */ }\n", 0, 0));
    const char *text = RUN("check", "unit.bos").err;
    cr_assert_lt(strlen(text), 600);
    const char *line = strchr(text, '\n') + 1;
    const char *caret_line = strchr(line, '\n') + 1;
    cr_expect_eq(strstr(line, "unknown") - line, strchr(caret_line, '^') - caret_line, "%s", text);
}

Test(cli_findings, colour_appears_only_on_a_terminal)
{
    put("unit.bos", FAULTY);
    EXPECT_LACKS(RUN("check", "unit.bos").err, "\x1B");
    EXPECT_HOLDS(on_terminal(ARGUMENTS("check", "unit.bos")).out, "\x1B[1;31merror:");
}

Test(cli_findings, control_characters_never_reach_a_terminal)
{
    const char *name = "a\x1B]0;b\a.qsps";
    put(name, "# start\x1B]0;\n$t = 'x\x1B]0;title\a\xC2\x9B\x7F'\n*pl $t\nif 0: y = '\x1B]0;\a' +\n--\n");
    const char *const *const lines[] = {ARGUMENTS("run", name, "--print", "qsp:$t"),
                                        ARGUMENTS("run", name, "--trace", "--hot", "--watch", "qsp:$t"),
                                        ARGUMENTS("run", name, "--export-store", "-", "--events", "-"),
                                        ARGUMENTS("check", name),
                                        ARGUMENTS("check", ".", "--list"),
                                        ARGUMENTS("check", name, "--format", "json"),
                                        ARGUMENTS("dump", name)};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *shown = on_terminal(lines[i]).out;
        expect_no_controls(shown);
        EXPECT_HOLDS(shown, "]0;");
    }
}

Test(cli_findings, game_text_is_exact_in_a_pipe)
{
    put("game.qsps", "# start\n*p 'a\ab'\n--\n");
    EXPECT_HOLDS(RUN("run", "game.qsps").out, "a\ab");
}

Test(cli_findings, json_has_one_object_for_each_script)
{
    put("mod/bad.h", "\n" FAULTY);
    put("mod/a.bos", "#include \"bad.h\"\n");
    put("mod/b \"\xFF\".bos", "Get() { return 1; }\n");
    Outcome outcome = RUN("check", "mod", "--format", "json");
    EXPECT_EXIT(outcome, 1);
    const char *second = strchr(outcome.out, '\n') + 1;
    cr_expect_str_eq(second, "{\"file\": \"mod/b \\\"\\\\xFF\\\".bos\", \"dialect\": \"cob\", \"errors\": 0, "
                             "\"warnings\": 0, \"diagnostics\": []}\n");
    json_t *first = json_loadb(outcome.out, (size_t)(second - outcome.out), 0, NULL);
    const char *script, *severity, *file, *note_file;
    int errors, line, column;
    cr_assert_eq(json_unpack(first, "{ss si s[{ss ss si si s[{ss}]}!]}", "file", &script, "errors", &errors,
                             "diagnostics", "severity", &severity, "file", &file, "line", &line, "column",
                             &column, "notes", "file", &note_file),
                 0, "%s", outcome.out);
    cr_expect_str_eq(FORMAT("%s %d %s %s:%d:%d %s", script, errors, severity, file, line, column, note_file),
                     "mod/a.bos 1 error mod/bad.h:2:16 mod/a.bos");
    json_decref(first);
}

Test(cli_findings, sarif_is_one_log_with_escaped_paths_and_text)
{
    put("my mod/ю#.bos", "#include \"[link](javascript:x){0}\"\n");
    put("my mod/good.bos", "Get() { return 1; }\n");
    Outcome outcome = RUN("check", "my mod", "--format", "sarif");
    EXPECT_EXIT(outcome, 1);
    json_t *log = json_loads(outcome.out, 0, NULL);
    const char *version, *rule, *code, *level, *text, *uri;
    int line;
    cr_assert_eq(json_unpack(log, "{ss s[{s{s{s[{ss}!]}} s[{ss ss s{ss} s[{s{s{ss} s{si}}}]}!]}!]}",
                             "version", &version, "runs", "tool", "driver", "rules", "id", &rule, "results",
                             "ruleId", &code, "level", &level, "message", "text", &text, "locations",
                             "physicalLocation", "artifactLocation", "uri", &uri, "region", "startLine",
                             &line),
                 0, "%s", outcome.out);
    cr_expect_str_eq(FORMAT("%s %s %s:%d", version, level, uri, line),
                     "2.1.0 error my%20mod/%D1%8E%23.bos:1");
    cr_expect_str_eq(rule, code);
    EXPECT_HOLDS(text, "\\[link\\](javascript:x){{0}}");
    json_decref(log);
}

Test(cli_findings, a_clean_check_gives_a_log_with_no_results)
{
    put("unit.bos", "Get() { return 1; }\n");
    json_t *log = json_loads(RUN("check", ".", "--format", "sarif").out, 0, NULL);
    cr_expect_eq(json_unpack(log, "{s[{s[!]}]}", "runs", "results"), 0);
    json_decref(log);
}

Test(cli_findings, a_baseline_hides_old_faults_wherever_they_move)
{
    put("mod/unit.bos", FAULTY);
    EXPECT_EXIT(RUN("check", "mod", "--write-baseline", "mod/known.json"), 0);
    put("mod/unit.bos", "// A new line.\r\n\r\n  " FAULTY);
    Outcome outcome = scratch_shell(&fixture, NULL, "cd mod && modvm check . --baseline known.json");
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.err, "0 errors, 0 warnings; 1 known from known.json");
}

Test(cli_findings, a_baseline_lets_new_faults_and_new_copies_through)
{
    put("game.qsps", "# start\nx = 1 +\n--\n");
    RUN("check", ".", "--write-baseline", "known.json");
    put("game.qsps", "# start\ny = 2 *\nx = 1 +\nx = 1 +\n--\n");
    Outcome outcome = RUN("check", ".", "--baseline", "known.json");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "game.qsps:2:");
    EXPECT_LACKS(outcome.err, "game.qsps:3:");
    EXPECT_HOLDS(outcome.err, "game.qsps:4:");
}

Test(cli_findings, a_baseline_is_not_written_over_another_file_or_from_half_a_check)
{
    put("unit.bos", FAULTY);
    EXPECT_EXIT(RUN("check", ".", "--write-baseline", "unit.bos"), 2);
    cr_expect_str_eq(get("unit.bos"), FAULTY);
    EXPECT_EXIT(RUN("check", "unit.bos", "missing.bos", "--write-baseline", "known.json"), 2);
    cr_expect_null(get("known.json"));
}

Test(cli_findings, a_baseline_for_one_folder_keeps_the_others)
{
    put("a/unit.bos", FAULTY);
    put("a/gone.bos", FAULTY);
    put("ab/unit.bos", FAULTY);
    put("a/game.qsps", "# start\nx = 1 +\n--\n");
    shell("modvm check a --write-baseline known.json && modvm check ab --write-baseline known.json");
    EXPECT_HOLDS(RUN("check", ".", "--baseline", "known.json").err, "0 errors, 0 warnings; 4 known");
    put("a/unit.bos", "Get() { return 1; }\n");
    shell("rm a/gone.bos && modvm check a --dialect cob --write-baseline known.json");
    EXPECT_LACKS(get("known.json"), "a/unit.bos");
    EXPECT_LACKS(get("known.json"), "a/gone.bos");
    EXPECT_HOLDS(RUN("check", ".", "--baseline", "known.json").err, "0 errors, 0 warnings; 2 known");
}

Test(cli_findings, a_baseline_never_hides_a_fault_that_stops_the_reading)
{
    put("unit.bos", FAULTY);
    const char *const files[][3] = {{"a.bos", "\xFF\xFEp", "[text-utf16]"},
                                    {"a.qsps", "# start\n*pl '\xFF'\n--\n", "[text-encoding]"},
                                    {"a.cob", "\4", "[cob-damaged]"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        put(files[i][0], files[i][1]);
        for (int checks = 0; checks < 2; checks++) {
            Outcome outcome = RUN("check", "unit.bos", files[i][0],
                                  checks ? "--baseline" : "--write-baseline", "known.json");
            EXPECT_EXIT(outcome, 1);
            EXPECT_HOLDS(outcome.err, files[i][2]);
            EXPECT_LACKS(outcome.err, "unit.bos:");
        }
    }
}

Test(cli_findings, a_full_disk_is_an_error)
{
    put("game.qsps", "# start\n*pl 1\n--\n");
    EXPECT_EXIT(scratch_shell(&fixture, NULL, "ulimit -f 0; modvm run game.qsps > text"), 2);
}

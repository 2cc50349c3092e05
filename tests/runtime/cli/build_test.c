#include "tests/runtime/cli/fixture.h"

FIXTURE_SUITE(cli_build);

#define BUILD_MOD() RUN("build", "mod", "-o", "out", "-v")

static void put_mod(void)
{
    put("mod/speed.h", "#define SPEED 5\n");
    put("mod/fast.bos", "#include \"speed.h\"\nGet() { return SPEED * 2; }\n");
    put("mod/air/plane.bos", "#include \"../speed.h\"\nGet() { return SPEED * 3; }\n");
    put("mod/still.bos", "Get() { return 0; }\n");
}

static const char *result_of(const char *module)
{
    return RUN("run", module, "--call", "Get()").out;
}

Test(cli_build, outputs_are_laid_out_like_the_sources)
{
    put_mod();
    EXPECT_EXIT(BUILD_MOD(), 0);
    cr_expect_str_eq(shell("find out -type f | sort"), "out/air/plane.mvb\nout/fast.mvb\nout/still.mvb\n");
    cr_expect_str_eq(result_of("out/air/plane.mvb"), "15\n");
}

Test(cli_build, programs_of_one_stem_get_distinct_files)
{
    put("a.bos", "Get() { return 1; }\n");
    put("a.qsps", "# start\n*pl 2\n--\n");
    EXPECT_EXIT(RUN("build", "a.bos", "a.qsps", "-o", "out"), 0);
    cr_expect_str_eq(result_of("out/a.bos.cob.mvb"), "1\n");
    cr_expect_str_eq(RUN("run", "out/a.qsps.qsp.mvb").out, "2\n");
}

Test(cli_build, a_project_module_that_is_not_built_yet_keeps_its_place)
{
    put("mod/a/qsp-project.json",
        "{\"project\": [{\"module\": \"lib/m.qsp\", \"files\": [{\"path\": \"m.qsps\"}]}]}");
    put("mod/a/m.qsps", "# start\n--\n");
    shell("cp -R mod/a mod/b && modvm build mod -o out");
    cr_expect_str_eq(shell("find out -type f | sort"), "out/a/lib/m.mvb\nout/b/lib/m.mvb\n");
}

Test(cli_build, of_two_programs_that_emit_one_file_the_first_has_it)
{
    put("mod/unit.BOS", "Get() { return 1; }\n");
    put("mod/unit.Bos", "Get() { return 2; }\n");
    Outcome outcome = RUN("build", "mod", "--emit", "cob", "-o", "out");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "[output-clash]");
    cr_expect_str_eq(result_of("out/unit.cob"), "1\n");
}

Test(cli_build, any_job_count_gives_the_same_messages_and_bytes)
{
    for (int i = 0; i < 60; i++)
        put(FORMAT("mod/u%d/unit.bos", i), FORMAT("Get() { return %s + %d; }\n", i % 7 ? "1" : "unknown", i));
    Outcome one = RUN("build", "mod", "-o", "out", "-j1", "--no-cache", "-v");
    shell("mv out first");
    Outcome many = RUN("build", "mod", "-o", "out", "-j7", "--no-cache", "-v");
    EXPECT_EXIT(one, 1);
    EXPECT_EXIT(many, 1);
    EXPECT_HOLDS(one.err, "built 51 of 60 programs into out (51 files written");
    cr_expect_str_eq(one.err, many.err);
    shell("diff -r first out");
    cr_expect_str_eq(RUN("check", "mod", "--format", "json", "-j1").out,
                     RUN("check", "mod", "--format", "json", "-j7").out);
}

Test(cli_build, fragments_are_told_from_units_on_several_threads)
{
    for (int i = 0; i < 80; i++) {
        put(FORMAT("mod/unit%d.bos", i), FORMAT("#include \"PART%d.bos\"\nGet() { return VALUE; }\n", i));
        put(FORMAT("mod/part%d.bos", i), FORMAT("#define VALUE %d\n", i));
    }
    EXPECT_HOLDS(RUN("build", "mod", "-o", "out", "-j4").err, "built 80 programs into out (80 files written");
    cr_expect_str_eq(result_of("out/unit79.mvb"), "79\n");
    put("mod/part3.bos", "#define VALUE 300\n");
    put("mod/unit4.bos", "#include \"part4.bos\"\nGet() { return -VALUE; }\n");
    EXPECT_HOLDS(RUN("build", "mod", "-o", "out", "-j4").err, "(2 files written, 78 up to date)");
    cr_expect_str_eq(result_of("out/unit4.mvb"), "-4\n");
}

Test(cli_build, a_header_rebuilds_exactly_its_includers)
{
    put_mod();
    BUILD_MOD();
    EXPECT_HOLDS(BUILD_MOD().err, "0 files written, 3 up to date");
    /* The size and the time stay, so that only the contents can tell. */
    shell("cp -p mod/speed.h old.h && echo '#define SPEED 7' > mod/speed.h && touch -r old.h mod/speed.h");
    Outcome again = BUILD_MOD();
    EXPECT_HOLDS(again.err, "wrote out/air/plane.mvb\nwrote out/fast.mvb\nmodvm: built");
    cr_expect_str_eq(result_of("out/fast.mvb"), "14\n");
}

Test(cli_build, a_header_that_appears_earlier_on_the_search_path_is_noticed)
{
    put("headers/speed.h", "#define SPEED 1\n");
    put("mod/unit.bos", "#include \"speed.h\"\nGet() { return SPEED; }\n");
    RUN("build", "mod", "-I", "headers", "-o", "out");
    cr_expect_str_eq(result_of("out/unit.mvb"), "1\n");
    put("mod/SPEED.H", "#define SPEED 2\n");
    RUN("build", "mod", "-I", "headers", "-o", "out");
    cr_expect_str_eq(result_of("out/unit.mvb"), "2\n");
}

Test(cli_build, other_options_and_settings_build_again)
{
    put("mod/unit.bos", "Get() { return SPEED; }\n");
    for (int speed = 1; speed <= 3; speed++) {
        RUN("build", "mod", "-o", "out", "-D", FORMAT("SPEED=%d", speed % 2));
        cr_expect_str_eq(result_of("out/unit.mvb"), FORMAT("%d\n", speed % 2));
    }
    for (int speed = 4; speed <= 5; speed++) {
        put("mod/modvm.yaml", FORMAT("define: SPEED=%d\n", speed));
        BUILD_MOD();
        cr_expect_str_eq(result_of("out/unit.mvb"), FORMAT("%d\n", speed));
    }
}

Test(cli_build, a_missing_or_altered_output_is_made_again)
{
    put_mod();
    BUILD_MOD();
    shell("cp -r out first && rm out/fast.mvb && cp out/air/plane.mvb out/still.mvb");
    EXPECT_HOLDS(BUILD_MOD().err, "2 files written, 1 up to date");
    shell("diff -r first out");
}

Test(cli_build, cached_results_repeat_their_messages)
{
    put("mod/bad.bos", "Get() { return unknown; }\n");
    put("mod/odd.bos", "Get() { var n; return n; }\n");
    Outcome first = RUN("build", "mod", "-o", "out", "--format", "json");
    Outcome second = RUN("build", "mod", "-o", "out", "--format", "json");
    EXPECT_EXIT(second, 1);
    EXPECT_HOLDS(second.err, "0 files written, 1 up to date): 1 error, 1 warning");
    cr_expect_str_eq(first.out, second.out);
}

Test(cli_build, a_damaged_cache_changes_nothing)
{
    put_mod();
    RUN("build", "mod", "-o", "out", "--cache", "cache");
    shell("cp -r out first");
    const char *name = slice_copy(fixture.heap, slice_trim(slice_of(shell("ls cache/*")))).bytes;
    Slice good = scratch_read(&fixture, name);
    for (size_t at = 0; at < good.length; at += good.length / 12) {
        char *bad = (char *)slice_copy(fixture.heap, good).bytes;
        bad[at] ^= 1;
        scratch_write_bytes(&fixture, name, (Slice){bad, at % 2 ? at : good.length});
        EXPECT_HOLDS(RUN("build", "mod", "-o", "out", "--cache", "cache").err, "3 files written");
    }
    shell("diff -r first out");
}

Test(cli_build, builds_can_share_a_cache_and_an_output_at_one_time)
{
    put_mod();
    RUN("build", "mod", "-o", "first", "--no-cache");
    shell("for i in 1 2 3 4 5 6; do { modvm build mod -o out || touch failed; } & done; wait; "
          "test ! -e failed && diff -r first out");
    EXPECT_HOLDS(BUILD_MOD().err, "3 up to date");
}

Test(cli_build, a_cache_that_cannot_be_written_is_no_error)
{
    put_mod();
    put("file", "");
    EXPECT_EXIT(RUN("build", "mod", "-o", "out", "--cache", "file/cache"), 0);
}

Test(cli_build, a_failed_build_leaves_the_earlier_output)
{
    put_mod();
    BUILD_MOD();
    put("mod/fast.bos", "Get() { return ; ; ( }\n");
    put("mod/still.bos", "Get() { return 9; }\n");
    EXPECT_EXIT(BUILD_MOD(), 1);
    cr_expect_str_eq(result_of("out/fast.mvb"), "10\n");
    cr_expect_str_eq(result_of("out/still.mvb"), "9\n");
}

Test(cli_build, a_write_that_fails_leaves_the_earlier_output_and_no_litter)
{
    put("unit.bos", "Get() { return 1; }\n");
    RUN("build", "unit.bos", "-o", "out/unit.mvb");
    put("unit.bos",
        FORMAT("Get() { return 2; }\nA%0250d() { }\nB%0250d() { }\nC%0250d() { }\nD%0250d() { }\n", 0, 0, 0,
               0));
    Outcome outcome = scratch_shell(&fixture, NULL, "ulimit -f 1; modvm build unit.bos -o out/unit.mvb");
    EXPECT_EXIT(outcome, 2);
    EXPECT_HOLDS(outcome.err, "[output-unwritable]");
    cr_expect_str_eq(shell("ls -A out"), "unit.mvb\n");
    cr_expect_str_eq(result_of("out/unit.mvb"), "1\n");
}

Test(cli_build, game_files_are_built_once_even_beside_their_sources)
{
    put_mod();
    for (int in_place = 0; in_place < 2; in_place++) {
        const char *output = in_place ? "./mod" : "out";
        EXPECT_HOLDS(RUN("build", "mod", "--emit", "cob", "-o", output).err, "3 files written");
        EXPECT_HOLDS(RUN("build", "mod", "--emit", "cob", "-o", output).err, "0 files written");
        cr_expect_str_eq(result_of(FORMAT("%s/air/plane.cob", output)), "15\n");
    }
}

Test(cli_build, an_earlier_output_outside_the_working_folder_gives_the_scale)
{
    put("mod/unit.bos", "piece arm;\nGet() { move arm to y-axis [2] now; return [2]; }\n");
    shell("cd mod && modvm build . --emit cob -o ../out --linear-scale 65536 && modvm build . --emit cob -o "
          "../out");
    cr_expect_str_eq(result_of("out/unit.cob"), "131072\n");
}

Test(cli_build, outputs_within_the_tree_are_not_built_in_their_turn)
{
    put("unit.bos", "Get() { return 1; }\n");
    put("game.qsps", "# start\n--\n");
    shell("for i in 1 2; do modvm build . --emit cob -o out && modvm build . --emit qsp -o all.qsp || exit; "
          "done");
    cr_expect_str_eq(shell("find . -type f | sort"), "./all.qsp\n./game.qsps\n./out/unit.cob\n./unit.bos\n");
}

Test(cli_build, a_project_cannot_write_through_a_link)
{
    put("mod/qsp-project.json",
        "{\"project\": [{\"module\": \"lib/m.qsp\", \"files\": [{\"path\": \"a.qsps\"}]},"
        " {\"module\": \"game.qsp\", \"files\": [{\"path\": \"a.qsps\"}]}]}");
    put("mod/a.qsps", "# start\n--\n");
    shell("mkdir elsewhere && ln -s ../elsewhere mod/lib");
    EXPECT_HOLDS(RUN("build", "mod", "--emit", "qsp", "-o", "mod").err, "outside the output folder");
    cr_expect_null(get("elsewhere/m.qsp"));
}

Test(cli_build, an_input_is_never_overwritten)
{
    put("game.qsps", "# start\n*pl 1\n--\n");
    EXPECT_EXIT(RUN("build", "game.qsps", "--emit", "qsp", "-o", "game.qsp"), 0);
    Outcome outcome = RUN("build", "game.qsp", "--emit", "qsp", "-o", ".");
    EXPECT_EXIT(outcome, 2);
    EXPECT_HOLDS(outcome.err, "[output-clash]");
    EXPECT_EXIT(RUN("build", "game.qsps", "-o", "game.qsps"), 2);
    cr_expect_str_eq(get("game.qsps"), "# start\n*pl 1\n--\n");
}

Test(cli_build, keep_going_writes_the_traps)
{
    put("game.qsps", "# start\n*pl 1\nif 0: x = 1 +\n--\n");
    EXPECT_EXIT(RUN("build", "game.qsps", "-o", "game.mvb"), 1);
    cr_expect_null(get("game.mvb"));
    EXPECT_EXIT(RUN("build", "game.qsps", "-o", "game.mvb", "--keep-going"), 1);
    cr_expect_str_eq(RUN("run", "game.mvb").out, "1\n");
}

Test(cli_build, check_writes_nothing)
{
    put_mod();
    EXPECT_EXIT(RUN("check", "mod"), 0);
    cr_expect_str_eq(shell("ls -A . mod; test ! -e ../caches"),
                     ".:\nmod\n\nmod:\nair\nfast.bos\nspeed.h\nstill.bos\n");
}

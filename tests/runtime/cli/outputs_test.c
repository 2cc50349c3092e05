/* No command loses a file by writing. */
#include "tests/runtime/cli/fixture.h"

FIXTURE_SUITE(cli_outputs);

#define UNIT "#include \"empty.h\"\npiece arm;\nstatic-var n;\nCreate() { n = 1; hide arm; }\n"
#define EMIT() RUN("build", "mod", "--emit", "cob", "-o", "mod")

static void put_unit(void)
{
    put("empty.h", "");
    put("unit.bos", UNIT);
}

static void put_version(int version)
{
    put("mod/unit.bos", FORMAT("Get() { return %d; }\n", version));
}

static void expect_clash(Outcome outcome)
{
    EXPECT_EXIT(outcome, 2);
    EXPECT_HOLDS(outcome.err, "[output-clash]");
}

static Outcome play(const char *game, const char *input)
{
    return scratch_launch(&fixture, (Launch){.arguments = ARGUMENTS("play", game), .input = input});
}

Test(cli_outputs, each_kind_replaces_its_own_and_no_other)
{
    put_unit();
    put("notes.txt", "see the \"modvm store\" and its \"faults\"\n");
    const char *const options[] = {"--save", "--export-store", "--events", "--write-baseline", "notes.txt"};
    for (size_t own = 0; own < 4; own++)
        for (int time = 0; time < 2; time++)
            EXPECT_EXIT(RUN(own < 3 ? "run" : "check", "unit.bos", options[own], options[own] + 2), 0);
    shell("mkdir before && cp save export-store events write-baseline notes.txt before");
    for (size_t own = 0; own < 4; own++)
        for (size_t other = 0; other < COUNT_OF(options); other++)
            if (other != own)
                expect_clash(RUN(own < 3 ? "run" : "check", "unit.bos", options[own],
                                 options[other] + strspn(options[other], "-")));
    shell("for name in $(ls before); do cmp $name before/$name || exit; done");
}

Test(cli_outputs, a_file_that_only_shares_the_format_is_not_replaced)
{
    put_unit();
    put("work.qsps", "# start\n--\n");
    put("atlas.json", "{\"arm.png\": {\"frame\": {\"x\": 0}}}\n");
    put("logo.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\"/>\n");
    expect_clash(RUN("run", "unit.bos", "--events", "atlas.json"));
    expect_clash(RUN("bench", "work.qsps", "--runs", "1", "--svg", "logo.svg"));
    for (int time = 0; time < 2; time++)
        EXPECT_EXIT(RUN("bench", "work.qsps", "--runs", "1", "--svg", "chart.svg"), 0);
}

Test(cli_outputs, an_input_is_refused_even_if_it_is_empty)
{
    put_unit();
    put("modvm.yaml", "");
    shell("ln -s empty.h link");
    const char *const inputs[] = {"empty.h", "./modvm.yaml", "link"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        expect_clash(RUN("run", "unit.bos", "--save", inputs[i]));
        expect_clash(RUN("run", "unit.bos", "--events", inputs[i]));
        expect_clash(RUN("check", "unit.bos", "--write-baseline", inputs[i]));
        cr_expect_str_eq(get(inputs[i]), "");
    }
}

Test(cli_outputs, two_outputs_cannot_share_a_file)
{
    put_unit();
    expect_clash(RUN("run", "unit.bos", "--save", "out", "--export-store", "./out"));
    expect_clash(RUN("run", "unit.bos", "--events", "out", "--export-store", "out"));
    cr_expect_null(get("out"));
}

Test(cli_outputs, a_saved_file_can_be_read_and_written_by_one_run)
{
    put("unit.bos", "static-var n;\nAdd() { n = n + 1; }\n");
    shell("modvm run unit.bos --save saved --export-store store");
    for (int count = 1; count <= 2; count++) {
        EXPECT_HOLDS(shell("modvm run unit.bos --load saved --save saved --call 'Add()' --print cob:n"),
                     FORMAT("%d\n", count));
        shell("modvm run unit.bos --import-store store --export-store store --call 'Add()'");
        EXPECT_HOLDS(get("store"), FORMAT("\"cob:n\": %d", count));
    }
}

Test(cli_outputs, a_store_that_an_editor_saved_is_still_a_store)
{
    put_unit();
    put("store", "\xEF\xBB\xBF\r\n{ \"format\":\"modvm store\", \"version\":1, \"variables\":{} }\r\n");
    EXPECT_EXIT(RUN("run", "unit.bos", "--export-store", "store"), 0);
}

Test(cli_outputs, a_run_that_cannot_begin_leaves_the_earlier_events)
{
    put_unit();
    shell("modvm run unit.bos --events events && test -s events && cp events before");
    EXPECT_EXIT(RUN("run", "unit.bos", "--events", "events", "--load", "missing"), 2);
    shell("cmp events before");
}

Test(cli_outputs, a_device_and_our_own_output_are_written_to)
{
    put_unit();
    EXPECT_EXIT(RUN("run", "unit.bos", "--events", "/dev/null", "--save", "/dev/null"), 0);
    shell("echo first > log && modvm run unit.bos --export-store /dev/stdout >> log");
    EXPECT_HOLDS(get("log"), "first\n{");
}

Test(cli_outputs, a_file_that_modvm_did_not_write_is_kept)
{
    put_version(1);
    const char *const copies[] = {"mod/unit.cob.bak", "mod/unit.cob.2.bak", "mod/unit.cob.bak"};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        put("mod/unit.cob", FORMAT("shipped %zu", i % 2));
        Outcome outcome = EMIT();
        EXPECT_EXIT(outcome, 0);
        EXPECT_HOLDS(outcome.err, FORMAT("kept as '%s' [output-replaced]", copies[i]));
        cr_expect_str_eq(get(copies[i]), FORMAT("shipped %zu", i % 2));
    }
    EXPECT_LACKS(EMIT().err, "output-replaced");
    cr_expect_str_eq(shell("ls -A mod"), "unit.bos\nunit.cob\nunit.cob.2.bak\nunit.cob.bak\n");
}

Test(cli_outputs, its_own_file_is_replaced_with_no_copy)
{
    for (int version = 1; version <= 2; version++) {
        put_version(version);
        EXPECT_EXIT(EMIT(), 0);
        EXPECT_EXIT(RUN("build", "mod", "-o", "mod/unit.mvb"), 0);
    }
    cr_expect_str_eq(shell("ls -A mod"), "unit.bos\nunit.cob\nunit.mvb\n");
}

Test(cli_outputs, nothing_is_replaced_if_the_copy_cannot_be_kept)
{
    put_version(1);
    put("mod/unit.cob", FORMAT("%4000d", 7));
    EXPECT_EXIT(scratch_shell(&fixture, NULL, "ulimit -f 2; modvm build mod --emit cob -o mod"), 2);
    cr_expect_str_eq(get("mod/unit.cob"), FORMAT("%4000d", 7));
}

Test(cli_outputs, a_build_writes_through_a_link)
{
    shell("mkdir mod game && ln -s ../game/unit.cob mod/unit.cob");
    for (int version = 1; version <= 2; version++) {
        put_version(version);
        EXPECT_EXIT(EMIT(), 0);
        cr_expect_str_eq(RUN("run", "game/unit.cob", "--call", "Get()").out, FORMAT("%d\n", version));
    }
    EXPECT_HOLDS(EMIT().err, "1 up to date");
    shell("test -L mod/unit.cob");
}

Test(cli_outputs, a_mod_cannot_aim_a_build_at_another_kind_of_file)
{
    put_version(1);
    put("precious", "mine");
    shell("ln -s ../precious mod/unit.cob");
    expect_clash(EMIT());
    cr_expect_str_eq(get("precious"), "mine");
    shell("rm precious");
    expect_clash(EMIT());
    cr_expect_null(get("precious"));
}

Test(cli_outputs, a_folder_in_another_letter_case_is_another_folder)
{
    put_version(1);
    put("out/unit.cob", "mine");
    EXPECT_EXIT(RUN("build", "mod", "--emit", "cob", "-o", "Out"), 0);
    cr_expect_str_eq(get("out/unit.cob"), "mine");
    cr_expect_str_eq(RUN("run", "Out/unit.cob", "--call", "Get()").out, "1\n");
}

Test(cli_outputs, a_hard_link_that_goes_stale_is_named)
{
    put_version(1);
    EMIT();
    shell("ln mod/unit.cob game.cob");
    put_version(2);
    EXPECT_HOLDS(EMIT().err, "[output-hard-link]");
}

Test(cli_outputs, a_killed_build_leaves_only_whole_outputs)
{
    shell("mkdir mod && for i in $(seq 300); do echo 'Get() { return N; }' > mod/u$i.bos; done");
    /* Each build replaces the files of the one before, and is stopped once it has begun to. */
    shell("mkfifo said && for n in 1 2 3 4 5 6; do "
          "\"$0\" build mod --emit cob -o out -v -j3 -D N=$n 2>said & build=$!; "
          "{ read line; kill $build; cat >/dev/null; } <said; wait; done");
    cr_expect_str_eq(shell("ls -A out | grep -v '^u[0-9]*.cob$' | cat"), "");
    EXPECT_EXIT(RUN("check", "out"), 0);
}

Test(cli_outputs, play_saves_over_saves_alone)
{
    put("game.qsps", "# start\n--\n");
    put("notes.txt", "mine");
    shell("modvm build game.qsps --emit qsp -o game.qsp && cp game.qsp before");
    Outcome outcome = play("game.qsp", "save game.qsp\nsave notes.txt\nsave slot\nsave slot\n");
    EXPECT_HOLDS(outcome.err, "game.qsp: error:");
    EXPECT_HOLDS(outcome.err, "notes.txt: error:");
    EXPECT_LACKS(outcome.err, "slot");
    shell("cmp game.qsp before && test -s slot");
    put("unit.bos", "Get() { return 1; }\n");
    EXPECT_HOLDS(play("unit.bos", "save notes.txt\n").err, "[output-clash]");
    cr_expect_str_eq(get("notes.txt"), "mine");
}

Test(cli_outputs, saved_games_do_not_collide)
{
    const char *const games[] = {"a/game.qsps", "b/game.qsps"};
    const char *const names[] = {"p1/slot.sav", "p2/slot.sav", "p1%2Fslot.sav",     "auto.1",
                                 "auto.2",      "..",          FORMAT("%0300d", 1), FORMAT("%0300d", 2)};
    for (int loads = 0; loads < 2; loads++) {
        for (size_t game = 0; game < COUNT_OF(games); game++) {
            put(games[game], "# start\n--\n");
            for (size_t name = 0; name < COUNT_OF(names); name++) {
                size_t number = 100 + 10 * game + name;
                const char *input = loads ? FORMAT("exec opengame '%s'\nprint qsp:n\n", names[name])
                                          : FORMAT("exec n = %zu & savegame '%s'\n", number, names[name]);
                EXPECT_HOLDS(play(games[game], input).out,
                             loads ? FORMAT("%zu\n", number) : "Saved to modvm-saves/");
            }
        }
    }
}

Test(cli_outputs, a_save_under_its_old_name_is_found_until_there_is_a_new_one)
{
    put("game.qsps", "# start\n--\n");
    play("game.qsps", "exec n = 771\nsave slot.mvsave\n");
    const char *load = "exec opengame 'p1/slot.sav'\nprint qsp:n\n";
    EXPECT_HOLDS(play("game.qsps", load).out, "771\n");
    play("game.qsps", "exec n = 772 & savegame 'p1/slot.sav'\n");
    EXPECT_HOLDS(play("game.qsps", load).out, "772\n");
}

Test(cli_outputs, a_save_is_found_in_another_letter_case)
{
    put("game.qsps", "# start\n--\n");
    play("game.qsps", "exec n = 773 & savegame 'Сейв.SAV'\n");
    EXPECT_HOLDS(play("game.qsps", "exec opengame 'сейв.sav'\nprint qsp:n\n").out, "773\n");
}

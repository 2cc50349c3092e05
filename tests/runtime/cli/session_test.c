/* Saving, native functions and `play`. */
#include "tests/runtime/cli/fixture.h"

FIXTURE_SUITE(cli_session);

#define COUNTER "static-var count;\nCreate() { count = 10; }\nAdd(n) { count = count + n; }\n"
#define QUESTION "ZVSE\n!?FU1;\n!!IF:Q2^Buy it?^;\n!!VRv1&2:+5;\n!!IF:M^Total %V1^;\n"

static Outcome play(const char *script, const char *input, bool on_terminal)
{
    return scratch_launch(
        &fixture,
        (Launch){.arguments = ARGUMENTS("play", script), .input = input, .on_terminal = on_terminal});
}

Test(cli_session, a_snapshot_goes_on_without_starting_again)
{
    put("unit.bos", COUNTER);
    EXPECT_EXIT(RUN("run", "unit.bos", "--call", "Add(1)", "--save", "saved"), 0);
    Outcome outcome = RUN("run", "unit.bos", "--load", "saved", "--call", "Add(5)", "--print", "cob:count");
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.out, "16\n");
}

Test(cli_session, a_run_that_is_out_of_fuel_can_be_saved_and_resumed)
{
    put("game.qsps", "# start\nloop i = 1 while i <= 1000 step i += 1: sum += i\n*pl sum\n--\n");
    Outcome stopped = RUN("run", "game.qsps", "--fuel", "100", "--save", "saved");
    EXPECT_EXIT(stopped, 1);
    EXPECT_HOLDS(stopped.err, "--load saved");
    cr_expect_str_eq(RUN("run", "game.qsps", "--load", "saved").out, "500500\n");
}

Test(cli_session, a_failed_run_leaves_the_saved_files)
{
    put("game.qsps", "# start\nx = 1 / zero\n--\n");
    shell("modvm run game.qsps --set qsp:zero=1 --save saved --export-store store && cat saved store > both");
    EXPECT_EXIT(RUN("run", "game.qsps", "--save", "saved", "--export-store", "store"), 1);
    shell("cat saved store | cmp - both");
}

Test(cli_session, an_output_is_not_written_over_a_script)
{
    put("unit.bos", COUNTER);
    const char *const options[] = {"--save", "--export-store", "--events"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        EXPECT_EXIT(RUN("run", ".", options[i], "unit.bos"), 2);
    cr_expect_str_eq(get("unit.bos"), COUNTER);
}

Test(cli_session, a_store_survives_a_patch_that_a_snapshot_does_not)
{
    put("unit.bos", COUNTER);
    RUN("run", "unit.bos", "--call", "Add(1)", "--save", "saved", "--export-store", "store.json");
    put("unit.bos", "static-var first;\n" COUNTER "Patch() { first = 1; }\n");
    EXPECT_EXIT(RUN("run", "unit.bos", "--load", "saved"), 1);
    cr_expect_str_eq(RUN("run", "unit.bos", "--import-store", "store.json", "--print", "cob:count").out,
                     "11\n");
}

Test(cli_session, saving_follows_a_link_and_keeps_permissions)
{
    put("unit.bos", COUNTER);
    shell("touch real && chmod 600 real && ln -s real link && modvm run unit.bos --export-store link && test "
          "-L link");
    EXPECT_HOLDS(get("real"), "cob:count");
    EXPECT_HOLDS(shell("ls -l real"), "-rw-------");
}

Test(cli_session, a_routine_can_be_bound_to_a_c_function)
{
    put("game.qsps", "# start\n*pl func('length', 'héllo')\n--\n");
    Outcome outcome = RUN("run", "game.qsps", "--bind", "qsp:length=libc.so.6:strlen:i(s)");
    EXPECT_EXIT(outcome, 0);
    cr_expect_str_eq(outcome.out, "6\n");
    outcome = RUN("run", "game.qsps", "--bind", "qsp:length=libc.so.6:no_such_function:i(s)");
    EXPECT_EXIT(outcome, 2);
    EXPECT_HOLDS(outcome.err, "no_such_function");
}

Test(cli_session, play_asks_questions_and_takes_commands)
{
    put("shop.erm", QUESTION);
    for (int on_terminal = 0; on_terminal < 2; on_terminal++) {
        Outcome outcome =
            play("shop.erm",
                 "set erm:v1=30\nfire FU1\nseven\n1\nsave game\nfire FU1\n1\nload game\nprint erm:v1\nquit\n",
                 on_terminal);
        EXPECT_EXIT(outcome, 0);
        EXPECT_HOLDS(outcome.out, "Buy it?");
        EXPECT_HOLDS(outcome.out, "Type a number from 1 to 2");
        const char *later = strstr(outcome.out, "Total 40");
        cr_assert_not_null(later, "%s", outcome.out);
        EXPECT_HOLDS(later, "35");
    }
}

Test(cli_session, play_goes_on_after_an_error)
{
    put("shop.erm", QUESTION "!?FU2;\n!!VRv1::v2;\n");
    Outcome outcome = play("shop.erm", "fire FU2\nnonsense\nload missing\nhelp\nfire FU1\n1\n", false);
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "shop.erm:7:");
    EXPECT_HOLDS(outcome.err, "'nonsense' is not a command");
    EXPECT_HOLDS(outcome.out, "days N");
    EXPECT_HOLDS(outcome.out, "Total 5");
}

Test(cli_session, play_ends_with_its_input_even_if_a_script_insists)
{
    put("nag.erm", "ZVSE2\n!?PI;\n!!re i;\n!!IF:Q2^Well?^;\n!!br&2;\n!!en;\n");
    Outcome outcome = play("nag.erm", "2\n", false);
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.out, "Well?\n  1. Yes\n  2. No\n? \nWell?\n  1. Yes\n  2. No\n? \n");
    cr_expect_lt(strlen(outcome.out), 100, "%.400s", outcome.out);
}

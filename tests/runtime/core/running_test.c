/* Starting, requests, frames and calls. */
#include "tests/runtime/core/game.h"

Test(embed_running, a_routine_of_any_dialect_takes_numbers_and_gives_one)
{
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    ModvmValue value;
    EXPECT_STATUS(game, modvm_result(game->vm, 0, &value), MODVM_NOT_FOUND);
    EACH_SAMPLE(sample)
    {
        EXPECT_TEXT(game_call(game, sample->add, NUMBERS(40, 2)), "42");
        EXPECT_TEXT(game_call(game, sample->add,
                              (const ModvmValue[]){{.kind = MODVM_FLOAT, .real = 2.9F}, modvm_integer(-5)},
                              2),
                    "-3");
        EXPECT_TEXT(game_get(game, sample->total), "39");
        EXPECT_STATUS(game, modvm_result(game->vm, 100, &value), MODVM_NOT_FOUND);
    }
    game_free(game);
}

Test(embed_running, a_routine_takes_and_gives_text)
{
    Game *game =
        game_of(NULL, NULL,
                ARGUMENTS("a.qsps", "# greet\n$result = 'Привет, ' + $args[0]\n---\n", "a.wolf",
                          WOLF_EVENT(0, "greet", 0, 1, 6, "■文字列操作：CSelf6[r] = \"やあ、\\cself[5]\"\n"),
                          "a.erm", "ZVSE2\n!?FU(Greet);\n!!VRz1:S^Hail, %Zx1^;\n"));
    const ModvmValue name = modvm_text("Ива");
    EXPECT_TEXT(game_call(game, "qsp:greet", &name, 1), "\"Привет, Ива\"");
    EXPECT_TEXT(game_call(game, "wolf:greet", &name, 1), "\"やあ、Ива\"");
    game_call(game, "erm:FU(Greet)", &name, 1);
    EXPECT_TEXT(game_get(game, "erm:z1"), "\"Hail, Ива\"");
    game_free(game);
}

Test(embed_running, further_results_follow_the_value)
{
    Game *game = game_of(NULL, NULL,
                         ARGUMENTS("a.bos", "piece base, flare;\nQuery(p, q) { p = flare; return 9; }\n",
                                   "a.qsps", "# pair\n%result = [1, 'two']\n---\n"));
    ModvmValue value;
    EXPECT_TEXT(game_call(game, "cob:Query", NUMBERS(0, 5)), "9");
    EXPECT_TEXT(game_result(game, 1), "1");
    EXPECT_TEXT(game_result(game, 2), "5");
    EXPECT_STATUS(game, modvm_result(game->vm, 3, &value), MODVM_NOT_FOUND);
    EXPECT_TEXT(game_call(game, "qsp:pair", NULL, 0), "1");
    EXPECT_TEXT(game_result(game, 1), "\"two\"");
    EXPECT_STATUS(game, modvm_result(game->vm, 2, &value), MODVM_NOT_FOUND);
    game_free(game);
}

Test(embed_running, a_failed_call_has_a_call_stack_and_leaves_the_vm_usable)
{
    Game *game = game_of(
        NULL, NULL,
        ARGUMENTS("a.qsps",
                  "# outer\nresult = func('inner', args[0])\n---\n# inner\nresult = 10 / args[0]\n---\n"));
    EXPECT_STATUS(game, modvm_call(game->vm, game_routine(game, "qsp:outer"), NUMBERS(0, 0)), MODVM_FAILED);
    const char *reported = game_reported(game);
    EXPECT_HOLDS(reported, "a.qsps:5:");
    EXPECT_HOLDS(reported, "a.qsps:2:");
    EXPECT_HOLDS(reported, "called from here");
    EXPECT_TEXT(game_result(game, 0), "nothing");
    EXPECT_TEXT(game_call(game, "qsp:outer", NUMBERS(5, 0)), "2");
    EXPECT_REFUSAL(game, modvm_call(game->vm, game_routine(game, "qsp:outer"), NULL, 100000), MODVM_MISUSE,
                   "at most");
    game_free(game);
}

#define SLEEPER \
    "static-var steps;\nWalk() { while (1) { steps = steps + 1; sleep 100; } }\nCreate() { steps = 100; }\n"

Test(embed_running, a_call_cannot_wait_but_a_request_can)
{
    Game *game = game_of(NULL, NULL, ARGUMENTS("a.bos", SLEEPER));
    EXPECT_REFUSAL(game, modvm_call(game->vm, game_routine(game, "cob:Walk"), NULL, 0), MODVM_FAILED,
                   "cannot wait");
    EXPECT_OK(game, modvm_advance(game->vm, 30));
    EXPECT_TEXT(game_get(game, "cob:steps"), "1");
    EXPECT_OK(game, modvm_request(game->vm, "fire", "cob:Walk"));
    EXPECT_OK(game, modvm_advance(game->vm, 0));
    EXPECT_TEXT(game_get(game, "cob:steps"), "2");
    EXPECT_OK(game, modvm_advance(game->vm, 30));
    EXPECT_TEXT(game_get(game, "cob:steps"), "12");
    game_free(game);
}

Test(embed_running, units_are_made_and_destroyed)
{
    Game *game = game_of(NULL, NULL, ARGUMENTS("a.bos", SLEEPER));
    ModvmHandle steps;
    ModvmValue value;
    EXPECT_OK(game, modvm_request(game->vm, "make-unit", "12"));
    EXPECT_OK(game, modvm_request(game->vm, "fire", "cob:12.Walk"));
    EXPECT_OK(game, modvm_find_variable(game->vm, "cob:12.steps", &steps));
    ModvmHandle create = game_routine(game, "cob:12.Create");
    EXPECT_TEXT(game_get(game, "cob:12.steps"), "101");
    EXPECT_TEXT(game_get(game, "cob:steps"), "0");
    EXPECT_OK(game, modvm_request(game->vm, "destroy-unit", "12"));
    EXPECT_OK(game, modvm_advance(game->vm, 10));
    EXPECT_REFUSAL(game, modvm_read(game->vm, steps, &value), MODVM_FAILED, "no unit 12");
    EXPECT_REFUSAL(game, modvm_call(game->vm, create, NULL, 0), MODVM_FAILED, "destroyed");
    game_free(game);
}

Test(embed_running, requests_go_to_the_dialect_that_knows_them)
{
    Game *game = game_of(NULL, NULL,
                         ARGUMENTS("a.qsps", "# start\nact 'Knock': *pl 'knocked'\n---\n", "a.erm",
                                   "ZVSE2\n!?OB63/39;\n!!IF:M^visited^;\n"));
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_OK(game, modvm_request(game->vm, "fire", "OB63/39"));
    EXPECT_OK(game, modvm_request(game->vm, "choose", "qsp:1"));
    EXPECT_OK(game, modvm_request(game->vm, "finish", ""));
    EXPECT_TEXT(game_printed(game), "visited\nknocked\n");
    EXPECT_REFUSAL(game, modvm_request(game->vm, "dance", "jig"), MODVM_NOT_FOUND, "jig");
    EXPECT_REFUSAL(game, modvm_request(game->vm, "frame", ""), MODVM_MISUSE, "modvm_advance");
    game_free(game);
}

Test(embed_running, the_start_must_be_known_to_some_dialect)
{
    const char *const *files =
        ARGUMENTS("a.erm", "ZVSE2\n!?PI;\n!!VRv1:S1;\n", "a.qsps", "# one\nx = 1\n---\n# two\nx = 2\n---\n");
    Game *game = game_of(ARGUMENTS("start", "qsp:two"), NULL, files);
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_TEXT(game_get(game, "erm:v1"), "1");
    EXPECT_TEXT(game_get(game, "qsp:x"), "2");
    game_free(game);
    game = game_of(ARGUMENTS("start", "three"), NULL, files + 2);
    EXPECT_REFUSAL(game, modvm_start(game->vm), MODVM_NOT_FOUND, "three");
    EXPECT_TEXT(game_get(game, "qsp:x"), "0");
    game_free(game);
}

static const char *roll(const char *seed)
{
    static char rolled[2][32];
    static int turn;
    Game *game = game_of(ARGUMENTS("seed", seed), NULL,
                         ARGUMENTS("a.qsps", "# roll\nresult = rand(1, 1000000000)\n---\n"));
    char *text = rolled[turn++ % 2];
    snprintf(text, sizeof rolled[0], "%s", game_call(game, "qsp:roll", NULL, 0));
    game_free(game);
    return text;
}

Test(embed_running, a_run_depends_only_on_its_seed)
{
    cr_expect(strcmp(roll("7"), roll("7")) == 0);
    cr_expect(strcmp(roll("7"), roll("8")) != 0);
}

Test(embed_running, vms_over_one_program_share_nothing)
{
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    ModvmVm *other;
    EXPECT_OK(game, modvm_vm_new(&game->host, game->program, &other));
    EACH_SAMPLE(sample)
    {
        ModvmValue value;
        game_call(game, sample->add, NUMBERS(1, 2));
        EXPECT_OK(game, modvm_get(other, sample->total, &value));
        EXPECT_TEXT(game_show(game, value), "0");
    }
    modvm_vm_free(other);
    game_free(game);
}

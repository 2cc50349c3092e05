/* Links of variables and of routines between dialects. */
#include "tests/runtime/core/game.h"

static Game *game_linking(const char *left, const char *right)
{
    Game *game = game_new(ARGUMENTS("engine", "spring"));
    game_add_setting(game, "link", slice_format(game->heap, "%s=%s", left, right).bytes);
    game_load(game, ALL_SAMPLES);
    return game;
}

Test(embed_links, any_two_dialects_share_a_variable)
{
    EACH_SAMPLE(left)
    {
        EACH_SAMPLE(right)
        {
            if (left == right)
                continue;
            Game *game = game_linking(left->total, right->total);
            game_set(game, right->total, modvm_integer(100));
            game_call(game, left->add, NUMBERS(20, 0));
            game_relay(game);
            game_call(game, right->add, NUMBERS(3, 0));
            EXPECT_TEXT(game_get(game, left->total), "123");
            game_free(game);
        }
    }
}

Test(embed_links, any_dialect_calls_a_routine_of_any_other)
{
    EACH_SAMPLE(left)
    {
        EACH_SAMPLE(right)
        {
            Game *game = game_linking(left->outside, right->add);
            EXPECT_TEXT(game_call(game, left->ask, NUMBERS(6, 7)), SAMPLE_ANSWER(left, "1013"));
            EXPECT_TEXT(game_get(game, right->total), "13");
            game_free(game);
        }
    }
}

Test(embed_links, a_linked_call_pauses_and_is_saved_anywhere)
{
    EACH_SAMPLE(left)
    {
        const Sample *right = &samples[(left - samples + 1) % SAMPLE_COUNT];
        Game *game = game_linking(left->outside, right->spin);
        int pauses = 0;
        modvm_set_fuel(game->vm, 0);
        ModvmStatus status = modvm_call(game->vm, game_routine(game, left->ask), NUMBERS(50, 0));
        for (; status == MODVM_OUT_OF_FUEL && pauses < 1000; pauses++) {
            game_relay(game);
            modvm_set_fuel(game->vm, 3);
            status = modvm_resume(game->vm);
        }
        EXPECT_OK(game, status);
        cr_expect_geq(pauses, 10);
        EXPECT_TEXT(game_get(game, right->total), "50");
        game_free(game);
    }
}

Test(embed_links, a_variable_is_current_inside_a_linked_call_and_through_indirect_access)
{
    Game *game = game_of(
        ARGUMENTS("link", "erm:v5=qsp:gold", "link", "erm:FU(Double)=qsp:double"), NULL,
        ARGUMENTS("a.erm", "ZVSE2\n!?PI;\n!!VRy1:S5;\n!!VRvy1:S21;\n!!FU(Double):P;\n!!VRv6:Svy1;\n",
                  "a.qsps", "# start\n---\n# double\ndynamic 'gol' + 'd *= 2'\nlocal gold = 1\n---\n"));
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_TEXT(game_get(game, "erm:v6"), "42");
    game_free(game);
}

Test(embed_links, a_flag_reads_as_0_or_1)
{
    Game *game = game_linking("erm:flag7", "qsp:total");
    game_call(game, "qsp:Add", NUMBERS(5, 0));
    EXPECT_TEXT(game_get(game, "erm:flag7"), "1");
    game_set(game, "erm:flag7", modvm_integer(0));
    EXPECT_TEXT(game_get(game, "qsp:total"), "0");
    game_free(game);
}

/* The ERM script is in CP1251, and the others declare UTF-8 by their marks. */
#define MIXED_ENCODINGS \
    ARGUMENTS("a.erm", \
              "ZVSE2\n!?PI;\n!!VRz1:S^\xCC\xE5\xF7^;\n!?FU(Measure);\n!!SN:Kz1/?x1;\n" \
              "!?FU(Ask);\n!!FU(Greet):P^\xC8\xE2\xE0^/?z2;\n!!SN:Kz2/?x1;\n", \
              "a.qsps", \
              "\xEF\xBB\xBF# start\n$item += 'и'\n---\n# greet\n$result = 'Ау, ' + ucase($args[0])\n---\n# " \
              "foreign\n$item = '剣'\n---\n", \
              "a.wolf", "\xEF\xBB\xBF■文章:「\\s[0]」\n")

Test(embed_links, text_is_transcoded_at_a_link)
{
    Game *game = game_of(ARGUMENTS("encoding", "CP1251", "link", "erm:z1=qsp:$item", "link",
                                   "qsp:$item=wolf:S0", "link", "erm:FU(Greet)=qsp:greet"),
                         NULL, MIXED_ENCODINGS);
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_OK(game, modvm_advance(game->vm, 1));
    EXPECT_TEXT(game_printed(game), "「Мечи」\n");
    EXPECT_TEXT(game_call(game, "erm:FU(Measure)", NULL, 0), "4");
    EXPECT_TEXT(game_call(game, "erm:FU(Ask)", NULL, 0), "7");
    EXPECT_TEXT(game_get(game, "erm:z2"), "\"Ау, ИВА\"");
    EXPECT_REFUSAL(game, modvm_call(game->vm, game_routine(game, "qsp:foreign"), NULL, 0), MODVM_FAILED,
                   "cannot be written in CP1251");
    game_free(game);
}

Test(embed_links, a_link_that_cannot_hold_is_refused)
{
    static const char *const bad[][2] = {{"erm:v1=qsp:$name", "holds a whole number and the second text"},
                                         {"erm:v1=erm:v2", "two variables of one dialect"},
                                         {"erm:v1=cob:missing", "missing"},
                                         {"erm:v0=qsp:total", "v0"},
                                         {"erm:FU(Outside)=qsp:Add", "compile it with the same"}};
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ModvmVm *vm;
        game->settings.count = 0;
        game_add_setting(game, "link", bad[i][0]);
        EXPECT_REFUSAL(game, modvm_vm_new(&game->host, game->program, &vm), MODVM_MISUSE, bad[i][1]);
        cr_expect_null(vm);
    }
    game_free(game);
}

Test(embed_links, an_error_shows_the_calls_on_both_sides)
{
    Game *game = game_of(ARGUMENTS("link", "erm:FU(Divide)=qsp:divide"), NULL,
                         ARGUMENTS("a.erm", "ZVSE2\n!?PI;\n!!FU(Divide):P0;\n!!VRv1:S1;\n", "a.qsps",
                                   "# start\n---\n# divide\nx = 1 / args[0]\n---\n"));
    EXPECT_STATUS(game, modvm_start(game->vm), MODVM_FAILED);
    const char *reported = game_reported(game);
    EXPECT_HOLDS(reported, "a.qsps:4:");
    EXPECT_HOLDS(reported, "a.erm:3:");
    EXPECT_TEXT(game_get(game, "erm:v1"), "0");
    game_free(game);
}

Test(embed_links, endless_calls_between_dialects_end_at_a_limit)
{
    Game *game = game_of(ARGUMENTS("link", "erm:FU(Outside)=qsp:Ask", "link", "qsp:Outside=erm:FU(Ask)"),
                         NULL, ALL_SAMPLES);
    EXPECT_REFUSAL(game, modvm_call(game->vm, game_routine(game, "qsp:Ask"), NUMBERS(1, 2)), MODVM_FAILED,
                   "[limit-call-depth]");
    EXPECT_TEXT(game_call(game, "qsp:Add", NUMBERS(1, 2)), "3");
    game_free(game);
}

Test(embed_links, a_loaded_run_goes_on_linked)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "a.erm", "ZVSE2\n!?FU(Earn);\n!!VRv1:+5;\n!!FU(Tax):P;\n!?FU(Tax);\n");
    scratch_write(&scratch, "b.qsps", "# start\n---\n# tax\ngold -= 1\n---\n");
    EXPECT_EXIT(MODVM(&scratch, "run", "a.erm", "b.qsps", "--link", "erm:v1=qsp:gold", "--link",
                      "erm:Tax=qsp:tax", "--call", "erm:Earn", "--save", "game"),
                0);
    for (int gold = 8; gold <= 12; gold += 4) {
        Outcome outcome = MODVM(&scratch, "run", "a.erm", "b.qsps", "--load", "game", "--call", "erm:Earn",
                                "--save", "game", "--print", "erm:v1", "--print", "qsp:gold");
        EXPECT_TEXT(outcome.out, slice_format(scratch.heap, "%d\n%d\n", gold, gold).bytes);
    }
    scratch_end(&scratch);
}

Test(embed_links, a_released_snapshot_does_not_go_on_unlinked_in_silence)
{
    Scratch scratch = scratch_begin();
    Slice copy = slice_format(scratch.heap, "cp tests/formats/version1/core-linked/* '%s'", scratch.folder);
    EXPECT_EXIT(scratch_shell(&scratch, ".", copy.bytes), 0);
    const char *load = "rm modvm.yaml; modvm run all.mvb --load idle.snapshot";
    EXPECT_HOLDS(scratch_shell(&scratch, NULL, load).err, "[snapshot-links]");
    Outcome linked =
        MODVM(&scratch, "run", "all.mvb", "--load", "idle.snapshot", "--link", "erm:v1=qsp:gold");
    EXPECT_EXIT(linked, 0);
    EXPECT_LACKS(linked.err, "[snapshot-links]");
    scratch_end(&scratch);
}

Test(embed_links, a_released_snapshot_asks_for_the_link_of_a_routine)
{
    Scratch scratch = scratch_begin();
    Slice copy = slice_format(scratch.heap, "cp tests/formats/version1/core-linked/* '%s'", scratch.folder);
    EXPECT_EXIT(scratch_shell(&scratch, ".", copy.bytes), 0);
    Outcome outcome = scratch_shell(
        &scratch, NULL,
        "rm modvm.yaml; modvm run purse.erm market.qsps wager.wolf guard.bos --load idle.snapshot");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "taken with erm:Haggle linked or bound");
    scratch_end(&scratch);
}

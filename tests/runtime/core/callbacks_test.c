/* The command callback: it answers, declines, fails, calls back in, or answers later. */
#include "tests/runtime/core/game.h"

static ModvmStatus multiply(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    (void)user;
    if (!is_outside(command))
        return MODVM_NOT_FOUND;
    cr_assert_eq(command->count, 2);
    ModvmValue product = modvm_integer(command->arguments[0].integer * command->arguments[1].integer);
    return modvm_answer(vm, &product, 1);
}

Test(embed_callbacks, an_answer_is_the_routine_s_value)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of_sample(sample, multiply);
        EXPECT_TEXT(game_call(game, sample->ask, NUMBERS(6, 7)), SAMPLE_ANSWER(sample, "1042"));

        game_free(game);
    }
}

/* Writes each command down, and answers it with `count` unless that is 0. */
static ModvmStatus note_command(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    Game *game = user;
    if (command->is_notice)
        return MODVM_OK;
    buffer_format(game->heap, &game->reported, "%s:%s", command->dialect, command->name);
    for (uint32_t i = 0; i < command->count; i++)
        buffer_format(game->heap, &game->reported, " %s", game_show(game, command->arguments[i]));
    buffer_append(game->heap, &game->reported, SLICE("\n"));
    ModvmValue answer = modvm_integer(game->count);
    return game->count ? modvm_answer(vm, &answer, 1) : MODVM_NOT_FOUND;
}

Test(embed_callbacks, what_the_host_declines_falls_to_the_model)
{
    Game *game =
        game_of(NULL, note_command,
                ARGUMENTS("a.bos", "piece base;\nHealth() { turn base to y-axis 100 now; return get 4; }\n"));
    game->count = 55;
    EXPECT_TEXT(game_call(game, "cob:Health", NULL, 0), "55");
    EXPECT_TEXT(game_get(game, "cob:base.y-angle"), "0");
    EXPECT_HOLDS(game_reported(game), "cob:turn-now 1 \"base\"");
    game->count = 0;
    EXPECT_TEXT(game_call(game, "cob:Health", NULL, 0), "100");
    EXPECT_TEXT(game_get(game, "cob:base.y-angle"), "100");
    game_free(game);
}

Test(embed_callbacks, a_host_adds_a_cob_extension_by_answering_its_index)
{
    Game *game = game_of(NULL, note_command, ARGUMENTS("a.bos", "F() { return get 3000(8, 9); }\n"));
    game->count = 77;
    EXPECT_TEXT(game_call(game, "cob:F", NULL, 0), "77");
    EXPECT_HOLDS(game_reported(game), "cob:get 1 3000 8 9");
    game_free(game);
}

Test(embed_callbacks, each_dialect_s_game_commands_reach_the_host)
{
    Game *game = game_of(NULL, note_command,
                         ARGUMENTS("a.erm", "ZVSE2\n!?PI;\n!!HE5:E?v1;\n", "a.qsps",
                                   "# start\nmsg 'Ау'\n---\n", "a.wolf", "■文章:やあ\n"));
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_OK(game, modvm_advance(game->vm, 1));
    const char *commands = game_reported(game);
    EXPECT_HOLDS(commands, "erm:HE:E");
    EXPECT_HOLDS(commands, "qsp:msg \"Ау\"");
    EXPECT_HOLDS(commands, "\"やあ\"");
    game_free(game);
}

Test(embed_callbacks, many_arguments_of_both_kinds_arrive_whole)
{
    Game *game = game_of(ARGUMENTS("bind", "qsp:out"), note_command,
                         ARGUMENTS("a.qsps", "# f\ngs 'out', 1, 'a', '', 'бв', 5\ngs 'out', "
                                             "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18\n---\n"));
    game_call(game, "qsp:f", NULL, 0);
    EXPECT_TEXT(game_reported(game),
                "qsp:out 1 \"a\" \"\" \"бв\" 5\nqsp:out 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18\n");
    game_free(game);
}

static ModvmStatus refuse(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    const Game *game = user;
    if (!is_outside(command))
        return MODVM_NOT_FOUND;
    return game->count ? MODVM_FAILED : modvm_fail(vm, "лавка закрыта");
}

Test(embed_callbacks, a_failure_stops_the_script_at_its_line)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of_sample(sample, refuse);
        ModvmHandle ask = game_routine(game, sample->ask);
        EXPECT_STATUS(game, modvm_call(game->vm, ask, NUMBERS(1, 2)), MODVM_FAILED);
        const char *reported = game_reported(game);
        EXPECT_HOLDS(reported, "[host-error] лавка закрыта");
        EXPECT_HOLDS(reported, sample->path);
        game->count = 1;
        EXPECT_REFUSAL(game, modvm_call(game->vm, ask, NUMBERS(1, 2)), MODVM_FAILED, "could not carry out");
        EXPECT_TEXT(game_call(game, sample->add, NUMBERS(1, 2)), "3");
        game_free(game);
    }
}

/* Answers with what `routine` gives for the same arguments. */
static ModvmStatus call_back(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    Game *game = user;
    ModvmValue result;
    if (!is_outside(command))
        return MODVM_NOT_FOUND;
    game->count++;
    ModvmStatus status = modvm_call(vm, game->routine, command->arguments, command->count);
    if (status != MODVM_OK)
        return game->status = status;
    EXPECT_OK(game, modvm_result(vm, 0, &result));
    return modvm_answer(vm, &result, 1);
}

Test(embed_callbacks, a_callback_calls_a_script_of_any_dialect)
{
    EACH_SAMPLE(caller)
    {
        EACH_SAMPLE(callee)
        {
            Game *game =
                game_of(ARGUMENTS("bind", caller->outside, "engine", "spring"), call_back, ALL_SAMPLES);
            game->routine = game_routine(game, callee->add);
            EXPECT_TEXT(game_call(game, caller->ask, NUMBERS(6, 7)), SAMPLE_ANSWER(caller, "1013"));
            EXPECT_TEXT(game_get(game, callee->total), "13");
            game_free(game);
        }
    }
}

Test(embed_callbacks, endless_re_entry_ends_at_a_limit)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of_sample(sample, call_back);
        game->routine = game_routine(game, sample->ask);
        EXPECT_REFUSAL(game, modvm_call(game->vm, game->routine, NUMBERS(1, 2)), MODVM_FAILED, "limit of 32");
        cr_expect_eq(game->count, 32, "%d callbacks", game->count);
        EXPECT_TEXT(game_call(game, sample->add, NUMBERS(1, 2)), "3");
        game_free(game);
    }
}

Test(embed_callbacks, a_call_from_a_callback_shares_fuel_and_cannot_pause)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of_sample(sample, call_back);
        game->routine = game_routine(game, sample->spin);
        modvm_set_fuel(game->vm, 10000);
        EXPECT_REFUSAL(game, modvm_call(game->vm, game_routine(game, sample->ask), NUMBERS(1000000, 0)),
                       MODVM_FAILED, "[limit-fuel]");
        cr_expect_eq(game->status, MODVM_FAILED);
        game_free(game);
    }
}

static ModvmStatus try_everything(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    Game *game = user;
    ModvmValue value = modvm_integer(1);
    if (command->is_notice) {
        EXPECT_REFUSAL(game, modvm_call(vm, game->routine, NULL, 0), MODVM_MISUSE, "from a callback");
        EXPECT_REFUSAL(game, modvm_answer(vm, &value, 1), MODVM_MISUSE, "no command");
        game->count += 100;
        return MODVM_OK;
    }
    const ModvmScript store = game_store(game);
    const ModvmStatus statuses[] = {modvm_start(vm),
                                    modvm_advance(vm, 1),
                                    modvm_request(vm, "fire", "Add"),
                                    modvm_resume(vm),
                                    modvm_cancel(vm),
                                    modvm_snapshot_save(vm, keep_bytes, NULL),
                                    modvm_store_import(vm, &store)};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        EXPECT_STATUS(game, statuses[i], MODVM_MISUSE);
    game_set(game, "cob:total", modvm_integer(5));
    game->count++;
    return MODVM_OK;
}

Test(embed_callbacks, what_cannot_be_done_from_a_callback_is_refused)
{
    Game *game = game_of_sample(&samples[SAMPLE_COB], try_everything);
    game->routine = game_routine(game, "cob:Add");
    EXPECT_OK(game, modvm_request(game->vm, "fire", "Ask(1,2)"));
    cr_expect(game->count % 100 == 1 && game->count > 100, "count %d", game->count);
    EXPECT_TEXT(game_get(game, "cob:total"), "5");
    EXPECT_REFUSAL(game, modvm_answer(game->vm, NUMBERS(1, 2)), MODVM_MISUSE, "no command");
    EXPECT_REFUSAL(game, modvm_fail(game->vm, "late"), MODVM_MISUSE, "no command");
    game_free(game);
}

static ModvmStatus put_off(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    Game *game = user;
    (void)vm;
    if (!is_outside(command) && strcmp(command->name, "input") != 0)
        return MODVM_NOT_FOUND;
    game->count++;
    return MODVM_PENDING;
}

Test(embed_callbacks, a_pending_command_is_answered_later)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of_sample(sample, put_off);
        ModvmHandle ask = game_routine(game, sample->ask);
        ModvmValue answer = modvm_integer(5);
        EXPECT_STATUS(game, modvm_call(game->vm, ask, NUMBERS(1, 2)), MODVM_PENDING);
        EXPECT_STATUS(game, modvm_resume(game->vm), MODVM_PENDING);
        EXPECT_REFUSAL(game, modvm_call(game->vm, ask, NUMBERS(1, 2)), MODVM_MISUSE, "paused");
        EXPECT_REFUSAL(game, modvm_advance(game->vm, 1), MODVM_MISUSE, "paused");
        game_set(game, sample->total, modvm_integer(9));
        EXPECT_OK(game, modvm_answer(game->vm, &answer, 1));
        EXPECT_OK(game, modvm_resume(game->vm));
        EXPECT_TEXT(game_result(game, 0), SAMPLE_ANSWER(sample, "1005"));
        cr_expect_eq(game->count, 1);
        game_free(game);
    }
}

Test(embed_callbacks, a_pending_command_is_failed_or_cancelled_later)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of_sample(sample, put_off);
        ModvmHandle ask = game_routine(game, sample->ask);
        EXPECT_STATUS(game, modvm_call(game->vm, ask, NUMBERS(1, 2)), MODVM_PENDING);
        EXPECT_STATUS(game, modvm_fail(game->vm, "too late"), MODVM_FAILED);
        EXPECT_REFUSAL(game, modvm_resume(game->vm), MODVM_FAILED, "too late");
        EXPECT_STATUS(game, modvm_call(game->vm, ask, NUMBERS(1, 2)), MODVM_PENDING);
        EXPECT_OK(game, modvm_cancel(game->vm));
        EXPECT_TEXT(game_call(game, sample->add, NUMBERS(1, 2)), "3");
        game_free(game);
    }
}

Test(embed_callbacks, a_snapshot_offers_a_pending_command_again_and_keeps_an_answer)
{
    Game *game =
        game_of(NULL, put_off,
                ARGUMENTS("a.qsps", "# start\nlocal $hail = 'Hail, '\n$x = $hail + input('Name?')\n---\n"));
    ModvmValue answer = modvm_text("Ива");
    EXPECT_STATUS(game, modvm_start(game->vm), MODVM_PENDING);
    game_relay(game);
    EXPECT_STATUS(game, modvm_resume(game->vm), MODVM_PENDING);
    EXPECT_OK(game, modvm_answer(game->vm, &answer, 1));
    game_relay(game);
    EXPECT_OK(game, modvm_resume(game->vm));
    EXPECT_TEXT(game_get(game, "qsp:$x"), "\"Hail, Ива\"");
    cr_expect_eq(game->count, 2);
    game_free(game);
}

static ModvmStatus put_off_inside(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    const Game *game = user;
    return game->count ? put_off(user, vm, command) : call_back(user, vm, command);
}

Test(embed_callbacks, a_command_under_a_callback_cannot_be_left_pending)
{
    Game *game = game_of_sample(&samples[SAMPLE_ERM], put_off_inside);
    game->routine = game_routine(game, "erm:FU(Ask)");
    EXPECT_REFUSAL(game, modvm_call(game->vm, game->routine, NUMBERS(1, 2)), MODVM_FAILED, "[cannot-wait]");
    game_free(game);
}

Test(embed_callbacks, a_script_that_a_callback_calls_may_kill_the_caller)
{
    Game *game = game_of(
        ARGUMENTS("bind", "cob:Outside", "engine", "spring"), call_back,
        ARGUMENTS("a.bos", "static-var after;\nOutside() { }\nKill() { signal 2; }\n"
                           "Aim() { set-signal-mask 2; sleep 1; call-script Outside(); after = 1; }\n"));
    game->routine = game_routine(game, "cob:Kill");
    EXPECT_OK(game, modvm_request(game->vm, "fire", "Aim"));

    EXPECT_OK(game, modvm_advance(game->vm, 3));
    EXPECT_TEXT(game_get(game, "cob:after"), "0");
    cr_expect_eq(game->count, 1);
    game_free(game);
}

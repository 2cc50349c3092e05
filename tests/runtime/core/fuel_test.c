/* The default fuel is for each turn. Scripts would take seconds to burn it, so the host's callback does. */
#include "runtime/core/runtime.h"
#include "tests/runtime/core/game.h"

#define SAYS_EACH_FRAME "■ループ開始\n |■文章:hello\n |■ウェイト：1 フレーム\n |■\n◇ループここまで◇◇\n■\n"
#define SAYS_EACH_KEY \
    "■ループ開始\n |■文章:hello\n |■キー入力：V0 [入力待ち]  決定(10)\n |■\n◇ループここまで◇◇\n■\n"
#define MOVES_EACH_FRAME "piece base;\nCreate() { while (1) { hide base; sleep 33; } }\n"

static ModvmStatus burn(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    Game *game = user;
    if (strcmp(command->name, "hide") == 0 || strcmp(command->name, "message") == 0 || is_outside(command)) {
        game->count++;
        vm_charge(vm->vm, TURN_FUEL / 4);
    }
    return MODVM_NOT_FOUND;
}

static void expect_many_turns(Game *game, ModvmStatus status)
{
    EXPECT_OK(game, status);
    cr_expect_geq(game->count, 10);
    game_free(game);
}

Test(embed_fuel, frames_days_and_keys_that_were_asked_for_are_not_stopped)
{
    Game *game = game_of(NULL, burn, ARGUMENTS("a.bos", MOVES_EACH_FRAME));
    EXPECT_OK(game, modvm_start(game->vm));
    expect_many_turns(game, modvm_advance(game->vm, 40));

    game = game_of(ARGUMENTS("bind", samples[SAMPLE_ERM].outside), burn,
                   ARGUMENTS("a.erm", "ZVSE2\n!?FU(OnEveryDay);\n!!FU(Outside):P;\n"));
    EXPECT_OK(game, modvm_start(game->vm));
    expect_many_turns(game, modvm_request(game->vm, "days", "20"));

    game = game_of(NULL, burn, ARGUMENTS("a.wolf", SAYS_EACH_KEY));
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_OK(game, modvm_request(game->vm, "keys", "confirm*20"));
    expect_many_turns(game, tools_settle(game->vm));
}

Test(embed_fuel, each_call_is_a_turn)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of_sample(sample, burn);
        ModvmStatus status = MODVM_OK;
        for (int i = 0; status == MODVM_OK && i < 20; i++)
            status = modvm_call(game->vm, game_routine(game, sample->ask), NUMBERS(1, 2));
        expect_many_turns(game, status);
    }
}

Test(embed_fuel, settling_is_one_turn)
{
    Game *game = game_of(NULL, burn, ARGUMENTS("a.wolf", SAYS_EACH_FRAME));
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_STATUS(game, tools_settle(game->vm), MODVM_OUT_OF_FUEL);
    cr_expect_eq(game->count, 4);
    EXPECT_STATUS(game, modvm_resume(game->vm), MODVM_OUT_OF_FUEL);
    game_free(game);
}

Test(embed_fuel, an_amount_that_was_given_is_not_refilled)
{
    for (int by_setting = 0; by_setting < 2; by_setting++) {
        Game *game =
            game_of(by_setting ? ARGUMENTS("fuel", "3G") : NULL, burn, ARGUMENTS("a.bos", MOVES_EACH_FRAME));
        if (!by_setting)
            modvm_set_fuel(game->vm, 2 * (int64_t)TURN_FUEL);
        EXPECT_OK(game, modvm_start(game->vm));
        EXPECT_STATUS(game, modvm_advance(game->vm, 40), MODVM_OUT_OF_FUEL);
        cr_expect_eq(game->count, 8);
        game_free(game);
    }
}

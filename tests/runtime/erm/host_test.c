/* ERM as a host meets it through modvm.h. */
#include "runtime/include/modvm.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Game {
    ModvmProgram *program;
    ModvmVm *vm;
    ModvmStatus (*command)(struct Game *game, const ModvmCommand *command);
    char printed[256], reported[256], store[4096];
} Game;

static void print(void *user, const char *text, size_t length)
{
    Game *game = user;
    size_t used = strlen(game->printed);
    snprintf(game->printed + used, sizeof game->printed - used, "%.*s", (int)length, text);
}

static void report(void *user, const ModvmDiagnostic *diagnostic)
{
    Game *game = user;
    if (diagnostic->severity == MODVM_ERROR)
        snprintf(game->reported, sizeof game->reported, "%s", diagnostic->message);
}

static ModvmStatus command(void *user, ModvmVm *vm, const ModvmCommand *given)
{
    (void)vm;
    Game *game = user;
    return game->command ? game->command(game, given) : MODVM_NOT_FOUND;
}

static void begin(Game *game, const char *text)
{
    ModvmHost host = {.user = game, .print = print, .report = report, .command = command};
    ModvmModule *module = NULL;
    cr_assert_eq(modvm_compile(&host, &(ModvmScript){"main.erm", text, strlen(text)}, 1, &module), MODVM_OK);
    cr_assert_eq(modvm_link(&host, &module, 1, &game->program), MODVM_OK);
    modvm_module_free(module);
    cr_assert_eq(modvm_vm_new(&host, game->program, &game->vm), MODVM_OK);
}

static void end(Game *game)
{
    modvm_vm_free(game->vm);
    modvm_program_free(game->program);
}

static ModvmStatus call(Game *game, const char *name, const ModvmValue *arguments, uint32_t count)
{
    ModvmHandle routine = 0;
    cr_assert_eq(modvm_find_routine(game->vm, name, &routine), MODVM_OK);
    return modvm_call(game->vm, routine, arguments, count);
}

static int32_t result(Game *game, uint32_t index)
{
    ModvmValue value;
    cr_assert_eq(modvm_result(game->vm, index, &value), MODVM_OK);
    return value.integer;
}

static ModvmStatus answer_heroes(Game *game, const ModvmCommand *given)
{
    if (strcmp(given->name, "SN:F") == 0)
        return modvm_answer(game->vm, (ModvmValue[]){modvm_integer(77)}, 1);
    if (strcmp(given->name, "HE:B") == 0)
        return modvm_answer(game->vm, (ModvmValue[]){modvm_text("Gem")}, 1);
    if (strcmp(given->name, "HE:F") != 0)
        return MODVM_NOT_FOUND;
    cr_expect_str_eq(given->arguments[0].text, "#:?/d+/?");
    cr_expect_eq(given->arguments[1].integer, 5);
    return modvm_answer(game->vm, (ModvmValue[]){modvm_integer(8), modvm_integer(4)}, 2);
}

Test(erm_host, answers_reach_each_question_mark_and_the_rest_falls_to_the_model)
{
    Game game = {.command = answer_heroes};
    begin(&game, "ZVSE\n!?PI; !!HE5:F?y1/d2/>3 B0/?z1 E9 E?y2; !!VRy3:S6; !!SN:F^Key^/?y3;\n"
                 "!!IF:M^%y1 %F1 %z1 %y2 %y3 %v1^;");
    cr_expect_eq(modvm_start(game.vm), MODVM_OK);
    cr_expect_str_eq(game.printed, "8 1 Gem 9 6 77\n");
    end(&game);
}

static ModvmStatus call_back(Game *game, const ModvmCommand *given)
{
    if (strcmp(given->name, "HE:E") != 0)
        return MODVM_NOT_FOUND;
    cr_expect_eq(call(game, "erm:FU1", (ModvmValue[]){modvm_text("inner")}, 1), MODVM_FAILED);
    return modvm_answer(game->vm, (ModvmValue[]){modvm_integer(3)}, 1);
}

Test(erm_host, a_failed_call_from_a_callback_gives_the_outer_event_its_locals_back)
{
    Game game = {.command = call_back};
    begin(&game,
          "ZVSE\n!?FU1; !!VRy1:S2; !!SN:I^%%zx1 %%y1^/?z-1; !!IF:Mz-1; !!OW:R0/0/?y2; !!VRy1::y2;\n"
          "!?PI; !!VRy1:S1; !!VRz-1:S^outer^; !!HE1:E?y2/?y3; !!SN:I^%%z-1 %%y1 %%y2 %%y3^/?z1; !!IF:Mz1;");
    cr_expect_eq(modvm_start(game.vm), MODVM_OK);
    cr_expect_str_eq(game.printed, "inner 2\nouter 1 3 0\n");
    cr_expect_str_eq(game.reported, "division by zero");
    end(&game);
}

static ModvmStatus wait_for_choice(Game *game, const ModvmCommand *given)
{
    (void)game;
    return strcmp(given->name, "choose") == 0 ? MODVM_PENDING : MODVM_NOT_FOUND;
}

Test(erm_host, a_question_can_be_answered_later)
{
    Game game = {.command = wait_for_choice};
    begin(&game, "ZVSE\n!?PI; !!IF:Q1^Buy?^; !!IF&1:M^Bought.^;");
    cr_expect_eq(modvm_start(game.vm), MODVM_PENDING);
    cr_expect_eq(modvm_answer(game.vm, (ModvmValue[]){modvm_integer(1)}, 1), MODVM_OK);
    cr_expect_eq(modvm_resume(game.vm), MODVM_OK);
    cr_expect_str_eq(game.printed, "Buy?\nBought.\n");
    end(&game);
}

Test(erm_host, a_call_returns_through_its_arguments)
{
    Game game = {0};
    begin(&game, "ZVSE2\n!?FU(Divide); !!VRx3:Sx1 :x2; !!VRx1:%x2;\n!?FU(Length); !!VRzx1:M4/?x2;");
    cr_expect_eq(call(&game, "erm:FU(Divide)", (ModvmValue[]){modvm_integer(17), modvm_integer(5)}, 2),
                 MODVM_OK);
    cr_expect_eq(result(&game, 0), 3);
    cr_expect_eq(result(&game, 1), 2);
    cr_expect_eq(result(&game, 3), 3);
    cr_expect_eq(call(&game, "erm:FU(Length)", (ModvmValue[]){modvm_text("Titan")}, 1), MODVM_OK);
    cr_expect_eq(result(&game, 0), 5);
    end(&game);
}

static ModvmStatus keep_store(void *user, const void *bytes, size_t size)
{
    Game *game = user;
    snprintf(game->store, sizeof game->store, "%.*s", (int)size, (const char *)bytes);
    return MODVM_OK;
}

Test(erm_host, the_store_outlives_a_change_to_the_scripts)
{
    Game old = {0};
    begin(
        &old,
        "ZVSE\n!?FU(Old);\n!?PI; !!VRv7:S1; !!VRz2:S^z^; !!VRe-1:S3 :2; !!IF:V9/1 W4; !!VRw2:S5; !!VRy1:S1;\n"
        "!!VRi^a%y1^:S6; !!VRs^b^:S^b^; !!SN:M-1/2/1/1/?v8 Vv8/1/^item^; !!TM1:S3/9/1/1;\n"
        "!!HE1:F0/7 B0/^Gem^; !!SN:H^art^/1/0/^Hint^;");
    cr_assert_eq(modvm_start(old.vm), MODVM_OK);
    cr_assert_eq(modvm_request(old.vm, "days", "2"), MODVM_OK);
    cr_assert_eq(modvm_store_export(old.vm, keep_store, &old), MODVM_OK);
    Game patched = {0};
    begin(&patched,
          "ZVSE\n!?PI; !!VRv9:S9; !!VRi^gone^:S9; !!SN:M5/1/0/0; !!HE2:E9;\n"
          "!?TM1; !!IF:W4; !!SN:Vv8/1/?z1 M5/?y1 H^art^/1/0/?z4; !!HE1:F?y2/?y3 B0/?z3; !!HE2:E?y4;\n"
          "!!IF:M^%Da %v7 %z2 %e-1 %F9 %w2 %i(a1) %s(b) %z1 %y3 %z3 %z4, %v9 %i(gone) %y1 %y4^;");
    cr_assert_eq(modvm_start(patched.vm), MODVM_OK);
    cr_assert_eq(modvm_store_import(patched.vm, &(ModvmScript){"store.json", old.store, strlen(old.store)}),
                 MODVM_OK, "%s", patched.reported);
    cr_assert_eq(modvm_request(patched.vm, "days", "1"), MODVM_OK, "%s", patched.reported);
    cr_expect_str_eq(patched.printed, "3 1 z 1.500 1 5 6 b item 7 Gem Hint, 0 0 -1 0\n");
    end(&patched);
    end(&old);
}

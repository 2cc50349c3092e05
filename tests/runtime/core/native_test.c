/* C functions as routines, and routines as C functions. */
#include "tests/runtime/core/game.h"

#include <math.h>
#include <stdlib.h>

/* A bound function is given no context. */
static Game *current;

static int32_t subtract(int32_t a, int32_t b)
{
    buffer_format(current->heap, &current->printed, "%d-%d", a, b);
    return a - b;
}

Test(embed_native, a_script_of_any_dialect_calls_a_c_function)
{
    EACH_SAMPLE(sample)
    {
        Game *game = current = game_of_sample(sample, NULL);
        EXPECT_OK(game, modvm_bind(game->vm, sample->outside, (ModvmFunction)subtract, "i(ii)"));
        EXPECT_TEXT(game_call(game, sample->ask, NUMBERS(3, 10)), SAMPLE_ANSWER(sample, "993"));
        EXPECT_TEXT(game_printed(game), "3-10");
        EXPECT_OK(game, modvm_bind(game->vm, sample->outside, (ModvmFunction)hypot, "d(dd)"));
        EXPECT_TEXT(game_call(game, sample->ask, NUMBERS(5, 12)), SAMPLE_ANSWER(sample, "1013"));
        game_free(game);
    }
}

static const char *describe(const char *a, int32_t b, float c, const char *d, double e)
{
    return slice_format(current->heap, "%s|%d|%g|%s|%g", a, b, c, d, e).bytes;
}

static int32_t seven(void)
{
    return 7;
}

static int32_t weigh(int32_t a, int32_t b, int32_t c, int32_t d)
{
    return a * 1000 + b * 100 + c * 10 + d;
}

static const char *evaluate(Game *game, const char *expression, ModvmFunction function, const char *signature)
{
    ModvmValue code = modvm_text(slice_format(game->heap, "$result = str(%s)", expression).bytes);
    EXPECT_OK(game, modvm_bind(game->vm, "qsp:c", function, signature));
    return game_call(game, "qsp:run", &code, 1);
}

#define EVALUATOR ARGUMENTS("a.qsps", "# run\n$result = dyneval($args[0])\n---\n")

Test(embed_native, each_letter_of_a_signature_crosses)
{
    Game *game = current = game_of(ARGUMENTS("bind", "qsp:c"), NULL, EVALUATOR);
    EXPECT_TEXT(evaluate(game, "func('c', 'щит', -2, 3, 44, 5)", (ModvmFunction)describe, "s(sifsd)"),
                "\"щит|-2|3|44|5\"");
    EXPECT_TEXT(evaluate(game, "func('c')", (ModvmFunction)describe, "s(sifsd)"), "\"|0|0||0\"");
    EXPECT_TEXT(evaluate(game, "func('c', 1, 2)", (ModvmFunction)seven, "i()"), "\"7\"");
    EXPECT_TEXT(evaluate(game, "func('c', -4)", (ModvmFunction)abs, "i(i)"), "\"4\"");
    EXPECT_TEXT(evaluate(game, "func('c', 1, 2, 3, 4)", (ModvmFunction)weigh, "i(iiii)"), "\"1234\"");
    EXPECT_TEXT(evaluate(game, "func('c', 10)", (ModvmFunction)sqrtf, "f(f)"), "\"3\"");
    EXPECT_TEXT(evaluate(game, "func('c', -1)", (ModvmFunction)sqrt, "d(d)"), "\"-2147483648\"");
    EXPECT_TEXT(evaluate(game, "func('c', 'NO_SUCH_VARIABLE')", (ModvmFunction)getenv, "s(s)"), "\"\"");
    ModvmValue code = modvm_text("x = func('c', 'ten')");
    EXPECT_OK(game, modvm_bind(game->vm, "qsp:c", (ModvmFunction)abs, "i(i)"));
    EXPECT_REFUSAL(game, modvm_call(game->vm, game_routine(game, "qsp:run"), &code, 1), MODVM_FAILED,
                   "takes a number, and was given 'ten'");
    game_free(game);
}

Test(embed_native, a_bad_binding_is_refused)
{
    Game *game = game_of_sample(&samples[SAMPLE_QSP], NULL);
    ModvmFunction function;
    for (const char *const *bad =
             ARGUMENTS("", "i", "i(", "i(i", "i(v)", "x()", "i(i) ", "(i)", "i(iiiiiiiiiiiiiiiii)");
         *bad; bad++) {
        EXPECT_REFUSAL(game, modvm_bind(game->vm, "qsp:Outside", (ModvmFunction)abs, *bad), MODVM_MISUSE,
                       "not a signature");
        EXPECT_REFUSAL(game, modvm_function(game->vm, game_routine(game, "qsp:Add"), *bad, &function),
                       MODVM_MISUSE, "not a signature");
    }
    EXPECT_REFUSAL(game, modvm_bind(game->vm, "qsp:Add", (ModvmFunction)abs, "i(i)"), MODVM_MISUSE,
                   "was not compiled as");
    EXPECT_REFUSAL(game, modvm_bind(game->vm, "qsp:Outside", NULL, "i(i)"), MODVM_MISUSE, "null");
    EXPECT_REFUSAL(game, modvm_function(game->vm, 99, "i(i)", &function), MODVM_MISUSE, "handle");
    cr_expect_null(function);
    game_free(game);
}

static int32_t fail_on_zero(int32_t number)
{
    if (number == 0)
        modvm_fail(current->vm, "not zero");
    return number;
}

Test(embed_native, a_c_function_can_fail_its_script)
{
    Game *game = current = game_of_sample(&samples[SAMPLE_ERM], NULL);
    EXPECT_OK(game, modvm_bind(game->vm, "erm:FU(Outside)", (ModvmFunction)fail_on_zero, "i(i)"));
    EXPECT_REFUSAL(game, modvm_call(game->vm, game_routine(game, "erm:FU(Ask)"), NUMBERS(0, 0)), MODVM_FAILED,
                   "[host-error] not zero");
    EXPECT_TEXT(game_call(game, "erm:FU(Ask)", NUMBERS(1, 0)), "1001");
    game_free(game);
}

static ModvmFunction function_for(Game *game, const char *routine, const char *signature)
{
    ModvmFunction function;
    EXPECT_OK(game, modvm_function(game->vm, game_routine(game, routine), signature, &function));
    cr_assert_not_null(function);
    return function;
}

typedef int32_t (*OfTwo)(int32_t, int32_t);

Test(embed_native, a_routine_of_any_dialect_becomes_a_c_function)
{
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    EACH_SAMPLE(sample)
    {
        cr_expect_eq(((OfTwo)function_for(game, sample->add, "i(ii)"))(-50, 8), -42);
        cr_expect_eq(((double (*)(float, double))function_for(game, sample->add, "d(fd)"))(2.5F, 4.9), 6);
        EXPECT_TEXT(((const char *(*)(int32_t, int32_t))function_for(game, sample->add, "s(ii)"))(1, 2), "3");
        ((void (*)(int32_t))function_for(game, sample->spin, "v(i)"))(40);
        EXPECT_TEXT(game_get(game, sample->total), "7");
    }
    game_free(game);
}

Test(embed_native, such_a_function_takes_and_gives_text)
{
    Game *game = game_of(NULL, NULL, ARGUMENTS("a.qsps", "# shout\n$result = ucase($args[0]) + '!'\n---\n"));
    const char *(*shout)(const char *) =
        (const char *(*)(const char *))function_for(game, "qsp:shout", "s(s)");
    EXPECT_TEXT(shout(shout("ау")), "АУ!!");
    EXPECT_TEXT(shout(NULL), "!");
    game_free(game);
}

Test(embed_native, such_a_function_never_leaves_the_vm_paused)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of_sample(sample, NULL);
        OfTwo spin = (OfTwo)function_for(game, sample->spin, "i(ii)");
        modvm_set_fuel(game->vm, 100);
        cr_expect_eq(spin(1000000, 0), 0);
        EXPECT_HOLDS(game_reported(game), "[limit-fuel]");
        modvm_set_fuel(game->vm, 100000);
        EXPECT_TEXT(game_call(game, sample->add, NUMBERS(1, 2)), "3");
        game_free(game);
    }
}

Test(embed_native, one_script_s_function_can_be_bound_to_another_s_routine)
{
    Game *game = game_of(ARGUMENTS("bind", "wolf:Outside"), NULL, ALL_SAMPLES);
    EXPECT_OK(game,
              modvm_bind(game->vm, "wolf:Outside", function_for(game, "erm:FU(Add)", "i(ii)"), "i(ii)"));
    EXPECT_TEXT(game_call(game, "wolf:Ask", NUMBERS(20, 3)), "1023");
    game_free(game);
}

Test(embed_native, the_command_line_binds_a_library_s_function)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "a.erm", "ZVSE2\n!?PI;\n!!FU(Hypot):P5/12/?v1;\n!!IF:M^%V1^;\n");
    Outcome outcome = MODVM(&scratch, "run", "a.erm", "--bind", "erm:FU(Hypot)=libm.so.6:hypot:d(dd)");
    EXPECT_EXIT(outcome, 0);
    EXPECT_TEXT(outcome.out, "13\n");
    scratch_end(&scratch);
}

Test(embed_native, asking_again_takes_no_more_memory)
{
    const Sample *sample = &samples[SAMPLE_ERM];
    Game *game = game_of(ARGUMENTS("max-memory", "1M", "bind", sample->outside), NULL,
                         ARGUMENTS(sample->path, sample->text));
    ModvmHandle add = game_routine(game, sample->add);
    ModvmFunction first;
    ModvmFunction again;
    EXPECT_OK(game, modvm_function(game->vm, add, "i(ii)", &first));
    bool same = true;
    for (int i = 0; same && i < 20000; i++)
        same = modvm_function(game->vm, add, "i(ii)", &again) == MODVM_OK && again == first &&
               modvm_bind(game->vm, sample->outside, (ModvmFunction)subtract, "i(ii)") == MODVM_OK;
    cr_assert(same, "%s", game_reported(game));
    EXPECT_OK(game, modvm_function(game->vm, add, "d(ii)", &again));
    cr_expect_eq(((double (*)(int32_t, int32_t))again)(40, 2), 42);
    EXPECT_OK(game, modvm_function(game->vm, game_routine(game, sample->spin), "i(ii)", &again));
    cr_expect(again != first);
    game_free(game);
}

/* Variables, by name and by handle, and the lists of names. */
#include "tests/runtime/core/game.h"

Test(embed_variables, a_name_and_its_handle_are_one_variable)
{
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    EACH_SAMPLE(sample)
    {
        ModvmHandle total;
        ModvmValue value = modvm_integer(-7);
        EXPECT_OK(game, modvm_find_variable(game->vm, sample->total, &total));
        EXPECT_OK(game, modvm_write(game->vm, total, &value));
        EXPECT_TEXT(game_get(game, sample->total), "-7");
        game_set(game, sample->total, modvm_integer(100));
        game_call(game, sample->add, NUMBERS(20, 3));
        EXPECT_OK(game, modvm_read(game->vm, total, &value));
        EXPECT_TEXT(game_show(game, value), "123");
    }
    game_free(game);
}

Test(embed_variables, each_kind_of_name_keeps_its_value)
{
    static const char *const texts[] = {"erm:z1",          "erm:s^name^",  "qsp:$name",
                                        "qsp:$map['0;0']", "qsp:$list[3]", "wolf:S2"};
    static const char *const numbers[] = {"erm:v10000", "erm:i^gold^", "qsp:list[3]", "wolf:V1-0",
                                          "cob:total"};
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        EXPECT_TEXT(game_get(game, texts[i]), "\"\"");
        game_set(game, texts[i], modvm_text("Меч 剣 🗡"));
        EXPECT_TEXT(game_get(game, texts[i]), "\"Меч 剣 🗡\"");
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        game_set(game, numbers[i], modvm_integer(1234));
        EXPECT_TEXT(game_get(game, numbers[i]), "1234");
    }
    game_set(game, "erm:flag20", modvm_integer(-5));
    EXPECT_TEXT(game_get(game, "erm:flag20"), "1");
    game_free(game);
}

Test(embed_variables, a_value_takes_the_variable_s_type)
{
    static const char *const floats[][2] = {{"1.5", "1.5f"},    {" -.25 ", "-0.25f"}, {"3", "3f"},
                                            {"2.5e3", "2500f"}, {"1E-2", "0.01f"},    {"-inf", "-inff"}};
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    game_set(game, "erm:v1", modvm_text(" -12 "));
    EXPECT_TEXT(game_get(game, "erm:v1"), "-12");
    game_set(game, "erm:v1", (ModvmValue){.kind = MODVM_FLOAT, .real = -2.9F});
    EXPECT_TEXT(game_get(game, "erm:v1"), "-2");
    game_set(game, "qsp:$name", modvm_integer(42));
    EXPECT_TEXT(game_get(game, "qsp:$name"), "\"42\"");
    game_set(game, "qsp:$name", (ModvmValue){.kind = MODVM_TEXT, .text = "abcdef", .length = 3});
    EXPECT_TEXT(game_get(game, "qsp:$name"), "\"abc\"");
    game_set(game, "qsp:$name", modvm_text(NULL));
    EXPECT_TEXT(game_get(game, "qsp:$name"), "\"\"");
    for (size_t i = 0; i < COUNT_OF(floats); i++) {
        game_set(game, "erm:e1", modvm_text(floats[i][0]));
        EXPECT_TEXT(game_get(game, "erm:e1"), floats[i][1]);
    }
    game_free(game);
}

Test(embed_variables, a_value_that_does_not_fit_changes_nothing)
{
    static const char *const bad[][2] = {{"erm:v1", "ten"}, {"erm:v1", "2147483648"}, {"erm:v1", "1.5"},
                                         {"erm:v1", ""},    {"erm:e1", "1.2.3"},      {"erm:e1", "."},
                                         {"erm:e1", "1e"},  {"erm:e1", "0x10"},       {"erm:e1", "1,5"},
                                         {"erm:e1", ""}};
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    game_set(game, "erm:v1", modvm_integer(7));
    game_set(game, "erm:e1", modvm_integer(7));
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ModvmValue value = modvm_text(bad[i][1]);
        EXPECT_REFUSAL(game, modvm_set(game->vm, bad[i][0], &value), MODVM_MISUSE, bad[i][0]);
    }
    EXPECT_TEXT(game_get(game, "erm:v1"), "7");
    EXPECT_TEXT(game_get(game, "erm:e1"), "7f");
    game_free(game);
}

Test(embed_variables, a_failed_look_up_gives_a_handle_that_is_refused)
{
    Game *game = game_of_sample(&samples[SAMPLE_COB], NULL);
    ModvmHandle handle;
    ModvmValue value;
    EXPECT_OK(game, modvm_find_variable(game->vm, "cob:total", &handle));
    EXPECT_REFUSAL(game, modvm_find_variable(game->vm, "total", &handle), MODVM_NOT_FOUND,
                   "must start with its dialect");
    EXPECT_REFUSAL(game, modvm_find_variable(game->vm, "erm:v1", &handle), MODVM_NOT_FOUND, "none is loaded");
    EXPECT_REFUSAL(game, modvm_find_variable(game->vm, "cob:totl", &handle), MODVM_NOT_FOUND, "'total'");
    EXPECT_REFUSAL(game, modvm_read(game->vm, handle, &value), MODVM_MISUSE, "not a variable's handle");
    EXPECT_REFUSAL(game, modvm_write(game->vm, handle, &value), MODVM_MISUSE, "not a variable's handle");
    EXPECT_OK(game, modvm_find_routine(game->vm, "cob:Add", &handle));
    EXPECT_REFUSAL(game, modvm_find_routine(game->vm, "cob:Missing", &handle), MODVM_NOT_FOUND, "Missing");
    EXPECT_REFUSAL(game, modvm_call(game->vm, handle, NULL, 0), MODVM_MISUSE, "not a routine's handle");
    game_free(game);
}

Test(embed_variables, looking_a_name_up_again_costs_no_memory)
{
    Game *game = game_of(ARGUMENTS("max-memory", "1M"), NULL, ALL_SAMPLES);
    ModvmHandle first = 0;
    ModvmHandle variable = 0;
    ModvmHandle routine;
    ModvmValue value;
    ModvmStatus status = modvm_find_variable(game->vm, "qsp:$map['key']", &first);
    for (int i = 0; i < 50000 && status == MODVM_OK; i++)
        status = modvm_find_variable(game->vm, "qsp:$map['key']", &variable) |
                 modvm_find_routine(game->vm, samples[i % SAMPLE_COUNT].add, &routine) |
                 modvm_get(game->vm, samples[i % SAMPLE_COUNT].total, &value);
    EXPECT_OK(game, status);
    cr_expect_eq(variable, first);
    game_free(game);
}

Test(embed_variables, text_crosses_in_the_scripts_encoding)
{
    Game *game = game_of(ARGUMENTS("encoding", "CP1251"), NULL,
                         ARGUMENTS("a.erm", "ZVSE2\n!?PI;\n!!SN:Kz1/?v1;\n!!VRz2:S^\xCC\xE5\xF7^;\n"));
    game_set(game, "erm:z1", modvm_text("Щит"));
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_TEXT(game_get(game, "erm:v1"), "3");
    EXPECT_TEXT(game_get(game, "erm:z2"), "\"Меч\"");
    ModvmValue foreign = modvm_text("剣");
    EXPECT_REFUSAL(game, modvm_set(game->vm, "erm:z1", &foreign), MODVM_MISUSE, "CP1251");
    EXPECT_TEXT(game_get(game, "erm:z1"), "\"Щит\"");
    game_free(game);
}

static void add_name(void *user, const char *name)
{
    Game *game = user;
    buffer_format(game->heap, &game->printed, "<%s>", name);
}

static const char *list(Game *game, int32_t what)
{
    EXPECT_OK(game, modvm_list(game->vm, what, add_name, game));
    return game_printed(game);
}

Test(embed_variables, the_lists_give_names_that_can_be_looked_up)
{
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    EXPECT_TEXT(list(game, MODVM_LIST_PIECES), "<cob:base><cob:turret>");
    EXPECT_HOLDS(list(game, MODVM_LIST_DECLARED), "<cob:total>");
    EXPECT_HOLDS(list(game, MODVM_LIST_DECLARED), "<qsp:TOTAL>");
    EXPECT_LACKS(list(game, MODVM_LIST_DECLARED), " ");
    EXPECT_LACKS(list(game, MODVM_LIST_VARIABLES), "<cob:total>");
    EACH_SAMPLE(sample)
    {
        EXPECT_HOLDS(list(game, MODVM_LIST_ROUTINES), slice_format(game->heap, "<%s>", sample->add).bytes);
        game_set(game, sample->total, modvm_integer(1));
    }
    const char *held = list(game, MODVM_LIST_VARIABLES);
    for (const char *const *name = ARGUMENTS("<erm:v1>", "<qsp:TOTAL>", "<wolf:V0", "<cob:total>"); *name;
         name++)
        EXPECT_HOLDS(held, *name);
    EXPECT_REFUSAL(game, modvm_list(game->vm, 9, add_name, game), MODVM_MISUSE, "no list 9");
    game_free(game);
}

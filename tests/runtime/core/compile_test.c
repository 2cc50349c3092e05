/* Compiling, settings, the file callback and linking. */
#include "tests/runtime/core/game.h"

Test(embed_compile, the_library_is_of_the_header_s_version)
{
    EXPECT_TEXT(modvm_version(), MODVM_VERSION);
}

Test(embed_compile, a_null_host_and_null_objects_are_fine)
{
    ModvmModule *module;
    ModvmProgram *program;
    ModvmVm *vm;
    ModvmValue value;
    const char text[] = "# start\nx = 6 * 7\n*pl x\nmsg 'hello'\n---\n";
    cr_assert_eq(modvm_compile(NULL, &(ModvmScript){"a.qsps", text, strlen(text)}, 1, &module), MODVM_OK);
    cr_assert_eq(modvm_link(NULL, &module, 1, &program), MODVM_OK);
    modvm_module_free(module);
    cr_assert_eq(modvm_vm_new(NULL, program, &vm), MODVM_OK);
    cr_expect_eq(modvm_start(vm), MODVM_OK);
    cr_expect_eq(modvm_request(vm, "finish", NULL), MODVM_OK);
    cr_expect_eq(modvm_get(vm, "qsp:x", &value), MODVM_OK);
    cr_expect_eq(value.integer, 42);
    cr_expect_eq(modvm_get(vm, "x", &value), MODVM_NOT_FOUND);
    cr_expect_eq(value.kind, MODVM_NOTHING);
    modvm_vm_free(vm);
    modvm_program_free(program);
    modvm_vm_free(NULL);
    modvm_program_free(NULL);
    modvm_module_free(NULL);
}

static void check_diagnostic(void *user, const ModvmDiagnostic *diagnostic)
{
    Game *game = user;
    if (diagnostic->severity != MODVM_ERROR || game->count++)
        return;
    EXPECT_TEXT(diagnostic->file, "bad.bos");
    EXPECT_TEXT(diagnostic->part, "");
    EXPECT_TEXT(diagnostic->line_text, "/* щит */ F() { shots = 1; }");
    EXPECT_HOLDS(diagnostic->message, "shots");
    EXPECT_HOLDS(diagnostic->code, "cob-");
    cr_expect_eq(diagnostic->line, 2);
    cr_expect_eq(diagnostic->column, 17, "a column counts characters, and is %u", diagnostic->column);
}

Test(embed_compile, every_fault_comes_as_data)
{
    Game *game = game_new(NULL);
    game->host.report = check_diagnostic;
    EXPECT_STATUS(
        game, game_compile(game, ARGUMENTS("bad.bos", "\n/* щит */ F() { shots = 1; }\nG() { aims = 1; }\n")),
        MODVM_FAILED);
    cr_expect_null(game->module);
    cr_expect_eq(game->count, 2);
    game_free(game);
}

Test(embed_compile, a_fault_that_the_engine_meets_late_is_a_trap_unless_strict)
{
    const char *const *files = ARGUMENTS("a.qsps", "# start\nx = 1\ny = (2 +\n---\n");
    Game *game = game_of(NULL, NULL, files);
    EXPECT_REFUSAL(game, modvm_start(game->vm), MODVM_FAILED, "a.qsps:3:");
    EXPECT_TEXT(game_get(game, "qsp:x"), "1");
    game_add_setting(game, "strict", "");
    EXPECT_REFUSAL(game, game_compile(game, files), MODVM_FAILED, "a.qsps:3:");
    game_free(game);
}

Test(embed_compile, misuse_is_named)
{
    Game *game = game_new(NULL);
    EXPECT_REFUSAL(game, modvm_compile(&game->host, NULL, 0, &game->module), MODVM_MISUSE, "no scripts");
    EXPECT_REFUSAL(game, modvm_compile(&game->host, &(ModvmScript){NULL, "", 0}, 1, &game->module),
                   MODVM_MISUSE, "needs a path");
    EXPECT_REFUSAL(game, game_compile(game, ARGUMENTS("notes.doc", "x")), MODVM_MISUSE, "'dialect'");
    EXPECT_REFUSAL(game, modvm_link(&game->host, NULL, 0, &game->program), MODVM_MISUSE, "no module");
    EXPECT_REFUSAL(game, modvm_link(&game->host, &game->module, 1, &game->program), MODVM_MISUSE,
                   "no module");
    game_add_setting(game, "dialect", "cob");
    EXPECT_OK(game, game_compile(game, ARGUMENTS("notes.doc", "F() { }")));
    game_free(game);
}

Test(embed_compile, a_bad_setting_is_refused)
{
    static const char *const bad[][3] = {{"fule", "5", "no setting 'fule'"},
                                         {"fuel", "lots", "not 'lots'"},
                                         {"fuel", "", "not ''"},
                                         {"max-memory", "0", "number of bytes"},
                                         {"max-memory", "99999999999G", "number of bytes"},
                                         {"encoding", "klingon", "iconv"},
                                         {"link", "v1=gold", "qualified"},
                                         {"seed", NULL, "null"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        Game *game = game_new(NULL);
        game_add_setting(game, bad[i][0], bad[i][1]);
        EXPECT_REFUSAL(game, game_compile(game, ARGUMENTS("a.bos", "F() { }")), MODVM_MISUSE, bad[i][2]);
        game_free(game);
    }
}

static ModvmStatus read_from_archive(void *user, const char *path, ModvmFile *file)
{
    const Game *game = user;
    char text[64] = "#include \"armour.h\"\nF() { return ARMOUR; }\n";
    if (strcmp(path, "units/armour.h") == 0 && game->status != MODVM_OK)
        return game->status;
    if (strcmp(path, "units/armour.h") == 0)
        snprintf(text, sizeof text, "#define ARMOUR 12\n");
    else if (strcmp(path, "units/tank.bos") != 0)
        return MODVM_NOT_FOUND;
    ModvmStatus status = modvm_file_provide(file, NULL, text, strlen(text));
    /* The library must have made its copy. */
    memset(text, '?', sizeof text);
    return status;
}

static ModvmStatus compile_tank(Game *game)
{
    return modvm_compile(&game->host, &(ModvmScript){.path = "units/tank.bos"}, 1, &game->module);
}

Test(embed_compile, files_come_through_the_callback)
{
    Game *game = game_new(NULL);
    EXPECT_REFUSAL(game, compile_tank(game), MODVM_NOT_FOUND, "[file-missing]");
    game->host.read_file = read_from_archive;
    EXPECT_OK(game, compile_tank(game));
    EXPECT_OK(game, modvm_link(&game->host, &game->module, 1, &game->program));
    EXPECT_OK(game, modvm_vm_new(&game->host, game->program, &game->vm));
    EXPECT_TEXT(game_call(game, "cob:F", NULL, 0), "12");
    game_free(game);
}

Test(embed_compile, each_refusal_of_a_file_has_its_own_code)
{
    static const char *const codes[] = {[MODVM_FAILED] = "[file-unreadable]",
                                        [MODVM_NOT_FOUND] = "armour.h",
                                        [MODVM_MISUSE] = "[file-refused]",
                                        [MODVM_NO_MEMORY] = "[limit-file-size]"};
    Game *game = game_new(NULL);
    game->host.read_file = read_from_archive;
    for (game->status = MODVM_FAILED; game->status <= MODVM_NO_MEMORY; game->status++)
        EXPECT_REFUSAL(game, compile_tank(game), MODVM_FAILED, codes[game->status]);
    game_add_setting(game, "max-file-size", "10");
    EXPECT_REFUSAL(game, compile_tank(game), MODVM_FAILED, "[limit-file-size]");
    game_free(game);
}

static ModvmStatus name_dialect(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    Game *game = user;
    (void)vm;
    buffer_format(game->heap, &game->printed, "%s ", command->dialect);
    return MODVM_OK;
}

Test(embed_compile, modules_compiled_apart_link_and_start_in_order)
{
    Game *game = game_new(NULL);
    ModvmModule *modules[2];
    EXPECT_OK(game, game_compile(game, ARGUMENTS("a.qsps", "# start\nmsg 'first'\n---\n")));
    modules[0] = game->module;
    game->module = NULL;
    EXPECT_OK(game, game_compile(game, ARGUMENTS("b.erm", "ZVSE2\n!?PI;\n!!HE5:E100;\n")));
    modules[1] = game->module;
    EXPECT_OK(game, modvm_link(&game->host, modules, 2, &game->program));
    modvm_module_free(modules[0]);
    game->host.command = name_dialect;
    EXPECT_OK(game, modvm_vm_new(&game->host, game->program, &game->vm));
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_TEXT(game_printed(game), "qsp erm ");
    game_free(game);
}

Test(embed_compile, an_engine_is_fixed_when_compiling)
{
    Game *game = game_new(ARGUMENTS("engine", "ta"));
    EXPECT_OK(game, game_compile(game, ARGUMENTS("a.bos", "F() { }")));
    game_add_setting(game, "engine", "spring");
    EXPECT_REFUSAL(game, modvm_link(&game->host, &game->module, 1, &game->program), MODVM_MISUSE,
                   "compiled for the engine 'ta'");
    game_free(game);
}

Test(embed_compile, a_vm_copies_its_host_and_settings)
{
    Game *game = game_of(NULL, NULL, ARGUMENTS("a.qsps", "# one\nx = 1\n---\n# two\nx = 2\n---\n"));
    char name[] = "two";
    ModvmHost host = {.settings = &(ModvmSetting){"start", name}, .setting_count = 1};
    modvm_vm_free(game->vm);
    EXPECT_OK(game, modvm_vm_new(&host, game->program, &game->vm));
    memset(name, '?', sizeof name);
    memset(&host, '?', sizeof host);
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_TEXT(game_get(game, "qsp:x"), "2");
    game_free(game);
}

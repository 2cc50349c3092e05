/* modvm_load(): a host loads a mod as the command does. */
#include "tests/runtime/cli/fixture.h"
#include "tests/runtime/core/game.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

FIXTURE_SUITE(loading);

static ModvmStatus load(Game *game, const char *path)
{
    cr_assert_eq(chdir(fixture.folder), 0);
    ModvmStatus status = modvm_load(&game->host, &path, 1, &game->program);
    return status == MODVM_OK ? modvm_vm_new(&game->host, game->program, &game->vm) : status;
}

static void start(Game *game, const char *path)
{
    EXPECT_OK(game, load(game, path));
    EXPECT_OK(game, modvm_start(game->vm));
}

static void put_mod(void)
{
    put("mod/modvm.yaml", "define: BONUS=5\ninclude: headers\nworld: world.yaml\nstart: second\n"
                          "link: [cob:gold=qsp:gold]\n");
    put("mod/world.yaml", "erm: {map: {size: 72}}\n");
    put("mod/headers/base.h", "#define BASE 30\n");
    put("mod/unit.bos", "#include \"base.h\"\nstatic-var gold;\nCreate() { gold = BASE + BONUS; }\n");
    put("mod/game.qsps", "# first\n--\n# second\n$place = $curloc\n--\n");
    put("mod/forge.erm", "ZVSE\n!#UN:X?v2/?v3;\n");
}

Test(loading, a_folder_comes_with_its_settings_and_its_world)
{
    put_mod();
    Game *game = game_new(NULL);
    start(game, "mod/");
    EXPECT_TEXT(game_get(game, "qsp:gold"), "35");
    EXPECT_TEXT(game_get(game, "qsp:$place"), "\"second\"");
    EXPECT_TEXT(game_get(game, "erm:v2"), "72");
    game_free(game);
}

Test(loading, the_host_wins_over_the_mod)
{
    put_mod();
    Game *game = game_new(ARGUMENTS("start", "first"));
    start(game, "mod");
    EXPECT_TEXT(game_get(game, "qsp:$place"), "\"\"");
    game_free(game);
}

Test(loading, a_library_is_loaded_from_a_setting_or_from_the_mod)
{
    put("mod/lib/twice.erm", "ZVSE2\n!?FU(Twice);\n!!VRv1:Sx1 *2;\n");
    put("mod/s/main.erm", "ZVSE2\n!#FU(Twice):P21;\n");
    for (int from_mod = 0; from_mod < 2; from_mod++) {
        if (from_mod)
            put("mod/modvm.yaml", "lib: lib\n");
        Game *game = game_new(from_mod ? NULL : ARGUMENTS("lib", "mod/lib"));
        start(game, "mod/s");
        EXPECT_TEXT(game_get(game, "erm:v1"), "42");
        game_free(game);
    }
}

Test(loading, a_vm_reads_within_the_mod_even_after_a_snapshot)
{
    put("mod/game.qsps", "# start\n--\n");
    put("mod/more.qsps", "# more\nx = 3\n--\n");
    put("mod/.hidden.qsps", "# classified\n--\n");
    Game *game = game_new(NULL);
    start(game, "mod/game.qsps");
    game_relay(game);
    EXPECT_OK(game, modvm_request(game->vm, "exec", "inclib 'MORE.qsps' & gs 'more'"));
    EXPECT_TEXT(game_get(game, "qsp:x"), "3");
    EXPECT_REFUSAL(game, modvm_request(game->vm, "exec", "inclib '.hidden.qsps'"), MODVM_FAILED,
                   "[file-refused]");
    game_free(game);
}

static ModvmStatus give_unsaved(void *user, const char *path, ModvmFile *file)
{
    (void)user;
    const char *text = "#define BASE 100\n";
    return strcmp(path, "mod/headers/base.h") == 0 ? modvm_file_provide(file, NULL, text, strlen(text))
                                                   : MODVM_NOT_FOUND;
}

Test(loading, the_hosts_files_come_before_the_disks)
{
    put_mod();
    Game *game = game_new(NULL);
    game->host.read_file = give_unsaved;
    start(game, "mod");
    EXPECT_TEXT(game_get(game, "cob:gold"), "105");
    game_free(game);
}

Test(loading, each_failure_is_reported_with_its_place)
{
    put("two/a.bos", "Get() { return 1; }\n");
    put("two/b.bos", "Get() { return 2; }\n");
    put("bad/a.bos", "Get() { return unknown; }\n");
    put("odd/a.bos", "Get() { return 1; }\n");
    put("odd/modvm.yml", "engine: ta\nfuel: 0\n");
    Game *game = game_new(NULL);
    EXPECT_REFUSAL(game, load(game, "missing"), MODVM_NOT_FOUND, "[file-missing]");
    EXPECT_REFUSAL(game, load(game, "two"), MODVM_NOT_FOUND, "[several-programs]");
    EXPECT_REFUSAL(game, load(game, "bad"), MODVM_FAILED, "bad/a.bos:1:16:");
    EXPECT_REFUSAL(game, load(game, "odd"), MODVM_FAILED, "odd/modvm.yml:2:1:");
    EXPECT_REFUSAL(game, load(game, NULL), MODVM_MISUSE, "no path");
    game_add_setting(game, "lib", "gone");
    EXPECT_REFUSAL(game, load(game, "two/a.bos"), MODVM_NOT_FOUND, "'lib'");
    cr_expect_null(game->program);
    game_free(game);
}

Test(loading, a_warning_can_be_silenced)
{
    put("a.bos", "Get() { var n; return n; }\n");
    Game *loud = game_new(NULL);
    EXPECT_OK(loud, load(loud, "a.bos"));
    const char *code = strchr(game_reported(loud), '[');
    cr_assert_not_null(code);
    Game *quiet = game_new(ARGUMENTS("silence", FORMAT("%.*s", (int)strcspn(code + 1, "]"), code + 1)));
    EXPECT_OK(quiet, load(quiet, "a.bos"));
    EXPECT_TEXT(game_reported(quiet), "");
    game_free(loud);
    game_free(quiet);
}

typedef struct Budget {
    uint64_t countdown; /* to the allocation that fails */
    size_t held;
} Budget;

static void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    Budget *budget = user;
    if (new_size > old_size && --budget->countdown == 0)
        return NULL;
    budget->held += new_size - old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static uint32_t count_open_files(void)
{
    uint32_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    cr_assert_not_null(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

Test(loading, running_out_of_memory_leaves_nothing_behind)
{
    put_mod();
    cr_assert_eq(chdir(fixture.folder), 0);
    uint32_t open_files = count_open_files();
    ModvmStatus status = MODVM_NO_MEMORY;
    for (uint64_t failing = 1; status == MODVM_NO_MEMORY; failing += 1 + failing / 200) {
        Budget budget = {failing, 0};
        ModvmProgram *program;
        status =
            modvm_load(&(ModvmHost){.user = &budget, .allocate = allocate}, ARGUMENTS("mod"), 1, &program);
        modvm_program_free(program);
        cr_assert_eq(budget.held, 0, "after allocation %llu failed", (unsigned long long)failing);
    }
    cr_expect_eq(status, MODVM_OK);
    cr_expect_eq(count_open_files(), open_files);
}

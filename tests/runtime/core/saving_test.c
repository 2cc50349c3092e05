/* Module files, snapshots and stores. */
#include "ir/base/map.h"
#include "runtime/tools.h"
#include "tests/runtime/core/game.h"

enum {
    VERSION_OFFSET = 8,
    HEADER_SIZE = 20,
    CHECKSUM_SIZE = 8
};

static ModvmScript saved_module(Game *game)
{
    Kept kept = {.heap = game->heap};
    EXPECT_OK(game, modvm_module_save(&game->host, game->module, keep_bytes, &kept));
    return kept.file;
}

Test(embed_saving, a_saved_module_runs_as_its_scripts_do)
{
    Game *source = game_of(NULL, NULL, ALL_SAMPLES);
    Game *game = game_new(NULL);
    ModvmScript file = saved_module(source);
    EXPECT_OK(game, modvm_module_load(&game->host, &file, &game->module));
    cr_expect_eq(saved_module(game).size, file.size);
    game_free(source);
    EXPECT_OK(game, modvm_link(&game->host, &game->module, 1, &game->program));
    EXPECT_OK(game, modvm_vm_new(&game->host, game->program, &game->vm));
    EACH_SAMPLE(sample)
    EXPECT_TEXT(game_call(game, sample->add, NUMBERS(40, 2)), "42");
    game_free(game);
}

static ModvmStatus refuse_bytes(void *user, const void *bytes, size_t size)
{
    (void)user;
    (void)bytes;
    (void)size;
    return MODVM_NOT_FOUND;
}

Test(embed_saving, a_sink_s_status_comes_back)
{
    Game *game = game_of_sample(&samples[SAMPLE_COB], NULL);
    EXPECT_STATUS(game, modvm_module_save(&game->host, game->module, refuse_bytes, NULL), MODVM_NOT_FOUND);
    EXPECT_STATUS(game, modvm_snapshot_save(game->vm, refuse_bytes, NULL), MODVM_NOT_FOUND);
    EXPECT_STATUS(game, modvm_store_export(game->vm, refuse_bytes, NULL), MODVM_NOT_FOUND);
    game_free(game);
}

/* Each opens a file and uses what it gives. */
typedef ModvmStatus (*Opener)(Game *game, ModvmScript file);

static void exercise(ModvmVm *vm)
{
    modvm_set_fuel(vm, 20000);
    if (modvm_resume(vm) != MODVM_OK)
        modvm_cancel(vm);
    EACH_SAMPLE(sample)
    {
        ModvmHandle routine;
        modvm_set_fuel(vm, 2000);
        if (modvm_find_routine(vm, sample->ask, &routine) == MODVM_OK &&
            modvm_call(vm, routine, NUMBERS(1, 2)) != MODVM_OK)
            modvm_cancel(vm);
    }
    modvm_advance(vm, 5);
    modvm_snapshot_save(vm, refuse_bytes, NULL);
    modvm_store_export(vm, refuse_bytes, NULL);
    modvm_vm_free(vm);
}

static ModvmStatus report_listing(void *user, const void *bytes, size_t size)
{
    Game *game = user;
    buffer_append(game->heap, &game->reported, (Slice){bytes, size});
    return MODVM_OK;
}

/* A routine is verified when it is first needed, and a listing needs them all. */
static ModvmStatus open_module(Game *game, ModvmScript file)
{
    ModvmModule *module;
    ModvmProgram *program = NULL;
    ModvmVm *vm;
    ModvmStatus status = modvm_module_load(&game->host, &file, &module);
    cr_expect_eq(module != NULL, status == MODVM_OK);
    if (module && modvm_link(&game->host, &module, 1, &program) == MODVM_OK &&
        modvm_vm_new(&game->host, program, &vm) == MODVM_OK) {
        modvm_set_fuel(vm, 2000);
        modvm_start(vm);
        exercise(vm);
        status = tools_dump(program, report_listing, game);
    }
    modvm_program_free(program);
    modvm_module_free(module);
    return status;
}

static ModvmStatus open_snapshot(Game *game, ModvmScript file)
{
    ModvmVm *vm;
    ModvmStatus status = modvm_snapshot_load(&game->host, game->program, &file, &vm);
    cr_expect_eq(vm != NULL, status == MODVM_OK);
    if (vm)
        exercise(vm);
    return status;
}

static void expect_damage_refused(Game *game, ModvmScript file, Opener open)
{
    char *bytes = (char *)file.bytes;
    for (size_t size = 0; size < file.size; size += 1 + size / 16)
        EXPECT_REFUSAL(game, open(game, (ModvmScript){"cut", bytes, size}), MODVM_FAILED, "cut short");
    EXPECT_REFUSAL(game, open(game, (ModvmScript){"long", bytes, file.size + 1}), MODVM_FAILED, "damaged");
    for (size_t at = 0; at < file.size; at += 1 + at / 16) {
        const char *words = at < VERSION_OFFSET       ? "is not a modvm"
                            : at < VERSION_OFFSET + 4 ? "format version"
                            : at < HEADER_SIZE        ? "kept:"
                                                      : "checksum";
        bytes[at] ^= 2;
        EXPECT_REFUSAL(game, open(game, file), MODVM_FAILED, words);
        bytes[at] ^= 2;
    }
    EXPECT_OK(game, open(game, file));
}

Test(embed_saving, a_truncated_altered_or_wrong_version_file_is_refused)
{
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    expect_damage_refused(game, saved_module(game), open_module);
    expect_damage_refused(game, game_snapshot(game), open_snapshot);
    EXPECT_REFUSAL(game, open_module(game, game_snapshot(game)), MODVM_FAILED,
                   "[bad-module] this is not a modvm module");
    EXPECT_REFUSAL(game, open_snapshot(game, saved_module(game)), MODVM_FAILED,
                   "[bad-snapshot] this is not a modvm snapshot");
    game_free(game);
}

/* A checksum is no defence, since anyone can work it out again. Returns how many files were refused. */
static size_t try_alterations(Game *game, ModvmScript file, size_t first, size_t step, Opener open)
{
    uint8_t *bytes = (uint8_t *)file.bytes;
    size_t end = file.size - CHECKSUM_SIZE;
    size_t refused = 0;
    for (size_t at = first; at < end; at += step) {
        const uint8_t original = bytes[at];
        const uint8_t others[] = {original + 1, original - 1, original ? 0 : 0x7F};
        for (size_t i = 0; i < COUNT_OF(others); i++) {
            bytes[at] = others[i];
            uint64_t checksum = hash_bytes(bytes, end);
            for (size_t byte = 0; byte < CHECKSUM_SIZE; byte++)
                bytes[end + byte] = (uint8_t)(checksum >> 8 * byte);
            ModvmStatus status = open(game, file);
            const char *reported = buffer_finish(game->heap, &game->reported).bytes;
            cr_expect(status == MODVM_OK || (strstr(reported, "error") && !strstr(reported, "checksum")),
                      "byte %zu: status %d: %s", at, status, reported);
            game->reported.count = 0;
            refused += status != MODVM_OK;
        }
        bytes[at] = original;
    }
    return refused;
}

Test(embed_saving, a_module_with_a_right_checksum_is_still_verified)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of(ARGUMENTS("max-memory", "16M", "max-compile-memory", "16M"), NULL,
                             ARGUMENTS(sample->path, sample->text));
        ModvmScript file = saved_module(game);
        cr_expect_gt(try_alterations(game, file, HEADER_SIZE, 1 + file.size / 500, open_module), 50);
        game_free(game);
    }
}

Test(embed_saving, a_snapshot_with_a_right_checksum_is_still_verified)
{
    enum {
        STATE_SIZE = 300 /* the VM follows the program's IR */
    };
    EACH_SAMPLE(sample)
    {
        Game *game =
            game_new(ARGUMENTS("max-memory", "16M", "max-compile-memory", "16M", "engine", "spring"));
        game_add_setting(game, "link",
                         slice_format(game->heap, "%s=%s", sample->outside, sample->spin).bytes);
        game_load(game, ARGUMENTS(sample->path, sample->text));
        EXPECT_OK(game, modvm_start(game->vm));
        modvm_set_fuel(game->vm, 200);
        EXPECT_STATUS(game, modvm_call(game->vm, game_routine(game, sample->ask), NUMBERS(500, 0)),
                      MODVM_OUT_OF_FUEL);
        ModvmScript file = game_snapshot(game);
        cr_expect_gt(try_alterations(game, file, file.size - STATE_SIZE, 1, open_snapshot), 50);
        cr_expect_gt(try_alterations(game, file, HEADER_SIZE, 1 + file.size / 100, open_snapshot), 10);
        game_free(game);
    }
}

#define WANDERER \
    "static-var path;\nCreate() { while (1) { path = path * 31 + rand(1, STRIDE); sleep 70; } }\n"

static Game *wanderer(const char *const *settings)
{
    return game_of(settings, NULL, ARGUMENTS("a.bos", WANDERER));
}

Test(embed_saving, a_snapshot_holds_sleeping_tasks_and_the_random_generator)
{
    Game *unbroken = wanderer(ARGUMENTS("define", "STRIDE=1000", "seed", "5"));
    Game *game = wanderer(ARGUMENTS("define", "STRIDE=1000", "seed", "6", "optimise", "0"));
    EXPECT_OK(unbroken, modvm_start(unbroken->vm));
    EXPECT_OK(unbroken, modvm_advance(unbroken->vm, 11));
    ModvmScript file = game_snapshot(unbroken);
    const char *then = game_get(unbroken, "cob:path");
    modvm_vm_free(game->vm);
    EXPECT_OK(game, modvm_snapshot_load(&game->host, game->program, &file, &game->vm));
    game_relay(game);
    EXPECT_OK(unbroken, modvm_advance(unbroken->vm, 20));
    EXPECT_OK(game, modvm_advance(game->vm, 20));
    EXPECT_TEXT(game_get(game, "cob:path"), game_get(unbroken, "cob:path"));
    cr_expect(strcmp(game_get(game, "cob:path"), then) != 0);
    game_free(game);
    game_free(unbroken);
}

Test(embed_saving, a_restored_event_keeps_its_engine_s_limit_on_commands)
{
    Game *game =
        game_of(ARGUMENTS("fuel", "20M"), NULL, ARGUMENTS("a.wolf", "■ループ開始\n◇ループここまで◇◇\n"));
    EXPECT_OK(game, modvm_start(game->vm));
    modvm_set_fuel(game->vm, 1000);
    EXPECT_STATUS(game, modvm_advance(game->vm, 1), MODVM_OUT_OF_FUEL);
    game_relay(game);
    EXPECT_REFUSAL(game, modvm_resume(game->vm), MODVM_FAILED, "[wolf-runaway]");
    game_free(game);
}

Test(embed_saving, a_snapshot_of_other_scripts_is_refused)
{
    Game *source = wanderer(ARGUMENTS("define", "STRIDE=1000"));
    Game *others[] = {
        wanderer(ARGUMENTS("define", "STRIDE=2")),
        wanderer(ARGUMENTS("define", "STRIDE=1000", "engine", "spring")),
        game_of(ARGUMENTS("define", "STRIDE=1000"), NULL, ARGUMENTS("a.bos", WANDERER "F() { }\n"))};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        EXPECT_REFUSAL(others[i], open_snapshot(others[i], game_snapshot(source)), MODVM_FAILED,
                       "other scripts");
        game_free(others[i]);
    }
    game_free(source);
}

Test(embed_saving, what_was_saved_is_not_held_to_the_size_of_a_script)
{
    Game *game = game_of(ARGUMENTS("max-file-size", "100"), NULL,
                         ARGUMENTS("a.qsps", "# start\nloop while x < 99 step x += 1: list[x] = x\n---\n"));
    EXPECT_OK(game, modvm_start(game->vm));
    game_relay(game);
    ModvmScript store = game_store(game);
    EXPECT_OK(game, modvm_store_import(game->vm, &store));
    EXPECT_TEXT(game_get(game, "qsp:list[98]"), "98");
    game_free(game);
}

static ModvmStatus import_text(Game *game, const char *text)
{
    return modvm_store_import(game->vm, &(ModvmScript){"store.json", text, strlen(text)});
}

#define STORE_OF(variables) "{\"format\": \"modvm store\", \"version\": 1, \"variables\": {" variables "}}"

Test(embed_saving, a_store_carries_every_kind_of_variable)
{
    static const char *const pairs[][2] = {{"erm:v7", "-7"},
                                           {"erm:flag3", "1"},
                                           {"erm:z2", "щит \"1\"\n"},
                                           {"erm:i^gold^", "5"},
                                           {"qsp:$map['a''b']", "<b>"},
                                           {"qsp:list[2]", "9"},
                                           {"qsp:%pair", "[1,'two']"},
                                           {"wolf:V1-3", "4"},
                                           {"wolf:S1", "剣"},
                                           {"cob:total", "-2147483648"}};
    Game *source = game_of(NULL, NULL, ALL_SAMPLES);
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        game_set(source, pairs[i][0], modvm_text(pairs[i][1]));
    ModvmScript store = game_store(source);
    EXPECT_OK(game, modvm_store_import(game->vm, &store));
    EXPECT_TEXT(game_reported(game), "");
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        EXPECT_TEXT(game_get(game, pairs[i][0]), game_get(source, pairs[i][0]));
    EXPECT_TEXT(game_store(game).bytes, store.bytes);
    game_free(game);
    game_free(source);
}

Test(embed_saving, importing_replaces_all_the_variables)
{
    Game *game = game_of(NULL, NULL, ALL_SAMPLES);
    ModvmScript empty = game_store(game);
    for (const char *const *name =
             ARGUMENTS("erm:v7", "erm:s^name^", "qsp:bag['sword']", "qsp:list[9]", "wolf:S1", "cob:total");
         *name; name++)
        game_set(game, *name, modvm_integer(5));
    game_set(game, "qsp:%pair", modvm_text("[1,2]"));
    EXPECT_OK(game, modvm_store_import(game->vm, &empty));
    EXPECT_TEXT(game_store(game).bytes, empty.bytes);
    game_free(game);
}

Test(embed_saving, a_store_survives_a_patch)
{
    Game *game = game_of(NULL, NULL, ARGUMENTS("a.bos", "static-var added, shots, aims;\n"));
    EXPECT_OK(game,
              import_text(game, "\xEF\xBB\xBF" STORE_OF(
                                    "\"cob:gone\": 1,\r\n \"erm:v1\": 3, \"cob:shots\": 12") "\r\n\x1A"));
    const char *reported = game_reported(game);
    EXPECT_HOLDS(reported, "warning [store-unknown-name] the store's cob:gone is left out");
    EXPECT_HOLDS(reported, "erm:v1 is left out");
    EXPECT_TEXT(game_get(game, "cob:shots"), "12");
    game_free(game);
}

Test(embed_saving, a_store_that_an_editor_saved_as_utf16_is_read)
{
    Game *game = game_of_sample(&samples[SAMPLE_COB], NULL);
    Buffer wide = {0};
    buffer_append(game->heap, &wide, SLICE("\xFF\xFE"));
    for (const char *letter = STORE_OF("\"cob:total\": 8"); *letter; letter++)
        buffer_append(game->heap, &wide, (Slice){(const char[]){*letter, 0}, 2});
    EXPECT_OK(game, modvm_store_import(game->vm, &(ModvmScript){"wide.json", wide.items, wide.count}));
    EXPECT_TEXT(game_get(game, "cob:total"), "8");
    game_free(game);
}

Test(embed_saving, a_bad_store_changes_nothing)
{
    static const char *const bad[][2] = {
        {"", "not valid JSON"},
        {"{\"format\": \"modvm store\", \"version\": 1,", "line 1"},
        {"[]", "not a store"},
        {"{\"format\": \"modvm store\", \"version\": 3, \"variables\": {}}", "format version 3"},
        {STORE_OF("\"cob:total\": 1, \"cob:total\": 2"), "duplicate"},
        {STORE_OF("\"cob:total\": 4294967296"), "32-bit"},
        {STORE_OF("\"cob:total\": [1]"), "cob:total"}};
    Game *game = game_of_sample(&samples[SAMPLE_COB], NULL);
    game_set(game, "cob:total", modvm_integer(5));
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        EXPECT_REFUSAL(game, import_text(game, bad[i][0]), MODVM_FAILED, bad[i][1]);
    EXPECT_TEXT(game_get(game, "cob:total"), "5");
    game_free(game);
}

Test(embed_saving, a_number_that_does_not_fit_refuses_the_store)
{
    const char *const cases[][3] = {{"erm:v1", "1e30", NULL},    {"erm:v1", "1.5", NULL},
                                    {"erm:v1", "\"n/a\"", NULL}, {"erm:e1", "1e39", NULL},
                                    {"erm:e1", "\"n/a\"", NULL}, {"erm:v1", "-16777217.0", "-16777217"},
                                    {"erm:e1", "-2.5", "-2.5f"}, {"erm:z1", "1.5", "\"1.5\""}};
    Game *game = game_of(NULL, NULL, ARGUMENTS("a.erm", "ZVSE2\n"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Slice store = slice_format(
            game->heap, "{\"format\": \"modvm store\", \"version\": 1, \"variables\": {\"%s\": %s}}",
            cases[i][0], cases[i][1]);
        ModvmScript file = {"store", store.bytes, store.length};
        EXPECT_OK(game, modvm_set(game->vm, "erm:v2", &(ModvmValue){.kind = MODVM_INTEGER, .integer = 7}));
        if (cases[i][2]) {
            EXPECT_OK(game, modvm_store_import(game->vm, &file));
            EXPECT_TEXT(game_get(game, cases[i][0]), cases[i][2]);
        } else {
            EXPECT_REFUSAL(game, modvm_store_import(game->vm, &file), MODVM_FAILED, "cannot import erm:");
            EXPECT_TEXT(game_get(game, "erm:v2"), "7");
        }
    }
    EXPECT_REFUSAL(game, modvm_set(game->vm, "erm:v1", &(ModvmValue){.kind = MODVM_FLOAT, .real = 1e30F}),
                   MODVM_MISUSE, "beyond a 32-bit whole number");
    game_free(game);
}

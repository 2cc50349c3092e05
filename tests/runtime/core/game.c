#include "tests/runtime/core/game.h"

const Sample samples[SAMPLE_COUNT] = {
    {"sample.erm",
     "ZVSE2\n"
     "!?FU(Add);\n!!VRx3:Sx1 +x2;\n!!VRv1:+x3;\n"
     "!?FU(Ask);\n!!FU(Outside):Px1/x2/?y1;\n!!VRx3:Sy1 +1000;\n"
     "!?FU(Spin);\n!!re y1/1/x1;\n!!VRv1:+1;\n!!en;\n"
     "!?FU(Outside);\n!!VRx3:S-1;\n",
     "erm:v1", "erm:FU(Add)", "erm:FU(Ask)", "erm:FU(Outside)", "erm:FU(Spin)"},
    {"sample.qsps",
     "# start\n---\n"
     "# Add\nresult = args[0] + args[1]\ntotal += result\n---\n"
     "# Ask\nresult = func('Outside', args[0], args[1]) + 1000\n---\n"
     "# Spin\nloop local i = 0 while i < args[0] step i += 1: total += 1\n---\n"
     "# Outside\nresult = -1\n---\n",
     "qsp:total", "qsp:Add", "qsp:Ask", "qsp:Outside", "qsp:Spin"},
    {"sample.wolf",
     WOLF_EVENT(0, "start", 0, 0, -1, "") WOLF_EVENT(
         1, "Add", 2, 0, 0, "■変数操作: CSelf0[a] += CSelf1[b] + 0\n■変数操作: V0[total] += CSelf0[a] + 0\n")
         WOLF_EVENT(2, "Ask", 2, 0, 10,
                    "■イベントの挿入[名]： CSelf10[r] = [\"Outside\"] <コモンEv 4>  / CSelf0[a] / CSelf1[b]\n"
                    "■変数操作: CSelf10[r] += 1000 + 0\n")
             WOLF_EVENT(
                 3, "Spin", 1, 0, -1,
                 "■回数付きループ [ CSelf0[n] ]回\n |■変数操作: V0[total] += 1 + 0\n |■\n◇ループここまで◇◇\n")
                 WOLF_EVENT(4, "Outside", 2, 0, 0, "■変数操作: CSelf0[a] = -1 + 0\n"),
     "wolf:V0", "wolf:Add", "wolf:Ask", "wolf:Outside", "wolf:Spin"},
    {"sample.bos",
     "piece base, turret;\nstatic-var total;\n"
     "Add(a, b) { total = total + a + b; return a + b; }\n"
     "Outside(a, b) { return -1; }\n"
     "Ask(a, b) { call-script Outside(a, b); return 1000; }\n"
     "Spin(n) { while (n > 0) { total = total + 1; n = n - 1; } }\n",
     "cob:total", "cob:Add", "cob:Ask", "cob:Outside", "cob:Spin"}};

static void take_text(void *user, const char *text, size_t length)
{
    Game *game = user;
    buffer_append(game->heap, &game->printed, (Slice){text, length});
}

static void take_report(void *user, const ModvmDiagnostic *diagnostic)
{
    static const char *const severities[] = {"note", "warning", "error"};
    Game *game = user;
    buffer_format(game->heap, &game->reported, "%s:%u:%u: %s [%s] %s\n", diagnostic->file, diagnostic->line,
                  diagnostic->column, severities[diagnostic->severity], diagnostic->code,
                  diagnostic->message);
}

void game_add_setting(Game *game, const char *name, const char *value)
{
    VECTOR_PUSH(game->heap, &game->settings, (ModvmSetting){name, value});
    game->host.settings = game->settings.items;
    game->host.setting_count = game->settings.count;
}

Game *game_new(const char *const *settings)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Game *game = HEAP_NEW(heap, Game);
    game->heap = heap;
    game->host = (ModvmHost){.user = game, .report = take_report, .print = take_text};
    for (; settings && *settings; settings += 2)
        game_add_setting(game, settings[0], settings[1]);
    return game;
}

void game_free(Game *game)
{
    modvm_vm_free(game->vm);
    modvm_program_free(game->program);
    modvm_module_free(game->module);
    heap_destroy(game->heap);
}

ModvmStatus game_compile(Game *game, const char *const *files)
{
    VECTOR(ModvmScript) scripts = {0};
    for (; *files; files += 2)
        VECTOR_PUSH(game->heap, &scripts, (ModvmScript){files[0], files[1], strlen(files[1])});
    modvm_module_free(game->module);
    return modvm_compile(&game->host, scripts.items, scripts.count, &game->module);
}

void game_load(Game *game, const char *const *files)
{
    bool loaded = game_compile(game, files) == MODVM_OK &&
                  modvm_link(&game->host, &game->module, 1, &game->program) == MODVM_OK &&
                  modvm_vm_new(&game->host, game->program, &game->vm) == MODVM_OK;
    const char *reported = game_reported(game);
    cr_assert(loaded, "%s does not load:\n%s", files[0], reported);
}

Game *game_of(const char *const *settings, ModvmStatus (*command)(void *, ModvmVm *, const ModvmCommand *),
              const char *const *files)
{
    Game *game = game_new(settings);
    game->host.command = command;
    game_load(game, files);
    return game;
}

Game *game_of_sample(const Sample *sample, ModvmStatus (*command)(void *, ModvmVm *, const ModvmCommand *))
{
    return game_of(ARGUMENTS("bind", sample->outside, "engine", "spring"), command,
                   ARGUMENTS(sample->path, sample->text));
}

bool is_outside(const ModvmCommand *command)
{
    return !command->is_notice && strstr(command->name, "Outside");
}

static const char *take_all(Heap *heap, Buffer *buffer)
{
    const char *text = buffer_finish(heap, buffer).bytes;
    *buffer = (Buffer){0};
    return text;
}

const char *game_printed(Game *game)
{
    return take_all(game->heap, &game->printed);
}

const char *game_reported(Game *game)
{
    return take_all(game->heap, &game->reported);
}

void expect_status(Game *game, ModvmStatus status, ModvmStatus wanted, const char *file, int line)
{
    cr_expect_eq(status, wanted, "%s:%d: the status is %d, not %d; reported:\n%s", file, line, status, wanted,
                 buffer_finish(game->heap, &game->reported).bytes);
}

void expect_text(const char *text, const char *wanted, const char *file, int line)
{
    cr_expect(strcmp(text, wanted) == 0, "%s:%d: the text is '%s', not '%s'", file, line, text, wanted);
}

const char *game_show(Game *game, ModvmValue value)
{
    if (value.kind == MODVM_INTEGER)
        return slice_format(game->heap, "%d", value.integer).bytes;
    if (value.kind == MODVM_FLOAT)
        return slice_format(game->heap, "%gf", value.real).bytes;
    if (value.kind == MODVM_NOTHING)
        return "nothing";
    cr_expect_eq(strlen(value.text), value.length);
    return slice_format(game->heap, "\"%s\"", value.text).bytes;
}

ModvmHandle game_routine(Game *game, const char *name)
{
    ModvmHandle routine;
    EXPECT_OK(game, modvm_find_routine(game->vm, name, &routine));
    return routine;
}

const char *game_get(Game *game, const char *name)
{
    ModvmValue value;
    EXPECT_OK(game, modvm_get(game->vm, name, &value));
    return game_show(game, value);
}

void game_set(Game *game, const char *name, ModvmValue value)
{
    EXPECT_OK(game, modvm_set(game->vm, name, &value));
}

const char *game_result(Game *game, uint32_t index)
{
    ModvmValue value;
    EXPECT_OK(game, modvm_result(game->vm, index, &value));
    return game_show(game, value);
}

const char *game_call(Game *game, const char *name, const ModvmValue *arguments, uint32_t count)
{
    EXPECT_OK(game, modvm_call(game->vm, game_routine(game, name), arguments, count));
    return game_result(game, 0);
}

ModvmStatus keep_bytes(void *kept, const void *bytes, size_t size)
{
    Kept *keeper = kept;
    cr_expect_null(keeper->file.bytes, "a sink is called once");
    keeper->file = (ModvmScript){"kept", slice_copy(keeper->heap, (Slice){bytes, size}).bytes, size};
    return MODVM_OK;
}

ModvmScript game_snapshot(Game *game)
{
    Kept kept = {.heap = game->heap};
    EXPECT_OK(game, modvm_snapshot_save(game->vm, keep_bytes, &kept));
    return kept.file;
}

ModvmScript game_store(Game *game)
{
    Kept kept = {.heap = game->heap};
    EXPECT_OK(game, modvm_store_export(game->vm, keep_bytes, &kept));
    return kept.file;
}

void game_relay(Game *game)
{
    ModvmScript snapshot = game_snapshot(game);
    modvm_vm_free(game->vm);
    EXPECT_OK(game, modvm_snapshot_load(&game->host, game->program, &snapshot, &game->vm));
    cr_assert_not_null(game->vm);
}

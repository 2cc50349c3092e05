/* Plays QSP games for the differential tests, through the public interface.
 *
 * Each line of input is a JSON step {"verb", "argument", "answer", "menu"}. The verb "open" compiles and
 * starts the game at a path, "tick" advances the clock, and the others are requests. Saved games last
 * until the next "open". Each step gives a line of JSON with the screen and the place of any error.
 * The arguments are settings: NAME VALUE... */
#include <jansson.h>
#include <modvm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SETTINGS = 8,
    FUEL_FOR_A_STEP = 500000000
};

typedef struct Player {
    ModvmHost host;
    ModvmProgram *program;
    ModvmVm *vm;
    const json_t *step;
    json_t *error;
    json_t *saves; /* by name */
} Player;

static const char *step_text(const Player *player, const char *key)
{
    const char *text = json_string_value(json_object_get(player->step, key));
    return text ? text : "";
}

static ModvmStatus read_file(void *user, const char *path, ModvmFile *file)
{
    (void)user;
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return MODVM_NOT_FOUND;
    long size = fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : -1;
    char *bytes = size < 0 ? NULL : malloc((size_t)size + 1);
    rewind(stream);
    ModvmStatus status = MODVM_FAILED;
    if (bytes && fread(bytes, 1, (size_t)size, stream) == (size_t)size)
        status = modvm_file_provide(file, NULL, bytes, (size_t)size);
    free(bytes);
    fclose(stream);
    return status;
}

static void report(void *user, const ModvmDiagnostic *diagnostic)
{
    Player *player = user;
    if (diagnostic->severity == MODVM_ERROR && !player->error)
        player->error = json_pack("{ss ss si ss}", "file", diagnostic->file, "part", diagnostic->part, "line",
                                  (int)diagnostic->line, "message", diagnostic->message);
}

static ModvmStatus answer_for_saves(const Player *player, ModvmVm *vm, const ModvmCommand *command)
{
    const ModvmValue *arguments = command->arguments;
    if (strcmp(command->name, "savedata") == 0) {
        json_object_set_new(player->saves, arguments[0].text,
                            json_stringn(arguments[1].text, arguments[1].length));
    } else if (strcmp(command->name, "opengame") == 0) {
        const char *save = json_string_value(json_object_get(player->saves, arguments[0].text));
        ModvmValue value = modvm_text(save ? save : "");
        return modvm_answer(vm, &value, 1);
    } else if (strcmp(command->name, "savegame") != 0) {
        return MODVM_NOT_FOUND;
    }
    return MODVM_OK;
}

static ModvmStatus answer(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    const Player *player = user;
    ModvmValue value = modvm_text(step_text(player, "answer"));
    if (strcmp(command->name, "choose") == 0)
        value = modvm_integer(
            1 + (int32_t)(json_integer_value(json_object_get(player->step, "menu")) % (command->count - 1)));
    else if (strcmp(command->name, "input") != 0)
        return answer_for_saves(player, vm, command);
    return modvm_answer(vm, &value, 1);
}

static void close_game(Player *player)
{
    if (player->vm)
        modvm_vm_free(player->vm);
    if (player->program)
        modvm_program_free(player->program);
    player->vm = NULL;
    player->program = NULL;
}

static ModvmStatus open_game(Player *player, const char *path)
{
    close_game(player);
    json_object_clear(player->saves);
    ModvmModule *module;
    ModvmStatus status = modvm_compile(&player->host, &(ModvmScript){.path = path}, 1, &module);
    if (status != MODVM_OK)
        return status;
    status = modvm_link(&player->host, &module, 1, &player->program);
    modvm_module_free(module);
    if (status == MODVM_OK)
        status = modvm_vm_new(&player->host, player->program, &player->vm);
    return status == MODVM_OK ? modvm_start(player->vm) : status;
}

static ModvmStatus take_step(Player *player)
{
    const char *verb = step_text(player, "verb");
    const char *argument = step_text(player, "argument");
    if (strcmp(verb, "open") == 0)
        return open_game(player, argument);
    if (!player->vm)
        return MODVM_MISUSE;
    modvm_set_fuel(player->vm, FUEL_FOR_A_STEP);
    return strcmp(verb, "tick") == 0 ? modvm_advance(player->vm, 1)
                                     : modvm_request(player->vm, verb, argument);
}

static ModvmValue get(const Player *player, const char *name)
{
    ModvmValue value = modvm_text("");
    if (player->vm)
        modvm_get(player->vm, name, &value);
    return value;
}

static json_t *get_text(const Player *player, const char *name)
{
    ModvmValue value = get(player, name);
    return json_stringn(value.text, value.length);
}

static json_t *get_list(const Player *player, const char *name, const char *count_name)
{
    json_t *list = json_array();
    for (int32_t i = 0, count = get(player, count_name).integer; i < count; i++) {
        char item[64];
        snprintf(item, sizeof item, "%s[%d]", name, i);
        json_array_append_new(list, get_text(player, item));
    }
    return list;
}

static void write_screen(Player *player)
{
    json_t *screen = json_object();
    json_object_set_new(screen, "main", get_text(player, "qsp:$maintxt"));
    json_object_set_new(screen, "status", get_text(player, "qsp:$stattxt"));
    json_object_set_new(screen, "actions", get_list(player, "qsp:$curacts", "qsp:#curacts"));
    json_object_set_new(screen, "objects", get_list(player, "qsp:$curobjs", "qsp:countobj"));
    json_object_set_new(screen, "error", player->error ? player->error : json_null());
    player->error = NULL;
    json_dumpf(screen, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(screen);
}

int main(int count, char **arguments)
{
    ModvmSetting settings[MOST_SETTINGS];
    Player player = {
        .host = {.settings = settings, .read_file = read_file, .report = report, .command = answer}};
    player.host.user = &player;
    player.saves = json_object();
    for (int i = 1; i + 1 < count && player.host.setting_count < MOST_SETTINGS; i += 2)
        settings[player.host.setting_count++] = (ModvmSetting){arguments[i], arguments[i + 1]};
    for (json_t *step; (step = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(step)) {
        player.step = step;
        ModvmStatus status = take_step(&player);
        if (status != MODVM_OK && !player.error)
            player.error = json_pack("{si}", "status", status);
        if (status >= MODVM_OUT_OF_FUEL && player.vm)
            modvm_cancel(player.vm);
        write_screen(&player);
    }
    close_game(&player);
    json_decref(player.saves);
    return 0;
}

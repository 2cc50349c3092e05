/* QSP's screen in `modvm play`. Links, actions and objects are numbered in one run, in reading order. */
#include "runtime/qsp/qsp.h"

enum {
    LONGEST_PAUSE = 5000, /* milliseconds */
    MOST_TICKS_IN_A_WAIT = 100
};

typedef struct Player {
    Heap *heap; /* holds what is on the screen */
    QspScreen screen;
    Slices links;
    uint32_t action_count, object_count; /* those that are shown */
    uint64_t shown_text;                 /* a hash of the windows as they were last shown */
    const char *save_name;               /* of the game that is being saved */
    bool saves_to_slot;
    Slice saved_game; /* read ahead for the player's own load */
} Player;

/* Links are numbered only if `links` is given. */
static Slice readable(const Player *player, Slice text, Slices *links)
{
    if (player->screen.html)
        text = qsp_render_html(player->heap, text, links);
    while (text.length && text.bytes[0] == '\n')
        text = slice_after(text, 1);
    while (text.length && strchr(" \t\n", text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static void write_paragraph(Play *play, const char *heading, Slice text)
{
    if (!text.length)
        return;
    play->write(play, slice_of(heading));
    play->write(play, text);
    play->write(play, SLICE("\n"));
}

static uint32_t write_list(Play *play, const char *heading, Slices items, uint32_t before)
{
    const Player *player = play->state;
    if (items.count)
        play->write(play, slice_format(player->heap, "\n%s\n", heading));
    for (uint32_t i = 0; i < items.count; i++) {
        play->write(play, slice_format(player->heap, "  %u. ", before + i + 1));
        play->write(play, readable(play->state, items.items[i], NULL));
        play->write(play, SLICE("\n"));
    }
    return items.count;
}

/* Takes a new look at the game, and says whether its windows have changed. */
static bool look(Play *play)
{
    Player *player = play->state;
    if (player->heap)
        heap_destroy(player->heap);
    player->heap = heap_create_child(play->heap);
    player->links = (Slices){0};
    QspScreen *screen = &player->screen;
    *screen = qsp_describe_screen(runtime_model(*play->vm, &qsp_dialect), player->heap);
    if (!screen->shows_status)
        screen->status = SLICE("");
    uint64_t before = player->shown_text;
    player->shown_text = hash_bytes(screen->main.bytes, screen->main.length) +
                         3 * hash_bytes(screen->status.bytes, screen->status.length);
    return player->shown_text != before;
}

static void write_windows(Play *play, Slices *links)
{
    const Player *player = play->state;
    write_paragraph(play, "========================================\n",
                    readable(player, player->screen.main, links));
    write_paragraph(play, "\nStatus:\n", readable(player, player->screen.status, links));
}

static void show(Play *play)
{
    Player *player = play->state;
    const QspScreen *screen = &player->screen;
    look(play);
    write_windows(play, &player->links);
    uint32_t links = player->links.count;
    player->action_count = screen->shows_actions ? write_list(play, "Actions:", screen->actions, links) : 0;
    player->object_count = screen->shows_objects
                               ? write_list(play, "Objects:", screen->objects, links + player->action_count)
                               : 0;
}

/* Before a question or a pause, so that the player has read what led to it. */
static void show_so_far(Play *play)
{
    if (look(play))
        write_windows(play, NULL);
}

static Slice text_argument(const ModvmCommand *command, uint32_t index)
{
    const ModvmValue *value = index < command->count ? &command->arguments[index] : NULL;
    return value && value->kind == MODVM_TEXT ? (Slice){value->text, value->length} : SLICE("");
}

static ModvmStatus show_message(Play *play, const ModvmCommand *command)
{
    show_so_far(play);
    write_paragraph(play, "\nMessage:\n", readable(play->state, text_argument(command, 0), NULL));
    if (play->has_keyboard)
        play->read_line(play, "(Enter) ");
    return MODVM_OK;
}

/* Asks as the command would, with its HTML made readable. */
static ModvmStatus ask(Play *play, const ModvmCommand *command)
{
    const Player *player = play->state;
    show_so_far(play);
    ModvmValue *arguments = HEAP_ARRAY(player->heap, ModvmValue, command->count + 1);
    for (uint32_t i = 0; i < command->count; i++)
        arguments[i] =
            modvm_text(slice_copy(player->heap, readable(player, text_argument(command, i), NULL)).bytes);
    ModvmCommand plain = *command;
    plain.arguments = arguments;
    return play->ask(play, &plain);
}

static ModvmStatus pause_game(Play *play, int32_t milliseconds)
{
    if (play->has_keyboard && milliseconds > 0 && !play->quitting) {
        show_so_far(play);
        play->set_key_mode(true);
        play->quitting =
            play->read_key(milliseconds < LONGEST_PAUSE ? milliseconds : LONGEST_PAUSE) == KEY_END_OF_INPUT;
        play->set_key_mode(false);
    }
    return MODVM_OK;
}

/* The script's slot, or where it names none, the player's path; or NULL. */
static const char *name_of_save(Play *play, Slice name, const char *prompt)
{
    const char *line = name.length ? NULL : play->read_line(play, prompt);
    name = line ? slice_trim(slice_of(line)) : name;
    return name.length ? slice_copy(play->heap, name).bytes : NULL;
}

static ModvmStatus begin_saving(Play *play, const ModvmCommand *command)
{
    Player *player = play->state;
    if (!player->save_name) {
        player->saves_to_slot = text_argument(command, 0).length != 0;
        player->save_name = name_of_save(play, text_argument(command, 0), "Save to file: ");
    }
    return player->save_name ? MODVM_OK : MODVM_NOT_FOUND;
}

static ModvmStatus write_saved_game(Play *play, const ModvmCommand *command)
{
    Player *player = play->state;
    if (begin_saving(play, command) == MODVM_OK)
        play->save(play, player->save_name, player->saves_to_slot, text_argument(command, 1));
    player->save_name = NULL;
    player->saves_to_slot = false;
    return MODVM_OK;
}

static ModvmStatus open_saved_game(Play *play, const ModvmCommand *command)
{
    Player *player = play->state;
    Slice slot = text_argument(command, 0);
    Slice data = player->saved_game;
    player->saved_game = (Slice){0};
    const char *name = data.bytes ? NULL : name_of_save(play, slot, "Load from file: ");
    if (name && !play->load(play, player->heap ? player->heap : play->heap, name, slot.length != 0, &data))
        return MODVM_OK;
    ModvmValue answer = {
        .kind = MODVM_TEXT, .text = data.bytes ? data.bytes : "", .length = (uint32_t)data.length};
    return modvm_answer(*play->vm, &answer, 1);
}

static ModvmStatus take_command(Play *play, const ModvmCommand *command)
{
    const char *name = command->name;
    if (text_equal(name, "msg"))
        return show_message(play, command);
    if (text_equal(name, "choose") || text_equal(name, "input"))
        return ask(play, command);
    if (text_equal(name, "wait"))
        return pause_game(play, command->count ? command->arguments[0].integer : 0);
    if (text_equal(name, "savegame"))
        return begin_saving(play, command);
    if (text_equal(name, "savedata"))
        return write_saved_game(play, command);
    if (text_equal(name, "opengame"))
        return open_saved_game(play, command);
    if (!text_equal(name, "view") && !text_equal(name, "link"))
        return MODVM_NOT_FOUND;
    write_paragraph(play, text_equal(name, "view") ? "Picture: " : "The link leads out of the game: ",
                    text_argument(command, 0));
    return MODVM_OK;
}

static void request_numbered(Play *play, const char *verb, uint32_t number)
{
    play->request(play, verb, slice_format(((Player *)play->state)->heap, "%u", number).bytes);
}

static bool take_number(Play *play, Slice line)
{
    const Player *player = play->state;
    uint32_t links = player->links.count;
    uint32_t actions = player->action_count;
    int64_t number;
    if (!slice_to_integer(line, 1, (int64_t)links + actions + player->object_count, &number))
        return false;
    if (number <= links)
        play->request(play, "follow", player->links.items[number - 1].bytes);
    else if (number <= links + actions)
        request_numbered(play, "choose", (uint32_t)number - links);
    else
        request_numbered(play, "object", (uint32_t)number - links - actions);
    return true;
}

/* What follows `word` and a space, or NULL. */
static const char *argument_of(Play *play, Slice line, Slice word)
{
    line = slice_after(line, slice_starts_with(line, SLICE("/")));
    if (!slice_starts_with(line, word) || line.length <= word.length || line.bytes[word.length] != ' ')
        return NULL;
    return slice_copy(play->heap, slice_trim(slice_after(line, word.length))).bytes;
}

/* The player's saves are the game's own kind, which outlives a change to the game. A snapshot is left to the
 * command. */
static bool take_saving(Play *play, Slice line)
{
    Player *player = play->state;
    const char *load_path = argument_of(play, line, SLICE("load"));
    Slice data;
    if ((player->save_name = argument_of(play, line, SLICE("save")))) {
        play->request(play, "exec", "savegame");
        player->save_name = NULL;
        return true;
    }
    if (!load_path || !play->load(play, play->heap, load_path, false, &data))
        return load_path != NULL;
    if (!slice_starts_with(data, SLICE(QSP_SAVED_GAME_START)))
        return false;
    player->saved_game = data;
    if (play->request(play, "exec", "opengame"))
        play->write(play, slice_format(play->heap, "Loaded %s.\n", load_path));
    player->saved_game = (Slice){0};
    return true;
}

/* The timer ticks once after each move, and for a second when the player waits. */
static void pass_time(Play *play, bool waits)
{
    Heap *heap = heap_create_child(play->heap);
    QspScreen screen = qsp_describe_screen(runtime_model(*play->vm, &qsp_dialect), heap);
    int32_t ticks = waits ? 1000 / (screen.timer_interval ? screen.timer_interval : 1) : 1;
    if (screen.has_timer && !play->quitting)
        play->advance(play,
                      ticks > MOST_TICKS_IN_A_WAIT ? MOST_TICKS_IN_A_WAIT : (uint32_t)(ticks ? ticks : 1));
    heap_destroy(heap);
}

/* Gives whether the screen should be shown again. */
static bool take_move(Play *play, const char *typed)
{
    const Player *player = play->state;
    Slice line = slice_trim(slice_of(typed));
    bool asks_help = slice_equal(line, SLICE("help")) || slice_equal(line, SLICE("?"));
    if (asks_help)
        play->write(play, SLICE("  NUMBER            follow that link, or choose that action or object\n"
                                "  (nothing)         wait a second\n"
                                "  TEXT              send it from the input line, if the game has one\n"));
    if (!line.length || take_number(play, line)) {
        pass_time(play, !line.length);
    } else if (!take_saving(play, line) && !play->carry_out(play, typed)) {
        if (!player->screen.takes_input || !player->screen.shows_input) {
            play->complain("'%s' is not a number on the screen or a command; type help to see them", typed);
            return false;
        }
        play->request(play, "enter", typed);
        pass_time(play, false);
    }
    return !asks_help && !slice_starts_with(line, SLICE("print "));
}

static void loop(Play *play)
{
    pass_time(play, false);
    if (play->quitting)
        return;
    show(play);
    play->write(play, SLICE("\nType a number, or help.\n"));
    for (const char *line; (line = play->read_line(play, "> "));)
        if (take_move(play, line) && !play->quitting)
            show(play);
}

const Screen qsp_screen = {sizeof(Player), STATIC_SLICE(QSP_SAVED_GAME_START), take_command, loop};

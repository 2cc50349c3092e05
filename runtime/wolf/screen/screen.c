/* Playing a WOLF game. On a terminal its frames run in real time. Otherwise each key is read only once the
 * game has dealt with the one before, and the screen is printed first. */
#include "ir/base/text/display.h"
#include "runtime/system/system.h"
#include "runtime/wolf/screen/map.h"
#include "runtime/wolf/wolf.h"

enum {
    ROWS_BELOW = 8,   /* kept for a message or a choice */
    CALM_FRAMES = 120 /* without a change, after which piped input moves on */
};

typedef struct WolfScreen {
    bool announced;
    Buffer shown;
    Buffer last_message; /* stays above a choice that follows it in the same frame */
} WolfScreen;

static bool is_live(const Play *play)
{
    return play->has_keyboard && play->takes_sequences;
}

static WolfState *state_of(const Play *play)
{
    return runtime_model(*play->vm, &wolf_dialect)->state;
}

static void put_live(const Play *play, Slice picture)
{
    play->draw(SLICE("\x1B[H"));
    for (size_t i = 0; i < picture.length; i++)
        play->draw(picture.bytes[i] == '\n' ? SLICE("\x1B[K\n") : (Slice){&picture.bytes[i], 1});
    play->draw(SLICE("\x1B[J"));
}

/* Draws the game with `below` under it, or with `quietly` only looks. Returns whether the picture has
 * changed. */
static bool draw(Play *play, Slice below, bool quietly)
{
    WolfScreen *screen = play->state;
    Heap *heap = heap_create_child(play->heap);
    Buffer picture = {0};
    uint32_t columns;
    uint32_t rows;
    play->measure(&columns, &rows);
    wolf_draw(heap, &picture, state_of(play), columns, rows > ROWS_BELOW ? rows - ROWS_BELOW : 0,
              is_live(play) && play->has_colour);
    display_lines(heap, &picture, below);
    if (is_live(play))
        buffer_append(
            heap, &picture,
            SLICE("\narrows move, Z or Enter confirms, X or Esc cancels, / for a command, Q quits\n"));
    bool changed = !slice_equal(buffer_slice(&picture), buffer_slice(&screen->shown));
    if (changed) {
        screen->shown.count = 0;
        buffer_append(play->heap, &screen->shown, buffer_slice(&picture));
    }
    if (changed && is_live(play))
        put_live(play, buffer_slice(&picture));
    else if (!is_live(play) && !quietly && picture.count)
        play->draw(buffer_slice(&picture));
    heap_destroy(heap);
    return changed;
}

/* The game's key for a terminal's, or WOLF_KEY_NONE. */
static int32_t translate(Play *play, int key)
{
    static const struct {
        int typed;
        int32_t key;
    } keys[] = {{KEY_UP, WOLF_KEY_UP},       {'k', WOLF_KEY_UP},        {KEY_DOWN, WOLF_KEY_DOWN},
                {'j', WOLF_KEY_DOWN},        {KEY_LEFT, WOLF_KEY_LEFT}, {'h', WOLF_KEY_LEFT},
                {KEY_RIGHT, WOLF_KEY_RIGHT}, {'l', WOLF_KEY_RIGHT},     {KEY_ENTER, WOLF_KEY_CONFIRM},
                {' ', WOLF_KEY_CONFIRM},     {'z', WOLF_KEY_CONFIRM},   {KEY_ESCAPE, WOLF_KEY_CANCEL},
                {'x', WOLF_KEY_CANCEL},      {'c', WOLF_KEY_SUB}};
    key = key >= 'A' && key <= 'Z' ? key - 'A' + 'a' : key;
    play->quitting |= key == KEY_END_OF_INPUT || key == 'q';
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].typed == key)
            return keys[i].key;
    return WOLF_KEY_NONE;
}

static ModvmStatus leave(Play *play)
{
    modvm_interrupt(*play->vm);
    return MODVM_OK;
}

static ModvmStatus show_message(Play *play, const ModvmValue *message)
{
    WolfScreen *screen = play->state;
    screen->last_message.count = 0;
    buffer_append(play->heap, &screen->last_message, (Slice){message->text, message->length});
    VECTOR_PUSH(play->heap, &screen->last_message, '\n');
    if (!is_live(play)) {
        play->write(play, buffer_slice(&screen->last_message));
        return MODVM_OK;
    }
    buffer_append(play->heap, &screen->last_message, SLICE("  ▼\n"));
    draw(play, buffer_slice(&screen->last_message), false);
    screen->last_message.count -= sizeof "  ▼\n" - 1;
    for (int32_t key = 0; key != WOLF_KEY_CONFIRM && key != WOLF_KEY_CANCEL && !play->quitting;)
        key = translate(play, play->read_key(-1));
    return play->quitting ? leave(play) : MODVM_OK;
}

static uint32_t next_caption(const ModvmCommand *command, uint32_t cursor, uint32_t step)
{
    uint32_t count = command->count - 1;
    for (uint32_t tried = 0; tried < count; tried++) {
        cursor = (cursor - 1 + step) % count + 1;
        if (command->arguments[cursor].length)
            break;
    }
    return cursor;
}

static void draw_choice(Play *play, const ModvmCommand *command, uint32_t cursor)
{
    const WolfScreen *screen = play->state;
    Buffer below = {0};
    if (is_live(play))
        buffer_append(play->heap, &below, buffer_slice(&screen->last_message));
    for (uint32_t i = 1; i < command->count; i++)
        if (command->arguments[i].length)
            buffer_format(play->heap, &below, "%c %s\n", i == cursor ? '>' : ' ', command->arguments[i].text);
    draw(play, buffer_slice(&below), false);
    VECTOR_FREE(play->heap, &below);
}

static ModvmStatus ask_choice(Play *play, const ModvmCommand *command)
{
    uint32_t cursor = next_caption(command, command->count - 1, 1);
    for (;;) {
        draw_choice(play, command, cursor);
        int32_t key = translate(play, play->read_key(-1));
        if (key == WOLF_KEY_UP || key == WOLF_KEY_DOWN) {
            cursor = next_caption(command, cursor, key == WOLF_KEY_DOWN ? 1 : command->count - 2);
        } else if (play->quitting || (key && key != WOLF_KEY_SUB)) {
            /* The game asks again after an answer that this choice does not take. */
            ModvmValue answer = modvm_integer(key == WOLF_KEY_CONFIRM  ? (int32_t)cursor
                                              : key == WOLF_KEY_CANCEL ? 0
                                              : key == WOLF_KEY_LEFT   ? WOLF_ANSWER_LEFT
                                                                       : WOLF_ANSWER_RIGHT);
            ((WolfScreen *)play->state)->last_message.count = 0;
            return play->quitting ? leave(play) : modvm_answer(*play->vm, &answer, 1);
        }
    }
}

static void take_terminal(Play *play)
{
    WolfScreen *screen = play->state;
    play->set_key_mode(true);
    if (is_live(play) && !screen->announced)
        play->draw(SLICE("\x1B[2J"));
    screen->announced = true;
}

static ModvmStatus take_command(Play *play, const ModvmCommand *command)
{
    if (strcmp(command->name, "input") == 0) {
        play->set_key_mode(false);
        return MODVM_NOT_FOUND;
    }
    bool is_message = strcmp(command->name, "message") == 0;
    if (!is_message && strcmp(command->name, "choose") != 0)
        return MODVM_NOT_FOUND;
    take_terminal(play);
    return is_message ? show_message(play, command->arguments) : ask_choice(play, command);
}

static void take_typed_command(Play *play)
{
    WolfScreen *screen = play->state;
    play->set_key_mode(false);
    const char *line = play->read_line(play, "/");
    if (line && slice_trim(slice_of(line)).length && !play->carry_out(play, line))
        play->complain("'%s' is not a command; type /help to see them", line);
    take_terminal(play);
    if (is_live(play) && !play->quitting) {
        play->write(play, SLICE("Press a key to go on.\n"));
        translate(play, play->read_key(-1));
    }
    screen->shown.count = 0;
}

static void take_key(Play *play, int typed)
{
    int32_t key = translate(play, typed);
    char word[12];
    (void)snprintf(word, sizeof word, "%d", key);
    if (typed == '/')
        take_typed_command(play);
    else if (key)
        play->request(play, "press", word);
}

static bool goes_on(Play *play)
{
    const WolfState *state = state_of(play);
    return !play->quitting && !state->clock.over &&
           (state->map || state->program->parallel.count || !state->clock.begun || wolf_main_is_busy(state));
}

static void play_live(Play *play)
{
    WolfScreen *screen = play->state;
    const WolfState *state = state_of(play);
    uint64_t frame = 1000000000 / (uint64_t)state->game->settings.frame_rate;
    for (uint64_t due = system_nanoseconds(); goes_on(play) && play->advance(play, 1);) {
        take_terminal(play);
        screen->last_message.count = 0;
        draw(play, SLICE(""), false);
        uint64_t now = system_nanoseconds();
        due = due + frame > now ? due + frame : now;
        do {
            take_key(play, play->read_key((int)((due - now + 999999) / 1000000)));
        } while ((now = system_nanoseconds()) < due && !play->quitting);
    }
}

static void play_piped(Play *play)
{
    while (goes_on(play)) {
        for (int calm = 0, frames = 0; calm < CALM_FRAMES && frames < 100 * CALM_FRAMES && goes_on(play);
             frames++) {
            if (!play->advance(play, 1))
                return;
            calm = draw(play, SLICE(""), true) ? 0 : calm + 1;
        }
        if (goes_on(play)) {
            draw(play, SLICE(""), false);
            take_key(play, play->read_key(-1));
        }
    }
}

static void loop(Play *play)
{
    take_terminal(play);
    (is_live(play) ? play_live : play_piped)(play);
}

const Screen wolf_screen = {.state_size = sizeof(WolfScreen), .command = take_command, .loop = loop};

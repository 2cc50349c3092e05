/* Keys and choices. The player is a queue of keys: each is down for one frame, at a time when the game is
 * there to notice it, and a frame with no key follows. So a list of keys does not depend on how long anything
 * takes. */
#include "runtime/wolf/model/model.h"

enum {
    PATIENCE = 36000, /* frames for which a key waits, outside the main event, for something to look */
    SNUB = 60,        /* what a frame counts as when something looked, and wanted other keys */
    SYSTEM_FIRST_CHOICE = 7,
    SYSTEM_CHOICE_CURSOR = 20,
    SYSTEM_CAPTIONS = 40,
    CANCEL_TO_ARM = 0,
    CANCEL_FORBIDDEN = 1
};

bool wolf_queue_keys(WolfState *state, Slice list)
{
    for (WolfPress press; wolf_next_press(&list, &press);)
        VECTOR_PUSH(state->vm->heap, &state->presses, press);
    return !list.length;
}

bool wolf_has_keys(const WolfState *state)
{
    return (uint32_t)state->keys.next < state->presses.count || state->keys.automatic;
}

/* The bits that キー入力禁止 and 自動キー入力 have for a key. */
static int32_t bits_of(int32_t key)
{
    static const int32_t buttons[] = {WOLF_KEYS_CONFIRM, WOLF_KEYS_CANCEL, WOLF_KEYS_SUB};
    if (key >= WOLF_KEY_CONFIRM && key <= WOLF_KEY_SUB)
        return buttons[key - WOLF_KEY_CONFIRM];
    WolfOffset way = wolf_offset_of(key);
    return (way.down > 0 ? WOLF_KEYS_DOWN : 0) | (way.right < 0 ? WOLF_KEYS_LEFT : 0) |
           (way.right > 0 ? WOLF_KEYS_RIGHT : 0) | (way.down < 0 ? WOLF_KEYS_UP : 0);
}

static void take_from_queue(WolfState *state)
{
    WolfKeys *keys = &state->keys;
    keys->unseen_for = 0;
    if ((uint32_t)keys->next >= state->presses.count)
        return;
    model_begin_turn(state->model);
    WolfPress *press = &state->presses.items[keys->next];
    if (press->times > 1) {
        press->times--;
    } else if ((uint32_t)++keys->next == state->presses.count) {
        state->presses.count = 0;
        keys->next = 0;
    }
}

void wolf_press_next_key(WolfState *state)
{
    WolfKeys *keys = &state->keys;
    keys->released = keys->taken ? keys->pressed : WOLF_KEY_NONE;
    keys->pressed = keys->automatic;
    keys->automatic = keys->from_queue = keys->taken = keys->spent = keys->listened = keys->asked = 0;
    if (keys->pressed || keys->released || !wolf_has_keys(state) || wolf_hero(state)->figure.moving)
        return;
    keys->pressed = state->presses.items[keys->next].key;
    keys->from_queue = true;
}

void wolf_release_key(WolfState *state)
{
    WolfKeys *keys = &state->keys;
    if (!keys->from_queue)
        return;
    bool banned = bits_of(keys->pressed) & (keys->no_moving | keys->no_input);
    if (!state->clock.main_ran)
        keys->unseen_for = wolf_within((int64_t)keys->unseen_for + (keys->listened ? SNUB : 1), 0, PATIENCE);
    if (!keys->pressed || keys->taken || keys->asked || (keys->listened && !banned) ||
        keys->unseen_for == PATIENCE)
        take_from_queue(state);
}

int32_t wolf_key_for_hero(WolfState *state)
{
    WolfKeys *keys = &state->keys;
    if (keys->spent || (bits_of(keys->pressed) & keys->no_moving))
        return WOLF_KEY_NONE;
    keys->taken = true;
    return keys->pressed;
}

static bool accepts_direction(int32_t directions, int32_t key)
{
    static const char *const accepted[] = {"", "2468", "12346789", "8", "2", "4", "6", "28", "46"};
    return (size_t)directions < COUNT_OF(accepted) && key >= 0 && key < WOLF_KEY_CONFIRM &&
           strchr(accepted[directions], '0' + key);
}

/* What キー入力 with these flags makes of a key, or 0. */
static int32_t key_seen(int32_t flags, int32_t only, int32_t key)
{
    /* The keyboard's own codes for the basic keys. */
    static const int32_t codes[] = {0, 0, 308, 0, 303, 0, 305, 0, 300, 0, 128, 101, 142};
    int32_t device = wolf_unpack(flags, WOLF_READ_KEY_DEVICE);
    if (device == WOLF_KEYBOARD) {
        key = (uint32_t)key < COUNT_OF(codes) ? codes[key] : key;
        return !wolf_unpack(flags, WOLF_READ_KEY_ONE) || key == only ? key : 0;
    }
    bool accepted = key >= WOLF_KEY_CONFIRM && key <= WOLF_KEY_SUB
                        ? wolf_unpack(flags, WOLF_NTH(WOLF_READ_KEY_BUTTON, (uint32_t)key - WOLF_KEY_CONFIRM))
                        : accepts_direction(wolf_unpack(flags, WOLF_READ_KEY_DIRECTIONS), key);
    return accepted && !device ? key : 0;
}

static int32_t open_key(const WolfKeys *keys, int32_t key)
{
    return bits_of(key) & keys->no_input ? WOLF_KEY_NONE : key;
}

/* For whatever waits for a key. A press that something had seen before the wait began is not a new one. */
static int32_t fresh_key(WolfState *state, bool was_waiting)
{
    WolfKeys *keys = &state->keys;
    if (keys->spent || (keys->taken && !was_waiting))
        return WOLF_KEY_NONE;
    keys->asked = true;
    return open_key(keys, keys->pressed);
}

static Value wait_for(WolfState *state, WolfRunner *runner, WolfWait wait)
{
    if (runner)
        runner->at.wait = wait;
    return vm_retry(state->vm);
}

static Value poll_key(WolfState *state, const WolfRunner *runner, int32_t flags, int32_t only)
{
    WolfKeys *keys = &state->keys;
    keys->listened |= runner == &state->main || !state->clock.main_ran;
    state->clock.main_polled |= runner == &state->main;
    int32_t key = key_seen(flags, only, open_key(keys, keys->pressed));
    keys->taken |= key != 0;
    if (wolf_unpack(flags, WOLF_READ_KEY_RELEASED))
        return integer_value(key_seen(flags, only, open_key(keys, keys->released)));
    return integer_value(wolf_unpack(flags, WOLF_READ_KEY_HELD) ? key != 0 : key);
}

/* (flags, the one key code that counts) */
BUILTIN(wolf_key)
{
    WolfState *state = model->state;
    int32_t flags = value_integer(arguments[0]);
    const WolfRunner *before = wolf_running(state);
    bool was_waiting = before && before->at.wait == WOLF_FOR_KEY;
    Value answer;
    if (!was_waiting && wolf_host_takes(model, "key", arguments, count, &answer))
        return answer;
    WolfRunner *runner = wolf_running(state);
    if (wolf_unpack(flags, WOLF_READ_KEY_DEVICE) == WOLF_MOUSE)
        model_count_unhandled(model, "mouse");
    if (!wolf_unpack(flags, WOLF_READ_KEY_WAITS))
        return poll_key(state, runner, flags, value_integer(arguments[1]));
    int32_t key = key_seen(flags, value_integer(arguments[1]), fresh_key(state, was_waiting));
    if (!key)
        return wait_for(state, runner, WOLF_FOR_KEY);
    state->keys.taken = state->keys.spent = true;
    if (runner)
        runner->at.wait = WOLF_NOT_WAITING;
    return integer_value(key);
}

/* (keys, 0 to allow them, 1 to keep them from moving the hero, or 2 to keep them from scripts too) */
BUILTIN(wolf_ban_keys)
{
    WolfKeys *keys = &((WolfState *)model->state)->keys;
    Value answer;
    if (wolf_host_takes(model, "ban-keys", arguments, count, &answer))
        return answer;
    int32_t bits = value_integer(arguments[0]);
    int32_t level = value_integer(arguments[1]);
    keys->no_moving = level >= 1 ? keys->no_moving | bits : keys->no_moving & ~bits;
    keys->no_input = level >= 2 ? keys->no_input | bits : keys->no_input & ~bits;
    return NO_VALUE;
}

BUILTIN(wolf_press_keys)
{
    Value answer;
    if (wolf_host_takes(model, "press-keys", arguments, 1, &answer))
        return answer;
    int32_t bits = value_integer(arguments[0]);
    for (int32_t key = 1; key <= WOLF_KEY_SUB; key++)
        if (bits_of(key) && (bits_of(key) == bits || (key >= WOLF_KEY_CONFIRM && (bits & bits_of(key)))))
            ((WolfState *)model->state)->keys.automatic = key;
    return NO_VALUE;
}

/* ---- Choices ---- */

/* The arguments of the built-in: its rule for cancelling, its special arms, then its captions. */
typedef struct Question {
    int32_t rule, specials;
    int32_t count;
    Value shown[1 + WOLF_MOST_CAPTIONS]; /* an empty prompt, then each caption as plain text */
} Question;

static bool has_special(const Question *question, int32_t answer)
{
    return answer >= WOLF_ANSWER_LEFT && answer <= WOLF_ANSWER_STOPPED &&
           (question->specials & WOLF_MEMBER(answer - WOLF_ANSWER_LEFT));
}

/* The arm that cancelling leads to, or WOLF_NONE. */
static int32_t cancelled(const Question *question)
{
    return question->rule == CANCEL_TO_ARM      ? 0
           : question->rule <= CANCEL_FORBIDDEN ? WOLF_NONE
                                                : question->rule - 1;
}

/* The next caption that is offered, going round in one direction. */
static int32_t next_offered(int32_t offered, int32_t cursor, int32_t step)
{
    for (int i = 0; i < WOLF_MOST_CAPTIONS; i++) {
        cursor =
            (wolf_within(cursor, -1, WOLF_MOST_CAPTIONS) + step + WOLF_MOST_CAPTIONS) % WOLF_MOST_CAPTIONS;
        if (offered & WOLF_MEMBER(cursor))
            break;
    }
    return cursor;
}

static void open_choice(WolfState *state, const Question *question)
{
    WolfChoice *choice = &state->choice;
    *choice = (WolfChoice){.open = true};
    for (int32_t i = 0; i < question->count; i++)
        choice->offered |= value_units(question->shown[1 + i]).length ? WOLF_MEMBER(i) : 0;
    int32_t first = wolf_get_number(state, WOLF_AT_SYSTEM + SYSTEM_FIRST_CHOICE, WOLF_NONE);
    choice->cursor = next_offered(choice->offered, wolf_within(first, 0, question->count) - 1, 1);
}

/* Gives WOLF_NONE until there is an answer. */
static int32_t answer_by_keys(WolfState *state, const Question *question, bool was_waiting)
{
    WolfChoice *choice = &state->choice;
    if (choice->stopped)
        return WOLF_ANSWER_STOPPED;
    int32_t key = fresh_key(state, was_waiting);
    if (key)
        state->keys.taken = state->keys.spent = true;
    if (key == WOLF_KEY_UP || key == WOLF_KEY_DOWN)
        choice->cursor = next_offered(choice->offered, choice->cursor, key == WOLF_KEY_UP ? -1 : 1);
    wolf_set(state, WOLF_AT_SYSTEM + SYSTEM_CHOICE_CURSOR, WOLF_NONE, integer_value(choice->cursor));
    int32_t sideways = key == WOLF_KEY_LEFT    ? WOLF_ANSWER_LEFT
                       : key == WOLF_KEY_RIGHT ? WOLF_ANSWER_RIGHT
                                               : 0;
    if (has_special(question, sideways))
        return sideways;
    if (key == WOLF_KEY_CONFIRM)
        return wolf_within(choice->cursor, 0, WOLF_MOST_CAPTIONS) + 1;
    return key == WOLF_KEY_CANCEL ? cancelled(question) : WOLF_NONE;
}

/* Gives WOLF_NONE where the question stands, as it does in the game after a key that it does not take. */
static int32_t check_answer(WolfState *state, const Question *question, int32_t answer)
{
    if (answer == 0)
        return cancelled(question);
    if (answer >= WOLF_ANSWER_LEFT && answer <= WOLF_ANSWER_STOPPED)
        return has_special(question, answer) ? answer : WOLF_NONE;
    if (answer < 1 || answer > question->count || !value_units(question->shown[answer]).length)
        vm_fail(state->vm, "wolf-no-such-choice", "this choice does not offer 【%d】", answer);
    else
        wolf_set(state, WOLF_AT_SYSTEM + SYSTEM_CHOICE_CURSOR, WOLF_NONE, integer_value(answer - 1));
    return answer;
}

static Value close_choice(WolfState *state, int32_t answer)
{
    WolfRunner *runner = wolf_running(state);
    if (runner && runner->at.wait == WOLF_FOR_CHOICE) {
        runner->at.wait = WOLF_NOT_WAITING;
        state->choice = (WolfChoice){0};
    }
    wolf_set(state, WOLF_AT_SYSTEM + SYSTEM_FIRST_CHOICE, WOLF_NONE, NO_VALUE);
    return integer_value(answer);
}

static Value ask(WolfState *state, const Question *question, bool was_waiting)
{
    Value reply;
    int32_t answer;
    if (!was_waiting &&
        wolf_host_takes(state->model, "choose", question->shown, 1 + (uint32_t)question->count, &reply)) {
        if (state->vm->signal != SIGNAL_NONE)
            return reply;
        answer = check_answer(state, question, wolf_to_number(reply));
        value_release(state->vm->heap, reply);
        return answer == WOLF_NONE ? vm_retry(state->vm) : close_choice(state, answer);
    }
    WolfRunner *runner = wolf_running(state);
    if (!runner)
        return vm_retry(state->vm);
    if (!was_waiting)
        open_choice(state, question);
    runner->at.wait = WOLF_FOR_CHOICE;
    answer = answer_by_keys(state, question, was_waiting);
    return answer == WOLF_NONE ? vm_retry(state->vm) : close_choice(state, answer);
}

BUILTIN(wolf_choose)
{
    WolfState *state = model->state;
    if (wolf_drop_if_lapsed(state))
        return NO_VALUE;
    const WolfRunner *runner = wolf_running(state);
    bool was_waiting = runner && runner->at.wait == WOLF_FOR_CHOICE;
    /* There is one window, so a second choice waits its turn. */
    if (state->choice.open && !was_waiting)
        return vm_retry(model->vm);
    Question question = {
        value_integer(arguments[0]), value_integer(arguments[1]), (int32_t)count - 2, {empty_string_value()}};
    for (int32_t i = 0; i < question.count && !was_waiting; i++) {
        question.shown[1 + i] = wolf_plain_text(state, arguments[2 + i]);
        wolf_set(state, WOLF_AT_SYSTEM_STRING + SYSTEM_CAPTIONS + i, WOLF_NONE, question.shown[1 + i]);
    }
    Value answer = ask(state, &question, was_waiting);
    for (int32_t i = 0; i < question.count; i++)
        value_release(model->heap, question.shown[1 + i]);
    return answer;
}

BUILTIN(wolf_stop_choice)
{
    WolfChoice *choice = &((WolfState *)model->state)->choice;
    Value answer;
    if (wolf_host_takes(model, "stop-choice", arguments, count, &answer))
        return answer;
    choice->stopped = choice->open;
    return NO_VALUE;
}

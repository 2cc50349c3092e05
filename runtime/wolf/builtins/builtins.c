/* The table of built-ins, and those that belong to no other file. */
#include "runtime/wolf/model/model.h"

#include <math.h>

enum {
    SYSTEM_FACE = 0,
    SYSTEM_RESET_CAUSE = 120,
    RESET_BY_COMMAND = 2
};

bool wolf_host_takes(Model *model, const char *name, const Value *arguments, uint32_t count, Value *answer)
{
    *answer = NO_VALUE;
    return model->has_host && model_command(model, name, arguments, count, answer) != COMMAND_DECLINED;
}

static Value leave_to_host(Model *model, const char *name, const Value *arguments, uint32_t count)
{
    Value answer;
    if (!wolf_host_takes(model, name, arguments, count, &answer))
        model_count_unhandled(model, name);
    return answer;
}

/* (name, argument...) */
static WOLF_BUILTIN(host)
{
    char name[32] = {0};
    Units units = value_units(arguments[0]);
    for (size_t i = 0; i < units.length && i + 1 < sizeof name; i++)
        name[i] = (char)(units.units[i] & 0x7F);
    return leave_to_host(model, name, arguments + 1, count - 1);
}

/* ---- Numbers ---- */

static WOLF_BUILTIN(number)
{
    (void)model;
    return integer_value(wolf_to_number(arguments[0]));
}

static WOLF_BUILTIN(text)
{
    return wolf_to_text(model->heap, arguments[0]);
}

static WOLF_BUILTIN(random_between)
{
    return integer_value(
        vm_random_between(model->vm, value_integer(arguments[0]), value_integer(arguments[1])));
}

/* An exact right side. Its denominator is 1 unless it is a real quotient. */
typedef struct Fraction {
    int64_t numerator, denominator;
} Fraction;

static Fraction right_side(int32_t operation, bool real, int64_t a, int64_t b)
{
    if (operation != WOLF_OVER)
        return (Fraction){operation == WOLF_PLUS ? a + b : operation == WOLF_MINUS ? a - b : a * b, 1};
    b = b ? b : 1;
    return real ? (Fraction){a, b} : (Fraction){a / b, 1};
}

/* The library's result may fall just short of a whole number that is exact, as sin 30° does. */
static int64_t truncated(double value)
{
    return (int64_t)(value + (value < 0 ? -1e-7 : 1e-7));
}

static int64_t apply(int32_t assignment, int64_t old, Fraction right)
{
    const double tenth_of_a_degree = M_PI / 1800;
    double value = (double)right.numerator / (double)right.denominator;
    int64_t scaled = old * right.denominator;
    switch (assignment) {
    case WOLF_ASSIGN_ADD:
        return (scaled + right.numerator) / right.denominator;
    case WOLF_ASSIGN_SUBTRACT:
        return (scaled - right.numerator) / right.denominator;
    case WOLF_ASSIGN_DIVIDE:
        return right.numerator ? scaled / right.numerator : old;
    case WOLF_ASSIGN_REMAINDER:
        return right.numerator ? scaled % right.numerator / right.denominator : 0;
    case WOLF_ASSIGN_SINE:
        return truncated(1000 * sin(fmod(value, 3600) * tenth_of_a_degree));
    case WOLF_ASSIGN_COSINE:
        return truncated(1000 * cos(fmod(value, 3600) * tenth_of_a_degree));
    default:
        return value > 0 ? truncated(1000 * sqrt(value)) : 0;
    }
}

/* (assignment, operator, real, the old value, a, b, limit) */
static WOLF_BUILTIN(calculate)
{
    int32_t assignment = value_integer(arguments[0]);
    int32_t a = value_integer(arguments[4]);
    int32_t b = value_integer(arguments[5]);
    int32_t limit = wolf_within(value_integer(arguments[6]), 0, INT32_MAX);
    vm_charge(model->vm, 10);
    if (assignment == WOLF_ASSIGN_ANGLE) {
        double angle = atan2(b, a) * 1800 / M_PI;
        return integer_value((int32_t)(truncated(angle < 0 ? angle + 3600 : angle) % 3600));
    }
    Fraction right = right_side(value_integer(arguments[1]), value_integer(arguments[2]), a, b);
    return integer_value(wolf_within(apply(assignment, value_integer(arguments[3]), right), -limit, limit));
}

/* ---- Text ---- */

static WOLF_BUILTIN(plain_text)
{
    return wolf_plain_text(model->state, arguments[0]);
}

/* A first line such as @5 chooses a face. Gives where the message itself starts. */
static size_t take_face(Units message, int32_t *face)
{
    size_t end = 1;
    int64_t number = 0;
    if (!message.length || message.units[0] != '@')
        return 0;
    for (; end < message.length && end < 10 && ascii_is_digit(message.units[end]); end++)
        number = number * 10 + (message.units[end] - '0');
    if (end == 1 || (end < message.length && message.units[end] != '\n'))
        return 0;
    *face = (int32_t)number;
    return end + (end < message.length);
}

static WOLF_BUILTIN(message)
{
    WolfState *state = model->state;
    if (wolf_drop_if_lapsed(state))
        return NO_VALUE;
    Value shown[2] = {wolf_plain_text(state, arguments[0])};
    Units whole = value_units(shown[0]);
    int32_t face = WOLF_NONE;
    size_t start = take_face(whole, &face);
    if (start) {
        value_replace(model->heap, &shown[0],
                      string_from_units(model->heap, (Units){whole.units + start, whole.length - start}));
        wolf_set(state, WOLF_AT_SYSTEM + SYSTEM_FACE, WOLF_NONE, integer_value(face));
    }
    shown[1] = arguments[0];
    Value answer;
    if (!wolf_host_takes(model, "message", shown, 2, &answer) && (!start || value_units(shown[0]).length) &&
        model_print(model, shown[0]))
        model_print_utf8(model, SLICE("\n"));
    value_release(model->heap, shown[0]);
    return answer;
}

static WOLF_BUILTIN(debug)
{
    if (!model->has_host)
        return NO_VALUE;
    Value shown = wolf_plain_text(model->state, arguments[0]);
    model_notify(model, "debug", &shown, 1);
    value_release(model->heap, shown);
    return NO_VALUE;
}

/* (the text that the box starts with, its greatest length) */
static WOLF_BUILTIN(input)
{
    Value answer;
    if (!wolf_host_takes(model, "input", arguments, 1, &answer)) {
        model_count_unhandled(model, "input");
        return wolf_to_text(model->heap, arguments[0]);
    }
    value_replace(model->heap, &answer, wolf_to_text(model->heap, answer));
    return answer;
}

static WOLF_BUILTIN(missing_event)
{
    Buffer name = {0};
    buffer_format(model->heap, &name, "call of the missing event '%s'", model_show(model, arguments[0]));
    model_count_unhandled(model, buffer_finish(model->heap, &name).bytes);
    vm_charge(model->vm, 100);
    VECTOR_FREE(model->heap, &name);
    return NO_VALUE;
}

static WOLF_BUILTIN(missing_label)
{
    model_warn(model, "wolf-missing-label", "this event has no label '%s', so the jump does nothing",
               model_show(model, arguments[0]));
    vm_charge(model->vm, 50);
    return NO_VALUE;
}

/* (which, message) */
static WOLF_BUILTIN(fault)
{
    uint32_t which = (uint32_t)value_integer(arguments[0]);
    return vm_fail(model->vm, wolf_fault_codes[which % WOLF_FAULT_COUNT], "%s",
                   model_show(model, arguments[1]));
}

/* ---- Time, and the end of the game ---- */

static WOLF_BUILTIN(wait_frames)
{
    WolfRunner *runner = wolf_running(model->state);
    if (value_integer(arguments[0]) <= 0)
        return NO_VALUE;
    if (runner) {
        runner->at.wait = WOLF_FOR_FRAMES;
        runner->at.frames = value_integer(arguments[0]);
    }
    return vm_wait(model->vm);
}

static Value let_others_move(Model *model, const char *name, bool allowed)
{
    Value answer;
    if (!wolf_host_takes(model, name, NULL, 0, &answer))
        ((WolfState *)model->state)->clock.others_move = allowed;
    return answer;
}

static WOLF_BUILTIN(allow_moves)
{
    (void)arguments;
    return let_others_move(model, "allow-moves", true);
}

static WOLF_BUILTIN(forbid_moves)
{
    (void)arguments;
    return let_others_move(model, "forbid-moves", false);
}

static WOLF_BUILTIN(forget_picture_delays)
{
    Value answer;
    wolf_host_takes(model, "forget-picture-delays", arguments, count, &answer);
    return answer;
}

/* Ends every event. The task of a host's own call is none of theirs, so it is unwound. */
static Value stop_game(Model *model, const char *name, bool restart)
{
    WolfState *state = model->state;
    Value answer;
    if (wolf_host_takes(model, name, NULL, 0, &answer))
        return answer;
    if (!wolf_running(state))
        vm_unwind(model->vm);
    wolf_end_game(state);
    if (restart) {
        wolf_clear(model);
        wolf_erase_pictures(state, INT32_MIN, INT32_MAX);
        wolf_begin_game(state);
        wolf_set(state, WOLF_AT_SYSTEM + SYSTEM_RESET_CAUSE, WOLF_NONE, integer_value(RESET_BY_COMMAND));
    }
    return NO_VALUE;
}

/* Without a map there is no title to go back to. */
static WOLF_BUILTIN(title)
{
    (void)arguments;
    return stop_game(model, "title", ((WolfState *)model->state)->game->maps.count > 0);
}

static WOLF_BUILTIN(quit)
{
    (void)arguments;
    return stop_game(model, "quit", false);
}

const Builtin wolf_builtins[] = {
    {"host", host, 1, UINT8_MAX},
    {"number", number, 1, 1},
    {"text", text, 1, 1},
    {"random", random_between, 2, 2},
    {"calculate", calculate, 7, 7},
    {"get", wolf_get_builtin, 2, 2},
    {"get-number", wolf_get_number_builtin, 2, 2},
    {"set", wolf_set_builtin, 3, 3},
    {"cell", wolf_cell, 4, 4},
    {"cell-number", wolf_cell_number, 4, 4},
    {"cell-text", wolf_cell_text, 4, 4},
    {"set-cell", wolf_set_cell, 5, 5},
    {"count", wolf_count, 3, 3},
    {"name", wolf_name_builtin, 4, 4},
    {"find-name", wolf_find_name_builtin, 5, 5},
    {"clear-rows", wolf_clear_rows, 1, 2},
    {"insert-rows", wolf_insert_rows, 3, 3},
    {"remove-rows", wolf_remove_rows, 3, 3},
    {"copy-row", wolf_copy_row, 3, 3},
    {"sort-rows", wolf_sort_rows, 5, 5},
    {"array-cell", wolf_array_cell, 3, 3},
    {"set-array-cell", wolf_set_array_cell, 4, 4},
    {"array-size", wolf_array_size, 2, 2},
    {"array-text", wolf_array_text, 1, 2},
    {"delete-array", wolf_delete_array, 1, 1},
    {"clear-array-column", wolf_clear_array_column, 2, 2},
    {"edit-array", wolf_edit_array, 6, 6},
    {"edit-array-column", wolf_edit_array_column, 6, 6},
    {"text-piece", wolf_text_piece, 3, 3},
    {"text-rest", wolf_text_rest, 3, 3},
    {"text-edit", wolf_text_edit, 4, 4},
    {"text-match", wolf_text_match, 4, 4},
    {"text-test", wolf_text_test, 3, 3},
    {"text-plain", plain_text, 1, 1},
    {"hidden-code", wolf_hidden_code, 1, 1},
    {"message", message, 1, 1},
    {"debug", debug, 1, 1},
    {"input", input, 2, 2},
    {"choose", wolf_choose, 2, 2 + WOLF_MOST_CAPTIONS},
    {"stop-choice", wolf_stop_choice, 0, 0},
    {"key", wolf_key, 2, 2},
    {"ban-keys", wolf_ban_keys, 2, 2},
    {"press-keys", wolf_press_keys, 2, 2},
    {"find-event", wolf_find_event, 1, 1},
    {"enter-event", wolf_enter_event, 1, 1 + 2 * WOLF_INPUTS},
    {"event-result", wolf_event_result, 1, 1},
    {"find-function", wolf_find_function, 3, 3},
    {"reserve", wolf_reserve, 1, 1},
    {"missing-event", missing_event, 1, 1},
    {"missing-label", missing_label, 1, 1},
    {"fault", fault, 2, 2},
    {"wait", wait_frames, 1, 1},
    {"title", title, 0, 0},
    {"quit", quit, 0, 0},
    {"transfer", wolf_transfer, 6, 6},
    {"move", wolf_move, 3, 3},
    {"wait-for-moves", wolf_wait_for_moves, 0, 1},
    {"allow-moves", allow_moves, 0, 0},
    {"forbid-moves", forbid_moves, 0, 0},
    {"erase-event", wolf_erase_event, 2, 2},
    {"set-tiles", wolf_set_tiles, 6, 6},
    {"set-passage", wolf_set_passage, 2, 2},
    {"set-tileset", wolf_set_tileset, 1, 1},
    {"ask-character", wolf_ask_character, 2, 2},
    {"ask-place", wolf_ask_place, 4, 4},
    {"ask-game", wolf_ask_game, 1, 1},
    {"ask-picture", wolf_ask_picture, 2, 2},
    {"show-picture", wolf_show_picture, 21, 21},
    {"move-picture", wolf_move_picture, 16, 16},
    {"erase-picture", wolf_erase_picture, 4, 4},
    {"forget-picture-delays", forget_picture_delays, 2, 2},
    {NULL, NULL, 0, 0},
};

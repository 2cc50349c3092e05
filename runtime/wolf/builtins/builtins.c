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
    bool asks = slice_starts_with(slice_of(name), SLICE("read-")) || strcmp(name, "list-files") == 0;
    if (!wolf_host_takes(model, name, arguments, count, &answer))
        (asks ? model_count_invented : model_count_unhandled)(model, name);
    return answer;
}

/* (name, argument...) */
BUILTIN(wolf_builtin_host)
{
    char name[32] = {0};
    Units units = value_units(arguments[0]);
    for (size_t i = 0; i < units.length && i + 1 < sizeof name; i++)
        name[i] = (char)(units.units[i] & 0x7F);
    return leave_to_host(model, name, arguments + 1, count - 1);
}

/* ---- Numbers ---- */

BUILTIN(wolf_builtin_number)
{
    return integer_value(wolf_to_number(arguments[0]));
}

BUILTIN(wolf_builtin_text)
{
    return wolf_to_text(model->heap, arguments[0]);
}

BUILTIN(wolf_builtin_random_between)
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
BUILTIN(wolf_builtin_calculate)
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

BUILTIN(wolf_builtin_plain_text)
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

BUILTIN(wolf_builtin_message)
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

BUILTIN(wolf_builtin_debug)
{
    if (!model->has_host)
        return NO_VALUE;
    Value shown = wolf_plain_text(model->state, arguments[0]);
    model_notify(model, "debug", &shown, 1);
    value_release(model->heap, shown);
    return NO_VALUE;
}

/* (the text that the box starts with, its greatest length) */
BUILTIN(wolf_builtin_input)
{
    Value answer;
    if (!wolf_host_takes(model, "input", arguments, 1, &answer)) {
        model_count_unhandled(model, "input");
        return wolf_to_text(model->heap, arguments[0]);
    }
    value_replace(model->heap, &answer, wolf_to_text(model->heap, answer));
    return answer;
}

BUILTIN(wolf_builtin_missing_event)
{
    Buffer name = {0};
    buffer_format(model->heap, &name, "call of the missing event '%s'", model_show(model, arguments[0]));
    model_count_unhandled(model, buffer_finish(model->heap, &name).bytes);
    vm_charge(model->vm, 100);
    VECTOR_FREE(model->heap, &name);
    return NO_VALUE;
}

BUILTIN(wolf_builtin_missing_label)
{
    model_warn(model, "wolf-missing-label", "this event has no label '%s', so the jump does nothing",
               model_show(model, arguments[0]));
    vm_charge(model->vm, 50);
    return NO_VALUE;
}

/* (which, message) */
BUILTIN(wolf_builtin_fault)
{
    uint32_t which = (uint32_t)value_integer(arguments[0]);
    return vm_fail(model->vm, wolf_fault_codes[which % WOLF_FAULT_COUNT], "%s",
                   model_show(model, arguments[1]));
}

/* ---- Time, and the end of the game ---- */

BUILTIN(wolf_builtin_wait_frames)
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

BUILTIN(wolf_builtin_allow_moves)
{
    return let_others_move(model, "allow-moves", true);
}

BUILTIN(wolf_builtin_forbid_moves)
{
    return let_others_move(model, "forbid-moves", false);
}

BUILTIN(wolf_builtin_forget_picture_delays)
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
BUILTIN(wolf_builtin_title)
{
    return stop_game(model, "title", ((WolfState *)model->state)->game->maps.count > 0);
}

BUILTIN(wolf_builtin_quit)
{
    return stop_game(model, "quit", false);
}

const Builtin wolf_builtins[] = {WOLF_BUILTINS(BUILTIN_ROW){0}};

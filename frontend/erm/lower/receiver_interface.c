/* IF: flags, the hero of the w variables, messages and dialogs. A dialog shows its text, tells the host its
 * parameters, and then asks through the commands `choose` and `input` that every dialect shares. */
#include "frontend/erm/lower/lower.h"

typedef enum DialogType {
    DIALOG_MESSAGE = 1,
    DIALOG_QUESTION = 2,
    DIALOG_CHOOSE = 7,
    DIALOG_MAY_CHOOSE = 10
} DialogType;

/* The items of DIALOG are the parameters of IF:D. */
enum {
    CUSTOM_TITLE = 1,
    CUSTOM_INPUT = 2,
    CUSTOM_GROUP = 3,
    CUSTOM_BUTTONS = 12,
    FIRST_LIST_ITEM = 4
};

static void lower_flag_digits(ErmLowering *lowering, const ErmCommand *command)
{
    IrOperand digits = erm_capture(lowering, erm_integer(lowering, erm_parameter(command, 0)));
    for (int32_t number = 10; number >= 1; number--) {
        ErmSpot flag = erm_locate_index(lowering, ERM_FLAG, ir_integer(number), command->position);
        IrOperand value = erm_binary(lowering, IR_AND, digits, ir_integer(1));
        if (command->letter != 'A')
            value = erm_binary(lowering, command->letter == 'S' ? IR_OR : IR_GREATER,
                               erm_read(lowering, &flag), value);
        erm_write(lowering, &flag, value);
        digits = erm_binary(lowering, IR_DIVIDE, digits, ir_integer(10));
    }
}

static void lower_flag(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 2, ERM_MOST_PARAMETERS))
        return;
    IrOperand number = erm_integer(lowering, command->parameters);
    const ErmOperand *parameter = &command->parameters[1];
    IrOperand value = ir_integer(1);
    if (parameter->mode == ERM_GET)
        erm_warn(lowering, ERM_FAULT_ENGINE_QUIRK, parameter->position,
                 "IF:V cannot read a flag; this sets it");
    else
        value = erm_binary(lowering, IR_NOT_EQUAL, erm_integer(lowering, parameter), ir_integer(0));
    erm_set_flag(lowering, number, value, command->parameters->position);
}

static void lower_hero_choice(ErmLowering *lowering, const ErmCommand *command)
{
    IrOperand hero = erm_integer(lowering, erm_parameter(command, 0));
    IrOperand current = erm_store_item(lowering, ERM_STORE_STATE, ERM_STATE_HERO);
    if (hero.kind != IR_INTEGER) {
        IrOperand is_current = erm_label(lowering);
        IrOperand done = erm_label(lowering);
        hero = erm_capture(lowering, hero);
        ERM_EMIT(lowering, IR_JUMP_EQUAL, hero, ir_integer(-1), is_current);
        erm_bind(lowering, done);
        erm_begin_cold(lowering, is_current);
        ERM_EMIT(lowering, IR_MOVE, hero, current);
        erm_end_cold(lowering, done);
    } else if (hero.value == -1) {
        hero = current;
    }
    erm_require_range(lowering, "hero ", hero, 0, ERM_HERO_COUNT - 1);
    ERM_EMIT(lowering, IR_MULTIPLY, erm_store_item(lowering, ERM_STORE_STATE, ERM_STATE_W_BASE), hero,
             ir_integer(ERM_W_COUNT));
}

/* Evaluates the parameters, of which those from `first_text` to `last_text` are strings, and tells the host.
 */
static void announce(ErmLowering *lowering, const ErmCommand *command, uint32_t first_text,
                     uint32_t last_text, IrOperand *values)
{
    const char name[] = {'I', 'F', ':', command->letter};
    IrOperand arguments[1 + ERM_MOST_PARAMETERS] = {erm_text(lowering, (Slice){name, sizeof name})};
    for (uint32_t i = 0; i < ERM_MOST_PARAMETERS; i++) {
        const ErmOperand *parameter = erm_parameter(command, i);
        if (i >= first_text && i <= last_text)
            values[i] = erm_text_or_index(lowering, parameter);
        else
            values[i] = erm_type_of(parameter) == ERM_TEXT ? ir_integer(0) : erm_value(lowering, parameter);
        arguments[1 + i] = values[i] = erm_capture(lowering, values[i]);
    }
    erm_builtin(lowering, (IrOperand){0}, "announce", arguments, 1U + command->count);
}

static IrOperand choose(ErmLowering *lowering, Slice prompt, const char *const *captions, size_t count)
{
    IrOperand arguments[1 + 8] = {erm_text(lowering, prompt)};
    for (size_t i = 0; i < count; i++)
        arguments[1 + i] = erm_text(lowering, slice_of(captions[i]));
    return erm_builtin(lowering, erm_raw(lowering), "choose", arguments, 1 + count);
}

static IrOperand ask(ErmLowering *lowering, Slice prompt)
{
    static const char *const captions[] = {"Yes", "No"};
    return erm_binary(lowering, IR_EQUAL, choose(lowering, prompt, captions, 2), ir_integer(1));
}

static IrOperand pick_picture(ErmLowering *lowering, size_t count)
{
    static const char *const captions[] = {"Picture 1", "Picture 2", "Picture 3", "Picture 4",
                                           "Picture 5", "Picture 6", "Picture 7", "Picture 8"};
    return choose(lowering, SLICE(""), captions, count);
}

/* Starts the code for one type of dialog. Gives the label that ends it, or none if the type cannot be that.
 */
static IrOperand begin_type(ErmLowering *lowering, IrOperand type, DialogType wanted)
{
    if (type.kind == IR_INTEGER && type.value != (int32_t)wanted)
        return (IrOperand){0};
    IrOperand other = erm_label(lowering);
    ERM_EMIT(lowering, IR_JUMP_NOT_EQUAL, type, ir_integer(wanted), other);
    return other;
}

static void lower_question(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 2, 9))
        return;
    uint32_t last = command->count - 1U;
    bool has_text =
        command->count % 2 || command->count == 2 || erm_type_of(&command->parameters[last]) == ERM_TEXT;
    last += !has_text;
    IrOperand values[ERM_MOST_PARAMETERS];
    announce(lowering, command, last, last, values);
    IrOperand text = values[last];
    IrOperand type = last == 1  ? ir_integer(DIALOG_QUESTION)
                     : last < 4 ? ir_integer(DIALOG_MESSAGE)
                                : values[last - 1];
    Position position = command->parameters->position;
    ERM_DO(lowering, "show", text);
    IrOperand end = begin_type(lowering, type, DIALOG_QUESTION);
    if (!erm_absent(end))
        erm_set_flag(lowering, values[0], ask(lowering, SLICE("")), position);
    erm_bind(lowering, end);
    end = begin_type(lowering, type, DIALOG_CHOOSE);
    if (!erm_absent(end))
        erm_set_flag(lowering, values[0],
                     erm_binary(lowering, IR_EQUAL, pick_picture(lowering, 2), ir_integer(1)), position);
    erm_bind(lowering, end);
    end = begin_type(lowering, type, DIALOG_MAY_CHOOSE);
    if (!erm_absent(end)) {
        ErmSpot answer = erm_locate_index(lowering, ERM_V, values[0], position);
        erm_write(lowering, &answer, pick_picture(lowering, 2));
    }
    erm_bind(lowering, end);
}

/* A question gives 1 or 0, and a choice the picture's number from 0, or -1. */
static IrOperand answer_by_type(ErmLowering *lowering, IrOperand type)
{
    IrOperand answer = erm_raw(lowering);
    ERM_EMIT(lowering, IR_MOVE, answer, ir_integer(-1));
    static const DialogType types[] = {DIALOG_QUESTION, DIALOG_CHOOSE, DIALOG_MAY_CHOOSE};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        IrOperand end = begin_type(lowering, type, types[i]);
        if (!erm_absent(end) && types[i] == DIALOG_QUESTION)
            ERM_EMIT(lowering, IR_MOVE, answer, ask(lowering, SLICE("")));
        else if (!erm_absent(end))
            ERM_EMIT(lowering, IR_SUBTRACT, answer, pick_picture(lowering, 8), ir_integer(1));
        erm_bind(lowering, end);
    }
    return answer;
}

static void show_typed(ErmLowering *lowering, IrOperand type, IrOperand text, const ErmOperand *target)
{
    ERM_DO(lowering, "show", text);
    IrOperand answer = answer_by_type(lowering, type);
    if (target->mode == ERM_GET && erm_need_get(lowering, target, ERM_INTEGER))
        erm_assign(lowering, target, answer);
}

static void lower_message(ErmLowering *lowering, const ErmCommand *command)
{
    if (command->count == 3) {
        IrOperand values[ERM_MOST_PARAMETERS];
        announce(lowering, command, 2, 2, values);
        show_typed(lowering, values[1], values[2], command->parameters);
        return;
    }
    const ErmOperand *text = erm_parameter(command, command->count == 2);
    if (erm_need_parameters(lowering, command, 0, 2))
        ERM_DO(lowering, "message",
               erm_text(lowering, command->letter == 'M' ? SLICE("IF:M") : SLICE("IF:L")),
               erm_text_or_index(lowering, text));
}

static void lower_pictures(ErmLowering *lowering, const ErmCommand *command)
{
    if (command->count >= 4 && erm_type_of(&command->parameters[1]) != ERM_TEXT) {
        erm_lower_game(lowering, command);
        return;
    }
    uint32_t text = command->count >= 2;
    IrOperand values[ERM_MOST_PARAMETERS];
    announce(lowering, command, text, text, values);
    show_typed(lowering, text ? values[0] : ir_integer(DIALOG_MESSAGE), values[text],
               erm_parameter(command, 2));
}

static void lower_custom_setup(ErmLowering *lowering, const ErmCommand *command)
{
    IrOperand values[ERM_MOST_PARAMETERS];
    announce(lowering, command, 1, ERM_MOST_PARAMETERS, values);
    for (int32_t i = 1; i < ERM_MOST_PARAMETERS; i++)
        if (i <= CUSTOM_GROUP || i >= CUSTOM_BUTTONS)
            ERM_EMIT(lowering, IR_MOVE, erm_store_item(lowering, ERM_STORE_DIALOG, i), values[i]);
}

static void lower_custom_dialog(ErmLowering *lowering, const ErmCommand *command)
{
    IrOperand values[ERM_MOST_PARAMETERS];
    announce(lowering, command, 1, 0, values);
    IrOperand items[ERM_MOST_PARAMETERS];
    for (int32_t i = 0; i < ERM_MOST_PARAMETERS; i++)
        items[i] = erm_store_item(lowering, ERM_STORE_DIALOG, i);
    ERM_DO(lowering, "show", items[CUSTOM_TITLE]);
    erm_assign(lowering, &(ErmOperand){ERM_Z, .number = 1},
               ERM_REFERENCE(lowering, "input", items[CUSTOM_INPUT]));
    items[CUSTOM_BUTTONS - 1] = items[CUSTOM_GROUP];
    IrOperand button = erm_builtin(lowering, erm_raw(lowering), "choose", &items[CUSTOM_BUTTONS - 1], 5);
    button = erm_binary(lowering, IR_SUBTRACT, button, erm_binary(lowering, IR_EQUAL, button, ir_integer(0)));
    for (int32_t i = 1; i < ERM_MOST_PARAMETERS; i++)
        if (i <= CUSTOM_GROUP || i >= CUSTOM_BUTTONS)
            ERM_EMIT(lowering, IR_MOVE, items[i], ir_no_value());
    const ErmOperand *target = erm_parameter(command, 0);
    if (target->mode != ERM_GET) {
        ErmSpot spot = erm_locate_index(lowering, ERM_V, values[0], command->position);
        erm_write(lowering, &spot, button);
    } else if (erm_need_get(lowering, target, ERM_INTEGER)) {
        erm_assign(lowering, target, button);
    }
}

/* Radio buttons take one choice. Each choice flips a check box, until one takes "OK" or there is none. */
static void lower_list(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, FIRST_LIST_ITEM + 1, ERM_MOST_PARAMETERS))
        return;
    IrOperand values[ERM_MOST_PARAMETERS + 1];
    announce(lowering, command, FIRST_LIST_ITEM - 1, ERM_MOST_PARAMETERS, values);
    int32_t items = command->count - FIRST_LIST_ITEM;
    IrOperand state = erm_raw(lowering);
    IrOperand accept = values[command->count] = erm_reference(lowering);
    IrOperand again = erm_label(lowering);
    IrOperand done = erm_label(lowering);
    ERM_DO(lowering, "show", values[FIRST_LIST_ITEM - 1]);
    values[FIRST_LIST_ITEM - 1] = ir_no_value();
    ERM_EMIT(lowering, IR_MOVE, state, values[2]);
    ERM_EMIT(lowering, IR_MOVE, accept, ir_no_value());
    ERM_EMIT(lowering, IR_JUMP_NOT_EQUAL, values[0], ir_integer(0), again);
    ERM_EMIT(lowering, IR_MOVE, accept, erm_text(lowering, SLICE("OK")));
    erm_bind(lowering, again);
    erm_begin_command(lowering, command->position);
    IrOperand choice =
        erm_builtin(lowering, erm_raw(lowering), "choose", &values[FIRST_LIST_ITEM - 1], (size_t)items + 2);
    IrOperand item = erm_binary(lowering, IR_SUBTRACT, choice, ir_integer(1));
    ERM_EMIT(lowering, IR_JUMP_NOT_BELOW, item, ir_integer(items), done);
    IrOperand bit = erm_binary(lowering, IR_SHIFT_LEFT, ir_integer(1), item);
    ERM_EMIT(lowering, IR_XOR, state, state, bit);
    ERM_EMIT(lowering, IR_JUMP_EQUAL, values[0], ir_integer(0), again);
    ERM_EMIT(lowering, IR_MOVE, state, bit);
    erm_bind(lowering, done);
    ErmSpot answer = erm_locate_index(lowering, ERM_V, values[1], command->parameters[1].position);
    erm_write(lowering, &answer, state);
}

static void lower_riddle(ErmLowering *lowering, const ErmCommand *command)
{
    IrOperand values[ERM_MOST_PARAMETERS];
    announce(lowering, command, 1, 0, values);
    Slice prompt = SLICE("Is the Sphinx's riddle answered rightly?");
    erm_set_flag(lowering, ir_integer(1), ask(lowering, prompt), command->position);
}

void erm_lower_interface(ErmLowering *lowering, const ErmCommand *command)
{
    static void (*const commands[26])(ErmLowering *, const ErmCommand *) = {
        ['A' - 'A'] = lower_flag_digits, ['D' - 'A'] = lower_custom_setup, ['E' - 'A'] = lower_custom_dialog,
        ['G' - 'A'] = lower_list,        ['L' - 'A'] = lower_message,      ['M' - 'A'] = lower_message,
        ['N' - 'A'] = lower_pictures,    ['Q' - 'A'] = lower_question,     ['R' - 'A'] = lower_flag_digits,
        ['S' - 'A'] = lower_flag_digits, ['V' - 'A'] = lower_flag,         ['W' - 'A'] = lower_hero_choice,
        ['X' - 'A'] = lower_riddle};
    if (commands[command->letter - 'A'])
        commands[command->letter - 'A'](lowering, command);
    else
        erm_lower_game(lowering, command);
}

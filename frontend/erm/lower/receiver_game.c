/* Commands that belong to the game. Each is one call of the built-in `game`, with the command's traits, its
 * name, its form, its selectors and its parameters. The form has a '#' for each selector, a ':', and for each
 * parameter '#', '?' or a 'd' prefix, with slashes between: "#:#/d+". The answer to parameter n is left in
 * item n of ANSWERS. A comparison is a '?' whose answer is compared here. */
#include "frontend/erm/lower/lower.h"

enum {
    FIXED_ARGUMENTS = 3,
    MOST_VALUES = ERM_MOST_SERVICE_PARAMETERS + 1
};

typedef struct GameCall {
    IrOperand arguments[FIXED_ARGUMENTS + ERM_MOST_SELECTORS + MOST_VALUES];
    size_t count;
    char form[2 * ERM_MOST_SELECTORS + 4 * MOST_VALUES + 1];
    size_t form_length;
    ErmOperand parameters[MOST_VALUES];
    ErmCommand command;
} GameCall;

static void add_argument(GameCall *call, const char *form, IrOperand value)
{
    if (call->form_length && call->form[call->form_length - 1] != ':')
        call->form[call->form_length++] = '/';
    for (const char *letter = form; *letter; letter++)
        call->form[call->form_length++] = *letter;
    call->arguments[call->count++] = value;
}

/* v[index + offset] */
static ErmSpot v_after(ErmLowering *lowering, IrOperand index, int32_t offset, Position position)
{
    bool fixed = index.kind == IR_INTEGER && index.value <= ERM_V_COUNT;
    IrOperand moved = fixed    ? ir_integer(index.value + offset)
                      : offset ? erm_binary(lowering, IR_ADD, index, ir_integer(offset))
                               : index;
    return erm_locate_index(lowering, ERM_V, moved, position);
}

/* A lone number names the three v variables that hold the square; for a town, -1 is the one in hand. */
static void add_square(ErmLowering *lowering, GameCall *call, bool is_town)
{
    const ErmOperand *selector = erm_selector(lowering->statement, 0);
    IrOperand index = erm_integer(lowering, selector);
    if (is_town && index.kind == IR_INTEGER && index.value == -1) {
        add_argument(call, "#", index);
        return;
    }
    IrOperand square[3] = {erm_raw(lowering), erm_raw(lowering), erm_raw(lowering)};
    IrOperand done = erm_label(lowering);
    if (is_town && index.kind != IR_INTEGER) {
        for (int32_t i = 0; i < 3; i++)
            ERM_EMIT(lowering, IR_MOVE, square[i], ir_integer(-1));
        ERM_EMIT(lowering, IR_JUMP_EQUAL, index, ir_integer(-1), done);
    }
    ErmSpot spot = {.spot = ERM_SPOT_FIXED};
    for (int32_t i = 0; i < 3 && spot.spot != ERM_SPOT_NONE; i++) {
        spot = v_after(lowering, index, i, lowering->statement->position);
        ERM_EMIT(lowering, IR_MOVE, square[i], erm_read(lowering, &spot));
        add_argument(call, "#", square[i]);
    }
    erm_bind(lowering, done);
}

static void add_selectors(ErmLowering *lowering, GameCall *call, ErmSelector selector)
{
    const ErmStatement *statement = lowering->statement;
    if ((selector == ERM_SELECT_SQUARE || selector == ERM_SELECT_TOWN) && statement->selector_count <= 1)
        add_square(lowering, call, selector == ERM_SELECT_TOWN);
    else if (selector != ERM_SELECT_NOTHING)
        for (uint32_t i = 0; i == 0 || i < statement->selector_count; i++)
            add_argument(call, "#", erm_value(lowering, erm_selector(statement, i)));
    call->form[call->form_length++] = ':';
}

/* Makes a parameter that is the index of a variable of `kind`, or such a variable, into '?' and that
 * variable. */
static void take_as_output(ErmOperand *parameter, ErmKind kind, int32_t offset)
{
    if (!erm_has_index(parameter->kind) || parameter->kind != kind) {
        if (parameter->index_kind != ERM_NUMBER || erm_type_of(parameter) != ERM_INTEGER ||
            parameter->plus_day || (offset && parameter->kind != ERM_NUMBER))
            return;
        parameter->index_kind = parameter->kind;
        parameter->kind = (uint8_t)kind;
        parameter->number = parameter->number > ERM_V_COUNT ? parameter->number : parameter->number + offset;
    }
    parameter->mode = ERM_GET;
}

/* A few commands name their outputs without '?'. The host and the model see them with it. */
static void mark_outputs(uint32_t receiver, GameCall *call)
{
    ErmCommand *command = &call->command;
    ErmOperand *parameters = call->parameters;
    if (receiver == ERM_RECEIVER('U', 'N') && command->letter == 'N' && command->count >= 3 &&
        !(erm_is_constant(parameters) && parameters->number == 5)) {
        ErmOperand output = parameters[1];
        take_as_output(&output, ERM_Z, 0);
        memmove(&parameters[1], &parameters[2], (command->count - 2U) * sizeof output);
        parameters[command->count - 1] = output;
    } else if (receiver == ERM_RECEIVER('C', 'A') && command->letter == 'B' && command->count == 2 &&
               erm_is_constant(parameters) && parameters->number == 3) {
        parameters[command->count++] = (ErmOperand){.mode = ERM_NOT_EQUAL}; /* flag 1 says if it is built */
    } else if (receiver == ERM_RECEIVER('U', 'N') && command->letter == 'U' && command->count == 4 &&
               erm_is_constant(&parameters[3])) {
        command->count = 6;
        for (int32_t i = 2; i >= 0; i--) {
            parameters[3 + i] = parameters[3];
            take_as_output(&parameters[3 + i], ERM_V, i);
        }
    } else if (receiver == ERM_RECEIVER('U', 'N') && command->letter == 'U' && command->count >= 6) {
        for (uint32_t i = 3; i < 6; i++)
            parameters[i].mode = parameters[i].kind == ERM_NUMBER ? ERM_SET : ERM_GET;
    }
}

/* Whether the command is given the value that a '?' variable holds, as machine code is. */
static bool reads_outputs(uint32_t receiver, const ErmCommand *command)
{
    if (receiver == ERM_RECEIVER('S', 'N'))
        return strchr("EFO", command->letter) != NULL;
    return receiver == ERM_RECEIVER('U', 'N') && command->letter == 'U' && command->count > 3;
}

static void add_parameters(ErmLowering *lowering, GameCall *call, IrOperand *values)
{
    const ErmCommand *command = &call->command;
    bool in_and_out = reads_outputs(lowering->statement->receiver, command);
    for (uint32_t i = 0; i < command->count; i++) {
        const ErmOperand *parameter = &command->parameters[i];
        bool is_text = erm_type_of(parameter) == ERM_TEXT;
        IrOperand blank = is_text ? erm_text(lowering, SLICE("")) : ir_integer(0);
        values[i] = parameter->mode == ERM_GET && !in_and_out ? blank : erm_value(lowering, parameter);
        if (is_text && erm_compares(parameter->mode))
            erm_fault(lowering, ERM_FAULT_TYPE, parameter->position, "a command cannot compare strings");
        if (erm_compares(parameter->mode)) {
            values[i] = is_text ? ir_integer(0) : erm_capture(lowering, values[i]);
            add_argument(call, "?", blank);
        } else {
            add_argument(call, parameter->mode == ERM_SET ? "#" : erm_mode_prefixes[parameter->mode],
                         values[i]);
        }
    }
}

static void reject_command(ErmLowering *lowering, const ErmReceiver *receiver, const ErmCommand *command)
{
    bool compiled = !receiver->commands[0] || strstr("FU IF SN", receiver->letters);
    char letters[27] = {0};
    size_t count = 0;
    for (char letter = 'A'; letter <= 'Z' && !compiled; letter++)
        if (strchr(receiver->commands, letter))
            letters[count++] = letter;
    erm_fault(lowering, ERM_FAULT_UNKNOWN_COMMAND, command->position, "%s has no command '%c'%s%s",
              receiver->letters, command->letter, compiled ? "" : "; its commands are ", letters);
}

/* Whether all that the command does is to get or set one number, by keys that are numbers. */
static bool is_plain_property(const GameCall *call, int32_t traits)
{
    uint32_t keys = (uint32_t)traits & ERM_TRAIT_KEYS;
    bool plain = !(traits & ERM_TRAIT_ACTION) && keys <= ERM_MOST_KEYS && call->command.count == keys + 1;
    for (uint32_t i = 0; plain && i <= keys; i++)
        plain = call->parameters[i].mode == ERM_SET || (i == keys && call->parameters[i].mode == ERM_GET);
    for (size_t i = FIXED_ARGUMENTS; plain && i < call->count; i++)
        plain = ir_is_raw(call->arguments[i]);
    return plain;
}

static void lower_plain_property(ErmLowering *lowering, GameCall *call, char name[ERM_PROPERTY_NAME_LENGTH])
{
    uint32_t keys = call->command.count - 1U;
    const ErmOperand *last = &call->parameters[keys];
    name[ERM_PROPERTY_SELECTORS] = (char)('0' + call->count - FIXED_ARGUMENTS - call->command.count);
    name[ERM_PROPERTY_KEYS] = (char)('0' + keys);
    call->arguments[1] = erm_text(lowering, (Slice){name, ERM_PROPERTY_NAME_LENGTH});
    if (last->mode == ERM_GET)
        erm_assign(
            lowering, last,
            erm_builtin(lowering, erm_raw(lowering), "property", call->arguments + 1, call->count - 2));
    else
        erm_builtin(lowering, (IrOperand){0}, "set_property", call->arguments + 1, call->count - 1);
}

void erm_lower_game(ErmLowering *lowering, const ErmCommand *command)
{
    uint32_t letters = lowering->statement->receiver;
    const ErmReceiver *receiver = erm_find_receiver(&lowering->program->receivers, letters);
    GameCall call;
    call.count = FIXED_ARGUMENTS;
    call.form_length = 0;
    call.command = (ErmCommand){command->letter, command->count, command->position, call.parameters};
    for (uint32_t i = 0; i == 0 || i < command->count; i++)
        call.parameters[i] = *erm_parameter(command, i);
    mark_outputs(letters, &call);
    int32_t traits = erm_command_traits(receiver, command->letter,
                                        erm_is_constant(call.parameters) ? &call.parameters->number : NULL,
                                        call.command.count);
    if (traits < 0) {
        reject_command(lowering, receiver, command);
        return;
    }
    IrOperand values[MOST_VALUES] = {{0}};
    add_selectors(lowering, &call, receiver->selector);
    add_parameters(lowering, &call, values);
    char name[ERM_PROPERTY_NAME_LENGTH] = {receiver->letters[0], receiver->letters[1], ':', command->letter};
    call.arguments[2] = erm_text(lowering, (Slice){call.form, call.form_length});
    if (is_plain_property(&call, traits)) {
        lower_plain_property(lowering, &call, name);
        return;
    }
    call.arguments[0] = ir_integer(traits);
    call.arguments[1] = erm_text(lowering, (Slice){name, ERM_PROPERTY_SELECTORS});
    erm_checked(lowering, ERM_TEXT, "game", call.arguments, call.count);
    for (int32_t i = 0; i < call.command.count; i++) {
        const ErmOperand *parameter = &call.parameters[i];
        IrOperand answer = erm_store_item(lowering, ERM_STORE_ANSWERS, i);
        if (erm_compares(parameter->mode)) {
            IrOperand number = erm_raw(lowering);
            ERM_EMIT(lowering, IR_MOVE, number, answer);
            answer = number;
        }
        erm_deliver(lowering, parameter, values[i], answer);
    }
}

/* SN, other than its arrays. */
#include "frontend/erm/lower/lower.h"

static const ErmOperand v1 = {ERM_V, .mode = ERM_GET, .number = 1};
static const ErmOperand e1 = {ERM_E, .mode = ERM_GET, .number = 1};

static void lower_named(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 0, 2))
        return;
    const ErmOperand *name = erm_parameter(command, 0);
    if (name->mode == ERM_GET) {
        erm_value_as(lowering, name, ERM_TEXT);
    } else if (command->count < 2) {
        IrOperand key = erm_value(lowering, name);
        erm_builtin(lowering, (IrOperand){0}, "delete_named", &key, command->count);
    } else {
        const ErmOperand *parameter = &command->parameters[1];
        ErmSpot spot =
            erm_locate_name(lowering, erm_type_of(parameter) == ERM_TEXT ? ERM_TEXT : ERM_INTEGER, name);
        IrOperand value = parameter->mode == ERM_GET ? ir_integer(0) : erm_value(lowering, parameter);
        if (spot.type != ERM_TEXT)
            erm_apply(lowering, &spot, parameter, value);
        else if (parameter->mode == ERM_GET)
            erm_assign(lowering, parameter, erm_read(lowering, &spot));
        else if (parameter->mode == ERM_APPEND)
            erm_append(lowering, &spot, &value, 1);
        else
            erm_write(lowering, &spot, value);
    }
}

static void lower_characters(ErmLowering *lowering, const ErmCommand *command)
{
    const ErmOperand *parameters = command->parameters;
    if (!erm_need_parameters(lowering, command, 2, 4))
        return;
    if (command->count == 4 || erm_type_of(parameters) != ERM_TEXT) {
        erm_lower_game(lowering, command);
        return;
    }
    IrOperand text = erm_value_as(lowering, parameters, ERM_TEXT);
    IrOperand result = erm_raw(lowering);
    if (command->count == 2) {
        ERM_EMIT(lowering, IR_TEXT_LENGTH, result, text);
        if (erm_need_get(lowering, &parameters[1], ERM_INTEGER))
            erm_assign(lowering, &parameters[1], result);
        return;
    }
    IrOperand index = erm_integer(lowering, &parameters[1]);
    erm_require_range(lowering, "the position ", index, 0, INT32_MAX - 1);
    if (parameters[2].mode != ERM_GET) {
        IrOperand letter = erm_value_as(lowering, &parameters[2], ERM_TEXT);
        /* Only a z variable is passed by its address; the game changes a copy of anything else. */
        if (parameters->kind == ERM_Z)
            erm_assign(lowering, parameters, ERM_REFERENCE(lowering, "with_character", text, index, letter));
    } else if (erm_type_of(&parameters[2]) == ERM_TEXT) {
        erm_assign(lowering, &parameters[2], erm_substring_of(lowering, text, index, ir_integer(1)));
    } else {
        if (index.kind != IR_INTEGER || index.value != 0)
            erm_warn(lowering, ERM_FAULT_ENGINE_QUIRK, parameters[2].position,
                     "into a number, ERA's SN:K reads the first character, whatever the position");
        erm_assign(lowering, &parameters[2], erm_builtin(lowering, result, "first_byte", &text, 1));
    }
}

/* Here a string in an x variable is its address. */
static void lower_arguments(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 0, ERM_X_COUNT))
        return;
    IrOperand values[ERM_X_COUNT];
    erm_capture_parameters(lowering, command, true, values);
    for (int32_t i = 0; i < command->count; i++) {
        const ErmOperand *parameter = &command->parameters[i];
        ErmOperand argument = {ERM_X, .number = i + 1};
        ErmSpot spot = erm_locate(lowering, &argument);
        if (erm_type_of(parameter) != ERM_TEXT) {
            erm_apply(lowering, &spot, parameter, values[i]);
        } else if (parameter->mode != ERM_GET) {
            erm_write(lowering, &spot, ERM_RAW(lowering, "text_address", values[i]));
        } else {
            const ErmOperand read[] = {argument, {.mode = ERM_ADD}, *parameter};
            erm_lower_game(lowering, &(ErmCommand){'B', COUNT_OF(read), command->position, read});
        }
    }
}

static void note_interpolation(ErmLowering *lowering)
{
    erm_expose(lowering, ERM_QUICK_BITS);
    lowering->uses_w = lowering->translates = true;
}

static void lower_interpolation(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 2, ERM_MOST_SERVICE_PARAMETERS) ||
        !erm_need_get(lowering, &command->parameters[1], ERM_TEXT))
        return;
    note_interpolation(lowering);
    IrOperand text = erm_value_as(lowering, command->parameters, ERM_TEXT);
    erm_assign(lowering, &command->parameters[1], ERM_CHECKED(lowering, ERM_TEXT, "interpolate", text));
}

static void lower_constant(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 2, ERM_MOST_SERVICE_PARAMETERS) ||
        !erm_need_get(lowering, &command->parameters[1], ERM_INTEGER) ||
        (command->count > 2 && !erm_need_get(lowering, &command->parameters[2], ERM_INTEGER)))
        return;
    lowering->reads_constants = true;
    IrOperand name = erm_value_as(lowering, command->parameters, ERM_TEXT);
    IrOperand value = ERM_RAW(lowering, "constant", name);
    if (command->count > 2)
        erm_assign(lowering, &command->parameters[2], ERM_RAW(lowering, "has_constant", name));
    erm_assign(lowering, &command->parameters[1], value);
}

static void lower_translation(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 2, ERM_MOST_SERVICE_PARAMETERS) ||
        !erm_need_get(lowering, &command->parameters[1], ERM_TEXT))
        return;
    lowering->translates = true;
    IrOperand arguments[ERM_MOST_SERVICE_PARAMETERS + 1] = {
        erm_value_as(lowering, command->parameters, ERM_TEXT)};
    size_t count = 1;
    for (uint32_t i = 2; i < (command->count & ~1U); i++) {
        const ErmOperand *parameter = &command->parameters[i];
        arguments[count++] = erm_value_as(lowering, parameter, erm_type_of(parameter));
    }
    arguments[count++] = erm_text(lowering, SLICE(""));
    arguments[count++] = erm_text(lowering, SLICE("@"));
    erm_assign(lowering, &command->parameters[1],
               erm_builtin(lowering, erm_reference(lowering), "translate", arguments, count));
}

static void lower_jump(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 1, 1))
        return;
    IrOperand number = erm_capture(lowering, erm_integer(lowering, command->parameters));
    erm_require_range(lowering, "the command number ", number, 0, INT32_MAX - 1);
    if (lowering->event == lowering->loader)
        erm_fault(lowering, ERM_FAULT_LABEL, command->position, "an instruction cannot jump");
    else if (lowering->leave_to.kind != IR_LABEL)
        lowering->leave_to = number;
}

/* In Name_Quit it leaves only the handler. */
static void lower_quit(ErmLowering *lowering)
{
    if (lowering->event == lowering->loader)
        return;
    lowering->usage->abandons = true;
    lowering->leave_to = lowering->usage->is_quit ? lowering->handler_end : lowering->after_handlers;
}

/* A library call leaves its result in v1, or a float in e1. That is passed as one more '?' parameter. */
static void call_library(ErmLowering *lowering, const ErmCommand *command, bool gives_float)
{
    ErmOperand parameters[ERM_MOST_SERVICE_PARAMETERS + 1];
    memcpy(parameters, command->parameters, command->count * sizeof(ErmOperand));
    parameters[command->count] = gives_float ? e1 : v1;
    ErmCommand extended = {command->letter, (uint8_t)(command->count + 1), command->position, parameters};
    const ErmOperand *data = &parameters[1];
    if (command->count == 3 && slice_equal(erm_operand_text(parameters), SLICE("Hash32")) &&
        data->mode == ERM_GET && data->kind == ERM_X && data->index_kind == ERM_NUMBER &&
        (uint32_t)data->number - 1 < ERM_X_COUNT) {
        erm_expose(lowering, 0);
        parameters[1] = (ErmOperand){.number = ERM_X_ADDRESS + 4 * (data->number - 1)};
    }
    erm_lower_game(lowering, &extended);
}

/* The functions that are built-ins too. A parameter is `t` for a string or `n` for a number. */
typedef struct DirectExport {
    const char *name, *parameters;
    const ErmOperand *result; /* or NULL */
    bool is_scoped;
} DirectExport;

static const DirectExport direct_exports[] = {
    {"ExtendArrayLifetime", "n", NULL, true}, {".Erm_Sqrt", "n", &e1, false},
    {".Erm_Pow", "nn", &e1, false},           {"Erm_IntLog2", "n", &v1, false},
    {"Erm_CompareStrings", "tt", &v1, false}, {"Erm_StrPos", "ttn", &v1, false},
    {"Erm_Substr", "tnn", &v1, true},         {"Erm_StrReplace", "ttt", &v1, true},
    {"Erm_StrTrim", "t", &v1, true}};

/* NULL unless the parameters are just those that it takes. */
static const DirectExport *find_direct_export(const ErmCommand *command)
{
    for (const DirectExport *known = direct_exports; known != direct_exports + COUNT_OF(direct_exports);
         known++) {
        bool fits = slice_equal(erm_operand_text(command->parameters), slice_of(known->name)) &&
                    command->count == 1 + strlen(known->parameters);
        for (uint32_t i = 1; fits && i < command->count; i++)
            fits = command->parameters[i].mode == ERM_SET &&
                   (erm_type_of(&command->parameters[i]) == ERM_TEXT) == (known->parameters[i - 1] == 't');
        if (fits)
            return known;
    }
    return NULL;
}

static void call_direct_export(ErmLowering *lowering, const ErmCommand *command, const DirectExport *known)
{
    IrOperand values[ERM_MOST_SERVICE_PARAMETERS];
    for (uint32_t i = 1; i < command->count; i++)
        values[i - 1] = erm_value(lowering, &command->parameters[i]);
    lowering->usage->scoped |= known->is_scoped;
    IrOperand result = known->result ? erm_raw(lowering) : (IrOperand){0};
    erm_builtin(lowering, result, known->name, values, command->count - 1U);
    if (known->result)
        erm_assign(lowering, known->result, result);
}

static void lower_export(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 1, ERM_MOST_SERVICE_PARAMETERS))
        return;
    const ErmOperand *callee = command->parameters;
    if (erm_type_of(callee) != ERM_TEXT || callee->mode == ERM_GET) {
        erm_value_as(lowering, callee, ERM_TEXT);
        return;
    }
    Slice name = erm_operand_text(callee);
    bool unknown = callee->kind != ERM_LITERAL || erm_needs_interpolation(name);
    if (!unknown && slice_equal(name, ERM_CUSTOM_SORT)) {
        if (erm_need_parameters(lowering, command, 6, 6))
            erm_call_event(lowering, ERM_EVENT_SORT, &(ErmCommand){'P', 5, command->position, callee + 1});
        return;
    }
    if (slice_equal(name, SLICE("Erm_Interpolate")))
        note_interpolation(lowering);
    bool extends = unknown || slice_equal(name, SLICE("ExtendArrayLifetime"));
    lowering->usage->extends |= extends;
    const DirectExport *direct = unknown ? NULL : find_direct_export(command);
    if (direct) {
        call_direct_export(lowering, command, direct);
        return;
    }
    lowering->usage->scoped |=
        extends || slice_starts_with(name, SLICE("Erm_S")) || slice_equal(name, SLICE("Erm_Interpolate"));
    call_library(lowering, command, !unknown && slice_starts_with(name, SLICE(".")));
}

static void lower_machine_call(ErmLowering *lowering, const ErmCommand *command)
{
    enum {
        FLOAT_RESULT = 4
    };
    if (erm_need_parameters(lowering, command, 2, ERM_MOST_SERVICE_PARAMETERS))
        call_library(lowering, command,
                     erm_is_constant(&command->parameters[1]) &&
                         command->parameters[1].number >= FLOAT_RESULT);
}

void erm_lower_service(ErmLowering *lowering, const ErmCommand *command)
{
    static void (*const commands[26])(ErmLowering *, const ErmCommand *) = {
        ['C' - 'A'] = lower_constant,  ['E' - 'A'] = lower_machine_call,  ['F' - 'A'] = lower_export,
        ['G' - 'A'] = lower_jump,      ['I' - 'A'] = lower_interpolation, ['K' - 'A'] = lower_characters,
        ['M' - 'A'] = erm_lower_array, ['T' - 'A'] = lower_translation,   ['V' - 'A'] = erm_lower_array_run,
        ['W' - 'A'] = lower_named,     ['X' - 'A'] = lower_arguments};
    if (command->letter == 'Q')
        lower_quit(lowering);
    else if (commands[command->letter - 'A'])
        commands[command->letter - 'A'](lowering, command);
    else
        erm_lower_game(lowering, command);
}

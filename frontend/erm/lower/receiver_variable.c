/* VR and TM. */
#include "frontend/erm/lower/lower.h"

#include "ir/code/arithmetic.h"

enum {
    LAST_TEXT_METHOD = 6
};

static const ErmOperand *variable_of(const ErmLowering *lowering)
{
    return erm_selector(lowering->statement, 0);
}

static bool need_variable(ErmLowering *lowering, const ErmCommand *command, bool good, const char *kind)
{
    if (!good)
        erm_fault(lowering, ERM_FAULT_TYPE, command->position, "VR:%c works only on %s variable",
                  command->letter, kind);
    return good;
}

static bool need_type(ErmLowering *lowering, const ErmCommand *command, ErmType type)
{
    return need_variable(lowering, command, erm_type_of(variable_of(lowering)) == type,
                         type == ERM_TEXT ? "a string" : "an integer");
}

static bool need_number(ErmLowering *lowering, const ErmCommand *command)
{
    return need_variable(lowering, command, erm_type_of(variable_of(lowering)) != ERM_TEXT, "a numeric");
}

/* Beyond 32 bits ERA keeps the low ones. */
static IrOperand truncated(ErmLowering *lowering, IrOperand value)
{
    IrOperand whole = erm_raw(lowering);
    IrOperand large = erm_label(lowering);
    ERM_EMIT(lowering, IR_FLOAT_TO_INTEGER, whole, value);
    ERM_EMIT(lowering, IR_JUMP_EQUAL, whole, ir_integer(INT32_MIN), large);
    erm_mend(lowering, large, whole, "round", IR_OPERANDS(value, ir_integer(ERM_TOWARD_ZERO)));
    return whole;
}

static IrOperand float_operation(ErmLowering *lowering, ErmMode mode, IrOperand left, IrOperand right)
{
    static const IrOperation operations[] = {[ERM_ADD] = IR_FINITE_ADD,
                                             [ERM_SUBTRACT] = IR_FINITE_SUBTRACT,
                                             [ERM_MULTIPLY] = IR_FINITE_MULTIPLY,
                                             [ERM_DIVIDE] = IR_FINITE_DIVIDE};
    if (mode < ERM_ADD || mode > ERM_REMAINDER)
        return right;
    if (mode >= ERM_DIVIDE)
        erm_require_divisor(lowering, erm_binary(lowering, IR_AND, right, ir_integer(INT32_MAX)),
                            NO_POSITION);
    if (mode == ERM_REMAINDER)
        return ERM_RAW(lowering, "normalise", ERM_RAW(lowering, "float_remainder", left, right));
    IrOperand result = erm_raw(lowering);
    ERM_EMIT(lowering, operations[mode], result, left, right, ir_integer(float_to_bits(ERM_LARGEST_FLOAT)));
    return result;
}

/* target = target `mode` source, for numbers of either type. `rounding` may be NULL. */
static void combine(ErmLowering *lowering, const ErmOperand *target, ErmMode mode, const ErmOperand *source,
                    const ErmOperand *rounding)
{
    IrOperand value = erm_value(lowering, source);
    ErmSpot spot = erm_locate(lowering, target);
    if (spot.type == ERM_INTEGER && erm_type_of(source) == ERM_INTEGER) {
        erm_apply(lowering, &spot, &(ErmOperand){.mode = (uint8_t)mode, .position = source->position}, value);
        return;
    }
    if ((mode == ERM_DIVIDE || mode == ERM_REMAINDER) && value.kind == IR_INTEGER)
        erm_require_divisor(lowering, value, source->position);
    value = erm_as_float(lowering, value, erm_type_of(source));
    if (mode != ERM_SET)
        value = float_operation(lowering, mode, erm_as_float(lowering, erm_read(lowering, &spot), spot.type),
                                value);
    if (spot.type == ERM_INTEGER && rounding) {
        IrOperand direction =
            erm_binary(lowering, IR_MINIMUM, erm_integer(lowering, rounding), ir_integer(1));
        value = ERM_RAW(lowering, "round", value, direction);
    } else if (spot.type == ERM_INTEGER) {
        value = truncated(lowering, value);
    }
    erm_write(lowering, &spot, value);
}

/* WoG treats a z variable as its index, so VRz1:S5 copies z5, and VRy1:Sz5 gives 5. */
static bool is_wog_copy(const ErmLowering *lowering, const ErmOperand *target, const ErmOperand *source)
{
    const ErmOperand *number = target->kind == ERM_Z ? source : target;
    return lowering->statement->classic && (target->kind == ERM_Z || source->kind == ERM_Z) &&
           erm_type_of(number) == ERM_INTEGER && !(erm_is_constant(number) && number->number == 0);
}

static void lower_set(ErmLowering *lowering, const ErmCommand *command)
{
    const ErmOperand *parameter = erm_parameter(command, 0);
    bool gets = parameter->mode == ERM_GET;
    const ErmOperand *target = gets ? parameter : variable_of(lowering);
    const ErmOperand *source = gets ? variable_of(lowering) : parameter;
    bool to_text = erm_type_of(target) == ERM_TEXT;
    if (erm_compares(parameter->mode))
        erm_fault(lowering, ERM_FAULT_PARAMETERS, parameter->position, "VR:S cannot compare; VR:C can");
    else if (is_wog_copy(lowering, target, source))
        erm_fault(lowering, ERM_FAULT_WOG_ONLY, command->position,
                  "only WoG treats a z variable as its index, and ERA fails here; to copy z5, write Sz5");
    else if (to_text != (erm_type_of(source) == ERM_TEXT))
        erm_fault(lowering, ERM_FAULT_TYPE, command->position,
                  to_text ? "a string variable cannot be set to a number; use ^%%v1^ or VR:M3"
                          : "a numeric variable cannot be set to a string; use VR:V");
    else if (to_text)
        erm_assign(lowering, target, erm_value(lowering, source));
    else
        combine(lowering, target, gets ? ERM_SET : parameter->mode, source,
                command->count >= 2 ? &command->parameters[1] : NULL);
}

static void lower_append(ErmLowering *lowering, const ErmOperand *parameter)
{
    if (erm_type_of(parameter) != ERM_TEXT) {
        erm_warn(
            lowering, ERM_FAULT_ENGINE_QUIRK, parameter->position,
            "a number that is added to a string is taken for a z variable's index; ^%%v1^ gives its digits");
        ErmSpot source =
            erm_locate_index(lowering, ERM_Z, erm_integer(lowering, parameter), parameter->position);
        IrOperand text = erm_read(lowering, &source);
        ErmSpot target = erm_locate(lowering, variable_of(lowering));
        erm_append(lowering, &target, &text, 1);
        return;
    }
    ErmParts parts = erm_text_parts(lowering, parameter);
    ErmSpot spot = erm_locate(lowering, variable_of(lowering));
    erm_append(lowering, &spot, parts.items, parts.count);
    VECTOR_FREE(lowering->program->heap, &parts);
}

static void lower_arithmetic(ErmLowering *lowering, const ErmCommand *command, ErmMode mode)
{
    const ErmOperand *parameter = erm_parameter(command, 0);
    if (mode == ERM_ADD && erm_type_of(variable_of(lowering)) == ERM_TEXT) {
        lower_append(lowering, parameter);
    } else if (need_number(lowering, command)) {
        if (erm_type_of(parameter) == ERM_TEXT || parameter->mode == ERM_GET)
            erm_integer(lowering, parameter);
        else
            combine(lowering, variable_of(lowering), mode, parameter, NULL);
    }
}

/* variable = variable `operation` value */
static void update(ErmLowering *lowering, IrOperation operation, IrOperand value)
{
    ErmSpot spot = erm_locate(lowering, variable_of(lowering));
    IrOperand old = erm_read(lowering, &spot);
    IrOperand result = erm_destination(lowering, &spot);
    ERM_EMIT(lowering, operation, result, old, value);
    erm_write(lowering, &spot, result);
}

static void lower_bits(ErmLowering *lowering, const ErmCommand *command, IrOperation operation)
{
    if (!need_type(lowering, command, ERM_INTEGER))
        return;
    IrOperand value = erm_integer(lowering, erm_parameter(command, 0));
    if (command->letter == '~')
        value = erm_binary(lowering, IR_XOR, value, ir_integer(-1));
    update(lowering, operation, value);
}

static void lower_boolean(ErmLowering *lowering)
{
    if (erm_type_of(variable_of(lowering)) == ERM_FLOAT)
        update(lowering, IR_AND, ir_integer(INT32_MAX));
    update(lowering, IR_NOT_EQUAL, ir_integer(0));
    if (erm_type_of(variable_of(lowering)) == ERM_FLOAT)
        update(lowering, IR_MULTIPLY, ir_integer(float_to_bits(1)));
}

/* Negative indexes run away from zero. */
static IrOperand index_after(ErmLowering *lowering, IrOperand first, int32_t distance)
{
    if (first.kind == IR_INTEGER)
        return ir_integer(wrapping_add(first.value, first.value < 0 ? -distance : distance));
    if (distance == 0)
        return first;
    IrOperand sign = erm_binary(lowering, IR_SHIFT_RIGHT, first, ir_integer(31));
    IrOperand step = erm_binary(lowering, IR_OR, sign, ir_integer(1));
    return erm_binary(lowering, IR_ADD, first, erm_binary(lowering, IR_MULTIPLY, step, ir_integer(distance)));
}

static void lower_run(ErmLowering *lowering, const ErmCommand *command)
{
    const ErmOperand *variable = variable_of(lowering);
    if (!need_variable(lowering, command, variable->kind >= ERM_V && variable->kind <= ERM_E,
                       "a v, w, x, y or e"))
        return;
    IrOperand values[ERM_MOST_PARAMETERS] = {ir_integer(0)};
    erm_capture_parameters(lowering, command, true, values);
    ErmOperand index = erm_index_of(variable);
    IrOperand first = erm_capture(lowering, erm_integer(lowering, &index));
    /* A run that goes past the end changes nothing. */
    if (command->count > 1) {
        ErmSpot last = erm_locate_index(lowering, variable->kind,
                                        index_after(lowering, first, command->count - 1), command->position);
        if (last.spot == ERM_SPOT_NONE)
            return;
        if (last.spot == ERM_SPOT_INDEXED)
            erm_read(lowering, &last);
    }
    for (uint32_t i = 0; i == 0 || i < command->count; i++) {
        ErmSpot spot = erm_locate_index(lowering, variable->kind, index_after(lowering, first, (int32_t)i),
                                        command->position);
        if (spot.spot == ERM_SPOT_NONE)
            return;
        erm_apply(lowering, &spot, erm_parameter(command, i), values[i]);
    }
}

static IrOperand bound_of(ErmLowering *lowering, const ErmOperand *parameter, ErmType type)
{
    ErmType given = erm_type_of(parameter) == ERM_FLOAT ? ERM_FLOAT : ERM_INTEGER;
    IrOperand value = erm_value_as(lowering, parameter, given);
    if (type == ERM_FLOAT)
        return erm_as_float(lowering, value, given);
    return given == ERM_FLOAT ? truncated(lowering, value) : value;
}

/* value = bound, if it lies beyond that in the way that `within` rules out. */
static void hold(ErmLowering *lowering, IrOperand value, IrOperand bound, IrOperation within, ErmType type)
{
    if (type == ERM_INTEGER) {
        ERM_EMIT(lowering, within == IR_JUMP_LESS_EQUAL ? IR_MINIMUM : IR_MAXIMUM, value, value, bound);
        return;
    }
    IrOperand done = erm_label(lowering);
    ERM_EMIT(lowering, within, erm_binary(lowering, IR_FLOAT_COMPARE, value, bound), ir_integer(0), done);
    ERM_EMIT(lowering, IR_MOVE, value, bound);
    erm_bind(lowering, done);
}

static IrOperand shown(ErmLowering *lowering, IrOperand value, ErmType type)
{
    return type == ERM_FLOAT ? ERM_REFERENCE(lowering, "float_text", value) : value;
}

static void lower_clamp(ErmLowering *lowering, const ErmCommand *command)
{
    if (!need_number(lowering, command) || !erm_need_parameters(lowering, command, 2, 4))
        return;
    ErmSpot spot = erm_locate(lowering, variable_of(lowering));
    IrOperand lowest = bound_of(lowering, &command->parameters[0], spot.type);
    IrOperand highest = bound_of(lowering, &command->parameters[1], spot.type);
    IrOperand old = erm_read(lowering, &spot);
    IrOperand value = erm_capture(lowering, old);
    hold(lowering, value, highest, IR_JUMP_LESS_EQUAL, spot.type);
    IrOperand capped = erm_capture(lowering, value);
    hold(lowering, value, lowest, IR_JUMP_GREATER_EQUAL, spot.type);
    if (command->count >= 3) {
        IrOperand done = erm_label(lowering);
        IrOperand silent = erm_label(lowering);
        /* With the bounds crossed, a value can be moved twice and end where it was. */
        IrOperand moved = erm_binary(lowering, IR_OR, erm_binary(lowering, IR_XOR, capped, old),
                                     erm_binary(lowering, IR_XOR, value, old));
        ERM_EMIT(lowering, IR_JUMP_EQUAL, moved, ir_integer(0), done);
        ERM_EMIT(lowering, IR_JUMP_EQUAL, erm_integer(lowering, &command->parameters[2]), ir_integer(0),
                 silent);
        ERM_DO(lowering, "fault", ir_integer(ERM_FAULT_RAISED), shown(lowering, old, spot.type),
               erm_text(lowering, SLICE(" is outside the range that VR:F allows")));
        erm_bind(lowering, silent);
        if (command->count == 4 && spot.type == ERM_INTEGER)
            ERM_EMIT(lowering, IR_MOVE, value, erm_integer(lowering, &command->parameters[3]));
        erm_bind(lowering, done);
    }
    erm_write(lowering, &spot, value);
}

static void lower_random(ErmLowering *lowering, const ErmCommand *command)
{
    const char *generator = command->letter == 'R' ? "random" : "unseeded_random";
    if (command->count >= 3) {
        IrOperand lowest = erm_integer(lowering, &command->parameters[1]);
        IrOperand highest = erm_integer(lowering, &command->parameters[2]);
        erm_assign(lowering, variable_of(lowering), ERM_RAW(lowering, generator, lowest, highest));
    } else if (command->count == 2 && command->letter == 'R') {
        ERM_DO(lowering, "seed", erm_integer(lowering, &command->parameters[1]));
    } else if (command->count == 2) {
        erm_fault(lowering, ERM_FAULT_PARAMETERS, command->position, "VR:T cannot be seeded; VR:R can");
    } else {
        IrOperand highest = erm_integer(lowering, erm_parameter(command, 0));
        update(lowering, IR_ADD, ERM_RAW(lowering, generator, ir_integer(0), highest));
    }
}

static void lower_text_method(ErmLowering *lowering, const ErmCommand *command, int32_t method)
{
    const ErmOperand *variable = variable_of(lowering);
    const ErmOperand *second = erm_parameter(command, 1);
    if (!erm_need_parameters(lowering, command, method == 1 ? 4 : method == 2 ? 3 : 2, ERM_MOST_PARAMETERS))
        return;
    if (method <= 2) {
        IrOperand arguments[3] = {erm_text_or_index(lowering, second)};
        for (int32_t i = 2; i <= 4 - method; i++)
            arguments[i - 1] = erm_integer(lowering, &command->parameters[i]);
        erm_assign(lowering, variable,
                   method == 1 ? erm_substring_of(lowering, arguments[0], arguments[1], arguments[2])
                               : ERM_REFERENCE(lowering, "word", arguments[0], arguments[1]));
    } else if (method == 3) {
        IrOperand number = erm_integer(lowering, second);
        IrOperand base = command->count > 2 ? erm_integer(lowering, &command->parameters[2]) : ir_integer(10);
        erm_assign(lowering, variable, ERM_REFERENCE(lowering, "integer_text", number, base));
    } else if (erm_type_of(second) == ERM_TEXT) {
        erm_need_get(lowering, second, ERM_INTEGER);
    } else {
        IrOperand text = erm_value(lowering, variable);
        IrOperand result = erm_raw(lowering);
        if (method == 4)
            ERM_EMIT(lowering, IR_TEXT_LENGTH, result, text);
        else
            erm_builtin(lowering, result, method == 5 ? "first_filled" : "last_filled", &text, 1);
        erm_assign(lowering, second, result);
    }
}

/* Parameters that fit one method do not fit another, so a misfit is a fault only when it runs. */
static void lower_chosen_method(ErmLowering *lowering, const ErmCommand *command)
{
    IrOperand chosen = erm_capture(lowering, erm_integer(lowering, command->parameters));
    for (uint32_t i = 1; i < command->count; i++)
        erm_value(lowering, &command->parameters[i]); /* for the faults that are certain */
    bool was_quiet = lowering->program->quiet;
    uint32_t assigned = lowering->assigned;
    lowering->program->quiet = true;
    for (int32_t method = 1; method <= LAST_TEXT_METHOD; method++) {
        IrOperand other = erm_label(lowering);
        ERM_EMIT(lowering, IR_JUMP_NOT_EQUAL, chosen, ir_integer(method), other);
        lower_text_method(lowering, command, method);
        erm_bind(lowering, other);
        lowering->assigned = assigned;
    }
    lowering->program->quiet = was_quiet;
}

static void lower_text_methods(ErmLowering *lowering, const ErmCommand *command)
{
    const ErmOperand *method = erm_parameter(command, 0);
    if (!erm_is_constant(method))
        lower_chosen_method(lowering, command);
    else if (method->number >= 1 && method->number <= LAST_TEXT_METHOD)
        lower_text_method(lowering, command, method->number);
    else
        erm_warn(lowering, ERM_FAULT_IGNORED, command->position, "VR:M%d does nothing; there are M1 to M6",
                 method->number);
}

static void lower_text_command(ErmLowering *lowering, const ErmCommand *command)
{
    const ErmOperand *parameter = erm_parameter(command, 0);
    if (command->letter == 'M') {
        lower_text_methods(lowering, command);
    } else if (command->letter == 'H') {
        IrOperand flag = erm_integer(lowering, parameter);
        IrOperand first = ERM_RAW(lowering, "first_filled", erm_value(lowering, variable_of(lowering)));
        erm_set_flag(lowering, flag, erm_binary(lowering, IR_GREATER_EQUAL, first, ir_integer(0)),
                     parameter->position);
    } else {
        IrOperand part = erm_value_as(lowering, parameter, ERM_TEXT);
        IrOperand whole = erm_value(lowering, variable_of(lowering));
        erm_set_flag(lowering, ir_integer(1), ERM_RAW(lowering, "contains", whole, part), command->position);
    }
}

static void lower_from_text(ErmLowering *lowering, const ErmCommand *command)
{
    const ErmOperand *variable = variable_of(lowering);
    const char *builtin = variable->kind == ERM_E ? "parse_float" : "parse_integer";
    if (command->letter == 'Z') {
        lowering->usage->scoped = true;
        builtin = "temporary";
    }
    IrOperand text = erm_value_as(lowering, erm_parameter(command, 0), ERM_TEXT);
    erm_assign(lowering, variable, ERM_RAW(lowering, builtin, text));
}

static void lower_lettered(ErmLowering *lowering, const ErmCommand *command)
{
    char letter = command->letter;
    if (letter == 'B' || letter == 'V') {
        if (need_number(lowering, command))
            letter == 'B' ? lower_boolean(lowering) : lower_from_text(lowering, command);
    } else if (letter == 'R' || letter == 'T' || letter == 'Z') {
        if (need_type(lowering, command, ERM_INTEGER))
            letter == 'Z' ? lower_from_text(lowering, command) : lower_random(lowering, command);
    } else if (letter == 'H' || letter == 'M' || letter == 'U') {
        if (need_type(lowering, command, ERM_TEXT))
            lower_text_command(lowering, command);
    } else {
        erm_lower_game(lowering, command);
    }
}

ErmMode erm_mode_of_sign(char letter)
{
    static const uint8_t modes[128] = {['+'] = ERM_ADD,
                                       ['-'] = ERM_SUBTRACT,
                                       ['*'] = ERM_MULTIPLY,
                                       [':'] = ERM_DIVIDE,
                                       ['%'] = ERM_REMAINDER};
    return modes[letter & 127] ? modes[letter & 127] : ERM_GET;
}

void erm_lower_variable(ErmLowering *lowering, const ErmCommand *command)
{
    ErmMode sign = erm_mode_of_sign(command->letter);
    if (command->letter == 'S')
        lower_set(lowering, command);
    else if (sign != ERM_GET)
        lower_arithmetic(lowering, command, sign);
    else if (command->letter == '&' || command->letter == '~')
        lower_bits(lowering, command, IR_AND);
    else if (command->letter == '|' || command->letter == 'X')
        lower_bits(lowering, command, command->letter == '|' ? IR_OR : IR_XOR);
    else if (command->letter == 'C')
        lower_run(lowering, command);
    else if (command->letter == 'F')
        lower_clamp(lowering, command);
    else
        lower_lettered(lowering, command);
}

/* A timer's fields are 16 bits wide. */
static void apply_timer_field(ErmLowering *lowering, IrOperand timer, ErmTimerField field,
                              const ErmOperand *parameter, IrOperand value)
{
    IrOperand timers = erm_store_range(lowering, ERM_STORE_TIMERS);
    IrOperand place = erm_binary(lowering, IR_MULTIPLY, timer, ir_integer(ERM_TIMER_FIELDS));
    IrOperand bias = ir_integer(ERM_TIMER_FIELDS - (int32_t)field);
    IrOperand held = erm_raw(lowering);
    ERM_EMIT(lowering, IR_LOAD, held, timers, place, bias, erm_skip_label(lowering));
    if (erm_type_of(parameter) == ERM_TEXT) {
        erm_integer(lowering, parameter);
    } else if (!erm_deliver(lowering, parameter, value, held)) {
        if (parameter->mode != ERM_SET)
            erm_modify(lowering, parameter->mode, held, held, value, parameter->position);
        held =
            erm_binary(lowering, IR_AND, parameter->mode == ERM_SET ? value : held, ir_integer(UINT16_MAX));
        ERM_EMIT(lowering, IR_STORE, timers, place, bias, held, erm_skip_label(lowering));
    }
}

void erm_lower_timer(ErmLowering *lowering, const ErmCommand *command)
{
    if (command->letter != 'S' && command->letter != 'E' && command->letter != 'D') {
        erm_lower_game(lowering, command);
        return;
    }
    IrOperand timer = erm_capture(lowering, erm_integer(lowering, variable_of(lowering)));
    erm_require_range(lowering, "timer ", timer, 1, ERM_TIMER_COUNT);
    if (command->letter != 'S') {
        IrOperand player = erm_integer(lowering, erm_parameter(command, 0));
        ErmOperand change = {.mode = command->letter == 'E' ? ERM_OR : ERM_AND_NOT};
        apply_timer_field(lowering, timer, ERM_TIMER_PLAYERS, &change,
                          erm_binary(lowering, IR_SHIFT_LEFT, ir_integer(1), player));
    } else if (erm_need_parameters(lowering, command, ERM_TIMER_FIELDS, ERM_MOST_PARAMETERS)) {
        IrOperand values[ERM_MOST_PARAMETERS];
        erm_capture_parameters(lowering, command, false, values);
        for (ErmTimerField field = 0; field < ERM_TIMER_FIELDS; field++)
            apply_timer_field(lowering, timer, field, &command->parameters[field], values[field]);
    }
}

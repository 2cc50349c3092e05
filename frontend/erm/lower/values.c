/* Parameters, strings, 'd' prefixes and conditions. */
#include "frontend/erm/lower/lower.h"

enum {
    MOST_JOINED = 200
};

static const ErmOperand zero = {.kind = ERM_NUMBER};

const ErmOperand *erm_parameter(const ErmCommand *command, uint32_t number)
{
    return number < command->count ? &command->parameters[number] : &zero;
}

const ErmOperand *erm_selector(const ErmStatement *statement, uint32_t number)
{
    return number < statement->selector_count ? &statement->selectors[number] : &zero;
}

bool erm_need_parameters(ErmLowering *lowering, const ErmCommand *command, uint32_t fewest, uint32_t most)
{
    if (command->count >= fewest && command->count <= most)
        return true;
    bool few = command->count < fewest;
    uint32_t receiver = lowering->statement->receiver;
    erm_fault(lowering, ERM_FAULT_PARAMETERS, command->position,
              "%c%c:%c takes at %s %u parameter%s here, not %u", receiver >> 8, receiver & 0xFF,
              command->letter, few ? "least" : "most", few ? fewest : most,
              (few ? fewest : most) == 1 ? "" : "s", command->count);
    return false;
}

static const char *const type_names[] = {"an integer", "a float", "a string"};

bool erm_need_get(ErmLowering *lowering, const ErmOperand *operand, ErmType type)
{
    bool good = operand->mode == ERM_GET && (erm_type_of(operand) == ERM_TEXT) == (type == ERM_TEXT);
    if (!good)
        erm_fault(lowering, ERM_FAULT_TYPE, operand->position, "'?' and %s variable are needed here",
                  type_names[type]);
    return good;
}

static IrOperand day(ErmLowering *lowering)
{
    return erm_store_item(lowering, ERM_STORE_STATE, ERM_STATE_DAY);
}

static IrOperand date_part(ErmLowering *lowering, char letter)
{
    ErmDatePart part = erm_date_part(letter);
    IrOperand value = erm_binary(lowering, IR_SUBTRACT, day(lowering), ir_integer(1));
    value = erm_binary(lowering, IR_DIVIDE, value, ir_integer(part.divisor));
    if (part.modulus)
        value = erm_binary(lowering, IR_REMAINDER, value, ir_integer(part.modulus));
    return erm_binary(lowering, IR_ADD, value, ir_integer(1));
}

/* A bad variable in a string is reported, and the string then shows it as it was written. */
static IrOperand interpolated_variable(ErmLowering *lowering, ErmPiece *piece, Position position)
{
    IrOperand outer = lowering->skip;
    lowering->skip = (IrOperand){0};
    piece->variable.position = position;
    erm_resolve_macro(lowering->program, &piece->variable);
    IrOperand value = erm_value(lowering, &piece->variable);
    if (piece->variable.kind == ERM_E)
        value = ERM_REFERENCE(lowering, "float_text", value);
    if (!erm_absent(lowering->skip)) {
        IrOperand shown = erm_reference(lowering);
        IrOperand done = erm_label(lowering);
        ERM_EMIT(lowering, IR_MOVE, shown, value);
        erm_bind(lowering, done);
        erm_begin_cold(lowering, lowering->skip);
        ERM_EMIT(lowering, IR_MOVE, shown, erm_text(lowering, piece->text));
        erm_end_cold(lowering, done);
        value = shown;
    }
    lowering->skip = outer;
    return value;
}

static IrOperand piece_value(ErmLowering *lowering, ErmPiece *piece, Position position)
{
    switch (piece->kind) {
    case ERM_PIECE_VARIABLE:
        return interpolated_variable(lowering, piece, position);
    case ERM_PIECE_DATE:
        return date_part(lowering, piece->text.bytes[0]);
    case ERM_PIECE_COLOUR:
        return erm_builtin(lowering, erm_reference(lowering), "colour", NULL, 0);
    case ERM_PIECE_TRANSLATION:
        lowering->translates = true;
        return ERM_REFERENCE(lowering, "translate", erm_text(lowering, piece->text));
    case ERM_PIECE_FAULT:
        erm_raise(lowering, &(ErmTrap){ERM_FAULT_SYNTAX, position,
                                       erm_report(lowering->program, SEVERITY_TRAP, ERM_FAULT_SYNTAX,
                                                  position, "in this string, %s", piece->fault)});
        return erm_text(lowering, piece->text);
    default:
        return erm_text(lowering, piece->text);
    }
}

/* Leaves the result as the only part. */
static IrOperand join(ErmLowering *lowering, ErmParts *parts)
{
    IrOperand joined = erm_reference(lowering);
    VECTOR_PUSH(lowering->program->heap, parts, joined);
    memmove(parts->items + 1, parts->items, (parts->count - 1) * sizeof(IrOperand));
    parts->items[0] = joined;
    erm_emit_list(lowering, IR_JOIN, parts->items, parts->count);
    parts->count = 1;
    return joined;
}

ErmParts erm_text_parts(ErmLowering *lowering, const ErmOperand *operand)
{
    ErmParts parts = {0};
    Heap *heap = lowering->program->heap;
    if (operand->kind != ERM_LITERAL) {
        IrOperand value = erm_value(lowering, operand);
        VECTOR_PUSH(heap, &parts, value);
        return parts;
    }
    ErmParts chunks = {0};
    ErmCursor cursor = erm_cursor(erm_operand_text(operand));
    for (ErmPiece piece; erm_next_piece(&cursor, &piece);) {
        IrOperand value = piece_value(lowering, &piece, operand->position);
        VECTOR_PUSH(heap, &parts, value);
        if (parts.count < MOST_JOINED)
            continue;
        IrOperand chunk = join(lowering, &parts);
        parts.count = 0;
        if (chunks.count)
            ERM_EMIT(lowering, IR_APPEND, chunks.items[0], chunk);
        else
            VECTOR_PUSH(heap, &chunks, chunk);
    }
    if (!chunks.count)
        return parts;
    IrOperand last = join(lowering, &parts);
    VECTOR_PUSH(heap, &chunks, last);
    VECTOR_FREE(heap, &parts);
    return chunks;
}

static IrOperand literal_value(ErmLowering *lowering, const ErmOperand *operand)
{
    if (!erm_needs_interpolation(erm_operand_text(operand)))
        return erm_text(lowering, erm_operand_text(operand));
    ErmParts parts = erm_text_parts(lowering, operand);
    IrOperand joined = join(lowering, &parts);
    VECTOR_FREE(lowering->program->heap, &parts);
    return joined;
}

static uint32_t count_holes(Slice name)
{
    uint32_t holes = 0;
    ErmCursor cursor = erm_cursor(name);
    for (ErmPiece piece; erm_next_piece(&cursor, &piece);)
        holes += piece.kind != ERM_PIECE_LITERAL;
    return holes;
}

void erm_name_pattern(ErmLowering *lowering, const ErmOperand *name, ErmSpot *spot)
{
    Heap *heap = lowering->program->heap;
    IrOperand holes[ERM_MOST_HOLES];
    UnitBuffer pattern = {0};
    bool is_whole = name->kind != ERM_LITERAL || count_holes(erm_operand_text(name)) > ERM_MOST_HOLES;
    if (is_whole) {
        holes[spot->number++] = erm_capture(lowering, erm_value(lowering, name));
        VECTOR_PUSH(heap, &pattern, IR_KEY_HOLE);
    }
    ErmCursor cursor = erm_cursor(is_whole ? SLICE("") : erm_operand_text(name));
    for (ErmPiece piece; erm_next_piece(&cursor, &piece);) {
        for (size_t i = 0; piece.kind == ERM_PIECE_LITERAL && i < piece.text.length; i++)
            VECTOR_PUSH(heap, &pattern, (unsigned char)ascii_lower(piece.text.bytes[i]));
        if (piece.kind != ERM_PIECE_LITERAL) {
            holes[spot->number++] = erm_capture(lowering, piece_value(lowering, &piece, name->position));
            VECTOR_PUSH(heap, &pattern, IR_KEY_HOLE);
        }
    }
    if (!lowering->surveying) {
        spot->index = ir_text_units(lowering->module, (Units){pattern.items, pattern.count});
        spot->holes = heap_copy(heap, holes, (size_t)spot->number * sizeof *holes);
    }
    VECTOR_FREE(heap, &pattern);
}

IrOperand erm_value(ErmLowering *lowering, const ErmOperand *operand)
{
    IrOperand value = ir_integer(operand->number);
    if (operand->kind == ERM_LITERAL) {
        value = literal_value(lowering, operand);
    } else if (operand->kind == ERM_Z && operand->index_kind == ERM_X &&
               (uint32_t)operand->number - 1 < ERM_X_COUNT) {
        value = erm_text_argument(lowering, operand);
    } else if (operand->kind != ERM_NUMBER) {
        ErmSpot spot = erm_locate(lowering, operand);
        value = erm_read(lowering, &spot);
    }
    if (!operand->plus_day)
        return value;
    if (erm_type_of(operand) == ERM_INTEGER)
        return erm_binary(lowering, IR_ADD, value, day(lowering));
    erm_fault(lowering, ERM_FAULT_TYPE, operand->position,
              "'c' adds the current day, and only to an integer");
    return value;
}

IrOperand erm_value_as(ErmLowering *lowering, const ErmOperand *operand, ErmType type)
{
    if (operand->mode == ERM_GET)
        erm_fault(lowering, ERM_FAULT_TYPE, operand->position, "this parameter takes a value, and no '?'");
    else if (erm_type_of(operand) != type)
        erm_fault(lowering, ERM_FAULT_TYPE, operand->position, "%s is needed here, not %s", type_names[type],
                  type_names[erm_type_of(operand)]);
    else
        return erm_value(lowering, operand);
    return erm_register_for(lowering, type);
}

IrOperand erm_integer(ErmLowering *lowering, const ErmOperand *operand)
{
    return erm_value_as(lowering, operand, ERM_INTEGER);
}

IrOperand erm_text_or_index(ErmLowering *lowering, const ErmOperand *operand)
{
    if (erm_type_of(operand) == ERM_TEXT)
        return erm_value(lowering, operand);
    IrOperand index = erm_value(lowering, operand);
    if (index.kind == IR_INTEGER && index.value == 0)
        return erm_text(lowering, SLICE(""));
    ErmSpot spot = erm_locate_index(lowering, ERM_Z, index, operand->position);
    if (index.kind == IR_INTEGER)
        return erm_read(lowering, &spot);
    IrOperand text = erm_reference(lowering);
    IrOperand done = erm_label(lowering);
    ERM_EMIT(lowering, IR_MOVE, text, erm_text(lowering, SLICE("")));
    ERM_EMIT(lowering, IR_JUMP_EQUAL, index, ir_integer(0), done);
    ERM_EMIT(lowering, IR_MOVE, text, erm_read(lowering, &spot));
    erm_bind(lowering, done);
    return text;
}

void erm_assign(ErmLowering *lowering, const ErmOperand *target, IrOperand value)
{
    ErmSpot spot = erm_locate(lowering, target);
    if (spot.type != ERM_TEXT && ir_is_reference(value)) {
        IrOperand number = erm_raw(lowering);
        ERM_EMIT(lowering, IR_MOVE, number, value);
        value = number;
    }
    erm_write(lowering, &spot, value);
}

void erm_set_flag(ErmLowering *lowering, IrOperand number, IrOperand value, Position position)
{
    ErmSpot flag = erm_locate_index(lowering, ERM_FLAG, number, position);
    erm_write(lowering, &flag, value);
}

void erm_capture_parameters(ErmLowering *lowering, const ErmCommand *command, bool sets_variables,
                            IrOperand *values)
{
    bool disturbed = sets_variables && command->count > 1;
    for (uint32_t i = 0; i + 1 < command->count; i++)
        disturbed |= command->parameters[i].mode == ERM_GET;
    for (uint32_t i = 0; i < command->count; i++) {
        const ErmOperand *parameter = &command->parameters[i];
        values[i] = parameter->mode == ERM_GET ? ir_integer(0) : erm_value(lowering, parameter);
        if (disturbed)
            values[i] = erm_capture(lowering, values[i]);
    }
}

void erm_require_divisor(ErmLowering *lowering, IrOperand divisor, Position position)
{
    if (divisor.kind != IR_INTEGER) {
        IrOperand is_zero = erm_label(lowering);
        ERM_EMIT(lowering, IR_JUMP_EQUAL, divisor, ir_integer(0), is_zero);
        erm_cold_fault(lowering, is_zero, ERM_FAULT_DIVISION,
                       IR_OPERANDS(erm_text(lowering, SLICE("division by zero"))));
    } else if (divisor.value == 0) {
        erm_fault(lowering, ERM_FAULT_DIVISION, position, "division by zero");
    }
}

/* ERA holds the count to 0..32, or in SN to 0..100, and the processor then takes its low five bits. */
static IrOperand shift_count(ErmLowering *lowering, IrOperand count)
{
    int32_t most = lowering->statement->receiver == ERM_RECEIVER('S', 'N') ? 100 : 32;
    return erm_binary(lowering, IR_MINIMUM, erm_binary(lowering, IR_MAXIMUM, count, ir_integer(0)),
                      ir_integer(most));
}

void erm_modify(ErmLowering *lowering, ErmMode mode, IrOperand result, IrOperand old, IrOperand value,
                Position position)
{
    IrOperation operation = erm_mode_operations[mode];
    if (mode == ERM_DIVIDE || mode == ERM_REMAINDER) {
        erm_require_divisor(lowering, value, position);
    } else if (mode == ERM_AND_NOT) {
        value = erm_binary(lowering, IR_XOR, value, ir_integer(-1));
    } else if (mode == ERM_SHIFT_LEFT || mode == ERM_SHIFT_RIGHT) {
        value = shift_count(lowering, value);
    } else if (mode == ERM_OR && lowering->statement->receiver == ERM_RECEIVER('S', 'N')) {
        erm_warn(lowering, ERM_FAULT_ENGINE_QUIRK, position,
                 "in SN, ERA's 'd|' does a bitwise and, not an or");
        operation = IR_AND;
    }
    ERM_EMIT(lowering, operation, result, old, value);
}

static IrOperation comparison_of(ErmMode mode)
{
    static const IrOperation comparisons[] = {
        [ERM_EQUAL] = IR_EQUAL,     [ERM_NOT_EQUAL] = IR_NOT_EQUAL,
        [ERM_LESS] = IR_LESS,       [ERM_GREATER_EQUAL] = IR_GREATER_EQUAL,
        [ERM_GREATER] = IR_GREATER, [ERM_LESS_EQUAL] = IR_LESS_EQUAL};
    return comparisons[mode];
}

bool erm_deliver(ErmLowering *lowering, const ErmOperand *parameter, IrOperand value, IrOperand held)
{
    if (parameter->mode == ERM_GET)
        erm_assign(lowering, parameter, held);
    else if (erm_compares(parameter->mode))
        erm_set_flag(lowering, ir_integer(1),
                     erm_binary(lowering, comparison_of(parameter->mode), held, value), parameter->position);
    return parameter->mode == ERM_GET || erm_compares(parameter->mode);
}

void erm_apply(ErmLowering *lowering, const ErmSpot *spot, const ErmOperand *parameter, IrOperand value)
{
    if (erm_type_of(parameter) == ERM_TEXT) {
        erm_fault(lowering, ERM_FAULT_TYPE, parameter->position, "a number is needed here, not a string");
    } else if (parameter->mode == ERM_SET) {
        erm_write(lowering, spot, value);
    } else {
        IrOperand held = erm_read(lowering, spot);
        if (erm_deliver(lowering, parameter, value, held))
            return;
        IrOperand result = erm_destination(lowering, spot);
        erm_modify(lowering, parameter->mode, result, held, value, parameter->position);
        erm_write(lowering, spot, result);
    }
}

IrOperand erm_substring_of(ErmLowering *lowering, IrOperand text, IrOperand start, IrOperand length)
{
    IrOperand part = erm_reference(lowering);
    IrOperand most = length.kind == IR_INTEGER ? ir_integer(length.value < 0 ? INT32_MAX : length.value)
                                               : erm_raw(lowering);
    if (length.kind != IR_INTEGER) {
        IrOperand sign = erm_binary(lowering, IR_SHIFT_RIGHT, length, ir_integer(31));
        ERM_EMIT(lowering, IR_AND, most, erm_binary(lowering, IR_OR, length, sign), ir_integer(INT32_MAX));
    }
    ERM_EMIT(lowering, IR_TEXT_PART, part, text, start, ir_integer(0), most);
    if (length.kind == IR_INTEGER && (uint32_t)length.value <= ERM_LONGEST_Z)
        lowering->short_text = part;
    return part;
}

IrOperand erm_as_float(ErmLowering *lowering, IrOperand value, ErmType type)
{
    if (type == ERM_FLOAT)
        return value;
    IrOperand converted = erm_raw(lowering);
    ERM_EMIT(lowering, IR_INTEGER_TO_FLOAT, converted, value);
    return converted;
}

/* Goes to `target` if the term's truth is `when`. */
static void test_term(ErmLowering *lowering, const ErmOperand *term, bool when, IrOperand target)
{
    ErmOperand left = term[0];
    ErmOperand right = term[1];
    if (right.mode == ERM_SET) {
        bool clear = left.kind == ERM_NUMBER && left.number < 0 && left.number != INT32_MIN;
        if (left.kind == ERM_NUMBER)
            left = (ErmOperand){ERM_FLAG, .number = clear ? -left.number : left.number,
                                .position = left.position};
        right.mode = clear ? ERM_EQUAL : ERM_NOT_EQUAL;
        right.kind = erm_type_of(&left) == ERM_TEXT ? ERM_LITERAL : ERM_NUMBER;
    }
    ErmType left_type = erm_type_of(&left);
    ErmType right_type = erm_type_of(&right);
    IrOperand first = erm_value(lowering, &left);
    IrOperand second = erm_value(lowering, &right);
    IrOperation jump = ir_jump_for(comparison_of(right.mode));
    jump = when ? jump : ir_opposite_jump(jump);
    if ((left_type == ERM_TEXT) != (right_type == ERM_TEXT)) {
        erm_fault(lowering, ERM_FAULT_TYPE, left.position, "a string cannot be compared with a number");
    } else if (left_type == ERM_TEXT && (jump == IR_JUMP_EQUAL || jump == IR_JUMP_NOT_EQUAL)) {
        ERM_EMIT(lowering, jump == IR_JUMP_EQUAL ? IR_JUMP_SAME_TEXT : IR_JUMP_OTHER_TEXT, first, second,
                 target);
    } else if (left_type == ERM_TEXT) {
        ERM_EMIT(lowering, jump, erm_binary(lowering, IR_TEXT_COMPARE, first, second), ir_integer(0), target);
    } else if (left_type == ERM_FLOAT || right_type == ERM_FLOAT) {
        first = erm_as_float(lowering, first, left_type);
        second = erm_as_float(lowering, second, right_type);
        ERM_EMIT(lowering, jump, erm_binary(lowering, IR_FLOAT_COMPARE, first, second), ir_integer(0),
                 target);
    } else {
        ERM_EMIT(lowering, jump, first, second, target);
    }
}

void erm_test(ErmLowering *lowering, const ErmCondition *condition, IrOperand otherwise)
{
    IrOperand outer = lowering->skip;
    lowering->skip = otherwise;
    const ErmOperand *term = condition->operands;
    IrOperand holds = condition->any_count ? erm_label(lowering) : (IrOperand){0};
    IrOperand alternatives = condition->any_count ? erm_label(lowering) : otherwise;
    for (uint32_t i = 1; i <= condition->all_count; i++, term += 2) {
        bool decides = i == condition->all_count && condition->any_count;
        test_term(lowering, term, decides, decides ? holds : alternatives);
    }
    if (condition->any_count)
        erm_bind(lowering, alternatives);
    for (uint32_t i = 1; i <= condition->any_count; i++, term += 2)
        test_term(lowering, term, i < condition->any_count, i < condition->any_count ? holds : otherwise);
    erm_bind(lowering, holds);
    lowering->skip = outer;
}

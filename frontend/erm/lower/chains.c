/* Runs of arithmetic, as in VRi^hero%i_hp^:*3 +1 %7. The game finds, reads and writes the variable for each
 * command. Where nothing between two commands could tell, it stays in a register. */
#include "frontend/erm/lower/lower.h"

static bool is_local(ErmKind kind, int32_t number)
{
    return kind == ERM_QUICK || (kind == ERM_X && number >= 1 && number <= ERM_X_COUNT) ||
           (kind == ERM_Y && number >= 1 && number <= ERM_Y_COUNT) ||
           (kind == ERM_Z && number <= -1 && number >= -ERM_LOCAL_Z_COUNT);
}

static bool is_plain_local(const ErmOperand *operand)
{
    return operand->index_kind == ERM_NUMBER && is_local(operand->kind, operand->number);
}

/* Whether only locals go into it, so that working it out cannot fail and no global changes it. */
static bool is_steady_name(const ErmOperand *named)
{
    ErmCursor cursor = erm_cursor(erm_operand_text(named));
    for (ErmPiece piece; erm_next_piece(&cursor, &piece);)
        if (piece.kind != ERM_PIECE_LITERAL &&
            (piece.kind != ERM_PIECE_VARIABLE || !is_plain_local(&piece.variable)))
            return false;
    return true;
}

/* The literal text that a name starts or ends with. */
static Slice edge_of(const ErmOperand *named, bool last)
{
    ErmCursor cursor = erm_cursor(erm_operand_text(named));
    ErmPiece piece = {.kind = ERM_PIECE_VARIABLE};
    while (erm_next_piece(&cursor, &piece) && last)
        continue;
    return piece.kind == ERM_PIECE_LITERAL ? piece.text : SLICE("");
}

static bool differ_at_edge(const ErmOperand *first, const ErmOperand *second, bool last)
{
    Slice a = edge_of(first, last);
    Slice b = edge_of(second, last);
    size_t shared = a.length < b.length ? a.length : b.length;
    return !slice_equal_caseless((Slice){a.bytes + (last ? a.length - shared : 0), shared},
                                 (Slice){b.bytes + (last ? b.length - shared : 0), shared});
}

/* Whether reading the parameter can neither fail nor read the target. */
static bool is_apart(const ErmOperand *parameter, const ErmOperand *target)
{
    if (parameter->kind != ERM_NAMED_INTEGER)
        return parameter->kind == ERM_NUMBER || (is_plain_local(parameter) && parameter->kind != ERM_Z);
    return is_steady_name(parameter) &&
           (target->kind != ERM_NAMED_INTEGER || differ_at_edge(parameter, target, false) ||
            differ_at_edge(parameter, target, true));
}

/* ERM_GET for a command that is no link of a chain. */
static ErmMode mode_in_chain(const ErmCommand *command, const ErmOperand *target)
{
    const ErmOperand *parameter = erm_parameter(command, 0);
    ErmMode mode = command->letter == 'S' ? ERM_SET : erm_mode_of_sign(command->letter);
    bool may_fail =
        (mode == ERM_DIVIDE || mode == ERM_REMAINDER) && (!erm_is_constant(parameter) || !parameter->number);
    return command->count == 1 && parameter->mode == ERM_SET && !may_fail && is_apart(parameter, target)
               ? mode
               : ERM_GET;
}

static bool is_worth_holding(const ErmOperand *target)
{
    if (target->kind == ERM_NAMED_INTEGER)
        return erm_needs_interpolation(erm_operand_text(target)) && is_steady_name(target);
    return target->kind == ERM_V && target->index_kind != ERM_Z &&
           is_local(target->index_kind, target->number);
}

uint32_t erm_lower_chain(ErmLowering *lowering, const ErmCommand *commands, uint32_t count)
{
    const ErmOperand *target = lowering->statement->selectors;
    uint32_t length = 0;
    if (count < 2 || lowering->surveying || !is_worth_holding(target))
        return 0;
    while (length < count && mode_in_chain(&commands[length], target) != ERM_GET)
        length++;
    if (length < 2)
        return 0;
    ErmSpot spot = erm_locate(lowering, target);
    IrOperand held = commands->letter == 'S' ? ir_integer(0) : erm_read(lowering, &spot);
    for (const ErmCommand *command = commands; command != commands + length; command++) {
        ErmMode mode = mode_in_chain(command, target);
        IrOperand value = erm_value(lowering, command->parameters);
        held = mode == ERM_SET ? value : erm_binary(lowering, erm_mode_operations[mode], held, value);
    }
    erm_write(lowering, &spot, held);
    return length;
}

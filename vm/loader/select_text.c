/* Chooses the instructions for keys and for parts of strings. */
#include "vm/loader/emitter.h"

enum {
    /* A longer constant key is charged for. */
    LONGEST_FREE_KEY = 15
};

/* In the order of EACH_KEYED. */
typedef enum KeyUse {
    KEY_FOUND,
    KEY_ADDED,
    KEY_READ
} KeyUse;

/* The IR instruction after the one in hand, if the two may become one. */
static const IrInstruction *fusable_next(const Emitter *emitter)
{
    return emitter->function->optimised && !emitter->targets[emitter->index + 1] ? in_hand(emitter) + 1
                                                                                 : NULL;
}

static bool takes_result(const IrInstruction *maker, IrOperand source)
{
    return is_last_use(source) && same_place(maker->operands[0], source);
}

static bool adds_key(const IrInstruction *instruction)
{
    return instruction->operation == IR_KEY_ADD || instruction->operation == IR_JOINED_KEY_ADD;
}

static Instruction *emit_keyed(Emitter *emitter, Handler first)
{
    const IrInstruction *key = in_hand(emitter);
    const IrInstruction *next = fusable_next(emitter);
    KeyUse use = adds_key(key) ? KEY_ADDED : KEY_FOUND;
    if (use == KEY_FOUND && next && next->operation == IR_TABLE_GET && next->operands[0].kind == IR_RAW &&
        ir_same(next->operands[1], key->operands[1]) && takes_result(key, next->operands[2]))
        use = KEY_READ;
    Instruction *instruction = emit(emitter, (Handler)(first + use));
    emitter->index += use == KEY_READ;
    instruction->a = shaped(emitter, in_hand(emitter)->operands[0]).value;
    instruction->b = shaped(emitter, key->operands[1]).value;
    instruction->first = general(emitter, key->operands[2]);
    return instruction;
}

static int32_t offset_in_frame(Emitter *emitter, IrOperand raw, uint32_t scratch)
{
    if (raw.kind == IR_RAW)
        return shaped(emitter, raw).value;
    emit_move(emitter, scratch_register(emitter, IR_CLASS_RAW, scratch), raw);
    return shaped(emitter, scratch_register(emitter, IR_CLASS_RAW, scratch)).value;
}

static int32_t reference_offset(IrOperand reference)
{
    return reference.value * (int32_t)sizeof(Value);
}

/* Only two of the parts can be brought to scratch registers, and two offsets must fit in one field. */
static bool select_cube_key(Emitter *emitter, const IrOperand *parts)
{
    uint32_t elsewhere = 0;
    for (int i = 0; i < 3; i++) {
        if (!ir_is_raw(parts[i]))
            return false;
        elsewhere += parts[i].kind != IR_RAW;
    }
    if (elsewhere == 3 || emitter->body->frame_size[IR_CLASS_RAW] > INT16_MAX)
        return false;
    int32_t offsets[3];
    for (uint32_t i = 0, scratch = 0; i < 3; scratch += parts[i++].kind != IR_RAW)
        offsets[i] = offset_in_frame(emitter, parts[i], scratch);
    Instruction *instruction = emit_keyed(emitter, HANDLER_CUBE_KEY_FIND);
    instruction->c = offsets[0] | offsets[1] << 16;
    instruction->d = offsets[2];
    return true;
}

static bool select_common_joined_key(Emitter *emitter, const IrOperand *parts, uint32_t count)
{
    if (count == 3)
        return select_cube_key(emitter, parts);
    if (count == 1 && parts[0].kind == IR_REFERENCE) {
        Instruction *instruction = emit_keyed(emitter, HANDLER_SPELT_KEY_FIND);
        instruction->c = reference_offset(parts[0]);
        instruction->d = (int32_t)emitter->code->group;
        return true;
    }
    if ((count != 1 && count != 2) || !ir_is_raw(parts[0]) || !ir_is_raw(parts[count - 1]))
        return false;
    int32_t first = offset_in_frame(emitter, parts[0], 0);
    int32_t second = count == 2 ? offset_in_frame(emitter, parts[1], 1) : 0;
    Instruction *instruction =
        emit_keyed(emitter, count == 2 ? HANDLER_GRID_KEY_FIND : HANDLER_LINE_KEY_FIND);
    instruction->c = first;
    instruction->d = second;
    return true;
}

void select_key(Emitter *emitter)
{
    const IrInstruction *key = in_hand(emitter);
    const IrOperand *operands = key->operands;
    bool is_common =
        operands[0].kind == IR_RAW && operands[1].kind == IR_TABLE && operands[2].kind == IR_TEXT;
    Value text = general(emitter, operands[2]);
    if (key->operation == IR_JOINED_KEY_FIND || key->operation == IR_JOINED_KEY_ADD) {
        if (is_common && select_common_joined_key(emitter, operands + 3, key->operand_count - 3U))
            return;
        emit_listed(emitter, adds_key(key) ? HANDLER_JOINED_KEY_ADD : HANDLER_JOINED_KEY_FIND, operands[0],
                    operands + 1, key->operand_count - 1U);
        VECTOR_LAST(&emitter->emitted).instruction.d = (int32_t)emitter->code->group;
    } else if (is_common && value_string(text)->length <= LONGEST_FREE_KEY) {
        emit_keyed(emitter, HANDLER_CONSTANT_KEY_FIND)->c = (int32_t)key_hash(text);
    } else {
        emit_table_query(emitter, adds_key(key) ? HANDLER_KEY_ADD_FF : HANDLER_KEY_FIND_FF, operands)->first =
            text;
    }
}

/* What the next instruction compares the letter with, if that is the letter's only use. */
static IrOperand compared_text(const Emitter *emitter)
{
    const IrInstruction *test = fusable_next(emitter);
    if (!test || (test->operation != IR_JUMP_SAME_TEXT && test->operation != IR_JUMP_OTHER_TEXT))
        return (IrOperand){0};
    for (int side = 0; side < 2; side++) {
        IrOperand other = test->operands[1 - side];
        if (takes_result(in_hand(emitter), test->operands[side]) &&
            !same_place(other, test->operands[side]) && (other.kind == IR_REFERENCE || other.kind == IR_TEXT))
            return other;
    }
    return (IrOperand){0};
}

void select_text_part(Emitter *emitter)
{
    const IrOperand *operands = in_hand(emitter)->operands;
    if (operands[0].kind != IR_REFERENCE || operands[1].kind != IR_REFERENCE ||
        operands[3].kind != IR_INTEGER || !ir_same(operands[4], ir_integer(1))) {
        emit_listed(emitter, HANDLER_TEXT_PART, operands[0], operands + 1, 4);
        return;
    }
    int32_t place = offset_in_frame(emitter, operands[2], 0);
    IrOperand other = compared_text(emitter);
    Handler test = other.kind == IR_TEXT ? HANDLER_JUMP_LETTER_CONSTANT : HANDLER_JUMP_LETTER_REFERENCE;
    Instruction *instruction = emit(emitter, other.kind == IR_ABSENT ? HANDLER_TEXT_LETTER : test);
    instruction->a = reference_offset(operands[0]);
    instruction->b = reference_offset(operands[1]);
    instruction->c = place;
    instruction->d = operands[3].value;
    if (other.kind == IR_ABSENT)
        return;
    if (other.kind == IR_TEXT)
        instruction->first = general(emitter, other);
    else
        instruction->e = reference_offset(other);
    emitter->index++;
    instruction->a = in_hand(emitter)->operation == IR_JUMP_SAME_TEXT;
    emit_jump(emitter, in_hand(emitter)->operands[2]);
}

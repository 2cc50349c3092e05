/* Chooses the instructions for arithmetic and for jumps. */
#include "vm/loader/emitter.h"
#include "vm/store/key.h"

#define BINARY_FAMILY(unused, name) FAMILY_OF(name, name##_FFF)
#define TEST_FAMILY(unused, name) FAMILY_OF(name, name##_FF)
static const Handler families[IR_OPERATION_COUNT] = {EACH_BINARY(BINARY_FAMILY, )
                                                         EACH_JUMP(TEST_FAMILY, , JUMP)};

Instruction *emit_binary(Emitter *emitter, Handler first, IrOperand destination, IrOperand left,
                         IrOperand right)
{
    Shaped to = shaped(emitter, destination);
    Shaped x = shaped_place(emitter, left);
    Shaped y = shaped(emitter, right);
    Instruction *instruction = emit(emitter, variant3(first, to, x, y, PLACE_SHAPES));
    instruction->a = to.value;
    instruction->b = x.value;
    instruction->c = y.value;
    return instruction;
}

static Instruction *emit_from_place(Emitter *emitter, Handler first, const IrOperand *operands)
{
    Shaped to = shaped(emitter, operands[0]);
    Shaped x = shaped_place(emitter, operands[1]);
    Instruction *instruction = emit(emitter, (Handler)(first + to.shape * PLACE_SHAPES + x.shape));
    instruction->a = to.value;
    instruction->b = x.value;
    return instruction;
}

static void emit_constant_division(Emitter *emitter, bool remainder, const IrOperand *operands)
{
    int32_t divisor = operands[2].value;
    int bits = 32 - __builtin_clz((uint32_t)divisor - 1);
    bool shifts = is_power_of_two(operands[2]);
    Handler first = shifts
                        ? (remainder ? HANDLER_REMAINDER_BY_MASK_FF : HANDLER_DIVIDE_BY_SHIFT_FF)
                        : (remainder ? HANDLER_REMAINDER_BY_RECIPROCAL_FF : HANDLER_DIVIDE_BY_RECIPROCAL_FF);
    Instruction *instruction = emit_from_place(emitter, first, operands);
    /* Granlund and Montgomery: this reciprocal is exact for every 32-bit dividend. */
    instruction->c = shifts ? bits : 31 + bits;
    instruction->d = shifts ? divisor - 1 : divisor;
    instruction->wide = (INT64_C(1) << (31 + bits)) / divisor + 1;
}

void select_arithmetic(Emitter *emitter)
{
    const IrInstruction *instruction = in_hand(emitter);
    const IrOperand *operands = instruction->operands;
    IrOperation operation = instruction->operation;
    bool clamps = instruction->operand_count > 3;
    if ((operation == IR_DIVIDE || operation == IR_REMAINDER) && operands[2].kind == IR_INTEGER &&
        operands[2].value > 1) {
        emit_constant_division(emitter, operation == IR_REMAINDER, operands);
    } else if (families[operation] && (!clamps || operands[3].kind == IR_INTEGER)) {
        emit_binary(emitter, families[operation], operands[0], operands[1], operands[2])->e =
            clamps ? operands[3].value : 0;
    } else if (operation == IR_INTEGER_TO_FLOAT || operation == IR_FLOAT_TO_INTEGER) {
        emit_from_place(emitter,
                        operation == IR_INTEGER_TO_FLOAT ? HANDLER_INTEGER_TO_FLOAT_FF
                                                         : HANDLER_FLOAT_TO_INTEGER_FF,
                        operands);
    } else {
        Instruction *evaluate = emit(emitter, HANDLER_EVALUATE);
        evaluate->second = general(emitter, operands[0]);
        evaluate->d = operation;
        set_list(emitter, operands + 1, instruction->operand_count - 1U);
    }
}

void normalise_test(IrOperation *test, IrOperand *left, IrOperand *right)
{
    if (!ir_is(*test, IR_IS_SIGNED_TEST))
        return;
    IrOperand first = *left;
    if (first.kind == IR_INTEGER) {
        *test = ir_mirrored_jump(*test);
        *left = *right;
        *right = first;
    }
    if (*test != IR_JUMP_GREATER && *test != IR_JUMP_LESS_EQUAL)
        return;
    if (right->kind == IR_INTEGER && right->value != INT32_MAX) {
        *test = *test == IR_JUMP_GREATER ? IR_JUMP_GREATER_EQUAL : IR_JUMP_LESS;
        right->value++;
    }
}

static void emit_integer_test(Emitter *emitter, IrOperation test, const IrOperand *operands)
{
    IrOperand left = operands[0];
    IrOperand right = operands[1];
    normalise_test(&test, &left, &right);
    bool mirrors = !families[test];
    test = mirrors ? ir_mirrored_jump(test) : test;
    Shaped x = shaped_place(emitter, mirrors ? right : left);
    Shaped y = shaped(emitter, mirrors ? left : right);
    Instruction *jump = emit(
        emitter, variant2((Handler)(families[test] +
                                    (leads_back(emitter, operands[2]) ? HANDLER_LOOP - HANDLER_JUMP : 0)),
                          x, y));
    jump->a = x.value;
    jump->b = y.value;
    set_label(emitter, operands[2]);
}

/* Makes the last instruction jump forward as well, if it is a move or a sum. */
static bool join_jump(Emitter *emitter)
{
    if (emitter->emitted.count == emitter->last_label || !emitter->function->optimised)
        return false;
    Handler *last = &VECTOR_LAST(&emitter->emitted).handler;
    if (*last >= HANDLER_ADD_FFF && *last <= HANDLER_ADD_CCI)
        *last = (Handler)(HANDLER_ADD_AND_JUMP_FFF + (*last - HANDLER_ADD_FFF));
    else if (*last <= HANDLER_MOVE_CI)
        *last = (Handler)(HANDLER_MOVE_AND_JUMP_FF + (*last - HANDLER_MOVE_FF));
    else
        return false;
    return true;
}

void select_jump(Emitter *emitter)
{
    IrOperation operation = in_hand(emitter)->operation;
    const IrOperand *operands = in_hand(emitter)->operands;
    if (operation == IR_JUMP) {
        if (leads_back(emitter, operands[0]))
            emit(emitter, HANDLER_LOOP);
        else if (!join_jump(emitter))
            emit(emitter, HANDLER_JUMP);
        set_label(emitter, operands[0]);
    } else if (ir_is(operation, IR_IS_INTEGER_TEST)) {
        emit_integer_test(emitter, operation, operands);
    } else if (operation == IR_JUMP_SAME_TEXT || operation == IR_JUMP_OTHER_TEXT) {
        Operand left;
        Operand right;
        Instruction *test =
            emit(emitter, variant2(HANDLER_JUMP_TEXT_RR, shaped_reference(emitter, operands[0], &left),
                                   shaped_reference(emitter, operands[1], &right)));
        test->first = left;
        test->second = right;
        test->c = operation == IR_JUMP_SAME_TEXT;
        emit_jump(emitter, operands[2]);
    } else {
        Operand value;
        Handler first = operation == IR_JUMP_KIND ? HANDLER_JUMP_KIND_R : HANDLER_JUMP_OTHER_KIND_R;
        Instruction *test =
            emit(emitter, (Handler)(first + shaped_reference(emitter, operands[0], &value).shape));
        test->second = value;
        test->c = operands[1].value;
        set_label(emitter, operands[2]);
    }
}

/* A case that only jumps on, at a cost of its own, goes there at once. */
static void emit_case(Emitter *emitter, IrOperand label)
{
    const IrInstruction *target = &emitter->function->code.items[label.value];
    bool jumps_on = target->operation == IR_JUMP && emitter->function->optimised;
    emit_jump(emitter, jumps_on ? target->operands[0] : label);
    if (jumps_on)
        VECTOR_LAST(&emitter->emitted).instruction.d += target->weight + target->jump_weight;
}

static bool emit_dense_switch(Emitter *emitter, const IrOperand *operands, uint32_t cases)
{
    const IrOperand *pairs = operands + 2;
    int64_t lowest = INT32_MAX;
    int64_t highest = INT32_MIN;
    for (uint32_t i = 0; i < cases; i++) {
        lowest = pairs[2 * i].value < lowest ? pairs[2 * i].value : lowest;
        highest = pairs[2 * i].value > highest ? pairs[2 * i].value : highest;
    }
    if (!cases || !ir_is_raw(operands[0]) || highest - lowest > 2 * (int64_t)cases + 2)
        return false;
    uint32_t span = (uint32_t)(highest - lowest) + 1;
    Instruction *instruction = emit(emitter, HANDLER_SWITCH_DENSE);
    instruction->second = general(emitter, operands[0]);
    instruction->e = (int32_t)lowest;
    instruction->c = (int32_t)span;
    IrOperand *labels = HEAP_ARRAY(emitter->heap, IrOperand, span);
    for (uint32_t i = cases; i-- > 0;)
        labels[pairs[2 * i].value - lowest] = pairs[2 * i + 1];
    emit_case(emitter, operands[1]);
    for (uint32_t i = 0; i < span; i++)
        emit_case(emitter, labels[i].kind == IR_LABEL ? labels[i] : operands[1]);
    return true;
}

void select_switch(Emitter *emitter)
{
    const IrOperand *operands = in_hand(emitter)->operands;
    uint32_t cases = in_hand(emitter)->operand_count / 2U - 1;
    if (emit_dense_switch(emitter, operands, cases))
        return;
    uint32_t mask = 1;
    while (mask < 2 * cases)
        mask = mask * 2 + 1;
    Instruction *instruction =
        emit(emitter, ir_is_raw(operands[0]) ? HANDLER_SWITCH_INTEGER : HANDLER_SWITCH_TEXT);
    instruction->second = general(emitter, operands[0]);
    instruction->c = (int32_t)mask;
    uint32_t start = emitter->lists.count;
    set_pending(emitter, PENDING_LIST, start);
    for (uint32_t i = 0; i < 2 * (mask + 1); i++)
        VECTOR_PUSH(emitter->heap, &emitter->lists, NO_VALUE);
    emit_case(emitter, operands[1]);
    Operand *table = emitter->lists.items + start;
    for (uint32_t i = 1; i <= cases; i++) {
        /* A repeated key lands after the first, and so is never found. */
        Value key = general(emitter, operands[2 * i]);
        uint32_t probe = key_hash(key);
        while (table[2 * (probe & mask)] != NO_VALUE)
            probe++;
        table[2 * (probe & mask)] = key;
        table[2 * (probe & mask) + 1] = i;
        emit_case(emitter, operands[2 * i + 1]);
    }
}

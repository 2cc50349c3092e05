/* Branch threading, unreachable code, and copying the short tails that jumps lead to. */
#include "ir/passes/passes.h"

enum {
    LONGEST_CHAIN = 16,
    LONGEST_TAIL = 4
};

/* Moves a label past jumps and empty instructions, while their weight fits on the edge. */
static void thread_label(const IrCode *code, IrInstruction *jump, IrOperand *label)
{
    /* A switch has one weight for all its edges. */
    uint32_t room = jump->operation == IR_SWITCH ? jump->jump_weight : UINT8_MAX;
    for (int step = 0; step < LONGEST_CHAIN; step++) {
        const IrInstruction *target = &code->items[label->value];
        uint32_t weight = (uint32_t)jump->jump_weight + target->weight + target->jump_weight;
        if (target == jump || (target->operation != IR_JUMP && target->operation != IR_NOTHING) ||
            weight > room)
            break;
        label->value = target->operation == IR_JUMP ? target->operands[0].value : label->value + 1;
        jump->jump_weight = (uint8_t)weight;
    }
}

static void remove_unreachable(Pass *pass)
{
    IrCode *code = &pass->function->code;
    bool *reached = HEAP_ARRAY(pass->scratch, bool, code->count);
    Indexes pending = {0};
    VECTOR_PUSH(pass->scratch, &pending, 0);
    while (pending.count) {
        for (uint32_t i = VECTOR_POP(&pending); !reached[i]; i++) {
            reached[i] = true;
            EACH_LABEL (operand, &code->items[i])
                if (!reached[operand->value])
                    VECTOR_PUSH(pass->scratch, &pending, (uint32_t)operand->value);
            if (ir_leaves(&code->items[i]))
                break;
        }
    }
    for (uint32_t i = 0; i < code->count; i++) {
        if (!reached[i]) {
            delete_instruction(&code->items[i]);
            code->items[i].weight = 0;
        }
    }
    VECTOR_FREE(pass->scratch, &pending);
    heap_free(pass->scratch, reached, code->count);
}

/* The first instruction after `index` that does or costs anything, or that a label names. */
static uint32_t following(const IrCode *code, const bool *targets, uint32_t index)
{
    do
        index++;
    while (index < code->count && !targets[index] && code->items[index].operation == IR_NOTHING &&
           !code->items[index].weight);
    return index;
}

static void remove_jump_to_next(IrCode *code, const bool *targets, uint32_t index)
{
    IrInstruction *jump = &code->items[index];
    if ((uint32_t)jump->operands[0].value != following(code, targets, index) ||
        jump->weight + jump->jump_weight > UINT16_MAX)
        return;
    jump->weight += jump->jump_weight;
    delete_instruction(jump);
}

/* Both of its edges lead to one place, at one cost. */
static bool is_idle_test(const IrCode *code, const bool *targets, uint32_t index)
{
    const IrInstruction *test = &code->items[index];
    return ir_is(test->operation, IR_IS_INTEGER_TEST) && !test->jump_weight &&
           (uint32_t)test->operands[2].value == following(code, targets, index);
}

/* A test that only skips a jump becomes the opposite test. */
static void invert_over_jump(IrCode *code, const bool *targets, uint32_t index)
{
    IrInstruction *test = &code->items[index];
    uint32_t next = following(code, targets, index);
    if (next == code->count || targets[next])
        return;
    IrInstruction *jump = &code->items[next];
    if (jump->operation != IR_JUMP || (uint32_t)test->operands[2].value != following(code, targets, next) ||
        jump->weight + jump->jump_weight > UINT8_MAX)
        return;
    uint8_t skipping_weight = test->jump_weight;
    test->operation = (uint8_t)ir_opposite_jump(test->operation);
    test->operands[2] = jump->operands[0];
    test->jump_weight = (uint8_t)(jump->weight + jump->jump_weight);
    delete_instruction(jump);
    jump->weight = skipping_weight;
}

void pass_thread_jumps(Pass *pass)
{
    IrCode *code = &pass->function->code;
    VECTOR_EACH (IrInstruction, instruction, code)
        EACH_LABEL (operand, instruction)
            thread_label(code, instruction, operand);
    remove_unreachable(pass);
    bool *targets = find_targets(pass);
    for (uint32_t i = 0; i < code->count; i++) {
        if (code->items[i].operation == IR_JUMP)
            remove_jump_to_next(code, targets, i);
        else if ((code->items[i].operation == IR_PAUSE && (uint32_t)code->items[i].operands[0].value == i) ||
                 is_idle_test(code, targets, i))
            delete_instruction(&code->items[i]);
        else if (is_conditional_jump(&code->items[i]))
            invert_over_jump(code, targets, i);
    }
    free_targets(pass, targets);
}

/* The length of the tail that the jump at `index` leads to, if it is worth copying; else 0. */
static uint32_t tail_length(const IrCode *code, uint32_t index)
{
    const IrInstruction *jump = &code->items[index];
    if (jump->operation != IR_JUMP || jump->weight + jump->jump_weight > UINT16_MAX)
        return 0;
    uint32_t start = (uint32_t)jump->operands[0].value;
    for (uint32_t end = start; end < start + LONGEST_TAIL; end++) {
        const IrInstruction *last = &code->items[end];
        if (last->operation == IR_RETURN)
            return end == start;
        if (is_conditional_jump(last))
            return (start < index) != ((uint32_t)last->operands[2].value <= index) ? end - start + 1 : 0;
        if (!ir_is_pure(last) && last->operation != IR_TABLE_SET)
            break;
    }
    return 0;
}

/* The copied test jumps on the edge that stays in the loop, and a plain jump takes the other. */
static void copy_test(Rewrite *rewrite, const IrInstruction *test, uint32_t after_test, bool tests_at_top)
{
    IrInstruction copy = copy_instruction(rewrite->pass, test);
    IrOperand other = label_at(after_test);
    if (tests_at_top) {
        copy.operation = (uint8_t)ir_opposite_jump(test->operation);
        copy.operands[2] = other;
        copy.jump_weight = 0;
        other = test->operands[2];
    }
    rewrite_add(rewrite, copy);
    IrInstruction leave = make_instruction(rewrite->pass, test, IR_JUMP, &other, 1);
    leave.jump_weight = tests_at_top ? test->jump_weight : 0;
    rewrite_add(rewrite, leave);
}

static void copy_tail(Rewrite *rewrite, uint32_t index, uint32_t length)
{
    const IrCode *code = &rewrite->pass->function->code;
    IrInstruction jump = code->items[index];
    uint32_t start = (uint32_t)jump.operands[0].value;
    uint32_t end = start + length - 1;
    jump.weight += jump.jump_weight;
    delete_instruction(&jump);
    rewrite_add(rewrite, jump);
    for (uint32_t i = start; i < end; i++)
        rewrite_add(rewrite, copy_instruction(rewrite->pass, &code->items[i]));
    const IrInstruction *last = &code->items[end];
    if (last->operation == IR_RETURN)
        rewrite_add(rewrite, copy_instruction(rewrite->pass, last));
    else
        copy_test(rewrite, last, end + 1, (uint32_t)last->operands[2].value > index);
}

bool pass_copy_tails(Pass *pass)
{
    const IrCode *code = &pass->function->code;
    uint32_t first = 0;
    while (first < code->count && !tail_length(code, first))
        first++;
    if (first == code->count)
        return false;
    Rewrite rewrite = rewrite_begin(pass);
    for (uint32_t i = 0; i < code->count; i++) {
        rewrite.places[i] = rewrite.code.count;
        uint32_t length = tail_length(code, i);
        if (length)
            copy_tail(&rewrite, i, length);
        else
            rewrite_add(&rewrite, code->items[i]);
    }
    rewrite_finish(&rewrite);
    return true;
}

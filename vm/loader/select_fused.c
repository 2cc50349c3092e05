/* Instructions that do the work of two or three IR instructions. They are the commonest pairs, among those
 * where one feeds the next, in published mods and games of the four dialects. */
#include "ir/code/arithmetic.h"
#include "vm/loader/emitter.h"

#define STEP_FAMILY(unused, test) FAMILY_OF(JUMP##test, STEP##test##_FFF)
static const Handler steps[IR_OPERATION_COUNT] = {EACH_TEST(STEP_FAMILY, , )};

/* Whether `source` is the result of `maker`, and nothing else needs that. */
static bool consumes(const IrInstruction *maker, IrOperand source)
{
    return is_last_use(source) && same_place(maker->operands[0], source);
}

static bool is_signed_test(const IrInstruction *instruction)
{
    return ir_is(instruction->operation, IR_IS_SIGNED_TEST);
}

/* What the instruction adds to its first source, or an absent operand. */
static IrOperand addend_of(const IrInstruction *add)
{
    if (add->operation == IR_SUBTRACT && add->operands[2].kind == IR_INTEGER)
        return ir_integer(wrapping_subtract(0, add->operands[2].value));
    return add->operation == IR_ADD ? add->operands[2] : (IrOperand){0};
}

/* a += b, then a test of a. */
static bool fuse_step(Emitter *emitter, const IrInstruction *add, const IrInstruction *test)
{
    const IrOperand *operands = add->operands;
    IrOperand step = addend_of(add);
    if (step.kind == IR_ABSENT || !is_signed_test(test) || !same_place(operands[0], operands[1]) ||
        !same_place(operands[0], test->operands[0]) || !leads_back(emitter, test->operands[2]))
        return false;
    Shaped counter = shaped(emitter, operands[0]);
    Shaped by = shaped(emitter, step);
    IrOperation operation = test->operation;
    IrOperand bound = test->operands[1];
    normalise_test(&operation, &(IrOperand){.kind = IR_RAW}, &bound);
    Shaped limit = shaped(emitter, bound);
    emitter->index++;
    Instruction *instruction = emit(emitter, variant3(steps[operation], counter, by, limit, SOURCE_SHAPES));
    instruction->a = counter.value;
    instruction->b = by.value;
    instruction->c = limit.value;
    set_label(emitter, test->operands[2]);
    return true;
}

/* a += k, then a register that counts down to 0. */
static bool fuse_count_down(Emitter *emitter, const IrInstruction *add, const IrInstruction *count)
{
    IrOperand step = addend_of(add);
    const IrInstruction *test = count + 1;
    if (step.kind != IR_INTEGER || !same_place(add->operands[0], add->operands[1]) ||
        !ir_same(addend_of(count), ir_integer(-1)) || emitter->targets[emitter->index + 2] ||
        test->operation != IR_JUMP_GREATER || !ir_same(test->operands[1], ir_integer(0)))
        return false;
    IrOperand counter = count->operands[0];
    if (counter.kind != IR_RAW || !same_place(counter, count->operands[1]) ||
        !same_place(counter, test->operands[0]))
        return false;
    Shaped index = shaped(emitter, add->operands[0]);
    emitter->index += 2;
    Instruction *instruction = emit(emitter, (Handler)(HANDLER_ADD_AND_COUNT_DOWN_F + index.shape));
    instruction->a = index.value;
    instruction->b = step.value;
    instruction->c = shaped(emitter, counter).value;
    set_label(emitter, test->operands[2]);
    return true;
}

/* A mask, or a remainder by a power of two, that is compared with 0. Where it is kept too, the test need not
 * wait for it. */
static bool fuse_bit_test(Emitter *emitter, const IrInstruction *mask, const IrInstruction *test)
{
    const IrOperand *operands = mask->operands;
    bool masks = mask->operation == IR_AND && operands[2].kind == IR_INTEGER;
    if ((!masks && !(mask->operation == IR_REMAINDER && is_power_of_two(operands[2]))) ||
        (test->operation != IR_JUMP_EQUAL && test->operation != IR_JUMP_NOT_EQUAL) ||
        !same_place(operands[0], test->operands[0]) || !ir_same(test->operands[1], ir_integer(0)))
        return false;
    if (!consumes(mask, test->operands[0])) {
        if (same_place(operands[0], operands[1]))
            return false;
        select_arithmetic(emitter);
    }
    Shaped x = shaped_place(emitter, operands[1]);
    Handler first = test->operation == IR_JUMP_EQUAL ? HANDLER_JUMP_NO_BITS_F : HANDLER_JUMP_ANY_BITS_F;
    emitter->index++;
    Instruction *instruction = emit(emitter, (Handler)(first + x.shape));
    instruction->a = x.value;
    instruction->b = masks ? operands[2].value : operands[2].value - 1;
    set_label(emitter, test->operands[2]);
    return true;
}

/* A product with a constant that is only added to. */
static bool fuse_multiply_add(Emitter *emitter, const IrInstruction *multiply, const IrInstruction *add)
{
    IrOperand product = multiply->operands[0];
    if (multiply->operation != IR_MULTIPLY || multiply->operands[2].kind != IR_INTEGER ||
        add->operation != IR_ADD)
        return false;
    int side = same_place(product, add->operands[1]) ? 1 : 2;
    IrOperand addend = add->operands[3 - side];
    if (!same_place(product, add->operands[side]) || same_place(product, addend) ||
        !(is_last_use(add->operands[side]) || same_place(product, add->operands[0])))
        return false;
    emit_binary(emitter, HANDLER_MULTIPLY_ADD_FFF, add->operands[0], multiply->operands[1], addend)->e =
        multiply->operands[2].value;
    emitter->index++;
    return true;
}

/* Any comparison with a constant asks whether a number lies in one stretch of the 32-bit circle. */
static bool as_stretch(const IrInstruction *test, uint32_t *lowest, uint32_t *count)
{
    uint32_t constant = (uint32_t)test->operands[1].value;
    uint32_t bottom = (uint32_t)INT32_MIN;
    const uint32_t starts[IR_OPERATION_COUNT] = {
        [IR_JUMP_EQUAL] = constant,       [IR_JUMP_NOT_EQUAL] = constant + 1,
        [IR_JUMP_LESS] = bottom,          [IR_JUMP_GREATER_EQUAL] = constant,
        [IR_JUMP_GREATER] = constant + 1, [IR_JUMP_LESS_EQUAL] = bottom};
    *lowest = starts[test->operation];
    *count = starts[ir_opposite_jump(test->operation)] - *lowest;
    return test->operands[1].kind == IR_INTEGER && *count != 0;
}

/* An item that is only compared with a constant. */
static bool fuse_item_test(Emitter *emitter, const IrInstruction *read, const IrInstruction *test)
{
    uint32_t lowest;
    uint32_t count;
    if (read->operation == IR_TABLE_GET && is_signed_test(test) && consumes(read, test->operands[0]) &&
        as_stretch(test, &lowest, &count)) {
        Instruction *instruction = emit_item(emitter, HANDLER_JUMP_ITEM_FF, read->operands + 1);
        instruction->e = (int32_t)lowest;
        instruction->f = (int32_t)count;
    } else if (read->operation == IR_TABLE_GET_TEXT &&
               (test->operation == IR_JUMP_SAME_TEXT || test->operation == IR_JUMP_OTHER_TEXT) &&
               consumes(read, test->operands[0]) && test->operands[1].kind == IR_TEXT) {
        Instruction *instruction = emit_item(emitter, HANDLER_JUMP_ITEM_TEXT_FF, read->operands + 1);
        instruction->first = general(emitter, test->operands[1]);
        instruction->a = test->operation == IR_JUMP_SAME_TEXT;
    } else {
        return false;
    }
    emitter->index++;
    emit_jump(emitter, test->operands[2]);
    return true;
}

/* A variable that is only tested for being equal to a register. */
static bool fuse_item_equality(Emitter *emitter, const IrInstruction *read, const IrInstruction *test)
{
    if (read->operation != IR_TABLE_GET || read->operands[1].kind != IR_TABLE ||
        read->operands[2].kind != IR_INTEGER ||
        (test->operation != IR_JUMP_EQUAL && test->operation != IR_JUMP_NOT_EQUAL) ||
        !consumes(read, test->operands[0]) || test->operands[1].kind != IR_RAW ||
        same_place(test->operands[0], test->operands[1]))
        return false;
    emitter->index++;
    Instruction *instruction =
        emit(emitter, test->operation == IR_JUMP_EQUAL ? HANDLER_JUMP_SAME_ITEM : HANDLER_JUMP_OTHER_ITEM);
    instruction->a = shaped(emitter, test->operands[1]).value;
    instruction->b = shaped(emitter, read->operands[1]).value;
    instruction->c = read->operands[2].value;
    set_label(emitter, test->operands[2]);
    return true;
}

static bool writes_sum(const IrInstruction *add, const IrInstruction *write)
{
    IrOperand addend = addend_of(add);
    return addend.kind != IR_ABSENT && add->operands[0].kind == IR_RAW && write->operation == IR_TABLE_SET &&
           same_place(add->operands[0], write->operands[2]);
}

/* The handlers skip the sum where the item is negative, so a sum that is needed again wants a fixed item. */
static bool is_fixed_item(const IrOperand *place)
{
    return place[0].kind == IR_TABLE && place[1].kind == IR_INTEGER && place[1].value >= 0;
}

static bool fuse_sum_to_item(Emitter *emitter, const IrInstruction *add, const IrInstruction *write)
{
    if (!writes_sum(add, write) || !is_fixed_item(write->operands) || add->operands[1].kind != IR_RAW)
        return false;
    Shaped addend = shaped(emitter, addend_of(add));
    Instruction *instruction = emit(emitter, (Handler)(HANDLER_TABLE_SET_SUM_F + addend.shape));
    instruction->a = addend.value;
    instruction->b = shaped(emitter, write->operands[0]).value;
    instruction->c = write->operands[1].value;
    instruction->e = shaped(emitter, add->operands[0]).value;
    instruction->f = shaped(emitter, add->operands[1]).value;
    emitter->index++;
    return true;
}

/* An item that is read, added to and written back. */
static bool fuse_item_add(Emitter *emitter, const IrInstruction *read, const IrInstruction *add)
{
    IrOperand addend = addend_of(add);
    const IrInstruction *write = add + 1;
    if (read->operation != IR_TABLE_GET || addend.kind == IR_ABSENT || !consumes(read, add->operands[1]) ||
        same_place(addend, read->operands[0]) || emitter->targets[emitter->index + 2] ||
        !writes_sum(add, write) || !(is_last_use(write->operands[2]) || is_fixed_item(write->operands)))
        return false;
    for (int i = 0; i < 2; i++)
        if (!same_place(read->operands[i + 1], write->operands[i]) ||
            same_place(write->operands[i], read->operands[0]) ||
            same_place(write->operands[i], add->operands[0]))
            return false;
    emit_raw_item(emitter, HANDLER_TABLE_ADD_FFF, addend, write->operands)->e =
        shaped(emitter, add->operands[0]).value;
    emitter->index += 2;
    return true;
}

/* An item that is only a term of a sum. */
static bool fuse_item_sum(Emitter *emitter, const IrInstruction *read, const IrInstruction *add)
{
    IrOperand addend = addend_of(add);
    if (read->operation != IR_TABLE_GET || addend.kind == IR_ABSENT || add->operands[0].kind != IR_RAW)
        return false;
    IrOperand term = add->operands[1];
    if (same_place(read->operands[0], addend)) {
        term = addend;
        addend = add->operands[1];
    }
    if (!consumes(read, term) || same_place(term, addend))
        return false;
    emit_raw_item(emitter, HANDLER_ITEM_SUM_FFF, addend, read->operands + 1)->e =
        shaped(emitter, add->operands[0]).value;
    emitter->index++;
    return true;
}

/* A table that is looked up in a directory, or in another table, only to reach one raw item. */
static bool fuse_found_item(Emitter *emitter, const IrInstruction *find, const IrInstruction *access)
{
    bool loads = access->operation == IR_TABLE_LOAD;
    bool is_inner = find->operation == IR_TABLE_GET;
    if ((!is_inner && find->operation != IR_TABLE_FIND) || find->operands[1].kind != IR_TABLE ||
        (!loads && access->operation != IR_TABLE_STORE))
        return false;
    IrOperand value = access->operands[loads ? 0 : 2];
    if (!ir_is_raw(value) || !consumes(find, access->operands[loads]))
        return false;
    if (same_place(find->operands[0], access->operands[loads + 1]) ||
        (!loads && same_place(find->operands[0], value)))
        return false;
    Handler load = is_inner ? HANDLER_INNER_LOAD_FFF : HANDLER_FOUND_LOAD_FFF;
    Handler store = is_inner ? HANDLER_INNER_STORE_FFF : HANDLER_FOUND_STORE_FFF;
    Shaped x = shaped(emitter, value);
    Shaped id = shaped(emitter, find->operands[2]);
    Shaped item = shaped(emitter, access->operands[loads + 1]);
    Instruction *instruction = emit(emitter, variant3(loads ? load : store, x, id, item, SOURCE_SHAPES));
    instruction->a = x.value;
    instruction->b = id.value;
    instruction->c = item.value;
    instruction->e = shaped(emitter, find->operands[1]).value;
    emitter->index++;
    emit_jump(emitter, access->operands[3]);
    return true;
}

bool select_fused(Emitter *emitter)
{
    const IrInstruction *first = in_hand(emitter);
    const IrInstruction *second = first + 1;
    if (!emitter->function->optimised || !ir_is_pure(first) || emitter->targets[emitter->index + 1])
        return false;
    if (ir_is(first->operation, IR_IS_TABLE))
        return fuse_item_test(emitter, first, second) || fuse_item_equality(emitter, first, second) ||
               fuse_item_add(emitter, first, second) || fuse_found_item(emitter, first, second) ||
               fuse_item_sum(emitter, first, second);
    return ir_is(first->operation, IR_IS_INTEGER) &&
           (fuse_step(emitter, first, second) || fuse_count_down(emitter, first, second) ||
            fuse_bit_test(emitter, first, second) || fuse_multiply_add(emitter, first, second) ||
            fuse_sum_to_item(emitter, first, second));
}

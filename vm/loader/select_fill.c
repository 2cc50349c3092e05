/* Finds the loops that only clear or mark the items of an array, which scripts write out for want of a
 * command. */
#include "vm/loader/emitter.h"

typedef struct Fill {
    IrOperand table, index, step, number, end;
    int32_t direction; /* as the handler's c */
} Fill;

/* The next that makes any code, or the function's last. */
static const IrInstruction *after(const IrInstruction *instruction)
{
    while (!ir_leaves(instruction) && (++instruction)->operation == IR_PAUSE)
        continue;
    return instruction;
}

static bool adds_to(const IrInstruction *add, IrOperand place)
{
    return add->operation == IR_ADD && same_place(add->operands[0], place) &&
           same_place(add->operands[1], place);
}

/* An index that is a script's variable is written to its own table. The last round will do that. */
static bool saves_index(const IrInstruction *store, const IrInstruction *save)
{
    const IrOperand *operands = save->operands;
    return store->operation == IR_TABLE_SET && save->operation == IR_TABLE_SET &&
           store->operands[0].kind == IR_TABLE && operands[0].kind == IR_TABLE &&
           !ir_same(operands[0], store->operands[0]) && operands[1].kind == IR_INTEGER &&
           same_place(operands[2], store->operands[1]);
}

/* Returns the test that ends the loop, or NULL. */
static const IrInstruction *read_ending(const IrInstruction *next, Fill *fill)
{
    if (next->operation == IR_ADD) {
        const IrInstruction *test = after(next);
        fill->end = next->operands[0];
        bool counts_down = adds_to(next, fill->end) && ir_same(next->operands[2], ir_integer(-1)) &&
                           test->operation == IR_JUMP_GREATER && same_place(test->operands[0], fill->end) &&
                           ir_same(test->operands[1], ir_integer(0));
        return counts_down ? test : NULL;
    }
    if (!ir_is(next->operation, IR_IS_SIGNED_TEST) || !same_place(next->operands[0], fill->index))
        return NULL;
    /* A limit that the index may reach leaves one more round to the loop itself. */
    fill->end = next->operands[1];
    fill->direction = (next->operation == IR_JUMP_LESS || next->operation == IR_JUMP_LESS_EQUAL) -
                      (next->operation == IR_JUMP_GREATER || next->operation == IR_JUMP_GREATER_EQUAL);
    return fill->direction ? next : NULL;
}

static bool changes(const Fill *fill, IrOperand operand)
{
    return same_place(operand, fill->index) || (!fill->direction && same_place(operand, fill->end));
}

void select_fill(Emitter *emitter)
{
    const IrInstruction *code = emitter->function->code.items;
    const IrInstruction *store = in_hand(emitter);
    if (!emitter->function->optimised ||
        (store->operation != IR_TABLE_SET && store->operation != IR_TABLE_STORE))
        return;
    const IrInstruction *add = after(store);
    if (!adds_to(add, store->operands[1]) || !ir_is_raw(store->operands[2]))
        return;
    Fill fill = {.table = store->operands[0],
                 .index = store->operands[1],
                 .step = add->operands[2],
                 .number = store->operands[2]};
    const IrInstruction *next = after(add);
    const IrInstruction *test = read_ending(saves_index(store, next) ? after(next) : next, &fill);
    if (!test || changes(&fill, fill.table) || changes(&fill, fill.step) || changes(&fill, fill.number) ||
        same_place(fill.end, fill.index))
        return;
    const IrInstruction *top = code + test->operands[2].value;
    int32_t cost =
        emitter->commands_before[test + 1 - code] + test->jump_weight - emitter->commands_before[top - code];
    if ((top != store && (top->operation != IR_PAUSE || after(top) != store)) || cost <= 0)
        return;
    emit(emitter, HANDLER_FILL)->d = cost;
    set_list(emitter, (const IrOperand[]){fill.table, fill.index, fill.step, fill.number, fill.end}, 5);
    VECTOR_LAST(&emitter->emitted).instruction.c = fill.direction;
}

/* What follows from liveness alone: unread results, needless copies, and registers read before written. */
#include "ir/passes/liveness.h"

static bool is_dead(const Liveness *liveness, const IrInstruction *instruction)
{
    if (instruction->operation == IR_MOVE && ir_same(instruction->operands[0], instruction->operands[1]))
        return true;
    return ir_is_pure(instruction) && instruction->result_count == 1 &&
           !is_live(liveness, instruction->operands[0]);
}

static bool can_write_instead(const IrInstruction *maker, IrOperand temporary, IrOperand destination)
{
    if (maker->result_count != 1 || maker->operation == IR_APPEND || !ir_same(maker->operands[0], temporary))
        return false;
    /* A built-in that waits stores its result first, where other tasks would see it too soon. */
    if (maker->operation == IR_BUILTIN && !ir_is_register(destination))
        return false;
    return ir_class(destination) == ir_class(temporary) ||
           (ir_is_raw(destination) && !ir_is_call(maker) && ir_operand_letter(maker, 0) == 'x' &&
            maker->operation != IR_MOVE);
}

/* "t = a + b; x = t" becomes "x = a + b". */
static bool forward_destination(const Liveness *liveness, uint32_t index)
{
    IrInstruction *move = &liveness->pass->function->code.items[index];
    if (move->operation != IR_MOVE || index == 0 || liveness->rows[index] ||
        is_live(liveness, move->operands[1]) ||
        !can_write_instead(move - 1, move->operands[1], move->operands[0]))
        return false;
    move[-1].operands[0] = move->operands[0];
    return true;
}

static bool reads_across_label(const Liveness *liveness, const IrInstruction *instruction)
{
    for (uint32_t i = first_source(instruction); i < instruction->operand_count; i++) {
        IrOperand source = instruction->operands[i];
        if (!is_live(liveness, source) && liveness->bits[register_number(liveness->pass->function, source)])
            return true;
    }
    return false;
}

/* Going backwards, the cells that are about to be written with no way of being seen first. */
typedef struct Overwritten {
    IrOperand cells[4];
    uint32_t count;
} Overwritten;

/* Returns whether the cell was among them. */
static bool remove_cell(Overwritten *overwritten, IrOperand cell)
{
    for (uint32_t i = 0; i < overwritten->count; i++) {
        if (ir_same(overwritten->cells[i], cell)) {
            overwritten->cells[i] = overwritten->cells[--overwritten->count];
            return true;
        }
    }
    return false;
}

static bool is_overwritten(Overwritten *overwritten, const IrInstruction *instruction)
{
    if (!ir_is_pure(instruction) || may_stop_after(instruction)) {
        overwritten->count = 0;
        return false;
    }
    if (instruction->result_count && instruction->operands[0].kind == IR_CELL) {
        bool again = remove_cell(overwritten, instruction->operands[0]);
        if (overwritten->count < COUNT_OF(overwritten->cells))
            overwritten->cells[overwritten->count++] = instruction->operands[0];
        if (again)
            return true;
    }
    for (uint32_t i = instruction->result_count; overwritten->count && i < instruction->operand_count; i++)
        remove_cell(overwritten, instruction->operands[i]);
    return false;
}

/* Returns whether something that it deleted may have been all that kept other code alive. */
static bool sweep_dead_code(Pass *pass)
{
    IrCode *code = &pass->function->code;
    Liveness liveness;
    Overwritten overwritten = {0};
    bool again = false;
    for (uint32_t i = liveness_compute(&liveness, pass) ? code->count : 0; i-- > 0;) {
        liveness_arrive(&liveness, i);
        bool dead = is_dead(&liveness, &code->items[i]) || is_overwritten(&overwritten, &code->items[i]);
        again |= dead && reads_across_label(&liveness, &code->items[i]);
        if (!dead && forward_destination(&liveness, i)) {
            overwritten.count = 0;
            dead = true;
        }
        if (dead)
            delete_instruction(&code->items[i]);
        liveness_pass_results(&liveness, i);
        liveness_pass_sources(&liveness, i);
    }
    liveness_free(&liveness);
    return again;
}

void pass_remove_dead_code(Pass *pass)
{
    enum {
        MOST_SWEEPS = 2
    };
    for (int sweep = 0; sweep < MOST_SWEEPS && sweep_dead_code(pass); sweep++)
        continue;
}

static void initialise_live_registers(Pass *pass, Liveness *liveness)
{
    IrFunction *function = pass->function;
    Rewrite rewrite = rewrite_begin(pass);
    VECTOR_EACH (uint32_t, number, &liveness->crossing) {
        IrOperand read = numbered_register(function, *number);
        const IrOperand operands[] = {read, ir_is_raw(read) ? ir_integer(0) : ir_no_value()};
        if (is_live_on_entry(liveness, (uint32_t)(number - liveness->crossing.items)) &&
            (uint32_t)read.value >= function->registers[ir_class(read)].parameters)
            rewrite_add(&rewrite, make_instruction(pass, function->code.items, IR_MOVE, operands, 2));
    }
    if (rewrite.code.count == 0)
        return;
    for (uint32_t i = 0; i < function->code.count; i++) {
        rewrite.places[i] = rewrite.code.count;
        rewrite_add(&rewrite, function->code.items[i]);
    }
    rewrite_finish(&rewrite);
}

/* Scripts use one variable for many short-lived numbers. With a register each, they merge with others more
 * freely. */
static void separate_lives(IrFunction *function, const Liveness *liveness)
{
    uint32_t count = function->registers[IR_CLASS_RAW].count;
    IrOperand *names = HEAP_ARRAY(liveness->heap, IrOperand, count + 1);
    VECTOR_EACH (IrInstruction, instruction, &function->code) {
        for (uint32_t i = instruction->operand_count; i-- > 0;) {
            /* Sources first, and then the results in their order. */
            bool writes = i < instruction->result_count;
            IrOperand *operand = &instruction->operands[writes ? instruction->result_count - 1 - i : i];
            if (operand->kind != IR_RAW || !is_plain_register(function, *operand) ||
                liveness->bits[operand->value])
                continue;
            IrOperand *name = &names[operand->value];
            if (writes)
                *name = name->kind == IR_ABSENT ? *operand : new_register(function, IR_CLASS_RAW);
            *operand = *name;
        }
    }
}

void pass_initialise_registers(Pass *pass)
{
    Liveness liveness;
    if (liveness_compute(&liveness, pass)) {
        initialise_live_registers(pass, &liveness);
        if (pass->function->code.count + register_total(pass->function) <
            IR_MOST_REGISTERS / IR_MOST_PARAMETERS)
            separate_lives(pass->function, &liveness);
        for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
            IrRegisters *registers = &pass->function->registers[bank];
            registers->cleared = registers->parameters > registers->addressable ? registers->parameters
                                                                                : registers->addressable;
        }
    }
    liveness_free(&liveness);
}

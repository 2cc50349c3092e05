/* Copy propagation across labels: a register that is only ever a copy of another, which does not change
 * while the copy is live, is replaced by that other. */
#include "ir/passes/liveness.h"

enum {
    MOST_COPIES_OF_ONE = 32 /* each write of a register looks at all its copies */
};

/* Links are register numbers + 1. */
typedef struct Copy {
    uint32_t write_count;
    uint32_t original;
    uint32_t first_copy, next_copy, copy_count;
} Copy;

static bool find_copies(const IrFunction *function, Copy *copies)
{
    VECTOR_EACH (const IrInstruction, instruction, &function->code)
        for (uint32_t i = 0; i < instruction->result_count; i++)
            if (ir_is_register(instruction->operands[i]))
                copies[register_number(function, instruction->operands[i])].write_count++;
    bool found = false;
    VECTOR_EACH (const IrInstruction, move, &function->code) {
        const IrOperand *operands = move->operands;
        if (move->operation != IR_MOVE || operands[0].kind != operands[1].kind ||
            !is_plain_register(function, operands[1]) ||
            (uint32_t)operands[0].value < function->registers[ir_class(operands[0])].cleared)
            continue;
        Copy *copy = &copies[register_number(function, operands[0])];
        Copy *original = &copies[register_number(function, operands[1])];
        if (copy->write_count == 1 && original->copy_count++ < MOST_COPIES_OF_ONE) {
            copy->original = (uint32_t)(original - copies) + 1;
            copy->next_copy = original->first_copy;
            original->first_copy = (uint32_t)(copy - copies) + 1;
            found = true;
        }
    }
    return found;
}

static void drop_outlived_copies(Liveness *liveness, Copy *copies)
{
    const IrFunction *function = liveness->pass->function;
    for (uint32_t i = function->code.count; i-- > 0;) {
        const IrInstruction *instruction = &function->code.items[i];
        liveness_arrive(liveness, i);
        for (uint32_t j = 0; j < instruction->result_count; j++) {
            if (!ir_is_register(instruction->operands[j]))
                continue;
            for (uint32_t copy = copies[register_number(function, instruction->operands[j])].first_copy; copy;
                 copy = copies[copy - 1].next_copy)
                if (is_live(liveness, numbered_register(function, copy - 1)))
                    copies[copy - 1].original = 0;
        }
        liveness_pass_results(liveness, i);
        liveness_pass_sources(liveness, i);
    }
}

static bool read_originals(IrFunction *function, const Copy *copies)
{
    bool changed = false;
    VECTOR_EACH (IrInstruction, instruction, &function->code) {
        for (uint32_t i = instruction->result_count; i < instruction->operand_count; i++) {
            IrOperand *source = &instruction->operands[i];
            uint32_t original =
                ir_is_register(*source) ? copies[register_number(function, *source)].original : 0;
            if (original) {
                *source = numbered_register(function, original - 1);
                changed = true;
            }
        }
    }
    return changed;
}

bool pass_forward_copies(Pass *pass)
{
    Copy *copies = HEAP_ARRAY(pass->scratch, Copy, register_total(pass->function) + 1);
    if (!find_copies(pass->function, copies))
        return false;
    Liveness liveness;
    bool known = liveness_compute(&liveness, pass);
    if (known)
        drop_outlived_copies(&liveness, copies);
    liveness_free(&liveness);
    return known && read_originals(pass->function, copies);
}

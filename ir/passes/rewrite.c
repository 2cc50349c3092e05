/* Making, moving and dropping instructions while labels stay right. */
#include "ir/passes/passes.h"

bool *find_targets(const Pass *pass)
{
    bool *targets = HEAP_ARRAY(pass->scratch, bool, pass->function->code.count + 1);
    VECTOR_EACH (const IrInstruction, instruction, &pass->function->code)
        EACH_LABEL (operand, instruction)
            targets[operand->value] = true;
    return targets;
}

void free_targets(const Pass *pass, bool *targets)
{
    heap_free(pass->scratch, targets, pass->function->code.count + 1);
}

IrInstruction copy_instruction(const Pass *pass, const IrInstruction *instruction)
{
    IrInstruction copy = *instruction;
    if (copy.operand_count)
        copy.operands = heap_copy(pass->module->heap, copy.operands, copy.operand_count * sizeof(IrOperand));
    return copy;
}

IrInstruction make_instruction(const Pass *pass, const IrInstruction *origin, IrOperation operation,
                               const IrOperand *operands, uint32_t count)
{
    return copy_instruction(pass, &(IrInstruction){.operation = (uint8_t)operation,
                                                   .result_count = ir_has_result(operation),
                                                   .operand_count = (uint16_t)count,
                                                   .position = origin->position,
                                                   .site = origin->site,
                                                   .operands = (IrOperand *)operands});
}

static void move_labels(IrCode *code, const uint32_t *places)
{
    VECTOR_EACH (IrInstruction, instruction, code)
        EACH_LABEL (operand, instruction)
            *operand =
                label_at(operand->index == LABEL_IS_NEW ? (uint32_t)operand->value : places[operand->value]);
}

Rewrite rewrite_begin(Pass *pass)
{
    return (Rewrite){.pass = pass, .places = HEAP_ARRAY(pass->scratch, uint32_t, pass->function->code.count)};
}

void rewrite_add(Rewrite *rewrite, IrInstruction instruction)
{
    VECTOR_PUSH(rewrite->pass->module->heap, &rewrite->code, instruction);
}

void rewrite_finish(Rewrite *rewrite)
{
    Pass *pass = rewrite->pass;
    move_labels(&rewrite->code, rewrite->places);
    heap_free(pass->scratch, rewrite->places, pass->function->code.count * sizeof *rewrite->places);
    VECTOR_FREE(pass->module->heap, &pass->function->code);
    pass->function->code = rewrite->code;
}

static bool give_weight(const IrInstruction *from, IrInstruction *to)
{
    if (from->weight + to->weight > UINT16_MAX)
        return false;
    to->weight += from->weight;
    return true;
}

void pass_compact(Pass *pass)
{
    IrCode *code = &pass->function->code;
    bool *targets = find_targets(pass);
    uint32_t *places = heap_allocate(pass->scratch, code->count * sizeof *places);
    uint32_t kept = 0;
    bool entered = true; /* a jump may land between the last kept instruction and this one */
    for (uint32_t i = 0; i < code->count; i++) {
        IrInstruction *instruction = &code->items[i];
        places[i] = kept;
        entered |= targets[i];
        if (instruction->operation == IR_NOTHING) {
            bool after_pure = !entered && ir_is_pure(&code->items[kept - 1]);
            if (!instruction->weight || (!targets[i + 1] && give_weight(instruction, instruction + 1)) ||
                (after_pure && give_weight(instruction, &code->items[kept - 1])))
                continue;
        }
        code->items[kept++] = *instruction;
        entered = false;
    }
    free_targets(pass, targets);
    size_t places_size = code->count * sizeof *places;
    if (kept != code->count) {
        code->count = kept;
        move_labels(code, places);
    }
    heap_free(pass->scratch, places, places_size);
}

/* The passes over one function, and what they share. One that returns a bool says whether it changed
 * anything. A pass deletes an instruction by making it IR_NOTHING, which keeps its weight. */
#ifndef MODVM_IR_PASSES_PASSES_H
#define MODVM_IR_PASSES_PASSES_H

#include "ir/code/module.h"

typedef struct Pass {
    IrModule *module;
    IrFunction *function;
    Heap *scratch;
    struct Callees *callees;
    uint32_t depth; /* of the calls that lead here from the function being optimised */
} Pass;

/* A simplified copy of a function, to be inlined; or NULL if that would cost too much. */
const IrFunction *pass_callee(const Pass *pass, IrOperand function);

/* Writes 0 or nothing to each register that may be read first, so that a call need not clear them all. */
void pass_initialise_registers(Pass *pass);
/* Folds constants, and replaces copies and tested comparisons by their sources. */
bool pass_propagate(Pass *pass);
bool pass_forward_copies(Pass *pass);
/* Shortens chains of jumps, and deletes code that cannot be reached. */
bool pass_thread_jumps(Pass *pass);
void pass_remove_dead_code(Pass *pass);
bool pass_inline(Pass *pass);
/* Replaces a jump to a loop's test, or to a return, by a copy of it. */
bool pass_copy_tails(Pass *pass);
void pass_make_switches(Pass *pass);
/* It lets registers overlap the callee's and marks last uses, so only the next two may follow it. */
void pass_allocate_registers(Pass *pass);
void pass_release_early(Pass *pass);
/* Drops each IR_NOTHING whose weight another instruction can carry. */
void pass_compact(Pass *pass);

/* Registers of both classes in one numbering, raw ones first. */
static inline uint32_t register_total(const IrFunction *function)
{
    return function->registers[IR_CLASS_RAW].count + function->registers[IR_CLASS_REFERENCE].count;
}

static inline uint32_t register_number(const IrFunction *function, IrOperand operand)
{
    return (uint32_t)operand.value + (operand.kind == IR_RAW ? 0 : function->registers[IR_CLASS_RAW].count);
}

static inline IrOperand numbered_register(const IrFunction *function, uint32_t number)
{
    uint32_t raws = function->registers[IR_CLASS_RAW].count;
    return number < raws ? ir_register(IR_CLASS_RAW, number) : ir_register(IR_CLASS_REFERENCE, number - raws);
}

/* A register that is reached only by its name. Addressable ones count as memory. */
static inline bool is_plain_register(const IrFunction *function, IrOperand operand)
{
    return ir_is_register(operand) &&
           (uint32_t)operand.value >= function->registers[ir_class(operand)].addressable;
}

static inline bool is_constant(IrOperand operand)
{
    return operand.kind == IR_INTEGER || operand.kind == IR_FUNCTION || operand.kind == IR_TABLE ||
           operand.kind == IR_TEXT || operand.kind == IR_NO_VALUE;
}

/* The operands from this one on are read. */
static inline uint32_t first_source(const IrInstruction *instruction)
{
    return instruction->operation == IR_APPEND ? 0 : instruction->result_count;
}

static inline bool is_conditional_jump(const IrInstruction *instruction)
{
    return ir_is(instruction->operation, IR_IS_TEST);
}

static inline void delete_instruction(IrInstruction *instruction)
{
    instruction->operation = IR_NOTHING;
    instruction->result_count = instruction->operand_count = 0;
    instruction->jump_weight = 0;
}

static inline IrOperand label_at(uint32_t index)
{
    return (IrOperand){.kind = IR_LABEL, .value = (int32_t)index};
}

/* Which instructions a label names, with one spare at the end. Free it with free_targets(). */
bool *find_targets(const Pass *pass);
void free_targets(const Pass *pass, bool *targets);

/* A weightless instruction at the position of `origin`, with its own copy of the operands. */
IrInstruction make_instruction(const Pass *pass, const IrInstruction *origin, IrOperation operation,
                               const IrOperand *operands, uint32_t count);
IrInstruction copy_instruction(const Pass *pass, const IrInstruction *instruction);

/* Builds a function's code anew. Labels go on naming old instructions until rewrite_finish(). */
typedef struct Rewrite {
    Pass *pass;
    IrCode code;
    uint32_t *places; /* where each old instruction now starts */
} Rewrite;

/* In a label's `index`, during a rewrite: it names a new instruction already. */
enum {
    LABEL_IS_NEW = 1
};

Rewrite rewrite_begin(Pass *pass);
void rewrite_add(Rewrite *rewrite, IrInstruction instruction);
void rewrite_finish(Rewrite *rewrite);

#endif

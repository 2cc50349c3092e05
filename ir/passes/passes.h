/* The passes over one function, and what they share. One that returns a bool says whether it changed
 * anything. A pass deletes an instruction by making it IR_NOTHING, which keeps its weight. */
#ifndef MODVM_IR_PASSES_PASSES_H
#define MODVM_IR_PASSES_PASSES_H

#include "ir/code/module.h"

typedef struct Pass {
    IrModule *module;
    IrFunction *function;
    Heap *scratch;
    const IrEffects *builtin_effects; /* in step with the module's imports */
    struct Callees *callees;
    uint32_t depth; /* of the calls that lead here from the function being optimised */
} Pass;

/* A simplified copy of a function, to be inlined; or NULL if its plain code is longer, or the budget is
 * spent. */
const IrFunction *pass_callee(const Pass *pass, IrOperand function, uint32_t longest);

/* Writes 0 or nothing to each register that may be read first, so that a call need not clear them all. Gives
 * each short life of a register one of its own. */
void pass_initialise_registers(Pass *pass);
/* Folds constants, and replaces copies and tested comparisons by their sources. Says whether it has
 * decided a test. */
bool pass_propagate(Pass *pass);
bool pass_forward_copies(Pass *pass);
/* Shortens chains of jumps, and deletes code that cannot be reached. */
void pass_thread_jumps(Pass *pass);
void pass_remove_dead_code(Pass *pass);
/* Replaces calls by the callees' code, or by their early exits alone. */
bool pass_inline(Pass *pass, bool only_exits);
bool pass_keep_in_registers(Pass *pass);
/* Replaces a jump to a loop's test, or to a return, by a copy of it. */
bool pass_copy_tails(Pass *pass);
void pass_make_switches(Pass *pass);
/* It lets registers overlap the callee's and marks last uses, so no pass that changes operands may follow it.
 */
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

static inline IrEffects effects_of(const IrInstruction *instruction)
{
    return ir_operations[instruction->operation].effects;
}

/* With a built-in's own, and all that may happen while it waits or the host has its turn. */
static inline IrEffects true_effects(const Pass *pass, const IrInstruction *instruction)
{
    if (instruction->operation != IR_BUILTIN)
        return effects_of(instruction);
    IrEffects effects = pass->builtin_effects[instruction->operands[instruction->result_count].index];
    return effects & (IR_SUSPENDS | IR_CALLS_HOST) ? IR_ANY_EFFECT : effects;
}

enum {
    LONGEST_KEY = 15 /* a longer one costs fuel to look up */
};

/* A task stops only in a call, at the end of a jump back, and after one of these. Anything in the store may
 * change before it goes on. */
static inline bool may_stop_after(const IrInstruction *instruction)
{
    if (instruction->operation == IR_TEXT_PART && ir_same(instruction->operands[4], ir_integer(1)))
        return false;
    return effects_of(instruction) & (IR_WORKS | IR_SUSPENDS);
}

/* Declares `label` as a pointer to each of an instruction's labels in turn. */
#define EACH_LABEL(label, instruction) \
    for (IrOperand *label = first_label(instruction); label; label = next_label(instruction, label))

/* It is the last operand, but for a switch, which has one at every odd place. */
static inline IrOperand *first_label(const IrInstruction *instruction)
{
    if (!(effects_of(instruction) & IR_BRANCHES))
        return NULL;
    return instruction->operands + (instruction->operation == IR_SWITCH ? 1 : instruction->operand_count - 1);
}

static inline IrOperand *next_label(const IrInstruction *instruction, IrOperand *label)
{
    return label + 1 == instruction->operands + instruction->operand_count ? NULL : label + 2;
}

static inline IrOperand new_register(IrFunction *function, IrClass bank)
{
    function->registers[bank].window++;
    return ir_register(bank, function->registers[bank].count++);
}

static inline void become_move(IrInstruction *instruction, IrOperand source)
{
    instruction->operation = IR_MOVE;
    instruction->operands[1] = source;
    instruction->result_count = 1;
    instruction->operand_count = 2;
    instruction->jump_weight = 0;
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

static inline IrOperand new_label_at(uint32_t index)
{
    return (IrOperand){IR_LABEL, LABEL_IS_NEW, (int32_t)index};
}

Rewrite rewrite_begin(Pass *pass);
void rewrite_add(Rewrite *rewrite, IrInstruction instruction);
void rewrite_finish(Rewrite *rewrite);

#endif

/* Stack code to register IR. The stack is followed at compile time: a push only notes an operand, and code
 * is made by the instruction that pops it. */
#ifndef MODVM_FRONTEND_COB_LOWER_LOWERING_H
#define MODVM_FRONTEND_COB_LOWER_LOWERING_H

#include "frontend/cob/script.h"

/* The section that tells the game model about a unit: its name; whether it is safe, and the mounts; the
 * number of its scripts; the names of its pieces; its channels. Script n is function n of the module.
 *
 * A channel is a coordinate, counted through all the pieces, that some command names. A unit uses few of
 * its coordinates, and numbering just those keeps a running unit small. */
#define COB_SECTION "unit"

enum {
    COB_DEEPEST_STACK = 2048
};

typedef struct CobEntry {
    IrOperand operand;
    bool is_truth; /* 0 or 1 */
} CobEntry;

/* What is known of a script before any is lowered. */
typedef struct CobPlan {
    uint32_t locals;
    uint32_t results;   /* the parameters that it returns before its value */
    uint32_t arguments; /* the most that a call passes */
    uint32_t next;      /* 1 + the script that it runs on into, or 0 */
    bool called, flares;
    const Slice *foreign;
    /* A thread starts in `entry`. Spring's calls need no results and fewer parameters, so they get a
     * `callee` of their own where that differs. */
    IrOperand entry, callee;
} CobPlan;

typedef struct CobTarget {
    IrOperand label;
    uint32_t depth; /* of the stack there */
    bool wanted, reached;
} CobTarget;

typedef struct CobLowering {
    CobFile *file;
    IrModule *module;
    Heap *heap;
    CobPlan *plans;
    IrOperand *statics;
    CobTarget *targets; /* by instruction */
    IrOperand imports[COB_OPCODE_COUNT];
    Map warned_indices;
    Indexes channels;     /* their coordinates */
    uint16_t *channel_at; /* by coordinate: 1 + its channel, or 0 */

    /* The function in hand. Its locals are the bottom of the stack. */
    IrBuilder builder;
    const CobPlan *plan;
    bool repeated; /* this code has been lowered, and reported on, before */
    bool warned_of_depth;
    VECTOR(IrOperand) slots; /* the register that holds each depth across a jump */
    VECTOR(CobEntry) stack;
    uint32_t settled; /* entries below this are in their slots */
} CobLowering;

static inline IrOperand cob_pop(CobLowering *lowering)
{
    if (lowering->stack.count == 0)
        return ir_integer(0);
    if (lowering->settled == lowering->stack.count)
        lowering->settled--;
    return VECTOR_POP(&lowering->stack).operand;
}

/* Fills `plans`, and adds the functions to the module. False after an error. */
bool cob_plan_functions(CobLowering *lowering);

void cob_push(CobLowering *lowering, IrOperand operand, bool is_truth);
/* Copies what the stack has read of the statics, and of `local` if that is not NULL, before they change. */
void cob_hold_stack(CobLowering *lowering, const IrOperand *local);
void cob_call_builtin(CobLowering *lowering, const char *name, const IrOperand *result,
                      const IrOperand *arguments, size_t count);
void cob_emit_trap(CobLowering *lowering, const char *message);

/* An instruction that computes a value from those that it pops. */
void cob_lower_operator(CobLowering *lowering, const CobInstruction *instruction);
/* Any other that does not concern the stack or the flow alone. */
void cob_lower_command(CobLowering *lowering, const CobInstruction *instruction);

#endif

/* Which plain registers may yet be read, followed backwards through a function. */
#ifndef MODVM_IR_PASSES_LIVENESS_H
#define MODVM_IR_PASSES_LIVENESS_H

#include "ir/passes/passes.h"

typedef struct Liveness Liveness;

/* Hears that a register is live over the points `start` to `end`. Instruction n reads at point 2n and
 * writes at 2n + 1. A register's stretches come in falling order. */
typedef void (*StretchVisitor)(void *context, uint32_t number, uint32_t start, uint32_t end);

/* Only registers that cross a label take part in the sets; most live and die between two. */
struct Liveness {
    Pass *pass;
    Heap *heap;
    uint32_t
        *rows; /* for the first instruction and any that a label names, 1 + its row of `entering`; else 0 */
    uint32_t *bits; /* for a register that crosses a label, 1 + its bit; else 0 */
    Indexes crossing;
    uint32_t words;
    uint64_t *entering, *now;
    uint32_t *ends; /* for each register that is live, 1 + the last point of its stretch; else 0 */
    StretchVisitor visit;
    void *context;
};

/* Leaves it after the last instruction. Returns false for a function so large or so tangled that the
 * analysis would take too long. Either way, liveness_free() follows. */
bool liveness_compute(Liveness *liveness, Pass *pass);
void liveness_free(Liveness *liveness);

/* Of the register at this place in `crossing`. */
bool is_live_on_entry(const Liveness *liveness, uint32_t bit);

/* Going backwards, each instruction takes these three steps in turn. */
/* To the point after it. */
void liveness_arrive(Liveness *liveness, uint32_t index);
/* To the point after it reads, on any of its edges. */
void liveness_pass_results(Liveness *liveness, uint32_t index);
/* To the point before it. */
void liveness_pass_sources(Liveness *liveness, uint32_t index);
/* Ends the stretches of the registers that are live on entry. */
void liveness_finish(Liveness *liveness);

/* Anything but a plain register counts as live. */
static inline bool is_live(const Liveness *liveness, IrOperand operand)
{
    const IrFunction *function = liveness->pass->function;
    return !is_plain_register(function, operand) || liveness->ends[register_number(function, operand)] != 0;
}

#endif

/* The passes that all dialects share. They keep every result, and the fuel that each path costs. */
#ifndef MODVM_IR_PASSES_OPTIMISE_H
#define MODVM_IR_PASSES_OPTIMISE_H

#include "ir/code/module.h"

/* Rewrites a function that was read into the draft, and marks it optimised; one so marked is left alone. The
 * result depends on the outline alone, and not on what else has been optimised. The effects are the
 * runtime's own, one for each import. */
void ir_optimise(IrModule *draft, IrFunction *function, const IrEffects *builtin_effects);

#endif

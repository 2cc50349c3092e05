/* The passes that all dialects share. They keep every result, and the fuel that each path costs. */
#ifndef MODVM_IR_PASSES_OPTIMISE_H
#define MODVM_IR_PASSES_OPTIMISE_H

#include "ir/code/module.h"

/* Rewrites a verified module in place, and marks it optimised. One that is so marked is left alone. */
void ir_optimise(IrModule *module);

#endif

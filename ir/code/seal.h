/* Turns each function of a large module into its body as soon as it is built. Its instructions are then still
 * in the processor's cache, and the next function reuses their memory. */
#ifndef MODVM_IR_CODE_SEAL_H
#define MODVM_IR_CODE_SEAL_H

#include "ir/base/stored/bytes.h"
#include "ir/code/module.h"

/* Start with {.body.heap = a heap for scratch}. */
typedef struct IrSealer {
    Writer body;
    Indexes text_numbers;
} IrSealer;

/* Everything that the function refers to must have been declared. One that does not verify is left as it is,
 * for ir_verify() to report. */
void ir_seal(IrSealer *sealer, IrModule *module, IrFunction *function);

#endif

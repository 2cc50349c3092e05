/* A module that passes the verifier touches no memory but its own, and cannot run without spending fuel. */
#ifndef MODVM_IR_CODE_VERIFY_H
#define MODVM_IR_CODE_VERIFY_H

#include "ir/code/module.h"

/* Returns NULL, or what is wrong and where, made in the module's heap. */
const char *ir_verify(const IrModule *module);
/* The same for one function, as "runs off its end". ir_verify() passes over an outline's functions. */
const char *ir_verify_function(const IrModule *module, const IrFunction *function);
/* Of a verified function. */
bool ir_has_loop(Heap *scratch, const IrFunction *function);

/* Whether every call of the function costs fuel. */
bool ir_charges_on_entry(const IrFunction *function);

#endif

/* The IR as text, for people. */
#ifndef MODVM_IR_CODE_PRINT_H
#define MODVM_IR_CODE_PRINT_H

#include "ir/code/module.h"

/* Appends the module's sections and variables. */
void ir_print_outline(Heap *heap, Buffer *output, const IrModule *module);
/* Appends the module's function `index`, with each source line above the instructions that it became. */
void ir_print_function(Heap *heap, Buffer *output, const IrModule *module, uint32_t index,
                       const IrFunction *function);
/* Appends one function's instructions alone, one to a line. */
void ir_print_code(Heap *heap, Buffer *output, const IrModule *module, const IrFunction *function);
/* Appends the operation table as a Markdown table. */
void ir_print_reference(Heap *heap, Buffer *output);

#endif

/* One function's registers, texts and code as bytes, so that it can be read when it is first needed. */
#ifndef MODVM_IR_CODE_BODY_H
#define MODVM_IR_CODE_BODY_H

#include "ir/base/stored/bytes.h"
#include "ir/code/module.h"

/* `text_numbers` has a 0 for each text of the module, before and after. */
void ir_write_body(Writer *writer, const IrModule *module, const IrFunction *function,
                   uint32_t *text_numbers);

/* What an outline has of a function beside its name: its flags and signature, and then its position, hints
 * and body. `body` is a spare writer. */
void ir_write_signature(Writer *writer, const IrFunction *function);
void ir_read_signature(Reader *reader, IrFunction *function);
void ir_write_sketch(Writer *writer, Writer *body, const IrModule *module, const IrFunction *function,
                     uint32_t *text_numbers);
void ir_read_sketch(Reader *reader, IrFunction *function);

/* A module that shares all but its texts with `outline`, in a new child of `parent`. Functions are read into
 * it and rewritten there, so many threads can work from one outline. Nothing but texts may be added to it. */
IrModule *ir_draft(Heap *parent, const IrModule *outline);
/* A verified copy of function `index` with this body, in the draft's heap; or NULL, and `fault` says why.
 * It opens any part that it needs to know of. */
IrFunction *ir_read_body(IrModule *draft, uint32_t index, Slice body, const char **fault);
/* Gives the draft the texts of all its functions. */
void ir_read_texts(IrModule *draft);

/* The inlined calls, the locals and the instructions. Version 1 has the same bytes for them. */
void ir_read_code(Reader *reader, Heap *heap, IrFunction *function);

#endif

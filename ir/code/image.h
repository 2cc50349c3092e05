/* A module as portable bytes. The module file and the snapshot each wrap images in an envelope. */
#ifndef MODVM_IR_CODE_IMAGE_H
#define MODVM_IR_CODE_IMAGE_H

#include "ir/base/bytes.h"
#include "ir/code/module.h"

extern const Envelope module_file_envelope;

void ir_write_image(Writer *writer, const IrModule *module);
/* Makes a module in a child of `parent`, or gives NULL if the bytes are malformed. It is not yet verified. */
IrModule *ir_read_image(Heap *parent, Slice image);

#endif

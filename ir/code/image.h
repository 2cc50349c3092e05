/* A module as portable bytes. Opening an image reads its outline, and leaves each function's body as bytes.
 */
#ifndef MODVM_IR_CODE_IMAGE_H
#define MODVM_IR_CODE_IMAGE_H

#include "ir/base/stored/bytes.h"
#include "ir/code/module.h"

/* Of a module whose functions all have their code. It holds the text of the sources. */
Slice ir_write_image(Heap *heap, const IrModule *module);
/* An outline's image again, for a file: with its parts made, no absolute path, and only the lengths of the
 * sources' lines unless `with_text`. */
Slice ir_stored_image(Heap *heap, const IrModule *outline, bool with_text);
/* A stored image's outline again, with another folder. */
Slice ir_moved_image(Heap *heap, const IrModule *outline, Slice folder);

/* Makes a verified outline, which borrows the image, in a child of `parent`; or gives NULL if it is
 * malformed. Material is not verified: refuse an image from outside that has any. */
IrModule *ir_open_image(Heap *parent, Slice image);
/* An outline of the same image, whose parts can be opened with no lock. */
IrModule *ir_open_again(Heap *parent, const IrModule *outline);
/* Verifies an image of version 1, and gives today's; or NULL bytes, and `fault` says why. */
Slice ir_convert_image_version1(Heap *heap, Slice stored, const char **fault);

#endif

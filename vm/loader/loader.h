/* Expands a verified module to threaded code, in three steps: code_create(); the caller's filling in of the
 * variables, texts, routine numbers and imported routines; then code_assemble(). */
#ifndef MODVM_VM_LOADER_LOADER_H
#define MODVM_VM_LOADER_LOADER_H

#include "vm/program.h"

Code *code_create(Heap *heap, const IrModule *module, uint32_t group);
/* Returns NULL, or why the module does not fit, made in the module's heap. */
const char *code_assemble(Heap *heap, Code *code, const IrModule *module, const Program *program);
/* Leaves its texts and its image to the caller. */
void code_free(Heap *heap, Code *code);

/* Equal for routines that may stand in for one another in a call. */
uint64_t routine_signature(bool instanced, const uint32_t parameters[IR_CLASS_COUNT],
                           const uint32_t results[IR_CLASS_COUNT]);

#endif

/* From an outline to threaded code. Linking is code_create(), the caller's filling in of the variables,
 * routine numbers and imported routines, and code_find_builtins(). Each routine is then read and assembled on
 * demand. */
#ifndef MODVM_VM_LOADER_LOADER_H
#define MODVM_VM_LOADER_LOADER_H

#include "vm/program.h"

Code *code_create(CodeMemory *memory, const IrModule *outline, uint32_t group);
/* From the outline's function. code_create() does it for those that lie in no part. */
void routine_describe(Routine *routine);
/* And the front end that supplies its parts. Returns NULL, or the one that is missing, in words. */
const char *code_find_builtins(Code *code, const Program *program);

/* The IR in `image`, fit to assemble, in a draft of the routine's module; or NULL, and `fault` says why. */
IrFunction *routine_read(IrModule *draft, const Routine *routine, Slice image, Tier tier, const char **fault);
/* `image` is the function's own, if that outlasts the body; else it has NULL bytes. */
Body *routine_assemble(CodeMemory *memory, const Program *program, const Routine *routine,
                       const IrModule *draft, const IrFunction *function, Slice image);

/* Equal for routines that may stand in for one another in a call. */
uint64_t routine_signature(bool instanced, const uint32_t parameters[IR_CLASS_COUNT],
                           const uint32_t results[IR_CLASS_COUNT]);

#endif

/* What tells a snapshot that its scripts have changed. The fingerprint is a hash of a compilation's input
 * files, in their order; the digest is one of what they say (see compilation_digest()). Either will do. */
#ifndef MODVM_RUNTIME_CORE_BUILD_FINGERPRINT_H
#define MODVM_RUNTIME_CORE_BUILD_FINGERPRINT_H

#include "frontend/common/frontend.h"
#include "ir/base/stored/bytes.h"
#include "vm/program.h"

/* Stands between a compilation and its file reader. */
typedef struct Fingerprinting {
    Compilation *compilation;
    FileReader reader;
    Map listed; /* the paths of the program's own files */
    Writer inputs;
    uint64_t fingerprint;
} Fingerprinting;

void fingerprint_begin(Fingerprinting *state, Compilation *compilation);
/* Adds the options that change what the files mean, such as -D, and records it all in the module. */
void fingerprint_end(Fingerprinting *state, const Frontend *frontend);

/* Whether modvm 0.1.0 compiled `stored` from the scripts of `current`. It may have read fewer files beside
 * them, read them in another order, and chosen another engine. */
bool fingerprint_is_released_form(Heap *heap, const Program *stored, const Program *current);

#endif

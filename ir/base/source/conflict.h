/* The marks that git leaves in a file where a merge failed. In a comment, a string or the free text of a
 * dialect they break no grammar, and both sides of the conflict would run. */
#ifndef MODVM_IR_BASE_SOURCE_CONFLICT_H
#define MODVM_IR_BASE_SOURCE_CONFLICT_H

#include "ir/base/source/diagnostic.h"

/* The first mark of the first conflict, or NULL. */
const char *conflict_find(Slice text);
/* Reports that as an error, and returns whether there was one. */
bool conflict_report(const Source *source, Diagnostics *diagnostics);

#endif

/* Total Annihilation unit scripts, run as TA 3.1c or Spring would run them. */
#ifndef MODVM_RUNTIME_COB_COB_H
#define MODVM_RUNTIME_COB_COB_H

#include "runtime/dialect.h"

extern const Dialect cob_dialect;

#endif

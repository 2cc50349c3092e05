/* Total Annihilation unit scripts: BOS source and COB files. */
#ifndef MODVM_FRONTEND_COB_COB_H
#define MODVM_FRONTEND_COB_COB_H

#include "frontend/common/frontend.h"

extern const Frontend cob_frontend;

#endif

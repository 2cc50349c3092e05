/* Which engine a unit is for. */
#ifndef MODVM_FRONTEND_COB_PROJECT_ENGINE_H
#define MODVM_FRONTEND_COB_PROJECT_ENGINE_H

#include "frontend/common/frontend.h"

/* Gives each program its engine's name as its details, and adds the reason to its remark. */
void cob_choose_engines(Grouping *grouping);

#endif

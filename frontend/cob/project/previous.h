/* A unit's existing .cob: the only record of how its source was compiled before. */
#ifndef MODVM_FRONTEND_COB_PROJECT_PREVIOUS_H
#define MODVM_FRONTEND_COB_PROJECT_PREVIOUS_H

#include "frontend/cob/project/reading.h"

typedef struct CobPrevious {
    File binary; /* with a NULL path where the unit has none */
    bool damaged;
    bool only_in_output; /* so that `run` and `check` do not see it */
    CobFile file;
    Compilation scratch;
} CobPrevious;

/* previous.c */

/* Gives a parsed source's literals their values, and warns where it will not behave as its .cob does. Unless
 * the source is `doubtful`, every compiler gives it the same meaning. */
void bos_follow_previous(CobFile *file, const char *source_path, const BosLiteral *literals, bool doubtful);

/* scale.c */

/* Fills in the scales of distances and angles. */
void bos_choose_scales(CobFile *file, const CobPrevious *previous, BosReading *reading);

/* habits.c */

/* Chooses how decimals count. Warns where nothing shows that, and of expressions that were grouped otherwise.
 */
void bos_match_habits(CobFile *file, const CobPrevious *previous, BosReading *reading);

/* compare.c */

/* Warns of the first place where the two behave differently, and returns whether there is one. */
bool cob_report_difference(CobFile *file, const CobPrevious *previous, bool is_replaced);

#endif

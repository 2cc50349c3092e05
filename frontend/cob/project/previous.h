/* A unit's existing .cob: the only record of how its source was compiled before. */
#ifndef MODVM_FRONTEND_COB_PROJECT_PREVIOUS_H
#define MODVM_FRONTEND_COB_PROJECT_PREVIOUS_H

#include "frontend/cob/script.h"

/* Until bos_match_previous(), an instruction's `second` is this where compilers disagree: on a bare decimal
 * that was rounded away from zero, and on an `&&` or a `get` that they may group otherwise. */
enum {
    BOS_DISPUTED = -1
};

typedef struct CobPrevious {
    const char *path; /* NULL where the unit has none */
    bool damaged;
    CobFile file;
    Compilation scratch; /* its faults are not the source's, so they go here and are thrown away */
} CobPrevious;

/* Beside the source, or else where a build is about to write. */
void cob_read_previous(CobPrevious *previous, const CobFile *file, const char *source_path);
/* Rounds bare decimals as the previous compiler did, and warns where that grouped an expression otherwise. */
void bos_match_previous(CobFile *file, const CobPrevious *previous);

#endif

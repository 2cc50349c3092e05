/* Lists what scripts include, on all cores. Grouping runs on one, and would spend most of its time on this.
 */
#ifndef MODVM_RUNTIME_WORKSPACE_SURVEY_H
#define MODVM_RUNTIME_WORKSPACE_SURVEY_H

#include "frontend/common/frontend.h"
#include "runtime/workspace/workspace.h"

typedef struct Survey {
    Heap *heap;
    VECTOR(Heap *) thread_heaps;
} Survey;

/* Sets the grouping's `includes`, which last until survey_end(), and adds to the discovery's `fingerprints`.
 */
Survey survey_begin(const Workspace *workspace, const Frontend *frontend, Grouping *grouping,
                    Map *fingerprints);
void survey_end(Survey *survey);

#endif

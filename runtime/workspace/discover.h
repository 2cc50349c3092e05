/* From the paths that the user names to the programs in them. */
#ifndef MODVM_RUNTIME_WORKSPACE_DISCOVER_H
#define MODVM_RUNTIME_WORKSPACE_DISCOVER_H

#include "runtime/workspace/setup.h"

#define MODULE_ENDING ".mvb"

typedef struct Unit {
    const Dialect *dialect; /* NULL for a module file */
    ProgramFiles program;
    const Setup *setup;
} Unit;

typedef VECTOR(Unit) UnitList;

typedef struct Discovery {
    UnitList units;
    VECTOR(PassedFile) passed_over;
    Map fingerprints;  /* of files that were read on the way, by path */
    Report faults;     /* of paths and of modvm.yaml files; what they touch is not among the units */
    ExitStatus status; /* that the faults call for */
} Discovery;

extern const Option silence_options[];

/* With `together`, the units are to be run or built as one. There is then one for each dialect, but for
 * files that the user named; otherwise the faults list the candidates. */
Discovery discover(const Invocation *invocation, bool together);

static inline const char *unit_dialect_name(const Unit *unit)
{
    return unit->dialect ? unit->dialect->frontend->name : "module";
}

#endif

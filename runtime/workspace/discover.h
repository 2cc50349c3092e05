/* From the paths that the user names to the programs in them. */
#ifndef MODVM_RUNTIME_WORKSPACE_DISCOVER_H
#define MODVM_RUNTIME_WORKSPACE_DISCOVER_H

#include "runtime/workspace/workspace.h"

#define MODULE_ENDING ".mvb"

typedef struct Discovery {
    UnitList units;
    VECTOR(PassedFile) passed_over;
    Map fingerprints;  /* of files that were read on the way, by path */
    Report faults;     /* of paths and of modvm.yaml files; what they touch is not among the units */
    ExitStatus status; /* that the faults call for */
} Discovery;

/* With `together`, the units are to be run or built as one. There is then one for each dialect, but for
 * files that the user named; otherwise the faults list the candidates. `listener` is the faults' own. */
Discovery discover(const Workspace *workspace, bool together, const ModvmHost *listener);
/* Compiles and links the units of a discovery. The host has the workspace's settings. The program uses the
 * workspace's Access for as long as it lives. */
ModvmStatus workspace_link(const Workspace *workspace, const UnitList *units, const ModvmHost *host,
                           ModvmProgram **program);

static inline const char *unit_dialect_name(const Unit *unit)
{
    return unit->dialect ? tools_describe(unit->dialect).name : "module";
}

#endif

/* The settings that one program is compiled with: its mod's, and then the workspace's. */
#ifndef MODVM_RUNTIME_WORKSPACE_SETUP_H
#define MODVM_RUNTIME_WORKSPACE_SETUP_H

#include "runtime/workspace/mod.h"

/* Those of one mod. Programs that have the same options share one. */
typedef struct Setups {
    const Workspace *workspace;
    const Mod *mod; /* may be NULL */
    Files *files;
    Report *report;
    Map by_rules;
} Setups;

/* With none of the mod's rules. */
const Arguments *setups_plain(Setups *setups);
const Arguments *setups_find(Setups *setups, const ProgramFiles *program);

#endif

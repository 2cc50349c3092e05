/* The options that one program is compiled with. */
#ifndef MODVM_RUNTIME_WORKSPACE_SETUP_H
#define MODVM_RUNTIME_WORKSPACE_SETUP_H

#include "runtime/workspace/mod.h"

typedef struct Setup {
    Arguments settings; /* the mod's, and then the command line's */
    Map silenced;       /* a warning's code; or a code, a space and the one file where it is silenced */
} Setup;

/* Those of one mod. Programs that have the same options share one. */
typedef struct Setups {
    const Invocation *invocation;
    const Mod *mod; /* may be NULL */
    Files *files;
    Report *report;
    Map by_rules;
} Setups;

/* With none of the mod's rules. */
const Setup *setups_plain(Setups *setups);
const Setup *setups_find(Setups *setups, const ProgramFiles *program);

bool is_silenced(const Map *silenced, const ModvmDiagnostic *warning);

#endif

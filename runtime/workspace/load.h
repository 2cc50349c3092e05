/* From the paths that the user names to one linked program. */
#ifndef MODVM_RUNTIME_WORKSPACE_LOAD_H
#define MODVM_RUNTIME_WORKSPACE_LOAD_H

#include "runtime/cli/host.h"
#include "runtime/workspace/discover.h"

typedef struct Loaded {
    ModvmProgram *program; /* NULL unless the status is EXIT_FINE */
    Setup setup;           /* for its VMs: the settings of every unit's mod, then the command line's */
    UnitList units;
    ExitStatus status;
} Loaded;

/* Diagnostics go to `report`, or with NULL to stderr. */
Loaded load_program(const Invocation *invocation, Report *report);
void unload_program(Loaded *loaded);

/* Compiles a unit, or loads it if it is a module file. `module` may be NULL, to check it only. */
ModvmStatus unit_compile(const Unit *unit, Host *host, ToolsCompile job, ModvmModule **module);

/* Modules that belong together. Those that failed are left out. */
typedef struct Modules {
    VECTOR(const ModvmModule *) list;
    ModvmStatus status; /* of the first that failed */
} Modules;

Modules units_compile(Heap *heap, const Unit *units, uint32_t count, Host *host);
void modules_free(Modules *modules);

#endif

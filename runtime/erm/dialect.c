#include "runtime/erm/builtins/builtins.h"

static const Builtin builtins[] = {ERM_BUILTINS(BUILTIN_ROW){0}};

const Dialect erm_dialect = {
    .frontend = &erm_frontend,
    .about = {.title = "ERM", .example = "forge.erm --fire OB63/39 --print erm:v1"},
    .builtins = builtins,
    .text_is_bytes = true,
    .state_size = sizeof(ErmState),
    .prepare = erm_prepare,
    .create = erm_create,
    .request = erm_request,
    .next_task = erm_next_task,
    .task_stopped = erm_task_stopped,
    .abandon = erm_abandon,
    .find_routine = erm_find_routine,
    .begin_call = erm_begin_call,
    .end_call = erm_end_call,
    .names = &erm_names,
    .archive = erm_archive,
    .load_version1 = erm_load_version1,
};

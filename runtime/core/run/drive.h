/* The parts of drive.c that a host's calls share, and need inline. */
#ifndef MODVM_RUNTIME_CORE_RUN_DRIVE_H
#define MODVM_RUNTIME_CORE_RUN_DRIVE_H

#include "runtime/core/runtime.h"

/* Goes on with the host's call at activation `floor`, which has stopped without finishing. */
ModvmStatus runtime_drive_call(Runtime *runtime, uint32_t floor);

/* After a hook, which may have failed and may have changed a linked variable. */
static inline bool hook_went_well(Model *model)
{
    if (LIKELY(model->vm->signal != SIGNAL_FAIL && model_publish(model)))
        return true;
    runtime_report_error(model->runtime, model, NULL);
    return false;
}

Value end_plain_call(Model *model, Task *task);

/* In these two, `task` is NULL if it was killed. */
static inline Value end_call(Model *model, Task *task, MoreResults *more)
{
    more->count = 0;
    model->more_results = more;
    const Dialect *dialect = model->prepared->dialect;
    return task ? (dialect->end_call ? dialect->end_call : end_plain_call)(model, task) : NO_VALUE;
}

static inline ModvmStatus end_direct(Runtime *runtime, Model *model, Task *task)
{
    bool good = !task || task->status == TASK_FINISHED;
    Value result = end_call(model, task, &runtime->more_results);
    value_replace(runtime->heap, &runtime->result, result);
    runtime->result_model = model;
    return hook_went_well(model) && good ? MODVM_OK : MODVM_FAILED;
}

#endif

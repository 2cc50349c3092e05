/* The dialect's descriptor, and its scheduler: one task at a time, which starts in the game's root function.
 */
#include "runtime/qsp/model/model.h"

enum {
    DEFAULT_TIMER_INTERVAL = 500
};

static const Builtin builtins[] = {QSP_BUILTINS(BUILTIN_ROW){0}};

static bool find_slot(const Code *code, Slice name, uint32_t *slot)
{
    const StoreVariable *variable = code_find_variable(code, name);
    if (!variable || variable->kind != IR_VARIABLE_SLOTS || !variable->count)
        return false;
    *slot = variable->first;
    return true;
}

static const char *prepare(Heap *heap, Prepared *prepared)
{
    QspProgram *program = HEAP_NEW(heap, QspProgram);
    program->legacy = prepared->engine && strcmp(prepared->engine, QSP_ENGINE_LEGACY) == 0;
    VECTOR_EACH (const Code *, code, &prepared->codes) {
        QspWorld world;
        const char *problem =
            qsp_read_world(heap, ir_section((*code)->module, QSP_GAME_SECTION), *code, &world);
        if (problem)
            return problem;
        VECTOR_PUSH(heap, &program->worlds, world);
    }
    const QspWorld *game = program->worlds.items;
    if (!game || !find_slot(game->code, SLICE(QSP_MAIN_WINDOW), &program->main_slot) ||
        !find_slot(game->code, SLICE(QSP_STATUS_WINDOW), &program->status_slot))
        return "it has no QSP windows";
    program->root = game->code->routines[game->root];

    prepared->data = program;
    return NULL;
}

static void create(Model *model, const YamlNode *world, Diagnostics *diagnostics)
{
    if (world)
        diagnose(diagnostics, SEVERITY_ERROR, "qsp-world", world->position,
                 "a QSP game takes nothing from a world file; set its variables with --set");
    QspState *state = model->state;
    state->program = model->prepared->data;
    state->legacy = state->program->legacy;
    state->selected_action = state->selected_object = -1;
    state->timer_interval = DEFAULT_TIMER_INTERVAL;
    /* The windows are read as text before anything is written to them. */
    *qsp_window_slot(model, true) = *qsp_window_slot(model, false) = empty_string_value();
}

static Task *begin_job(Model *model, QspJob job, int32_t number, Value tuple)
{
    QspState *state = qsp_state(model);
    state->chain_depth = 0;
    Value arguments[] = {integer_value((int32_t)job), integer_value(number), tuple};
    return task_create(model->vm, state->program->root, arguments, COUNT_OF(arguments));
}

static Task *next_task(Model *model)
{
    QspState *state = qsp_state(model);
    if (state->task)
        return state->task;
    if (state->has_job) {
        state->has_job = false;
        state->task = begin_job(model, state->job, state->job_number, state->job_tuple);
    } else if (state->then_run_action) {
        state->then_run_action = false;
        state->task = begin_job(model, QSP_JOB_RUN, 0, NO_VALUE);
    }
    return state->task;
}

static void abandon(Model *model)
{
    QspState *state = qsp_state(model);
    if (state->task)
        task_destroy(state->task);
    state->task = NULL;
    state->has_job = state->then_run_action = false;
    state->destination = 0;
}

static void task_stopped(Model *model, Task *task)
{
    if (task->status == TASK_FAILED) {
        abandon(model);
    } else if (task->status == TASK_FINISHED) {
        qsp_state(model)->task = NULL;
        task_destroy(task);
    }
}

static QspDirectEntry direct_entry(const Callee *callee)
{
    return qsp_read_direct_entry(&(Reader){.data = *(const Slice *)callee->entry});
}

/* The location's direct form, if its parameters are simply the first arguments, as numbers. */
static const Routine *plain_routine(Model *model, const Callee *callee)
{
    const QspWorld *game = qsp_state(model)->program->worlds.items;
    if (!callee->entry)
        return NULL;
    QspDirectEntry entry = direct_entry(callee);
    for (size_t i = 0; i < entry.parameters.length; i++)
        if ((uint8_t)entry.parameters.bytes[i] != 4 * i + QSP_NUMBER)
            return NULL;
    const Routine *routine = game->code->routines[entry.function - 1];
    return !routine->parameters[IR_CLASS_REFERENCE] ? routine : NULL;
}

static bool find_routine(Model *model, Slice name, Callee *callee)
{
    Value text = string_from_utf8(model->heap, name);
    *callee = qsp_callee(model, value_units(text));
    callee->routine = plain_routine(model, callee);
    value_release(model->heap, text);
    if (!callee->id)
        vm_fail(model->vm, "unknown-name", "there is no location '%.*s'", SLICE_FORMAT(name));
    return callee->id != 0;
}

static Task *begin_direct_call(Model *model, QspDirectEntry entry, const Value *arguments, uint32_t count)
{
    const QspWorld *game = qsp_state(model)->program->worlds.items;
    Value parameters[QSP_MOST_PARAMETERS];
    for (size_t i = 0; i < entry.parameters.length; i++) {
        uint8_t wanted = (uint8_t)entry.parameters.bytes[i];
        Value argument = wanted / 4U < count ? arguments[wanted / 4] : NO_VALUE;
        if (wanted == QSP_ARGUMENT_COUNT)
            argument = integer_value((int32_t)count);
        else if (wanted % 4 != QSP_NUMBER)
            argument = qsp_value_as(argument, (QspType)(wanted % 4));
        parameters[i] = argument;
    }
    return task_create(model->vm, game->code->routines[entry.function - 1], parameters,
                       (uint32_t)entry.parameters.length);
}

static __attribute__((noinline)) Task *begin_any_call(Model *model, const Callee *callee,
                                                      const Value *arguments, uint32_t count)
{
    if (callee->entry)
        return begin_direct_call(model, direct_entry(callee), arguments, count);
    Value tuple = qsp_make_tuple(model, arguments, count);
    if (tuple == NO_VALUE)
        return NULL;
    Task *task = begin_job(model, QSP_JOB_CALL, callee->id, tuple);
    value_release(model->heap, tuple);
    return task;
}

static Task *begin_call(Model *model, const Callee *callee, const Value *arguments, uint32_t count)
{
    return callee->routine && task_is_at_hand(model->vm, callee->routine)
               ? task_create(model->vm, callee->routine, arguments, count)
               : begin_any_call(model, callee, arguments, count);
}

const Dialect qsp_dialect = {
    .frontend = &qsp_frontend,
    .about = {.title = "QSP", .example = "game.qsps --choose 1 --print qsp:gold", .screen = &qsp_screen},
    .builtins = builtins,
    .fold_key = qsp_fold_key,
    .state_size = sizeof(QspState),
    .prepare = prepare,
    .create = create,
    .request = qsp_request,
    .next_task = next_task,
    .task_stopped = task_stopped,
    .abandon = abandon,
    .find_routine = find_routine,
    .begin_call = begin_call,
    .names = &qsp_names,
    .archive = qsp_archive,
    .load_version1 = qsp_load_version1,
};

/* The dialect's hooks: requests and immediate calls. */
#include "runtime/cob/cob.h"

#include "frontend/cob/cob.h"
#include "runtime/cob/builtins/builtins.h"

#define READER_ROW(upper, lower) SHORTCUT_ROW(cob_builtin_get_##lower, "get." #lower, 1, 5, IR_ANY_EFFECT)
static const Builtin builtins[] = {COB_BUILTINS(BUILTIN_ROW) COB_SHORTCUTS(SHORTCUT_ROW)
                                       COB_READERS(READER_ROW){0}};

static void create(Model *model, const YamlNode *world, Diagnostics *diagnostics)
{
    CobGame *game = model->state;
    game->model = model;
    game->program = model->prepared->data;
    game->spring = game->program->spring;
    game->ready_tick = 2;
    cob_read_world(model, world, diagnostics);
}

static RequestStatus refuse(Model *model, const char *what, Slice argument)
{
    vm_fail(model->vm, "cob-request", "'%.*s' is not %s", SLICE_FORMAT(argument), what);
    return REQUEST_FAILED;
}

/* Has the units from `first` up to `end` run a script, with the arguments that the game holds. */
static RequestStatus begin_calling(CobGame *game, Slice name, uint32_t first, uint32_t end, bool prints)
{
    game->callee.count = 0;
    buffer_append(game->model->heap, &game->callee, name);
    game->cursor = first;
    game->end = end;
    game->prints = prints;
    game->phase = COB_CALLING;
    return REQUEST_ACCEPTED;
}

static bool any_type_has(Model *model, Slice script, void *unused)
{
    const CobGame *game = model->state;
    (void)unused;
    VECTOR_EACH (const CobUnitType, type, &game->program->types)
        if (map_find(&type->scripts, slice_trim(script)))
            return true;
    return false;
}

/* "Name(1,2)", with "12." before it for another unit, or "*." for every one. */
static RequestStatus request_call(CobGame *game, Slice argument, bool prints)
{
    Slice text = slice_trim(argument);
    bool all = slice_starts_with(text, SLICE("*."));
    text = slice_after(text, all ? 2 : 0);
    uint32_t id = all ? 0 : cob_take_unit_id(&text);
    CallText call;
    if (!call_read(game->model, text, any_type_has, NULL, &call))
        return REQUEST_UNKNOWN;
    game->arguments.count = 0;
    for (int32_t number; call_take_number(&call, UINT32_MAX, &number);)
        VECTOR_PUSH(game->model->heap, &game->arguments, integer_value(number));
    if (call.arguments.length || !call.is_closed)
        return refuse(game->model, "a call such as Aim(1,-2): its arguments are whole numbers of 32 bits",
                      argument);
    Slice name = slice_trim(call.name);
    if (all)
        return begin_calling(game, name, 0, game->units.count, prints);
    const CobUnit *unit = cob_find_unit(game, id ? id : game->self);
    if (!unit || !map_find(&unit->type->scripts, name))
        return refuse(game->model, "a script of a unit that exists; see --make-unit", argument);
    uint32_t index = (uint32_t)(unit - game->units.items);
    return begin_calling(game, name, index, index + 1, prints);
}

/* "12", or where several scripts are linked, "12=armpw". */
static RequestStatus request_making(CobGame *game, Slice argument)
{
    const char *equals = slice_find(argument, SLICE("="));
    Slice number = equals ? slice_between(argument.bytes, equals) : argument;
    const CobUnitType *type = equals ? cob_find_type(game->program, slice_after(argument, number.length + 1))
                                     : game->program->types.items;
    int64_t id;
    if (!slice_to_integer(number, 1, game->world.last_id, &id) || cob_find_unit(game, (uint32_t)id))
        return refuse(game->model, "a free id, from 1 to ten times the world's unit-limit", number);
    if (!type)
        return refuse(game->model, "an id and the name of a script that is loaded", argument);
    uint32_t index = (uint32_t)(cob_make_unit(game, (uint32_t)id, type) - game->units.items);
    cob_record_for(game->model->heap, &game->world, (uint32_t)id)->alive = true;
    game->arguments.count = 0;
    return begin_calling(game, SLICE("Create"), index, index + 1, false);
}

static RequestStatus request_destroying(CobGame *game, Slice argument)
{
    int64_t id;
    CobUnit *unit = slice_to_integer(argument, 1, UINT16_MAX, &id) ? cob_find_unit(game, (uint32_t)id) : NULL;
    if (!unit)
        return refuse(game->model, "the id of a unit that runs a script", argument);
    cob_destroy_unit(game, unit);
    return REQUEST_ACCEPTED;
}

static void print_results(CobGame *game)
{
    Model *model = game->model;
    bool with_parameters = settings_find(model->settings, "results") != NULL;
    Buffer text = {0};
    VECTOR_EACH (const CobResult, result, &game->results) {
        uint32_t count = with_parameters || result->count == 0 ? result->count : 1;
        for (uint32_t i = 0; i < count; i++)
            buffer_format(model->heap, &text, "%d%c", value_integer(result->values[i]),
                          i + 1 < count ? ' ' : '\n');
    }
    if (text.count)
        model_print_utf8(model, buffer_slice(&text));
    VECTOR_FREE(model->heap, &text);
    VECTOR_FREE(model->heap, &game->results);
    VECTOR_EACH (CobUnit, unit, &game->units)
        VECTOR_EACH (CobThread, thread, &unit->threads)
            thread->call = 0;
}

static RequestStatus request(Model *model, const char *verb, Slice argument)
{
    CobGame *game = model->state;
    if (strcmp(verb, "frame") == 0) {
        cob_begin_tick(game);
        return REQUEST_ACCEPTED;
    }
    if (strcmp(verb, "call") == 0 || strcmp(verb, "fire") == 0)
        return request_call(game, argument, verb[0] == 'c');
    if (strcmp(verb, "start") == 0 && argument.length == 0) {
        game->arguments.count = 0;
        return begin_calling(game, SLICE("Create"), 0, game->units.count, false);
    }
    if (strcmp(verb, "make-unit") == 0)
        return request_making(game, argument);
    if (strcmp(verb, "destroy-unit") == 0)
        return request_destroying(game, argument);
    if (strcmp(verb, "finish") == 0) {
        print_results(game);
        return REQUEST_ACCEPTED;
    }
    if (strcmp(verb, "settle") != 0 || game->tick >= game->last_tick)
        return REQUEST_UNKNOWN;
    model_begin_turn(model);
    return REQUEST_ACCEPTED;
}

static bool find_routine(Model *model, Slice name, Callee *callee)
{
    const CobGame *game = model->state;
    uint32_t id = cob_take_unit_id(&name);
    const CobUnit *unit = id ? cob_find_unit(game, id) : NULL;
    const CobUnitType *type = unit ? unit->type : game->program->types.items;
    const MapEntry *script = !id || unit ? map_find(&type->scripts, name) : NULL;
    if (!script)
        return false;
    *callee = (Callee){type->code->routines[script->number], .entry = type, .id = (int32_t)id};
    return true;
}

static inline __attribute__((always_inline)) Task *
begin_in_unit(Model *model, const Callee *callee, uint32_t instance, const Value *arguments, uint32_t count)
{
    CobGame *game = model->state;
    Task *task = task_create(model->vm, callee->routine, arguments, count);
    game->first_unlisted = game->serial;
    task->instance = instance;
    task->tags[COB_TAG_SLOT] = -1;
    task->tags[COB_TAG_MASK] = !game->spring;
    return task;
}

static __attribute__((noinline)) Task *begin_any_call(Model *model, const Callee *callee,
                                                      const Value *arguments, uint32_t count)
{
    CobGame *game = model->state;
    uint32_t id = (uint32_t)callee->id;
    CobUnit *unit = id ? cob_find_unit(game, id) : game->units.items;
    if (!unit || unit->type != callee->entry) {
        vm_fail(model->vm, "cob-no-unit", "the unit whose script this is has been destroyed");
        return NULL;
    }
    if (game->immediate.lua)
        memset(game->immediate.lua, 0, COB_LUA_VALUES * sizeof *game->immediate.lua);
    return begin_in_unit(model, callee, (uint32_t)(unit - game->units.items), arguments, count);
}

/* A name with no id means the first unit, and the first type. */
static Task *begin_call(Model *model, const Callee *callee, const Value *arguments, uint32_t count)
{
    const CobGame *game = model->state;
    if (callee->id || game->units.items->type != game->program->types.items || game->immediate.lua ||
        !task_is_at_hand(model->vm, callee->routine))
        return begin_any_call(model, callee, arguments, count);
    return begin_in_unit(model, callee, 0, arguments, count);
}

static Value end_call(Model *model, Task *task)
{
    CobGame *game = model->state;
    Value value = integer_value(0);
    if (task->status == TASK_FINISHED)
        model->more_results->count = cob_take_results(task, &value, model->more_results->items);
    game->first_unlisted = game->serial;
    task_destroy(task);
    return value;
}

const Dialect cob_dialect = {
    .frontend = &cob_frontend,
    .about = {.title = "Total Annihilation units",
              .example = "tank.bos --call 'AimPrimary(100,0)' --print cob:shots",
              .workload_options = (const ModvmSetting[]){{"engine", "spring"}, {"call", "Main()"}, {0}}},
    .builtins = builtins,
    .top_level_world_keys = cob_world_keys,
    .state_size = sizeof(CobGame),
    .prepare = cob_prepare,
    .create = create,
    .request = request,
    .next_task = cob_next_task,
    .task_stopped = cob_task_stopped,
    .abandon = cob_abandon,
    .find_routine = find_routine,
    .begin_call = begin_call,
    .end_call = end_call,
    .names = &cob_names,
    .archive = cob_archive,
    .load_version1 = cob_load_version1,
};

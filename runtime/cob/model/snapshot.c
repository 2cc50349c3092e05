/* The game in a snapshot. Everything that is used as an index is checked, or made again, on loading. */
#include "runtime/cob/model/motion.h"

/* Leaves room for the ticks and milliseconds that are added to it. */
#define LATEST_TIME ((uint64_t)1 << 56)

CobUnit *cob_restore_unit(CobGame *game, uint32_t id, uint32_t type)
{
    const Vm *vm = game->model->vm;
    uint32_t instance = game->units.count;
    VECTOR_PUSH(game->model->heap, &game->units, (CobUnit){.wake = COB_NEVER});
    if (id == 0)
        return &VECTOR_LAST(&game->units);
    bool owns_instance =
        instance ? vm_instance(vm, instance) != vm_instance(vm, 0) : id == game->self && !type;
    if (id > game->world.last_id || type >= game->program->types.count || !owns_instance ||
        cob_find_unit(game, id))
        return NULL;
    return cob_place_unit(game, instance, id, &game->program->types.items[type]);
}

static bool are_sound_values(const CobValues *values)
{
    bool sound = values->count <= COB_MOST_VALUES;
    for (uint32_t i = 1; i < values->count; i++)
        sound &= values->items[i - 1].index < values->items[i].index;
    return sound;
}

static bool finish_unit(const CobGame *game, CobUnit *unit)
{
    bool sound = are_sound_values(&unit->values);
    unit->has_ready = unit->type != NULL;
    for (uint32_t i = 0; i < unit->channel_count; i++)
        unit->stalled |= unit->channels[i].stalled;
    VECTOR_EACH (const CobThread, thread, &unit->threads) {
        const Task *task = thread->task;
        sound &= !task || (unit->type && thread->call <= game->results.count &&
                           (thread->state != COB_AWAITING_PIECE || thread->awaited < unit->channel_count) &&
                           task->instance == (uint32_t)(unit - game->units.items) &&
                           task->tags[COB_TAG_SLOT] == thread - unit->threads.items &&
                           (uint32_t)task->tags[COB_TAG_SCRIPT] < unit->type->script_count);
    }
    return sound;
}

bool cob_finish_restoring(CobGame *game, const Tasks *tasks)
{
    bool in_unit = game->phase > COB_ENTERING;
    bool sound = game->units.count && game->self - 1 < game->world.last_id &&
                 game->cursor < game->units.count + !in_unit && game->end <= game->units.count &&
                 (uint64_t)(game->tick | game->last_tick | game->serial | game->first_unlisted |
                            game->ready_tick) < LATEST_TIME &&
                 are_sound_values(&game->world.values);
    VECTOR_EACH (const CobRecord, record, &game->world.records)
        sound &= record->x == (int16_t)record->x && record->y == (int16_t)record->y &&
                 record->z == (int16_t)record->z;
    VECTOR_EACH (const CobTurn, turn, &game->turns)
        sound =
            sound && in_unit && game->spring && turn->slot < game->units.items[game->cursor].threads.count;
    VECTOR_EACH (CobUnit, unit, &game->units)
        sound &= finish_unit(game, unit);
    /* Immediate calls are not among the threads, but need their units too. */
    VECTOR_EACH (Task *, task, tasks)
        if ((*task)->routine->code->group == game->model->prepared->group)
            sound &= (*task)->instance < game->units.count && cob_unit_of(game, *task)->type;
    return sound;
}

static void walk_values(Archive *archive, Heap *heap, CobValues *values)
{
    ARCHIVE_EACH (archive, "values", heap, CobGivenValue, value, values) {
        ARCHIVE_FIELD(archive, "index", value->index);
        ARCHIVE_FIELD(archive, "value", value->value);
    }
}

static void walk_world(Archive *archive, Heap *heap, CobWorld *world)
{
    archive_record(archive, "world");
    ARCHIVE_BELOW(archive, "unit-limit", world->unit_limit, COB_LARGEST_UNIT_LIMIT + 1);
    ARCHIVE_FIELD(archive, "local-players", world->local_players);
    ARCHIVE_COLUMN(archive, "range-owners", i, COB_PLAYERS, world->range_owners[i]);
    ARCHIVE_COLUMN(archive, "allies", i, COB_PLAYERS, world->allies[i]);
    for (uint32_t i = 0; i < COB_PLAYERS; i++)
        archive_require(archive, world->range_owners[i] <= COB_NO_PLAYER);
    if (archive->reading)
        cob_lay_out_world(heap, world);
    ARCHIVE_RECORDS (archive, "records", i, world->records.count - 1) {
        uint32_t id =
            archive_below(archive, "id", archive->reading ? 0 : (uint32_t)world->records.items[i + 1].id,
                          world->last_id + 1);
        if (!archive_require(archive, id != 0))
            break;
        CobRecord *record = cob_record_for(heap, world, id);
        ARCHIVE_FIELD(archive, "percent-left", world->slots[id].percent_left);
        ARCHIVE_FIELD(archive, "alive", record->alive);
        ARCHIVE_FIELD(archive, "kills", record->kills);
        ARCHIVE_FIELD(archive, "health", record->health);
        ARCHIVE_FIELD(archive, "x", record->x);
        ARCHIVE_FIELD(archive, "y", record->y);
        ARCHIVE_FIELD(archive, "z", record->z);
        ARCHIVE_FIELD(archive, "heading", record->heading);
    }
    walk_values(archive, heap, &world->values);
    archive_end(archive);
}

static void walk_motion(Archive *archive, const char *name, CobUnit *unit, CobMotionKind kind)
{
    for (uint32_t i = 0, count = archive_list(archive, name, unit->listed[kind]); i < count; i++) {
        uint32_t channel = archive_below(archive, NULL, archive->reading ? 0 : cob_motion_list(unit, kind)[i],
                                         unit->channel_count);
        if (archive->reading && archive_is_good(archive))
            cob_enlist(unit, &unit->channels[channel], kind);
    }
    archive_end(archive);
}

static void walk_pose(Archive *archive, CobUnit *unit)
{
    CobChannel *channels = unit->channels;
    uint32_t count = unit->channel_count;
    ARCHIVE_COLUMN(archive, "places", i, count, channels[i].value.whole);
    ARCHIVE_COLUMN(archive, "speeds", i, count, channels[i].speed.whole);
    ARCHIVE_COLUMN(archive, "targets", i, count, channels[i].target.whole);
    ARCHIVE_COLUMN(archive, "accelerations", i, count, channels[i].acceleration.whole);
    ARCHIVE_COLUMN(archive, "awaited", i, count, channels[i].awaited);
    ARCHIVE_COLUMN(archive, "stalled", i, count, channels[i].stalled);
    walk_motion(archive, "turning", unit, COB_TURNING);
    walk_motion(archive, "spinning", unit, COB_SPINNING);
    walk_motion(archive, "moving", unit, COB_MOVING);
    ARCHIVE_COLUMN(archive, "hidden", i, unit->type->piece_count, cob_hidden_pieces(unit)[i]);
}

static void walk_lua(Archive *archive, CobGame *game, CobThread *thread)
{
    if (archive_number(archive, "has-lua", thread->lua != NULL))
        archive_integers(archive, "lua", cob_lua_values(game, thread), COB_LUA_VALUES);
}

static void walk_thread(Snapshot *snapshot, CobGame *game, CobThread *thread)
{
    Archive *archive = &snapshot->archive;
    snapshot_task(snapshot, "task", &thread->task, game->model->prepared->group);
    if (!thread->task) {
        thread->wake = COB_NEVER;
        return;
    }
    ARCHIVE_FIELD(archive, "wake", thread->wake);
    ARCHIVE_FIELD(archive, "order", thread->order);
    ARCHIVE_FIELD(archive, "serial", thread->serial);
    ARCHIVE_FIELD(archive, "mask", thread->mask);
    ARCHIVE_BELOW(archive, "state", thread->state, COB_THREAD_STATES);
    ARCHIVE_FIELD(archive, "awaited", thread->awaited);
    ARCHIVE_FIELD(archive, "call", thread->call);
    walk_lua(archive, game, thread);
    if (archive_number(archive, "running", thread->task == game->running))
        game->running = thread->task;
}

static void walk_unit(Snapshot *snapshot, CobGame *game, CobUnit *unit)
{
    Archive *archive = &snapshot->archive;
    uint32_t id = unit->id;
    uint32_t type = unit->type ? (uint32_t)(unit->type - game->program->types.items) : 0;
    ARCHIVE_FIELD(archive, "id", id);
    ARCHIVE_FIELD(archive, "type", type);
    if (archive->reading)
        unit = cob_restore_unit(game, id, type);
    if (!archive_require(archive, unit != NULL) || !id)
        return;
    ARCHIVE_FIELD(archive, "wake", unit->wake);
    ARCHIVE_FIELD(archive, "steps", unit->steps);
    walk_values(archive, game->model->heap, &unit->values);
    walk_pose(archive, unit);
    ARCHIVE_EACH (archive, "threads", game->model->heap, CobThread, thread, &unit->threads)
        walk_thread(snapshot, game, thread);
}

static void walk_calls(Archive *archive, CobGame *game)
{
    Heap *heap = game->model->heap;
    Slice callee = archive_bytes(archive, "callee", buffer_slice(&game->callee));
    if (archive->reading)
        buffer_append(heap, &game->callee, callee);
    ARCHIVE_FIELD(archive, "prints", game->prints);
    for (uint32_t i = 0, count = ARCHIVE_VECTOR(archive, "arguments", heap, &game->arguments); i < count; i++)
        game->arguments.items[i] =
            integer_value((int32_t)archive_number(archive, NULL, value_integer(game->arguments.items[i])));
    archive_end(archive);
    ARCHIVE_EACH (archive, "results", heap, CobResult, result, &game->results) {
        result->count = archive_list(archive, "values", result->count);
        for (uint32_t i = 0; i < result->count && archive_require(archive, i < COUNT_OF(result->values)); i++)
            result->values[i] =
                integer_value((int32_t)archive_number(archive, NULL, value_integer(result->values[i])));
        archive_end(archive);
    }
}

static void walk_progress(Archive *archive, CobGame *game)
{
    ARCHIVE_FIELD(archive, "tick", game->tick);
    ARCHIVE_FIELD(archive, "last-tick", game->last_tick);
    ARCHIVE_FIELD(archive, "serial", game->serial);
    ARCHIVE_FIELD(archive, "first-unlisted", game->first_unlisted);
    ARCHIVE_FIELD(archive, "ready-tick", game->ready_tick);
    ARCHIVE_BELOW(archive, "phase", game->phase, COB_PHASES);
    ARCHIVE_FIELD(archive, "cursor", game->cursor);
    ARCHIVE_FIELD(archive, "end", game->end);
    ARCHIVE_FIELD(archive, "slot", game->slot);
    ARCHIVE_EACH (archive, "turns", game->model->heap, CobTurn, turn, &game->turns) {
        ARCHIVE_FIELD(archive, "order", turn->order);
        ARCHIVE_FIELD(archive, "serial", turn->serial);
        ARCHIVE_FIELD(archive, "slot", turn->slot);
    }
}

void cob_archive(Model *model, Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    CobGame *game = model->state;
    if (archive->reading)
        game->units.count = 0;
    walk_world(archive, model->heap, &game->world);
    ARCHIVE_FIELD(archive, "self", game->self);
    ARCHIVE_FIELD(archive, "given-readers", game->given_readers);
    walk_calls(archive, game);
    ARCHIVE_RECORDS (archive, "units", i, game->units.count) {
        if (i + 2 < game->units.count)
            VECTOR_EACH (const CobThread, thread, &game->units.items[i + 2].threads)
                if (thread->task)
                    __builtin_prefetch(&thread->task->number);
        walk_unit(snapshot, game, archive->reading ? &(CobUnit){0} : &game->units.items[i]);
    }
    walk_progress(archive, game);
    walk_lua(archive, game, &game->immediate);
    if (archive->reading && archive_is_good(archive))
        archive_require(archive, cob_finish_restoring(game, &snapshot->tasks));
}

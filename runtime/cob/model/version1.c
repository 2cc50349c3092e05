/* The game in a snapshot of version 1. */
#include "runtime/cob/model/motion.h"

static void load_values(Reader *reader, Heap *heap, CobValues *values)
{
    for (uint32_t count = read_below(reader, COB_MOST_VALUES + 1); count > 0; count--) {
        CobGivenValue value = {.index = read_integer(reader)};
        value.value = read_integer(reader);
        VECTOR_PUSH(heap, values, value);
    }
}

static void load_world(Reader *reader, Heap *heap, CobWorld *world)
{
    world->unit_limit = 1 + read_below(reader, COB_LARGEST_UNIT_LIMIT);
    world->local_players = read_word16(reader);
    for (uint32_t i = 0; i < COB_PLAYERS; i++) {
        world->range_owners[i] = (uint8_t)read_below(reader, COB_NO_PLAYER + 1);
        world->allies[i] = read_word16(reader);
    }
    cob_lay_out_world(heap, world);
    for (uint32_t count = read_count(reader); count > 0; count--) {
        uint32_t id = 1 + read_below(reader, world->last_id);
        CobRecord *record = cob_record_for(heap, world, id);
        world->slots[id].percent_left = read_byte(reader);
        record->alive = read_byte(reader);
        record->kills = read_integer(reader);
        int32_t *small[] = {&record->health, &record->x, &record->y, &record->z, &record->heading};
        for (size_t field = 0; field < COUNT_OF(small); field++)
            *small[field] = (int16_t)read_word16(reader);
    }
    load_values(reader, heap, &world->values);
}

static void load_pose(Reader *reader, CobUnit *unit)
{
    for (CobChannel *channel = unit->channels; channel < unit->channels + unit->channel_count; channel++) {
        CobNumber *numbers[] = {&channel->value, &channel->speed, &channel->target, &channel->acceleration};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            numbers[i]->whole = read_integer(reader);
        channel->awaited = read_byte(reader);
        channel->stalled = read_byte(reader);
    }
    const CobMotionKind kinds[] = {COB_TURNING, COB_SPINNING, COB_MOVING};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        for (uint32_t count = read_count(reader); count > 0; count--) {
            uint32_t number = read_below(reader, unit->channel_count);
            if (!reader->failed)
                cob_enlist(unit, &unit->channels[number], kinds[i]);
        }
    for (uint32_t piece = 0; piece < unit->type->piece_count; piece++)
        cob_hidden_pieces(unit)[piece] = read_byte(reader);
}

static void load_lua(Reader *reader, CobGame *game, CobThread *thread)
{
    int32_t *values = read_byte(reader) ? cob_lua_values(game, thread) : NULL;
    for (uint32_t i = 0; values && i < COB_LUA_VALUES; i++)
        values[i] = read_integer(reader);
}

static void load_thread(SnapshotReader *snapshot, CobGame *game, CobUnit *unit)
{
    Reader *reader = &snapshot->bytes;
    Task *task = snapshot_read_task(snapshot, game->model->prepared->group);
    VECTOR_PUSH(game->model->heap, &unit->threads, (CobThread){.task = task, .wake = COB_NEVER});
    if (!task)
        return;
    CobThread *thread = &VECTOR_LAST(&unit->threads);
    thread->wake = read_signed(reader);
    thread->order = read_signed(reader);
    thread->serial = read_signed(reader);
    thread->mask = read_integer(reader);
    thread->state = (uint8_t)read_below(reader, COB_THREAD_STATES);
    thread->awaited = read_word32(reader);
    thread->call = read_unsigned32(reader);
    load_lua(reader, game, thread);
    if (read_byte(reader))
        game->running = task;
}

static void load_unit(SnapshotReader *snapshot, CobGame *game)
{
    Reader *reader = &snapshot->bytes;
    uint32_t id = read_unsigned32(reader);
    CobUnit *unit = cob_restore_unit(game, id, id ? read_unsigned32(reader) : 0);
    if (!reader_require(reader, unit != NULL) || !id)
        return;
    unit->wake = read_signed(reader);
    unit->steps = read_word32(reader);
    load_values(reader, game->model->heap, &unit->values);
    load_pose(reader, unit);
    EACH_STORED (reader)
        load_thread(snapshot, game, unit);
}

static void load_calls(Reader *reader, CobGame *game)
{
    Heap *heap = game->model->heap;
    buffer_append(heap, &game->callee, read_slice(reader));
    game->prints = read_byte(reader);
    for (uint32_t count = read_count(reader); count > 0; count--)
        VECTOR_PUSH(heap, &game->arguments, integer_value(read_integer(reader)));
    for (uint32_t count = read_count(reader); count > 0; count--) {
        CobResult result = {.count = read_below(reader, COUNT_OF(result.values) + 1)};
        for (uint32_t i = 0; i < result.count; i++)
            result.values[i] = integer_value(read_integer(reader));
        VECTOR_PUSH(heap, &game->results, result);
    }
}

static void load_progress(Reader *reader, CobGame *game)
{
    int64_t *times[] = {&game->tick, &game->last_tick, &game->serial, &game->first_unlisted,
                        &game->ready_tick};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        *times[i] = read_signed(reader);
    game->phase = (CobPhase)read_below(reader, COB_PHASES);
    game->cursor = read_unsigned32(reader);
    game->end = read_unsigned32(reader);
    game->slot = read_word32(reader);
    EACH_STORED (reader) {
        CobTurn turn = {.order = read_signed(reader)};
        turn.serial = read_signed(reader);
        turn.slot = read_unsigned32(reader);
        VECTOR_PUSH(game->model->heap, &game->turns, turn);
    }
}

void cob_load_version1(Model *model, SnapshotReader *reader)
{
    CobGame *game = model->state;
    Reader *bytes = &reader->bytes;
    game->units.count = 0;
    load_world(bytes, model->heap, &game->world);
    game->self = 1 + read_below(bytes, game->world.last_id);
    game->given_readers = read_word64(bytes);
    load_calls(bytes, game);
    EACH_STORED (bytes)
        load_unit(reader, game);
    load_progress(bytes, game);
    load_lua(bytes, game, &game->immediate);
    reader_require(bytes, !bytes->failed && cob_finish_restoring(game, &reader->tasks));
}

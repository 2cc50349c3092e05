/* The game in a snapshot. Everything that is used as an index is checked, or made again, on loading. */
#include "runtime/cob/model/motion.h"

/* Leaves room for the ticks and milliseconds that are added to it. */
#define LATEST_TIME ((int64_t)1 << 56)

static void save_values(Writer *writer, const CobValues *values)
{
    write_unsigned(writer, values->count);
    VECTOR_EACH (const CobGivenValue, value, values) {
        write_signed(writer, value->index);
        write_signed(writer, value->value);
    }
}

static void load_values(Reader *reader, Heap *heap, CobValues *values)
{
    for (uint32_t count = read_below(reader, COB_MOST_VALUES + 1); count > 0; count--) {
        CobGivenValue value = {.index = read_integer(reader)};
        value.value = read_integer(reader);
        if (!reader_require(reader, values->count == 0 || VECTOR_LAST(values).index < value.index))
            return;
        VECTOR_PUSH(heap, values, value);
    }
}

static void save_world(Writer *writer, const CobWorld *world)
{
    write_unsigned(writer, world->unit_limit - 1);
    write_word16(writer, world->local_players);
    for (uint32_t i = 0; i < COB_PLAYERS; i++) {
        write_unsigned(writer, world->range_owners[i]);
        write_word16(writer, world->allies[i]);
    }
    write_unsigned(writer, world->records.count - 1);
    for (uint32_t i = 1; i < world->records.count; i++) {
        const CobRecord *record = &world->records.items[i];
        write_unsigned(writer, (uint32_t)record->id - 1);
        write_byte(writer, world->slots[record->id].percent_left);
        write_byte(writer, record->alive);
        write_signed(writer, record->kills);
        const int32_t small[] = {record->health, record->x, record->y, record->z, record->heading};
        for (size_t field = 0; field < COUNT_OF(small); field++)
            write_word16(writer, (uint16_t)small[field]);
    }
    save_values(writer, &world->values);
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

static void save_pose(Writer *writer, const CobUnit *unit)
{
    for (const CobChannel *channel = unit->channels; channel < unit->channels + unit->channel_count;
         channel++) {
        const CobNumber numbers[] = {channel->value, channel->speed, channel->target, channel->acceleration};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            write_signed(writer, numbers[i].whole);
        write_byte(writer, channel->awaited);
        write_byte(writer, channel->stalled);
    }
    for (int kind = 0; kind < COB_MOTION_KINDS; kind++) {
        write_unsigned(writer, unit->listed[kind]);
        for (uint32_t i = 0; i < unit->listed[kind]; i++)
            write_unsigned(writer, cob_motion_list(unit, kind)[i]);
    }
    for (uint32_t piece = 0; piece < unit->type->piece_count; piece++)
        write_byte(writer, cob_hidden_pieces(unit)[piece]);
}

static void load_pose(Reader *reader, CobUnit *unit)
{
    for (CobChannel *channel = unit->channels; channel < unit->channels + unit->channel_count; channel++) {
        CobNumber *numbers[] = {&channel->value, &channel->speed, &channel->target, &channel->acceleration};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            numbers[i]->whole = read_integer(reader);
        channel->awaited = read_byte(reader);
        channel->stalled = read_byte(reader);
        unit->stalled |= channel->stalled;
    }
    for (int kind = 0; kind < COB_MOTION_KINDS; kind++)
        for (uint32_t count = read_count(reader); count > 0; count--) {
            uint32_t number = read_below(reader, unit->channel_count);
            if (!reader->failed)
                cob_enlist(unit, &unit->channels[number], kind);
        }
    for (uint32_t piece = 0; piece < unit->type->piece_count; piece++)
        cob_hidden_pieces(unit)[piece] = read_byte(reader);
}

static void save_lua(Writer *writer, const CobThread *thread)
{
    write_byte(writer, thread->lua != NULL);
    for (uint32_t i = 0; thread->lua && i < COB_LUA_VALUES; i++)
        write_signed(writer, thread->lua[i]);
}

static void load_lua(Reader *reader, CobGame *game, CobThread *thread)
{
    int32_t *values = read_byte(reader) ? cob_lua_values(game, thread) : NULL;
    for (uint32_t i = 0; values && i < COB_LUA_VALUES; i++)
        values[i] = read_integer(reader);
}

static void save_thread(SnapshotWriter *snapshot, const CobGame *game, const CobThread *thread)
{
    Writer *writer = &snapshot->bytes;
    snapshot_write_task(snapshot, thread->task);
    if (!thread->task)
        return;
    write_signed(writer, thread->wake);
    write_signed(writer, thread->order);
    write_signed(writer, thread->serial);
    write_signed(writer, thread->mask);
    write_unsigned(writer, thread->state);
    write_word32(writer, thread->awaited);
    write_unsigned(writer, thread->call);
    save_lua(writer, thread);
    write_byte(writer, thread->task == game->running);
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
    thread->call = read_below(reader, (uint64_t)game->results.count + 1);
    load_lua(reader, game, thread);
    reader_require(reader, (thread->state != COB_AWAITING_PIECE || thread->awaited < unit->channel_count) &&

                               task->instance == (uint32_t)(unit - game->units.items) &&
                               (uint32_t)task->tags[COB_TAG_SLOT] == unit->threads.count - 1 &&
                               (uint32_t)task->tags[COB_TAG_SCRIPT] < unit->type->script_count);
    if (read_byte(reader))
        game->running = task;
}

static void save_unit(SnapshotWriter *snapshot, const CobGame *game, const CobUnit *unit)
{
    Writer *writer = &snapshot->bytes;
    write_unsigned(writer, unit->id);
    if (!unit->type)
        return;
    write_unsigned(writer, (uint64_t)(unit->type - game->program->types.items));
    write_signed(writer, unit->wake);
    write_word32(writer, unit->steps);
    save_values(writer, &unit->values);
    save_pose(writer, unit);
    write_unsigned(writer, unit->threads.count);
    VECTOR_EACH (const CobThread, thread, &unit->threads)
        save_thread(snapshot, game, thread);
}

static void load_unit(SnapshotReader *snapshot, CobGame *game, uint32_t instance)
{
    Reader *reader = &snapshot->bytes;
    Heap *heap = game->model->heap;
    const Vm *vm = game->model->vm;
    VECTOR_PUSH(heap, &game->units, (CobUnit){.wake = COB_NEVER});
    uint32_t id = read_below(reader, (uint64_t)game->world.last_id + 1);
    if (id == 0)
        return;
    uint32_t type = read_below(reader, game->program->types.count);
    bool owns_instance =
        instance ? vm_instance(vm, instance) != vm_instance(vm, 0) : id == game->self && !type;
    if (!reader_require(reader, owns_instance && !cob_find_unit(game, id)))
        return;
    CobUnit *unit = cob_place_unit(game, instance, id, &game->program->types.items[type]);
    unit->wake = read_signed(reader);
    unit->steps = read_word32(reader);
    unit->has_ready = true;
    load_values(reader, heap, &unit->values);
    load_pose(reader, unit);
    for (uint32_t count = read_count(reader); count > 0 && !reader->failed; count--)
        load_thread(snapshot, game, unit);
}

static void save_calls(Writer *writer, const CobGame *game)
{
    write_slice(writer, buffer_slice(&game->callee));
    write_byte(writer, game->prints);
    write_unsigned(writer, game->arguments.count);
    VECTOR_EACH (const Value, argument, &game->arguments)
        write_signed(writer, value_integer(*argument));
    write_unsigned(writer, game->results.count);
    VECTOR_EACH (const CobResult, result, &game->results) {
        write_unsigned(writer, result->count);
        for (uint32_t i = 0; i < result->count; i++)
            write_signed(writer, value_integer(result->values[i]));
    }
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

static void save_progress(Writer *writer, const CobGame *game)
{
    const int64_t times[] = {game->tick, game->last_tick, game->serial, game->first_unlisted,
                             game->ready_tick};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        write_signed(writer, times[i]);
    write_unsigned(writer, game->phase);
    write_unsigned(writer, game->cursor);
    write_unsigned(writer, game->end);
    write_word32(writer, game->slot);
    write_unsigned(writer, game->turns.count);
    VECTOR_EACH (const CobTurn, turn, &game->turns) {
        write_signed(writer, turn->order);
        write_signed(writer, turn->serial);
        write_unsigned(writer, turn->slot);
    }
}

static void load_progress(Reader *reader, CobGame *game)
{
    int64_t *times[] = {&game->tick, &game->last_tick, &game->serial, &game->first_unlisted,
                        &game->ready_tick};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        *times[i] = read_signed(reader);
        reader_require(reader, *times[i] >= 0 && *times[i] < LATEST_TIME);
    }
    game->phase = (CobPhase)read_below(reader, COB_PHASES);
    bool in_unit = game->phase > COB_ENTERING;
    game->cursor = read_below(reader, (uint64_t)game->units.count + !in_unit);
    game->end = read_below(reader, (uint64_t)game->units.count + 1);
    game->slot = read_word32(reader);
    for (uint32_t count = read_count(reader); count > 0 && reader_require(reader, in_unit && game->spring);
         count--) {
        CobTurn turn = {.order = read_signed(reader)};
        turn.serial = read_signed(reader);
        turn.slot = read_below(reader, game->units.items[game->cursor].threads.count);
        VECTOR_PUSH(game->model->heap, &game->turns, turn);
    }
}

void cob_save(Model *model, SnapshotWriter *writer)
{
    const CobGame *game = model->state;
    save_world(&writer->bytes, &game->world);
    write_unsigned(&writer->bytes, game->self - 1);
    write_word64(&writer->bytes, game->given_readers);
    save_calls(&writer->bytes, game);
    write_unsigned(&writer->bytes, game->units.count);
    VECTOR_EACH (const CobUnit, unit, &game->units)
        save_unit(writer, game, unit);
    save_progress(&writer->bytes, game);
    save_lua(&writer->bytes, &game->immediate);
}

void cob_load(Model *model, SnapshotReader *reader)
{
    CobGame *game = model->state;
    Reader *bytes = &reader->bytes;
    game->units.count = 0;
    load_world(bytes, model->heap, &game->world);
    game->self = 1 + read_below(bytes, game->world.last_id);
    game->given_readers = read_word64(bytes);
    load_calls(bytes, game);
    uint32_t count = read_count(bytes);
    reader_require(bytes, count > 0);
    for (uint32_t instance = 0; instance < count && !bytes->failed; instance++)
        load_unit(reader, game, instance);
    load_progress(bytes, game);
    load_lua(bytes, game, &game->immediate);
    /* Immediate calls are not among the threads, but need their units too. */
    VECTOR_EACH (Task *, task, &reader->tasks)
        if ((*task)->routine->code->group == model->prepared->group)
            reader_require(bytes, (*task)->instance < game->units.count && cob_unit_of(game, *task)->type);
}

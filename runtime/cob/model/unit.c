/* Kinds of unit, from their modules, and the making and destroying of units. */
#include "frontend/cob/lower/lowering.h"
#include "ir/base/text/text.h"
#include "runtime/cob/model/motion.h"

static Value constant_name(Heap *heap, Slice name)
{
    uint16_t *units = HEAP_ARRAY(heap, uint16_t, name.length + 1);
    Value value = string_constant(heap, (Units){units, text_to_units(name, units)});
    heap_free(heap, units, (name.length + 1) * sizeof *units);
    return value;
}

/* Free it with free_name(). */
static Slice lower_case(Heap *heap, Slice name)
{
    char *lower = heap_allocate(heap, name.length + 1);
    for (size_t i = 0; i < name.length; i++)
        lower[i] = ascii_lower(name.bytes[i]);
    return (Slice){lower, name.length};
}

static void free_name(Heap *heap, Slice name)
{
    heap_free(heap, (char *)name.bytes, name.length + 1);
}

MapEntry *cob_find_caseless(Heap *heap, const Map *map, Slice name)
{
    Slice lower = lower_case(heap, name);
    MapEntry *entry = map_find(map, lower);
    free_name(heap, lower);
    return entry;
}

/* The first of a name keeps it. */
static void add_caseless(Heap *heap, Map *map, Slice name, uint32_t number)
{
    Slice lower = lower_case(heap, name);
    bool added;
    MapEntry *entry = map_add(heap, map, lower, &added);
    if (added)
        entry->number = number;
    free_name(heap, lower);
}

/* A .cob has no names for its statics, so "static3" works too, as it would on the compiled file. */
static bool name_statics(Heap *heap, CobUnitType *type)
{
    const Code *code = type->code;
    for (uint32_t i = 0; i < code->variable_count; i++) {
        if (code->variables[i].kind != IR_VARIABLE_INSTANCE_CELLS || code->variables[i].count != 1)
            return false;
        add_caseless(heap, &type->statics, code->module->variables.items[i].name, code->variables[i].first);
    }
    for (uint32_t i = 0; i < code->variable_count; i++)
        add_caseless(heap, &type->statics, slice_format(heap, "static%u", i), code->variables[i].first);
    return true;
}

/* Of two scripts with one name, TA finds the first and Spring the last. */
static void name_scripts(Heap *heap, CobUnitType *type, bool spring)
{
    type->script_names = HEAP_ARRAY(heap, Value, type->script_count);
    for (uint32_t i = 0; i < type->script_count; i++) {
        Slice name = type->code->module->functions.items[i]->name;
        type->script_names[i] = constant_name(heap, name);
        bool added;
        MapEntry *entry = map_add(heap, &type->scripts, name, &added);
        if (added || spring)
            entry->number = i;
    }
}

static void read_channels(Heap *heap, CobUnitType *type, Reader *reader)
{
    uint32_t coordinates = type->piece_count * COB_COORDINATES;
    type->channel_count = read_below(reader, coordinates + 1);
    type->coordinates = HEAP_ARRAY(heap, uint16_t, type->channel_count);
    type->channel_at = HEAP_ARRAY(heap, uint16_t, coordinates);
    for (uint32_t i = 0; i < type->channel_count; i++) {
        type->coordinates[i] = (uint16_t)read_below(reader, coordinates);
        type->channel_at[type->coordinates[i]] = (uint16_t)(i + 1);
    }
}

static bool read_type(Heap *heap, CobUnitType *type, bool spring)
{
    Reader reader = {.data = ir_section(type->code->module, COB_SECTION)};
    type->name = read_slice(&reader);
    type->profile.safe = read_byte(&reader);
    for (uint32_t extension = 0; extension < COB_EXTENSION_COUNT; extension++)
        type->profile.mounts[extension] = read_integer(&reader);
    type->script_count = read_below(&reader, (uint64_t)type->code->routine_count + 1);
    type->piece_count = read_below(&reader, COB_MOST_PIECES + 1);
    type->piece_names = HEAP_ARRAY(heap, Value, type->piece_count);
    type->piece_spellings = HEAP_ARRAY(heap, Slice, type->piece_count);
    for (uint32_t i = 0; i < type->piece_count && !reader.failed; i++) {
        Slice name = type->piece_spellings[i] = read_slice(&reader);
        type->piece_names[i] = constant_name(heap, name);
        add_caseless(heap, &type->pieces, name, i);
    }
    read_channels(heap, type, &reader);
    name_scripts(heap, type, spring);
    return !reader.failed && name_statics(heap, type);
}

const char *cob_prepare(Heap *heap, Prepared *prepared)
{
    CobProgram *program = HEAP_NEW(heap, CobProgram);
    prepared->data = program;
    for (uint32_t axis = 0; axis < COB_AXES; axis++)
        program->axis_names[axis] = constant_name(heap, (Slice){&"xyz"[axis], 1});
    program->spring = prepared->engine && strcmp(prepared->engine, "spring") == 0;
    VECTOR_EACH (const Code *, code, &prepared->codes) {
        VECTOR_PUSH(heap, &program->types, (CobUnitType){.code = *code});
        if (!read_type(heap, &VECTOR_LAST(&program->types), program->spring))
            return "its description of the unit is damaged";
    }
    return NULL;
}

const CobUnitType *cob_find_type(const CobProgram *program, Slice name)
{
    VECTOR_EACH (const CobUnitType, type, &program->types)
        if (slice_equal_caseless(type->name, name))
            return type;
    return NULL;
}

CobUnit *cob_find_unit(const CobGame *game, uint32_t id)
{
    const CobWorld *world = &game->world;
    uint32_t unit = id <= world->last_id ? world->records.items[world->slots[id].record].unit : 0;
    return unit ? &game->units.items[unit - 1] : NULL;
}

CobUnit *cob_place_unit(CobGame *game, uint32_t instance, uint32_t id, const CobUnitType *type)
{
    Heap *heap = game->model->heap;
    while (game->units.count <= instance)
        VECTOR_PUSH(heap, &game->units, (CobUnit){.wake = COB_NEVER});
    CobRecord *record = cob_record_for(heap, &game->world, id);
    CobUnit *unit = &game->units.items[instance];
    *unit = (CobUnit){.wake = COB_NEVER,
                      .channels = heap_allocate_zeroed(heap, 1, cob_pose_size(type)),
                      .channel_count = (uint16_t)type->channel_count,
                      .type = type,
                      .id = (uint16_t)id,
                      .allies = game->world.allies[game->world.slots[id].owner]};
    for (uint32_t i = 0; i < type->channel_count; i++) {
        uint32_t axis = type->coordinates[i] % COB_COORDINATES;
        unit->channels[i] = (CobChannel){.kind = COB_UNLISTED,
                                         .angle = axis >= COB_AXES,
                                         .mirrored = axis == 0 || axis == COB_COORDINATES - 1};
    }
    record->unit = instance + 1;
    return unit;
}

CobUnit *cob_make_unit(CobGame *game, uint32_t id, const CobUnitType *type)
{
    /* Names without an id lead to instance 0, so that is kept for the first unit's id and kind. */
    bool first = game->units.count == 0 || (id == game->self && type == game->program->types.items);
    return cob_place_unit(game, first ? 0 : vm_create_instance(game->model->vm), id, type);
}

void cob_destroy_unit(CobGame *game, CobUnit *unit)
{
    Model *model = game->model;
    VECTOR_EACH (CobThread, thread, &unit->threads)
        if (thread->task)
            cob_end_thread(game, unit, thread, false);
    VECTOR_FREE(model->heap, &unit->threads);
    cob_free_crowd(model->heap, unit);
    VECTOR_FREE(model->heap, &unit->values);
    heap_free(model->heap, unit->channels, cob_pose_size(unit->type));
    CobRecord *record = cob_record_for(model->heap, &game->world, unit->id);
    record->unit = 0;
    record->alive = false;
    uint32_t instance = (uint32_t)(unit - game->units.items);
    if (instance)
        vm_destroy_instance(model->vm, instance);
    else
        memset(vm_instance(model->vm, 0), 0, model->vm->program->instance_size * sizeof(int32_t));
    *unit = (CobUnit){.wake = COB_NEVER};
}

bool cob_give_value(CobGame *game, CobUnit *unit, int32_t index, int32_t value)
{
    VECTOR_EACH (const CobUnitType, type, &game->program->types) {
        CobReader reader = cob_reader_for(&type->profile, game->spring, index);
        if (reader != COB_READ_FLAG && reader != COB_READ_GAME)
            game->given_readers |= (uint64_t)1 << reader;
    }
    return cob_store_value(game->model->heap, unit ? &unit->values : &game->world.values, index, value);
}

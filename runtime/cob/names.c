/* Qualified names: "shots", "turret.y-angle", "get.HEALTH"; and for another unit, "12.shots". A place's owner
 * is a unit's id, and its variant that unit's type. */
#include "runtime/cob/model/motion.h"

uint32_t cob_take_unit_id(Slice *name)
{
    const char *dot = slice_find(*name, SLICE("."));
    int64_t id;
    if (!dot || !slice_to_integer(slice_between(name->bytes, dot), 1, UINT16_MAX, &id))
        return 0;
    *name = slice_between(dot + 1, name->bytes + name->length);
    return (uint32_t)id;
}

static bool unknown(Model *model, const char *what, Slice name, const Map *known)
{
    Suggestion suggestion = {.typed = name};
    VECTOR_EACH (const MapEntry, entry, &known->entries)
        suggestion_offer(&suggestion, entry->key);
    vm_fail(model->vm, "unknown-name", "the unit has no %s '%.*s'%s", what, SLICE_FORMAT(name),
            suggestion_text(model->heap, &suggestion));
    return false;
}

static CobUnit *find_unit(Model *model, int32_t id, const CobUnitType *type)
{
    CobUnit *unit = cob_find_unit(model->state, (uint32_t)id);
    if (unit && (!type || unit->type == type))
        return unit;
    vm_fail(model->vm, "cob-no-unit", "there is no unit %d that runs this script", id);
    return NULL;
}

static CobUnit *unit_at(Model *model, const Place *place)
{
    const CobGame *game = model->state;
    return find_unit(model, place->owner, &game->program->types.items[place->variant]);
}

static const CobUnitType *find_owner(Model *model, const Name *name, Place *place)
{
    const CobGame *game = model->state;
    int32_t id = name->parts[0].number;
    const CobUnit *unit = id ? find_unit(model, id, NULL) : NULL;
    place->owner = id ? id : (int32_t)game->self;
    place->variant = unit ? (int32_t)(unit->type - game->program->types.items) : 0;
    return id && !unit ? NULL : &game->program->types.items[place->variant];
}

static bool find_value(Model *model, const Name *name, Place *place)
{
    return find_owner(model, name, place) && (cob_value_index(name->parts[1].text, &place->item) ||
                                              unknown(model, "value", name->parts[1].text, &(Map){0}));
}

static Value read_value(Model *model, const Place *place)
{
    CobUnit *unit = unit_at(model, place);
    return unit ? integer_value(cob_read_value(model->state, unit, place->item)) : NO_VALUE;
}

static bool write_value(Model *model, const Place *place, Value value)
{
    CobUnit *unit = unit_at(model, place);
    if (!unit || cob_give_value(model->state, unit, place->item, value_integer(value)))
        return unit != NULL;
    vm_fail(model->vm, "cob-limit", "this passes the limit of %d given values", COB_MOST_VALUES);
    return false;
}

static bool find_piece(Model *model, const Name *name, Place *place)
{
    const CobUnitType *type = find_owner(model, name, place);
    const MapEntry *piece = type ? cob_find_caseless(model->heap, &type->pieces, name->parts[1].text) : NULL;
    if (!piece)
        return type && unknown(model, "piece", name->parts[1].text, &type->pieces);
    place->item = (int32_t)piece->number;
    place->part = name->parts[2].number;
    return true;
}

/* NULL for a coordinate that the script never changes. */
static CobChannel *channel_at(CobUnit *unit, const Place *place)
{
    int32_t number = unit->type->channel_at[place->item * COB_COORDINATES + place->part];
    return number ? &unit->channels[number - 1] : NULL;
}

static Value read_coordinate(Model *model, const Place *place)
{
    CobUnit *unit = unit_at(model, place);
    CobChannel *channel = unit ? channel_at(unit, place) : NULL;
    return channel ? integer_value(cob_animator(model->state)->read(unit, channel)) : NO_VALUE;
}

static bool write_coordinate(Model *model, const Place *place, Value value)
{
    CobUnit *unit = unit_at(model, place);
    CobChannel *channel = unit ? channel_at(unit, place) : NULL;
    if (channel)
        cob_animator(model->state)->place(unit, channel, value_integer(value));
    else if (unit)
        vm_fail(model->vm, "cob-request",
                "the script never moves or turns that piece on that axis, so it stays 0");
    return channel != NULL;
}

static Value read_visible(Model *model, const Place *place)
{
    CobUnit *unit = unit_at(model, place);
    return integer_value(unit && !cob_hidden_pieces(unit)[place->item]);
}

static bool write_visible(Model *model, const Place *place, Value value)
{
    CobUnit *unit = unit_at(model, place);
    if (unit)
        cob_hidden_pieces(unit)[place->item] = !value_integer(value);
    return unit != NULL;
}

static bool refuse_property(Model *model, const Name *name, Place *place)
{
    if (find_piece(model, name, place))
        vm_fail(model->vm, "unknown-name",
                "a piece has x, y, z, x-angle, y-angle, z-angle and visible, but no '%.*s'",
                SLICE_FORMAT(name->parts[2].text));
    return false;
}

static bool find_static(Model *model, const Name *name, Place *place)
{
    Slice word = name->parts[1].text;
    const CobUnitType *type = find_owner(model, name, place);
    const MapEntry *cell = type ? cob_find_caseless(model->heap, &type->statics, word) : NULL;
    if (cell && name->parts[0].is_number)
        place->item = (int32_t)cell->number;
    else if (cell)
        *place = (Place){.kind = PLACE_INSTANCE_CELL, .index = (uint32_t)cell->number};
    else if (type && cob_find_caseless(model->heap, &type->pieces, word))
        vm_fail(model->vm, "unknown-name",
                "'%.*s' is a piece; add .x, .y, .z, .x-angle, .y-angle, .z-angle or .visible",
                SLICE_FORMAT(word));
    else if (type)
        unknown(model, "static", word, &type->statics);
    return cell != NULL;
}

static int32_t *statics_of(const Model *model, const CobUnit *unit)
{
    const CobGame *game = model->state;
    return vm_instance(model->vm, (uint32_t)(unit - game->units.items));
}

static int32_t *static_at(Model *model, const Place *place)
{
    const CobUnit *unit = unit_at(model, place);
    return unit ? &statics_of(model, unit)[place->item] : NULL;
}

static void list_unit(Listing *listing, const CobUnit *unit)
{
    const CobGame *game = listing->model->state;
    const Code *code = unit->type ? unit->type->code : NULL;
    for (uint32_t i = 0; code && i < code->variable_count; i++) {
        int32_t value = statics_of(listing->model, unit)[code->variables[i].first];
        listing->order = (uint64_t)(unit - game->units.items) << 32 | i;
        if (value && unit != game->units.items)
            buffer_format(listing->heap, &listing->name, "%u.", unit->id);
        if (value)
            listing_add(listing, integer_value(value), code->module->variables.items[i].name);
    }
}

static void list_statics(Listing *listing)
{
    const CobGame *game = listing->model->state;
    VECTOR_EACH (const CobUnit, unit, &game->units)
        list_unit(listing, unit);
}

static bool list_statics_at(Listing *listing, StoreSpot spot)
{
    const CobGame *game = listing->model->state;
    bool is_own = spot.kind == IR_VARIABLE_INSTANCE_CELLS && (uint32_t)spot.item < game->units.count;
    if (is_own)
        list_unit(listing, &game->units.items[spot.item]);
    return is_own;
}

static void clear_statics(Model *model)
{
    const CobGame *game = model->state;
    VECTOR_EACH (const CobUnit, unit, &game->units)
        for (uint32_t i = 0; unit->type && i < unit->type->code->variable_count; i++)
            statics_of(model, unit)[unit->type->code->variables[i].first] = 0;
}

static void list_scripts(Listing *listing)
{
    const CobGame *game = listing->model->state;
    VECTOR_EACH (const MapEntry, script, &game->program->types.items->scripts.entries)
        listing_add(listing, NO_VALUE, script->key);
}

static void list_pieces(Listing *listing)
{
    const CobGame *game = listing->model->state;
    for (uint32_t i = 0; i < game->program->types.items->piece_count; i++)
        listing_add(listing, NO_VALUE, game->program->types.items->piece_spellings[i]);
}

#define OF_UNIT(rest) "<#.>" rest, .ranges = {{1, UINT16_MAX, 1}}

static const Family families[] = {
    {OF_UNIT("get.*"), .find = find_value, read_value, write_value},
    {OF_UNIT("*.{x|y|z|x-angle|y-angle|z-angle}"), .find = find_piece, read_coordinate, write_coordinate},
    {OF_UNIT("*.visible"), .type = PLACE_FLAG, .find = find_piece, read_visible, write_visible},
    {OF_UNIT("*.*"), .find = refuse_property},
    {OF_UNIT("*"), .find = find_static, .list = list_statics, clear_statics, .cell = static_at,
     .list_at = list_statics_at},
    {0}};

const Names cob_names = {families, .loose = true, .list_routines = list_scripts, .list_pieces = list_pieces};

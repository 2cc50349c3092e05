/* Qualified names: "shots", "turret.y-angle", "get.HEALTH"; and for another unit, "12.shots". */
#include "runtime/cob/model/motion.h"

/* What a PLACE_OTHER's details hold. */
enum {
    DETAIL_ID,
    DETAIL_TYPE,
    DETAIL_KIND,
    DETAIL_NUMBER
};

typedef enum Property {
    PROPERTY_STATIC,
    PROPERTY_CHANNEL, /* -1 for a coordinate that has none */
    PROPERTY_VISIBLE,
    PROPERTY_VALUE
} Property;

/* The coordinates, in their order. */
static const char *const piece_properties[] = {"x", "y", "z", "x-angle", "y-angle", "z-angle", "visible"};

/* Takes "FIRST." off a name. NULL bytes where it has no dot. */
static Slice take_part(Slice *name)
{
    const char *dot = slice_find(*name, SLICE("."));
    if (!dot)
        return (Slice){0};
    Slice part = slice_between(name->bytes, dot);
    *name = slice_after(*name, part.length + 1);
    return part;
}

uint32_t cob_take_unit_id(Slice *name)
{
    Slice rest = *name, part = take_part(&rest);
    int64_t id;
    if (!part.bytes || !slice_to_integer(part, 1, UINT16_MAX, &id))
        return 0;
    *name = rest;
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

static bool resolve_piece(Model *model, const CobUnitType *type, Slice name, Slice property, Place *place)
{
    const MapEntry *piece = cob_find_caseless(model->heap, &type->pieces, name);
    if (!piece)
        return unknown(model, "piece", name, &type->pieces);
    for (int32_t i = 0; i <= COB_COORDINATES; i++)
        if (slice_equal_caseless(property, slice_of(piece_properties[i]))) {
            place->type = i == COB_COORDINATES ? PLACE_FLAG : PLACE_INTEGER;
            place->details[DETAIL_KIND] = i == COB_COORDINATES ? PROPERTY_VISIBLE : PROPERTY_CHANNEL;
            place->details[DETAIL_NUMBER] = i == COB_COORDINATES
                                                ? (int32_t)piece->number
                                                : type->channel_at[piece->number * COB_COORDINATES + i] - 1;
            return true;
        }
    vm_fail(model->vm, "unknown-name",
            "a piece has x, y, z, x-angle, y-angle, z-angle and visible, but no '%.*s'",
            SLICE_FORMAT(property));
    return false;
}

static CobUnit *find_unit(Model *model, uint32_t id, const CobUnitType *type)
{
    CobUnit *unit = cob_find_unit(model->state, id);
    if (unit && (!type || unit->type == type))
        return unit;
    vm_fail(model->vm, "cob-no-unit", "there is no unit %u that runs this script", id);
    return NULL;
}

bool cob_resolve(Model *model, Slice name, Place *place)
{
    const CobGame *game = model->state;
    uint32_t id = cob_take_unit_id(&name);
    const CobUnit *unit = id ? find_unit(model, id, NULL) : NULL;
    if (id && !unit)
        return false;
    const CobUnitType *type = unit ? unit->type : game->program->types.items;
    *place =
        (Place){.kind = PLACE_OTHER,
                .type = PLACE_INTEGER,
                .details = {(int32_t)(id ? id : game->self), (int32_t)(type - game->program->types.items)}};
    Slice owner = take_part(&name);
    if (owner.bytes && !slice_equal_caseless(owner, SLICE("get")))
        return resolve_piece(model, type, owner, name, place);
    if (owner.bytes) {
        place->details[DETAIL_KIND] = PROPERTY_VALUE;
        return cob_value_index(name, &place->details[DETAIL_NUMBER]) ||
               unknown(model, "value", name, &(Map){0});
    }
    const MapEntry *cell = cob_find_caseless(model->heap, &type->statics, name);
    if (!cell && cob_find_caseless(model->heap, &type->pieces, name)) {
        vm_fail(model->vm, "unknown-name",
                "'%.*s' is a piece; add .x, .y, .z, .x-angle, .y-angle, .z-angle or .visible",
                SLICE_FORMAT(name));
        return false;
    }
    if (!cell)
        return unknown(model, "static", name, &type->statics);
    place->details[DETAIL_NUMBER] = (int32_t)cell->number;
    if (!id) {
        place->kind = PLACE_INSTANCE_CELL;
        place->index = (uint32_t)cell->number;
    }
    return true;
}

static CobUnit *unit_at(Model *model, const Place *place)
{
    const CobGame *game = model->state;
    return find_unit(model, (uint32_t)place->details[DETAIL_ID],
                     &game->program->types.items[place->details[DETAIL_TYPE]]);
}

static int32_t *statics_of(const Model *model, const CobUnit *unit)
{
    const CobGame *game = model->state;
    return vm_instance(model->vm, (uint32_t)(unit - game->units.items));
}

Value cob_get(Model *model, const Place *place)
{
    CobUnit *unit = unit_at(model, place);
    int32_t number = place->details[DETAIL_NUMBER];
    if (!unit)
        return NO_VALUE;
    switch (place->details[DETAIL_KIND]) {
    case PROPERTY_STATIC:
        return integer_value(statics_of(model, unit)[number]);
    case PROPERTY_CHANNEL:
        return integer_value(number < 0 ? 0
                                        : cob_animator(model->state)->read(unit, &unit->channels[number]));
    case PROPERTY_VISIBLE:
        return integer_value(!cob_hidden_pieces(unit)[number]);
    default:
        return integer_value(cob_read_value(model->state, unit, number));
    }
}

bool cob_set(Model *model, const Place *place, Value value)
{
    CobUnit *unit = unit_at(model, place);
    int32_t number = place->details[DETAIL_NUMBER];
    if (!unit)
        return false;
    switch (place->details[DETAIL_KIND]) {
    case PROPERTY_STATIC:
        statics_of(model, unit)[number] = value_integer(value);
        return true;
    case PROPERTY_CHANNEL:
        if (number < 0)
            vm_fail(model->vm, "cob-request",
                    "the script never moves or turns that piece on that axis, so it stays 0");
        else
            cob_animator(model->state)->place(unit, &unit->channels[number], value_integer(value));
        return number >= 0;
    case PROPERTY_VISIBLE:
        cob_hidden_pieces(unit)[number] = !value_integer(value);
        return true;
    default:
        if (cob_give_value(model->state, unit, number, value_integer(value)))
            return true;
        vm_fail(model->vm, "cob-limit", "this passes the limit of %d given values", COB_MOST_VALUES);
        return false;
    }
}

static void list_statics(Model *model, const CobUnit *unit, NameVisitor visit, void *context)
{
    const CobGame *game = model->state;
    const Code *code = unit->type->code;
    Buffer name = {0};
    for (uint32_t i = 0; i < code->variable_count; i++) {
        if (statics_of(model, unit)[code->variables[i].first] == 0)
            continue;
        name.count = 0;
        if (unit != game->units.items)
            buffer_format(model->heap, &name, "%u.", unit->id);
        buffer_append(model->heap, &name, code->module->variables.items[i].name);
        visit(context, NAME_VARIABLE, buffer_slice(&name));
    }
    VECTOR_FREE(model->heap, &name);
}

void cob_list(Model *model, NameKind kind, NameVisitor visit, void *context)
{
    const CobGame *game = model->state;
    const CobUnitType *type = game->program->types.items;
    if (kind == NAME_ROUTINE) {
        VECTOR_EACH (const MapEntry, script, &type->scripts.entries)
            visit(context, kind, script->key);
    } else if (kind == NAME_PIECE) {
        for (uint32_t i = 0; i < type->piece_count; i++)
            visit(context, kind, type->piece_spellings[i]);
    } else {
        VECTOR_EACH (const CobUnit, unit, &game->units)
            if (unit->type)
                list_statics(model, unit, visit, context);
    }
}

/* Variables by the names that the command line and hosts use. They are matched as the editor's lines are, in
 * the syntax of frontend/wolf/read/pattern.h. */
#include "runtime/wolf/model/model.h"

#include "ir/base/text/text.h"

static bool match(Model *model, Name *name)
{
    WolfState *state = model->state;
    WolfMatcher *matcher = state->matcher =
        state->matcher ? state->matcher : HEAP_NEW(model->heap, WolfMatcher);
    if (name->family == wolf_names.families)
        wolf_matcher_start(model->heap, matcher, name->text);
    if (!wolf_match(matcher, 0, matcher->line.text.count, name->family->pattern))
        return false;
    for (uint32_t i = 0; i < matcher->count; i++) {
        WolfCapture capture = matcher->captures[i];
        if (capture.fault || capture.indirect)
            return false;
        name->parts[i] = (NamePart){wolf_original(matcher, capture), capture.value, capture.literal};
    }
    return true;
}

/* ---- What has an address: that is a place's item, and its owner is the event whose CSelf is meant ---- */

enum {
    SUBJECT = -2 /* as an owner: the event that the run starts */
};

static bool place_at(WolfState *state, int32_t number, int32_t event, Place *place)
{
    WolfAddress address = wolf_address(number);
    /* What another event's Self means changes with the map. */
    bool moves = address.region == WOLF_EVENT_SELF || event == SUBJECT;
    const int32_t *cell = moves ? NULL : wolf_cell_of(state, address, event);
    const Value *slot = moves ? NULL : wolf_slot_of(state, address, event);
    place->owner = event;
    place->item = number;
    if (address.region == WOLF_SELF)
        place_in_store(place, PLACE_INTEGER, state->program->selves.first + (uint32_t)address.item);
    else if (cell)
        place_in_store(place, PLACE_INTEGER, (uint32_t)(cell - state->vm->cells));
    else if (slot)
        place_in_store(place, PLACE_TEXT, (uint32_t)(slot - state->vm->slots));
    else if (address.region == WOLF_CELL
                 ? value_kind(wolf_peek_cell(state, wolf_cell_at(address))) == VALUE_STRING
                 : wolf_address_is_text(address))
        place->type = PLACE_TEXT;
    return address.region != WOLF_NOWHERE && (address.region != WOLF_CSELF || event != WOLF_NONE);
}

static Value read_address(Model *model, const Place *place)
{
    WolfState *state = model->state;
    return wolf_get(state, place->item, place->owner == SUBJECT ? state->clock.subject : place->owner);
}

static bool write_address(Model *model, const Place *place, Value value)
{
    WolfState *state = model->state;
    if (place->owner == SUBJECT)
        state->set_early[place->item - WOLF_AT_CSELF] = !state->clock.started;
    wolf_set(state, place->item, place->owner == SUBJECT ? state->clock.subject : place->owner, value);
    return true;
}

/* Any other address is a number, or is not found if the game lacks it. */
static bool is_address_used(Model *model, const Name *name, Suggestion *nearest)
{
    WolfState *state = model->state;
    Place place;
    (void)nearest;
    return !name_find(model, name, &place) || wolf_address(place.item).region != WOLF_EVENT_SELF ||
           !state->map || wolf_cell_of(state, wolf_address(place.item), WOLF_NONE);
}

/* A script can reach the CSelf of an event that is not there, so an address can; a name for one is a slip. */
static bool find_operand(Model *model, const Name *name, Place *place)
{
    WolfState *state = model->state;
    WolfAddress address = wolf_address(name->parts[0].number);
    bool has_several = state->game->events.count > 1;
    if (!name->parts[0].is_number && address.region == WOLF_EVENT_CSELF && has_several &&
        wolf_event_with_id(state->game, address.owner) == WOLF_NONE)
        return false;
    bool is_undecided = address.region == WOLF_CSELF && !state->clock.started && has_several;
    return place_at(state, name->parts[0].number, is_undecided ? SUBJECT : state->clock.subject, place);
}

/* The row's tag is its first address. */
static bool find_address(Model *model, const Name *name, Place *place)
{
    return place_at(model->state, name->family->tag + name->item, WOLF_NONE, place);
}

static void list_address(Listing *listing, int32_t number, Value stored)
{
    WolfState *state = listing->model->state;
    WolfAddress address = wolf_address(number);
    if (address.region == WOLF_SYSTEM_NUMBER || address.region == WOLF_SYSTEM_STRING) {
        Value value = wolf_get(state, number, WOLF_NONE);
        listing_format(listing, value, "Sys%s%d", address.region == WOLF_SYSTEM_STRING ? "S" : "",
                       address.item);
        value_release(state->vm->heap, value);
    }
    if (value_is_blank(stored))
        return;
    if (address.region == WOLF_VARIABLE && address.owner)
        listing_format(listing, stored, "V%d-%d", address.owner, address.item);
    else if (address.region == WOLF_VARIABLE || address.region == WOLF_STRING)
        listing_format(listing, stored, "%c%d", address.region == WOLF_STRING ? 'S' : 'V', address.item);
    else if (address.region == WOLF_EVENT_SELF && !wolf_cell_of(state, address, WOLF_NONE))
        listing_format(listing, stored, "Ev%d.Self%d", address.owner,
                       address.item); /* of no event of this map */
    else if (address.region == WOLF_EVENT_CSELF)
        listing_format(listing, stored, "%d", number);
}

/* One that has a cell or a slot. */
static void list_global(Listing *listing, int32_t number, Value stored)
{
    listing->order = (uint64_t)number;
    list_address(listing, number, stored);
}

static void list_globals(Listing *listing)
{
    const Vm *vm = listing->model->vm;
    const WolfProgram *program = listing->model->prepared->data;
    for (int32_t bank = 0; bank < WOLF_BANK_COUNT; bank++)
        for (uint32_t i = 0; i < program->banks[bank].count && i < WOLF_BANK_SIZE; i++)
            if (vm->cells[program->banks[bank].first + i])
                list_global(listing, WOLF_AT_VARIABLE + bank * WOLF_BANK_SIZE + (int32_t)i,
                            integer_value(vm->cells[program->banks[bank].first + i]));
    for (uint32_t i = 0; i < program->strings.count; i++)
        list_global(listing, WOLF_AT_STRING + (int32_t)i, vm->slots[program->strings.first + i]);
    /* In the order in which they were first written, which a snapshot keeps. */
    listing->order = UINT32_MAX;
    int32_t others = (int32_t)program->others.first;
    const Value *addresses = table_keys_by_item(listing->heap, vm_table(vm, others));
    for (int32_t i = 0; (uint32_t)i < vm_table(vm, others)->count; i++)
        list_address(listing, value_integer(addresses[i]), table_get(vm_table(vm, others), i));
}

static bool holds_spot(const StoreVariable *variable, StoreSpot spot)
{
    return spot.kind == variable->kind && spot.index - variable->first < variable->count;
}

static bool list_global_at(Listing *listing, StoreSpot spot)
{
    const Vm *vm = listing->model->vm;
    const WolfProgram *program = listing->model->prepared->data;
    for (int32_t bank = 0; bank < WOLF_BANK_COUNT; bank++) {
        uint32_t item = spot.index - program->banks[bank].first;
        if (holds_spot(&program->banks[bank], spot) && item < WOLF_BANK_SIZE) {
            list_global(listing, WOLF_AT_VARIABLE + bank * WOLF_BANK_SIZE + (int32_t)item,
                        integer_value(vm->cells[spot.index]));
            return true;
        }
    }
    if (holds_spot(&program->strings, spot))
        list_global(listing, WOLF_AT_STRING + (int32_t)(spot.index - program->strings.first),
                    vm->slots[spot.index]);
    return holds_spot(&program->strings, spot) || holds_spot(&program->caller, spot);
}

/* ---- An event's own variables ---- */

static bool find_cself(Model *model, const Name *name, Place *place)
{
    int32_t event = wolf_event_spelt_so(model->state, name->parts[0].text);
    return place_at(model->state, WOLF_AT_CSELF + name->item, event, place);
}

static bool find_self(Model *model, const Name *name, Place *place)
{
    const WolfProgram *program = model->prepared->data;
    Slice owner = name->parts[0].text;
    VECTOR_EACH (const WolfMap, map, &program->game.maps) {
        int64_t id;
        if (!slice_equal(map->name, owner) && !(slice_to_integer(owner, 0, INT32_MAX, &id) && id == map->id))
            continue;
        int32_t index = wolf_map_event_with_id(map, name->parts[1].number);
        return index != WOLF_NONE &&
               place_in_store(place, PLACE_INTEGER,
                              program->selves.first +
                                  (uint32_t)(wolf_selves_of(map, &map->events.items[index]) + name->item));
    }
    return false;
}

/* A name that the author chose may be another's too, or read as something else, or be a file's in no known
 * encoding. So an event or a map goes by its name, or else its id, only if that leads back to a cell of its
 * own. Gives no bytes if neither does. */
static Slice spell_owner(Listing *listing, Slice name, int32_t id, const char *ending, const int32_t *cell)
{
    const Slice spellings[] = {name, slice_format(listing->heap, "%d", id)};
    for (const Slice *owner = spellings; owner < spellings + COUNT_OF(spellings); owner++) {
        Slice whole = slice_format(listing->heap, "%.*s%s", (int)owner->length, owner->bytes, ending);
        Place place = {0};
        bool leads = text_convert(listing->heap, &(Buffer){0}, whole, NULL, NULL) == whole.length &&
                     names_find(listing->model, whole, &place) && place.kind == PLACE_CELL &&
                     listing->model->vm->cells + place.index == cell;
        value_release(listing->model->heap, place.key);
        if (leads)
            return (Slice){whole.bytes, owner->length};
    }
    return (Slice){0};
}

static void list_cself(Listing *listing, int32_t index)
{
    WolfState *state = listing->model->state;
    const WolfEvent *event = &state->game->events.items[index];
    Slice owner = {0};
    for (int32_t item = 0; item < WOLF_CSELF_COUNT; item++) {
        Value value = wolf_cself_is_text(item)
                          ? *wolf_slot_of(state, (WolfAddress){WOLF_CSELF, 0, item}, index)
                          : integer_value(*wolf_cself_cell(state, index, item));
        if (value_is_blank(value))
            continue;
        listing->order = (uint64_t)index * WOLF_CSELF_COUNT + (uint64_t)item;
        if (!owner.bytes && state->game->events.count > 1)
            owner = spell_owner(listing, event->name, event->id, ".CSelf0", wolf_cself_cell(state, index, 0));
        if (state->game->events.count == 1)
            listing_format(listing, value, "CSelf%d", item);
        else if (owner.bytes)
            listing_format(listing, value, "%.*s.CSelf%d", (int)owner.length, owner.bytes, item);
        else if (event->id != WOLF_NONE)
            listing_format(listing, value, "%d", WOLF_AT_EVENT_CSELF + event->id * WOLF_CSELF_COUNT + item);
    }
}

static void list_cselves(Listing *listing)
{
    const WolfProgram *program = listing->model->prepared->data;
    for (uint32_t i = 0; i < program->game.events.count; i++)
        list_cself(listing, (int32_t)i);
}

static bool list_cself_at(Listing *listing, StoreSpot spot)
{
    const WolfProgram *program = listing->model->prepared->data;
    const StoreVariable *inputs = spot.kind == IR_VARIABLE_SLOTS ? &program->texts : &program->arguments;
    uint32_t event = holds_spot(inputs, spot) ? (spot.index - inputs->first) / WOLF_INPUTS : 0;
    while (!holds_spot(inputs, spot) && event < program->game.events.count &&
           !holds_spot(&program->locals[event], spot))
        event++;
    if (event < program->game.events.count)
        list_cself(listing, (int32_t)event);
    return event < program->game.events.count;
}

static void list_self(Listing *listing, const WolfMap *map, int32_t id, int32_t item, const int32_t *cell)
{
    const char *ending = slice_format(listing->heap, ".Ev%d.Self%d", id, item).bytes;
    Slice owner = spell_owner(listing, map->name, map->id, ending, cell);
    if (owner.bytes)
        listing_format(listing, integer_value(*cell), "%.*s%s", (int)owner.length, owner.bytes, ending);
}

static void list_selves(Listing *listing)
{
    const WolfProgram *program = listing->model->prepared->data;
    const int32_t *selves = listing->model->vm->cells + program->selves.first;
    for (int32_t item = 0; item < WOLF_SELF_COUNT; item++) {
        if (selves[item])
            listing_format(listing, integer_value(selves[item]), "Self%d", item);
        VECTOR_EACH (const WolfMap, map, &program->game.maps)
            VECTOR_EACH (const WolfMapEvent, event, &map->events)
                if (selves[wolf_selves_of(map, event) + item])
                    list_self(listing, map, event->id, item, &selves[wolf_selves_of(map, event) + item]);
    }
}

/* ---- XY arrays and tiles: a place's item is x, and its part y ---- */

static bool find_square(Model *model, const Name *name, Place *place)
{
    const NamePart *owner = &name->parts[0];
    place->key = owner->is_number ? integer_value(owner->number) : string_from_utf8(model->heap, owner->text);
    place->item = name->parts[1].number;
    place->part = name->parts[2].number;
    return true;
}

static Value read_array(Model *model, const Place *place)
{
    return wolf_array_cell(model,
                           (Value[]){place->key, integer_value(place->item), integer_value(place->part)}, 3);
}

static bool write_array(Model *model, const Place *place, Value value)
{
    wolf_set_array_cell(
        model, (Value[]){place->key, integer_value(place->item), integer_value(place->part), value}, 4);
    return true;
}

static void list_array_cell(void *context, Value key, int32_t x, int32_t y)
{
    Listing *listing = context;
    if (value_kind(key) == VALUE_STRING) {
        buffer_append(listing->heap, &listing->name, SLICE("xyN["));
        text_append_units(listing->heap, &listing->name, value_units(key));
    } else {
        buffer_format(listing->heap, &listing->name, "xy[%d", value_integer(key));
    }
    listing_format(listing, read_array(listing->model, &(Place){.key = key, .item = x, .part = y}), ":%d:%d]",
                   x, y);
}

static void list_arrays(Listing *listing)
{
    wolf_visit_arrays(listing->model->state, list_array_cell, listing);
}

static uint16_t as_written(uint16_t unit)
{
    return unit;
}

static bool is_array_used(Model *model, const Name *name, Suggestion *nearest)
{
    Value key = string_from_utf8(model->heap, name->parts[0].text);
    bool used = wolf_has_array(model->state, key) || model_can_spell(model, value_units(key), as_written);
    (void)nearest;
    value_release(model->heap, key);
    return used;
}

static Value read_tile(Model *model, const Place *place)
{
    return integer_value(wolf_chip_at(model->state, place->owner - 1, place->item, place->part));
}

static bool write_tile(Model *model, const Place *place, Value value)
{
    wolf_put_chip(model->state, place->owner - 1, place->item, place->part, value_integer(value));
    return true;
}

/* ---- Databases ---- */

static int32_t index_from(WolfState *state, int32_t database, int32_t level, int32_t type, NamePart part)
{
    if (part.is_number)
        return part.number;
    Slice text = slice_trim(part.text);
    if (text.length >= 2 && text.bytes[0] == '"' && text.bytes[text.length - 1] == '"')
        text = (Slice){text.bytes + 1, text.length - 2};
    Value name = string_from_utf8(state->vm->heap, text);
    int32_t index = wolf_index_of(state, database, level, type, name);
    value_release(state->vm->heap, name);
    /* An export may have gained blanks at the ends of its lines. */
    for (int32_t i = 0; index == WOLF_NONE && level != 1 && text.length && i < WOLF_MOST_FIELDS; i++) {
        const WolfType *listed = wolf_type(state->game, database, level ? type : i);
        if (listed && (!level || (uint32_t)i < listed->fields.count) &&
            slice_equal(slice_trim(level ? listed->fields.items[i].name : listed->name), text))
            index = i;
    }
    return index;
}

static bool find_cell(Model *model, const Name *name, Place *place)
{
    static const int32_t bases[] = {WOLF_AT_CHANGEABLE, WOLF_AT_SYSTEM_DATABASE, WOLF_AT_USER};
    WolfState *state = model->state;
    WolfCell cell = {.database = name->parts[0].number};
    cell.type = index_from(state, cell.database, 0, 0, name->parts[1]);
    cell.row = index_from(state, cell.database, 1, cell.type, name->parts[2]);
    cell.field = index_from(state, cell.database, 2, cell.type, name->parts[3]);
    const WolfType *type = wolf_type(state->game, cell.database, cell.type);
    bool fixed = cell.database != WOLF_CHANGEABLE || (type && type->declared);
    if ((uint32_t)cell.type >= WOLF_MOST_TYPES || cell.row < 0 || cell.field < 0 ||
        cell.row >= (cell.database == WOLF_CHANGEABLE ? WOLF_MOST_ROWS
                                                      : wolf_row_count(state, cell.database, cell.type)) ||
        cell.field >= (fixed ? wolf_field_count(state, cell.database, cell.type) : WOLF_MOST_FIELDS))
        return false;
    return place_at(
        state, bases[cell.database] + (cell.type * WOLF_MOST_ROWS + cell.row) * WOLF_MOST_FIELDS + cell.field,
        WOLF_NONE, place);
}

/* A type or a field as its quoted name if that finds it, else as its number. */
static Slice spelling_of(WolfState *state, Heap *heap, int32_t level, int32_t type, int32_t index)
{
    Value name = wolf_name_of(state, WOLF_CHANGEABLE, level, type, index);
    Buffer text = {0};
    text_append_units(heap, &text, value_units(name));
    bool usable = wolf_index_of(state, WOLF_CHANGEABLE, level, type, name) == index &&
                  !memchr(text.items, '"', text.count) &&
                  slice_trim(buffer_slice(&text)).length == text.count;
    value_release(state->vm->heap, name);
    return usable ? slice_format(heap, "\"%.*s\"", (int)text.count, text.items)
                  : slice_format(heap, "%d", index);
}

/* A cell that started as something and is now 0 is listed too, or importing would bring that back. */
static void list_column(Listing *listing, WolfCell cell)
{
    WolfState *state = listing->model->state;
    Slice type = {0};
    Slice field = {0};
    for (; cell.row < wolf_row_count(state, WOLF_CHANGEABLE, cell.type); cell.row++) {
        Value value = wolf_peek_cell(state, cell);
        Value start = value_is_blank(value) ? wolf_starting_cell(state, cell) : value_retain(value);
        bool is_listed = !value_is_blank(start);
        value_release(state->vm->heap, start);
        if (is_listed && !type.bytes) {
            type = spelling_of(state, listing->heap, 0, cell.type, cell.type);
            field = spelling_of(state, listing->heap, 2, cell.type, cell.field);
        }
        if (is_listed)
            listing_format(listing, value, "cdb[%s:%d:%s]", type.bytes, cell.row, field.bytes);
    }
}

static void list_cells(Listing *listing)
{
    WolfState *state = listing->model->state;
    for (int32_t type = 0; type < WOLF_MOST_TYPES; type++)
        for (int32_t field = 0;
             state->row_counts[type] && field < wolf_field_count(state, WOLF_CHANGEABLE, type); field++)
            list_column(listing, (WolfCell){WOLF_CHANGEABLE, type, 0, field});
}

/* ---- The map and pictures ---- */

static Value read_map(Model *model, const Place *place)
{
    const WolfState *state = model->state;
    (void)place;
    return integer_value(state->map ? state->map->id : WOLF_NONE);
}

static bool write_map(Model *model, const Place *place, Value value)
{
    WolfState *state = model->state;
    int32_t map = wolf_map_with_id(state->game, value_integer(value));
    (void)place;
    if (map != WOLF_NONE && state->clock.phase == WOLF_BETWEEN_FRAMES) {
        wolf_enter_map(state, map);
        return true;
    }
    vm_fail(model->vm, "wolf-read-only", "%s",
            map == WOLF_NONE ? "no map has that id"
                             : "the map cannot be changed from outside in the middle of a frame");
    return false;
}

static Value read_picture(Model *model, const Place *place)
{
    const WolfPicture *picture = wolf_picture(model->state, place->owner);
    return place->type == PLACE_TEXT ? wolf_plain_text(model->state, picture ? picture->text : NO_VALUE)
                                     : integer_value(picture != NULL);
}

static bool write_picture(Model *model, const Place *place, Value value)
{
    (void)place;
    (void)value;
    vm_fail(model->vm, "wolf-read-only", "a picture can be changed only by a script");
    return false;
}

/* An event goes by its name, which outlasts a renumbering, unless a later one has taken that. */
static void list_events(Listing *listing)
{
    WolfState *state = listing->model->state;
    for (uint32_t i = 0; i < state->game->events.count; i++) {
        const WolfEvent *event = &state->game->events.items[i];
        if (wolf_event_spelt_so(state, event->name) == (int32_t)i)
            listing_add(listing, NO_VALUE, event->name);
        else if (event->id != WOLF_NONE)
            listing_format(listing, NO_VALUE, "%d", event->id);
    }
}

static void refuse(Model *model, Slice name)
{
    vm_fail(model->vm, "unknown-name",
            "WOLF has no variable '%.*s'; names look like V3, V1-0, S3, Sys8, CSelf10, EVENT.CSelf10, "
            "Ev3.Self0, cdb[TYPE:ROW:FIELD] or hero.x",
            SLICE_FORMAT(name));
}

enum {
    DIRECTION = 6, /* among a character's addresses */
    CHARACTER_SIZE = 10,
    LAST_CHARACTER = 7999
};

#define BY_ADDRESS(finder) .find = finder, read_address, write_address
#define XY \
    .ranges = {{0}, {0, WOLF_ARRAY_SIDE - 1, 1}, {0, WOLF_ARRAY_SIDE - 1, 1}}, find_square, read_array, \
    write_array

/* The first row clears all the others' variables too. */
static const Family families[] = {
    {"$", BY_ADDRESS(find_operand), list_globals, wolf_clear, is_address_used, .list_at = list_global_at},
    {"^.CSelf#", .ranges[1] = {0, WOLF_CSELF_COUNT - 1, 1}, BY_ADDRESS(find_cself), list_cselves,
     .list_at = list_cself_at},
    {"^.Ev#.Self#", .ranges[2] = {0, WOLF_SELF_COUNT - 1, 1}, .find = find_self, .list = list_selves},
    {"xy[#:#:#]", XY, list_arrays},
    {"xyN[^:#:#]", XY, .is_used = is_array_used},
    {"{cdb|sdb|udb}[&:&:&]", BY_ADDRESS(find_cell), list_cells, .type_varies = true},
    {"hero.{x|y}", .tag = WOLF_AT_PARTY_STATE + WOLF_CHARACTER_X, {{0, 1, 1}}, BY_ADDRESS(find_address)},
    {"hero.direction", .tag = WOLF_AT_PARTY_STATE + DIRECTION, BY_ADDRESS(find_address)},
    {"Ev#.{x|y}",
     .tag = WOLF_AT_EVENT_STATE + WOLF_CHARACTER_X,
     {{0, LAST_CHARACTER, CHARACTER_SIZE}, {0, 1, 1}},
     BY_ADDRESS(find_address)},
    {"Ev#.direction",
     .tag = WOLF_AT_EVENT_STATE + DIRECTION,
     {{0, LAST_CHARACTER, CHARACTER_SIZE}},
     BY_ADDRESS(find_address)},
    {"Ev#.Self#",
     .tag = WOLF_AT_EVENT_SELF,
     {{0, WOLF_MOST_EVENTS - 1, WOLF_SELF_COUNT}, {0, WOLF_SELF_COUNT - 1, 1}},
     BY_ADDRESS(find_address),
     .is_used = is_address_used},
    {"map", .read = read_map, write_map},
    {"tile[#:#:#]", .ranges = {{1, INT32_MAX, 1}}, .read = read_tile, write_tile},
    {"picture[#]", .read = read_picture, write_picture},
    {"picture[#].text", PLACE_TEXT, .read = read_picture, write_picture},
    {0}};

const Names wolf_names = {families, .match = match, .refuse = refuse, .list_routines = list_events};

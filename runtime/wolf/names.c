/* Variables by the names that the command line and hosts use. */
#include "runtime/wolf/model/model.h"

#include "frontend/wolf/read/pattern.h"
#include "ir/base/text.h"

/* In a place's first detail. The others are as each says. */
typedef enum Meaning {
    BY_ADDRESS, /* the address, and whose CSelf it is */
    OF_SUBJECT, /* the address of a CSelf of the event that the run starts */
    MAP_ID,
    TILE,          /* layer, x, y */
    ARRAY_CELL,    /* x, y; the place's key is the array's */
    PICTURE_SHOWN, /* number */
    PICTURE_TEXT   /* number */
} Meaning;

typedef struct Resolver {
    WolfState *state;
    WolfMatcher matcher;
    Place *place;
} Resolver;

static bool is(Resolver *resolver, const char *pattern)
{
    WolfMatcher *matcher = &resolver->matcher;
    if (!wolf_match(matcher, 0, matcher->line.text.count, pattern))
        return false;
    for (uint32_t i = 0; i < matcher->count; i++)
        if (matcher->captures[i].fault || matcher->captures[i].indirect)
            return false;
    return true;
}

static bool other_place(Place *place, Meaning meaning, bool is_text, int32_t a, int32_t b, int32_t c)
{
    *place = (Place){
        .kind = PLACE_OTHER, .type = is_text ? PLACE_TEXT : PLACE_INTEGER, .details = {meaning, a, b, c}};
    return true;
}

static bool cell_is_text(WolfState *state, WolfCell cell)
{
    return value_kind(wolf_peek_cell(state, cell)) == VALUE_STRING;
}

static bool place_at(WolfState *state, int32_t number, int32_t event, Place *place)
{
    WolfAddress address = wolf_address(number);
    /* What another event's Self means changes with the map. */
    const int32_t *cell = address.region == WOLF_EVENT_SELF ? NULL : wolf_cell_of(state, address, event);
    const Value *slot = wolf_slot_of(state, address, event);
    if (address.region == WOLF_SELF)
        *place = (Place){.kind = PLACE_CELL, .index = state->program->selves.first + (uint32_t)address.item};
    else if (cell)
        *place = (Place){.kind = PLACE_CELL, .index = (uint32_t)(cell - state->vm->cells)};
    else if (slot)
        *place =
            (Place){.kind = PLACE_SLOT, .type = PLACE_TEXT, .index = (uint32_t)(slot - state->vm->slots)};
    else
        other_place(place, BY_ADDRESS,
                    address.region == WOLF_CELL ? cell_is_text(state, wolf_cell_at(address))
                                                : wolf_address_is_text(address),
                    number, event, 0);
    return address.region != WOLF_NOWHERE && (address.region != WOLF_CSELF || event != WOLF_NONE);
}

/* A script can reach the CSelf of an event that is not there, so an address can; a name for one is a slip. */
static bool resolve_operand(WolfState *state, WolfCapture operand, Place *place)
{
    int32_t number = operand.value;
    WolfAddress address = wolf_address(number);
    if (!operand.literal && address.region == WOLF_EVENT_CSELF &&
        wolf_event_with_id(state->game, address.owner) == WOLF_NONE && state->game->events.count > 1)
        return false;
    if (address.region == WOLF_CSELF && !state->clock.started && state->game->events.count > 1)
        return other_place(place, OF_SUBJECT, wolf_address_is_text(address), number, 0, 0);
    return place_at(state, number, state->clock.subject, place);
}

static int32_t index_from(Resolver *resolver, int32_t database, int32_t level, int32_t type, WolfCapture part)
{
    if (part.literal)
        return part.value;
    Slice text = slice_trim(wolf_original(&resolver->matcher, part));
    if (text.length >= 2 && text.bytes[0] == '"' && text.bytes[text.length - 1] == '"')
        text = (Slice){text.bytes + 1, text.length - 2};
    Value name = string_from_utf8(resolver->state->vm->heap, text);
    int32_t index = wolf_index_of(resolver->state, database, level, type, name);
    value_release(resolver->state->vm->heap, name);
    /* An export may have gained blanks at the ends of its lines. */
    for (int32_t i = 0; index == WOLF_NONE && level != 1 && text.length && i < WOLF_MOST_FIELDS; i++) {
        const WolfType *listed = wolf_type(resolver->state->game, database, level ? type : i);
        if (listed && (!level || (uint32_t)i < listed->fields.count) &&
            slice_equal(slice_trim(level ? listed->fields.items[i].name : listed->name), text))
            index = i;
    }
    return index;
}

static bool resolve_cell(Resolver *resolver)
{
    static const int32_t bases[] = {WOLF_AT_CHANGEABLE, WOLF_AT_SYSTEM_DATABASE, WOLF_AT_USER};
    WolfState *state = resolver->state;
    const WolfCapture *got = resolver->matcher.captures;
    WolfCell cell = {.database = got[0].value};
    cell.type = index_from(resolver, cell.database, 0, 0, got[1]);
    cell.row = index_from(resolver, cell.database, 1, cell.type, got[2]);
    cell.field = index_from(resolver, cell.database, 2, cell.type, got[3]);
    const WolfType *type = wolf_type(state->game, cell.database, cell.type);
    bool fixed = cell.database != WOLF_CHANGEABLE || (type && type->declared);
    if ((uint32_t)cell.type >= WOLF_MOST_TYPES || cell.row < 0 || cell.field < 0 ||
        cell.row >= (cell.database == WOLF_CHANGEABLE ? WOLF_MOST_ROWS
                                                      : wolf_row_count(state, cell.database, cell.type)) ||
        cell.field >= (fixed ? wolf_field_count(state, cell.database, cell.type) : WOLF_MOST_FIELDS))
        return false;
    return place_at(
        state, bases[cell.database] + (cell.type * WOLF_MOST_ROWS + cell.row) * WOLF_MOST_FIELDS + cell.field,
        WOLF_NONE, resolver->place);
}

static bool resolve_array_cell(Resolver *resolver, bool named)
{
    const WolfCapture *got = resolver->matcher.captures;
    if ((uint32_t)got[1].value >= WOLF_ARRAY_SIDE || (uint32_t)got[2].value >= WOLF_ARRAY_SIDE)
        return false;
    other_place(resolver->place, ARRAY_CELL, false, got[1].value, got[2].value, 0);
    resolver->place->key =
        named ? string_from_utf8(resolver->state->vm->heap, wolf_original(&resolver->matcher, got[0]))
              : integer_value(got[0].value);
    return true;
}

static bool resolve_self(Resolver *resolver)
{
    WolfState *state = resolver->state;
    const WolfCapture *got = resolver->matcher.captures;
    Slice name = wolf_original(&resolver->matcher, got[0]);
    VECTOR_EACH (const WolfMap, map, &state->game->maps) {
        int64_t id;
        if (!slice_equal(map->name, name) && !(slice_to_integer(name, 0, INT32_MAX, &id) && id == map->id))
            continue;
        int32_t index = wolf_map_event_with_id(map, got[1].value);
        if (index == WOLF_NONE || (uint32_t)got[2].value >= WOLF_SELF_COUNT)
            return false;
        *resolver->place =
            (Place){.kind = PLACE_CELL,
                    .index = state->program->selves.first +
                             (uint32_t)(wolf_selves_of(map, &map->events.items[index]) + got[2].value)};
        return true;
    }
    return false;
}

static bool resolve_model(Resolver *resolver)
{
    static const int32_t items[] = {WOLF_CHARACTER_X, WOLF_CHARACTER_Y, 6};
    WolfState *state = resolver->state;
    const WolfCapture *got = resolver->matcher.captures;
    Place *place = resolver->place;
    if (is(resolver, "hero.{x|y|direction}"))
        return place_at(state, WOLF_AT_PARTY_STATE + items[got[0].value], WOLF_NONE, place);
    if (is(resolver, "Ev#.{x|y|direction}"))
        return (uint32_t)got[0].value < 8000 &&
               place_at(state, WOLF_AT_EVENT_STATE + 10 * got[0].value + items[got[1].value], WOLF_NONE,
                        place);
    if (is(resolver, "Ev#.Self#"))
        return (uint32_t)got[0].value < WOLF_MOST_EVENTS && (uint32_t)got[1].value < WOLF_SELF_COUNT &&
               place_at(state, WOLF_AT_EVENT_SELF + WOLF_SELF_COUNT * got[0].value + got[1].value, WOLF_NONE,
                        place);
    if (is(resolver, "map"))
        return other_place(place, MAP_ID, false, 0, 0, 0);
    if (is(resolver, "tile[#:#:#]"))
        return got[0].value > 0 &&
               other_place(place, TILE, false, got[0].value - 1, got[1].value, got[2].value);
    return is(resolver, "picture[#]{.text|}") &&
           other_place(place, got[1].value ? PICTURE_SHOWN : PICTURE_TEXT, !got[1].value, got[0].value, 0, 0);
}

static bool resolve(Resolver *resolver)
{
    const WolfCapture *got = resolver->matcher.captures;
    if (is(resolver, "$"))
        return resolve_operand(resolver->state, got[0], resolver->place);
    if (is(resolver, "{cdb|sdb|udb}[&:&:&]"))
        return resolve_cell(resolver);
    if (is(resolver, "xy[#:#:#]"))
        return resolve_array_cell(resolver, false);
    if (is(resolver, "xyN[^:#:#]"))
        return resolve_array_cell(resolver, true);
    if (is(resolver, "^.Ev#.Self#"))
        return resolve_self(resolver);
    if (!is(resolver, "^.CSelf#"))
        return resolve_model(resolver);
    int32_t event = wolf_event_spelt_so(resolver->state, wolf_original(&resolver->matcher, got[0]));
    return (uint32_t)got[1].value < WOLF_CSELF_COUNT &&
           place_at(resolver->state, WOLF_AT_CSELF + got[1].value, event, resolver->place);
}

static bool find_place(WolfState *state, Slice name, Place *place)
{
    Resolver resolver = {.state = state, .place = place};
    wolf_matcher_start(state->model->heap, &resolver.matcher, name);
    bool found = resolve(&resolver);
    VECTOR_FREE(state->model->heap, &resolver.matcher.line.text);
    VECTOR_FREE(state->model->heap, &resolver.matcher.line.origins);
    return found;
}

bool wolf_resolve(Model *model, Slice name, Place *place)
{
    bool found = find_place(model->state, name, place);
    if (!found)
        vm_fail(model->vm, "unknown-name",
                "WOLF has no variable '%.*s'; names look like V3, V1-0, S3, Sys8, CSelf10, EVENT.CSelf10, "
                "Ev3.Self0, cdb[TYPE:ROW:FIELD] or hero.x",
                SLICE_FORMAT(name));
    return found;
}

static uint16_t as_written(uint16_t unit)
{
    return unit;
}

/* Any other name is a number, or is refused by wolf_resolve() if the game lacks it. */
bool wolf_is_used(Model *model, Slice name, Suggestion *nearest)
{
    (void)nearest;
    Place place = {0};
    if (!wolf_resolve(model, name, &place))
        return true;
    const int32_t *details = place.details;
    bool used = true;
    if (value_kind(place.key) == VALUE_STRING)
        used = wolf_has_array(model->state, place.key) ||
               model_can_spell(model, value_units(place.key), as_written);
    else if (place.kind == PLACE_OTHER && details[0] == BY_ADDRESS &&
             wolf_address(details[1]).region == WOLF_EVENT_SELF)
        used = wolf_cell_of(model->state, wolf_address(details[1]), WOLF_NONE) ||
               !((WolfState *)model->state)->map;
    value_release(model->heap, place.key);
    return used;
}

Value wolf_get_place(Model *model, const Place *place)
{
    WolfState *state = model->state;
    const int32_t *details = place->details;
    const WolfPicture *picture = details[0] >= PICTURE_SHOWN ? wolf_picture(state, details[1]) : NULL;
    switch (details[0]) {
    case MAP_ID:
        return integer_value(state->map ? state->map->id : WOLF_NONE);
    case TILE:
        return integer_value(wolf_chip_at(state, details[1], details[2], details[3]));
    case ARRAY_CELL:
        return wolf_array_cell(
            model, (Value[]){place->key, integer_value(details[1]), integer_value(details[2])}, 3);
    case PICTURE_SHOWN:
        return integer_value(picture != NULL);
    case PICTURE_TEXT:
        return wolf_plain_text(state, picture ? picture->text : NO_VALUE);
    default:
        return wolf_get(state, details[1], details[0] == OF_SUBJECT ? state->clock.subject : details[2]);
    }
}

bool wolf_set_place(Model *model, const Place *place, Value value)
{
    WolfState *state = model->state;
    const int32_t *details = place->details;
    int32_t map = details[0] == MAP_ID ? wolf_map_with_id(state->game, value_integer(value)) : WOLF_NONE;
    if (details[0] == OF_SUBJECT)
        state->set_early[details[1] - WOLF_AT_CSELF] = !state->clock.started;
    if (details[0] == TILE) {
        wolf_put_chip(state, details[1], details[2], details[3], value_integer(value));
    } else if (details[0] == ARRAY_CELL) {
        wolf_set_array_cell(
            model, (Value[]){place->key, integer_value(details[1]), integer_value(details[2]), value}, 4);
    } else if (details[0] <= OF_SUBJECT) {
        wolf_set(state, details[1], details[0] == OF_SUBJECT ? state->clock.subject : details[2], value);
    } else if (map != WOLF_NONE && state->clock.phase == WOLF_BETWEEN_FRAMES) {
        wolf_enter_map(state, map);
    } else {
        vm_fail(model->vm, "wolf-read-only", "%s",
                details[0] != MAP_ID ? "a picture can be changed only by a script"
                : map == WOLF_NONE   ? "no map has that id"
                                     : "the map cannot be changed from outside in the middle of a frame");
        return false;
    }
    return true;
}

/* ---- Listing ---- */

typedef struct Lister {
    WolfState *state;
    NameVisitor visit;
    void *context;
    Buffer name;
} Lister;

PRINTF_LIKE(3, 4) static void offer(Lister *lister, bool wanted, const char *format, ...)
{
    if (!wanted)
        return;
    va_list arguments;
    va_start(arguments, format);
    lister->name.count = 0;
    buffer_format_list(lister->state->vm->heap, &lister->name, format, arguments);
    va_end(arguments);
    lister->visit(lister->context, NAME_VARIABLE, buffer_slice(&lister->name));
}

/* A name that the author chose may be another's too, or read as something else, or be a file's in no known
 * encoding. So the name of an event or a map is used only if it leads back to a cell of its owner. */
PRINTF_LIKE(3, 4) static bool leads_to(Lister *lister, const int32_t *cell, const char *format, ...)
{
    Vm *vm = lister->state->vm;
    Buffer checked = {0};
    Place place = {0};
    va_list arguments;
    va_start(arguments, format);
    lister->name.count = 0;
    buffer_format_list(vm->heap, &lister->name, format, arguments);
    va_end(arguments);
    Slice name = buffer_slice(&lister->name);
    bool leads = text_convert(vm->heap, &checked, name, NULL, NULL) == name.length &&
                 find_place(lister->state, name, &place) && place.kind == PLACE_CELL &&
                 vm->cells + place.index == cell;
    value_release(vm->heap, place.key);
    VECTOR_FREE(vm->heap, &checked);
    return leads;
}

static bool holds_something(Value value)
{
    return value_integer(value) || value_units(value).length;
}

/* An event goes by its name, which outlasts a renumbering, unless a later one has taken that. */
static bool answers_to_its_name(WolfState *state, uint32_t index)
{
    return wolf_event_spelt_so(state, state->game->events.items[index].name) == (int32_t)index;
}

static bool holds_cself(WolfState *state, int32_t event, int32_t item)
{
    WolfAddress address = {WOLF_CSELF, 0, item};
    return wolf_cself_is_text(item) ? holds_something(*wolf_slot_of(state, address, event))
                                    : *wolf_cell_of(state, address, event) != 0;
}

static void list_cself(Lister *lister, int32_t index)
{
    WolfState *state = lister->state;
    const WolfEvent *event = &state->game->events.items[index];
    const int32_t *first = wolf_cself_cell(state, index, 0);
    int32_t item = 0;
    while (item < WOLF_CSELF_COUNT && !holds_cself(state, index, item))
        item++;
    bool alone = state->game->events.count == 1;
    bool by_name = item < WOLF_CSELF_COUNT && !alone &&
                   leads_to(lister, first, "%.*s.CSelf0", (int)event->name.length, event->name.bytes);
    bool by_id =
        item < WOLF_CSELF_COUNT && !alone && !by_name && leads_to(lister, first, "%d.CSelf0", event->id);
    for (; item < WOLF_CSELF_COUNT; item++) {
        if (!holds_cself(state, index, item))
            continue;
        if (alone)
            offer(lister, true, "CSelf%d", item);
        else if (by_name)
            offer(lister, true, "%.*s.CSelf%d", (int)event->name.length, event->name.bytes, item);
        else if (by_id)
            offer(lister, true, "%d.CSelf%d", event->id, item);
        else
            offer(lister, event->id != WOLF_NONE, "%d",
                  WOLF_AT_EVENT_CSELF + event->id * WOLF_CSELF_COUNT + item);
    }
}

static void list_self(Lister *lister, const WolfMap *map, const WolfMapEvent *event, int32_t item)
{
    const WolfState *state = lister->state;
    const int32_t *cell = state->vm->cells + state->program->selves.first + wolf_selves_of(map, event) + item;
    if (*cell && (leads_to(lister, cell, "%.*s.Ev%d.Self%d", (int)map->name.length, map->name.bytes,
                           event->id, item) ||
                  leads_to(lister, cell, "%d.Ev%d.Self%d", map->id, event->id, item)))
        lister->visit(lister->context, NAME_VARIABLE, buffer_slice(&lister->name));
}

static void list_selves(Lister *lister)
{
    const int32_t *selves = lister->state->vm->cells + lister->state->program->selves.first;
    for (int32_t item = 0; item < WOLF_SELF_COUNT; item++) {
        offer(lister, selves[item], "Self%d", item);
        VECTOR_EACH (const WolfMap, map, &lister->state->game->maps)
            VECTOR_EACH (const WolfMapEvent, event, &map->events)
                list_self(lister, map, event, item);
    }
}

static void offer_address(Lister *lister, bool wanted, int32_t number)
{
    WolfAddress address = wolf_address(number);
    if (address.region == WOLF_VARIABLE && address.owner)
        offer(lister, wanted, "V%d-%d", address.owner, address.item);
    else if (address.region == WOLF_VARIABLE || address.region == WOLF_STRING)
        offer(lister, wanted, "%c%d", address.region == WOLF_STRING ? 'S' : 'V', address.item);
    else if (address.region == WOLF_SYSTEM_NUMBER || address.region == WOLF_SYSTEM_STRING)
        offer(lister, true, "Sys%s%d", address.region == WOLF_SYSTEM_STRING ? "S" : "", address.item);
    else if (address.region == WOLF_EVENT_SELF) /* of no event, unless this map has one with the id */
        offer(lister, wanted && !wolf_cell_of(lister->state, address, WOLF_NONE), "Ev%d.Self%d",
              address.owner, address.item);
    else
        offer(lister, wanted && address.region == WOLF_EVENT_CSELF, "%d", number);
}

static void list_globals(Lister *lister)
{
    Vm *vm = lister->state->vm;
    const WolfProgram *program = lister->state->program;
    for (int32_t bank = 0; bank < WOLF_BANK_COUNT; bank++)
        for (uint32_t i = 0; i < program->banks[bank].count && i < WOLF_BANK_SIZE; i++)
            if (vm->cells[program->banks[bank].first + i])
                offer_address(lister, true, WOLF_AT_VARIABLE + bank * WOLF_BANK_SIZE + (int32_t)i);
    for (uint32_t i = 0; i < program->strings.count; i++)
        offer_address(lister, holds_something(vm->slots[program->strings.first + i]),
                      WOLF_AT_STRING + (int32_t)i);
    /* In the order in which they were first written, which a snapshot keeps. */
    const Table *others = vm_table(vm, (int32_t)program->others.first);
    uint32_t count = others->count;
    int32_t *addresses = HEAP_ARRAY(vm->heap, int32_t, count);
    for (uint32_t i = 0; others->keys && i < others->keys->capacity; i++)
        if (others->keys->places[i].key != NO_VALUE && others->keys->places[i].item < count)
            addresses[others->keys->places[i].item] = value_integer(others->keys->places[i].key);
    for (uint32_t i = 0; i < count; i++)
        offer_address(lister,
                      holds_something(table_get(vm_table(vm, (int32_t)program->others.first), (int32_t)i)),
                      addresses[i]);
    heap_free(vm->heap, addresses, count * sizeof *addresses);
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
static void list_column(Lister *lister, WolfCell cell)
{
    WolfState *state = lister->state;
    Heap *heap = NULL;
    Slice type = {0};
    Slice field = {0};
    for (; cell.row < wolf_row_count(state, WOLF_CHANGEABLE, cell.type); cell.row++) {
        if (!holds_something(wolf_peek_cell(state, cell))) {
            Value start = wolf_starting_cell(state, cell);
            bool cleared = holds_something(start);
            value_release(state->vm->heap, start);
            if (!cleared)
                continue;
        }
        if (!heap) {
            heap = heap_create_child(state->vm->heap);
            type = spelling_of(state, heap, 0, cell.type, cell.type);
            field = spelling_of(state, heap, 2, cell.type, cell.field);
        }
        offer(lister, true, "cdb[%s:%d:%s]", type.bytes, cell.row, field.bytes);
    }
    if (heap)
        heap_destroy(heap);
}

static void list_array_cell(void *context, Value key, int32_t x, int32_t y)
{
    Lister *lister = context;
    Buffer name = {0};
    text_append_units(lister->state->vm->heap, &name, value_units(key));
    if (value_kind(key) == VALUE_STRING)
        offer(lister, true, "xyN[%.*s:%d:%d]", (int)name.count, name.count ? name.items : "", x, y);
    else
        offer(lister, true, "xy[%d:%d:%d]", value_integer(key), x, y);
    VECTOR_FREE(lister->state->vm->heap, &name);
}

static void list_routines(Lister *lister)
{
    WolfState *state = lister->state;
    for (uint32_t i = 0; i < state->game->events.count; i++) {
        const WolfEvent *event = &state->game->events.items[i];
        lister->name.count = 0;
        buffer_format(state->vm->heap, &lister->name, "%d", event->id);
        if (answers_to_its_name(state, i) || event->id != WOLF_NONE)
            lister->visit(lister->context, NAME_ROUTINE,
                          answers_to_its_name(state, i) ? event->name : buffer_slice(&lister->name));
    }
}

static void list_variables(Lister *lister)
{
    WolfState *state = lister->state;
    list_globals(lister);
    for (uint32_t i = 0; i < state->game->events.count; i++)
        list_cself(lister, (int32_t)i);
    list_selves(lister);
    wolf_visit_arrays(state, list_array_cell, lister);
    for (int32_t type = 0; type < WOLF_MOST_TYPES; type++)
        for (int32_t field = 0;
             state->row_counts[type] && field < wolf_field_count(state, WOLF_CHANGEABLE, type); field++)
            list_column(lister, (WolfCell){WOLF_CHANGEABLE, type, 0, field});
}

void wolf_list(Model *model, NameKind kind, NameVisitor visit, void *context)
{
    Lister lister = {model->state, visit, context, {0}};
    /* Looking is not the scripts' work. */
    int64_t fuel = model->vm->fuel;
    uint64_t work = model->vm->work;
    if (kind == NAME_ROUTINE)
        list_routines(&lister);
    else if (kind == NAME_VARIABLE)
        list_variables(&lister);
    model->vm->fuel = fuel;
    model->vm->work = work;
    VECTOR_FREE(model->heap, &lister.name);
}

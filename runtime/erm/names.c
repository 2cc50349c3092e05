/* Variables by the names that a user gives them. */
#include "runtime/erm/builtins/builtins.h"

/* ---- Numbered variables; a row's tag is its store ---- */

static bool find_numbered(Model *model, const Name *name, Place *place)
{
    uint32_t first = erm_state(model)->data->first[name->family->tag];
    place->kind = place->type == PLACE_TEXT ? PLACE_SLOT : PLACE_CELL;
    place->index = first + (uint32_t)name->item;
    place->item = name->item;
    return first != ERM_NOWHERE;
}

static bool find_state(Model *model, const Name *name, Place *place)
{
    uint32_t first = erm_state(model)->data->first[ERM_STORE_STATE];
    return place_in_store(place, PLACE_INTEGER, first + ERM_STATE_DAY + (uint32_t)name->item);
}

/* A new value of v998..v1000, or of flag 999 or 1000, must also be what events start with. */
static bool write_event_cell(Model *model, const Place *place, Value value)
{
    bool is_flag = place->type == PLACE_FLAG;
    int32_t item = place->item + 1 - (is_flag ? 999 : 998);
    model->vm->cells[place->index] = value_integer(value);
    if (item >= 0 && item < 3)
        erm_cells(model, ERM_STORE_STATE)[(is_flag ? ERM_STATE_LOCAL_HUMAN : ERM_STATE_EVENT_X) + item] =
            value_integer(value);
    return true;
}

static bool write_z(Model *model, const Place *place, Value value)
{
    erm_store_text(model, &model->vm->slots[place->index], erm_as_text(value));
    return true;
}

/* "w5" is the chosen hero's. */
static bool find_current_w(Model *model, const Name *name, Place *place)
{
    place->item = name->item;
    return erm_state(model)->data->first[ERM_STORE_W] != ERM_NOWHERE;
}

static int32_t *current_w(Model *model, const Place *place)
{
    uint32_t base = (uint32_t)erm_cells(model, ERM_STORE_STATE)[ERM_STATE_W_BASE];
    return &erm_cells(model, ERM_STORE_W)[(base + (uint32_t)place->item) % erm_stores[ERM_STORE_W].count];
}

static bool find_macro(Model *model, const Name *name, Place *place)
{
    const MapEntry *entry = map_find(&erm_state(model)->data->macros, name->parts[0].text);
    const ErmOperand *meaning = entry ? entry->pointer : NULL;
    if (!meaning || meaning->kind == ERM_NUMBER)
        return false;
    Buffer spelling = {0};
    if (meaning->kind == ERM_QUICK)
        buffer_format(model->heap, &spelling, "%c", 'f' + ((uint32_t)meaning->number - 1) % ERM_QUICK_COUNT);
    else
        buffer_format(model->heap, &spelling, "%c%d", erm_kind_letter(meaning->kind), meaning->number);
    bool found = names_find(model, buffer_slice(&spelling), place);
    VECTOR_FREE(model->heap, &spelling);
    return found;
}

/* ---- i^name^ and s^name^ ---- */

static uint32_t home_of(const ErmNamed *named, PlaceType type)
{
    return !named ? ERM_NOWHERE : type == PLACE_TEXT ? named->slot : named->cell;
}

static bool find_named(Model *model, const Name *name, Place *place)
{
    Buffer bytes = {0};
    bool encoded = erm_read_name(model, &bytes, name->parts[1].text);
    place->type = name->parts[0].number ? PLACE_TEXT : PLACE_INTEGER;
    uint32_t home = home_of(encoded ? erm_named(model, buffer_slice(&bytes), false) : NULL, place->type);
    if (home != ERM_NOWHERE)
        place_in_store(place, place->type, home);
    else if (encoded)
        place->key = string_from_bytes(model->heap, buffer_slice(&bytes));
    VECTOR_FREE(model->heap, &bytes);
    return encoded;
}

static ErmNamed *named_at(Model *model, const Place *place, bool create)
{
    Buffer name = {0};
    string_append_bytes(model->heap, &name, place->key);
    ErmNamed *named = erm_named(model, buffer_slice(&name), create);
    VECTOR_FREE(model->heap, &name);
    return named;
}

static Value read_named(Model *model, const Place *place)
{
    const ErmNamed *named = named_at(model, place, false);
    return !named                      ? NO_VALUE
           : place->type == PLACE_TEXT ? erm_as_text(named->text)
                                       : integer_value(named->integer);
}

static bool write_named(Model *model, const Place *place, Value value)
{
    if (place->type == PLACE_TEXT)
        value_replace(model->heap, &named_at(model, place, true)->text, erm_as_text(value));
    else
        named_at(model, place, true)->integer = value_integer(value);
    return true;
}

/* `start` is a function's id, or 0. That is left out: it belongs to the scripts, and changes with them. */
static void list_halves(Listing *listing, uint64_t number, Slice key, int32_t integer, int32_t start,
                        Value text)
{
    const Value halves[] = {integer_value(integer == start ? 0 : integer), text};
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        listing->order = 2 * number + i;
        if (value_is_blank(halves[i]))
            continue;
        buffer_append(listing->heap, &listing->name, i ? SLICE("s^") : SLICE("i^"));
        erm_spell_name(listing->model, listing->heap, &listing->name, key);
        listing_add(listing, halves[i], SLICE("^"));
    }
}

static void list_named(Listing *listing)
{
    const Vm *vm = listing->model->vm;
    const ErmState *state = erm_state(listing->model);
    VECTOR_EACH (const MapEntry, entry, &state->data->named.entries) {
        const ErmNamed *named = entry->pointer;
        list_halves(listing, map_index(&state->data->named, entry), entry->key,
                    named->cell == ERM_NOWHERE ? 0 : vm->cells[named->cell], named->integer,
                    named->slot == ERM_NOWHERE ? NO_VALUE : vm->slots[named->slot]);
    }
    VECTOR_EACH (const MapEntry, entry, &state->named.entries) {
        const ErmNamed *named = entry->pointer;
        const MapEntry *first = map_find(&state->data->named, entry->key);
        list_halves(listing, state->data->named.entries.count + map_index(&state->named, entry), entry->key,
                    named->cell == ERM_NOWHERE ? named->integer : 0,
                    first ? ((const ErmNamed *)first->pointer)->integer : 0, named->text);
    }
}

static bool list_named_at(Listing *listing, StoreSpot spot)
{
    const Vm *vm = listing->model->vm;
    const Map *spelt = &erm_state(listing->model)->data->named;
    bool is_text = spot.kind == IR_VARIABLE_SLOTS;
    VECTOR_EACH (const MapEntry, entry, &spelt->entries) {
        const ErmNamed *named = entry->pointer;
        if (spot.kind == IR_VARIABLE_TABLE || spot.index == ERM_NOWHERE ||
            (is_text ? named->slot : named->cell) != spot.index)
            continue;
        list_halves(listing, map_index(spelt, entry), entry->key, is_text ? 0 : vm->cells[spot.index],
                    named->integer, is_text ? vm->slots[spot.index] : NO_VALUE);
        return true;
    }
    return false;
}

static void clear_named(Model *model)
{
    erm_builtin_delete_named(model, NULL, 0);
    VECTOR_EACH (const MapEntry, entry, &erm_state(model)->data->names.entries)
        *erm_named_integer(model, erm_named(model, entry->key, true)) = (int32_t)entry->number;
}

static uint16_t small_letter(uint16_t unit)
{
    return (unsigned char)ascii_lower((char)unit);
}

/* A name that a script spells outright has its place in the store, so any other can only be computed. */
static bool is_named_used(Model *model, const Name *name, Suggestion *nearest)
{
    Place place;
    if (!name_find(model, name, &place) || place.kind != PLACE_OTHER)
        return true;
    nearest->typed = name->parts[1].text;
    VECTOR_EACH (const MapEntry, entry, &erm_state(model)->data->named.entries)
        if (home_of(entry->pointer, place.type) != ERM_NOWHERE)
            suggestion_offer(nearest, entry->key);
    const ErmNamed *named = named_at(model, &place, false);
    bool used = (named && named->cell == ERM_NOWHERE && named->slot == ERM_NOWHERE) ||
                model_can_spell(model, value_units(place.key), small_letter);
    value_release(model->heap, place.key);
    return used;
}

/* ---- Arrays: "SN:M5" is one's size, and "SN:M5/0" its first item ---- */

static bool refuse(Model *model, const char *message)
{
    vm_fail(model->vm, erm_fault_codes[ERM_FAULT_ARRAY], "%s", message);
    return false;
}

static Value read_fact(Model *model, const Place *place)
{
    const ErmArray *array = erm_find_array(model, place->owner);
    if (place->item == ERM_ARRAY_COUNT)
        return integer_value(array ? (int32_t)erm_items(model, array)->count : -1);
    return integer_value(!array ? 0 : place->item == ERM_ARRAY_TYPE ? array->is_text : array->storage);
}

/* Setting a fact of an array that does not exist makes one of numbers. */
static bool write_fact(Model *model, const Place *place, Value given)
{
    ErmArrayFact fact = (ErmArrayFact)place->item;
    int32_t value = value_integer(given);
    if (value < (fact == ERM_ARRAY_STORAGE ? -1 : 0) || (fact != ERM_ARRAY_COUNT && value > 1))
        return refuse(model, "an array has a size from 0, the type 0 or 1, and a storage from -1 to 1");
    ErmArray *array = erm_find_array(model, place->owner);
    if (!array || (fact == ERM_ARRAY_TYPE && array->is_text != value))
        array = erm_create_array(model, place->owner, fact == ERM_ARRAY_TYPE && value, 0);
    if (fact == ERM_ARRAY_COUNT)
        erm_resize_array(model, array, (uint32_t)value);
    else if (fact == ERM_ARRAY_STORAGE)
        array->storage = (int8_t)value;
    return true;
}

static bool find_item(Model *model, const Name *name, Place *place)
{
    place->owner = name->parts[0].number;
    place->item = name->item;
    const ErmArray *array = erm_find_array(model, place->owner);
    place->type = name->parts[2].number || (array && array->is_text) ? PLACE_TEXT : PLACE_INTEGER;
    return true;
}

static Value owned_as(Value value, PlaceType type)
{
    return type == PLACE_TEXT || value_kind(value) == VALUE_STRING ? erm_as_text(value)
                                                                   : integer_value(value_integer(value));
}

static Value read_item(Model *model, const Place *place)
{
    const ErmArray *array = erm_find_array(model, place->owner);
    return owned_as(array ? table_get(erm_items(model, array), place->item) : NO_VALUE, place->type);
}

static bool write_item(Model *model, const Place *place, Value value)
{
    const ErmArray *array = erm_find_array(model, place->owner);
    if (!array || (uint32_t)place->item >= erm_items(model, array)->count)
        return refuse(model, "the array has no such item; set its size first");
    if (array->is_text != (place->type == PLACE_TEXT))
        return refuse(model, "the array holds values of the other type");
    table_set(model->heap, erm_items(model, array), (uint32_t)place->item, value_retain(value));
    return true;
}

/* Its three facts come before its items. */
static uint64_t order_of(const Listing *listing, const ErmArray *array, int64_t item)
{
    return ((uint64_t)(array - erm_state(listing->model)->arrays.items) << 32) +
           (uint64_t)(ERM_ARRAY_ADDRESS + item);
}

static void list_item(Listing *listing, const ErmArray *array, int32_t item)
{
    Value value = table_get(erm_items(listing->model, array), item);
    listing->order = order_of(listing, array, item);
    if (!value_is_blank(value))
        listing_format(listing, value, "SN:M%d/%d", array->id, item);
}

static void list_arrays(Listing *listing)
{
    VECTOR_EACH (const ErmArray, array, &erm_state(listing->model)->arrays) {
        if (!array->table)
            continue;
        const Table *items = erm_items(listing->model, array);
        listing->order = order_of(listing, array, -ERM_ARRAY_ADDRESS);
        if (array->is_text)
            listing_format(listing, integer_value(1), "SN:M%d.type", array->id);
        if (array->storage)
            listing_format(listing, integer_value(array->storage), "SN:M%d.storage", array->id);
        listing_format(listing, integer_value((int32_t)items->count), "SN:M%d", array->id);
        for (uint32_t i = 0; i < items->count; i++)
            list_item(listing, array, (int32_t)i);
    }
}

static bool list_item_at(Listing *listing, StoreSpot spot)
{
    VECTOR_EACH (const ErmArray, array, &erm_state(listing->model)->arrays) {
        if (spot.kind != IR_VARIABLE_TABLE || !array->table || (uint32_t)array->table != spot.index)
            continue;
        list_item(listing, array, spot.item);
        return (uint32_t)spot.item < erm_items(listing->model, array)->count;
    }
    return false;
}

static void clear_arrays(Model *model)
{
    erm_builtin_array_delete(model, NULL, 0);
}

static bool is_item_used(Model *model, const Name *name, Suggestion *nearest)
{
    const ErmArray *array = erm_find_array(model, name->parts[0].number);
    (void)nearest;
    return array && (uint32_t)name->item < erm_items(model, array)->count;
}

/* ---- Properties, which are doubted when they are read ---- */

static bool find_property(Model *model, const Name *name, Place *place)
{
    ErmProperty property;
    if (slice_starts_with(name->text, SLICE("TM")) || slice_starts_with(name->text, SLICE("SN:M")) ||
        !erm_parse_property(model, name->parts[0].text, &property))
        return false;
    if (name->parts[1].number || value_kind(erm_get_property(model, &property)) == VALUE_STRING)
        place->type = PLACE_TEXT;
    place->key = string_from_bytes(model->heap, erm_property_key(model, &property));
    erm_release_property(model, &property);
    return true;
}

static ErmProperty property_at(Model *model, const Place *place)
{
    Buffer key = {0};
    ErmProperty property;
    string_append_bytes(model->heap, &key, place->key);
    erm_property_from_key(model, buffer_slice(&key), &property);
    VECTOR_FREE(model->heap, &key);
    return property;
}

static Value read_property(Model *model, const Place *place)
{
    ErmProperty property = property_at(model, place);
    if (model->doubts)
        erm_doubt_property(model, &property, place->type == PLACE_TEXT);
    Value value = owned_as(erm_get_property(model, &property), place->type);
    erm_release_property(model, &property);
    return value;
}

static bool write_property(Model *model, const Place *place, Value value)
{
    ErmProperty property = property_at(model, place);
    if (model->doubts)
        erm_track_property(model, &property, true);
    erm_set_property(model, &property, value_retain(value));
    erm_release_property(model, &property);
    return true;
}

static void list_properties(Listing *listing)
{
    Model *model = listing->model;
    VECTOR_EACH (const MapEntry, entry, &erm_state(model)->properties.entries) {
        ErmProperty property;
        if (!erm_property_from_key(model, entry->key, &property))
            continue;
        Value value = erm_get_property(model, &property);
        erm_spell_property(model, listing->heap, &listing->name, &property);
        listing_add(listing, value, value_kind(value) == VALUE_STRING ? SLICE("$") : SLICE(""));
        erm_release_property(model, &property);
    }
}

static void refuse_name(Model *model, Slice name)
{
    bool unused_w =
        slice_starts_with(name, SLICE("w")) && erm_state(model)->data->first[ERM_STORE_W] == ERM_NOWHERE;
    vm_fail(model->vm, "unknown-name", "ERM has no variable '%.*s'; %s", SLICE_FORMAT(name),
            unused_w ? "no script uses w variables"
                     : "names look like v1, flag20, z5, w1[12], i^gold^, SN:M5/0, OW:R0/6 and HE5:F[2]");
}

#define NUMBERED(pattern, type, store, ...) \
    pattern, type, ERM_STORE_##store, {__VA_ARGS__}, find_numbered, .list = list_range

static const Family families[] = {
    {NUMBERED("v#", PLACE_INTEGER, V, {1, ERM_V_COUNT, 1}), .write = write_event_cell},
    {NUMBERED("flag#", PLACE_FLAG, FLAGS, {1, ERM_FLAG_COUNT, 1}), .write = write_event_cell},
    {NUMBERED("x#", PLACE_INTEGER, X, {1, ERM_X_COUNT, 1})},
    {NUMBERED("y-#", PLACE_INTEGER, GLOBAL_Y, {1, ERM_Y_COUNT, 1})},
    {NUMBERED("y#", PLACE_INTEGER, Y, {1, ERM_Y_COUNT, 1})},
    {NUMBERED("e-#", PLACE_FLOAT, GLOBAL_E, {1, ERM_Y_COUNT, 1})},
    {NUMBERED("e#", PLACE_FLOAT, E, {1, ERM_Y_COUNT, 1})},
    {NUMBERED("z-#", PLACE_TEXT, LOCAL_Z, {1, ERM_LOCAL_Z_COUNT, 1}), .write = write_z},
    {NUMBERED("z#", PLACE_TEXT, Z, {1, ERM_Z_COUNT, 1}), .write = write_z},
    {NUMBERED("{f|g|h|i|j|k|l|m|n|o|p|q|r|s|t}", PLACE_INTEGER, QUICK, {0, ERM_QUICK_COUNT - 1, 1})},
    {NUMBERED("w#[#]", PLACE_INTEGER, W, {1, ERM_W_COUNT, 1}, {0, ERM_HERO_COUNT - 1, ERM_W_COUNT})},
    {NUMBERED("TM#:S<[#]>", PLACE_INTEGER, TIMERS, {1, ERM_TIMER_COUNT, ERM_TIMER_FIELDS},
              {1, ERM_TIMER_FIELDS, 1})},
    {"{day|day.played|hero|player}", .ranges = {{0, ERM_STATE_PLAYER - ERM_STATE_DAY, 1}}, find_state,
     .list = list_range},
    {"w#", .ranges = {{1, ERM_W_COUNT, 1}}, find_current_w, .cell = current_w},
    {"{i|s}^*^", .find = find_named, read_named, write_named, list_named, clear_named, is_named_used,
     .list_at = list_named_at},
    {"$*$", .find = find_macro},
    {"SN:M#{|.type|.storage}<$>", .read = read_fact, write_fact},
    {"SN:M#/#{|$}", .ranges[1] = {0, INT32_MAX, 1}, .find = find_item, read_item, write_item, list_arrays,
     clear_arrays, is_item_used, .list_at = list_item_at, .type_varies = true},
    {"*{|$}", .find = find_property, read_property, write_property, list_properties, erm_clear_properties},
    {0}};

const Names erm_names = {families, .refuse = refuse_name};

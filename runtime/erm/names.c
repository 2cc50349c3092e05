/* Variables by the names that a user gives them. */
#include "runtime/erm/model.h"

#include "ir/base/text.h"

typedef enum OtherPlace {
    OTHER_EVENT_CELL, /* v998..v1000, flags 999 and 1000: a new value must also be what events start with */
    OTHER_Z,
    OTHER_NAMED,
    OTHER_CURRENT_W,
    OTHER_ARRAY_ITEM,
    OTHER_ARRAY_FACT,
    OTHER_PROPERTY
} OtherPlace;

typedef struct Numbered {
    const char *prefix;
    ErmStore store;
    PlaceType type;
} Numbered;

static const Numbered numbered[] = {
    {"v", ERM_STORE_V, PLACE_INTEGER}, {"flag", ERM_STORE_FLAGS, PLACE_FLAG},
    {"x", ERM_STORE_X, PLACE_INTEGER}, {"y-", ERM_STORE_GLOBAL_Y, PLACE_INTEGER},
    {"y", ERM_STORE_Y, PLACE_INTEGER}, {"e-", ERM_STORE_GLOBAL_E, PLACE_FLOAT},
    {"e", ERM_STORE_E, PLACE_FLOAT},   {"z-", ERM_STORE_LOCAL_Z, PLACE_TEXT},
    {"z", ERM_STORE_Z, PLACE_TEXT},
};

static const struct {
    const char *name;
    ErmStateCell cell;
} state_names[] = {{"day", ERM_STATE_DAY}, {"hero", ERM_STATE_HERO}, {"player", ERM_STATE_PLAYER}};

static const char *const array_facts[] = {
    [ERM_ARRAY_COUNT] = "", [ERM_ARRAY_TYPE] = ".type", [ERM_ARRAY_STORAGE] = ".storage"};

bool erm_append_encoded(Model *model, Buffer *output, Slice utf8)
{
    return text_convert(model->heap, output, utf8, NULL, model->prepared->encoding) == utf8.length;
}

static bool take_prefix(Slice *name, const char *prefix)
{
    bool found = slice_starts_with(*name, slice_of(prefix));
    if (found)
        *name = slice_after(*name, strlen(prefix));
    return found;
}

static bool take_number(Slice *name, int64_t lowest, int64_t highest, int32_t *number)
{
    size_t length = slice_starts_with(*name, SLICE("-"));
    while (length < name->length && ascii_is_digit(name->bytes[length]))
        length++;
    int64_t value = 0;
    if (!slice_to_integer((Slice){name->bytes, length}, lowest, highest, &value))
        return false;
    *name = slice_after(*name, length);
    *number = (int32_t)value;
    return true;
}

static bool in_store(Model *model, ErmStore store, int32_t item, PlaceType type, Place *place)
{
    uint32_t first = erm_state(model)->data->first[store];
    *place = (Place){type == PLACE_TEXT ? PLACE_SLOT : PLACE_CELL, type, .index = first + (uint32_t)item};
    return true;
}

static bool elsewhere(Place *place, OtherPlace kind, PlaceType type, int32_t first, int32_t second)
{
    place->kind = PLACE_OTHER;
    place->type = type;
    place->details[0] = (int32_t)kind;
    place->details[1] = first;
    place->details[2] = second;
    return true;
}

static bool resolve_numbered(Model *model, Slice name, Place *place)
{
    if (name.length == 1 && name.bytes[0] >= 'f' && name.bytes[0] <= 't')
        return in_store(model, ERM_STORE_QUICK, name.bytes[0] - 'f', PLACE_INTEGER, place);
    for (size_t i = 0; i < COUNT_OF(state_names); i++)
        if (slice_equal(name, slice_of(state_names[i].name)))
            return in_store(model, ERM_STORE_STATE, state_names[i].cell, PLACE_INTEGER, place);
    for (const Numbered *family = numbered; family != numbered + COUNT_OF(numbered); family++) {
        Slice rest = name;
        int32_t number = 0;
        if (!take_prefix(&rest, family->prefix) ||
            !take_number(&rest, 1, erm_stores[family->store].count, &number) || rest.length)
            continue;
        in_store(model, family->store, number - 1, family->type, place);
        if (family->store == ERM_STORE_V && number >= 998 && number <= 1000)
            return elsewhere(place, OTHER_EVENT_CELL, family->type, ERM_STATE_EVENT_X + number - 998, 0);
        if (family->store == ERM_STORE_FLAGS && number >= 999)
            return elsewhere(place, OTHER_EVENT_CELL, family->type, ERM_STATE_LOCAL_HUMAN + number - 999, 0);
        return family->type != PLACE_TEXT || elsewhere(place, OTHER_Z, PLACE_TEXT, 0, 0);
    }
    return false;
}

/* "w5" is the chosen hero's, and "w5[12]" is hero 12's. */
static bool resolve_w(Model *model, Slice name, Place *place)
{
    int32_t number = 0;
    int32_t hero = 0;
    if (!take_prefix(&name, "w") || !take_number(&name, 1, ERM_W_COUNT, &number) ||
        erm_state(model)->data->first[ERM_STORE_W] == ERM_NOWHERE)
        return false;
    if (!name.length)
        return elsewhere(place, OTHER_CURRENT_W, PLACE_INTEGER, number - 1, 0);
    return take_prefix(&name, "[") && take_number(&name, 0, ERM_HERO_COUNT - 1, &hero) &&
           slice_equal(name, SLICE("]")) &&
           in_store(model, ERM_STORE_W, hero * ERM_W_COUNT + number - 1, PLACE_INTEGER, place);
}

static bool resolve_timer(Model *model, Slice name, Place *place)
{
    int32_t timer = 0;
    int32_t field = 1;
    if (!take_prefix(&name, "TM") || !take_number(&name, 1, ERM_TIMER_COUNT, &timer) ||
        !take_prefix(&name, ":S"))
        return false;
    if (name.length && !(take_prefix(&name, "[") && take_number(&name, 1, ERM_TIMER_FIELDS, &field) &&
                         slice_equal(name, SLICE("]"))))
        return false;
    return in_store(model, ERM_STORE_TIMERS, (timer - 1) * ERM_TIMER_FIELDS + field - 1, PLACE_INTEGER,
                    place);
}

static bool resolve_named(Model *model, Slice name, Place *place)
{
    bool is_text = take_prefix(&name, "s^");
    if ((!is_text && !take_prefix(&name, "i^")) || !slice_ends_with(name, SLICE("^")))
        return false;
    Buffer bytes = {0};
    bool encoded = erm_append_encoded(model, &bytes, (Slice){name.bytes, name.length - 1});
    const ErmNamed *named = encoded ? erm_named(model, buffer_slice(&bytes), true) : NULL;
    place->key = string_from_bytes(model->heap, buffer_slice(&bytes));
    VECTOR_FREE(model->heap, &bytes);
    if (named && (is_text ? named->slot : named->cell) == ERM_NOWHERE)
        return elsewhere(place, OTHER_NAMED, is_text ? PLACE_TEXT : PLACE_INTEGER, 0, 0);
    value_replace(model->heap, &place->key, NO_VALUE);
    if (named)
        *place = is_text ? (Place){PLACE_SLOT, PLACE_TEXT, .index = named->slot}
                         : (Place){PLACE_CELL, PLACE_INTEGER, .index = named->cell};
    return named != NULL;
}

/* "SN:M5" is an array's size, and "SN:M5/0" its first item. */
static bool resolve_array(Model *model, Slice name, bool as_text, Place *place)
{
    int32_t id = 0;
    int32_t item = 0;
    if (!take_prefix(&name, "SN:M") || !take_number(&name, INT32_MIN, INT32_MAX, &id))
        return false;
    for (size_t fact = 0; fact < COUNT_OF(array_facts); fact++)
        if (slice_equal(name, slice_of(array_facts[fact])))
            return elsewhere(place, OTHER_ARRAY_FACT, PLACE_INTEGER, id, (int32_t)fact);
    const ErmArray *array = erm_find_array(model, id);
    return take_prefix(&name, "/") && take_number(&name, 0, INT32_MAX, &item) && !name.length &&
           elsewhere(place, OTHER_ARRAY_ITEM,
                     as_text || (array && array->is_text) ? PLACE_TEXT : PLACE_INTEGER, id, item);
}

static bool resolve_property(Model *model, Slice name, bool as_text, Place *place)
{
    ErmProperty property;
    if (!erm_parse_property(model, name, &property))
        return false;
    as_text |= value_kind(erm_get_property(model, &property)) == VALUE_STRING;
    place->key = string_from_bytes(model->heap, erm_property_key(model, &property));
    erm_release_property(model, &property);
    return elsewhere(place, OTHER_PROPERTY, as_text ? PLACE_TEXT : PLACE_INTEGER, 0, 0);
}

static bool resolve_macro(Model *model, Slice name, Place *place)
{
    if (name.length < 3 || name.bytes[0] != '$' || !slice_ends_with(name, SLICE("$")))
        return false;
    const MapEntry *entry =
        map_find(&erm_state(model)->data->macros, (Slice){name.bytes + 1, name.length - 2});
    const ErmOperand *meaning = entry ? entry->pointer : NULL;
    if (!meaning || meaning->kind == ERM_NUMBER)
        return false;
    Buffer spelling = {0};
    if (meaning->kind == ERM_QUICK)
        buffer_format(model->heap, &spelling, "%c", 'f' + ((uint32_t)meaning->number - 1) % ERM_QUICK_COUNT);
    else
        buffer_format(model->heap, &spelling, "%c%d", erm_kind_letter(meaning->kind), meaning->number);
    bool found = resolve_numbered(model, buffer_slice(&spelling), place) ||
                 resolve_w(model, buffer_slice(&spelling), place);
    VECTOR_FREE(model->heap, &spelling);
    return found;
}

bool erm_resolve(Model *model, Slice name, Place *place)
{
    *place = (Place){0};
    bool as_text = slice_ends_with(name, SLICE("$"));
    Slice bare = {name.bytes, name.length - as_text};
    if (resolve_numbered(model, name, place) || resolve_w(model, name, place) ||
        resolve_named(model, name, place) || resolve_macro(model, name, place) ||
        resolve_timer(model, name, place) || resolve_array(model, bare, as_text, place) ||
        (!slice_starts_with(name, SLICE("TM")) && !slice_starts_with(name, SLICE("SN:M")) &&
         resolve_property(model, bare, as_text, place)))
        return true;
    bool unused_w =
        slice_starts_with(name, SLICE("w")) && erm_state(model)->data->first[ERM_STORE_W] == ERM_NOWHERE;
    vm_fail(model->vm, "unknown-variable", "ERM has no variable '%.*s'; %s", SLICE_FORMAT(name),
            unused_w ? "no script uses w variables"
                     : "names look like v1, flag20, z5, w1[12], i^gold^, SN:M5/0, OW:R0/6 and HE5:F[2]");
    return false;
}

static ErmNamed *named_at(Model *model, const Place *place)
{
    Buffer name = {0};
    string_append_bytes(model->heap, &name, place->key);
    ErmNamed *named = erm_named(model, buffer_slice(&name), true);
    VECTOR_FREE(model->heap, &name);
    return named;
}

static int32_t *current_w(Model *model, const Place *place)
{
    uint32_t base = (uint32_t)erm_cells(model, ERM_STORE_STATE)[ERM_STATE_W_BASE];
    return &erm_cells(model,
                      ERM_STORE_W)[(base + (uint32_t)place->details[1]) % erm_stores[ERM_STORE_W].count];
}

/* Gives the property's value, after setting it if `value` is given. */
static Value access_property(Model *model, const Place *place, Value value)
{
    Buffer key = {0};
    string_append_bytes(model->heap, &key, place->key);
    ErmProperty property;
    erm_property_from_key(model, buffer_slice(&key), &property);
    VECTOR_FREE(model->heap, &key);
    if (value != NO_VALUE)
        erm_set_property(model, &property, value_retain(value));
    Value held = erm_get_property(model, &property);
    erm_release_property(model, &property);
    return held;
}

static int32_t array_fact(Model *model, const ErmArray *array, ErmArrayFact fact)
{
    if (fact == ERM_ARRAY_COUNT)
        return array ? (int32_t)erm_items(model, array)->count : -1;
    return !array ? 0 : fact == ERM_ARRAY_TYPE ? array->is_text : array->storage;
}

static Value borrow(Model *model, const Place *place)
{
    const ErmArray *array = erm_find_array(model, place->details[1]);
    switch ((OtherPlace)place->details[0]) {
    case OTHER_EVENT_CELL:
        return integer_value(model->vm->cells[place->index]);
    case OTHER_Z:
        return model->vm->slots[place->index];
    case OTHER_NAMED:
        return place->type == PLACE_TEXT ? named_at(model, place)->text
                                         : integer_value(named_at(model, place)->integer);
    case OTHER_CURRENT_W:
        return integer_value(*current_w(model, place));
    case OTHER_ARRAY_ITEM:
        return array ? table_get(erm_items(model, array), place->details[2]) : NO_VALUE;
    case OTHER_ARRAY_FACT:
        return integer_value(array_fact(model, array, (ErmArrayFact)place->details[2]));
    default:
        return access_property(model, place, NO_VALUE);
    }
}

Value erm_get(Model *model, const Place *place)
{
    Value value = borrow(model, place);
    return place->type == PLACE_TEXT || value_kind(value) == VALUE_STRING
               ? erm_as_text(value)
               : integer_value(value_integer(value));
}

static bool refuse(Model *model, const char *message)
{
    vm_fail(model->vm, erm_fault_codes[ERM_FAULT_ARRAY], "%s", message);
    return false;
}

/* Setting a fact of an array that does not exist makes one of numbers. */
static bool set_array_fact(Model *model, const Place *place, int32_t value)
{
    ErmArrayFact fact = (ErmArrayFact)place->details[2];
    if (value < (fact == ERM_ARRAY_STORAGE ? -1 : 0) || (fact != ERM_ARRAY_COUNT && value > 1))
        return refuse(model, "an array has a size from 0, the type 0 or 1, and a storage from -1 to 1");
    ErmArray *array = erm_find_array(model, place->details[1]);
    if (!array || (fact == ERM_ARRAY_TYPE && array->is_text != value))
        array = erm_create_array(model, place->details[1], fact == ERM_ARRAY_TYPE && value, 0);
    if (fact == ERM_ARRAY_COUNT)
        erm_resize_array(model, array, (uint32_t)value);
    else if (fact == ERM_ARRAY_STORAGE)
        array->storage = (int8_t)value;
    return true;
}

static bool set_array_item(Model *model, const Place *place, Value value)
{
    const ErmArray *array = erm_find_array(model, place->details[1]);
    if (!array || (uint32_t)place->details[2] >= erm_items(model, array)->count)
        return refuse(model, "the array has no such item; set its size first");
    if (array->is_text != (place->type == PLACE_TEXT))
        return refuse(model, "the array holds values of the other type");
    table_set(model->heap, erm_items(model, array), (uint32_t)place->details[2], value_retain(value));
    return true;
}

bool erm_set(Model *model, const Place *place, Value value)
{
    switch ((OtherPlace)place->details[0]) {
    case OTHER_EVENT_CELL:
        erm_cells(model, ERM_STORE_STATE)[place->details[1]] = model->vm->cells[place->index] =
            value_integer(value);
        return true;
    case OTHER_Z:
        erm_store_text(model, &model->vm->slots[place->index], erm_as_text(value));
        return true;
    case OTHER_NAMED:
        if (place->type == PLACE_TEXT)
            value_replace(model->heap, &named_at(model, place)->text, erm_as_text(value));
        else
            named_at(model, place)->integer = value_integer(value);
        return true;
    case OTHER_CURRENT_W:
        *current_w(model, place) = value_integer(value);
        return true;
    case OTHER_ARRAY_ITEM:
        return set_array_item(model, place, value);
    case OTHER_ARRAY_FACT:
        return set_array_fact(model, place, value_integer(value));
    default:
        access_property(model, place, value);
        return true;
    }
}

typedef struct Listing {
    Model *model;
    NameVisitor visit;
    void *context;
    NameKind kind;
    Buffer name;
} Listing;

static void flush(Listing *listing)
{
    listing->visit(listing->context, listing->kind, buffer_slice(&listing->name));
    listing->name.count = 0;
}

static void offer(Listing *listing, const char *format, ...) PRINTF_LIKE(2, 3);

static void offer(Listing *listing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(listing->model->heap, &listing->name, format, arguments);
    va_end(arguments);
    flush(listing);
}

static void offer_enclosed(Listing *listing, const char *before, Slice bytes, const char *after)
{
    buffer_append(listing->model->heap, &listing->name, slice_of(before));
    text_show(listing->model->heap, &listing->name, bytes, listing->model->prepared->encoding);
    offer(listing, "%s", after);
}

static bool is_set(Value value)
{
    return value_integer(value) || value_units(value).length;
}

static void list_store(Listing *listing)
{
    Model *model = listing->model;
    for (const Numbered *family = numbered; family != numbered + COUNT_OF(numbered); family++)
        for (uint32_t i = 0; i < erm_stores[family->store].count; i++)
            if (family->type == PLACE_TEXT ? is_set(erm_slots(model, family->store)[i])
                                           : erm_cells(model, family->store)[i] != 0)
                offer(listing, "%s%u", family->prefix, i + 1);
    for (uint32_t i = 0; i < ERM_QUICK_COUNT; i++)
        if (erm_cells(model, ERM_STORE_QUICK)[i])
            offer(listing, "%c", 'f' + i);
    for (uint32_t i = 0;
         erm_state(model)->data->first[ERM_STORE_W] != ERM_NOWHERE && i < erm_stores[ERM_STORE_W].count; i++)
        if (erm_cells(model, ERM_STORE_W)[i])
            offer(listing, "w%u[%u]", i % ERM_W_COUNT + 1, i / ERM_W_COUNT);
    for (uint32_t i = 0; i < erm_stores[ERM_STORE_TIMERS].count; i++)
        if (erm_cells(model, ERM_STORE_TIMERS)[i])
            offer(listing, "TM%u:S[%u]", i / ERM_TIMER_FIELDS + 1, i % ERM_TIMER_FIELDS + 1);
    for (size_t i = 0; i < COUNT_OF(state_names); i++)
        if (erm_cells(model, ERM_STORE_STATE)[state_names[i].cell])
            offer(listing, "%s", state_names[i].name);
}

/* A function's id is left out: it belongs to the scripts, and changes with them. */
static void list_named(Listing *listing)
{
    Model *model = listing->model;
    const ErmState *state = erm_state(model);
    VECTOR_EACH (const MapEntry, entry, &state->data->named.entries) {
        const ErmNamed *named = entry->pointer;
        int32_t value = named->cell == ERM_NOWHERE ? 0 : model->vm->cells[named->cell];
        if (value && value != named->integer)
            offer_enclosed(listing, "i^", entry->key, "^");
        if (named->slot != ERM_NOWHERE && is_set(model->vm->slots[named->slot]))
            offer_enclosed(listing, "s^", entry->key, "^");
    }
    for (uint32_t i = 0; i < state->named.entries.count; i++) {
        MapEntry entry = state->named.entries.items[i];
        const ErmNamed *named = entry.pointer;
        const MapEntry *first = map_find(&state->data->named, entry.key);
        if (named->cell == ERM_NOWHERE && named->integer &&
            (!first || ((const ErmNamed *)first->pointer)->integer != named->integer))
            offer_enclosed(listing, "i^", entry.key, "^");
        if (is_set(named->text))
            offer_enclosed(listing, "s^", entry.key, "^");
    }
}

static void list_arrays(Listing *listing)
{
    Model *model = listing->model;
    VECTOR_EACH (const ErmArray, array, &erm_state(model)->arrays) {
        if (!array->table)
            continue;
        for (ErmArrayFact fact = ERM_ARRAY_TYPE; fact <= ERM_ARRAY_STORAGE; fact++)
            if (array_fact(model, array, fact))
                offer(listing, "SN:M%d%s", array->id, array_facts[fact]);
        offer(listing, "SN:M%d", array->id);
        for (uint32_t i = 0; i < erm_items(model, array)->count; i++)
            if (is_set(erm_items(model, array)->items[i]))
                offer(listing, "SN:M%d/%u", array->id, i);
    }
}

static void list_properties(Listing *listing)
{
    Model *model = listing->model;
    VECTOR_EACH (const MapEntry, entry, &erm_state(model)->properties.entries) {
        ErmProperty property;
        if (!erm_property_from_key(model, entry->key, &property))
            continue;
        erm_spell_property(model, &property, &listing->name);
        erm_release_property(model, &property);
        offer(listing, "%s", value_kind((Value)entry->number) == VALUE_STRING ? "$" : "");
    }
}

void erm_list(Model *model, NameKind kind, NameVisitor visit, void *context)
{
    Listing listing = {model, visit, context, kind, .name = {0}};
    if (kind == NAME_VARIABLE) {
        list_store(&listing);
        list_named(&listing);
        list_arrays(&listing);
        list_properties(&listing);
    }
    const IrModule *module = model->prepared->codes.items[0]->module;
    for (uint32_t i = 0; kind == NAME_ROUTINE && i < module->functions.count; i++)
        if (module->functions.items[i]->routine)
            visit(context, kind, module->functions.items[i]->name);
    VECTOR_FREE(model->heap, &listing.name);
}

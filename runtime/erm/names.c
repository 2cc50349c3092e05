/* Variables by the names that a user gives them. */
#include "runtime/erm/names.h"

#include "ir/base/text.h"

#include <stdlib.h>

typedef enum OtherPlace {
    OTHER_EVENT_CELL, /* v998..v1000, flags 999 and 1000: a new value must also be what events start with */
    OTHER_Z,
    OTHER_NAMED,
    OTHER_CURRENT_W,
    OTHER_ARRAY_ITEM,
    OTHER_ARRAY_FACT,
    OTHER_PROPERTY
} OtherPlace;

const ErmNumbered erm_numbered[ERM_NUMBERED] = {
    {"v", ERM_STORE_V, PLACE_INTEGER}, {"flag", ERM_STORE_FLAGS, PLACE_FLAG},
    {"x", ERM_STORE_X, PLACE_INTEGER}, {"y-", ERM_STORE_GLOBAL_Y, PLACE_INTEGER},
    {"y", ERM_STORE_Y, PLACE_INTEGER}, {"e-", ERM_STORE_GLOBAL_E, PLACE_FLOAT},
    {"e", ERM_STORE_E, PLACE_FLOAT},   {"z-", ERM_STORE_LOCAL_Z, PLACE_TEXT},
    {"z", ERM_STORE_Z, PLACE_TEXT},
};

const ErmStateName erm_state_names[ERM_STATE_NAMES] = {{"day", ERM_STATE_DAY},
                                                       {"day.played", ERM_STATE_DAY_PLAYED},
                                                       {"hero", ERM_STATE_HERO},
                                                       {"player", ERM_STATE_PLAYER}};

const char *const erm_array_facts[ERM_ARRAY_ADDRESS] = {"", ".type", ".storage"};

bool erm_append_encoded(Model *model, Buffer *output, Slice utf8)
{
    return text_convert(model->heap, output, utf8, NULL, model->prepared->encoding) == utf8.length;
}

/* The byte that a "\xNN" at the start of `text` stands for, or -1. Only a byte that may need it has such a
 * form, so that a name like C:\x64 means itself. */
static int escaped_byte(Slice text)
{
    char digits[3] = {0};
    if (text.length >= 4 && slice_starts_with(text, SLICE("\\x")))
        memcpy(digits, text.bytes + 2, 2);
    int byte = strspn(digits, "0123456789ABCDEF") == 2 ? (int)strtol(digits, NULL, 16) : 0;
    return byte >= 0x80 || byte == '\\' || byte == '^' ? byte : -1;
}

bool erm_read_name(Model *model, Buffer *output, Slice utf8)
{
    size_t start = 0;
    for (size_t at = 0; at < utf8.length; at++) {
        int byte = escaped_byte(slice_after(utf8, at));
        if (byte < 0)
            continue;
        if (!erm_append_encoded(model, output, (Slice){utf8.bytes + start, at - start}))
            return false;
        VECTOR_PUSH(model->heap, output, (char)byte);
        start = at + 4;
    }
    return erm_append_encoded(model, output, slice_after(utf8, start));
}

static bool is_plain(char byte)
{
    return (unsigned char)byte < 0x80 && byte != '\\' && byte != '^';
}

static bool reads_back(Model *model, Slice utf8, Slice bytes)
{
    Buffer again = {0};
    bool same = !slice_find(utf8, SLICE("^")) && erm_read_name(model, &again, utf8) &&
                slice_equal(buffer_slice(&again), bytes);
    VECTOR_FREE(model->heap, &again);
    return same;
}

void erm_spell_name(Model *model, Buffer *output, Slice bytes)
{
    size_t plain = 0;
    while (plain < bytes.length && is_plain(bytes.bytes[plain]))
        plain++;
    uint32_t start = output->count;
    if (plain == bytes.length) {
        buffer_append(model->heap, output, bytes);
        return;
    }
    text_show(model->heap, output, bytes, model->prepared->encoding);
    if (reads_back(model, slice_after(buffer_slice(output), start), bytes))
        return;
    output->count = start;
    for (size_t i = 0; i < bytes.length; i++)
        buffer_format(model->heap, output, is_plain(bytes.bytes[i]) ? "%c" : "\\x%02X",
                      (unsigned char)bytes.bytes[i]);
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
    for (size_t i = 0; i < COUNT_OF(erm_state_names); i++)
        if (slice_equal(name, slice_of(erm_state_names[i].name)))
            return in_store(model, ERM_STORE_STATE, erm_state_names[i].cell, PLACE_INTEGER, place);
    for (const ErmNumbered *family = erm_numbered; family != erm_numbered + COUNT_OF(erm_numbered);
         family++) {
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
    bool encoded = erm_read_name(model, &bytes, (Slice){name.bytes, name.length - 1});
    const ErmNamed *named = encoded ? erm_named(model, buffer_slice(&bytes), false) : NULL;
    place->key = string_from_bytes(model->heap, buffer_slice(&bytes));
    VECTOR_FREE(model->heap, &bytes);
    if (encoded && (!named || (is_text ? named->slot : named->cell) == ERM_NOWHERE))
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
    for (size_t fact = 0; fact < COUNT_OF(erm_array_facts); fact++)
        if (slice_equal(name, slice_of(erm_array_facts[fact])))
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
    vm_fail(model->vm, "unknown-name", "ERM has no variable '%.*s'; %s", SLICE_FORMAT(name),
            unused_w ? "no script uses w variables"
                     : "names look like v1, flag20, z5, w1[12], i^gold^, SN:M5/0, OW:R0/6 and HE5:F[2]");
    return false;
}

static ErmNamed *named_at(Model *model, const Place *place, bool create)
{
    Buffer name = {0};
    string_append_bytes(model->heap, &name, place->key);
    ErmNamed *named = erm_named(model, buffer_slice(&name), create);
    VECTOR_FREE(model->heap, &name);
    return named;
}

static Value borrow_named(Model *model, const Place *place)
{
    const ErmNamed *named = named_at(model, place, false);
    return !named ? NO_VALUE : place->type == PLACE_TEXT ? named->text : integer_value(named->integer);
}

static uint16_t small_letter(uint16_t unit)
{
    return (unsigned char)ascii_lower((char)unit);
}

/* A name that a script spells outright has its place in the store, so this one can only be computed. */
static bool is_computed(Model *model, const Place *place, Suggestion *nearest)
{
    VECTOR_EACH (const MapEntry, entry, &erm_state(model)->data->named.entries) {
        const ErmNamed *named = entry->pointer;
        if ((place->type == PLACE_TEXT ? named->slot : named->cell) != ERM_NOWHERE)
            suggestion_offer(nearest, entry->key);
    }
    const ErmNamed *named = named_at(model, place, false);
    bool is_other_half = named && (named->cell != ERM_NOWHERE || named->slot != ERM_NOWHERE);
    return (named && !is_other_half) || model_can_spell(model, value_units(place->key), small_letter);
}

/* The numbered variables exist in every game, and a property is doubted when it is read. */
bool erm_is_used(Model *model, Slice name, Suggestion *nearest)
{
    Place place;
    if (!erm_resolve(model, name, &place) || place.kind != PLACE_OTHER)
        return true;
    bool used = true;
    if (place.details[0] == OTHER_NAMED) {
        nearest->typed = (Slice){name.bytes + 2, name.length - 3};
        used = is_computed(model, &place, nearest);
    } else if (place.details[0] == OTHER_ARRAY_ITEM) {
        const ErmArray *array = erm_find_array(model, place.details[1]);
        used = array && (uint32_t)place.details[2] < erm_items(model, array)->count;
    }
    value_release(model->heap, place.key);
    return used;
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
    if (model->doubts && value != NO_VALUE)
        erm_track_property(model, &property, true);
    else if (model->doubts)
        erm_doubt_property(model, &property, place->type == PLACE_TEXT);
    if (value != NO_VALUE)
        erm_set_property(model, &property, value_retain(value));
    Value held = erm_get_property(model, &property);
    erm_release_property(model, &property);
    return held;
}

int32_t erm_array_fact(Model *model, const ErmArray *array, ErmArrayFact fact)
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
        return borrow_named(model, place);
    case OTHER_CURRENT_W:
        return integer_value(*current_w(model, place));
    case OTHER_ARRAY_ITEM:
        return array ? table_get(erm_items(model, array), place->details[2]) : NO_VALUE;
    case OTHER_ARRAY_FACT:
        return integer_value(erm_array_fact(model, array, (ErmArrayFact)place->details[2]));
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
            value_replace(model->heap, &named_at(model, place, true)->text, erm_as_text(value));
        else
            named_at(model, place, true)->integer = value_integer(value);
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

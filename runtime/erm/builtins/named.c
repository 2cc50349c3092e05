/* i^name^ and s^name^ by a computed name, and constants by name. */
#include "runtime/erm/builtins/builtins.h"

enum {
    FEW_NAMES = 1 << 14,
    MEMORY_FOR_EACH_OF_FEW = 1 << 14,
    FEWEST_TO_SWEEP = 64,
    LONGEST_INTEGER = 11,
    LONGEST_FREE_NAME = 128 /* spelling out a longer one costs fuel, so it is not remembered */
};

/* While there are few names, those that hold nothing are kept too, so that reading them again is quick. */
static bool are_few(const Model *model, uint32_t names)
{
    return names < FEW_NAMES && names < heap_limit(model->heap) / MEMORY_FOR_EACH_OF_FEW;
}

static bool is_forgettable(const ErmState *state, const MapEntry *entry)
{
    const ErmNamed *named = entry->pointer;
    return !named->integer && !value_units(named->text).length && !map_find(&state->data->named, entry->key);
}

static void forget_empty_names(Model *model)
{
    ErmState *state = erm_state(model);
    places_forget(model->heap, &model->vm->places);
    Map kept = {0};
    VECTOR_EACH (const MapEntry, entry, &state->named.entries) {
        ErmNamed *named = entry->pointer;
        if (is_forgettable(state, entry)) {
            value_release(model->heap, named->text);
            heap_free(model->heap, named, sizeof *named);
        } else {
            map_add(model->heap, &kept, entry->key, NULL)->pointer = named;
        }
    }
    map_free(model->heap, &state->named);
    state->named = kept;
}

/* Drops the names that hold nothing, if they are half of all. Looking only when the count is a power of two
 * keeps the cost for each name constant, and needs nothing that a snapshot would have to hold. */
static void sweep_names(Model *model)
{
    ErmState *state = erm_state(model);
    uint32_t count = state->named.entries.count;
    if (count < FEWEST_TO_SWEEP || count & (count - 1) || are_few(model, count / 2))
        return;
    uint32_t forgettable = 0;
    VECTOR_EACH (const MapEntry, entry, &state->named.entries)
        forgettable += is_forgettable(state, entry);
    if (forgettable >= count / 2)
        forget_empty_names(model);
}

/* `known` is the program's entry for the name, or NULL. */
static ErmNamed *add_named(Model *model, Slice key, const MapEntry *known)
{
    ErmNamed first = {.cell = ERM_NOWHERE, .slot = ERM_NOWHERE};
    ErmNamed *named = heap_copy(model->heap, known ? known->pointer : &first, sizeof first);
    map_add(model->heap, &erm_state(model)->named, key, NULL)->pointer = named;
    return named;
}

ErmNamed *erm_restore_named(Model *model, Slice key)
{
    const ErmState *state = erm_state(model);
    const MapEntry *entry = map_find(&state->named, key);
    return entry ? entry->pointer : add_named(model, key, map_find(&state->data->named, key));
}

static ErmNamed *find_lowered(Model *model, Slice key, bool create)
{
    ErmState *state = erm_state(model);
    const MapEntry *entry = map_find(&state->named, key);
    if (entry)
        return entry->pointer;
    entry = map_find(&state->data->named, key);
    if (!entry && !create)
        return NULL;
    if (!entry)
        sweep_names(model);
    return add_named(model, key, entry);
}

ErmNamed *erm_named(Model *model, Slice name, bool create)
{
    Buffer *key = &erm_state(model)->key;
    VECTOR_RESERVE(model->heap, key, name.length);
    for (size_t i = 0; i < name.length; i++)
        key->items[i] = ascii_lower(name.bytes[i]);
    return find_lowered(model, (Slice){key->items, name.length}, create);
}

static char *put_lowered(char *at, Units units)
{
    for (size_t i = 0; i < units.length; i++)
        *at++ = ascii_lower((char)units.units[i]);
    return at;
}

/* A number stands for its digits. */
static char *put_part(char *at, Value part)
{
    uint16_t digits[LONGEST_INTEGER];
    return put_lowered(at, value_kind(part) == VALUE_INTEGER
                               ? (Units){digits, units_from_integer(value_integer(part), digits)}
                               : value_units(part));
}

static ErmNamed *find_named(Model *model, Value name, bool create)
{
    Buffer *key = &erm_state(model)->key;
    VECTOR_RESERVE(model->heap, key, value_units(name).length + LONGEST_INTEGER);
    Slice lowered = slice_between(key->items, put_part(key->items, name));
    vm_charge(model->vm, 4 + lowered.length / 2);
    return find_lowered(model, lowered, create);
}

/* The first argument is a name in small letters with holes, and the other `count` fill those. `length` is
 * that of all their strings. */
static Slice spell_name(Model *model, const Value *arguments, uint32_t count, size_t length)
{
    Units pattern = value_units(arguments[0]);
    Buffer *key = &erm_state(model)->key;
    VECTOR_RESERVE(model->heap, key, length + (count + 1) * LONGEST_INTEGER);
    char *at = key->items;
    for (size_t i = 0, filled = 0; i < pattern.length; i++) {
        if (pattern.units[i] == IR_KEY_HOLE && filled < count)
            at = put_part(at, arguments[++filled]);
        else
            *at++ = (char)pattern.units[i];
    }
    return slice_between(key->items, at);
}

int32_t *erm_named_integer(Model *model, ErmNamed *named)
{
    return named->cell == ERM_NOWHERE ? &named->integer : &model->vm->cells[named->cell];
}

Value *erm_named_text(Model *model, ErmNamed *named)
{
    return named->slot == ERM_NOWHERE ? &named->text : &model->vm->slots[named->slot];
}

/* Modules of version 1 call these five with a name that they have joined. */

BUILTIN(erm_builtin_named_integer)
{
    ErmNamed *named = find_named(model, arguments[0], false);
    return integer_value(named ? *erm_named_integer(model, named) : 0);
}

BUILTIN(erm_builtin_named_text)
{
    ErmNamed *named = find_named(model, arguments[0], false);
    return erm_as_text(named ? *erm_named_text(model, named) : NO_VALUE);
}

BUILTIN(erm_builtin_set_named_integer)
{
    ErmNamed *named = find_named(model, arguments[0], value_integer(arguments[1]) != 0);
    if (named)
        *erm_named_integer(model, named) = value_integer(arguments[1]);
    return NO_VALUE;
}

BUILTIN(erm_builtin_set_named_text)
{
    ErmNamed *named = find_named(model, arguments[0], value_units(arguments[1]).length != 0);
    if (named)
        value_replace(model->heap, erm_named_text(model, named), erm_as_text(arguments[1]));
    return NO_VALUE;
}

static Value append_to(Model *model, Value *text, Value more)
{
    erm_charge_text(model, value_units(*text).length / 8 + value_units(more).length);
    string_append(model->heap, text, &more, 1);
    return NO_VALUE;
}

BUILTIN(erm_builtin_append_named_text)
{
    return append_to(model, erm_named_text(model, find_named(model, arguments[0], true)), arguments[1]);
}

/* A part as 48 bits that no other has, or 0: a number, a word of five bytes, or the address of a constant. */
static uint64_t part_key(Value part)
{
    Units letters = value_units(part);
    uint64_t key = letters.length;
    if (value_kind(part) == VALUE_INTEGER)
        return (uint64_t)(uint32_t)value_integer(part) << 2 | 1;
    if (letters.length > 5)
        return part & VALUE_COUNTED || part >> 49 ? 0 : part >> 3 << 2 | 2;
    for (size_t i = 0; i < letters.length; i++)
        key = key << 8 | (uint8_t)letters.units[i];
    return key << 2 | 3;
}

/* For one or two parts that are not all numbers. A lone word of up to 11 bytes is its own key. */
static bool words_key(Value pattern, const Value *parts, uint32_t count, PlaceKey *key)
{
    Units letters = value_units(parts[0]);
    uint64_t low = letters.length;
    uint32_t high = 0;
    if (count == 1 && letters.length < sizeof key->keys) {
        for (size_t i = 0; i < letters.length; i++) {
            high = high << 8 | (uint32_t)(low >> 56);
            low = low << 8 | (uint8_t)letters.units[i];
        }
    } else {
        uint64_t first = part_key(parts[0]);
        uint64_t second = count == 1 ? UINT64_MAX : part_key(parts[1]);
        if (!first || !second)
            return false;
        low = first | second << 48;
        high = (uint32_t)(second >> 16);
    }
    *key = (PlaceKey){pattern, {(int32_t)low, (int32_t)(low >> 32), (int32_t)high}};
    return value_kind(pattern) == VALUE_STRING;
}

/* The int32 or the Value that a pattern and its parts name. Unless it is `needed`, that may be NULL for one
 * that holds nothing. */
static inline void *filled_place(Model *model, const Value *arguments, uint32_t count, bool is_text,
                                 bool needed)
{
    Places *places = &model->vm->places;
    size_t length = 0;
    for (uint32_t i = 0; i <= count; i++)
        length += value_units(arguments[i]).length;
    PlaceKey key;
    bool by_numbers = place_key(arguments[0], arguments + 1, count, &key);
    bool has_key =
        length <= LONGEST_FREE_NAME &&
        (by_numbers || ((count == 1 || count == 2) && words_key(arguments[0], arguments + 1, count, &key)));
    key = place_key_apart(key, 2 * !by_numbers + is_text);
    void *place = has_key ? places_find(places, key) : NULL;
    if (place)
        return place;
    vm_charge(model->vm, length <= LONGEST_FREE_NAME ? 0 : length / 2);
    uint32_t names = erm_state(model)->named.entries.count;
    ErmNamed *named =
        find_lowered(model, spell_name(model, arguments, count, length), needed || are_few(model, names));
    if (!named)
        return NULL;
    place = is_text ? (void *)erm_named_text(model, named) : erm_named_integer(model, named);
    /* Many of a great many names are used only once. */
    if (has_key && (are_few(model, names) || names == erm_state(model)->named.entries.count))
        places_remember(model->heap, places, arguments[0], key, place);
    return place;
}

BUILTIN(erm_builtin_filled_integer)
{
    const PlacedInteger *place = filled_place(model, arguments, count - 1, false, false);
    return integer_value(place ? *place : 0);
}

BUILTIN(erm_builtin_set_filled_integer)
{
    int32_t value = value_integer(arguments[count - 1]);
    PlacedInteger *place = filled_place(model, arguments, count - 2, false, value != 0);
    if (place)
        *place = value;
    return NO_VALUE;
}

BUILTIN(erm_builtin_filled_text)
{
    const Value *place = filled_place(model, arguments, count - 1, true, false);
    return erm_as_text(place ? *place : NO_VALUE);
}

BUILTIN(erm_builtin_set_filled_text)
{
    Value *place =
        filled_place(model, arguments, count - 2, true, value_units(arguments[count - 1]).length != 0);
    if (place)
        value_replace(model->heap, place, erm_as_text(arguments[count - 1]));
    return NO_VALUE;
}

BUILTIN(erm_builtin_append_filled_text)
{
    return append_to(model, filled_place(model, arguments, count - 2, true, true), arguments[count - 1]);
}

static void clear_named(Model *model, ErmNamed *named)
{
    *erm_named_integer(model, named) = 0;
    value_replace(model->heap, erm_named_text(model, named), NO_VALUE);
}

BUILTIN(erm_builtin_delete_named)
{
    ErmState *state = erm_state(model);
    if (count) {
        ErmNamed *named = find_named(model, arguments[0], false);
        if (named)
            clear_named(model, named);
        return NO_VALUE;
    }
    VECTOR_EACH (const MapEntry, entry, &state->data->named.entries)
        find_lowered(model, entry->key, true);
    VECTOR_EACH (const MapEntry, entry, &state->named.entries)
        clear_named(model, entry->pointer);
    vm_charge(model->vm, 8 * (uint64_t)state->named.entries.count);
    if (state->named.entries.count - state->data->named.entries.count >= FEWEST_TO_SWEEP)
        forget_empty_names(model);
    return NO_VALUE;
}

static const MapEntry *find_constant(Model *model, Value name)
{
    ErmState *state = erm_state(model);
    state->key.count = 0;
    string_append_bytes(model->heap, &state->key, name);
    erm_charge_text(model, state->key.count);
    return map_find(&state->data->constants, buffer_slice(&state->key));
}

BUILTIN(erm_builtin_constant)
{
    const MapEntry *entry = find_constant(model, arguments[0]);
    return integer_value(entry ? (int32_t)entry->number : 0);
}

BUILTIN(erm_builtin_has_constant)
{
    return integer_value(find_constant(model, arguments[0]) != NULL);
}

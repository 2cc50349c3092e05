/* i^name^ and s^name^ by a computed name, and constants by name. */
#include "runtime/erm/builtins/builtins.h"

enum {
    FEWEST_TO_SWEEP = 64
};

static bool is_forgettable(const ErmState *state, const MapEntry *entry)
{
    const ErmNamed *named = entry->pointer;
    return !named->integer && !value_units(named->text).length && !map_find(&state->data->named, entry->key);
}

/* Drops the names that hold nothing, if they are half of all. Looking only when the count is a power of two
 * keeps the cost for each name constant, and needs nothing that a snapshot would have to hold. */
static void sweep_names(Model *model)
{
    ErmState *state = erm_state(model);
    uint32_t count = state->named.entries.count;
    if (count < FEWEST_TO_SWEEP || count & (count - 1))
        return;
    uint32_t forgettable = 0;
    VECTOR_EACH (const MapEntry, entry, &state->named.entries)
        forgettable += is_forgettable(state, entry);
    if (forgettable < count / 2)
        return;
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

/* A number names the variable of its digits. */
static ErmNamed *find_named(Model *model, Value name, bool create)
{
    uint16_t digits[11];
    Units units = value_units(name);
    if (value_kind(name) == VALUE_INTEGER)
        units = (Units){digits, units_from_integer(value_integer(name), digits)};
    vm_charge(model->vm, 4 + units.length / 2);
    Buffer *key = &erm_state(model)->key;
    VECTOR_RESERVE(model->heap, key, units.length);
    for (size_t i = 0; i < units.length; i++)
        key->items[i] = ascii_lower((char)units.units[i]);
    return find_lowered(model, (Slice){key->items, units.length}, create);
}

int32_t *erm_named_integer(Model *model, ErmNamed *named)
{
    return named->cell == ERM_NOWHERE ? &named->integer : &model->vm->cells[named->cell];
}

Value *erm_named_text(Model *model, ErmNamed *named)
{
    return named->slot == ERM_NOWHERE ? &named->text : &model->vm->slots[named->slot];
}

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

BUILTIN(erm_builtin_append_named_text)
{
    Value *text = erm_named_text(model, find_named(model, arguments[0], true));
    erm_charge_text(model, value_units(*text).length / 8 + value_units(arguments[1]).length);
    string_append(model->heap, text, &arguments[1], 1);
    return NO_VALUE;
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

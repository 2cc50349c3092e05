/* Errors, what an event puts aside and gives back, and z variables by index. */
#include "runtime/erm/builtins/builtins.h"

enum {
    OPTION_MUTE_ERRORS = 904,
    OPTION_HAD_ERROR = 905,
    REPORT_WORK = 20000 /* so that fuel soon ends a loop of errors that are gone on from */
};

Value erm_fail(Model *model, ErmFault fault, const char *format, ...)
{
    ErmProperty option = erm_keyed_property(ERM_COMMAND('U', 'N', 'P'), OPTION_MUTE_ERRORS, 0);
    if (value_integer(erm_get_property(model, &option))) {
        option.parts[0] = integer_value(OPTION_HAD_ERROR);
        erm_set_property(model, &option, integer_value(1));
        return NO_VALUE;
    }
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(model->heap, &message, format, arguments);
    va_end(arguments);
    vm_fail(model->vm, erm_fault_codes[fault], "%s", buffer_finish(model->heap, &message).bytes);
    VECTOR_FREE(model->heap, &message);
    vm_charge(model->vm, REPORT_WORK);
    model_recover(model);
    return NO_VALUE;
}

BUILTIN(erm_builtin_fault)
{
    uint32_t fault = (uint32_t)value_integer(arguments[0]);
    Value message = string_join(model->heap, arguments + 1, count - 1);
    erm_charge_text(model, value_units(message).length);
    erm_fail(model, fault < ERM_FAULT_COUNT ? (ErmFault)fault : ERM_FAULT_SYNTAX, "%s",
             model_show(model, message));
    value_release(model->heap, message);
    return NO_VALUE;
}

static const ErmStore local_numbers[] = {ERM_STORE_X, ERM_STORE_Y, ERM_STORE_E, ERM_STORE_QUICK};

static void save_numbers(Model *model, ErmStore store, bool clear)
{
    ErmState *state = erm_state(model);
    uint32_t count = erm_stores[store].count;
    VECTOR_RESERVE(model->heap, &state->saved_numbers, (size_t)state->saved_numbers.count + count);
    memcpy(state->saved_numbers.items + state->saved_numbers.count, erm_cells(model, store),
           count * sizeof(int32_t));
    state->saved_numbers.count += count;
    if (clear)
        memset(erm_cells(model, store), 0, count * sizeof(int32_t));
}

static void restore_numbers(Model *model, ErmStore store)
{
    ErmState *state = erm_state(model);
    uint32_t count = erm_stores[store].count;
    if (state->saved_numbers.count < count)
        return;
    state->saved_numbers.count -= count;
    memcpy(erm_cells(model, store), state->saved_numbers.items + state->saved_numbers.count,
           count * sizeof(int32_t));
}

void erm_enter(Model *model, uint32_t flags)
{
    ErmState *state = erm_state(model);
    VECTOR_PUSH(model->heap, &state->scopes, (ErmScope){flags, state->temporaries.count, state->owned.count});
    if (flags & ERM_ENTER_NUMBERS) {
        vm_charge(model->vm, 30);
        for (size_t i = 0; i < COUNT_OF(local_numbers); i++)
            save_numbers(model, local_numbers[i], true);
    }
    if (flags & ERM_ENTER_GLOBAL_Y)
        save_numbers(model, ERM_STORE_GLOBAL_Y, false);
    if (flags & ERM_ENTER_TEXTS) {
        VECTOR_RESERVE(model->heap, &state->saved_texts,
                       (size_t)state->saved_texts.count + ERM_LOCAL_Z_COUNT);
        Value *texts = erm_slots(model, ERM_STORE_LOCAL_Z);
        memcpy(state->saved_texts.items + state->saved_texts.count, texts, ERM_LOCAL_Z_COUNT * sizeof(Value));
        state->saved_texts.count += ERM_LOCAL_Z_COUNT;
        for (uint32_t i = 0; i < ERM_LOCAL_Z_COUNT; i++)
            texts[i] = flags & ERM_ENTER_INHERIT ? value_retain(texts[i]) : NO_VALUE;
    }
}

static inline void drop_temporaries(Model *model, uint32_t kept)
{
    ErmState *state = erm_state(model);
    while (state->temporaries.count > kept)
        value_release(model->heap, VECTOR_POP(&state->temporaries));
}

static void free_arrays(Model *model, uint32_t first, bool has_parent)
{
    ErmState *state = erm_state(model);
    if (first >= state->owned.count)
        return;
    uint32_t kept = first;
    for (uint32_t i = first; i < state->owned.count; i++) {
        ErmOwned owned = state->owned.items[i];
        if (owned.extended && has_parent)
            state->owned.items[kept++] = (ErmOwned){owned.id, false};
        else
            erm_delete_array(model, owned.id);
    }
    state->owned.count = kept;
}

static void leave(Model *model, bool has_parent)
{
    ErmState *state = erm_state(model);
    ErmScope scope = VECTOR_POP(&state->scopes);
    if (scope.flags & ERM_ENTER_TEXTS && state->saved_texts.count >= ERM_LOCAL_Z_COUNT) {
        Value *texts = erm_slots(model, ERM_STORE_LOCAL_Z);
        state->saved_texts.count -= ERM_LOCAL_Z_COUNT;
        for (uint32_t i = 0; i < ERM_LOCAL_Z_COUNT; i++)
            value_replace(model->heap, &texts[i], state->saved_texts.items[state->saved_texts.count + i]);
    }
    if (scope.flags & ERM_ENTER_GLOBAL_Y)
        restore_numbers(model, ERM_STORE_GLOBAL_Y);
    for (size_t i = COUNT_OF(local_numbers); scope.flags & ERM_ENTER_NUMBERS && i-- > 0;)
        restore_numbers(model, local_numbers[i]);
    drop_temporaries(model, scope.temporaries);
    free_arrays(model, scope.owned, has_parent);
}

void erm_rewind(Model *model, uint32_t depth)
{
    while (erm_state(model)->scopes.count > depth)
        leave(model, false);
}

BUILTIN(erm_builtin_enter)
{
    ErmState *state = erm_state(model);
    uint32_t flags = (uint32_t)value_integer(arguments[0]);
    if (flags || state->scopes.count == state->scopes.capacity)
        erm_enter(model, flags);
    else
        state->scopes.items[state->scopes.count++] =
            (ErmScope){0, state->temporaries.count, state->owned.count};
    return NO_VALUE;
}

BUILTIN(erm_builtin_leave)
{
    ErmState *state = erm_state(model);
    const ErmScope *scope = state->scopes.count ? &VECTOR_LAST(&state->scopes) : NULL;
    if (scope && !scope->flags && scope->owned == state->owned.count)
        drop_temporaries(model, VECTOR_POP(&state->scopes).temporaries);
    else if (scope)
        leave(model, true);
    return NO_VALUE;
}

BUILTIN(erm_builtin_clear_global_y)
{
    memset(erm_cells(model, ERM_STORE_GLOBAL_Y), 0, ERM_Y_COUNT * sizeof(int32_t));
    return NO_VALUE;
}

void erm_extend_array(Model *model, int32_t id)
{
    ErmState *state = erm_state(model);
    uint32_t first = state->scopes.count ? VECTOR_LAST(&state->scopes).owned : 0;
    for (uint32_t i = state->owned.count; i-- > first;) {
        vm_charge(model->vm, 1);
        if (state->owned.items[i].id == id) {
            state->owned.items[i].extended = true;
            return;
        }
    }
}

static __attribute__((noinline)) int32_t add_temporary_slowly(Model *model, Value text)
{
    ErmState *state = erm_state(model);
    if (state->temporaries.count >= (INT32_MAX - ERM_FIRST_TEMPORARY) / 2)
        heap_exhaust(model->heap);
    VECTOR_PUSH(model->heap, &state->temporaries, text);
    return ERM_FIRST_TEMPORARY + (int32_t)state->temporaries.count - 1;
}

int32_t erm_add_temporary(Model *model, Value text)
{
    ErmState *state = erm_state(model);
    if (UNLIKELY(state->temporaries.count == state->temporaries.capacity))
        return add_temporary_slowly(model, text);
    state->temporaries.items[state->temporaries.count] = text;
    return ERM_FIRST_TEMPORARY + (int32_t)state->temporaries.count++;
}

BUILTIN(erm_builtin_temporary)
{
    return integer_value(erm_add_temporary(model, erm_as_text(arguments[0])));
}

/* It makes one temporary whatever the index, so that the caller knows how many to drop. */
BUILTIN(erm_builtin_pass_text)
{
    int32_t index = value_integer(arguments[0]);
    Value copy =
        index > 0 ? empty_string_value() : erm_text_at_index(model, index, value_integer(arguments[1]));
    if (copy == NO_VALUE)
        return NO_VALUE;
    int32_t temporary = erm_add_temporary(model, copy);
    return integer_value(index > 0 ? index : temporary);
}

BUILTIN(erm_builtin_drop)
{
    uint32_t held = erm_state(model)->temporaries.count;
    uint32_t dropped = (uint32_t)value_integer(arguments[0]);
    drop_temporaries(model, dropped < held ? held - dropped : 0);
    return NO_VALUE;
}

Value *erm_text_slot(Model *model, int32_t index)
{
    if (index >= 1 && index <= ERM_Z_COUNT)
        return &erm_slots(model, ERM_STORE_Z)[index - 1];
    return index < 0 && index >= -ERM_LOCAL_Z_COUNT ? &erm_slots(model, ERM_STORE_LOCAL_Z)[-index - 1] : NULL;
}

static void cut_to_fit(Model *model, Value *slot)
{
    if (value_units(*slot).length > ERM_LONGEST_Z)
        value_replace(model->heap, slot, erm_substring(model, value_units(*slot), 0, ERM_LONGEST_Z));
}

void erm_store_text(Model *model, Value *slot, Value text)
{
    value_replace(model->heap, slot, text);
    cut_to_fit(model, slot);
}

static Value no_such_text(Model *model, int32_t index)
{
    if (index > 0)
        return erm_fail(model, ERM_FAULT_INDEX, "z%d cannot be changed; only z1..z1000 and z-1..z-10 can",
                        index);
    return erm_fail(model, ERM_FAULT_INDEX, "there is no z%d; there are z1..z1000 and z-1..z-10", index);
}

/* An event that keeps no local strings in the store has none that it has set. */
static __attribute__((noinline)) Value lasting_text_at(Model *model, int32_t index, bool has_locals)
{
    ErmState *state = erm_state(model);
    if (index <= ERM_Z_COUNT) {
        const Value *slot = erm_text_slot(model, index);
        return slot ? erm_as_text(index > 0 || has_locals ? *slot : NO_VALUE) : no_such_text(model, index);
    }
    const MapEntry *row = map_find(&state->data->rows, MAP_KEY(index));
    return row ? erm_interpolate(model, *(const Slice *)row->pointer)
               : string_from_bytes(model->heap, SLICE("STRING NOT FOUND"));
}

Value erm_text_at_index(Model *model, int32_t index, bool has_locals)
{
    const ErmState *state = erm_state(model);
    uint32_t temporary = (uint32_t)index - ERM_FIRST_TEMPORARY;
    return temporary < state->temporaries.count ? erm_as_text(state->temporaries.items[temporary])
                                                : lasting_text_at(model, index, has_locals);
}

BUILTIN(erm_builtin_text_at)
{
    return erm_text_at_index(model, value_integer(arguments[0]), value_integer(arguments[1]));
}

BUILTIN(erm_builtin_set_text_at)
{
    Value *slot = erm_text_slot(model, value_integer(arguments[0]));
    if (!slot)
        return no_such_text(model, value_integer(arguments[0]));
    erm_store_text(model, slot, erm_as_text(arguments[1]));
    return ERM_DONE;
}

BUILTIN(erm_builtin_append_text_at)
{
    Value *slot = erm_text_slot(model, value_integer(arguments[0]));
    if (!slot)
        return no_such_text(model, value_integer(arguments[0]));
    erm_charge_text(model, value_units(arguments[1]).length + ERM_LONGEST_Z / 8);
    string_append(model->heap, slot, &arguments[1], 1);
    cut_to_fit(model, slot);
    return ERM_DONE;
}

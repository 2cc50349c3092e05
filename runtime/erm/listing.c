/* Lists the variables that hold something, and empties them all. */
#include "runtime/erm/builtins/builtins.h"
#include "runtime/erm/names.h"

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
    erm_spell_name(listing->model, &listing->name, bytes);
    offer(listing, "%s", after);
}

static bool is_set(Value value)
{
    return value_integer(value) || value_units(value).length;
}

static void list_store(Listing *listing)
{
    Model *model = listing->model;
    for (const ErmNumbered *family = erm_numbered; family != erm_numbered + COUNT_OF(erm_numbered); family++)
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
    for (size_t i = 0; i < COUNT_OF(erm_state_names); i++)
        if (erm_cells(model, ERM_STORE_STATE)[erm_state_names[i].cell])
            offer(listing, "%s", erm_state_names[i].name);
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
            if (erm_array_fact(model, array, fact))
                offer(listing, "SN:M%d%s", array->id, erm_array_facts[fact]);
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

static void clear_store(Model *model, ErmStore store)
{
    const ErmStoreInfo *info = &erm_stores[store];
    if (erm_state(model)->data->first[store] == ERM_NOWHERE)
        return;
    for (uint32_t i = 0; info->kind == IR_VARIABLE_SLOTS && i < info->count; i++)
        value_replace(model->heap, &erm_slots(model, store)[i], NO_VALUE);
    if (info->kind == IR_VARIABLE_CELLS)
        memset(erm_cells(model, store), 0, info->count * sizeof(int32_t));
}

void erm_clear(Model *model)
{
    ErmState *state = erm_state(model);
    for (ErmStore store = 0; store < ERM_STORE_COUNT; store++)
        if (store != ERM_STORE_STATE)
            clear_store(model, store);
    for (size_t i = 0; i < COUNT_OF(erm_state_names); i++)
        erm_cells(model, ERM_STORE_STATE)[erm_state_names[i].cell] = 0;
    erm_builtin_array_delete(model, NULL, 0);
    erm_builtin_delete_named(model, NULL, 0);
    VECTOR_EACH (const MapEntry, entry, &state->data->names.entries)
        *erm_named_integer(model, erm_named(model, entry->key, true)) = (int32_t)entry->number;
    erm_clear_properties(model);
}

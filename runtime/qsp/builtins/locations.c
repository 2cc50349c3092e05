/* Locations by name, and GOTO. */
#include "runtime/qsp/model/model.h"

typedef struct Found {
    const QspWorld *world;
    const QspEntry *entry;
} Found;

const char *qsp_read_world(Heap *heap, Slice section, const Code *code, QspWorld *world)
{
    Reader reader = {.data = section};
    *world = (QspWorld){.code = code, .wide_blanks = read_byte(&reader)};
    world->folder = read_slice(&reader);
    world->modules = read_slice(&reader);
    world->root = read_below(&reader, code->routine_count);
    for (uint32_t count = read_count(&reader); count && !reader.failed; count--) {
        QspEntry entry = {.name = read_units(&reader, heap)};
        entry.function = read_below(&reader, code->routine_count);
        entry.description = read_below(&reader, (uint64_t)code->routine_count + 1);
        size_t start = reader.offset;
        qsp_read_direct_entry(&reader);
        entry.direct_entry = (Slice){section.bytes + start, reader.offset - start};
        Units key = qsp_fold(heap, entry.name);
        map_add(heap, &world->names, qsp_key(key), NULL)->number = world->locations.count;
        qsp_free_folded(heap, key);
        VECTOR_PUSH(heap, &world->locations, entry);
    }
    return reader.failed || !world->locations.count ? "its list of QSP locations is damaged" : NULL;
}

const QspWorld *qsp_current_game(const Model *model)
{
    const QspState *state = qsp_state(model);
    return state->opened ? &state->opened->world : state->program->worlds.items;
}

/* The worlds in the order in which they are searched, then NULL. */
static const QspWorld *world_at(const QspState *state, uint32_t index)
{
    uint32_t own = state->opened ? 1 : state->program->worlds.count;
    if (index < own)
        return state->opened ? &state->opened->world : &state->program->worlds.items[index];
    return index - own < state->included.count ? &state->included.items[index - own]->world : NULL;
}

/* It charges nothing. */
static const QspEntry *entry_in(Model *model, const QspWorld *world, Units name)
{
    QspState *state = qsp_state(model);
    name = qsp_trim_for(name, state->legacy);
    uint16_t *key = string_reuse(model->heap, &state->scratch, name.length)->room;
    const MapEntry *entry =
        map_find(&world->names, qsp_key(qsp_between(key, qsp_fold_key(key, name, false))));
    return entry && name.length ? &world->locations.items[entry->number] : NULL;
}

static void charge_for_world(Model *model, Units name)
{
    vm_charge(model->vm, 16 + name.length);
}

static Found find_location(Model *model, Units name)
{
    const QspWorld *world;
    for (uint32_t i = 0; (world = world_at(qsp_state(model), i)); i++) {
        charge_for_world(model, name);
        const QspEntry *entry = entry_in(model, world, name);
        if (entry)
            return (Found){world, entry};
    }
    return (Found){0};
}

enum {
    KNOWN_LOCATIONS = 512,
    LONGEST_KNOWN_NAME = 64
};

/* A world never changes and stays loaded, so what is known of it stays true. `found` may have no entry. */
struct QspKnownLocation {
    Value name;
    Found found;
    int32_t quickest; /* as that built-in gives it, or 0 until it has */
};

static QspKnownLocation *place_of(const QspState *state, Value name, uint32_t world)
{
    return &state->known_locations[(key_hash(name) + world) % KNOWN_LOCATIONS];
}

/* The same for a name that is likely to come again. */
static Found find_known_location(Model *model, Value name)
{
    QspState *state = qsp_state(model);
    Units spelling = value_units(name);
    if (!spelling.length || spelling.length > LONGEST_KNOWN_NAME)
        return find_location(model, spelling);
    if (!state->known_locations)
        state->known_locations = HEAP_ARRAY(model->heap, QspKnownLocation, KNOWN_LOCATIONS);
    const QspWorld *world;
    for (uint32_t i = 0; (world = world_at(state, i)); i++) {
        QspKnownLocation *known = place_of(state, name, i);
        charge_for_world(model, spelling);
        if (UNLIKELY(known->found.world != world || !keys_equal(known->name, name))) {
            known->found = (Found){world, entry_in(model, world, spelling)};
            known->quickest = 0;
            value_replace(model->heap, &known->name, value_retain(name));
        }
        if (known->found.entry)
            return known->found;
    }
    return (Found){0};
}

void qsp_visit_locations(Model *model, void (*visit)(void *context, Units name), void *context)
{
    const QspWorld *world;
    for (uint32_t i = 0; (world = world_at(qsp_state(model), i)); i++)
        VECTOR_EACH (const QspEntry, entry, &world->locations)
            if (find_location(model, entry->name).entry == entry)
                visit(context, entry->name);
}

typedef struct NearName {
    Heap *heap;
    Suggestion suggestion;
} NearName;

static void offer_name(void *context, Units name)
{
    NearName *near = context;
    suggestion_offer(&near->suggestion, qsp_to_utf8(near->heap, name));
}

static Found require_location(Model *model, Units name)
{
    Found found = find_location(model, name);
    if (found.entry)
        return found;
    NearName near = {.heap = heap_create_child(model->heap)};
    near.suggestion.typed = qsp_to_utf8(near.heap, name);
    qsp_visit_locations(model, offer_name, &near);
    vm_fail(model->vm, "qsp-unknown-location", "there is no location '%.*s'%s",
            SLICE_FORMAT(near.suggestion.typed), suggestion_text(near.heap, &near.suggestion));
    heap_destroy(near.heap);
    return found;
}

static int32_t function_of(Found found)
{
    return found.entry ? (int32_t)found.world->code->routines[found.entry->function]->number : 0;
}

/* NULL unless it is sound. */
static const Slice *direct_entry_of(Model *model, Found found)
{
    const Code *code = found.world->code;
    const IrPart *part = vm_open_part(model->vm, code->routines[found.entry->function]);
    const Slice *bytes = part ? &part->data : &found.entry->direct_entry;
    Reader reader = {.data = *bytes};
    QspDirectEntry entry = qsp_read_direct_entry(&reader);
    if (reader.failed || entry.function - 1 >= code->routine_count ||
        entry.parameters.length > QSP_MOST_PARAMETERS)
        return NULL;
    vm_open_part(model->vm, code->routines[entry.function - 1]);
    return bytes;
}

Callee qsp_callee(Model *model, Units name)
{
    Found found = find_location(model, name);
    bool is_of_game = found.world == qsp_state(model)->program->worlds.items;
    return (Callee){.entry = is_of_game ? direct_entry_of(model, found) : NULL, .id = function_of(found)};
}

int32_t qsp_location_function(Model *model, Units name)
{
    return function_of(find_location(model, name));
}

BUILTIN(qsp_do_location)
{
    Found found = find_known_location(model, arguments[0]);
    return integer_value(
        function_of(found.entry ? found : require_location(model, value_units(arguments[0]))));
}

static int32_t quickest_of(Model *model, Found found)
{
    const Code *code = found.world->code;
    const IrPart *part = vm_open_part(model->vm, code->routines[found.entry->function]);
    Reader reader = {.data = part ? part->data : SLICE("")};
    qsp_read_direct_entry(&reader);
    uint32_t quick = read_unsigned32(&reader) - 1;
    return reader.failed || quick >= code->routine_count ? -function_of(found)
                                                         : (int32_t)code->routines[quick]->number;
}

static __attribute__((noinline)) Value find_quickest(Model *model, Value name)
{
    Found found = find_known_location(model, name);
    if (!found.entry)
        return integer_value(function_of(require_location(model, value_units(name))));
    const QspState *state = qsp_state(model);
    uint32_t world = 0;
    while (world_at(state, world) != found.world)
        world++;
    QspKnownLocation *known = state->known_locations ? place_of(state, name, world) : NULL;
    if (!known || known->found.entry != found.entry)
        return integer_value(quickest_of(model, found));
    if (!known->quickest)
        known->quickest = quickest_of(model, found);
    return integer_value(known->quickest);
}

/* The number of the location's quick function; or if it has none, that of its general one, negated. */
BUILTIN(qsp_do_quickest)
{
    const QspState *state = qsp_state(model);
    const String *name = value_string(arguments[0]);
    const QspKnownLocation *known =
        state->known_locations ? &state->known_locations[name->hash % KNOWN_LOCATIONS] : NULL;
    if (UNLIKELY(!known || known->name != arguments[0] || !known->quickest ||
                 known->found.world != qsp_current_game(model)))
        return find_quickest(model, arguments[0]);
    charge_for_world(model, value_units(arguments[0]));
    return integer_value(known->quickest);
}

/* A blank name ends a list of handlers. */
BUILTIN(qsp_do_handler)
{
    return qsp_is_blank_text(model, arguments[0]) ? integer_value(0)
                                                  : qsp_do_location(model, arguments, count);
}

BUILTIN(qsp_do_loc)
{
    return integer_value(find_known_location(model, arguments[0]).entry != NULL);
}

BUILTIN(qsp_do_desc)
{
    Found found = require_location(model, value_units(arguments[0]));
    uint32_t description = found.entry ? found.entry->description : 0;
    return integer_value(description ? (int32_t)found.world->code->routines[description - 1]->number : 0);
}

/* Stands for a location whose code is past the limit. */
BUILTIN(qsp_do_refuse_nesting)
{
    Heap *scratch = heap_create_child(model->heap);
    vm_fail(model->vm, "limit-nesting", "%s", qsp_to_utf8(scratch, value_units(arguments[0])).bytes);
    heap_destroy(scratch);
    return NO_VALUE;
}

BUILTIN(qsp_do_curloc)
{
    return value_retain(qsp_value_as(qsp_state(model)->location, QSP_TEXT));
}

bool qsp_head_for(Model *model, Units name, const Value *arguments, uint32_t count, bool clears_window)
{
    QspState *state = qsp_state(model);
    Found found = require_location(model, name);
    Value tuple = found.entry ? qsp_make_tuple(model, arguments, count) : NO_VALUE;
    if (tuple == NO_VALUE)
        return false;
    value_replace(model->heap, &state->destination_arguments, tuple);
    value_replace(model->heap, &state->destination_name, string_from_units(model->heap, found.entry->name));
    state->destination = function_of(found);
    state->clears_window = clears_window;
    return true;
}

Value qsp_go(Model *model, Units name, const Value *arguments, uint32_t count, bool clears_window)
{
    QspState *state = qsp_state(model);
    vm_charge(model->vm, 40);
    uint32_t depth = task_call_depth(model->vm->task);
    state->chain_depth += depth > QSP_BASE_FRAMES ? depth - QSP_BASE_FRAMES : 0;
    /* Only 5.9 has the limit. 5.7 goes on until its stack is full, so here it has fuel alone. */
    if (state->chain_depth >= QSP_DEEPEST_CALL && !state->legacy)
        return vm_fail(model->vm, "limit-call-depth",
                       "GOTO has led on through %d locations with no pause, which is the engine's limit",
                       QSP_DEEPEST_CALL);
    if (!qsp_head_for(model, name, arguments, count, clears_window))
        return NO_VALUE;
    return vm_unwind(model->vm);
}

BUILTIN(qsp_do_goto)
{
    return qsp_go(model, value_units(arguments[0]), arguments + 1, count - 1, true);
}

BUILTIN(qsp_do_xgoto)
{
    return qsp_go(model, value_units(arguments[0]), arguments + 1, count - 1, false);
}

BUILTIN(qsp_do_arrival_arguments)
{
    return value_retain(qsp_state(model)->destination_arguments);
}

/* Enters the location that GOTO was heading for, and gives its function; or gives 0. */
BUILTIN(qsp_do_arrive)
{
    QspState *state = qsp_state(model);
    int32_t function = state->destination;
    if (!function)
        return integer_value(0);
    state->arrivals++;
    state->destination = 0;
    value_replace(model->heap, &state->location, value_retain(state->destination_name));
    qsp_set_arguments(model, state->destination_arguments);
    value_replace(model->heap, &state->destination_arguments, NO_VALUE);
    qsp_clear_actions(model);
    if (state->clears_window)
        qsp_do_clear_main(model, NULL, 0);
    return integer_value(function);
}

/* The headless game: each value of a command is a property, named by the receiver, its selectors, the letter,
 * the leading parameters that are keys, and its position after them. */
#include "runtime/erm/model/model.h"

#include "ir/code/arithmetic.h"

enum {
    WOG_VERSION = 400,
    ERA_VERSION = 3929,
    INTEGER_PART = 0,
    TEXT_PART = 1,
    KEY_HEAD = 6,
    RECENT_PROPERTIES = 4096
};

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

static int32_t state_cell(const Model *model, ErmStateCell cell)
{
    return erm_cells(model, ERM_STORE_STATE)[cell];
}

ErmProperty erm_keyed_property(uint32_t code, int32_t key, uint32_t position)
{
    return (ErmProperty){code, 0, 1, {integer_value(key)}, position};
}

/* -1 is the current hero or player. */
static inline int32_t first_part(const Model *model, const ErmProperty *property)
{
    int32_t part = property->selector_count + property->key_count ? value_integer(property->parts[0]) : 0;
    if (part != -1)
        return part;
    if (property->code >> 8 == ERM_COMMAND(0, 'O', 'W'))
        return state_cell(model, ERM_STATE_PLAYER);
    if (property->code >> 8 == ERM_COMMAND(0, 'H', 'E') && property->selector_count == 1)
        return state_cell(model, ERM_STATE_HERO);
    return part;
}

static uint32_t selectors_in_key(const ErmProperty *property)
{
    bool current_town = property->code >> 8 == ERM_COMMAND(0, 'C', 'A') && property->selector_count == 3 &&
                        value_integer(property->parts[0]) == -1;
    return current_town ? 1 : property->selector_count;
}

static void put_word(char *bytes, uint8_t tag, uint32_t word)
{
    const char spelt[] = {(char)tag, (char)word, (char)(word >> 8), (char)(word >> 16), (char)(word >> 24)};
    memcpy(bytes, spelt, sizeof spelt);
}

Slice erm_property_key(Model *model, const ErmProperty *property)
{
    Buffer *key = &erm_state(model)->key;
    uint32_t parts = property->selector_count + property->key_count;
    uint32_t selectors = selectors_in_key(property);
    VECTOR_RESERVE(model->heap, key, KEY_HEAD);
    put_word(key->items, (uint8_t)selectors, property->code | property->key_count << 24);
    key->items[KEY_HEAD - 1] = (char)property->position;
    key->count = KEY_HEAD;
    for (uint32_t i = 0; i < parts; i++) {
        if (i >= selectors && i < property->selector_count)
            continue;
        Value part = property->parts[i];
        bool is_text = value_kind(part) != VALUE_INTEGER;
        uint32_t word = is_text ? (uint32_t)value_units(part).length
                                : (uint32_t)(i ? value_integer(part) : first_part(model, property));
        VECTOR_RESERVE(model->heap, key, key->count + 5);
        put_word(key->items + key->count, is_text ? TEXT_PART : INTEGER_PART, word);
        key->count += 5;
        if (is_text)
            string_append_bytes(model->heap, key, part);
    }
    return buffer_slice(key);
}

bool erm_property_from_key(Model *model, Slice key, ErmProperty *property)
{
    Reader reader = {.data = key};
    uint32_t selectors = read_byte(&reader);
    uint32_t head = read_word32(&reader);
    *property = (ErmProperty){.code = head & 0xFFFFFF, .position = read_byte(&reader)};
    uint32_t parts = selectors + (head >> 24);
    if (!reader_require(&reader, selectors <= ERM_MOST_SELECTORS && parts <= COUNT_OF(property->parts)))
        return false;
    property->selector_count = selectors;
    property->key_count = head >> 24;
    for (uint32_t i = 0; i < parts; i++) {
        bool is_text = read_byte(&reader) == TEXT_PART;
        uint32_t word = read_word32(&reader);
        property->parts[i] = is_text ? string_from_bytes(model->heap, read_bytes(&reader, word))
                                     : integer_value((int32_t)word);
    }
    return true;
}

void erm_release_property(Model *model, ErmProperty *property)
{
    for (uint32_t i = 0; i < property->selector_count + property->key_count; i++)
        value_release(model->heap, property->parts[i]);
    property->selector_count = property->key_count = 0;
}

/* What the model knows with no world to tell it. */
static Value default_of(const Model *model, const ErmProperty *property)
{
    const ErmState *state = erm_state(model);
    int32_t first = first_part(model, property);
    bool absent = state->players && ((uint32_t)first >= ERM_PLAYER_COUNT || !(state->players >> first & 1));
    switch (property->code) {
    case ERM_COMMAND('O', 'W', 'C'):
        return integer_value(property->position ? state->local_player : state_cell(model, ERM_STATE_PLAYER));
    case ERM_COMMAND('O', 'W', 'I'):
        return state->players || first == 0 ? integer_value(absent) : NO_VALUE;
    case ERM_COMMAND('O', 'W', 'G'):
        return integer_value(first == state->local_player);
    case ERM_COMMAND('H', 'E', 'N'):
        return property->selector_count == 1 ? integer_value(first) : NO_VALUE;
    case ERM_COMMAND('H', 'E', 'O'):
        return state->players ? integer_value(-1) : NO_VALUE;
    case ERM_COMMAND('U', 'N', 'V'):
        return property->position < 2 ? integer_value(property->position ? ERA_VERSION : WOG_VERSION)
                                      : NO_VALUE;
    default:
        return NO_VALUE;
    }
}

static MapEntry *search(Model *model, const ErmProperty *property)
{
    return map_find(&erm_state(model)->properties, erm_property_key(model, property));
}

static __attribute__((noinline)) void search_again(Model *model, const ErmProperty *property,
                                                   ErmRecent *recent)
{
    const Map *properties = &erm_state(model)->properties;
    const MapEntry *entry = search(model, property);
    recent->entry = entry ? map_index(properties, entry) : ERM_NOWHERE;
    recent->counted = properties->entries.count;
}

static uint64_t pair_of(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

/* Scripts ask for the same few thousand properties over and over, and spelling out a key is most of the work.
 */
static inline MapEntry *find_property(Model *model, const ErmProperty *property)
{
    ErmState *state = erm_state(model);
    uint32_t count = property->selector_count + property->key_count;
    if (UNLIKELY(!state->recent) && ++state->searches == RECENT_PROPERTIES / 16)
        state->recent = HEAP_ARRAY(model->heap, ErmRecent, RECENT_PROPERTIES);
#define PART(number) ((number) < count ? property->parts[number] : integer_value(0))
    if (UNLIKELY(!state->recent || count > 5 ||
                 value_kind(PART(0) & PART(1) & PART(2) & PART(3) & PART(4)) != VALUE_INTEGER))
        return search(model, property);
    /* A letter takes 7 bits and a position 5, which leaves room for the two counts. */
    uint32_t head = (property->code & 0x7F) | (property->code >> 1 & 0x3F80) |
                    (property->code >> 2 & 0x1FC000) | property->position << 21 |
                    property->selector_count << 26 | property->key_count << 29;
    uint64_t first = pair_of(head, (uint32_t)first_part(model, property));
    uint64_t second = pair_of((uint32_t)value_integer(PART(1)), (uint32_t)value_integer(PART(2)));
    uint64_t third = pair_of((uint32_t)value_integer(PART(3)), (uint32_t)value_integer(PART(4)));
#undef PART
    uint64_t hash = (first + (second + third * GOLDEN_RATIO) * GOLDEN_RATIO) * GOLDEN_RATIO;
    ErmRecent *recent = &state->recent[hash / (UINT64_MAX / RECENT_PROPERTIES + 1)];
    if (UNLIKELY((recent->key[0] ^ first) | (recent->key[1] ^ second) | (recent->key[2] ^ third) || !head ||
                 (recent->entry == ERM_NOWHERE && recent->counted != state->properties.entries.count))) {
        *recent = (ErmRecent){.key = {first, second, third}};
        search_again(model, property, recent);
    }
    return recent->entry == ERM_NOWHERE ? NULL : &state->properties.entries.items[recent->entry];
}

Value erm_get_property(Model *model, const ErmProperty *property)
{
    const MapEntry *entry = find_property(model, property);
    return entry ? (Value)entry->number : default_of(model, property);
}

void erm_set_property(Model *model, const ErmProperty *property, Value value)
{
    MapEntry *entry = find_property(model, property);
    Map *properties = &erm_state(model)->properties;
    if (entry ? value_kind((Value)entry->number) == VALUE_INTEGER && value_kind(value) != VALUE_INTEGER
              : properties->entries.count == properties->entries.capacity)
        places_forget(model->heap, &model->vm->places);
    if (!entry)
        entry = map_add(model->heap, properties, erm_property_key(model, property), NULL);
    value_release(model->heap, (Value)entry->number);
    entry->number = (int64_t)value;
}

PlacedInteger *erm_integer_property(Model *model, const ErmProperty *property)
{
    MapEntry *entry = find_property(model, property);
    return entry && value_kind((Value)entry->number) == VALUE_INTEGER ? integer_place((Value *)&entry->number)
                                                                      : NULL;
}

void erm_clear_properties(Model *model)
{
    ErmState *state = erm_state(model);
    places_forget(model->heap, &model->vm->places);
    VECTOR_EACH (const MapEntry, entry, &state->properties.entries)
        value_release(model->heap, (Value)entry->number);
    map_free(model->heap, &state->properties);
    state->properties = (Map){0};
    map_free(model->heap, &state->unfounded);
    if (state->recent)
        memset(state->recent, 0, RECENT_PROPERTIES * sizeof(ErmRecent));
}

/* A bare 'd'. */
static bool changes_nothing(const ErmGameCall *call, uint32_t index)
{
    return call->modes[index] == ERM_ADD && value_integer(call->values[index]) == 0;
}

/* Sets `invented` where a value had to be made up. */
static inline bool apply_parameter(Model *model, const ErmGameCall *call, uint32_t index,
                                   const ErmProperty *property, bool *invented)
{
    ErmMode mode = call->modes[index];
    Value given = call->values[index];
    if (UNLIKELY(model->doubts) && mode == ERM_GET)
        erm_doubt_property(model, property, value_kind(given) != VALUE_INTEGER);
    else if (UNLIKELY(model->doubts))
        erm_track_property(model, property, mode == ERM_SET);
    if (mode == ERM_SET) {
        erm_set_property(model, property, value_kind(given) == VALUE_INTEGER ? given : erm_as_text(given));
        return true;
    }
    MapEntry *entry = find_property(model, property);
    Value held = entry ? (Value)entry->number : default_of(model, property);
    *invented |= held == NO_VALUE;
    int32_t number = value_integer(held);
    if (mode == ERM_GET)
        erm_answer(model, call, index, value_retain(held));
    else if (mode == ERM_APPEND)
        erm_set_property(model, property, string_join(model->heap, (const Value[]){held, given}, 2));
    else if (!erm_modified(model, mode, value_integer(given), &number))
        return false;
    else if (entry && value_kind(held) == VALUE_INTEGER)
        entry->number = (int64_t)integer_value(number);
    else
        erm_set_property(model, property, integer_value(number));
    return true;
}

/* OW:H player/v lists the heroes whose HE:O is that player; a third parameter asks for the count or for one.
 */
static ErmOutcome list_heroes(Model *model, const ErmGameCall *call)
{
    ErmProperty owner = erm_keyed_property(call->code, erm_argument(call, 0), 0);
    Value player = integer_value(first_part(model, &owner));
    int32_t first = erm_argument(call, 1);
    int32_t wanted = erm_argument(call, 2);
    if (call->count < 2 || first < 1 || first > ERM_V_COUNT) {
        erm_fail(model, ERM_FAULT_INDEX, "OW:H takes a player, then the index of a v variable");
        return ERM_FAILED;
    }
    if (model->doubts && !erm_state(model)->players)
        model_doubt(model, DOUBT_INVENTED, "OW:H", "erm: {players: [{player: 0, human: true, heroes: []}]}");
    int32_t *output = erm_cells(model, ERM_STORE_V) + first - 1;
    int32_t found = 0;
    for (int32_t hero = 0; hero < ERM_HERO_COUNT; hero++) {
        owner = (ErmProperty){ERM_COMMAND('H', 'E', 'O'), 1, .parts = {integer_value(hero)}};
        if (erm_get_property(model, &owner) != player)
            continue;
        found++;
        if (call->count == 2 && first + found <= ERM_V_COUNT)
            output[found] = hero;
        else if (found == wanted)
            *output = hero;
    }
    if (wanted == 0)
        *output = found;
    vm_charge(model->vm, 10 * ERM_HERO_COUNT);
    return ERM_HANDLED;
}

/* The square of object `number` is the property UN:U type/subtype/number. */
static bool object_square(Model *model, const ErmGameCall *call, int32_t number, Value square[3])
{
    ErmProperty object = {call->code, 0, 3,
                          .parts = {call->values[0], call->values[1], integer_value(number)}};
    for (; object.position < 3; object.position++)
        square[object.position] = integer_value(value_integer(erm_get_property(model, &object)));
    object.position = 0;
    vm_charge(model->vm, 40);
    return erm_get_property(model, &object) != NO_VALUE;
}

/* UN:U type/subtype/number/x/y/level, where -1 is the object after that square and -2 the one before it. */
static ErmOutcome find_object(Model *model, const ErmGameCall *call)
{
    int32_t number = erm_argument(call, 2);
    Value square[3];
    if (number < 0) {
        int32_t at = 1;
        while (object_square(model, call, at, square) && memcmp(square, call->values + 3, sizeof square) != 0)
            at++;
        number = number != -1 ? at - 1 : erm_argument(call, 3) < 0 ? 1 : at + 1;
    }
    bool found = object_square(model, call, number, square);
    /* A world that gives the count of these objects has said that there are no more. */
    if (!found && model->doubts)
        erm_doubt_property(
            model, &(ErmProperty){call->code, 0, 2, .parts = {call->values[0], call->values[1]}}, false);
    for (uint32_t i = 0; i < (found ? 3 : 1); i++)
        erm_answer(model, call, 3 + i, found ? square[i] : integer_value(-1));
    return ERM_HANDLED;
}

/* CA:B1 and CA:B6 build what CA:B3 asks about, and CA:B2 pulls it down. */
static ErmOutcome change_building(Model *model, const ErmGameCall *call)
{
    int32_t action = erm_argument(call, 0);
    if (action != 1 && action != 2 && action != 6)
        return ERM_DECLINED;
    ErmProperty built = {call->code, call->selector_count, .key_count = 2};
    memcpy(built.parts, call->selectors, (call->selector_count + 2) * sizeof(Value));
    built.parts[call->selector_count] = integer_value(3);
    erm_set_property(model, &built, integer_value(action != 2));
    return ERM_HANDLED;
}

/* The short forms of two specialities, HE:X6 and HE:X7, skip some of the seven values. */
static uint32_t position_of(const ErmGameCall *call, uint32_t parameter)
{
    if (call->code != ERM_COMMAND('H', 'E', 'X') || call->count >= 7 || call->modes[0] != ERM_SET)
        return parameter;
    if (erm_argument(call, 0) == 6)
        return parameter >= 2 ? parameter + 3 : parameter;
    return erm_argument(call, 0) == 7 && parameter ? parameter + 1 : parameter;
}

/* The property is named by the address or the function, and stands for the last parameter. No script makes
 * one: a write to memory that the world does not give is left undone. */
static ErmOutcome reach_machine(Model *model, const ErmGameCall *call)
{
    ErmProperty property = {call->code, 0, 1, .parts = {call->values[0]}};
    uint32_t last = call->count - 1;
    bool invented = false;
    if (call->code == ERM_COMMAND('U', 'N', 'C') && call->count == 4)
        property.parts[0] = integer_value(wrapping_add(erm_argument(call, 0), erm_argument(call, 1)));
    if (erm_get_property(model, &property) != NO_VALUE)
        return changes_nothing(call, last) || apply_parameter(model, call, last, &property, &invented)
                   ? ERM_HANDLED
                   : ERM_FAILED;
    if (model->doubts && call->modes[last] == ERM_GET)
        erm_doubt_property(model, &property, false);
    return ERM_DECLINED;
}

ErmOutcome erm_property_command(Model *model, const ErmGameCall *call)
{
    if (erm_reaches_machine(call->code) && call->count >= 2)
        return reach_machine(model, call);
    if (call->code == ERM_COMMAND('O', 'W', 'H'))
        return list_heroes(model, call);
    if (call->code == ERM_COMMAND('U', 'N', 'U') && call->count >= 6)
        return find_object(model, call);
    if (call->code == ERM_COMMAND('C', 'A', 'B') && call->count == 2)
        return change_building(model, call);
    ErmProperty property; /* clearing all its parts would take as long as the rest */
    property.code = call->code;
    property.selector_count = call->selector_count;
    property.key_count = call->traits & ERM_TRAIT_KEYS;
    if (call->traits & ERM_TRAIT_ACTION || property.key_count >= call->count ||
        property.key_count > ERM_MOST_KEYS)
        return ERM_DECLINED;
    uint64_t cost = 8;
    for (uint32_t i = 0; i < call->selector_count + property.key_count; i++) {
        property.parts[i] = call->selectors[i];
        cost += value_units(property.parts[i]).length / 4;
    }
    bool invented = false;
    for (uint32_t i = 0; i < property.key_count; i++)
        invented |= call->modes[i] == ERM_GET;
    if (invented)
        model_doubt(model, DOUBT_INVENTED, call->name, NULL);
    vm_charge(model->vm, cost * (call->count - property.key_count));
    for (uint32_t i = property.key_count; i < call->count; i++) {
        if (changes_nothing(call, i))
            continue;
        property.position = position_of(call, i - property.key_count);
        if (!apply_parameter(model, call, i, &property, &invented))
            return ERM_FAILED;
    }
    return invented ? ERM_DECLINED : ERM_HANDLED;
}

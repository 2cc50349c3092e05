/* Variables by address, for whatever the compiler could not turn into a cell or a slot. */
#include "runtime/wolf/model/model.h"

#include "ir/code/arithmetic.h"

#include <stdio.h>

enum {
    FRAME_COUNTER_LIMIT = 10000000
};

typedef enum SystemVariable {
    SYSTEM_FACE = 0,
    SYSTEM_FIRST_CHOICE = 7,
    SYSTEM_EVENT_RUNNING = 13,
    SYSTEM_CHOICE_SHOWN = 14,
    SYSTEM_CHOICE_CURSOR = 20,
    SYSTEM_FRAMES = 28,
    SYSTEM_SECONDS,
    SYSTEM_MILLISECONDS,
    SYSTEM_FRAME_RATE,
    SYSTEM_DRAWING_RATE,
    SYSTEM_HERO_MOVING = 35,
    SYSTEM_SCREEN_KIND = 84,
    SYSTEM_SCROLL_X = 104,
    SYSTEM_SCROLL_Y,
    SYSTEM_COMMANDS = 108,
    SYSTEM_SEED = 110,
    SYSTEM_WINDOW_ACTIVE,
    SYSTEM_BEHAVIOUR_VERSION = 114,
    SYSTEM_VERSION,
    SYSTEM_SCREEN_WIDTH,
    SYSTEM_SCREEN_HEIGHT,
    SYSTEM_TILE_SIZE,
    SYSTEM_SCREEN_SCALE,
    SYSTEM_RESET_CAUSE,
    SYSTEM_PAD_LAYOUT = 146,
    SYSTEM_DIRECTIONS = 155,
    SYSTEM_WHOLE_STEPS,
    SYSTEM_LAYERS = 160
} SystemVariable;

int32_t wolf_to_number(Value value)
{
    if (value_kind(value) != VALUE_STRING)
        return value_integer(value);
    Units text = value_units(value);
    bool negative = text.length && text.units[0] == '-';
    int64_t number = 0;
    /* Leading zeros could go on for ever; the engine's own buffer would not. */
    for (size_t i = negative;
         i < text.length && i < 64 && ascii_is_digit(text.units[i]) && number <= INT32_MAX; i++)
        number = number * 10 + (text.units[i] - '0');
    return wolf_within(negative ? -number : number, INT32_MIN, INT32_MAX);
}

Value wolf_to_text(Heap *heap, Value value)
{
    return value_kind(value) == VALUE_STRING ? value_retain(value) : string_join(heap, &value, 1);
}

static int64_t item_of(const StoreVariable *variable, int64_t item)
{
    return item >= 0 && item < variable->count ? variable->first + item : WOLF_NONE;
}

static int32_t owner_of(const WolfGame *game, WolfAddress address, int32_t event)
{
    if (address.region == WOLF_EVENT_CSELF)
        return wolf_event_with_id(game, address.owner);
    return address.region == WOLF_CSELF && (uint32_t)event < game->events.count ? event : WOLF_NONE;
}

int64_t wolf_cell_number_of(const WolfProgram *program, WolfScope scope, WolfAddress address)
{
    if (address.region == WOLF_VARIABLE)
        return item_of(&program->banks[address.owner], address.item);
    if (address.region == WOLF_SELF)
        return item_of(&program->selves, (int64_t)scope.caller + address.item);
    if (address.region == WOLF_EVENT_SELF) {
        int32_t index = scope.map ? wolf_map_event_with_id(scope.map, address.owner) : WOLF_NONE;
        return index == WOLF_NONE
                   ? WOLF_NONE
                   : item_of(&program->selves,
                             wolf_selves_of(scope.map, &scope.map->events.items[index]) + address.item);
    }
    int32_t event = owner_of(&program->game, address, scope.event);
    return event == WOLF_NONE || wolf_cself_is_text(address.item)
               ? WOLF_NONE
               : (int64_t)wolf_cself_number(program, event, address.item);
}

int32_t *wolf_cell_of(WolfState *state, WolfAddress address, int32_t event)
{
    int64_t cell =
        wolf_cell_number_of(state->program, (WolfScope){state->map, *wolf_caller(state), event}, address);
    return cell == WOLF_NONE ? NULL : &state->vm->cells[cell];
}

Value *wolf_slot_of(WolfState *state, WolfAddress address, int32_t event)
{
    const WolfProgram *program = state->program;
    if (address.region == WOLF_STRING && (uint32_t)address.item < program->strings.count)
        return &state->vm->slots[program->strings.first + (uint32_t)address.item];
    event = owner_of(state->game, address, event);
    if (event == WOLF_NONE || !wolf_cself_is_text(address.item))
        return NULL;
    return &state->vm
                ->slots[program->texts.first + (uint32_t)(event * WOLF_INPUTS + address.item - WOLF_INPUTS)];
}

static Table *others(const WolfState *state)
{
    return vm_table(state->vm, (int32_t)state->program->others.first);
}

static Value get_other(const WolfState *state, int32_t address)
{
    return table_get(others(state), table_find_key(others(state), integer_value(address)));
}

static int32_t screen_kind(const WolfSettings *settings)
{
    static const int32_t widths[] = {320, 640, 800};
    for (int32_t kind = 0; kind < (int32_t)COUNT_OF(widths); kind++)
        if (settings->screen_width == widths[kind] && settings->screen_height == widths[kind] / 4 * 3)
            return kind;
    return WOLF_NONE;
}

/* Those that the model works out, whatever was written to them. */
static bool read_only_value(WolfState *state, int32_t number, int32_t *value)
{
    const WolfSettings *settings = &state->game->settings;
    const Task *task = state->vm->task;
    switch (number) {
    case SYSTEM_EVENT_RUNNING:
        *value = state->main.task != NULL;
        return true;
    case SYSTEM_MILLISECONDS:
        *value = (int32_t)((uint32_t)state->clock.frame % (uint32_t)settings->frame_rate * 1000 /
                           (uint32_t)settings->frame_rate);
        return true;
    case SYSTEM_HERO_MOVING:
        *value = wolf_hero(state)->figure.moving > 0;
        return true;
    case SYSTEM_SCREEN_KIND:
        *value = screen_kind(settings);
        return true;
    case SYSTEM_SCROLL_X:
    case SYSTEM_SCROLL_Y:
        *value = number == SYSTEM_SCROLL_X ? wolf_scroll(state).right : wolf_scroll(state).down;
        return true;
    case SYSTEM_COMMANDS:
        *value =
            wolf_within((int64_t)state->clock.commands + (task ? (int64_t)(task->commands & INT32_MAX) : 0),
                        0, INT32_MAX);
        return true;
    default:
        return false;
    }
}

static void doubt_system_value(const WolfState *state, int32_t number, bool is_text)
{
    if (!state->model->doubts)
        return;
    char name[32];
    char world[64];
    snprintf(name, sizeof name, "Sys%s%d", is_text ? "S" : "", number);
    snprintf(world, sizeof world, "wolf: {system: {%s: %s}}", name, is_text ? "\"\"" : "0");
    model_doubt(state->model, DOUBT_INVENTED, name, world);
}

/* What a system variable holds until it is written. The two clocks are kept as offsets from this. */
static int32_t default_value(const WolfState *state, int32_t number)
{
    const WolfSettings *settings = &state->game->settings;
    switch (number) {
    case SYSTEM_FACE:
    case SYSTEM_FIRST_CHOICE:
    case SYSTEM_RESET_CAUSE:
        return 0;
    case SYSTEM_CHOICE_SHOWN:
    case SYSTEM_WINDOW_ACTIVE:
    case SYSTEM_PAD_LAYOUT:
        return 1;
    case SYSTEM_CHOICE_CURSOR:
        return WOLF_NONE;
    case SYSTEM_FRAMES:
        return state->clock.frame % FRAME_COUNTER_LIMIT;
    case SYSTEM_SECONDS:
        return state->clock.frame / settings->frame_rate;
    case SYSTEM_FRAME_RATE:
    case SYSTEM_DRAWING_RATE:
        return settings->frame_rate;
    case SYSTEM_BEHAVIOUR_VERSION:
    case SYSTEM_VERSION:
        return settings->version;
    case SYSTEM_SCREEN_WIDTH:
        return settings->screen_width;
    case SYSTEM_SCREEN_HEIGHT:
        return settings->screen_height;
    case SYSTEM_TILE_SIZE:
        return settings->tile_size;
    case SYSTEM_SCREEN_SCALE:
        return settings->screen_scale;
    case SYSTEM_DIRECTIONS:
        return settings->directions;
    case SYSTEM_WHOLE_STEPS:
        return settings->whole_steps;
    case SYSTEM_LAYERS:
        return 3;
    default:
        break;
    }
    /* The party's shadows; volumes and tempos; diagonal speeds. */
    static const struct {
        int32_t first, last, value;
    } runs[] = {{87, 91, WOLF_NONE}, {95, 98, 100}, {100, 102, 100}, {129, 130, 100}};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        if (number >= runs[i].first && number <= runs[i].last)
            return runs[i].value;
    doubt_system_value(state, number, false);
    return 0;
}

static bool is_clock(int32_t number)
{
    return number == SYSTEM_FRAMES || number == SYSTEM_SECONDS;
}

static int32_t get_system(WolfState *state, int32_t number)
{
    int32_t value;
    vm_charge(state->vm, 12);
    if (read_only_value(state, number, &value))
        return value;
    Value written = get_other(state, WOLF_AT_SYSTEM + number);
    if (written != NO_VALUE && !is_clock(number))
        return value_integer(written);
    return wrapping_add(default_value(state, number), value_integer(written));
}

static void warn_of_address(WolfState *state, int32_t address)
{
    if (state->vm->task)
        model_warn(state->model, "wolf-no-variable", "%d is not the address of a variable", address);
}

Value wolf_get(WolfState *state, int32_t number, int32_t event)
{
    WolfAddress address = wolf_address(number);
    const int32_t *cell = wolf_cell_of(state, address, event);
    if (cell)
        return integer_value(*cell);
    const Value *slot = wolf_slot_of(state, address, event);
    Value value;
    switch (address.region) {
    case WOLF_NOWHERE:
        warn_of_address(state, number);
        return integer_value(0);
    case WOLF_RANDOM:
        return integer_value(vm_random_between(state->vm, 0, address.item));
    case WOLF_SYSTEM_NUMBER:
        return integer_value(get_system(state, address.item));
    case WOLF_CHARACTER:
        return wolf_get_character(state, address.owner, address.item);
    case WOLF_CELL:
        value = wolf_read_cell(state, wolf_cell_at(address));
        break;
    default:
        value = slot ? *slot : get_other(state, number);
        if (value == NO_VALUE && address.region == WOLF_SYSTEM_STRING)
            doubt_system_value(state, address.item, true);
    }
    return value != NO_VALUE               ? value_retain(value)
           : wolf_address_is_text(address) ? empty_string_value()
                                           : integer_value(0);
}

int32_t wolf_get_number(WolfState *state, int32_t address, int32_t event)
{
    if (address < WOLF_AT_EVENT_SELF)
        return address;
    if (address >= WOLF_AT_SYSTEM && address < WOLF_AT_EVENT_STATE)
        return get_system(state, address - WOLF_AT_SYSTEM);
    Value value = wolf_get(state, address, event);
    int32_t number = wolf_to_number(value);
    value_release(state->vm->heap, value);
    return number;
}

static void set_other(WolfState *state, int32_t number, WolfAddress address, Value value)
{
    Heap *heap = state->vm->heap;
    value = wolf_address_is_text(address) ? wolf_to_text(heap, value) : integer_value(wolf_to_number(value));
    if (address.region == WOLF_SYSTEM_NUMBER && address.item == SYSTEM_SEED)
        vm_seed(state->vm, (uint32_t)value_integer(value));
    if (address.region == WOLF_SYSTEM_NUMBER && is_clock(address.item))
        value = integer_value(wrapping_subtract(value_integer(value), default_value(state, address.item)));
    table_set(heap, others(state), table_add_key(heap, others(state), integer_value(number)), value);
}

void wolf_set(WolfState *state, int32_t number, int32_t event, Value value)
{
    WolfAddress address = wolf_address(number);
    int32_t *cell = wolf_cell_of(state, address, event);
    Value *slot = cell ? NULL : wolf_slot_of(state, address, event);
    if (cell)
        *cell = wolf_to_number(value);
    else if (slot)
        value_replace(state->vm->heap, slot, wolf_to_text(state->vm->heap, value));
    else if (address.region == WOLF_CELL)
        wolf_write_cell(state, wolf_cell_at(address), value);
    else if (address.region == WOLF_CHARACTER)
        wolf_set_character(state, address.owner, address.item, value);
    else if (address.region == WOLF_NOWHERE || address.region == WOLF_RANDOM)
        warn_of_address(state, number);
    else
        set_other(state, number, address, value);
}

BUILTIN(wolf_get_builtin)
{
    return wolf_get(model->state, value_integer(arguments[0]), value_integer(arguments[1]));
}

BUILTIN(wolf_get_number_builtin)
{
    int32_t address = value_integer(arguments[0]);
    if (address >= WOLF_AT_EVENT_SELF)
        return integer_value(wolf_get_number(model->state, address, value_integer(arguments[1])));
    warn_of_address(model->state, address);
    return integer_value(0);
}

BUILTIN(wolf_set_builtin)
{
    wolf_set(model->state, value_integer(arguments[0]), value_integer(arguments[1]), arguments[2]);
    return NO_VALUE;
}

/* (address, event, text) */
BUILTIN(wolf_append_builtin)
{
    WolfState *state = model->state;
    int32_t address = value_integer(arguments[0]);
    int32_t event = value_integer(arguments[1]);
    Value *slot = wolf_slot_of(state, wolf_address(address), event);
    Value text = slot ? NO_VALUE : wolf_get(state, address, event);
    if (!slot)
        value_replace(model->heap, &text, wolf_to_text(model->heap, text));
    Value *place = slot ? slot : &text;
    Value before = *place;
    string_append(model->heap, place, &arguments[2], 1);
    vm_charge(model->vm, value_units(*place == before ? arguments[2] : *place).length / 16);
    if (!slot)
        wolf_set(state, address, event, text);
    value_release(model->heap, text);
    return NO_VALUE;
}

void wolf_clear(Model *model)
{
    WolfState *state = model->state;
    Vm *vm = state->vm;
    const Code *code = state->program->code;
    for (const StoreVariable *variable = code->variables; variable < code->variables + code->variable_count;
         variable++) {
        for (uint32_t i = 0; variable->kind == IR_VARIABLE_SLOTS && i < variable->count; i++)
            value_replace(vm->heap, &vm->slots[variable->first + i], NO_VALUE);
        if (variable->kind == IR_VARIABLE_CELLS)
            memset(vm->cells + variable->first, 0, variable->count * sizeof *vm->cells);
        vm_charge(vm, 1 + variable->count / 4);
    }
    wolf_delete_arrays(state);
    wolf_reset_databases(state);
    wolf_count_starting_rows(state);
}

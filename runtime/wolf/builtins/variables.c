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
    SYSTEM_BEHAVIOUR_VERSION = 114,
    SYSTEM_VERSION,
    SYSTEM_SCREEN_WIDTH,
    SYSTEM_SCREEN_HEIGHT,
    SYSTEM_TILE_SIZE,
    SYSTEM_SCREEN_SCALE,
    SYSTEM_RESET_CAUSE,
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

static int32_t *item_of(WolfState *state, const StoreVariable *variable, int64_t item)
{
    return item >= 0 && item < variable->count ? &state->vm->cells[variable->first + item] : NULL;
}

static int32_t owner_of(const WolfState *state, WolfAddress address, int32_t event)
{
    if (address.region == WOLF_EVENT_CSELF)
        return wolf_event_with_id(state->game, address.owner);
    return address.region == WOLF_CSELF && (uint32_t)event < state->game->events.count ? event : WOLF_NONE;
}

int32_t *wolf_cell_of(WolfState *state, WolfAddress address, int32_t event)
{
    const WolfProgram *program = state->program;
    if (address.region == WOLF_VARIABLE)
        return item_of(state, &program->banks[address.owner], address.item);
    if (address.region == WOLF_SELF)
        return item_of(state, &program->selves, (int64_t)*wolf_caller(state) + address.item);
    if (address.region == WOLF_EVENT_SELF) {
        int32_t index = state->map ? wolf_map_event_with_id(state->map, address.owner) : WOLF_NONE;
        return index == WOLF_NONE
                   ? NULL
                   : item_of(state, &program->selves,
                             wolf_selves_of(state->map, &state->map->events.items[index]) + address.item);
    }
    event = owner_of(state, address, event);
    return event == WOLF_NONE || wolf_cself_is_text(address.item)
               ? NULL
               : wolf_cself_cell(state, event, address.item);
}

Value *wolf_slot_of(WolfState *state, WolfAddress address, int32_t event)
{
    const WolfProgram *program = state->program;
    if (address.region == WOLF_STRING && (uint32_t)address.item < program->strings.count)
        return &state->vm->slots[program->strings.first + (uint32_t)address.item];
    event = owner_of(state, address, event);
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
    const struct {
        int32_t first, last, value;
    } defaults[] = {
        {SYSTEM_FACE, SYSTEM_FACE, 0},
        {SYSTEM_FIRST_CHOICE, SYSTEM_FIRST_CHOICE, 0},
        {SYSTEM_RESET_CAUSE, SYSTEM_RESET_CAUSE, 0},
        {SYSTEM_CHOICE_SHOWN, SYSTEM_CHOICE_SHOWN, 1},
        {SYSTEM_CHOICE_CURSOR, SYSTEM_CHOICE_CURSOR, WOLF_NONE},
        {SYSTEM_FRAMES, SYSTEM_FRAMES, state->clock.frame % FRAME_COUNTER_LIMIT},
        {SYSTEM_SECONDS, SYSTEM_SECONDS, state->clock.frame / settings->frame_rate},
        {SYSTEM_FRAME_RATE, SYSTEM_DRAWING_RATE, settings->frame_rate},
        {87, 91, WOLF_NONE}, /* the party's shadows */
        {95, 98, 100},       /* volumes and tempos */
        {100, 102, 100},
        {111, 111, 1}, /* the window is active */
        {SYSTEM_BEHAVIOUR_VERSION, SYSTEM_VERSION, settings->version},
        {SYSTEM_SCREEN_WIDTH, SYSTEM_SCREEN_WIDTH, settings->screen_width},
        {SYSTEM_SCREEN_HEIGHT, SYSTEM_SCREEN_HEIGHT, settings->screen_height},
        {SYSTEM_TILE_SIZE, SYSTEM_TILE_SIZE, settings->tile_size},
        {SYSTEM_SCREEN_SCALE, SYSTEM_SCREEN_SCALE, settings->screen_scale},
        {129, 130, 100}, /* diagonal speeds */
        {146, 146, 1},   /* the layout of a pad */
        {SYSTEM_DIRECTIONS, SYSTEM_DIRECTIONS, settings->directions},
        {SYSTEM_WHOLE_STEPS, SYSTEM_WHOLE_STEPS, settings->whole_steps},
        {SYSTEM_LAYERS, SYSTEM_LAYERS, 3},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (number >= defaults[i].first && number <= defaults[i].last)
            return defaults[i].value;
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

bool wolf_holds(WolfState *state, const WolfCondition *condition, int32_t event)
{
    int32_t a = wolf_get_number(state, condition->address, event);
    int32_t b = wolf_get_number(state, condition->value, event);
    const bool results[] = {a > b, a >= b, a == b, a <= b, a < b, a != b, (a & b) == b};
    return (uint32_t)condition->test < COUNT_OF(results) && results[condition->test];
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

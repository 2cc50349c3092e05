/* `get` and `set`, and the arithmetic that differs by engine. */
#include "ir/code/arithmetic.h"
#include "runtime/cob/builtins/builtins.h"

#include <math.h>
#include <stdio.h>

enum {
    ID_MASK = 0xFFFF,
    /* The extension multiplies an id by a 280-byte record in 32 bits, which loses its top three. */
    RECORD_MASK = (1 << 29) - 1,
    SPRING_INFINITY = 1000,
    TRIGONOMETRY_ONE = 1024,
    BUGGER_OFF = 19,
    MAX_SPEED = 75,
    PRINT = 81,
    DO_SEISMIC_PING = 92,
    PLAY_SOUND = 101,
    KILL_UNIT = 102
};

#define SPRING_PI 3.141592653589793F
#define TA_HEADINGS_A_RADIAN 10430.37835047

/* As the engines' processors convert. */
static int32_t truncate_real(double real)
{
    return real > -2147483649.0 && real < 2147483648.0 ? (int32_t)real : INT32_MIN;
}

static inline const CobRecord *live_record(const CobWorld *world, uint32_t id)
{
    const CobRecord *record = &world->records.items[id <= world->last_id ? world->slots[id].record : 0];
    return record->alive ? record : NULL;
}

static inline const CobRecord *own_record(const CobGame *game, const CobUnit *unit)
{
    return &game->world.records.items[game->world.slots[unit->id].record];
}

/* The unit that a base value's argument names. */
static inline const CobRecord *named_record(const CobGame *game, const CobUnit *unit, int32_t id)
{
    if (!game->spring)
        return live_record(&game->world, (uint32_t)id & ID_MASK);
    return id <= 0 ? own_record(game, unit) : live_record(&game->world, (uint32_t)id);
}

/* The slot that an extension's argument names. */
static inline const CobSlot *extension_slot(const CobWorld *world, const CobUnit *unit, int32_t argument)
{
    uint32_t id = (uint32_t)argument & ID_MASK;
    return id <= world->last_id && (!unit->type->profile.safe || live_record(world, id)) ? &world->slots[id]
                                                                                         : NULL;
}

static inline bool owner_is_in(uint32_t players, const CobSlot *slot)
{
    return slot && slot->owner < COB_PLAYERS && (players >> slot->owner & 1);
}

/* The extension's bound is one short, so the last id always reads 0. */
static inline int32_t percent_left_of(const CobWorld *world, const CobUnit *unit, int32_t argument)
{
    bool safe = unit->type->profile.safe;
    uint32_t id = (uint32_t)argument & (safe ? UINT32_MAX : RECORD_MASK);
    return id < world->last_id && (!safe || live_record(world, id)) ? world->slots[id].percent_left : 0;
}

static int32_t pack_position(const CobGame *game, const CobRecord *record)
{
    return record ? wrapping_add(record->x * COB_ONE, game->spring ? record->z & 0xFFFF : record->z) : 0;
}

static int32_t heading_of(const CobGame *game, int32_t x, int32_t z)
{
    if (game->spring)
        return truncate_real(32768 / SPRING_PI * atan2f((float)x, (float)z));
    return (int32_t)(lrint(atan2(x, z) * TA_HEADINGS_A_RADIAN) & 0xFFFF);
}

/* TA scales by the longer side, and rounds each step twice, to the x87's width and then to a double. Where
 * the true length is whole, that decides whether truncating loses one. */
static int32_t length_of(const CobGame *game, int32_t x, int32_t z)
{
    if (game->spring)
        return truncate_real(hypotf((float)x, (float)z));
    double longer = fmax(fabs((double)x), fabs((double)z)), shorter = fmin(fabs((double)x), fabs((double)z));
    long double ratio = longer > 0 ? (double)((long double)shorter / longer) : 0;
    double sum = (double)(1 + ratio * ratio);
    return (int32_t)(uint32_t)(double)((long double)(double)sqrtl(sum) * longer);
}

static int32_t read_packed(const CobGame *game, const CobUnit *unit, bool heading, int32_t packed)
{
    int32_t z = (int16_t)packed, x = (int16_t)((packed >> 16) + (z < 0 && !game->spring));
    int32_t facing = (int16_t)own_record(game, unit)->heading;
    if (!heading)
        return length_of(game, x * COB_ONE, z * COB_ONE);
    if (!game->spring)
        return (heading_of(game, x, z) - facing) & 0xFFFF;
    return truncate_real(32768 / SPRING_PI * atan2f((float)x, (float)z) + 32768 - (float)facing);
}

static int32_t calculate(CobReader reader, int32_t a, int32_t b)
{
    float angle = SPRING_PI / 32768 * (float)a;
    switch (reader) {
    case COB_READ_POW:
        return truncate_real(powf((float)a / COB_ONE, (float)b / COB_ONE) * COB_ONE);
    case COB_READ_SIN:
        return truncate_real(TRIGONOMETRY_ONE * sinf(angle));
    case COB_READ_COS:
        return truncate_real(TRIGONOMETRY_ONE * cosf(angle));
    case COB_READ_TAN:
        return truncate_real(TRIGONOMETRY_ONE * tanf(angle));
    default:
        return truncate_real(sqrtf((float)a));
    }
}

static const int32_t *find_given(const CobGame *game, const CobUnit *unit, int32_t index)
{
    const int32_t *own = cob_find_value(&unit->values, index);
    return own ? own : cob_find_value(&game->world.values, index);
}

static uint32_t find_unhandled(Model *model, const char *verb, const CobValue *value)
{
    char name[64];
    size_t length = strlen(value->name) + 1;
    memcpy(name, verb, 4);
    memcpy(name + 4, value->name, length);
    return model_find_unhandled(model, name);
}

/* These `get`s are called for what they do, and their result tells nothing of the game. */
static bool is_action(int32_t index)
{
    return index == PRINT || index == DO_SEISMIC_PING || index == PLAY_SOUND || index == KILL_UNIT;
}

static void doubt_value(Model *model, const CobValue *value)
{
    char name[64];
    char world[96];
    snprintf(name, sizeof name, "get.%s", value->name);
    snprintf(world, sizeof world, "get: {%s: %d}", value->name, value->headless);
    model_doubt(model, DOUBT_INVENTED, name, world);
}

/* A value that is kept, and not worked out. Only the real game knows some, and the run says so at its end. */
static int32_t read_kept(CobGame *game, const CobUnit *unit, CobReader reader, int32_t index)
{
    const int32_t *given = find_given(game, unit, index);
    const CobValue *value = cob_value(index);
    if (given || !value)
        return given ? *given : 0;
    if (reader == COB_READ_GAME && game->model->vm->task) {
        uint32_t *number = &game->unhandled_gets[index];
        *number = *number ? *number : find_unhandled(game->model, "get ", value);
        model_count_found(game->model, *number);
    }
    if (reader == COB_READ_GAME && game->model->doubts && !is_action(index))
        doubt_value(game->model, value);
    return value->headless;
}

static int32_t read_lua(CobGame *game, int32_t index)
{
    const Task *task = game->model->vm->task;
    const int32_t *values = task && task->routine->code->group == game->model->prepared->group
                                ? cob_thread_of(game, task)->lua
                                : NULL;
    uint32_t number = (uint32_t)index - COB_FIRST_LUA_INDEX;
    return values && number < COB_LUA_VALUES ? values[number] : 0;
}

static int32_t read_heading(const CobGame *game, const CobUnit *unit, int32_t index, int32_t id)
{
    const CobRecord *record = named_record(game, unit, id);
    const int32_t *set = record == own_record(game, unit) ? cob_find_value(&unit->values, index) : NULL;
    return record ? (int16_t)(set ? *set : record->heading) : -1;
}

/* With a constant `reader` this folds to one case. */
__attribute__((always_inline)) static inline int32_t
read_value(CobGame *game, const CobUnit *unit, CobReader reader, int32_t index, int32_t a, int32_t b)
{
    const CobWorld *world = &game->world;
    const CobRecord *record;
    const CobSlot *slot;
    switch (reader) {
    case COB_READ_KILLS:
        return wrapping_multiply(own_record(game, unit)->kills, 100);
    case COB_READ_MIN_ID:
        return 1;
    case COB_READ_MAX_ID:
        return (int32_t)world->last_id;
    case COB_READ_MY_ID:
        return unit->id;
    case COB_READ_OWNER_OF:
        slot = extension_slot(world, unit, a);
        return slot ? slot->owner : 0;
    case COB_READ_PERCENT_OF:
        return percent_left_of(world, unit, a);
    case COB_READ_ALLIED_WITH:
        return owner_is_in(unit->allies, extension_slot(world, unit, a));
    case COB_READ_IS_LOCAL:
        return owner_is_in(world->local_players, extension_slot(world, unit, a));
    case COB_READ_ZERO:
        return 0;
    case COB_READ_FLAG:
    case COB_READ_GAME:
        return read_kept(game, unit, reader, index);
    case COB_READ_HEALTH:
        record = game->spring ? named_record(game, unit, a) : own_record(game, unit);
        return record ? record->health : 0;
    case COB_READ_OWN_PERCENT:
        return world->slots[unit->id].percent_left;
    case COB_READ_UNIT_XZ:
        return pack_position(game, named_record(game, unit, a));
    case COB_READ_UNIT_Y:
        record = named_record(game, unit, a);
        return record ? record->y * COB_ONE : 0;
    case COB_READ_XZ_ATAN:
    case COB_READ_XZ_HYPOT:
        return read_packed(game, unit, reader == COB_READ_XZ_ATAN, a);
    case COB_READ_ATAN:
        return heading_of(game, a, b);
    case COB_READ_HYPOT:
        return length_of(game, a, b);
    case COB_READ_TEAM:
        /* Spring checks that the named unit exists, and then gives the caller's team. */
        return live_record(world, (uint32_t)a) ? world->slots[unit->id].owner : 0;
    case COB_READ_SPRING_PERCENT_OF:
        return live_record(world, (uint32_t)a) ? world->slots[a].percent_left : 0;
    case COB_READ_SPRING_ALLIED:
        return live_record(world, (uint32_t)a) && owner_is_in(unit->allies, &world->slots[a]);
    case COB_READ_HEADING:
        return read_heading(game, unit, index, a);
    case COB_READ_LUA:
        return read_lua(game, index);
    case COB_READ_FRAME:
        return (int32_t)game->tick;
    case COB_READ_MIN:
        return a < b ? a : b;
    case COB_READ_MAX:
        return a > b ? a : b;
    case COB_READ_ABS:
        return a < 0 ? wrapping_subtract(0, a) : a;
    default:
        return calculate(reader, a, b);
    }
}

static int32_t read_any(CobGame *game, const CobUnit *unit, int32_t index, int32_t a, int32_t b)
{
    CobReader reader = cob_reader_for(&unit->type->profile, game->spring, index);
    const int32_t *given = game->given_readers >> reader & 1 ? find_given(game, unit, index) : NULL;
    return given ? *given : read_value(game, unit, reader, index, a, b);
}

int32_t cob_read_value(CobGame *game, const CobUnit *unit, int32_t index)
{
    return read_any(game, unit, index, 0, 0);
}

BUILTIN(cob_builtin_get)
{
    if (model->has_host) {
        const Value zero = integer_value(0);
        Value all[] = {NO_VALUE,
                       arguments[0],
                       count > 1 ? arguments[1] : zero,
                       count > 2 ? arguments[2] : zero,
                       count > 3 ? arguments[3] : zero,
                       count > 4 ? arguments[4] : zero},
              answer;
        if (cob_host_takes(model, "get", all, COUNT_OF(all), &answer))
            return answer;
    }
    return integer_value(read_any(model->state, cob_running_unit(model), value_integer(arguments[0]),
                                  cob_argument(arguments, count, 1), cob_argument(arguments, count, 2)));
}

/* With a constant `reader`. A value that only the game knows has to be counted, unless it is given. */
__attribute__((always_inline)) static inline int64_t
read_at_once(Model *model, const Task *task, CobReader reader, int32_t index, int32_t a, int32_t b)
{
    CobGame *game = model->state;
    if (UNLIKELY(model->has_host || (game->given_readers >> reader & 1)))
        return SHORTCUT_DECLINED;
    const CobUnit *unit = cob_unit_of(game, task);
    if (reader != COB_READ_GAME)
        return (uint32_t)read_value(game, unit, reader, index, a, b);
    const int32_t *given = find_given(game, unit, index);
    return given ? (int64_t)(uint32_t)*given : SHORTCUT_DECLINED;
}

/* For a constant index. */
#define X(upper, lower) \
    SHORTCUT(cob_builtin_get_##lower) \
    { \
        return read_at_once(model, task, COB_READ_##upper, first, second, third); \
    } \
    BUILTIN(cob_builtin_get_##lower) \
    { \
        CobGame *game = model->state; \
        if (UNLIKELY(model->has_host || (game->given_readers >> COB_READ_##upper & 1))) \
            return cob_builtin_get(model, arguments, count); \
        return integer_value(read_value(game, cob_running_unit(model), COB_READ_##upper, \
                                        value_integer(arguments[0]), cob_argument(arguments, count, 1), \
                                        cob_argument(arguments, count, 2))); \
    }
COB_READERS(X)
#undef X

/* Whether the engine keeps what is set; if so, `value` becomes what it keeps. */
static bool keeps(const CobGame *game, const CobValue *known, int32_t index, int32_t *value)
{
    if (known->writer == COB_WRITE_NOTHING || (!game->spring && known->writer >= COB_WRITE_SPRING_VALUE))
        return false;
    if (known->writer == COB_WRITE_SPRING_VALUE)
        return *value >= 0 || (index > COB_LAST_BASE_INDEX && index != MAX_SPEED);
    *value = known->writer == COB_WRITE_LOW_BIT && !game->spring ? *value & 1 : *value != 0;
    return !game->spring || index != BUGGER_OFF;
}

BUILTIN(cob_builtin_set)
{
    CobGame *game = model->state;
    Value shown[] = {NO_VALUE, arguments[0], arguments[1]}, answer;
    if (cob_host_takes(model, "set", shown, COUNT_OF(shown), &answer))
        return NO_VALUE;
    CobUnit *unit = cob_running_unit(model);
    int32_t index = value_integer(arguments[0]), value = value_integer(arguments[1]);
    CobReader reader = cob_reader_for(&unit->type->profile, game->spring, index);
    const CobValue *known = reader > COB_READ_ZERO ? cob_value(index) : NULL;
    if (reader == COB_READ_LUA)
        cob_lua_values(game, cob_thread_of(game, model->vm->task))[index - COB_FIRST_LUA_INDEX] = value;
    else if (known && keeps(game, known, index, &value))
        cob_store_value(model->heap, &unit->values, index, value);
    else if (known && reader == COB_READ_GAME && index > COB_LAST_BASE_INDEX)
        model_count_found(model, find_unhandled(model, "set ", known));
    return NO_VALUE;
}

/* With the bounds the wrong way round there is nothing to draw from. */
SHORTCUT(cob_builtin_rand)
{
    return (uint32_t)(first < second ? vm_random_between(model->vm, first, second) : first);
}

BUILTIN(cob_builtin_rand)
{
    return integer_value((int32_t)cob_builtin_rand_shortcut(
        model, model->vm->task, value_integer(arguments[0]), value_integer(arguments[1]), 0));
}

/* Given the divisor, which is 0, or -1 under the lowest integer; and whether the remainder was wanted. */
BUILTIN(cob_builtin_bad_division)
{
    const CobGame *game = model->state;
    if (value_integer(arguments[0]) != 0)
        return vm_fail(model->vm, "cob-division",
                       "dividing -2147483648 by -1 overflows, which crashes the game");
    if (!game->spring)
        return vm_fail(model->vm, "cob-division", "division by zero, which crashes TA");
    int32_t result = value_integer(arguments[1]) ? 0 : SPRING_INFINITY;
    model_warn(model, "cob-division", "division by zero; Spring logs it and goes on with %d", result);
    return integer_value(result);
}

/* Commands about pieces, and effects. The host is offered each first. */
#include "runtime/cob/builtins/builtins.h"
#include "runtime/cob/model/motion.h"

static int32_t answer_at(Value answer, uint32_t index)
{
    const Tuple *tuple = value_tuple(answer);
    return tuple ? cob_argument(tuple->items, tuple->count, index) : cob_argument(&answer, 1, index);
}

bool cob_host_takes(Model *model, const char *name, Value *arguments, uint32_t count, Value *answer)
{
    *answer = NO_VALUE;
    arguments[0] = integer_value(cob_running_unit(model)->id);
    CommandReply reply =
        model->has_host ? model_command(model, name, arguments, count, answer) : COMMAND_DECLINED;
    if (reply == COMMAND_ANSWERED && UNLIKELY(value_kind(*answer) != VALUE_INTEGER))
        value_replace(model->heap, answer, integer_value(answer_at(*answer, 0)));
    return reply != COMMAND_DECLINED;
}

/* Only a module that no compiler made gets here. */
static bool refuse_piece(Model *model)
{
    vm_fail(model->vm, "cob-damaged", "this command names a piece that the unit does not have");
    return true;
}

static bool offer_channel(Model *model, const char *name, const Value *arguments, uint32_t count,
                          Value *answer)
{
    const CobGame *game = model->state;
    const CobUnit *unit = cob_running_unit(model);
    uint32_t channel = (uint32_t)value_integer(arguments[0]);
    if (channel >= unit->channel_count)
        return refuse_piece(model);
    uint32_t coordinate = unit->type->coordinates[channel];
    Value shown[5] = {NO_VALUE, unit->type->piece_names[coordinate / COB_COORDINATES],
                      game->program->axis_names[coordinate % COB_AXES]};
    for (uint32_t i = 1; i < count; i++)
        shown[2 + i] = arguments[i];
    return cob_host_takes(model, name, shown, 2 + count, answer);
}

/* The channel that a command's first argument names, or NULL where the model is to leave it alone. */
static inline CobChannel *channel_to_animate(Model *model, const CobUnit *unit, const char *name,
                                             const Value *arguments, uint32_t count)
{
    uint32_t channel = (uint32_t)value_integer(arguments[0]);
    if (UNLIKELY(model->has_host || channel >= unit->channel_count) &&
        offer_channel(model, name, arguments, count, &(Value){NO_VALUE}))
        return NULL;
    return &unit->channels[channel];
}

BUILTIN(cob_builtin_spin)
{
    CobUnit *unit = cob_running_unit(model);
    CobChannel *channel = channel_to_animate(model, unit, "spin", arguments, count);
    if (channel)
        cob_animator(model->state)
            ->spin(model->state, unit, channel, value_integer(arguments[1]), value_integer(arguments[2]));
    return NO_VALUE;
}

/* The rest are the animator's arguments after the channel, of `second` and `third`. */
#define MOTION_BUILTIN(function, method, name, ...) \
    BUILTIN(cob_builtin_##function) \
    { \
        CobUnit *unit = cob_running_unit(model); \
        CobChannel *channel = channel_to_animate(model, unit, name, arguments, count); \
        __attribute__((unused)) int32_t second = value_integer(arguments[1]), \
                                        third = cob_argument(arguments, count, 2); \
        if (channel) \
            cob_animator(model->state)->method(unit, channel, __VA_ARGS__); \
        return NO_VALUE; \
    } \
    SHORTCUT(cob_builtin_##function) \
    { \
        CobUnit *unit = cob_unit_of(model->state, task); \
        if (UNLIKELY(model->has_host || (uint32_t)first >= unit->channel_count)) \
            return SHORTCUT_DECLINED; \
        cob_animator(model->state)->method(unit, &unit->channels[first], __VA_ARGS__); \
        return 0; \
    }

MOTION_BUILTIN(move, move, "move", second, third)
MOTION_BUILTIN(turn, turn, "turn", second, third)
MOTION_BUILTIN(stop_spin, stop_spin, "stop-spin", second)
MOTION_BUILTIN(move_now, place, "move-now", second)
MOTION_BUILTIN(turn_now, place, "turn-now", second)

/* A host that animates answers whether the piece is still on its way, and is then asked again next tick. */
static Value wait_for_host(Model *model, Value still_moving)
{
    const CobGame *game = model->state;
    if (!value_integer(still_moving))
        return NO_VALUE;
    cob_block(model, COB_READY, game->tick + 1, 0);
    return model->vm->signal == SIGNAL_WAIT ? vm_retry(model->vm) : NO_VALUE;
}

static Value wait_for(Model *model, const char *name, const Value *arguments)
{
    CobGame *game = model->state;
    CobUnit *unit = cob_running_unit(model);
    uint32_t number = (uint32_t)value_integer(arguments[0]);
    Value answer = NO_VALUE;
    if ((model->has_host || number >= unit->channel_count) &&
        offer_channel(model, name, arguments, 1, &answer))
        return wait_for_host(model, answer);
    if (!game->spring)
        return cob_block(model, COB_AWAITING_PIECE, game->tick + 1, number);
    CobChannel *channel = &unit->channels[number];
    if (channel->kind == COB_UNLISTED || channel->kind == COB_SPINNING)
        return NO_VALUE;
    channel->awaited = true;
    return cob_block(model, COB_AWAITING_PIECE, COB_NEVER, number);
}

BUILTIN(cob_builtin_wait_for_move)
{
    return wait_for(model, "wait-for-move", arguments);
}

BUILTIN(cob_builtin_wait_for_turn)
{
    return wait_for(model, "wait-for-turn", arguments);
}

/* Whether a command whose first argument is a piece has been dealt with. */
static bool offer_piece(Model *model, const char *name, const Value *arguments, uint32_t count)
{
    const CobUnitType *type = cob_running_unit(model)->type;
    uint32_t piece = (uint32_t)value_integer(arguments[0]);
    if (piece >= type->piece_count)
        return refuse_piece(model);
    Value shown[] = {NO_VALUE, type->piece_names[piece], arguments[count - 1]}, answer;
    return model->has_host && cob_host_takes(model, name, shown, 1 + count, &answer);
}

static Value set_hidden(Model *model, const Value *arguments, bool hidden)
{
    if (!offer_piece(model, hidden ? "hide" : "show", arguments, 1))
        cob_hidden_pieces(cob_running_unit(model))[value_integer(arguments[0])] = hidden;
    return NO_VALUE;
}

BUILTIN(cob_builtin_show)
{
    return set_hidden(model, arguments, false);
}

BUILTIN(cob_builtin_hide)
{
    return set_hidden(model, arguments, true);
}

static int64_t set_hidden_at_once(Model *model, const Task *task, int32_t piece, bool hidden)
{
    const CobUnit *unit = cob_unit_of(model->state, task);
    if (UNLIKELY(model->has_host || (uint32_t)piece >= unit->type->piece_count))
        return SHORTCUT_DECLINED;
    cob_hidden_pieces(unit)[piece] = hidden;
    return 0;
}

SHORTCUT(cob_builtin_show)
{
    return set_hidden_at_once(model, task, first, false);
}

SHORTCUT(cob_builtin_hide)
{
    return set_hidden_at_once(model, task, first, true);
}

/* These only advise the renderer, so without one nothing is left undone. */
#define DRAWING_BUILTIN(function, name) \
    BUILTIN(cob_builtin_##function) \
    { \
        offer_piece(model, name, arguments, count); \
        return NO_VALUE; \
    }

DRAWING_BUILTIN(flare, "flare")
DRAWING_BUILTIN(cache, "cache")
DRAWING_BUILTIN(dont_cache, "dont-cache")
DRAWING_BUILTIN(shade, "shade")
DRAWING_BUILTIN(dont_shade, "dont-shade")
DRAWING_BUILTIN(dont_shadow, "dont-shadow")

static void count_frequent(Model *model, const char *name, uint32_t *number)
{
    *number = *number ? *number : model_find_unhandled(model, name);
    model_count_found(model, *number);
}

static Value piece_effect(Model *model, const char *name, const Value *arguments, uint32_t *number)
{
    if (!offer_piece(model, name, arguments, 2))
        count_frequent(model, name, number);
    return NO_VALUE;
}

BUILTIN(cob_builtin_emit_sfx)
{
    CobGame *game = model->state;
    return piece_effect(model, "emit-sfx", arguments, &game->unhandled_effects);
}

BUILTIN(cob_builtin_explode)
{
    CobGame *game = model->state;
    return piece_effect(model, "explode", arguments, &game->unhandled_explosions);
}

/* A command that only a game can carry out. */
static Value leave_to_host(Model *model, const char *name, bool asks, const Value *arguments, uint32_t count)
{
    Value shown[] = {NO_VALUE, count > 0 ? arguments[0] : NO_VALUE, count > 1 ? arguments[1] : NO_VALUE},
          answer;
    if (!cob_host_takes(model, name, shown, 1 + count, &answer))
        (asks ? model_count_invented : model_count_unhandled)(model, name);
    return answer;
}

#define HOST_BUILTIN(function, name, asks) \
    BUILTIN(cob_builtin_##function) \
    { \
        return leave_to_host(model, name, asks, arguments, count); \
    }

HOST_BUILTIN(play_sound, "play-sound", false)
HOST_BUILTIN(attach_unit, "attach-unit", false)
HOST_BUILTIN(drop_unit, "drop-unit", false)
HOST_BUILTIN(is_carrying, "is-carrying", true)
HOST_BUILTIN(carrier, "carrier", true)

/* The arguments go to LUA0 and on. Then LUA0 says whether Lua ran, and its results follow. */
BUILTIN(cob_builtin_lua)
{
    Value shown[2 + COB_LUA_VALUES] = {integer_value(cob_running_unit(model)->id)}, answer = NO_VALUE;
    memcpy(shown + 1, arguments, count * sizeof *arguments);
    CommandReply reply = model_command(model, "lua", shown, 1 + count, &answer);
    if (reply == COMMAND_STOPPED)
        return NO_VALUE;
    int32_t *values = cob_lua_values(model->state, cob_thread_of(model->state, model->vm->task));
    for (uint32_t i = 1; i < count; i++)
        values[i - 1] = value_integer(arguments[i]);
    values[0] = reply == COMMAND_ANSWERED;
    if (reply == COMMAND_DECLINED) {
        count_frequent(model, "lua", &((CobGame *)model->state)->unhandled_lua);
        return NO_VALUE;
    }
    uint32_t answers = value_tuple(answer) ? value_tuple(answer)->count : answer != NO_VALUE;
    for (uint32_t i = 0; i < answers && i + 1 < COB_LUA_VALUES; i++)
        values[i + 1] = answer_at(answer, i);
    value_release(model->heap, answer);
    return NO_VALUE;
}

/* Animation as in TA 3.1c: integers, with each speed divided by the tick rate when it is given.
 *
 * Where a plain move or turn has got to follows from when it began, so it is in no list and costs nothing
 * until it is next looked at. Only spins and oddities are stepped each tick. A channel at rest has speed 0
 * and its own value as its target. */
#include "ir/code/arithmetic.h"
#include "runtime/cob/model/motion.h"

#include <stdlib.h>

enum {
    ANGLE_MASK = COB_FULL_TURN - 1,
    /* Within this, no step of a move can wrap. */
    SAFE_DISTANCE = INT32_MAX - INT32_MAX / COB_TICKS_A_SECOND - 1
};

/* Each of these two takes that many steps, and returns whether the channel has arrived. */

static inline bool advance_turn(CobChannel *channel, uint32_t steps)
{
    uint32_t speed = (uint32_t)channel->speed.whole, value = (uint32_t)channel->value.whole;
    uint32_t target = (uint32_t)channel->target.whole, sign = 0 - (speed >> 31);
    uint32_t left = (((target - value) ^ sign) - sign) & ANGLE_MASK;
    uint32_t on_its_way = 0 - (uint32_t)(left > (uint64_t)((speed ^ sign) - sign) * steps);
    /* Which it is cannot be predicted, so there is no branch. */
    channel->value.whole =
        (int32_t)((((value + speed * steps) & on_its_way) | (target & ~on_its_way)) & ANGLE_MASK);
    return !on_its_way;
}

static inline bool reach_by_moving(CobChannel *channel, int64_t next)
{
    int32_t target = channel->target.whole;
    bool arrived = (next == target) | ((next < target) == (channel->speed.whole < 0));
    channel->value.whole = arrived ? target : (int32_t)next;
    return arrived;
}

/* Brings a channel that is in no list up to date. */
static inline void catch_up(CobChannel *channel, uint32_t now)
{
    uint32_t steps = now - channel->since;
    channel->since = now;
    bool arrived =
        channel->angle
            ? advance_turn(channel, steps)
            : steps && reach_by_moving(channel, channel->value.whole + (int64_t)channel->speed.whole * steps);
    channel->speed.whole &= (int32_t)arrived - 1;
}

static inline CobChannel *current(const CobUnit *unit, CobChannel *channel)
{
    if (channel->kind == COB_UNLISTED)
        catch_up(channel, unit->steps);
    return channel;
}

bool cob_ta_is_still(CobUnit *unit, CobChannel *channel)
{
    return current(unit, channel)->speed.whole == 0;
}

/* Gives the channel a plain motion, or with a step of 0, none. */
static inline void glide(CobUnit *unit, CobChannel *channel, int32_t target, int32_t step)
{
    cob_unlist(unit, channel);
    channel->target.whole = step ? target : channel->value.whole;
    channel->speed.whole = step;
    channel->since = unit->steps;
}

/* The channel's own number, and those of the rest of its piece, each plus 1; 0 for one that is never used. */
static const uint16_t *piece_channels(const CobUnit *unit, const CobChannel *channel)
{
    uint32_t coordinate = unit->type->coordinates[channel - unit->channels];
    return unit->type->channel_at + coordinate - coordinate % COB_COORDINATES;
}

/* TA steps a piece only while one of its axes has speed. So a spin that is reversed, and passes through
 * exactly 0 on a piece that is otherwise still, stalls there until the piece gets another command. */
static void set_stalled(CobUnit *unit, const CobChannel *channel, bool stalled)
{
    const uint16_t *numbers = piece_channels(unit, channel);
    for (int i = 0; i < COB_COORDINATES; i++)
        if (numbers[i])
            unit->channels[numbers[i] - 1].stalled = stalled;
    unit->stalled |= stalled;
}

static void stall_if_still(CobUnit *unit, const CobChannel *channel)
{
    const uint16_t *numbers = piece_channels(unit, channel);
    for (int i = 0; i < COB_COORDINATES; i++) {
        CobChannel other = numbers[i] ? unit->channels[numbers[i] - 1] : *channel;
        if (other.kind == COB_UNLISTED)
            catch_up(&other, unit->steps);
        if (other.speed.whole)
            return;
    }
    set_stalled(unit, channel, true);
}

static bool is_safe_distance(int32_t distance)
{
    return distance >= -SAFE_DISTANCE && distance <= SAFE_DISTANCE;
}

static void move(CobUnit *unit, CobChannel *channel, int32_t target, int32_t speed)
{
    int32_t step = speed / COB_TICKS_A_SECOND, value = current(unit, channel)->value.whole;
    glide(unit, channel, target, target < value ? -step : step);
    if (UNLIKELY(!is_safe_distance(target) || !is_safe_distance(value)) && step)
        cob_enlist(unit, channel, COB_MOVING);
    if (UNLIKELY(unit->stalled))
        set_stalled(unit, channel, false);
}

static inline int32_t turning_step(const CobChannel *channel, int32_t target, int32_t speed)
{
    int32_t distance = target - (channel->value.whole & ANGLE_MASK);
    int32_t step = speed / COB_TICKS_A_SECOND & -(distance != 0);
    int32_t backward = -((abs(distance) > COB_FULL_TURN / 2) != (distance < 0));
    return (step ^ backward) - backward;
}

/* Stops whatever the channel was doing. */
__attribute__((noinline)) static void interrupt(CobUnit *unit, CobChannel *channel)
{
    glide(unit, current(unit, channel), 0, 0);
    set_stalled(unit, channel, false);
}

/* The commonest command of all. */
static void turn(CobUnit *unit, CobChannel *channel, int32_t target, int32_t speed)
{
    if (UNLIKELY(channel->kind != COB_UNLISTED || unit->stalled))
        interrupt(unit, channel);
    advance_turn(channel, unit->steps - channel->since);
    channel->since = unit->steps;
    channel->speed.whole = turning_step(channel, target & ANGLE_MASK, speed);
    channel->target.whole = channel->speed.whole ? target & ANGLE_MASK : channel->value.whole;
}

static void spin(CobGame *game, CobUnit *unit, CobChannel *channel, int32_t speed, int32_t acceleration)
{
    (void)game;
    cob_enlist(unit, current(unit, channel), COB_SPINNING);
    channel->target.whole = speed / COB_TICKS_A_SECOND;
    channel->acceleration.whole = acceleration / COB_TICKS_A_SECOND;
    if (channel->acceleration.whole == 0)
        channel->speed = channel->target;
    set_stalled(unit, channel, false);
}

/* This brakes a turn too, since the two share a speed. */
static void stop_spin(CobUnit *unit, CobChannel *channel, int32_t deceleration)
{
    int32_t acceleration = -(deceleration / COB_TICKS_A_SECOND);
    if (cob_ta_is_still(unit, channel) || acceleration == 0) {
        glide(unit, channel, 0, 0);
        return;
    }
    if (channel->kind == COB_SPINNING)
        channel->target.whole = 0;
    else
        cob_enlist(unit, channel, COB_TURNING);
    channel->acceleration.whole = acceleration;
}

static void place(CobUnit *unit, CobChannel *channel, int32_t value)
{
    channel->value.whole = channel->angle ? value & ANGLE_MASK : value;
    glide(unit, channel, 0, 0);
}

static int32_t read_channel(CobUnit *unit, CobChannel *channel)
{
    return current(unit, channel)->value.whole;
}

static void accelerate(CobChannel *channel, int32_t wanted)
{
    int32_t speed = wrapping_add(channel->speed.whole, channel->acceleration.whole);
    bool reached = channel->acceleration.whole < 0 ? speed <= wanted : speed >= wanted;
    channel->speed.whole = reached ? wanted : speed;
    if (reached)
        channel->acceleration.whole = 0;
}

/* Returns whether the motion is over. */
static bool step_channel(CobChannel *channel)
{
    if (channel->kind == COB_MOVING)
        return reach_by_moving(channel, wrapping_add(channel->value.whole, channel->speed.whole));
    if (channel->kind == COB_TURNING) {
        accelerate(channel, 0);
        return channel->speed.whole == 0 || advance_turn(channel, 1);
    }
    if (channel->acceleration.whole && !channel->stalled)
        accelerate(channel, channel->target.whole);
    channel->value.whole = wrapping_add(channel->value.whole, channel->speed.whole) & ANGLE_MASK;
    return channel->speed.whole == 0 && channel->acceleration.whole == 0;
}

static void step(CobGame *game, CobUnit *unit)
{
    (void)game;
    /* Backward, so that what fills a finished one's place has had its step. */
    for (int kind = 0; kind < COB_MOTION_KINDS; kind++)
        for (uint32_t i = unit->listed[kind]; i-- > 0;) {
            CobChannel *channel = &unit->channels[cob_motion_list(unit, kind)[i]];
            if (step_channel(channel))
                glide(unit, channel, 0, 0);
        }
    for (uint32_t i = 0; i < unit->listed[COB_SPINNING]; i++) {
        const CobChannel *channel = &unit->channels[cob_motion_list(unit, COB_SPINNING)[i]];
        if (UNLIKELY(channel->speed.whole == 0))
            stall_if_still(unit, channel);
    }
}

const CobAnimator cob_ta_animator = {move, turn, spin, stop_spin, place, read_channel, step};

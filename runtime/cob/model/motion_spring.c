/* Animation as in Spring: float32 map units and radians, with x distances and z angles mirrored. A motion
 * ends on the engine's tick only if every rounding is the engine's, so the order of operations matters. */
#include "ir/code/arithmetic.h"
#include "runtime/cob/model/motion.h"

#include <math.h>

#define PI 3.141592653589793F
#define CIRCLE (2 * PI)
#define RADIANS (PI / 32768)

static inline int32_t mirror(const CobChannel *channel, int32_t value)
{
    return wrapping_multiply(value, 1 - 2 * channel->mirrored);
}

static inline float wrap_angle(float angle)
{
    static const float wraps[] = {0, CIRCLE};
    /* The same as the general case, without its division. */
    if (LIKELY(fabsf(angle) < CIRCLE))
        return angle + wraps[angle < 0];
    return angle - CIRCLE * floorf(angle / CIRCLE);
}

static inline float to_radians(const CobChannel *channel, int32_t angle)
{
    return (float)mirror(channel, angle) * RADIANS;
}

static inline float to_distance(const CobChannel *channel, int32_t distance)
{
    return (float)mirror(channel, distance) / COB_ONE;
}

static void move(CobUnit *unit, CobChannel *channel, int32_t target, int32_t speed)
{
    channel->target.real = to_distance(channel, target);
    channel->speed.real = fabsf((float)speed / COB_ONE) / COB_TICKS_A_SECOND;
    cob_enlist(unit, channel, COB_MOVING);
}

static void turn(CobUnit *unit, CobChannel *channel, int32_t target, int32_t speed)
{
    channel->target.real = wrap_angle(to_radians(channel, target));
    /* That can round up to a whole circle, and the engine wraps twice. */
    if (UNLIKELY(channel->target.real >= CIRCLE || channel->target.real < 0))
        channel->target.real = wrap_angle(channel->target.real);
    channel->speed.real = fabsf((float)speed * RADIANS) / COB_TICKS_A_SECOND;
    cob_enlist(unit, channel, COB_TURNING);
}

static void spin(CobGame *game, CobUnit *unit, CobChannel *channel, int32_t speed, int32_t acceleration)
{
    if (channel->awaited)
        cob_release_waiters(game, unit, channel);
    channel->target.real = to_radians(channel, speed);
    channel->acceleration.real = acceleration > 0 ? (float)acceleration * RADIANS : 0;
    if (acceleration <= 0)
        channel->speed = channel->target;
    else if (channel->kind != COB_SPINNING)
        channel->speed.real = 0;
    cob_enlist(unit, channel, COB_SPINNING);
}

static void stop_spin(CobUnit *unit, CobChannel *channel, int32_t deceleration)
{
    if (channel->kind != COB_SPINNING)
        return;
    channel->target.real = 0;
    channel->acceleration.real = (float)deceleration * RADIANS;
    if (deceleration <= 0)
        cob_unlist(unit, channel);
}

/* A motion under way carries on from the new value. */
static void place(CobUnit *unit, CobChannel *channel, int32_t value)
{
    (void)unit;
    channel->value.real =
        channel->angle ? wrap_angle(to_radians(channel, value)) : to_distance(channel, value);
}

static int32_t read_channel(CobUnit *unit, CobChannel *channel)
{
    (void)unit;
    double real = channel->value.real;
    int32_t value = (int32_t)(uint32_t)llround(channel->angle ? real / RADIANS : real * COB_ONE);
    return channel->angle ? mirror(channel, value) & (COB_FULL_TURN - 1) : mirror(channel, value);
}

/* Turns are most of the work of a tick, so four are stepped at once. */
typedef float Lanes __attribute__((vector_size(16)));
typedef int32_t Bits __attribute__((vector_size(16)));

#define LANES(c, field) ((Lanes){c[0]->field.real, c[1]->field.real, c[2]->field.real, c[3]->field.real})

static inline Lanes circle_where(Bits condition)
{
    return (Lanes)(condition & (Bits)(Lanes){CIRCLE, CIRCLE, CIRCLE, CIRCLE});
}

/* wrap_angle(), for angles less than a circle out. */
static inline Lanes wrap_lanes(Lanes angles)
{
    return angles + (circle_where(angles < 0) - circle_where(angles >= CIRCLE));
}

/* A channel may stand more than once. Returns whether any has arrived; those are marked as unlisted. */
static inline bool step_turns(CobChannel *const channels[4])
{
    Lanes angle = wrap_lanes(LANES(channels, value)), target = LANES(channels, target),
          speed = LANES(channels, speed);
    /* The engine's fmodf(): both angles are within a circle, so at most two come off, and exactly. */
    Lanes shifted = target - angle + 3 * PI;
    Lanes distance = shifted - (circle_where(shifted >= CIRCLE) + circle_where(shifted >= 2 * CIRCLE)) - PI;
    Bits arrived = (Lanes)((Bits)distance & INT32_MAX) <= speed;
    Lanes next = wrap_lanes(angle + (Lanes)((Bits)speed | ((Bits)distance & INT32_MIN)));
    Bits values = ((Bits)target & arrived) | ((Bits)next & ~arrived);
    Bits kinds = (arrived & COB_UNLISTED) | (~arrived & COB_TURNING);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        channels[i]->value.whole = values[i];
        channels[i]->kind = (uint8_t)kinds[i];
    }
    return arrived[0] | arrived[1] | arrived[2] | arrived[3];
}

/* Each of these two returns whether the motion is over. */

static inline bool step_move(CobChannel *channel)
{
    float distance = channel->target.real - channel->value.real, speed = channel->speed.real;
    bool arrived = fabsf(distance) <= speed;
    channel->value.real = arrived ? channel->target.real : channel->value.real + copysignf(speed, distance);
    return arrived;
}

static inline bool step_spin(CobChannel *channel)
{
    float change = channel->target.real - channel->speed.real, acceleration = channel->acceleration.real;
    channel->value.real = wrap_angle(channel->value.real);
    if (fabsf(change) > acceleration) {
        channel->speed.real += copysignf(acceleration, change);
    } else {
        channel->speed = channel->target;
        if (channel->speed.real == 0)
            return true;
    }
    channel->value.real = wrap_angle(channel->value.real + channel->speed.real / COB_TICKS_A_SECOND);
    return false;
}

/* Threads wake in the order in which the engine finds their motions finished, so this removes them from the
 * list just as cob_unlist() would while stepping. It has no branch that cannot be predicted. */
static void drop_finished_turns(CobGame *game, CobUnit *unit)
{
    uint16_t *list = cob_motion_list(unit, COB_TURNING);
    CobChannel *channels = unit->channels;
    uint32_t count = unit->listed[COB_TURNING];
    for (uint32_t i = 0; i < count;) {
        uint32_t number = list[i];
        CobChannel *channel = &channels[number];
        uint32_t finished = channel->kind == COB_UNLISTED;
        if (UNLIKELY(finished & channel->awaited))
            cob_release_waiters(game, unit, channel);
        channel->position = (uint16_t)i;
        list[i] = (uint16_t)(number ^ ((number ^ list[count - 1]) & (0 - finished)));
        count -= finished;
        i += 1 - finished;
    }
    unit->listed[COB_TURNING] = (uint16_t)count;
}

static void step_all_turns(CobGame *game, CobUnit *unit)
{
    const uint16_t *list = cob_motion_list(unit, COB_TURNING);
    CobChannel *channels = unit->channels;
    bool finished = false;
    for (uint32_t i = 0, count = unit->listed[COB_TURNING]; i < count; i += 4) {
        CobChannel *four[] = {&channels[list[i]], &channels[list[i + 1 < count ? i + 1 : i]],
                              &channels[list[i + 2 < count ? i + 2 : i]],
                              &channels[list[i + 3 < count ? i + 3 : i]]};
        finished |= step_turns(four);
    }
    if (finished)
        drop_finished_turns(game, unit);
}

static inline void step_all(CobGame *game, CobUnit *unit, CobMotionKind kind,
                            bool (*step_one)(CobChannel *channel))
{
    for (uint32_t i = 0; i < unit->listed[kind];) {
        CobChannel *channel = &unit->channels[cob_motion_list(unit, kind)[i]];
        if (!step_one(channel)) {
            i++;
            continue;
        }
        if (channel->awaited)
            cob_release_waiters(game, unit, channel);
        cob_unlist(unit, channel);
    }
}

static void step(CobGame *game, CobUnit *unit)
{
    step_all_turns(game, unit);
    step_all(game, unit, COB_SPINNING, step_spin);
    step_all(game, unit, COB_MOVING, step_move);
}

const CobAnimator cob_spring_animator = {move, turn, spin, stop_spin, place, read_channel, step};

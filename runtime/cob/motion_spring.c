/* Animation as in Spring: float32 map units and radians, with x distances and z angles mirrored. A motion
 * ends on the engine's tick only if every rounding is the engine's, so the order of operations matters. */
#include "ir/arithmetic.h"
#include "runtime/cob/motion.h"

#include <math.h>

#define PI 3.141592653589793F
#define CIRCLE (2 * PI)
#define RADIANS (PI / 32768)

static int32_t mirror(uint32_t channel, int32_t value)
{
    uint32_t axis = channel % COB_CHANNELS;
    return axis == 0 || axis == COB_CHANNELS - 1 ? wrapping_subtract(0, value) : value;
}

static inline float wrap_angle(float angle)
{
    if (LIKELY(angle >= 0 && angle < CIRCLE))
        return angle;
    /* The same as the general case, without its division. */
    if (angle < 0 && angle >= -CIRCLE)
        return angle + CIRCLE;
    return angle - CIRCLE * floorf(angle / CIRCLE);
}

static float to_engine(uint32_t channel, int32_t value)
{
    float real = (float)mirror(channel, value);
    return cob_is_angle(channel) ? wrap_angle(real * RADIANS) : real / COB_ONE;
}

static void move(CobGame *game, CobUnit *unit, uint32_t channel, int32_t target, int32_t speed)
{
    CobMotion *motion = cob_begin_motion(game->model->heap, unit, channel, COB_MOVING);
    motion->target.real = to_engine(channel, target);
    motion->speed.real = fabsf((float)speed / COB_ONE) / COB_TICKS_A_SECOND;
}

static void turn(CobGame *game, CobUnit *unit, uint32_t channel, int32_t target, int32_t speed)
{
    CobMotion *motion = cob_begin_motion(game->model->heap, unit, channel, COB_TURNING);
    motion->target.real = wrap_angle(to_engine(channel, target));
    motion->speed.real = fabsf((float)speed * RADIANS) / COB_TICKS_A_SECOND;
}

static void spin(CobGame *game, CobUnit *unit, uint32_t channel, int32_t speed, int32_t acceleration)
{
    const CobMotion *before = cob_motion_of(unit, channel);
    if (before && before->awaited)
        cob_release_waiters(game, unit, channel);
    CobMotion *motion = cob_begin_motion(game->model->heap, unit, channel, COB_SPINNING);
    motion->target.real = (float)mirror(channel, speed) * RADIANS;
    motion->acceleration.real = acceleration > 0 ? (float)acceleration * RADIANS : 0;
    if (acceleration <= 0)
        motion->speed = motion->target;
}

static void stop_spin(CobGame *game, CobUnit *unit, uint32_t channel, int32_t deceleration)
{
    (void)game;
    CobMotion *motion = cob_motion_of(unit, channel);
    if (!motion || unit->channels[channel].kind != COB_SPINNING)
        return;
    motion->target.real = 0;
    motion->acceleration.real = (float)deceleration * RADIANS;
    if (deceleration <= 0)
        cob_stop_channel(unit, channel);
}

/* A motion under way carries on from the new value. */
static void place(CobUnit *unit, uint32_t channel, int32_t value)
{
    cob_channel_value(unit, channel)->real = to_engine(channel, value);
}

static int32_t read_channel(const CobUnit *unit, uint32_t channel)
{
    double real = cob_channel_value(unit, channel)->real;
    int32_t value = (int32_t)(uint32_t)llround(cob_is_angle(channel) ? real / RADIANS : real * COB_ONE);
    return cob_is_angle(channel) ? mirror(channel, value) & (COB_FULL_TURN - 1) : mirror(channel, value);
}

/* Each of these three returns whether the motion is over. */

static inline bool step_move(CobMotion *motion)
{
    float distance = motion->target.real - motion->value.real, speed = motion->speed.real;
    bool arrived = fabsf(distance) <= speed;
    motion->value.real = arrived ? motion->target.real : motion->value.real + copysignf(speed, distance);
    return arrived;
}

static inline bool step_turn(CobMotion *motion)
{
    float angle = wrap_angle(motion->value.real), speed = motion->speed.real;
    /* The engine's fmodf(): both angles are within a circle, so at most two come off, and exactly. */
    float shifted = motion->target.real - angle + 3 * PI;
    float distance = shifted - CIRCLE * (float)((shifted >= CIRCLE) + (shifted >= 2 * CIRCLE)) - PI;
    if (fabsf(distance) <= speed) {
        motion->value = motion->target;
        return true;
    }
    motion->value.real = wrap_angle(angle + copysignf(speed, distance));
    return false;
}

static inline bool step_spin(CobMotion *motion)
{
    float change = motion->target.real - motion->speed.real, acceleration = motion->acceleration.real;
    motion->value.real = wrap_angle(motion->value.real);
    if (fabsf(change) > acceleration) {
        motion->speed.real += copysignf(acceleration, change);
    } else {
        motion->speed = motion->target;
        if (motion->speed.real == 0)
            return true;
    }
    motion->value.real = wrap_angle(motion->value.real + motion->speed.real / COB_TICKS_A_SECOND);
    return false;
}

/* Threads wake in the order in which their motions are found finished, so this is the engine's order. */
static inline void step_all(CobGame *game, CobUnit *unit, CobMotionKind kind,
                            bool (*step_one)(CobMotion *motion))
{
    CobMotions *motions = &unit->motions[kind];
    for (uint32_t i = 0; i < motions->count;) {
        CobMotion *motion = &motions->items[i];
        if (!step_one(motion)) {
            i++;
            continue;
        }
        if (motion->awaited)
            cob_release_waiters(game, unit, motion->channel);
        cob_stop_motion(unit, motions, motion);
    }
}

static void step(CobGame *game, CobUnit *unit)
{
    step_all(game, unit, COB_TURNING, step_turn);
    step_all(game, unit, COB_SPINNING, step_spin);
    step_all(game, unit, COB_MOVING, step_move);
}

const CobAnimator cob_spring_animator = {move, turn, spin, stop_spin, place, read_channel, step};

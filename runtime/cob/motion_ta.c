/* Animation as in TA 3.1c: integers, with each speed divided by the tick rate when it is given. */
#include "ir/arithmetic.h"
#include "runtime/cob/motion.h"

#include <stdlib.h>

enum {
    ANGLE_MASK = COB_FULL_TURN - 1
};

/* TA steps a piece only while one of its axes has speed. So a spin that is reversed, and passes through
 * exactly 0 on a piece that is otherwise still, stalls there until the piece gets another command. */
static void set_stalled(CobUnit *unit, uint32_t channel, bool stalled)
{
    uint32_t first = channel - channel % COB_CHANNELS;
    for (uint32_t other = first + COB_AXES; other < first + COB_CHANNELS; other++) {
        CobMotion *motion = cob_motion_of(unit, other);
        if (motion)
            motion->stalled = stalled;
    }
    unit->stalled |= stalled;
}

static bool piece_is_still(const CobUnit *unit, uint32_t channel)
{
    uint32_t first = channel - channel % COB_CHANNELS;
    for (uint32_t other = first; other < first + COB_CHANNELS; other++) {
        const CobMotion *motion = cob_motion_of(unit, other);
        if (motion && motion->speed.whole)
            return false;
    }
    return true;
}

static inline void head_for(CobGame *game, CobUnit *unit, uint32_t channel, CobMotionKind kind,
                            int32_t target, int32_t step)
{
    if (UNLIKELY(unit->stalled))
        set_stalled(unit, channel, false);
    if (step == 0) {
        cob_stop_channel(unit, channel);
        return;
    }
    CobMotion *motion = cob_begin_motion(game->model->heap, unit, channel, kind);
    motion->target.whole = target;
    motion->speed.whole = step;
    motion->acceleration.whole = 0;
}

static void move(CobGame *game, CobUnit *unit, uint32_t channel, int32_t target, int32_t speed)
{
    int32_t step = speed / COB_TICKS_A_SECOND;
    head_for(game, unit, channel, COB_MOVING, target,
             target < cob_channel_value(unit, channel)->whole ? -step : step);
}

static void turn(CobGame *game, CobUnit *unit, uint32_t channel, int32_t target, int32_t speed)
{
    int32_t distance = (target & ANGLE_MASK) - (cob_channel_value(unit, channel)->whole & ANGLE_MASK);
    int32_t step = distance ? speed / COB_TICKS_A_SECOND : 0;
    bool backward = (abs(distance) > COB_FULL_TURN / 2) != (distance < 0);
    head_for(game, unit, channel, COB_TURNING, target & ANGLE_MASK, backward ? -step : step);
}

static void spin(CobGame *game, CobUnit *unit, uint32_t channel, int32_t speed, int32_t acceleration)
{
    const CobMotion *before = cob_motion_of(unit, channel);
    int32_t current = before ? before->speed.whole : 0;
    CobMotion *motion = cob_begin_motion(game->model->heap, unit, channel, COB_SPINNING);
    motion->target.whole = speed / COB_TICKS_A_SECOND;
    motion->acceleration.whole = acceleration / COB_TICKS_A_SECOND;
    motion->speed.whole = motion->acceleration.whole ? current : motion->target.whole;
    set_stalled(unit, channel, false);
}

/* This brakes a turn too, since the two share a speed. */
static void stop_spin(CobGame *game, CobUnit *unit, uint32_t channel, int32_t deceleration)
{
    (void)game;
    CobMotion *motion = cob_motion_of(unit, channel);
    int32_t acceleration = -(deceleration / COB_TICKS_A_SECOND);
    if (!motion || acceleration == 0 || motion->speed.whole == 0) {
        cob_stop_channel(unit, channel);
        return;
    }
    motion->acceleration.whole = acceleration;
    if (unit->channels[channel].kind == COB_SPINNING)
        motion->target.whole = 0;
}

static void place(CobUnit *unit, uint32_t channel, int32_t value)
{
    cob_stop_channel(unit, channel);
    unit->channels[channel].value.whole = cob_is_angle(channel) ? value & ANGLE_MASK : value;
}

static int32_t read_channel(const CobUnit *unit, uint32_t channel)
{
    return cob_channel_value(unit, channel)->whole;
}

static void accelerate(CobMotion *motion, int32_t wanted)
{
    int32_t speed = wrapping_add(motion->speed.whole, motion->acceleration.whole);
    bool reached = motion->acceleration.whole < 0 ? speed <= wanted : speed >= wanted;
    motion->speed.whole = reached ? wanted : speed;
    if (reached)
        motion->acceleration.whole = 0;
}

/* Each of these three returns whether the motion is over. */

static inline bool step_move(CobMotion *motion)
{
    int32_t speed = motion->speed.whole, target = motion->target.whole;
    int32_t next = wrapping_add(motion->value.whole, speed);
    bool arrived = next == target || (next < target) == (speed < 0);
    motion->value.whole = arrived ? target : next;
    return arrived;
}

static inline bool step_turn(CobMotion *motion)
{
    if (UNLIKELY(motion->acceleration.whole)) {
        accelerate(motion, 0);
        if (motion->speed.whole == 0)
            return true;
    }
    uint32_t speed = (uint32_t)motion->speed.whole, value = (uint32_t)motion->value.whole;
    uint32_t sign = motion->speed.whole < 0 ? UINT32_MAX : 0;
    uint32_t left = ((((uint32_t)motion->target.whole - value) ^ sign) - sign) & ANGLE_MASK;
    bool arrived = left <= (speed ^ sign) - sign;
    motion->value.whole = arrived ? motion->target.whole : (int32_t)((value + speed) & ANGLE_MASK);
    return arrived;
}

static inline bool step_spin(CobMotion *motion)
{
    if (motion->acceleration.whole && !motion->stalled)
        accelerate(motion, motion->target.whole);
    motion->value.whole = wrapping_add(motion->value.whole, motion->speed.whole) & ANGLE_MASK;
    return motion->speed.whole == 0 && motion->acceleration.whole == 0;
}

/* Backward, so that what fills a finished one's place has had its step. */
static inline void step_all(CobUnit *unit, CobMotionKind kind, bool (*step_one)(CobMotion *motion))
{
    CobMotions *motions = &unit->motions[kind];
    for (uint32_t i = motions->count; i-- > 0;)
        if (step_one(&motions->items[i]))
            cob_stop_motion(unit, motions, &motions->items[i]);
}

static void step(CobGame *game, CobUnit *unit)
{
    (void)game;
    step_all(unit, COB_TURNING, step_turn);
    step_all(unit, COB_MOVING, step_move);
    step_all(unit, COB_SPINNING, step_spin);
    VECTOR_EACH (const CobMotion, motion, &unit->motions[COB_SPINNING])
        if (UNLIKELY(motion->speed.whole == 0) && piece_is_still(unit, motion->channel))
            set_stalled(unit, motion->channel, true);
}

const CobAnimator cob_ta_animator = {move, turn, spin, stop_spin, place, read_channel, step};

/* Animation of pieces. Values are in a script's units; `channel` is below the unit's count. */
#ifndef MODVM_RUNTIME_COB_MOTION_H
#define MODVM_RUNTIME_COB_MOTION_H

#include "runtime/cob/game.h"

typedef struct CobAnimator {
    void (*move)(CobGame *game, CobUnit *unit, uint32_t channel, int32_t target, int32_t speed);
    void (*turn)(CobGame *game, CobUnit *unit, uint32_t channel, int32_t target, int32_t speed);
    void (*spin)(CobGame *game, CobUnit *unit, uint32_t channel, int32_t speed, int32_t acceleration);
    void (*stop_spin)(CobGame *game, CobUnit *unit, uint32_t channel, int32_t deceleration);
    void (*place)(CobUnit *unit, uint32_t channel, int32_t value);
    /* An angle is from 0 to 65535. */
    int32_t (*read)(const CobUnit *unit, uint32_t channel);
    void (*step)(CobGame *game, CobUnit *unit);
} CobAnimator;

extern const CobAnimator cob_ta_animator, cob_spring_animator;

static inline const CobAnimator *cob_animator(const CobGame *game)
{
    return game->spring ? &cob_spring_animator : &cob_ta_animator;
}

static inline bool cob_is_angle(uint32_t channel)
{
    return channel % COB_CHANNELS >= COB_AXES;
}

/* NULL at rest. */
static inline CobMotion *cob_motion_of(const CobUnit *unit, uint32_t channel)
{
    const CobChannel *state = &unit->channels[channel];
    return state->motion ? &unit->motions[state->kind].items[state->motion - 1] : NULL;
}

static inline CobNumber *cob_channel_value(const CobUnit *unit, uint32_t channel)
{
    CobMotion *motion = cob_motion_of(unit, channel);
    return motion ? &motion->value : &unit->channels[channel].value;
}

/* The last of its kind takes its place. */
static inline void cob_stop_motion(CobUnit *unit, CobMotions *motions, CobMotion *motion)
{
    CobChannel *state = &unit->channels[motion->channel];
    state->value = motion->value;
    *motion = VECTOR_POP(motions);
    unit->channels[motion->channel].motion = state->motion;
    state->motion = 0;
}

static inline void cob_stop_channel(CobUnit *unit, uint32_t channel)
{
    CobMotion *motion = cob_motion_of(unit, channel);
    if (motion)
        cob_stop_motion(unit, &unit->motions[unit->channels[channel].kind], motion);
}

/* The channel's motion if it is of this kind, else a new one in place of any other. */
static inline CobMotion *cob_begin_motion(Heap *heap, CobUnit *unit, uint32_t channel, CobMotionKind kind)
{
    CobChannel *state = &unit->channels[channel];
    CobMotions *motions = &unit->motions[kind];
    if (state->motion && state->kind == kind)
        return &motions->items[state->motion - 1];
    cob_stop_channel(unit, channel);
    VECTOR_PUSH(heap, motions, (CobMotion){.value = state->value, .channel = (uint16_t)channel});
    state->motion = (uint16_t)motions->count;
    state->kind = (uint8_t)kind;
    return &VECTOR_LAST(motions);
}

#endif

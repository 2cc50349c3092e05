/* Animation of pieces. Values are in a script's units. */
#ifndef MODVM_RUNTIME_COB_MODEL_MOTION_H
#define MODVM_RUNTIME_COB_MODEL_MOTION_H

#include "runtime/cob/model/game.h"

typedef struct CobAnimator {
    void (*move)(CobUnit *unit, CobChannel *channel, int32_t target, int32_t speed);
    void (*turn)(CobUnit *unit, CobChannel *channel, int32_t target, int32_t speed);
    void (*spin)(CobGame *game, CobUnit *unit, CobChannel *channel, int32_t speed, int32_t acceleration);
    void (*stop_spin)(CobUnit *unit, CobChannel *channel, int32_t deceleration);
    void (*place)(CobUnit *unit, CobChannel *channel, int32_t value);
    /* An angle is from 0 to 65535. */
    int32_t (*read)(CobUnit *unit, CobChannel *channel);
    /* Advances the listed channels by a tick. */
    void (*step)(CobGame *game, CobUnit *unit);
} CobAnimator;

extern const CobAnimator cob_ta_animator, cob_spring_animator;

/* Whether a TA thread that waits for the channel may go on. */
bool cob_ta_is_still(CobUnit *unit, CobChannel *channel);

static inline const CobAnimator *cob_animator(const CobGame *game)
{
    return game->spring ? &cob_spring_animator : &cob_ta_animator;
}

/* A unit's pose is one block: its channels, a list of their numbers for each kind of motion, and whether each
 * piece is hidden. */
static inline size_t cob_pose_size(const CobUnitType *type)
{
    return type->channel_count * (sizeof(CobChannel) + COB_MOTION_KINDS * sizeof(uint16_t)) +
           type->piece_count + 1;
}

static inline uint16_t *cob_motion_list(const CobUnit *unit, CobMotionKind kind)
{
    return (uint16_t *)(unit->channels + unit->channel_count) + (size_t)kind * unit->channel_count;
}

static inline bool *cob_hidden_pieces(const CobUnit *unit)
{
    return (bool *)cob_motion_list(unit, COB_MOTION_KINDS);
}

/* The last of its list takes its place. */
static inline void cob_unlist(CobUnit *unit, CobChannel *channel)
{
    if (channel->kind == COB_UNLISTED)
        return;
    uint16_t *list = cob_motion_list(unit, channel->kind);
    uint16_t last = list[--unit->listed[channel->kind]];
    list[channel->position] = last;
    unit->channels[last].position = channel->position;
    channel->kind = COB_UNLISTED;
    channel->awaited = false;
}

/* Whether it was already listed cannot be predicted, so there is no branch on that. */
static inline void cob_enlist(CobUnit *unit, CobChannel *channel, CobMotionKind kind)
{
    if (UNLIKELY((channel->kind != kind) & (channel->kind != COB_UNLISTED)))
        cob_unlist(unit, channel);
    uint16_t count = unit->listed[kind], fresh = channel->kind != kind;
    channel->position ^= (channel->position ^ count) & -fresh;
    channel->kind = (uint8_t)kind;
    unit->listed[kind] = count + fresh;
    cob_motion_list(unit, kind)[channel->position] = (uint16_t)(channel - unit->channels);
}

#endif

/* What starts a map event, other than its conditions alone: the confirm key, and touch.
 *
 * An event that can be walked over is set off from on top of it. One that cannot, because it is solid or
 * stands on a wall, is set off from beside it. */
#include "runtime/wolf/model/model.h"

static WolfBox reach_of(const WolfCharacter *character)
{
    const WolfPage *page = wolf_page_of(character);
    WolfBox box = wolf_box_of(&character->figure);
    int32_t across = 2 * page->reach_x;
    int32_t along = (box.bottom - box.top + 1) * page->reach_y;
    return (WolfBox){box.left - across, box.top - along, box.right + across, box.bottom + along};
}

static bool is_reached_from_beside(const WolfState *state, const WolfCharacter *character)
{
    const WolfFigure *figure = &character->figure;
    return wolf_is_solid(character) || wolf_is_wall(state, figure->x, figure->y + 1) ||
           wolf_is_wall(state, figure->x + 1, figure->y + 1);
}

static bool has_trigger(const WolfCharacter *character, int32_t trigger)
{
    const WolfPage *page = wolf_page_of(character);
    return page && page->trigger == trigger;
}

static bool is_touchable(const WolfCharacter *character)
{
    return has_trigger(character, WOLF_HERO_TOUCH) || has_trigger(character, WOLF_EVENT_TOUCH);
}

/* Only touch by the event counts when the hero is half on it. */
static bool is_under_hero(const WolfState *state, const WolfCharacter *character)
{
    WolfBox hero = wolf_box_of(&wolf_hero(state)->figure);
    WolfBox reach = reach_of(character);
    return wolf_overlap(hero, reach) &&
           (has_trigger(character, WOLF_EVENT_TOUCH) || state->game->settings.whole_steps ||
            (hero.left >= reach.left && hero.right <= reach.right));
}

static void set_off(WolfState *state, const WolfCharacter *character)
{
    wolf_enqueue(state, (WolfStart){.function = wolf_page_of(character)->function});
}

/* The hero reaches across a counter to whoever stands behind it. */
static WolfBox before_hero(const WolfState *state)
{
    const WolfFigure *hero = &wolf_hero(state)->figure;
    WolfOffset offset = wolf_offset_of(hero->direction);
    WolfBox box = wolf_shifted(wolf_box_of(hero), offset);
    int32_t x = offset.right > 0 ? box.right : box.left;
    int32_t y = offset.down < 0 ? box.top : box.bottom;
    if (x < 0 || y < 0 || !(wolf_passage_at(state, x / 2, y / 2) & WOLF_COUNTER))
        return box;
    return (WolfBox){box.left - 2 * (offset.right < 0), box.top - 2 * (offset.down < 0),
                     box.right + 2 * (offset.right > 0), box.bottom + 2 * (offset.down > 0)};
}

static void confirm(WolfState *state)
{
    WolfBox before = before_hero(state);
    VECTOR_EACH (const WolfCharacter, character, &state->characters) {
        if (!has_trigger(character, WOLF_CALLED) ||
            !(is_reached_from_beside(state, character) ? wolf_overlap(before, reach_of(character))
                                                       : is_under_hero(state, character)))
            continue;
        set_off(state, character);
        state->keys.spent = true;
        return;
    }
}

void wolf_hero_arrived(WolfState *state)
{
    if (wolf_main_is_busy(state))
        return;
    VECTOR_EACH (const WolfCharacter, character, &state->characters)
        if (is_touchable(character) && is_under_hero(state, character))
            set_off(state, character);
}

void wolf_bumped(WolfState *state, WolfCharacter *character, WolfOffset offset)
{
    WolfBox ahead = wolf_shifted(wolf_box_of(&character->figure), offset);
    if (wolf_main_is_busy(state))
        return;
    if (character->event) {
        if (has_trigger(character, WOLF_EVENT_TOUCH) &&
            wolf_overlap(ahead, wolf_box_of(&wolf_hero(state)->figure)))
            set_off(state, character);
        return;
    }
    VECTOR_EACH (const WolfCharacter, other, &state->characters)
        if (is_touchable(other) && is_reached_from_beside(state, other) &&
            wolf_overlap(ahead, reach_of(other)))
            set_off(state, other);
}

/* An event that touches the hero goes on doing so for as long as they overlap. */
static void touch_hero(WolfState *state)
{
    VECTOR_EACH (const WolfCharacter, character, &state->characters)
        if (has_trigger(character, WOLF_EVENT_TOUCH) && is_under_hero(state, character))
            set_off(state, character);
}

void wolf_control_hero(WolfState *state)
{
    WolfCharacter *hero = wolf_hero(state);
    if (!state->map || hero->figure.moving || hero->figure.forced.route)
        return;
    int32_t key = wolf_key_for_hero(state);
    if (key == WOLF_KEY_CONFIRM)
        confirm(state);
    else if (key > WOLF_KEY_NONE && key < WOLF_KEY_CONFIRM &&
             (key % 2 == 0 || state->game->settings.directions == 8))
        state->keys.spent |= !wolf_step(state, hero, key) && state->pending.count;
    if (state->may_touch_hero && !state->pending.count && !hero->figure.moving)
        touch_hero(state);
}

/* The hero and the map's events: which page holds, where they are, and taking a step. */
#include "runtime/wolf/model/model.h"

#include <stdlib.h>

WolfCharacter *wolf_character(WolfState *state, int32_t who)
{
    if (who <= WOLF_HERO)
        return who > WOLF_HERO - WOLF_PARTY_SIZE ? wolf_hero(state) : NULL;
    if (!state->map)
        return NULL;
    int64_t index = who == WOLF_THIS_EVENT
                        ? *wolf_caller(state) / WOLF_SELF_COUNT - 1LL - state->map->first_event
                        : wolf_map_event_with_id(state->map, who);
    return index >= 0 && index + 1 < state->characters.count ? &state->characters.items[index + 1] : NULL;
}

bool wolf_is_solid(const WolfCharacter *character)
{
    const WolfFigure *figure = &character->figure;
    return !(figure->options & WOLF_OPTION_THROUGH) &&
           (!character->event || (figure->visible && figure->page != WOLF_NONE));
}

/* Unless it is square, a character takes up only the lower half of its tile. */
WolfBox wolf_box_of(const WolfFigure *figure)
{
    return (WolfBox){figure->x, figure->y + !(figure->options & WOLF_OPTION_SQUARE), figure->x + 1,
                     figure->y + 1};
}

WolfBox wolf_shifted(WolfBox box, WolfOffset offset)
{
    return (WolfBox){box.left + offset.right, box.top + offset.down, box.right + offset.right,
                     box.bottom + offset.down};
}

bool wolf_overlap(WolfBox a, WolfBox b)
{
    return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

WolfOffset wolf_offset_of(int32_t direction)
{
    if (direction < 1 || direction > 9)
        return (WolfOffset){0, 0};
    return (WolfOffset){(direction - 1) % 3 - 1, 1 - (direction - 1) / 3};
}

int32_t wolf_direction_of(int64_t right, int64_t down)
{
    return 5 + (right > 0) - (right < 0) + 3 * ((down < 0) - (down > 0));
}

void wolf_face(WolfFigure *figure, int32_t direction)
{
    if (direction >= 1 && direction <= 9 && direction != 5)
        figure->direction = direction;
}

void wolf_glide(WolfState *state, WolfCharacter *character, int64_t x, int64_t y)
{
    WolfFigure *figure = &character->figure;
    const WolfSettings *settings = &state->game->settings;
    WolfOffset before = {figure->x, figure->y};
    wolf_relocate(state, character, x, y);
    int32_t across = abs(figure->x - before.right);
    int32_t along = abs(figure->y - before.down);
    int32_t speed =
        (character->event ? settings->event_speeds
                          : settings->hero_speeds)[wolf_within(figure->speed, 0, WOLF_SPEEDS - 1)];
    /* A speed is in quarters of a pixel a frame. */
    int32_t half_tile = 2 * settings->tile_size;
    speed = wolf_within(speed, 1, half_tile);
    int32_t frames = (across > along ? across : along) * ((half_tile + speed - 1) / speed);
    figure->moving = frames > figure->moving ? frames : figure->moving;
}

static bool edge_allows(const WolfState *state, WolfBox box, int32_t right, int32_t down)
{
    for (int32_t x = right > 0 ? box.right : box.left; x <= (right < 0 ? box.left : box.right); x++)
        for (int32_t y = down > 0 ? box.bottom : box.top; y <= (down < 0 ? box.top : box.bottom); y++)
            if (!wolf_can_cross(state, x, y, right, down))
                return false;
    return true;
}

bool wolf_tiles_allow(const WolfState *state, WolfBox box, WolfOffset offset)
{
    if (offset.right && offset.down)
        return edge_allows(state, box, offset.right, 0) && edge_allows(state, box, 0, offset.down) &&
               edge_allows(state, wolf_shifted(box, (WolfOffset){offset.right, 0}), 0, offset.down);
    return edge_allows(state, box, offset.right, offset.down);
}

static bool is_free(WolfState *state, const WolfCharacter *character, WolfBox box)
{
    Indexes near = wolf_characters_in(state, (WolfBox){box.left - 1, box.top - 1, box.right, box.bottom});
    VECTOR_EACH (const uint32_t, index, &near) {
        const WolfCharacter *other = &state->characters.items[*index];
        if (other != character && wolf_is_solid(other) && wolf_overlap(box, wolf_box_of(&other->figure)))
            return false;
    }
    return true;
}

static bool can_step(WolfState *state, const WolfCharacter *character, WolfOffset offset, int32_t halves)
{
    const WolfMap *map = state->map;
    WolfBox box = wolf_box_of(&character->figure);
    WolfBox end = wolf_shifted(box, (WolfOffset){halves * offset.right, halves * offset.down});
    if (!map)
        return true;
    if (character->figure.options & WOLF_OPTION_THROUGH)
        return end.left >= 0 && end.top >= 0 && end.right < 2 * map->width && end.bottom < 2 * map->height;
    vm_charge(state->vm, 100);
    for (int32_t half = 0; half < halves; half++, box = wolf_shifted(box, offset))
        if (!wolf_tiles_allow(state, box, offset))
            return false;
    return !wolf_is_solid(character) || is_free(state, character, end);
}

bool wolf_step(WolfState *state, WolfCharacter *character, int32_t direction)
{
    WolfFigure *figure = &character->figure;
    WolfOffset offset = wolf_offset_of(direction);
    int32_t halves = figure->whole_steps ? 2 : 1;
    if (!(figure->options & WOLF_OPTION_FIXED_DIRECTION))
        wolf_face(figure, direction);
    if (!offset.right && !offset.down)
        return true;
    if (!can_step(state, character, offset, halves)) {
        wolf_bumped(state, character, offset);
        return false;
    }
    wolf_glide(state, character, figure->x + halves * offset.right, figure->y + halves * offset.down);
    figure->touches = !character->event && !state->main.task;
    return true;
}

/* (who, frames of fading) */
BUILTIN(wolf_erase_event)
{
    Value answer;
    if (wolf_host_takes(model, "erase-event", arguments, count, &answer))
        return answer;
    WolfCharacter *character = wolf_character(model->state, value_integer(arguments[0]));
    if (!character || !character->event) {
        model_count_unhandled(model, "erase-event");
        return NO_VALUE;
    }
    character->figure.erased = true;
    character->watch.is_set = false;
    character->figure.forced = (WolfWalk){0};
    wolf_refresh_page(model->state, character);
    return NO_VALUE;
}

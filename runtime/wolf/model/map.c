/* The present map: its tiles, what they let pass, and going to another. */
#include "runtime/wolf/model/model.h"

enum {
    AUTOMATIC_TILE = 100000, /* times 1 + its chip, plus four digits for its corners' shapes */
    WHOLE_SHAPE = 4444,
    MOST_CHIPS = 100000
};

int32_t wolf_map_with_id(const WolfGame *game, int32_t id)
{
    for (uint32_t i = 0; id >= 0 && i < game->maps.count; i++)
        if (game->maps.items[i].id == id)
            return (int32_t)i;
    return WOLF_NONE;
}

static void add_character(WolfState *state, const WolfMapEvent *event)
{
    WolfCharacter character = {.event = event,
                               .cost = wolf_cost_of_pages(event),
                               .figure = {.page = WOLF_NONE,
                                          .direction = WOLF_KEY_DOWN,
                                          .whole_steps = state->game->settings.whole_steps}};
    int32_t options = event->pages.count ? event->pages.items[0].options : 0;
    wolf_place(&character.figure, 2 * (int64_t)event->x - !!(options & WOLF_OPTION_HALF_LEFT),
               2 * (int64_t)event->y - !!(options & WOLF_OPTION_HALF_UP));
    VECTOR_EACH (const WolfPage, page, &event->pages) {
        character.may_roam |= page->movement != WOLF_STANDS;
        state->may_touch_hero |= page->trigger == WOLF_EVENT_TOUCH;
    }
    state->cost_of_pages += character.cost;
    VECTOR_PUSH(state->vm->heap, &state->characters, character);
}

void wolf_enter_map(WolfState *state, int32_t index)
{
    while (state->characters.count > 1)
        wolf_drop(state, &VECTOR_POP(&state->characters).runner);
    state->map = (uint32_t)index < state->game->maps.count ? &state->game->maps.items[index] : NULL;
    state->clock.map = state->map ? index : WOLF_NONE;
    state->clock.tileset = state->map ? state->map->tileset : 0;
    state->tiles.count = state->passage.count = 0;
    state->cost_of_pages = 0;
    state->may_touch_hero = false;
    for (uint32_t i = 0; state->map && i < state->map->events.count; i++)
        add_character(state, &state->map->events.items[i]);
    wolf_list_places(state);
}

static const WolfTileset *tileset_of(const WolfState *state)
{
    static const WolfTileset none = {.automatic_count = 32};
    uint32_t index = (uint32_t)state->clock.tileset;
    return index < state->game->tilesets.count ? &state->game->tilesets.items[index] : &none;
}

static int32_t item_or_zero(const WolfNumbers *numbers, int64_t index)
{
    return index >= 0 && index < numbers->count ? numbers->items[index] : 0;
}

/* -1 where that is off the map. */
static int64_t tile_index(const WolfMap *map, int32_t layer, int32_t x, int32_t y)
{
    if (!map || (uint32_t)layer >= (uint32_t)map->layers || (uint32_t)x >= (uint32_t)map->width ||
        (uint32_t)y >= (uint32_t)map->height)
        return -1;
    return ((int64_t)layer * map->height + y) * map->width + x;
}

static int32_t chip_of(const WolfTileset *tileset, int32_t tile)
{
    return tile >= AUTOMATIC_TILE ? tile / AUTOMATIC_TILE - 1
                                  : wolf_within((int64_t)tile + tileset->automatic_count, 0, INT32_MAX);
}

static const WolfNumbers *tiles_of(const WolfState *state)
{
    return state->tiles.count ? &state->tiles : &state->map->tiles;
}

static int32_t chip_in_layer(const WolfState *state, int32_t layer, int32_t x, int32_t y)
{
    int64_t index = tile_index(state->map, layer, x, y);
    return index >= 0 && index < tiles_of(state)->count
               ? chip_of(tileset_of(state), tiles_of(state)->items[index])
               : 0;
}

int32_t wolf_chip_at(const WolfState *state, int32_t layer, int32_t x, int32_t y)
{
    if (layer != WOLF_NONE)
        return chip_in_layer(state, layer, x, y);
    int32_t chip = 0;
    for (layer = WOLF_MOST_LAYERS; !chip && layer-- > 0;)
        chip = chip_in_layer(state, layer, x, y);
    return chip;
}

int32_t wolf_tag_at(const WolfState *state, int32_t layer, int32_t x, int32_t y)
{
    int32_t tag = 0;
    for (int32_t each = WOLF_MOST_LAYERS; !tag && each-- > 0;)
        if ((layer == WOLF_NONE || layer == each) && tile_index(state->map, each, x, y) >= 0)
            tag = item_or_zero(&tileset_of(state)->tags, chip_in_layer(state, each, x, y));
    return tag;
}

int32_t wolf_passage_at(const WolfState *state, int32_t x, int32_t y)
{
    const WolfMap *map = state->map;
    if (!map || (uint32_t)x >= (uint32_t)map->width || (uint32_t)y >= (uint32_t)map->height)
        return WOLF_NO_WAY;
    const WolfTileset *tileset = tileset_of(state);
    const WolfNumbers *passage = state->passage.count ? &state->passage : &tileset->passage;
    const WolfNumbers *tiles = tiles_of(state);
    for (int32_t layer = map->layers; layer-- > 0;) {
        uint32_t index = (uint32_t)((layer * map->height + y) * map->width + x);
        int32_t chip = index < tiles->count ? chip_of(tileset, tiles->items[index]) : 0;
        int32_t flags = chip || !layer ? item_or_zero(passage, chip) : WOLF_AS_BELOW;
        if (!layer || !(flags & WOLF_AS_BELOW))
            return flags;
    }
    return 0;
}

bool wolf_is_wall(const WolfState *state, int32_t x, int32_t y)
{
    int32_t flags = x < 0 || y < 0 ? WOLF_NO_WAY : wolf_passage_at(state, x / 2, y / 2);
    if (flags & WOLF_BY_QUARTERS)
        return flags & (y % 2 ? (x % 2 ? WOLF_NO_DOWN : WOLF_NO_LEFT) : (x % 2 ? WOLF_NO_RIGHT : WOLF_NO_UP));
    return (flags & WOLF_NO_WAY) == WOLF_NO_WAY;
}

static bool closes(const WolfState *state, int32_t x, int32_t y, int32_t side)
{
    int32_t flags = wolf_passage_at(state, x / 2, y / 2);
    return !(flags & WOLF_BY_QUARTERS) && (flags & WOLF_NO_WAY) != WOLF_NO_WAY && (flags & side);
}

bool wolf_can_cross(const WolfState *state, int32_t x, int32_t y, int32_t right, int32_t down)
{
    if (wolf_is_wall(state, x + right, y + down))
        return false;
    if (x / 2 == (x + right) / 2 && y / 2 == (y + down) / 2)
        return true;
    int32_t out = right > 0 ? WOLF_NO_RIGHT : right < 0 ? WOLF_NO_LEFT : down > 0 ? WOLF_NO_DOWN : WOLF_NO_UP;
    int32_t in = right > 0 ? WOLF_NO_LEFT : right < 0 ? WOLF_NO_RIGHT : down > 0 ? WOLF_NO_UP : WOLF_NO_DOWN;
    return !closes(state, x, y, out) && !closes(state, x + right, y + down, in);
}

/* Makes `own` a copy of `shared` that is at least `count` long, the rest being `blank`. */
static void make_own(WolfState *state, WolfNumbers *own, const WolfNumbers *shared, size_t count,
                     int32_t blank)
{
    count = count > shared->count ? count : shared->count;
    VECTOR_RESERVE(state->vm->heap, own, count);
    for (; own->count < count; own->count++) {
        own->items[own->count] = own->count < shared->count ? shared->items[own->count] : blank;
        vm_charge(state->vm, 1);
    }
}

void wolf_put_chip(WolfState *state, int32_t layer, int32_t x, int32_t y, int32_t chip)
{
    const WolfMap *map = state->map;
    int64_t index = tile_index(map, layer, x, y);
    int32_t automatic = wolf_within(tileset_of(state)->automatic_count, 0, UINT8_MAX);
    if (index < 0 || chip < 0 || chip >= MOST_CHIPS)
        return;
    make_own(state, &state->tiles, &map->tiles,
             (size_t)map->layers * (size_t)map->width * (size_t)map->height, AUTOMATIC_TILE);
    state->tiles.items[index] =
        chip < automatic ? (chip + 1) * AUTOMATIC_TILE + WHOLE_SHAPE : chip - automatic;
}

/* Whether a command about the map is for the model to carry out. */
static bool is_for_the_model(Model *model, const char *name, const Value *arguments, uint32_t count,
                             Value *answer)
{
    if (wolf_host_takes(model, name, arguments, count, answer))
        return false;
    if (!((WolfState *)model->state)->map)
        model_count_unhandled(model, name);
    return ((WolfState *)model->state)->map;
}

/* (layer from 1, x, y, width, height, chip) */
BUILTIN(wolf_set_tiles)
{
    WolfState *state = model->state;
    Value answer;
    if (!is_for_the_model(model, "set-tiles", arguments, count, &answer))
        return answer;
    int32_t layer = wolf_within(value_integer(arguments[0]), 0, WOLF_MOST_LAYERS + 1) - 1;
    int32_t left = value_integer(arguments[1]);
    int32_t top = value_integer(arguments[2]);
    int32_t right = wolf_within((int64_t)left + value_integer(arguments[3]), 0, state->map->width);
    int32_t bottom = wolf_within((int64_t)top + value_integer(arguments[4]), 0, state->map->height);
    for (int32_t x = left > 0 ? left : 0; x < right; x++) {
        for (int32_t y = top > 0 ? top : 0; y < bottom; y++)
            wolf_put_chip(state, layer, x, y, value_integer(arguments[5]));
        vm_charge(model->vm, 1 + 4 * (uint64_t)(bottom - wolf_within(top, 0, bottom)));
    }
    return NO_VALUE;
}

/* (chip, flags), or WOLF_UNCHANGED to put every chip back. */
BUILTIN(wolf_set_passage)
{
    WolfState *state = model->state;
    Value answer;
    if (!is_for_the_model(model, "set-passage", arguments, count, &answer))
        return answer;
    int32_t chip = value_integer(arguments[0]);
    if (chip == WOLF_UNCHANGED)
        state->passage.count = 0;
    if (chip < 0 || chip >= MOST_CHIPS)
        return NO_VALUE;
    make_own(state, &state->passage, &tileset_of(state)->passage, (size_t)chip + 1, 0);
    state->passage.items[chip] = value_integer(arguments[1]);
    return NO_VALUE;
}

BUILTIN(wolf_set_tileset)
{
    WolfState *state = model->state;
    Value answer;
    if (!is_for_the_model(model, "set-tileset", arguments, count, &answer))
        return answer;
    state->clock.tileset = value_integer(arguments[0]);
    state->passage.count = 0;
    return NO_VALUE;
}

static void change_map(WolfState *state, int32_t id)
{
    int32_t index = wolf_map_with_id(state->game, id);
    vm_charge(state->vm, state->game->maps.count);
    if (index == WOLF_NONE)
        model_count_unhandled(state->model, "transfer to a missing map");
    else if (index == state->clock.map)
        return;
    wolf_enter_map(state, index);
    vm_charge(state->vm, 16 * (uint64_t)state->characters.count + state->cost_of_pages);
    /* The new map's parallel events have their first turn in the next frame. */
    if (state->clock.phase == WOLF_MAP_PHASE)
        state->clock.cursor = (int32_t)state->characters.count;
}

/* (who, map or -1, x, y, whether those are precise, direction or 0) */
BUILTIN(wolf_transfer)
{
    WolfState *state = model->state;
    Value answer;
    if (wolf_host_takes(model, "transfer", arguments, count, &answer))
        return answer;
    WolfCharacter *character = wolf_character(state, value_integer(arguments[0]));
    if (!character) {
        model_count_unhandled(model, "transfer of a missing event");
        return NO_VALUE;
    }
    int64_t scale = value_integer(arguments[4]) ? 1 : 2;
    int32_t map = value_integer(arguments[1]);
    wolf_refresh_page(state, character);
    wolf_relocate(state, character, scale * value_integer(arguments[2]), scale * value_integer(arguments[3]));
    character->figure.moving = character->figure.touches = 0;
    wolf_face(&character->figure, value_integer(arguments[5]));
    if (!character->event && map >= 0)
        change_map(state, map);
    return NO_VALUE;
}

/* 変数操作+, and the addresses of characters. */
#include "runtime/wolf/model/model.h"

#include <stdlib.h>

typedef enum CharacterItem {
    ITEM_SHADOW = 5,
    ITEM_DIRECTION,
    ITEM_OFFSET_X,
    ITEM_OFFSET_Y,
    ITEM_GRAPHIC
} CharacterItem;

/* The tile under its feet. */
static int32_t tile_x(const WolfFigure *figure)
{
    return figure->x / 2;
}

static int32_t tile_y(const WolfFigure *figure)
{
    return (figure->y + 1) / 2;
}

/* The view follows the hero, and stops at the map's edges. */
WolfOffset wolf_scroll(const WolfState *state)
{
    const WolfSettings *settings = &state->game->settings;
    const WolfFigure *hero = &wolf_hero(state)->figure;
    if (!state->map)
        return (WolfOffset){0, 0};
    int32_t size = settings->tile_size;
    return (WolfOffset){
        wolf_within(((hero->x + 1) * size - settings->screen_width) / 2, 0,
                    wolf_within(state->map->width * size - settings->screen_width, 0, INT32_MAX)),
        wolf_within(((hero->y + 1) * size - settings->screen_height) / 2, 0,
                    wolf_within(state->map->height * size - settings->screen_height, 0, INT32_MAX))};
}

/* Returns false for a question that the model cannot answer. */
static bool ask_character(WolfState *state, const WolfCharacter *character, int32_t question, int32_t *answer)
{
    const WolfSettings *settings = &state->game->settings;
    const WolfFigure *figure = &character->figure;
    if (question == WOLF_CHARACTER_X || question == WOLF_CHARACTER_Y) {
        *answer = question == WOLF_CHARACTER_X ? tile_x(figure) : tile_y(figure);
        return true;
    }
    const WolfPage *page = wolf_page_of(character);
    int32_t size = settings->tile_size;
    int32_t screen_x = (figure->x + 1) * size / 2 - wolf_scroll(state).right;
    int32_t screen_y = (figure->y + 2) * size / 2 - wolf_scroll(state).down;
    const int32_t answers[] = {
        [WOLF_CHARACTER_PRECISE_X] = figure->x,
        figure->y,
        figure->height,
        figure->direction,
        screen_x,
        screen_y,
        figure->shadow,
        question == WOLF_CHARACTER_TAG ? wolf_tag_at(state, WOLF_NONE, tile_x(figure), tile_y(figure)) : 0,
        character->event ? character->event->id : WOLF_NONE,
        screen_x >= -size && screen_x <= settings->screen_width + size && screen_y >= -size &&
            screen_y <= settings->screen_height + size,
        figure->erased ? WOLF_NONE
        : page         ? figure->page + 1
                       : 0,
        page ? page->trigger : WOLF_NONE,
        page ? page->reach_x : 0,
        page ? page->reach_y : 0,
        figure->erased ? WOLF_NONE : figure->pattern,
        figure->moving > 0};
    const int32_t newer[] = {figure->opacity, figure->speed, figure->frequency,
                             (figure->options & WOLF_OPTION_THROUGH) != 0};
    if (question >= WOLF_CHARACTER_OPACITY && question <= WOLF_CHARACTER_THROUGH)
        *answer = newer[question - WOLF_CHARACTER_OPACITY];
    else if ((uint32_t)question < COUNT_OF(answers))
        *answer = answers[question];
    else
        return false;
    return true;
}

/* Counts the miss where there is no such character. */
static WolfCharacter *find_character(WolfState *state, int32_t who)
{
    WolfCharacter *character = wolf_character(state, who);
    if (!character && state->vm->task)
        model_count_invented(state->model, "use of a missing event");
    return character;
}

/* (question, who) */
BUILTIN(wolf_ask_character)
{
    Value reply;
    if (wolf_host_takes(model, "ask-character", arguments, count, &reply))
        return reply;
    WolfCharacter *character = find_character(model->state, value_integer(arguments[1]));
    int32_t answer = 0;
    if (character)
        wolf_refresh_page(model->state, character);
    if (character && !ask_character(model->state, character, value_integer(arguments[0]), &answer))
        model_count_invented(model, "ask-character");
    vm_charge(model->vm, 16);
    return integer_value(answer);
}

/* A page's conditions may read these, so reading one must not turn a page. */
Value wolf_get_character(WolfState *state, int32_t who, int32_t item)
{
    const WolfCharacter *character = find_character(state, who);
    const WolfPage *page = character ? wolf_page_of(character) : NULL;
    if (item == ITEM_GRAPHIC)
        return page ? string_from_utf8(state->vm->heap, page->graphic) : empty_string_value();
    if (!character)
        return integer_value(0);
    const WolfFigure *figure = &character->figure;
    const int32_t items[] = {tile_x(figure),    tile_y(figure),   figure->x,
                             figure->y,         figure->height,   figure->shadow,
                             figure->direction, figure->offset_x, figure->offset_y};
    return integer_value(items[wolf_within(item, 0, ITEM_OFFSET_Y)]);
}

void wolf_set_character(WolfState *state, int32_t who, int32_t item, Value value)
{
    WolfCharacter *character = who >= WOLF_HERO ? find_character(state, who) : NULL;
    if (!character)
        return;
    wolf_refresh_page(state, character);
    WolfFigure *figure = &character->figure;
    int32_t number = wolf_to_number(value);
    int64_t precise = item <= WOLF_CHARACTER_Y ? 2 * (int64_t)number : number;
    if (item <= WOLF_CHARACTER_PRECISE_Y) {
        wolf_glide(state, character, item % 2 ? figure->x : precise, item % 2 ? precise : figure->y);
        /* A host puts a character in its place at once. */
        figure->moving = state->vm->task ? figure->moving : 0;
    } else if (item == ITEM_DIRECTION) {
        wolf_face(figure, number);
    } else if (item == ITEM_GRAPHIC) {
        figure->visible = value_units(value).length > 0;
    } else {
        *(item == ITEM_SHADOW     ? &figure->shadow
          : item == ITEM_OFFSET_X ? &figure->offset_x
          : item == ITEM_OFFSET_Y ? &figure->offset_y
                                  : &figure->height) = number;
    }
}

static int compare_indexes(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* The first event that is there, of those that are solid if only they count. */
static const WolfCharacter *event_at(WolfState *state, WolfBox place, bool solid)
{
    Indexes near =
        wolf_characters_in(state, (WolfBox){place.left - 1, place.top - 2, place.right, place.bottom});
    if (near.count > 1)
        qsort(near.items, near.count, sizeof *near.items, compare_indexes);
    vm_charge(state->vm, 8 * (uint64_t)near.count);
    VECTOR_EACH (const uint32_t, index, &near) {
        WolfCharacter *character = &state->characters.items[*index];
        const WolfFigure *figure = &character->figure;
        bool precise = place.left == place.right;
        bool there = solid
                         ? wolf_overlap(place, (WolfBox){figure->x, figure->y, figure->x + 1, figure->y + 1})
                     : precise ? figure->x == place.left && figure->y == place.top
                               : 2 * tile_x(figure) == place.left && 2 * tile_y(figure) == place.top;
        if (!there || !character->event)
            continue;
        wolf_refresh_page(state, character);
        if (solid ? wolf_is_solid(character) && wolf_overlap(place, wolf_box_of(figure))
                  : wolf_page_of(character) != NULL)
            return character;
    }
    return NULL;
}

static bool has_wall(const WolfState *state, WolfBox place)
{
    return wolf_is_wall(state, place.left, place.top) || wolf_is_wall(state, place.right, place.top) ||
           wolf_is_wall(state, place.left, place.bottom) || wolf_is_wall(state, place.right, place.bottom);
}

static bool ask_place(WolfState *state, int32_t question, WolfBox place, int32_t *answer)
{
    int32_t x = place.left < 0 ? WOLF_NONE : place.left / 2;
    int32_t y = place.top < 0 ? WOLF_NONE : place.top / 2;
    const WolfCharacter *event = question == WOLF_PLACE_EVENT ? event_at(state, place, false) : NULL;
    if (question == WOLF_PLACE_EVENT)
        *answer = event ? event->event->id : WOLF_NONE;
    else if (question == WOLF_PLACE_WALL || question == WOLF_PLACE_BLOCKED)
        *answer = has_wall(state, place) || (question == WOLF_PLACE_BLOCKED && event_at(state, place, true));
    else if (question >= WOLF_PLACE_CHIP && question < WOLF_PLACE_LAYER_TAG)
        *answer = wolf_chip_at(state, question - WOLF_PLACE_LAYER_CHIP, x, y);
    else if (question == WOLF_PLACE_TAG ||
             (question >= WOLF_PLACE_LAYER_TAG && question < WOLF_PLACE_LAYER_TAG + 3))
        *answer = wolf_tag_at(state, question == WOLF_PLACE_TAG ? WOLF_NONE : question - WOLF_PLACE_LAYER_TAG,
                              x, y);
    else if (question == WOLF_PLACE_COUNTER)
        *answer = (wolf_passage_at(state, x, y) & WOLF_COUNTER) != 0;
    else
        return false;
    return true;
}

/* (question, x, y, whether those are precise) */
BUILTIN(wolf_ask_place)
{
    WolfState *state = model->state;
    Value reply;
    if (wolf_host_takes(model, "ask-place", arguments, count, &reply))
        return reply;
    int32_t size = value_integer(arguments[3]) ? 1 : 2;
    int32_t x = size * wolf_within(value_integer(arguments[1]), -WOLF_FARTHEST, 2 * WOLF_FARTHEST);
    int32_t y = size * wolf_within(value_integer(arguments[2]), -WOLF_FARTHEST, 2 * WOLF_FARTHEST);
    int32_t answer = 0;
    if (!state->map ||
        !ask_place(state, value_integer(arguments[0]), (WolfBox){x, y, x + size - 1, y + size - 1}, &answer))
        model_count_invented(model, "ask-place");
    vm_charge(model->vm, 16);
    return integer_value(answer);
}

/* A common event is 500000 more than its id. */
static int32_t main_event(const WolfState *state)
{
    int32_t function = state->main.task ? state->main.at.start.function : WOLF_NONE;
    if ((uint32_t)function < state->game->events.count)
        return wolf_within((int64_t)WOLF_COMMON_EVENTS + state->game->events.items[function].id, WOLF_NONE,
                           INT32_MAX);
    vm_charge(state->vm, state->characters.count);
    for (uint32_t i = 1; i < state->characters.count; i++)
        VECTOR_EACH (const WolfPage, page, &state->characters.items[i].event->pages)
            if (page->function == function)
                return state->characters.items[i].event->id;
    return WOLF_NONE;
}

BUILTIN(wolf_ask_game)
{
    WolfState *state = model->state;
    Value reply;
    if (wolf_host_takes(model, "ask-game", arguments, count, &reply))
        return reply;
    const WolfMap *map = state->map;
    const WolfCharacter *caller = wolf_character(state, WOLF_THIS_EVENT);
    int32_t question = value_integer(arguments[0]);
    if (question == WOLF_GAME_CALLER)
        return integer_value(caller ? caller->event->id : WOLF_NONE);
    if (question == WOLF_GAME_MAIN_EVENT || question == WOLF_GAME_LANGUAGE)
        return integer_value(question == WOLF_GAME_LANGUAGE ? state->game->settings.language
                                                            : main_event(state));
    if (map && (question == WOLF_GAME_MAP || question == WOLF_GAME_TILESET))
        return integer_value(question == WOLF_GAME_MAP ? map->id : state->clock.tileset);
    if (map && (question == WOLF_GAME_WIDTH || question == WOLF_GAME_HEIGHT))
        return integer_value(question == WOLF_GAME_WIDTH ? map->width : map->height);
    if (map && question == WOLF_GAME_EVENT_COUNT)
        return integer_value((int32_t)map->events.count);
    model_count_invented(model, "ask-game");
    return integer_value(0);
}

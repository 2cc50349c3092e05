/* Routes: a page's own way of moving, and 動作指定. */
#include "runtime/wolf/model/model.h"

#include "ir/code/arithmetic.h"

#include <stdlib.h>

enum {
    CHASING_DISTANCE = 20, /* in half tiles; from further away, a chaser wanders */
    JUMP_FRAMES = 16,
    PATH_RADIUS = 48 /* in tiles, around the walker */
};

static const int32_t step_directions[] = {2, 4, 6, 8, 1, 3, 7, 9};
static const int32_t clockwise[] = {8, 9, 6, 3, 2, 1, 4, 7};

static int32_t turned(const WolfState *state, int32_t direction, int32_t turns)
{
    int32_t index = 0;
    while (index < 7 && clockwise[index] != direction)
        index++;
    return clockwise[(index + 8 + turns * (state->game->settings.directions == 8 ? 1 : 2)) % 8];
}

static int32_t random_direction(WolfState *state)
{
    return step_directions[vm_random_between(state->vm, 0, state->game->settings.directions == 8 ? 7 : 3)];
}

static int32_t direction_to(const WolfState *state, const WolfFigure *figure, int64_t x, int64_t y)
{
    int64_t right = x - figure->x;
    int64_t down = y - figure->y;
    if (state->game->settings.directions == 8)
        return wolf_direction_of(right, down);
    return llabs(right) > llabs(down) ? wolf_direction_of(right, 0) : wolf_direction_of(0, down);
}

/* Straight there if that is free, else along whichever axis is. */
static bool step_toward(WolfState *state, WolfCharacter *character, int64_t x, int64_t y)
{
    const WolfFigure *figure = &character->figure;
    int32_t tries[] = {direction_to(state, figure, x, y), wolf_direction_of(x - figure->x, 0),
                       wolf_direction_of(0, y - figure->y)};
    for (size_t i = 0; i < COUNT_OF(tries); i++)
        if ((i == 0 || (tries[i] != 5 && tries[i] != tries[0])) && wolf_step(state, character, tries[i]))
            return true;
    return false;
}

/* The first direction of a shortest way over whole tiles, searched from the goal back; or 0. */
static int32_t find_path(WolfState *state, const WolfFigure *figure, int32_t goal_x, int32_t goal_y)
{
    enum {
        SIDE = 2 * PATH_RADIUS + 1
    };
    int32_t left = figure->x / 2 - PATH_RADIUS;
    int32_t top = figure->y / 2 - PATH_RADIUS;
    if (abs(goal_x - figure->x / 2) > PATH_RADIUS || abs(goal_y - figure->y / 2) > PATH_RADIUS)
        return 0;
    Heap *heap = heap_create_child(state->vm->heap);
    uint8_t *ways = HEAP_ARRAY(heap, uint8_t, SIDE * SIDE);
    Indexes queue = {0};
    VECTOR_PUSH(heap, &queue, (uint32_t)((goal_y - top) * SIDE + goal_x - left));
    ways[queue.items[0]] = 5;
    for (uint32_t next = 0; next < queue.count && !ways[SIDE * SIDE / 2]; next++) {
        for (int i = 0; i < 4; i++) {
            WolfOffset offset = wolf_offset_of(step_directions[i]);
            int32_t x = (int32_t)(queue.items[next] % SIDE) - offset.right;
            int32_t y = (int32_t)(queue.items[next] / SIDE) - offset.down;
            WolfBox box = {2 * (left + x), 2 * (top + y), 2 * (left + x) + 1, 2 * (top + y) + 1};
            if (x < 0 || y < 0 || x >= SIDE || y >= SIDE || ways[y * SIDE + x] ||
                wolf_is_wall(state, box.left, box.bottom) || !wolf_tiles_allow(state, box, offset) ||
                !wolf_tiles_allow(state, wolf_shifted(box, offset), offset))
                continue;
            ways[y * SIDE + x] = (uint8_t)step_directions[i];
            VECTOR_PUSH(heap, &queue, (uint32_t)(y * SIDE + x));
        }
    }
    int32_t direction = ways[SIDE * SIDE / 2];
    vm_charge(state->vm, 200 + 200 * (uint64_t)queue.count);
    heap_destroy(heap);
    return direction;
}

typedef enum Outcome {
    STEP_DONE,
    STEP_BLOCKED,
    STEP_GOES_ON
} Outcome;

static Outcome follow_path(WolfState *state, WolfCharacter *character, int32_t x, int32_t y)
{
    WolfFigure *figure = &character->figure;
    if (figure->x == 2 * (int64_t)x && figure->y == 2 * (int64_t)y)
        return STEP_DONE;
    /* Between two tiles, go on to the next. */
    WolfOffset facing = wolf_offset_of(figure->direction);
    int32_t direction = figure->x % 2   ? wolf_direction_of(facing.right ? facing.right : -1, 0)
                        : figure->y % 2 ? wolf_direction_of(0, facing.down ? facing.down : -1)
                                        : find_path(state, figure, wolf_within(x, 0, WOLF_MOST_MAP_SIDE),
                                                    wolf_within(y, 0, WOLF_MOST_MAP_SIDE));
    if (!direction || direction == 5)
        return STEP_DONE;
    int32_t whole_steps = figure->whole_steps;
    figure->whole_steps = whole_steps && figure->x % 2 == 0 && figure->y % 2 == 0;
    bool stepped = wolf_step(state, character, direction);
    figure->whole_steps = whole_steps;
    return stepped ? STEP_GOES_ON : STEP_BLOCKED;
}

static bool step_backward(WolfState *state, WolfCharacter *character)
{
    int32_t facing = character->figure.direction;
    bool stepped = wolf_step(state, character, 10 - wolf_within(facing, 1, 9));
    character->figure.direction = facing;
    return stepped;
}

static void jump(WolfState *state, WolfCharacter *character, int64_t x, int64_t y)
{
    WolfFigure *figure = &character->figure;
    if (!(figure->options & WOLF_OPTION_FIXED_DIRECTION))
        wolf_face(figure, wolf_direction_of(x - figure->x, y - figure->y));
    wolf_relocate(state, character, x, y);
    figure->moving = JUMP_FRAMES;
}

/* Each of these three returns whether the step is of its kind. */

static bool take_moving_step(WolfState *state, WolfCharacter *character, WolfStep step, Outcome *outcome)
{
    WolfFigure *figure = &character->figure;
    const WolfFigure *hero = &wolf_hero(state)->figure;
    int64_t x = 2 * (int64_t)step.numbers[0];
    int64_t y = 2 * (int64_t)step.numbers[1];
    const WolfCharacter *other =
        step.code == WOLF_STEP_TO_EVENT ? wolf_character(state, step.numbers[0]) : NULL;
    bool stepped = true;
    if (step.code >= 0 && step.code < WOLF_STEP_FACE)
        stepped = wolf_step(state, character, step_directions[step.code]);
    else if (step.code == WOLF_STEP_RANDOM || step.code == WOLF_STEP_FORWARD)
        stepped = wolf_step(state, character,
                            step.code == WOLF_STEP_RANDOM ? random_direction(state) : figure->direction);
    else if (step.code == WOLF_STEP_BACK)
        stepped = step_backward(state, character);
    else if (step.code == WOLF_STEP_TO_HERO)
        stepped = step_toward(state, character, hero->x, hero->y);
    else if (step.code == WOLF_STEP_FROM_HERO)
        stepped = step_toward(state, character, 2 * figure->x - hero->x, 2 * figure->y - hero->y);
    else if (step.code == WOLF_STEP_TO_EVENT)
        stepped = !other || step_toward(state, character, other->figure.x, other->figure.y);
    else if (step.code == WOLF_STEP_TO_PLACE)
        stepped = step_toward(state, character, x, y);
    else if (step.code == WOLF_STEP_JUMP)
        jump(state, character, figure->x + x, figure->y + y);
    else if (step.code == WOLF_STEP_JUMP_TO)
        jump(state, character, x, y);
    else if (step.code < WOLF_STEP_PATH_SIMPLE || step.code > WOLF_STEP_PATH_THOROUGH)
        return false;
    else
        *outcome = follow_path(state, character, step.numbers[0], step.numbers[1]);
    if (!stepped)
        *outcome = STEP_BLOCKED;
    return true;
}

static bool take_turning_step(WolfState *state, WolfFigure *figure, int32_t code)
{
    const WolfFigure *hero = &wolf_hero(state)->figure;
    if (code >= WOLF_STEP_FACE && code < WOLF_STEP_RANDOM)
        wolf_face(figure, step_directions[code - WOLF_STEP_FACE]);
    else if (code == WOLF_STEP_TURN_RIGHT || code == WOLF_STEP_TURN_LEFT)
        wolf_face(figure, turned(state, figure->direction, code == WOLF_STEP_TURN_RIGHT ? 1 : -1));
    else if (code == WOLF_STEP_TURN_EITHER)
        wolf_face(figure, turned(state, figure->direction, 2 * vm_random_between(state->vm, 0, 1) - 1));
    else if (code == WOLF_STEP_FACE_RANDOM)
        wolf_face(figure, random_direction(state));
    else if (code == WOLF_STEP_FACE_HERO)
        wolf_face(figure, direction_to(state, figure, hero->x, hero->y));
    else if (code == WOLF_STEP_FACE_AWAY)
        wolf_face(figure, 10 - direction_to(state, figure, hero->x, hero->y));
    else
        return false;
    return true;
}

static bool take_setting_step(WolfFigure *figure, int32_t code, int32_t number)
{
    if (code >= WOLF_STEP_OPTIONS && code < WOLF_STEP_OPTIONS + 10) {
        int32_t option = WOLF_MEMBER((code - WOLF_STEP_OPTIONS) / 2);
        figure->options = code % 2 ? figure->options & ~option : figure->options | option;
    } else if (code == WOLF_STEP_HALF || code == WOLF_STEP_WHOLE) {
        figure->whole_steps = code == WOLF_STEP_WHOLE;
    } else if (code >= WOLF_STEP_PATTERN_1 && code <= WOLF_STEP_PATTERN_3) {
        figure->pattern = code - WOLF_STEP_PATTERN_1;
    } else if (code == WOLF_STEP_PATTERN_4 || code == WOLF_STEP_PATTERN_5) {
        figure->pattern = code - WOLF_STEP_PATTERN_4 + 3;
    } else if (code == WOLF_STEP_GRAPHIC) {
        figure->visible = number > 0;
    } else {
        int32_t *setting = code == WOLF_STEP_SPEED       ? &figure->speed
                           : code == WOLF_STEP_FREQUENCY ? &figure->frequency
                           : code == WOLF_STEP_OPACITY   ? &figure->opacity
                           : code == WOLF_STEP_HEIGHT    ? &figure->height
                           : code == WOLF_STEP_WAIT      ? &figure->resting
                                                         : NULL;
        if (setting)
            *setting = number;
        return setting || code == WOLF_STEP_ANIMATION;
    }
    return true;
}

/* In a step, the first ten addresses are the Self of the event that moves. */
static int32_t own_address(const WolfCharacter *character, int32_t address)
{
    bool own =
        character->event && address >= WOLF_AT_EVENT_SELF && address < WOLF_AT_EVENT_SELF + WOLF_SELF_COUNT;
    return own ? wrapping_add(address, wrapping_multiply(character->event->id, WOLF_SELF_COUNT)) : address;
}

static Outcome take_step(WolfState *state, WolfCharacter *character, WolfStep step, int32_t event)
{
    int32_t target = own_address(character, step.numbers[0]);
    for (size_t i = 0; i < COUNT_OF(step.numbers); i++)
        step.numbers[i] = wolf_get_number(state, own_address(character, step.numbers[i]), event);
    Outcome outcome = STEP_DONE;
    vm_charge(state->vm, 16);
    if (step.code == WOLF_STEP_ASSIGN || step.code == WOLF_STEP_ADD)
        wolf_set(
            state, target, event,
            integer_value(wrapping_add(step.code == WOLF_STEP_ADD ? step.numbers[0] : 0, step.numbers[1])));
    else if (!take_moving_step(state, character, step, &outcome) &&
             !take_turning_step(state, &character->figure, step.code) &&
             !take_setting_step(&character->figure, step.code, step.numbers[0]))
        model_count_unhandled(state->model, step.code == WOLF_STEP_SOUND ? "sound" : "step of a route");
    return outcome;
}

static const WolfRoute *route_of(const WolfState *state, const WolfWalk *walk)
{
    return walk->route && (uint32_t)walk->route < state->game->routes.count
               ? &state->game->routes.items[walk->route]
               : NULL;
}

/* Takes steps until one takes time, but never more than the route has. */
static void walk_route(WolfState *state, WolfCharacter *character, WolfWalk *walk)
{
    const WolfRoute *route = route_of(state, walk);
    const WolfFigure *figure = &character->figure;
    int32_t outer = *wolf_caller(state);
    *wolf_caller(state) = walk->caller;
    for (uint32_t taken = 0;
         route && taken <= route->steps.count && figure->moving <= 0 && figure->resting <= 0; taken++) {
        if ((uint32_t)walk->step >= route->steps.count) {
            walk->step = 0;
            walk->route = route->flags & WOLF_ROUTE_REPEATS ? walk->route : 0;
            break;
        }
        Outcome outcome = take_step(state, character, route->steps.items[walk->step], walk->event);
        if (outcome == STEP_BLOCKED && !(route->flags & WOLF_ROUTE_SKIPS))
            break;
        walk->step += outcome != STEP_GOES_ON;
        if (walk == &figure->forced && state->main.at.wait == WOLF_FOR_MOVES &&
            !(route->flags & WOLF_ROUTE_REPEATS))
            state->clock.stalled_for = 0;
    }
    walk->route = route ? walk->route : 0;
    *wolf_caller(state) = outer;
}

static void move_by_itself(WolfState *state, WolfCharacter *character, int32_t movement)
{
    static const int32_t rests[] = {0, 4, 8, 16, 32, 64, 128};
    WolfFigure *figure = &character->figure;
    const WolfFigure *hero = &wolf_hero(state)->figure;
    bool near = abs(hero->x - figure->x) + abs(hero->y - figure->y) <= CHASING_DISTANCE;
    if (movement == WOLF_FOLLOWS_ROUTE)
        walk_route(state, character, &figure->own);
    else if (movement == WOLF_CHASES && near)
        step_toward(state, character, hero->x, hero->y);
    else
        wolf_step(state, character, random_direction(state));
    if (figure->resting <= 0)
        figure->resting = rests[wolf_within(figure->frequency, 0, COUNT_OF(rests) - 1)];
}

static void move_character(WolfState *state, WolfCharacter *character)
{
    WolfFigure *figure = &character->figure;
    if (figure->moving > 0)
        figure->moving--;
    else if (figure->resting > 0)
        figure->resting--;
    if (figure->moving > 0)
        return;
    if (figure->touches)
        wolf_hero_arrived(state);
    figure->touches = false;
    const WolfPage *page = wolf_page_of(character);
    if (figure->forced.route)
        walk_route(state, character, &figure->forced);
    else if (page && page->movement != WOLF_STANDS && figure->resting <= 0 &&
             (!state->main.task || state->clock.others_move))
        move_by_itself(state, character, page->movement);
}

void wolf_move_characters(WolfState *state)
{
    VECTOR_EACH (WolfCharacter, character, &state->characters) {
        const WolfFigure *figure = &character->figure;
        if (character->may_roam | figure->moving | figure->resting | figure->touches | figure->forced.route)
            move_character(state, character);
    }
}

/* (who, route, the common event whose CSelf its steps read) */
BUILTIN(wolf_move)
{
    WolfState *state = model->state;
    int32_t who = value_integer(arguments[0]);
    Value answer;
    if (wolf_host_takes(model, "move", arguments, 2, &answer))
        return answer;
    WolfCharacter *character = who >= WOLF_HERO ? wolf_character(state, who) : NULL;
    if (!character) {
        model_count_unhandled(model, who >= WOLF_HERO ? "move of a missing event" : "move of the party");
        return NO_VALUE;
    }
    wolf_refresh_page(state, character);
    character->figure.resting = 0;
    character->figure.forced =
        (WolfWalk){value_integer(arguments[1]), 0, value_integer(arguments[2]), *wolf_caller(state)};
    /* The first steps are taken now, while the variables that they read still hold what the command meant. */
    walk_route(state, character, &character->figure.forced);
    return NO_VALUE;
}

static bool is_on_a_route(const WolfState *state, const WolfCharacter *character)
{
    const WolfRoute *route = character ? route_of(state, &character->figure.forced) : NULL;
    return route && !(route->flags & WOLF_ROUTE_REPEATS);
}

/* For one character, or with no argument for all. */
BUILTIN(wolf_wait_for_moves)
{
    WolfState *state = model->state;
    bool waits = count && is_on_a_route(state, wolf_character(state, value_integer(arguments[0])));
    for (uint32_t i = 0; !count && i < state->characters.count; i++)
        waits |= is_on_a_route(state, &state->characters.items[i]);
    vm_charge(model->vm, state->characters.count);
    WolfRunner *runner = wolf_running(state);
    if (runner)
        runner->at.wait = waits ? WOLF_FOR_MOVES : WOLF_NOT_WAITING;
    return waits ? vm_retry(model->vm) : NO_VALUE;
}

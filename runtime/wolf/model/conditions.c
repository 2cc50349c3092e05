/* What events wait for, and which page of a map event holds. The engine asks on each frame; nearly every
 * condition compares one cell with a constant, and a page stands for as long as its cells keep their values.
 */
#include "runtime/wolf/model/model.h"

static void prepare_condition(const WolfProgram *program, WolfScope scope, WolfCondition *condition)
{
    int64_t cell = wolf_cell_number_of(program, scope, wolf_address(condition->address));
    if (cell == WOLF_NONE || condition->value >= WOLF_AT_EVENT_SELF || condition->value == INT32_MIN ||
        (uint32_t)condition->test >= WOLF_TEST_COUNT)
        return;
    const uint32_t value = (uint32_t)condition->value;
    const uint32_t least = (uint32_t)INT32_MIN;
    const uint32_t ends[WOLF_TEST_COUNT][2] = {
        [WOLF_ABOVE] = {value + 1, INT32_MAX}, [WOLF_AT_LEAST] = {value, INT32_MAX},
        [WOLF_EQUAL] = {value, value},         [WOLF_AT_MOST] = {least, value},
        [WOLF_BELOW] = {least, value - 1},     [WOLF_OTHER] = {value + 1, value - 1},
        [WOLF_HAS_BITS] = {value, value}};
    const uint32_t *run = ends[condition->test];
    condition->quick = (WolfCellTest){
        (uint32_t)cell + 1, condition->test == WOLF_HAS_BITS ? value : UINT32_MAX, run[0], run[1] - run[0]};
}

void wolf_prepare_conditions(WolfProgram *program)
{
    WolfGame *game = &program->game;
    /* For a common event, the map and the caller are not known until it asks. */
    for (uint32_t i = 0; i < game->events.count; i++)
        prepare_condition(program, (WolfScope){NULL, INT32_MIN, (int32_t)i},
                          &game->events.items[i].condition);
    VECTOR_EACH (const WolfMap, map, &game->maps)
        VECTOR_EACH (const WolfMapEvent, event, &map->events)
            VECTOR_EACH (WolfPage, page, &event->pages)
                VECTOR_EACH (WolfCondition, condition, &page->conditions)
                    prepare_condition(program, (WolfScope){map, wolf_selves_of(map, event), WOLF_NONE},
                                      condition);
}

bool wolf_holds_slowly(WolfState *state, const WolfCondition *condition, int32_t event)
{
    int32_t a = wolf_get_number(state, condition->address, event);
    int32_t b = wolf_get_number(state, condition->value, event);
    const bool results[] = {a > b, a >= b, a == b, a <= b, a < b, a != b, (a & b) == b};
    vm_charge(state->vm, 4);
    return (uint32_t)condition->test < COUNT_OF(results) && results[condition->test];
}

/* `count` of the watch's cells are taken. */
static void watch_cell(WolfWatch *watch, uint32_t *count, uint32_t cell)
{
    if ((*count > 0 && watch->cells[0] == cell) || (*count > 1 && watch->cells[1] == cell))
        return;
    if (*count < COUNT_OF(watch->cells))
        watch->cells[(*count)++] = cell;
    else
        watch->is_set = false;
}

static bool page_holds(WolfState *state, const WolfPage *page, WolfWatch *watch, uint32_t *count)
{
    VECTOR_EACH (const WolfCondition, condition, &page->conditions) {
        if (condition->quick.cell)
            watch_cell(watch, count, condition->quick.cell - 1);
        else
            watch->is_set = false;
        if (!wolf_holds(state, condition, WOLF_NONE))
            return false;
    }
    return true;
}

static void take_on_page(WolfFigure *figure, const WolfPage *page, int32_t selves)
{
    figure->visible = page->graphic.length || page->tile != WOLF_NONE;
    figure->speed = page->speed;
    figure->frequency = page->frequency;
    figure->options = page->options;
    figure->opacity = page->opacity;
    figure->shadow = page->shadow;
    figure->pattern = page->pattern;
    figure->direction = page->direction;
    figure->own = (WolfWalk){.route = page->movement == WOLF_FOLLOWS_ROUTE ? page->route : 0,
                             .event = WOLF_NONE,
                             .caller = selves};
}

void wolf_turn_page(WolfState *state, WolfCharacter *character)
{
    /* The inputs of the event after the last, which nothing writes. */
    uint32_t still = wolf_cself_number(state->program, (int32_t)state->game->events.count, 0);
    WolfWatch watch = {.cells = {still, still}, .is_set = true, .trigger = WOLF_NONE};
    if (character->event) {
        const WolfPage *pages = character->event->pages.items;
        int32_t outer = *wolf_caller(state);
        int32_t selves = *wolf_caller(state) = wolf_selves_of(state->map, character->event);
        int32_t page = character->figure.erased ? WOLF_NONE : (int32_t)character->event->pages.count - 1;
        for (uint32_t count = 0; page >= 0 && !page_holds(state, &pages[page], &watch, &count);)
            page--;
        *wolf_caller(state) = outer;
        if (page != WOLF_NONE && page != character->figure.page)
            take_on_page(&character->figure, &pages[page], selves);
        if (page != WOLF_NONE)
            watch.trigger = (int8_t)wolf_within(pages[page].trigger, WOLF_NONE, INT8_MAX);
        character->figure.page = page;
    }
    for (size_t i = 0; i < COUNT_OF(watch.cells); i++)
        watch.values[i] = state->vm->cells[watch.cells[i]];
    character->watch = watch;
}

void wolf_refresh_page(WolfState *state, WolfCharacter *character)
{
    vm_charge(state->vm, character->cost);
    if (!wolf_page_stands(state->vm->cells, character))
        wolf_turn_page(state, character);
}

uint32_t wolf_cost_of_pages(const WolfMapEvent *event)
{
    uint32_t cost = 1;
    VECTOR_EACH (const WolfPage, page, &event->pages)
        cost += page->conditions.count;
    return cost;
}

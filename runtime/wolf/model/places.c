/* Who is where. The map is cut into squares, and each character is in the list for its square's hash, so a
 * step costs the same however many others there are. Lists hold 1 + an index, and their order means nothing.
 */
#include "runtime/wolf/model/model.h"

enum {
    SQUARE_SHIFT = 2, /* two tiles a side */
    LISTS_FOR_EACH = 2
};

static uint32_t square_of(int32_t coordinate)
{
    return (uint32_t)(coordinate + 4 * WOLF_FARTHEST) >> SQUARE_SHIFT;
}

static uint32_t *list_of(const WolfState *state, uint32_t across, uint32_t down)
{
    uint32_t hash = across * 0x9E3779B1U + down * 0xC13FA9A9U;
    return &state->places.items[(uint64_t)hash * state->places.count >> 32];
}

static uint32_t *list_for(const WolfState *state, const WolfFigure *figure)
{
    return list_of(state, square_of(figure->x), square_of(figure->y));
}

static void enter_list(WolfState *state, WolfCharacter *character, uint32_t *list)
{
    uint32_t number = (uint32_t)(character - state->characters.items) + 1;
    character->previous = 0;
    character->next = *list;
    if (*list)
        state->characters.items[*list - 1].previous = number;
    *list = number;
}

void wolf_list_places(WolfState *state)
{
    uint32_t count = LISTS_FOR_EACH * state->characters.count;
    VECTOR_RESERVE(state->vm->heap, &state->places, count);
    VECTOR_RESERVE(state->vm->heap, &state->near, state->characters.count);
    state->places.count = count;
    memset(state->places.items, 0, count * sizeof *state->places.items);
    VECTOR_EACH (WolfCharacter, character, &state->characters)
        enter_list(state, character, list_for(state, &character->figure));
}

void wolf_place(WolfFigure *figure, int64_t x, int64_t y)
{
    figure->x = wolf_within(x, -WOLF_FARTHEST, WOLF_FARTHEST);
    figure->y = wolf_within(y, -WOLF_FARTHEST, WOLF_FARTHEST);
}

void wolf_relocate(WolfState *state, WolfCharacter *character, int64_t x, int64_t y)
{
    WolfCharacter *characters = state->characters.items;
    uint32_t *old = list_for(state, &character->figure);
    wolf_place(&character->figure, x, y);
    uint32_t *list = list_for(state, &character->figure);
    if (list == old)
        return;
    *(character->previous ? &characters[character->previous - 1].next : old) = character->next;
    if (character->next)
        characters[character->next - 1].previous = character->previous;
    enter_list(state, character, list);
}

Indexes wolf_characters_in(WolfState *state, WolfBox box)
{
    Indexes found = {state->near.items, 0, state->near.capacity};
    uint64_t passed = 0;
    for (uint32_t down = square_of(box.top); down <= square_of(box.bottom); down++) {
        for (uint32_t across = square_of(box.left); across <= square_of(box.right); across++) {
            for (uint32_t number = *list_of(state, across, down); number; passed++) {
                const WolfCharacter *character = &state->characters.items[number - 1];
                int32_t x = character->figure.x;
                int32_t y = character->figure.y;
                if (x >= box.left && x <= box.right && y >= box.top && y <= box.bottom &&
                    square_of(x) == across && square_of(y) == down)
                    found.items[found.count++] = number - 1;
                number = character->next;
            }
        }
    }
    vm_charge(state->vm, 2 * passed);
    return found;
}

/* Pictures, as state that scripts can ask about. Nothing is drawn, and a change takes no time. */
#include "runtime/wolf/model/model.h"

enum {
    MOST_PICTURES = 100000
};

/* The arguments of show-picture; move-picture stops before SOURCE. */
typedef enum Argument {
    FIRST,
    LAST,
    RELATIVE,
    X,
    Y,
    PATTERN,
    OPACITY,
    ANGLE,
    ZOOM_X,
    ZOOM_Y,
    RED = 13,
    SOURCE = 16,
    TEXT,
    WIDTH,
    HEIGHT
} Argument;

/* The index of the first picture whose number is at least this. */
static uint32_t position_of(const WolfState *state, int64_t number)
{
    uint32_t low = 0;
    for (uint32_t high = state->pictures.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (state->pictures.items[middle].at.number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const WolfPicture *wolf_picture(const WolfState *state, int32_t number)
{
    uint32_t index = position_of(state, number);
    return index < state->pictures.count && state->pictures.items[index].at.number == number
               ? &state->pictures.items[index]
               : NULL;
}

void wolf_erase_pictures(WolfState *state, int32_t first, int32_t last)
{
    WolfPicture *pictures = state->pictures.items;
    uint32_t start = position_of(state, first);
    uint32_t end = position_of(state, last + 1LL);
    if (start >= end)
        return;
    for (uint32_t i = start; i < end; i++)
        value_release(state->vm->heap, pictures[i].text);
    memmove(pictures + start, pictures + end, (state->pictures.count - end) * sizeof *pictures);
    vm_charge(state->vm, state->pictures.count - start);
    state->pictures.count -= end - start;
}

static void change(int32_t *setting, Value value)
{
    if (value_integer(value) != WOLF_UNCHANGED)
        *setting = value_integer(value);
}

static void restyle(WolfPicture *picture, const Value *arguments)
{
    bool relative = value_integer(arguments[RELATIVE]);
    picture->at.x = wolf_within((relative ? (int64_t)picture->at.x : 0) + value_integer(arguments[X]),
                                INT32_MIN, INT32_MAX);
    picture->at.y = wolf_within((relative ? (int64_t)picture->at.y : 0) + value_integer(arguments[Y]),
                                INT32_MIN, INT32_MAX);
    change(&picture->at.pattern, arguments[PATTERN]);
    change(&picture->at.opacity, arguments[OPACITY]);
    change(&picture->at.angle, arguments[ANGLE]);
    change(&picture->at.zoom_x, arguments[ZOOM_X]);
    change(&picture->at.zoom_y, arguments[ZOOM_Y]);
    for (int i = 0; i < 3; i++)
        change(&picture->at.colour[i], arguments[RED + i]);
}

/* Gives the picture `first`, with one for each number up to `last` after it, or NULL past the limit. The
 * later pictures move once, and not once for each that is added. */
static WolfPicture *find_or_add(WolfState *state, int32_t first, int32_t last)
{
    uint32_t start = position_of(state, first);
    uint32_t end = position_of(state, last + 1LL);
    uint32_t later = state->pictures.count - end;
    int64_t span = (int64_t)last - first + 1;
    if (start + span + later > MOST_PICTURES)
        return NULL;
    VECTOR_RESERVE(state->vm->heap, &state->pictures, start + span + later);
    WolfPicture *pictures = state->pictures.items;
    if (start + span == end)
        return pictures + start;
    memmove(pictures + start + span, pictures + end, later * sizeof *pictures);
    vm_charge(state->vm, later);
    state->pictures.count = (uint32_t)(start + span + later);
    WolfPicture fresh = {
        .at = {.pattern = 1, .opacity = 255, .zoom_x = 100, .zoom_y = 100, .colour = {100, 100, 100}}};
    while (span-- > 0) {
        fresh.at.number = (int32_t)(first + span);
        bool is_shown = end > start && pictures[end - 1].at.number == fresh.at.number;
        pictures[start + span] = is_shown ? pictures[--end] : fresh;
    }
    return pictures + start;
}

BUILTIN(wolf_show_picture)
{
    WolfState *state = model->state;
    Value answer;
    if (wolf_host_takes(model, "show-picture", arguments, count, &answer))
        return answer;
    int32_t first = value_integer(arguments[FIRST]);
    int32_t last = value_integer(arguments[LAST]);
    if (first > last)
        return NO_VALUE;
    WolfPicture *picture = find_or_add(state, first, last);
    if (!picture)
        return vm_fail(model->vm, "wolf-too-many-pictures", "more pictures are shown than the limit of %d",
                       MOST_PICTURES);
    for (int64_t number = first; number <= last; number++, picture++) {
        restyle(picture, arguments);
        picture->at.source = value_integer(arguments[SOURCE]);
        picture->at.width = value_integer(arguments[WIDTH]);
        picture->at.height = value_integer(arguments[HEIGHT]);
        value_replace(model->heap, &picture->text, wolf_to_text(model->heap, arguments[TEXT]));
        vm_charge(model->vm, 50);
    }
    return NO_VALUE;
}

BUILTIN(wolf_move_picture)
{
    WolfState *state = model->state;
    Value answer;
    if (wolf_host_takes(model, "move-picture", arguments, count, &answer))
        return answer;
    uint32_t end = position_of(state, value_integer(arguments[LAST]) + 1LL);
    for (uint32_t i = position_of(state, value_integer(arguments[FIRST])); i < end; i++) {
        restyle(&state->pictures.items[i], arguments);
        vm_charge(model->vm, 4);
    }
    return NO_VALUE;
}

BUILTIN(wolf_erase_picture)
{
    Value answer;
    if (!wolf_host_takes(model, "erase-picture", arguments, count, &answer))
        wolf_erase_pictures(model->state, value_integer(arguments[FIRST]), value_integer(arguments[LAST]));
    return answer;
}

/* (question, picture) */
BUILTIN(wolf_ask_picture)
{
    Value reply;
    if (wolf_host_takes(model, "ask-picture", arguments, count, &reply))
        return reply;
    int32_t question = value_integer(arguments[0]);
    const WolfPicture *picture = wolf_picture(model->state, value_integer(arguments[1]));
    if (!picture)
        return integer_value(
            question == WOLF_PICTURE_SHOWN || question == WOLF_PICTURE_UNDER_MOUSE ? 0 : WOLF_NONE);
    const int32_t answers[] = {picture->at.x,
                               picture->at.y,
                               picture->at.width,
                               picture->at.height,
                               picture->at.pattern,
                               picture->at.opacity,
                               picture->at.angle,
                               picture->at.zoom_x == 100 ? picture->at.zoom_y : picture->at.zoom_x,
                               0,
                               true,
                               picture->at.source == WOLF_LETTERS ? true : WOLF_NONE,
                               picture->at.zoom_x,
                               picture->at.zoom_y};
    /* Only a window's size is known without the image or the font. */
    bool asks_size = question == WOLF_PICTURE_WIDTH || question == WOLF_PICTURE_HEIGHT;
    if ((uint32_t)question < COUNT_OF(answers) && (!asks_size || picture->at.source == WOLF_WINDOW))
        return integer_value(answers[question]);
    model_count_invented(model, asks_size ? "size of a picture" : "ask-picture");
    return integer_value(0);
}

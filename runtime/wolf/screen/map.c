/* A WOLF game as characters: tiles by what they let pass, events by their initials. */
#include "runtime/wolf/screen/map.h"

#include "ir/base/text/display.h"
#include "ir/base/text/text.h"

enum {
    MOST_TEXT_LINES = 16,
    BRIGHT = 100 /* a picture's own colour */
};

typedef struct Tile {
    const WolfCharacter *event;
    const WolfPicture *panel;
    bool has_hero;
} Tile;

typedef struct View {
    WolfState *state;
    Heap *heap;
    Buffer *output;
    bool colour;
    int32_t left, top, width, height;
    Tile *tiles;
} View;

static Tile *tile_at(const View *view, int64_t x, int64_t y)
{
    x -= view->left;
    y -= view->top;
    return x >= 0 && y >= 0 && x < view->width && y < view->height ? &view->tiles[y * view->width + x] : NULL;
}

static void place_characters(const View *view)
{
    VECTOR_EACH (const WolfCharacter, character, &view->state->characters) {
        const WolfFigure *figure = &character->figure;
        Tile *tile = tile_at(view, figure->x / 2, (figure->y + 1) / 2);
        if (tile && !character->event)
            tile->has_hero = true;
        else if (tile && figure->visible && figure->page != WOLF_NONE && figure->opacity > 0)
            tile->event = character;
    }
}

/* A coloured box no larger than a tile marks that tile: games show ranges and targets so. */
static void place_panels(const View *view)
{
    int32_t size = view->state->game->settings.tile_size;
    WolfOffset scroll = wolf_scroll(view->state);
    VECTOR_EACH (const WolfPicture, picture, &view->state->pictures) {
        const int32_t *colour = picture->at.colour;
        Tile *tile = tile_at(view, ((int64_t)picture->at.x + scroll.right) / size,
                             ((int64_t)picture->at.y + scroll.down) / size);
        if (tile && picture->at.source == WOLF_WINDOW && picture->at.opacity > 0 &&
            picture->at.width <= size && picture->at.height <= size &&
            (colour[0] != colour[1] || colour[1] != colour[2]))
            tile->panel = picture;
    }
}

/* The first character of an event's name. */
static Slice initial_of(const View *view, const WolfCharacter *character)
{
    Buffer safe = {0};
    Slice name = character->event->name;
    display_line(view->heap, &safe, (Slice){name.bytes, display_offset(name, 1)});
    uint32_t width = display_width(buffer_slice(&safe));
    return width == 1 || width == 2 ? buffer_slice(&safe) : SLICE("?");
}

static Slice glyph_of(const View *view, const Tile *tile, int32_t x, int32_t y, int *foreground)
{
    const WolfFigure *hero = &wolf_hero(view->state)->figure;
    *foreground = 97;
    if (tile->has_hero && hero->visible && hero->opacity > 0)
        return SLICE("@");
    if (tile->event)
        return initial_of(view, tile->event);
    *foreground = 31 + (wolf_chip_at(view->state, WOLF_NONE, x, y) + 5) % 6;
    if (wolf_is_wall(view->state, 2 * x, 2 * y + 1) && wolf_is_wall(view->state, 2 * x + 1, 2 * y + 1))
        return SLICE("#");
    int32_t tag = wolf_tag_at(view->state, WOLF_NONE, x, y);
    return tag > 1 && tag < 10 ? (Slice){&"0123456789"[tag], 1} : SLICE(".");
}

static int background_of(const WolfPicture *panel)
{
    if (!panel)
        return 49;
    const int32_t *colour = panel->at.colour;
    return 40 + (colour[0] >= BRIGHT) + 2 * (colour[1] >= BRIGHT) + 4 * (colour[2] >= BRIGHT);
}

static void draw_tile(const View *view, int32_t x, int32_t y)
{
    const Tile *tile = tile_at(view, x, y);
    int foreground;
    Slice glyph = glyph_of(view, tile, x, y, &foreground);
    if (view->colour)
        buffer_format(view->heap, view->output, "\x1B[%d;%d;%dm", tile->has_hero ? 7 : 27,
                      tile->panel ? 97 : foreground, background_of(tile->panel));
    buffer_append(view->heap, view->output, glyph);
    if (display_width(glyph) == 1)
        VECTOR_PUSH(view->heap, view->output,
                    (char)(tile->has_hero && glyph.bytes[0] != '@' ? '<'
                           : tile->panel                           ? '+'
                                                                   : ' '));
}

static void draw_map(View *view, uint32_t columns, uint32_t rows)
{
    const WolfMap *map = view->state->map;
    const WolfFigure *hero = &wolf_hero(view->state)->figure;
    view->width = wolf_within(columns / 2, 0, map->width);
    view->height = wolf_within(rows, 0, map->height);
    view->left = wolf_within((hero->x - view->width) / 2, 0, map->width - view->width);
    view->top = wolf_within((hero->y - view->height) / 2, 0, map->height - view->height);
    view->tiles = HEAP_ARRAY(view->heap, Tile, (size_t)view->width * (size_t)view->height);
    place_characters(view);
    place_panels(view);
    for (int32_t y = view->top; y < view->top + view->height; y++) {
        for (int32_t x = view->left; x < view->left + view->width; x++)
            draw_tile(view, x, y);
        buffer_append(view->heap, view->output, view->colour ? SLICE("\x1B[m\n") : SLICE("\n"));
    }
}

/* Pictures of text, in the order of their numbers; those level with each other share a line. */
static uint32_t draw_letters(const View *view, Buffer *output)
{
    uint32_t lines = 0;
    const WolfPicture *last = NULL;
    VECTOR_EACH (const WolfPicture, picture, &view->state->pictures) {
        if (picture->at.source != WOLF_LETTERS || picture->at.opacity <= 0 || lines == MOST_TEXT_LINES)
            continue;
        Value plain = wolf_plain_text(view->state, picture->text);
        Buffer text = {0};
        text_append_units(view->heap, &text, value_units(plain));
        value_release(view->state->vm->heap, plain);
        VECTOR_EACH (char, byte, &text)
            *byte = (char)(*byte == '\n' ? ' ' : *byte);
        if (!slice_trim(buffer_slice(&text)).length)
            continue;
        bool level = last && last->at.y == picture->at.y;
        buffer_append(view->heap, output, !last ? SLICE("") : level ? SLICE("  ") : SLICE("\n"));
        display_line(view->heap, output, slice_trim(buffer_slice(&text)));
        lines += !level;
        last = picture;
    }
    buffer_append(view->heap, output, last ? SLICE("\n") : SLICE(""));
    return lines;
}

void wolf_draw(Heap *heap, Buffer *output, WolfState *state, uint32_t columns, uint32_t rows, bool colour)
{
    View view = {.state = state, .heap = heap, .output = output, .colour = colour};
    Buffer letters = {0};
    uint32_t lines = draw_letters(&view, &letters);
    if (state->map)
        draw_map(&view, columns, rows > lines + 5 ? rows - lines : 5);
    buffer_append(heap, output, buffer_slice(&letters));
}

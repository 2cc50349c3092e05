/* The game's data as a module section. One walk serves both directions, so they cannot drift apart. */
#include "frontend/wolf/game.h"

#include "ir/base/stored/bytes.h"

enum {
    SECTION_VERSION = 1
};

typedef struct Transfer {
    Writer writer;
    Reader reader;
    bool reading;
} Transfer;

static void transfer_number(Transfer *transfer, int32_t *number)
{
    if (transfer->reading)
        *number = read_integer(&transfer->reader);
    else
        write_signed(&transfer->writer, *number);
}

static void transfer_each(Transfer *transfer, int32_t *const *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        transfer_number(transfer, numbers[i]);
}

#define TRANSFER_NUMBERS(transfer, ...) \
    transfer_each(transfer, (int32_t *const[]){__VA_ARGS__}, COUNT_OF(((int32_t *const[]){__VA_ARGS__})))

static void transfer_text(Transfer *transfer, Slice *text)
{
    if (transfer->reading)
        *text = read_slice(&transfer->reader);
    else
        write_slice(&transfer->writer, *text);
}

static void *transfer_items(Transfer *transfer, void *items, uint32_t *count, size_t size)
{
    if (!transfer->reading) {
        write_unsigned(&transfer->writer, *count);
        return items;
    }
    *count = read_count(&transfer->reader);
    return *count ? heap_allocate_zeroed(transfer->writer.heap, *count, size) : NULL;
}

#define TRANSFER_VECTOR(transfer, vector, transfer_item) \
    do { \
        (vector)->items = \
            transfer_items(transfer, (vector)->items, &(vector)->count, sizeof *(vector)->items); \
        (vector)->capacity = (transfer)->reading ? (vector)->count : (vector)->capacity; \
        for (uint32_t item = 0; item < (vector)->count; item++) \
            transfer_item(transfer, &(vector)->items[item]); \
    } while (0)

/* The same bytes as a vector of transfer_number(). Tiles are most of a game. */
static void transfer_numbers(Transfer *transfer, WolfNumbers *numbers)
{
    int32_t *items = numbers->items =
        transfer_items(transfer, numbers->items, &numbers->count, sizeof(int32_t));
    uint32_t count = numbers->count;
    if (transfer->reading) {
        read_integers(&transfer->reader, items, count);
    } else if (count) {
        char *at = writer_reserve(&transfer->writer, count);
        for (uint32_t i = 0; i < count; i++)
            at = put_signed(at, items[i]);
        writer_commit(&transfer->writer, at);
    }
}

static void require_within(Transfer *transfer, int64_t number, int64_t lowest, int64_t highest)
{
    reader_require(&transfer->reader, number >= lowest && number <= highest);
}

static void transfer_condition(Transfer *transfer, WolfCondition *condition)
{
    TRANSFER_NUMBERS(transfer, &condition->address, &condition->test, &condition->value);
}

static void transfer_step(Transfer *transfer, WolfStep *step)
{
    TRANSFER_NUMBERS(transfer, &step->code, &step->numbers[0], &step->numbers[1]);
}

static void transfer_route(Transfer *transfer, WolfRoute *route)
{
    transfer_number(transfer, &route->flags);
    TRANSFER_VECTOR(transfer, &route->steps, transfer_step);
}

static void transfer_event(Transfer *transfer, WolfEvent *event)
{
    transfer_text(transfer, &event->name);
    transfer_condition(transfer, &event->condition);
    TRANSFER_NUMBERS(transfer, &event->id, &event->trigger, &event->number_count, &event->text_count,
                     &event->result, &event->pasted);
    require_within(transfer, event->result, WOLF_NONE, WOLF_CSELF_COUNT - 1);
}

static void transfer_page(Transfer *transfer, WolfPage *page)
{
    TRANSFER_VECTOR(transfer, &page->conditions, transfer_condition);
    transfer_text(transfer, &page->graphic);
    TRANSFER_NUMBERS(transfer, &page->trigger, &page->tile, &page->direction, &page->pattern, &page->opacity,
                     &page->shadow, &page->speed, &page->frequency, &page->movement, &page->options,
                     &page->reach_x, &page->reach_y, &page->route, &page->function);
    require_within(transfer, page->reach_x, 0, UINT8_MAX);
    require_within(transfer, page->reach_y, 0, UINT8_MAX);
}

static void transfer_map_event(Transfer *transfer, WolfMapEvent *event)
{
    transfer_text(transfer, &event->name);
    TRANSFER_NUMBERS(transfer, &event->id, &event->x, &event->y);
    TRANSFER_VECTOR(transfer, &event->pages, transfer_page);
}

static void transfer_map(Transfer *transfer, WolfMap *map)
{
    transfer_text(transfer, &map->name);
    TRANSFER_NUMBERS(transfer, &map->id, &map->tileset, &map->width, &map->height, &map->layers,
                     &map->first_event);
    transfer_numbers(transfer, &map->tiles);
    TRANSFER_VECTOR(transfer, &map->events, transfer_map_event);
    require_within(transfer, map->width, 0, WOLF_MOST_MAP_SIDE);
    require_within(transfer, map->height, 0, WOLF_MOST_MAP_SIDE);
    require_within(transfer, map->layers, 0, WOLF_MOST_LAYERS);
    if (map->tiles.count && !transfer->reader.failed)
        reader_require(&transfer->reader,
                       map->tiles.count == (int64_t)map->width * map->height * map->layers);
}

static void transfer_tileset(Transfer *transfer, WolfTileset *tileset)
{
    transfer_number(transfer, &tileset->automatic_count);
    transfer_numbers(transfer, &tileset->passage);
    transfer_numbers(transfer, &tileset->tags);
}

static void transfer_field(Transfer *transfer, WolfField *field)
{
    transfer_text(transfer, &field->name);
    TRANSFER_NUMBERS(transfer, &field->is_text, &field->initial);
    transfer_numbers(transfer, &field->numbers);
    TRANSFER_VECTOR(transfer, &field->texts, transfer_text);
}

static void transfer_type(Transfer *transfer, WolfType *type)
{
    transfer_text(transfer, &type->name);
    TRANSFER_NUMBERS(transfer, &type->declared, &type->written, &type->naming, &type->name_database,
                     &type->name_type, &type->row_count);
    TRANSFER_VECTOR(transfer, &type->row_names, transfer_text);
    TRANSFER_VECTOR(transfer, &type->fields, transfer_field);
    require_within(transfer, type->row_count, 0, WOLF_MOST_ROWS);
    require_within(transfer, type->fields.count, 0, WOLF_MOST_FIELDS);
}

static void transfer_settings(Transfer *transfer, WolfSettings *settings)
{
    TRANSFER_NUMBERS(transfer, &settings->version, &settings->tile_size, &settings->screen_width,
                     &settings->screen_height, &settings->screen_scale, &settings->frame_rate,
                     &settings->directions, &settings->whole_steps, &settings->square_hero,
                     &settings->language);
    for (int speed = 0; speed < WOLF_SPEEDS; speed++)
        TRANSFER_NUMBERS(transfer, &settings->hero_speeds[speed], &settings->event_speeds[speed]);
    require_within(transfer, settings->tile_size, 1, UINT8_MAX);
    require_within(transfer, settings->frame_rate, 1, UINT8_MAX);
    require_within(transfer, settings->screen_width, 1, UINT16_MAX);
    require_within(transfer, settings->screen_height, 1, UINT16_MAX);
}

static void transfer_game(Transfer *transfer, WolfGame *game)
{
    int32_t version = SECTION_VERSION;
    transfer_number(transfer, &version);
    require_within(transfer, version, SECTION_VERSION, SECTION_VERSION);
    transfer_settings(transfer, &game->settings);
    TRANSFER_VECTOR(transfer, &game->events, transfer_event);
    TRANSFER_VECTOR(transfer, &game->maps, transfer_map);
    TRANSFER_VECTOR(transfer, &game->tilesets, transfer_tileset);
    TRANSFER_VECTOR(transfer, &game->routes, transfer_route);
    for (int kind = 0; kind < WOLF_DATABASE_COUNT; kind++) {
        WolfDatabase *database = &game->databases[kind];
        transfer_number(transfer, &database->loaded);
        TRANSFER_VECTOR(transfer, &database->types, transfer_type);
        require_within(transfer, database->types.count, 0, WOLF_MOST_TYPES);
    }
}

Slice wolf_game_write(Heap *heap, WolfGame *game)
{
    Transfer transfer = {.writer = {.heap = heap}};
    transfer_game(&transfer, game);
    return buffer_slice(&transfer.writer.buffer);
}

bool wolf_game_read(Heap *heap, Slice data, WolfGame *game)
{
    Transfer transfer = {.writer = {.heap = heap}, .reader = {.data = data}, .reading = true};
    transfer_game(&transfer, game);
    int64_t events = 0;
    VECTOR_EACH (const WolfMap, map, &game->maps) {
        require_within(&transfer, map->first_event, events, events);
        events += map->events.count;
    }
    for (int kind = 0; kind < WOLF_DATABASE_COUNT; kind++)
        VECTOR_EACH (const WolfType, type, &game->databases[kind].types)
            reader_require(&transfer.reader, wolf_type(game, type->name_database, type->name_type));
    return reader_require(&transfer.reader, reader_remaining(&transfer.reader) == 0);
}

/* Ids rise as unsigned numbers, which puts WOLF_NONE last. */
static int32_t find_id(const void *items, uint32_t count, size_t size, size_t offset, int32_t id)
{
    uint32_t low = 0;
    while (id >= 0 && low < count) {
        uint32_t middle = low + (count - low) / 2;
        uint32_t found;
        memcpy(&found, (const char *)items + middle * size + offset, sizeof found);
        if (found == (uint32_t)id)
            return (int32_t)middle;
        if (found < (uint32_t)id)
            low = middle + 1;
        else
            count = middle;
    }
    return WOLF_NONE;
}

int32_t wolf_event_with_id(const WolfGame *game, int32_t id)
{
    if ((uint32_t)id < game->events.count && game->events.items[id].id == id)
        return id;
    return find_id(game->events.items, game->events.count, sizeof(WolfEvent), offsetof(WolfEvent, id), id);
}

int32_t wolf_map_event_with_id(const WolfMap *map, int32_t id)
{
    if ((uint32_t)id < map->events.count && map->events.items[id].id == id)
        return id;
    return find_id(map->events.items, map->events.count, sizeof(WolfMapEvent), offsetof(WolfMapEvent, id),
                   id);
}

uint32_t wolf_map_event_count(const WolfGame *game)
{
    return game->maps.count
               ? (uint32_t)VECTOR_LAST(&game->maps).first_event + VECTOR_LAST(&game->maps).events.count
               : 0;
}

int32_t wolf_selves_of(const WolfMap *map, const WolfMapEvent *event)
{
    return (map->first_event + (int32_t)(event - map->events.items) + 1) * WOLF_SELF_COUNT;
}

const WolfType *wolf_type(const WolfGame *game, int32_t database, int32_t type)
{
    if ((uint32_t)database >= WOLF_DATABASE_COUNT || (uint32_t)type >= game->databases[database].types.count)
        return NULL;
    return &game->databases[database].types.items[type];
}

int32_t wolf_naming_field(const WolfType *type)
{
    for (uint32_t field = 0; type->naming == WOLF_NAMED_BY_TEXT && field < type->fields.count; field++)
        if (type->fields.items[field].is_text)
            return (int32_t)field;
    return WOLF_NONE;
}

const Slices *wolf_row_names(const WolfGame *game, const WolfType *type)
{
    type = wolf_type(game, type->name_database, type->name_type);
    int32_t field = wolf_naming_field(type);
    return field == WOLF_NONE ? &type->row_names : &type->fields.items[field].texts;
}

const char *wolf_database_noun(int32_t database)
{
    return database == WOLF_CHANGEABLE ? "changeable" : database == WOLF_SYSTEM ? "system" : "user";
}

/* CommonEvent.dat, .common and .mps files. */
#include "frontend/wolf/read/binary.h"

enum {
    EVENT_MARK = 0x8E, /* the parts of an event are marked with the next four */
    MAP_EVENT_MARK = 0x6F,
    PAGE_MARK = 0x79,
    MAP_END = 0x66,
    FIRST_PACKED_MAP = 0x65,
    FIRST_LAYERED_MAP = 0x67,
    SMALLEST_COMMAND = 8,
    SMALLEST_EVENT = 30
};

/* The six bytes before the steps belong to a page, and mean nothing in a command. */
static int32_t read_route(WolfBinary *binary, WolfPage *page)
{
    read_byte(&binary->bytes);
    page->speed = read_byte(&binary->bytes);
    page->frequency = read_byte(&binary->bytes);
    page->movement = read_byte(&binary->bytes);
    page->options = read_byte(&binary->bytes);
    WolfRoute route = {.flags = read_byte(&binary->bytes)};
    WOLF_BINARY_ITEMS(binary, &route.steps, wolf_binary_count(binary, 3, UINT32_MAX));
    VECTOR_EACH (WolfStep, step, &route.steps) {
        step->code = read_byte(&binary->bytes);
        for (size_t i = 0, count = read_byte(&binary->bytes); i < count; i++) {
            int32_t number = wolf_binary_number(binary);
            if (i < COUNT_OF(step->numbers))
                step->numbers[i] = number;
        }
        read_bytes(&binary->bytes, read_byte(&binary->bytes));
    }
    return wolf_add_route(binary->project, route);
}

static void read_command(WolfBinary *binary, WolfCommand *command, bool has_tail)
{
    Heap *heap = binary->project->heap;
    uint8_t count = read_byte(&binary->bytes);
    if (!reader_require(&binary->bytes, count > 0))
        return;
    command->code = wolf_binary_number(binary);
    command->number_count = count - 1;
    if (command->number_count)
        command->numbers = HEAP_ARRAY(heap, int32_t, command->number_count);
    for (uint32_t i = 0; i < command->number_count; i++)
        command->numbers[i] = wolf_binary_number(binary);
    wolf_settle_code(command);
    read_byte(&binary->bytes);
    command->string_count = read_byte(&binary->bytes);
    if (command->string_count)
        command->strings = HEAP_ARRAY(heap, Slice, command->string_count);
    for (uint32_t i = 0; i < command->string_count; i++)
        wolf_binary_string(binary, command->code == WOLF_COMMENT ? NULL : &command->strings[i]);
    uint8_t has_route = read_byte(&binary->bytes);
    WolfPage unused;
    if (reader_require(&binary->bytes, has_route <= 1) && has_route)
        command->route = read_route(binary, &unused);
    if (has_tail)
        read_bytes(&binary->bytes, read_byte(&binary->bytes));
}

static WolfScript *read_script(WolfBinary *binary, bool has_tails)
{
    WolfScript *script = wolf_new_script(binary->project, NULL, NO_POSITION);
    script->has_code = true;
    WOLF_BINARY_ITEMS(binary, &script->commands, wolf_binary_count(binary, SMALLEST_COMMAND, UINT32_MAX));
    VECTOR_EACH (WolfCommand, command, &script->commands)
        read_command(binary, command, has_tails);
    return script;
}

/* A message about a binary file names the event, and counts its commands as lines. */
static void place_script(WolfBinary *binary, WolfScript *script, Slice part)
{
    IrModule *module = binary->project->compilation->module;
    script->source =
        sources_add_binary(module->heap, &module->sources, binary->path, part.bytes, script->commands.count);
    script->position = script->source->base;
    for (uint32_t i = 0; i < script->commands.count; i++) {
        script->commands.items[i].position = script->position + i;
        script->commands.items[i].end = script->position + i + 1;
    }
}

/* What only the editor uses: the names, choices and defaults of inputs, a colour, and the names of CSelf. */
static void read_descriptions(WolfBinary *binary, Slice *local_names)
{
    wolf_binary_string(binary, NULL);
    wolf_binary_string(binary, NULL);
    wolf_binary_expect(binary, EVENT_MARK + 1);
    wolf_binary_skip_strings(binary);
    wolf_binary_skip_items(binary, 1);
    for (uint32_t count = wolf_binary_count(binary, 4, UINT32_MAX); count > 0; count--)
        wolf_binary_skip_strings(binary);
    for (uint32_t count = wolf_binary_count(binary, 4, UINT32_MAX); count > 0; count--)
        wolf_binary_skip_items(binary, 4);
    wolf_binary_skip_items(binary, 4);
    wolf_binary_expect(binary, EVENT_MARK + 2);
    wolf_binary_number(binary);
    for (int i = 0; i < WOLF_CSELF_COUNT; i++)
        wolf_binary_string(binary, local_names ? &local_names[i] : NULL);
    wolf_binary_expect(binary, EVENT_MARK + 3);
    wolf_binary_string(binary, NULL);
}

static void read_event(WolfBinary *binary, WolfEvent *event, bool has_tails)
{
    wolf_binary_expect(binary, EVENT_MARK);
    event->id = wolf_binary_number(binary);
    uint8_t trigger = read_byte(&binary->bytes);
    event->trigger = wolf_unpack(trigger, WOLF_TRIGGER_KIND);
    event->condition.test = wolf_unpack(trigger, WOLF_TRIGGER_TEST);
    event->condition.address = wolf_binary_number(binary);
    event->condition.value = wolf_binary_number(binary);
    event->number_count = read_byte(&binary->bytes);
    event->text_count = read_byte(&binary->bytes);
    wolf_binary_string(binary, &event->name);
    event->script = read_script(binary, has_tails);
    read_descriptions(binary, event->script->local_names);
    event->result = WOLF_NONE;
    uint8_t mark = read_byte(&binary->bytes);
    if (mark != EVENT_MARK + 3) {
        wolf_binary_string(binary, NULL);
        event->result = wolf_binary_number(binary);
        wolf_binary_expect(binary, EVENT_MARK + 4);
        reader_require(&binary->bytes, mark == EVENT_MARK + 4);
    }
    reader_require(&binary->bytes, (uint32_t)event->id < WOLF_MOST_EVENTS &&
                                       event->number_count <= WOLF_INPUTS &&
                                       event->text_count <= WOLF_INPUTS && event->result >= WOLF_NONE &&
                                       event->result < WOLF_CSELF_COUNT);
}

/* A .common file does not say how its text is encoded, but its four first bytes tell 2.x from later ones. */
static bool read_events_header(WolfBinary *binary)
{
    if (!slice_ends_with_caseless(slice_of(binary->path), SLICE(".common"))) {
        uint8_t version = wolf_binary_header(binary);
        if (version == 0x93 || version == 0xCC)
            wolf_binary_unpack(binary);
        return binary->unpacked;
    }
    binary->utf8 = !slice_equal(read_bytes(&binary->bytes, 4), SLICE("\x6C\x38\x0C\x03"));
    return false;
}

void wolf_binary_events(WolfBinary *binary)
{
    bool has_tails = read_events_header(binary);
    VECTOR(WolfEvent) events;
    WOLF_BINARY_ITEMS(binary, &events, wolf_binary_count(binary, SMALLEST_EVENT, WOLF_MOST_EVENTS));
    for (uint32_t i = 0; i < events.count && !binary->bytes.failed; i++)
        read_event(binary, &events.items[i], has_tails);
    if (!wolf_binary_finish(binary))
        return;
    VECTOR_EACH (WolfEvent, event, &events) {
        place_script(binary, event->script,
                     slice_format(binary->project->heap, "common event %d '%.*s'", event->id,
                                  SLICE_FORMAT(event->name)));
        *wolf_new_event(binary->project, event->script) = *event;
    }
}

static void read_conditions(WolfBinary *binary, WolfPage *page)
{
    int32_t uses[WOLF_PAGE_CONDITIONS];
    int32_t addresses[WOLF_PAGE_CONDITIONS];
    for (int i = 0; i < WOLF_PAGE_CONDITIONS; i++)
        uses[i] = read_byte(&binary->bytes);
    for (int i = 0; i < WOLF_PAGE_CONDITIONS; i++)
        addresses[i] = wolf_binary_number(binary);
    for (int i = 0; i < WOLF_PAGE_CONDITIONS; i++)
        wolf_add_page_condition(binary->project, page, uses[i], addresses[i], wolf_binary_number(binary));
}

static void read_page(WolfBinary *binary, WolfPage *page, bool has_tails)
{
    wolf_binary_expect(binary, PAGE_MARK);
    page->tile = wolf_binary_number(binary);
    wolf_binary_string(binary, &page->graphic);
    page->direction = read_byte(&binary->bytes);
    page->pattern = read_byte(&binary->bytes);
    page->opacity = read_byte(&binary->bytes);
    read_byte(&binary->bytes);
    page->trigger = read_byte(&binary->bytes);
    read_conditions(binary, page);
    page->route = read_route(binary, page);
    page->script = read_script(binary, has_tails);
    Reader options = {.data = read_bytes(&binary->bytes, wolf_binary_count(binary, 1, UINT8_MAX))};
    page->shadow = read_byte(&options);
    page->reach_x = read_byte(&options);
    page->reach_y = read_byte(&options);
    wolf_binary_expect(binary, PAGE_MARK + 1);
}

static void read_map_event(WolfBinary *binary, WolfMapEvent *event, bool has_tails)
{
    wolf_binary_expect(binary, MAP_EVENT_MARK);
    wolf_binary_number(binary);
    event->id = wolf_binary_number(binary);
    reader_require(&binary->bytes, (uint32_t)event->id < WOLF_MOST_EVENTS);
    wolf_binary_string(binary, &event->name);
    event->x = wolf_binary_number(binary);
    event->y = wolf_binary_number(binary);
    WOLF_BINARY_ITEMS(binary, &event->pages, wolf_binary_count(binary, SMALLEST_EVENT, UINT32_MAX));
    wolf_binary_skip_items(binary, 1);
    for (uint32_t i = 0; i < event->pages.count && !binary->bytes.failed; i++)
        read_page(binary, &event->pages.items[i], has_tails);
    wolf_binary_expect(binary, MAP_EVENT_MARK + 1);
}

/* A map that was never drawn has -1, or nothing, in place of its tiles. */
static void read_tiles(WolfBinary *binary, WolfMap *map)
{
    Reader *bytes = &binary->bytes;
    if (!reader_require(bytes, (uint32_t)map->width <= WOLF_MOST_MAP_SIDE &&
                                   (uint32_t)map->height <= WOLF_MOST_MAP_SIDE &&
                                   (uint32_t)map->layers <= WOLF_MOST_LAYERS))
        return;
    if (slice_starts_with(slice_after(bytes->data, bytes->offset), SLICE("\xFF\xFF\xFF\xFF"))) {
        read_word32(bytes);
        return;
    }
    uint32_t count = (uint32_t)(map->width * map->height * map->layers);
    if (reader_remaining(bytes) == 1 || !reader_require(bytes, count <= reader_remaining(bytes) / 4))
        return;
    WOLF_BINARY_ITEMS(binary, &map->tiles, count);
    /* Here, unlike in a text export, each layer goes column by column. */
    const char *at = read_bytes(bytes, 4 * (size_t)count).bytes;
    size_t width = (size_t)map->width;
    size_t area = width * (size_t)map->height;
    for (int32_t *layer = map->tiles.items; count > 0; layer += area, count -= (uint32_t)area)
        for (size_t x = 0; x < width; x++)
            for (size_t tile = x; tile < area; tile += width, at += 4)
                layer[tile] = (int32_t)word32_at(at);
}

void wolf_binary_map(WolfBinary *binary)
{
    read_bytes(&binary->bytes, 16);
    binary->utf8 = read_word32(&binary->bytes) == WOLF_UTF8_MARK;
    int32_t version = wolf_binary_number(binary);
    read_byte(&binary->bytes);
    if (version >= FIRST_PACKED_MAP)
        wolf_binary_unpack(binary);
    wolf_binary_string(binary, NULL);
    WolfMap map = {.tileset = wolf_binary_number(binary), .layers = 3};
    map.width = wolf_binary_number(binary);
    map.height = wolf_binary_number(binary);
    WOLF_BINARY_ITEMS(binary, &map.events, wolf_binary_count(binary, 20, WOLF_MOST_EVENTS));
    if (version >= FIRST_LAYERED_MAP) {
        wolf_binary_number(binary);
        map.layers = wolf_binary_number(binary);
    }
    read_tiles(binary, &map);
    for (uint32_t i = 0; i < map.events.count && !binary->bytes.failed; i++)
        read_map_event(binary, &map.events.items[i], version >= FIRST_LAYERED_MAP);
    wolf_binary_expect(binary, MAP_END);
    if (!wolf_binary_finish(binary))
        return;
    VECTOR_EACH (WolfMapEvent, event, &map.events)
        for (uint32_t page = 0; page < event->pages.count; page++)
            place_script(binary, event->pages.items[page].script,
                         slice_format(binary->project->heap, "event %d '%.*s', page %u", event->id,
                                      SLICE_FORMAT(event->name), page + 1));
    WolfMap *place = wolf_map_of_file(binary->project, binary->path);
    map.name = place->name;
    *place = map;
}

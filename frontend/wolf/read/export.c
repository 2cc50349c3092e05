/* Text exports in general, and those of common events and maps. */
#include "frontend/wolf/read/export.h"

#define TEXT_START "[COMMAND_TEXT_START]"
#define TEXT_END "[COMMAND_TEXT_END]"
#define MAP_END "[--MAP_END--]"

bool wolf_export_next(WolfExport *export)
{
    do {
        if (!wolf_next_line(&export->rest, &export->line))
            return false;
        export->key = text_trim(export->line);
    } while (!export->key.length);
    if (slice_starts_with(export->key, SLICE("<<<<<<< ")))
        wolf_export_error(export, export->key.bytes, "this is the mark of a merge conflict; resolve it");
    const char *equals = memchr(export->key.bytes, '=', export->key.length);
    const char *end = export->line.bytes + export->line.length;
    export->value = slice_between(equals ? equals + 1 : end, end);
    if (equals)
        export->key = text_trim(slice_between(export->key.bytes, equals));
    return true;
}

void wolf_export_error(WolfExport *export, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnose_span_list(&export->project->compilation->diagnostics, SEVERITY_ERROR, "wolf-export",
                       source_span(export->source, (Slice){at, strcspn(at, ",\r\n")}), format, arguments);
    va_end(arguments);
}

bool wolf_read_key_index(Slice digits, Slice suffix, uint32_t limit, uint32_t *index)
{
    if (!slice_ends_with(digits, suffix))
        return false;
    digits.length -= suffix.length;
    int64_t number = 0;
    bool good = slice_to_integer(digits, 0, (int64_t)limit - 1, &number);
    *index = (uint32_t)number;
    return good;
}

int32_t wolf_export_number(WolfExport *export, int32_t lowest, int32_t highest)
{
    int64_t number;
    if (slice_to_integer(text_trim(export->value), lowest, highest, &number))
        return (int32_t)number;
    if (lowest == INT32_MIN)
        wolf_export_error(export, export->value.bytes, "%.*s must be a whole number",
                          SLICE_FORMAT(export->key));
    else
        wolf_export_error(export, export->value.bytes, "%.*s must be a whole number from %d to %d",
                          SLICE_FORMAT(export->key), lowest, highest);
    return lowest > 0 ? lowest : 0;
}

bool wolf_export_field(WolfExport *export, const WolfExportKey *keys, void *object)
{
    for (; keys->key; keys++) {
        if (keys->key[0] != export->key.bytes[0] || !wolf_key_is(export, keys->key))
            continue;
        int32_t number = wolf_export_number(export, keys->lowest, keys->highest);
        memcpy((char *)object + keys->offset, &number, sizeof number);
        return true;
    }
    return false;
}

bool wolf_export_count(WolfExport *export, const char *key)
{
    if (!wolf_key_is(export, key))
        return false;
    export->tally->position = source_position(export->source, export->key.bytes);
    export->tally->key = export->key;
    export->tally->stated = wolf_export_number(export, 0, INT32_MAX);
    return true;
}

/* Takes a line's numbers for as long as they are as the editor writes them, and gives where it stopped. */
static const char *take_plain_numbers(Heap *heap, Slice line, WolfNumbers *numbers)
{
    enum {
        MOST_DIGITS = 9
    };
    VECTOR_RESERVE(heap, numbers, numbers->count + line.length / 2 + 1);
    int32_t *next = numbers->items + numbers->count;
    const char *start = line.bytes;
    for (const char *at = start;; start = ++at) {
        uint32_t number = 0;
        for (; ascii_is_digit(*at); at++)
            number = number * 10 + (uint32_t)(*at - '0');
        if (*at != ',' || (size_t)(at - start) - 1 >= MOST_DIGITS || at >= line.bytes + line.length)
            break;
        *next++ = (int32_t)number;
    }
    numbers->count = (uint32_t)(next - numbers->items);
    return start;
}

void wolf_export_numbers(WolfExport *export, WolfNumbers *numbers)
{
    const char *start = export->key.bytes;
    while (wolf_export_next(export)) {
        if (export->key.bytes[0] == '[')
            return;
        const char *end = export->key.bytes + export->key.length;
        for (const char *at = take_plain_numbers(export->project->heap, export->key, numbers); at < end;) {
            const char *comma = memchr(at, ',', (size_t)(end - at));
            int64_t number = 0;
            if (!slice_to_integer(text_trim(slice_between(at, comma ? comma : end)), ANY_NUMBER, &number))
                wolf_export_error(export, at, "a whole number is wanted here");
            VECTOR_PUSH(export->project->heap, numbers, (int32_t)number);
            at = comma ? comma + 1 : end;
        }
    }
    wolf_export_error(export, start, "this block never ends");
}

static void read_text_block(WolfExport *export, WolfScript *script)
{
    const char *mark = export->key.bytes;
    const char *start = export->rest.bytes;
    for (const char *found; (found = slice_find(export->rest, SLICE(TEXT_END)));) {
        while (found > export->rest.bytes && found[-1] != '\n' && found[-1] != '\r')
            found--;
        Slice line;
        export->rest = slice_after(export->rest, (size_t)(found - export->rest.bytes));
        wolf_next_line(&export->rest, &line);
        if (slice_equal(text_trim(line), SLICE(TEXT_END))) {
            script->text = slice_between(start, line.bytes);
            return;
        }
    }
    export->rest = slice_after(export->rest, export->rest.length);
    wolf_export_error(export, mark, "this block has no " TEXT_END " line");
}

/* Reads the commands that start on this line, if any do. `script` is NULL before the first event. */
static void read_commands(WolfExport *export, WolfScript *script)
{
    bool is_code = wolf_key_is(export, WOLF_CODE_START);
    if (!is_code && !wolf_key_is(export, TEXT_START)) {
        if (slice_starts_with(export->key, SLICE("■")))
            wolf_export_error(export, export->key.bytes,
                              "this command is outside " TEXT_START " and " TEXT_END);
        return;
    }
    if (!script || (is_code ? script->has_code : script->text.bytes != NULL)) {
        wolf_export_error(
            export, export->key.bytes,
            "these commands belong to no event: a line such as COMMON_ID= or EVENT_PAGE= must start one");
        script = wolf_new_script(export->project, export->source, NO_POSITION);
    }
    if (is_code)
        wolf_read_code(export->project, script, &export->rest);
    else
        read_text_block(export, script);
}

static WolfScript *new_script(WolfExport *export)
{
    return wolf_new_script(export->project, export->source,
                           source_position(export->source, export->key.bytes));
}

static bool has_commands(const WolfScript *script)
{
    return script->has_code || script->text.bytes;
}

static void read_events(WolfExport *export)
{
    static const WolfExportKey keys[] = {
        {"COMMON_ID", offsetof(WolfEvent, id), 0, WOLF_MOST_EVENTS - 1},
        {"TRIGGER_TARGET", offsetof(WolfEvent, condition.address), ANY_NUMBER},
        {"TRIGGER_VAL", offsetof(WolfEvent, condition.value), ANY_NUMBER},
        {"VALINPUT_NUM", offsetof(WolfEvent, number_count), 0, WOLF_INPUTS},
        {"STRINPUT_NUM", offsetof(WolfEvent, text_count), 0, WOLF_INPUTS},
        {"RETURN_VAL_TARGET", offsetof(WolfEvent, result), WOLF_NONE, WOLF_CSELF_COUNT - 1},
        {NULL, 0, 0, 0}};
    WolfEvent *event = NULL;
    while (wolf_export_next(export)) {
        bool is_name = wolf_key_is(export, "COMMON_NAME");
        if (wolf_key_is(export, "COMMON_ID") || (is_name && (!event || event->name.bytes))) {
            event = wolf_new_event(export->project, new_script(export));
            export->tally->found++;
        }
        if (wolf_export_count(export, "COMMON_EVENT_NUM"))
            continue;
        uint32_t item;
        if (is_name) {
            event->name = export->value;
        } else if (event && wolf_key_indexes(export, "CSELF_NAME_", "", WOLF_CSELF_COUNT, &item)) {
            if (event->script->local_names)
                event->script->local_names[item] = export->value;
        } else if (event && wolf_key_is(export, "TRIGGER")) {
            int32_t trigger =
                wolf_export_number(export, 0, WOLF_PACK(WOLF_TRIGGER_TEST, WOLF_TEST_COUNT) - 1);
            event->trigger = wolf_unpack(trigger, WOLF_TRIGGER_KIND);
            event->condition.test = wolf_unpack(trigger, WOLF_TRIGGER_TEST);
        } else if (!event || !wolf_export_field(export, keys, event)) {
            read_commands(export, event ? event->script : NULL);
        }
    }
    export->tally->last_is_cut |= event && !has_commands(event->script);
}

typedef struct MapReader {
    WolfExport *export;
    WolfMap *map;
    WolfMapEvent *event;
    int32_t stated_pages; /* of the event, or 0 */
    WolfPage *page;
    struct {
        int32_t use, address, value;
    } conditions[WOLF_PAGE_CONDITIONS];
    WolfRoute route;
} MapReader;

static void finish_page(MapReader *reader)
{
    WolfProject *project = reader->export->project;
    if (!reader->page)
        return;
    for (int i = 0; i < WOLF_PAGE_CONDITIONS; i++)
        wolf_add_page_condition(project, reader->page, reader->conditions[i].use,
                                reader->conditions[i].address, reader->conditions[i].value);
    reader->page->route = wolf_add_route(project, reader->route);
    *reader = (MapReader){.export = reader->export,
                          .map = reader->map,
                          .event = reader->event,
                          .stated_pages = reader->stated_pages};
}

static void start_page(MapReader *reader)
{
    /* EVENT_PAGE comes once as a count, before the one that starts the first page. */
    if (reader->page && !has_commands(reader->page->script) && reader->event->pages.count == 1 &&
        reader->page->trigger == WOLF_NONE) {
        reader->event->pages.count = 0;
        reader->page = NULL;
    }
    finish_page(reader);
    WolfPage page = {.trigger = WOLF_NONE,
                     .tile = WOLF_NONE,
                     .direction = 2,
                     .opacity = 255,
                     .speed = 3,
                     .frequency = 3,
                     .options = WOLF_OPTION_SQUARE,
                     .script = new_script(reader->export)};
    VECTOR_PUSH(reader->export->project->heap, &reader->event->pages, page);
    reader->page = &VECTOR_LAST(&reader->event->pages);
}

static bool read_route_key(MapReader *reader)
{
    WolfExport *export = reader->export;
    WolfRoute *route = &reader->route;
    uint32_t index;
    if (wolf_key_is(export, "ROUTE_OPTION_FLAG"))
        route->flags = wolf_export_number(export, ANY_NUMBER);
    else if (wolf_key_is(export, "ROUTE_COMMAND_CODE"))
        VECTOR_PUSH(export->project->heap, &route->steps,
                    (WolfStep){.code = wolf_export_number(export, 0, 255)});
    else if (route->steps.count && wolf_key_indexes(export, "VAL_", "", 2, &index))
        VECTOR_LAST(&route->steps).numbers[index] = wolf_export_number(export, ANY_NUMBER);
    else
        return false;
    return true;
}

static void read_page_key(MapReader *reader)
{
    static const WolfExportKey keys[] = {
        {"EVENT_TILE_ID", offsetof(WolfPage, tile), ANY_NUMBER},
        {"EVENT_DIRECTION", offsetof(WolfPage, direction), ANY_NUMBER},
        {"EVENT_PATTERN", offsetof(WolfPage, pattern), ANY_NUMBER},
        {"EVENT_OPACITY", offsetof(WolfPage, opacity), ANY_NUMBER},
        {"EVENT_TRIGGER_TYPE", offsetof(WolfPage, trigger), 0, WOLF_EVENT_TOUCH},
        {"MOVE_SPEED", offsetof(WolfPage, speed), ANY_NUMBER},
        {"MOVE_FREQUENCY", offsetof(WolfPage, frequency), ANY_NUMBER},
        {"MOVE_TYPE", offsetof(WolfPage, movement), ANY_NUMBER},
        {"CHARA_OPTION_FLAG", offsetof(WolfPage, options), ANY_NUMBER},
        {"OPTION_VAL_0", offsetof(WolfPage, shadow), ANY_NUMBER},
        {"OPTION_VAL_1", offsetof(WolfPage, reach_x), 0, UINT8_MAX},
        {"OPTION_VAL_2", offsetof(WolfPage, reach_y), 0, UINT8_MAX},
        {NULL, 0, 0, 0}};
    WolfExport *export = reader->export;
    uint32_t index;
    if (wolf_key_is(export, "GRAPHIC_FILENAME"))
        reader->page->graphic = text_trim(export->value);
    else if (wolf_key_indexes(export, "EVENT_CONDITION_", "_USE", WOLF_PAGE_CONDITIONS, &index))
        reader->conditions[index].use =
            wolf_export_number(export, 0, WOLF_PACK(WOLF_TRIGGER_TEST, WOLF_TEST_COUNT) - 1);
    else if (wolf_key_indexes(export, "EVENT_CONDITION_TARGET_", "", WOLF_PAGE_CONDITIONS, &index))
        reader->conditions[index].address = wolf_export_number(export, ANY_NUMBER);
    else if (wolf_key_indexes(export, "EVENT_CONDITION_VALUE_", "", WOLF_PAGE_CONDITIONS, &index))
        reader->conditions[index].value = wolf_export_number(export, ANY_NUMBER);
    else if (!wolf_export_field(export, keys, reader->page) && !read_route_key(reader))
        read_commands(export, reader->page->script);
}

static bool read_event_key(MapReader *reader)
{
    static const WolfExportKey keys[] = {{"EVENT_ID", offsetof(WolfMapEvent, id), 0, WOLF_MOST_EVENTS - 1},
                                         {"EVENT_X", offsetof(WolfMapEvent, x), ANY_NUMBER},
                                         {"EVENT_Y", offsetof(WolfMapEvent, y), ANY_NUMBER},
                                         {NULL, 0, 0, 0}};
    WolfExport *export = reader->export;
    if (wolf_key_is(export, "EVENT_ID")) {
        finish_page(reader);
        VECTOR_PUSH(export->project->heap, &reader->map->events, (WolfMapEvent){0});
        reader->event = &VECTOR_LAST(&reader->map->events);
        reader->stated_pages = 0;
        export->tally->found++;
    }
    if (!reader->event)
        return false;
    if (wolf_key_is(export, "EVENT_NAME"))
        reader->event->name = export->value;
    else if (wolf_key_is(export, "EVENT_PAGE"))
        start_page(reader);
    else if (wolf_key_is(export, "EVENT_PAGE_NUM"))
        reader->stated_pages = wolf_export_number(export, 0, INT32_MAX);
    else
        return wolf_export_field(export, keys, reader->event);
    return true;
}

/* The editor counts an event's pages, and gives each its commands. A page written by hand needs none. */
static bool ends_in_an_event(const MapReader *reader)
{
    if (!reader->page)
        return reader->event != NULL;
    if (reader->event->pages.count < (uint32_t)reader->stated_pages)
        return true;
    return !has_commands(reader->page->script) &&
           (reader->stated_pages || reader->page->trigger == WOLF_NONE);
}

static void read_map(WolfExport *export)
{
    static const WolfExportKey keys[] = {{"TILESET_ID", offsetof(WolfMap, tileset), ANY_NUMBER},
                                         {"MAP_WIDTH", offsetof(WolfMap, width), 0, WOLF_MOST_MAP_SIDE},
                                         {"MAP_HEIGHT", offsetof(WolfMap, height), 0, WOLF_MOST_MAP_SIDE},
                                         {NULL, 0, 0, 0}};
    WolfMap *map = wolf_map_of_file(export->project, export->source->path);
    MapReader reader = {.export = export, .map = map};
    bool from_editor = false;
    bool tiles_end = false;
    while (wolf_export_next(export)) {
        uint32_t layer;
        if (wolf_key_indexes(export, "[MAPLAYER_", "_START]", WOLF_MOST_LAYERS + 1, &layer)) {
            map->layers++;
            wolf_export_numbers(export, &map->tiles);
        } else if (wolf_key_is(export, "MAPDATA_EXIST")) {
            from_editor = true;
        } else if (wolf_key_is(export, MAP_END)) {
            tiles_end = true;
        } else if (wolf_export_count(export, "EVENT_NUM") || read_event_key(&reader) ||
                   wolf_export_field(export, keys, map)) {
            continue;
        } else if (reader.page) {
            read_page_key(&reader);
        } else {
            read_commands(export, NULL);
        }
    }
    export->tally->last_is_cut |= ends_in_an_event(&reader);
    if (from_editor && !tiles_end)
        wolf_export_error(export, export->source->text.bytes, "this map has no " MAP_END " line");
    /* A map needs no events, but the editor's whole exports say how many they have. */
    if (map->width && !export->tally->key.length &&
        !(from_editor && slice_ends_with_caseless(slice_of(export->source->path), SLICE(".Auto.txt"))))
        export->tally->stated = 0;
    finish_page(&reader);
    if (map->layers > WOLF_MOST_LAYERS ||
        map->tiles.count != (int64_t)map->width * map->height * map->layers) {
        wolf_export_error(export, export->source->text.bytes,
                          "this map has %u tiles, which are not %d layers of %d by %d", map->tiles.count,
                          map->layers, map->width, map->height);
        map->tiles.count = 0;
        map->layers = 0;
    }
}

/* An export that states no number must hold at least one item. */
static WolfTally *tally_of(WolfProject *project, const Source *source, WolfContent content)
{
    Slice subject = wolf_subject_path(slice_of(source->path));
    Slice key = slice_format(project->heap, "%d %.*s", content, (int)subject.length, subject.bytes);
    MapEntry *entry = map_add(project->heap, &project->tallies, key, NULL);
    if (!entry->pointer)
        entry->pointer =
            heap_copy(project->heap, &(WolfTally){.position = source->base, .stated = 1}, sizeof(WolfTally));
    return entry->pointer;
}

void wolf_check_tallies(WolfProject *project)
{
    VECTOR_EACH (const MapEntry, entry, &project->tallies.entries) {
        const WolfTally *tally = entry->pointer;
        int32_t whole = tally->found - tally->last_is_cut;
        if (tally->key.length && whole < tally->stated)
            wolf_report(
                project, SEVERITY_ERROR, "wolf-export", tally->position,
                "%.*s is %d, but the export holds %d in full: it is cut short or has lost a part; export it "
                "again, or correct this number",
                SLICE_FORMAT(tally->key), tally->stated, whole);
        else if (tally->found < tally->stated)
            wolf_report(project, SEVERITY_ERROR, "wolf-export", tally->position,
                        "this export is empty or cut short; export it again");
    }
}

void wolf_read_export(WolfProject *project, const Source *source, WolfContent content)
{
    WolfExport export = {.project = project,
                         .source = source,
                         .tally = tally_of(project, source, content),
                         .rest = source->text};
    if (content == WOLF_EVENTS)
        read_events(&export);
    else if (content == WOLF_MAP)
        read_map(&export);
    else if (content == WOLF_TYPES)
        wolf_export_types(&export);
    else if (content == WOLF_TILESETS)
        wolf_export_tilesets(&export);
    else
        wolf_export_settings(&export);
}

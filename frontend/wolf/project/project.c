/* Putting the files of a program together. */
#include "frontend/wolf/project/project.h"

#include "ir/base/text/path.h"

void wolf_project_start(WolfProject *project, Compilation *compilation)
{
    static const WolfSettings defaults = {.version = 371,
                                          .tile_size = 16,
                                          .screen_width = 320,
                                          .screen_height = 240,
                                          .screen_scale = 1,
                                          .frame_rate = 60,
                                          .directions = 8,
                                          .whole_steps = true,
                                          .square_hero = true,
                                          .language = 1,
                                          .hero_speeds = {1, 2, 4, 8, 16, 32, 64},
                                          .event_speeds = {1, 2, 4, 8, 16, 32, 64}};
    *project =
        (WolfProject){.compilation = compilation, .heap = compilation->heap, .game.settings = defaults};
    /* Route 0 is the empty one. */
    VECTOR_PUSH(project->heap, &project->game.routes, (WolfRoute){0});
}

void wolf_report(WolfProject *project, Severity severity, const char *code, Position position,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnose_span_list(&project->compilation->diagnostics, severity, code, (Span){position, NO_POSITION},
                       format, arguments);
    va_end(arguments);
}

bool wolf_next_line(Slice *text, Slice *line)
{
    if (!text->length)
        return false;
    size_t length = strcspn(text->bytes, "\r\n");
    while (length < text->length && !text->bytes[length])
        length += 1 + strcspn(text->bytes + length + 1, "\r\n");
    *line = (Slice){text->bytes, length < text->length ? length : text->length};
    *text = slice_after(*text, line->length);
    *text = slice_after(*text, slice_starts_with(*text, SLICE("\r\n")) ? 2 : text->length > 0);
    return true;
}

WolfScript *wolf_new_script(WolfProject *project, const Source *source, Position position)
{
    WolfScript *script = HEAP_NEW(project->heap, WolfScript);
    script->source = source;
    script->position = position;
    if (project->compilation->index)
        script->local_names = HEAP_ARRAY(project->heap, Slice, WOLF_CSELF_COUNT);
    return script;
}

WolfEvent *wolf_new_event(WolfProject *project, WolfScript *script)
{
    WolfEvent event = {.id = WOLF_NONE,
                       .condition = {.address = WOLF_AT_VARIABLE, .test = WOLF_EQUAL},
                       .number_count = WOLF_NONE,
                       .text_count = WOLF_NONE,
                       .result = WOLF_NONE,
                       .script = script};
    VECTOR_PUSH(project->heap, &project->game.events, event);
    return &VECTOR_LAST(&project->game.events);
}

Slice wolf_map_name(Heap *heap, Slice path)
{
    const Slice folder = SLICE("/mapdata/");
    Slice key = slice_format(heap, "/%s", path_key(heap, wolf_subject_path(path)).bytes);
    const char *found = slice_find(key, folder);
    return found ? slice_between(found + folder.length, key.bytes + key.length) : path_name(key);
}

WolfMap *wolf_map_of_file(WolfProject *project, const char *path)
{
    bool added;
    const MapEntry *entry =
        map_add(project->heap, &project->map_names, wolf_map_name(project->heap, slice_of(path)), &added);
    if (added)
        VECTOR_PUSH(project->heap, &project->game.maps,
                    (WolfMap){.name = path_name(wolf_subject_path(slice_of(path)))});
    return &project->game.maps.items[map_index(&project->map_names, entry)];
}

WolfType *wolf_type_numbered(WolfProject *project, int32_t database, int32_t type)
{
    WolfDatabase *types = &project->game.databases[database];
    while (types->types.count <= (uint32_t)type) {
        WolfType blank = {.name_database = database, .name_type = (int32_t)types->types.count};
        VECTOR_PUSH(project->heap, &types->types, blank);
    }
    return &types->types.items[type];
}

int32_t wolf_add_route(WolfProject *project, WolfRoute route)
{
    if (!route.steps.count)
        return 0;
    VECTOR_PUSH(project->heap, &project->game.routes, route);
    return (int32_t)project->game.routes.count - 1;
}

void wolf_add_page_condition(WolfProject *project, WolfPage *page, int32_t use, int32_t address,
                             int32_t value)
{
    /* Here the first ten addresses mean the event's own Self, and not event 0's. */
    if (address >= WOLF_AT_EVENT_SELF && address < WOLF_AT_EVENT_SELF + WOLF_SELF_COUNT)
        address += WOLF_AT_SELF - WOLF_AT_EVENT_SELF;
    WolfCondition condition = {
        .address = address, .test = wolf_unpack(use, WOLF_TRIGGER_TEST), .value = value};
    if (wolf_unpack(use, WOLF_TRIGGER_IS_ON))
        VECTOR_PUSH(project->heap, &page->conditions, condition);
}

static void read_paste(WolfProject *project, const Source *source)
{
    WolfScript *script = wolf_new_script(project, source, source->base);
    WolfEvent *event = wolf_new_event(project, script);
    event->name = path_stem(slice_of(source->path));
    event->pasted = true;
    Slice rest = source->text;
    for (Slice line; wolf_next_line(&rest, &line);) {
        line = text_trim(line);
        if (slice_equal(line, SLICE(WOLF_CODE_START))) {
            wolf_read_code(project, script, &rest);
            script->has_code = true;
        } else if (line.length && script->has_code) {
            wolf_report(project, SEVERITY_ERROR, "wolf-code", source_position(source, line.bytes),
                        "only more event code may follow " WOLF_CODE_END);
            return;
        } else if (line.length) {
            script->text = source->text;
            return;
        }
    }
    if (!script->commands.count && !script->faulty)
        wolf_report(project, SEVERITY_WARNING, "wolf-empty", source->base, "this file has no commands");
}

void wolf_read_file(WolfProject *project, File file, WolfFileKind kind)
{
    Compilation *compilation = project->compilation;
    if (kind.content == WOLF_SCHEMA)
        return;
    if (kind.content == WOLF_ENCRYPTED) {
        wolf_report(
            project, SEVERITY_ERROR, "wolf-encrypted", compilation_file_position(compilation, file.path),
            "this file is encrypted or packed for release, and modvm does not open those; use the project's "
            "own Data folder, as the editor saves it");
    } else if (kind.binary && kind.content == WOLF_NOT_OURS) {
        wolf_report(project, SEVERITY_ERROR, "wolf-damaged",
                    compilation_file_position(compilation, file.path),
                    "this is not a data file of WOLF RPG Editor that holds events, maps or databases");
    } else if (kind.binary) {
        wolf_read_binary(project, file, kind.content);
    } else {
        const Source *source = compilation_add_text(compilation, file, NULL);
        if (source && wolf_is_paste(kind))
            read_paste(project, source);
        else if (source)
            wolf_read_export(project, source, kind.content);
    }
}

/* Equal ids keep the order in which they were read. */
static int compare_events(const void *left, const void *right)
{
    const WolfEvent *a = left;
    const WolfEvent *b = right;
    if (a->id != b->id)
        return ORDER_OF((uint32_t)a->id, (uint32_t)b->id);
    return ORDER_OF(a->script->position, b->script->position);
}

static int compare_map_events(const void *left, const void *right)
{
    return ((const WolfMapEvent *)left)->id - ((const WolfMapEvent *)right)->id;
}

/* Events saved on their own keep the ids of the project that they came from, which may be taken here. */
static void sort_events(WolfProject *project)
{
    WolfEvent *events = project->game.events.items;
    VECTOR_SORT(&project->game.events, compare_events);
    for (uint32_t i = project->game.events.count; i-- > 1;) {
        if (events[i].id == WOLF_NONE || events[i].id != events[i - 1].id)
            continue;
        wolf_report(project, SEVERITY_WARNING, "wolf-duplicate-id", events[i].script->position,
                    "common event %d is already '%.*s', so this one can be called only by its name",
                    events[i].id, SLICE_FORMAT(events[i - 1].name));
        events[i].id = WOLF_NONE;
    }
    VECTOR_SORT(&project->game.events, compare_events);
}

static void name_event(WolfProject *project, uint32_t index)
{
    Slice name = project->game.events.items[index].name;
    if (!name.length)
        return;
    map_add(project->heap, &project->event_names, name, NULL)->number = index;
    map_add(project->heap, &project->folded_event_names,
            wolf_fold_name(project->heap, &project->folded, name), NULL)
        ->number = index;
}

int32_t wolf_event_named(WolfProject *project, Slice name, bool loosely)
{
    const MapEntry *entry = map_find(&project->event_names, name);
    if (!entry && loosely)
        entry = map_find(&project->folded_event_names, wolf_fold_name(project->heap, &project->folded, name));
    return entry ? (int32_t)entry->number : WOLF_NONE;
}

int32_t wolf_callee(WolfProject *project, const WolfEvent *caller, const WolfCommand *command)
{
    Slice name = wolf_string(command, 0);
    if (command->code == WOLF_CALL_NAMED)
        return wolf_event_named(project, name, command->from_text);
    int32_t target = wolf_number(command, 0);
    if (target < WOLF_COMMON_EVENTS || target >= WOLF_AT_EVENT_SELF)
        return WOLF_NONE;
    int32_t id = target - WOLF_COMMON_EVENTS;
    if (id >= WOLF_MOST_EVENTS)
        id = caller && caller->id != WOLF_NONE ? caller->id + target - WOLF_RELATIVE_EVENTS : WOLF_NONE;
    int32_t index = wolf_event_with_id(&project->game, id);
    return index == WOLF_NONE && command->from_text ? wolf_event_named(project, name, true) : index;
}

/* By what a user calls it: its name, or its id. */
static int32_t event_spelt(WolfProject *project, Slice spelling)
{
    int64_t id;
    int32_t index = wolf_event_named(project, spelling, true);
    if (index == WOLF_NONE && slice_to_integer(spelling, 0, WOLF_MOST_EVENTS, &id))
        return wolf_event_with_id(&project->game, (int32_t)id);
    return index;
}

/* A routine that is linked or bound elsewhere needs an event to stand for it. */
static void add_foreign_events(WolfProject *project)
{
    VECTOR_EACH (const Slice, name, &project->compilation->foreign) {
        int32_t index = event_spelt(project, *name);
        if (index == WOLF_NONE) {
            index = (int32_t)project->game.events.count;
            wolf_new_event(project, wolf_new_script(project, NULL, NO_POSITION))->name = *name;
            name_event(project, (uint32_t)index);
        }
        project->game.events.items[index].script->foreign = *name;
    }
}

static void number_maps(WolfProject *project)
{
    WolfGame *game = &project->game;
    const WolfType *list = wolf_type(game, WOLF_SYSTEM, WOLF_MAP_LIST);
    bool listed = list && list->fields.count && list->fields.items[0].is_text;
    for (uint32_t i = 0; i < game->maps.count; i++)
        game->maps.items[i].id = listed ? WOLF_NONE : (int32_t)i;
    for (uint32_t row = listed ? list->fields.items[0].texts.count : 0; row-- > 0;) {
        const MapEntry *entry = map_find(
            &project->map_names, wolf_map_name(project->heap, list->fields.items[0].texts.items[row]));
        if (entry)
            game->maps.items[map_index(&project->map_names, entry)].id = (int32_t)row;
    }
}

Slice wolf_body_name(Heap *heap, const WolfBody *body)
{
    if (body->page)
        return slice_format(heap, "%.*s, event %d '%.*s', page %d", SLICE_FORMAT(body->map->name),
                            body->map_event->id, SLICE_FORMAT(body->map_event->name),
                            (int)(body->page - body->map_event->pages.items) + 1);
    return body->event->name.length ? body->event->name
                                    : slice_format(heap, "common event %d", body->event->id);
}

static void list_pages(WolfProject *project, WolfMap *map)
{
    VECTOR_SORT(&map->events, compare_map_events);
    VECTOR_EACH (WolfMapEvent, event, &map->events) {
        if (event > map->events.items && event[-1].id == event->id && event->pages.count)
            wolf_report(project, SEVERITY_ERROR, "wolf-duplicate-id", event->pages.items[0].script->position,
                        "the map '%.*s' has two events with the id %d", SLICE_FORMAT(map->name), event->id);
        VECTOR_EACH (WolfPage, page, &event->pages) {
            page->function = (int32_t)project->bodies.count;
            page->trigger = page->trigger == WOLF_NONE ? WOLF_CALLED : page->trigger;
            VECTOR_PUSH(project->heap, &project->bodies, (WolfBody){page->script, NULL, map, event, page});
        }
    }
}

void wolf_project_finish(WolfProject *project)
{
    WolfGame *game = &project->game;
    wolf_check_tallies(project);
    sort_events(project);
    for (uint32_t i = 0; i < game->events.count; i++)
        name_event(project, i);
    add_foreign_events(project);
    VECTOR_EACH (WolfEvent, event, &game->events)
        VECTOR_PUSH(project->heap, &project->bodies, (WolfBody){.script = event->script, .event = event});
    number_maps(project);
    int32_t events = 0;
    VECTOR_EACH (WolfMap, map, &game->maps) {
        map->first_event = events;
        events += (int32_t)map->events.count;
        list_pages(project, map);
    }
    VECTOR_EACH (const WolfBody, body, &project->bodies)
        wolf_read_text(project, body->script);
}

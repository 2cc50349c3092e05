/* Telling an author that a text export no longer says what the binary file beside it says. */
#include "frontend/wolf/project/project.h"

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return size == 0 || memcmp(a, b, size) == 0;
}

#define SAME_ITEMS(a, b) \
    ((a).count == (b).count && same_bytes((a).items, (b).items, (a).count * sizeof *(a).items))

typedef struct Pair {
    WolfProject *binary, *text;
} Pair;

static bool same_route(Pair pair, int32_t binary, int32_t text)
{
    const WolfRoute *a = &pair.binary->game.routes.items[binary];
    const WolfRoute *b = &pair.text->game.routes.items[text];
    return a->flags == b->flags && SAME_ITEMS(a->steps, b->steps);
}

static bool same_texts(const Slice *a, const Slice *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!slice_equal(a[i], b[i]))
            return false;
    return true;
}

/* Command text is lossy, so only an export that has code can be told apart. */
static bool same_script(Pair pair, const WolfScript *binary, const WolfScript *text)
{
    if (!text->has_code)
        return true;
    if (binary->commands.count != text->commands.count)
        return false;
    for (uint32_t i = 0; i < text->commands.count; i++) {
        const WolfCommand *a = &binary->commands.items[i];
        const WolfCommand *b = &text->commands.items[i];
        if (a->code != b->code || a->number_count != b->number_count || a->string_count != b->string_count ||
            !same_bytes(a->numbers, b->numbers, a->number_count * sizeof(int32_t)) ||
            !same_route(pair, a->route, b->route) ||
            (a->code != WOLF_COMMENT && !same_texts(a->strings, b->strings, a->string_count)))
            return false;
    }
    return true;
}

/* Each of these names the first thing that differs, or gives NULL bytes. */

static Slice compare_events(Pair pair, bool whole)
{
    const WolfGame *game = &pair.binary->game;
    VECTOR_EACH (const WolfEvent, text, &pair.text->game.events) {
        int32_t index = wolf_event_with_id(game, text->id);
        const WolfEvent *binary = index == WOLF_NONE ? NULL : &game->events.items[index];
        if (!binary || !slice_equal(binary->name, text->name) || binary->trigger != text->trigger ||
            !same_bytes(&binary->condition, &text->condition, sizeof text->condition) ||
            binary->result != text->result || !same_script(pair, binary->script, text->script))
            return slice_format(pair.binary->heap, "common event %d '%.*s'", text->id,
                                SLICE_FORMAT(text->name));
    }
    bool more = wolf_event_with_id(game, (int32_t)pair.text->game.events.count) != WOLF_NONE;
    return whole && more ? SLICE("the number of events") : (Slice){0};
}

static bool same_map_event(Pair pair, const WolfMapEvent *binary, const WolfMapEvent *text)
{
    if (binary->x != text->x || binary->y != text->y || binary->pages.count != text->pages.count)
        return false;
    for (uint32_t i = 0; i < text->pages.count; i++) {
        const WolfPage *a = &binary->pages.items[i];
        const WolfPage *b = &text->pages.items[i];
        if (a->trigger != b->trigger || !SAME_ITEMS(a->conditions, b->conditions) ||
            !same_route(pair, a->route, b->route) || !same_script(pair, a->script, b->script))
            return false;
    }
    return true;
}

static Slice compare_map(Pair pair, const char *path, bool whole)
{
    const WolfMap *binary = wolf_map_of_file(pair.binary, path);
    const WolfMap *text = wolf_map_of_file(pair.text, path);
    VECTOR_EACH (const WolfMapEvent, event, &text->events) {
        int32_t index = wolf_map_event_with_id(binary, event->id);
        if (index == WOLF_NONE || !same_map_event(pair, &binary->events.items[index], event))
            return slice_format(pair.binary->heap, "event %d '%.*s'", event->id, SLICE_FORMAT(event->name));
    }
    if (whole && binary->events.count != text->events.count)
        return SLICE("the number of events");
    /* The export of a map that was never drawn has blank tiles, where its binary file has none. */
    return text->tiles.count && binary->tiles.count && !SAME_ITEMS(binary->tiles, text->tiles)
               ? SLICE("the tiles")
               : (Slice){0};
}

static bool same_type(const WolfType *binary, const WolfType *text)
{
    if (!binary || !slice_equal(binary->name, text->name) || binary->fields.count != text->fields.count ||
        binary->row_count != text->row_count)
        return false;
    for (uint32_t i = 0; i < text->fields.count; i++) {
        const WolfField *a = &binary->fields.items[i];
        const WolfField *b = &text->fields.items[i];
        if (!slice_equal(a->name, b->name) || !SAME_ITEMS(a->numbers, b->numbers) ||
            a->texts.count != b->texts.count || !same_texts(a->texts.items, b->texts.items, a->texts.count))
            return false;
    }
    return true;
}

static Slice compare_types(Pair pair, int32_t database, bool whole)
{
    uint32_t count = pair.text->game.databases[database].types.count;
    for (int32_t i = 0; i < (int32_t)count; i++) {
        const WolfType *text = wolf_type(&pair.text->game, database, i);
        if (text->declared && !same_type(wolf_type(&pair.binary->game, database, i), text))
            return slice_format(pair.binary->heap, "type %d '%.*s'", i, SLICE_FORMAT(text->name));
    }
    return whole && count != pair.binary->game.databases[database].types.count ? SLICE("the number of types")
                                                                               : (Slice){0};
}

static Slice compare_tilesets(Pair pair, bool whole)
{
    const WolfGame *a = &pair.binary->game;
    const WolfGame *b = &pair.text->game;
    for (uint32_t i = 0; whole && (i < a->tilesets.count || i < b->tilesets.count); i++)
        if (i >= a->tilesets.count || i >= b->tilesets.count ||
            !SAME_ITEMS(a->tilesets.items[i].tags, b->tilesets.items[i].tags) ||
            !SAME_ITEMS(a->tilesets.items[i].passage, b->tilesets.items[i].passage))
            return slice_format(pair.binary->heap, "tileset %u", i);
    return (Slice){0};
}

static Slice compare_settings(Pair pair)
{
    WolfSettings text = pair.text->game.settings;
    const WolfSettings *binary = &pair.binary->game.settings;
    text.version = binary->version;
    text.screen_scale = binary->screen_scale;
    return same_bytes(&text, binary, sizeof text) ? (Slice){0} : SLICE("the settings");
}

static Slice compare(Pair pair, const char *path, WolfContent content)
{
    bool whole = slice_ends_with_caseless(slice_of(path), SLICE(".Auto.txt"));
    if (pair.text->compilation->diagnostics.counts[SEVERITY_ERROR])
        return SLICE("a line that cannot be read");
    if (content == WOLF_EVENTS)
        return compare_events(pair, whole);
    if (content == WOLF_MAP)
        return compare_map(pair, path, whole);
    if (content == WOLF_TYPES)
        return compare_types(pair, wolf_database_of(path), whole);
    return content == WOLF_TILESETS ? compare_tilesets(pair, whole) : compare_settings(pair);
}

void wolf_compare_export(WolfProject *project, File file, WolfFileKind kind)
{
    Heap *heap = heap_create_child(project->heap);
    Compilation scratch = *project->compilation;
    scratch.heap = heap;
    scratch.module = ir_module_create(heap, wolf_frontend.name);
    scratch.diagnostics = (Diagnostics){.heap = heap};
    scratch.encoding = NULL;
    scratch.index = NULL;
    WolfProject text;
    wolf_project_start(&text, &scratch);
    /* What is not valid UTF-8 differs from the binary file's decoded strings, so UTF-8 needs no decoding. */
    Slice bytes = file.bytes;
    const char *marked = text_take_mark(&bytes);
    bytes.length -= slice_ends_with(bytes, SLICE("\x1A"));
    if (wolf_is_paste(kind) || (marked && strcmp(marked, "UTF-8") != 0) ||
        compilation_encoding(&scratch, file.path))
        wolf_read_file(&text, file, kind);
    else
        wolf_read_export(&text, &(Source){.path = file.path, .text = bytes, .base = 1}, kind.content);
    Slice difference = compare((Pair){project, &text}, file.path, kind.content);
    heap_destroy(heap);
    if (difference.bytes)
        wolf_report(project, SEVERITY_WARNING, "wolf-stale-export",
                    compilation_file_position(project->compilation, file.path),
                    "this export is out of step with its binary file, first in %s; the binary file is used, "
                    "as in the game",
                    difference.bytes);
}

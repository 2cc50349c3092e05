/* The symbols: events, variables, maps and what the databases name. */
#include "frontend/wolf/index/index.h"

/* The types of the system database whose rows name variables. */
enum {
    STRING_NAMES = 4,
    SYSTEM_STRING_NAMES,
    SYSTEM_NAMES,
    BANK_NAMES = 14
};

#define KEEP ((Slice){0})

static uint32_t symbol_named(const WolfIndexer *indexer, SymbolKind kind, Slice name)
{
    return index_symbol(indexer->index, kind, 0, name, name);
}

/* The span of a name that a reader left in its source; else the start of `whole`. */
static Span span_of(WolfIndexer *indexer, Slice name, Position whole)
{
    const Sources *sources = &indexer->project->compilation->module->sources;
    const Source *source = sources_locate(sources, whole).source;
    if (source && name.length && wolf_is_within(name, source->text))
        return source_span(source, name);
    return (Span){whole, whole};
}

/* ---- Variables ---- */

/* What follows the number in CSelf10[name] or Sys8:name. */
static Slice name_shown(Slice shown)
{
    size_t start = 0;
    while (start < shown.length && shown.bytes[start] != '[' && shown.bytes[start] != ':')
        start++;
    if (start == shown.length)
        return SLICE("");
    shown.length -= shown.bytes[start] == '[' && slice_ends_with(shown, SLICE("]"));
    return slice_after(shown, start + 1);
}

static Slice local_name(const WolfEvent *event, int32_t item)
{
    return event->script->local_names ? event->script->local_names[item] : KEEP;
}

static uint32_t local_symbol(WolfIndexer *indexer, int32_t owner, int32_t item, Slice shown)
{
    const WolfEvent *event = &indexer->project->game.events.items[owner];
    bool is_input = item < WOLF_FIRST_LOCAL &&
                    item % WOLF_INPUTS < (item < WOLF_INPUTS ? event->number_count : event->text_count);
    Slice plain = slice_format(indexer->heap, "CSelf%d", item);
    Slice name = local_name(event, item).length ? local_name(event, item) : name_shown(shown);
    uint32_t known = indexer->index->symbols.count;
    uint32_t symbol = index_symbol(indexer->index, is_input ? SYMBOL_PARAMETER : SYMBOL_LOCAL,
                                   indexer->regions[owner], plain, name.length ? name : plain);
    if (symbol > known)
        index_describe(indexer->index, symbol,
                       slice_format(indexer->heap, "%s.%s",
                                    index_symbol_at(indexer->index, indexer->routines[owner])->name.bytes,
                                    plain.bytes),
                       KEEP);
    return symbol;
}

static Slice self_name(const WolfIndexer *indexer, WolfAddress address)
{
    const WolfBody *body = indexer->body;
    if (body && body->page)
        return slice_format(indexer->heap, "%.*s.Ev%d.Self%d", SLICE_FORMAT(body->map->name),
                            address.region == WOLF_SELF ? body->map_event->id : address.owner, address.item);
    return address.region == WOLF_SELF
               ? slice_format(indexer->heap, "Self%d", address.item)
               : slice_format(indexer->heap, "Ev%d.Self%d", address.owner, address.item);
}

static Slice variable_name(const WolfIndexer *indexer, int32_t number)
{
    static const char *const letters[] = {[WOLF_VARIABLE] = "V",
                                          [WOLF_STRING] = "S",
                                          [WOLF_SYSTEM_NUMBER] = "Sys",
                                          [WOLF_SYSTEM_STRING] = "SysS"};
    WolfAddress address = wolf_address(number);
    if (address.region == WOLF_SELF || address.region == WOLF_EVENT_SELF)
        return self_name(indexer, address);
    if (address.region == WOLF_VARIABLE && address.owner)
        return slice_format(indexer->heap, "V%d-%d", address.owner, address.item);
    if (address.region < COUNT_OF(letters) && letters[address.region])
        return slice_format(indexer->heap, "%s%d", letters[address.region], address.item);
    return slice_format(indexer->heap, "%d", number);
}

uint32_t wolf_variable_symbol(WolfIndexer *indexer, int32_t number, Slice shown)
{
    const WolfGame *game = &indexer->project->game;
    WolfAddress address = wolf_address(number);
    int32_t owner = address.region == WOLF_EVENT_CSELF ? wolf_event_with_id(game, address.owner)
                    : address.region == WOLF_CSELF && indexer->body->event
                        ? (int32_t)(indexer->body->event - game->events.items)
                        : WOLF_NONE;
    if (owner != WOLF_NONE)
        return local_symbol(indexer, owner, address.item, shown);
    if (address.region == WOLF_NOWHERE || address.region == WOLF_RANDOM || address.region == WOLF_CSELF)
        return 0;
    uint32_t symbol = symbol_named(indexer, SYMBOL_VARIABLE, variable_name(indexer, number));
    if (!index_symbol_at(indexer->index, symbol)->detail.length)
        index_describe(indexer->index, symbol, KEEP, name_shown(shown));
    return symbol;
}

/* The address of the variable that row 0 of a type of the system database names, or 0. */
static int32_t first_named_by(int32_t type)
{
    if (type >= BANK_NAMES && type < BANK_NAMES + WOLF_BANK_COUNT)
        return WOLF_AT_VARIABLE + (type - BANK_NAMES) * WOLF_BANK_SIZE;
    return type == STRING_NAMES          ? WOLF_AT_STRING
           : type == SYSTEM_STRING_NAMES ? WOLF_AT_SYSTEM_STRING
           : type == SYSTEM_NAMES        ? WOLF_AT_SYSTEM
                                         : 0;
}

/* ---- Databases ---- */

static Slice label_of(WolfIndexer *indexer, int32_t database, int32_t type, WolfLevel level, int32_t item)
{
    Slice name;
    bool is_named = wolf_name_at(&indexer->project->game, database, type, level, (uint32_t)item, &name);
    return is_named && name.length ? name : slice_format(indexer->heap, "%d", item);
}

Slice wolf_data_prefix(WolfIndexer *indexer, int32_t database, int32_t type, WolfLevel level)
{
    if (level == WOLF_TYPE_LEVEL || type == WOLF_NONE)
        return slice_format(indexer->heap, "%cdb[", WOLF_DATABASE_LETTERS[database]);
    Slice label = label_of(indexer, database, type, WOLF_TYPE_LEVEL, type);
    return slice_format(indexer->heap, "%cdb[%.*s].%s[", WOLF_DATABASE_LETTERS[database], SLICE_FORMAT(label),
                        level == WOLF_ROW_LEVEL ? "row" : "field");
}

uint32_t wolf_data_symbol(WolfIndexer *indexer, int32_t database, int32_t type, WolfLevel level, int32_t item,
                          Slice name)
{
    Slice label = item == WOLF_NONE ? name : label_of(indexer, database, type, level, item);
    Slice whole = slice_format(indexer->heap, "%s%.*s]",
                               wolf_data_prefix(indexer, database, type, level).bytes, SLICE_FORMAT(label));
    if (item == WOLF_NONE)
        return symbol_named(indexer, SYMBOL_DATA, whole);
    int32_t key[] = {database, level == WOLF_TYPE_LEVEL ? 0 : type, level, item};
    uint32_t known = indexer->index->symbols.count;
    uint32_t symbol = index_symbol(indexer->index, SYMBOL_DATA, 0, MAP_KEY(key), whole);
    if (symbol > known)
        index_describe(indexer->index, symbol, KEEP, slice_format(indexer->heap, "%d", item));
    return symbol;
}

static void define_type(WolfIndexer *indexer, int32_t database, int32_t number)
{
    const WolfGame *game = &indexer->project->game;
    const WolfType *type = wolf_type(game, database, number);
    int32_t first_variable = database == WOLF_SYSTEM ? first_named_by(number) : 0;
    if (type->name.length)
        index_use(indexer->index, USE_DEFINE,
                  wolf_data_symbol(indexer, database, number, WOLF_TYPE_LEVEL, number, KEEP),
                  span_of(indexer, type->name, type->position));
    for (WolfLevel level = WOLF_ROW_LEVEL; level <= WOLF_FIELD_LEVEL; level++) {
        const WolfType *namer =
            level == WOLF_ROW_LEVEL ? wolf_type(game, type->name_database, type->name_type) : type;
        Slice name;
        for (int32_t item = 0; wolf_name_at(game, database, number, level, (uint32_t)item, &name); item++) {
            if (!name.length)
                continue;
            bool is_variable = first_variable && level == WOLF_ROW_LEVEL;
            uint32_t symbol = is_variable ? wolf_variable_symbol(indexer, first_variable + item, SLICE(""))
                                          : wolf_data_symbol(indexer, database, number, level, item, KEEP);
            index_describe(indexer->index, symbol, KEEP, is_variable ? name : KEEP);
            index_use(indexer->index, USE_DEFINE, symbol,
                      span_of(indexer, name, namer->declared ? namer->position : type->position));
        }
    }
}

/* ---- Events ---- */

uint32_t wolf_map_symbol(WolfIndexer *indexer, const WolfMap *map)
{
    return index_symbol(indexer->index, SYMBOL_FILE, 0, MAP_KEY(map), map->name);
}

static void add_local_to(WolfIndexer *indexer, Buffer *text, const WolfEvent *event, int32_t item)
{
    Slice name = local_name(event, item);
    buffer_format(indexer->heap, text, "CSelf%d", item);
    if (name.length)
        buffer_format(indexer->heap, text, "[%.*s]", SLICE_FORMAT(name));
}

static Slice signature_of(WolfIndexer *indexer, const WolfEvent *event)
{
    Buffer text = {0};
    for (int32_t item = 0; item < WOLF_FIRST_LOCAL; item++) {
        if (item % WOLF_INPUTS >= (item < WOLF_INPUTS ? event->number_count : event->text_count))
            continue;
        buffer_append(indexer->heap, &text, text.count ? SLICE(" / ") : SLICE(""));
        add_local_to(indexer, &text, event, item);
    }
    if (event->result != WOLF_NONE) {
        buffer_append(indexer->heap, &text, text.count ? SLICE(" → ") : SLICE("→ "));
        add_local_to(indexer, &text, event, event->result);
    }
    return buffer_slice(&text);
}

/* An event whose name leads to another, or that has none, is called by its id. */
static Slice routine_name(WolfIndexer *indexer, uint32_t number)
{
    const WolfBody *body = &indexer->project->bodies.items[number];
    if (body->event && body->event->id != WOLF_NONE &&
        wolf_event_named(indexer->project, body->event->name, false) != (int32_t)number)
        return slice_format(indexer->heap, "%d", body->event->id);
    return wolf_body_name(indexer->heap, body);
}

static void define_body(WolfIndexer *indexer, uint32_t number)
{
    Index *index = indexer->index;
    const WolfBody *body = indexer->body = &indexer->project->bodies.items[number];
    const WolfScript *script = body->script;
    uint32_t symbol = indexer->routines[number] =
        index_symbol(index, SYMBOL_ROUTINE, 0, MAP_KEY(number), routine_name(indexer, number));
    if (!script->source)
        return;
    index_use(index, USE_DEFINE, symbol,
              span_of(indexer, body->event ? body->event->name : KEEP, script->position));
    indexer->regions[number] = index_open(index, REGION_ROUTINE, symbol, script->position);
    if (body->event)
        index_describe(index, symbol, KEEP, signature_of(indexer, body->event));
    for (int32_t item = 0; body->event && item < WOLF_CSELF_COUNT; item++)
        if (local_name(body->event, item).length)
            index_use(index, USE_DEFINE, local_symbol(indexer, (int32_t)number, item, SLICE("")),
                      span_of(indexer, local_name(body->event, item), script->position));
    Position end = script->commands.count ? VECTOR_LAST(&script->commands).end : script->position;
    Position text_end = script->text.bytes ? source_span(script->source, text_trim(script->text)).end : end;
    index_close(index, end > text_end ? end : text_end);
}

void wolf_define_symbols(WolfIndexer *indexer)
{
    const WolfProject *project = indexer->project;
    for (int32_t database = 0; database < WOLF_DATABASE_COUNT; database++)
        for (int32_t type = 0; wolf_type(&project->game, database, type); type++)
            if (wolf_type(&project->game, database, type)->declared)
                define_type(indexer, database, type);
    for (uint32_t i = 0; i < project->bodies.count; i++)
        define_body(indexer, i);
}

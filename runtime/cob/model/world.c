/* The table of units, and the world file that fills it. */
#include "runtime/cob/model/game.h"

enum {
    DEFAULT_UNIT_LIMIT = 250,
    DEFAULT_POSITION = 16
};

/* Where the index is, or would go. */
static uint32_t search_values(const CobValues *values, int32_t index)
{
    uint32_t low = 0;
    for (uint32_t high = values->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (values->items[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const int32_t *cob_find_value(const CobValues *values, int32_t index)
{
    uint32_t at = search_values(values, index);
    return at < values->count && values->items[at].index == index ? &values->items[at].value : NULL;
}

bool cob_store_value(Heap *heap, CobValues *values, int32_t index, int32_t value)
{
    uint32_t at = search_values(values, index);
    if (at == values->count || values->items[at].index != index) {
        if (values->count == COB_MOST_VALUES)
            return false;
        VECTOR_RESERVE(heap, values, (size_t)values->count + 1);
        memmove(values->items + at + 1, values->items + at, (values->count++ - at) * sizeof *values->items);
    }
    values->items[at] = (CobGivenValue){index, value};
    return true;
}

void cob_lay_out_world(Heap *heap, CobWorld *world)
{
    heap_free(heap, world->slots, (world->last_id + 1) * sizeof *world->slots);
    world->last_id = world->unit_limit * COB_PLAYERS;
    CobSlot *slot = world->slots = heap_allocate(heap, (world->last_id + 1) * sizeof *world->slots);
    *slot++ = (CobSlot){.owner = COB_NO_OWNER};
    for (uint32_t range = 0; range < COB_PLAYERS; range++) {
        CobSlot empty = {.owner = world->range_owners[range]};
        for (const CobSlot *end = slot + world->unit_limit; slot < end; slot++)
            memcpy(slot, &empty, sizeof empty);
    }
    world->records.count = 0;
    VECTOR_PUSH(heap, &world->records, (CobRecord){0});
}

CobRecord *cob_record_for(Heap *heap, CobWorld *world, uint32_t id)
{
    if (!world->slots[id].record) {
        VECTOR_PUSH(heap, &world->records,
                    (CobRecord){.id = (int32_t)id,
                                .health = 100,
                                .x = DEFAULT_POSITION,
                                .z = DEFAULT_POSITION,
                                .alive = true});
        world->slots[id].record = (uint16_t)(world->records.count - 1);
    }
    return &world->records.items[world->slots[id].record];
}

typedef struct WorldReader {
    CobGame *game;
    CobWorld *world;
    Heap *heap;
    Diagnostics *diagnostics;
    bool multiplayer;
    uint16_t listed_players, dealt_ranges;
    bool self_listed;
} WorldReader;

#define REFUSE(reader, node, ...) \
    diagnose((reader)->diagnostics, SEVERITY_ERROR, "cob-world", (node)->position, __VA_ARGS__)

/* The first of `keys` must be there. */
static bool is_entry(WorldReader *reader, const YamlNode *node, const char *const *keys)
{
    if (!yaml_tree_keys(node, keys, reader->diagnostics))
        return false;
    if (!yaml_tree_find(node, keys[0]))
        REFUSE(reader, node, "this entry needs '%s'", keys[0]);
    return yaml_tree_find(node, keys[0]);
}

static void read_player(WorldReader *reader, const YamlNode *node)
{
    static const char *const keys[] = {"player", "range", "local", "allies", NULL};
    CobWorld *world = reader->world;
    int32_t player = is_entry(reader, node, keys)
                         ? yaml_field_integer(node, "player", 0, COB_PLAYERS - 1, -1, reader->diagnostics)
                         : -1;
    if (player < 0)
        return;
    int32_t range = yaml_field_integer(node, "range", 0, COB_PLAYERS - 1, player, reader->diagnostics);
    if (reader->listed_players >> player & 1)
        REFUSE(reader, node, "player %d is listed twice", player);
    else if (range != player && !reader->multiplayer)
        REFUSE(reader, node, "in a skirmish player %d has range %d; write 'game: multiplayer'", player,
               player);
    else if (reader->dealt_ranges >> range & 1)
        REFUSE(reader, node, "range %d is already player %d's", range, world->range_owners[range]);
    reader->listed_players |= (uint16_t)(1 << player);
    reader->dealt_ranges |= (uint16_t)(1 << range);
    world->range_owners[range] = (uint8_t)player;
    world->local_players |=
        (uint16_t)(yaml_field_boolean(node, "local", false, reader->diagnostics) << player);
    const YamlNode *allies = yaml_field(node, "allies", YAML_NODE_LIST, reader->diagnostics);
    for (uint32_t i = 0; i < allies->children.count; i++) {
        int32_t ally = player;
        yaml_tree_integer(allies->children.items[i], 0, COB_PLAYERS - 1, &ally, reader->diagnostics);
        world->allies[player] |= (uint16_t)(1 << ally);
    }
}

static void read_players(WorldReader *reader, const YamlNode *root)
{
    CobWorld *world = reader->world;
    const YamlNode *kind = yaml_tree_find(root, "game");
    reader->multiplayer = kind && slice_equal(kind->text, SLICE("multiplayer"));
    if (kind && !reader->multiplayer && !slice_equal(kind->text, SLICE("skirmish")))
        REFUSE(reader, kind, "a game is 'skirmish' or 'multiplayer'");
    for (uint32_t player = 0; player < COB_PLAYERS; player++) {
        world->range_owners[player] = (uint8_t)(reader->multiplayer ? COB_NO_PLAYER : player);
        world->allies[player] = (uint16_t)(1 << player);
    }
    const YamlNode *players = yaml_field(root, "players", YAML_NODE_LIST, reader->diagnostics);
    if (!yaml_tree_find(root, "players")) {
        world->range_owners[0] = 0;
        world->local_players = 1;
        return;
    }
    VECTOR_EACH (YamlNode *const, player, &players->children)
        read_player(reader, *player);
}

/* Returns whether all was well. */
static bool read_values(WorldReader *reader, const YamlNode *map, CobUnit *unit)
{
    uint32_t errors = reader->diagnostics->counts[SEVERITY_ERROR];
    const YamlNode *values = yaml_field(map, "get", YAML_NODE_MAP, reader->diagnostics);
    for (uint32_t i = 0; i < values->children.count; i++) {
        const YamlNode *entry = values->children.items[i];
        int32_t index, value;
        if (!cob_value_index(entry->key->text, &index)) {
            REFUSE(reader, entry->key,
                   "'%.*s' is neither an index nor the name of one of the engines' values",
                   SLICE_FORMAT(entry->key->text));
        } else if (yaml_tree_integer(entry, INT32_MIN, INT32_MAX, &value, reader->diagnostics) &&
                   !cob_give_value(reader->game, unit, index, value)) {
            REFUSE(reader, entry->key, "this passes the limit of %d given values", COB_MOST_VALUES);
            break;
        }
    }
    return errors == reader->diagnostics->counts[SEVERITY_ERROR];
}

/* `script` is true, false, or where several are linked, one's name. NULL is none. */
static const CobUnitType *read_script(WorldReader *reader, const YamlNode *entry)
{
    const CobProgram *program = reader->game->program;
    const YamlNode *node = yaml_tree_find(entry, "script");
    const CobUnitType *named = node ? cob_find_type(program, node->text) : NULL;
    if (named)
        return named;
    return yaml_field_boolean(entry, "script", false, reader->diagnostics) ? program->types.items : NULL;
}

static bool place_listed(WorldReader *reader, const YamlNode *node, CobRecord record, uint8_t percent_left,
                         const CobUnitType *type)
{
    CobWorld *world = reader->world;
    uint32_t id = (uint32_t)record.id;
    bool self = id == reader->game->self;
    if (self ? reader->self_listed : world->slots[id].record != 0) {
        REFUSE(reader, node, "unit %u is listed twice", id);
        return false;
    }
    reader->self_listed |= self;
    record.unit = self;
    *cob_record_for(reader->heap, world, id) = record;
    world->slots[id].percent_left = percent_left;
    CobUnit *unit = type && !self ? cob_make_unit(reader->game, id, type) : cob_find_unit(reader->game, id);
    if (self && type && type != unit->type)
        REFUSE(reader, node, "the unit that is 'self' runs the first script");
    if (!unit && yaml_tree_find(node, "get")) {
        REFUSE(reader, node, "'get' gives what a unit's own script reads, so this unit needs 'script: true'");
        return false;
    }
    return !unit || read_values(reader, node, unit);
}

static void read_unit(WorldReader *reader, const YamlNode *node)
{
    static const char *const keys[] = {"id",     "count", "kills", "health", "build-percent-left",
                                       "alive",  "x",     "y",     "z",      "heading",
                                       "script", "get",   NULL};
    int32_t last_id = (int32_t)reader->world->last_id;
    CobRecord record = {.id = is_entry(reader, node, keys)
                                  ? yaml_field_integer(node, "id", 1, last_id, 0, reader->diagnostics)
                                  : 0};
    if (!record.id)
        return;
    int32_t count = yaml_field_integer(node, "count", 1, last_id - record.id + 1, 1, reader->diagnostics);
    uint8_t percent_left =
        (uint8_t)yaml_field_integer(node, "build-percent-left", 0, 100, 0, reader->diagnostics);
    record.kills = yaml_field_integer(node, "kills", 0, INT32_MAX, 0, reader->diagnostics);
    record.health = yaml_field_integer(node, "health", 0, 100, 100, reader->diagnostics);
    record.x = yaml_field_integer(node, "x", INT16_MIN, INT16_MAX, DEFAULT_POSITION, reader->diagnostics);
    record.y = yaml_field_integer(node, "y", INT16_MIN, INT16_MAX, 0, reader->diagnostics);
    record.z = yaml_field_integer(node, "z", INT16_MIN, INT16_MAX, DEFAULT_POSITION, reader->diagnostics);
    record.heading = yaml_field_integer(node, "heading", INT16_MIN, UINT16_MAX, 0, reader->diagnostics);
    record.alive = yaml_field_boolean(node, "alive", true, reader->diagnostics);
    const CobUnitType *type = read_script(reader, node);
    while (count-- > 0 && place_listed(reader, node, record, percent_left, type))
        record.id++;
}

const char *const cob_world_keys[] = {"unit-limit", "game", "self",   "players",
                                      "units",      "get",  "frames", NULL};

void cob_read_world(Model *model, const YamlNode *root, Diagnostics *diagnostics)
{
    CobGame *game = model->state;
    WorldReader reader = {
        .game = game, .world = &game->world, .heap = model->heap, .diagnostics = diagnostics};
    if (root)
        yaml_tree_keys(root, cob_world_keys, diagnostics);
    game->world.unit_limit = (uint32_t)yaml_field_integer(root, "unit-limit", 1, COB_LARGEST_UNIT_LIMIT,
                                                          DEFAULT_UNIT_LIMIT, diagnostics);
    game->last_tick = yaml_field_integer(root, "frames", 0, INT32_MAX, 0, diagnostics);
    read_players(&reader, root);
    cob_lay_out_world(model->heap, &game->world);
    game->self = (uint32_t)yaml_field_integer(root, "self", 1, (int32_t)game->world.last_id, 1, diagnostics);
    cob_make_unit(game, game->self, game->program->types.items);
    read_values(&reader, root, NULL);
    const YamlNode *units = yaml_field(root, "units", YAML_NODE_LIST, diagnostics);
    for (uint32_t i = 0; i < units->children.count; i++)
        read_unit(&reader, units->children.items[i]);
}

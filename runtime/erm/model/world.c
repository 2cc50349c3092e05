/* A new game, as the world file's `erm` key describes it. */
#include "runtime/erm/model/model.h"

enum {
    RESOURCE_COUNT = 8,
    LAST_OPTION = 999
};

typedef struct World {
    Model *model;
    Diagnostics *diagnostics;
} World;

static void complain(const World *world, const YamlNode *node, const char *message)
{
    diagnose(world->diagnostics, SEVERITY_ERROR, "erm-world", node->position, "%s", message);
}

static void set_number(const World *world, ErmProperty property, int32_t value)
{
    erm_set_property(world->model, &property, integer_value(value));
}

static void read_holdings(const World *world, const YamlNode *node, int32_t player)
{
    ErmProperty resource = {ERM_COMMAND('O', 'W', 'R'), 0, 2, .parts = {integer_value(player)}};
    int32_t number = 0;
    int32_t kind = 0;
    VECTOR_EACH (YamlNode *const, amount,
                 &yaml_field(node, "resources", YAML_NODE_LIST, world->diagnostics)->children) {
        resource.parts[1] = integer_value(kind);
        if (kind++ == RESOURCE_COUNT)
            complain(world, *amount,
                     "there are 8 resources: wood, mercury, ore, sulfur, crystal, gems, gold, mithril");
        else if (yaml_tree_integer(*amount, INT32_MIN, INT32_MAX, &number, world->diagnostics))
            set_number(world, resource, number);
    }
    VECTOR_EACH (YamlNode *const, hero,
                 &yaml_field(node, "heroes", YAML_NODE_LIST, world->diagnostics)->children)
        if (yaml_tree_integer(*hero, 0, ERM_HERO_COUNT - 1, &number, world->diagnostics))
            set_number(world, (ErmProperty){ERM_COMMAND('H', 'E', 'O'), 1, .parts = {integer_value(number)}},
                       player);
}

static void read_player(const World *world, const YamlNode *node, bool *has_human)
{
    static const char *const keys[] = {"player", "human", "team", "resources", "heroes", NULL};
    ErmState *state = erm_state(world->model);
    if (!yaml_tree_keys(node, keys, world->diagnostics))
        return;
    if (!yaml_tree_find(node, "player"))
        complain(world, node, "each player needs the key 'player', a colour from 0 to 7");
    int32_t player = yaml_field_integer(node, "player", 0, ERM_PLAYER_COUNT - 1, -1, world->diagnostics);
    if (player < 0)
        return;
    if (state->players >> player & 1)
        complain(world, node, "this player is listed twice");
    bool human = yaml_field_boolean(node, "human", false, world->diagnostics);
    if (!*has_human && (human || !state->players))
        state->local_player = player;
    *has_human |= human;
    state->players |= 1U << player;
    int32_t team = yaml_field_integer(node, "team", 0, ERM_PLAYER_COUNT - 1, player, world->diagnostics);
    set_number(world, erm_keyed_property(ERM_COMMAND('O', 'W', 'I'), player, 0), !human);
    set_number(world, erm_keyed_property(ERM_COMMAND('O', 'W', 'G'), player, 0), human);
    set_number(world, erm_keyed_property(ERM_COMMAND('O', 'W', 'T'), player, 0), team);
    read_holdings(world, node, player);
}

static void read_map(const World *world, const YamlNode *node)
{
    static const char *const keys[] = {"size", "underground", NULL};
    if (!node || !yaml_tree_keys(node, keys, world->diagnostics))
        return;
    int32_t size = yaml_field_integer(node, "size", 1, 1024, 0, world->diagnostics);
    if (size)
        set_number(world, (ErmProperty){.code = ERM_COMMAND('U', 'N', 'X')}, size);
    set_number(world, (ErmProperty){ERM_COMMAND('U', 'N', 'X'), .position = 1},
               yaml_field_boolean(node, "underground", false, world->diagnostics));
}

static void read_option(const World *world, const YamlNode *node)
{
    int32_t option = 0;
    int32_t value = 0;
    if (yaml_tree_integer(node->key, 0, LAST_OPTION, &option, world->diagnostics) &&
        yaml_tree_integer(node, INT32_MIN, INT32_MAX, &value, world->diagnostics))
        set_number(world, erm_keyed_property(ERM_COMMAND('U', 'N', 'P'), option, 0), value);
}

static void read_value(const World *world, const YamlNode *node, const ErmProperty *property)
{
    int64_t wide = 0;
    int32_t number = 0;
    if (!yaml_tree_expect(node, YAML_NODE_SCALAR, world->diagnostics))
        return;
    if (!node->quoted && slice_to_integer(node->text, INT64_MIN, INT64_MAX, &wide)) {
        if (yaml_tree_integer(node, INT32_MIN, INT32_MAX, &number, world->diagnostics))
            set_number(world, *property, number);
        return;
    }
    Buffer bytes = {0};
    if (erm_append_encoded(world->model, &bytes, node->text))
        erm_set_property(world->model, property, string_from_bytes(world->model->heap, buffer_slice(&bytes)));
    else
        complain(world, node, "this text cannot be written in the scripts' encoding (--encoding)");
    VECTOR_FREE(world->model->heap, &bytes);
}

static void read_property(const World *world, const YamlNode *node)
{
    ErmProperty property;
    if (!erm_parse_property(world->model, node->key->text, &property)) {
        complain(world, node->key,
                 "a property is a command with its selectors and keys, such as OW:R0/6 or HE5:F");
        return;
    }
    if (node->kind != YAML_NODE_LIST)
        read_value(world, node, &property);
    if (property.position + node->children.count > ERM_MOST_SERVICE_PARAMETERS)
        complain(world, node, "no command has this many values");
    for (uint32_t i = 0; node->kind == YAML_NODE_LIST && i < node->children.count; i++, property.position++)
        read_value(world, node->children.items[i], &property);
    erm_release_property(world->model, &property);
}

static void read_position(const World *world, const YamlNode *node, int32_t *cells)
{
    if (node->kind == YAML_NODE_LIST && node->children.count != 3)
        complain(world, node, "a position is [x, y, level]");
    for (uint32_t i = 0; node->children.count == 3 && i < 3; i++)
        yaml_tree_integer(node->children.items[i], 0, i == 2 ? 1 : 1023, &cells[ERM_STATE_EVENT_X + i],
                          world->diagnostics);
}

static void read_world(const World *world, const YamlNode *root)
{
    static const char *const keys[] = {"day",     "hero",    "position",   "map",
                                       "players", "options", "properties", NULL};
    if (!yaml_tree_keys(root, keys, world->diagnostics))
        return;
    int32_t *cells = erm_cells(world->model, ERM_STORE_STATE);
    cells[ERM_STATE_DAY] =
        yaml_field_integer(root, "day", 1, INT32_MAX / 2, cells[ERM_STATE_DAY], world->diagnostics);
    cells[ERM_STATE_HERO] =
        yaml_field_integer(root, "hero", 0, ERM_HERO_COUNT - 1, cells[ERM_STATE_HERO], world->diagnostics);
    read_position(world, yaml_field(root, "position", YAML_NODE_LIST, world->diagnostics), cells);
    read_map(world, yaml_tree_find(root, "map"));
    bool has_human = false;
    VECTOR_EACH (YamlNode *const, player,
                 &yaml_field(root, "players", YAML_NODE_LIST, world->diagnostics)->children)
        read_player(world, *player, &has_human);
    VECTOR_EACH (YamlNode *const, option,
                 &yaml_field(root, "options", YAML_NODE_MAP, world->diagnostics)->children)
        read_option(world, *option);
    VECTOR_EACH (YamlNode *const, property,
                 &yaml_field(root, "properties", YAML_NODE_MAP, world->diagnostics)->children)
        read_property(world, *property);
    erm_give_turn(world->model, erm_state(world->model)->local_player);
}

void erm_create(Model *model, const YamlNode *world, Diagnostics *diagnostics)
{
    const ErmData *data = model->prepared->data;
    ErmState *state = model->state;
    state->data = data;
    state->next_array_id = -2;
    state->unseeded_random = model->vm->random_state ^ 0x9E3779B97F4A7C15;
    VECTOR_EACH (const ErmNamed *const, named, &data->preset)
        model->vm->cells[(*named)->cell] = (*named)->integer;
    int32_t *cells = erm_cells(model, ERM_STORE_STATE);
    int32_t *flags = erm_cells(model, ERM_STORE_FLAGS);
    cells[ERM_STATE_DAY] = cells[ERM_STATE_LOCAL_HUMAN] = cells[ERM_STATE_HUMAN] = 1;
    flags[ERM_FLAG_COUNT - 2] = flags[ERM_FLAG_COUNT - 1] = 1;
    if (world)
        read_world(&(World){model, diagnostics}, world);
}

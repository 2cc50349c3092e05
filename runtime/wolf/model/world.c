/* The world file's `wolf` key: the system values that only the running game would know. */
#include "runtime/wolf/model/model.h"

static void read_system_value(WolfState *state, const YamlNode *node, Diagnostics *diagnostics)
{
    Slice name = node->key->text;
    bool is_text = slice_starts_with(name, SLICE("SysS"));
    Slice prefix = is_text ? SLICE("SysS") : SLICE("Sys");
    int64_t item = 0;
    int32_t number = 0;
    if (!slice_starts_with(name, prefix) ||
        !slice_to_integer(slice_after(name, prefix.length), 0, WOLF_BANK_SIZE - 1, &item)) {
        diagnose(diagnostics, SEVERITY_ERROR, "wolf-world", node->key->position,
                 "'%.*s' is not a system variable or string, such as Sys8 or SysS0", SLICE_FORMAT(name));
    } else if (is_text && yaml_tree_expect(node, YAML_NODE_SCALAR, diagnostics)) {
        Value text = string_from_utf8(state->vm->heap, node->text);
        wolf_set(state, WOLF_AT_SYSTEM_STRING + (int32_t)item, WOLF_NONE, text);
        value_release(state->vm->heap, text);
    } else if (!is_text && yaml_tree_integer(node, INT32_MIN, INT32_MAX, &number, diagnostics)) {
        wolf_set(state, WOLF_AT_SYSTEM + (int32_t)item, WOLF_NONE, integer_value(number));
    }
}

void wolf_read_world(WolfState *state, const YamlNode *world, Diagnostics *diagnostics)
{
    if (world && yaml_tree_keys(world, YAML_KEYS("system"), diagnostics))
        VECTOR_EACH (YamlNode *const, value,
                     &yaml_field(world, "system", YAML_NODE_MAP, diagnostics)->children)
            read_system_value(state, *value, diagnostics);
}

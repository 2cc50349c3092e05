/* The top level of a world file: a key for each dialect. */
#include "runtime/core/runtime.h"

const YamlNode *world_read(Compilation *compilation, const char *path)
{
    VECTOR(const char *) keys = {0};
    for (const Dialect *const *dialect = dialects; *dialect; dialect++) {
        VECTOR_PUSH(compilation->heap, &keys, (*dialect)->frontend->name);
        for (const char *const *key = (*dialect)->top_level_world_keys; key && *key; key++)
            VECTOR_PUSH(compilation->heap, &keys, *key);
    }
    VECTOR_PUSH(compilation->heap, &keys, NULL);
    File file;
    const YamlNode *world = compilation_read(compilation, path, NO_POSITION, &file)
                                ? compilation_add_yaml(compilation, file)
                                : NULL;
    if (world)
        yaml_tree_keys(world, keys.items, &compilation->diagnostics);
    return world;
}

const YamlNode *world_part(Compilation *compilation, const YamlNode *world, const Dialect *dialect)
{
    const char *name = dialect->frontend->name;
    const YamlNode *own = yaml_tree_find(world, name);
    YamlNode *gathered = HEAP_NEW(compilation->heap, YamlNode);
    *gathered = (YamlNode){.kind = YAML_NODE_MAP, .position = world->position};
    for (const char *const *key = dialect->top_level_world_keys; key && *key; key++) {
        const YamlNode *stray = yaml_tree_find(world, *key);
        if (stray && own)
            diagnose(&compilation->diagnostics, SEVERITY_ERROR, "yaml-key", stray->key->position,
                     "this world has a key '%s', so '%s' belongs under that", name, *key);
        else if (stray)
            VECTOR_PUSH(compilation->heap, &gathered->children, (YamlNode *)stray);
    }
    return gathered->children.count ? gathered : own;
}

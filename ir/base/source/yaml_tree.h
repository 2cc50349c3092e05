/* YAML as a tree whose nodes know their positions. Anchors, aliases, tags, a repeated key and a second
 * document are refused. */
#ifndef MODVM_IR_BASE_SOURCE_YAML_TREE_H
#define MODVM_IR_BASE_SOURCE_YAML_TREE_H

#include "ir/base/source/diagnostic.h"

typedef enum YamlKind {
    YAML_NODE_NULL,
    YAML_NODE_SCALAR,
    YAML_NODE_LIST,
    YAML_NODE_MAP
} YamlKind;

typedef struct YamlNode {
    YamlKind kind;
    Position position;
    Slice text; /* of a scalar; followed by a NUL */
    bool quoted, block;
    struct YamlNode *key; /* a scalar, where this node is a value in a map */
    VECTOR(struct YamlNode *) children;
} YamlNode;

/* Parses a source of UTF-8 text. Returns NULL after an error; an empty document is a null node. */
YamlNode *yaml_tree_parse(Heap *heap, const Source *source, Diagnostics *diagnostics);

/* The value under `key`, or NULL. `map` may be NULL or of another kind. */
const YamlNode *yaml_tree_find(const YamlNode *map, const char *key);

/* Each reports an error at the node, and returns false, where the node is not what is asked for. A null
 * node passes as an empty list or map. */
bool yaml_tree_expect(const YamlNode *node, YamlKind kind, Diagnostics *diagnostics);
bool yaml_tree_integer(const YamlNode *node, int32_t lowest, int32_t highest, int32_t *value,
                       Diagnostics *diagnostics);
bool yaml_tree_boolean(const YamlNode *node, bool *value, Diagnostics *diagnostics);
/* A map with no key outside `keys`, a list that ends with NULL. */
bool yaml_tree_keys(const YamlNode *node, const char *const *keys, Diagnostics *diagnostics);
#define YAML_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The optional fields of a map, which may be NULL. One that is missing gives `usual`, or a null node; so does
 * one that is at fault, after an error. */
const YamlNode *yaml_field(const YamlNode *map, const char *key, YamlKind kind, Diagnostics *diagnostics);
int32_t yaml_field_integer(const YamlNode *map, const char *key, int32_t lowest, int32_t highest,
                           int32_t usual, Diagnostics *diagnostics);
bool yaml_field_boolean(const YamlNode *map, const char *key, bool usual, Diagnostics *diagnostics);

#endif

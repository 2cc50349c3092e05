/* A mod's own settings: modvm.yaml, and the options of its test files. They are as untrusted as its scripts.
 */
#ifndef MODVM_RUNTIME_WORKSPACE_MOD_H
#define MODVM_RUNTIME_WORKSPACE_MOD_H

#include "ir/base/source/yaml_tree.h"
#include "runtime/workspace/workspace.h"

/* A YAML file that the workspace or a tool reads. */
typedef struct Document {
    Heap *heap;
    Access *access;
    const Source *source;
    const YamlNode *root; /* NULL after an error */
    Diagnostics diagnostics;
} Document;

Document document_parse(Heap *heap, Access *access, File file);
/* A scalar with no NUL in it, or NULL after an error. */
const char *document_text(Document *document, const YamlNode *node);
/* A path relative to the document, which must exist and be allowed; or NULL after an error. */
const char *document_path(Document *document, const YamlNode *node);
/* The items of a list, or any other node as the one item. */
const YamlNode *const *document_items(const YamlNode *const *node, uint32_t *count);
/* Adds the option that a map's entry names. */
void document_option(Document *document, const YamlNode *entry, Arguments *options);

typedef struct ModRule {
    const char *pattern;
    Arguments options;
} ModRule;

typedef struct Mod {
    const char *root; /* a real path */
    const char *path; /* of its modvm.yaml */
    Arguments options;
    VECTOR(ModRule) rules;
    bool broken;
} Mod;

typedef struct Mods {
    const Workspace *workspace;
    Report *report;
    Map by_folder;
} Mods;

/* The mod whose modvm.yaml is nearest above a file, or NULL. Faults in it are reported once. */
const Mod *mods_find(Mods *mods, const char *path);

#endif

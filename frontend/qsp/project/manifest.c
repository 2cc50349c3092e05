/* Reads a qsp-project.json. */
#include "frontend/qsp/project/lists.h"

#include "ir/base/text/path.h"

#include <jansson.h>

enum {
    MOST_MODULES = 256
};

typedef struct ManifestReader {
    Compilation *compilation;
    const json_t *root;
    QspManifest manifest;
    bool failed;
} ManifestReader;

bool qsp_is_manifest_path(const char *path)
{
    return slice_equal_caseless(path_name(slice_of(path)), SLICE("qsp-project.json"));
}

static void refuse(ManifestReader *reader, const char *key, const char *wanted)
{
    diagnose(&reader->compilation->diagnostics, SEVERITY_ERROR, "qsp-project", reader->manifest.position,
             "in module %u of this list, \"%s\" must be %s", reader->manifest.modules.count + 1, key, wanted);
    reader->failed = true;
}

/* A null counts as absent. */
static const json_t *field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static Slice copy_text(const ManifestReader *reader, const json_t *text)
{
    return slice_copy(reader->compilation->heap,
                      slice_of(json_is_string(text) ? json_string_value(text) : ""));
}

static Slice read_path(ManifestReader *reader, const json_t *module, const char *key)
{
    const json_t *path = field(module, key);
    if (path && !json_is_string(path))
        refuse(reader, key, "a path in quotes");
    return copy_text(reader, path);
}

static Slices read_paths(ManifestReader *reader, const json_t *module, const char *key)
{
    const json_t *list = field(module, key);
    bool is_good = !list || json_is_array(list);
    Slices paths = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        is_good &= json_is_string(field(item, "path")) || (json_is_object(item) && !json_object_size(item));
        Slice path = copy_text(reader, field(item, "path"));
        if (path.length)
            VECTOR_PUSH(reader->compilation->heap, &paths, path);
    }
    if (!is_good)
        refuse(reader, key, "a list such as [{\"path\": \"src\"}]");
    return paths;
}

static void read_modules(void *context)
{
    ManifestReader *reader = context;
    const json_t *list = field(reader->root, "project");
    reader->failed = !json_array_size(list) || json_array_size(list) > MOST_MODULES;
    for (size_t i = 0; i < json_array_size(list); i++)
        reader->failed |= !json_is_object(json_array_get(list, i));
    if (reader->failed)
        diagnose(
            &reader->compilation->diagnostics, SEVERITY_ERROR, "qsp-project", reader->manifest.position,
            "a project needs a list \"project\" of 1 to %d modules, each with its \"files\" or \"folders\"",
            MOST_MODULES);
    for (size_t i = 0; !reader->failed && i < json_array_size(list); i++) {
        const json_t *json = json_array_get(list, i);
        QspListedModule module = {.takes_all = !field(json, "files") && !field(json, "folders")};
        module.output = read_path(reader, json, "module");
        module.start = read_path(reader, json, "start_qsploc_file");
        module.files = read_paths(reader, json, "files");
        module.folders = read_paths(reader, json, "folders");
        VECTOR_PUSH(reader->compilation->heap, &reader->manifest.modules, module);
    }
    reader->manifest.start = copy_text(reader, field(reader->root, "start"));
}

QspManifest qsp_read_manifest(Compilation *compilation, File file)
{
    const Source *source = compilation_add_text(compilation, file, "UTF-8");
    if (!source)
        return (QspManifest){0};
    json_error_t error;
    json_t *root = json_loadb(source->text.bytes, source->text.length,
                              JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!root) {
        /* jansson has read the last byte of what it could not take. */
        diagnose(&compilation->diagnostics, SEVERITY_ERROR, "qsp-project",
                 source->base + (uint32_t)(error.position > 0 ? error.position - 1 : 0),
                 "this is not valid JSON: %s", error.text);
        return (QspManifest){0};
    }
    /* Its values do not know their places. */
    const char *key = slice_find(source->text, SLICE("\"project\""));
    ManifestReader reader = {.compilation = compilation, .root = root};
    reader.manifest.position = key ? source_position(source, key) : source->base;
    bool had_memory = heap_protect(compilation->heap, read_modules, &reader);
    json_decref(root);
    if (!had_memory)
        heap_exhaust(compilation->heap);
    return reader.failed ? (QspManifest){0} : reader.manifest;
}

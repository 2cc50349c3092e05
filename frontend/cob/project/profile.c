/* The `script-extensions` of a mod's profile, in its three spellings. */
#include "frontend/cob/project/profile.h"

#include "frontend/cob/project/includes.h"
#include "ir/base/text/path.h"

typedef struct ProfileReader {
    CobProfile *profile;
    Diagnostics *diagnostics;
} ProfileReader;

#define REFUSE(reader, node, ...) \
    diagnose((reader)->diagnostics, SEVERITY_ERROR, "cob-profile", (node)->position, __VA_ARGS__)

/* Gives COB_EXTENSION_COUNT after an error. */
static uint32_t find_extension(ProfileReader *reader, const YamlNode *node)
{
    if (!yaml_tree_expect(node, YAML_NODE_SCALAR, reader->diagnostics))
        return COB_EXTENSION_COUNT;
    Suggestion suggestion = {.typed = node->text};
    for (uint32_t extension = 0; extension < COB_EXTENSION_COUNT; extension++) {
        Slice id = slice_of(cob_extensions[extension].id);
        if (slice_equal(node->text, id))
            return extension;
        suggestion_offer(&suggestion, id);
    }
    suggestion_offer(&suggestion, SLICE("fidelity"));
    REFUSE(reader, node, "there is no script extension '%.*s'%s", SLICE_FORMAT(node->text),
           suggestion_text(reader->diagnostics->heap, &suggestion));
    return COB_EXTENSION_COUNT;
}

static void mount(ProfileReader *reader, const YamlNode *node, uint32_t extension, int32_t index)
{
    int32_t *mounts = reader->profile->mounts;
    if (mounts[extension] != COB_UNMOUNTED) {
        REFUSE(reader, node, "'%s' is already mounted, at index %d", cob_extensions[extension].id,
               mounts[extension]);
        return;
    }
    for (uint32_t other = 0; other < COB_EXTENSION_COUNT; other++)
        if (mounts[other] == index) {
            REFUSE(reader, node, "index %d already holds '%s'", index, cob_extensions[other].id);
            return;
        }
    mounts[extension] = index;
}

static bool is_false(const YamlNode *node)
{
    return !node->quoted && slice_equal_caseless(node->text, SLICE("false"));
}

static void read_indexed_mount(ProfileReader *reader, const YamlNode *entry)
{
    int32_t index;
    if (!yaml_tree_integer(entry->key, 0, COB_LAST_INDEX, &index, reader->diagnostics))
        return;
    if (index >= 1 && index <= COB_LAST_BASE_INDEX) {
        REFUSE(reader, entry->key, "index %d is the game's own %s; indices 1 to %d cannot be mounted", index,
               cob_value(index)->name, COB_LAST_BASE_INDEX);
        return;
    }
    uint32_t extension = is_false(entry) ? COB_EXTENSION_COUNT : find_extension(reader, entry);
    if (extension < COB_EXTENSION_COUNT)
        mount(reader, entry, extension, index);
}

static void read_usual_mount(ProfileReader *reader, const YamlNode *name, bool wanted)
{
    uint32_t extension = find_extension(reader, name);
    if (extension < COB_EXTENSION_COUNT && wanted)
        mount(reader, name, extension, cob_extensions[extension].usual_index);
}

static void read_mounts(ProfileReader *reader, const YamlNode *node, bool for_get)
{
    if (node->kind == YAML_NODE_SCALAR)
        REFUSE(reader, node, "expected a list of extensions, or a map from index to extension");
    VECTOR_EACH (YamlNode *const, entry, &node->children) {
        if (!for_get && !((*entry)->key && is_false(*entry)))
            REFUSE(reader, *entry, "there are no extensions for 'set'; all eight belong under 'get'");
        else if ((*entry)->key)
            read_indexed_mount(reader, *entry);
        else
            read_usual_mount(reader, *entry, true);
    }
}

static void read_entry(ProfileReader *reader, const YamlNode *entry)
{
    Slice key = entry->key->text;
    if (slice_equal(key, SLICE("fidelity"))) {
        reader->profile->safe = slice_equal(entry->text, SLICE("safe"));
        if (!reader->profile->safe && !slice_equal(entry->text, SLICE("exact")))
            REFUSE(reader, entry, "fidelity is 'exact' or 'safe'");
    } else if (slice_equal(key, SLICE("get")) || slice_equal(key, SLICE("set"))) {
        read_mounts(reader, entry, key.bytes[0] == 'g');
    } else {
        bool wanted = false;
        if (find_extension(reader, entry->key) < COB_EXTENSION_COUNT &&
            yaml_tree_boolean(entry, &wanted, reader->diagnostics))
            read_usual_mount(reader, entry->key, wanted);
    }
}

/* Gives FILE_MISSING where the mod has none. */
static FileStatus find_profile(Compilation *compilation, const char *script_path, File *file)
{
    Heap *heap = compilation->heap;
    Slice folder = path_folder(slice_of(script_path));
    for (int level = 0; level <= COB_MOST_FOLDERS_UP; level++) {
        const char *path = path_join(heap, folder, SLICE("oamod.yaml"));
        FileStatus status = compilation_try_read(compilation, path, file);
        if (status == FILE_REFUSED)
            break;
        if (status != FILE_MISSING) {
            if (status != FILE_READ)
                compilation_report_file(compilation, path, NO_POSITION, status);
            return status;
        }
        folder = cob_folder_above(heap, folder);
    }
    return FILE_MISSING;
}

bool cob_load_profile(Compilation *compilation, const char *script_path, CobProfile *profile)
{
    *profile = (CobProfile){0};
    for (uint32_t extension = 0; extension < COB_EXTENSION_COUNT; extension++)
        profile->mounts[extension] = COB_UNMOUNTED;
    File file;
    const char *named = settings_find(compilation->settings, "profile");
    if (named && !compilation_read(compilation, named, NO_POSITION, &file))
        return false;
    FileStatus status = named ? FILE_READ : find_profile(compilation, script_path, &file);
    if (status != FILE_READ)
        return status == FILE_MISSING;

    ProfileReader reader = {profile, &compilation->diagnostics};
    const YamlNode *root = compilation_add_yaml(compilation, file);
    if (!root || !yaml_tree_expect(root, YAML_NODE_MAP, reader.diagnostics))
        return false;
    profile->present = true;
    const YamlNode *extensions = yaml_field(root, "script-extensions", YAML_NODE_MAP, reader.diagnostics);
    VECTOR_EACH (YamlNode *const, entry, &extensions->children)
        read_entry(&reader, *entry);
    return reader.diagnostics->counts[SEVERITY_ERROR] == 0;
}

#include "runtime/workspace/mod.h"

#include "ir/base/text/path.h"
#include "ir/base/text/text.h"
#include "runtime/dialect.h"

enum {
    /* Each program is matched against every rule. */
    LARGEST_MOD_FILE = 256 << 10
};

Document document_parse(Heap *heap, Access *access, File file)
{
    Document document = {.heap = heap, .access = access, .diagnostics = {.heap = heap}};
    const char *encoding = text_take_mark(&file.bytes);
    Buffer decoded = {0};
    Slice rest = slice_after(file.bytes, text_convert(heap, &decoded, file.bytes, encoding, NULL));
    Slice text = buffer_slice(&decoded);
    if (slice_ends_with(text, SLICE("\x1A")))
        text.length--;
    Sources sources = {0};
    const Source *source = document.source = sources_add(heap, &sources, file.path, NULL, text);
    if (rest.length && !slice_equal(rest, SLICE("\x1A")))
        diagnose(&document.diagnostics, SEVERITY_ERROR, "text-encoding", source->base + source->length,
                 "the byte 0x%02X here is not valid %s; save the file as UTF-8", (unsigned char)rest.bytes[0],
                 encoding ? encoding : "UTF-8");
    else
        document.root = yaml_tree_parse(heap, source, &document.diagnostics);
    return document;
}

const char *document_text(Document *document, const YamlNode *node)
{
    if (!yaml_tree_expect(node, YAML_NODE_SCALAR, &document->diagnostics))
        return NULL;
    if (strlen(node->text.bytes) == node->text.length)
        return node->text.bytes;
    diagnose(&document->diagnostics, SEVERITY_ERROR, "yaml-value", node->position, "this text holds a NUL");
    return NULL;
}

const char *document_path(Document *document, const YamlNode *node)
{
    if (!document_text(document, node))
        return NULL;
    Heap *heap = document->heap;
    Files files = files_begin(heap, document->access);
    const char *path = path_join(heap, path_folder(slice_of(document->source->path)), node->text);
    FileStatus status = files_locate(&files, heap, &path);
    files_end(&files);
    if (status == FILE_MISSING)
        diagnose(&document->diagnostics, SEVERITY_ERROR, "file-missing", node->position,
                 "there is no file or folder '%s'", path);
    else if (status != FILE_READ)
        diagnose(&document->diagnostics, SEVERITY_ERROR, "file-refused", node->position,
                 "'%s' is outside the folders that a mod may read; allow its folder with -I", path);
    return status == FILE_READ ? path : NULL;
}

const YamlNode *const *document_items(const YamlNode *const *node, uint32_t *count)
{
    bool is_list = (*node)->kind == YAML_NODE_LIST;
    *count = is_list ? (*node)->children.count : 1;
    return is_list ? (const YamlNode *const *)(*node)->children.items : node;
}

static bool is_open_to_mods(const Option *option)
{
    static const char *const open[] = {"engine", "encoding", "include", "link", "start",
                                       "world",  "seed",     "silence", NULL};
    for (const Option *common = common_options; common->name; common++)
        if (common == option)
            return text_is_among(option->name, open);
    return option->use != OPTION_REQUEST && !slice_starts_with(slice_of(option->name), SLICE("max-"));
}

static void offer_names(Suggestion *suggestion, const Option *table)
{
    for (const Option *option = table; option && option->name; option++)
        if (is_open_to_mods(option))
            suggestion_offer(suggestion, slice_of(option->name));
}

static void refuse_key(Document *document, const YamlNode *key)
{
    if (option_named(key->text.bytes)) {
        diagnose(&document->diagnostics, SEVERITY_ERROR, "setting-refused", key->position,
                 "a mod cannot set '%s'; only the command line can", key->text.bytes);
        return;
    }
    Suggestion suggestion = {.typed = key->text};
    suggestion_offer(&suggestion, SLICE("files"));
    offer_names(&suggestion, common_options);
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        offer_names(&suggestion, (*dialect)->frontend->options);
    diagnose(&document->diagnostics, SEVERITY_ERROR, "yaml-key", key->position, "unknown setting '%.*s'%s",
             SLICE_FORMAT(key->text), suggestion_text(document->heap, &suggestion));
}

/* Has the library judge a value, and moves its complaint to the value's place. */
static bool is_good_setting(Document *document, const YamlNode *node, ModvmSetting setting)
{
    Report report = {.heap = document->heap};
    Limits limits;
    ModvmHost host = {.user = &report, .settings = &setting, .setting_count = 1, .report = report_add};
    bool good = tools_check_settings(&host, &limits) == MODVM_OK;
    VECTOR_EACH (Message, message, &report.messages)
        diagnose(&document->diagnostics, SEVERITY_ERROR, "yaml-value", node->position, "%s", message->text);
    return good;
}

/* NULL for a switch that is off, and after an error. */
static const char *option_value(Document *document, const Option *option, const YamlNode *node)
{
    bool on;
    if (option->value == OPTION_SWITCH)
        return yaml_tree_boolean(node, &on, &document->diagnostics) && on ? "" : NULL;
    const char *value =
        option->value == OPTION_TEXT ? document_text(document, node) : document_path(document, node);
    return value && is_good_setting(document, node, (ModvmSetting){option->name, value}) ? value : NULL;
}

void document_option(Document *document, const YamlNode *entry, Arguments *options)
{
    const char *name = entry->key->text.bytes;
    const Option *option = option_named(name);
    if (!option || !is_open_to_mods(option)) {
        refuse_key(document, entry->key);
        return;
    }
    uint32_t count;
    const YamlNode *const *items = document_items(&entry, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *value = option_value(document, option, items[i]);
        if (value)
            arguments_add(document->heap, options, name, value);
    }
}

static void read_rule(Document *document, const YamlNode *node, Mod *mod)
{
    if (!yaml_tree_expect(node, YAML_NODE_MAP, &document->diagnostics))
        return;
    ModRule rule = {.pattern = path_join(document->heap, SLICE(""), node->key->text)};
    VECTOR_EACH (YamlNode *const, entry, &node->children) {
        const YamlNode *key = (*entry)->key;
        const Option *option = option_named(key->text.bytes);
        if (option && option->value == OPTION_LIBRARY)
            diagnose(&document->diagnostics, SEVERITY_ERROR, "setting-refused", key->position,
                     "'%s' is for the whole mod; move it out of 'files'", option->name);
        else
            document_option(document, *entry, &rule.options);
    }
    VECTOR_PUSH(document->heap, &mod->rules, rule);
}

static void read_settings(Document *document, Mod *mod)
{
    if (!document->root || !yaml_tree_expect(document->root, YAML_NODE_MAP, &document->diagnostics))
        return;
    VECTOR_EACH (YamlNode *const, entry, &document->root->children) {
        if (!slice_equal((*entry)->key->text, SLICE("files")))
            document_option(document, *entry, &mod->options);
        else if (yaml_tree_expect(*entry, YAML_NODE_MAP, &document->diagnostics))
            VECTOR_EACH (YamlNode *const, rule, &(*entry)->children)
                read_rule(document, *rule, mod);
    }
}

/* The file is read wherever it is, since the user may be working in a folder deep inside the mod. */
static Mod *read_mod(Mods *mods, const char *real_folder, const char *spelling)
{
    const Workspace *workspace = mods->workspace;
    Heap *heap = workspace->heap;
    Access *access = workspace->access;
    const Texts *names = &access_marks(access, real_folder)->settings;
    if (names->count == 0)
        return NULL;
    const char *real = path_join(heap, slice_of(real_folder), slice_of(names->items[0]));
    Buffer contents = {0};
    ReadResult result = system_read_file(heap, real, LARGEST_MOD_FILE, &contents);
    if (result == READ_LINK && (real = system_real_path(heap, real)) &&
        access_allows_file(access, access_reach(access, path_folder(slice_of(real))), real))
        result = system_read_file(heap, real, LARGEST_MOD_FILE, &contents);

    Mod *mod = HEAP_NEW(heap, Mod);
    *mod = (Mod){.root = real_folder,
                 .path = path_join(heap, slice_of(spelling), slice_of(names->items[0])),
                 .broken = true};
    if (names->count > 1) {
        report_about(mods->report, MODVM_ERROR, "setting-refused", mod->path,
                     "'%s' lies in the same folder, and a mod has one file of settings; merge the two",
                     names->items[1]);
    } else if (result == READ_LINK) {
        report_about(mods->report, MODVM_ERROR, "file-refused", mod->path,
                     "this link leads outside the folders that a mod may read; allow its folder with -I");
    } else if (result == READ_TOO_LARGE) {
        report_about(mods->report, MODVM_ERROR, "limit-file-size", mod->path,
                     "this file is larger than the limit of %d KiB for settings", LARGEST_MOD_FILE >> 10);
    } else if (result != READ_DONE) {
        report_about(mods->report, MODVM_ERROR, "file-unreadable", mod->path, "this file cannot be read");
    } else {
        access_note_reading(access, real);
        Document document = document_parse(heap, access, (File){mod->path, buffer_slice(&contents)});
        read_settings(&document, mod);
        mod->broken = document.diagnostics.counts[SEVERITY_ERROR] != 0;
        report_take(mods->report, &document.diagnostics, document.source);
    }
    return mod;
}

/* The folder above, spelt as the user would spell it. "" is the working folder. */
static const char *spelling_above(Heap *heap, const char *spelling)
{
    Slice name = path_name(slice_of(spelling));
    if (spelling[0] == '\0' || text_equal(spelling, "."))
        return "..";
    if (slice_equal(name, SLICE("..")) || slice_equal(name, SLICE(".")))
        return slice_format(heap, "%s/..", spelling).bytes;
    return slice_copy(heap, path_folder(slice_of(spelling))).bytes;
}

/* A root has none, and nor has a network share, though its path has the server's name before it. */
static bool has_folder_above(Heap *heap, const char *real)
{
    return path_name(slice_of(real)).length && system_entry_kind(folder_of(heap, real)) == ENTRY_FOLDER;
}

static const Mod *find_from_folder(Mods *mods, const char *spelling)
{
    Heap *heap = mods->workspace->heap;
    const MapEntry *known = map_find(&mods->by_folder, slice_of(spelling));
    if (known)
        return known->pointer;
    const char *real = system_real_path(heap, spelling[0] ? spelling : ".");
    if (!real)
        return NULL;
    known = map_find(&mods->by_folder, slice_of(real));
    const Mod *mod = known ? known->pointer : read_mod(mods, real, spelling);
    if (!known && !mod && has_folder_above(heap, real))
        mod = find_from_folder(mods, spelling_above(heap, spelling));
    map_add(heap, &mods->by_folder, slice_of(spelling), NULL)->pointer = (void *)mod;
    map_add(heap, &mods->by_folder, slice_of(real), NULL)->pointer = (void *)mod;
    return mod;
}

const Mod *mods_find(Mods *mods, const char *path)
{
    Slice folder = path_folder(slice_of(path));
    const MapEntry *known = map_find(&mods->by_folder, folder);
    return known ? known->pointer : find_from_folder(mods, slice_copy(mods->workspace->heap, folder).bytes);
}

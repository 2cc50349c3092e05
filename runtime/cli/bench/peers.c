/* Peers: other interpreters, each given as a command line. */
#include "ir/base/text/path.h"
#include "runtime/cli/bench/bench.h"
#include "runtime/workspace/mod.h"

#define COMMAND_WANTED "a command line with its quotes closed, such as 'luajit -joff {.lua}'"

enum {
    VERSION_SECONDS = 5,
    LONGEST_VERSION = 200
};

/* Splits at blanks outside quotes. No shell is run, so that its start is not timed. */
static bool split_words(Heap *heap, const char *line, Texts *words)
{
    while (*(line += strspn(line, " \t\r\n"))) {
        Buffer word = {0};
        char quote = 0;
        for (; *line && (quote || !strchr(" \t\r\n", *line)); line++) {
            if (*line == quote || (!quote && strchr("'\"", *line)))
                quote = (char)(quote ? 0 : *line);
            else
                VECTOR_PUSH(heap, &word, *line);
        }
        if (quote)
            return false;
        VECTOR_PUSH(heap, words, buffer_finish(heap, &word).bytes);
    }
    VECTOR_EACH (const char *const, word, words)
        if (!system_is_assignment(*word))
            return true;
    return false;
}

const char *peer_check(const char *line)
{
    Heap *heap = memory_new_heap();
    bool good = split_words(heap, line, &(Texts){0});
    heap_destroy(heap);
    return good ? NULL : COMMAND_WANTED;
}

static bool is_placeholder(const char *word)
{
    return text_equal(word, "{}") ||
           (slice_starts_with(slice_of(word), SLICE("{.")) && slice_ends_with(slice_of(word), SLICE("}")));
}

/* Its environment and its program, with the option by which that is likeliest to give its version. */
static const char *guess_version_words(Heap *heap, Peer *peer)
{
    const char *const *word = peer->words.items;
    do
        VECTOR_PUSH(heap, &peer->version_words, *word);
    while (system_is_assignment(*word++));
    const char *program = path_name(slice_of(word[-1])).bytes;
    VECTOR_PUSH(heap, &peer->version_words,
                slice_starts_with(slice_of(program), SLICE("lua")) ? "-v" : "--version");
    if (is_placeholder(word[-1]))
        peer->version_words.count = 0;
    return program;
}

/* With no name, it is named for the words that are not placeholders. With no placeholder, it runs Lua twins.
 */
static void add_peer(Heap *heap, Peers *peers, const char *name, const char *line)
{
    Peer peer = {0};
    split_words(heap, line, &peer.words);
    Buffer plain = {0};
    bool has_placeholder = false;
    VECTOR_EACH (const char *const, word, &peer.words) {
        has_placeholder |= is_placeholder(*word);
        if (!is_placeholder(*word))
            buffer_format(heap, &plain, "%s%s", plain.count ? " " : "", *word);
    }
    peer.name = name ? name : plain.count ? buffer_finish(heap, &plain).bytes : line;
    const char *program = guess_version_words(heap, &peer);
    if (!has_placeholder)
        VECTOR_PUSH(heap, &peer.words, slice_format(heap, "{.%s.lua,.lua}", program).bytes);
    VECTOR_PUSH(heap, peers, peer);
}

/* NULL after an error. */
static const char *command_in(Document *table, const YamlNode *node)
{
    const char *line = document_text(table, node);
    if (!line || !peer_check(line))
        return line;
    diagnose(&table->diagnostics, SEVERITY_ERROR, "yaml-value", node->position,
             "this must be " COMMAND_WANTED);
    return NULL;
}

/* "name: command", or "name: {command: ..., version: ...}" */
static void read_entry(Document *table, const YamlNode *entry, Peers *peers)
{
    static const char *const keys[] = {"command", "version", NULL};
    bool is_map = entry->kind == YAML_NODE_MAP;
    if (is_map && !yaml_tree_keys(entry, keys, &table->diagnostics))
        return;
    const YamlNode *command = is_map ? yaml_tree_find(entry, "command") : entry;
    const YamlNode *version = is_map ? yaml_tree_find(entry, "version") : NULL;
    if (!command)
        diagnose(&table->diagnostics, SEVERITY_ERROR, "yaml-value", entry->position,
                 "this peer has no 'command'");
    const char *line = command ? command_in(table, command) : NULL;
    if (!line)
        return;
    add_peer(table->heap, peers, entry->key->text.bytes, line);
    if (version && (line = command_in(table, version))) {
        VECTOR_LAST(peers).version_words.count = 0;
        split_words(table->heap, line, &VECTOR_LAST(peers).version_words);
    }
}

static bool read_table(const Invocation *invocation, const char *path, Peers *peers)
{
    Heap *heap = invocation->heap;
    File file = {.path = path};
    if (!read_named_file(heap, path, invocation->limits.file_size, &file.bytes))
        return false;
    Document table = document_parse(heap, invocation->workspace.access, file);
    if (table.root && yaml_tree_expect(table.root, YAML_NODE_MAP, &table.diagnostics))
        VECTOR_EACH (YamlNode *const, entry, &table.root->children)
            read_entry(&table, *entry, peers);
    Report report = {.heap = heap};
    report_take(&report, &table.diagnostics, table.source);
    report_print(&report);
    return report_count(&report, MODVM_ERROR) == 0;
}

bool peers_read(const Invocation *invocation, Peers *peers)
{
    VECTOR_EACH (const ModvmSetting, option, &invocation->options) {
        if (text_equal(option->name, "vs"))
            add_peer(invocation->heap, peers, NULL, option->value);
        else if (text_equal(option->name, "peers") && !read_table(invocation, option->value, peers))
            return false;
    }
    return true;
}

void peers_ask_versions(const Bench *bench)
{
    VECTOR_EACH (Peer, peer, &bench->peers) {
        VECTOR_PUSH(bench->heap, &peer->version_words, NULL);
        ProgramRun run;
        if (!peer->version_words.items[0] ||
            !system_run_program(bench->heap, peer->version_words.items, VERSION_SECONDS, &run) ||
            run.exit != 0)
            continue;
        Slice text = slice_trim(slice_trim(run.output).length ? run.output : run.errors);
        if (text.length)
            peer->version =
                slice_copy(bench->heap,
                           slice_cut((Slice){text.bytes, strcspn(text.bytes, "\r\n")}, LONGEST_VERSION))
                    .bytes;
    }
}

static const char *sibling_path(Heap *heap, const char *script, Slice ending)
{
    Slice stem = path_stem(slice_of(script));
    return slice_format(heap, "%.*s%.*s", (int)(stem.bytes + stem.length - script), script,
                        (int)ending.length, ending.bytes)
        .bytes;
}

const char *find_sibling(Heap *heap, const char *script, Slice ending)
{
    const char *path = sibling_path(heap, script, ending);
    return system_entry_kind(path) == ENTRY_FILE ? path : NULL;
}

/* "{}" is the script. "{.a,.b}" is the first of its siblings with those endings, but never another workload.
 */
static const char *fill_placeholder(Heap *heap, const char *word, const char *script)
{
    if (text_equal(word, "{}"))
        return script;
    while (*word++ != '}') {
        Slice ending = {word, strcspn(word, ",}")};
        const char *path = find_sibling(heap, script, ending);
        if (path && (text_equal(path, script) || !tools_may_be_script(path)))
            return path;
        word += ending.length;
    }
    return NULL;
}

Texts peer_command_for(Heap *heap, const Peer *peer, const char *script)
{
    Texts words = {0};
    VECTOR_EACH (const char *const, word, &peer->words) {
        const char *filled = is_placeholder(*word) ? fill_placeholder(heap, *word, script) : *word;
        if (!filled)
            return (Texts){0};
        VECTOR_PUSH(heap, &words, filled);
    }
    return words;
}

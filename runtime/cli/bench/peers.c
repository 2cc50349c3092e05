/* Peers: other interpreters, each given as a command line. */
#include "ir/base/path.h"
#include "runtime/cli/bench/bench.h"
#include "runtime/cli/report/display.h"
#include "runtime/system/system.h"
#include "runtime/workspace/mod.h"

#define COMMAND_WANTED "a command line with its quotes closed, such as 'luajit -joff {.lua}'"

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
    return words->count != 0;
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

/* With no name, it is named for the words that are not placeholders. With no placeholder, it runs Lua twins.
 */
static bool add_peer(Heap *heap, Peers *peers, const char *name, const char *line)
{
    Peer peer = {0};
    if (!split_words(heap, line, &peer.words))
        return false;
    Buffer plain = {0};
    bool has_placeholder = false;
    VECTOR_EACH (const char *const, word, &peer.words) {
        has_placeholder |= is_placeholder(*word);
        if (!is_placeholder(*word))
            buffer_format(heap, &plain, "%s%s", plain.count ? " " : "", *word);
    }
    peer.name = name ? name : plain.count ? buffer_finish(heap, &plain).bytes : line;
    const char *program = path_name(slice_of(peer.words.items[0])).bytes;
    if (!has_placeholder)
        VECTOR_PUSH(heap, &peer.words, slice_format(heap, "{.%s.lua,.lua}", program).bytes);
    VECTOR_PUSH(heap, peers, peer);
    return true;
}

static bool read_table(const Invocation *invocation, const char *path, Peers *peers)
{
    Heap *heap = invocation->heap;
    File file = {.path = path};
    if (!read_named_file(heap, path, invocation->limits.file_size, &file.bytes))
        return false;
    Document table = document_parse(heap, invocation->access, file);
    if (table.root && yaml_tree_expect(table.root, YAML_NODE_MAP, &table.diagnostics)) {
        VECTOR_EACH (YamlNode *const, entry, &table.root->children) {
            const char *line = document_text(&table, *entry);
            if (line && !add_peer(heap, peers, (*entry)->key->text.bytes, line))
                diagnose(&table.diagnostics, SEVERITY_ERROR, "yaml-value", (*entry)->position,
                         "this must be " COMMAND_WANTED);
        }
    }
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

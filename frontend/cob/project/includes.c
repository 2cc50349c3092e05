#include "frontend/cob/project/includes.h"

#include "frontend/cob/read/lexer.h"
#include "ir/base/text/path.h"

Slices cob_include_candidates(Heap *heap, Settings settings, const char *includer, const char *main_file,
                              Slice name)
{
    Slices paths = {0};
    Slice beside = path_folder(slice_of(includer)), main_folder = path_folder(slice_of(main_file));
    VECTOR_PUSH(heap, &paths, slice_of(path_join(heap, beside, name)));
    if (!slice_equal(beside, main_folder))
        VECTOR_PUSH(heap, &paths, slice_of(path_join(heap, main_folder, name)));
    uint32_t cursor = 0;
    for (const char *folder; (folder = settings_next(settings, "include", &cursor));)
        VECTOR_PUSH(heap, &paths, slice_of(path_join(heap, slice_of(folder), name)));
    return paths;
}

Slice cob_folder_above(Heap *heap, Slice folder)
{
    return path_normal(heap, slice_of(path_join(heap, folder, SLICE(".."))));
}

Slice cob_binary_name(Heap *heap, const char *path)
{
    Slice stem = path_stem(slice_of(path));
    return slice_format(heap, "%.*s.cob", (int)stem.length, stem.bytes);
}

Slices cob_list_includes(Heap *heap, Slice bytes)
{
    Slices names = {0};
    for (Slice name; bos_next_include(&bytes, &name);)
        VECTOR_PUSH(heap, &names, slice_copy(heap, name));
    return names;
}

/* A file that was given, or that one of those includes. */
typedef struct Node {
    const char *path, *main_file;
    const Slices *names; /* what it includes, if the host has listed that */
    Indexes includes;
    bool missing, included, reached;
} Node;

typedef struct Graph {
    Grouping *grouping;
    Map names; /* in step with `nodes` */
    VECTOR(Node) nodes;
} Graph;

static uint32_t add_node(Graph *graph, Heap *scratch, const char *path, const char *main_file)
{
    Heap *heap = graph->grouping->heap;
    bool added;
    uint32_t index =
        map_index(&graph->names, map_add(heap, &graph->names, path_key(scratch, slice_of(path)), &added));
    if (added)
        VECTOR_PUSH(heap, &graph->nodes,
                    (Node){.path = slice_copy(heap, slice_of(path)).bytes, .main_file = main_file});
    return index;
}

static void add_include(Graph *graph, Heap *scratch, uint32_t from, Slice name)
{
    Grouping *grouping = graph->grouping;
    Node includer = graph->nodes.items[from];
    Slices paths =
        cob_include_candidates(scratch, grouping->settings, includer.path, includer.main_file, name);
    VECTOR_EACH (Slice, path, &paths) {
        uint32_t known = graph->nodes.count;
        uint32_t index = add_node(graph, scratch, path->bytes, includer.main_file);
        Node *node = &graph->nodes.items[index];
        File file;
        if (index == known)
            node->missing =
                grouping->reader.read(grouping->reader.context, scratch, path->bytes, &file) != FILE_READ;
        if (!node->missing) {
            node->included |= index != from;
            VECTOR_PUSH(grouping->heap, &graph->nodes.items[from].includes, index);
            return;
        }
    }
}

/* A file that cannot be read is left for its compilation to report. */
static void scan_node(Graph *graph, uint32_t index)
{
    Grouping *grouping = graph->grouping;
    Heap *scratch = heap_create_child(grouping->heap);
    File file;
    const Node *node = &graph->nodes.items[index];
    Slices names = {0};
    if (node->names)
        names = *node->names;
    else if (grouping->reader.read(grouping->reader.context, scratch, node->path, &file) == FILE_READ)
        names = cob_list_includes(scratch, file.bytes);
    VECTOR_EACH (Slice, name, &names)
        add_include(graph, scratch, index, *name);
    heap_destroy(scratch);
}

static void mark_reached(Graph *graph, uint32_t root)
{
    Heap *heap = graph->grouping->heap;
    Indexes pending = {0};
    VECTOR_PUSH(heap, &pending, root);
    while (pending.count) {
        const Node *node = &graph->nodes.items[VECTOR_POP(&pending)];
        VECTOR_EACH (uint32_t, included, &node->includes) {
            if (!graph->nodes.items[*included].reached && *included != root) {
                graph->nodes.items[*included].reached = true;
                VECTOR_PUSH(heap, &pending, *included);
            }
        }
    }
    VECTOR_FREE(heap, &pending);
}

static bool is_binary(const InputFile *file)
{
    return slice_ends_with_caseless(slice_of(file->path), SLICE(".cob"));
}

/* Afterwards a node is `reached` if some unit includes it. Files that only include each other are units,
 * so that their cycle is reported. */
static void find_fragments(Graph *graph)
{
    Grouping *grouping = graph->grouping;
    VECTOR_EACH (InputFile, file, &grouping->files) {
        if (is_binary(file))
            continue;
        uint32_t known = graph->nodes.count;
        if (add_node(graph, grouping->heap, file->path, file->path) == known && grouping->includes)
            graph->nodes.items[known].names = grouping->includes[file - grouping->files.items];
    }
    uint32_t given = graph->nodes.count;
    for (uint32_t index = 0; given > 1 && index < graph->nodes.count; index++)
        if (!graph->nodes.items[index].missing)
            scan_node(graph, index);
    for (uint32_t index = 0; index < given; index++)
        if (!graph->nodes.items[index].included)
            mark_reached(graph, index);
}

static const Node *find_source(Graph *graph, const InputFile *file)
{
    Heap *heap = graph->grouping->heap;
    Slice key = path_key(heap, slice_of(file->path));
    if (is_binary(file))
        memcpy((char *)key.bytes + key.length - 3, "bos", 3);
    const MapEntry *entry = map_find(&graph->names, key);
    const Node *node = entry ? &graph->nodes.items[map_index(&graph->names, entry)] : NULL;
    return node && !node->missing ? node : NULL;
}

void cob_group(Grouping *grouping)
{
    Heap *heap = grouping->heap;
    Graph graph = {.grouping = grouping};
    find_fragments(&graph);
    bool emitting = settings_find(grouping->settings, "emit") != NULL;
    VECTOR_EACH (InputFile, file, &grouping->files) {
        const Node *source = find_source(&graph, file);
        bool output = is_binary(file) && source && !source->reached;
        if (!is_binary(file) && source && source->reached) {
            VECTOR_PUSH(heap, &grouping->passed_over, (PassedFile){file->path, "another script includes it"});
        } else if (output && emitting) {
            VECTOR_PUSH(heap, &grouping->passed_over,
                        (PassedFile){file->path, "its source is built instead"});
        } else {
            ProgramFiles program = {.name = file->path,
                                    .check_only = output,
                                    .remark = output ? "the output of the .bos beside it" : NULL};
            VECTOR_PUSH(heap, &program.files, *file);
            VECTOR_PUSH(heap, &grouping->programs, program);
        }
    }
}

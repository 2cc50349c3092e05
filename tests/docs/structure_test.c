/* The source keeps to the structure that docs/internals.md gives: the direction of includes, and which
 * folders may name a dialect. */
#include "runtime/dialect.h"
#include "tests/support/command.h"

#include "ir/base/text/path.h"

#include <ctype.h>

/* A file's rule is the first whose folder holds it. In a prefix, "@" is the file's own dialect. */
typedef struct Rule {
    const char *folder;
    const char *const *may_include;
    bool may_name_dialects;
} Rule;

#define INTERFACE "runtime/include/", "runtime/screen.h", "runtime/tools.h"
#define CORE \
    "ir/", "vm/", "frontend/common/", "runtime/core/", "runtime/dialect.h", "runtime/names.h", INTERFACE
#define CLIENT "ir/base/", "runtime/system/", "runtime/workspace/", "runtime/cli/", INTERFACE

static const Rule rules[] = {
    {"ir/base/", ARGUMENTS("ir/base/"), false},
    {"ir/", ARGUMENTS("ir/"), false},
    {"vm/", ARGUMENTS("ir/", "vm/"), false},
    {"frontend/common/", ARGUMENTS("ir/", "frontend/common/"), false},
    {"frontend/", ARGUMENTS("ir/", "frontend/common/", "frontend/@/"), true},
    {"runtime/include/", ARGUMENTS("runtime/include/"), true},
    {"runtime/system/", ARGUMENTS("ir/base/", "runtime/system/"), false},
    {"runtime/screen.h", ARGUMENTS("ir/base/", INTERFACE), false},
    {"runtime/tools.h", ARGUMENTS("ir/base/", INTERFACE), false},
    {"runtime/dialect.h", ARGUMENTS(CORE), false},
    {"runtime/names.h", ARGUMENTS(CORE), false},
    {"runtime/dialects.c", ARGUMENTS("ir/", "vm/", "frontend/", "runtime/"), true},
    {"runtime/core/", ARGUMENTS(CORE), false},
    {"runtime/workspace/", ARGUMENTS(CORE, "runtime/system/", "runtime/workspace/"), false},
    {"runtime/cli/", ARGUMENTS(CLIENT), false},
    {"runtime/", ARGUMENTS(CORE, "runtime/system/", "frontend/@/", "runtime/@/"), true}};

typedef struct SourceFile {
    Slice text;
    Texts includes;
} SourceFile;

/* By path. */
static Map read_source(Heap *heap)
{
    Map files = {0};
    Scratch scratch = scratch_begin();
    const char *list =
        scratch_shell(&scratch, ".", "find ir vm frontend runtime -name '*.[ch]' -o -name '*.inc'").out;
    for (size_t length; (length = strcspn(list, "\n")); list += length + 1) {
        MapEntry *entry = map_add(heap, &files, (Slice){list, length}, NULL);
        SourceFile *file = entry->pointer = HEAP_NEW(heap, SourceFile);
        file->text = read_whole_file(heap, entry->key.bytes);
        for (const char *at = file->text.bytes; (at = strstr(at, "#include \""));) {
            at += strlen("#include \"");
            VECTOR_PUSH(heap, &file->includes, slice_copy(heap, (Slice){at, strcspn(at, "\"")}).bytes);
        }
    }
    scratch_end(&scratch);
    cr_assert_not_null(map_find(&files, SLICE("runtime/cli/main.c")),
                       "run the tests from the project's root");
    return files;
}

static const Rule *rule_for(Slice path)
{
    const Rule *rule = rules;
    while (!slice_starts_with(path, slice_of(rule->folder)))
        rule++;
    return rule;
}

static bool may_include(Heap *heap, Slice path, const char *header)
{
    const char *own = strchr(path.bytes, '/') + 1;
    for (const char *const *prefix = rule_for(path)->may_include; *prefix; prefix++) {
        int plain = (int)strcspn(*prefix, "@");
        int named = (*prefix)[plain] ? (int)strcspn(own, "/") + 1 : 0;
        if (slice_starts_with(slice_of(header), slice_format(heap, "%.*s%.*s", plain, *prefix, named, own)))
            return true;
    }
    return false;
}

/* Adds all that a node of the graph leads to. */
static void reach_from(Heap *heap, const Map *graph, Slice node, Map *reached)
{
    const MapEntry *entry = map_find(graph, node);
    if (entry)
        VECTOR_EACH (const char *const, next, &((const SourceFile *)entry->pointer)->includes)
            if (!map_add(heap, reached, slice_of(*next), NULL)->number++)
                reach_from(heap, graph, slice_of(*next), reached);
}

Test(structure, includes_point_one_way_even_indirectly)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Map files = read_source(heap);
    VECTOR_EACH (const MapEntry, file, &files.entries) {
        Map reached = {0};
        reach_from(heap, &files, file->key, &reached);
        VECTOR_EACH (const MapEntry, header, &reached.entries)
            if (!may_include(heap, file->key, header->key.bytes))
                cr_expect_fail("%s may not include %s", file->key.bytes, header->key.bytes);
    }
    heap_destroy(heap);
}

Test(structure, the_commands_folders_have_no_cycle)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Map files = read_source(heap);
    Map folders = {0};
    VECTOR_EACH (const MapEntry, file, &files.entries) {
        if (!slice_starts_with(file->key, SLICE("runtime/cli/")))
            continue;
        MapEntry *folder = map_add(heap, &folders, path_folder(file->key), NULL);
        SourceFile *node = folder->pointer = folder->pointer ? folder->pointer : HEAP_NEW(heap, SourceFile);
        VECTOR_EACH (const char *const, header, &((const SourceFile *)file->pointer)->includes)
            if (!slice_equal(path_folder(slice_of(*header)), folder->key))
                VECTOR_PUSH(heap, &node->includes, slice_copy(heap, path_folder(slice_of(*header))).bytes);
    }
    VECTOR_EACH (const MapEntry, folder, &folders.entries) {
        Map reached = {0};
        reach_from(heap, &folders, folder->key, &reached);
        cr_expect_null(map_find(&reached, folder->key), "the includes of %s lead back to it",
                       folder->key.bytes);
    }
    heap_destroy(heap);
}

/* A dialect's name, its first ending without the dot, and the first word of each of its markers. */
static Slices words_of_dialects(Heap *heap)
{
    Slices words = {0};
    for (const Dialect *const *dialect = dialects; *dialect; dialect++) {
        const Frontend *frontend = (*dialect)->frontend;
        VECTOR_PUSH(heap, &words, slice_of(frontend->name));
        VECTOR_PUSH(heap, &words, slice_of(frontend->endings[0] + 1));
        for (const char *const *marker = frontend->markers; marker && *marker; marker++)
            VECTOR_PUSH(heap, &words, path_stem(slice_of(*marker)));
    }
    return words;
}

/* Words end at all but letters, and where a capital follows a small letter. */
static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) &&
           !(length && isupper((unsigned char)text[length]) && islower((unsigned char)text[length - 1])))
        length++;
    return length;
}

Test(structure, shared_code_names_no_dialect)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Map files = read_source(heap);
    Slices words = words_of_dialects(heap);
    VECTOR_EACH (const MapEntry, file, &files.entries) {
        const char *at =
            rule_for(file->key)->may_name_dialects ? "" : ((const SourceFile *)file->pointer)->text.bytes;
        for (uint32_t line = 1; *at;) {
            Slice word = {at, word_length(at)};
            VECTOR_EACH (const Slice, name, &words)
                if (slice_equal_caseless(word, *name))
                    cr_expect_fail("%s:%u names '%.*s'", file->key.bytes, line, SLICE_FORMAT(word));
            line += *at == '\n';
            at += word.length ? word.length : 1;
        }
    }
    heap_destroy(heap);
}

Test(structure, the_library_neither_prints_nor_exits_and_has_no_mutable_globals)
{
    Scratch scratch = scratch_begin();
    const char *library = "library=\"$(dirname \"$MODVM\")/internal.a\"; ";
    const char *used =
        scratch_shell(&scratch, ".",
                      slice_format(scratch.heap, "%s nm -u \"$library\" | sort -u", library).bytes)
            .out;
    EXPECT_HOLDS(used, "iconv_open");
    for (const char *const *name =
             ARGUMENTS("stdout", "stderr", "printf", "puts", "putchar", "exit", "_Exit", "_exit");
         *name; name++)
        cr_expect_null(strstr(used, slice_format(scratch.heap, " %s\n", *name).bytes), "the library uses %s",
                       *name);
    /* Sanitizers and coverage add their own, whose names begin with two underscores. */
    Slice line =
        slice_format(scratch.heap,
                     "%s objdump -t \"$library\" | grep -E ' O "
                     "(\\.bss|\\.data|\\.data\\.rel|\\.data\\.rel\\.local|\\*COM\\*)\\s' | grep -v ' __'",
                     library);
    cr_expect_str_eq(scratch_shell(&scratch, ".", line.bytes).out, "");
    scratch_end(&scratch);
}

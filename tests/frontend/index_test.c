/* The index of each bundle in tests/frontend/index/ is the one beside it, and every case's is well formed.
 * WRITE_INDEXES in the environment writes the expected files again, to be read before they are committed. */
#include "frontend/common/index.h"
#include "runtime/dialect.h"
#include "tests/fuzz/bundle.h"
#include "tests/support/files.h"

#include <criterion/criterion.h>
#include <stdlib.h>

typedef void (*Inspection)(const Compilation *compilation, void *context);

static FileStatus read_bundled(void *bundle, Heap *heap, const char *path, File *file)
{
    const BundleFile *found = bundle_find(bundle, path);
    if (found)
        *file = (File){found->path, slice_copy(heap, found->bytes)};
    return found ? FILE_READ : FILE_MISSING;
}

static void index_bundle(Heap *parent, const Bundle *bundle, Inspection inspect, void *context);

/* With --emit, what is inspected is the index of the file that the program builds to. */
static void index_program(const Grouping *grouping, const Frontend *frontend, const ProgramFiles *program,
                          Inspection inspect, void *context)
{
    Heap *heap = heap_create_child(grouping->heap);
    Index index = {.heap = heap};
    const char *engine = settings_find(grouping->settings, "engine");
    const char *emit = settings_find(grouping->settings, "emit") ? frontend->emits : NULL;
    Compilation compilation = {.heap = heap,
                               .module = ir_module_create(heap, frontend->name),
                               .diagnostics.heap = heap,
                               .index = &index,
                               .settings = grouping->settings,
                               .limits = {.file_size = 1 << 24, .nesting = DEFAULT_NESTING},
                               .reader = grouping->reader,
                               .program = program,
                               .engine = frontend->engines ? frontend->engines[0] : NULL,
                               .encoding = settings_find(grouping->settings, "encoding"),
                               .emit = emit,
                               .check_only = !emit};
    for (const char *const *known = frontend->engines; engine && known && *known; known++)
        if (strcmp(*known, engine) == 0)
            compilation.engine = *known;
    frontend->compile(&compilation);
    index_finish(&index);
    if (compilation.emitted.count == 0)
        inspect(&compilation, context);
    VECTOR_EACH (const EmittedFile, emitted, &compilation.emitted) {
        Bundle built = {0};
        VECTOR_PUSH(heap, &built.files, (BundleFile){emitted->name, emitted->bytes});
        index_bundle(heap, &built, inspect, context);
    }
    heap_destroy(heap);
}

static void index_bundle(Heap *parent, const Bundle *bundle, Inspection inspect, void *context)
{
    Heap *heap = heap_create_child(parent);
    Setting *settings = HEAP_ARRAY(heap, Setting, bundle->options.count + 1);
    for (uint32_t i = 0; i < bundle->options.count; i++)
        settings[i] = (Setting){bundle->options.items[i].name, bundle->options.items[i].value};
    for (const Dialect *const *dialect = dialects; *dialect; dialect++) {
        Grouping grouping = {.heap = heap,
                             .settings = {settings, bundle->options.count},
                             .reader = {read_bundled, (void *)bundle}};
        VECTOR_EACH (const BundleFile, file, &bundle->files)
            if (tools_classify(file->path, file->bytes) == *dialect)
                VECTOR_PUSH(heap, &grouping.files, (InputFile){.path = file->path});
        if (grouping.files.count)
            (*dialect)->frontend->group(&grouping);
        VECTOR_EACH (const ProgramFiles, program, &grouping.programs)
            index_program(&grouping, (*dialect)->frontend, program, inspect, context);
    }
    heap_destroy(heap);
}

static void print_index(const Compilation *compilation, void *writer)
{
    index_print(((Writer *)writer)->heap, &((Writer *)writer)->buffer, compilation->index,
                &compilation->module->sources);
}

Test(index, each_sample_gives_the_index_beside_it)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Slices samples = paths_matching(heap, "tests/frontend/index/*.txt");
    VECTOR_EACH (const Slice, sample, &samples) {
        Bundle bundle = bundle_parse(heap, read_whole_file(heap, sample->bytes));
        Writer printed = {.heap = heap};
        index_bundle(heap, &bundle, print_index, &printed);
        const char *path = slice_format(heap, "%.*sindex", (int)sample->length - 3, sample->bytes).bytes;
        Slice actual = buffer_finish(heap, &printed.buffer);
        if (getenv("WRITE_INDEXES"))
            write_whole_file(heap, path, actual);
        cr_expect(slice_equal(actual, read_whole_file(heap, path)), "%s should be:\n%s", path, actual.bytes);
    }
    heap_destroy(heap);
}

static bool lies_in_one_source(const Sources *sources, Span span)
{
    const Source *source = sources_locate(sources, span.start).source;
    return source && span.start <= span.end && span.end - source->base <= source->length;
}

static void expect_well_formed(const Compilation *compilation, void *bundle)
{
    const char *title = ((const Bundle *)bundle)->title;
    const Index *index = compilation->index;
    const Sources *sources = &compilation->module->sources;
    Position end = NO_POSITION;
    VECTOR_EACH (const Lexeme, lexeme, &index->lexemes) {
        if (!lies_in_one_source(sources, lexeme->span) || lexeme->span.start < end)
            cr_expect_fail("%s: a lexeme in line %u is out of place", title,
                           sources_locate(sources, lexeme->span.start).line);
        end = lexeme->span.end;
    }
    VECTOR_EACH (const Use, use, &index->uses)
        if (!lies_in_one_source(sources, use->span))
            cr_expect_fail("%s: a use of %s is out of place", title,
                           index_symbol_at(index, use->symbol)->name.bytes);
    VECTOR_EACH (const Region, region, &index->regions)
        if (!lies_in_one_source(sources, region->span))
            cr_expect_fail("%s: the region from line %u is out of place", title,
                           sources_locate(sources, region->span.start).line);
    VECTOR_EACH (const Diagnostic, diagnostic, &compilation->diagnostics.list)
        if (diagnostic->end != NO_POSITION &&
            !lies_in_one_source(sources, (Span){diagnostic->position, diagnostic->end}))
            cr_expect_fail("%s: the span of %s is out of place", title, diagnostic->code);
    cr_expect_eq(index->open_region, 0, "%s: a region is never closed", title);
}

Test(index, every_case_and_example_gives_a_well_formed_index)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Bundles lists[] = {bundles_of_cases(heap), bundles_of_examples(heap)};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        VECTOR_EACH (Bundle, bundle, &lists[i])
            index_bundle(heap, bundle, expect_well_formed, bundle);
    heap_destroy(heap);
}

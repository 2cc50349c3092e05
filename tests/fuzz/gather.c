/* Bundles made of the project's own cases, examples and workloads. */
#include "tests/fuzz/bundle.h"
#include "tests/support/case_file.h"
#include "tests/support/files.h"

static void add_case_options(Heap *heap, Bundle *bundle, const Words *arguments)
{
    for (uint32_t i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        const char *name = strcmp(word, "-D") == 0       ? "define"
                           : strcmp(word, "-I") == 0     ? "include"
                           : strncmp(word, "--", 2) == 0 ? word + 2
                                                         : NULL;
        const Option *option = name ? option_named(name) : NULL;
        if (option && option->value == OPTION_SWITCH)
            VECTOR_PUSH(heap, &bundle->options, (ModvmSetting){name, ""});
        else if (name && i + 1 < arguments->count)
            VECTOR_PUSH(heap, &bundle->options, (ModvmSetting){name, arguments->items[i + 1]});
    }
}

Bundles bundles_of_cases(Heap *heap)
{
    Bundles bundles = {0};
    Cases cases = cases_of_project(heap);
    VECTOR_EACH (const Case, test, &cases) {
        Bundle bundle = {.title = slice_format(heap, "%s: %s", test->path, test->name).bytes};
        VECTOR_EACH (const CaseFile, file, &test->files)
            VECTOR_PUSH(heap, &bundle.files, (BundleFile){file->name, file->bytes});
        add_case_options(heap, &bundle, &test->arguments);
        if (bundle.files.count)
            VECTOR_PUSH(heap, &bundles, bundle);
    }
    return bundles;
}

static void add_matching_files(Heap *heap, Bundle *bundle, const char *pattern)
{
    Slices paths = paths_matching(heap, pattern);
    VECTOR_EACH (const Slice, path, &paths) {
        Slice bytes = read_whole_file(heap, path->bytes);
        if (bytes.length && !slice_ends_with(*path, SLICE(".test.yaml")))
            VECTOR_PUSH(heap, &bundle->files, (BundleFile){path->bytes, bytes});
    }
}

Bundles bundles_of_examples(Heap *heap)
{
    Bundles bundles = {0};
    Slices folders = paths_matching(heap, "docs/examples/*/*/");
    VECTOR_EACH (const Slice, folder, &folders) {
        Bundle bundle = {.title = folder->bytes};
        static const char *const depths[] = {"*", "*/*", "*/*/*", "*/*/*/*"};
        for (size_t i = 0; i < COUNT_OF(depths); i++)
            add_matching_files(heap, &bundle, slice_format(heap, "%s%s", folder->bytes, depths[i]).bytes);
        VECTOR_PUSH(heap, &bundles, bundle);
    }
    Slices workloads = paths_matching(heap, "bench/*/*.*");
    VECTOR_EACH (const Slice, path, &workloads) {
        Bundle bundle = {.title = path->bytes};
        add_matching_files(heap, &bundle, path->bytes);
        if (tools_may_be_script(path->bytes))
            VECTOR_PUSH(heap, &bundles, bundle);
    }
    return bundles;
}

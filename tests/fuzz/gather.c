/* Bundles made of the project's own cases, examples and workloads. */
#include "ir/base/path.h"
#include "tests/fuzz/bundle.h"
#include "tests/support/files.h"

#include <jansson.h>

static Slice text_of(Heap *heap, const json_t *text)
{
    return slice_copy(heap, (Slice){json_string_value(text), json_string_length(text)});
}

static void add_case_files(Heap *heap, Bundle *bundle, json_t *files, bool is_hexadecimal)
{
    for (void *file = json_object_iter(files); file; file = json_object_iter_next(files, file)) {
        Slice text = text_of(heap, json_object_iter_value(file));
        VECTOR_PUSH(heap, &bundle->files,
                    (BundleFile){slice_copy(heap, slice_of(json_object_iter_key(file))).bytes,
                                 is_hexadecimal ? bytes_of_hexadecimal(heap, text.bytes) : text});
    }
}

static void add_case_options(Heap *heap, Bundle *bundle, const json_t *arguments)
{
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = text_of(heap, json_array_get(arguments, i)).bytes;
        const char *name = strcmp(word, "-D") == 0       ? "define"
                           : strcmp(word, "-I") == 0     ? "include"
                           : strncmp(word, "--", 2) == 0 ? word + 2
                                                         : NULL;
        const Option *option = name ? option_named(name) : NULL;
        if (option && option->value == OPTION_SWITCH)
            VECTOR_PUSH(heap, &bundle->options, (ModvmSetting){name, ""});
        else if (name && i + 1 < json_array_size(arguments))
            VECTOR_PUSH(heap, &bundle->options,
                        (ModvmSetting){name, text_of(heap, json_array_get(arguments, i + 1)).bytes});
    }
}

static void add_case(Heap *heap, Bundles *bundles, const char *path, Slice line)
{
    json_t *json = json_loadb(line.bytes, line.length, JSON_ALLOW_NUL, NULL);
    Bundle bundle = {0};
    add_case_files(heap, &bundle, json_object_get(json, "files"), false);
    add_case_files(heap, &bundle, json_object_get(json, "hex_files"), true);
    add_case_options(heap, &bundle, json_object_get(json, "args"));
    if (bundle.files.count) {
        bundle.title = slice_format(heap, "%s: %s", path_name(slice_of(path)).bytes,
                                    text_of(heap, json_object_get(json, "name")).bytes)
                           .bytes;
        VECTOR_PUSH(heap, bundles, bundle);
    }
    json_decref(json);
}

Bundles bundles_of_cases(Heap *heap)
{
    Bundles bundles = {0};
    Slices paths = paths_matching(heap, "tests/cases/*.jsonl");
    VECTOR_EACH (const Slice, path, &paths) {
        for (const char *text = read_whole_file(heap, path->bytes).bytes; text && *text;) {
            Slice line = {text, strcspn(text, "\n")};
            add_case(heap, &bundles, path->bytes, line);
            text += line.length + (text[line.length] != '\0');
        }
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
    Slices workloads = paths_matching(heap, "bench/*.*");
    VECTOR_EACH (const Slice, path, &workloads) {
        Bundle bundle = {.title = path->bytes};
        add_matching_files(heap, &bundle, path->bytes);
        if (tools_may_be_script(path->bytes))
            VECTOR_PUSH(heap, &bundles, bundle);
    }
    return bundles;
}

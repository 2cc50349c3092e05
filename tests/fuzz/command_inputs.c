/* The starting inputs of the command's targets. */
#include "ir/base/text/path.h"
#include "tests/fuzz/command_targets.h"
#include "tests/fuzz/starting_inputs.h"
#include "tests/support/case_file.h"
#include "tests/support/files.h"

static void write_with_file(const Maker *maker, const char *target, const char *path, Slice bytes)
{
    Bundle bundle = with_file(maker, true, path, bytes);
    if (bytes.length)
        write_input(maker, target, &bundle);
}

static void write_case_inputs(Heap *heap, const char *folder, const Case *test)
{
    Bundle bundle = {0};
    VECTOR_EACH (const CaseFile, file, &test->files)
        VECTOR_PUSH(heap, &bundle.files, (BundleFile){file->name, file->bytes});
    const Maker *maker = &(Maker){.heap = heap, .folder = folder, .bundle = &bundle};
    Buffer words = {0};
    VECTOR_EACH (const char *const, word, &test->arguments)
        buffer_format(heap, &words, "%s%s", words.count ? "\n" : "", *word);
    if (test->arguments.count > 2)
        write_with_file(maker, "arguments", "arguments", buffer_slice(&words));
    VECTOR_EACH (const BundleFile, file, &bundle.files) {
        if (slice_equal(path_name(slice_of(file->path)), SLICE("modvm.yaml")))
            write_with_file_last(maker, "settings", file);
        if (slice_ends_with(slice_of(file->path), SLICE(".test.yaml")))
            write_with_file_last(maker, "test-file", file);
    }
    if (!test->arguments.count || strcmp(test->arguments.items[0], "check") != 0 || !test->err_has.count)
        return;
    CommandRun record = {WORDS("check", ".", "--write-baseline", "baseline.json"),
                         .output_path = "baseline.json"};
    write_with_file(maker, "baseline", "baseline.json", command_run(heap, &bundle, record).output);
    static const char no_flips[600];
    write_with_file(maker, "cache", "mask", (Slice){no_flips, sizeof no_flips});
}

static BundleFile file_at(Heap *heap, const Slice *path)
{
    return (BundleFile){path_name(*path).bytes, read_whole_file(heap, path->bytes)};
}

static void write_bench_inputs(Heap *heap, const char *folder)
{
    Bundle bundle = {0};
    VECTOR_PUSH(heap, &bundle.files, (BundleFile){"a.qsps", SLICE("# a\n1\n")});
    VECTOR_PUSH(heap, &bundle.files, (BundleFile){"a.lua", SLICE("print(1)\n")});
    const Maker *maker = &(Maker){.heap = heap, .folder = folder, .bundle = &bundle};
    write_with_file(maker, "peers", "peers.yaml", read_whole_file(maker->heap, "bench/peers.yaml"));
    CommandRun timing = {WORDS("bench", FIRST_FILE, "--vs=A=1 lua", "--json=earlier.json"),
                         .output_path = "earlier.json"};
    write_with_file(maker, "figures", "earlier.json", command_run(maker->heap, &bundle, timing).output);
}

/* A module, and each snapshot and save of its folder that opens with it. */
static void write_stored_inputs(Heap *heap, const char *folder, const Slice *module)
{
    Bundle bundle = {0};
    VECTOR_PUSH(heap, &bundle.files, file_at(heap, module));
    const Maker *maker = &(Maker){.heap = heap, .folder = folder, .bundle = &bundle};
    write_input(maker, "old-module", &bundle);
    Slices paths = paths_matching(heap, path_join(heap, path_folder(*module), SLICE("*")));
    VECTOR_EACH (const Slice, path, &paths) {
        BundleFile file = file_at(heap, path);
        Bundle both = with_file(maker, true, file.path, file.bytes);
        if (slice_ends_with(*path, SLICE(".snapshot")) &&
            command_run(heap, &both, (CommandRun){.words = WORDS("run", FIRST_FILE, "--load", LAST_FILE)})
                    .exit == 0)
            write_input(maker, "old-snapshot", &both);
        if (slice_ends_with(*path, SLICE(".sav")) || slice_ends_with(*path, SLICE(".mvsave")))
            write_with_file(maker, "saved-game", "save", bytes_of_hexadecimal(heap, file.bytes.bytes));
    }
}

void write_command_inputs(Heap *heap, const char *folder)
{
    Cases cases = cases_of_project(heap);
    VECTOR_EACH (const Case, test, &cases)
        write_case_inputs(heap, folder, test);
    write_bench_inputs(heap, folder);
    Slices modules = paths_matching(heap, "tests/formats/*/*/*.mvb");
    VECTOR_EACH (const Slice, module, &modules)
        write_stored_inputs(heap, folder, module);
}

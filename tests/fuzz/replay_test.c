/* Replays what the fuzzers found: tests/fuzz/findings/TARGET/ holds inputs that once broke that target. */
#include "ir/base/text/path.h"
#include "tests/fuzz/targets.h"
#include "tests/support/files.h"

#include <criterion/criterion.h>

Test(fuzz, the_examples_and_the_findings_break_no_promise, .timeout = 300)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Slices paths = paths_matching(heap, "tests/fuzz/findings/*/*");
    Bundles examples = bundles_of_examples(heap);
    cr_assert_gt(examples.count, 0, "run the tests from the project's root");
    VECTOR_EACH (const Bundle, example, &examples) {
        const char *broken = target_try(target_named(targets, SLICE("run")), bundle_write(heap, example));
        cr_expect_null(broken, "%s: %s", example->title, broken);
    }
    VECTOR_EACH (const Slice, path, &paths) {
        const Target *target = target_named(targets, path_name(path_folder(*path)));
        cr_assert_not_null(target, "%s is in no target's folder", path->bytes);
        const char *broken = target_try(target, read_whole_file(heap, path->bytes));
        cr_expect_null(broken, "%s: %s", path->bytes, broken);
    }
    heap_destroy(heap);
}

/* Runs what the README and docs/ show, in a copy of docs/ and bench/. */
#include "tests/support/transcript.h"

#include <glob.h>
#include <unistd.h>

static Scratch copy_project(const char *page)
{
    (void)page;
    Scratch scratch = scratch_begin();
    char root[4096];
    cr_assert_not_null(getcwd(root, sizeof root));
    const char *copy = "for part in docs bench; do test ! -d '%s'/$part || cp -R '%s'/$part .; done; mkdir "
                       "build && ln -s \"$0\" build/modvm";
    EXPECT_EXIT(scratch_shell(&scratch, NULL, slice_format(scratch.heap, copy, root, root).bytes), 0);
    return scratch;
}

Test(docs, commands_print_what_the_pages_show)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    glob_t pages = {0};
    glob("README.md", 0, NULL, &pages);
    glob("docs/*.md", GLOB_APPEND, NULL, &pages);
    glob("docs/*/*.md", GLOB_APPEND, NULL, &pages);
    glob("docs/*/*/*.md", GLOB_APPEND, NULL, &pages);
    uint32_t count = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++)
        count += run_transcripts(heap, pages.gl_pathv[i], copy_project);
    cr_expect_gt(count, 0, "no command was found; run the tests from the project's root");
    globfree(&pages);
    heap_destroy(heap);
}

Test(docs, every_example_has_tests_that_pass)
{
    Scratch scratch = copy_project(NULL);
    glob_t examples = {0};
    cr_assert_eq(glob("docs/examples/*/", 0, NULL, &examples), 0);
    for (size_t i = 0; i < examples.gl_pathc; i++) {
        const char *folder = examples.gl_pathv[i];
        /* The hosts in other languages have no script files. */
        if (strstr(MODVM(&scratch, "check", "--list", folder).err, "[no-scripts]"))
            continue;
        EXPECT_EXIT(MODVM(&scratch, "test", folder), 0);
    }
    globfree(&examples);
    scratch_end(&scratch);
}

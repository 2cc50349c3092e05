/* Files that a release wrote must still open. Each folder under tests/formats/versionN/ holds a set of them,
 * and its README.md shows what opening them prints. */
#include "tests/support/transcript.h"

#include <criterion/parameterized.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Page {
    char path[128];
} Page;

static Scratch copy_set(const char *page)
{
    Scratch scratch = scratch_begin();
    Slice copy = slice_format(scratch.heap, "cp -R \"$(dirname '%s')\"/. '%s'", page, scratch.folder);
    EXPECT_EXIT(scratch_shell(&scratch, ".", copy.bytes), 0);
    /* Any released snapshot of several dialects may have had links, and the pages are older than that advice.
     */
    if (scratch_read(&scratch, "modvm.yaml").bytes == NULL)
        scratch_write(&scratch, "modvm.yaml", "silence: [snapshot-links]\n");
    return scratch;
}

ParameterizedTestParameters(formats, stored_files_open_as_they_did)
{
    static Page pages[64];
    glob_t found = {0};
    if (glob("tests/formats/version*/*/README.md", 0, NULL, &found) != 0 || found.gl_pathc > COUNT_OF(pages))
        abort();
    for (size_t i = 0; i < found.gl_pathc; i++)
        snprintf(pages[i].path, sizeof pages[i].path, "%s", found.gl_pathv[i]);
    size_t count = found.gl_pathc;
    globfree(&found);
    return cr_make_param_array(Page, pages, count);
}

ParameterizedTest(Page *page, formats, stored_files_open_as_they_did)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    cr_expect_gt(run_transcripts(heap, page->path, copy_set), 0, "%s shows no command", page->path);
    heap_destroy(heap);
}

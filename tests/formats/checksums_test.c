/* The files under version1/ are frozen: version1.sha256 lists them all, but for the pages that open them. A
 * new set adds its lines there. */
#include "tests/support/command.h"

Test(formats, no_stored_file_is_changed_added_or_lost_unnoticed)
{
    Scratch scratch = scratch_begin();
    Outcome outcome = scratch_shell(&scratch, "tests/formats",
                                    "find version1 -type f ! -name README.md -exec sha256sum {} + | "
                                    "LC_ALL=C sort -k 2 | diff version1.sha256 -");
    cr_expect_eq(outcome.exit, 0, "the stored files differ from their list:\n%s%s", outcome.out, outcome.err);
    scratch_end(&scratch);
}

/* Files that an earlier build wrote must still open. `make formats` writes them. */
#include "tests/runtime/core/game.h"

#define SCRIPTS "a.erm a.bos a.wolf a.qsps"

static void expect_variables(const char *arguments, const char *counted)
{
    Scratch scratch = scratch_begin();
    Slice line =
        slice_format(scratch.heap,
                     "modvm run %s --print erm:v7 --print erm:z1 --print 'erm:i^gold^' --print cob:steps "
                     "--print wolf:S1 --print wolf:V3 --print \"qsp:\\$bag['меч']\" --print qsp:counted",
                     arguments);
    Outcome outcome = scratch_shell(&scratch, "tests/formats", line.bytes);
    EXPECT_EXIT(outcome, 0);
    EXPECT_TEXT(outcome.out,
                slice_format(scratch.heap, "-7\nsword\n500\n4\n剣\n33\nострый\n%s\n", counted).bytes);
    scratch_end(&scratch);
}

Test(embed_formats, a_stored_module_runs)
{
    expect_variables("stored.mvb --frames 9", "0");
}

/* It was taken in frame 2, inside code made at run time, while a unit slept and an event waited. */
Test(embed_formats, a_stored_snapshot_goes_on)
{
    expect_variables(SCRIPTS " --load stored.snapshot --frames 7", "100000");
}

Test(embed_formats, a_stored_store_is_imported)
{
    expect_variables(SCRIPTS " --import-store stored.json --frames 0", "0");
}

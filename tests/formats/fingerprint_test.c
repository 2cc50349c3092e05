/* A snapshot of 0.1.0 loads whatever else is read beside its scripts, but not once they have changed. */
#include "tests/support/command.h"

#define WALKER "modvm run mod/scripts/bos/walker.bos --load walker.snapshot --frames 3 --print cob:steps"
#define GAME "modvm run --load game.snapshot --call cellar --print qsp:visits"

/* `printed` is NULL where the snapshot must be refused. */
static void expect_loading(const char *commands, const char *printed)
{
    Scratch scratch = scratch_begin();
    Slice copy =
        slice_format(scratch.heap, "cp -R tests/formats/version1/core-folders/. '%s'", scratch.folder);
    EXPECT_EXIT(scratch_shell(&scratch, ".", copy.bytes), 0);
    Outcome outcome = scratch_shell(&scratch, NULL, commands);
    EXPECT_EXIT(outcome, printed ? 0 : 1);
    EXPECT_HOLDS(printed ? outcome.out : outcome.err, printed ? printed : "taken with other scripts");
    scratch_end(&scratch);
}

Test(formats, reading_more_files_does_not_refuse_a_released_snapshot)
{
    expect_loading("echo 'script-extensions: {}' >mod/oamod.yaml; " WALKER " -D TIMES=2", "18\n");
    expect_loading("echo 'return {}' >mod/modinfo.lua; " WALKER " -D TIMES=2", "18\n");
    expect_loading(
        "cd mod/scripts && modvm build bos/walker.bos -D TIMES=2 --emit cob -o walker.cob && cd ../.. && "
        "echo 'return {}' >mod/modinfo.lua && " WALKER " -D TIMES=2",
        "18\n");
}

Test(formats, nor_does_reading_them_in_another_order)
{
    expect_loading(GAME " game/cellar.qsps game/attic.qsps", "11\n");
    expect_loading("echo '<QGen-project><Structure><Location name=\"cellar\"/><Location name=\"attic\"/>"
                   "</Structure></QGen-project>' >game/game.qproj; " GAME " game",
                   "11\n");
}

Test(formats, a_released_snapshot_keeps_its_engine)
{
    expect_loading(WALKER " -D TIMES=2 --engine spring 2>&1", "taken with the engine 'ta'");
}

Test(formats, a_released_snapshot_of_other_scripts_is_refused)
{
    expect_loading(WALKER " -D TIMES=3", NULL);
    expect_loading("echo '#define STEP 4' >mod/scripts/bos/step.h; " WALKER " -D TIMES=2", NULL);
    expect_loading("printf '# roof\\n---\\n' >game/roof.qsps; " GAME " game", NULL);
    expect_loading(GAME " game/cellar.qsps", NULL);
}

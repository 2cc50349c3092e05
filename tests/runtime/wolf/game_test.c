/* The example SRPG, saved part-way and played on a terminal. */
#include "tests/support/command.h"

#include <stdlib.h>

/* Each ally waits where it stands, so the enemy takes a turn. */
#define WAIT_THERE "confirm,confirm,up*2,confirm,"
#define FIRST_TURN WAIT_THERE "down*2," WAIT_THERE "left,up*3," WAIT_THERE "down*4," WAIT_THERE "wait*600"
#define PLACES "--print", "wolf:V3", "--print", "wolf:Ev6.x", "--print", "wolf:cdb[units:0:HP]"

static const char *srpg(const Scratch *scratch)
{
    char *path = realpath("docs/examples/wolf/srpg", NULL);
    cr_assert_not_null(path);
    const char *copy = slice_copy(scratch->heap, slice_of(path)).bytes;
    free(path);
    return copy;
}

Test(wolf_game, goes_on_from_a_snapshot_of_any_frame)
{
    static const char *const stops[] = {"1", "6", "9", "40", "130", "170", "230"};
    Scratch scratch = scratch_begin();
    const char *game = srpg(&scratch);
    Outcome whole = MODVM(&scratch, "run", game, "--keys", FIRST_TURN, PLACES);
    EXPECT_HOLDS(whole.out, "Turn 2\n2\n");
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        Outcome before =
            MODVM(&scratch, "run", game, "--keys", FIRST_TURN, "--frames", stops[i], "--save", "part");
        Outcome after = MODVM(&scratch, "run", game, "--load", "part", PLACES);
        EXPECT_EXIT(after, 0);
        cr_expect_str_eq(slice_format(scratch.heap, "%s%s", before.out, after.out).bytes, whole.out);
    }
    scratch_end(&scratch);
}

Test(wolf_game, exported_store_names_its_variables)
{
    Scratch scratch = scratch_begin();
    const char *game = srpg(&scratch);
    Outcome whole = MODVM(&scratch, "run", game, "--keys", FIRST_TURN, "--export-store", "store.json",
                          "--print", "wolf:cdb[units:0:HP]");
    const char *store = scratch_read(&scratch, "store.json").bytes;
    cr_assert_not_null(store, "%s", whole.err);
    EXPECT_HOLDS(store, "wolf:V1-4");
    EXPECT_HOLDS(store, "wolf:show cursor.CSelf5");
    EXPECT_HOLDS(store, "wolf:cdb[\\\"units\\\":0:\\\"HP\\\"]");
    Outcome again = MODVM(&scratch, "run", game, "--import-store", "store.json", "--print", "wolf:V3",
                          "--print", "wolf:cdb[units:0:HP]");
    cr_expect_str_empty(again.err);
    cr_expect(strncmp(again.out, "2\n", 2) == 0, "%s", again.out);
    cr_expect(slice_ends_with(slice_of(whole.out), slice_of(again.out + 1)), "%s", again.out);
    scratch_end(&scratch);
}

Test(wolf_game, plays_on_a_terminal)
{
    Scratch scratch = scratch_begin();
    Outcome outcome = scratch_launch(
        &scratch,
        (Launch){.arguments = ARGUMENTS("play", srpg(&scratch)), .input = "zzq\n", .on_terminal = true});
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.out, "Bandits hold the ford");
    EXPECT_HOLDS(outcome.out, "Q quits");
    scratch_end(&scratch);
}

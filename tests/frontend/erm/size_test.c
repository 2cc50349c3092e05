/* Scripts far larger than real ones, in each direction that has no limit of its own. */
#include "tests/support/command.h"

#include <stdio.h>

static Outcome run_repeated(const char *head, const char *repeated, int count, const char *tail)
{
    Scratch scratch = scratch_begin();
    Buffer text = {0};
    buffer_append(scratch.heap, &text, slice_of(head));
    for (int i = 0; i < count; i++)
        buffer_append(scratch.heap, &text, slice_of(repeated));
    buffer_append(scratch.heap, &text, slice_of(tail));
    scratch_write_bytes(&scratch, "main.erm", buffer_slice(&text));
    Outcome outcome = MODVM(&scratch, "run", "main.erm", "--fuel", "10M", "--max-memory", "64M");
    static char out[64], err[1024];
    snprintf(out, sizeof out, "%s", outcome.out);
    snprintf(err, sizeof err, "%s", outcome.err);
    scratch_end(&scratch);
    return (Outcome){outcome.exit, out, err};
}

Test(erm_size, a_string_of_many_pieces)
{
    Outcome outcome = run_repeated("ZVSE\n!#VRs^a^:S^", "%v1-", 5000, "^ M4/?v2;\n!#IF:M^%v2^;");
    cr_expect_str_eq(outcome.out, "10000\n");
}

Test(erm_size, an_event_of_many_handlers)
{
    Outcome outcome = run_repeated("ZVSE\n", "!?PI; !!VRy1:+1;\n", 20000, "!?PI; !!IF:M^%y1^;");
    cr_expect_str_eq(outcome.out, "20000\n");
}

Test(erm_size, a_computed_jump_over_more_commands_than_one_switch_holds)
{
    Outcome outcome =
        run_repeated("ZVSE\n!?PI; !!VRy1:S30500; !!SN:Gy1;\n", "!!VRv1:+1;\n", 31000, "!!IF:M^%v1^;");
    cr_expect_str_eq(outcome.out, "502\n");
}

Test(erm_size, commands_that_never_end)
{
    Outcome outcome = run_repeated("ZVSE\n!?PI;\n", "!!VRv1:S1\n", 100000, "");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "erm-unterminated");
}

Test(erm_size, endless_growth_names_its_limit)
{
    EXPECT_HOLDS(run_repeated("ZVSE\n!?PI; !!VRs^a^:S^x^; !!re i;", "!!VRs^a^:+s^a^;", 1, "!!en;").err,
                 "limit");
    EXPECT_HOLDS(run_repeated("ZVSE\n", "!#SN:M1/2000000000/0/0;", 1, "").err, "--max-memory");
    EXPECT_HOLDS(run_repeated("ZVSE\n!?FU1;\n", "!#DO1/1/2/0:P;", 1, "").err, "--fuel");
}

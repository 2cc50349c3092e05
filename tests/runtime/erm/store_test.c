/* ERM's bytes on their way through an exported store. */
#include "tests/runtime/cli/fixture.h"

FIXTURE_SUITE(erm_store);

/* FU1 puts the text everywhere that one can be, as a value and in a name. FU2 counts the places that have it.
 */
static void expect_round_trip(const char *text, const char *encoding, const char *stored)
{
    put("a.erm", FORMAT("ZVSE2\n!?FU9;\n!!VRz-1:S^%s^;\n!!VRx1:Zz-1;\n"
                        "!?FU1;\n!!FU9:P?z-1;\n!!VRz1:Sz-1;\n!!VRs^n^:Sz-1;\n!!VRi^%%z-1^:S5;\n"
                        "!!SN:M3/1/1/1 M3/0/z-1 Hz-1/1/0/z-1;\n"
                        "!?FU2;\n!!FU9:P?z-1;\n!!SN:M3/0/?z-2 Hz-1/1/0/?z-3;\n"
                        "!!VRv9&z1=z-1:+1;\n!!VRv9&s^n^=z-1:+1;\n!!VRv9&i^%%z-1^=5:+1;\n"
                        "!!VRv9&z-2=z-1:+1;\n!!VRv9&z-3=z-1:+1;\n",
                        text));
    EXPECT_EXIT(RUN("run", "a.erm", "--encoding", encoding, "--fire", "FU1", "--export-store", "a.json"), 0);
    EXPECT_HOLDS(get("a.json"), stored);
    Outcome outcome = RUN("run", "a.erm", "--encoding", encoding, "--import-store", "a.json", "--fire", "FU2",
                          "--print", "erm:v9");
    cr_expect_str_eq(outcome.out, "5\n", "%s in %s: %s%s", stored, encoding, outcome.out, outcome.err);
}

Test(erm_store, a_cut_character_survives)
{
    expect_round_trip("\xD0\xA9\xD0", "UTF-8", "\"bytes\": \"d0a9d0\"");
    expect_round_trip("\xCC\xFA\xBD", "GBK", "\"bytes\": \"ccfabd\"");
}

Test(erm_store, text_in_another_encoding_survives)
{
    expect_round_trip("\xCC\xE5\xF7", "UTF-8", "\"version\": 2");
}

/* CP932 has two codes for this sign, and Unicode one. */
Test(erm_store, a_second_code_for_a_character_survives)
{
    expect_round_trip("\x87\x90", "CP932", "\"bytes\": \"8790\"");
}

Test(erm_store, whole_text_is_written_as_version_1)
{
    expect_round_trip("\xCC\xE5\xF7", "CP1251", "\"version\": 1");
    expect_round_trip("a\\xD0 %\\\" C:\\x64", "UTF-8", "\"version\": 1");
}

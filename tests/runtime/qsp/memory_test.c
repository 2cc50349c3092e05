/* Names that a game makes from text take memory only while they hold something. */
#include "tests/support/command.h"

static void expect_within(const char *memory, const char *engine, const char *body, int passes,
                          const char *expected)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "a.qsps",
                  slice_format(scratch.heap,
                               "# start\n$long = '_a_long_name_that_takes_room_' & $long += $long + $long\n"
                               "dynamic 'ke' + 'pt = 7'\n"
                               ":again\n%s\ni += 1\nif i < %d: jump 'again'\n"
                               "*pl sum & dynamic '*pl ke' + 'pt'\n---\n",
                               body, passes)
                      .bytes);
    Outcome outcome =
        MODVM(&scratch, "run", "a.qsps", "--engine", engine, "--max-memory", memory, "--fuel", "0");
    EXPECT_EXIT(outcome, 0);
    cr_expect_str_eq(outcome.out, expected);
    scratch_end(&scratch);
}

Test(qsp_memory, variables_that_are_set_and_killed)
{
    expect_within("3M", "qsp5.9",
                  "$name = 'v<<i>><<$long>>' & setvar $name, 1 & sum += arritem($name, 0)\nkillvar $name",
                  40000, "40000\n7\n");
    expect_within("3M", "qsp5.7",
                  "$name = 'v<<i>><<$long>>' & copyarr $name, 'long' & sum += arrsize($name)\nkillvar $name",
                  40000, "40000\n7\n");
}

/* The names come to 40 MB, which is far more than the code that is kept. */
Test(qsp_memory, variables_that_dynamic_code_only_reads)
{
    expect_within("30M", "qsp5.9",
                  "if i = 0: $long = $replace($long, '_', $long + $long) + $long\n"
                  "dynamic 'sum += 1 + a<<i>><<$long>>'",
                  12000, "12000\n7\n");
}

Test(qsp_memory, a_short_text_that_is_kept_takes_about_four_kilobytes)
{
    expect_within("18M", "qsp5.9", "dynamic 'sum += 1 + a<<i>>'", 4000, "4000\n7\n");
}

Test(qsp_memory, spellings_of_one_name)
{
    expect_within(
        "2M", "qsp5.9",
        "abababababababab = 1 & $name = '' & rest = i\n"
        "loop j = 0 while j < 8 step j += 1 & rest /= 4: $name += $mid('abAbaBAB', (rest mod 4) * 2 + 1, 2)\n"
        "sum += arrsize($name)",
        60000, "60000\n7\n");
}

/* Each of these is empty while thousands of other names come and go. */
Test(qsp_memory, empty_variables_that_are_in_use_stay)
{
    Scratch scratch = scratch_begin();
    scratch_write(
        &scratch, "a.qsps",
        "# start\n"
        "dynamic 'hid' + 'den = 3'\n"
        "dynamic 'local hid' + 'den & gs ''churn'' & later = 4 & setvar ''prin'' + ''ted'', 5'\n"
        "*pl [arritem('hid' + 'den', 0), arritem('lat' + 'er', 0)]\n---\n"
        "# churn\n"
        "loop local i = 0 while i < 5000 step i += 1: setvar 'v<<i>>', 9 & killvar 'v<<i>>'\n---\n");
    cr_expect_str_eq(MODVM(&scratch, "run", "a.qsps", "--print", "qsp:printed").out, "[3,4]\n5\n");
    scratch_end(&scratch);
}

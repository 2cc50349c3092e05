/* A game that `build --emit qsp` writes does what its source does. */
#include "tests/support/command.h"

#define NBSP "\xC2\xA0"

static void expect_both_print(const Scratch *scratch, const char *source, const char *expected)
{
    cr_expect_str_eq(MODVM(scratch, "run", source).out, expected);
    EXPECT_EXIT(MODVM(scratch, "build", source, "--emit", "qsp", "-o", "out/built.qsp"), 0);
    cr_expect_str_eq(MODVM(scratch, "run", "out/built.qsp").out, expected);
}

Test(qsp_building, no_break_spaces_are_mended_in_code_and_kept_in_text)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "a.qsps",
                  "# start\n! BASE\n*PL 'base" NBSP "<<1" NBSP "+ 1>>'\n! END BASE\n"
                  "*pl '<<1" NBSP "+" NBSP "len(''a" NBSP "b'')>>" NBSP "km <<''x" NBSP "y''>>'\n"
                  "$code = {\n" NBSP NBSP "x = 5\n$inner = {*pl" NBSP "'<<x" NBSP "* 2>>" NBSP "!'}}\n"
                  "dynamic $code & dynamic $inner\n"
                  "*pl $dyneval({$result" NBSP "= 'r'}) & dynamic \"x" NBSP "+ 1\" & dynamic {x" NBSP "+ 2}\n"
                  "*pl {10" NBSP "km} + {" NBSP "word} + {<b>a" NBSP "b</b>}\n---\n");
    expect_both_print(&scratch, "a.qsps",
                      "base" NBSP "2\n4" NBSP "km x" NBSP "y\n10" NBSP "!\nr\n6\n7\n10" NBSP "km" NBSP
                      "word<b>a" NBSP "b</b>\n");
    scratch_end(&scratch);
}

Test(qsp_building, a_no_break_space_in_computed_code_fails_alike)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "a.qsps", "# start\n$code = '*pl 1" NBSP "+ 2'\ndynamic $code\n---\n");
    EXPECT_EXIT(MODVM(&scratch, "build", "a.qsps", "--emit", "qsp", "-o", "built.qsp"), 0);
    for (const char *const *game = ARGUMENTS("a.qsps", "built.qsp"); *game; game++) {
        Outcome outcome = MODVM(&scratch, "run", *game);
        EXPECT_EXIT(outcome, 1);
        EXPECT_HOLDS(outcome.err, "no-break or wide space");
    }
    scratch_end(&scratch);
}

Test(qsp_building, a_qproj_gives_the_first_location)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "g/g.qproj",
                  "<QGen-project><Location name='z'/><Location name='a'/></QGen-project>");
    scratch_write(&scratch, "g/locations/a.qsrc", "# a\n*pl 'A'\n---\n");
    scratch_write(&scratch, "g/locations/z.qsrc", "# z\n*pl 'Z'\n---\n");
    expect_both_print(&scratch, "g", "Z\n");
    scratch_write(&scratch, "g/g.qproj",
                  "<QGen-project><Location name='a'/><Location name='z'/></QGen-project>");
    expect_both_print(&scratch, "g", "A\n");
    scratch_end(&scratch);
}

Test(qsp_building, it_warns_of_locations_that_only_the_old_game_has)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "old.qsps", "# start\n---\n# Подвал\n---\n# Двор\n---\n");
    scratch_write(&scratch, "new.qsps", "# START\n---\n# двор\n---\n");
    EXPECT_LACKS(MODVM(&scratch, "build", "old.qsps", "--emit", "qsp", "-o", "game.qsp").err, "warning:");
    EXPECT_HOLDS(MODVM(&scratch, "build", "new.qsps", "--emit", "qsp", "-o", "game.qsp").err,
                 "has 1 location that the source lacks: 'Подвал' [output-loses-parts]");
    scratch_end(&scratch);
}

/* A rebuilt unit keeps the scales of its existing .cob. */
#include "tests/support/command.h"

static Scratch scratch;

static void write_source(const char *first, const char *second)
{
    scratch_write(
        &scratch, "unit.bos",
        slice_format(
            scratch.heap,
            "piece arm;\nOpen() { move arm to y-axis [%s] speed [%s]; turn arm to x-axis <35> now; }\n"
            "Distance() { return [1]; }\nAngle() { return <90>; }\n",
            first, second)
            .bytes);
}

static void begin(void)
{
    scratch = scratch_begin();
    write_source("2.5", "7.3");
}

static void end(void)
{
    scratch_end(&scratch);
}

TestSuite(cob_scale, .init = begin, .fini = end);

static void build_old(const char *folder, const char *linear)
{
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "unit.bos", "-o", folder, "--linear-scale", linear,
                      "--angular-scale", "182"),
                0);
}

static const char *scales_of(const char *file)
{
    return MODVM(&scratch, "run", file, "--call", "Distance()", "--call", "Angle()").out;
}

Test(cob_scale, each_scale_is_kept_by_a_build_and_by_a_run)
{
    const char *const scales[] = {"65536", "163840", "81920", "66536"};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        const char *expected = slice_format(scratch.heap, "%s\n16380\n", scales[i]).bytes;
        build_old(".", scales[i]);
        cr_expect_str_eq(scales_of("unit.bos"), expected);
        EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", ".", "-o", "new"), 0);
        cr_expect(slice_equal(scratch_read(&scratch, "new/unit.cob"), scratch_read(&scratch, "unit.cob")));
    }
}

Test(cob_scale, it_survives_an_edit_and_is_found_in_the_output_folder)
{
    build_old("out", "65536");
    write_source("4", "7.3");
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "unit.bos", "-o", "out"), 0);
    cr_expect_str_eq(scales_of("out/unit.cob"), "65536\n16380\n");
}

Test(cob_scale, an_option_changes_just_its_own_scale)
{
    build_old(".", "65536");
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "unit.bos", "-o", ".", "--linear-scale", "163840"),
                0);
    cr_expect_str_eq(scales_of("unit.cob"), "163840\n16380\n");
}

Test(cob_scale, a_scale_that_cannot_be_told_stops_the_build)
{
    build_old(".", "65536");
    Slice old = scratch_read(&scratch, "unit.cob");
    scratch_write(&scratch, "unit.bos", "piece arm;\nOpen() { move arm to y-axis [3] now; }\n");
    Outcome build = MODVM(&scratch, "build", "--emit", "cob", "unit.bos", "-o", ".");
    EXPECT_EXIT(build, 1);
    EXPECT_HOLDS(build.err, "unit.bos:2:29: error");
    EXPECT_HOLDS(build.err, "--linear-scale");
    cr_expect(slice_equal(scratch_read(&scratch, "unit.cob"), old));
    EXPECT_EXIT(MODVM(&scratch, "check", "unit.bos"), 0);
}

Test(cob_scale, a_unit_that_never_moved_gets_the_usual_scale)
{
    scratch_write(&scratch, "unit.bos", "piece arm;\nOpen() { move arm to y-axis [0] now; }\n");
    build_old(".", "65536");
    write_source("2", "3");
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "unit.bos", "-o", "."), 0);
    cr_expect_str_eq(scales_of("unit.cob"), "163840\n16384\n");
}

Test(cob_scale, the_old_file_is_found_and_replaced_in_any_letter_case)
{
    build_old("old", "65536");
    scratch_write_bytes(&scratch, "UNIT.COB", scratch_read(&scratch, "old/unit.cob"));
    write_source("4", "7.3");
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "unit.bos", "-o", "."), 0);
    cr_expect_null(scratch_read(&scratch, "unit.cob").bytes);
    cr_expect_str_eq(
        MODVM(&scratch, "run", "UNIT.COB", "--fire", "Open", "--frames", "30", "--print", "cob:arm.y").out,
        "262144\n");
}

/* Builds `old` as the unit's .cob, and leaves `source` beside it. */
static void replace_source(const char *old, const char *source)
{
    scratch_write(&scratch, "unit.bos", old);
    build_old(".", "65536");
    scratch_write(&scratch, "unit.bos", source);
}

Test(cob_scale, a_literal_that_wraps_shows_the_scale_too)
{
    const char *source =
        "piece arm;\nHide() { move arm to y-axis [40000] now; }\nDistance() { return [1] / 2; }\n";
    replace_source("piece arm;\nHide() { move arm to y-axis [40000] now; }\n", source);
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "unit.bos", "-o", "."), 0);
    cr_expect_str_eq(MODVM(&scratch, "run", "unit.cob", "--call", "Distance").out, "32768\n");
}

Test(cob_scale, angles_that_fall_one_short_are_kept)
{
    replace_source(
        "piece arm;\nOpen() { turn arm to y-axis -32767 speed 16383; }\n",
        "piece arm;\nOpen() { turn arm to y-axis <-180> speed <90>; }\nAngle() { return <45>; }\n");
    cr_expect_str_eq(MODVM(&scratch, "run", "unit.bos", "--call", "Angle").out, "8191\n");
}

Test(cob_scale, bare_decimals_round_as_they_did)
{
    const char *source = "A(x) { return x * 1.5; }\nB() { return -2.7; }\n";
    replace_source("A(x) { return x * 1; }\n", source);
    cr_expect_str_eq(MODVM(&scratch, "run", "unit.bos", "--call", "A(10)", "--call", "B").out, "10\n-2\n");
    replace_source("A(x) { return x * 2; }\nC(x) { return x + 1; }\n", source);
    cr_expect_str_eq(MODVM(&scratch, "run", "unit.bos", "--call", "A(10)", "--call", "B").out, "20\n-3\n");
}

Test(cob_scale, another_grouping_in_the_old_file_is_a_warning)
{
    const char *old = "A(a, b, c) { return (a || b) && c; }\nB(a) { return !get (1 || a); }\n";
    const char *bare = "A(a, b, c) { return a || b && c; }\nB(a) { return !get 1 || a; }\n";
    replace_source(old, bare);
    Outcome run = MODVM(&scratch, "run", "unit.bos", "--call", "A(1,0,0)");
    cr_expect_str_eq(run.out, "1\n");
    EXPECT_HOLDS(run.err, "unit.bos:1:28: warning: 'unit.cob' groups this differently");
    EXPECT_HOLDS(run.err, "unit.bos:2:16: warning: 'unit.cob' groups this differently");
    replace_source(old, "A(a, b, c) { return a || (b && c); }\nB(a) { return !(get 1) || a; }\n");
    cr_expect_str_eq(MODVM(&scratch, "run", "unit.bos").err, "");
    replace_source("A(a, b, c) { return a || (b || (c && a)); }\n",
                   "A(a, b, c) { return a || b || c && a; }\n");
    cr_expect_str_eq(MODVM(&scratch, "run", "unit.bos").err, "");
    replace_source(bare, bare);
    cr_expect_str_eq(MODVM(&scratch, "run", "unit.bos").err, "");
}

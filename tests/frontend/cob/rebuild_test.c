/* A rebuilt unit behaves as its existing .cob does, or the build says that it does not. */
#include "tests/support/command.h"

static Scratch scratch;

static void begin(void)
{
    scratch = scratch_begin();
}

static void end(void)
{
    scratch_end(&scratch);
}

TestSuite(cob_rebuild, .init = begin, .fini = end);

static Outcome build(const char *source, const char *output)
{
    scratch_write(&scratch, "unit.bos", source);
    Outcome outcome =
        MODVM(&scratch, "build", "--emit", "cob", "--engine", "spring", "unit.bos", "-o", output);
    EXPECT_EXIT(outcome, 0);
    return outcome;
}

Test(cob_rebuild, scripts_that_the_source_lacks_are_named_once)
{
    const char *const outputs[] = {".", "out", "other/named.cob"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        build("Create() {}\nKilled() {}\nAimWeapon2() {}\n", outputs[i]);
        EXPECT_HOLDS(
            build("Create() {}\n", outputs[i]).err,
            "which has 2 scripts that the source lacks: 'Killed', 'AimWeapon2' [output-loses-parts]");
        EXPECT_HOLDS(build("Create() {}\n", outputs[i]).err, "0 warnings");
    }
}

/* Leaves what `source` gives at `path`, as if another compiler had written it. */
static void ship(const char *path, const char *source)
{
    EXPECT_EXIT(scratch_shell(&scratch, NULL, "rm -rf made new"), 0);
    scratch_write(&scratch, "shipped.bos", source);
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "--engine", "spring", "--linear-scale", "163840",
                      "shipped.bos", "-o", "made"),
                0);
    scratch_write_bytes(&scratch, path, scratch_read(&scratch, "made/shipped.cob"));
}

static Outcome rebuild(const char *old, const char *source)
{
    ship("unit.cob", old);
    scratch_write(&scratch, "unit.bos", source);
    return MODVM(&scratch, "build", "--emit", "cob", "--engine", "spring", "unit.bos", "-o", "new");
}

static const char *value_of(const char *file)
{
    return MODVM(&scratch, "run", file, "--engine", "spring", "--call", "A(10)").out;
}

Test(cob_rebuild, code_that_only_looks_different_passes)
{
    EXPECT_HOLDS(
        rebuild("static-var b, a;\nB() { a = 6; }\n"
                "A(x) { while (x) { if (b) x = 1 + (x + a); } call-script B(); return 1; sleep 5; }\n",
                "static-var a, b;\n"
                "A(x) { while (x) { var y; if (b) x = 1 + x + a; else ; } call-script B(); return 1; }\n"
                "B() { a = 2 * 3; }\n")
            .err,
        "0 errors, 0 warnings");
}

Test(cob_rebuild, each_kind_of_difference_is_told)
{
    static const struct {
        const char *old, *source, *place, *how;
    } rows[] = {
        {"A() { sleep 5; }", "A() {\nsleep 2 * 3; }", "unit.bos:2:7:", "it has 5 where this is 6"},
        {"A(x) { if (x) sleep 1; sleep 2; }", "A(x) { if (x) { sleep 1;\nsleep 2; } }",
         "unit.bos:2:", "other code"},
        {"static-var a, b; A() { a = 1; b = a; }", "static-var a, b; A() { a = 1;\nb = b; }",
         "unit.bos:2:", "other code"},
        {"piece a, b; A() { hide a; }", "piece a, b; A() {\nhide b; }", "unit.bos:2:", "other code"},
        {"piece a; A() { turn a to x-axis 1 now; }", "piece a; A() {\nturn a to y-axis 1 now; }",
         "unit.bos:2:", "other code"},
        {"A() { start-script B(); } B() { sleep 1; }", "A() { start-script A();\n} B() { sleep 1; }",
         "unit.bos:1:", "other code"},
        {"A() { play-sound(\"a\", 1); }", "A() {\nplay-sound(\"b\", 1); }", "unit.bos:2:", "other code"},
        {"piece a, b; A() { return 0; }", "piece b, a; A() { return b; }",
         "unit.bos:", "its piece 0 is 'a', and not 'b'"},
        {"A() {}", "A() {}\nKilled() {}", "unit.bos:2:1:", "it has no script of this name"},
        {"A() {} Killed() {}", "A() {}", "unit.bos:", "it also has a script 'Killed'"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = rebuild(rows[i].old, rows[i].source);
        EXPECT_EXIT(outcome, 0);
        EXPECT_HOLDS(outcome.err, "[cob-rebuild-differs]");
        EXPECT_HOLDS(outcome.err, rows[i].place);
        EXPECT_HOLDS(outcome.err, rows[i].how);
    }
}

/* Ships `old` with its first `return 0` turned into three instructions that make a local, or with `discards`,
 * into a discard and two of those. */
static const char *rebuild_patched(const char *old, bool discards, const char *source)
{
    ship("unit.cob", old);
    Slice bytes = scratch_read(&scratch, "unit.cob");
    char *first = (char *)slice_find(bytes, SLICE("\x01\x10\x02\x10\0\0\0\0\0\x50\x06\x10"));
    cr_assert_not_null(first);
    for (size_t word = 0; word < 3; word++)
        memcpy(first + 4 * word, (const char[]){0, discards && word == 0 ? 0x40 : 0x20, 2, 0x10}, 4);
    scratch_write_bytes(&scratch, "unit.cob", bytes);
    return build(source, "new").err;
}

static const char *rebuild_without_return(const char *source)
{
    return rebuild_patched(source, false, source);
}

Test(cob_rebuild, a_discard_after_a_sound_matters_only_with_locals)
{
    EXPECT_HOLDS(rebuild_patched("A() { play-sound(\"a\", 1); if (1) return 0; sleep 1; }", true,
                                 "A() { play-sound(\"a\", 1); if (1) ; sleep 1; }"),
                 "0 warnings");
    EXPECT_HOLDS(rebuild_patched("A(x) { play-sound(\"a\", 1); if (1) return 0; sleep x; }", true,
                                 "A(x) { play-sound(\"a\", 1); if (1) ; sleep x; }"),
                 "it loses one of this script's locals");
}

Test(cob_rebuild, running_on_is_told_where_the_game_can_see_it)
{
    EXPECT_HOLDS(rebuild_without_return("FirePrimary() { sleep 1; } Activate() { sleep 2; }"),
                 "it does not return here, but runs on into 'Activate'");
    EXPECT_HOLDS(rebuild_without_return("AimFromPrimary(p) { p = 1; } QueryPrimary(p) { p = 2; }"),
                 "runs on into 'QueryPrimary'");
    EXPECT_HOLDS(rebuild_without_return("FirePrimary() { sleep 1; } QueryPrimary(p) { p = 2; }"),
                 "0 warnings");
}

Test(cob_rebuild, the_replaced_file_is_compared_too_and_later_edits_are_no_news)
{
    ship("unit.cob", "A() { sleep 1; }");
    ship("out/unit.cob", "A() { sleep 2; }");
    EXPECT_HOLDS(build("A() { sleep 1; }", "out").err, "as 'out/unit.cob' does: it has 2 where this is 1");
    EXPECT_HOLDS(build("A() { sleep 3; }", ".").err, "[cob-rebuild-differs]");
    EXPECT_HOLDS(build("A() { sleep 4; }", ".").err, "0 warnings");
}

Test(cob_rebuild, a_folded_factor_is_not_taken_for_the_scale)
{
    const char *old = "piece p; M() { move p to x-axis 327680 speed 2457600; } A() { return 163840; }";
    EXPECT_HOLDS(
        rebuild(old,
                "piece p; M() { move p to x-axis [4] * 50 / 100 speed 50 * [30] / 100; } A() { return [1]; }")
            .err,
        "0 errors, 0 warnings");
    cr_expect_str_eq(value_of("new/unit.cob"), "163840\n");
    old = "piece p; M() { move p to x-axis 327680 speed 2457600; }";
    Outcome edited = rebuild(old, "piece p; M() { move p to x-axis [4] * 30 / 100 speed [30] * 30 / 100; }");
    EXPECT_EXIT(edited, 1);
    EXPECT_HOLDS(edited.err, "[cob-unknown-scale]");
}

Test(cob_rebuild, an_unfolded_factor_may_be_edited)
{
    rebuild("piece p; M() { move p to x-axis [4] * 100 / 100 now; } A() {}",
            "piece p; M() { move p to x-axis [4] * 250 / 100 now; } A() { return [1]; }");
    cr_expect_str_eq(value_of("new/unit.cob"), "163840\n");
}

Test(cob_rebuild, decimals_follow_the_old_compiler_in_new_code_too)
{
    static const char *const rows[][2] = {
        {"B() { sleep 20; }", "20\n"}, {"B() { sleep 10; }", "10\n"}, {"B() { sleep 15; }", "19\n"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome =
            rebuild(rows[i][0], "B() { sleep 10 * 1.5; } A(x) { while (x > 1 + 1) --x; return 10 * 1.9; }");
        cr_expect_null(strstr(outcome.err, "cob-decimal"), "%s", outcome.err);
        cr_expect_str_eq(value_of("unit.bos"), rows[i][1]);
        cr_expect_str_eq(value_of("new/unit.cob"), rows[i][1]);
    }
    EXPECT_HOLDS(rebuild("A() { return 7; }", "A() { return 7 / 2 * 2; }").err, "0 warnings");
    cr_expect_str_eq(value_of("unit.bos"), "7\n");
    EXPECT_HOLDS(rebuild("A() { return 7; }", "A() { return 7; } B() { sleep 1.5; }").err, "[cob-decimal]");
}

Test(cob_rebuild, any_regrouping_is_told)
{
    static const char *const rows[][2] = {
        {"A(a, b) { return a AND (b == 1 OR b == 4); }", "A(a, b) { return a AND b == 1 OR b == 4; }"},
        {"A(a, b) { return a - (2 * 3 + b); }", "A(a, b) { return a - 2 * 3 + b; }"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        EXPECT_HOLDS(rebuild(rows[i][0], rows[i][1]).err, "[cob-grouping]");
        EXPECT_HOLDS(MODVM(&scratch, "check", "unit.bos").err, "[cob-grouping]");
    }
}

Test(cob_rebuild, run_and_build_find_a_cob_that_is_kept_apart)
{
    const char *source = "piece p; A() { move p to x-axis [2] now; return [2]; }";
    const char *const paths[] = {"mod/scripts/bos/arm/unit.bos", "mod/sources/unit.bos"};
    scratch_write(&scratch, "mod/modinfo.lua", "return {}\n");
    ship("mod/scripts/UNIT.COB", source);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        scratch_write(&scratch, paths[i], source);
        cr_expect_str_eq(value_of(paths[i]), "327680\n");
        EXPECT_HOLDS(MODVM(&scratch, "build", "--emit", "cob", paths[i], "-o", "new").err, "0 warnings");
        cr_expect_str_eq(value_of("new/unit.cob"), "327680\n");
    }
    scratch_write(&scratch, "mod/scripts/unit.bos", "A() {}");
    cr_expect_str_eq(value_of(paths[0]), "131072\n");
}

Test(cob_rebuild, the_way_to_a_source_does_not_change_its_scale)
{
    const char *source = "piece p; A() { move p to x-axis [2] now; return [2]; }";
    scratch_write(&scratch, "bare/Scripts/bos/arm/unit.bos", source);
    scratch_write(&scratch, "spring/scripts/unit.bos", source);
    scratch_write(&scratch, "spring/modinfo.lua", "return {}\n");
    const char *const ways[] = {
        "ln -s spring/scripts link && modvm run --call 'A()' link/unit.bos",
        "modvm build spring --emit cob -o out && mv out/scripts/unit.cob bare/Scripts/UNIT.COB && "
        "cd bare/Scripts/bos/arm && modvm run --call 'A()' unit.bos"};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        cr_expect_str_eq(scratch_shell(&scratch, NULL, ways[i]).out, "131072\n");
}

Test(cob_rebuild, a_scale_that_only_the_build_can_see_is_told)
{
    const char *source = "piece p; A() { move p to x-axis [2] now; }";
    ship("out/unit.cob", source);
    EXPECT_HOLDS(build(source, "out").err, "put 'linear-scale: 163840' in modvm.yaml [cob-scale-in-output]");
}

Test(cob_rebuild, a_source_in_a_subfolder_replaces_the_file_that_the_game_loads)
{
    const char *const names[] = {"scripts/TANK.cob", "scripts/twin.cob"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ship(names[i], "A() { return 1; }\n");
    const char *const sources[] = {"scripts/bos/arm/tank.bos", "scripts/bos/arm/new.bos",
                                   "scripts/bos/arm/twin.bos"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        scratch_write(&scratch, sources[i], "A() { return 2; }\n");
    scratch_write(&scratch, "scripts/bos/old/twin.bos", "A() { return 3; }\n");
    Outcome outcome = MODVM(&scratch, "build", "--emit", "cob", "scripts/bos", "-o", "scripts");
    EXPECT_EXIT(outcome, 0);
    EXPECT_HOLDS(outcome.err, "'scripts/old/twin.cob' and not over 'scripts/twin.cob'");
    cr_expect_str_eq(value_of("scripts/TANK.cob"), "2\n");
    cr_expect_str_eq(value_of("scripts/arm/new.cob"), "2\n");
    cr_expect_str_eq(value_of("scripts/twin.cob"), "1\n");
    /* The cache must not keep it in the subfolder once it is the only one. */
    EXPECT_EXIT(
        scratch_shell(&scratch, NULL, "test ! -e scripts/arm/tank.cob && rm scripts/bos/old/twin.bos"), 0);
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "scripts/bos", "-o", "scripts"), 0);
    cr_expect_str_eq(value_of("scripts/twin.cob"), "2\n");
}

Test(cob_rebuild, modules_for_two_engines_do_not_link)
{
    scratch_write(&scratch, "unit.bos", "Create() {}\n");
    EXPECT_EXIT(MODVM(&scratch, "build", "unit.bos", "--engine", "ta", "-o", "ta.mvb"), 0);
    EXPECT_EXIT(MODVM(&scratch, "build", "unit.bos", "--engine", "spring", "-o", "spring.mvb"), 0);
    Outcome outcome = MODVM(&scratch, "run", "ta.mvb", "spring.mvb");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "for the engine 'ta' and some for 'spring'");
    EXPECT_HOLDS(outcome.err, "[mixed-engines]");
}

/* A snapshot belongs to what its scripts say, and not to their comments, their form or the passes. */
#include "tests/formats/samples.h"

static void save(const Scratch *scratch, const Sample *sample, const char *program, bool paused)
{
    Outcome saving = sample_shell(scratch, "modvm run %s" SAMPLE_OPTIONS "--call %s --save state %s", program,
                                  sample->call, paused ? "--fuel 5000" : "");
    cr_expect_eq(strstr(saving.err, "saved where it stopped") != NULL, paused, "%s: %s", program, saving.err);
}

/* An idle VM counts once more. Either kind then meets the fault, on the line where it now stands. */
static void expect_going_on(const Scratch *scratch, const Sample *sample, const char *program, bool paused)
{
    Outcome outcome =
        sample_shell(scratch, "modvm run %s" SAMPLE_OPTIONS "--load state --print %s %s %s", program,
                     sample->print, paused ? "" : "--call", paused ? "" : sample->call);
    cr_expect(strstr(outcome.out, paused ? "3000\n" : "6000\n"), "%s: %s%s", program, outcome.out,
              outcome.err);
    EXPECT_HOLDS(outcome.err, sample_fault(scratch, sample));
}

Test(formats, a_snapshot_loads_after_comments_and_blank_lines_are_edited)
{
    for (const Sample *sample = counters; sample < counters + COUNTER_COUNT; sample++) {
        for (int way = 0; way < 4; way++) {
            Scratch scratch = scratch_begin();
            bool paused = way & 1;
            bool had_comments = way & 2;
            sample_write(&scratch, sample, had_comments);
            save(&scratch, sample, sample->file, paused);
            sample_write(&scratch, sample, !had_comments);
            expect_going_on(&scratch, sample, sample->file, paused);
            scratch_end(&scratch);
        }
    }
}

Test(formats, a_snapshot_passes_between_source_and_module_at_any_level)
{
    for (const Sample *sample = counters; sample < counters + COUNTER_COUNT; sample++) {
        Scratch scratch = scratch_begin();
        sample_write(&scratch, sample, true);
        EXPECT_EXIT(
            sample_shell(&scratch, "modvm build \"$PWD\"/%s" SAMPLE_OPTIONS "-o count.mvb", sample->file), 0);
        for (int way = 0; way < 9; way++) {
            const char *forms[] = {sample->file, "count.mvb"};
            save(&scratch, sample, slice_format(scratch.heap, "%s -O%d", forms[way % 2], way / 3).bytes,
                 true);
            expect_going_on(&scratch, sample,
                            slice_format(scratch.heap, "%s -O%d", forms[1 - way % 2], way % 3).bytes, true);
        }
        scratch_end(&scratch);
    }
}

static void expect_refusal(const Scratch *scratch, const char *program)
{
    Outcome outcome = sample_shell(scratch, "modvm run %s" SAMPLE_OPTIONS "--load state", program);
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "taken with other scripts");
}

Test(formats, a_snapshot_is_refused_once_the_code_has_changed)
{
    for (const Sample *sample = counters; sample < counters + COUNTER_COUNT; sample++) {
        Scratch scratch = scratch_begin();
        sample_write(&scratch, sample, true);
        save(&scratch, sample, sample->file, false);
        EXPECT_EXIT(sample_shell(&scratch, "sed -i s/3000/3001/ %s", sample->file), 0);
        expect_refusal(&scratch, sample->file);
        scratch_end(&scratch);
    }
}

typedef struct Change {
    const char *program, *file, *text, *edit;
} Change;

Test(formats, nothing_that_scripts_say_is_taken_for_a_comment)
{
    static const Change changes[] = {
        {"a.qsps", "a.qsps", "# a\n'one\n! two'\n---\n", "s/two/three/"},
        {"a.qsps", "a.qsps", "# a\nx = 1 ! 2\n---\n", "s/2/1/"},
        {"a.qsps", "a.qsps", "# a\n$x = {\n! two\n}\n---\n", "s/two/three/"},
        {"a.qsps", "a.qsps", "# a\n'one\n\ntwo'\n---\n", "/^$/d"},
        {"a.qsps", "a.qsps", "# a\nx = 1\nx = 2\n---\n# b\n---\n", "3d;5a x = 2"},
        {"a.qsps", "a.qsps", "# a\n! BASE\n*P 'one'\n! END BASE\n---\n", "s/one/two/"},
        {"a.erm", "a.erm", "ZVSE2\n!?PI;\n!!VRz1:S^one; two^;\n", "s/two/three/"},
        {"a.erm", "a.erm", "ZVSE2\n!#DC(ONE) = 1;\n!?PI;\n!!VRv1:S(ONE);\n", "s/= 1/= 2/"},
        {"a.erm", "a.erm", "ZVSE2\n!?PI;\n!!SN:G[end];\n[:end]\n!!VRv1:S1;\n", "4d;5a [:end]"},
        {"a.erm", "a.erm", "ZVSE2\n!?PI;\n!!VRv1:S1;\n", "s/ZVSE2/ZVSE/"},
        {"b.erm", "b.ert", "2000\tone\n", "s/one/two/"},
        {"b.bos", "b.h", "#define STEP 1\n", "s/1/2/"},
        {"a.bos", "a.bos", "piece one;\nCreate() { hide one; }\n", "s/one/two/"},
        {"a.wolf", "a.wolf", "■文章:one\n", "s/one/two/"},
        {"a.wolf", "a.wolf", "■変数操作: V0 = 1 + 0\n", "s/+ 0/- 0/"}};
    for (const Change *change = changes; change < changes + COUNT_OF(changes); change++) {
        Scratch scratch = scratch_begin();
        scratch_write(&scratch, "b.erm", "ZVSE2\n!?PI;\n!!VRz1:Sz2000;\n");
        scratch_write(&scratch, "b.bos", "#include \"b.h\"\npiece base;\nCreate() { sleep STEP; }\n");
        scratch_write(&scratch, change->file, change->text);
        EXPECT_EXIT(sample_shell(&scratch, "modvm run %s" SAMPLE_OPTIONS "--save state && sed -i '%s' %s",
                                 change->program, change->edit, change->file),
                    0);
        expect_refusal(&scratch, change->program);
        scratch_end(&scratch);
    }
}

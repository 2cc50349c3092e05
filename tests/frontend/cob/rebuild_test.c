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

#include "tests/runtime/cli/fixture.h"

Scratch fixture;

void fixture_begin(void)
{
    fixture = scratch_begin();
}

void fixture_end(void)
{
    scratch_end(&fixture);
}

void put(const char *name, const char *text)
{
    scratch_write(&fixture, name, text);
}

const char *get(const char *name)
{
    return scratch_read(&fixture, name).bytes;
}

const char *shell(const char *line)
{
    Outcome outcome = scratch_shell(&fixture, NULL, line);
    cr_assert_eq(outcome.exit, 0, "'%s' gave exit status %d:\n%s%s", line, outcome.exit, outcome.out,
                 outcome.err);
    return outcome.out;
}

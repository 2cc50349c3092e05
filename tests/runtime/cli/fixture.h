/* A scratch folder for each test of a suite. */
#ifndef MODVM_TESTS_RUNTIME_CLI_FIXTURE_H
#define MODVM_TESTS_RUNTIME_CLI_FIXTURE_H

#include "tests/support/command.h"

/* Criterion gives each test a process of its own. */
extern Scratch fixture;

void fixture_begin(void);
void fixture_end(void);

#define FIXTURE_SUITE(name) TestSuite(name, .init = fixture_begin, .fini = fixture_end)
#define RUN(...) MODVM(&fixture, __VA_ARGS__)
#define FORMAT(...) slice_format(fixture.heap, __VA_ARGS__).bytes

void put(const char *name, const char *text);
/* NULL if there is no such file. */
const char *get(const char *name);
/* A shell line that must succeed; gives what it printed. */
const char *shell(const char *line);

#endif

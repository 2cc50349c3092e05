/* Running the modvm command, which $MODVM names, in a scratch folder. Tests run from the project's root. */
#ifndef MODVM_TESTS_SUPPORT_COMMAND_H
#define MODVM_TESTS_SUPPORT_COMMAND_H

#include "tests/support/files.h"

#include <criterion/criterion.h>

/* A new, empty folder, and the memory of all that these functions return. */
typedef struct Scratch {
    Heap *heap;
    const char *folder;
    const char *caches; /* the command's own, beside the folder */
} Scratch;

Scratch scratch_begin(void);
void scratch_end(Scratch *scratch);

/* Names are relative to the folder. Writing makes the folders that a name needs. */
const char *scratch_path(const Scratch *scratch, const char *name);
void scratch_write(const Scratch *scratch, const char *name, const char *text);
void scratch_write_bytes(const Scratch *scratch, const char *name, Slice bytes);
/* Followed by a NUL. Its `bytes` are NULL if there is no such file. */
Slice scratch_read(const Scratch *scratch, const char *name);

typedef struct Outcome {
    int exit; /* or 128 plus a signal's number */
    const char *out, *err;
} Outcome;

typedef struct Launch {
    const char *const *arguments; /* after the command's name, then NULL */
    const char *input;            /* NULL for none */
    const char *folder;           /* NULL for the scratch folder */
    bool on_terminal;             /* all three streams are one terminal, and `out` is what it was sent */
} Launch;

/* The command is killed if it takes over a minute. */
Outcome scratch_launch(const Scratch *scratch, Launch launch);
/* A line for /bin/sh, in which `modvm` is the command. */
Outcome scratch_shell(const Scratch *scratch, const char *folder, const char *line);

/* $MODVM-relay, started once for many runs: see tests/relay/. */
typedef struct Relay {
    int process, socket;
} Relay;

Relay relay_begin(Heap *heap);
void relay_end(Relay relay);
/* As scratch_launch() of the arguments and input, with `variable`, "NAME=VALUE", in the environment. */
Outcome relay_launch(Relay relay, const Scratch *scratch, const char *variable, Launch launch);

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* MODVM(&scratch, "run", "main.erm", "--print", "erm:v1") */
#define MODVM(scratch, ...) scratch_launch(scratch, (Launch){.arguments = ARGUMENTS(__VA_ARGS__)})

/* Each evaluates its arguments once, and shows the whole text when it fails. */
#define EXPECT_EXIT(outcome, status) expect_exit(outcome, status, __FILE__, __LINE__)
#define EXPECT_HOLDS(text, part) expect_holds(text, part, true, __FILE__, __LINE__)
#define EXPECT_LACKS(text, part) expect_holds(text, part, false, __FILE__, __LINE__)

void expect_exit(Outcome outcome, int status, const char *file, int line);
void expect_holds(const char *text, const char *part, bool wanted, const char *file, int line);

#endif

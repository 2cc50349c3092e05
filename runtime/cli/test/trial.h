/* One run of one test of a mod, and how it differs from what the test expects. */
#ifndef MODVM_RUNTIME_CLI_TEST_TRIAL_H
#define MODVM_RUNTIME_CLI_TEST_TRIAL_H

#include "runtime/cli/run/session.h"
#include "runtime/cli/test/test_file.h"

typedef struct Mismatch {
    const YamlNode *node; /* the expectation, or NULL */
    const char *subject, *expected, *actual;
    const char *lead, *script_line; /* "last changed at", and the line or NULL */
} Mismatch;

/* Where a stretch of the game text starts, and which line printed it. */
typedef struct Printing {
    uint32_t offset;
    const char *script_line;
} Printing;

/* A reason not to trust the run, whatever its checks say. */
typedef struct Doubt {
    ToolsDoubt about;
    const YamlNode *node;    /* the step or expectation in hand, or NULL */
    const char *script_line; /* that read the value, or NULL */
} Doubt;

typedef struct Trial {
    Heap *heap;
    const ModTest *test;
    Report report;
    Session session;
    Buffer text; /* with LF for CRLF */
    VECTOR(Printing) printings;
    uint32_t commands_met;    /* of those expected */
    Texts near_commands;      /* the first few since then, or of the name that is expected next */
    bool has_namesake;        /* they are of that name */
    const char *command_line; /* that gave the first of them */
    VECTOR(Mismatch) mismatches;
    Texts wrong_names;    /* variables among the mismatches */
    uint64_t unhandled;   /* game commands that did nothing */
    VECTOR(Doubt) doubts; /* the first few, once for each name */
    bool has_more_doubts;
    const YamlNode *in_hand; /* a step, or an expected value */
    const YamlNode *failed_step;
    bool shows_errors; /* they are what happened instead */
    bool interrupted;
} Trial;

/* `loading` holds the diagnostics of `loaded`. With `watched`, the program must have been linked with
 * "observe", and mismatches get their script lines. */
void trial_run(Trial *trial, const Invocation *invocation, const Loaded *loaded, const Report *loading,
               const Texts *watched);

/* For trial_run(). */
void trial_note_command(void *context, const ModvmCommand *command);
void trial_check_values(Trial *trial, const YamlNode *values);
void trial_check_output(Trial *trial);
/* Returns whether the errors, or the lack of any, were as expected. */
bool trial_check_errors(Trial *trial);
void trial_note_doubt(void *context, const ToolsDoubt *doubt);
const char *trial_script_line(const Trial *trial);
/* A scalar's text, with 1 for true and 0 for false. */
const char *number_spelling(const YamlNode *node);

#endif

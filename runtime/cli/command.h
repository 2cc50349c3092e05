/* The commands, and the command line as they receive it. */
#ifndef MODVM_RUNTIME_CLI_COMMAND_H
#define MODVM_RUNTIME_CLI_COMMAND_H

#include "runtime/cli/memory.h"
#include "runtime/tools.h"
#include "runtime/workspace/output.h"

#include <stdio.h>

typedef enum ExitStatus {
    EXIT_FINE,
    EXIT_FAULT, /* in the scripts or their data */
    EXIT_USAGE  /* wrong usage, or a path that cannot be read or written */
} ExitStatus;

typedef VECTOR(ModvmSetting) Arguments;
typedef struct Command Command;

typedef struct Invocation {
    Heap *heap;
    const Command *command;
    Texts paths;
    Arguments options;  /* every one, in the user's order */
    Arguments settings; /* those that the library reads */
    Limits limits;
    Access *access;
    const char *output; /* the real path that a build emits to, where its files are not taken as scripts */
} Invocation;

struct Command {
    const char *name, *operands, *summary, *example;
    /* Tables of its own options, then NULL. Every command also takes the library's compiling options. */
    const Option *const *options;
    bool runs_scripts;   /* it takes the game models' options */
    bool takes_requests; /* and their requests */
    ExitStatus (*run)(Invocation *invocation);
};

extern const Command check_command, build_command, run_command, play_command, test_command, dump_command,
    bench_command;
/* In the order of --help, then NULL. */
extern const Command *const commands[];

/* Reads the words that follow the command's name, or says what is wrong with them. */
bool invocation_parse(Invocation *invocation, int count, char **words);
/* Whether the command lets the user give this option of the library's. */
bool command_takes(const Command *command, const Option *option);

/* The last value given under `name`, or NULL. */
const char *arguments_find(const Arguments *arguments, const char *name);
/* The same for an option that check_count() has passed. */
uint32_t arguments_count(const Arguments *arguments, const char *name, uint32_t otherwise);
void arguments_add(Heap *heap, Arguments *arguments, const char *name, const char *value);
void arguments_append(Heap *heap, Arguments *arguments, const Arguments *more);
const char *check_count(const char *value);

/* For a file that the user names, with the messages on stderr. The first takes NULL and "-" for no file. */
bool invocation_claim(const Invocation *invocation, const OutputKind *kind, const char *path);
bool invocation_write(const Invocation *invocation, Output output, Slice bytes);

void help_print_overview(FILE *stream);
void help_print_command(const Command *command);

static inline ExitStatus worse(ExitStatus a, ExitStatus b)
{
    return a > b ? a : b;
}

ExitStatus exit_status_of(ModvmStatus status);

#endif

/* The commands, and the command line as they receive it. */
#ifndef MODVM_RUNTIME_CLI_COMMAND_H
#define MODVM_RUNTIME_CLI_COMMAND_H

#include "runtime/cli/report/display.h"
#include "runtime/workspace/discover.h"
#include "runtime/workspace/output.h"

typedef struct Command Command;

typedef struct Invocation {
    Heap *heap;
    const Command *command;
    Workspace workspace; /* its settings are the options that the library reads */
    Arguments options;   /* every one, in the user's order */
    Limits limits;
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

/* The last value of an option that check_count() has passed. */
uint32_t arguments_count(const Arguments *arguments, const char *name, uint32_t otherwise);

typedef struct Loaded {
    ModvmProgram *program; /* NULL unless the status is EXIT_FINE */
    Arguments settings;    /* for its VMs */
    UnitList units;
    ExitStatus status;
} Loaded;

/* The one program that the paths hold. Diagnostics go to `report`, or with NULL to stderr. */
Loaded load_program(const Invocation *invocation, Report *report);

/* Reads a file that the command line names, wherever it is, or says why not. */
bool read_named_file(Heap *heap, const char *path, uint64_t size_limit, Slice *bytes);
/* For a file that the user names, with the messages on stderr. The first takes NULL and "-" for no file. */
bool invocation_claim(const Invocation *invocation, const OutputKind *kind, const char *path);
bool invocation_write(const Invocation *invocation, Output output, Slice bytes);

void help_print_overview(FILE *stream);
void help_print_command(const Command *command);

#endif

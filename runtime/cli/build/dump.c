#include "runtime/cli/command.h"

static ModvmStatus print_listing(void *user, const void *bytes, size_t size)
{
    Buffer shown = {0};
    display_lines(user, &shown, (Slice){bytes, size});
    if (shown.count)
        fwrite(shown.items, 1, shown.count, stdout);
    return MODVM_OK;
}

static ExitStatus dump(Invocation *invocation)
{
    Loaded loaded = load_program(invocation, NULL);
    if (loaded.status != EXIT_FINE)
        return loaded.status;
    ModvmStatus status = tools_dump(loaded.program, print_listing, invocation->heap);
    modvm_program_free(loaded.program);
    return exit_status_of(status);
}

const Command dump_command = {
    .name = "dump",
    .operands = "PATH...",
    .summary = "Print a program's IR beside its source lines",
    .example = "modvm dump my-mod -O0",
    .options = (const Option *const[]){NULL},
    .run = dump,
};

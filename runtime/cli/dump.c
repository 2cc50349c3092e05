#include "runtime/cli/batch.h"
#include "runtime/cli/display.h"
#include "runtime/cli/session.h"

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
    Session session;
    ExitStatus status = session_begin(&session, invocation, NULL, (SessionHooks){0});
    if (status == EXIT_FINE)
        status = exit_status_of(tools_dump(session.program, print_listing, invocation->heap));
    session_end(&session);
    return status;
}

const Command dump_command = {
    .name = "dump",
    .operands = "PATH...",
    .summary = "Print a program's IR beside its source lines",
    .example = "modvm dump tank.bos -O0",
    .options = (const Option *const[]){silence_options, NULL},
    .run = dump,
};

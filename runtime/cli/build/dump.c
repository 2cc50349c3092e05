#include "runtime/cli/command.h"

static void print_listing(void *heap, Slice listing)
{
    Buffer shown = {0};
    display_lines(heap, &shown, listing);
    if (shown.count)
        fwrite(shown.items, 1, shown.count, stdout);
    VECTOR_FREE(heap, &shown);
}

static ModvmStatus print_code(void *heap, const void *bytes, size_t size)
{
    print_listing(heap, (Slice){bytes, size});
    return MODVM_OK;
}

static ExitStatus dump_indexes(const Workspace *workspace)
{
    ModvmHost host = {NULL, workspace->settings.items, workspace->settings.count, .report = report_show};
    Discovery discovery = discover(workspace, false, &host);
    VECTOR_EACH (const Unit, unit, &discovery.units) {
        if (!unit->dialect) {
            display_error("'%s' is a module, which has no index; name its scripts", unit->program.name);
            return EXIT_USAGE;
        }
    }
    Files files = files_begin(workspace->heap, workspace->access);
    ToolsCompile job = {discovery.units.items, discovery.units.count, files_reader(&files),
                        .indexed = print_listing, .user = workspace->heap};
    ExitStatus status = worse(discovery.status, exit_status_of(tools_compile(&host, &job, NULL)));
    files_end(&files);
    return status;
}

static ExitStatus dump(Invocation *invocation)
{
    if (arguments_find(&invocation->options, "index"))
        return dump_indexes(&invocation->workspace);
    Loaded loaded = load_program(invocation, NULL);
    if (loaded.status != EXIT_FINE)
        return loaded.status;
    ModvmStatus status = tools_dump(loaded.program, print_code, invocation->heap);
    modvm_program_free(loaded.program);
    return exit_status_of(status);
}

static const Option dump_options[] = {{"index", 0, OPTION_COMPILE, OPTION_SWITCH, NULL,
                                       "print each program's tokens, uses, blocks and symbols instead", NULL},
                                      {0}};

const Command dump_command = {
    .name = "dump",
    .operands = "PATH...",
    .summary = "Print a program's IR beside its source lines",
    .example = "modvm dump my-mod -O0",
    .options = (const Option *const[]){dump_options, NULL},
    .run = dump,
};

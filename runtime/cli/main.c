#include "runtime/cli/command.h"

#include <errno.h>

const Command *const commands[] = {&check_command, &build_command, &run_command,   &play_command,
                                   &test_command,  &dump_command,  &bench_command, NULL};

typedef struct Process {
    Heap *heap;
    int count; /* of the words after the program's name */
    char **words;
    ExitStatus status;
} Process;

static const Command *find_command(Heap *heap, const char *name)
{
    Suggestion suggestion = {.typed = slice_of(name)};
    for (const Command *const *command = commands; *command; command++) {
        if (text_equal((*command)->name, name))
            return *command;
        suggestion_offer(&suggestion, slice_of((*command)->name));
    }
    suggestion_offer(&suggestion, SLICE("--help"));
    suggestion_offer(&suggestion, SLICE("--version"));
    const char *advice = "; see 'modvm --help'";
    if (suggestion.nearest.bytes)
        advice = suggestion_text(heap, &suggestion);
    else if (system_entry_kind(name) != ENTRY_MISSING)
        advice = slice_format(heap, "; did you mean 'modvm check %s' or 'modvm run %s'?", name, name).bytes;
    display_error("unknown command '%s'%s", name, advice);
    return NULL;
}

static bool is_help(const char *word)
{
    return text_equal(word, "--help") || text_equal(word, "-h");
}

static bool asks_for_help(int count, char **words)
{
    for (int i = 0; i < count && !text_equal(words[i], "--"); i++)
        if (is_help(words[i]))
            return true;
    return false;
}

static ExitStatus dispatch(Heap *heap, int count, char **words)
{
    if (count <= 0) {
        help_print_overview(stderr);
        return EXIT_USAGE;
    }
    if (text_equal(words[0], "--version")) {
        printf("modvm %s\n", modvm_version());
        return EXIT_FINE;
    }
    bool help_first = is_help(words[0]) || text_equal(words[0], "help");
    if (help_first && count == 1) {
        help_print_overview(stdout);
        return EXIT_FINE;
    }
    Invocation invocation = {.heap = heap, .command = find_command(heap, words[help_first])};
    if (!invocation.command)
        return EXIT_USAGE;
    if (help_first || asks_for_help(count, words)) {
        help_print_command(invocation.command);
        return EXIT_FINE;
    }
    Heap *shared_heap = memory_new_heap();
    invocation.workspace = (Workspace){.heap = heap, .access = access_new(heap, shared_heap)};
    ExitStatus status = invocation_parse(&invocation, count - 1, words + 1)
                            ? invocation.command->run(&invocation)
                            : EXIT_USAGE;
    heap_destroy(shared_heap);
    return status;
}

static void run_process(void *context)
{
    Process *process = context;
    process->status = dispatch(process->heap, process->count, process->words);
}

int main(int count, char **arguments)
{
    system_prepare(&count, &arguments);
    Process process = {.heap = memory_new_heap(), .count = count - 1, .words = arguments + 1};
    if (!heap_protect(process.heap, run_process, &process))
        memory_exhausted();
    heap_destroy(process.heap);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        display_error("cannot write to standard output: %s", strerror(errno));
        return EXIT_USAGE;
    }
    return (int)process.status;
}

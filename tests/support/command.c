#include "tests/support/command.h"

#include "ir/base/text/path.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SECONDS_ALLOWED = 60
};

Scratch scratch_begin(void)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    const char *root = make_temporary_folder(heap);
    cr_assert_not_null(root, "cannot make a temporary folder");
    Scratch scratch = {heap, slice_format(heap, "%s/work", root).bytes,
                       slice_format(heap, "%s/caches", root).bytes};
    cr_assert_eq(mkdir(scratch.folder, 0777), 0);
    return scratch;
}

void scratch_end(Scratch *scratch)
{
    const char *root = slice_copy(scratch->heap, path_folder(slice_of(scratch->folder))).bytes;
    remove_tree(root);
    heap_destroy(scratch->heap);
}

const char *scratch_path(const Scratch *scratch, const char *name)
{
    return slice_format(scratch->heap, "%s/%s", scratch->folder, name).bytes;
}

void scratch_write_bytes(const Scratch *scratch, const char *name, Slice bytes)
{
    cr_assert(write_whole_file(scratch->heap, scratch_path(scratch, name), bytes), "cannot write %s", name);
}

void scratch_write(const Scratch *scratch, const char *name, const char *text)
{
    scratch_write_bytes(scratch, name, slice_of(text));
}

Slice scratch_read(const Scratch *scratch, const char *name)
{
    return read_whole_file(scratch->heap, scratch_path(scratch, name));
}

static const char *command_path(Heap *heap)
{
    char real[PATH_MAX];
    const char *path = getenv("MODVM");
    cr_assert_not_null(realpath(path ? path : "build/modvm", real),
                       "set MODVM to the command, as 'make test' does");
    return slice_copy(heap, slice_of(real)).bytes;
}

static void redirect(int stream, const char *path)
{
    int file = open(path, O_RDWR | O_CREAT, 0666);
    dup2(file, stream);
    close(file);
}

static void set_environment(void)
{
    /* A sanitizer's own exit status of 1 would pass for a fault in a script. */
    setenv("ASAN_OPTIONS", "exitcode=99", 1);
    setenv("UBSAN_OPTIONS", "exitcode=99", 1);
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
}

/* New files each time: ext4 writes a file that was cut short straight to the disk. */
static void renew_streams(const Scratch *scratch, const char *input)
{
    for (const char *const *name = ARGUMENTS("../in", "../out", "../err"); *name; name++)
        unlink(scratch_path(scratch, *name));
    scratch_write(scratch, "../in", input ? input : "");
}

static int exit_status_of(int status)
{
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static _Noreturn void become(const Scratch *scratch, const Launch *launch, char *const *words,
                             const char *terminal)
{
    static const char *const names[] = {"../in", "../out", "../err"};
    if (terminal)
        setsid();
    for (int stream = 0; stream < 3; stream++)
        redirect(stream, terminal ? terminal : scratch_path(scratch, names[stream]));
    set_environment();
    setenv("XDG_CACHE_HOME", scratch->caches, 1);
    alarm(SECONDS_ALLOWED);
    if (chdir(launch->folder ? launch->folder : scratch->folder) == 0)
        execv(words[0], words);
    _exit(127);
}

static int open_terminal(void)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    cr_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0, "cannot open a terminal");
    return terminal;
}

static Outcome launch_program(const Scratch *scratch, const char *program, Launch launch)
{
    VECTOR(char *) words = {0};
    VECTOR_PUSH(scratch->heap, &words, (char *)program);
    for (const char *const *argument = launch.arguments; *argument; argument++)
        VECTOR_PUSH(scratch->heap, &words, (char *)*argument);
    VECTOR_PUSH(scratch->heap, &words, NULL);
    const char *input = launch.input ? launch.input : "";
    renew_streams(scratch, input);
    int terminal = launch.on_terminal ? open_terminal() : -1;

    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0)
        become(scratch, &launch, words.items, launch.on_terminal ? ptsname(terminal) : NULL);
    Outcome outcome = {.err = ""};
    if (launch.on_terminal) {
        cr_assert_eq(write(terminal, input, strlen(input)), (ssize_t)strlen(input));
        outcome.out = read_to_end(scratch->heap, terminal).bytes;
    }
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    outcome.exit = exit_status_of(status);
    if (!launch.on_terminal) {
        outcome.out = scratch_read(scratch, "../out").bytes;
        outcome.err = scratch_read(scratch, "../err").bytes;
    }
    return outcome;
}

Outcome scratch_launch(const Scratch *scratch, Launch launch)
{
    return launch_program(scratch, command_path(scratch->heap), launch);
}

Outcome scratch_shell(const Scratch *scratch, const char *folder, const char *line)
{
    const char *script = slice_format(scratch->heap, "modvm() { \"$0\" \"$@\"; }\n%s", line).bytes;
    return launch_program(
        scratch, "/bin/sh",
        (Launch){.arguments = ARGUMENTS("-c", script, command_path(scratch->heap)), .folder = folder});
}

Relay relay_begin(Heap *heap)
{
    const char *program = slice_format(heap, "%s-relay", command_path(heap)).bytes;
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0) {
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        set_environment();
        execl(program, program, "--serve", (char *)NULL);
        _exit(127);
    }
    close(ends[1]);
    return (Relay){child, ends[0]};
}

void relay_end(Relay relay)
{
    close(relay.socket);
    waitpid(relay.process, NULL, 0);
}

Outcome relay_launch(Relay relay, const Scratch *scratch, const char *variable, Launch launch)
{
    size_t count = 0;
    while (launch.arguments[count])
        count++;
    Buffer request = {0};
    buffer_format(scratch->heap, &request, "%zu%c%s%c%s%c", count + 2, 0, scratch->folder, 0, variable, 0);
    for (size_t i = 0; i < count; i++)
        buffer_format(scratch->heap, &request, "%s%c", launch.arguments[i], 0);
    renew_streams(scratch, launch.input);
    int status = 0;
    cr_assert(send(relay.socket, request.items, request.count, MSG_NOSIGNAL) == (ssize_t)request.count &&
                  recv(relay.socket, &status, sizeof status, MSG_WAITALL) == sizeof status,
              "$MODVM-relay does not answer; 'make test' builds it");
    return (Outcome){exit_status_of(status), scratch_read(scratch, "../out").bytes,
                     scratch_read(scratch, "../err").bytes};
}

void expect_exit(Outcome outcome, int status, const char *file, int line)
{
    cr_expect_eq(outcome.exit, status, "%s:%d: exit status %d, not %d\nstdout:\n%.9000s\nstderr:\n%.9000s",
                 file, line, outcome.exit, status, outcome.out, outcome.err);
}

void expect_holds(const char *text, const char *part, bool wanted, const char *file, int line)
{
    cr_expect(text && (strstr(text, part) != NULL) == wanted, "%s:%d: '%s' should %sbe in:\n%.9000s", file,
              line, part, wanted ? "" : "not ", text ? text : "(no file)");
}

/* The part of process.h that runs other programs. */
#include "runtime/cli/process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    BILLION = 1000000000,
    MOST_OUTPUT = 64 << 20
};

uint64_t system_cpu_nanoseconds(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * BILLION + (uint64_t)time.tv_nsec;
}

Machine system_machine(Heap *heap)
{
    Machine machine = {"unknown", "unknown"};
    struct utsname names;
    if (uname(&names) == 0)
        machine.system = slice_format(heap, "%s %s %s", names.sysname, names.release, names.machine).bytes;
    char head[1024] = {0};
    char model[200];
    system_read_head("/proc/cpuinfo", head, sizeof head - 1);
    const char *line = strstr(head, "model name");
    if (line && sscanf(line, "model name : %199[^\n]", model) == 1)
        machine.processor = slice_copy(heap, slice_trim(slice_of(model))).bytes;
    return machine;
}

/* It leads a process group, so that whatever it starts can be ended with it. */
static _Noreturn void become(const char *const *words, const sigset_t *mask, FILE *output, FILE *errors)
{
    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, mask, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(fileno(output), STDOUT_FILENO);
    dup2(fileno(errors), STDERR_FILENO);
    for (; system_is_assignment(*words); words++)
        putenv((char *)*words);
    execvp(words[0], (char *const *)words);
    bool is_missing = errno == ENOENT;
    dprintf(STDERR_FILENO, "cannot run '%s': %s\n", words[0], strerror(errno));
    _exit(is_missing ? 127 : 126);
}

static Slice read_back(Heap *heap, FILE *stream)
{
    Buffer contents = {0};
    char block[4096];
    for (ssize_t count; contents.count < MOST_OUTPUT &&
                        (count = pread(fileno(stream), block, sizeof block, contents.count)) > 0;)
        buffer_append(heap, &contents, (Slice){block, (size_t)count});
    return buffer_finish(heap, &contents);
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * BILLION + (uint64_t)time.tv_usec * 1000;
}

/* A child's end, and the signals that would end us: the terminal does not send those to its group. */
static sigset_t awaited_signals(void)
{
    static const int endings[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    struct sigaction action;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, endings[i]);
    return signals;
}

/* It is not reaped, so its number still names its group. */
static bool has_ended(pid_t child)
{
    siginfo_t found = {0};
    return waitid(P_PID, (id_t)child, &found, WEXITED | WNOHANG | WNOWAIT) != 0 || found.si_pid == child;
}

static bool await(pid_t child, const sigset_t *signals, uint32_t seconds, ProgramRun *run)
{
    setpgid(child, child);
    uint64_t deadline = system_nanoseconds() + (uint64_t)seconds * BILLION;
    int taken = 0;
    while (!run->timed_out && (taken <= 0 || taken == SIGCHLD) && !has_ended(child)) {
        uint64_t now = system_nanoseconds();
        run->timed_out = now >= deadline;
        uint64_t left = run->timed_out ? 0 : deadline - now;
        taken =
            sigtimedwait(signals, NULL, &(struct timespec){(time_t)(left / BILLION), (long)(left % BILLION)});
    }
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    if (taken > 0 && taken != SIGCHLD)
        raise(taken);
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child)
        return false;
    run->exit = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    run->cpu_nanoseconds = nanoseconds_of(usage.ru_utime) + nanoseconds_of(usage.ru_stime);
    run->peak_bytes = (uint64_t)usage.ru_maxrss * 1024;
    return true;
}

/* Not posix_spawn(), after which the child's peak memory would start at ours. */
bool system_run_program(Heap *heap, const char *const *words, uint32_t seconds, ProgramRun *run)
{
    *run = (ProgramRun){0};
    FILE *output = tmpfile();
    FILE *errors = output ? tmpfile() : NULL;
    sigset_t signals = awaited_signals();
    sigset_t mask;
    sigprocmask(SIG_BLOCK, &signals, &mask);
    pid_t child = errors ? fork() : -1;
    if (child == 0)
        become(words, &mask, output, errors);
    bool ran = child > 0 && await(child, &signals, seconds, run);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (ran) {
        run->output = read_back(heap, output);
        run->errors = read_back(heap, errors);
    }
    if (errors)
        fclose(errors);
    if (output)
        fclose(output);
    return ran;
}

/* The part of system.h that runs other programs. */
#include "runtime/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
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

const char *system_executable_path(Heap *heap)
{
    const char *path = system_real_path(heap, "/proc/self/exe");
    return path ? path : "modvm";
}

static _Noreturn void become(const char *const *words, uint32_t seconds, FILE *output, FILE *errors)
{
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(fileno(output), STDOUT_FILENO);
    dup2(fileno(errors), STDERR_FILENO);
    alarm(seconds);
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

static bool await(pid_t child, ProgramRun *run)
{
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child)
        return false;
    run->exit = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    run->timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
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
    pid_t child = errors ? fork() : -1;
    if (child == 0)
        become(words, seconds, output, errors);
    bool ran = child > 0 && await(child, run);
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

/* Runs the command many times from one start. Loading its libraries costs more than most script cases do,
 * and under the sanitizers far more, so each run is a fork of this process.
 *
 * With the one argument --serve, it reads requests from stdin, and answers each on stdout with an int: the
 * run's wait status. A request is texts that each end with a NUL: the number of the others, a folder,
 * "NAME=VALUE" for the environment, and the arguments. The run's streams are ../in, ../out and ../err. */
#include "tests/support/wrap.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_TEXTS = 1000,
    SECONDS_ALLOWED = 60,
    SERVER_FAULT = 97
};

static char *texts[MOST_TEXTS + 1];
static size_t sizes[MOST_TEXTS + 1];

static char **prepare_run(int count, char *program)
{
    static const char *const streams[] = {"../in", "../out", "../err"};
    if (chdir(texts[0]) != 0 || putenv(texts[1]) != 0)
        _exit(SERVER_FAULT);
    for (int stream = 0; stream < 3; stream++) {
        int file = open(streams[stream], O_RDWR | O_CREAT, 0666);
        dup2(file, stream);
        close(file);
    }
    setenv("XDG_CACHE_HOME", realpath("..", (char[4096]){0}), 1);
    alarm(SECONDS_ALLOWED);
    static char *arguments[MOST_TEXTS];
    memcpy(arguments, texts + 1, (size_t)(count - 1) * sizeof *texts);
    arguments[0] = program;
    return arguments;
}

WRAP(int, main, int count, char **arguments)
{
    if (count != 2 || strcmp(arguments[1], "--serve") != 0)
        return real_main(count, arguments);
    /* Not stdin itself, which each run must find unread. */
    FILE *requests = fdopen(dup(STDIN_FILENO), "r");
    while (getdelim(&texts[0], &sizes[0], '\0', requests) > 0) {
        long length = strtol(texts[0], NULL, 10);
        for (long i = 0; i < length; i++)
            if (i == MOST_TEXTS || getdelim(&texts[i], &sizes[i], '\0', requests) <= 0)
                _exit(SERVER_FAULT);
        pid_t child = fork();
        if (child == 0)
            return real_main((int)length - 1, prepare_run((int)length, arguments[0]));
        int status;
        if (child < 0 || waitpid(child, &status, 0) != child ||
            write(STDOUT_FILENO, &status, sizeof status) < 0)
            _exit(SERVER_FAULT);
    }
    _exit(0);
}

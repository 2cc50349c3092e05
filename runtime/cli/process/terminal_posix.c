#include "runtime/cli/process/input.h"

#include <dlfcn.h>
#include <editline/readline.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    RETAINED_MEMORY = 32 << 20
};

void system_prepare(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
#ifdef __GLIBC__
    /* Otherwise each compilation gives its pages back, and the next faults them in again. */
    mallopt(M_TRIM_THRESHOLD, RETAINED_MEMORY);
    mallopt(M_MMAP_THRESHOLD, RETAINED_MEMORY / 4);
#endif
    /* Going over a quota is then a failed write, which leaves no temporary file. */
    signal(SIGXFSZ, SIG_IGN);
}

Slices system_expand_path(Heap *heap, const char *word)
{
    Slices paths = {0};
    VECTOR_PUSH(heap, &paths, slice_of(word));
    return paths;
}

static void (*interruption)(void *context);
static void *interruption_context;

static void handle_interrupt(int number)
{
    (void)number;
    interruption(interruption_context);
}

void system_on_interrupt(void (*handler)(void *context), void *context)
{
    /* A second Ctrl-C ends the process, in case the first is not noticed. */
    struct sigaction action = {.sa_handler = handler ? handle_interrupt : SIG_DFL,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    if (handler) {
        interruption = handler;
        interruption_context = context;
    }
    sigaction(SIGINT, &action, NULL);
}

/* ---- The terminal ---- */

bool system_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool system_takes_sequences(FILE *stream)
{
    const char *terminal = getenv("TERM");
    return system_is_terminal(stream) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void system_terminal_size(uint32_t *columns, uint32_t *rows)
{
    struct winsize size = {0};
    bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row;
    *columns = known ? size.ws_col : 80;
    *rows = known ? size.ws_row : 24;
}

/* Unbuffered, so that lines and keys can come from one pipe in turn. */
static int read_input_byte(int milliseconds)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, milliseconds) <= 0)
        return KEY_NONE;
    unsigned char byte;
    return read(STDIN_FILENO, &byte, 1) == 1 ? byte : KEY_END_OF_INPUT;
}

/* libedit and what it needs would take a third of every start, so it is loaded for the first prompt. Debian
 * numbers it differently from its authors. */
static SystemFunction find_in_editor(const char *symbol)
{
    const char *problem;
    SystemFunction found = system_find_function("libedit.so.2", symbol, &problem);
    return found ? found : system_find_function("libedit.so.0", symbol, &problem);
}

static bool read_edited_line(Heap *heap, const char *prompt, Buffer *line)
{
    /* libedit needs the locale to take anything but ASCII, and the scripts must not depend on it. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "");
    char *text = ((__typeof__(&readline))find_in_editor("readline"))(prompt);
    if (text && text[0])
        ((__typeof__(&add_history))find_in_editor("add_history"))(text);
    setlocale(LC_CTYPE, "C");
    if (!text)
        return false;
    buffer_append(heap, line, slice_of(text));
    free(text);
    return true;
}

bool system_read_line(Heap *heap, const char *prompt, Buffer *line)
{
    fflush(stdout);
    if (system_is_terminal(stdin) && system_is_terminal(stdout) && find_in_editor("readline"))
        return read_edited_line(heap, prompt, line);
    fputs(prompt, stdout);
    fflush(stdout);
    return input_read_line(heap, read_input_byte, line);
}

static struct termios line_mode;
static bool in_key_mode;

static void leave_key_mode(void)
{
    if (in_key_mode)
        tcsetattr(STDIN_FILENO, TCSANOW, &line_mode);
    in_key_mode = false;
}

void system_set_key_mode(bool on)
{
    static bool registered;
    if (!on)
        leave_key_mode();
    if (!on || in_key_mode || tcgetattr(STDIN_FILENO, &line_mode) != 0)
        return;
    if (!registered)
        registered = atexit(leave_key_mode) == 0;
    struct termios key_mode = line_mode;
    key_mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    key_mode.c_cc[VMIN] = 1;
    key_mode.c_cc[VTIME] = 0;
    in_key_mode = tcsetattr(STDIN_FILENO, TCSANOW, &key_mode) == 0;
}

int system_read_key(int milliseconds)
{
    fflush(stdout);
    return input_read_key(read_input_byte, milliseconds);
}

/* ---- Native libraries ---- */

SystemFunction system_find_function(const char *library, const char *symbol, const char **problem)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *address = handle ? dlsym(handle, symbol) : NULL;
    if (!address) {
        const char *cause = dlerror();
        *problem = cause ? cause : "the symbol is null";
    }
    return (SystemFunction)address;
}

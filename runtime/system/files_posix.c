#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity() */
#include "runtime/system/system.h"

#include "runtime/system/input.h"

#include <dirent.h>
#include <dlfcn.h>
#include <editline/readline.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    THREAD_STACK_SIZE = 8 << 20,
    MOST_THREADS = 256,
    RETAINED_MEMORY = 32 << 20,
    SECONDS_A_DAY = 24 * 60 * 60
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

/* ---- Files ---- */

static EntryKind kind_of_mode(mode_t mode)
{
    if (S_ISLNK(mode))
        return ENTRY_LINK;
    if (S_ISDIR(mode))
        return ENTRY_FOLDER;
    return S_ISREG(mode) ? ENTRY_FILE : ENTRY_OTHER;
}

EntryKind system_entry_kind(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? kind_of_mode(status.st_mode) : ENTRY_MISSING;
}

FileFacts system_describe(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return (FileFacts){ENTRY_MISSING, 0};
    return (FileFacts){kind_of_mode(status.st_mode), (uint32_t)status.st_nlink};
}

const char *system_real_path(Heap *heap, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? slice_copy(heap, slice_of(real)).bytes : NULL;
}

static EntryKind kind_of_entry(DIR *folder, const struct dirent *entry)
{
    if (entry->d_type != DT_UNKNOWN)
        return kind_of_mode(DTTOIF(entry->d_type));
    struct stat status;
    if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return ENTRY_MISSING;
    return kind_of_mode(status.st_mode);
}

bool system_list_folder(Heap *heap, const char *path, FolderEntries *entries)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        const char *name = slice_copy(heap, slice_of(entry->d_name)).bytes;
        VECTOR_PUSH(heap, entries, (FolderEntry){name, kind_of_entry(folder, entry)});
    }
    closedir(folder);
    return true;
}

static ssize_t read_fully(int file, char *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(file, bytes + done, size - done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return -1;
        done += count > 0 ? (size_t)count : 0;
    }
    return (ssize_t)done;
}

static ReadResult read_open_file(Heap *heap, int file, uint64_t limit, Buffer *contents)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return READ_FAILED;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return READ_FAILED;
    }
    if ((uint64_t)status.st_size > limit || status.st_size >= INT32_MAX) {
        errno = EFBIG;
        return READ_TOO_LARGE;
    }
    VECTOR_RESERVE(heap, contents, (size_t)status.st_size + 1);
    ssize_t count = read_fully(file, contents->items, (size_t)status.st_size);
    if (count < 0)
        return READ_FAILED;
    contents->count = (uint32_t)count;
    return READ_DONE;
}

ReadResult system_read_file(Heap *heap, const char *path, uint64_t limit, Buffer *contents)
{
    contents->count = 0;
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (file < 0 && errno == ELOOP)
        return READ_LINK;
    if (file < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG ? READ_MISSING : READ_FAILED;
    ReadResult result = read_open_file(heap, file, limit, contents);
    close(file);
    return result;
}

size_t system_read_head(const char *path, char *head, size_t size)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return 0;
    ssize_t count = read(file, head, size);
    close(file);
    return count < 0 ? 0 : (size_t)count;
}

bool system_make_folders(Heap *heap, const char *path)
{
    char *partial = heap_copy(heap, path, strlen(path) + 1);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno == EEXIST ? ENOTDIR : errno;
    bool exists = system_entry_kind(path) == ENTRY_FOLDER;
    errno = cause;
    return exists;
}

void system_remove_if_older(const char *path, uint32_t days)
{
    struct stat status;
    if (lstat(path, &status) == 0 && difftime(time(NULL), status.st_mtime) > (double)days * SECONDS_A_DAY)
        unlink(path);
}

const char *system_cache_folder(Heap *heap)
{
    const char *caches = getenv("XDG_CACHE_HOME");
    if (caches && caches[0] == '/')
        return caches;
    const char *home = getenv("HOME");
    return home && home[0] ? slice_format(heap, "%s/.cache", home).bytes : NULL;
}

uint64_t system_executable_stamp(void)
{
    struct stat status;
    if (stat("/proc/self/exe", &status) != 0)
        return 0;
    return ((uint64_t)status.st_mtime << 32) ^ ((uint64_t)status.st_ino << 16) ^ (uint64_t)status.st_size;
}

/* ---- Threads and time ---- */

struct SystemLock {
    pthread_mutex_t mutex;
};

typedef struct ThreadWork {
    void (*work)(void *context);
    void *context;
} ThreadWork;

uint32_t system_core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

static void *run_thread(void *argument)
{
    const ThreadWork *work = argument;
    work->work(work->context);
    return NULL;
}

void system_run_threads(uint32_t count, void (*work)(void *context), void *context)
{
    ThreadWork shared = {work, context};
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    uint32_t started = 0;
    while (started + 1 < count && started < MOST_THREADS &&
           pthread_create(&threads[started], &attributes, run_thread, &shared) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    work(context);
    while (started)
        pthread_join(threads[--started], NULL);
}

SystemLock *system_lock_new(Heap *heap)
{
    SystemLock *lock = HEAP_NEW(heap, SystemLock);
    pthread_mutex_init(&lock->mutex, NULL);
    return lock;
}

void system_lock(SystemLock *lock)
{
    pthread_mutex_lock(&lock->mutex);
}

void system_unlock(SystemLock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

uint64_t system_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static ThreadWork interruption;

static void handle_interrupt(int number)
{
    (void)number;
    interruption.work(interruption.context);
}

void system_on_interrupt(void (*handler)(void *context), void *context)
{
    /* A second Ctrl-C ends the process, in case the first is not noticed. */
    struct sigaction action = {.sa_handler = handler ? handle_interrupt : SIG_DFL,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    if (handler)
        interruption = (ThreadWork){handler, context};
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

static bool read_edited_line(Heap *heap, const char *prompt, Buffer *line)
{
    /* libedit needs the locale to take anything but ASCII, and the scripts must not depend on it. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "");
    char *text = readline(prompt);
    if (text && text[0])
        add_history(text);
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
    if (system_is_terminal(stdin) && system_is_terminal(stdout))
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

/* The part of process.h that handles the console and the arguments. */
#include "ir/base/text/path.h"
#include "runtime/cli/process/input.h"
#include "runtime/system/system_windows.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

enum {
    PENDING_SIZE = 4096,
    PIPE_POLL_MILLISECONDS = 5,
    CONTROL_Z = 'Z' & 0x1F
};

typedef struct Console {
    HANDLE handle;
    bool is_console, takes_sequences;
    DWORD mode; /* as we found it */
} Console;

static Console input, output, errors;

static Console *console_of(FILE *stream)
{
    return stream == stdout ? &output : stream == stderr ? &errors : stream == stdin ? &input : NULL;
}

/* ---- Output ----
 *
 * The C library hands a console one byte at a time, to be read in the console's code page. So the linker
 * sends stdio's writers here (--wrap), and text for a console leaves as UTF-16, a line at a time. */

size_t __real_fwrite(const void *items, size_t size, size_t count, FILE *stream);
int __real_fputc(int byte, FILE *stream);
int __real_fflush(FILE *stream);
size_t __wrap_fwrite(const void *items, size_t size, size_t count, FILE *stream);
int __wrap_fputc(int byte, FILE *stream);
int __wrap_putc(int byte, FILE *stream);
int __wrap_putchar(int byte);
int __wrap_fputs(const char *text, FILE *stream);
int __wrap_puts(const char *text);
int __wrap_fflush(FILE *stream);

static struct {
    SRWLOCK lock;
    const Console *target;
    int count;
    char bytes[PENDING_SIZE];
} pending;

static void send_pending(void)
{
    wchar_t wide[PENDING_SIZE];
    DWORD written;
    if (pending.count && pending.target->is_console) {
        int count = MultiByteToWideChar(CP_UTF8, 0, pending.bytes, pending.count, wide, PENDING_SIZE);
        WriteConsoleW(pending.target->handle, wide, (DWORD)count, &written, NULL);
    } else if (pending.count) {
        WriteFile(pending.target->handle, pending.bytes, (DWORD)pending.count, &written, NULL);
    }
    pending.count = 0;
}

/* Standard error is gathered wherever it leads, or each byte of it would cost a system call. */
static bool is_gathered(FILE *stream)
{
    return stream == stderr || (stream == stdout && output.is_console);
}

static void gather(FILE *stream, const char *bytes, size_t size)
{
    AcquireSRWLockExclusive(&pending.lock);
    if (pending.target != console_of(stream))
        send_pending();
    pending.target = console_of(stream);
    for (size_t i = 0; i < size; i++) {
        bool continues_character = (bytes[i] & 0xC0) == 0x80;
        if (pending.count >= PENDING_SIZE - (continues_character ? 0 : 4))
            send_pending();
        pending.bytes[pending.count++] = bytes[i];
    }
    /* A progress line has no line end. It ends by erasing the rest of the row. */
    if (size && (memchr(bytes, '\n', size) ||
                 slice_ends_with((Slice){pending.bytes, (size_t)pending.count}, SLICE("\x1B[K"))))
        send_pending();
    ReleaseSRWLockExclusive(&pending.lock);
}

size_t __wrap_fwrite(const void *items, size_t size, size_t count, FILE *stream)
{
    if (!is_gathered(stream))
        return __real_fwrite(items, size, count, stream);
    gather(stream, items, size * count);
    return count;
}

int __wrap_fputc(int byte, FILE *stream)
{
    if (!is_gathered(stream))
        return __real_fputc(byte, stream);
    gather(stream, &(char){(char)byte}, 1);
    return (unsigned char)byte;
}

int __wrap_putc(int byte, FILE *stream)
{
    return __wrap_fputc(byte, stream);
}

int __wrap_putchar(int byte)
{
    return __wrap_fputc(byte, stdout);
}

int __wrap_fputs(const char *text, FILE *stream)
{
    return __wrap_fwrite(text, 1, strlen(text), stream) == strlen(text) ? 0 : EOF;
}

int __wrap_puts(const char *text)
{
    return __wrap_fputs(text, stdout) == EOF ? EOF : __wrap_putchar('\n');
}

int __wrap_fflush(FILE *stream)
{
    AcquireSRWLockExclusive(&pending.lock);
    send_pending();
    ReleaseSRWLockExclusive(&pending.lock);
    return __real_fflush(stream);
}

/* ---- Modes ---- */

static Console find_console(DWORD which)
{
    Console console = {.handle = GetStdHandle(which)};
    console.is_console = GetConsoleMode(console.handle, &console.mode);
    return console;
}

/* Consoles before Windows 10 refuse this. */
static void ask_for_sequences(Console *console)
{
    DWORD wanted = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
    console->takes_sequences = console->is_console && SetConsoleMode(console->handle, console->mode | wanted);
}

static void restore_consoles(void)
{
    __wrap_fflush(stdout);
    const Console *const consoles[] = {&input, &output, &errors};
    for (size_t i = 0; i < COUNT_OF(consoles); i++)
        if (consoles[i]->is_console)
            SetConsoleMode(consoles[i]->handle, consoles[i]->mode);
}

static void prepare_console(void)
{
    /* Output that is redirected is then the same bytes as on any other system. */
    _setmode(_fileno(stdout), _O_BINARY);
    input = find_console(STD_INPUT_HANDLE);
    output = find_console(STD_OUTPUT_HANDLE);
    errors = find_console(STD_ERROR_HANDLE);
    ask_for_sequences(&output);
    ask_for_sequences(&errors);
    atexit(restore_consoles);
}

bool system_is_terminal(FILE *stream)
{
    return console_of(stream) && console_of(stream)->is_console;
}

bool system_takes_sequences(FILE *stream)
{
    const char *terminal = getenv("TERM");
    return system_is_terminal(stream) && console_of(stream)->takes_sequences &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

void system_terminal_size(uint32_t *columns, uint32_t *rows)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    bool known = GetConsoleScreenBufferInfo(output.handle, &screen);
    *columns = known ? (uint32_t)(screen.srWindow.Right - screen.srWindow.Left + 1) : 80;
    *rows = known ? (uint32_t)(screen.srWindow.Bottom - screen.srWindow.Top + 1) : 24;
}

/* Ctrl-C is a key in key mode. Otherwise the console edits lines itself, and keeps their history. */
void system_set_key_mode(bool on)
{
    DWORD line_mode = ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT | ENABLE_PROCESSED_INPUT;
    DWORD key_mode = input.mode & ~(line_mode | ENABLE_VIRTUAL_TERMINAL_INPUT);
    if (input.is_console)
        SetConsoleMode(input.handle, on ? key_mode : key_mode | line_mode);
}

/* ---- Input ---- */

static DWORD time_left(ULONGLONG start, int milliseconds)
{
    ULONGLONG spent = GetTickCount64() - start;
    if (milliseconds < 0)
        return INFINITE;
    return spent < (ULONGLONG)milliseconds ? (DWORD)((ULONGLONG)milliseconds - spent) : 0;
}

/* Of a file or a pipe. There is no waiting on a pipe with a time limit, so it is polled. */
static int read_input_byte(int milliseconds)
{
    ULONGLONG start = GetTickCount64();
    DWORD count;
    while (milliseconds >= 0 && PeekNamedPipe(input.handle, NULL, 0, NULL, &count, NULL) && count == 0) {
        if (time_left(start, milliseconds) == 0)
            return KEY_NONE;
        Sleep(PIPE_POLL_MILLISECONDS);
    }
    unsigned char byte;
    return ReadFile(input.handle, &byte, 1, &count, NULL) && count ? byte : KEY_END_OF_INPUT;
}

bool system_read_line(Heap *heap, const char *prompt, Buffer *line)
{
    fputs(prompt, stdout);
    fflush(stdout);
    if (!input.is_console)
        return input_read_line(heap, read_input_byte, line);
    system_set_key_mode(false);
    VECTOR(wchar_t) typed = {0};
    DWORD count = 0;
    do {
        VECTOR_RESERVE(heap, &typed, (size_t)typed.count + PENDING_SIZE + 1);
        if (!ReadConsoleW(input.handle, typed.items + typed.count, PENDING_SIZE, &count, NULL))
            count = 0;
        typed.count += count;
    } while (count && VECTOR_LAST(&typed) != L'\n');
    typed.items[typed.count] = L'\0';
    typed.items[wcscspn(typed.items, L"\r\n")] = L'\0';
    bool more = count && typed.items[0] != CONTROL_Z;
    if (more)
        buffer_append(heap, line, slice_of(windows_narrow(heap, typed.items)));
    VECTOR_FREE(heap, &typed);
    return more;
}

static int key_of(const KEY_EVENT_RECORD *event)
{
    WORD key = event->wVirtualKeyCode;
    static const int arrows[] = {KEY_LEFT, KEY_UP, KEY_RIGHT, KEY_DOWN};
    if (key >= VK_LEFT && key <= VK_DOWN)
        return arrows[key - VK_LEFT];
    if (event->uChar.UnicodeChar < 0x80)
        return input_key_of(event->uChar.UnicodeChar);
    /* In a Cyrillic or kana layout, a letter key still has its Latin name. */
    return key >= 'A' && key <= 'Z' ? ascii_lower((char)key) : KEY_NONE;
}

int system_read_key(int milliseconds)
{
    fflush(stdout);
    if (!input.is_console)
        return input_read_key(read_input_byte, milliseconds);
    ULONGLONG start = GetTickCount64();
    int key = KEY_NONE;
    while (key == KEY_NONE) {
        if (WaitForSingleObject(input.handle, time_left(start, milliseconds)) == WAIT_TIMEOUT)
            break;
        INPUT_RECORD record;
        DWORD count;
        if (!ReadConsoleInputW(input.handle, &record, 1, &count))
            return KEY_END_OF_INPUT;
        if (count && record.EventType == KEY_EVENT && record.Event.KeyEvent.bKeyDown)
            key = key_of(&record.Event.KeyEvent);
    }
    return key;
}

/* ---- Starting ---- */

/* The C library's own splitting of the command line, which no header declares. */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***environment, int expand_wildcards, int *new_mode);

void system_prepare(int *count, char ***arguments)
{
    /* No dialog box for an empty drive or a missing library. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
    prepare_console();
    wchar_t **words, **environment;
    if (__wgetmainargs(count, &words, &environment, false, &(int){0}) < 0)
        memory_exhausted();
    Heap *heap = memory_new_heap(); /* lasts as long as the process */
    *arguments = HEAP_ARRAY(heap, char *, (size_t)*count + 1);
    for (int i = 0; i < *count; i++)
        (*arguments)[i] = windows_narrow(heap, words[i]);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const Slice *)a)->bytes, ((const Slice *)b)->bytes);
}

/* FindFirstFile() is not given the pattern, since by their short names *.abc would find .abcd files too. */
Slices system_expand_path(Heap *heap, const char *word)
{
    Slices paths = {0};
    Slice path = slice_of(windows_narrow_path(heap, windows_widen(heap, word)));
    const char *pattern = path_name(path).bytes;
    Slice folder = slice_between(path.bytes, pattern);
    FolderEntries entries = {0};
    if (strpbrk(pattern, "*?"))
        system_list_folder(heap, path_join(heap, folder, SLICE(".")), &entries);
    VECTOR_EACH (FolderEntry, entry, &entries)
        if (entry->name[0] != '.' && path_matches(pattern, entry->name))
            VECTOR_PUSH(heap, &paths, slice_of(path_join(heap, folder, slice_of(entry->name))));
    if (paths.count == 0)
        VECTOR_PUSH(heap, &paths, path);
    qsort(paths.items, paths.count, sizeof *paths.items, compare_paths);
    return paths;
}

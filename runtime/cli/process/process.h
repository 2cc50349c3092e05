/* What belongs to a whole process, and so not to the library: its memory, arguments, signals and terminal,
 * and other programs. */
#ifndef MODVM_RUNTIME_CLI_PROCESS_PROCESS_H
#define MODVM_RUNTIME_CLI_PROCESS_PROCESS_H

#include "runtime/screen.h"
#include "runtime/system/system.h"

/* The command's own memory has no cap, and running out of it ends the process. */
Heap *memory_new_heap(void);
_Noreturn void memory_exhausted(void);

/* Readies the process, and may replace the arguments with UTF-8 ones. */
void system_prepare(int *count, char ***arguments);
/* The paths that an argument names: itself, unless the system's shells leave * and ? to the program. */
Slices system_expand_path(Heap *heap, const char *word);
/* Has Ctrl-C call `handler`, perhaps as a signal handler; NULL lets it end the process again. */
void system_on_interrupt(void (*handler)(void *context), void *context);

/* ---- The terminal ---- */

bool system_is_terminal(FILE *stream);
/* Whether the stream is a terminal that takes ANSI sequences. */
bool system_takes_sequences(FILE *stream);
/* 80 by 24 where it is not known. */
void system_terminal_size(uint32_t *columns, uint32_t *rows);
/* Appends a line of standard input, without its end, edited where that is a terminal. False at the end. */
bool system_read_line(Heap *heap, const char *prompt, Buffer *line);

/* In key mode, a terminal gives each key at once and does not echo it. It is put back when we exit. */
void system_set_key_mode(bool on);
/* Waits for a key of standard input: for ever if `milliseconds` is negative. */
int system_read_key(int milliseconds);

/* ---- Other programs ---- */

typedef struct ProgramRun {
    int exit; /* 127 if there is no such program; 128 plus the number of a signal that ended it */
    bool timed_out;
    uint64_t cpu_nanoseconds, peak_bytes;
    Slice output, errors; /* each followed by a NUL */
} ProgramRun;

/* "NAME=VALUE", which before a program's name sets a variable of its environment, as in a shell. */
static inline bool system_is_assignment(const char *word)
{
    size_t length = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    return length && word[length] == '=';
}

/* Runs a program, found as a shell finds it, with no input and for at most `seconds`. Whatever it starts ends
 * with it. `words` ends with NULL. */
bool system_run_program(Heap *heap, const char *const *words, uint32_t seconds, ProgramRun *run);
/* The CPU time that this process has used. */
uint64_t system_cpu_nanoseconds(void);

/* For a person to read; "unknown" where the system does not say. */
typedef struct Machine {
    const char *system, *processor;
} Machine;

Machine system_machine(Heap *heap);

/* ---- Native libraries ---- */

typedef void (*SystemFunction)(void);

/* The library stays loaded. Returns NULL and sets `problem` on failure. */
SystemFunction system_find_function(const char *library, const char *symbol, const char **problem);

#endif

/* Untrusted text, made safe to show. */
#ifndef MODVM_RUNTIME_CLI_REPORT_DISPLAY_H
#define MODVM_RUNTIME_CLI_REPORT_DISPLAY_H

#include "ir/base/slice.h"

#include <stdio.h>

/* Appends `text` on one line. Control characters and bytes that are not UTF-8 become escapes such as \x1B. */
void display_line(Heap *heap, Buffer *output, Slice text);
/* The same, but line ends and tabs stay, and CRLF becomes LF. */
void display_lines(Heap *heap, Buffer *output, Slice text);
/* The columns that UTF-8 text takes on a terminal. */
uint32_t display_width(Slice text);
/* The bytes that the first `count` characters take. */
size_t display_offset(Slice text, size_t count);

/* Formats one line, as display_line() shows it, and ends it. */
void display_print(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);
/* "modvm: error: ..." on stderr. */
void display_error(const char *format, ...) PRINTF_LIKE(1, 2);
bool display_has_colour(FILE *stream);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif

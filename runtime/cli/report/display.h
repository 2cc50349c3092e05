/* Lines and diagnostics for a person to read. */
#ifndef MODVM_RUNTIME_CLI_REPORT_DISPLAY_H
#define MODVM_RUNTIME_CLI_REPORT_DISPLAY_H

#include "ir/base/text/display.h"
#include "runtime/cli/process/process.h"
#include "runtime/workspace/report.h"

/* Formats one line, as display_line() shows it, and ends it. */
void display_print(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);
/* "modvm: error: ..." on stderr. */
void display_error(const char *format, ...) PRINTF_LIKE(1, 2);
bool display_has_colour(FILE *stream);
/* At most `limit` bytes of the text, and "..." for the rest. */
const char *display_abridged(Heap *heap, Slice text, size_t limit);

const char *severity_name(int32_t severity);

void message_append(Heap *heap, Buffer *output, const Message *message, bool colour);
/* These two print to stderr. The second fits a ModvmHost. */
void report_print(const Report *report);
void report_show(void *unused, const ModvmDiagnostic *diagnostic);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif

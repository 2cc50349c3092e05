/* Faults found in scripts and their data, kept as data until the host is told. */
#ifndef MODVM_IR_BASE_SOURCE_DIAGNOSTIC_H
#define MODVM_IR_BASE_SOURCE_DIAGNOSTIC_H

#include "ir/base/source/source.h"

typedef enum Severity {
    SEVERITY_NOTE, /* adds to the diagnostic before it: an include chain, a macro's definition */
    SEVERITY_WARNING,
    /* An error that the real engine meets only on reaching it, so the front end left a trap there.
     * `check` and `build` report it; `run` says nothing unless the trap is reached. */
    SEVERITY_TRAP,
    SEVERITY_ERROR
} Severity;

typedef struct Diagnostic {
    Severity severity;
    const char *code; /* stable, listed in the docs, and a literal: "file-missing" */
    Position position;
    Slice message; /* in the encoding of the position's source */
    bool is_utf8;  /* or in UTF-8, whatever that is */
    Position end;  /* of its span, or NO_POSITION where only the start is known */
} Diagnostic;

typedef struct Diagnostics {
    Heap *heap;
    VECTOR(Diagnostic) list;
    uint32_t counts[SEVERITY_ERROR + 1];
} Diagnostics;

/* Returns the message, which a trap can then hold. */
Slice diagnose(Diagnostics *diagnostics, Severity severity, const char *code, Position position,
               const char *format, ...) PRINTF_LIKE(5, 6);

/* The same for a span. */
Slice diagnose_span(Diagnostics *diagnostics, Severity severity, const char *code, Span span,
                    const char *format, ...) PRINTF_LIKE(5, 6);
Slice diagnose_span_list(Diagnostics *diagnostics, Severity severity, const char *code, Span span,
                         const char *format, va_list arguments) PRINTF_LIKE(5, 0);

/* Finds the nearest of the names offered to a mistyped one. Start with {.typed = name}. */
typedef struct Suggestion {
    Slice typed, nearest;
    uint32_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, Slice candidate);
/* "; did you mean 'NAME'?", or "" if nothing was near. */
const char *suggestion_text(Heap *heap, const Suggestion *suggestion);

#endif

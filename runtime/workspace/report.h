/* Diagnostics as a workspace keeps them. */
#ifndef MODVM_RUNTIME_WORKSPACE_REPORT_H
#define MODVM_RUNTIME_WORKSPACE_REPORT_H

#include "ir/base/source/diagnostic.h"
#include "ir/base/texts.h"
#include "runtime/include/modvm.h"

typedef struct Message {
    int32_t severity;
    uint32_t line, column;
    uint32_t caret;                        /* the columns of `excerpt` that lie before the fault */
    const char *code, *text, *file, *part; /* as ModvmDiagnostic has them */
    const char *excerpt;                   /* the source line, safe to show, and cut if it is long */
} Message;

/* Notes follow the message that they add to. */
typedef struct Report {
    Heap *heap;
    VECTOR(Message) messages;
    const ModvmHost *listener; /* optional: is told of each message, in place of keeping it */
} Report;

/* It fits a ModvmHost whose `user` is a Report. */
void report_add(void *report, const ModvmDiagnostic *diagnostic);
/* A message about a whole file, or about none if `file` is "". */
void report_about(Report *report, int32_t severity, const char *code, const char *file, const char *format,
                  ...) PRINTF_LIKE(5, 6);
/* Moves in the first faults found in `source`, a YAML file that the command itself reads. */
void report_take(Report *report, Diagnostics *diagnostics, const Source *source);

uint32_t report_count(const Report *report, int32_t severity);
/* The index that follows a message and its notes. */
uint32_t report_after_notes(const Report *report, uint32_t index);

#endif

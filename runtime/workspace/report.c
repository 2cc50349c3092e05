#include "runtime/workspace/report.h"

#include "ir/base/text/display.h"

enum {
    /* In characters. A longer line is cut down to the part around the fault. */
    LONGEST_EXCERPT = 160,
    EXCERPT_LEAD = 60,
    MOST_FAULTS_OF_A_DOCUMENT = 100
};

static void append_source_text(Heap *heap, Buffer *output, Slice text)
{
    for (const char *tab; text.length && (tab = memchr(text.bytes, '\t', text.length));) {
        display_line(heap, output, slice_between(text.bytes, tab));
        buffer_append(heap, output, SLICE("    "));
        text = slice_after(text, (size_t)(tab - text.bytes) + 1);
    }
    display_line(heap, output, text);
}

static void set_excerpt(Heap *heap, Message *message, Slice line)
{
    Buffer excerpt = {0};
    size_t before = message->column ? message->column - 1 : 0;
    if (before > EXCERPT_LEAD && display_offset(line, LONGEST_EXCERPT) < line.length) {
        line = slice_after(line, display_offset(line, before - EXCERPT_LEAD));
        before = EXCERPT_LEAD;
        buffer_append(heap, &excerpt, SLICE("..."));
    }
    Slice shown = {line.bytes, display_offset(line, LONGEST_EXCERPT)};
    size_t fault = display_offset(shown, before);
    append_source_text(heap, &excerpt, (Slice){shown.bytes, fault});
    message->caret = display_width(buffer_slice(&excerpt));
    append_source_text(heap, &excerpt, slice_after(shown, fault));
    if (shown.length < line.length)
        buffer_append(heap, &excerpt, SLICE("..."));
    message->excerpt = buffer_finish(heap, &excerpt).bytes;
}

static void add_message(Report *report, const ModvmDiagnostic *diagnostic, Slice line)
{
    Heap *heap = report->heap;
    const ModvmHost *listener = report->listener;
    if (listener && listener->report) {
        ModvmDiagnostic whole = *diagnostic;
        whole.line_text = slice_copy(heap, line).bytes;
        listener->report(listener->user, &whole);
        return;
    }
    Message message = {.severity = diagnostic->severity,
                       .line = diagnostic->line,
                       .column = diagnostic->column,
                       .code = text_copy(heap, diagnostic->code ? diagnostic->code : ""),
                       .text = text_copy(heap, diagnostic->message),
                       .file = text_copy(heap, diagnostic->file),
                       .part = text_copy(heap, diagnostic->part)};
    set_excerpt(heap, &message, line);
    VECTOR_PUSH(heap, &report->messages, message);
}

void report_add(void *report, const ModvmDiagnostic *diagnostic)
{
    add_message(report, diagnostic, slice_of(diagnostic->line_text));
}

void report_about(Report *report, int32_t severity, const char *code, const char *file, const char *format,
                  ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(report->heap, &text, format, arguments);
    va_end(arguments);
    ModvmDiagnostic diagnostic = {.severity = severity,
                                  .code = code,
                                  .message = buffer_finish(report->heap, &text).bytes,
                                  .file = file,
                                  .part = ""};
    add_message(report, &diagnostic, SLICE(""));
}

static uint32_t column_of(Location location)
{
    uint32_t column = 1;
    for (uint32_t i = 0; i < location.offset; i++)
        column += (location.line_text.bytes[i] & 0xC0) != 0x80;
    return column;
}

void report_take(Report *report, Diagnostics *diagnostics, const Source *source)
{
    static const int32_t severities[] = {[SEVERITY_NOTE] = MODVM_NOTE,
                                         [SEVERITY_WARNING] = MODVM_WARNING,
                                         [SEVERITY_TRAP] = MODVM_ERROR,
                                         [SEVERITY_ERROR] = MODVM_ERROR};
    Source *only = (Source *)source;
    const Sources sources = {&only, 1, 1};
    if (diagnostics->list.count > MOST_FAULTS_OF_A_DOCUMENT)
        diagnostics->list.count = MOST_FAULTS_OF_A_DOCUMENT;
    VECTOR_EACH (Diagnostic, found, &diagnostics->list) {
        Location location = sources_locate(&sources, found->position);
        ModvmDiagnostic diagnostic = {.severity = severities[found->severity],
                                      .line = location.line,
                                      .column = location.line ? column_of(location) : 0,
                                      .code = found->code,
                                      .message = found->message.bytes,
                                      .file = source->path,
                                      .part = ""};
        add_message(report, &diagnostic, location.line_text);
    }
    *diagnostics = (Diagnostics){.heap = diagnostics->heap};
}

uint32_t report_count(const Report *report, int32_t severity)
{
    uint32_t count = 0;
    VECTOR_EACH (const Message, message, &report->messages)
        count += message->severity == severity;
    return count;
}

uint32_t report_after_notes(const Report *report, uint32_t index)
{
    do
        index++;
    while (index < report->messages.count && report->messages.items[index].severity == MODVM_NOTE);
    return index;
}

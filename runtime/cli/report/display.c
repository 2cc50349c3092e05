#include "runtime/cli/report/display.h"

#include <stdlib.h>

PRINTF_LIKE(3, 0) static void print_line(FILE *stream, Slice prefix, const char *format, va_list arguments)
{
    Heap *heap = memory_new_heap();
    Buffer raw = {0};
    Buffer shown = {0};
    buffer_format_list(heap, &raw, format, arguments);
    buffer_append(heap, &shown, prefix);
    display_line(heap, &shown, buffer_slice(&raw));
    VECTOR_PUSH(heap, &shown, '\n');
    if (stream == stderr)
        fflush(stdout);
    fwrite(shown.items, 1, shown.count, stream);
    heap_destroy(heap);
}

void display_print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stream, SLICE(""), format, arguments);
    va_end(arguments);
}

void display_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr,
               display_has_colour(stderr) ? SLICE("modvm: \x1B[1;31merror:\x1B[m ") : SLICE("modvm: error: "),
               format, arguments);
    va_end(arguments);
}

bool display_has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && refusal[0]) && system_takes_sequences(stream);
}

const char *display_abridged(Heap *heap, Slice text, size_t limit)
{
    Slice cut = slice_cut(text, limit);
    return slice_format(heap, "%.*s%s", (int)cut.length, cut.bytes, cut.length < text.length ? "..." : "")
        .bytes;
}

const char *severity_name(int32_t severity)
{
    if (severity == MODVM_NOTE)
        return "note";
    return severity == MODVM_WARNING ? "warning" : "error";
}

/* "FILE:LINE:COL", with what there is of it. */
static void append_place(Heap *heap, Buffer *output, const Message *message)
{
    display_line(heap, output, slice_of(message->file[0] ? message->file : "modvm"));
    if (message->part[0]) {
        VECTOR_PUSH(heap, output, ':');
        display_line(heap, output, slice_of(message->part));
    }
    if (message->line)
        buffer_format(heap, output, ":%u", message->line);
    if (message->line && message->column)
        buffer_format(heap, output, ":%u", message->column);
}

void message_append(Heap *heap, Buffer *output, const Message *message, bool colour)
{
    static const char *const colours[] = {
        [MODVM_NOTE] = "\x1B[1;36m", [MODVM_WARNING] = "\x1B[1;35m", [MODVM_ERROR] = "\x1B[1;31m"};
    const char *strong = colour ? colours[message->severity] : "";
    const char *plain = colour ? "\x1B[m" : "";
    buffer_append(heap, output, colour ? SLICE("\x1B[1m") : SLICE(""));
    append_place(heap, output, message);
    buffer_format(heap, output, ": %s%s:%s ", strong, severity_name(message->severity), plain);
    display_line(heap, output, slice_of(message->text));
    if (message->severity != MODVM_NOTE && message->code[0]) {
        buffer_append(heap, output, SLICE(" ["));
        display_line(heap, output, slice_of(message->code));
        VECTOR_PUSH(heap, output, ']');
    }
    VECTOR_PUSH(heap, output, '\n');
    if (message->excerpt[0])
        buffer_format(heap, output, "  %s\n", message->excerpt);
    if (message->excerpt[0] && message->column)
        buffer_format(heap, output, "  %*s%s^%s\n", (int)message->caret, "", strong, plain);
}

void report_print(const Report *report)
{
    if (report->messages.count == 0)
        return;
    Buffer text = {0};
    bool colour = display_has_colour(stderr);
    VECTOR_EACH (const Message, message, &report->messages)
        message_append(report->heap, &text, message, colour);
    fflush(stdout);
    fwrite(text.items, 1, text.count, stderr);
    VECTOR_FREE(report->heap, &text);
}

void report_show(void *unused, const ModvmDiagnostic *diagnostic)
{
    (void)unused;
    Report single = {.heap = memory_new_heap()};
    report_add(&single, diagnostic);
    report_print(&single);
    heap_destroy(single.heap);
}

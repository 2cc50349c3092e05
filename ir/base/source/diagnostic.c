#include "ir/base/source/diagnostic.h"

enum {
    LONGEST_COMPARED_NAME = 96
};

Slice diagnose_span_list(Diagnostics *diagnostics, Severity severity, const char *code, Span span,
                         const char *format, va_list arguments)
{
    Buffer buffer = {0};
    buffer_format_list(diagnostics->heap, &buffer, format, arguments);
    Slice message = buffer_finish(diagnostics->heap, &buffer);
    VECTOR_PUSH(diagnostics->heap, &diagnostics->list,
                (Diagnostic){severity, code, span.start, message, false, span.end});
    diagnostics->counts[severity]++;
    return message;
}

Slice diagnose_span(Diagnostics *diagnostics, Severity severity, const char *code, Span span,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Slice message = diagnose_span_list(diagnostics, severity, code, span, format, arguments);
    va_end(arguments);
    return message;
}

Slice diagnose(Diagnostics *diagnostics, Severity severity, const char *code, Position position,
               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Slice message =
        diagnose_span_list(diagnostics, severity, code, (Span){position, NO_POSITION}, format, arguments);
    va_end(arguments);
    return message;
}

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return ascii_lower(a) == ascii_lower(b);
}

/* Edit distance in which swapping two neighbours is one edit. Gives up once it must exceed `limit`. */
static uint32_t edit_distance(Slice a, Slice b, uint32_t limit)
{
    uint32_t rows[3][LONGEST_COMPARED_NAME + 1] = {{0}};
    for (uint32_t j = 0; j <= b.length; j++)
        rows[0][j] = j;
    for (uint32_t i = 1; i <= a.length; i++) {
        uint32_t *row = rows[i % 3];
        const uint32_t *above = rows[(i - 1) % 3];
        uint32_t best = row[0] = i;
        for (uint32_t j = 1; j <= b.length; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + !same_letter(a.bytes[i - 1], b.bytes[j - 1]));
            if (i > 1 && j > 1 && same_letter(a.bytes[i - 1], b.bytes[j - 2]) &&
                same_letter(a.bytes[i - 2], b.bytes[j - 1]))
                row[j] = least(row[j], rows[(i - 2) % 3][j - 2] + 1);
            best = least(best, row[j]);
        }
        if (best > limit)
            return best;
    }
    return rows[a.length % 3][b.length];
}

/* A bit for each letter, in either case. One edit changes two at most. */
static uint32_t letters_in(Slice name)
{
    uint32_t letters = 0;
    for (size_t i = 0; i < name.length; i++)
        letters |= 1U << (name.bytes[i] & 31);
    return letters;
}

void suggestion_offer(Suggestion *suggestion, Slice candidate)
{
    Slice typed = suggestion->typed;
    if (typed.length > LONGEST_COMPARED_NAME || candidate.length > LONGEST_COMPARED_NAME ||
        slice_equal(typed, candidate))
        return;
    uint32_t limit = least((uint32_t)typed.length / 3, 3);
    if (typed.length > candidate.length + limit || candidate.length > typed.length + limit)
        return;
    if ((uint32_t)__builtin_popcount(letters_in(typed) ^ letters_in(candidate)) > 2 * limit)
        return;
    uint32_t distance = edit_distance(typed, candidate, limit);
    if (distance <= limit && (!suggestion->nearest.bytes || distance < suggestion->distance)) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(Heap *heap, const Suggestion *suggestion)
{
    if (!suggestion->nearest.bytes)
        return "";
    return slice_format(heap, "; did you mean '%.*s'?", SLICE_FORMAT(suggestion->nearest)).bytes;
}

/* Source texts and positions in them.
 *
 * Each source takes a stretch of one 32-bit space, so a position is one number: its source's `base`
 * plus a byte offset. Lines and columns are worked out only when a message needs them. */
#ifndef MODVM_IR_BASE_SOURCE_SOURCE_H
#define MODVM_IR_BASE_SOURCE_SOURCE_H

#include "ir/base/slice.h"

typedef uint32_t Position;
#define NO_POSITION ((Position)0)

/* From `start` up to just before `end`. */
typedef struct Span {
    Position start, end;
} Span;

typedef struct Source {
    const char *path;
    const char *part;     /* in a binary file, what this is: "location 'start'"; else NULL */
    const char *encoding; /* of text that is kept as bytes; NULL for UTF-8 */
    Slice text;           /* followed by a NUL; a binary file has none, and a stored module seldom */
    uint32_t length;
    Position base;
    Indexes line_starts; /* with none, offset n is command n + 1 of `length` */
} Source;

typedef VECTOR(Source *) Sources;

/* Both copy what they are given, into `heap`. */
Source *sources_add(Heap *heap, Sources *sources, const char *path, const char *part, Slice text);
Source *sources_add_binary(Heap *heap, Sources *sources, const char *path, const char *part,
                           uint32_t command_count);

/* Gives a source its text, which is of its length and must outlast it. */
void source_borrow_text(Heap *heap, Source *source, Slice text);

/* `at` points into the source's own text, or just past it. */
static inline Position source_position(const Source *source, const char *at)
{
    return source->base + (uint32_t)(at - source->text.bytes);
}

static inline Span source_span(const Source *source, Slice text)
{
    return (Span){source_position(source, text.bytes), source_position(source, text.bytes + text.length)};
}

typedef struct Location {
    const Source *source; /* NULL where the position is in none */
    uint32_t line;        /* from 1; 0 for a binary source with no commands */
    Slice line_text;      /* without its line end */
    uint32_t offset;      /* of the position in `line_text` */
} Location;

Location sources_locate(const Sources *sources, Position position);

#endif

/* Borrowed runs of bytes and of 16-bit units, and a buffer to build bytes in. */
#ifndef MODVM_IR_BASE_SLICE_H
#define MODVM_IR_BASE_SLICE_H

#include "ir/base/vector.h"

#include <stdarg.h>
#include <string.h>

typedef struct Slice {
    const char *bytes;
    size_t length;
} Slice;

typedef struct Units {
    const uint16_t *units;
    size_t length;
} Units;

typedef VECTOR(Slice) Slices;
typedef VECTOR(char) Buffer;
typedef VECTOR(uint16_t) UnitBuffer;

#define SLICE(literal) ((Slice){"" literal, sizeof(literal) - 1})
/* The same in the initialiser of a static object. */
#define STATIC_SLICE(literal) \
    { \
        "" literal, sizeof(literal) - 1 \
    }
/* For "%.*s". Script text in a message is cut short, so that a huge token stays readable. */
#define SLICE_FORMAT(slice) (int)slice_cut(slice, 200).length, (slice).bytes ? (slice).bytes : ""

static inline Slice slice_of(const char *text)
{
    return (Slice){text, strlen(text)};
}

static inline Slice slice_between(const char *start, const char *end)
{
    return (Slice){start, (size_t)(end - start)};
}

/* What follows the first `count` bytes. */
static inline Slice slice_after(Slice slice, size_t count)
{
    return count ? (Slice){slice.bytes + count, slice.length - count} : slice;
}

static inline bool slice_equal(Slice a, Slice b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static inline bool slice_starts_with(Slice slice, Slice prefix)
{
    return slice.length >= prefix.length && slice_equal((Slice){slice.bytes, prefix.length}, prefix);
}

static inline bool slice_ends_with(Slice slice, Slice suffix)
{
    return slice.length >= suffix.length &&
           slice_equal(slice_after(slice, slice.length - suffix.length), suffix);
}

static inline char ascii_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter);
}

static inline bool ascii_is_digit(int letter)
{
    return letter >= '0' && letter <= '9';
}

/* "Caseless" means the case of ASCII letters alone. */
bool slice_equal_caseless(Slice a, Slice b);
bool slice_ends_with_caseless(Slice slice, Slice suffix);
/* Where `needle` first starts, or NULL. */
const char *slice_find(Slice slice, Slice needle);
/* Takes what lies before the next `separator`, or all if there is none, and then drops that. */
Slice slice_take_until(Slice *rest, char separator);
/* Without ASCII blanks and line ends at either side. */
Slice slice_trim(Slice slice);
/* At most `limit` bytes, and no part of a UTF-8 character. */
Slice slice_cut(Slice slice, size_t limit);
/* The whole slice as an optional sign and decimal digits; false if it is not, or is out of range. */
bool slice_to_integer(Slice slice, int64_t lowest, int64_t highest, int64_t *value);

/* These three end their result with a NUL that the length does not count. */
Slice slice_copy(Heap *heap, Slice slice);
Slice slice_format(Heap *heap, const char *format, ...) PRINTF_LIKE(2, 3);
Slice buffer_finish(Heap *heap, Buffer *buffer);

static inline Slice buffer_slice(const Buffer *buffer)
{
    return (Slice){buffer->items, buffer->count};
}

void buffer_append(Heap *heap, Buffer *buffer, Slice slice);
void buffer_format(Heap *heap, Buffer *buffer, const char *format, ...) PRINTF_LIKE(3, 4);
void buffer_format_list(Heap *heap, Buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(3, 0);

#endif

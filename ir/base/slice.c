#include "ir/base/slice.h"

#include <stdio.h>

bool slice_equal_caseless(Slice a, Slice b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (ascii_lower(a.bytes[i]) != ascii_lower(b.bytes[i]))
            return false;
    return true;
}

bool slice_ends_with_caseless(Slice slice, Slice suffix)
{
    return slice.length >= suffix.length &&
           slice_equal_caseless(slice_after(slice, slice.length - suffix.length), suffix);
}

const char *slice_find(Slice slice, Slice needle)
{
    if (needle.length == 0)
        return slice.bytes;
    while (slice.length >= needle.length) {
        const char *start = memchr(slice.bytes, needle.bytes[0], slice.length - needle.length + 1);
        if (!start || memcmp(start, needle.bytes, needle.length) == 0)
            return start;
        slice = slice_after(slice, (size_t)(start - slice.bytes) + 1);
    }
    return NULL;
}

Slice slice_take_until(Slice *rest, char separator)
{
    const char *end = slice_find(*rest, (Slice){&separator, 1});
    Slice taken = end ? slice_between(rest->bytes, end) : *rest;
    *rest = slice_after(*rest, taken.length + (end != NULL));
    return taken;
}

static bool is_blank(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

Slice slice_trim(Slice slice)
{
    while (slice.length && is_blank(slice.bytes[0]))
        slice = slice_after(slice, 1);
    while (slice.length && is_blank(slice.bytes[slice.length - 1]))
        slice.length--;
    return slice;
}

Slice slice_cut(Slice slice, size_t limit)
{
    if (slice.length <= limit)
        return slice;
    slice.length = limit;
    for (int step = 0; step < 3 && slice.length && (slice.bytes[slice.length] & 0xC0) == 0x80; step++)
        slice.length--;
    return slice;
}

bool slice_to_integer(Slice slice, int64_t lowest, int64_t highest, int64_t *value)
{
    bool negative = slice.length && slice.bytes[0] == '-';
    if (negative || (slice.length && slice.bytes[0] == '+'))
        slice = slice_after(slice, 1);
    int64_t total = 0;
    for (size_t i = 0; i < slice.length; i++) {
        int digit = slice.bytes[i] - '0';
        if (!ascii_is_digit(slice.bytes[i]) || __builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, negative ? -digit : digit, &total))
            return false;
    }
    if (slice.length == 0 || total < lowest || total > highest)
        return false;
    *value = total;
    return true;
}

Slice slice_copy(Heap *heap, Slice slice)
{
    char *copy = heap_allocate(heap, slice.length + 1);
    if (slice.length)
        memcpy(copy, slice.bytes, slice.length);
    copy[slice.length] = '\0';
    return (Slice){copy, slice.length};
}

Slice slice_format(Heap *heap, const char *format, ...)
{
    Buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(heap, &buffer, format, arguments);
    va_end(arguments);
    return buffer_finish(heap, &buffer);
}

Slice buffer_finish(Heap *heap, Buffer *buffer)
{
    VECTOR_RESERVE(heap, buffer, (size_t)buffer->count + 1);
    buffer->items[buffer->count] = '\0';
    return buffer_slice(buffer);
}

void buffer_append(Heap *heap, Buffer *buffer, Slice slice)
{
    if (slice.length == 0)
        return;
    VECTOR_RESERVE(heap, buffer, buffer->count + slice.length);
    memcpy(buffer->items + buffer->count, slice.bytes, slice.length);
    buffer->count += (uint32_t)slice.length;
}

void buffer_format(Heap *heap, Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(heap, buffer, format, arguments);
    va_end(arguments);
}

void buffer_format_list(Heap *heap, Buffer *buffer, const char *format, va_list arguments)
{
    char small[128];
    va_list trial;
    va_copy(trial, arguments);
    int length = vsnprintf(small, sizeof small, format, trial);
    va_end(trial);
    if (length < 0)
        heap_exhaust(heap);
    if ((size_t)length < sizeof small) {
        buffer_append(heap, buffer, (Slice){small, (size_t)length});
        return;
    }
    VECTOR_RESERVE(heap, buffer, buffer->count + (size_t)length + 1);
    buffer->count +=
        (uint32_t)vsnprintf(buffer->items + buffer->count, (size_t)length + 1, format, arguments);
}

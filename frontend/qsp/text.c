#include "frontend/qsp/text.h"

#include "ir/base/text/text.h"

#include <utf8proc.h>

enum {
    SHARP_S = 0xDF,
    LONGEST_EXCERPT = 40
};

const bool qsp_delimiters[128] = {
    [' '] = true, ['\t'] = true, ['\r'] = true, ['\n'] = true, ['&'] = true, ['\''] = true,
    ['"'] = true, ['('] = true,  [')'] = true,  ['['] = true,  [']'] = true, ['='] = true,
    ['!'] = true, ['<'] = true,  ['>'] = true,  ['+'] = true,  ['-'] = true, ['/'] = true,
    ['*'] = true, [':'] = true,  [','] = true,  ['{'] = true,  ['}'] = true,
};

uint16_t qsp_upper_slowly(uint16_t unit)
{
    return unit == SHARP_S ? unit : (uint16_t)utf8proc_toupper(unit);
}

uint16_t qsp_lower_slowly(uint16_t unit)
{
    return (uint16_t)utf8proc_tolower(unit);
}

Units qsp_trim(Units text)
{
    text = qsp_skip_blanks(text);
    while (text.length && qsp_is_blank(text.units[text.length - 1]))
        text.length--;
    return text;
}

static bool is_space_or_tab(uint16_t unit)
{
    return unit == ' ' || unit == '\t';
}

Units qsp_trim_for(Units text, bool legacy)
{
    if (!legacy)
        return qsp_trim(text);
    while (text.length && is_space_or_tab(text.units[0]))
        text = qsp_after(text, 1);
    while (text.length && is_space_or_tab(text.units[text.length - 1]))
        text.length--;
    return text;
}

size_t qsp_name_length(Units text)
{
    size_t length = 0;
    while (length < text.length && !qsp_is_delimiter(text.units[length]))
        length++;
    return length;
}

void qsp_append(Heap *heap, UnitBuffer *buffer, Units text)
{
    if (!text.length)
        return;
    VECTOR_RESERVE(heap, buffer, buffer->count + text.length);
    memcpy(buffer->items + buffer->count, text.units, text.length * sizeof(uint16_t));
    buffer->count += (uint32_t)text.length;
}

void qsp_append_quoted(Heap *heap, UnitBuffer *buffer, Units text)
{
    VECTOR_PUSH(heap, buffer, '\'');
    for (size_t i = 0; i < text.length; i++) {
        if (text.units[i] == '\'')
            VECTOR_PUSH(heap, buffer, '\'');
        VECTOR_PUSH(heap, buffer, text.units[i]);
    }
    VECTOR_PUSH(heap, buffer, '\'');
}

Units qsp_fold(Heap *heap, Units text)
{
    uint16_t *units = HEAP_ARRAY(heap, uint16_t, text.length + 1);
    for (size_t i = 0; i < text.length; i++)
        units[i] = qsp_upper(text.units[i]);
    return (Units){units, text.length};
}

void qsp_free_folded(Heap *heap, Units folded)
{
    heap_free(heap, (void *)folded.units, (folded.length + 1) * sizeof *folded.units);
}

Units qsp_from_utf8(Heap *heap, Slice text)
{
    uint16_t *units = heap_allocate(heap, heap_array_size(heap, text.length + 1, sizeof(uint16_t)));
    return (Units){units, text_to_units(text, units)};
}

Slice qsp_to_utf8(Heap *heap, Units text)
{
    Buffer buffer = {0};
    text_append_units(heap, &buffer, text);
    return buffer_finish(heap, &buffer);
}

const char *qsp_excerpt(Heap *heap, Units text)
{
    size_t length = 0;
    while (length < text.length && length < LONGEST_EXCERPT && text.units[length] != '\r')
        length++;
    Buffer buffer = {0};
    text_append_units(heap, &buffer, (Units){text.units, length});
    if (length < text.length)
        buffer_append(heap, &buffer, SLICE("..."));
    return buffer_finish(heap, &buffer).bytes;
}

int32_t qsp_take_digits(Units *text, bool legacy)
{
    uint32_t number = 0;
    for (; text->length && ascii_is_digit(text->units[0]); *text = qsp_after(*text, 1))
        number = number * 10 + (text->units[0] - '0');
    return !legacy && number > INT32_MAX ? INT32_MAX : (int32_t)number;
}

bool qsp_text_to_number(Units text, bool legacy, int32_t *number)
{
    text = qsp_trim_for(text, legacy);
    bool negative = text.length && text.units[0] == '-';
    bool has_sign = negative || (text.length && text.units[0] == '+');
    text = qsp_after(text, has_sign);
    bool lone_sign = has_sign && !text.length;
    uint32_t magnitude = (uint32_t)qsp_take_digits(&text, legacy);
    bool valid = !text.length && (legacy || !lone_sign);
    *number = valid ? (int32_t)(negative ? 0 - magnitude : magnitude) : 0;
    return valid;
}

QspType qsp_take_prefix(Units *name, bool legacy)
{
    uint16_t first = name->length ? name->units[0] : 0;
    if (first != '$' && (legacy || (first != '#' && first != '%')))
        return QSP_NUMBER;
    *name = qsp_after(*name, 1);
    if (first == '#')
        return QSP_NUMBER;
    return first == '$' ? QSP_TEXT : QSP_TUPLE;
}

bool qsp_is_variable_name(Units name)
{
    return name.length && !ascii_is_digit(name.units[0]) && qsp_name_length(name) == name.length;
}

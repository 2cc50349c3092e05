#include "ir/base/text/display.h"

#include <utf8proc.h>

/* Returns the size of the first character, which is -1 for a byte that is not UTF-8. */
static size_t first_character(Slice text, int32_t *character)
{
    utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)text.bytes, (utf8proc_ssize_t)text.length, character);
    return size > 0 ? (size_t)size : 1;
}

static bool reorders_text(int32_t character)
{
    return (character >= 0x202A && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

static size_t append_character(Heap *heap, Buffer *output, Slice text)
{
    int32_t character;
    size_t size = first_character(text, &character);
    if (character == '\n')
        buffer_append(heap, output, SLICE("\\n"));
    else if (character == '\t')
        buffer_append(heap, output, SLICE("\\t"));
    else if (character < ' ' || character == 0x7F)
        buffer_format(heap, output, "\\x%02X", (unsigned char)text.bytes[0]);
    else if ((character >= 0x80 && character <= 0x9F) || reorders_text(character))
        buffer_format(heap, output, "\\u%04X", (unsigned)character);
    else
        buffer_append(heap, output, (Slice){text.bytes, size});
    return size;
}

static void append_text(Heap *heap, Buffer *output, Slice text, bool keep_lines)
{
    while (text.length) {
        char byte = text.bytes[0];
        size_t size = 1;
        if ((byte >= ' ' && byte <= '~') || (keep_lines && (byte == '\n' || byte == '\t')))
            VECTOR_PUSH(heap, output, byte);
        else if (!keep_lines || !slice_starts_with(text, SLICE("\r\n")))
            size = append_character(heap, output, text);
        text = slice_after(text, size);
    }
}

void display_line(Heap *heap, Buffer *output, Slice text)
{
    append_text(heap, output, text, false);
}

void display_lines(Heap *heap, Buffer *output, Slice text)
{
    append_text(heap, output, text, true);
}

uint32_t display_width(Slice text)
{
    uint32_t width = 0;
    while (text.length) {
        int32_t character;
        text = slice_after(text, first_character(text, &character));
        width += character < 0x80 ? 1 : (uint32_t)utf8proc_charwidth(character);
    }
    return width;
}

size_t display_offset(Slice text, size_t count)
{
    size_t offset = 0;
    int32_t character;
    for (; count && offset < text.length; count--)
        offset += first_character(slice_after(text, offset), &character);
    return offset;
}

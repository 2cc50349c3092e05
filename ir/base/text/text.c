#include "ir/base/text/text.h"

#include <iconv.h>
#include <stdio.h>
#include <utf8proc.h>

enum {
    /* No encoding that we read or write takes more than four bytes for one of another's. */
    GREATEST_GROWTH = 4,
    REPLACEMENT_CHARACTER = 0xFFFD
};

static bool is_open(iconv_t converter)
{
    return (intptr_t)converter != -1;
}

typedef char EncodingName[16];

/* What Windows means by a name. Its Shift_JIS is CP932, where iconv's would make a backslash a yen sign. */
static const char *iconv_name(const char *encoding, EncodingName room)
{
    static const char *const meanings[][2] = {{"shiftjis", "CP932"}, {"sjis", "CP932"},
                                              {"mskanji", "CP932"},  {"65001", "UTF-8"},
                                              {"20866", "KOI8-R"},   {"cp65001", "UTF-8"}};
    if (!encoding)
        return "UTF-8";
    EncodingName plain = "";
    size_t length = 0;
    for (const char *at = encoding; *at && length < sizeof plain - 1; at++)
        if (!strchr("-_ ", *at))
            plain[length++] = ascii_lower(*at);
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (strcmp(plain, meanings[i][0]) == 0)
            return meanings[i][1];
    static const char *const prefixes[] = {"", "cp", "win", "windows"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        int64_t page;
        Slice name = {plain, length};
        if (slice_starts_with(name, slice_of(prefixes[i])) &&
            slice_to_integer(slice_after(name, strlen(prefixes[i])), 437, 1258, &page)) {
            snprintf(room, sizeof(EncodingName), "CP%d", (int)page);
            return room;
        }
    }
    return encoding;
}

static iconv_t open_converter(const char *from, const char *to)
{
    EncodingName source;
    EncodingName target;
    return iconv_open(iconv_name(to, target), iconv_name(from, source));
}

bool text_knows_encoding(const char *encoding)
{
    /* A slash would bring in iconv's lossy //IGNORE and //TRANSLIT, and no name means the locale's. */
    if (!encoding[0] || strchr(encoding, '/'))
        return false;
    iconv_t converter = open_converter(encoding, NULL);
    return is_open(converter) && iconv_close(converter) == 0;
}

size_t text_convert(Heap *heap, Buffer *output, Slice input, const char *from, const char *to)
{
    if (input.length == 0)
        return 0;
    /* Before the converter is opened, since running out of memory would leak it. */
    size_t room = heap_array_size(heap, input.length + 2, GREATEST_GROWTH);
    VECTOR_RESERVE(heap, output, output->count + room);
    iconv_t converter = open_converter(from, to);
    if (!is_open(converter))
        return 0;
    char *source = (char *)input.bytes;
    char *target = output->items + output->count;
    size_t left = input.length;
    iconv(converter, &source, &left, &target, &room);
    iconv(converter, NULL, NULL, &target, &room);
    iconv_close(converter);
    output->count = (uint32_t)(target - output->items);
    return input.length - left;
}

const char *text_take_mark(Slice *bytes)
{
    static const struct {
        const char *mark, *encoding;
    } marks[] = {{"\xEF\xBB\xBF", "UTF-8"}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (slice_starts_with(*bytes, slice_of(marks[i].mark))) {
            *bytes = slice_after(*bytes, strlen(marks[i].mark));
            return marks[i].encoding;
        }
    }
    return NULL;
}

Slice text_of_file(Heap *heap, Slice bytes, const char *encoding)
{
    const char *marked = text_take_mark(&bytes);
    Buffer decoded = {0};
    encoding = marked ? marked : encoding;
    if (encoding && text_convert(heap, &decoded, bytes, encoding, NULL) == bytes.length)
        bytes = buffer_finish(heap, &decoded);
    bytes.length -= slice_ends_with(bytes, SLICE("\x1A"));
    return bytes;
}

static utf8proc_ssize_t next_character(Slice utf8, utf8proc_int32_t *character)
{
    return utf8proc_iterate((const utf8proc_uint8_t *)utf8.bytes, (utf8proc_ssize_t)utf8.length, character);
}

static size_t valid_length(Slice utf8)
{
    size_t length = 0;
    utf8proc_int32_t character;
    utf8proc_ssize_t size;
    while (length < utf8.length && (size = next_character(slice_after(utf8, length), &character)) > 0)
        length += (size_t)size;
    return length;
}

bool text_is_misread_utf8(Heap *heap, Slice bytes, const char *encoding)
{
    Buffer decoded = {0};
    size_t ascii = 0;
    while (ascii < bytes.length && !(bytes.bytes[ascii] & 0x80))
        ascii++;
    bytes = slice_after(bytes, ascii);
    if (!bytes.length || valid_length(bytes) < bytes.length)
        return false;
    bytes = slice_cut(bytes, 16);
    text_convert(heap, &decoded, bytes, encoding, NULL);
    bool differs = !slice_equal(buffer_finish(heap, &decoded), bytes);
    VECTOR_FREE(heap, &decoded);
    return differs;
}

void text_show(Heap *heap, Buffer *output, Slice input, const char *encoding)
{
    while (input.length) {
        size_t good = encoding ? text_convert(heap, output, input, encoding, NULL) : valid_length(input);
        if (!encoding)
            buffer_append(heap, output, (Slice){input.bytes, good});
        if (good == input.length)
            return;
        buffer_format(heap, output, "\\x%02X", (unsigned char)input.bytes[good]);
        input = slice_after(input, good + 1);
    }
}

size_t text_character_count(Slice utf8)
{
    size_t count = 0;
    for (size_t i = 0; i < utf8.length; i++)
        count += (utf8.bytes[i] & 0xC0) != 0x80;
    return count;
}

size_t text_to_units(Slice utf8, uint16_t *units)
{
    size_t count = 0;
    while (utf8.length) {
        utf8proc_int32_t character = (unsigned char)utf8.bytes[0];
        utf8proc_ssize_t size = character < 0x80 ? 1 : next_character(utf8, &character);
        if (size <= 0) {
            character = REPLACEMENT_CHARACTER;
            size = 1;
        }
        if (character > 0xFFFF) {
            units[count++] = (uint16_t)(0xD800 + ((character - 0x10000) >> 10));
            character = 0xDC00 + (character & 0x3FF);
        }
        units[count++] = (uint16_t)character;
        utf8 = slice_after(utf8, (size_t)size);
    }
    return count;
}

void text_append_units(Heap *heap, Buffer *output, Units units)
{
    VECTOR_RESERVE(heap, output, output->count + heap_array_size(heap, units.length, 3));
    for (size_t i = 0; i < units.length; i++) {
        utf8proc_int32_t character = units.units[i];
        if (character < 0x80) {
            output->items[output->count++] = (char)character;
            continue;
        }
        if ((character & 0xFC00) == 0xD800 && i + 1 < units.length && (units.units[i + 1] & 0xFC00) == 0xDC00)
            character = 0x10000 + ((character & 0x3FF) << 10) + (units.units[++i] & 0x3FF);
        else if ((character & 0xF800) == 0xD800)
            character = REPLACEMENT_CHARACTER;
        output->count +=
            (uint32_t)utf8proc_encode_char(character, (utf8proc_uint8_t *)output->items + output->count);
    }
}

size_t text_take_lower(Slice utf8, int32_t *character)
{
    *character = (unsigned char)ascii_lower(utf8.bytes[0]);
    if (*character < 0x80)
        return 1;
    utf8proc_ssize_t size = next_character(utf8, character);
    *character = size > 0 ? utf8proc_tolower(*character) : -(unsigned char)utf8.bytes[0];
    return size > 0 ? (size_t)size : 1;
}

void text_append_lower(Heap *heap, Buffer *output, Slice utf8)
{
    VECTOR_RESERVE(heap, output, output->count + heap_array_size(heap, utf8.length, 2));
    for (int32_t character; utf8.length;) {
        utf8proc_uint8_t *end = (utf8proc_uint8_t *)output->items + output->count;
        *end = (utf8proc_uint8_t)ascii_lower(utf8.bytes[0]);
        character = -1;
        utf8 = slice_after(utf8, *end < 0x80 ? 1 : text_take_lower(utf8, &character));
        output->count += character < 0 ? 1 : (uint32_t)utf8proc_encode_char(character, end);
    }
}

size_t text_odd_blank(Slice utf8)
{
    utf8proc_int32_t character;
    utf8proc_ssize_t size = utf8.length && utf8.bytes[0] & 0x80 ? next_character(utf8, &character) : 0;
    return size > 0 && text_is_odd_blank(character) ? (size_t)size : 0;
}

size_t text_odd_blank_in_bytes(Slice bytes)
{
    /* Windows' no-break space, and GBK's wide one. */
    if (slice_starts_with(bytes, SLICE("\xA0")))
        return 1;
    return slice_starts_with(bytes, SLICE("\xA1\xA1")) ? 2 : text_odd_blank(bytes);
}

Slice text_trim(Slice utf8)
{
    if (utf8.length && (signed char)utf8.bytes[0] > ' ' && (signed char)utf8.bytes[utf8.length - 1] > ' ')
        return utf8;
    for (size_t before = SIZE_MAX; utf8.length < before;) {
        before = utf8.length;
        utf8 = slice_trim(slice_after(utf8, text_odd_blank(utf8)));
        for (size_t size = 2; size <= 3 && size <= utf8.length; size++)
            if (text_odd_blank(slice_after(utf8, utf8.length - size)) == size)
                utf8.length -= size;
    }
    return utf8;
}

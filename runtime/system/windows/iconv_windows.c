/* A converter is the numbers of its two encodings, so it needs no memory. */
#include "runtime/system/windows/iconv.h"

#include "ir/base/slice.h"
#include "runtime/system/windows/code_pages.h"

#include <utf8proc.h>

enum {
    UTF_8,
    UTF_16LE,
    UTF_16BE,
    FIRST_CODE_PAGE,
    LONGEST_CHARACTER = 4
};

static bool is_among(const char *name, const char *names)
{
    for (const char *space; (space = strchr(names, ' ')); names = space + 1)
        if (slice_equal_caseless(slice_of(name), slice_between(names, space)))
            return true;
    return false;
}

static int find_encoding(const char *name)
{
    static const char *const unicode[] = {"UTF-8 UTF8 ", "UTF-16LE UTF16LE ", "UTF-16BE UTF16BE "};
    for (int i = 0;; i++) {
        const char *names = i < FIRST_CODE_PAGE ? unicode[i] : code_pages[i - FIRST_CODE_PAGE].names;
        if (!names)
            return -1;
        if (is_among(name, names))
            return i;
    }
}

iconv_t iconv_open(const char *to, const char *from)
{
    int target = find_encoding(to);
    int source = find_encoding(from);
    return target < 0 || source < 0 ? -1 : target << 8 | source;
}

int iconv_close(iconv_t converter)
{
    (void)converter;
    return 0;
}

static int32_t look_up(CodeTable *table, int32_t code)
{
    const uint16_t *row = code < NO_CODE ? (*table)[code >> 8] : NULL;
    return row ? row[code & 0xFF] : NO_CODE;
}

static int32_t read_unit(int encoding, const uint8_t *bytes)
{
    return bytes[encoding == UTF_16LE] << 8 | bytes[encoding == UTF_16BE];
}

static size_t decode_utf16(int encoding, const uint8_t *bytes, size_t left, int32_t *character)
{
    if (left < 2)
        return 0;
    *character = read_unit(encoding, bytes);
    if ((*character & 0xF800) != 0xD800)
        return 2;
    if (*character >= 0xDC00 || left < 4 || (read_unit(encoding, bytes + 2) & 0xFC00) != 0xDC00)
        return 0;
    *character = 0x10000 + ((*character & 0x3FF) << 10) + (read_unit(encoding, bytes + 2) & 0x3FF);
    return 4;
}

/* Returns the size of the first character, or 0 if there is none. */
static size_t decode(int encoding, const uint8_t *bytes, size_t left, int32_t *character)
{
    if (encoding == UTF_8) {
        utf8proc_ssize_t size = utf8proc_iterate(bytes, (utf8proc_ssize_t)left, character);
        return size > 0 ? (size_t)size : 0;
    }
    if (encoding < FIRST_CODE_PAGE)
        return decode_utf16(encoding, bytes, left, character);
    CodeTable *table = code_pages[encoding - FIRST_CODE_PAGE].to_unicode;
    if ((*character = look_up(table, bytes[0])) != NO_CODE)
        return 1;
    return left > 1 && (*character = look_up(table, bytes[0] << 8 | bytes[1])) != NO_CODE ? 2 : 0;
}

static size_t write_unit(int encoding, int32_t unit, uint8_t *bytes)
{
    bytes[encoding == UTF_16LE] = (uint8_t)(unit >> 8);
    bytes[encoding == UTF_16BE] = (uint8_t)unit;
    return 2;
}

/* Returns the size, or 0 if the encoding lacks the character. */
static size_t encode(int encoding, int32_t character, uint8_t bytes[LONGEST_CHARACTER])
{
    if (encoding == UTF_8)
        return (size_t)utf8proc_encode_char(character, bytes);
    if (encoding < FIRST_CODE_PAGE && character > 0xFFFF)
        return write_unit(encoding, 0xD800 + ((character - 0x10000) >> 10), bytes) +
               write_unit(encoding, 0xDC00 + (character & 0x3FF), bytes + 2);
    if (encoding < FIRST_CODE_PAGE)
        return write_unit(encoding, character, bytes);
    int32_t code = look_up(code_pages[encoding - FIRST_CODE_PAGE].from_unicode, character);
    if (code >= CODE_ROW)
        return code == NO_CODE ? 0 : write_unit(UTF_16BE, code, bytes);
    bytes[0] = (uint8_t)code;
    return 1;
}

size_t iconv(iconv_t converter, char **source, size_t *left, char **target, size_t *room)
{
    while (source && *left) {
        int32_t character = 0;
        uint8_t bytes[LONGEST_CHARACTER];
        size_t taken = decode((int)(converter & 0xFF), (const uint8_t *)*source, *left, &character);
        size_t given = taken ? encode((int)(converter >> 8), character, bytes) : 0;
        if (given == 0 || given > *room)
            return (size_t)-1;
        memcpy(*target, bytes, given);
        *source += taken;
        *left -= taken;
        *target += given;
        *room -= given;
    }
    return 0;
}

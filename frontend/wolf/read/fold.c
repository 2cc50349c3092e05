#include "frontend/wolf/read/fold.h"

#include <utf8proc.h>

enum {
    LONGEST_EXPANSION = 18,
    REPLACEMENT_CHARACTER = 0xFFFD
};

static size_t next_character(Slice text, size_t at, int32_t *character)
{
    utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)text.bytes + at, (utf8proc_ssize_t)(text.length - at), character);
    if (size > 0)
        return (size_t)size;
    *character = REPLACEMENT_CHARACTER;
    return 1;
}

static bool is_voicing_mark(int32_t character)
{
    return character == 0xFF9E || character == 0xFF9F || character == 0x3099 || character == 0x309A;
}

/* Most of a line is these, which fold to themselves. */
static bool is_plain(int32_t character)
{
    return (character >= 0x4E00 && character <= 0x9FFF) || (character >= 0x3041 && character <= 0x3096) ||
           (character >= 0x30A1 && character <= 0x30FC) || (character >= 0x25A0 && character <= 0x25FF);
}

static void put_byte(Heap *heap, WolfFolded *folded, char byte, size_t origin)
{
    if (byte == '\t')
        byte = ' ';
    if (byte == ' ' && folded->text.count && VECTOR_LAST(&folded->text) == ' ')
        return;
    VECTOR_PUSH(heap, &folded->text, byte);
    VECTOR_PUSH(heap, &folded->origins, (uint32_t)origin);
}

/* What a blog's typography makes of the editor's ASCII, where NFKC does not undo it; or 0. */
static char plain_form(int32_t character)
{
    switch (character) {
    case 0x301C:
        return '~';
    case 0x2010:
    case 0x2011:
    case 0x2013:
    case 0x2212:
        return '-';
    case 0x201C:
    case 0x201D:
    case 0x2033:
        return '"';
    case 0x2502:
        return '|';
    default:
        return 0;
    }
}

static void put_character(Heap *heap, WolfFolded *folded, int32_t character, size_t origin)
{
    /* These show nothing; the last two choose between a sign and its emoji. */
    if (character == 0xFEFF || character == 0x200B || character == 0xFE0E || character == 0xFE0F)
        return;
    uint8_t bytes[4];
    utf8proc_ssize_t size = utf8proc_encode_char(character, bytes);
    for (utf8proc_ssize_t i = 0; i < size; i++)
        put_byte(heap, folded, (char)bytes[i], origin);
}

/* `mark` is a voicing mark that follows the character, or 0. */
static void put_normalised(Heap *heap, WolfFolded *folded, int32_t character, int32_t mark, size_t origin)
{
    const utf8proc_option_t options = UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_STABLE;
    int32_t parts[LONGEST_EXPANSION + 1];
    utf8proc_ssize_t count = utf8proc_decompose_char(character, parts, LONGEST_EXPANSION, options, NULL);
    if (count < 1 || count > LONGEST_EXPANSION) {
        parts[0] = character;
        count = 1;
    }
    if (mark)
        parts[count++] = mark == 0xFF9E ? 0x3099 : mark == 0xFF9F ? 0x309A : mark;
    if (count > 1)
        count = utf8proc_normalize_utf32(parts, count, options);
    for (utf8proc_ssize_t i = 0; i < count; i++)
        put_character(heap, folded, parts[i], origin);
}

void wolf_fold(Heap *heap, WolfFolded *folded, Slice text)
{
    folded->original = text;
    folded->text.count = folded->origins.count = 0;
    for (size_t at = 0; at < text.length;) {
        size_t origin = at;
        if ((unsigned char)text.bytes[at] < 0x80) {
            put_byte(heap, folded, text.bytes[at++], origin);
            continue;
        }
        int32_t character;
        int32_t mark = 0;
        at += next_character(text, at, &character);
        size_t mark_size = at < text.length ? next_character(text, at, &mark) : 0;
        if (is_voicing_mark(mark)) {
            put_normalised(heap, folded, character, mark, origin);
            at += mark_size;
        } else if (is_plain(character)) {
            put_character(heap, folded, character, origin);
        } else if (plain_form(character)) {
            put_byte(heap, folded, plain_form(character), origin);
        } else {
            put_normalised(heap, folded, character, 0, origin);
        }
    }
    put_byte(heap, folded, '\0', text.length);
    folded->text.count--;
}

Slice wolf_fold_name(Heap *heap, WolfFolded *folded, Slice name)
{
    wolf_fold(heap, folded, name);
    return slice_trim(buffer_slice(&folded->text));
}

/* Encodings, letter case and blanks. An encoding is a name that iconv knows, or a Windows code page's
 * number; NULL means UTF-8. */
#ifndef MODVM_IR_BASE_TEXT_TEXT_H
#define MODVM_IR_BASE_TEXT_TEXT_H

#include "ir/base/slice.h"

bool text_knows_encoding(const char *encoding);

/* Appends `input`, converted, to `output`. Returns how many input bytes converted: all of them, or the
 * offset of the first that does not. */
size_t text_convert(Heap *heap, Buffer *output, Slice input, const char *from, const char *to);

/* The encoding that a byte-order mark declares, or NULL. Takes the mark off `bytes`. */
const char *text_take_mark(Slice *bytes);
/* A file's text as UTF-8, by its mark or else by `encoding`, less a final 0x1A. If it does not decode, its
 * bytes stay as they are. */
Slice text_of_file(Heap *heap, Slice bytes, const char *encoding);

/* Whether the bytes are all valid UTF-8, and `encoding` would make other letters of them. */
bool text_is_misread_utf8(Heap *heap, Slice bytes, const char *encoding);

/* Appends `input` as UTF-8 for a person to read: a byte that does not decode is shown as \xNN. */
void text_show(Heap *heap, Buffer *output, Slice input, const char *encoding);

size_t text_character_count(Slice utf8);
/* UTF-8 to UTF-16. `units` needs room for utf8.length. Returns the count; bad bytes become U+FFFD. */
size_t text_to_units(Slice utf8, uint16_t *units);
/* UTF-16 to UTF-8; half a surrogate pair becomes U+FFFD. */
void text_append_units(Heap *heap, Buffer *output, Units units);

/* The first character in small letters, and its length in `utf8`. A bad byte gives minus its value. */
size_t text_take_lower(Slice utf8, int32_t *character);
void text_append_lower(Heap *heap, Buffer *output, Slice utf8);

/* The no-break, wide and zero-width spaces that web pages and East Asian keyboards leave in text. */
static inline bool text_is_odd_blank(int32_t character)
{
    return character == 0xA0 || (character >= 0x2000 && (character <= 0x200B || character == 0x202F ||
                                                         character == 0x3000 || character == 0xFEFF));
}

/* The length of the odd blank that starts the text, or 0. Undecoded bytes may hold a code page's too. */
size_t text_odd_blank(Slice utf8);
size_t text_odd_blank_in_bytes(Slice bytes);
/* As slice_trim(), and without odd blanks. */
Slice text_trim(Slice utf8);

#endif

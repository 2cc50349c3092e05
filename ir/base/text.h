/* Encodings. An encoding is a name that iconv knows; NULL means UTF-8. */
#ifndef MODVM_IR_BASE_TEXT_H
#define MODVM_IR_BASE_TEXT_H

#include "ir/base/slice.h"

bool text_knows_encoding(const char *encoding);

/* Appends `input`, converted, to `output`. Returns how many input bytes converted: all of them, or the
 * offset of the first that does not. */
size_t text_convert(Heap *heap, Buffer *output, Slice input, const char *from, const char *to);

/* The encoding that a byte-order mark declares, or NULL. Takes the mark off `bytes`. */
const char *text_take_mark(Slice *bytes);

/* Appends `input` as UTF-8 for a person to read: a byte that does not decode is shown as \xNN. */
void text_show(Heap *heap, Buffer *output, Slice input, const char *encoding);

/* UTF-8 to UTF-16. `units` needs room for utf8.length. Returns the count; bad bytes become U+FFFD. */
size_t text_to_units(Slice utf8, uint16_t *units);
/* UTF-16 to UTF-8; half a surrogate pair becomes U+FFFD. */
void text_append_units(Heap *heap, Buffer *output, Units units);

#endif

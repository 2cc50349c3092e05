/* Untrusted text, made safe to show. */
#ifndef MODVM_IR_BASE_TEXT_DISPLAY_H
#define MODVM_IR_BASE_TEXT_DISPLAY_H

#include "ir/base/slice.h"

/* Appends `text` on one line. Control characters and bytes that are not UTF-8 become escapes such as \x1B. */
void display_line(Heap *heap, Buffer *output, Slice text);
/* The same, but line ends and tabs stay, and CRLF becomes LF. */
void display_lines(Heap *heap, Buffer *output, Slice text);
/* The columns that UTF-8 text takes on a terminal. */
uint32_t display_width(Slice text);
/* The bytes that the first `count` characters take. */
size_t display_offset(Slice text, size_t count);

#endif

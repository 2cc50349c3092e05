/* The escapes that put a value into a string: \cself[10], \cdb[0:\v[1]:2]. */
#ifndef MODVM_FRONTEND_WOLF_READ_ESCAPE_H
#define MODVM_FRONTEND_WOLF_READ_ESCAPE_H

#include "frontend/wolf/command.h"

typedef struct WolfEscape {
    int32_t base;     /* the address of number 0 */
    int32_t database; /* or WOLF_NONE */
    bool is_named;    /* its first index is a name */
} WolfEscape;

/* Takes the start of one, up to its bracket. */
bool wolf_take_escape_start(Slice *text, WolfEscape *escape);
/* How much of an index is there before the next escape or its end. */
size_t wolf_plain_index_length(Slice text, bool is_name);
/* Takes a whole one. What only starts like one is plain text. */
bool wolf_skip_escape(Slice *text);

#endif

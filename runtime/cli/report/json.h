/* JSON that holds untrusted text. */
#ifndef MODVM_RUNTIME_CLI_REPORT_JSON_H
#define MODVM_RUNTIME_CLI_REPORT_JSON_H

#include "ir/base/slice.h"

#include <jansson.h>
#include <stdio.h>

/* Bytes that are not UTF-8, as a file's name may have, are shown as \xNN. */
json_t *json_text(Slice text);

static inline json_t *json_text_of(const char *text)
{
    return json_text(slice_of(text));
}

/* JSON lets DEL and the C1 controls stand, but a terminal would act on them, so this escapes them too. */
void json_append_escaped(Heap *heap, Buffer *output, Slice json);
/* Appends a value on one line, with no control character left raw, and releases it. */
void json_append(Heap *heap, Buffer *output, json_t *value);
/* The same to a stream, and then `after`. */
void json_print(FILE *stream, json_t *value, const char *after);

#endif

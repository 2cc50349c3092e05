#include "runtime/cli/json.h"

#include "ir/base/text.h"
#include "runtime/cli/memory.h"

#include <stdlib.h>

json_t *json_text(Slice text)
{
    json_t *value = json_stringn(text.length ? text.bytes : "", text.length);
    if (value)
        return value;
    Heap *heap = memory_new_heap();
    Buffer shown = {0};
    text_show(heap, &shown, text, NULL);
    value = json_stringn(shown.items, shown.count);
    heap_destroy(heap);
    return value;
}

void json_append(Heap *heap, Buffer *output, json_t *value)
{
    char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    if (!dump)
        memory_exhausted();
    /* JSON lets DEL and the C1 controls stand, but a terminal would act on them. */
    for (const unsigned char *at = (const unsigned char *)dump; *at; at++) {
        bool is_c1 = at[0] == 0xC2 && at[1] <= 0x9F;
        at += is_c1;
        if (is_c1 || *at == 0x7F)
            buffer_format(heap, output, "\\u%04X", *at);
        else
            VECTOR_PUSH(heap, output, (char)*at);
    }
    free(dump);
    json_decref(value);
}

void json_print(FILE *stream, json_t *value, const char *after)
{
    Heap *heap = memory_new_heap();
    Buffer text = {0};
    json_append(heap, &text, value);
    fwrite(text.items, 1, text.count, stream);
    fputs(after, stream);
    heap_destroy(heap);
}

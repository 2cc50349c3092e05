#include "runtime/cli/report/json.h"

#include "ir/base/text/text.h"
#include "runtime/cli/process/process.h"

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

void json_append_escaped(Heap *heap, Buffer *output, Slice json)
{
    const unsigned char *bytes = (const unsigned char *)json.bytes;
    for (size_t i = 0; i < json.length; i++) {
        bool is_c1 = bytes[i] == 0xC2 && i + 1 < json.length && bytes[i + 1] <= 0x9F;
        i += is_c1;
        if (is_c1 || bytes[i] == 0x7F)
            buffer_format(heap, output, "\\u%04X", bytes[i]);
        else
            VECTOR_PUSH(heap, output, json.bytes[i]);
    }
}

void json_append(Heap *heap, Buffer *output, json_t *value)
{
    char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    if (!dump)
        memory_exhausted();
    json_append_escaped(heap, output, slice_of(dump));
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

#include "frontend/wolf/read/binary.h"

#include "ir/base/text/text.h"

#include <lz4.h>

enum {
    GREATEST_LZ4_RATIO = 255
};

uint32_t wolf_binary_count(WolfBinary *binary, size_t size, uint32_t most)
{
    uint32_t count = read_word32(&binary->bytes);
    return reader_require(&binary->bytes, count <= most && count <= reader_remaining(&binary->bytes) / size)
               ? count
               : 0;
}

void wolf_binary_expect(WolfBinary *binary, uint8_t byte)
{
    reader_require(&binary->bytes, read_byte(&binary->bytes) == byte);
}

void wolf_binary_string(WolfBinary *binary, Slice *text)
{
    Slice bytes = read_bytes(&binary->bytes, wolf_binary_count(binary, 1, UINT32_MAX));
    if (!text)
        return;
    *text = bytes.length ? (Slice){bytes.bytes, strnlen(bytes.bytes, bytes.length)} : SLICE("");
    if (text->length)
        VECTOR_PUSH(binary->project->heap, &binary->strings, text);
}

void wolf_binary_skip_strings(WolfBinary *binary)
{
    for (uint32_t count = wolf_binary_count(binary, 4, UINT32_MAX); count > 0; count--)
        wolf_binary_string(binary, NULL);
}

void wolf_binary_skip_items(WolfBinary *binary, size_t size)
{
    read_bytes(&binary->bytes, size * wolf_binary_count(binary, size, UINT32_MAX));
}

void wolf_binary_unpack(WolfBinary *binary)
{
    Compilation *compilation = binary->project->compilation;
    uint32_t size = read_word32(&binary->bytes);
    Slice packed = read_bytes(&binary->bytes, wolf_binary_count(binary, 1, INT32_MAX));
    if (!reader_require(&binary->bytes,
                        size > 0 && size <= INT32_MAX && size / GREATEST_LZ4_RATIO <= packed.length))
        return;
    if (size > compilation->limits.file_size) {
        compilation_report_file(compilation, binary->path, NO_POSITION, FILE_TOO_LARGE);
        binary->refused = binary->bytes.failed = true;
        return;
    }
    char *bytes = heap_allocate(binary->project->heap, size);
    if (!reader_require(&binary->bytes,
                        LZ4_decompress_safe(packed.bytes, bytes, (int)packed.length, (int)size) == (int)size))
        return;
    binary->bytes = (Reader){.data = {bytes, size}};
    binary->unpacked = true;
}

uint8_t wolf_binary_header(WolfBinary *binary)
{
    read_bytes(&binary->bytes, 6);
    binary->utf8 = read_byte(&binary->bytes) == WOLF_UTF8_MARK;
    read_bytes(&binary->bytes, 3);
    return read_byte(&binary->bytes);
}

/* Takes the next decoded string, and makes its line ends those of a text export. */
static char *take_decoded(char *at, Slice *text)
{
    char *end = at;
    text->bytes = at;
    for (; *at; at++)
        if (*at != '\r')
            *end++ = *at;
    text->length = (size_t)(end - text->bytes);
    return at + 1;
}

static bool decode_strings(WolfBinary *binary)
{
    Compilation *compilation = binary->project->compilation;
    Heap *heap = compilation->heap;
    const char *given = compilation_encoding(compilation, binary->path);
    const char *encoding = binary->utf8 ? "UTF-8" : given ? given : "CP932";
    Buffer joined = {0};
    Buffer decoded = {0};
    for (uint32_t i = 0; i < binary->strings.count; i++) {
        buffer_append(heap, &joined, *binary->strings.items[i]);
        VECTOR_PUSH(heap, &joined, '\0');
    }
    size_t good = text_convert(heap, &decoded, buffer_slice(&joined), encoding, NULL);
    uint32_t ends = 0;
    VECTOR_EACH (const char, byte, &decoded)
        ends += !*byte;
    if (good < joined.count || ends != binary->strings.count) {
        wolf_report(binary->project, SEVERITY_ERROR, "text-encoding",
                    compilation_file_position(compilation, binary->path),
                    "a string in this file is not valid %s; %s", encoding,
                    binary->utf8 ? "the file is damaged"
                                 : "name the game's code page with --encoding, such as CP932 or GBK");
        return false;
    }
    char *at = decoded.items;
    for (uint32_t i = 0; i < binary->strings.count; i++)
        at = take_decoded(at, binary->strings.items[i]);
    VECTOR_FREE(heap, &joined);
    binary->strings.count = 0;
    return true;
}

bool wolf_binary_finish(WolfBinary *binary)
{
    if (!binary->bytes.failed)
        return decode_strings(binary);
    if (!binary->refused)
        wolf_report(
            binary->project, SEVERITY_ERROR, "wolf-damaged",
            compilation_file_position(binary->project->compilation, binary->path),
            "this file is damaged, cut short or from an unknown version of the editor: it stops making sense "
            "at byte %zu%s",
            binary->bytes.offset, binary->unpacked ? " of its unpacked data" : "");
    return false;
}

void wolf_read_binary(WolfProject *project, File file, WolfContent content)
{
    WolfBinary binary = {.project = project, .path = file.path, .bytes = {.data = file.bytes}};
    if (content == WOLF_EVENTS)
        wolf_binary_events(&binary);
    else if (content == WOLF_MAP)
        wolf_binary_map(&binary);
    else if (content == WOLF_TYPES)
        wolf_binary_types(&binary);
    else if (content == WOLF_TILESETS)
        wolf_binary_tilesets(&binary);
    else
        wolf_binary_settings(&binary);
}

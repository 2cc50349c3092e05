#include "ir/base/stored/bytes.h"

#include "ir/base/map.h"

enum {
    VERSION_OFFSET = 8,
    LENGTH_OFFSET = 12,
    HEADER_SIZE = 20,
    CHECKSUM_SIZE = 8
};

void write_byte(Writer *writer, uint8_t byte)
{
    VECTOR_PUSH(writer->heap, &writer->buffer, (char)byte);
}

static void write_word(Writer *writer, uint64_t word, int size)
{
    for (int i = 0; i < size; i++)
        write_byte(writer, (uint8_t)(word >> (8 * i)));
}

void write_word16(Writer *writer, uint16_t word)
{
    write_word(writer, word, 2);
}

void write_word32(Writer *writer, uint32_t word)
{
    write_word(writer, word, 4);
}

void write_word64(Writer *writer, uint64_t word)
{
    write_word(writer, word, 8);
}

void write_unsigned(Writer *writer, uint64_t number)
{
    writer_commit(writer, put_unsigned(writer_reserve(writer, 1), number));
}

void write_signed(Writer *writer, int64_t number)
{
    writer_commit(writer, put_signed(writer_reserve(writer, 1), number));
}

void write_slice(Writer *writer, Slice slice)
{
    write_unsigned(writer, slice.length);
    buffer_append(writer->heap, &writer->buffer, slice);
}

void write_units(Writer *writer, Units units)
{
    write_unsigned(writer, units.length);
    VECTOR_RESERVE(writer->heap, &writer->buffer, writer->buffer.count + 3 * units.length + 1);
    char *at = writer->buffer.items + writer->buffer.count;
    for (size_t i = 0; i < units.length; i++)
        at = put_unsigned(at, units.units[i]);
    writer_commit(writer, at);
}

Slice read_bytes(Reader *reader, size_t length)
{
    if (!reader_require(reader, length <= reader_remaining(reader)) || length == 0)
        return SLICE("");
    reader->offset += length;
    return (Slice){reader->data.bytes + reader->offset - length, length};
}

static uint64_t read_word(Reader *reader, size_t size)
{
    Slice bytes = read_bytes(reader, size);
    uint64_t word = 0;
    for (size_t i = 0; i < bytes.length; i++)
        word |= (uint64_t)(uint8_t)bytes.bytes[i] << (8 * i);
    return word;
}

uint16_t read_word16(Reader *reader)
{
    return (uint16_t)read_word(reader, 2);
}

uint64_t read_word64(Reader *reader)
{
    return read_word(reader, 8);
}

uint64_t read_long_unsigned(Reader *reader)
{
    const size_t longest = 10;
    size_t remaining = reader->failed ? 0 : reader_remaining(reader);
    uint64_t number = 0;
    for (size_t i = 0; i < remaining && i < longest; i++) {
        uint8_t byte = (uint8_t)reader->data.bytes[reader->offset + i];
        number |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            reader->offset += i + 1;
            return number;
        }
    }
    reader->failed = true;
    return 0;
}

void read_integers(Reader *reader, int32_t *integers, size_t count)
{
    const uint8_t *start = (const uint8_t *)reader->data.bytes;
    for (const int32_t *end = count ? integers + count : integers; integers != end;) {
        /* A run of numbers that have at most three bytes, and so are all in range. */
        size_t offset = reader->offset;
        for (size_t safe = reader->failed ? 0 : reader->data.length; integers != end && offset + 3 <= safe;
             integers++) {
            const uint8_t *at = start + offset;
            uint32_t number = at[0];
            size_t size = 1;
            if (at[0] >= 0x80) {
                size = at[1] < 0x80 ? 2 : 3;
                if (size == 3 && at[2] >= 0x80)
                    break;
                number = (number & 0x7F) | (at[1] & 0x7FU) << 7 | (size == 3 ? (uint32_t)at[2] << 14 : 0);
            }
            *integers = (int32_t)(number >> 1 ^ (0 - (number & 1)));
            offset += size;
        }
        reader->offset = offset;
        if (integers != end)
            *integers++ = read_integer(reader);
    }
}

uint32_t read_count(Reader *reader)
{
    uint32_t count = read_below(reader, INT32_MAX);
    return reader_require(reader, count <= reader_remaining(reader)) ? count : 0;
}

Slice read_slice(Reader *reader)
{
    return read_bytes(reader, read_count(reader));
}

Units read_units(Reader *reader, Heap *heap)
{
    uint32_t length = read_count(reader);
    uint16_t *units = heap_allocate(heap, length * sizeof *units);
    for (uint32_t i = 0; i < length; i++)
        units[i] = (uint16_t)read_below(reader, UINT16_MAX + 1);
    return (Units){units, length};
}

void envelope_begin(Writer *writer, const Envelope *envelope)
{
    buffer_append(writer->heap, &writer->buffer, (Slice){envelope->magic, sizeof envelope->magic});
    write_word32(writer, envelope->version);
    write_word64(writer, 0);
}

Slice envelope_end(Writer *writer)
{
    uint64_t length = writer->buffer.count - HEADER_SIZE;
    for (int i = 0; i < 8; i++)
        writer->buffer.items[LENGTH_OFFSET + i] = (char)(length >> (8 * i));
    write_word64(writer, hash_bytes(writer->buffer.items, writer->buffer.count));
    return buffer_slice(&writer->buffer);
}

const char *envelope_open(Heap *heap, const Envelope *envelope, Slice file, Reader *body)
{
    Slice magic = {envelope->magic, sizeof envelope->magic};
    if (!slice_starts_with(file, magic) && !slice_starts_with(magic, file))
        return slice_format(heap, "this is not a modvm %s", envelope->noun).bytes;
    Reader reader = {.data = file};
    read_bytes(&reader, magic.length);
    uint32_t version = read_word32(&reader);
    if (!reader.failed && (version == 0 || version > envelope->version))
        return slice_format(heap, "this %s has format version %u, and this modvm reads up to version %u",
                            envelope->noun, version, envelope->version)
            .bytes;
    uint64_t length = read_word64(&reader);
    reader_require(&reader, length <= reader_remaining(&reader));
    *body = (Reader){.data = read_bytes(&reader, (size_t)length)};
    uint64_t checksum = read_word64(&reader);
    if (reader.failed)
        return slice_format(heap, "this %s is cut short; %s", envelope->noun, envelope->remedy).bytes;
    if (reader_remaining(&reader) != 0 || checksum != hash_bytes(file.bytes, file.length - CHECKSUM_SIZE))
        return slice_format(heap, "this %s is damaged: its checksum does not match; %s", envelope->noun,
                            envelope->remedy)
            .bytes;
    return NULL;
}

uint32_t envelope_version(Slice file)
{
    return read_word32(&(Reader){.data = file, .offset = VERSION_OFFSET});
}

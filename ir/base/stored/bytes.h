/* Portable binary data: little-endian words and variable-length numbers.
 *
 * A reader that runs past its end, or meets a number out of range, sets `failed` and gives zeros from
 * then on, so a caller tests once, at the end. */
#ifndef MODVM_IR_BASE_STORED_BYTES_H
#define MODVM_IR_BASE_STORED_BYTES_H

#include "ir/base/slice.h"

typedef struct Writer {
    Heap *heap;
    Buffer buffer;
} Writer;

void write_byte(Writer *writer, uint8_t byte);
void write_word16(Writer *writer, uint16_t word);
void write_word32(Writer *writer, uint32_t word);
void write_word64(Writer *writer, uint64_t word);
void write_unsigned(Writer *writer, uint64_t number);
void write_signed(Writer *writer, int64_t number);
/* With their length before them. */
void write_slice(Writer *writer, Slice slice);
void write_units(Writer *writer, Units units);

/* For a run of numbers: reserve room for them all, put each after the last, and commit the end. */
static inline char *writer_reserve(Writer *writer, size_t numbers)
{
    const size_t longest = 10;
    VECTOR_RESERVE(writer->heap, &writer->buffer, writer->buffer.count + numbers * longest);
    return writer->buffer.items + writer->buffer.count;
}

static inline char *put_unsigned(char *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at = (char)number;
    return at + 1;
}

static inline char *put_signed(char *at, int64_t number)
{
    return put_unsigned(at, ((uint64_t)number << 1) ^ (number < 0 ? UINT64_MAX : 0));
}

static inline void writer_commit(Writer *writer, const char *end)
{
    writer->buffer.count = (uint32_t)(end - writer->buffer.items);
}

typedef struct Reader {
    Slice data;
    size_t offset;
    bool failed;
} Reader;

static inline size_t reader_remaining(const Reader *reader)
{
    return reader->data.length - reader->offset;
}

/* Fails the reader unless `condition` holds. Returns whether the reader is still good. */
static inline bool reader_require(Reader *reader, bool condition)
{
    reader->failed |= !condition;
    return !reader->failed;
}

static inline uint8_t read_byte(Reader *reader)
{
    if (!reader_require(reader, reader->offset < reader->data.length))
        return 0;
    return (uint8_t)reader->data.bytes[reader->offset++];
}

static inline uint32_t word32_at(const char *at)
{
    const uint8_t *bytes = (const uint8_t *)at;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline uint32_t read_word32(Reader *reader)
{
    if (!reader_require(reader, reader_remaining(reader) >= 4))
        return 0;
    reader->offset += 4;
    return word32_at(reader->data.bytes + reader->offset - 4);
}

uint16_t read_word16(Reader *reader);
uint64_t read_word64(Reader *reader);
uint64_t read_long_unsigned(Reader *reader);

static inline uint64_t read_unsigned(Reader *reader)
{
    if (LIKELY(reader->offset < reader->data.length && !reader->failed &&
               (uint8_t)reader->data.bytes[reader->offset] < 0x80))
        return (uint8_t)reader->data.bytes[reader->offset++];
    return read_long_unsigned(reader);
}

static inline int64_t read_signed(Reader *reader)
{
    uint64_t number = read_unsigned(reader);
    return (int64_t)((number >> 1) ^ (number & 1 ? UINT64_MAX : 0));
}

static inline int32_t read_integer(Reader *reader)
{
    int64_t number = read_signed(reader);
    return reader_require(reader, number >= INT32_MIN && number <= INT32_MAX) ? (int32_t)number : 0;
}

void read_integers(Reader *reader, int32_t *integers, size_t count);

/* An unsigned number that must be below `limit`. */
static inline uint32_t read_below(Reader *reader, uint64_t limit)
{
    uint64_t number = read_unsigned(reader);
    return reader_require(reader, number < limit && number <= UINT32_MAX) ? (uint32_t)number : 0;
}

static inline uint32_t read_unsigned32(Reader *reader)
{
    return read_below(reader, UINT64_MAX);
}

/* A count of items of at least one byte each, so that a count that lies cannot cause a huge allocation. */
uint32_t read_count(Reader *reader);
/* These two borrow from the reader's data. */
Slice read_bytes(Reader *reader, size_t length);
Slice read_slice(Reader *reader);
Units read_units(Reader *reader, Heap *heap);

/* A stored format: 8 bytes of magic, a 32-bit version, a 64-bit length, the body, and an XXH3 of all that. */
typedef struct Envelope {
    char magic[8];
    uint32_t version;
    const char *noun;   /* "module file" */
    const char *remedy; /* what to do about a damaged one */
} Envelope;

/* The writer must be empty at envelope_begin(). */
void envelope_begin(Writer *writer, const Envelope *envelope);
Slice envelope_end(Writer *writer);
/* Points `body` at the contents and returns NULL, or returns a message made in `heap`. */
const char *envelope_open(Heap *heap, const Envelope *envelope, Slice file, Reader *body);
/* Of a file that has opened: from 1 up to the envelope's own. */
uint32_t envelope_version(Slice file);

#endif

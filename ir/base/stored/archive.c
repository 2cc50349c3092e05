/* An archive's bytes are its fields, then the names that they use, then the 32-bit length of those. */
#include "ir/base/stored/archive.h"

enum {
    TYPE_BITS = 2,
    LENGTH_SIZE = 4,
    UNKNOWN_NAME = UINT32_MAX
};

void archive_begin_writing(Archive *archive, Writer *writer)
{
    *archive = (Archive){.heap = writer->heap, .writer = writer, .run.heap = writer->heap};
}

void archive_end_writing(Archive *archive)
{
    Writer *writer = archive->writer;
    uint32_t start = writer->buffer.count;
    VECTOR_EACH (const MapEntry, name, &archive->names.entries)
        write_slice(writer, name->key);
    write_word32(writer, writer->buffer.count - start);
}

void archive_begin_reading(Archive *archive, Heap *heap, Slice bytes)
{
    *archive = (Archive){.heap = heap, .reading = true, .reader.data = bytes};
    Reader *reader = &archive->reader;
    size_t names_end = bytes.length < LENGTH_SIZE ? 0 : bytes.length - LENGTH_SIZE;
    reader->offset = names_end;
    size_t length = read_word32(reader);
    size_t fields_end = archive_require(archive, length <= names_end) ? names_end - length : 0;
    reader->data.length = names_end;
    for (reader->offset = fields_end; reader_remaining(reader) && !reader->failed;) {
        bool added;
        map_add(heap, &archive->names, read_slice(reader), &added);
        archive_require(archive, added);
    }
    reader->offset = 0;
    reader->data.length = fields_end;
}

static __attribute__((noinline)) void look_up(Archive *archive, const char *name, ArchiveTag *tag)
{
    const MapEntry *entry = archive->reading ? map_find(&archive->names, slice_of(name))
                                             : map_add(archive->heap, &archive->names, slice_of(name), NULL);
    *tag = (ArchiveTag){name, entry ? map_index(&archive->names, entry) + 1 : UNKNOWN_NAME};
}

/* A walk asks for the same few literals over and over, so their addresses find their numbers. */
static inline uint64_t tag_of(Archive *archive, const char *name, ArchiveType type)
{
    if (!name)
        return type;
    ArchiveTag *tag = &archive->recent[(uintptr_t)name % COUNT_OF(archive->recent)];
    if (UNLIKELY(tag->name != name))
        look_up(archive, name, tag);
    return (uint64_t)tag->number << TYPE_BITS | type;
}

/* Gives its end, with room for one more number. */
static inline char *put_tag(Archive *archive, const char *name, ArchiveType type)
{
    uint64_t tag = tag_of(archive, name, type);
    return put_unsigned(writer_reserve(archive->writer, 2), tag);
}

/* Looks from `next` to the end and then from the start, and stays at `next` if there is no such field. */
static __attribute__((noinline)) bool search(Archive *archive, uint64_t wanted, size_t next)
{
    Reader *reader = &archive->reader;
    for (int round = 0; round < 2 && wanted >> TYPE_BITS != UNKNOWN_NAME; round++) {
        reader->offset = round ? archive->start : next;
        while (reader->offset < (round ? next : reader->data.length) && !reader->failed) {
            uint64_t tag = read_unsigned(reader);
            if (tag >> TYPE_BITS == wanted >> TYPE_BITS)
                return archive_require(archive, tag == wanted);
            ArchiveType type = (ArchiveType)(tag % (1 << TYPE_BITS));
            if (type == ARCHIVE_NUMBER)
                read_unsigned(reader);
            else
                read_bytes(reader, type == ARCHIVE_BYTES ? read_count(reader) : read_word32(reader));
        }
    }
    reader->offset = next;
    return false;
}

/* Puts the reader after the field's tag. Fields are mostly asked for in their stored order. */
static inline bool find_field(Archive *archive, const char *name, ArchiveType type)
{
    Reader *reader = &archive->reader;
    uint64_t wanted = tag_of(archive, name, type);
    size_t next = reader->offset;
    if (LIKELY(reader_remaining(reader) >= 2 && !reader->failed)) {
        const uint8_t *at = (const uint8_t *)reader->data.bytes + next;
        bool is_long = at[0] >= 0x80;
        reader->offset += 1 + is_long;
        if (LIKELY(is_long ? at[1] < 0x80 && at[0] + (at[1] - 1U) * 0x80 == wanted : at[0] == wanted))
            return true;
    }
    if (name)
        return search(archive, wanted, next);
    archive_require(archive, next == reader->data.length);
    return false;
}

int64_t archive_number(Archive *archive, const char *name, int64_t value)
{
    if (archive->reading)
        return find_field(archive, name, ARCHIVE_NUMBER) ? read_signed(&archive->reader) : value;
    writer_commit(archive->writer, put_signed(put_tag(archive, name, ARCHIVE_NUMBER), value));
    return value;
}

uint32_t archive_below(Archive *archive, const char *name, uint32_t value, uint64_t limit)
{
    uint64_t stored = (uint64_t)archive_number(archive, name, value);
    return !archive->reading || archive_require(archive, stored < limit && stored <= UINT32_MAX)
               ? (uint32_t)stored
               : 0;
}

uint32_t archive_count(Archive *archive, const char *name, uint32_t value)
{
    return archive_below(archive, name, value, archive->reader.data.length - archive->start + 1);
}

Slice archive_bytes(Archive *archive, const char *name, Slice value)
{
    if (archive->reading)
        return find_field(archive, name, ARCHIVE_BYTES) ? read_slice(&archive->reader) : value;
    writer_commit(archive->writer, put_unsigned(put_tag(archive, name, ARCHIVE_BYTES), value.length));
    if (value.length)
        buffer_append(archive->heap, &archive->writer->buffer, value);
    return value;
}

static void write_integers(Archive *archive, const char *name, const int32_t *items, size_t count)
{
    Writer *runs = &archive->run;
    runs->buffer.count = 0;
    for (size_t i = 0, after = 0; i < count; i++) {
        if (items[i]) {
            writer_commit(runs, put_signed(put_unsigned(writer_reserve(runs, 2), i - after), items[i]));
            after = i + 1;
        }
    }
    archive_bytes(archive, name, buffer_slice(&runs->buffer));
}

/* Each integer other than 0 comes after the number of zeros before it. */
void archive_integers(Archive *archive, const char *name, int32_t *items, size_t count)
{
    if (!archive->reading) {
        write_integers(archive, name, items, count);
        return;
    }
    Reader reader = {.data = archive_bytes(archive, name, (Slice){0})};
    if (!reader.data.bytes)
        return;
    if (count)
        memset(items, 0, count * sizeof *items);
    for (size_t i = 0; reader_remaining(&reader) && !reader.failed; i++) {
        i += read_below(&reader, count - i);
        if (!reader.failed)
            items[i] = read_integer(&reader);
    }
    archive_require(archive, !reader.failed);
}

static void open_field(Archive *archive, const char *name, ArchiveType type)
{
    Reader *reader = &archive->reader;
    size_t length = 0;
    if (!archive->reading) {
        writer_commit(archive->writer, put_tag(archive, name, type) + LENGTH_SIZE);
        reader->offset = archive->writer->buffer.count;
    } else if (find_field(archive, name, type)) {
        length = read_word32(reader);
        length = archive_require(archive, length <= reader_remaining(reader)) ? length : 0;
    }
    VECTOR_PUSH(archive->heap, &archive->outer,
                (ArchiveLevel){archive->start, reader->offset + length, reader->data.length});
    archive->start = reader->offset;
    reader->data.length = reader->offset + length;
}

void archive_record(Archive *archive, const char *name)
{
    open_field(archive, name, ARCHIVE_RECORD);
}

uint32_t archive_list(Archive *archive, const char *name, uint32_t count)
{
    open_field(archive, name, ARCHIVE_LIST);
    if (!archive->reading) {
        write_unsigned(archive->writer, count);
        return count;
    }
    return reader_remaining(&archive->reader) ? read_count(&archive->reader) : 0;
}

void archive_end(Archive *archive)
{
    if (!archive->reading) {
        Buffer *buffer = &archive->writer->buffer;
        uint32_t length = buffer->count - (uint32_t)archive->start;
        const uint8_t bytes[] = {(uint8_t)length, (uint8_t)(length >> 8), (uint8_t)(length >> 16),
                                 (uint8_t)(length >> 24)};
        memcpy(buffer->items + archive->start - LENGTH_SIZE, bytes, LENGTH_SIZE);
    }
    ArchiveLevel outer = VECTOR_POP(&archive->outer);
    archive->start = outer.start;
    archive->reader.offset = outer.next;
    archive->reader.data.length = outer.end;
}

void *archive_vector(Archive *archive, const char *name, Heap *heap, void *items, uint32_t *count,
                     uint32_t *capacity, size_t item_size)
{
    uint32_t stored = archive_list(archive, name, *count);
    if (stored > *capacity)
        items = vector_grow(heap, items, capacity, stored, item_size);
    if (stored > *count)
        memset((char *)items + *count * item_size, 0, (stored - *count) * item_size);
    *count = stored;
    return items;
}

bool archive_step(Archive *archive, uint32_t index, uint32_t count)
{
    if (index)
        archive_end(archive);
    bool goes_on = index < count && archive_is_good(archive);
    if (goes_on)
        archive_record(archive, NULL);
    else
        archive_end(archive);
    return goes_on;
}

void archive_slices(Archive *archive, const char *name, Slices *slices)
{
    for (uint32_t i = 0, count = ARCHIVE_VECTOR(archive, name, archive->heap, slices); i < count; i++)
        slices->items[i] = archive_bytes(archive, NULL, archive->reading ? SLICE("") : slices->items[i]);
    archive_end(archive);
}

void archive_map(Archive *archive, const char *name, Heap *heap, Map *map)
{
    if (archive->reading)
        map_free(heap, map);
    /* Keys and numbers take turns. */
    for (uint32_t i = 0, count = archive_list(archive, name, 2 * map->entries.count) / 2; i < count; i++) {
        Slice key = archive_bytes(archive, NULL, archive->reading ? SLICE("") : map->entries.items[i].key);
        MapEntry *entry = archive->reading ? map_add(heap, map, key, NULL) : &map->entries.items[i];
        entry->number = archive_number(archive, NULL, entry->number);
    }
    archive_end(archive);
}

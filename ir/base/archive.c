/* An archive's bytes are its fields, then the names that they use, then the 32-bit length of those. */
#include "ir/base/archive.h"

enum {
    TYPE_BITS = 2,
    LENGTH_SIZE = 4,
    UNKNOWN_NAME = UINT32_MAX
};

static void open_level(Archive *archive, size_t start, size_t end)
{
    VECTOR_PUSH(archive->heap, &archive->levels, (ArchiveLevel){start, start, end});
}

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
    open_level(archive, 0, fields_end);
}

/* A walk asks for the same few literals over and over, so their addresses find their numbers. */
static inline uint32_t number_of(Archive *archive, const char *name)
{
    if (!name)
        return 0;
    ArchiveTag *tag = &archive->recent[(uint32_t)(uintptr_t)name * UINT32_C(0x9E3779B1) >> 24];
    if (tag->name != name) {
        const MapEntry *entry = archive->reading
                                    ? map_find(&archive->names, slice_of(name))
                                    : map_add(archive->heap, &archive->names, slice_of(name), NULL);
        *tag = (ArchiveTag){name, entry ? map_index(&archive->names, entry) + 1 : UNKNOWN_NAME};
    }
    return tag->number;
}

/* Gives its end, with room for one more number. */
static inline char *put_tag(Archive *archive, const char *name, ArchiveType type)
{
    uint64_t tag = (uint64_t)number_of(archive, name) << TYPE_BITS | type;
    return put_unsigned(writer_reserve(archive->writer, 2), tag);
}

/* What follows a tag; nothing for a number, which goes to `number`. */
static inline Slice read_contents(Reader *reader, ArchiveType type, int64_t *number)
{
    if (type != ARCHIVE_NUMBER)
        return type == ARCHIVE_BYTES ? read_slice(reader) : read_bytes(reader, read_word32(reader));
    *number = read_signed(reader);
    return SLICE("");
}

/* Fields are mostly asked for in their stored order, so the search starts after the last one found. */
static bool find_field(Archive *archive, const char *name, ArchiveType type, int64_t *number, Slice *contents)
{
    Reader *reader = &archive->reader;
    ArchiveLevel *level = &VECTOR_LAST(&archive->levels);
    uint32_t wanted = number_of(archive, name);
    reader->data.length = level->end;
    for (int round = 0; round < (name ? 2 : 1) && wanted != UNKNOWN_NAME; round++) {
        reader->offset = round ? level->start : level->next;
        while (reader->offset < (round ? level->next : level->end) && !reader->failed) {
            uint64_t tag = read_unsigned(reader);
            ArchiveType found = (ArchiveType)(tag % (1 << TYPE_BITS));
            *contents = read_contents(reader, found, number);
            if (tag >> TYPE_BITS == wanted || !name) {
                level->next = reader->offset;
                return archive_require(archive, found == type);
            }
        }
    }
    return false;
}

int64_t archive_number(Archive *archive, const char *name, int64_t value)
{
    int64_t stored = 0;
    if (archive->reading)
        return find_field(archive, name, ARCHIVE_NUMBER, &stored, &(Slice){0}) ? stored : value;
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
    const ArchiveLevel *level = archive->reading ? &VECTOR_LAST(&archive->levels) : NULL;
    return archive_below(archive, name, value, level ? level->end - level->start + 1 : UINT64_MAX);
}

Slice archive_bytes(Archive *archive, const char *name, Slice value)
{
    Slice stored;
    if (archive->reading)
        return find_field(archive, name, ARCHIVE_BYTES, &(int64_t){0}, &stored) ? stored : value;
    writer_commit(archive->writer, put_tag(archive, name, ARCHIVE_BYTES));
    write_slice(archive->writer, value);
    return value;
}

/* Each integer other than 0 comes after the number of zeros before it. */
void archive_integers(Archive *archive, const char *name, int32_t *items, size_t count)
{
    Writer *runs = &archive->run;
    runs->buffer.count = 0;
    for (size_t i = 0, zeros = 0; !archive->reading && i < count; i++, zeros++) {
        if (items[i]) {
            writer_commit(runs, put_signed(put_unsigned(writer_reserve(runs, 2), zeros), items[i]));
            zeros = SIZE_MAX;
        }
    }
    Reader reader = {
        .data = archive_bytes(archive, name, archive->reading ? (Slice){0} : buffer_slice(&runs->buffer))};
    if (!archive->reading || !reader.data.bytes)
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
    Slice contents;
    if (!archive->reading) {
        writer_commit(archive->writer, put_tag(archive, name, type) + LENGTH_SIZE);
        open_level(archive, archive->writer->buffer.count, 0);
    } else if (find_field(archive, name, type, &(int64_t){0}, &contents)) {
        open_level(archive, archive->reader.offset - contents.length, archive->reader.offset);
    } else {
        open_level(archive, 0, 0);
    }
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
    ArchiveLevel *level = &VECTOR_LAST(&archive->levels);
    if (level->start == level->end)
        return 0;
    archive->reader.offset = level->start;
    archive->reader.data.length = level->end;
    count = read_count(&archive->reader);
    level->start = level->next = archive->reader.offset;
    return count;
}

void archive_end(Archive *archive)
{
    size_t start = VECTOR_POP(&archive->levels).start;
    for (size_t i = 0; !archive->reading && i < LENGTH_SIZE; i++)
        archive->writer->buffer.items[start - LENGTH_SIZE + i] =
            (char)((archive->writer->buffer.count - start) >> (8 * i));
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

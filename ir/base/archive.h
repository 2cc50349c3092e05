/* An archive: stored state as named fields, in records and lists.
 *
 * One walk both writes and reads, so the two cannot drift apart. Each call is given the value that its field
 * has now. Writing stores that value and returns it; reading returns the stored one, or the given one where
 * the field is missing. A reader passes over fields that it does not ask for. So fields may be added, dropped
 * and reordered, and only a field's name and meaning are a format.
 *
 * What is read is untrusted. A fault fails the archive, which then gives defaults, so a walk tests once. */
#ifndef MODVM_IR_BASE_ARCHIVE_H
#define MODVM_IR_BASE_ARCHIVE_H

#include "ir/base/bytes.h"
#include "ir/base/map.h"

/* A field starts with its name's number, shifted left by two, and one of these. */
typedef enum ArchiveType {
    ARCHIVE_NUMBER = 0,
    ARCHIVE_BYTES = 1,
    ARCHIVE_RECORD = 2, /* a 32-bit length, then fields */
    ARCHIVE_LIST = 3    /* a 32-bit length, a count, then that many fields with no name */
} ArchiveType;

typedef struct ArchiveLevel {
    size_t start, next, end;
} ArchiveLevel;

typedef struct ArchiveTag {
    const char *name;
    uint32_t number;
} ArchiveTag;

typedef struct Archive {
    Heap *heap;
    bool reading;
    Writer *writer;
    Reader reader;
    VECTOR(ArchiveLevel) levels;
    Map names; /* in the order of their numbers, from 1 */
    ArchiveTag recent[64];
} Archive;

/* The archive follows what the writer holds. */
void archive_begin_writing(Archive *archive, Writer *writer);
void archive_end_writing(Archive *archive);
/* It borrows `bytes`. */
void archive_begin_reading(Archive *archive, Heap *heap, Slice bytes);

static inline bool archive_require(Archive *archive, bool condition)
{
    return reader_require(&archive->reader, condition);
}

static inline bool archive_is_good(const Archive *archive)
{
    return !archive->reader.failed;
}

/* In all of these `name` is a literal, or NULL for the next item of a list. */

int64_t archive_number(Archive *archive, const char *name, int64_t value);
/* A stored number that is not from 0 up to below `limit` fails, and gives 0. */
uint32_t archive_below(Archive *archive, const char *name, uint32_t value, uint64_t limit);
/* A count of things that take a byte of the open record each, so that a lie cannot cause a huge allocation.
 */
uint32_t archive_count(Archive *archive, const char *name, uint32_t value);
/* What is read is borrowed from the archive's bytes. */
Slice archive_bytes(Archive *archive, const char *name, Slice value);
/* Many integers, most of them perhaps 0. Fewer may be stored than `count`, and the rest are then 0. */
void archive_integers(Archive *archive, const char *name, int32_t *items, size_t count);

/* A field of any integer, enum or bool type. A stored number that it cannot hold fails. */
#define ARCHIVE_FIELD(archive, name, place) \
    do { \
        int64_t stored_ = archive_number(archive, name, (int64_t)(place)); \
        (place) = (__typeof__(place))stored_; \
        archive_require(archive, (int64_t)(place) == stored_); \
    } while (0)
#define ARCHIVE_BELOW(archive, name, place, limit) \
    ((place) = (__typeof__(place))archive_below(archive, name, (uint32_t)(place), limit))

/* Each is closed by archive_end(). A missing record has no fields, and a missing list no items. */
void archive_record(Archive *archive, const char *name);
uint32_t archive_list(Archive *archive, const char *name, uint32_t count);
void archive_end(Archive *archive);

/* A map's keys, in order, and their numbers. Reading replaces what it holds. */
void archive_map(Archive *archive, const char *name, Heap *heap, Map *map);

/* Opens a vector's list. Reading gives the vector that many items; new ones are zeroed, and made in `heap`.
 */
#define ARCHIVE_VECTOR(archive, name, heap, vector) \
    do { \
        uint32_t stored_ = archive_list(archive, name, (vector)->count); \
        VECTOR_RESERVE(heap, vector, stored_); \
        if (stored_ > (vector)->count) \
            memset((vector)->items + (vector)->count, 0, \
                   (stored_ - (vector)->count) * sizeof *(vector)->items); \
        (vector)->count = stored_; \
    } while (0)

#endif

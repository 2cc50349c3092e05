/* An archive: stored state as named fields, in records and lists.
 *
 * One walk both writes and reads, so the two cannot drift apart. Each call is given the value that its field
 * has now. Writing stores that value and returns it; reading returns the stored one, or the given one where
 * the field is missing. A reader passes over fields that it does not ask for. So fields may be added, dropped
 * and reordered, and only a field's name and meaning are a format.
 *
 * What is read is untrusted. A fault fails the archive, which then gives defaults, so a walk tests once. */
#ifndef MODVM_IR_BASE_STORED_ARCHIVE_H
#define MODVM_IR_BASE_STORED_ARCHIVE_H

#include "ir/base/map.h"
#include "ir/base/stored/bytes.h"

/* A field starts with its name's number, shifted left by two, and one of these. */
typedef enum ArchiveType {
    ARCHIVE_NUMBER = 0,
    ARCHIVE_BYTES = 1,
    ARCHIVE_RECORD = 2, /* a 32-bit length, then fields */
    ARCHIVE_LIST = 3    /* a 32-bit length, a count, then that many fields with no name */
} ArchiveType;

/* A record or a list, and when reading the next field in it. */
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
    Reader reader;              /* at the next field of the open record or list, and ending with that */
    size_t start;               /* of the open record's or list's fields */
    VECTOR(ArchiveLevel) outer; /* those around it */
    Map names;                  /* in the order of their numbers, from 1 */
    ArchiveTag recent[1024];
    Writer run; /* scratch */
    VECTOR(int32_t) column;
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

/* As archive_integers(), for the integer `place` of each of many things; `i` is declared, and counts them. */
#define ARCHIVE_COLUMN(archive, name, i, count, place) \
    do { \
        VECTOR_RESERVE((archive)->heap, &(archive)->column, count); \
        int32_t *column_ = (archive)->column.items; \
        for (uint32_t i = 0; i < (count); i++) \
            column_[i] = (place); \
        archive_integers(archive, name, column_, count); \
        for (uint32_t i = 0; (archive)->reading && i < (count); i++) \
            (place) = (__typeof__(place))column_[i]; \
    } while (0)

/* Each is closed by archive_end(). A missing record has no fields, and a missing list no items. */
void archive_record(Archive *archive, const char *name);
uint32_t archive_list(Archive *archive, const char *name, uint32_t count);
void archive_end(Archive *archive);

/* Reading makes the slices in the archive's heap. */
void archive_slices(Archive *archive, const char *name, Slices *slices);
/* A map's keys, in order, and their numbers. Reading replaces what it holds. */
void archive_map(Archive *archive, const char *name, Heap *heap, Map *map);

/* Opens a vector's list, and gives its length. Reading gives the vector that many items; new ones are zeroed,
 * and made in `heap`. */
#define ARCHIVE_VECTOR(archive, name, heap, vector) \
    ((vector)->items = archive_vector(archive, name, heap, (vector)->items, &(vector)->count, \
                                      &(vector)->capacity, sizeof *(vector)->items), \
     (vector)->count)
void *archive_vector(Archive *archive, const char *name, Heap *heap, void *items, uint32_t *count,
                     uint32_t *capacity, size_t item_size);

/* A vector of integers. */
#define ARCHIVE_NUMBERS(archive, name, heap, vector) \
    do { \
        for (uint32_t i_ = 0, count_ = ARCHIVE_VECTOR(archive, name, heap, vector); i_ < count_; i_++) \
            ARCHIVE_FIELD(archive, NULL, (vector)->items[i_]); \
        archive_end(archive); \
    } while (0)

/* Loops over a list of records, opening and closing them and it. Leave one early only after a fault. The
 * first declares `i`, which counts them; the second `item`, as VECTOR_EACH does. */
#define ARCHIVE_RECORDS(archive, name, i, count) \
    for (uint32_t i = 0, i##_end = archive_list(archive, name, count); archive_step(archive, i, i##_end); i++)
#define ARCHIVE_EACH(archive, name, heap, Type, item, vector) \
    for (uint32_t item##_at = 0, item##_end = ARCHIVE_VECTOR(archive, name, heap, vector); \
         archive_step(archive, item##_at, item##_end); item##_at++) \
        for (Type *item = &(vector)->items[item##_at]; item; item = NULL)
bool archive_step(Archive *archive, uint32_t index, uint32_t count);

#endif

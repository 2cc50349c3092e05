/* The editor's text exports: lines of KEY=VALUE, with blocks between marks. */
#ifndef MODVM_FRONTEND_WOLF_READ_EXPORT_H
#define MODVM_FRONTEND_WOLF_READ_EXPORT_H

#include "frontend/wolf/project/project.h"

/* The events, types or tilesets of one export, which may be split over many files. */
typedef struct WolfTally {
    Position position; /* of the key that says how many there are, else of the export's start */
    Slice key;         /* empty where there is none */
    int32_t stated, found;
    bool last_is_cut; /* some file ends in the middle of one */
} WolfTally;

typedef struct WolfExport {
    WolfProject *project;
    const Source *source;
    WolfTally *tally;
    Slice rest;
    Slice line, key, value; /* a line with no '=' is all key */
} WolfExport;

/* Moves to the next line that is not blank. */
bool wolf_export_next(WolfExport *export);
void wolf_export_error(WolfExport *export, const char *at, const char *format, ...) PRINTF_LIKE(3, 4);

static inline bool wolf_key_is(const WolfExport *export, const char *key)
{
    return slice_equal(export->key, slice_of(key));
}

bool wolf_read_key_index(Slice digits, Slice suffix, uint32_t limit, uint32_t *index);

/* Whether the key is `prefix`, an index below `limit`, then `suffix`. */
static inline bool wolf_key_indexes(const WolfExport *export, const char *prefix, const char *suffix,
                                    uint32_t limit, uint32_t *index)
{
    return slice_starts_with(export->key, slice_of(prefix)) &&
           wolf_read_key_index(slice_after(export->key, strlen(prefix)), slice_of(suffix), limit, index);
}

/* The line's value. One that is not a number within the bounds is reported, and gives the nearest to 0. */
int32_t wolf_export_number(WolfExport *export, int32_t lowest, int32_t highest);

/* Where a key's number goes in some struct. A list ends with one that has no key. */
typedef struct WolfExportKey {
    const char *key;
    size_t offset;
    int32_t lowest, highest;
} WolfExportKey;

#define ANY_NUMBER INT32_MIN, INT32_MAX

/* Returns whether the line has one of the keys. */
bool wolf_export_field(WolfExport *export, const WolfExportKey *keys, void *object);
/* If the line has this key, takes its number as how many items the export holds. */
bool wolf_export_count(WolfExport *export, const char *key);
/* Appends the numbers on the following lines, up to the next mark. */
void wolf_export_numbers(WolfExport *export, WolfNumbers *numbers);

void wolf_export_types(WolfExport *export);
void wolf_export_tilesets(WolfExport *export);
void wolf_export_settings(WolfExport *export);

#endif

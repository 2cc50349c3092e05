/* What a script can ask about the game: players, and the table of unit ids. */
#ifndef MODVM_RUNTIME_COB_MODEL_WORLD_H
#define MODVM_RUNTIME_COB_MODEL_WORLD_H

#include "runtime/dialect.h"

enum {
    COB_PLAYERS = 10,
    COB_NO_PLAYER = 10, /* owns the ranges that a multiplayer game leaves over */
    COB_NO_OWNER = 255, /* of slot 0 */
    COB_LARGEST_UNIT_LIMIT = 6553,
    COB_MOST_VALUES = 4096
};

typedef struct CobGivenValue {
    int32_t index, value;
} CobGivenValue;

/* Sorted by index. */
typedef VECTOR(CobGivenValue) CobValues;

typedef struct CobSlot {
    uint16_t record; /* 0, which is never alive, where no unit has been */
    uint8_t owner, percent_left;
} CobSlot;

typedef struct CobRecord {
    int32_t id, kills, health, x, y, z, heading;
    uint32_t unit; /* 1 + its index among the units that run a script, or 0 */
    bool alive;
} CobRecord;

typedef struct CobWorld {
    uint32_t unit_limit, last_id;
    uint8_t range_owners[COB_PLAYERS];
    uint16_t allies[COB_PLAYERS + 1], local_players; /* a bit for each player */
    CobSlot *slots;                                  /* by id */
    VECTOR(CobRecord) records;
    CobValues values; /* for every unit */
} CobWorld;

/* NULL where the index has none. */
const int32_t *cob_find_value(const CobValues *values, int32_t index);
/* False where there are COB_MOST_VALUES already. */
bool cob_store_value(Heap *heap, CobValues *values, int32_t index, int32_t value);

/* Makes the table, empty, from `unit_limit` and `range_owners`. */
void cob_lay_out_world(Heap *heap, CobWorld *world);
/* The record of an id from 1 to last_id; a new one is a live, finished unit. */
CobRecord *cob_record_for(Heap *heap, CobWorld *world, uint32_t id);
extern const char *const cob_world_keys[];
/* Sets up the model's world and units. `root` may be NULL. */
void cob_read_world(Model *model, const YamlNode *root, Diagnostics *diagnostics);

#endif

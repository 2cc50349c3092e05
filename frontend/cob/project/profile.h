/* What each index of `get` and `set` means, under an engine and a mod's profile. */
#ifndef MODVM_FRONTEND_COB_PROJECT_PROFILE_H
#define MODVM_FRONTEND_COB_PROJECT_PROFILE_H

#include "frontend/common/frontend.h"

/* clang-format off */
/* How a value is found. Each has a built-in, "get." and its name. The extensions come first. */
#define COB_READERS(X) \
    X(KILLS, kills) X(MIN_ID, min_id) X(MAX_ID, max_id) X(MY_ID, my_id) X(OWNER_OF, owner_of) \
    X(PERCENT_OF, percent_of) X(ALLIED_WITH, allied_with) X(IS_LOCAL, is_local) \
    X(ZERO, zero) X(FLAG, flag) X(GAME, game) X(HEALTH, health) X(OWN_PERCENT, own_percent) \
    X(UNIT_XZ, unit_xz) X(UNIT_Y, unit_y) X(XZ_ATAN, xz_atan) X(XZ_HYPOT, xz_hypot) X(ATAN, atan) \
    X(HYPOT, hypot) X(TEAM, team) X(SPRING_PERCENT_OF, spring_percent_of) X(SPRING_ALLIED, spring_allied) \
    X(HEADING, heading) X(LUA, lua) X(FRAME, frame) X(POW, pow) X(MIN, min) X(MAX, max) X(ABS, abs) \
    X(SIN, sin) X(COS, cos) X(TAN, tan) X(SQRT, sqrt)
/* clang-format on */

typedef enum CobReader {
#define X(upper, lower) COB_READ_##upper,
    COB_READERS(X)
#undef X
    COB_READER_COUNT
} CobReader;

enum {
    COB_EXTENSION_COUNT = COB_READ_ZERO,
    COB_LAST_BASE_INDEX = 20,
    COB_LAST_VALUE_INDEX = 138, /* of those that an engine has */
    COB_LAST_INDEX = 65535,
    COB_UNMOUNTED = -1,
    COB_FIRST_LUA_INDEX = 110,
    COB_LUA_VALUES = 10
};

/* What a `set` keeps for a later `get`. */
typedef enum CobWriter {
    COB_WRITE_NOTHING,
    COB_WRITE_TRUTH,
    COB_WRITE_LOW_BIT, /* under TA; Spring keeps the truth */
    COB_WRITE_SPRING_VALUE,
    COB_WRITE_SPRING_TRUTH
} CobWriter;

/* A value that an engine itself has. Those after COB_LAST_BASE_INDEX are Spring's alone. */
typedef struct CobValue {
    const char *name;
    CobReader reader;
    CobWriter writer;
    int32_t headless; /* what COB_READ_GAME gives where nobody supplies it */
} CobValue;

typedef struct CobExtension {
    const char *id, *macro;
    int32_t usual_index;
} CobExtension;

typedef struct CobProfile {
    bool present, safe;
    int32_t mounts[COB_EXTENSION_COUNT]; /* an index, or COB_UNMOUNTED */
} CobProfile;

extern const CobExtension cob_extensions[COB_EXTENSION_COUNT];

/* NULL for an index that neither engine has. */
const CobValue *cob_value(int32_t index);
/* Takes a number, or a value's name in any letter case. */
bool cob_value_index(Slice name, int32_t *index);
CobReader cob_reader_for(const CobProfile *profile, bool spring, int32_t index);

/* Reads --profile, else the nearest oamod.yaml at or above the script. False after errors. */
bool cob_load_profile(Compilation *compilation, const char *script_path, CobProfile *profile);

#endif

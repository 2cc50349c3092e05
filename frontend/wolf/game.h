/* Everything in a WOLF project other than its commands. The readers fill it, the module carries it as one
 * section, and the game model runs on it. Text is UTF-8. */
#ifndef MODVM_FRONTEND_WOLF_GAME_H
#define MODVM_FRONTEND_WOLF_GAME_H

#include "ir/base/source/source.h"

#define WOLF_SECTION "wolf-game"

/* The names of the module's variables. */
#define WOLF_ARGUMENTS "CSelf0-4"   /* five cells for each common event */
#define WOLF_EVENT_TEXTS "CSelf5-9" /* five slots for each */
#define WOLF_LOCALS "CSelf10-99.%u" /* by the event's index */
#define WOLF_SELVES "Self"          /* ten cells for no event, then ten for each map event */
#define WOLF_CALLER "calling-event" /* where the Self of the calling map event start */
#define WOLF_BANK "V%d"
#define WOLF_STRINGS "S"
/* A table by address, of the variables that have no cell or slot because no command names them outright. */
#define WOLF_OTHERS "others"
#define WOLF_COLUMN "%cdb.%d.%d" /* a field's cells, by row */
/* By field: its column's handle, negated for a field of strings; nothing until the column is made. */
#define WOLF_COLUMNS "%cdb.%d"
/* By type: the handle of its WOLF_COLUMNS, once that is made, if each column holds one kind of value. */
#define WOLF_TYPES_MET "%cdb"
/* For each XY array, its handle and then its key. One that a command names outright is a named table. */
#define WOLF_ARRAYS "xy"
#define WOLF_NUMBERED_ARRAY "xy.%d"
#define WOLF_NAMED_ARRAY "xyN."
/* Compiled code notes in these what it has had to look up. Only the first can come to be wrong, and the model
 * empties it when a row is renamed. Each number is one more than the index that it stands for. */
#define WOLF_ROWS_MET "rows"                   /* by database, type and name */
#define WOLF_FIELDS_MET "fields.%c."           /* for a name: by type */
#define WOLF_EVENTS_MET "events."              /* for a pattern: by name, times WOLF_INPUTS */
#define WOLF_FUNCTIONS_MET "functions"         /* by that product: the event's function itself */
#define WOLF_FUNCTIONS_BY_ID "functions-by-id" /* likewise */
#define WOLF_DATABASE_LETTERS "csu"

enum {
    WOLF_MOST_TYPES = 100,
    WOLF_MOST_ROWS = 10000,
    WOLF_MOST_FIELDS = 100,
    WOLF_ARRAY_SIDE = 10000,
    WOLF_MOST_EVENTS = 10000,
    WOLF_MOST_MAP_SIDE = 10000,
    WOLF_MOST_LAYERS = 5,
    WOLF_INPUTS = 5, /* of each kind */
    WOLF_FIRST_LOCAL = 10,
    WOLF_CSELF_COUNT = 100,
    WOLF_SELF_COUNT = 10,
    WOLF_BANK_COUNT = 10,
    WOLF_SPEEDS = 7,
    WOLF_PAGE_CONDITIONS = 4,
    WOLF_FIRST_TEXT_POSITION = 2000, /* a field of a database that is numbered so holds strings */
    WOLF_MAP_LIST = 0,               /* the type of the system database whose rows give the maps their ids */
    WOLF_PLACE_LIST = 7,             /* and that whose rows are places; the game starts at the first */
    WOLF_NONE = -1
};

typedef VECTOR(int32_t) WolfNumbers;
typedef struct WolfScript WolfScript;

typedef enum WolfTest {
    WOLF_ABOVE,
    WOLF_AT_LEAST,
    WOLF_EQUAL,
    WOLF_AT_MOST,
    WOLF_BELOW,
    WOLF_OTHER,
    WOLF_HAS_BITS,
    WOLF_TEST_COUNT
} WolfTest;

/* Holds where a cell of the store, masked, is at most `span` above `lowest` on the 32-bit circle. */
typedef struct WolfCellTest {
    uint32_t cell; /* from 1, or 0 for none */
    uint32_t mask, lowest, span;
} WolfCellTest;

typedef struct WolfCondition {
    int32_t address, test, value;
    WolfCellTest quick; /* the same, where the model has found that it comes to that */
} WolfCondition;

/* The first sixteen steps move, then turn, down, left, right, up and the diagonals. */
typedef enum WolfStepCode {
    WOLF_STEP_FACE = 8,
    WOLF_STEP_RANDOM = 16,
    WOLF_STEP_TO_HERO,
    WOLF_STEP_FROM_HERO,
    WOLF_STEP_FORWARD,
    WOLF_STEP_BACK,
    WOLF_STEP_JUMP,
    WOLF_STEP_TURN_RIGHT,
    WOLF_STEP_TURN_LEFT,
    WOLF_STEP_TURN_EITHER,
    WOLF_STEP_FACE_RANDOM,
    WOLF_STEP_FACE_HERO,
    WOLF_STEP_FACE_AWAY,
    WOLF_STEP_ASSIGN,
    WOLF_STEP_SPEED,
    WOLF_STEP_FREQUENCY,
    WOLF_STEP_ANIMATION,
    WOLF_STEP_OPTIONS, /* five pairs, on then off, in the order of WolfOption */
    WOLF_STEP_GRAPHIC = 44,
    WOLF_STEP_OPACITY,
    WOLF_STEP_SOUND,
    WOLF_STEP_WAIT,
    WOLF_STEP_HALF,
    WOLF_STEP_WHOLE,
    WOLF_STEP_PATTERN_1,
    WOLF_STEP_PATTERN_2,
    WOLF_STEP_PATTERN_3,
    WOLF_STEP_TO_EVENT,
    WOLF_STEP_TO_PLACE,
    WOLF_STEP_ADD,
    WOLF_STEP_PATTERN_4,
    WOLF_STEP_PATTERN_5,
    WOLF_STEP_HEIGHT,
    WOLF_STEP_PATH_SIMPLE,
    WOLF_STEP_PATH_SMART,
    WOLF_STEP_PATH_THOROUGH,
    WOLF_STEP_JUMP_TO
} WolfStepCode;

typedef struct WolfStep {
    int32_t code, numbers[2];
} WolfStep;

enum {
    WOLF_ROUTE_REPEATS = 1,
    WOLF_ROUTE_SKIPS = 2,
    WOLF_ROUTE_WAITS = 4
};

typedef struct WolfRoute {
    int32_t flags;
    VECTOR(WolfStep) steps;
} WolfRoute;

typedef enum WolfTrigger {
    WOLF_CALLED, /* on a map: by the confirm key */
    WOLF_AUTOMATIC,
    WOLF_PARALLEL,
    WOLF_ALWAYS,
    WOLF_HERO_TOUCH = WOLF_ALWAYS,
    WOLF_EVENT_TOUCH
} WolfTrigger;

/* A common event. The module's function of the same index is its body. */
typedef struct WolfEvent {
    Slice name;
    int32_t id; /* or WOLF_NONE */
    int32_t trigger;
    WolfCondition condition;
    int32_t number_count, text_count; /* of its inputs; WOLF_NONE where a paste has lost them */
    int32_t result;                   /* a CSelf, or WOLF_NONE */
    int32_t pasted;
    WolfScript *script; /* while compiling */
} WolfEvent;

typedef enum WolfOption {
    WOLF_OPTION_FIXED_DIRECTION = 4,
    WOLF_OPTION_THROUGH = 8,
    WOLF_OPTION_SQUARE = 32,
    WOLF_OPTION_HALF_UP = 64,
    WOLF_OPTION_HALF_LEFT = 128
} WolfOption;

typedef enum WolfMovement {
    WOLF_STANDS,
    WOLF_FOLLOWS_ROUTE,
    WOLF_WANDERS,
    WOLF_CHASES
} WolfMovement;

typedef struct WolfPage {
    int32_t trigger;
    VECTOR(WolfCondition) conditions;
    Slice graphic;
    int32_t tile; /* shown in place of a graphic, or WOLF_NONE */
    int32_t direction, pattern, opacity, shadow;
    int32_t speed, frequency, movement, options;
    int32_t reach_x, reach_y;
    int32_t route; /* in the game's */
    int32_t function;
    WolfScript *script; /* while compiling */
} WolfPage;

typedef struct WolfMapEvent {
    Slice name;
    int32_t id, x, y;
    VECTOR(WolfPage) pages;
} WolfMapEvent;

typedef struct WolfMap {
    Slice name; /* its path, less any ending */
    int32_t id; /* or WOLF_NONE, where the system database does not list it */
    int32_t tileset, width, height, layers;
    int32_t first_event;         /* how many events the maps before it have */
    WolfNumbers tiles;           /* by layer, row and column, as the editor stores them; or empty */
    VECTOR(WolfMapEvent) events; /* by rising id */
} WolfMap;

typedef enum WolfPassage {
    WOLF_NO_DOWN = 1,
    WOLF_NO_LEFT = 2,
    WOLF_NO_RIGHT = 4,
    WOLF_NO_UP = 8,
    WOLF_NO_WAY = 15,
    WOLF_OVER_HERO = 16,
    WOLF_BY_QUARTERS = 32, /* the first four then say which quarters are walls */
    WOLF_THICKET = 64,
    WOLF_COUNTER = 128,
    WOLF_HIDES_BEHIND = 256,
    WOLF_AS_BELOW = 512
} WolfPassage;

typedef struct WolfTileset {
    int32_t automatic_count; /* the chips before the first plain one */
    WolfNumbers passage, tags;
} WolfTileset;

typedef enum WolfDatabaseKind {
    WOLF_CHANGEABLE,
    WOLF_SYSTEM,
    WOLF_USER,
    WOLF_DATABASE_COUNT
} WolfDatabaseKind;

/* A field's starting cells are in `texts` or `numbers`; rows past those hold its default. */
typedef struct WolfField {
    Slice name;
    int32_t is_text, initial;
    WolfNumbers numbers;
    Slices texts;
} WolfField;

enum {
    WOLF_NAMED_BY_HAND,
    WOLF_NAMED_BY_TEXT,
    WOLF_NAMED_AS_PREVIOUS,
    WOLF_NAMED_AS_OTHER = 10000,       /* times 1 for system, 2 for user or 3 for changeable, plus the type */
    WOLF_NAMED_BY_A_TYPE_NAME = 100000 /* added to that */
};

typedef struct WolfType {
    Slice name;
    int32_t declared; /* by a database file; otherwise it takes whatever is written to it */
    int32_t written;  /* some command may write to it */
    int32_t naming;
    Slice naming_type;                /* while compiling: the other type, where it is given by name */
    Position position;                /* likewise: where it is declared */
    int32_t name_database, name_type; /* the type whose row names it has; often itself */
    int32_t row_count;
    Slices row_names;
    VECTOR(WolfField) fields;
} WolfType;

typedef struct WolfDatabase {
    int32_t loaded;
    VECTOR(WolfType) types;
} WolfDatabase;

typedef struct WolfSettings {
    int32_t version; /* of the engine, in hundredths */
    int32_t tile_size, screen_width, screen_height, screen_scale, frame_rate;
    int32_t directions, whole_steps, square_hero, language;
    int32_t hero_speeds[WOLF_SPEEDS], event_speeds[WOLF_SPEEDS];
} WolfSettings;

typedef struct WolfGame {
    WolfSettings settings;
    VECTOR(WolfEvent) events; /* by rising id, then those with none */
    VECTOR(WolfMap) maps;
    VECTOR(WolfTileset) tilesets;
    VECTOR(WolfRoute) routes;
    WolfDatabase databases[WOLF_DATABASE_COUNT];
} WolfGame;

Slice wolf_game_write(Heap *heap, WolfGame *game);
/* Borrows from `data`. Returns false for anything that the compiler could not have written. */
bool wolf_game_read(Heap *heap, Slice data, WolfGame *game);

/* The index of the common event, or of the event on a map, that has an id; or WOLF_NONE. */
int32_t wolf_event_with_id(const WolfGame *game, int32_t id);
int32_t wolf_map_event_with_id(const WolfMap *map, int32_t id);
/* Of all maps together. */
uint32_t wolf_map_event_count(const WolfGame *game);
/* Where the Self of a map's event start. */
int32_t wolf_selves_of(const WolfMap *map, const WolfMapEvent *event);
/* NULL where there is none. */
const WolfType *wolf_type(const WolfGame *game, int32_t database, int32_t type);
/* The field that names the rows of a type, or WOLF_NONE where `row_names` do. */
int32_t wolf_naming_field(const WolfType *type);
/* The names that a type's rows start with. */
const Slices *wolf_row_names(const WolfGame *game, const WolfType *type);
/* "changeable", "system" or "user". */
const char *wolf_database_noun(int32_t database);

#endif

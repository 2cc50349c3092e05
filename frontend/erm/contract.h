/* What the ERM front end and the ERM runtime agree on: the store's variables, the codes of faults, how an
 * event is called, and the module's section. */
#ifndef MODVM_FRONTEND_ERM_CONTRACT_H
#define MODVM_FRONTEND_ERM_CONTRACT_H

#include "frontend/common/frontend.h"

extern const Frontend erm_frontend;

enum {
    ERM_V_COUNT = 10000,
    ERM_FLAG_COUNT = 1000,
    ERM_QUICK_COUNT = 15,
    ERM_X_COUNT = 16,
    ERM_Y_COUNT = 100,
    ERM_W_COUNT = 200,
    ERM_Z_COUNT = 1000,
    ERM_LOCAL_Z_COUNT = 10,
    ERM_HERO_COUNT = 156,
    ERM_PLAYER_COUNT = 8,
    ERM_TIMER_COUNT = 100,
    ERM_MOST_DAYS = 1000000, /* of one request */
    ERM_LONGEST_Z = 511,
    ERM_LONGEST_MACRO = 16,
    ERM_MOST_PARAMETERS = 16,
    ERM_MOST_SERVICE_PARAMETERS = 24, /* of SN */
    ERM_MOST_SELECTORS = 5,
    ERM_MOST_KEYS = 4,               /* of a property */
    ERM_MOST_HOLES = 6,              /* in a computed name that is not joined first */
    ERM_FIRST_TEMPORARY = 1000000000 /* the z index of the first temporary string */
};

typedef enum ErmTimerField {
    ERM_TIMER_FIRST_DAY,
    ERM_TIMER_LAST_DAY,
    ERM_TIMER_PERIOD,
    ERM_TIMER_PLAYERS,
    ERM_TIMER_FIELDS
} ErmTimerField;

/* The cells of the variable STATE. */
typedef enum ErmStateCell {
    ERM_STATE_EVENT_X, /* these five are what v998..v1000 and flags 999 and 1000 get on entry to an event */
    ERM_STATE_EVENT_Y,
    ERM_STATE_EVENT_LEVEL,
    ERM_STATE_LOCAL_HUMAN,
    ERM_STATE_HUMAN,
    ERM_STATE_DAY,
    ERM_STATE_DAY_PLAYED, /* its turns have begun, so the next day to be played is another */
    ERM_STATE_HERO,
    ERM_STATE_PLAYER,
    ERM_STATE_W_BASE, /* where the w variables of the hero that IF:W chose begin */
    ERM_STATE_UNREAD, /* while instructions run: how many handlers are further on in the text */
    ERM_STATE_CELLS
} ErmStateCell;

/* An event keeps its locals in registers. Only instructions, and events whose locals a built-in must see,
 * use X, Y, E, QUICK and LOCAL_Z. W is declared only in a program that uses it. */
#define ERM_STORES(ENTRY) \
    ENTRY(V, "v", CELLS, ERM_V_COUNT) \
    ENTRY(FLAGS, "flag", CELLS, ERM_FLAG_COUNT) \
    ENTRY(X, "x", CELLS, ERM_X_COUNT) \
    ENTRY(Y, "y", CELLS, ERM_Y_COUNT) \
    ENTRY(E, "e", CELLS, ERM_Y_COUNT) \
    ENTRY(QUICK, "f..t", CELLS, ERM_QUICK_COUNT) \
    ENTRY(GLOBAL_Y, "y-", CELLS, ERM_Y_COUNT) \
    ENTRY(GLOBAL_E, "e-", CELLS, ERM_Y_COUNT) \
    ENTRY(Z, "z", SLOTS, ERM_Z_COUNT) \
    ENTRY(LOCAL_Z, "z-", SLOTS, ERM_LOCAL_Z_COUNT) \
    ENTRY(TIMERS, "timers", CELLS, (ERM_TIMER_COUNT * ERM_TIMER_FIELDS)) \
    ENTRY(STATE, "state", CELLS, ERM_STATE_CELLS) \
    ENTRY(ANSWERS, "answers", SLOTS, ERM_MOST_SERVICE_PARAMETERS + 1) \
    ENTRY(DIALOG, "dialog", SLOTS, ERM_MOST_PARAMETERS) \
    ENTRY(INTEGER_ARRAYS, "integer arrays", TABLE, 1) \
    ENTRY(TEXT_ARRAYS, "text arrays", TABLE, 1) \
    ENTRY(W, "w", CELLS, (ERM_HERO_COUNT * ERM_W_COUNT))

typedef enum ErmStore {
#define ENTRY(name, spelling, kind, count) ERM_STORE_##name,
    ERM_STORES(ENTRY)
#undef ENTRY
    ERM_STORE_COUNT
} ErmStore;

typedef struct ErmStoreInfo {
    const char *name;
    IrVariableKind kind;
    uint32_t count;
} ErmStoreInfo;

extern const ErmStoreInfo erm_stores[ERM_STORE_COUNT];

#define ERM_FAULTS(ENTRY) \
    ENTRY(SYNTAX, "erm-syntax") \
    ENTRY(UNTERMINATED, "erm-unterminated") \
    ENTRY(UNKNOWN_TRIGGER, "erm-unknown-trigger") \
    ENTRY(UNKNOWN_RECEIVER, "erm-unknown-receiver") \
    ENTRY(UNKNOWN_COMMAND, "erm-unknown-command") \
    ENTRY(UNKNOWN_CONSTANT, "erm-unknown-constant") \
    ENTRY(UNKNOWN_MACRO, "erm-unknown-macro") \
    ENTRY(MISSING_FRAMEWORK, "erm-missing-framework") \
    ENTRY(CONSTANT, "erm-constant") \
    ENTRY(LOCAL, "erm-local") \
    ENTRY(LABEL, "erm-label") \
    ENTRY(NO_TRIGGER, "erm-no-trigger") \
    ENTRY(PARAMETERS, "erm-parameters") \
    ENTRY(TYPE, "erm-type") \
    ENTRY(INDEX, "erm-index") \
    ENTRY(BLOCK, "erm-block") \
    ENTRY(DIVISION, "erm-division-by-zero") \
    ENTRY(ARRAY, "erm-array") \
    ENTRY(ADDRESS, "erm-address") \
    ENTRY(RAISED, "erm-raised") \
    ENTRY(LIMIT, "erm-limit") \
    ENTRY(DATA_FILE, "erm-data-file") \
    ENTRY(WOG_ONLY, "erm-wog-only") \
    ENTRY(MISSING_END, "erm-missing-en") \
    ENTRY(UNDEFINED_FUNCTION, "erm-undefined-function") \
    ENTRY(MISSING_TEXT, "erm-missing-text") \
    ENTRY(HEADER, "erm-header") \
    ENTRY(IGNORED, "erm-ignored") \
    ENTRY(ODD_SPACE, "erm-odd-space") \
    ENTRY(ENGINE_QUIRK, "erm-engine-quirk")

typedef enum ErmFault {
#define ENTRY(name, code) ERM_FAULT_##name,
    ERM_FAULTS(ENTRY)
#undef ENTRY
    ERM_FAULT_COUNT
} ErmFault;

extern const char *const erm_fault_codes[ERM_FAULT_COUNT];

/* What the built-in `enter` puts aside until `leave`, beside the temporaries and arrays of the event. */
enum {
    ERM_ENTER_NUMBERS = 1, /* x, y, e and f..t, which it then clears */
    ERM_ENTER_TEXTS = 2,   /* z-1..z-10 */
    ERM_ENTER_INHERIT = 4, /* which are not emptied */
    ERM_ENTER_GLOBAL_Y = 8 /* y-1..y-100 */
};

/* Bits for the locals that pass into an event: x1..x16, then f..t. */
#define ERM_X_BITS ((1U << ERM_X_COUNT) - 1)
#define ERM_QUICK_BITS (((1U << ERM_QUICK_COUNT) - 1) << ERM_X_COUNT)

/* What else an event may be passed. */
typedef enum ErmExtra {
    ERM_EXTRA_COUNT,  /* of the arguments */
    ERM_EXTRA_SYNTAX, /* two bits for each argument, as FU:S gives them */
    ERM_EXTRA_TEXTS,  /* a bit for each x that names a string to leave in ANSWERS */
    ERM_EXTRA_LOOPING,
    ERM_EXTRA_STEP,
    ERM_EXTRA_STOP,
    ERM_EXTRA_GIVEN_TEXTS, /* a bit for each x whose string comes as a reference too */
    ERM_EXTRAS
} ErmExtra;

#define ERM_PLAIN_SYNTAX 0x55555555

/* An event's function takes its inputs, then its extras, and returns its outputs, each in bit order. It may
 * take references too, for which nothing will always do. */
typedef struct ErmSignature {
    uint32_t inputs, extras, outputs;
} ErmSignature;

/* The traits of a game command, which the built-in `game` is given: a count of keys, and these. */
enum {
    ERM_TRAIT_KEYS = 0xFF,
    ERM_TRAIT_ACTION = 0x100 /* it does something, and is no property */
};

/* The built-ins `property` and `set_property` are given a command's name, then a unit for each of these. */
enum {
    ERM_PROPERTY_SELECTORS = 4, /* a digit that counts them */
    ERM_PROPERTY_KEYS,
    ERM_PROPERTY_NAME_LENGTH
};

/* What SN:M tells of an array, in the order of its parameters. */
typedef enum ErmArrayFact {
    ERM_ARRAY_COUNT,
    ERM_ARRAY_TYPE,
    ERM_ARRAY_STORAGE,
    ERM_ARRAY_ADDRESS
} ErmArrayFact;

/* What an infinite result becomes. */
#define ERM_LARGEST_FLOAT 3.4e38F

/* For the built-in `round`, beside -1 for down, 0 for the nearest and 1 for up. */
#define ERM_TOWARD_ZERO 2

/* The addresses that stand for x1..x16. */
#define ERM_X_ADDRESS 0x30000000

/* The section holds its version and the index of the function that runs the instructions. Then come these
 * lists, each after its count: events (id, function, signature), names (text, id), constants (text, value),
 * macros (text, kind, number), .ert rows (index, text) and translations (key, text). */
#define ERM_SECTION "erm"
enum {
    ERM_SECTION_VERSION = 1
};

#endif

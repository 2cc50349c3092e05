/* The one command list. Text, event code and binary files all become the editor's own records: a code, some
 * numbers and some strings. The layouts below are those records'. */
#ifndef MODVM_FRONTEND_WOLF_COMMAND_H
#define MODVM_FRONTEND_WOLF_COMMAND_H

#include "frontend/wolf/address.h"
#include "ir/base/source/source.h"

typedef enum WolfCode {
    WOLF_BLANK = 0,
    WOLF_CHECKPOINT = 99,
    WOLF_MESSAGE = 101,
    WOLF_CHOICE = 102, /* (flags) (caption...) */
    WOLF_COMMENT = 103,
    WOLF_STOP_CHOICE = 104,
    WOLF_STOP_MESSAGE = 105,
    WOLF_DEBUG = 106,
    WOLF_CLEAR_DEBUG = 107,
    WOLF_IF_NUMBER = 111,  /* (flags, then a, b, test for each) */
    WOLF_IF_TEXT = 112,    /* (flags, a and test for each, b for each) (text for each) */
    WOLF_SET_NUMBER = 121, /* (x, a, b, flags[, range - 1]), or (.., flags, type, row, field) */
    WOLF_SET_TEXT = 122,   /* (x, flags[, source]) (text[, second text]) */
    WOLF_READ_KEY = 123,   /* (x, flags[, key code]) */
    WOLF_QUERY = 124,      /* (x, flags, subject, detail) */
    WOLF_PRESS_KEY = 125,
    WOLF_BAN_KEYS = 126, /* (flags) */
    WOLF_TRANSFER = 130, /* (who, x, y, map, flags[, direction]) */
    WOLF_SOUND = 140,
    WOLF_SPEECH = 141,
    WOLF_PICTURE = 150, /* see WolfPictureNumber */
    WOLF_TINT = 151,
    WOLF_SET_TRANSITION = 160,
    WOLF_PREPARE_TRANSITION = 161,
    WOLF_RUN_TRANSITION = 162,
    WOLF_LOOP = 170,
    WOLF_BREAK = 171,
    WOLF_RETURN = 172,
    WOLF_ERASE = 173, /* (who, frames) */
    WOLF_TITLE = 174,
    WOLF_QUIT = 175,
    WOLF_CONTINUE = 176,
    WOLF_FREEZE = 177,
    WOLF_THAW = 178,
    WOLF_REPEAT = 179,
    WOLF_WAIT = 180,
    WOLF_MOVE = 201, /* (who), and a route */
    WOLF_WAIT_FOR_MOVES = 202,
    WOLF_CALL = 210,    /* (event, flags, argument..., result) (name, text...); or (event, page - 1) */
    WOLF_RESERVE = 211, /* (event) */
    WOLF_LABEL = 212,
    WOLF_JUMP = 213,
    WOLF_SAVE_OR_LOAD = 220, /* (1 to load, file) */
    WOLF_READ_SAVE = 221,    /* (x, file, address, indirect) */
    WOLF_WRITE_SAVE = 222,   /* (value, file, address, indirect) */
    WOLF_ALLOW_MOVES = 230,
    WOLF_FORBID_MOVES = 231,
    WOLF_SET_PASSAGE = 240, /* (chip, flags) */
    WOLF_SET_TILESET = 241,
    WOLF_SET_TILES = 242, /* (layer, x, y, width, height, chip) */
    WOLF_DATABASE = 250,  /* (type, row, field, flags[, x]) (text, type's name, row's, field's) */
    WOLF_CSV = 251,
    WOLF_EDIT_ROWS = 252,  /* which edit it is, only its text tells */
    WOLF_ARRAY = 255,      /* read as WOLF_DATABASE */
    WOLF_EDIT_ARRAY = 257, /* as WOLF_EDIT_ROWS */
    WOLF_DOWNLOAD = 260,
    WOLF_PARTY = 270,
    WOLF_SHAKE = 280,
    WOLF_SCROLL = 281,
    WOLF_EFFECT = 290,
    WOLF_CALL_NAMED = 300, /* as WOLF_CALL */
    WOLF_ARM = 401,        /* (number; in a choice, 1 + the caption's) */
    WOLF_SPECIAL_ARM = 402,
    WOLF_ELSE = 420,
    WOLF_CANCEL_ARM = 421,
    WOLF_END_LOOP = 498,
    WOLF_END_BRANCH = 499,
    WOLF_PRO = 1000,
    /* Known from their text alone, so these codes are not the editor's. */
    WOLF_INSERT_ROWS = 100001, /* (type, row, field, flags, count) and names, as WOLF_DATABASE */
    WOLF_REMOVE_ROWS,
    WOLF_COPY_ROW, /* the count is where it comes from */
    WOLF_SORT_ROWS
} WolfCode;

/* A field of a record: `width` bits of one of its numbers, from bit `shift` up. */
#define WOLF_BITS(number, shift, width) ((number) << 16 | (shift) << 8 | (width))
#define WOLF_BITS_NUMBER(bits) ((uint32_t)(bits) >> 16)
#define WOLF_BITS_SHIFT(bits) ((uint32_t)(bits) >> 8 & 0xFF)
#define WOLF_BITS_WIDTH(bits) ((uint32_t)(bits)&0xFF)
#define WOLF_BITS_MASK(bits) (UINT32_MAX >> (32 - WOLF_BITS_WIDTH(bits)) << WOLF_BITS_SHIFT(bits))
/* The field that is `index` further along a row of like ones. */
#define WOLF_NTH(bits, index) ((bits) + WOLF_BITS(0, (int32_t)(index) * (int32_t)WOLF_BITS_WIDTH(bits), 0))
/* A number that holds only this value, in this field. */
#define WOLF_PACK(bits, value) ((int32_t)((uint32_t)(value) << WOLF_BITS_SHIFT(bits) & WOLF_BITS_MASK(bits)))
/* In a set of small numbers, such as the captions that a choice offers. */
#define WOLF_MEMBER(index) ((int32_t)(1U << (index)))

/* Every field, by command. One that says "each" is the first of a row: see WOLF_NTH(). */
enum {
    WOLF_BRANCH_ARMS = WOLF_BITS(0, 0, 4), /* WOLF_IF_NUMBER, WOLF_IF_TEXT and WOLF_CHOICE */
    WOLF_CHOICE_CANCEL_RULE = WOLF_BITS(0, 4, 4),
    WOLF_IF_NUMBER_TEST = WOLF_BITS(3, 0, 4), /* a WolfTest; these five are of the first test */
    WOLF_IF_NUMBER_LITERAL = WOLF_BITS(3, 4, 1),
    WOLF_IF_TEXT_LEFT = WOLF_BITS(1, 0, 24),
    WOLF_IF_TEXT_WITH_VARIABLE = WOLF_BITS(1, 24, 1),
    WOLF_IF_TEXT_TEST = WOLF_BITS(1, 28, 4),

    WOLF_SUM_OPTIONS = WOLF_BITS(3, 0, 8), /* WOLF_SET_NUMBER: the next four together */
    WOLF_SUM_LIMITED = WOLF_BITS(3, 0, 1),
    WOLF_SUM_REAL = WOLF_BITS(3, 1, 1),
    WOLF_SUM_LITERAL = WOLF_BITS(3, 2, 1),  /* each of a and b */
    WOLF_SUM_INDIRECT = WOLF_BITS(3, 4, 1), /* each of x, a and b */
    WOLF_SUM_ASSIGNMENT = WOLF_BITS(3, 8, 4),
    WOLF_SUM_OPERATOR = WOLF_BITS(3, 12, 4),
    WOLF_SUM_RANGE = WOLF_BITS(3, 16, 1),

    WOLF_SET_TEXT_SOURCE = WOLF_BITS(1, 0, 4),
    WOLF_SET_TEXT_INDIRECT = WOLF_BITS(1, 4, 1),
    WOLF_SET_TEXT_OPERATION = WOLF_BITS(1, 8, 4),
    WOLF_SET_TEXT_CANCELLABLE = WOLF_BITS(1, 12, 1),
    WOLF_SET_TEXT_REWRITES = WOLF_BITS(1, 13, 1),
    WOLF_SET_TEXT_SIXTEENS = WOLF_BITS(1, 18, 4), /* of the operation */

    WOLF_READ_KEY_BASIC = WOLF_BITS(1, 0, 7), /* the next two together */
    WOLF_READ_KEY_DIRECTIONS = WOLF_BITS(1, 0, 4),
    WOLF_READ_KEY_BUTTON = WOLF_BITS(1, 4, 1), /* each of confirm, cancel and sub; or the mouse's three */
    WOLF_READ_KEY_WAITS = WOLF_BITS(1, 7, 1),
    WOLF_READ_KEY_DEVICE = WOLF_BITS(1, 8, 2),
    WOLF_READ_KEY_ONE = WOLF_BITS(1, 12, 1),
    WOLF_READ_KEY_RELEASED = WOLF_BITS(1, 29, 1), /* these two are known from their text alone */
    WOLF_READ_KEY_HELD = WOLF_BITS(1, 30, 1),
    WOLF_KEY_SET_KEYS = WOLF_BITS(0, 0, 8), /* WOLF_BAN_KEYS and WOLF_PRESS_KEY */
    WOLF_KEY_SET_LEVEL = WOLF_BITS(0, 8, 8),
    WOLF_KEY_SET_DEVICE = WOLF_BITS(0, 24, 8),

    WOLF_QUERY_LIMITED = WOLF_BITS(1, 0, 1),
    WOLF_QUERY_NEWER_OPTIONS = WOLF_BITS(1, 1, 3),
    WOLF_QUERY_INDIRECT = WOLF_BITS(1, 4, 1),
    WOLF_QUERY_PRECISE = WOLF_BITS(1, 5, 1),
    WOLF_QUERY_ON_SCREEN = WOLF_BITS(1, 6, 2),
    WOLF_QUERY_ASSIGNMENT = WOLF_BITS(1, 8, 4),
    WOLF_QUERY_SUBJECT = WOLF_BITS(1, 12, 4),
    WOLF_QUERY_PLACE_QUESTION = WOLF_BITS(1, 16, 8),

    WOLF_DRAW_ACTION = WOLF_BITS(0, 0, 4), /* WOLF_PICTURE */
    WOLF_DRAW_SOURCE = WOLF_BITS(0, 4, 4),
    WOLF_DRAW_BLENDING = WOLF_BITS(0, 8, 4), /* 15 for as before */
    WOLF_DRAW_ANCHOR = WOLF_BITS(0, 12, 4),
    WOLF_DRAW_RELATIVE = WOLF_BITS(0, 16, 1),
    WOLF_DRAW_ZOOM_FORM = WOLF_BITS(0, 20, 4), /* for both ways, the width, the height, or one each */
    WOLF_DRAW_RANGE = WOLF_BITS(0, 24, 1),
    WOLF_DRAW_COLOURING = WOLF_BITS(12, 24, 8), /* none, as before, or from WOLF_DRAW_RED on */

    WOLF_CALL_NUMBERS = WOLF_BITS(1, 0, 4),
    WOLF_CALL_TEXTS = WOLF_BITS(1, 4, 4),
    WOLF_CALL_TEXT_LITERAL = WOLF_BITS(1, 12, 1), /* each string */
    WOLF_CALL_RESULT = WOLF_BITS(1, 24, 1),

    WOLF_CELL_INDIRECT = WOLF_BITS(3, 0, 1), /* WOLF_DATABASE, and the edits of rows */
    WOLF_CELL_TEXT = WOLF_BITS(3, 1, 1),
    WOLF_CELL_ASSIGNMENT = WOLF_BITS(3, 4, 4),
    WOLF_CELL_DATABASE = WOLF_BITS(3, 8, 4),
    WOLF_CELL_READ = WOLF_BITS(3, 12, 1),
    WOLF_CELL_NAMED = WOLF_BITS(3, 16, 1),      /* each of type, row and field */
    WOLF_CELL_DESCENDING = WOLF_BITS(3, 28, 1), /* these two are known from their text alone */
    WOLF_CELL_IN_COLUMN = WOLF_BITS(3, 29, 1),  /* the edit is of one X column of an XY array */

    WOLF_TRANSFER_PRECISE = WOLF_BITS(4, 0, 1),
    WOLF_TRANSFER_TRANSITION = WOLF_BITS(4, 4, 2),
    WOLF_SOUND_ACTION = WOLF_BITS(0, 0, 4),
    WOLF_SOUND_KIND = WOLF_BITS(0, 4, 4),    /* BGM, BGS or SE */
    WOLF_SOUND_LISTED = WOLF_BITS(0, 8, 16), /* -1 to stop */
    WOLF_SOUND_NAMING = WOLF_BITS(0, 24, 8), /* by its list, a variable or a file */
    WOLF_TINT_COLOUR = WOLF_BITS(0, 0, 8),   /* each of red, green and blue */
    WOLF_TINT_FLASHES = WOLF_BITS(0, 24, 8),
    WOLF_SHAKE_POWER = WOLF_BITS(0, 0, 4), /* less 1, as is the next */
    WOLF_SHAKE_SPEED = WOLF_BITS(0, 4, 4),
    WOLF_SHAKE_KIND = WOLF_BITS(0, 8, 8),
    WOLF_TRANSITION_FRAMES = WOLF_BITS(1, 0, 16),
    WOLF_TRANSITION_WAITS = WOLF_BITS(1, 16, 1),
    WOLF_PARTY_ACTION = WOLF_BITS(0, 0, 4),
    WOLF_PARTY_SPECIAL = WOLF_BITS(0, 4, 4),
    WOLF_PARTY_BY_VARIABLE = WOLF_BITS(0, 8, 1),
    WOLF_EFFECT_TARGET = WOLF_BITS(0, 0, 4), /* a picture, a character, the map or the mask */
    WOLF_EFFECT_KIND = WOLF_BITS(0, 4, 8),

    WOLF_TRIGGER_KIND = WOLF_BITS(0, 0, 4), /* of a common event's header, or a page's condition */
    WOLF_TRIGGER_IS_ON = WOLF_BITS(0, 0, 1),
    WOLF_TRIGGER_TEST = WOLF_BITS(0, 4, 4)
};

typedef enum WolfAssignment {
    WOLF_ASSIGN,
    WOLF_ASSIGN_ADD,
    WOLF_ASSIGN_SUBTRACT,
    WOLF_ASSIGN_MULTIPLY,
    WOLF_ASSIGN_DIVIDE,
    WOLF_ASSIGN_REMAINDER,
    WOLF_ASSIGN_RAISE,
    WOLF_ASSIGN_LOWER,
    WOLF_ASSIGN_ABSOLUTE,
    WOLF_ASSIGN_ANGLE,
    WOLF_ASSIGN_SINE,
    WOLF_ASSIGN_COSINE,
    WOLF_ASSIGN_ROOT,
    WOLF_ASSIGNMENT_COUNT
} WolfAssignment;

typedef enum WolfOperator {
    WOLF_PLUS,
    WOLF_MINUS,
    WOLF_TIMES,
    WOLF_OVER,
    WOLF_MODULO,
    WOLF_BIT_AND,
    WOLF_BETWEEN,
    WOLF_BIT_OR,
    WOLF_BIT_XOR,
    WOLF_SHIFT,
    WOLF_OPERATOR_COUNT
} WolfOperator;

typedef enum WolfTextOperation {
    WOLF_TEXT_ASSIGN,
    WOLF_TEXT_APPEND,
    WOLF_TEXT_COPY_LINE,
    WOLF_TEXT_CUT_LINE,
    WOLF_TEXT_CUT_FIRST,
    WOLF_TEXT_READ_FILE,
    WOLF_TEXT_WRITE_FILE,
    WOLF_TEXT_LIST_FILES,
    WOLF_TEXT_DELETE,
    WOLF_TEXT_REPLACE,
    WOLF_TEXT_BEFORE,
    WOLF_TEXT_AFTER,
    WOLF_TEXT_READ_ENCRYPTED,
    WOLF_TEXT_WRITE_ENCRYPTED,
    WOLF_TEXT_READ_BASE64,
    WOLF_TEXT_WRITE_BASE64,
    WOLF_TEXT_PLAIN,
    WOLF_TEXT_CUT_LAST,
    WOLF_TEXT_HIDDEN,
    WOLF_TEXT_CUT_TO,
    WOLF_TEXT_SUBSTITUTE,
    WOLF_TEXT_EXTRACT_ALL,
    WOLF_TEXT_EXTRACT,
    WOLF_TEXT_OPERATION_COUNT
} WolfTextOperation;

/* Whether it takes a piece out of its source. */
static inline bool wolf_text_is_cut(int32_t operation)
{
    return operation == WOLF_TEXT_CUT_LINE || operation == WOLF_TEXT_CUT_FIRST ||
           operation == WOLF_TEXT_CUT_LAST || operation == WOLF_TEXT_CUT_TO;
}

typedef enum WolfTextSource {
    WOLF_FROM_TEXT,
    WOLF_FROM_VARIABLE,
    WOLF_FROM_POINTER,
    WOLF_FROM_KEYBOARD
} WolfTextSource;

typedef enum WolfTextTest {
    WOLF_TEXT_SAME,
    WOLF_TEXT_DIFFERS,
    WOLF_TEXT_CONTAINS,
    WOLF_TEXT_STARTS,
    WOLF_TEXT_LACKS,
    WOLF_TEXT_ENDS,
    WOLF_TEXT_MATCHES
} WolfTextTest;

/* Where WOLF_DATABASE has its x; then what may stand for a database, and for an index. */
enum {
    WOLF_CELL_VALUE = 4,
    WOLF_XY_ARRAYS = WOLF_DATABASE_COUNT,
    WOLF_ASK_COUNT = -1,
    WOLF_CLEAR = -2,
    WOLF_ASK_NAME = -3
};

/* A choice's answers after its captions, and the numbers of WOLF_SPECIAL_ARM. */
enum {
    WOLF_MOST_CAPTIONS = 15,
    WOLF_ANSWER_LEFT = 100,
    WOLF_ANSWER_RIGHT,
    WOLF_ANSWER_STOPPED
};

/* WOLF_READ_KEY's devices after the basic keys, and the flags that its code is known to have. */
enum {
    WOLF_KEYBOARD = 1,
    WOLF_PAD,
    WOLF_MOUSE,
    WOLF_KEYS_KNOWN = 0x13FF
};

/* In WOLF_KEY_SET_KEYS. */
enum {
    WOLF_KEYS_CONFIRM = 1,
    WOLF_KEYS_CANCEL = 2,
    WOLF_KEYS_SUB = 4,
    WOLF_KEYS_DOWN = 16,
    WOLF_KEYS_LEFT = 32,
    WOLF_KEYS_RIGHT = 64,
    WOLF_KEYS_UP = 128
};

typedef enum WolfSubject {
    WOLF_OF_CHARACTER = 1,
    WOLF_OF_PLACE,
    WOLF_OF_GAME,
    WOLF_OF_PICTURE
} WolfSubject;

/* In each of these four, questions from 200 are known from their text alone. */
typedef enum WolfCharacterQuestion {
    WOLF_CHARACTER_X,
    WOLF_CHARACTER_Y,
    WOLF_CHARACTER_PRECISE_X,
    WOLF_CHARACTER_PRECISE_Y,
    WOLF_CHARACTER_HEIGHT,
    WOLF_CHARACTER_DIRECTION,
    WOLF_CHARACTER_SCREEN_X,
    WOLF_CHARACTER_SCREEN_Y,
    WOLF_CHARACTER_SHADOW,
    WOLF_CHARACTER_TAG,
    WOLF_CHARACTER_ID,
    WOLF_CHARACTER_ON_SCREEN,
    WOLF_CHARACTER_PAGE,
    WOLF_CHARACTER_TRIGGER,
    WOLF_CHARACTER_REACH_X,
    WOLF_CHARACTER_REACH_Y,
    WOLF_CHARACTER_PATTERN,
    WOLF_CHARACTER_MOVING,
    WOLF_CHARACTER_OPACITY = 200,
    WOLF_CHARACTER_SPEED,
    WOLF_CHARACTER_FREQUENCY,
    WOLF_CHARACTER_THROUGH
} WolfCharacterQuestion;

typedef enum WolfPlaceQuestion {
    WOLF_PLACE_TAG,
    WOLF_PLACE_EVENT,
    WOLF_PLACE_WALL,
    WOLF_PLACE_BLOCKED,
    WOLF_PLACE_CHIP,
    WOLF_PLACE_LAYER_CHIP,    /* three layers */
    WOLF_PLACE_LAYER_TAG = 8, /* likewise */
    WOLF_PLACE_COUNTER = 200
} WolfPlaceQuestion;

typedef enum WolfGameQuestion {
    WOLF_GAME_MAP,
    WOLF_GAME_CALLER = 14,
    WOLF_GAME_WIDTH,
    WOLF_GAME_HEIGHT,
    WOLF_GAME_THIS_EVENT,
    WOLF_GAME_MAIN_EVENT,
    WOLF_GAME_TILESET = 200,
    WOLF_GAME_EVENT_COUNT,
    WOLF_GAME_LANGUAGE,
    WOLF_QUERY_UNKNOWN = 255 /* of any subject */
} WolfGameQuestion;

typedef enum WolfPictureQuestion {
    WOLF_PICTURE_X,
    WOLF_PICTURE_Y,
    WOLF_PICTURE_WIDTH,
    WOLF_PICTURE_HEIGHT,
    WOLF_PICTURE_PATTERN,
    WOLF_PICTURE_OPACITY,
    WOLF_PICTURE_ANGLE,
    WOLF_PICTURE_ZOOM,
    WOLF_PICTURE_UNDER_MOUSE,
    WOLF_PICTURE_SHOWN,
    WOLF_PICTURE_TEXT_DONE,
    WOLF_PICTURE_ZOOM_X,
    WOLF_PICTURE_ZOOM_Y,
    WOLF_PICTURE_CORNERS /* eight of them */
} WolfPictureQuestion;

/* Where WOLF_PICTURE keeps what. Erasing has (flags, first, frames, delay, 0, last). */
typedef enum WolfPictureNumber {
    WOLF_DRAW_FIRST = 1,
    WOLF_DRAW_FRAMES,
    WOLF_DRAW_WIDTH,
    WOLF_DRAW_HEIGHT,
    WOLF_DRAW_PATTERN,
    WOLF_DRAW_OPACITY,
    WOLF_DRAW_X,
    WOLF_DRAW_Y,
    WOLF_DRAW_ZOOM,
    WOLF_DRAW_ANGLE,
    WOLF_DRAW_VARIABLE,
    WOLF_DRAW_DELAY = 13,
    WOLF_DRAW_LAST,
    WOLF_DRAW_RED,
    WOLF_DRAW_ZOOM_Y = WOLF_DRAW_RED + 3
} WolfPictureNumber;

enum {
    WOLF_DRAW_SHOW,
    WOLF_DRAW_MOVE,
    WOLF_DRAW_ERASE,
    WOLF_DRAW_FORGET_DELAY,
    WOLF_UNCHANGED = -1000000
};

typedef enum WolfPictureSource {
    WOLF_IMAGE,
    WOLF_IMAGE_VARIABLE,
    WOLF_LETTERS,
    WOLF_WINDOW,
    WOLF_WINDOW_VARIABLE
} WolfPictureSource;

/* Some of WOLF_EFFECT's first numbers. */
#define WOLF_EFFECT_OF(target, kind) \
    (WOLF_PACK(WOLF_EFFECT_TARGET, target) | WOLF_PACK(WOLF_EFFECT_KIND, kind))
enum {
    WOLF_FILTER_HUE = WOLF_EFFECT_OF(0, 21),
    WOLF_FILTER_MONOTONE = WOLF_EFFECT_OF(0, 22),
    WOLF_FILTER_BLUR = WOLF_EFFECT_OF(0, 23),
    WOLF_FILTER_INVERT = WOLF_EFFECT_OF(0, 24),
    WOLF_FILTER_LEVELS = WOLF_EFFECT_OF(0, 26),
    WOLF_MASK_RESET = WOLF_EFFECT_OF(3, 0),
    WOLF_MASK_PICTURES = WOLF_EFFECT_OF(3, 1),
    WOLF_UNMASK_PICTURES = WOLF_EFFECT_OF(3, 2),
    WOLF_MASK_SHOW_ALL = WOLF_EFFECT_OF(3, 3),
    WOLF_MASK_HIDE_ALL = WOLF_EFFECT_OF(3, 4),
    WOLF_MASK_SHOW = WOLF_EFFECT_OF(3, 5),
    WOLF_MASK_HIDE = WOLF_EFFECT_OF(3, 6)
};

/* WOLF_TRANSFER's own numbers for who moves. */
enum {
    WOLF_TRANSFER_HERO = -1,
    WOLF_TRANSFER_THIS_EVENT = -2,
    WOLF_TRANSFER_TO_LISTED = -10001
};

typedef struct WolfCommand {
    int32_t code;
    Position position, end;
    int32_t literals; /* the set of numbers that are themselves however large, as text shows them */
    uint8_t number_count, string_count;
    bool from_text;
    int32_t route; /* in the game's */
    int32_t *numbers;
    Slice *strings;
} WolfCommand;

static inline bool wolf_does_nothing(int32_t code)
{
    return code == WOLF_BLANK || code == WOLF_COMMENT || code == WOLF_CHECKPOINT;
}

static inline int32_t wolf_number(const WolfCommand *command, uint32_t index)
{
    return index < command->number_count ? command->numbers[index] : 0;
}

static inline Slice wolf_string(const WolfCommand *command, uint32_t index)
{
    return index < command->string_count ? command->strings[index] : SLICE("");
}

/* Whether a number stands for itself, and not for a variable. */
static inline bool wolf_is_literal(const WolfCommand *command, uint32_t index)
{
    return wolf_number(command, index) < WOLF_AT_EVENT_SELF ||
           (index < 32 && (command->literals & WOLF_MEMBER(index)));
}

static inline int32_t wolf_unpack(int32_t number, int32_t bits)
{
    return (int32_t)(((uint32_t)number & WOLF_BITS_MASK(bits)) >> WOLF_BITS_SHIFT(bits));
}

static inline int32_t wolf_bits(const WolfCommand *command, int32_t bits)
{
    return wolf_unpack(wolf_number(command, WOLF_BITS_NUMBER(bits)), bits);
}

/* Adds the numbers up to the field's, for which there must be room. */
static inline void wolf_set_bits(WolfCommand *command, int32_t bits, int32_t value)
{
    while (command->number_count <= WOLF_BITS_NUMBER(bits))
        command->numbers[command->number_count++] = 0;
    int32_t *number = &command->numbers[WOLF_BITS_NUMBER(bits)];
    *number = (*number & ~WOLF_PACK(bits, -1)) | WOLF_PACK(bits, value);
}

/* Which of a call's numbers is its result. */
static inline uint32_t wolf_after_arguments(const WolfCommand *call)
{
    return (uint32_t)(2 + wolf_bits(call, WOLF_CALL_NUMBERS) + wolf_bits(call, WOLF_CALL_TEXTS));
}

static inline bool wolf_is_named(const WolfCommand *command, uint32_t level)
{
    return wolf_bits(command, WOLF_NTH(WOLF_CELL_NAMED, level));
}

static inline bool wolf_opens_loop(int32_t code)
{
    return code == WOLF_LOOP || code == WOLF_REPEAT;
}

static inline bool wolf_opens_branch(int32_t code)
{
    return code == WOLF_IF_NUMBER || code == WOLF_IF_TEXT || code == WOLF_CHOICE;
}

static inline bool wolf_is_arm(int32_t code)
{
    return code == WOLF_ARM || code == WOLF_SPECIAL_ARM || code == WOLF_ELSE || code == WOLF_CANCEL_ARM;
}

/* For a record that has just been read: an XY array is one more database. */
static inline void wolf_settle_code(WolfCommand *command)
{
    if (command->code != WOLF_ARRAY || command->number_count <= WOLF_BITS_NUMBER(WOLF_CELL_DATABASE))
        return;
    command->code = WOLF_DATABASE;
    wolf_set_bits(command, WOLF_CELL_DATABASE, WOLF_XY_ARRAYS);
}

/* The faults that are reported when a command is lowered, and raised when it is reached. */
#define WOLF_FAULTS(X) \
    X(NO_VARIABLE, "wolf-no-variable") \
    X(OPERAND, "wolf-operand") \
    X(RANGE, "wolf-range") \
    X(UNKNOWN_NAME, "wolf-unknown-name") \
    X(UNSUPPORTED, "wolf-unsupported")

typedef enum WolfFault {
#define ENTRY(name, code) WOLF_FAULT_##name,
    WOLF_FAULTS(ENTRY)
#undef ENTRY
    WOLF_FAULT_COUNT
} WolfFault;

extern const char *const wolf_fault_codes[WOLF_FAULT_COUNT];

/* The body of a common event, or of a page of a map event. */
struct WolfScript {
    const Source *source;
    Position position;
    Slice text;         /* its command text, which is read once every event's inputs are known */
    Slice foreign;      /* the spelling under which it is linked or bound elsewhere, if it is */
    Slice *local_names; /* the editor's, of each CSelf; kept only for an index */
    bool has_code, faulty;
    VECTOR(WolfCommand) commands;
    bool waits;       /* it, or something that it calls, may wait */
    Slice sharers[2]; /* two parallel events that can be inside it at once, if there are such */
};

static inline bool wolf_is_within(Slice part, Slice whole)
{
    return whole.bytes && (uintptr_t)part.bytes - (uintptr_t)whole.bytes <= whole.length;
}

/* The span of a part of a command, if that lies in the source; else of the whole command. */
static inline Span wolf_span(const WolfScript *script, const WolfCommand *command, Slice part)
{
    return part.length && wolf_is_within(part, script->source->text)
               ? source_span(script->source, part)
               : (Span){command->position, command->end};
}

#endif

/* The one command list. Text, event code and binary files all become the editor's own records: a code, some
 * numbers and some strings. The layouts below are those records'. */
#ifndef MODVM_FRONTEND_WOLF_COMMAND_H
#define MODVM_FRONTEND_WOLF_COMMAND_H

#include "frontend/wolf/address.h"
#include "ir/base/source.h"

typedef enum WolfCode {
    WOLF_BLANK = 0,
    WOLF_CHECKPOINT = 99,
    WOLF_MESSAGE = 101,
    WOLF_CHOICE = 102, /* (count + 16 * cancel rule + 256 * other arms) (caption...) */
    WOLF_COMMENT = 103,
    WOLF_STOP_CHOICE = 104,
    WOLF_STOP_MESSAGE = 105,
    WOLF_DEBUG = 106,
    WOLF_CLEAR_DEBUG = 107,
    WOLF_IF_NUMBER = 111,  /* (count + 16 * else, then a, b, test for each) */
    WOLF_IF_TEXT = 112,    /* (count + 16 * else, a + flags for each, b for each) (text for each) */
    WOLF_SET_NUMBER = 121, /* (x, a, b, flags[, range - 1]), or (.., flags, type, row, field) */
    WOLF_SET_TEXT = 122,   /* (x, flags[, source]) (text[, second text]) */
    WOLF_READ_KEY = 123,   /* (x, flags[, key code]) */
    WOLF_QUERY = 124,      /* (x, flags, subject, detail) */
    WOLF_PRESS_KEY = 125,
    WOLF_BAN_KEYS = 126, /* (keys + 256 * level) */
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
    WOLF_CALL =
        210, /* (event, counts and flags, argument..., result) (name, text...); or (event, page - 1) */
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

/* WOLF_SET_NUMBER's flags. The assignment is in bits 8-11 and the operator in 12-15. */
enum {
    WOLF_LIMITED = 1,
    WOLF_REAL = 2,
    WOLF_A_LITERAL = 4,
    WOLF_B_LITERAL = 8,
    WOLF_X_INDIRECT = 16,
    WOLF_A_INDIRECT = 32,
    WOLF_B_INDIRECT = 64,
    WOLF_RANGE = 65536
};

/* In bits 8-11 of WOLF_SET_TEXT's flags, with sixteens in bits 18-19. */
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

/* The low four bits of those flags. */
typedef enum WolfTextSource {
    WOLF_FROM_TEXT,
    WOLF_FROM_VARIABLE,
    WOLF_FROM_POINTER,
    WOLF_FROM_KEYBOARD
} WolfTextSource;

/* In bits 28-30 of WOLF_IF_TEXT's left sides. Bit 24 says that the right side is a variable. */
typedef enum WolfTextTest {
    WOLF_TEXT_SAME,
    WOLF_TEXT_DIFFERS,
    WOLF_TEXT_CONTAINS,
    WOLF_TEXT_STARTS,
    WOLF_TEXT_LACKS,
    WOLF_TEXT_ENDS,
    WOLF_TEXT_MATCHES
} WolfTextTest;

/* WOLF_DATABASE's flags, with the assignment in bits 4-7 and the database in 8-11; and special indexes. */
enum {
    WOLF_CELL_INDIRECT = 1,
    WOLF_CELL_TEXT = 2,
    WOLF_CELL_READ = 4096,
    WOLF_CELL_NAMED = 65536, /* the type; the next two bits are for the row and the field */
    /* Known from their text alone. */
    WOLF_CELL_DESCENDING = 1 << 28,
    WOLF_CELL_IN_COLUMN = 1 << 29,        /* the edit is of one X column of an XY array */
    WOLF_XY_ARRAYS = WOLF_DATABASE_COUNT, /* in a database's place */
    WOLF_ASK_COUNT = -1,
    WOLF_CLEAR = -2,
    WOLF_ASK_NAME = -3
};

enum {
    WOLF_COMMON_EVENTS = 500000,
    WOLF_RELATIVE_EVENTS = 600100,
    WOLF_CALL_TEXT_LITERAL = 1 << 12, /* for the first string, and so on upward */
    WOLF_CALL_RESULT = 1 << 24
};

/* A choice's answers after its captions, and the numbers of WOLF_SPECIAL_ARM. */
enum {
    WOLF_MOST_CAPTIONS = 15,
    WOLF_ANSWER_LEFT = 100,
    WOLF_ANSWER_RIGHT,
    WOLF_ANSWER_STOPPED
};

/* WOLF_READ_KEY's flags. The low four bits choose directions and bits 8-9 the device. */
enum {
    WOLF_KEYS_CONFIRM = 0x10,
    WOLF_KEYS_CANCEL = 0x20,
    WOLF_KEYS_SUB = 0x40,
    WOLF_KEYS_WAIT = 0x80,
    WOLF_KEYS_KEYBOARD = 0x100,
    WOLF_KEYS_PAD = 0x200,
    WOLF_KEYS_MOUSE = 0x300,
    WOLF_KEYS_ONE = 0x1000,
    WOLF_KEYS_KNOWN = 0x13FF,
    /* Known from their text alone. */
    WOLF_KEYS_RELEASED = 1 << 29,
    WOLF_KEYS_HELD = 1 << 30
};

/* In bits 12-15 of WOLF_QUERY's flags. A place's question is in bits 16-23. */
typedef enum WolfSubject {
    WOLF_OF_CHARACTER = 1,
    WOLF_OF_PLACE,
    WOLF_OF_GAME,
    WOLF_OF_PICTURE
} WolfSubject;

enum {
    WOLF_QUERY_PRECISE = 0x20,
    WOLF_QUERY_UNKNOWN = 255
};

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
    WOLF_GAME_LANGUAGE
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
    WOLF_DRAW_FLAGS, /* action, 16 * source, blend << 8, anchor << 12, zoom's form << 20, and those below */
    WOLF_DRAW_FIRST,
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
    WOLF_DRAW_COLOURING, /* in the top byte: 0 none, 1 as before, 2 the three below */
    WOLF_DRAW_DELAY,
    WOLF_DRAW_LAST,
    WOLF_DRAW_RED,
    WOLF_DRAW_ZOOM_Y = WOLF_DRAW_RED + 3,
    WOLF_DRAW_NUMBER_COUNT
} WolfPictureNumber;

enum {
    WOLF_DRAW_SHOW,
    WOLF_DRAW_MOVE,
    WOLF_DRAW_ERASE,
    WOLF_DRAW_FORGET_DELAY,
    WOLF_DRAW_RELATIVE = 1 << 16,
    WOLF_DRAW_RANGE = 1 << 24,
    WOLF_UNCHANGED = -1000000
};

typedef enum WolfPictureSource {
    WOLF_IMAGE,
    WOLF_IMAGE_VARIABLE,
    WOLF_LETTERS,
    WOLF_WINDOW,
    WOLF_WINDOW_VARIABLE
} WolfPictureSource;

/* Some of WOLF_EFFECT's first numbers: the target, which is 0 for a picture and 3 for the mask, + 16 * kind.
 */
enum {
    WOLF_FILTER_HUE = 16 * 21,
    WOLF_FILTER_MONOTONE = 16 * 22,
    WOLF_FILTER_BLUR = 16 * 23,
    WOLF_FILTER_INVERT = 16 * 24,
    WOLF_FILTER_LEVELS = 16 * 26,
    WOLF_MASK_RESET = 3,
    WOLF_MASK_PICTURES = 3 + 16,
    WOLF_UNMASK_PICTURES = 3 + 16 * 2,
    WOLF_MASK_SHOW_ALL = 3 + 16 * 3,
    WOLF_MASK_HIDE_ALL = 3 + 16 * 4,
    WOLF_MASK_SHOW = 3 + 16 * 5,
    WOLF_MASK_HIDE = 3 + 16 * 6
};

/* WOLF_TRANSFER's own numbers for who moves. */
enum {
    WOLF_TRANSFER_HERO = -1,
    WOLF_TRANSFER_THIS_EVENT = -2,
    WOLF_TRANSFER_TO_LISTED = -10001
};

typedef struct WolfCommand {
    int32_t code;
    Position position;
    uint32_t literals; /* bit n: number n is itself however large, as text shows it */
    uint8_t number_count, string_count;
    bool from_text;
    int32_t route; /* in the game's */
    int32_t *numbers;
    Slice *strings;
} WolfCommand;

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
           (index < 32 && (command->literals >> index & 1));
}

/* `width` bits of a number, from bit `shift` up. */
static inline int32_t wolf_bits(int32_t number, int shift, int width)
{
    return (int32_t)((uint32_t)number >> shift & ((1U << width) - 1));
}

/* For a record that has just been read: an XY array is one more database. */
static inline void wolf_settle_code(WolfCommand *command)
{
    if (command->code != WOLF_ARRAY || command->number_count <= 3)
        return;
    command->code = WOLF_DATABASE;
    command->numbers[3] = (command->numbers[3] & ~(15 << 8)) | WOLF_XY_ARRAYS << 8;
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
    Slice text;    /* its command text, which is read once every event's inputs are known */
    Slice foreign; /* the spelling under which it is linked or bound elsewhere, if it is */
    bool has_code, faulty;
    VECTOR(WolfCommand) commands;
    bool waits;       /* it, or something that it calls, may wait */
    Slice sharers[2]; /* two parallel events that can be inside it at once, if there are such */
};

#endif

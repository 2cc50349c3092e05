/* A unit's script as the engines hold it: stack code.
 *
 *   .bos --preprocessor, parser--> CobFile --lowering--> IR
 *   .cob --reader---------------->         --writer----> .cob
 *
 * The parser makes the same code that a .cob holds, so a source runs exactly as its output does, and one
 * set of lints serves both. */
#ifndef MODVM_FRONTEND_COB_SCRIPT_H
#define MODVM_FRONTEND_COB_SCRIPT_H

#include "frontend/cob/project/profile.h"

enum {
    COB_MOST_PIECES = 10000,
    COB_MOST_STATICS = 65536,
    COB_MOST_LOCALS = 250, /* and arguments of one call */
    COB_MOST_RESULTS = 16, /* parameters whose final values a caller can read */
    COB_MOST_ORIGINS = 0xFFFFFF,
    COB_TA_THREADS = 8,
    COB_TA_STACK = 32,
    /* A piece's pose is x, y and z, then the angles around them. */
    COB_AXES = 3,
    COB_COORDINATES = 2 * COB_AXES
};

typedef enum CobOperands {
    COB_NO_OPERANDS,
    COB_NUMBER,
    COB_PIECE,
    COB_PIECE_AXIS,
    COB_COUNTED /* a script or a name, and how many arguments it pops */
} CobOperands;

typedef enum CobEngines {
    COB_KINGDOMS = 0, /* neither of those that we model */
    COB_TA = 1,
    COB_SPRING = 2,
    COB_BOTH = COB_TA | COB_SPRING
} CobEngines;

/* clang-format off */
/*  name            word        operands     pops pushes engines   spelling */
#define COB_OPCODES(X) \
    X(MOVE,          0x10001000, PIECE_AXIS,  2, 0, BOTH,     "move") \
    X(TURN,          0x10002000, PIECE_AXIS,  2, 0, BOTH,     "turn") \
    X(SPIN,          0x10003000, PIECE_AXIS,  2, 0, BOTH,     "spin") \
    X(STOP_SPIN,     0x10004000, PIECE_AXIS,  1, 0, BOTH,     "stop-spin") \
    X(SHOW,          0x10005000, PIECE,       0, 0, BOTH,     "show") \
    X(HIDE,          0x10006000, PIECE,       0, 0, BOTH,     "hide") \
    X(CACHE,         0x10007000, PIECE,       0, 0, BOTH,     "cache") \
    X(DONT_CACHE,    0x10008000, PIECE,       0, 0, BOTH,     "dont-cache") \
    X(PIECE_IGNORED, 0x10009000, NUMBER,      2, 0, TA,       "opcode 09") \
    X(DONT_SHADOW,   0x1000A000, PIECE,       0, 0, TA,       "dont-shadow") \
    X(MOVE_NOW,      0x1000B000, PIECE_AXIS,  1, 0, BOTH,     "move-now") \
    X(TURN_NOW,      0x1000C000, PIECE_AXIS,  1, 0, BOTH,     "turn-now") \
    X(SHADE,         0x1000D000, PIECE,       0, 0, BOTH,     "shade") \
    X(DONT_SHADE,    0x1000E000, PIECE,       0, 0, BOTH,     "dont-shade") \
    X(EMIT_SFX,      0x1000F000, PIECE,       1, 0, BOTH,     "emit-sfx") \
    X(WAIT_TURN,     0x10011000, PIECE_AXIS,  0, 0, BOTH,     "wait-for-turn") \
    X(WAIT_MOVE,     0x10012000, PIECE_AXIS,  0, 0, BOTH,     "wait-for-move") \
    X(SLEEP,         0x10013000, NO_OPERANDS, 1, 0, BOTH,     "sleep") \
    X(PUSH_CONSTANT, 0x10021001, NUMBER,      0, 1, BOTH,     "push") \
    X(PUSH_LOCAL,    0x10021002, NUMBER,      0, 1, BOTH,     "push") \
    X(PUSH_STATIC,   0x10021004, NUMBER,      0, 1, BOTH,     "push") \
    X(MAKE_LOCALS,   0x10022000, NO_OPERANDS, 0, 0, BOTH,     "var") \
    X(POP_LOCAL,     0x10023002, NUMBER,      1, 0, BOTH,     "pop") \
    X(POP_STATIC,    0x10023004, NUMBER,      1, 0, BOTH,     "pop") \
    X(DISCARD,       0x10024000, NO_OPERANDS, 1, 0, BOTH,     "discard") \
    X(ADD,           0x10031000, NO_OPERANDS, 2, 1, BOTH,     "+") \
    X(SUBTRACT,      0x10032000, NO_OPERANDS, 2, 1, BOTH,     "-") \
    X(MULTIPLY,      0x10033000, NO_OPERANDS, 2, 1, BOTH,     "*") \
    X(DIVIDE,        0x10034000, NO_OPERANDS, 2, 1, BOTH,     "/") \
    X(MODULO,        0x10034001, NO_OPERANDS, 2, 1, BOTH,     "%") \
    X(BIT_AND,       0x10035000, NO_OPERANDS, 2, 1, BOTH,     "&") \
    X(BIT_OR,        0x10036000, NO_OPERANDS, 2, 1, BOTH,     "|") \
    X(BIT_XOR,       0x10037000, NO_OPERANDS, 2, 1, BOTH,     "^") \
    X(BIT_NOT,       0x10038000, NO_OPERANDS, 1, 1, BOTH,     "~") \
    X(RAND,          0x10041000, NO_OPERANDS, 2, 1, BOTH,     "rand") \
    X(GET_VALUE,     0x10042000, NO_OPERANDS, 1, 1, BOTH,     "get") \
    X(GET,           0x10043000, NO_OPERANDS, 5, 1, BOTH,     "get") \
    X(IS_CARRYING,   0x10044000, NO_OPERANDS, 1, 1, TA,       "is-carrying") \
    X(CARRIER,       0x10045000, NO_OPERANDS, 0, 1, TA,       "carrier") \
    X(LESS,          0x10051000, NO_OPERANDS, 2, 1, BOTH,     "<") \
    X(LESS_EQUAL,    0x10052000, NO_OPERANDS, 2, 1, BOTH,     "<=") \
    X(GREATER,       0x10053000, NO_OPERANDS, 2, 1, BOTH,     ">") \
    X(GREATER_EQUAL, 0x10054000, NO_OPERANDS, 2, 1, BOTH,     ">=") \
    X(EQUAL,         0x10055000, NO_OPERANDS, 2, 1, BOTH,     "==") \
    X(NOT_EQUAL,     0x10056000, NO_OPERANDS, 2, 1, BOTH,     "!=") \
    X(AND,           0x10057000, NO_OPERANDS, 2, 1, BOTH,     "&&") \
    X(OR,            0x10058000, NO_OPERANDS, 2, 1, BOTH,     "||") \
    X(XOR,           0x10059000, NO_OPERANDS, 2, 1, BOTH,     "^^") \
    X(NOT,           0x1005A000, NO_OPERANDS, 1, 1, BOTH,     "!") \
    X(START,         0x10061000, COUNTED,     0, 0, BOTH,     "start-script") \
    X(CALL,          0x10062000, COUNTED,     0, 0, BOTH,     "call-script") \
    X(CALL_IGNORED,  0x10063000, COUNTED,     0, 0, TA,       "opcode 63") \
    X(JUMP,          0x10064000, NUMBER,      0, 0, BOTH,     "jump") \
    X(RETURN,        0x10065000, NO_OPERANDS, 1, 0, BOTH,     "return") \
    X(JUMP_IF_ZERO,  0x10066000, NUMBER,      1, 0, BOTH,     "jump") \
    X(SIGNAL,        0x10067000, NO_OPERANDS, 1, 0, BOTH,     "signal") \
    X(SET_MASK,      0x10068000, NO_OPERANDS, 1, 0, BOTH,     "set-signal-mask") \
    X(EXPLODE,       0x10071000, PIECE,       1, 0, BOTH,     "explode") \
    X(PLAY_SOUND,    0x10072000, NUMBER,      1, 0, SPRING,   "play-sound") \
    X(MISSION,       0x10073000, COUNTED,     0, 1, KINGDOMS, "a mission command") \
    X(SET,           0x10082000, NO_OPERANDS, 2, 0, BOTH,     "set") \
    X(ATTACH,        0x10083000, NO_OPERANDS, 3, 0, BOTH,     "attach-unit") \
    X(DROP,          0x10084000, NO_OPERANDS, 1, 0, BOTH,     "drop-unit") \
    X(UNKNOWN,       0x7FFFFFFF, NO_OPERANDS, 0, 0, KINGDOMS, "this opcode")
/* clang-format on */

typedef enum CobOpcode {
#define X(name, word, operands, pops, pushes, engines, spelling) COB_##name,
    COB_OPCODES(X)
#undef X
    COB_OPCODE_COUNT
} CobOpcode;

typedef struct CobOpcodeInfo {
    uint32_t word;
    CobOperands operands;
    uint8_t pops, pushes;
    CobEngines engines;
    const char *spelling;
} CobOpcodeInfo;

extern const CobOpcodeInfo cob_opcodes[COB_OPCODE_COUNT];

/* Where something was written, and the includes and macros that led there. */
typedef struct CobSpot {
    Position position;
    uint32_t length : 8;  /* 0 in a .cob */
    uint32_t origin : 24; /* 0 in the main file, else 1 + an index of CobFile.origins */
} CobSpot;

typedef struct CobOrigin {
    CobSpot spot;  /* of the #include, or of the macro's use */
    Slice macro;   /* empty for an #include */
    Position site; /* for a macro, the outermost use: the line that a run names */
    Position end;  /* of the use, with its arguments */
} CobOrigin;

/* A jump's `first` is an index of CobFile.code. MAKE_LOCALS stands for `first` words. */
typedef struct CobInstruction {
    CobOpcode opcode;
    int32_t first, second;
    CobSpot spot;
} CobInstruction;

typedef struct CobScript {
    Slice name;
    CobSpot spot;
    uint32_t start, end; /* its code; what runs past `end` runs on into the script that starts there */
    uint32_t parameters; /* a .cob does not say, so there they are all the locals that it makes first */
    Slices local_names;  /* in a source, if the module wants them */
} CobScript;

typedef struct CobFile {
    Compilation *compilation;
    CobEngines engine;
    CobProfile profile;
    bool binary;
    const char *shipped; /* the path of the existing .cob that a source follows, or NULL */
    VECTOR(CobInstruction) code;
    VECTOR(CobScript) scripts;
    Slices pieces, statics, sounds;
    VECTOR(CobOrigin) origins;
    uint32_t reports[SEVERITY_ERROR + 1];
    bool abandoned;             /* too many errors, or one that leaves nothing worth reading */
    bool lacks_header;          /* so any name that is not declared may be a macro */
    struct BosIndexer *indexer; /* NULL where no index is wanted */
} CobFile;

static inline Span cob_span(CobSpot spot)
{
    return (Span){spot.position, spot.position + spot.length};
}

/* From `first` to the end of `last`, if they stand near each other in one text; else `first`. */
static inline CobSpot cob_spot_through(CobSpot first, CobSpot last)
{
    uint32_t length = cob_span(last).end - first.position;
    if (first.origin == last.origin && length <= UINT8_MAX)
        first.length = (uint8_t)length;
    return first;
}

static inline uint32_t cob_pops(const CobInstruction *instruction)
{
    const CobOpcodeInfo *info = &cob_opcodes[instruction->opcode];
    return info->operands == COB_COUNTED ? (uint32_t)instruction->second : info->pops;
}

static inline bool cob_is_jump(CobOpcode opcode)
{
    return opcode == COB_JUMP || opcode == COB_JUMP_IF_ZERO;
}

/* An engine ends the thread at an opcode that it does not know. */
static inline bool cob_engine_knows(const CobFile *file, CobOpcode opcode)
{
    return cob_opcodes[opcode].engines & file->engine;
}

/* Whether the next instruction is never reached from this one. */
static inline bool cob_leaves(const CobFile *file, CobOpcode opcode)
{
    return opcode == COB_JUMP || opcode == COB_RETURN || !cob_engine_knows(file, opcode);
}

static inline bool cob_calls_lua(const CobFile *file, uint32_t script)
{
    return file->engine == COB_SPRING && slice_starts_with(file->scripts.items[script].name, SLICE("lua_"));
}

/* Reports at a spot, with a note for each macro and include that led there. Returns false. */
bool cob_report(CobFile *file, Severity severity, const char *code, CobSpot spot, const char *format, ...)
    PRINTF_LIKE(5, 6);
/* Whether `depth` is within the nesting limit; if not, the file is abandoned. */
bool cob_may_nest(CobFile *file, uint32_t depth, CobSpot spot, const char *what);
/* A name that the game gets as bytes, as UTF-8 for a host. */
Slice cob_show_name(const CobFile *file, Slice name);
Position cob_site(const CobFile *file, CobSpot spot);

/* Each of these two fills the file, or reports errors and returns false. */
bool cob_parse(CobFile *file, File source);
bool cob_read(CobFile *file, File binary);
Slice cob_write(const CobFile *file, Heap *heap);
void cob_lint(CobFile *file);
void cob_lower(CobFile *file, Slice name);

#endif

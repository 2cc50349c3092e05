/* The one table of IR operations. The enum, verifier, printer and reference page come from it.
 *
 * An operand's letter says what may stand there:
 *   d  raw destination: a raw register or a cell     s  raw source: those, or an integer, a function
 *   D  reference destination: a register or a slot      (its number) or a table (its handle)
 *   x  a destination of either class                 S  reference source: D, a text, or nothing
 *   M  a D that is read as well                      a  a source of either class
 *   r  a range of the store or of the frame          k  an integer or a text
 *   l  a label      f  a function      b  a built-in      g  a cell or a slot
 * A group in brackets repeats any number of times.
 *
 * Between the classes a value is boxed or unboxed; whatever is not an integer unboxes as 0. Where text is
 * wanted, an integer counts as its decimal digits only in the three joining operations, and anything else
 * is empty. A handle that names no table means table 0, which belongs to no one. No operation fails, other
 * than by a limit: a dialect tests for its own faults and branches to a trap. */
#ifndef MODVM_IR_CODE_OPERATIONS_H
#define MODVM_IR_CODE_OPERATIONS_H

#include <stdbool.h>
#include <stdint.h>

/* What an operation or a built-in may do, beside reading its sources and writing its results. */
typedef uint16_t IrEffects;

enum {
    IR_PURE = 0,
    IR_READS_CELLS = 1 << 0,
    IR_READS_SLOTS = 1 << 1,
    IR_READS_TABLES = 1 << 2,
    IR_READS_LOG = 1 << 3, /* the task's undo log */
    IR_WRITES_CELLS = 1 << 4,
    IR_WRITES_SLOTS = 1 << 5,
    IR_WRITES_TABLES = 1 << 6, /* their items, lengths or keys; or makes or destroys one */
    IR_WRITES_LOG = 1 << 7,
    IR_USES_MODEL = 1 << 8, /* reads or changes anything else, such as the random generator; or reports */
    IR_FAILS = 1 << 9,
    IR_SUSPENDS = 1 << 10,     /* or unwinds, or ends the task; anything may happen before it goes on */
    IR_CALLS_HOST = 1 << 11,   /* offers a command, in which the host may do anything */
    IR_BRANCHES = 1 << 12,     /* may go to a label, and has then done nothing else */
    IR_LEAVES = 1 << 13,       /* never reaches the next instruction */
    IR_WORKS = 1 << 14,        /* may spend much fuel, so that the task can stop after it */
    IR_REACHES_CELL = 1 << 15, /* a built-in whose call the VM may learn to spare; see vm/store/places.h */

    IR_READS_ITEMS = IR_READS_CELLS | IR_READS_SLOTS,
    IR_WRITES_ITEMS = IR_WRITES_CELLS | IR_WRITES_SLOTS,
    IR_READS_STORE = IR_READS_ITEMS | IR_READS_TABLES,
    IR_WRITES_STORE = IR_WRITES_ITEMS | IR_WRITES_TABLES,
    IR_CHANGES_CELLS = IR_READS_CELLS | IR_WRITES_CELLS,
    IR_CHANGES_SLOTS = IR_READS_SLOTS | IR_WRITES_SLOTS,
    IR_CHANGES_TABLES = IR_READS_TABLES | IR_WRITES_TABLES,
    IR_CHANGES_STORE = IR_READS_STORE | IR_WRITES_STORE,
    IR_ANY_EFFECT = IR_CHANGES_STORE | IR_READS_LOG | IR_WRITES_LOG | IR_USES_MODEL | IR_FAILS | IR_SUSPENDS |
                    IR_CALLS_HOST
};

/* The holes in a joined key. The dialect may fold a string in the second kind in another way. */
enum {
    IR_KEY_HOLE = 0xFFFE,
    IR_QUOTED_KEY_HOLE = 0xFFFF
};

/* Each is a bit, so that one test asks for several. */
typedef enum IrOperationClass {
    IR_IS_MOVE = 1 << 0,
    IR_IS_INTEGER = 1 << 1,
    IR_IS_COMPARISON = 1 << 2,
    IR_IS_CLAMPED = 1 << 3,
    IR_IS_FLOAT = 1 << 4,
    IR_IS_JUMP = 1 << 5,
    IR_IS_SIGNED_TEST = 1 << 6,
    IR_IS_UNSIGNED_TEST = 1 << 7,
    IR_IS_VALUE_TEST = 1 << 8,
    IR_IS_RANGE = 1 << 9,
    IR_IS_TABLE = 1 << 10, /* its first source is the only table that it reaches */
    IR_IS_TEXT = 1 << 11,
    IR_IS_CALL = 1 << 12,
    IR_IS_BUILTIN = 1 << 13,
    IR_IS_UNDO = 1 << 14,
    IR_IS_EXIT = 1 << 15,

    IR_IS_ARITHMETIC = IR_IS_INTEGER | IR_IS_COMPARISON | IR_IS_CLAMPED | IR_IS_FLOAT,
    IR_IS_INTEGER_TEST = IR_IS_SIGNED_TEST | IR_IS_UNSIGNED_TEST,
    IR_IS_TEST = IR_IS_INTEGER_TEST | IR_IS_VALUE_TEST
} IrOperationClass;

/* clang-format off */
/* The number is what files hold: it never changes, and a new operation takes the next. Rows are in any order.
 *    name            number  operands   class          effects                            meaning */
#define IR_OPERATIONS(X) \
    X(NOTHING,             0,  "",        MOVE,          IR_PURE,                           "do nothing") \
    X(MOVE,                1,  "xa",      MOVE,          IR_PURE,                           "a = b") \
    X(ADD,                 2,  "dss",     INTEGER,       IR_PURE,                           "a = b + c, wrapping at 32 bits") \
    X(SUBTRACT,            3,  "dss",     INTEGER,       IR_PURE,                           "a = b - c, wrapping") \
    X(MULTIPLY,            4,  "dss",     INTEGER,       IR_PURE,                           "a = b * c, wrapping") \
    X(DIVIDE,              5,  "dss",     INTEGER,       IR_PURE,                           "a = b / c toward zero, wrapping; 0 if c is 0") \
    X(REMAINDER,           6,  "dss",     INTEGER,       IR_PURE,                           "a = what b / c leaves, with b's sign; 0 if c is 0") \
    X(AND,                 7,  "dss",     INTEGER,       IR_PURE,                           "a = the bits in both b and c") \
    X(OR,                  8,  "dss",     INTEGER,       IR_PURE,                           "a = the bits in b or c") \
    X(XOR,                 9,  "dss",     INTEGER,       IR_PURE,                           "a = the bits in just one of b and c") \
    X(SHIFT_LEFT,          10, "dss",     INTEGER,       IR_PURE,                           "a = b shifted left by the low 5 bits of c") \
    X(SHIFT_RIGHT,         11, "dss",     INTEGER,       IR_PURE,                           "a = b shifted right likewise, keeping its sign") \
    X(SHIFT_RIGHT_LOGICAL, 12, "dss",     INTEGER,       IR_PURE,                           "a = b shifted right likewise, filling with zeros") \
    X(MINIMUM,             13, "dss",     INTEGER,       IR_PURE,                           "a = the smaller of b and c") \
    X(MAXIMUM,             14, "dss",     INTEGER,       IR_PURE,                           "a = the larger of b and c") \
    X(EQUAL,               15, "dss",     COMPARISON,    IR_PURE,                           "a = 1 if b = c, else 0") \
    X(NOT_EQUAL,           16, "dss",     COMPARISON,    IR_PURE,                           "a = 1 if b differs from c, else 0") \
    X(LESS,                17, "dss",     COMPARISON,    IR_PURE,                           "a = 1 if b < c, else 0") \
    X(GREATER_EQUAL,       18, "dss",     COMPARISON,    IR_PURE,                           "a = 1 if b >= c, else 0") \
    X(GREATER,             19, "dss",     COMPARISON,    IR_PURE,                           "a = 1 if b > c, else 0") \
    X(LESS_EQUAL,          20, "dss",     COMPARISON,    IR_PURE,                           "a = 1 if b <= c, else 0") \
    X(ADD_CLAMPED,         21, "dsss",    CLAMPED,       IR_PURE,                           "a = the exact b + c, held within -d to d") \
    X(SUBTRACT_CLAMPED,    22, "dsss",    CLAMPED,       IR_PURE,                           "a = the exact b - c, held within -d to d") \
    X(MULTIPLY_CLAMPED,    23, "dsss",    CLAMPED,       IR_PURE,                           "a = the exact b * c, held within -d to d") \
    X(SCALE_CLAMPED,       24, "dssss",   CLAMPED,       IR_PURE,                           "a = the exact b * c / d toward zero, held within -e to e; 0 if d is 0") \
    X(FLOAT_ADD,           25, "dss",     FLOAT,         IR_PURE,                           "a = b + c as float32") \
    X(FLOAT_SUBTRACT,      26, "dss",     FLOAT,         IR_PURE,                           "a = b - c as float32") \
    X(FLOAT_MULTIPLY,      27, "dss",     FLOAT,         IR_PURE,                           "a = b * c as float32") \
    X(FLOAT_DIVIDE,        28, "dss",     FLOAT,         IR_PURE,                           "a = b / c as float32") \
    X(FINITE_ADD,          78, "dsss",    FLOAT,         IR_PURE,                           "a = b + c as float32; a NaN gives 0, and an infinity the float d with its sign") \
    X(FINITE_SUBTRACT,     79, "dsss",    FLOAT,         IR_PURE,                           "a = b - c as float32, likewise") \
    X(FINITE_MULTIPLY,     80, "dsss",    FLOAT,         IR_PURE,                           "a = b * c as float32, likewise") \
    X(FINITE_DIVIDE,       81, "dsss",    FLOAT,         IR_PURE,                           "a = b / c as float32, likewise") \
    X(FLOAT_COMPARE,       29, "dss",     FLOAT,         IR_PURE,                           "a = -1, 0 or 1 as float b is below, equal to or above c; 0 for a NaN") \
    X(INTEGER_TO_FLOAT,    30, "ds",      FLOAT,         IR_PURE,                           "a = the float32 nearest to b") \
    X(FLOAT_TO_INTEGER,    31, "ds",      FLOAT,         IR_PURE,                           "a = float b toward zero; the lowest integer if it does not fit") \
    X(JUMP,                32, "l",       JUMP,          IR_BRANCHES | IR_LEAVES,           "go to a") \
    X(JUMP_EQUAL,          33, "ssl",     SIGNED_TEST,   IR_BRANCHES,                       "go to c if a = b") \
    X(JUMP_NOT_EQUAL,      34, "ssl",     SIGNED_TEST,   IR_BRANCHES,                       "go to c if a differs from b") \
    X(JUMP_LESS,           35, "ssl",     SIGNED_TEST,   IR_BRANCHES,                       "go to c if a < b") \
    X(JUMP_GREATER_EQUAL,  36, "ssl",     SIGNED_TEST,   IR_BRANCHES,                       "go to c if a >= b") \
    X(JUMP_GREATER,        37, "ssl",     SIGNED_TEST,   IR_BRANCHES,                       "go to c if a > b") \
    X(JUMP_LESS_EQUAL,     38, "ssl",     SIGNED_TEST,   IR_BRANCHES,                       "go to c if a <= b") \
    X(JUMP_BELOW,          39, "ssl",     UNSIGNED_TEST, IR_BRANCHES,                       "go to c if a < b, both unsigned") \
    X(JUMP_NOT_BELOW,      40, "ssl",     UNSIGNED_TEST, IR_BRANCHES,                       "go to c if a >= b, both unsigned") \
    X(JUMP_SAME_TEXT,      41, "SSl",     VALUE_TEST,    IR_BRANCHES,                       "go to c if a and b are the same text") \
    X(JUMP_OTHER_TEXT,     42, "SSl",     VALUE_TEST,    IR_BRANCHES,                       "go to c if a and b are different texts") \
    X(JUMP_KIND,           43, "Skl",     VALUE_TEST,    IR_BRANCHES,                       "go to c if a is of kind b: 0 nothing, 1 integer, 2 string, 3 tuple") \
    X(JUMP_OTHER_KIND,     44, "Skl",     VALUE_TEST,    IR_BRANCHES,                       "go to c unless a is of kind b") \
    X(SWITCH,              45, "al[kl]",  JUMP,          IR_BRANCHES | IR_LEAVES,           "go to the label after the first key that equals a, else to b; a raw a takes integer keys and a reference takes texts") \
    X(LOAD,                46, "xrskl",   RANGE,         IR_READS_ITEMS | IR_BRANCHES,      "a = item c - d of range b; go to e if there is none") \
    X(STORE,               47, "rskal",   RANGE,         IR_WRITES_ITEMS | IR_BRANCHES,     "item b - c of range a = d; go to e if there is none") \
    X(TABLE_GET,           48, "xss",     TABLE,         IR_READS_TABLES,                   "a = item c of table b, or nothing") \
    X(TABLE_GET_TEXT,      49, "Dss",     TABLE,         IR_READS_TABLES,                   "a = item c of table b if that is a string, else the empty string") \
    X(TABLE_SET,           50, "ssa",     TABLE,         IR_CHANGES_TABLES,                 "item b of table a = c; the table grows to hold it; a negative b does nothing") \
    X(TABLE_LOAD,          51, "xssl",    TABLE,         IR_READS_TABLES | IR_BRANCHES,     "a = item c of table b; go to d if there is none") \
    X(TABLE_STORE,         52, "ssal",    TABLE,         IR_CHANGES_TABLES | IR_BRANCHES,   "item b of table a = c; go to d if there is none") \
    X(TABLE_LENGTH,        53, "ds",      TABLE,         IR_READS_TABLES,                   "a = the number of items in table b") \
    X(TABLE_FIND,          54, "dss",     TABLE,         IR_READS_TABLES,                   "a = item 2c of table b, or item -2c - 1 for a negative c, or past its end the number of the item that key c names: a directory of handles by signed id, which code writes only by its name") \
    X(TABLE_APPEND,        55, "ss[a]",   TABLE,         IR_CHANGES_TABLES | IR_WORKS,      "join the rest to the string in item b of table a, which grows as in table_set") \
    X(KEY_FIND,            56, "dsa",     TABLE,         IR_READS_TABLES,                   "a = the item of table b that key c names, or -1; a key is an integer or a string") \
    X(KEY_ADD,             57, "dsa",     TABLE,         IR_CHANGES_TABLES,                 "a = the same, but a new key is given a new last item") \
    X(ITEM_LENGTH,         73, "dss",     TABLE,         IR_READS_TABLES,                   "a = the number of units in item c of table b, if that is a string") \
    X(JOINED_KEY_FIND,     74, "dsk[a]",  TABLE,         IR_READS_TABLES,                   "key_find of the text c with the rest in its holes, each string folded as the dialect folds keys") \
    X(JOINED_KEY_ADD,      75, "dsk[a]",  TABLE,         IR_CHANGES_TABLES,                 "key_add likewise") \
    X(JOIN,                58, "D[a]",    TEXT,          IR_WORKS,                          "a = the rest, joined as a string") \
    X(APPEND,              59, "M[a]",    TEXT,          IR_WORKS,                          "join the rest to the string a, in place where nothing shares it") \
    X(TEXT_LENGTH,         60, "dS",      TEXT,          IR_PURE,                           "a = the number of units in text b") \
    X(TEXT_PART,           76, "DSsks",   TEXT,          IR_WORKS,                          "a = at most e units of text b from offset c - d; a negative offset is 0") \
    X(TEXT_COMPARE,        61, "dSS",     TEXT,          IR_WORKS,                          "a = -1, 0 or 1 as text b sorts before, with or after c, by unit") \
    X(CALL,                62, "[x]f[a]", CALL,          IR_ANY_EFFECT,                     "call a function; in results and in arguments, raw ones come before references") \
    X(CALL_INDIRECT,       63, "[x]s[a]", CALL,          IR_ANY_EFFECT,                     "call the function of this dialect that has a number; an error if none has, or its signature differs") \
    X(BUILTIN,             64, "[x]b[a]", BUILTIN,       IR_ANY_EFFECT,                     "call a built-in with the arguments boxed, for at most one result; it may fail, or suspend the task") \
    X(RETURN,              65, "[a]",     EXIT,          IR_LEAVES,                         "return the function's results") \
    X(UNDO_MARK,           66, "d",       UNDO,          IR_READS_LOG,                      "a = the length of the task's undo log") \
    X(UNDO_SAVE,           67, "g",       UNDO,          IR_WRITES_LOG,                     "log the value of a") \
    X(UNDO_HIDE,           68, "ss",      UNDO,          IR_CHANGES_TABLES | IR_WRITES_LOG, "log table a and leave it empty, unless it has been hidden since mark b") \
    X(UNDO_REVEAL,         69, "",        UNDO,          IR_CHANGES_TABLES | IR_WRITES_LOG | IR_WORKS, "bring back every hidden table as it was before it was first hidden, until this is undone") \
    X(UNDO_TO,             70, "s",       UNDO,          IR_CHANGES_STORE | IR_WRITES_LOG,  "undo everything logged since mark a") \
    X(UNWIND,              71, "",        EXIT,          IR_LEAVES,                         "return, with zeros and nothing as results, to the nearest caller that catches; with none, end the task") \
    X(TRAP,                72, "S",       EXIT,          IR_FAILS | IR_LEAVES,              "fail with the message a") \
    X(PAUSE,               77, "l",       JUMP,          IR_BRANCHES,                       "only the passes make it: a task that stopped just before this goes on from a")
/* clang-format on */

typedef enum IrOperation {
#define X(name, number, ...) IR_##name = (number),
    IR_OPERATIONS(X)
#undef X
} IrOperation;

enum {
#define X(name, ...) IR_ROW_OF_##name,
    IR_OPERATIONS(X)
#undef X
    IR_OPERATION_COUNT
};

typedef struct IrOperationInfo {
    const char *name, *operands, *meaning;
    IrOperationClass family;
    IrEffects effects;
} IrOperationInfo;

extern const IrOperationInfo ir_operations[IR_OPERATION_COUNT];

static inline bool ir_is(IrOperation operation, IrOperationClass classes)
{
    return ir_operations[operation].family & classes;
}

/* For any but the three calls. */
static inline bool ir_has_result(IrOperation operation)
{
    char first = ir_operations[operation].operands[0];
    return first == 'd' || first == 'D' || first == 'x' || first == 'M';
}

/* The test that is taken exactly when `test` is not. */
IrOperation ir_opposite_jump(IrOperation test);
/* The signed test that gives the same with its two operands swapped. */
IrOperation ir_mirrored_jump(IrOperation test);
/* The test that is taken when a comparison gives 1. */
IrOperation ir_jump_for(IrOperation comparison);

#endif

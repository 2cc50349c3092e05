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

#include <stdint.h>

/* clang-format off */
#define IR_OPERATIONS(X) \
    X(NOTHING,             "",        PURE,   "do nothing") \
    X(MOVE,                "xa",      PURE,   "a = b") \
    X(ADD,                 "dss",     PURE,   "a = b + c, wrapping at 32 bits") \
    X(SUBTRACT,            "dss",     PURE,   "a = b - c, wrapping") \
    X(MULTIPLY,            "dss",     PURE,   "a = b * c, wrapping") \
    X(DIVIDE,              "dss",     PURE,   "a = b / c toward zero, wrapping; 0 if c is 0") \
    X(REMAINDER,           "dss",     PURE,   "a = what b / c leaves, with b's sign; 0 if c is 0") \
    X(AND,                 "dss",     PURE,   "a = the bits in both b and c") \
    X(OR,                  "dss",     PURE,   "a = the bits in b or c") \
    X(XOR,                 "dss",     PURE,   "a = the bits in just one of b and c") \
    X(SHIFT_LEFT,          "dss",     PURE,   "a = b shifted left by the low 5 bits of c") \
    X(SHIFT_RIGHT,         "dss",     PURE,   "a = b shifted right likewise, keeping its sign") \
    X(SHIFT_RIGHT_LOGICAL, "dss",     PURE,   "a = b shifted right likewise, filling with zeros") \
    X(MINIMUM,             "dss",     PURE,   "a = the smaller of b and c") \
    X(MAXIMUM,             "dss",     PURE,   "a = the larger of b and c") \
    X(EQUAL,               "dss",     PURE,   "a = 1 if b = c, else 0") \
    X(NOT_EQUAL,           "dss",     PURE,   "a = 1 if b differs from c, else 0") \
    X(LESS,                "dss",     PURE,   "a = 1 if b < c, else 0") \
    X(GREATER_EQUAL,       "dss",     PURE,   "a = 1 if b >= c, else 0") \
    X(GREATER,             "dss",     PURE,   "a = 1 if b > c, else 0") \
    X(LESS_EQUAL,          "dss",     PURE,   "a = 1 if b <= c, else 0") \
    X(ADD_CLAMPED,         "dsss",    PURE,   "a = the exact b + c, held within -d to d") \
    X(SUBTRACT_CLAMPED,    "dsss",    PURE,   "a = the exact b - c, held within -d to d") \
    X(MULTIPLY_CLAMPED,    "dsss",    PURE,   "a = the exact b * c, held within -d to d") \
    X(SCALE_CLAMPED,       "dssss",   PURE,   "a = the exact b * c / d toward zero, held within -e to e; 0 if d is 0") \
    X(FLOAT_ADD,           "dss",     PURE,   "a = b + c as float32") \
    X(FLOAT_SUBTRACT,      "dss",     PURE,   "a = b - c as float32") \
    X(FLOAT_MULTIPLY,      "dss",     PURE,   "a = b * c as float32") \
    X(FLOAT_DIVIDE,        "dss",     PURE,   "a = b / c as float32") \
    X(FLOAT_COMPARE,       "dss",     PURE,   "a = -1, 0 or 1 as float b is below, equal to or above c; 0 for a NaN") \
    X(INTEGER_TO_FLOAT,    "ds",      PURE,   "a = the float32 nearest to b") \
    X(FLOAT_TO_INTEGER,    "ds",      PURE,   "a = float b toward zero; the lowest integer if it does not fit") \
    X(JUMP,                "l",       LEAVES, "go to a") \
    X(JUMP_EQUAL,          "ssl",     ACTS,   "go to c if a = b") \
    X(JUMP_NOT_EQUAL,      "ssl",     ACTS,   "go to c if a differs from b") \
    X(JUMP_LESS,           "ssl",     ACTS,   "go to c if a < b") \
    X(JUMP_GREATER_EQUAL,  "ssl",     ACTS,   "go to c if a >= b") \
    X(JUMP_GREATER,        "ssl",     ACTS,   "go to c if a > b") \
    X(JUMP_LESS_EQUAL,     "ssl",     ACTS,   "go to c if a <= b") \
    X(JUMP_BELOW,          "ssl",     ACTS,   "go to c if a < b, both unsigned") \
    X(JUMP_NOT_BELOW,      "ssl",     ACTS,   "go to c if a >= b, both unsigned") \
    X(JUMP_SAME_TEXT,      "SSl",     ACTS,   "go to c if a and b are the same text") \
    X(JUMP_OTHER_TEXT,     "SSl",     ACTS,   "go to c if a and b are different texts") \
    X(JUMP_KIND,           "Skl",     ACTS,   "go to c if a is of kind b: 0 nothing, 1 integer, 2 string, 3 tuple") \
    X(JUMP_OTHER_KIND,     "Skl",     ACTS,   "go to c unless a is of kind b") \
    X(SWITCH,              "al[kl]",  LEAVES, "go to the label after the first key that equals a, else to b; a raw a takes integer keys and a reference takes texts") \
    X(LOAD,                "xrskl",   ACTS,   "a = item c - d of range b; go to e if there is none") \
    X(STORE,               "rskal",   ACTS,   "item b - c of range a = d; go to e if there is none") \
    X(TABLE_GET,           "xss",     PURE,   "a = item c of table b, or nothing") \
    X(TABLE_GET_TEXT,      "Dss",     PURE,   "a = item c of table b if that is a string, else the empty string") \
    X(TABLE_SET,           "ssa",     ACTS,   "item b of table a = c; the table grows to hold it; a negative b does nothing") \
    X(TABLE_LOAD,          "xssl",    ACTS,   "a = item c of table b; go to d if there is none") \
    X(TABLE_STORE,         "ssal",    ACTS,   "item b of table a = c; go to d if there is none") \
    X(TABLE_LENGTH,        "ds",      PURE,   "a = the number of items in table b") \
    X(TABLE_FIND,          "dss",     PURE,   "a = item 2c of table b, or item -2c - 1 for a negative c: a directory of handles by signed id") \
    X(TABLE_APPEND,        "ss[a]",   ACTS,   "join the rest to the string in item b of table a, which grows as in table_set") \
    X(KEY_FIND,            "dsa",     PURE,   "a = the item of table b that key c names, or -1; a key is an integer or a string") \
    X(KEY_ADD,             "dsa",     ACTS,   "a = the same, but a new key is given a new last item") \
    X(JOIN,                "D[a]",    PURE,   "a = the rest, joined as a string") \
    X(APPEND,              "M[a]",    PURE,   "join the rest to the string a, in place where nothing shares it") \
    X(TEXT_LENGTH,         "dS",      PURE,   "a = the number of units in text b") \
    X(TEXT_COMPARE,        "dSS",     PURE,   "a = -1, 0 or 1 as text b sorts before, with or after c, by unit") \
    X(CALL,                "[x]f[a]", CALLS,  "call a function; in results and in arguments, raw ones come before references") \
    X(CALL_INDIRECT,       "[x]s[a]", CALLS,  "call the function of this dialect that has a number; an error if none has, or its signature differs") \
    X(BUILTIN,             "[x]b[a]", CALLS,  "call a built-in with the arguments boxed, for at most one result; it may fail, or suspend the task") \
    X(RETURN,              "[a]",     LEAVES, "return the function's results") \
    X(UNDO_MARK,           "d",       PURE,   "a = the length of the task's undo log") \
    X(UNDO_SAVE,           "g",       ACTS,   "log the value of a") \
    X(UNDO_HIDE,           "ss",      ACTS,   "log table a and leave it empty, unless it has been hidden since mark b") \
    X(UNDO_REVEAL,         "",        ACTS,   "bring back every hidden table as it was before it was first hidden, until this is undone") \
    X(UNDO_TO,             "s",       CALLS,  "undo everything logged since mark a") \
    X(UNWIND,              "",        LEAVES, "return, with zeros and nothing as results, to the nearest caller that catches; with none, end the task") \
    X(TRAP,                "S",       LEAVES, "fail with the message a")
/* clang-format on */

typedef enum IrOperation {
#define X(name, operands, effect, meaning) IR_##name,
    IR_OPERATIONS(X)
#undef X
    IR_OPERATION_COUNT
} IrOperation;

typedef enum IrEffect {
    IR_EFFECT_PURE,  /* changes its result and nothing else */
    IR_EFFECT_ACTS,  /* may also branch, or change a table, a range or the undo log */
    IR_EFFECT_CALLS, /* may change anything in the store */
    IR_EFFECT_LEAVES /* never reaches the next instruction */
} IrEffect;

typedef struct IrOperationInfo {
    const char *name, *operands, *meaning;
    IrEffect effect;
} IrOperationInfo;

extern const IrOperationInfo ir_operations[IR_OPERATION_COUNT];

/* The conditional jump that is taken exactly when `jump` is not. */
static inline IrOperation ir_opposite_jump(IrOperation jump)
{
    return (IrOperation)(IR_JUMP_EQUAL + ((jump - IR_JUMP_EQUAL) ^ 1));
}

/* The jump that is taken when a comparison, from IR_EQUAL to IR_LESS_EQUAL, gives 1. */
static inline IrOperation ir_jump_for(IrOperation comparison)
{
    return (IrOperation)(IR_JUMP_EQUAL + (comparison - IR_EQUAL));
}

#endif

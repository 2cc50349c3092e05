/* The one table of QSP's statements, functions and operators.
 *
 * Each has a spelling, its fewest arguments, its parameters, its most arguments in 5.7 (NEW where 5.7 lacks
 * the word), its result, and the built-in that carries it out, if one does. A type is a letter:
 *   n  number      t  text      u  tuple      a  any value      b  truth      v  a variable's name
 * A final * repeats the type before it. */
#ifndef MODVM_FRONTEND_QSP_WORDS_H
#define MODVM_FRONTEND_QSP_WORDS_H

#include "frontend/qsp/text.h"

/* clang-format off */
#define QSP_STATEMENTS(X) \
    X(IF,         "IF",        1, "b",    1,   0,   NULL) \
    X(ELSEIF,     "ELSEIF",    1, "b",    1,   0,   NULL) \
    X(ELSE,       "ELSE",      0, "",     0,   0,   NULL) \
    X(END,        "END",       0, "",     0,   0,   NULL) \
    X(LOOP,       "LOOP",      0, "",     NEW, 0,   NULL) \
    X(LOCAL,      "LOCAL",     0, "",     NEW, 0,   NULL) \
    X(SET,        "SET",       0, "",     0,   0,   NULL) \
    X(EXIT,       "EXIT",      0, "",     0,   0,   NULL) \
    X(JUMP,       "JUMP",      1, "t",    1,   0,   NULL) \
    X(GOSUB,      "GOSUB",     1, "ta*",  10,  0,   NULL) \
    X(DYNAMIC,    "DYNAMIC",   1, "ta*",  10,  0,   NULL) \
    X(GOTO,       "GOTO",      1, "ta*",  10,  0,   "goto") \
    X(XGOTO,      "XGOTO",     1, "ta*",  10,  0,   "xgoto") \
    X(MAIN_P,     "*P",        1, "t",    1,   0,   NULL) \
    X(MAIN_PL,    "*PL",       0, "t",    1,   0,   NULL) \
    X(MAIN_NL,    "*NL",       0, "t",    1,   0,   NULL) \
    X(MAIN_CLEAR, "*CLEAR",    0, "",     0,   0,   "clear_main") \
    X(P,          "P",         1, "t",    1,   0,   NULL) \
    X(PL,         "PL",        0, "t",    1,   0,   NULL) \
    X(NL,         "NL",        0, "t",    1,   0,   NULL) \
    X(CLEAR,      "CLEAR",     0, "",     0,   0,   "clear_status") \
    X(CLS,        "CLS",       0, "",     0,   0,   "cls") \
    X(CMDCLEAR,   "CMDCLEAR",  0, "",     0,   0,   "cmdclear") \
    X(SETVAR,     "SETVAR",    2, "vaa",  NEW, 0,   "setvar") \
    X(UNPACKARR,  "UNPACKARR", 2, "vunn", NEW, 0,   "unpackarr") \
    X(COPYARR,    "COPYARR",   2, "vvnn", 4,   0,   "copyarr") \
    X(SORTARR,    "SORTARR",   1, "vb",   NEW, 0,   "sortarr") \
    X(SCANSTR,    "SCANSTR",   3, "vttn", NEW, 0,   "scanstr") \
    X(KILLVAR,    "KILLVAR",   0, "va",   2,   0,   "killvar") \
    X(KILLALL,    "KILLALL",   0, "",     0,   0,   "killobj") \
    X(ACT,        "ACT",       1, "tt",   2,   0,   "act") \
    X(DELACT,     "DELACT",    1, "t",    1,   0,   "delact") \
    X(CLA,        "CLA",       0, "",     0,   0,   "cla") \
    X(ADDOBJ,     "ADDOBJ",    1, "ttn",  3,   0,   "addobj") \
    X(DELOBJ,     "DELOBJ",    1, "tn",   1,   0,   "delobj") \
    X(KILLOBJ,    "KILLOBJ",   0, "n",    1,   0,   "killobj") \
    X(MODOBJ,     "MODOBJ",    2, "ttt",  NEW, 0,   "modobj") \
    X(RESETOBJ,   "RESETOBJ",  0, "t",    NEW, 0,   "resetobj") \
    X(UNSELECT,   "UNSELECT",  0, "",     0,   0,   "unselect") \
    X(INCLIB,     "INCLIB",    1, "t",    NEW, 0,   "inclib") \
    X(ADDQST,     "ADDQST",    1, "t",    1,   0,   "inclib") \
    X(FREELIB,    "FREELIB",   0, "",     NEW, 0,   "freelib") \
    X(KILLQST,    "KILLQST",   0, "",     0,   0,   "freelib") \
    X(OPENQST,    "OPENQST",   1, "t",    1,   0,   "openqst") \
    X(SAVEGAME,   "SAVEGAME",  0, "t",    1,   0,   "savegame") \
    X(OPENGAME,   "OPENGAME",  0, "t",    1,   0,   "opengame") \
    X(MENU,       "MENU",      1, "vnn",  3,   0,   "menu") \
    X(MSG,        "MSG",       1, "t",    1,   0,   "msg") \
    X(EXEC,       "EXEC",      1, "t",    1,   0,   "exec") \
    X(VIEW,       "VIEW",      0, "t",    1,   0,   "view") \
    X(WAIT,       "WAIT",      1, "n",    1,   0,   "wait") \
    X(SETTIMER,   "SETTIMER",  1, "n",    1,   0,   "settimer") \
    X(PLAY,       "PLAY",      1, "tn",   2,   0,   "play") \
    X(CLOSE_ALL,  "CLOSE ALL", 0, "",     0,   0,   "close") \
    X(CLOSE,      "CLOSE",     0, "t",    1,   0,   "close") \
    X(REFINT,     "REFINT",    0, "",     0,   0,   "refint") \
    X(SHOWACTS,   "SHOWACTS",  1, "b",    1,   0,   "showacts") \
    X(SHOWOBJS,   "SHOWOBJS",  1, "b",    1,   0,   "showobjs") \
    X(SHOWSTAT,   "SHOWSTAT",  1, "b",    1,   0,   "showstat") \
    X(SHOWINPUT,  "SHOWINPUT", 1, "b",    1,   0,   "showinput")

#define QSP_FUNCTIONS(X) \
    X(NO,         "NO",         1, "b",    1,   'b', NULL) \
    X(LOC,        "LOC",        1, "t",    1,   'b', "loc") \
    X(OBJ,        "OBJ",        1, "t",    1,   'n', "obj") \
    X(IIF,        "IIF",        3, "baa",  3,   'a', NULL) \
    X(FUNC,       "FUNC",       1, "ta*",  10,  'a', NULL) \
    X(DYNEVAL,    "DYNEVAL",    1, "ta*",  10,  'a', NULL) \
    X(MIN,        "MIN",        1, "a*",   10,  'a', "min") \
    X(MAX,        "MAX",        1, "a*",   10,  'a', "max") \
    X(RAND,       "RAND",       1, "nnn",  2,   'n', "rand") \
    X(RND,        "RND",        0, "",     0,   'n', "rand") \
    X(RGB,        "RGB",        3, "nnnn", 4,   'n', "rgb") \
    X(ARRSIZE,    "ARRSIZE",    1, "v",    1,   'n', "arrsize") \
    X(ARRTYPE,    "ARRTYPE",    1, "va",   NEW, 't', "arrtype") \
    X(ARRITEM,    "ARRITEM",    1, "va",   NEW, 'a', "arritem") \
    X(ARRPACK,    "ARRPACK",    1, "vnn",  NEW, 'u', "arrpack") \
    X(ARRPOS,     "ARRPOS",     2, "van",  3,   'n', "arrpos") \
    X(ARRCOMP,    "ARRCOMP",    2, "vtn",  3,   'n', "arrcomp") \
    X(STR,        "STR",        1, "t",    1,   't', NULL) \
    X(VAL,        "VAL",        1, "a",    1,   'n', "val") \
    X(ISNUM,      "ISNUM",      1, "a",    1,   'b', "isnum") \
    X(LEN,        "LEN",        1, "a",    1,   'n', "len") \
    X(LCASE,      "LCASE",      1, "t",    1,   't', "lcase") \
    X(UCASE,      "UCASE",      1, "t",    1,   't', "ucase") \
    X(TRIM,       "TRIM",       1, "t",    1,   't', "trim") \
    X(MID,        "MID",        2, "tnn",  3,   't', "mid") \
    X(INSTR,      "INSTR",      2, "ttn",  3,   'n', "instr") \
    X(REPLACE,    "REPLACE",    2, "tttn", 3,   't', "replace") \
    X(STRCOMP,    "STRCOMP",    2, "tt",   2,   'b', "strcomp") \
    X(STRFIND,    "STRFIND",    2, "ttn",  3,   't', "strfind") \
    X(STRPOS,     "STRPOS",     2, "ttn",  3,   'n', "strpos") \
    X(CURLOC,     "CURLOC",     0, "",     0,   't', "curloc") \
    X(DESC,       "DESC",       1, "t",    1,   't', "desc") \
    X(MAINTXT,    "MAINTXT",    0, "",     0,   't', NULL) \
    X(STATTXT,    "STATTXT",    0, "",     0,   't', NULL) \
    X(USER_TEXT,  "USER_TEXT",  0, "",     0,   't', "user_text") \
    X(INPUT,      "INPUT",      1, "t",    1,   't', "input") \
    X(SELACT,     "SELACT",     0, "",     0,   't', "selact") \
    X(CURACTS,    "CURACTS",    0, "",     0,   't', "curacts") \
    X(SELOBJ,     "SELOBJ",     0, "",     0,   't', "selobj") \
    X(GETOBJ,     "GETOBJ",     1, "n",    1,   't', "getobj") \
    X(COUNTOBJ,   "COUNTOBJ",   0, "",     0,   'n', "countobj") \
    X(CUROBJS,    "CUROBJS",    0, "",     NEW, 't', "curobjs") \
    X(ISPLAY,     "ISPLAY",     1, "t",    1,   'b', "isplay") \
    X(MSECSCOUNT, "MSECSCOUNT", 0, "",     0,   'n', "msecscount") \
    X(QSPVER,     "QSPVER",     0, "t",    0,   't', "qspver")

/* The comparisons are in the order of the IR's. */
#define QSP_OPERATORS(X) \
    X(EQUAL,         "=",   2, "aa", 2,   'b', NULL) \
    X(NOT_EQUAL,     "<>",  2, "aa", 2,   'b', NULL) \
    X(LESS,          "<",   2, "aa", 2,   'b', NULL) \
    X(GREATER_EQUAL, ">=",  2, "aa", 2,   'b', NULL) \
    X(GREATER,       ">",   2, "aa", 2,   'b', NULL) \
    X(LESS_EQUAL,    "<=",  2, "aa", 2,   'b', NULL) \
    X(ADD,           "+",   2, "aa", 2,   'a', "add") \
    X(SUBTRACT,      "-",   2, "aa", 2,   'a', "subtract") \
    X(MULTIPLY,      "*",   2, "aa", 2,   'a', "multiply") \
    X(DIVIDE,        "/",   2, "aa", 2,   'a', "divide") \
    X(MOD,           "MOD", 2, "nn", 2,   'n', NULL) \
    X(AND,           "AND", 2, "bb", 2,   'b', NULL) \
    X(OR,            "OR",  2, "bb", 2,   'b', NULL) \
    X(CONCATENATE,   "&",   2, "aa", 2,   'a', "concatenate") \
    X(NEGATE,        "-",   1, "a",  1,   'a', NULL) \
    X(TUPLE,         "[]",  0, "a*", NEW, 'u', "tuple")

typedef enum QspWord {
    /* A statement with no keyword, and the three that start with a sign. */
    QSP_WORD_NONE,
    QSP_WORD_LABEL,
    QSP_WORD_COMMENT,
    QSP_WORD_CALL,
#define X(name, spelling, fewest, parameters, legacy_most, result, builtin) QSP_WORD_##name,
    QSP_STATEMENTS(X) QSP_FUNCTIONS(X) QSP_OPERATORS(X)
#undef X
    QSP_WORD_COUNT
} QspWord;
/* clang-format on */

enum {
    QSP_MOST_ARGUMENTS = 20
};

typedef struct QspWordInfo {
    Units spelling;
    const char *name, *parameters, *builtin;
    uint8_t fewest;
    int8_t legacy_most;
    char result;
} QspWordInfo;

extern const QspWordInfo qsp_words[QSP_WORD_COUNT];

/* Takes the keyword off the start of a statement in upper case, or gives QSP_WORD_NONE. */
QspWord qsp_take_keyword(Units *statement, bool legacy);
/* The function of this name, which may have its result's prefix, or QSP_WORD_NONE. */
QspWord qsp_function_named(Units name, bool legacy);

uint32_t qsp_most_arguments(QspWord word, bool legacy);
/* The type letter of argument `index` out of `count`. */
char qsp_parameter(QspWord word, uint32_t index, uint32_t count, bool legacy);
QspType qsp_type_of_letter(char letter);

static inline bool qsp_is_comparison(QspWord word)
{
    return word >= QSP_WORD_EQUAL && word <= QSP_WORD_LESS_EQUAL;
}

#endif

/* The spelling of ERM's values, in commands and in strings. The runtime reads strings the same way. */
#ifndef MODVM_FRONTEND_ERM_READ_OPERAND_H
#define MODVM_FRONTEND_ERM_READ_OPERAND_H

#include "ir/base/source/source.h"
#include "ir/code/operations.h"

typedef enum ErmKind {
    ERM_NUMBER,
    ERM_QUICK, /* f..t, numbered from 1 */
    ERM_NAMED_INTEGER,
    ERM_MACRO, /* until it is looked up */
    ERM_LABEL, /* likewise */
    ERM_LITERAL,
    ERM_NAMED_TEXT,
    /* These have an index. */
    ERM_V,
    ERM_W,
    ERM_X,
    ERM_Y,
    ERM_E,
    ERM_Z,
    ERM_FLAG
} ErmKind;

typedef enum ErmMode {
    ERM_SET,
    ERM_GET,
    ERM_ADD,
    ERM_SUBTRACT,
    ERM_MULTIPLY,
    ERM_DIVIDE,
    ERM_REMAINDER,
    ERM_OR,
    ERM_AND_NOT,
    ERM_SHIFT_LEFT,
    ERM_SHIFT_RIGHT,
    ERM_APPEND,
    /* These compare. */
    ERM_EQUAL,
    ERM_NOT_EQUAL,
    ERM_LESS,
    ERM_GREATER_EQUAL,
    ERM_GREATER,
    ERM_LESS_EQUAL
} ErmMode;

/* The prefix of each mode before ERM_EQUAL. */
extern const char *const erm_mode_prefixes[ERM_EQUAL];

/* What each 'd' prefix for numbers does; 'd~' inverts its value first. */
extern const IrOperation erm_mode_operations[ERM_EQUAL];

typedef enum ErmType {
    ERM_INTEGER,
    ERM_FLOAT,
    ERM_TEXT
} ErmType;

/* Where there is an index, `number` and `text` describe the index: vy5 is {ERM_V, ERM_Y, 5}. */
typedef struct ErmOperand {
    uint8_t kind, index_kind, mode;
    bool plus_day;
    int32_t number;
    Position position;
    uint32_t length;
    const char *text;
} ErmOperand;

static inline Slice erm_operand_text(const ErmOperand *operand)
{
    return (Slice){operand->text, operand->length};
}

static inline bool erm_has_index(ErmKind kind)
{
    return kind >= ERM_V;
}

static inline bool erm_modifies(ErmMode mode)
{
    return mode >= ERM_ADD && mode <= ERM_APPEND;
}

static inline bool erm_compares(ErmMode mode)
{
    return mode >= ERM_EQUAL;
}

static inline ErmType erm_type_of(const ErmOperand *operand)
{
    if (operand->kind == ERM_Z || operand->kind == ERM_LITERAL || operand->kind == ERM_NAMED_TEXT)
        return ERM_TEXT;
    return operand->kind == ERM_E ? ERM_FLOAT : ERM_INTEGER;
}

static inline bool erm_is_constant(const ErmOperand *operand)
{
    return operand->kind == ERM_NUMBER && !operand->plus_day;
}

static inline bool erm_is_blank(char letter)
{
    return (unsigned char)(letter - 1) < ' ';
}

static inline bool erm_is_letter(char letter)
{
    return ascii_lower(letter) >= 'a' && ascii_lower(letter) <= 'z';
}

/* The index of an operand, as an operand of its own. */
ErmOperand erm_index_of(const ErmOperand *operand);
/* Puts what a macro stands for in the place of the macro, or of the macro that is the index. */
void erm_apply_macro(ErmOperand *operand, ErmKind kind, int32_t number);
/* The letter of a kind that has an index. */
char erm_kind_letter(ErmKind kind);

typedef struct ErmCursor {
    const char *at, *end;
} ErmCursor;

/* NUL at the end. */
static inline char erm_peek(const ErmCursor *cursor, size_t ahead)
{
    return (char)((size_t)(cursor->end - cursor->at) > ahead ? cursor->at[ahead] : '\0');
}

static inline bool erm_take(ErmCursor *cursor, char letter)
{
    bool found = erm_peek(cursor, 0) == letter;
    cursor->at += found;
    return found;
}

static inline void erm_skip_blanks(ErmCursor *cursor)
{
    while (cursor->at != cursor->end && erm_is_blank(*cursor->at))
        cursor->at++;
}

ErmMode erm_scan_mode(ErmCursor *cursor, bool may_append);
/* Reads a prefix and a value; where there is none, that is the number 0. Returns NULL, or what is wrong. */
const char *erm_scan_operand(ErmCursor *cursor, bool may_append, ErmOperand *operand);

typedef enum ErmPieceKind {
    ERM_PIECE_LITERAL,
    ERM_PIECE_VARIABLE,
    ERM_PIECE_DATE, /* `text` is d, w, m or a */
    ERM_PIECE_COLOUR,
    ERM_PIECE_TRANSLATION, /* `text` is the key */
    ERM_PIECE_FAULT        /* the game reports `fault` and keeps `text` */
} ErmPieceKind;

typedef struct ErmPiece {
    ErmPieceKind kind;
    Slice text;
    ErmOperand variable;
    const char *fault;
} ErmPiece;

/* Takes the next piece off a string that is being interpolated. */
bool erm_next_piece(ErmCursor *cursor, ErmPiece *piece);

static inline ErmCursor erm_cursor(Slice text)
{
    return (ErmCursor){text.bytes, text.length ? text.bytes + text.length : text.bytes};
}

static inline bool erm_needs_interpolation(Slice text)
{
    return text.length && memchr(text.bytes, '%', text.length);
}

/* The part of the date that %Dd, %Dw, %Dm or %Da shows is (day - 1) / divisor % modulus + 1. A modulus of 0
 * means none. */
typedef struct ErmDatePart {
    int32_t divisor, modulus;
} ErmDatePart;

ErmDatePart erm_date_part(char letter);

#endif

/* BOS text as tokens. Every mark is a token by itself: whether '<' compares or opens an angle, and whether
 * '-' subtracts or joins a keyword, is the parser's business. */
#ifndef MODVM_FRONTEND_COB_READ_LEXER_H
#define MODVM_FRONTEND_COB_READ_LEXER_H

#include "frontend/cob/script.h"

/* clang-format off */
#define BOS_WORDS(W) \
    W(IF, "if") W(ELSE, "else") W(WHILE, "while") W(FOR, "for") W(BREAK, "break") W(CONTINUE, "continue") \
    W(RETURN, "return") W(VAR, "var") W(PIECE, "piece") W(STATIC, "static") W(GET, "get") W(SET, "set") \
    W(RAND, "rand") W(NOT, "not") W(AND, "and") W(OR, "or") W(XOR, "xor") W(CALL, "call") \
    W(START, "start") W(SCRIPT, "script") W(MOVE, "move") W(TURN, "turn") W(SPIN, "spin") W(STOP, "stop") \
    W(WAIT, "wait") W(SLEEP, "sleep") W(SIGNAL, "signal") W(MASK, "mask") W(SHOW, "show") W(HIDE, "hide") \
    W(CACHE, "cache") W(SHADE, "shade") W(SHADOW, "shadow") W(DONT, "dont") W(EMIT, "emit") W(SFX, "sfx") \
    W(EXPLODE, "explode") W(ATTACH, "attach") W(DROP, "drop") W(UNIT, "unit") W(PLAY, "play") \
    W(SOUND, "sound") W(TO, "to") W(NOW, "now") W(SPEED, "speed") W(AROUND, "around") W(ALONG, "along") \
    W(ACCELERATE, "accelerate") W(DECELERATE, "decelerate") W(FROM, "from") W(TYPE, "type") \
    W(X, "x") W(Y, "y") W(Z, "z") W(AXIS, "axis")
/* clang-format on */

typedef enum BosWord {
    WORD_NONE,
#define WORD(name, text) WORD_##name,
    BOS_WORDS(WORD)
#undef WORD
    WORD_COUNT
} BosWord;

extern const char *const bos_words[WORD_COUNT];

typedef struct BosMacro BosMacro;

/* A name as it is spelt. Macros go by that; everything else goes by `folded`, its lower-case twin. */
typedef struct BosSymbol {
    Slice text;
    uint32_t index;
    BosWord word;
    struct BosSymbol *folded;
    BosMacro *macro;
    uint32_t parameter;                         /* 1 + its number in the macro that is being defined, or 0 */
    uint32_t local, cell, piece, script, sound; /* 1 + the index of what it names, or 0 */
    bool reported;
} BosSymbol;

enum {
    BOS_RECENT_SYMBOLS = 256
};

/* A unit says a few names again and again, so the last one of each rough hash is found without the map. */
typedef struct BosSymbols {
    Map map; /* from a spelling to its BosSymbol */
    BosSymbol *recent[BOS_RECENT_SYMBOLS];
} BosSymbols;

enum {
    /* A macro repeats a token for the price of one, so a token must be cheap. */
    BOS_LONGEST_TOKEN = 255
};

/* A mark's kind is its own character. */
enum {
    TOKEN_END = 0,
    TOKEN_NAME = 1,
    TOKEN_NUMBER,
    TOKEN_STRING,    /* with its quotes; the last may be missing */
    TOKEN_STRAY,     /* a character that BOS does not have */
    TOKEN_PARAMETER, /* in a macro's body: parameter `length` */
    TOKEN_PASTE
};

typedef struct BosToken {
    uint8_t kind;
    bool starts_line, after_blank;
    bool painted; /* a macro's name met within that macro: never expanded */
    uint32_t length;
    CobSpot spot;
    union {
        const char *text;
        BosSymbol *symbol;
    };
} BosToken;

typedef VECTOR(BosToken) BosTokens;

typedef struct BosLexer {
    CobFile *file;
    BosSymbols *symbols;
    const Source *source;
    const char *at;
    uint32_t origin;
} BosLexer;

static inline Slice bos_token_text(const BosToken *token)
{
    return token->kind == TOKEN_NAME ? token->symbol->text : (Slice){token->text, token->length};
}

/* In any letter case; `name` is in lower case. */
static inline bool bos_is_named(const BosToken *token, const char *name)
{
    return token->kind == TOKEN_NAME && strcmp(token->symbol->folded->text.bytes, name) == 0;
}

BosSymbol *bos_intern(Heap *heap, BosSymbols *symbols, Slice text);
void bos_lex(BosLexer *lexer, BosToken *token);
/* Past the comment that starts at `at`, or NULL where it never ends. */
const char *bos_skip_comment(const char *at, const char *end);
/* Whether the token is within the limit; if not, the file is abandoned. */
bool bos_check_length(CobFile *file, const BosToken *token);
/* Takes "name" or <name> from the rest of an #include line. */
bool bos_lex_file_name(BosLexer *lexer, Slice *name);
/* How a message names the token. */
const char *bos_describe(Heap *heap, const BosToken *token);
/* Quickly finds the next #include outside comments, in text that ends with a NUL. */
bool bos_next_include(Slice *rest, Slice *name);

#endif

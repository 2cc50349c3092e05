/* The index: what a front end learns as it reads, kept for tools. Lints that look across a program, an
 * editor, a debugger and coverage all read this, and none parses a dialect again.
 *
 * Compilation.index is NULL where none is wanted. Every function that fills one then does nothing, and a
 * front end tests for NULL before any work that only the index needs. */
#ifndef MODVM_FRONTEND_COMMON_INDEX_H
#define MODVM_FRONTEND_COMMON_INDEX_H

#include "ir/base/map.h"
#include "ir/base/source/source.h"

/* clang-format off */
#define SYMBOL_KINDS(X) \
    X(VARIABLE, "variable") X(LOCAL, "local") X(PARAMETER, "parameter") X(CONSTANT, "constant") X(MACRO, "macro") \
    X(ROUTINE, "routine") /* a script, function, location or event of the mod */ \
    X(EVENT, "event")     /* one that the game raises */ \
    X(LABEL, "label") X(PIECE, "piece") X(FILE, "file") \
    X(DATA, "data")       /* any other name in the mod: a database's type or field, an object, a text's key */ \
    X(COMMAND, "command") /* of the game or the language's library */
#define USE_KINDS(X) X(DEFINE, "define") X(READ, "read") X(WRITE, "write") X(CALL, "call") X(FIRE, "fire")
#define LEXEME_KINDS(X) \
    X(COMMENT, "comment") X(KEYWORD, "keyword") X(NAME, "name") X(NUMBER, "number") X(STRING, "string") \
    X(OPERATOR, "operator") X(DIRECTIVE, "directive") \
    X(TEXT, "text") /* that the language does not read as code */
#define REGION_KINDS(X) \
    X(ROUTINE, "routine") X(BRANCH, "branch") X(LOOP, "loop") \
    X(DEFERRED, "deferred") /* code that runs later or elsewhere: an action, a stored text */ \
    X(GROUP, "group")

#define X(name, word) SYMBOL_##name,
typedef enum SymbolKind { SYMBOL_KINDS(X) } SymbolKind;
#undef X
#define X(name, word) USE_##name,
typedef enum UseKind { USE_KINDS(X) } UseKind;
#undef X
#define X(name, word) LEXEME_##name,
typedef enum LexemeKind { LEXEME_KINDS(X) } LexemeKind;
#undef X
#define X(name, word) REGION_##name,
typedef enum RegionKind { REGION_KINDS(X) } RegionKind;
#undef X
/* clang-format on */

/* Symbols and regions are numbered from 1, and 0 is none. */
typedef struct Symbol {
    SymbolKind kind;
    /* UTF-8, as first spelt. For a variable, routine or event it is the name that modvm_get(), --call or
     * --fire takes after the dialect's colon. */
    Slice name;
    uint32_t scope; /* the region that it is local to, or 0 */
    Span span;      /* of its name where it is first defined, or empty */
    /* Where a local's value lives: the name of the variable that stands for it, or of its routine's IrLocal.
     * Empty where `name` says. */
    Slice home;
    Slice detail; /* a constant's value, or a routine's parameters, as the language writes them */
} Symbol;

typedef struct Use {
    UseKind kind;
    /* The name is worked out as the script runs, so this may reach any symbol of the kind whose name starts
     * as this one's does. */
    bool computed;
    uint32_t symbol;
    uint32_t region; /* the innermost around it, or 0 */
    Span span;
} Use;

/* A token or a comment. */
typedef struct Lexeme {
    LexemeKind kind;
    Span span;
} Lexeme;

/* A block. */
typedef struct Region {
    RegionKind kind;
    uint32_t parent;
    uint32_t symbol; /* that it is the body of, or 0 */
    Span span;
} Region;

typedef struct Index {
    Heap *heap;
    VECTOR(Symbol) symbols;
    Map keys; /* in step with the symbols */
    VECTOR(Use) uses;
    VECTOR(Lexeme) lexemes;
    VECTOR(Region) regions;
    uint32_t open_region;
} Index;

/* Finds or adds a symbol. Two are one where the kind, the scope and `key` agree: the name as the language
 * compares it. Both texts are copied. */
uint32_t index_symbol(Index *index, SymbolKind kind, uint32_t scope, Slice key, Slice name);
/* Each is copied, unless its bytes are NULL. */
void index_describe(Index *index, uint32_t symbol, Slice home, Slice detail);
/* The first definition gives the symbol its span. */
void index_use(Index *index, UseKind kind, uint32_t symbol, Span span);
/* `prefix` is how the name is known to start, perhaps empty. */
void index_computed_use(Index *index, UseKind kind, SymbolKind symbol_kind, Slice prefix, Span span);
void index_lexeme(Index *index, LexemeKind kind, Span span);
/* Opens a region inside the open one, and gives its number. */
uint32_t index_open(Index *index, RegionKind kind, uint32_t symbol, Position start);
void index_close(Index *index, Position end);

/* Once the front end is done: puts uses and lexemes in order of position, each once. */
void index_finish(Index *index);

static inline const Symbol *index_symbol_at(const Index *index, uint32_t symbol)
{
    return &index->symbols.items[symbol - 1];
}

/* For people: each source's lines with what was found in them, then the symbols. */
void index_print(Heap *heap, Buffer *output, const Index *index, const Sources *sources);

#endif

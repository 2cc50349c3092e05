/* C's preprocessor, over BOS tokens. */
#ifndef MODVM_FRONTEND_COB_READ_PREPROCESSOR_H
#define MODVM_FRONTEND_COB_READ_PREPROCESSOR_H

#include "frontend/cob/read/lexer.h"

/* The path of the source that holds the predefined macros. */
#define BOS_PREDEFINED "<predefined>"

struct BosMacro {
    BosTokens body;
    uint32_t parameter_count;
    bool takes_arguments;
    bool active; /* its body is being read */
};

/* Tokens that are read before the file goes on. */
typedef struct BosExpansion {
    BosTokens tokens;
    uint32_t next;
    BosMacro *macro; /* NULL for an argument or an #if line, whose end is not read past */
} BosExpansion;

typedef struct BosCondition {
    CobSpot spot;
    bool taken, had_else;
} BosCondition;

typedef struct BosInput {
    BosLexer lexer;
    BosToken ahead;
    uint32_t condition_count; /* when it was opened */
} BosInput;

typedef struct BosPreprocessor {
    CobFile *file;
    Heap *heap;
    BosSymbols *symbols;
    const char *main_file;
    BosInput input;
    VECTOR(BosInput) includers;
    VECTOR(BosCondition) conditions;
    VECTOR(BosExpansion) expansions;
    BosTokens line; /* of the directive in hand */
    Map headers;    /* path to Source, or to NULL after #pragma once */
    Map missing;    /* the names of headers that have been reported */
    uint64_t work;
} BosPreprocessor;

/* The unit's tokens, ended by TOKEN_END. */
BosTokens bos_preprocess(CobFile *file, BosSymbols *symbols, const Source *source);

/* Between the preprocessor's own files. */

/* The next token of the files, after any directives. */
BosToken bos_read_file_token(BosPreprocessor *preprocessor);
/* Passes on the tokens ahead in the file, as far as the next that is a directive, a macro or faulty. */
void bos_pass_plain_tokens(BosPreprocessor *preprocessor, BosTokens *output);
/* Counts tokens that macros and repeated includes make; false once there are too many. */
bool bos_charge(BosPreprocessor *preprocessor, uint64_t tokens, CobSpot spot);
/* `last` is the end of the use that starts at `spot`. */
uint32_t bos_add_origin(BosPreprocessor *preprocessor, CobSpot spot, CobSpot last, Slice macro);
/* `line` is what follows #define, and ends with TOKEN_END. */
void bos_define(BosPreprocessor *preprocessor, const BosToken *line);
/* Expands everything that is left of the files. */
void bos_expand_files(BosPreprocessor *preprocessor, BosTokens *output);
BosTokens bos_expand_tokens(BosPreprocessor *preprocessor, const BosToken *tokens, uint32_t count);
/* `line` is what follows #if, and ends with TOKEN_END. */
bool bos_evaluate(BosPreprocessor *preprocessor, const BosToken *line);

#endif

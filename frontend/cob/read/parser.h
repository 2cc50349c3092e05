/* BOS tokens to stack code, in one pass. A function that returns false has reported why. */
#ifndef MODVM_FRONTEND_COB_READ_PARSER_H
#define MODVM_FRONTEND_COB_READ_PARSER_H

#include "frontend/cob/index/index.h"
#include "frontend/cob/project/previous.h"

/* Jumps that wait for their target form a chain: 1 + the last one's index, and so on through `first`. */
typedef struct BosLoop {
    uint32_t breaks, continues;
} BosLoop;

/* What an axis of the source is to the engine. */
typedef struct BosAxis {
    uint8_t axis;
    bool negates_turns, negates_moves;
} BosAxis;

/* Pieces, statics and scripts may be used before they are declared. Until the end of the file, the `first`
 * of an instruction that names one is the index of its symbol. */
typedef struct BosParser {
    CobFile *file;
    Heap *heap;
    BosSymbols symbols;
    const BosToken *at;
    const BosToken *unclosed_to; /* a search for a lost macro's ')' failed here, and is not made twice */
    uint32_t depth;
    VECTOR(BosSymbol *) locals; /* of the script in hand */
    BosLoop *loop;
    uint32_t last_target; /* of any jump so far */
    VECTOR(BosLiteral) literals;
    Map sounds;
    BosAxis axes[COB_AXES];
    bool disputed; /* compilers may disagree on some operator */
    bool hyphens;  /* some declared name has one */
} BosParser;

static inline BosWord bos_word(const BosToken *token)
{
    return token->kind == TOKEN_NAME ? token->symbol->word : WORD_NONE;
}

static inline bool bos_match(BosParser *parser, char mark)
{
    bool found = parser->at->kind == (uint8_t)mark;
    parser->at += found;
    return found;
}

static inline bool bos_match_word(BosParser *parser, BosWord word)
{
    bool found = bos_word(parser->at) == word;
    parser->at += found;
    return found;
}

static inline void bos_emit(BosParser *parser, CobOpcode opcode, int32_t first, int32_t second, CobSpot spot)
{
    VECTOR_PUSH(parser->heap, &parser->file->code, (CobInstruction){opcode, first, second, spot});
}

/* What to add to a message that the mark `wanted`, or with 0 a value, is not in hand; often "". */
const char *bos_advice(const BosParser *parser, char wanted);
/* Reports a statement that starts at `first` with `name`, and is neither a command nor an assignment. */
bool bos_refuse_statement(BosParser *parser, const BosToken *first, Slice name);
/* Whether a call-script or a start-script begins here. */
bool bos_is_call(const BosToken *at);
void bos_offer_commands(Suggestion *suggestion);
bool bos_is_command(CobOpcode opcode);

/* Where a header is missing: whether this name may be one of its macros. */
bool bos_may_be_lost(const BosToken *token);
/* Passes over what looks like the use of such a macro, as a whole statement or declaration, or with arguments
 * as a value. */
bool bos_skip_lost_statement(BosParser *parser);
bool bos_skip_lost_declaration(BosParser *parser);
bool bos_skip_lost_value(BosParser *parser);

/* Reports that `what` was due at the token in hand. */
bool bos_expected(BosParser *parser, const char *what);
bool bos_expected_with(BosParser *parser, const char *what, const char *advice);
bool bos_expect(BosParser *parser, char mark);
bool bos_expect_word(BosParser *parser, BosWord word);
/* NULL after an error. */
const BosToken *bos_expect_name(BosParser *parser, const char *what);
/* The same for a name that is being declared. */
const BosToken *bos_expect_new_name(BosParser *parser, const char *what);
/* Whether a '-' and one more part of a name follow, with no blank between. */
bool bos_hyphen_follows(const BosToken *part);
/* Takes the name in hand. Scriptor lets a piece or a variable have hyphens: they are part of a name that is
 * being `declared`, or of the longest that has been. */
const BosToken *bos_take_name(BosParser *parser, bool declared);
/* Skips the rest of a faulty statement. */
void bos_recover(BosParser *parser);
void bos_declare_local(BosParser *parser, const BosToken *name, bool parameter);
/* Pushes or pops the variable. */
void bos_emit_variable(BosParser *parser, const BosToken *name, bool store);

/* Fills in `axes`, by the macro GLTF if the unit defines it. */
void bos_read_axes(BosParser *parser);
/* What follows the word `sound` in a declaration. */
bool bos_parse_sounds(BosParser *parser);
/* Skips Scriptor's UNIT_VALUE, which may stand before a bracketed index of `get` or `set`. */
void bos_skip_unit_value(BosParser *parser);

bool bos_parse_expression(BosParser *parser);
bool bos_parse_term(BosParser *parser);
/* Recovers from its own errors. */
void bos_parse_statement(BosParser *parser);
/* Whether a command such as `turn` starts here; if so, `good` says whether it parsed. */
bool bos_parse_command(BosParser *parser, bool *good);

#endif

/* Reading on after a missing header. Its macros are unknown, so what looks like the use of one is passed
 * over: the header has been reported, and only faults that it cannot explain are worth another message. */
#include "frontend/cob/read/parser.h"

bool bos_may_be_lost(const BosToken *token)
{
    if (token->kind != TOKEN_NAME)
        return false;
    const BosSymbol *folded = token->symbol->folded;
    return !(folded->word || folded->local || folded->cell || folded->piece || folded->script);
}

/* The token after the name in hand and its arguments, if it has any. NULL where those are not closed within
 * the statement, or where it is no lost macro. */
static const BosToken *after_use(BosParser *parser)
{
    const BosToken *at = parser->at;
    if (!bos_may_be_lost(at++) || at < parser->unclosed_to)
        return NULL;
    if (at->kind != '(')
        return at;
    for (uint32_t depth = 0; at->kind != TOKEN_END && at->kind != ';' && at->kind != '{'; at++) {
        depth += (uint32_t)((at->kind == '(') - (at->kind == ')'));
        if (depth == 0)
            return at + 1;
    }
    parser->unclosed_to = at;
    return NULL;
}

static bool skip_to(BosParser *parser, const BosToken *next)
{
    BOS_INDEX(parser->file, lost_macro, parser->at);
    parser->at = next;
    return true;
}

static bool stands_alone(const BosToken *next)
{
    return next->kind == ';' || next->kind == '}' || next->kind == TOKEN_END || bos_word(next) == WORD_ELSE ||
           (next->starts_line && (next->kind == TOKEN_NAME || next->kind == '{'));
}

bool bos_skip_lost_statement(BosParser *parser)
{
    const BosToken *next = after_use(parser);
    return next && (next > parser->at + 1 || stands_alone(next)) &&
           skip_to(parser, next + (next->kind == ';'));
}

bool bos_skip_lost_declaration(BosParser *parser)
{
    const BosToken *next = after_use(parser);
    return next && next->kind != '{' && stands_alone(next) && skip_to(parser, next);
}

/* In `get UNIT_XZ(id)` the brackets are BOS's own. */
bool bos_skip_lost_value(BosParser *parser)
{
    const BosToken *next = bos_word(parser->at - 1) == WORD_GET ? NULL : after_use(parser);
    return next && next > parser->at + 1 && skip_to(parser, next);
}

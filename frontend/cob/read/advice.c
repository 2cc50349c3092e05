/* Messages for what people bring from C, where "expected this, not that" would not say what to write. */
#include "frontend/cob/read/parser.h"

static bool touches(const BosToken *token, char mark)
{
    return token->kind == (uint8_t)mark && !token->after_blank;
}

static bool is_one_of(const BosToken *token, const char *marks)
{
    return token->kind != TOKEN_END && strchr(marks, token->kind);
}

/* In `a << 2`, the second '<' has opened an angle. */
static bool follows_shift(const BosToken *at)
{
    return at[-1].kind == TOKEN_NUMBER && at[-2].kind == '<' && !at[-2].after_blank && at[-3].kind == '<';
}

const char *bos_advice(const BosParser *parser, char wanted)
{
    const BosToken *at = parser->at;
    if (at->kind == '=' && wanted == ')')
        return "; to compare, write '=='";
    if (at->kind == '=' && wanted == ';')
        return "; a value can only be given in a statement of its own, within a script";
    if (at->kind == '?')
        return "; BOS has no such operator, so write an 'if'";
    if (wanted == '>' && follows_shift(at))
        return "; BOS has no '<<', so multiply";
    bool computes =
        at[-1].kind == TOKEN_NUMBER ? is_one_of(at, "+-*/") : at->kind == TOKEN_NAME || at->kind == '(';
    if ((wanted == '>' || wanted == ']') && computes)
        return "; such a literal holds one plain number, so do any arithmetic outside it";
    if (!wanted && touches(at, '>') && at[-1].kind == '>')
        return "; BOS has no '>>', so divide";
    return "";
}

/* `spot` grows to cover it. */
static Slice hyphenated_text(Heap *heap, const BosToken *part, CobSpot *spot)
{
    Buffer text = {0};
    for (;; part += 2) {
        buffer_append(heap, &text, bos_token_text(part));
        *spot = cob_spot_through(*spot, part->spot);
        if (!bos_hyphen_follows(part) || text.count > BOS_LONGEST_TOKEN)
            return buffer_slice(&text);
        VECTOR_PUSH(heap, &text, '-');
    }
}

bool bos_is_call(const BosToken *at)
{
    BosWord word = bos_word(at);
    return (word == WORD_CALL || word == WORD_START) && bos_hyphen_follows(at) &&
           bos_word(at + 2) == WORD_SCRIPT && at[3].kind == TOKEN_NAME && at[4].kind == '(';
}

bool bos_refuse_statement(BosParser *parser, const BosToken *first, Slice name)
{
    const BosToken *next = parser->at;
    Heap *heap = parser->heap;
    BosWord word = bos_word(first);
    Suggestion suggestion = {0};
    CobSpot spot = first->spot;
    const char *message;
    if (next->kind == '(') {
        message = "is not a macro; to run a script, write call-script or start-script before it, and to "
                  "define one, close the script above with '}'";
    } else if (is_one_of(next, "+-") && touches(next + 1, (char)next->kind)) {
        message = slice_format(heap, "cannot have '%c%c' after it; write that before the name", next->kind,
                               next->kind)
                      .bytes;
    } else if (is_one_of(next, "+-*/%&|^") && touches(next + 1, '=')) {
        message = slice_format(heap, "cannot be changed with '%c='; write %s = %s %c ...", next->kind,
                               name.bytes, name.bytes, next->kind)
                      .bytes;
    } else if (word == WORD_PIECE || word == WORD_STATIC) {
        name = word == WORD_PIECE ? name : SLICE("static-var");
        message = "belongs outside any script; move it out, or close the script above with '}'";
    } else {
        suggestion.typed = name = hyphenated_text(heap, first, &spot);
        bos_offer_commands(&suggestion);
        message = "is not a command, and no '=' follows it";
    }
    return cob_report(parser->file, SEVERITY_ERROR, "cob-syntax", spot, "'%.*s' %s%s", SLICE_FORMAT(name),
                      message, suggestion_text(heap, &suggestion));
}

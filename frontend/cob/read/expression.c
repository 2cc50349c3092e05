/* Expressions. Nothing short-circuits, so their code has no jumps. */
#include "frontend/cob/read/parser.h"

enum {
    GET_ARGUMENTS = 4
};

typedef struct Operator {
    CobOpcode opcode;
    uint8_t level;  /* higher binds tighter; 0 where there is no operator */
    uint8_t tokens; /* that spell it */
} Operator;

static Operator find_word_operator(BosWord word)
{
    if (word == WORD_AND)
        return (Operator){COB_AND, 3, 1};
    if (word == WORD_OR)
        return (Operator){COB_OR, 2, 1};
    return (Operator){COB_XOR, word == WORD_XOR, 1};
}

static Operator find_operator(const BosToken *at)
{
    uint8_t next = at->kind == TOKEN_END ? TOKEN_END : at[1].kind;
    switch (at->kind) {
    case '*':
        return (Operator){COB_MULTIPLY, 10, 1};
    case '/':
        return (Operator){COB_DIVIDE, 10, 1};
    case '%':
        return (Operator){COB_MODULO, 10, 1};
    case '+':
        return (Operator){COB_ADD, 9, 1};
    case '-':
        return (Operator){COB_SUBTRACT, 9, 1};
    case '<':
        return next == '=' ? (Operator){COB_LESS_EQUAL, 8, 2} : (Operator){COB_LESS, 8, 1};
    case '>': /* Scriptor also has >? and >=?, which cannot be taken for the end of an angle */
        return next == '=' ? (Operator){COB_GREATER_EQUAL, 8, at[2].kind == '?' ? 3 : 2}
                           : (Operator){COB_GREATER, 8, next == '?' ? 2 : 1};
    case '=':
        return (Operator){COB_EQUAL, next == '=' ? 7 : 0, 2};
    case '!':
        return (Operator){COB_NOT_EQUAL, next == '=' ? 7 : 0, 2};
    case '&':
        return next == '&' ? (Operator){COB_AND, 3, 2} : (Operator){COB_BIT_AND, 6, 1};
    case '^':
        return next == '^' ? (Operator){COB_XOR, 1, 2} : (Operator){COB_BIT_XOR, 5, 1};
    case '|':
        return next == '|' ? (Operator){COB_OR, 2, 2} : (Operator){COB_BIT_OR, 4, 1};
    default:
        return find_word_operator(bos_word(at));
    }
}

/* What an instruction's `second` is to be. */
static int32_t dispute(BosParser *parser, bool disputed)
{
    parser->disputed |= disputed;
    return disputed ? BOS_DISPUTED : 0;
}

/* Scriptor reads [7.5.000000] as [7.5], so a careless edit of a decompiled script goes unnoticed. */
static Slice drop_second_point(BosParser *parser, const BosToken *token)
{
    Slice text = bos_token_text(token);
    const char *first = slice_find(text, SLICE("."));
    const char *second =
        first ? slice_find(slice_between(first + 1, text.bytes + text.length), SLICE(".")) : NULL;
    if (!second)
        return text;
    text = slice_between(text.bytes, second);
    cob_report(parser->file, SEVERITY_WARNING, "cob-second-point", token->spot,
               "this number has a second point, and is read as %.*s", SLICE_FORMAT(text));
    return text;
}

/* number = {"-"} (decimal | hex), since the '-' may stand before a macro that has its own */
static bool parse_number(BosParser *parser, BosNumber *number, bool scaled)
{
    bool negative = false;
    while (bos_match(parser, '-'))
        negative = !negative;
    const BosToken *token = parser->at;
    if (token->kind != TOKEN_NUMBER)
        return bos_expected_with(parser, "a number", bos_advice(parser, ']'));
    Slice text = bos_token_text(token);
    if (!bos_read_number(text, number) &&
        !(scaled && bos_read_number(drop_second_point(parser, token), number)))
        return cob_report(parser->file, SEVERITY_ERROR, "cob-number", token->spot, "%s %s",
                          bos_describe(parser->heap, token),
                          number->whole > UINT32_MAX
                              ? "is not a number that fits in 32 bits"
                              : "is not a number; BOS has forms such as 12, 1.5 and 0xFF");
    number->negative = negative;
    /* Decompilers write [1.000000], and each digit costs something at each scale that is tried. */
    while (slice_ends_with(number->fraction, SLICE("0")))
        number->fraction.length--;
    parser->at++;
    return true;
}

static void emit_literal(BosParser *parser, BosLiteral literal)
{
    VECTOR_PUSH(parser->heap, &parser->literals, literal);
    bos_emit(parser, COB_PUSH_CONSTANT, 0, (int32_t)parser->literals.count, literal.spot);
}

static bool parse_constant(BosParser *parser)
{
    CobSpot spot = parser->at->spot;
    BosNumber number = {0};
    if (!parse_number(parser, &number, false))
        return false;
    uint64_t value = number.negative ? 0 - number.whole : number.whole;
    if (number.fraction.length == 0)
        bos_emit(parser, COB_PUSH_CONSTANT, (int32_t)(uint32_t)value, 0, spot);
    else
        emit_literal(parser, (BosLiteral){BOS_DECIMAL, number, spot});
    return true;
}

/* measure = "[" number "]" | "<" number ">" */
static bool parse_measure(BosParser *parser)
{
    const BosToken *open = parser->at++;
    BosLiteral literal = {.measure = open->kind == '[' ? BOS_DISTANCE : BOS_ANGLE, .spot = open->spot};
    if (!parse_number(parser, &literal.number, true) || !bos_expect(parser, open->kind == '[' ? ']' : '>'))
        return false;
    literal.spot = cob_spot_through(open->spot, parser->at[-1].spot);
    emit_literal(parser, literal);
    return true;
}

void bos_skip_unit_value(BosParser *parser)
{
    const BosToken *at = parser->at;
    parser->at += at->kind == TOKEN_NAME && at[1].kind == '(' && !at->symbol->folded->local &&
                  !at->symbol->folded->cell && slice_equal(at->symbol->folded->text, SLICE("unit_value"));
}

/* get = "get" term ["(" 1 to 4 expressions ")"] */
static bool parse_get(BosParser *parser, CobSpot spot)
{
    bos_skip_unit_value(parser);
    if (!bos_parse_term(parser))
        return false;
    if (!bos_match(parser, '(')) {
        bos_emit(parser, COB_GET_VALUE, 0, dispute(parser, find_operator(parser->at).level != 0), spot);
        return true;
    }
    int count = 0;
    do {
        if (!bos_parse_expression(parser))
            return false;
    } while (++count < GET_ARGUMENTS && bos_match(parser, ','));
    for (; count < GET_ARGUMENTS; count++)
        bos_emit(parser, COB_PUSH_CONSTANT, 0, 0, spot);
    bos_emit(parser, COB_GET, 0, 0, spot);
    return bos_expect(parser, ')');
}

/* rand = "rand" "(" expression "," expression ")" */
static bool parse_rand(BosParser *parser, CobSpot spot)
{
    bool good = bos_expect(parser, '(') && bos_parse_expression(parser) && bos_expect(parser, ',') &&
                bos_parse_expression(parser) && bos_expect(parser, ')');
    bos_emit(parser, COB_RAND, 0, 0, spot);
    return good;
}

static bool parse_unary(BosParser *parser, CobOpcode opcode, CobSpot spot)
{
    if (opcode == COB_SUBTRACT)
        bos_emit(parser, COB_PUSH_CONSTANT, 0, 0, spot);
    bool good = bos_parse_term(parser);
    bos_emit(parser, opcode, 0, 0, spot);
    return good;
}

/* The terms that hold other terms. */
static bool parse_compound_term(BosParser *parser)
{
    CobSpot spot = parser->at->spot;
    if (bos_match(parser, '('))
        return bos_parse_expression(parser) && bos_expect(parser, ')');
    if (bos_match_word(parser, WORD_GET))
        return parse_get(parser, spot);
    if (bos_match_word(parser, WORD_RAND))
        return parse_rand(parser, spot);
    if (bos_match(parser, '!') || bos_match_word(parser, WORD_NOT))
        return parse_unary(parser, COB_NOT, spot);
    if (bos_match(parser, '~'))
        return parse_unary(parser, COB_BIT_NOT, spot);
    if (bos_match(parser, '-'))
        return parse_unary(parser, COB_SUBTRACT, spot);
    return bos_expected_with(parser, "a value", bos_advice(parser, 0));
}

bool bos_parse_term(BosParser *parser)
{
    const BosToken *token = parser->at;
    BosWord word = bos_word(token);
    if (token->kind == TOKEN_NUMBER || (token->kind == '-' && token[1].kind == TOKEN_NUMBER))
        return parse_constant(parser);
    if (token->kind == '[' || token->kind == '<')
        return parse_measure(parser);
    if (token->kind == TOKEN_NAME && word != WORD_GET && word != WORD_NOT &&
        !(word == WORD_RAND && token[1].kind == '(')) {
        if (bos_is_call(token))
            return cob_report(parser->file, SEVERITY_ERROR, "cob-syntax", token->spot,
                              "a call has no value; pass the answer through a static-var");
        if (!parser->file->lacks_header || !bos_skip_lost_value(parser))
            bos_emit_variable(parser, bos_take_name(parser, false), false);
        return true;
    }
    bool good = cob_may_nest(parser->file, ++parser->depth, token->spot, "expressions") &&
                parse_compound_term(parser);
    parser->depth--;
    return good;
}

/* Operators wait on a stack of their own, so that only brackets use the C stack. Their levels rise strictly.
 */
bool bos_parse_expression(BosParser *parser)
{
    struct {
        const BosToken *token;
        Operator found;
        int32_t second;
    } waiting[10];
    for (int count = 0; bos_parse_term(parser); count++) {
        Operator next = find_operator(parser->at);
        for (; count && waiting[count - 1].found.level >= next.level; count--)
            bos_emit(parser, waiting[count - 1].found.opcode, 0, waiting[count - 1].second,
                     waiting[count - 1].token->spot);
        if (next.level == 0)
            return true;
        waiting[count].token = parser->at;
        waiting[count].found = next;
        waiting[count].second = dispute(parser, count > 0);
        parser->disputed |= next.opcode == COB_DIVIDE;
        parser->at += next.tokens;
    }
    return false;
}

/* The expression of an #if: C's, in 64 bits. */
#include "frontend/cob/read/literal.h"
#include "frontend/cob/read/preprocessor.h"

typedef struct Evaluator {
    CobFile *file;
    const BosToken *at;
    uint32_t depth;
    bool failed;
    bool guessed; /* a name that a missing header may define has counted as 0 */
} Evaluator;

typedef struct Operator {
    char marks[3];
    uint8_t level;
} Operator;

/* Longer spellings come first. */
static const Operator operators[] = {{"||", 2}, {"&&", 3}, {"==", 7}, {"!=", 7}, {"<=", 8},
                                     {">=", 8}, {"<<", 9}, {">>", 9}, {"?", 1},  {"|", 4},
                                     {"^", 5},  {"&", 6},  {"<", 8},  {">", 8},  {"+", 10},
                                     {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};

static int64_t fail(Evaluator *evaluator, const char *what)
{
    if (!evaluator->failed && !evaluator->guessed)
        cob_report(evaluator->file, SEVERITY_ERROR, "cob-directive", evaluator->at->spot, "this condition %s",
                   what);
    evaluator->failed = true;
    return 0;
}

static void expect(Evaluator *evaluator, char mark, const char *otherwise)
{
    if (evaluator->at->kind == (uint8_t)mark)
        evaluator->at++;
    else
        fail(evaluator, otherwise);
}

static bool descend(Evaluator *evaluator)
{
    evaluator->failed |=
        !cob_may_nest(evaluator->file, ++evaluator->depth, evaluator->at->spot, "expressions");
    return !evaluator->failed;
}

static int64_t evaluate(Evaluator *evaluator, int level, bool live);

static int64_t evaluate_term(Evaluator *evaluator, bool live)
{
    const BosToken *token = evaluator->at;
    BosNumber number;
    int64_t value = 0;
    if (token->kind == TOKEN_NUMBER && bos_read_number(bos_token_text(token), &number) &&
        number.fraction.length == 0) {
        evaluator->at++;
        return (int64_t)number.whole;
    }
    if (token->kind != TOKEN_NAME && (token->kind <= ' ' || !strchr("(!~-+", token->kind)))
        return fail(evaluator, "needs a whole number here");
    evaluator->guessed |= token->kind == TOKEN_NAME && evaluator->file->lacks_header;
    evaluator->at++;
    if (descend(evaluator) && token->kind != TOKEN_NAME)
        value = token->kind == '(' ? evaluate(evaluator, 1, live) : evaluate_term(evaluator, live);
    evaluator->depth--;
    if (token->kind == '(')
        expect(evaluator, ')', "needs a ')' here");
    if (token->kind == '!')
        return !value;
    if (token->kind == '-')
        return (int64_t)(0 - (uint64_t)value);
    return token->kind == '~' ? ~value : value;
}

static int64_t divide(int64_t left, int64_t right, bool remainder)
{
    if (right == 0 || right == -1)
        return remainder ? 0 : (int64_t)((uint64_t)left * (uint64_t)right);
    return remainder ? left % right : left / right;
}

static int64_t apply(const char *marks, int64_t left, int64_t right)
{
    bool doubled = marks[1] == marks[0], or_equal = marks[1] == '=' && left == right;
    switch (marks[0]) {
    case '|':
        return doubled ? left || right : left | right;
    case '&':
        return doubled ? left && right : left & right;
    case '^':
        return left ^ right;
    case '=':
        return left == right;
    case '!':
        return left != right;
    case '<':
        return doubled ? (int64_t)((uint64_t)left << (right & 63)) : left < right || or_equal;
    case '>':
        return doubled ? left >> (right & 63) : left > right || or_equal;
    case '+':
        return (int64_t)((uint64_t)left + (uint64_t)right);
    case '-':
        return (int64_t)((uint64_t)left - (uint64_t)right);
    case '*':
        return (int64_t)((uint64_t)left * (uint64_t)right);
    default:
        return divide(left, right, marks[0] == '%');
    }
}

static const Operator *find_operator(const BosToken *at)
{
    for (const Operator *found = operators; found < operators + COUNT_OF(operators); found++)
        if (at->kind == (uint8_t)found->marks[0] &&
            (!found->marks[1] || at[1].kind == (uint8_t)found->marks[1]))
            return found;
    return NULL;
}

static int64_t evaluate_choice(Evaluator *evaluator, bool first, bool live)
{
    int64_t yes = evaluate(evaluator, 1, live && first);
    expect(evaluator, ':', "needs a ':' here");
    int64_t no = evaluate(evaluator, 1, live && !first);
    return first ? yes : no;
}

/* `live` is false in a part whose value is not needed, where dividing by zero is no fault. */
static int64_t evaluate(Evaluator *evaluator, int level, bool live)
{
    int64_t left = descend(evaluator) ? evaluate_term(evaluator, live) : 0;
    for (const Operator *found;
         !evaluator->failed && (found = find_operator(evaluator->at)) && found->level >= level;) {
        const char *marks = found->marks;
        evaluator->at += strlen(marks);
        if (marks[0] == '?') {
            left = evaluate_choice(evaluator, left != 0, live);
            continue;
        }
        bool decided = strcmp(marks, left ? "||" : "&&") == 0;
        int64_t right = evaluate(evaluator, found->level + 1, live && !decided);
        if (live && right == 0 && (marks[0] == '/' || marks[0] == '%'))
            fail(evaluator, "divides by zero");
        left = apply(marks, left, right);
    }
    evaluator->depth--;
    return left;
}

/* Replaces each `defined NAME` before macros are expanded. Returns the line's TOKEN_END. */
static const BosToken *answer_defined(Heap *heap, const BosToken *at, BosTokens *output)
{
    for (; at->kind != TOKEN_END; at++) {
        BosToken token = *at;
        if (token.kind == TOKEN_NAME && slice_equal(token.symbol->text, SLICE("defined"))) {
            bool bracketed = at[1].kind == '(';
            const BosToken *name = at + 1 + bracketed;
            if (name->kind == TOKEN_NAME && (!bracketed || name[1].kind == ')')) {
                token = (BosToken){.kind = TOKEN_NUMBER,
                                   .length = 1,
                                   .spot = at->spot,
                                   .text = name->symbol->macro ? "1" : "0"};
                at = name + bracketed;
            } else {
                token.kind = TOKEN_STRAY;
            }
        }
        VECTOR_PUSH(heap, output, token);
    }
    return at;
}

bool bos_evaluate(BosPreprocessor *preprocessor, const BosToken *line)
{
    Heap *heap = preprocessor->heap;
    BosTokens written = {0};
    const BosToken *end = answer_defined(heap, line, &written);
    BosTokens tokens = bos_expand_tokens(preprocessor, written.items, written.count);
    VECTOR_PUSH(heap, &tokens, *end);
    Evaluator evaluator = {.file = preprocessor->file, .at = tokens.items};
    int64_t value = evaluate(&evaluator, 1, true);
    if (evaluator.at->kind != TOKEN_END)
        fail(&evaluator, "needs an operator here");
    VECTOR_FREE(heap, &written);
    VECTOR_FREE(heap, &tokens);
    return value != 0 && !evaluator.failed;
}

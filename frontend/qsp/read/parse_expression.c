/* Expressions. Inside this file a parser gives NULL once `fault` is set. */
#include "frontend/qsp/read/parser.h"

enum {
    /* The engine's own bounds: on the operators that wait for an operand, and on the items in all. */
    MOST_PENDING = 29,
    MOST_ITEMS = 200,
    LEGACY_MOST_ITEMS = 100,
    /* Strings within strings each have those bounds, and the passes over the tree recurse. */
    GREATEST_HEIGHT = 400,
    NEGATION_PRIORITY = 18,
    FUNCTION_PRIORITY = 30
};

typedef struct Scanner {
    QspParser *parser;
    bool legacy;
    Units rest;
    uint32_t pending, items;
    QspExpression *fault;
} Scanner;

typedef struct List {
    QspExpression *items[QSP_MOST_ARGUMENTS];
    uint32_t count;
} List;

static QspExpression *parse_operators(Scanner *scanner, QspExpression *left, int floor);
static QspExpression *parse_above(Scanner *scanner, int floor);

static uint16_t peek(Scanner *scanner)
{
    scanner->rest = qsp_skip_blanks(scanner->rest);
    return scanner->rest.length ? scanner->rest.units[0] : 0;
}

static void advance(Scanner *scanner, size_t count)
{
    scanner->rest = qsp_after(scanner->rest, count);
}

static bool match(Scanner *scanner, uint16_t sign)
{
    if (peek(scanner) != sign)
        return false;
    advance(scanner, 1);
    return true;
}

static QspExpression *fail(Scanner *scanner, QspExpression *fault)
{
    scanner->fault = fault;
    return NULL;
}

static QspExpression *expected(Scanner *scanner, const char *what)
{
    QspParser *parser = scanner->parser;
    Units rest = qsp_trim(scanner->rest);
    if (!rest.length)
        return fail(scanner,
                    qsp_fault(parser, scanner->rest.units, "qsp-syntax", "%s is missing here", what));
    return fail(scanner, qsp_fault(parser, rest.units, "qsp-syntax", "expected %s, but found: %s", what,
                                   qsp_excerpt(parser->heap, rest)));
}

static QspExpression *too_complex(Scanner *scanner)
{
    return fail(scanner, qsp_fault(scanner->parser, scanner->rest.units, "qsp-too-complex",
                                   "this expression is past the engine's limit of %d items or %d levels",
                                   scanner->legacy ? LEGACY_MOST_ITEMS : MOST_ITEMS, MOST_PENDING + 1));
}

/* Notes that `count` more operators or brackets wait for what follows. */
static bool hold(Scanner *scanner, uint32_t count)
{
    scanner->pending += count;
    return scanner->pending <= MOST_PENDING || too_complex(scanner);
}

static QspExpression *count_items(Scanner *scanner, QspExpression *node, uint32_t items)
{
    scanner->items += items;
    if (scanner->items > (scanner->legacy ? LEGACY_MOST_ITEMS : MOST_ITEMS) || node->height > GREATEST_HEIGHT)
        return too_complex(scanner);
    return node;
}

static QspExpression *make(Scanner *scanner, QspWord word, QspExpression *const *operands, uint32_t count)
{
    return count_items(scanner, qsp_operation_node(scanner->parser, word, operands, count), 1);
}

/* The operand of something that waits for it. */
static QspExpression *parse_held(Scanner *scanner, int floor)
{
    QspExpression *operand = hold(scanner, 1) ? parse_above(scanner, floor) : NULL;
    scanner->pending--;
    return operand;
}

static bool parse_item(Scanner *scanner, List *list, QspWord word)
{
    if (list->count == qsp_most_arguments(word, scanner->legacy))
        return fail(scanner, qsp_count_fault(scanner->parser, scanner->rest.units, word, list->count + 1));
    list->items[list->count] = parse_above(scanner, 0);
    return list->items[list->count++] != NULL;
}

/* tuple = expression {"," expression}; `first` is NULL, or its first item and has had its comma. */
static QspExpression *parse_tuple(Scanner *scanner, QspExpression *first)
{
    List *list = heap_allocate(scanner->parser->heap, sizeof *list);
    list->items[0] = first;
    list->count = first != NULL;
    bool good = hold(scanner, 1);
    for (bool more = true; good && more; more = good && match(scanner, ',')) {
        if (!first && peek(scanner) == ']') {
            if (list->count)
                diagnose_span(
                    &scanner->parser->unit->compilation->diagnostics, SEVERITY_WARNING, "qsp-final-comma",
                    qsp_token_span(scanner->parser->unit, qsp_position(scanner->parser, scanner->rest.units)),
                    "a comma before ']' makes the engine drop all the tuple's items");
            list->count = 0;
            break;
        }
        good = parse_item(scanner, list, QSP_WORD_TUPLE);
    }
    scanner->pending--;
    QspExpression *tuple = good ? make(scanner, QSP_WORD_TUPLE, list->items, list->count) : NULL;
    heap_free(scanner->parser->heap, list, sizeof *list);
    return tuple;
}

/* list = expression | tuple */
static QspExpression *parse_list(Scanner *scanner)
{
    QspExpression *first = parse_above(scanner, 0);
    return first && !scanner->legacy && match(scanner, ',') ? parse_tuple(scanner, first) : first;
}

static QspExpression *close_bracket(Scanner *scanner, QspExpression *inner, uint16_t bracket)
{
    scanner->pending--;
    if (!inner || match(scanner, bracket))
        return inner;
    if (!scanner->rest.length)
        return expected(scanner, bracket == ')' ? "a closing ')'" : "a closing ']'");
    return expected(scanner, bracket == ')' ? "an operator or ')'" : "an operator or ']'");
}

/* group = "(" [list] ")" */
static QspExpression *parse_group(Scanner *scanner)
{
    if (!hold(scanner, 1))
        return NULL;
    bool empty = !scanner->legacy && peek(scanner) == ')';
    return close_bracket(scanner, empty ? make(scanner, QSP_WORD_TUPLE, NULL, 0) : parse_list(scanner), ')');
}

/* arguments = "(" [expression {"," expression}] ")"; 5.9 lets a comma come last. */
static bool parse_arguments(Scanner *scanner, List *list, QspWord word)
{
    if (!hold(scanner, 1))
        return false;
    bool more = peek(scanner) != ')';
    while (more) {
        if (!parse_item(scanner, list, word))
            return false;
        more = match(scanner, ',') && (scanner->legacy || peek(scanner) != ')');
    }
    scanner->pending--;
    return match(scanner, ')') ||
           expected(scanner, scanner->rest.length ? "an operator, ',' or ')'" : "a closing ')'");
}

static int function_priority(QspWord word, bool legacy)
{
    if (word == QSP_WORD_LOC || word == QSP_WORD_OBJ)
        return legacy ? 8 : 11;
    return word == QSP_WORD_NO ? 8 : FUNCTION_PRIORITY;
}

static bool parse_call_operands(Scanner *scanner, List *list, QspWord word, const uint16_t *start)
{
    uint32_t fewest = qsp_words[word].fewest;
    int priority = function_priority(word, scanner->legacy);
    if (match(scanner, '(')) {
        if (!parse_arguments(scanner, list, word))
            return false;
        /* Brackets do not shield a loose function from a tighter operator: NO (a) = b is NO (a = b). */
        if (priority != FUNCTION_PRIORITY && list->count)
            return (list->items[0] = parse_operators(scanner, list->items[0], priority)) != NULL;
    } else if (fewest == 1 && !list->count && peek(scanner) && peek(scanner) != ')') {
        return (list->items[list->count++] = parse_above(scanner, priority)) != NULL;
    } else if (fewest > 1) {
        return fail(scanner,
                    qsp_fault(scanner->parser, start, "qsp-syntax",
                              "%s is a function, and its arguments go in brackets", qsp_words[word].name));
    }
    return list->count >= fewest || fail(scanner, qsp_count_fault(scanner->parser, start, word, list->count));
}

/* call = function [arguments | operand] | "@" location [arguments] */
static QspExpression *parse_call(Scanner *scanner, QspWord word, Units name)
{
    List *list = heap_allocate(scanner->parser->heap, sizeof *list);
    list->count = 0;
    if (name.units[0] == '@') {
        list->items[list->count++] = qsp_text_node(scanner->parser, qsp_after(name, 1));
        scanner->items++;
    }
    bool good = hold(scanner, 1) && parse_call_operands(scanner, list, word, name.units);
    scanner->pending--;
    QspExpression *call = good ? make(scanner, word, list->items, list->count) : NULL;
    heap_free(scanner->parser->heap, list, sizeof *list);
    if (call)
        call->start = name.units;
    return call;
}

/* 5.7 parses an index as an expression of its own. */
static QspExpression *parse_legacy_index(Scanner *scanner)
{
    uint32_t pending = scanner->pending;
    uint32_t items = scanner->items;
    if (!qsp_descend(scanner->parser))
        return too_complex(scanner);
    scanner->pending = scanner->items = 0;
    QspExpression *index = close_bracket(scanner, parse_list(scanner), ']');
    scanner->parser->depth--;
    scanner->pending = pending;
    scanner->items = items;
    return index;
}

/* variable = name ["[" [list] "]"] */
static QspExpression *parse_variable(Scanner *scanner, Units name)
{
    QspExpression *index = NULL;
    bool touches = scanner->rest.length && scanner->rest.units[0] == '[';
    bool indexed = (touches || !scanner->legacy) && match(scanner, '[');
    if (!hold(scanner, !scanner->legacy))
        return NULL;
    if (indexed && !match(scanner, ']')) {
        if (scanner->legacy)
            index = parse_legacy_index(scanner);
        else if (hold(scanner, 1))
            index = close_bracket(scanner, parse_list(scanner), ']');
        if (!index)
            return NULL;
    }
    scanner->pending -= !scanner->legacy;
    QspExpression *variable = qsp_variable_node(scanner->parser, name, index);
    variable->at_end = indexed && !index;
    return count_items(scanner, variable, scanner->legacy ? 1 : 2);
}

static QspExpression *parse_name(Scanner *scanner)
{
    Units name = {scanner->rest.units, qsp_name_length(scanner->rest)};
    advance(scanner, name.length);
    bool calls = name.units[0] == '@' && !scanner->legacy;
    QspWord word = calls ? QSP_WORD_FUNC : qsp_function_named(name, scanner->legacy);
    return word == QSP_WORD_NONE ? parse_variable(scanner, name) : parse_call(scanner, word, name);
}

static QspExpression *make_slot(Scanner *scanner, QspType type, uint32_t index)
{
    QspParser *parser = scanner->parser;
    QspExpression *slot = qsp_node(parser, QSP_SLOT, NULL, 0);
    slot->type = (uint8_t)type;
    slot->number = (int32_t)index;
    VECTOR_PUSH(parser->heap, &parser->unit->slots, slot);
    return slot;
}

static bool takes_slots(const Scanner *scanner)
{
    return scanner->parser->unit->is_template && !scanner->parser->inside_string &&
           !scanner->parser->generation;
}

static QspExpression *parse_number(Scanner *scanner, bool negative)
{
    enum {
        LEGACY_MOST_DIGITS = 10
    };
    size_t before = scanner->rest.length;
    uint32_t number = (uint32_t)qsp_take_digits(&scanner->rest, scanner->legacy);
    if (scanner->legacy && before - scanner->rest.length > LEGACY_MOST_DIGITS)
        number = INT32_MAX;
    if (takes_slots(scanner)) {
        QspExpression *slot = make_slot(scanner, QSP_NUMBER, number);
        return count_items(
            scanner, negative ? qsp_operation_node(scanner->parser, QSP_WORD_NEGATE, &slot, 1) : slot, 1);
    }
    QspExpression *node = qsp_node(scanner->parser, QSP_LITERAL_NUMBER, NULL, 0);
    node->number = (int32_t)(negative ? 0 - number : number);
    return count_items(scanner, node, 1);
}

Units qsp_undouble(Heap *heap, Units text, uint16_t quote)
{
    uint16_t *units = HEAP_ARRAY(heap, uint16_t, text.length);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i += text.units[i] == quote ? 2 : 1)
        units[length++] = text.units[i];
    return (Units){units, length};
}

static QspExpression *parse_string(Scanner *scanner)
{
    QspParser *parser = scanner->parser;
    const uint16_t *start = scanner->rest.units;
    const uint16_t *end = qsp_end(scanner->rest);
    const uint16_t *at = start + 1;
    bool doubled = false;
    bool has_angle = false;
    for (; (at = qsp_find_units(qsp_between(at, end), *start, has_angle ? *start : '<')) < end; at++) {
        has_angle |= *at == '<';
        if (*at != *start)
            continue;
        if (at + 1 == end || at[1] != *start)
            break;
        doubled = true;
        at++;
    }
    if (at == end)
        return fail(scanner, qsp_fault(parser, start, "qsp-unclosed-text", "this quote is never closed"));
    scanner->rest = qsp_between(at + 1, end);
    Units text = qsp_between(start + 1, at);
    if (takes_slots(scanner) && !has_angle)
        return count_items(scanner, make_slot(scanner, QSP_TEXT, (uint32_t)qsp_take_digits(&text, false)), 1);
    if (doubled) {
        text = qsp_undouble(parser->heap, text, *start);
        qsp_note_copy(parser->unit, text, qsp_between(start + 1, at));
    }
    if (!has_angle)
        return count_items(scanner, qsp_text_node(parser, text), 1);
    parser->string = qsp_position(parser, start);
    return count_items(scanner, qsp_parse_format(parser, text), 1);
}

static QspExpression *parse_braces(Scanner *scanner)
{
    const uint16_t *start = scanner->rest.units;
    const uint16_t *end = qsp_find_sign(scanner->rest, '}');
    if (!end)
        return fail(scanner,
                    qsp_fault(scanner->parser, start, "qsp-unclosed-text", "this '{' is never closed"));
    advance(scanner, (size_t)(end + 1 - start));
    return count_items(scanner, qsp_text_node(scanner->parser, qsp_between(start + 1, end)), 1);
}

static QspExpression *parse_negation(Scanner *scanner)
{
    if (ascii_is_digit(peek(scanner)))
        return parse_number(scanner, true);
    QspExpression *operand = parse_held(scanner, NEGATION_PRIORITY);
    return operand ? make(scanner, QSP_WORD_NEGATE, &operand, 1) : NULL;
}

static QspExpression *parse_operand(Scanner *scanner)
{
    while (scanner->legacy && match(scanner, '+'))
        continue;
    uint16_t first = peek(scanner);
    if (ascii_is_digit(first))
        return parse_number(scanner, false);
    if (scanner->rest.length && !qsp_is_delimiter(first))
        return parse_name(scanner);
    if (qsp_is_quote(first))
        return parse_string(scanner);
    if (first == '{')
        return parse_braces(scanner);
    if (match(scanner, '-'))
        return parse_negation(scanner);
    if (match(scanner, '('))
        return parse_group(scanner);
    if (!scanner->legacy && match(scanner, '['))
        return hold(scanner, 1) ? close_bracket(scanner, parse_tuple(scanner, NULL), ']') : NULL;
    if (first == '+')
        return fail(scanner, qsp_fault(scanner->parser, scanner->rest.units, "qsp-syntax",
                                       "'+' needs a value before it; only --engine qsp5.7 has a unary plus"));
    return expected(scanner, "a value");
}

typedef struct Operator {
    QspWord word;
    int priority;
    size_t length;
} Operator;

static Operator word_operator(const Scanner *scanner, QspWord word, int priority)
{
    Units spelling = qsp_words[word].spelling;
    if (scanner->rest.length <= spelling.length || !qsp_starts_with(scanner->rest, spelling))
        return (Operator){0};
    uint16_t next = scanner->rest.units[spelling.length];
    bool apart = scanner->legacy ? qsp_is_blank(next) || qsp_is_quote(next) || next == '{' || next == '('
                                 : qsp_is_delimiter(next);
    return apart ? (Operator){word, priority, spelling.length} : (Operator){0};
}

static Operator comparison(uint16_t first, uint16_t second)
{
    enum {
        PRIORITY = 10
    };
    if (first == '<' && second == '>')
        return (Operator){QSP_WORD_NOT_EQUAL, PRIORITY, 2};
    if ((first == '<' && second == '=') || (first == '=' && second == '<'))
        return (Operator){QSP_WORD_LESS_EQUAL, PRIORITY, 2};
    if ((first == '>' && second == '=') || (first == '=' && second == '>'))
        return (Operator){QSP_WORD_GREATER_EQUAL, PRIORITY, 2};
    if (first == '<' || first == '>')
        return (Operator){first == '<' ? QSP_WORD_LESS : QSP_WORD_GREATER, PRIORITY, 1};
    return (Operator){first == '=' ? QSP_WORD_EQUAL : QSP_WORD_NOT_EQUAL, PRIORITY, 1};
}

/* The operator that comes next; its priority is 0 if none does. */
static Operator peek_operator(Scanner *scanner)
{
    uint16_t first = peek(scanner);
    switch (first) {
    case '*':
        return (Operator){QSP_WORD_MULTIPLY, 17, 1};
    case '/':
        return (Operator){QSP_WORD_DIVIDE, 17, 1};
    case 'M':
        return word_operator(scanner, QSP_WORD_MOD, 16);
    case '+':
        return (Operator){QSP_WORD_ADD, 14, 1};
    case '-':
        return (Operator){QSP_WORD_SUBTRACT, 14, 1};
    case '&':
        return (Operator){QSP_WORD_CONCATENATE, scanner->legacy ? 4 : 12, 1};
    case '<':
    case '>':
    case '=':
    case '!':
        return comparison(first, scanner->rest.length > 1 ? scanner->rest.units[1] : 0);
    case 'A':
        return word_operator(scanner, QSP_WORD_AND, 7);
    case 'O':
        return word_operator(scanner, QSP_WORD_OR, 6);
    default:
        return (Operator){0};
    }
}

/* Applies to `left` the operators that bind tighter than `floor`. */
static QspExpression *parse_operators(Scanner *scanner, QspExpression *left, int floor)
{
    while (left) {
        Operator next = peek_operator(scanner);
        if (next.priority <= floor)
            break;
        advance(scanner, next.length);
        QspExpression *operands[] = {left, parse_held(scanner, next.priority)};
        left = operands[1] ? make(scanner, next.word, operands, 2) : NULL;
    }
    return left;
}

static QspExpression *parse_above(Scanner *scanner, int floor)
{
    if (!qsp_descend(scanner->parser))
        return too_complex(scanner);
    QspExpression *expression = parse_operators(scanner, parse_operand(scanner), floor);
    scanner->parser->depth--;
    return expression;
}

QspExpression *qsp_parse_expression(QspParser *parser, Units text)
{
    Scanner scanner = {.parser = parser, .legacy = parser->unit->legacy, .rest = text};
    QspExpression *expression = parse_list(&scanner);
    if (expression && qsp_skip_blanks(scanner.rest).length)
        expression = expected(&scanner, "an operator");
    return expression ? expression : scanner.fault;
}

const uint16_t *qsp_find_opening(Units text)
{
    const uint16_t *end = qsp_end(text);
    for (const uint16_t *at = text.units; end - at > 1; at++) {
        at = qsp_find_units(qsp_between(at, end), '<', '<');
        if (end - at <= 1)
            break;
        if (at[1] == '<')
            return at;
    }
    return NULL;
}

static QspExpression *parse_embedded(QspParser *parser, Units text)
{
    uint16_t *units = HEAP_ARRAY(parser->heap, uint16_t, text.length + 1);
    memcpy(units, text.units, text.length * sizeof *units);
    qsp_prepare(units, text.length, parser->unit->wide_blanks);
    qsp_note_copy(parser->unit, (Units){units, text.length}, text);
    return qsp_parse_expression(parser, (Units){units, text.length});
}

QspExpression *qsp_parse_format(QspParser *parser, Units text)
{
    const uint16_t *opening = qsp_find_opening(text);
    if (!opening)
        return qsp_text_node(parser, text);
    bool was_inside = parser->inside_string;
    parser->inside_string = true;
    VECTOR(QspExpression *) parts = {0};
    Units rest = text;
    for (; opening; opening = qsp_find_opening(rest)) {
        if (opening > rest.units)
            VECTOR_PUSH(parser->heap, &parts, qsp_text_node(parser, qsp_between(rest.units, opening)));
        rest = qsp_between(opening + 2, qsp_end(rest));
        const uint16_t *closing = qsp_find_pair(rest, '>');
        if (!closing) {
            VECTOR_PUSH(parser->heap, &parts,
                        qsp_fault(parser, opening, "qsp-syntax", "a '<<' in this string has no '>>'"));
            break;
        }
        VECTOR_PUSH(parser->heap, &parts, parse_embedded(parser, qsp_between(rest.units, closing)));
        rest = qsp_between(closing + 2, qsp_end(rest));
    }
    if (rest.length)
        VECTOR_PUSH(parser->heap, &parts, qsp_text_node(parser, rest));
    parser->inside_string = was_inside;
    QspExpression *format = qsp_node(parser, QSP_FORMAT, parts.items, parts.count);
    VECTOR_FREE(parser->heap, &parts);
    format->text = text;
    return format;
}

/* Statements that govern no others, and the arguments of all. */
#include "frontend/qsp/read/parser.h"

typedef struct Texts {
    Units items[QSP_MOST_ARGUMENTS];
    uint32_t count;
} Texts;

QspStatement *qsp_new_statement(QspParser *parser, QspStatementKind kind, QspExpression *value)
{
    QspStatement *statement = heap_allocate(parser->heap, sizeof *statement);
    *statement = (QspStatement){.kind = kind, .position = parser->statement, .order = ++parser->order};
    statement->start = parser->statement_start;
    statement->value = value;
    statement->block = parser->block;
    VECTOR_PUSH(parser->heap, &parser->unit->statements, statement);
    return statement;
}

QspStatement *qsp_add_statement(QspParser *parser, QspStatementKind kind, QspExpression *value)
{
    QspStatement *statement = qsp_new_statement(parser, kind, value);
    QspBlock *block = parser->block;
    *(block->last ? &block->last->next : &block->first) = statement;
    block->last = statement;
    return statement;
}

void qsp_begin_statement(QspParser *parser, const QspPiece *piece)
{
    parser->statement = qsp_position(parser, piece->start);
    parser->statement_start = piece->start;
    parser->faulted = false;
}

/* Splits at commas. Gives NULL, or the fault; past `most` items, the count is one more than that. */
static QspExpression *split_list(QspParser *parser, Units text, Texts *list, uint32_t most)
{
    for (;;) {
        if (list->count == most) {
            list->count++;
            return NULL;
        }
        const uint16_t *comma = qsp_find_sign(text, ',');
        list->items[list->count++] = comma ? qsp_between(text.units, comma) : text;
        if (!comma)
            return NULL;
        text = qsp_skip_blanks(qsp_between(comma + 1, qsp_end(text)));
        if (!text.length)
            return qsp_fault(parser, comma, "qsp-syntax", "nothing follows this comma");
    }
}

/* arguments = list | "(" list ")"; `first`, if given, comes before them. */
static QspExpression *parse_arguments(QspParser *parser, QspWord word, QspExpression *first, Units text)
{
    text = qsp_trim(text);
    if (text.length && text.units[0] == '(') {
        const uint16_t *closing = qsp_find_sign(text, ')');
        if (!closing)
            return qsp_fault(parser, text.units, "qsp-syntax", "this '(' is never closed");
        if (closing + 1 == qsp_end(text))
            text = qsp_trim(qsp_between(text.units + 1, closing));
    }
    uint32_t most = qsp_most_arguments(word, parser->unit->legacy);
    Texts list;
    list.count = first != NULL;
    QspExpression *fault = text.length ? split_list(parser, text, &list, most) : NULL;
    if (fault)
        return fault;
    if (list.count < qsp_words[word].fewest || list.count > most)
        return qsp_count_fault(parser, NULL, word, list.count);
    QspExpression *operands[QSP_MOST_ARGUMENTS] = {first};
    for (uint32_t i = first != NULL; i < list.count; i++)
        operands[i] = qsp_parse_expression(parser, list.items[i]);
    return qsp_operation_node(parser, word, operands, list.count);
}

QspExpression *qsp_parse_command(QspParser *parser, const QspPiece *piece)
{
    if (piece->word != QSP_WORD_CALL)
        return parse_arguments(parser, piece->word, NULL, piece->rest);
    Units name = {piece->rest.units, qsp_name_length(piece->rest)};
    return parse_arguments(parser, QSP_WORD_GOSUB, qsp_text_node(parser, name),
                           qsp_after(piece->rest, name.length));
}

QspExpression *qsp_parse_condition(QspParser *parser, const QspPiece *piece)
{
    if (!piece->has_colon)
        return qsp_fault(parser, NULL, "qsp-missing-colon", "this %s has no ':' after its condition",
                         qsp_words[piece->word].name);
    return qsp_parse_expression(parser, piece->rest);
}

/* target = name ["[" [list] "]"]. The engine ignores what follows the bracket, and under a LOCAL that has
 * no value, all that follows the name. */
static QspExpression *parse_target(QspParser *parser, Units text, bool name_only)
{
    text = qsp_trim(text);
    Units name = {text.units, qsp_name_length(text)};
    Units rest = qsp_after(text, name.length);
    if (!parser->unit->legacy)
        rest = qsp_skip_blanks(rest);
    if (name.length && (name_only || !rest.length))
        return qsp_variable_node(parser, name, NULL);
    if (!name.length || rest.units[0] != '[')
        return qsp_fault(parser, text.units, "qsp-variable-name",
                         "'%s' stands before '=', but is not a variable or a known statement",
                         qsp_excerpt(parser->heap, text));
    const uint16_t *closing = qsp_find_sign(rest, ']');
    if (!closing)
        return qsp_fault(parser, rest.units, "qsp-syntax", "this '[' is never closed");
    Units index = qsp_trim(qsp_between(rest.units + 1, closing));
    QspExpression *target =
        qsp_variable_node(parser, name, index.length ? qsp_parse_expression(parser, index) : NULL);
    target->at_end = !index.length;
    return target;
}

static void parse_targets(QspParser *parser, QspStatement *statement, Units text)
{
    Texts list = {{text}, parser->unit->legacy};
    QspExpression *fault = list.count ? NULL : split_list(parser, text, &list, QSP_MOST_ARGUMENTS);
    if (list.count > QSP_MOST_ARGUMENTS)
        fault = qsp_fault(parser, text.units, "qsp-argument-count",
                          "a statement can set at most %d variables", QSP_MOST_ARGUMENTS);
    statement->target_count = fault ? 1 : list.count;
    statement->targets = HEAP_ARRAY(parser->heap, QspExpression *, statement->target_count);
    for (uint32_t i = 0; i < statement->target_count; i++)
        statement->targets[i] = fault ? fault : parse_target(parser, list.items[i], !statement->value);
}

static void note_targets(const QspStatement *statement)
{
    for (uint32_t i = 0; i < statement->target_count; i++) {
        QspName *name = statement->targets[i]->name;
        if (name)
            name->written |= (uint8_t)(1 << statement->targets[i]->type);
    }
}

static QspWord compound_operator(uint16_t sign)
{
    for (QspWord word = QSP_WORD_ADD; word <= QSP_WORD_DIVIDE; word++)
        if (qsp_words[word].spelling.units[0] == sign)
            return word;
    return QSP_WORD_NONE;
}

/* assignment = ["SET" | "LOCAL"] targets ("=" | "+=" | "-=" | "*=" | "/=") list | "LOCAL" targets */
static void parse_assignment(QspParser *parser, const QspPiece *piece, const uint16_t *equals)
{
    bool declares = piece->word == QSP_WORD_LOCAL;
    Units text = piece->rest;
    QspWord combine = equals && equals > text.units ? compound_operator(equals[-1]) : QSP_WORD_NONE;
    Units targets = equals ? qsp_between(text.units, equals - (combine != QSP_WORD_NONE)) : text;
    const char *problem = NULL;
    if (!qsp_trim(targets).length)
        problem = "the name of a variable is missing here";
    else if (!equals && !declares)
        problem = "this assignment has no '='";
    else if (declares && combine != QSP_WORD_NONE)
        problem = "LOCAL takes a plain '='";
    if (problem) {
        qsp_add_statement(parser, QSP_DO, qsp_fault(parser, NULL, "qsp-syntax", "%s", problem));
        return;
    }
    QspExpression *value =
        equals ? qsp_parse_expression(parser, qsp_between(equals + 1, qsp_end(text))) : NULL;
    QspStatement *statement = qsp_add_statement(parser, declares ? QSP_DECLARE : QSP_ASSIGN, value);
    statement->word = combine;
    parse_targets(parser, statement, targets);
    note_targets(statement);
}

/* "prnt 'x'" parses as a variable with no operator after it; say what the author more likely meant. */
static QspExpression *unknown_statement(QspParser *parser, Units text)
{
    bool legacy = parser->unit->legacy;
    if (text.length > 1 && text.units[0] == '#' && qsp_is_blank(text.units[1]))
        return qsp_fault(parser, NULL, "qsp-syntax",
                         "a location cannot start here: its '#' goes in column 1, after the line that closes "
                         "the one before with '--'");
    if (text.units[0] == '-' && (text.length == 1 || (text.length == 2 && text.units[1] == '-')))
        return qsp_fault(parser, NULL, "qsp-syntax", "this closes no location: that takes '--' in column 1");
    size_t star = text.units[0] == '*';
    Units name = {text.units, star + qsp_name_length(qsp_after(text, star))};
    Units rest = qsp_skip_blanks(qsp_after(text, name.length));
    bool argument_follows = rest.length && (qsp_is_quote(rest.units[0]) || rest.units[0] == '$');
    if (name.length == star || !(star || argument_follows) || name.units[star] < 'A' ||
        qsp_function_named(name, legacy) != QSP_WORD_NONE)
        return NULL;
    Suggestion suggestion = {.typed = qsp_to_utf8(parser->heap, name)};
    for (QspWord word = QSP_WORD_IF; word < QSP_WORD_NO; word++)
        suggestion_offer(&suggestion, slice_of(qsp_words[word].name));
    Units modern = text;
    bool is_newer = qsp_take_keyword(&modern, false) != QSP_WORD_NONE;
    return qsp_fault(parser, NULL, "qsp-unknown-statement", "there is no statement '%.*s'%s",
                     SLICE_FORMAT(suggestion.typed),
                     is_newer ? " in QSP 5.7" : suggestion_text(parser->heap, &suggestion));
}

static void parse_bare(QspParser *parser, const QspPiece *piece)
{
    const uint16_t *equals = qsp_find_sign(piece->rest, '=');
    if (equals || piece->word != QSP_WORD_NONE) {
        parse_assignment(parser, piece, equals);
    } else if (piece->rest.length) {
        QspExpression *value = unknown_statement(parser, piece->rest);
        qsp_add_statement(parser, QSP_SHOW, value ? value : qsp_parse_expression(parser, piece->rest));
    }
}

void qsp_parse_simple(QspParser *parser, const QspPiece *piece)
{
    if (piece->word == QSP_WORD_NONE || piece->word == QSP_WORD_SET || piece->word == QSP_WORD_LOCAL) {
        parse_bare(parser, piece);
        return;
    }
    /* 5.9 leaves at an EXIT without looking at what follows it. */
    QspExpression *command = piece->word == QSP_WORD_EXIT && !parser->unit->legacy
                                 ? qsp_operation_node(parser, QSP_WORD_EXIT, NULL, 0)
                                 : qsp_parse_command(parser, piece);
    if (!qsp_is_operation(command, QSP_WORD_JUMP)) {
        qsp_add_statement(parser, QSP_DO, command);
        return;
    }
    QspStatement *jump = qsp_add_statement(parser, QSP_JUMP, command->operands[0]);
    VECTOR_PUSH(parser->heap, &parser->routine->jumps, jump);
}

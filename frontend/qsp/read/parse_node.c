/* Positions, faults and nodes for the parser. */
#include "frontend/qsp/read/parser.h"

enum {
    LONGEST_SEARCHED_LINE = 1000
};

/* The engine names a logical line by its first physical one, so no position goes beyond that. */
Position qsp_position(QspParser *parser, const uint16_t *at)
{
    const QspLine *line = parser->line;
    const Source *source = parser->code.source;
    if (parser->inside_string)
        return parser->string;
    if (!source || !line)
        return parser->code.position;
    if (at > line->text.units + line->first_length)
        at = line->text.units;
    else
        for (; parser->column_at > at; parser->column_at--)
            parser->column -= qsp_utf8_length(parser->column_at[-1]);
    for (; parser->column_at < at; parser->column_at++)
        parser->column += qsp_utf8_length(*parser->column_at);

    uint32_t number = parser->code.first_line + line->number;
    const Indexes *starts = &source->line_starts;
    uint32_t last = number + 1 < starts->count ? starts->items[number + 1] - 1 : source->length;
    uint32_t offset = starts->items[number] + line->indent + (at == line->text.units ? 0 : parser->column);
    return source->base + (offset < last ? offset : last);
}

QspExpression *qsp_node(QspParser *parser, QspExpressionKind kind, QspExpression *const *operands,
                        uint32_t count)
{
    QspExpression *node = heap_allocate(parser->heap, sizeof *node + count * sizeof *operands);
    *node = (QspExpression){.kind = (uint8_t)kind, .count = count, .position = parser->statement};
    node->operands = (QspExpression **)(node + 1);
    for (uint32_t i = 0; i < count; i++) {
        node->operands[i] = operands[i];
        node->calls |= operands[i]->calls;
        if (operands[i]->height >= node->height)
            node->height = (uint16_t)(operands[i]->height + 1);
    }
    return node;
}

/* Such a space cannot be seen. Only the start of a line is searched, since a long one may have many faults.
 */
static bool has_odd_blank_in_code(const QspParser *parser)
{
    Units line = parser->line ? parser->line->text : (Units){0};
    uint16_t quote = 0;
    for (size_t i = 0; i < line.length && i < LONGEST_SEARCHED_LINE; i++) {
        uint16_t unit = line.units[i];
        if (quote ? unit == quote : qsp_is_quote(unit) || unit == '{')
            quote = quote ? 0 : unit == '{' ? '}' : unit;
        else if (!quote && text_is_odd_blank(unit))
            return true;
    }
    return false;
}

QspExpression *qsp_fault(QspParser *parser, const uint16_t *at, const char *code, const char *format, ...)
{
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(parser->heap, &message, format, arguments);
    va_end(arguments);
    if (!parser->faulted && has_odd_blank_in_code(parser))
        buffer_append(parser->heap, &message,
                      SLICE("; the engine takes the no-break or wide space in this code for a letter"));
    Slice text = buffer_finish(parser->heap, &message);
    if (!parser->faulted && !parser->unit->too_deep)
        diagnose_span(&parser->unit->compilation->diagnostics, SEVERITY_TRAP, code,
                      qsp_token_span(parser->unit, at ? qsp_position(parser, at) : parser->statement), "%s",
                      text.bytes);
    parser->faulted = true;
    QspExpression *node = qsp_node(parser, QSP_FAULT, NULL, 0);
    node->text = qsp_from_utf8(parser->heap, text);
    return node;
}

QspExpression *qsp_count_fault(QspParser *parser, const uint16_t *at, QspWord word, uint32_t count)
{
    const char *code = "qsp-argument-count";
    const QspWordInfo *info = &qsp_words[word];
    uint32_t most = qsp_most_arguments(word, parser->unit->legacy);
    if (word == QSP_WORD_TUPLE)
        return qsp_fault(parser, at, code, "a tuple is written with at most %u items", most);
    if (!most)
        return qsp_fault(parser, at, code, "%s takes no arguments", info->name);
    if (count > most)
        return qsp_fault(parser, at, code, "%s takes at most %u argument%s", info->name, most,
                         most == 1 ? "" : "s");
    return qsp_fault(parser, at, code, "%s needs %s%u argument%s, and has %u", info->name,
                     info->fewest < most ? "at least " : "", info->fewest, info->fewest == 1 ? "" : "s",
                     count);
}

QspExpression *qsp_text_node(QspParser *parser, Units text)
{
    QspExpression *node = qsp_node(parser, QSP_LITERAL_TEXT, NULL, 0);
    node->text = text;
    return node;
}

/* 5.7 takes the place to start from first, and 5.9 last. */
static void move_start_last(QspExpression *search)
{
    QspExpression *start = search->operands[0];
    search->operands[0] = search->operands[1];
    search->operands[1] = search->operands[2];
    search->operands[2] = start;
}

QspExpression *qsp_operation_node(QspParser *parser, QspWord word, QspExpression *const *operands,
                                  uint32_t count)
{
    QspExpression *node = qsp_node(parser, QSP_OPERATION, operands, count);
    node->word = (uint8_t)word;
    node->calls |= qsp_is_call(word) || word == QSP_WORD_DESC || word == QSP_WORD_INPUT;
    if (parser->unit->legacy && count == 3 &&
        (word == QSP_WORD_INSTR || word == QSP_WORD_ARRPOS || word == QSP_WORD_ARRCOMP))
        move_start_last(node);
    if (qsp_runs_text(word) && operands[0]->kind == QSP_LITERAL_TEXT &&
        parser->generation < QSP_MOST_GENERATIONS && qsp_descend(parser)) {
        QspCode code = {.text = operands[0]->text, .position = parser->statement};
        node->callee = qsp_add_routine(parser->unit, QSP_FRAGMENT, SLICE(""), code);
        node->callee->depth = parser->depth--;
        node->callee->generation = parser->generation + 1;
    }
    return node;
}

QspExpression *qsp_variable_node(QspParser *parser, Units name, QspExpression *index)
{
    Units bare = name;
    QspType type = qsp_take_prefix(&bare, parser->unit->legacy);
    if (!qsp_is_variable_name(bare))
        return qsp_fault(parser, name.units, "qsp-variable-name", "'%s' cannot be the name of a variable",
                         qsp_excerpt(parser->heap, name));
    QspExpression *node = qsp_node(parser, QSP_VARIABLE, &index, index != NULL);
    node->name = qsp_name(parser->unit, bare);
    node->start = name.units;
    node->type = (uint8_t)type;
    return node;
}

bool qsp_descend(QspParser *parser)
{
    QspUnit *unit = parser->unit;
    unit->too_deep = unit->too_deep || !compilation_may_nest(unit->compilation, parser->depth + 1,
                                                             parser->statement, "blocks and expressions");
    parser->depth += !unit->too_deep;
    return !unit->too_deep;
}

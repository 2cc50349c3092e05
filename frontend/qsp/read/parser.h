/* What the three layers of the parser share: lines, statements and expressions. */
#ifndef MODVM_FRONTEND_QSP_READ_PARSER_H
#define MODVM_FRONTEND_QSP_READ_PARSER_H

#include "frontend/qsp/syntax.h"

enum {
    /* Each text for DYNAMIC within another is a copy, so the rare deep ones wait for run time. */
    QSP_MOST_GENERATIONS = 4
};

/* One statement of a line, not yet parsed. */
typedef struct QspPiece {
    QspWord word;
    bool has_colon;
    const uint16_t *start;
    Units rest; /* what follows the keyword, up to the colon or the next statement */
} QspPiece;

typedef VECTOR(QspPiece) QspPieces;

/* A logical line, trimmed, and in upper case outside quotes and braces. */
typedef struct QspLine {
    Units text;
    uint32_t number;       /* of its first physical line, from 0 */
    uint32_t indent;       /* of that line */
    uint32_t first_length; /* of that line, less the indent */
    uint32_t first_piece, piece_count;
    bool opens;   /* what it governs is on the lines below */
    uint32_t end; /* for an opener, ELSE or ELSEIF: the line of its END, or 0 */
} QspLine;

typedef struct QspParser {
    QspUnit *unit;
    Heap *heap;
    QspCode code;
    const uint16_t *prepared; /* all the lines, with CRLF between */
    const uint16_t *shown;    /* the same as CURACTS gives it */
    VECTOR(QspLine) lines;
    QspPieces pieces;

    QspRoutine *routine;
    QspBlock *block;
    uint32_t depth, action_depth, generation, order;

    const QspLine *line;
    const uint16_t *column_at; /* a place in the line whose column is known */
    uint32_t column;
    Position statement;
    const uint16_t *statement_start;
    bool inside_string; /* every fault stands at `string` */
    Position string;
    bool faulted; /* the statement has been reported */
} QspParser;

static inline void qsp_note_copy(QspUnit *unit, Units copy, Units original)
{
    if (unit->keeps_copies)
        VECTOR_PUSH(unit->heap, &unit->copies, (QspCopy){copy, original});
}

/* blanks.c: makes the no-break and wide spaces in code ordinary, in place. Other text has code only in its
 * <<expressions>>. Gives how many units come before the first that it changed. */
size_t qsp_mend_blanks(Compilation *compilation, Units text, bool is_code);
/* It has no fault, and does more than show a word or a number, as a line of prose may. */
bool qsp_reads_as_code(const Compilation *compilation, Units text);
/* The quote or brace that closes the one at the start of `text`, or its end. */
const uint16_t *qsp_find_closing(Units text);

/* lines.c */
void qsp_split_lines(QspParser *parser);
void qsp_split_statements(Heap *heap, QspPieces *pieces, Units text, bool legacy);
typedef struct QspLoopHeader {
    Units start, condition, step;
    const uint16_t *step_word; /* or NULL */
} QspLoopHeader;
/* Gives false if there is no WHILE. */
bool qsp_split_loop(Units text, QspLoopHeader *header);
/* Puts text in the form of a line, in place. */
void qsp_prepare(uint16_t *units, size_t length, bool wide_blanks);
/* Each of these looks outside quotes and brackets, and gives NULL for none. A closing bracket is found
 * where it closes the last one open. */
const uint16_t *qsp_find_sign(Units text, uint16_t sign);
const uint16_t *qsp_find_pair(Units text, uint16_t sign);
const uint16_t *qsp_find_word(Units text, Units word);

/* parse_node.c */
Position qsp_position(QspParser *parser, const uint16_t *at);
/* Reports a fault, if it is its statement's first, and makes the node that fails. */
QspExpression *qsp_fault(QspParser *parser, const uint16_t *at, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);
QspExpression *qsp_count_fault(QspParser *parser, const uint16_t *at, QspWord word, uint32_t count);
QspExpression *qsp_node(QspParser *parser, QspExpressionKind kind, QspExpression *const *operands,
                        uint32_t count);
QspExpression *qsp_text_node(QspParser *parser, Units text);
QspExpression *qsp_operation_node(QspParser *parser, QspWord word, QspExpression *const *operands,
                                  uint32_t count);
/* `index` may be NULL. */
QspExpression *qsp_variable_node(QspParser *parser, Units name, QspExpression *index);
/* Goes one level deeper, or reports the limit and gives false. */
bool qsp_descend(QspParser *parser);

/* parse_expression.c: neither gives NULL. */
QspExpression *qsp_parse_expression(QspParser *parser, Units text);
/* The value of a string that may hold <<expressions>>. */
QspExpression *qsp_parse_format(QspParser *parser, Units text);
/* The first "<<", or NULL. */
const uint16_t *qsp_find_opening(Units text);
/* A copy of what stands between two quotes, with each doubled one made single. */
Units qsp_undouble(Heap *heap, Units text, uint16_t quote);

/* parse_statement.c */
QspStatement *qsp_add_statement(QspParser *parser, QspStatementKind kind, QspExpression *value);
/* The same, but not chained into its block. */
QspStatement *qsp_new_statement(QspParser *parser, QspStatementKind kind, QspExpression *value);
void qsp_begin_statement(QspParser *parser, const QspPiece *piece);
/* A keyword with its arguments. */
QspExpression *qsp_parse_command(QspParser *parser, const QspPiece *piece);
QspExpression *qsp_parse_condition(QspParser *parser, const QspPiece *piece);
/* Any statement that governs no others. */
void qsp_parse_simple(QspParser *parser, const QspPiece *piece);

#endif

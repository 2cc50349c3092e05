/* Routines, and the statements that govern others: IF, LOOP and ACT, on one line or as blocks. */
#include "frontend/qsp/read/parser.h"

enum {
    /* The lines of an action that a JUMP can enter are compiled again for each routine around it. */
    DEEPEST_ENTERED_ACTION = 8
};

/* What a statement governs: the rest of its line, or some lines below. */
typedef struct Body {
    const QspPiece *first, *end;
    bool has_lines;
    uint32_t first_line, end_line;
} Body;

static void parse_pieces(QspParser *parser, const QspPiece *first, const QspPiece *end);
static void parse_lines(QspParser *parser, uint32_t first, uint32_t end);

QspName *qsp_name(QspUnit *unit, Units text)
{
    bool added;
    MapEntry *entry = map_add(unit->heap, &unit->names, qsp_key(text), &added);
    if (added) {
        QspName *name = HEAP_NEW(unit->heap, QspName);
        name->text = text;
        name->bit = (uint8_t)entry->hash;
        entry->pointer = name;
    }
    return entry->pointer;
}

void qsp_unit_begin(QspUnit *unit, Compilation *compilation, QspUnitKind kind, bool legacy)
{
    *unit = (QspUnit){.compilation = compilation, .heap = compilation->heap, .kind = kind, .legacy = legacy};
    unit->arguments = qsp_name(unit, QSP_UNITS("ARGS"));
    unit->result = qsp_name(unit, QSP_UNITS("RESULT"));
}

QspRoutine *qsp_add_routine(QspUnit *unit, QspRoutineKind kind, Slice name, QspCode code)
{
    QspRoutine *routine = HEAP_NEW(unit->heap, QspRoutine);
    routine->kind = kind;
    routine->name = name;
    routine->code = code;
    routine->position = code.position;
    VECTOR_PUSH(unit->heap, &unit->routines, routine);
    return routine;
}

static QspBlock *open_block(QspParser *parser)
{
    QspBlock *block = HEAP_NEW(parser->heap, QspBlock);
    block->parent = parser->block;
    block->first_label = parser->routine->labels->all.count;
    parser->block = block;
    return block;
}

static void close_block(QspParser *parser)
{
    parser->block->end_label = parser->routine->labels->all.count;
    parser->block = parser->block->parent;
}

static void fill_block(QspParser *parser, Body body)
{
    if (!qsp_descend(parser))
        return;
    if (body.has_lines) {
        parser->block->end = qsp_end(parser->lines.items[body.end_line - 1].text);
        parse_lines(parser, body.first_line, body.end_line);
    } else if (body.first < body.end) {
        parser->block->end = qsp_end(body.end[-1].rest);
        parse_pieces(parser, body.first, body.end);
    }
    parser->depth--;
}

static QspBlock *parse_block(QspParser *parser, Body body)
{
    QspBlock *block = open_block(parser);
    fill_block(parser, body);
    close_block(parser);
    return block;
}

static Body on_line(const QspPiece *first, const QspPiece *end)
{
    return (Body){.first = first, .end = end};
}

static Body on_lines(uint32_t first, uint32_t end)
{
    return (Body){.has_lines = true, .first_line = first, .end_line = end};
}

static QspExpression *missing_code(QspParser *parser, const char *after)
{
    return qsp_fault(parser, NULL, "qsp-missing-code",
                     "no statement follows this %s; only the first statement of a line can open a block",
                     after);
}

/* The ELSE that answers the IF at `first`, or `end`. */
static const QspPiece *find_else(const QspParser *parser, const QspPiece *first, const QspPiece *end)
{
    uint32_t open = 1;
    for (const QspPiece *piece = first + 1; piece < end; piece++) {
        open += piece->word == QSP_WORD_IF;
        open -= piece->word == QSP_WORD_ELSE || (piece->word == QSP_WORD_ELSEIF && !parser->unit->legacy);
        if (!open)
            return piece;
    }
    return end;
}

/* line if = "IF" condition ":" statements [("ELSE" | line if as "ELSEIF") statements] */
static void parse_line_if(QspParser *parser, const QspPiece *first, const QspPiece *end)
{
    const QspPiece *other = find_else(parser, first, end);
    QspExpression *condition;
    if (first->has_colon && (other == first + 1 || other == end - 1))
        condition = missing_code(parser, other == first + 1 ? "IF" : "IF's ELSE");
    else
        condition = qsp_parse_condition(parser, first);
    QspStatement *branch = qsp_add_statement(parser, QSP_BRANCH, condition);
    branch->line = parse_block(parser, on_line(first + 1, other));
    if (other == end)
        return;
    branch->otherwise = qsp_new_statement(parser, QSP_BRANCH, NULL);
    branch->otherwise->start = other->start;
    branch->otherwise->line = parse_block(parser, on_line(other, end));
}

static void parse_header_statements(QspParser *parser, Units text)
{
    QspPieces pieces = {0};
    qsp_split_statements(parser->heap, &pieces, text, false);
    if (pieces.count)
        fill_block(parser, on_line(pieces.items, pieces.items + pieces.count));
}

static QspExpression *check_header(QspParser *parser, const QspPiece *piece, Body body)
{
    const char *name = qsp_words[piece->word].name;
    if (!piece->has_colon)
        return qsp_fault(parser, NULL, "qsp-missing-colon", "this %s has no ':'", name);
    return !body.has_lines && body.first == body.end ? missing_code(parser, name) : NULL;
}

/* loop = "LOOP" [statements] "WHILE" condition ["STEP" statements] ":" body */
static void parse_loop(QspParser *parser, const QspPiece *piece, Body body)
{
    QspLoopHeader header = {0};
    QspExpression *test = check_header(parser, piece, body);
    if (!test && !qsp_split_loop(piece->rest, &header))
        test = qsp_fault(parser, NULL, "qsp-syntax", "this LOOP has no WHILE");
    else if (header.step_word && !header.step.length)
        test = qsp_fault(parser, header.step_word, "qsp-missing-code", "no statement follows STEP");
    else if (!test)
        test = qsp_parse_expression(parser, header.condition);
    /* The engine parses the condition before it starts the loop. */
    if (test->kind == QSP_FAULT)
        qsp_add_statement(parser, QSP_DO, test);
    QspStatement *loop = qsp_add_statement(parser, QSP_REPEAT, test);
    loop->line = open_block(parser);
    loop->line->unsearched = true;
    parse_header_statements(parser, header.start);
    loop->step = open_block(parser);
    parse_header_statements(parser, header.step);
    close_block(parser);
    loop->body = parse_block(parser, body);
    close_block(parser);
}

static Units as_shown(const QspParser *parser, const uint16_t *start, const uint16_t *end)
{
    return (Units){parser->shown + (start - parser->prepared), (size_t)(end - start)};
}

static void set_source_to_lines(const QspParser *parser, QspActionSource *source, uint32_t first,
                                uint32_t end)
{
    const QspLine *lines = parser->lines.items;
    if (first < end)
        source->text = as_shown(parser, lines[first].text.units, qsp_end(lines[end - 1].text));
    if (end - first > 1)
        source->before = QSP_LINE_BREAK;
    if (end - first > 1 || !source->text.length)
        source->after = QSP_UNITS("\r\nEND");
}

static Slice action_name(QspParser *parser, const QspExpression *caption)
{
    Slice owner = parser->routine->name;
    if (parser->routine->kind == QSP_ACTION || !owner.length)
        return owner;
    return slice_format(parser->heap, "action '%s' of %.*s", qsp_excerpt(parser->heap, caption->text),
                        SLICE_FORMAT(owner));
}

static void mark_label(QspParser *parser, Units text)
{
    text = qsp_skip_blanks(text);
    if (!text.length || text.units[0] != ':')
        return;
    const uint16_t *end = qsp_find_sign(text, '&');
    Units name = qsp_trim(qsp_between(text.units + 1, end ? end : qsp_end(text)));
    QspStatement *mark = qsp_add_statement(parser, QSP_MARK, NULL);
    mark->start = name.units;
    mark->label = qsp_add_label(parser->heap, parser->routine->labels, qsp_fold(parser->heap, name));
    mark->label->block = parser->block;
    mark->label->order = mark->order;
}

/* action = "ACT" name ["," image] ":" body */
static void parse_action(QspParser *parser, const QspPiece *piece, Body body)
{
    QspExpression *command = check_header(parser, piece, body);
    if (!command)
        command = qsp_parse_command(parser, piece);
    QspStatement *statement = qsp_add_statement(parser, QSP_DO, command);
    Slice name = command->count ? action_name(parser, command->operands[0]) : SLICE("");
    QspRoutine *owner = parser->routine;
    QspRoutine *action =
        qsp_add_routine(parser->unit, QSP_ACTION, name, (QspCode){.position = parser->statement});
    command->callee = parser->routine = action;
    /* A JUMP outside finds the labels of a block, but not one in the middle of a line. */
    bool can_be_entered = ++parser->action_depth <= DEEPEST_ENTERED_ACTION && body.has_lines;
    action->labels = can_be_entered ? owner->labels : HEAP_NEW(parser->heap, QspLabels);
    action->body = open_block(parser);
    statement->body = can_be_entered ? action->body : NULL;
    if (owner->kind == QSP_ACTION)
        action->source.within = owner->source.within ? owner->source.within : owner;
    if (body.has_lines) {
        set_source_to_lines(parser, &action->source, body.first_line, body.end_line);
    } else if (body.first < body.end) {
        Units text =
            qsp_between(qsp_end(piece->rest) + 1, qsp_end(body.end[-1].rest) + body.end[-1].has_colon);
        action->source.text = as_shown(parser, text.units, qsp_end(text));
        mark_label(parser, text);
    }
    fill_block(parser, body);
    close_block(parser);
    parser->routine = owner;
    parser->action_depth--;
}

static void parse_pieces(QspParser *parser, const QspPiece *first, const QspPiece *end)
{
    for (const QspPiece *piece = first; piece < end; piece++) {
        qsp_begin_statement(parser, piece);
        switch (piece->word) {
        case QSP_WORD_LABEL:
        case QSP_WORD_COMMENT:
        case QSP_WORD_ELSE:
        case QSP_WORD_END:
            break;
        case QSP_WORD_IF:
        case QSP_WORD_ELSEIF:
            /* In the middle of a line, 5.7 stops at an ELSEIF. */
            if (piece->word == QSP_WORD_IF || !parser->unit->legacy)
                parse_line_if(parser, piece, end);
            return;
        case QSP_WORD_LOOP:
            parse_loop(parser, piece, on_line(piece + 1, end));
            return;
        case QSP_WORD_ACT:
            parse_action(parser, piece, on_line(piece + 1, end));
            return;
        default:
            qsp_parse_simple(parser, piece);
        }
    }
}

/* Makes line `index` the one in hand, and gives its first statement. */
static const QspPiece *enter_line(QspParser *parser, uint32_t index)
{
    const QspLine *line = &parser->lines.items[index];
    const QspPiece *first = &parser->pieces.items[line->first_piece];
    parser->line = line;
    parser->column_at = line->text.units;
    parser->column = 0;
    qsp_begin_statement(parser, first);
    return first;
}

static bool is_clause(const QspParser *parser, const QspLine *line)
{
    QspWord word = line->piece_count ? parser->pieces.items[line->first_piece].word : QSP_WORD_NONE;
    return word == QSP_WORD_ELSE || word == QSP_WORD_ELSEIF;
}

/* The line of the next ELSE or ELSEIF of this IF, or of its END. */
static uint32_t next_clause(const QspParser *parser, uint32_t index, uint32_t end)
{
    const QspLine *lines = parser->lines.items;
    for (index++; index < end && !is_clause(parser, &lines[index]); index++)
        if (lines[index].opens)
            index = lines[index].end;
    return index;
}

/* block if = "IF" condition ":" lines {("ELSEIF" condition ":" | "ELSE") (statements | lines)} "END" */
static void parse_block_if(QspParser *parser, uint32_t index, uint32_t end)
{
    QspStatement *previous = NULL;
    while (index < end) {
        const QspLine *line = &parser->lines.items[index];
        const QspPiece *first = enter_line(parser, index);
        QspExpression *condition = first->word == QSP_WORD_ELSE ? NULL : qsp_parse_condition(parser, first);
        QspStatement *clause =
            (previous ? qsp_new_statement : qsp_add_statement)(parser, QSP_BRANCH, condition);
        if (previous)
            previous->otherwise = clause;
        if (!line->opens)
            clause->line = parse_block(parser, on_line(first + 1, first + line->piece_count));
        uint32_t next = next_clause(parser, index, end);
        clause->body = parse_block(parser, on_lines(index + 1, next));
        /* 5.7 runs the last clause as part of the block around it. */
        clause->body->unsearched = parser->unit->legacy && next == end;
        if (clause->line && clause->body->first)
            diagnose_span(&parser->unit->compilation->diagnostics, SEVERITY_WARNING, "qsp-unreachable",
                          qsp_token_span(parser->unit, clause->body->first->position),
                          "this never runs: the %s above has its statements on its own line",
                          qsp_words[first->word].name);
        previous = clause;
        index = next;
    }
}

static void parse_lines(QspParser *parser, uint32_t first, uint32_t end)
{
    for (uint32_t index = first; index < end && !parser->unit->too_deep;) {
        const QspLine *line = &parser->lines.items[index++];
        if (!line->piece_count)
            continue;
        const QspPiece *piece = enter_line(parser, index - 1);
        if (!line->opens && !is_clause(parser, line)) {
            mark_label(parser, line->text);
            parse_pieces(parser, piece, piece + line->piece_count);
        } else if (!line->end || line->end >= end) {
            qsp_add_statement(parser, QSP_DO,
                              qsp_fault(parser, NULL, "qsp-missing-end", "this %s has no END%s",
                                        qsp_words[piece->word].name,
                                        is_clause(parser, line) ? ", or no IF that opens a block" : ""));
        } else {
            if (piece->word == QSP_WORD_LOOP)
                parse_loop(parser, piece, on_lines(index, line->end));
            else if (piece->word == QSP_WORD_ACT)
                parse_action(parser, piece, on_lines(index, line->end));
            else
                parse_block_if(parser, index - 1, line->end);
            index = line->end;
        }
    }
}

static QspExpression *parse_base_text(QspParser *parser, Units text, Position position)
{
    parser->statement = parser->string = position;
    parser->faulted = false;
    return qsp_parse_format(parser, text);
}

/* A location's base description and actions come before its code. */
static void parse_base(QspParser *parser, const QspLocation *location)
{
    QspRoutine *routine = parser->routine;
    if (location->description.text.length) {
        routine->description =
            parse_base_text(parser, location->description.text, location->description.position);
        qsp_add_statement(parser, QSP_DO,
                          qsp_operation_node(parser, QSP_WORD_MAIN_P, &routine->description, 1));
    }
    VECTOR_EACH (const QspBaseAction, action, &location->actions) {
        if (!action->name.length)
            break;
        QspExpression *operands[] = {parse_base_text(parser, action->name, action->position), NULL};
        operands[1] = qsp_text_node(parser, action->image);
        QspExpression *command = qsp_operation_node(parser, QSP_WORD_ACT, operands, 2);
        command->callee =
            qsp_add_routine(parser->unit, QSP_ACTION, action_name(parser, operands[0]), action->code);
        qsp_add_statement(parser, QSP_DO, command);
    }
}

static void parse_routine(QspUnit *unit, QspRoutine *routine)
{
    QspParser parser = {.unit = unit, .heap = unit->heap, .code = routine->code, .routine = routine};
    parser.depth = routine->depth;
    parser.generation = routine->generation;
    routine->labels = HEAP_NEW(unit->heap, QspLabels);
    routine->body = open_block(&parser);
    if (routine->location)
        parse_base(&parser, routine->location);
    qsp_split_lines(&parser);
    if (routine->kind == QSP_ACTION)
        set_source_to_lines(&parser, &routine->source, 0, parser.lines.count);
    parse_lines(&parser, 0, parser.lines.count);
    close_block(&parser);
    VECTOR_FREE(unit->heap, &parser.lines);
    VECTOR_FREE(unit->heap, &parser.pieces);
}

void qsp_parse(QspUnit *unit)
{
    for (uint32_t i = 0; i < unit->routines.count && !unit->too_deep; i++) {
        QspRoutine *routine = unit->routines.items[i];
        if (!routine->body)
            parse_routine(unit, routine);
        qsp_resolve_jumps(unit, routine);
    }
}

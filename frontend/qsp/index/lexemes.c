/* Tokens and comments, with those of the code that strings hold. */
#include "frontend/qsp/index/index.h"

enum {
    /* Each level is copied once more. */
    DEEPEST_LEXED = 16
};

static void add(const QspLexer *lexer, LexemeKind kind, QspPlaced whole, Units part)
{
    index_lexeme(lexer->index, kind, qsp_placed_span(qsp_placed_part(whole, part)));
}

static void lex_expressions(QspLexer *lexer, QspPlaced code, bool is_loop);

void qsp_lex_format(QspLexer *lexer, QspPlaced text, Span whole)
{
    Units rest = text.text;
    for (const uint16_t *opening; lexer->depth < DEEPEST_LEXED && (opening = qsp_find_opening(rest));) {
        const uint16_t *closing = qsp_find_pair(qsp_between(opening + 2, qsp_end(rest)), '>');
        if (!closing)
            break;
        Span span = qsp_placed_span(qsp_placed_part(text, qsp_between(opening, closing + 2)));
        index_lexeme(lexer->index, LEXEME_STRING, (Span){whole.start, span.start});
        add(lexer, LEXEME_OPERATOR, text, (Units){opening, 2});
        QspPlaced code = qsp_placed_part(text, qsp_between(opening + 2, closing));
        uint16_t *prepared = heap_copy(lexer->unit->heap, code.text.units, qsp_key(code.text).length);
        qsp_prepare(prepared, code.text.length, true);
        code.text.units = prepared;
        lexer->depth++;
        lex_expressions(lexer, code, false);
        lexer->depth--;
        add(lexer, LEXEME_OPERATOR, text, (Units){closing, 2});
        whole.start = span.end;
        rest = qsp_between(closing + 2, qsp_end(rest));
    }
    index_lexeme(lexer->index, LEXEME_STRING, whole);
}

/* In quotes or braces. Gives its length. */
static size_t lex_literal(QspLexer *lexer, QspPlaced code)
{
    Heap *heap = lexer->unit->heap;
    uint16_t opening = code.text.units[0];
    const uint16_t *closing = qsp_find_closing(code.text);
    QspPlaced inside = qsp_placed_part(code, qsp_between(code.text.units + 1, closing));
    code.text.length = inside.text.length + 1 + (closing < qsp_end(code.text));
    Position start = qsp_placed_span(inside).start;
    if (opening != '{')
        inside = qsp_place_copy(heap, qsp_undouble(heap, inside.text, opening), inside);
    if (lexer->depth < DEEPEST_LEXED && map_find(&lexer->code_starts, MAP_KEY(start))) {
        add(lexer, LEXEME_STRING, code, (Units){code.text.units, 1});
        lexer->depth++;
        qsp_lex_code(lexer, inside);
        lexer->depth--;
        add(lexer, LEXEME_STRING, code, qsp_between(closing, qsp_end(code.text)));
    } else {
        qsp_lex_format(lexer, opening == '{' ? (QspPlaced){0} : inside, qsp_placed_span(code));
    }
    return code.text.length;
}

static bool is_keyword(Units name, bool legacy, bool is_loop)
{
    if (is_loop && (qsp_equal(name, QSP_UNITS("WHILE")) || qsp_equal(name, QSP_UNITS("STEP")) ||
                    qsp_take_keyword(&(Units){name.units, name.length}, legacy) > QSP_WORD_CALL))
        return true;
    for (QspWord word = QSP_WORD_MOD; word <= QSP_WORD_OR; word++)
        if (qsp_equal(name, qsp_words[word].spelling))
            return true;
    return qsp_function_named(name, legacy) != QSP_WORD_NONE;
}

static size_t operator_length(Units text)
{
    uint16_t first = text.units[0];
    uint16_t second = text.length > 1 ? text.units[1] : 0;
    return 1U + ((second == '=' && strchr("<>+-*/", first)) || (first == '<' && second == '>') ||
                 (first == '=' && (second == '<' || second == '>')));
}

static void lex_expressions(QspLexer *lexer, QspPlaced code, bool is_loop)
{
    bool legacy = lexer->unit->legacy;
    for (Units rest = code.text; (rest = qsp_skip_blanks(rest)).length;) {
        uint16_t first = rest.units[0];
        if (first == '{' || qsp_is_quote(first)) {
            rest = qsp_after(rest, lex_literal(lexer, qsp_placed_part(code, rest)));
            continue;
        }
        Units token = rest;
        LexemeKind kind = LEXEME_OPERATOR;
        if (ascii_is_digit(first)) {
            qsp_take_digits(&token, legacy);
            token = qsp_between(rest.units, token.units);
            kind = LEXEME_NUMBER;
        } else if (qsp_is_delimiter(first) || (first == '@' && !legacy)) {
            token.length = operator_length(rest);
        } else {
            token.length = qsp_name_length(rest);
            kind = is_keyword(token, legacy, is_loop) ? LEXEME_KEYWORD : LEXEME_NAME;
        }
        add(lexer, kind, code, token);
        rest = qsp_after(rest, token.length);
    }
}

void qsp_lex_code(QspLexer *lexer, QspPlaced code)
{
    QspParser parser = {.unit = lexer->unit, .heap = lexer->unit->heap, .code.text = code.text};
    qsp_split_lines(&parser);
    if (!parser.pieces.count)
        return;
    const uint16_t *end = qsp_end(VECTOR_LAST(&parser.lines).text);
    QspPlaced lines = qsp_place_copy(parser.heap, qsp_between(parser.prepared, end), code);
    VECTOR_EACH (const QspPiece, piece, &parser.pieces) {
        const uint16_t *rest = piece->rest.units;
        if (piece->word == QSP_WORD_COMMENT) {
            add(lexer, LEXEME_COMMENT, lines, qsp_between(piece->start, qsp_end(piece->rest)));
            continue;
        }
        add(lexer, piece->word > QSP_WORD_CALL ? LEXEME_KEYWORD : LEXEME_OPERATOR, lines,
            qsp_trim(qsp_between(piece->start, rest)));
        if (piece->word == QSP_WORD_LABEL) {
            add(lexer, LEXEME_NAME, lines, qsp_trim(piece->rest));
            rest = qsp_end(piece->rest);
        }
        const uint16_t *next = piece == &VECTOR_LAST(&parser.pieces) ? end : piece[1].start;
        lex_expressions(lexer, qsp_placed_part(lines, qsp_between(rest, next)), piece->word == QSP_WORD_LOOP);
    }
}

/* What closes a location, what joins two lines, and what the engine passes over. */
static void lex_gap(Index *index, const Source *source, Span gap)
{
    Slice rest = {source->text.bytes + (gap.start - source->base), gap.end - gap.start};
    while (rest.length) {
        const char *line_end = memchr(rest.bytes, '\n', rest.length);
        size_t length = line_end ? (size_t)(line_end + 1 - rest.bytes) : rest.length;
        Slice text = text_trim((Slice){rest.bytes, length});
        LexemeKind kind = slice_equal(text, SLICE("_")) ? LEXEME_OPERATOR : LEXEME_TEXT;
        if (text.length)
            index_lexeme(index, slice_starts_with(rest, SLICE("--")) ? LEXEME_DIRECTIVE : kind,
                         source_span(source, text));
        rest = slice_after(rest, length);
    }
}

void qsp_lex_the_rest(Index *index, const Sources *sources)
{
    index_finish(index);
    for (uint32_t i = 0, count = index->lexemes.count; i < count;) {
        const Source *source = sources_locate(sources, index->lexemes.items[i].span.start).source;
        Position covered = source->base;
        Position end = source->base + source->length;
        for (; i < count && index->lexemes.items[i].span.start <= end; i++) {
            Span span = index->lexemes.items[i].span;
            if (span.start > covered)
                lex_gap(index, source, (Span){covered, span.start});
            covered = span.end;
        }
        lex_gap(index, source, (Span){covered, end});
    }
}

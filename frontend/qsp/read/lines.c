/* Splits code into logical lines, and lines into statements, without parsing any. */
#include "frontend/qsp/read/parser.h"

enum {
    USUAL_LINE_LENGTH = 32
};

/* Each kind of bracket is counted alone; only parsing asks that they nest. */
typedef struct Brackets {
    uint32_t round, square, curly;
} Brackets;

static inline void count_bracket(Brackets *open, uint16_t unit)
{
    if (unit == '{')
        open->curly++;
    else if (unit == '}')
        open->curly -= open->curly != 0;
    else if (open->curly)
        return;
    else if (unit == '(')
        open->round++;
    else if (unit == ')')
        open->round -= open->round != 0;
    else if (unit == '[')
        open->square++;
    else if (unit == ']')
        open->square -= open->square != 0;
}

static inline bool any_open(const Brackets *open)
{
    return open->round | open->square | open->curly;
}

/* Just past the quote that answers the one at `at`. A doubled quote is two strings back to back. */
static inline const uint16_t *skip_string(const uint16_t *at, const uint16_t *end)
{
    at = qsp_find_units(qsp_between(at + 1, end), *at, *at);
    return at + (at < end);
}

/* The next unit that is one of two, outside quotes and brackets. */
static const uint16_t *find_either(const uint16_t *at, const uint16_t *end, uint16_t one, uint16_t other)
{
    Brackets open = {0};
    while (at < end) {
        uint16_t unit = *at;
        if (qsp_is_quote(unit)) {
            at = skip_string(at, end);
            continue;
        }
        if (qsp_is_delimiter(unit))
            count_bracket(&open, unit);
        if ((unit == one || unit == other) && !any_open(&open))
            return at;
        at++;
    }
    return NULL;
}

const uint16_t *qsp_find_sign(Units text, uint16_t sign)
{
    return find_either(text.units, qsp_end(text), sign, sign);
}

const uint16_t *qsp_find_pair(Units text, uint16_t sign)
{
    const uint16_t *end = qsp_end(text);
    const uint16_t *at = qsp_find_sign(text, sign);
    while (at && (at + 1 == end || at[1] != sign))
        at = find_either(at + 1, end, sign, sign);
    return at;
}

static bool is_word_at(Units text, const uint16_t *at, Units word)
{
    Units rest = qsp_between(at, qsp_end(text));
    return (at == text.units || qsp_is_delimiter(at[-1])) && qsp_starts_with(rest, word) &&
           (rest.length == word.length || qsp_is_delimiter(at[word.length]));
}

const uint16_t *qsp_find_word(Units text, Units word)
{
    const uint16_t *at = qsp_find_sign(text, word.units[0]);
    while (at && !is_word_at(text, at, word))
        at = find_either(at + 1, qsp_end(text), word.units[0], word.units[0]);
    return at;
}

void qsp_prepare(uint16_t *units, size_t length, bool wide_blanks)
{
    Brackets open = {0};
    for (size_t i = 0; i < length;) {
        uint16_t unit = units[i];
        if (qsp_is_quote(unit)) {
            i = (size_t)(skip_string(units + i, units + length) - units);
            continue;
        }
        if (unit == '{' || unit == '}')
            count_bracket(&open, unit);
        else if (unit >= 'a' && !open.curly)
            units[i] = wide_blanks && text_is_odd_blank(unit) ? ' ' : qsp_upper(unit);
        i++;
    }
}

/* Where a statement that governs no others ends: at & or at an ELSE. */
static const uint16_t *find_statement_end(Units text, bool legacy)
{
    const uint16_t *end = qsp_end(text);
    const uint16_t *at = find_either(text.units, end, '&', 'E');
    while (at && *at != '&' && !is_word_at(text, at, QSP_UNITS("ELSE")) &&
           (legacy || !is_word_at(text, at, QSP_UNITS("ELSEIF"))))
        at = find_either(at + 1, end, '&', 'E');
    return at;
}

static bool takes_colon(QspWord word)
{
    return word == QSP_WORD_IF || word == QSP_WORD_ELSEIF || word == QSP_WORD_LOOP || word == QSP_WORD_ACT;
}

/* Fills in the statement at the start of `text`, and gives where the next one starts, or NULL. */
static const uint16_t *take_piece(QspPiece *piece, Units text, bool legacy)
{
    const uint16_t *end = qsp_end(text);
    *piece = (QspPiece){.start = text.units, .rest = text};
    piece->word = qsp_take_keyword(&piece->rest, legacy);
    piece->rest = qsp_skip_blanks(piece->rest);
    if (piece->word == QSP_WORD_COMMENT)
        return NULL;
    const uint16_t *stop;
    if (piece->word == QSP_WORD_ELSE)
        stop = piece->rest.length ? piece->rest.units : NULL;
    else if (takes_colon(piece->word))
        stop = qsp_find_sign(piece->rest, ':');
    else
        stop = find_statement_end(piece->rest, legacy);
    if (!stop)
        return NULL;
    piece->rest = qsp_between(piece->rest.units, stop);
    piece->has_colon = *stop == ':';
    if (piece->has_colon)
        return stop + 1 < end ? stop + 1 : NULL;
    return *stop == '&' && piece->word != QSP_WORD_ELSE ? stop + 1 : stop;
}

void qsp_split_statements(Heap *heap, QspPieces *pieces, Units text, bool legacy)
{
    const uint16_t *at = qsp_skip_blanks(text).length ? text.units : NULL;
    while (at) {
        QspPiece piece;
        at = take_piece(&piece, qsp_skip_blanks(qsp_between(at, qsp_end(text))), legacy);
        VECTOR_PUSH(heap, pieces, piece);
    }
}

bool qsp_split_loop(Units text, QspLoopHeader *header)
{
    const uint16_t *word = qsp_find_word(text, QSP_UNITS("WHILE"));
    if (!word)
        return false;
    *header = (QspLoopHeader){.start = qsp_between(text.units, word),
                              .condition = qsp_between(word + QSP_UNITS("WHILE").length, qsp_end(text))};
    if ((header->step_word = qsp_find_word(header->condition, QSP_UNITS("STEP")))) {
        header->step = qsp_trim(qsp_between(header->step_word + QSP_UNITS("STEP").length, qsp_end(text)));
        header->condition = qsp_between(header->condition.units, header->step_word);
    }
    return true;
}

static void classify_line(QspParser *parser, QspLine *line)
{
    bool legacy = parser->unit->legacy;
    line->first_piece = parser->pieces.count;
    qsp_split_statements(parser->heap, &parser->pieces, line->text, legacy);
    line->piece_count = parser->pieces.count - line->first_piece;
    if (!line->piece_count)
        return;
    QspPiece *pieces = &parser->pieces.items[line->first_piece];
    uint32_t count = line->piece_count - (!legacy && pieces[line->piece_count - 1].word == QSP_WORD_COMMENT);
    if (count == 2 && pieces[0].word == QSP_WORD_ELSE && !pieces[0].has_colon &&
        pieces[1].word == QSP_WORD_IF) {
        pieces++;
        pieces->word = QSP_WORD_ELSEIF;
        line->first_piece++;
        line->piece_count--;
        count--;
    }
    line->opens = count == 1 && (pieces->word == QSP_WORD_ELSE || pieces->has_colon);
}

typedef struct LineScanner {
    const uint16_t *at, *end;
    uint32_t number;
    bool legacy, wide_blanks;
    bool in_comment, at_statement;
} LineScanner;

static bool follows_else(const uint16_t *start, const uint16_t *at)
{
    Units before = qsp_trim(qsp_between(start, at));
    if (before.length < 4)
        return false;
    const uint16_t *word = qsp_end(before) - 4;
    for (size_t i = 0; i < 4; i++)
        if (qsp_upper(word[i]) != "ELSE"[i])
            return false;
    return word == before.units || qsp_is_delimiter(word[-1]);
}

/* Passes a physical line, and those that an open quote or bracket joins to it. Gives their text. */
static Units scan_line(LineScanner *scanner)
{
    const uint16_t *start = scanner->at;
    Brackets open = {0};
    uint16_t quote = 0;
    for (const uint16_t *at = start; at < scanner->end; at++) {
        uint16_t unit = *at;
        if (unit == '\n') {
            scanner->number++;
            if (!quote && !any_open(&open) && at > start && at[-1] == '\r') {
                scanner->at = at + 1;
                return qsp_between(start, at - 1);
            }
        } else if (quote) {
            if (unit == quote)
                quote = 0;
            else
                at = qsp_find_units(qsp_between(at, scanner->end), quote, '\n') - 1;
        } else if (!qsp_is_delimiter(unit)) {
            scanner->at_statement &= scanner->wide_blanks && text_is_odd_blank(unit);
        } else if (!qsp_is_blank(unit)) {
            quote = qsp_is_quote(unit) ? unit : 0;
            if (unit == '!' && !any_open(&open) && (scanner->at_statement || follows_else(start, at)))
                scanner->in_comment = true;
            if (unit == '{' || unit == '}' || !(scanner->legacy || scanner->in_comment))
                count_bracket(&open, unit);
            scanner->at_statement = (unit == '&' || unit == ':') && !any_open(&open);
        }
    }
    scanner->at = NULL;
    return qsp_between(start, scanner->end);
}

static uint32_t first_line_length(Units text)
{
    return text.length ? (uint32_t)(qsp_find_units(text, '\n', '\n') - text.units) : 0;
}

/* Appends a logical line to `text`, which has room for it. */
static QspLine take_line(LineScanner *scanner, Heap *heap, UnitBuffer *text)
{
    QspLine line = {.text.units = text->items + text->count, .number = scanner->number};
    scanner->in_comment = false;
    scanner->at_statement = true;
    for (bool first = true;; first = false) {
        Units whole = scan_line(scanner);
        Units part = qsp_trim(whole);
        if (first) {
            line.indent = (uint32_t)(part.units - whole.units);
            line.first_length = first_line_length(part);
        }
        qsp_append(heap, text, part);
        line.text = qsp_between(line.text.units, text->items + text->count);
        const uint16_t *end = qsp_end(line.text);
        if (!scanner->at || !part.length || line.text.length < 2 || end[-1] != '_' || end[-2] != ' ')
            return line;
        text->count--;
    }
}

/* Gives each opener, ELSE and ELSEIF the line of the END that it answers to. */
static void match_ends(QspParser *parser)
{
    Indexes ends = {0};
    for (uint32_t i = parser->lines.count; i-- > 0;) {
        QspLine *line = &parser->lines.items[i];
        QspWord word = line->piece_count ? parser->pieces.items[line->first_piece].word : QSP_WORD_NONE;
        if (word == QSP_WORD_END)
            VECTOR_PUSH(parser->heap, &ends, i);
        else if (ends.count && (word == QSP_WORD_ELSE || word == QSP_WORD_ELSEIF))
            line->end = VECTOR_LAST(&ends);
        else if (ends.count && line->opens)
            line->end = VECTOR_POP(&ends);
    }
    VECTOR_FREE(parser->heap, &ends);
}

void qsp_split_lines(QspParser *parser)
{
    Heap *heap = parser->heap;
    Units code = parser->code.text;
    UnitBuffer text = {0};
    VECTOR_RESERVE(heap, &text, code.length + QSP_LINE_BREAK.length);
    VECTOR_RESERVE(heap, &parser->lines, code.length / USUAL_LINE_LENGTH);
    VECTOR_RESERVE(heap, &parser->pieces, code.length / USUAL_LINE_LENGTH);
    LineScanner scanner = {.at = code.length ? code.units : NULL, .end = qsp_end(code)};
    scanner.legacy = parser->unit->legacy;
    scanner.wide_blanks = parser->unit->wide_blanks;
    while (scanner.at) {
        VECTOR_PUSH(heap, &parser->lines, take_line(&scanner, heap, &text));
        qsp_append(heap, &text, QSP_LINE_BREAK);
    }
    qsp_note_copy(parser->unit, qsp_buffer_units(&text), code);
    parser->prepared = parser->shown = text.items;
    if (scanner.legacy && text.count)
        parser->shown = heap_copy(heap, text.items, text.count * sizeof(uint16_t));
    qsp_prepare(text.items, text.count, parser->unit->wide_blanks);
    VECTOR_EACH (QspLine, line, &parser->lines) {
        line->text.length = (size_t)(qsp_end(qsp_trim(line->text)) - line->text.units);
        classify_line(parser, line);
    }
    match_ends(parser);
}

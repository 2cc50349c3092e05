/* Filling the index. Each location is parsed for it alone, so the rest of the front end pays nothing.
 *
 * The parser works on copies of the text: lines joined and trimmed, quotes undoubled. A copy only leaves
 * units out, so laying it along its original finds where each of its own stands in the file. */
#ifndef MODVM_FRONTEND_QSP_INDEX_INDEX_H
#define MODVM_FRONTEND_QSP_INDEX_INDEX_H

#include "frontend/common/index.h"
#include "frontend/qsp/contract.h"
#include "frontend/qsp/read/parser.h"

/* Text, and for each of its units the span that it has in a source. */
typedef struct QspPlaced {
    Units text;
    const Span *places;
} QspPlaced;

/* places.c */
/* A stretch of a source, with CRLF for each line end. */
QspPlaced qsp_place_source(Heap *heap, const Source *source, Span span);
QspPlaced qsp_place_copy(Heap *heap, Units copy, QspPlaced original);

/* `part` lies in the text. */
static inline QspPlaced qsp_placed_part(QspPlaced whole, Units part)
{
    return (QspPlaced){part, whole.places + (part.units - whole.text.units)};
}

static inline Span qsp_placed_span(QspPlaced placed)
{
    return placed.text.length ? (Span){placed.places[0].start, placed.places[placed.text.length - 1].end}
                              : (Span){0};
}

/* lexemes.c */
typedef struct QspLexer {
    Index *index;
    QspUnit *unit;
    Map code_starts; /* the position of each quoted or braced text that holds code */
    uint32_t depth;
} QspLexer;

void qsp_lex_code(QspLexer *lexer, QspPlaced code);
/* Text with <<expressions>>. */
void qsp_lex_format(QspLexer *lexer, QspPlaced text, Span whole);
/* Gives lexemes to all that has none yet in the sources that have some. */
void qsp_lex_the_rest(Index *index, const Sources *sources);

/* uses.c */
void qsp_index_game(Compilation *compilation, const QspGame *game, bool legacy);

#endif

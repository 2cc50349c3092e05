/* Filling the index. It walks the command list, so text, event code and data files give the same uses; only
 * the spans differ, and in a data file each is a whole command. Where an export has both code and text, the
 * code is what runs, and the text is left as text. */
#ifndef MODVM_FRONTEND_WOLF_INDEX_INDEX_H
#define MODVM_FRONTEND_WOLF_INDEX_INDEX_H

#include "frontend/common/index.h"
#include "frontend/wolf/read/text.h"

/* What a line of text has beside its numbers. */
enum {
    WOLF_HEAD_PLACE = UINT8_MAX + 1,
    WOLF_FAULT_PLACE
};

/* The readers note what the records lose: where a number was in its line, and what a string is a copy of. */
void wolf_note_place(const WolfLine *line, uint32_t number, WolfCapture capture);
Slice wolf_note_copy(WolfProject *project, Slice copy, Slice original);
void wolf_index(WolfProject *project);

/* ---- Within this folder ---- */

typedef struct WolfIndexer {
    WolfProject *project;
    Heap *heap;
    Index *index;
    uint32_t *routines, *regions; /* by body */
    VECTOR(Lexeme) marks;         /* the lexemes of the command that cannot be told from its letters */

    const WolfBody *body;
    const WolfCommand *command;
    Slice line; /* the command's; none in a data file */
} WolfIndexer;

/* places.c. A place is a part of a source's text; one with no bytes stands for the whole command. */
Slice wolf_number_place(const WolfIndexer *indexer, uint32_t number);
Slice wolf_string_place(const WolfIndexer *indexer, Slice text);
Span wolf_place_span(const WolfIndexer *indexer, Slice place);
void wolf_mark(WolfIndexer *indexer, LexemeKind kind, Slice place);
void wolf_add_command_lexemes(WolfIndexer *indexer);
/* For all the text that is in no command. */
void wolf_add_other_lexemes(WolfIndexer *indexer);

/* symbols.c. Each that gives a symbol gives 0 where there is none. */
void wolf_define_symbols(WolfIndexer *indexer);
/* `shown` is the operand as command text has it, with its name; or empty. */
uint32_t wolf_variable_symbol(WolfIndexer *indexer, int32_t number, Slice shown);
/* A type, or one of its rows or fields. With an `item` of WOLF_NONE, it is the one called `name`. */
uint32_t wolf_data_symbol(WolfIndexer *indexer, int32_t database, int32_t type, WolfLevel level, int32_t item,
                          Slice name);
/* How the names of all of those start; `type` may be WOLF_NONE. */
Slice wolf_data_prefix(WolfIndexer *indexer, int32_t database, int32_t type, WolfLevel level);
uint32_t wolf_map_symbol(WolfIndexer *indexer, const WolfMap *map);

/* uses.c */
void wolf_add_uses(WolfIndexer *indexer);
void wolf_add_trigger_uses(WolfIndexer *indexer);

#endif

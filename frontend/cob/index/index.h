/* Filling the index. BOS is read in one pass and has no tree, so the parser tells of each name and block as
 * it meets them. All that concerns the text alone (lexemes, macros) is found afterwards, by reading it again.
 */
#ifndef MODVM_FRONTEND_COB_INDEX_INDEX_H
#define MODVM_FRONTEND_COB_INDEX_INDEX_H

#include "frontend/cob/read/lexer.h"
#include "frontend/common/index.h"

/* A name that may be declared further down. */
typedef struct BosMention {
    BosToken name;
    SymbolKind kind;
    UseKind use;
    uint32_t region;
} BosMention;

/* From `position` on, the text is read `change` more times. A header may be skipped once and read once. */
typedef struct BosCount {
    Position position;
    int32_t change;
} BosCount;

typedef struct BosIndexer {
    CobFile *file;
    Heap *heap;
    Index *index;
    VECTOR(BosMention) mentions;
    VECTOR(CobSpot) opened; /* where each open region starts */
    uint32_t script_region;
    Buffer parameters; /* of the script in hand */
    VECTOR(const Source *) sources;
    VECTOR(BosCount) counts;
} BosIndexer;

/* Calls one of the bos_index functions, if an index is wanted. */
#define BOS_INDEX(file, function, ...) \
    (UNLIKELY((file)->indexer) ? bos_index_##function((file)->indexer, __VA_ARGS__) : (void)0)

/* Sets file->indexer. */
void bos_start_index(CobFile *file);
/* Any variable is SYMBOL_VARIABLE except where it is defined: it may turn out to be a local or a piece. */
void bos_index_name(BosIndexer *indexer, const BosToken *name, SymbolKind kind, UseKind use);
void bos_index_lost_macro(BosIndexer *indexer, const BosToken *name);
void bos_index_sound(BosIndexer *indexer, const BosToken *string);
void bos_index_command(BosIndexer *indexer, CobOpcode opcode, CobSpot spot);
/* A routine's region opens at its name, which that defines. */
void bos_index_open(BosIndexer *indexer, RegionKind kind, const BosToken *first);
void bos_index_close(BosIndexer *indexer, const BosToken *last);
void bos_index_finish(BosIndexer *indexer, BosSymbols *symbols);

/* The preprocessor starts on a source, passes over a part of it, or has looked for a header. */
void bos_index_source(BosIndexer *indexer, const Source *source);
void bos_index_skipped(BosIndexer *indexer, Position start, Position end);
void bos_index_include(BosIndexer *indexer, const char *path, Span name);
/* Comes last, since a word is a keyword only where it is the use of no name. */
void bos_index_text(BosIndexer *indexer, BosSymbols *symbols);

void cob_index_binary(CobFile *file, const char *path);

#endif

/* What the two files that fill the index share. index.c has the shape of a script, and uses.c its names. */
#ifndef MODVM_FRONTEND_ERM_READ_INDEX_H
#define MODVM_FRONTEND_ERM_READ_INDEX_H

#include "frontend/erm/read/reader.h"
#include "frontend/erm/read/tokens.h"

/* What a command does with a value: a bit for each UseKind. */
typedef uint32_t ErmRole;

#define ERM_ROLE(kind) (1U << USE_##kind)

/* `bytes` are the name in the encoding of `source`; the three texts are joined. */
uint32_t erm_index_symbol(const ErmProgram *program, const Source *source, SymbolKind kind,
                          const char *before, Slice bytes, const char *after);
uint32_t erm_index_event(const ErmProgram *program, const Source *source, int32_t id);
/* The variables, labels and commands of the statement in hand. It gives reader->names their roles. */
void erm_index_statement(ErmReader *reader, const ErmStatement *statement, bool is_trigger);
/* Those names, up to `end`. */
void erm_index_names(ErmReader *reader, const char *end);
uint32_t erm_index_label(const ErmReader *reader, Slice name);

#endif

/* A command as it was written, before its names were replaced, cut into tokens. Spans come from these. */
#ifndef MODVM_FRONTEND_ERM_READ_TOKENS_H
#define MODVM_FRONTEND_ERM_READ_TOKENS_H

#include "frontend/common/index.h"
#include "frontend/erm/read/operand.h"

/* Takes one token, of at least one byte. A variable with its index is one, and so is a string. */
LexemeKind erm_take_token(ErmCursor *cursor);
/* The value of the parameter that starts at `at`, without its prefix; empty where it has none. */
Slice erm_written_value(const Source *source, Position at);
/* What starts at a position of a script: a receiver's name, a command's letter or a parameter. */
Span erm_span_at(const Sources *sources, Position position);

#endif

/* Reading one script. As in ERA, a command's names are first replaced as text, and the result is parsed. */
#ifndef MODVM_FRONTEND_ERM_READ_READER_H
#define MODVM_FRONTEND_ERM_READ_READER_H

#include "frontend/erm/syntax.h"

typedef struct ErmLocal {
    Slice name;
    char letter;
    int32_t start, count; /* in its pool; z variables count downwards from z-1 */
    Position from;        /* its variables have had no other name since here */
} ErmLocal;

typedef struct ErmSpan {
    int32_t start, count;
} ErmSpan;

typedef struct ErmPool {
    ErmSpan rest;
    VECTOR(ErmSpan) freed;
} ErmPool;

/* Where a stretch of the expanded command came from. */
typedef struct ErmAnchor {
    uint32_t offset;
    Position position;
    bool verbatim;
} ErmAnchor;

typedef struct ErmLabel {
    uint32_t counted, actual; /* the command that ERA takes it for, and the one that follows it */
} ErmLabel;

typedef enum ErmNameKind {
    ERM_NAME_LOCAL,
    ERM_NAME_FUNCTION,
    ERM_NAME_CONSTANT,
    ERM_NAME_DEFINITION /* of a constant */
} ErmNameKind;

/* A name that has been replaced, kept for the index. */
typedef struct ErmName {
    ErmNameKind kind;
    Slice text;
    ErmLocal local;
    uint32_t role;
} ErmName;

typedef struct ErmIndexing {
    const char *done_to; /* what comes before has its lexemes */
    Position last_end;   /* of a command */
    uint32_t handler;    /* its region */
    bool in_handler;     /* the statement in hand is no instruction */
    Buffer parameters;
} ErmIndexing;

typedef struct ErmReader {
    ErmProgram *program;
    Heap *heap;
    const Source *source;
    const char *end;
    bool library, second_edition;
    bool skims; /* a check needs only what a library defines: its constants, macros and triggers */
    ErmHandler *handler, *instructions;
    const ErmEvent *event; /* of that handler, or NULL */
    ErmIndexing indexing;
    uint32_t unterminated;

    VECTOR(ErmLocal) locals;
    ErmPool pools[4];
    Position locals_from; /* the trigger, or the last place since that a local was freed */
    Map labels;           /* to ErmLabel * */
    VECTOR(ErmOperand *) label_uses;
    uint32_t command_number;
    const char *counted_to; /* lines have been counted up to here */
    uint32_t line;

    /* The command in hand. */
    Buffer expanded;
    VECTOR(ErmAnchor) anchors;
    uint32_t anchor;
    const char *copied_to;
    const char *ends_after; /* its start, or its end once a string of several lines has had that found */
    VECTOR(ErmSubscript) subscripts;
    bool tainted; /* a name in it was faulty, so what follows from that goes unreported */
    bool garbled; /* by more than an unknown constant, so it may not even parse */
    Slice text;
    ErmCursor cursor;
    VECTOR(ErmCommand) commands;
    VECTOR(ErmName) names;
} ErmReader;

static inline Position erm_source_position(const ErmReader *reader, const char *at)
{
    return source_position(reader->source, at);
}

static inline void erm_note_name(ErmReader *reader, ErmNameKind kind, Slice text, const ErmLocal *local)
{
    if (reader->program->compilation->index)
        VECTOR_PUSH(reader->heap, &reader->names,
                    (ErmName){kind, text, local ? *local : (ErmLocal){.count = 0}, 0});
}

/* Reports a fault that the game meets while loading, and leaves a trap among the instructions. */
void erm_load_fault(ErmReader *reader, ErmFault fault, Position position, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* The trap alone, for the caller to give a message. */
ErmTrap *erm_add_load_trap(ErmReader *reader, ErmFault fault, Position position);
/* Makes the operand a command's number, now or at the end of the handler. */
void erm_use_label(ErmReader *reader, ErmOperand *use);

/* expand.c */

/* Expands the command that starts at `start`, just after its two marks, into reader->text. Returns where it
 * ends: at its ';', at the end of the file, or for a trigger at the next command. */
const char *erm_expand(ErmReader *reader, const char *start, bool is_trigger);
/* Where the receiver that holds `at` ends, with nothing expanded. */
const char *erm_command_end(const ErmReader *reader, const char *at);
/* Where a byte of reader->text came from. */
Position erm_position(ErmReader *reader, const char *at);
/* Reads "(NAME) = VALUE;". Returns where to go on. */
const char *erm_read_constant(ErmReader *reader, const char *at);
/* Reports an unknown one, at its first use. */
bool erm_find_constant(ErmReader *reader, Slice name, Position position, int32_t *value);
bool erm_is_constant_name(Slice name);

/* locals.c */

typedef struct ErmLocalUse {
    char letter; /* 0 where the use stands for a plain number */
    bool through_pointer, absent;
    int32_t number; /* the index, or that of the y variable which holds it */
} ErmLocalUse;

static inline int32_t erm_first_index(const ErmLocal *local)
{
    return local->letter == 'z' ? 1 - local->start - local->count : local->start;
}

/* Their handler ends at `position`. */
void erm_forget_locals(ErmReader *reader, Position position);
/* Declares, frees or looks up what is in "(...)". Gives false after reporting a fault. */
bool erm_use_local(ErmReader *reader, Slice text, Position position, ErmLocalUse *use);
void erm_free_subscripts(ErmReader *reader);

/* index.c: each is called only where there is an index. */

void erm_index_header(ErmReader *reader, const char *start);
/* The reader has taken this, from a '!' or a '['. */
void erm_index_read(ErmReader *reader, const char *start, const char *end);
void erm_index_end(ErmReader *reader);

/* parser.c */

/* Reads the selectors and the condition at the cursor. Gives false after reporting a fault. */
bool erm_parse_head(ErmReader *reader, ErmStatement *statement);
void erm_parse_body(ErmReader *reader, ErmStatement *statement);

#endif

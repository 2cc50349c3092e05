/* The syntax tree of QSP code, with what analysis adds to it.
 *
 * The engine parses a statement only on reaching it, so a fault is a node like any other: it fails when
 * it is evaluated, after whatever comes before it. */
#ifndef MODVM_FRONTEND_QSP_SYNTAX_H
#define MODVM_FRONTEND_QSP_SYNTAX_H

#include "frontend/qsp/game.h"
#include "frontend/qsp/words.h"

typedef struct QspBlock QspBlock;
typedef struct QspCatalogue QspCatalogue;
typedef struct QspListing QspListing;
typedef struct QspLocal QspLocal;
typedef struct QspRoutine QspRoutine;
typedef struct QspStatement QspStatement;

/* A variable's name, without its prefix. */
typedef struct QspName {
    Units text;
    uint8_t bit;       /* its place in a set of names, which others may share */
    QspLocal *binding; /* during analysis */
    uint8_t written;   /* a bit for each type that it is assigned as */
    IrOperand table, text_table;
} QspName;

/* A variable that may live in a register: one LOCAL, one item of ARGS under one prefix, or RESULT. */
struct QspLocal {
    QspName *name;
    QspType type;
    bool in_table;
    bool shared;     /* code that is called in its scope may reach it */
    bool unsharable; /* its register could not be kept in step with its table */
    bool special;    /* ARGS or RESULT */
    int32_t item;    /* of ARGS */
    uint32_t since;  /* its place among the routine's sightings */
    QspBlock *block;
    QspLocal *outer;
    IrOperand operand;
    IrOperand exposure; /* if it is shared: see expose.c */
};

typedef enum QspExpressionKind {
    QSP_LITERAL_NUMBER,
    QSP_LITERAL_TEXT,
    QSP_SLOT,      /* literal `number` of a template */
    QSP_FORMAT,    /* the operands, joined; `text` is the string as written */
    QSP_VARIABLE,  /* its index, if it has one, is the operand */
    QSP_OPERATION, /* `word`, which may be a statement's */
    QSP_FAULT      /* `text` is the message */
} QspExpressionKind;

typedef struct QspExpression QspExpression;
struct QspExpression {
    uint8_t kind;  /* QspExpressionKind */
    uint8_t word;  /* QspWord */
    uint8_t type;  /* QspType; of an operation, see qsp_type() */
    bool typed;    /* the type and the next two are known */
    bool wordy;    /* text that cannot be read as a number */
    bool scalar;   /* never a tuple */
    bool calls;    /* evaluating it may run other code */
    bool at_end;   /* name[] */
    bool declares; /* a target of LOCAL that makes a new variable */
    uint16_t height;
    int32_t number;
    uint32_t count;
    Position position;
    QspExpression **operands;
    Units text;
    const uint16_t *start; /* of a variable's or a function's name */
    QspName *name;         /* a variable's, or the one that an operand of type v spells out */
    QspLocal *local;       /* what that name means here, if it is not simply a table */
    QspRoutine *callee;    /* where it is known */
    IrOperand early;       /* its value, read ahead: a slot's, or in 5.7 before its expression's calls ran */
};

typedef struct QspLabel {
    Units text;
    uint32_t name; /* an index in QspLabels.names */
    uint32_t order;
    QspBlock *block;
    IrOperand operand;
    const void *operand_owner;
} QspLabel;

/* The labels of one text, those in its actions included, in source order. */
typedef struct QspLabels {
    VECTOR(QspLabel *) all;
    Map names; /* to Indexes in `all` */
} QspLabels;

typedef enum QspStatementKind {
    QSP_DO,   /* `value` for its effect */
    QSP_SHOW, /* a bare expression */
    QSP_ASSIGN,
    QSP_DECLARE,
    QSP_BRANCH, /* a clause of IF: `value` (none for ELSE), `line` or else `body`, then `otherwise` */
    QSP_REPEAT, /* `line` starts the loop and holds the other two blocks; `value` is its test */
    QSP_MARK,
    QSP_JUMP
} QspStatementKind;

struct QspStatement {
    QspStatementKind kind;
    QspWord word; /* the operator of a compound assignment */
    Position position;
    uint32_t order; /* in its text */
    uint32_t target_count;
    const uint16_t *start; /* of its text, or of its label's name */
    QspExpression *value;
    QspExpression **targets;
    QspBlock *block; /* the one that holds it */
    QspBlock *line, *body, *step;
    QspLabel *label; /* its own, or where a JUMP is known to lead */
    QspStatement *next, *otherwise;
};

/* A scope for LOCAL, and a stretch in which JUMP searches. */
struct QspBlock {
    QspBlock *parent;
    QspStatement *first, *last;
    const uint16_t *end;                  /* of its text */
    uint32_t first_label, end_label;      /* in QspLabels.all, nested ones included */
    uint32_t first_crossed, last_crossed; /* the statements that jumps to its labels pass over */
    bool unsearched;                      /* a JUMP inside it starts its search further out */
};

/* Something that a routine does in the course of its text and that bears on where its locals can live. */
typedef struct QspSighting {
    QspRoutine *callee; /* a call; or */
    QspLocal *ended;    /* a local's scope ends; with neither, a call of unknown code */
} QspSighting;

/* What some code may do to those that call it. */
typedef struct QspReach {
    uint64_t names[4]; /* the variables that it may use, by QspName.bit */
    bool clears;       /* KILLALL, or KILLVAR alone */
    bool leaves;       /* GOTO, or an event */
} QspReach;

typedef enum QspRoutineKind {
    QSP_LOCATION,
    QSP_ACTION,
    QSP_FRAGMENT /* the text of a DYNAMIC or a link */
} QspRoutineKind;

/* What follows an action's colon in CURACTS. */
typedef struct QspActionSource {
    Units before, text, after;
    QspRoutine *within; /* the outermost action whose `text` holds this one's, if there is one */
    IrOperand constant;
} QspActionSource;

struct QspRoutine {
    QspRoutineKind kind;
    Slice name;
    Position position;
    const QspLocation *location;
    QspListing *listing;
    bool is_elsewhere;   /* it is a listing's summary, which outlasts the unit and has no tree */
    QspCode code;        /* unless it was parsed as part of another routine */
    uint32_t depth;      /* of nesting, where it stands */
    uint32_t generation; /* how many texts for DYNAMIC it lies in */
    QspBlock *body;
    QspLabels *labels;
    QspExpression *description;
    QspActionSource source;
    Slice foreign;
    VECTOR(QspStatement *) jumps;
    bool tangled; /* a JUMP is computed, or enters a block */

    bool summarised, analysed, knows_reach;
    QspReach own_reach, reach; /* of its text, and with its callees' */
    VECTOR(QspRoutine *) callees;
    bool is_called; /* by a literal name, anywhere in the game */
    VECTOR(QspSighting) sightings;
    bool direct; /* a call can pass ARGS and RESULT in registers */
    bool counts_arguments, writes_arguments, may_omit_result;
    VECTOR(QspLocal *) arguments;
    QspLocal *result;

    IrOperand general_function, direct_function;
};

typedef enum QspUnitKind {
    QSP_UNIT_GAME,
    QSP_UNIT_LIBRARY, /* the game's own locations may take the place of its */
    QSP_UNIT_FRAGMENT
} QspUnitKind;

typedef struct QspPendingFunction {
    QspRoutine *routine;
    bool direct;
} QspPendingFunction;

typedef struct QspCopy {
    Units copy, original;
} QspCopy;

/* One location or fragment, with the actions and texts for DYNAMIC in it. */
typedef struct QspUnit {
    Compilation *compilation;
    Heap *heap;
    QspUnitKind kind;
    bool legacy;      /* 5.7 */
    bool wide_blanks; /* no-break and wide spaces count as blanks, as under a module that 0.1.0 built */
    bool too_deep;
    Map names;               /* to QspName * */
    QspCatalogue *catalogue; /* NULL for a fragment */
    QspName *arguments, *result;
    VECTOR(QspRoutine *) routines;
    VECTOR(QspStatement *) statements;
    VECTOR(QspPendingFunction) pending;
    IrOperand raise_function;
    /* In a template, each literal outside strings spells its own index: 0, '1', 2. */
    bool is_template;
    VECTOR(QspExpression *) slots;
    /* For the index: each text that the parser made of another. */
    bool keeps_copies;
    VECTOR(QspCopy) copies;
} QspUnit;

/* parse_block.c */
void qsp_unit_begin(QspUnit *unit, Compilation *compilation, QspUnitKind kind, bool legacy);
QspName *qsp_name(QspUnit *unit, Units text);
QspRoutine *qsp_add_routine(QspUnit *unit, QspRoutineKind kind, Slice name, QspCode code);
/* Parses every routine that has been added, and those that turn up in them. */
void qsp_parse(QspUnit *unit);

/* labels.c */
QspLabel *qsp_add_label(Heap *heap, QspLabels *labels, Units name);
/* The first of that name in the block or in those inside it, or NULL. The name is in upper case. */
QspLabel *qsp_find_label(const QspLabels *labels, Units name, const QspBlock *block);
void qsp_resolve_jumps(QspUnit *unit, QspRoutine *routine);

/* analyse.c: from the routine's own text, finds its callees and the signature of its direct function. */
void qsp_summarise(QspUnit *unit, QspRoutine *routine);

/* catalogue.c: gives the location's summary, even from inside it. */
QspRoutine *qsp_find_location(QspUnit *unit, Units name);
void qsp_summarise_elsewhere(QspUnit *unit, QspRoutine *summary);

/* reach.c: these look at a bounded part of the game, whose choice does not depend on what was seen before. */
extern const QspReach qsp_any_reach;
/* Whether a caller may read the routine's text. */
bool qsp_is_short(const QspRoutine *routine);
/* That of the callee and all that it calls. NULL stands for unknown code. */
const QspReach *qsp_reach(QspUnit *unit, QspRoutine *callee);
/* Summarises the routine and its short callees, and places its locals. */
void qsp_analyse_routine(QspUnit *unit, QspRoutine *routine);

static inline bool qsp_reaches(const QspReach *reach, const QspName *name)
{
    return reach->names[name->bit / 64] >> name->bit % 64 & 1;
}

/* types.c: after analysis. */
QspType qsp_type(const QspUnit *unit, QspExpression *expression);
/* Whether the expression is its operands joined as text. */
bool qsp_is_join(const QspUnit *unit, QspExpression *expression);

/* spans.c: the token that starts there, and the name as the statement there spells it out. */
Span qsp_token_span(const QspUnit *unit, Position position);
Span qsp_name_span(const QspUnit *unit, Position position, Units name);

/* lint.c */
typedef void (*QspVisitor)(void *context, QspExpression *expression);
/* Visits every expression, each after its operands. */
void qsp_visit_expressions(const QspUnit *unit, QspVisitor visit, void *context);

static inline bool qsp_is_operation(const QspExpression *expression, QspWord word)
{
    return expression->kind == QSP_OPERATION && expression->word == word;
}

/* GOSUB, FUNC, DYNAMIC or DYNEVAL. */
static inline bool qsp_is_call(QspWord word)
{
    return word == QSP_WORD_GOSUB || word == QSP_WORD_FUNC || word == QSP_WORD_DYNAMIC ||
           word == QSP_WORD_DYNEVAL;
}

static inline bool qsp_runs_text(QspWord word)
{
    return word == QSP_WORD_DYNAMIC || word == QSP_WORD_DYNEVAL;
}

#endif

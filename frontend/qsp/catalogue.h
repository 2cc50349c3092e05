/* A game's locations, which are parsed, checked and lowered one at a time. Each is a part of the module (see
 * ir/code/parts.h), so a game starts without reading more of its code than a quick survey does. */
#ifndef MODVM_FRONTEND_QSP_CATALOGUE_H
#define MODVM_FRONTEND_QSP_CATALOGUE_H

#include "frontend/qsp/syntax.h"

/* The first functions of a location's part. */
enum {
    QSP_GENERAL_FUNCTION,
    QSP_DIRECT_FUNCTION,
    QSP_DESCRIPTION_FUNCTION,
    QSP_QUICK_FUNCTION,
    QSP_FIXED_FUNCTIONS
};

struct QspListing {
    QspLocation location;
    Slice foreign;
    /* From the survey. */
    uint32_t length; /* of its text, less comments and indents */
    uint32_t function_count;
    bool is_called; /* by a literal name; true until the survey says otherwise */

    uint32_t first_function;
    QspRoutine *summary; /* what other locations see of it: a routine with no tree */
};

struct QspCatalogue {
    Heap *heap;
    IrModule *module; /* that has the sources */
    QspUnitKind kind;
    bool legacy;
    VECTOR(QspListing) listings;
    Map names; /* folded, and in step with the listings */
    uint32_t suggestion_count;
};

/* A search for a near name goes through all the names, so only a game's first few faults get one. */
static inline bool qsp_may_suggest(QspCatalogue *catalogue)
{
    return catalogue && catalogue->suggestion_count++ < 50;
}

/* catalogue.c */
/* Gives the listing of that name, which is an earlier one unless `added` is set. */
QspListing *qsp_list_location(QspCatalogue *catalogue, const QspLocation *location, bool *added);
QspListing *qsp_find_listing(const QspCatalogue *catalogue, Heap *scratch, Units name);
void qsp_parse_and_summarise(QspUnit *unit);
/* Begins a unit, and parses and summarises the location in it. */
QspRoutine *qsp_read_location(QspUnit *unit, Compilation *compilation, QspCatalogue *catalogue,
                              QspListing *listing);
/* Gives the listing its summary, from a routine that qsp_read_location() has just given. */
void qsp_keep_summary(QspUnit *unit, const QspRoutine *routine);

/* survey.c: declares the game's variables, fills in the listings and feeds the digest. Gives whether the game
 * has a LOCAL or a LOOP. */
bool qsp_survey(Compilation *compilation, QspCatalogue *catalogue);

/* supply.c */
/* Gives the module the material from which qsp_supply() lowers each location. */
void qsp_defer_lowering(Compilation *compilation, const QspCatalogue *catalogue);
Slice qsp_supply(IrSupplier *supplier, Heap *scratch, uint32_t part);

/* lint.c: reports every fault of every location. */
void qsp_check_game(Compilation *compilation, QspCatalogue *catalogue, const QspGame *game,
                    bool has_companions);

/* audit.c: lists where a game for 5.7 has changed its meaning. Start with {compilation}. */
typedef struct QspAudit {
    Compilation *compilation;
    QspUnit *unit;
    uint32_t count;
    bool is_ported; /* it uses something that 5.7 cannot run */
    Position last_position;
    const char *last_change;
    Map names; /* of variables, to what audit.c knows of each */
} QspAudit;

void qsp_audit_location(QspAudit *audit, QspUnit *unit);
void qsp_end_audit(QspAudit *audit, const QspGame *game);
/* In place of an audit. */
void qsp_warn_of_old_game(Compilation *compilation, const QspGame *game);

#endif

/* Finds literal names of locations that do not exist. */
#include "frontend/qsp/syntax.h"

typedef struct LocationCheck {
    QspUnit *unit;
    bool loads_modules;
    Map tested; /* the names that LOC asks about */
    VECTOR(const QspExpression *) missing;
} LocationCheck;

static void visit_expression(QspExpression *expression, QspVisitor visit, void *context)
{
    for (uint32_t i = 0; i < expression->count; i++)
        visit_expression(expression->operands[i], visit, context);
    visit(context, expression);
}

void qsp_visit_expressions(const QspUnit *unit, QspVisitor visit, void *context)
{
    VECTOR_EACH (QspStatement *, each, &unit->statements) {
        const QspStatement *statement = *each;
        if (statement->value)
            visit_expression(statement->value, visit, context);
        for (uint32_t i = 0; i < statement->target_count; i++)
            visit_expression(statement->targets[i], visit, context);
    }
}

static Slice location_key(Heap *heap, const QspExpression *operation)
{
    return qsp_key(qsp_fold(heap, qsp_trim(operation->operands[0]->text)));
}

static void note_use(void *context, QspExpression *operation)
{
    LocationCheck *check = context;
    Heap *heap = check->unit->heap;
    if (operation->kind != QSP_OPERATION || !operation->count)
        return;
    QspWord word = operation->word;
    check->loads_modules |= word == QSP_WORD_INCLIB || word == QSP_WORD_ADDQST;
    if (operation->operands[0]->kind != QSP_LITERAL_TEXT || operation->callee)
        return;
    if (word == QSP_WORD_LOC)
        map_add(heap, &check->tested, location_key(heap, operation), NULL);
    bool needs_location = word == QSP_WORD_GOSUB || word == QSP_WORD_FUNC || word == QSP_WORD_GOTO ||
                          word == QSP_WORD_XGOTO || word == QSP_WORD_DESC;
    if (needs_location && !qsp_find_location(check->unit, operation->operands[0]->text))
        VECTOR_PUSH(heap, &check->missing, operation);
}

static void report(const LocationCheck *check, const QspExpression *operation, bool certain)
{
    QspUnit *unit = check->unit;
    bool suggest = qsp_may_suggest(unit);
    Suggestion suggestion = {.typed = qsp_to_utf8(unit->heap, operation->operands[0]->text)};
    for (uint32_t i = 0; suggest && i < unit->locations.entries.count; i++)
        suggestion_offer(&suggestion, ((const QspRoutine *)unit->locations.entries.items[i].pointer)->name);
    diagnose_span(&unit->compilation->diagnostics, certain ? SEVERITY_TRAP : SEVERITY_WARNING,
                  "qsp-unknown-location",
                  qsp_name_span(unit, operation->position, operation->operands[0]->text),
                  "there is no location '%.*s'%s%s", SLICE_FORMAT(suggestion.typed),
                  certain ? "" : " in this module", suggestion_text(unit->heap, &suggestion));
}

void qsp_check_locations(QspUnit *unit, bool has_companions)
{
    LocationCheck check = {.unit = unit};
    qsp_visit_expressions(unit, note_use, &check);
    if (check.loads_modules)
        return;

    Map mentioned = {0};
    VECTOR_EACH (const QspExpression *, operation, &check.missing) {
        bool added;
        Slice key = location_key(unit->heap, *operation);
        map_add(unit->heap, &mentioned, key, &added);
        /* A name that another module may hold is mentioned once. */
        if (!map_find(&check.tested, key) && (added || !has_companions))
            report(&check, *operation, !has_companions);
    }
}

/* Reads every location for its faults, and finds literal names of locations that do not exist. */
#include "frontend/qsp/catalogue.h"

typedef struct Missing {
    Span span;
    Slice name, key;
} Missing;

typedef struct LocationCheck {
    Compilation *compilation;
    QspCatalogue *catalogue;
    QspUnit *unit;
    bool loads_modules;
    Map tested; /* the names that LOC asks about */
    VECTOR(Missing) missing;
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

static Slice location_key(Heap *heap, Units name)
{
    return qsp_key(qsp_fold(heap, qsp_trim(name)));
}

static void note_use(void *context, QspExpression *operation)
{
    LocationCheck *check = context;
    Heap *heap = check->compilation->heap;
    if (operation->kind != QSP_OPERATION || !operation->count)
        return;
    QspWord word = operation->word;
    check->loads_modules |= word == QSP_WORD_INCLIB || word == QSP_WORD_ADDQST;
    if (operation->operands[0]->kind != QSP_LITERAL_TEXT || operation->callee)
        return;
    Units name = operation->operands[0]->text;
    if (word == QSP_WORD_LOC)
        map_add(heap, &check->tested, location_key(check->unit->heap, name), NULL);
    bool needs_location = word == QSP_WORD_GOSUB || word == QSP_WORD_FUNC || word == QSP_WORD_GOTO ||
                          word == QSP_WORD_XGOTO || word == QSP_WORD_DESC;
    if (needs_location && !qsp_find_listing(check->catalogue, check->unit->heap, name))
        VECTOR_PUSH(heap, &check->missing,
                    (Missing){qsp_name_span(check->unit, operation->position, name), qsp_to_utf8(heap, name),
                              location_key(heap, name)});
}

static void report(const LocationCheck *check, const Missing *missing, bool certain)
{
    Heap *scratch = heap_create_child(check->compilation->heap);
    Suggestion suggestion = {.typed = missing->name};
    if (qsp_may_suggest(check->catalogue))
        VECTOR_EACH (const QspListing, listing, &check->catalogue->listings)
            suggestion_offer(&suggestion, qsp_to_utf8(scratch, listing->location.name));
    diagnose_span(&check->compilation->diagnostics, certain ? SEVERITY_TRAP : SEVERITY_WARNING,
                  "qsp-unknown-location", missing->span, "there is no location '%.*s'%s%s",
                  SLICE_FORMAT(missing->name), certain ? "" : " in this module",
                  suggestion_text(scratch, &suggestion));
    heap_destroy(scratch);
}

static void report_missing(const LocationCheck *check, bool has_companions)
{
    Map mentioned = {0};
    VECTOR_EACH (const Missing, missing, &check->missing) {
        bool added;
        map_add(check->compilation->heap, &mentioned, missing->key, &added);
        /* A name that another module may hold is mentioned once. */
        if (!map_find(&check->tested, missing->key) && (added || !has_companions))
            report(check, missing, !has_companions);
    }
}

/* Each location's tree goes before the next is made. */
void qsp_check_game(Compilation *compilation, QspCatalogue *catalogue, const QspGame *game,
                    bool has_companions)
{
    QspUnit unit = {0};
    LocationCheck check = {.compilation = compilation, .catalogue = catalogue, .unit = &unit};
    bool is_audited = game->old_tool && !catalogue->legacy;
    QspAudit audit = {.compilation = compilation};
    for (uint32_t i = 0; i < game->locations.count && !unit.too_deep; i++) {
        QspListing listing = {.location = game->locations.items[i]};
        Compilation own = *compilation;
        own.heap = heap_create_child(compilation->heap);
        qsp_read_location(&unit, &own, catalogue, &listing);
        compilation->diagnostics = own.diagnostics;
        qsp_visit_expressions(&unit, note_use, &check);
        if (is_audited && !unit.too_deep)
            qsp_audit_location(&audit, &unit);
        heap_destroy(own.heap);
    }
    if (!unit.too_deep && !check.loads_modules)
        report_missing(&check, has_companions);
    if (!unit.too_deep && is_audited)
        qsp_end_audit(&audit, game);
}

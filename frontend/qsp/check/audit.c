/* Lists the places where a game that was written for 5.7 means something else in 5.9. */
#include "frontend/qsp/catalogue.h"

typedef struct Variable {
    Position first_use;
    uint8_t written; /* as in QspName */
} Variable;

static void report(QspAudit *audit, Position position, const char *change)
{
    if (position == audit->last_position && change == audit->last_change)
        return;
    audit->last_position = position;
    audit->last_change = change;
    audit->count++;
    if (audit->compilation->check_only)
        diagnose(&audit->compilation->diagnostics, SEVERITY_WARNING, "qsp-changed-meaning", position,
                 "%s; --engine qsp5.7 keeps the old meaning", change);
}

static bool is_logic(const QspExpression *expression)
{
    return qsp_is_operation(expression, QSP_WORD_AND) || qsp_is_operation(expression, QSP_WORD_OR) ||
           qsp_is_operation(expression, QSP_WORD_NO);
}

static bool is_truth(const QspExpression *expression)
{
    return expression->kind == QSP_OPERATION &&
           (qsp_words[expression->word].result == 'b' || expression->word == QSP_WORD_OBJ);
}

static bool is_empty_literal(const QspExpression *expression)
{
    return (expression->kind == QSP_LITERAL_NUMBER && !expression->number) ||
           (expression->kind == QSP_LITERAL_TEXT && !expression->text.length);
}

static void check_condition(QspAudit *audit, QspExpression *condition)
{
    if (qsp_type(audit->unit, condition) == QSP_TEXT)
        report(audit, condition->position,
               "a text as a condition was read as a number, and is now true unless empty");
}

static void check_value(QspAudit *audit, const QspExpression *value)
{
    if (is_truth(value))
        report(audit, value->position,
               value->word == QSP_WORD_OBJ ? "OBJ gave -1 or 0, and now gives a count"
                                           : "a truth value is used as a number: true was -1, and is now 1");
}

static void check_operands(QspAudit *audit, QspExpression *operation)
{
    bool against_zero =
        (operation->word == QSP_WORD_EQUAL || operation->word == QSP_WORD_NOT_EQUAL) &&
        (is_empty_literal(operation->operands[0]) || is_empty_literal(operation->operands[1]));
    for (uint32_t i = 0; i < operation->count; i++) {
        if (qsp_parameter(operation->word, i, operation->count, false) == 'b')
            check_condition(audit, operation->operands[i]);
        else if (!against_zero)
            check_value(audit, operation->operands[i]);
    }
}

static const char *change_in_logic(const QspExpression *logic)
{
    uint32_t numbers = 0;
    for (uint32_t i = 0; i < logic->count; i++)
        numbers += !is_truth(logic->operands[i]);
    if (logic->word == QSP_WORD_NO && numbers)
        return "NO inverted a number's bits, so that NO 1 was true, and now it is logical";
    if (logic->word == QSP_WORD_AND && numbers == 2)
        return "AND of two numbers was bitwise, so that 1 AND 2 was false, and now it is logical";
    if (logic->count == 2 && logic->operands[1]->calls)
        return "AND and OR ran both sides, and now skip the second when the first decides";
    return NULL;
}

static const char *change_in_comparison(const QspExpression *comparison)
{
    const QspExpression *left = comparison->operands[0];
    const QspExpression *right = comparison->operands[1];
    if (qsp_is_operation(left, QSP_WORD_CONCATENATE) || qsp_is_operation(right, QSP_WORD_CONCATENATE))
        return "& bound more loosely than a comparison, and now binds more tightly";
    if (qsp_is_operation(left, QSP_WORD_OBJ) || qsp_is_operation(left, QSP_WORD_LOC))
        return "OBJ and LOC took a whole comparison as their operand, and now take its left side";
    return NULL;
}

static bool is_search_from(const QspExpression *operation)
{
    QspWord word = operation->word;
    return (word == QSP_WORD_INSTR || word == QSP_WORD_ARRPOS || word == QSP_WORD_ARRCOMP) &&
           operation->count == 3;
}

static bool has_new_order(const QspExpression *search)
{
    return search->operands[0]->type == QSP_TEXT && search->operands[2]->type == QSP_NUMBER;
}

static const char *change_in_operation(const QspExpression *operation)
{
    QspWord word = operation->word;
    if (is_logic(operation))
        return change_in_logic(operation);
    if (qsp_is_comparison(word))
        return change_in_comparison(operation);
    if (is_search_from(operation) && !has_new_order(operation))
        return "INSTR, ARRPOS and ARRCOMP took the start first, and now take it last";
    if (word == QSP_WORD_ARRPOS && is_empty_literal(operation->operands[1]))
        return "ARRPOS found 0 or '' just past an array's end, and now gives -1";
    if (word == QSP_WORD_RAND && operation->count == 1)
        return "RAND(n) started from 0, and now starts from 1";
    if (word == QSP_WORD_IIF && (operation->operands[1]->calls || operation->operands[2]->calls))
        return "IIF ran both alternatives, and now runs one";
    if ((word == QSP_WORD_GOSUB || word == QSP_WORD_DYNAMIC) && operation->callee &&
        operation->callee->result)
        return "GOSUB and DYNAMIC shared the caller's RESULT, and now have their own";
    return NULL;
}

static void check_variable(QspAudit *audit, const QspExpression *variable)
{
    Heap *heap = audit->compilation->heap;
    const QspName *name = variable->name;
    if (qsp_equal(name->text, QSP_UNITS("DISABLESUBEX")))
        report(audit, variable->position, "DISABLESUBEX switched <<>> off, and now does nothing");
    if (name == audit->unit->result || name == audit->unit->arguments)
        return;
    MapEntry *entry = map_add(heap, &audit->names, qsp_key(name->text), NULL);
    if (!entry->pointer)
        entry->pointer = heap_copy(heap, &(Variable){.first_use = variable->position}, sizeof(Variable));
    ((Variable *)entry->pointer)->written |= name->written;
}

static void report_pairs(QspAudit *audit)
{
    Heap *heap = audit->compilation->heap;
    VECTOR_EACH (const MapEntry, entry, &audit->names.entries) {
        const Variable *variable = entry->pointer;
        if (!(variable->written & 1 << QSP_NUMBER) || !(variable->written & 1 << QSP_TEXT))
            continue;
        const char *spelling =
            qsp_excerpt(heap, (Units){(const void *)entry->key.bytes, entry->key.length / sizeof(uint16_t)});
        report(audit, variable->first_use,
               slice_format(heap, "%s and $%s held a value each, and now setting one clears the other",
                            spelling, spelling)
                   .bytes);
    }
}

static void check_expression(void *context, QspExpression *expression)
{
    QspAudit *audit = context;
    if (expression->kind == QSP_VARIABLE)
        check_variable(audit, expression);
    if (expression->kind != QSP_OPERATION) {
        for (uint32_t i = 0; i < expression->count; i++)
            check_value(audit, expression->operands[i]);
        return;
    }
    qsp_type(audit->unit, expression);
    audit->is_ported |= is_search_from(expression) && has_new_order(expression);
    const char *change = change_in_operation(expression);
    if (change)
        report(audit, expression->position, change);
    check_operands(audit, expression);
}

static void check_statement(QspAudit *audit, const QspStatement *statement)
{
    QspExpression *value = statement->value;
    audit->is_ported |= statement->kind == QSP_DECLARE || statement->kind == QSP_REPEAT;
    if (!value)
        return;
    if (statement->kind == QSP_BRANCH)
        check_condition(audit, value);
    else if (statement->kind != QSP_DO)
        check_value(audit, value);
    if (statement->kind == QSP_SHOW && value->kind == QSP_OPERATION && qsp_is_call(value->word) &&
        (!value->callee || value->callee->may_omit_result))
        report(audit, value->position,
               "a bare call with no RESULT printed a blank line, and now prints nothing");
}

void qsp_audit_location(QspAudit *audit, QspUnit *unit)
{
    audit->unit = unit;
    VECTOR_EACH (QspRoutine *const, routine, &unit->routines)
        VECTOR_EACH (QspRoutine *const, callee, &(*routine)->callees)
            qsp_summarise(unit, *callee);
    qsp_visit_expressions(unit, check_expression, audit);
    VECTOR_EACH (QspStatement *, statement, &unit->statements)
        check_statement(audit, *statement);
}

static void warn(Compilation *compilation, const QspGame *game, const char *change)
{
    diagnose(
        &compilation->diagnostics, SEVERITY_WARNING, "qsp-old-game",
        compilation_file_position(compilation, compilation->program->name),
        "this game was saved by a tool of QSP 5.7 (%s), and %s, which `modvm check` lists; give --engine "
        "qsp5.7 to run it as it was written",
        game->old_tool, change);
}

void qsp_end_audit(QspAudit *audit, const QspGame *game)
{
    report_pairs(audit);
    /* The old editors are still used on new games, and those need no advice when they start. */
    if (audit->count && !audit->is_ported)
        warn(audit->compilation, game,
             slice_format(audit->compilation->heap, "means something else in 5.9 in %u place%s", audit->count,
                          audit->count == 1 ? "" : "s")
                 .bytes);
}

void qsp_warn_of_old_game(Compilation *compilation, const QspGame *game)
{
    warn(compilation, game, "may mean something else in 5.9 in some places");
}

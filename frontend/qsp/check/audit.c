/* Lists the places where a game that was written for 5.7 means something else in 5.9. */
#include "frontend/qsp/syntax.h"

typedef struct Audit {
    QspUnit *unit;
    uint32_t count;
    bool is_ported; /* it uses something that 5.7 cannot run */
    Position last_position;
    const char *last_change;
    bool *told_of_name; /* in step with the unit's names */
} Audit;

static void report(Audit *audit, Position position, const char *change)
{
    if (position == audit->last_position && change == audit->last_change)
        return;
    audit->last_position = position;
    audit->last_change = change;
    audit->count++;
    if (audit->unit->compilation->check_only)
        diagnose(&audit->unit->compilation->diagnostics, SEVERITY_WARNING, "qsp-changed-meaning", position,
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

static void check_condition(Audit *audit, QspExpression *condition)
{
    if (qsp_type(audit->unit, condition) == QSP_TEXT)
        report(audit, condition->position,
               "a text as a condition was read as a number, and is now true unless empty");
}

static void check_value(Audit *audit, const QspExpression *value)
{
    if (is_truth(value))
        report(audit, value->position,
               value->word == QSP_WORD_OBJ ? "OBJ gave -1 or 0, and now gives a count"
                                           : "a truth value is used as a number: true was -1, and is now 1");
}

static void check_operands(Audit *audit, QspExpression *operation)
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

static void check_variable(Audit *audit, const QspExpression *variable)
{
    QspUnit *unit = audit->unit;
    const QspName *name = variable->name;
    bool *told = &audit->told_of_name[map_index(&unit->names, map_find(&unit->names, qsp_key(name->text)))];
    if (qsp_equal(name->text, QSP_UNITS("DISABLESUBEX")))
        report(audit, variable->position, "DISABLESUBEX switched <<>> off, and now does nothing");
    if (!*told && (name->written & 1 << QSP_NUMBER) && (name->written & 1 << QSP_TEXT) &&
        name != unit->result && name != unit->arguments) {
        const char *spelling = qsp_excerpt(unit->heap, name->text);
        report(audit, variable->position,
               slice_format(unit->heap, "%s and $%s held a value each, and now setting one clears the other",
                            spelling, spelling)
                   .bytes);
        *told = true;
    }
}

static void check_expression(void *context, QspExpression *expression)
{
    Audit *audit = context;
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

static void check_statement(Audit *audit, const QspStatement *statement)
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

void qsp_audit_old_game(QspUnit *unit, const QspGame *game, Position position)
{

    Audit audit = {.unit = unit, .told_of_name = HEAP_ARRAY(unit->heap, bool, unit->names.entries.count)};
    qsp_visit_expressions(unit, check_expression, &audit);
    VECTOR_EACH (QspStatement *, statement, &unit->statements)
        check_statement(&audit, *statement);
    /* The old editors are still used on new games, and those need no advice when they start. */
    if (!audit.count || audit.is_ported)
        return;
    diagnose(&unit->compilation->diagnostics, SEVERITY_WARNING, "qsp-old-game", position,
             "this game was saved by a tool of QSP 5.7 (%s), and means something else in 5.9 in %u "
             "place%s, which `modvm check` lists; give --engine qsp5.7 to run it as it was written",
             game->old_tool, audit.count, audit.count == 1 ? "" : "s");
}

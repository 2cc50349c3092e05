/* Static types. A prefix fixes the type of every read, so most expressions have one. */
#include "frontend/qsp/syntax.h"

static bool is_wordy(Units text)
{
    for (size_t i = 0; i < text.length; i++) {
        uint16_t unit = text.units[i];
        if (!ascii_is_digit(unit) && !qsp_is_blank(unit) && unit != '+' && unit != '-')
            return true;
    }
    return false;
}

/* The type that the operands from `first` on all have. */
static QspType shared_type(QspExpression *expression, uint32_t first)
{
    QspType type = expression->operands[first]->type;
    expression->scalar = true;
    for (uint32_t i = first; i < expression->count; i++) {
        expression->scalar &= expression->operands[i]->scalar;
        if (expression->operands[i]->type != type)
            type = QSP_ANY;
    }
    return type;
}

/* An array function gives what the prefix of its array's name asks for. */
static QspType type_of_named(const QspUnit *unit, const QspExpression *name)
{
    if (name->kind != QSP_LITERAL_TEXT)
        return QSP_ANY;
    Units text = qsp_trim(name->text);
    return qsp_take_prefix(&text, unit->legacy);
}

static QspType type_of_call(QspExpression *call)
{
    const QspRoutine *callee = call->callee;
    if (!callee || !callee->direct || !callee->result)
        return QSP_ANY;
    /* After a clearing RESULT is the global one, which may hold anything. */
    call->scalar = callee->result->type != QSP_TUPLE &&
                   !(callee->may_omit_result && (callee->callees.count || callee->own_reach.clears));
    return callee->may_omit_result ? QSP_ANY : callee->result->type;
}

static QspType type_of_operator(QspExpression *expression)
{
    const QspExpression *left = expression->operands[0];
    const QspExpression *right = expression->operands[expression->count - 1];
    QspType both = shared_type(expression, 0);
    if (!expression->scalar)
        return left->type == QSP_TUPLE || right->type == QSP_TUPLE ? QSP_TUPLE : QSP_ANY;
    if (expression->word != QSP_WORD_ADD && expression->word != QSP_WORD_CONCATENATE)
        return QSP_NUMBER;
    expression->wordy = left->wordy || right->wordy;
    return expression->wordy || expression->word == QSP_WORD_CONCATENATE ? QSP_TEXT : both;
}

static QspType type_of_operation(const QspUnit *unit, QspExpression *operation)
{
    switch (operation->word) {
    case QSP_WORD_IIF:
        operation->wordy = operation->operands[1]->wordy && operation->operands[2]->wordy;
        return shared_type(operation, 1);
    case QSP_WORD_MIN:
    case QSP_WORD_MAX:
        return operation->count == 1 ? type_of_named(unit, operation->operands[0])
                                     : shared_type(operation, 0);
    case QSP_WORD_ARRITEM:
        return type_of_named(unit, operation->operands[0]);
    case QSP_WORD_FUNC:
    case QSP_WORD_DYNEVAL:
        return type_of_call(operation);
    case QSP_WORD_ADD:
    case QSP_WORD_SUBTRACT:
    case QSP_WORD_MULTIPLY:
    case QSP_WORD_DIVIDE:
    case QSP_WORD_NEGATE:
    case QSP_WORD_CONCATENATE:
        return type_of_operator(operation);
    default:
        return qsp_type_of_letter(qsp_words[operation->word].result);
    }
}

QspType qsp_type(const QspUnit *unit, QspExpression *expression)
{
    if (expression->typed)
        return expression->type;
    expression->typed = true;
    for (uint32_t i = 0; i < expression->count; i++)
        qsp_type(unit, expression->operands[i]);
    if (expression->kind == QSP_OPERATION) {
        expression->type = (uint8_t)type_of_operation(unit, expression);
    } else if (expression->kind == QSP_LITERAL_TEXT || expression->kind == QSP_FORMAT) {
        expression->type = QSP_TEXT;
        expression->wordy = !expression->count && is_wordy(expression->text);
        for (uint32_t i = 0; i < expression->count; i++)
            expression->wordy |= expression->operands[i]->wordy;
    }
    expression->scalar |= unit->legacy || expression->type == QSP_NUMBER || expression->type == QSP_TEXT;
    return expression->type;
}

bool qsp_is_join(const QspUnit *unit, QspExpression *expression)
{
    /* In 5.7, DISABLESUBEX decides at run time whether a string is formatted. */
    if (expression->kind == QSP_FORMAT)
        return !unit->legacy;
    return (qsp_is_operation(expression, QSP_WORD_ADD) ||
            qsp_is_operation(expression, QSP_WORD_CONCATENATE)) &&
           qsp_type(unit, expression) == QSP_TEXT;
}

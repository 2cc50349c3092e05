#include "frontend/qsp/lower/lower.h"

static void lower_test(QspLowering *lowering, QspExpression *expression, bool when, IrOperand target);
static void lower_parts(QspLowering *lowering, QspExpression *expression, QspOperands *parts);

static QspValue number(IrOperand operand)
{
    return (QspValue){QSP_NUMBER, operand};
}

static bool may_be_number(const QspExpression *expression)
{
    return expression->type == QSP_NUMBER || expression->type == QSP_ANY;
}

/* Arithmetic on a call's result, which is nearly always a number, needs no built-in when it is. */
static IrOperand lower_likely_number(QspLowering *lowering, QspExpression *operation)
{
    QspValue values[2] = {0};
    qsp_lower_operands(lowering, operation, 0, values);
    IrOperand other = qsp_new_label(lowering);
    QspValue numbers[2];
    for (int i = 0; i < 2; i++) {
        if (values[i].type == QSP_ANY)
            QSP_EMIT(lowering, IR_JUMP_OTHER_KIND, values[i].operand, ir_integer(QSP_NUMBER + 1), other);
        numbers[i] = number(qsp_filter(lowering, values[i], QSP_NUMBER));
    }
    QspValue result =
        qsp_copy(lowering, qsp_arithmetic(lowering, operation->word, numbers[0], numbers[1], QSP_NUMBER));
    qsp_begin_rarely(lowering, other);
    IrOperand any = qsp_arithmetic(lowering, operation->word, values[0], values[1], QSP_ANY).operand;
    IrOperand converted = qsp_builtin(lowering, "to_number", QSP_NUMBER, &any, 1);
    QSP_EMIT(lowering, IR_MOVE, result.operand, converted);
    qsp_end_rarely(lowering, qsp_new_label(lowering));
    return result.operand;
}

static IrOperand lower_as(QspLowering *lowering, QspExpression *expression, QspType type)
{
    if (type == QSP_NUMBER && qsp_type(lowering->unit, expression) == QSP_ANY &&
        (qsp_is_operation(expression, QSP_WORD_ADD) || qsp_is_operation(expression, QSP_WORD_SUBTRACT) ||
         qsp_is_operation(expression, QSP_WORD_MULTIPLY)) &&
        may_be_number(expression->operands[0]) && may_be_number(expression->operands[1]) &&
        (expression->operands[0]->type == QSP_ANY || expression->operands[1]->type == QSP_ANY))
        return lower_likely_number(lowering, expression);
    return qsp_convert(lowering, qsp_lower_value(lowering, expression), type);
}

/* 5.7 reads an expression's variables and formats its strings as it parses, before it calls anything. */
static void read_early(QspLowering *lowering, QspExpression *expression)
{
    if (expression->kind == QSP_VARIABLE || expression->kind == QSP_FORMAT) {
        expression->early = qsp_lower_value(lowering, expression).operand;
        return;
    }
    for (uint32_t i = 0; i < expression->count; i++)
        read_early(lowering, expression->operands[i]);
}

static void begin_whole(QspLowering *lowering, QspExpression *expression)
{
    qsp_type(lowering->unit, expression);
    if (lowering->unit->legacy && expression->calls && expression->kind == QSP_OPERATION)
        read_early(lowering, expression);
}

QspValue qsp_lower_whole(QspLowering *lowering, QspExpression *expression)
{
    begin_whole(lowering, expression);
    return qsp_lower_value(lowering, expression);
}

IrOperand qsp_lower_number(QspLowering *lowering, QspExpression *expression)
{
    begin_whole(lowering, expression);
    return lower_as(lowering, expression, QSP_NUMBER);
}

void qsp_lower_parts(QspLowering *lowering, QspExpression *expression, QspOperands *parts)
{
    begin_whole(lowering, expression);
    lower_parts(lowering, expression, parts);
}

void qsp_lower_test(QspLowering *lowering, QspExpression *expression, bool when, IrOperand target)
{
    begin_whole(lowering, expression);
    lower_test(lowering, expression, when, target);
}

static void lower_parts(QspLowering *lowering, QspExpression *expression, QspOperands *parts)
{
    if (qsp_is_join(lowering->unit, expression)) {
        for (uint32_t i = 0; i < expression->count; i++)
            lower_parts(lowering, expression->operands[i], parts);
        return;
    }
    if (qsp_is_operation(expression, QSP_WORD_STR)) {
        lower_parts(lowering, expression->operands[0], parts);
        return;
    }
    IrOperand part = qsp_as_part(lowering, qsp_lower_value(lowering, expression), expression->scalar);
    VECTOR_PUSH(lowering->unit->heap, parts, part);
}

static QspValue lower_join(QspLowering *lowering, QspExpression *expression)
{
    IrOperand text = qsp_new_register(lowering, QSP_TEXT);
    QspOperands operands = {0};
    VECTOR_PUSH(lowering->unit->heap, &operands, text);
    for (uint32_t i = 0; i < expression->count; i++)
        (expression->kind == QSP_FORMAT ? qsp_lower_parts : lower_parts)(lowering, expression->operands[i],
                                                                         &operands);
    qsp_emit_join(lowering, IR_JOIN, &operands, 1);
    return (QspValue){QSP_TEXT, text};
}

static QspValue lower_legacy_format(QspLowering *lowering, QspExpression *format)
{
    QspName *disabler = qsp_name(lowering->unit, QSP_UNITS("DISABLESUBEX"));
    IrOperand disabled = qsp_read_item(lowering, disabler, ir_integer(0), QSP_NUMBER);
    IrOperand as_written = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_JUMP_NOT_EQUAL, disabled, ir_integer(0), as_written);
    QspValue text = lower_join(lowering, format);
    qsp_begin_rarely(lowering, as_written);
    QSP_EMIT(lowering, IR_MOVE, text.operand, qsp_constant(lowering, format->text));
    qsp_end_rarely(lowering, qsp_new_label(lowering));
    return text;
}

static IrOperation comparison_for(QspWord word)
{
    static const IrOperation comparisons[] = {
        [QSP_WORD_EQUAL] = IR_EQUAL,     [QSP_WORD_NOT_EQUAL] = IR_NOT_EQUAL,
        [QSP_WORD_LESS] = IR_LESS,       [QSP_WORD_GREATER_EQUAL] = IR_GREATER_EQUAL,
        [QSP_WORD_GREATER] = IR_GREATER, [QSP_WORD_LESS_EQUAL] = IR_LESS_EQUAL};
    return comparisons[word];
}

/* Makes two values into two numbers that compare as they do. */
static void make_comparable(QspLowering *lowering, QspValue *left, QspValue *right)
{
    if (left->type == QSP_NUMBER && right->type == QSP_NUMBER)
        return;
    IrOperand order;
    if (left->type == QSP_TEXT && right->type == QSP_TEXT) {
        order = qsp_new_register(lowering, QSP_NUMBER);
        QSP_EMIT(lowering, IR_TEXT_COMPARE, order, left->operand, right->operand);
    } else {
        order = qsp_builtin(lowering, "compare", QSP_NUMBER, IR_OPERANDS(left->operand, right->operand));
    }
    *left = number(order);
    *right = number(ir_integer(0));
}

static void test_comparison(QspLowering *lowering, QspExpression *comparison, bool when, IrOperand target)
{
    QspWord word = comparison->word;
    const QspExpression *other = comparison->operands[1];
    if (other->kind == QSP_LITERAL_TEXT && !other->text.length &&
        qsp_is_text_in_table(lowering, comparison->operands[0])) {
        IrOperand length = qsp_lower_text_length(lowering, comparison->operands[0]);
        IrOperation jump = ir_jump_for(comparison_for(word));
        QSP_EMIT(lowering, when ? jump : ir_opposite_jump(jump), length, ir_integer(0), target);
        return;
    }
    QspValue left = qsp_lower_value(lowering, comparison->operands[0]);
    QspValue right = qsp_lower_value(lowering, comparison->operands[1]);
    IrOperation jump = ir_jump_for(comparison_for(word));
    if (left.type == QSP_TEXT && right.type == QSP_TEXT && word <= QSP_WORD_NOT_EQUAL)
        jump = word == QSP_WORD_EQUAL ? IR_JUMP_SAME_TEXT : IR_JUMP_OTHER_TEXT;
    else
        make_comparable(lowering, &left, &right);
    QSP_EMIT(lowering, when ? jump : ir_opposite_jump(jump), left.operand, right.operand, target);
}

/* Whether 5.7's bitwise logic can be run as branches: it gives 0 or -1, and skipping it changes nothing. */
static bool is_plain_logic(const QspExpression *expression, bool wants_truth)
{
    if (expression->kind != QSP_OPERATION)
        return !wants_truth && !expression->count && expression->kind != QSP_FAULT;
    QspWord word = expression->word;
    bool logic = word == QSP_WORD_AND || word == QSP_WORD_OR || word == QSP_WORD_NO;
    bool plain = logic || qsp_is_comparison(word) || word == QSP_WORD_OBJ;
    for (uint32_t i = 0; plain && i < expression->count; i++)
        plain = is_plain_logic(expression->operands[i], logic);
    return plain;
}

static bool test_logic(QspLowering *lowering, QspExpression *logic, bool when, IrOperand target)
{
    QspWord word = logic->word;
    if ((word != QSP_WORD_AND && word != QSP_WORD_OR && word != QSP_WORD_NO) ||
        (lowering->unit->legacy && (logic->calls || !is_plain_logic(logic, true))))
        return false;
    if (word == QSP_WORD_NO) {
        lower_test(lowering, logic->operands[0], !when, target);
        return true;
    }
    bool decisive = word == QSP_WORD_OR;
    IrOperand past = qsp_new_label(lowering);
    lower_test(lowering, logic->operands[0], decisive, when == decisive ? target : past);
    lower_test(lowering, logic->operands[1], when, target);
    qsp_bind(lowering, past);
    return true;
}

static void test_value(QspLowering *lowering, QspValue value, bool when, IrOperand target)
{
    if (lowering->unit->legacy)
        value = number(qsp_convert(lowering, value, QSP_NUMBER));
    if (value.type == QSP_TEXT) {
        QSP_EMIT(lowering, when ? IR_JUMP_OTHER_TEXT : IR_JUMP_SAME_TEXT, value.operand,
                 qsp_default(lowering, QSP_TEXT), target);
        return;
    }
    if (value.type != QSP_NUMBER)
        value = number(qsp_builtin(lowering, "truth", QSP_NUMBER, &value.operand, 1));
    QSP_EMIT(lowering, when ? IR_JUMP_NOT_EQUAL : IR_JUMP_EQUAL, value.operand, ir_integer(0), target);
}

static void lower_test(QspLowering *lowering, QspExpression *expression, bool when, IrOperand target)
{
    if (expression->kind == QSP_OPERATION && qsp_is_comparison(expression->word))
        test_comparison(lowering, expression, when, target);
    else if (expression->kind != QSP_OPERATION || !test_logic(lowering, expression, when, target))
        test_value(lowering, qsp_lower_value(lowering, expression), when, target);
}

/* From 0 or 1 to the engine's false or true. */
static QspValue truth(QspLowering *lowering, IrOperand bit)
{
    return number(lowering->unit->legacy ? ir_binary(&lowering->builder, IR_SUBTRACT, ir_integer(0), bit)
                                         : bit);
}

static IrOperand lower_bit(QspLowering *lowering, QspExpression *expression)
{
    IrOperand bit = qsp_copy(lowering, number(ir_integer(0))).operand;
    IrOperand done = qsp_new_label(lowering);
    lower_test(lowering, expression, false, done);
    QSP_EMIT(lowering, IR_MOVE, bit, ir_integer(1));
    qsp_bind(lowering, done);
    return bit;
}

static QspValue lower_comparison(QspLowering *lowering, QspExpression *comparison)
{
    QspValue left = qsp_lower_value(lowering, comparison->operands[0]);
    QspValue right = qsp_lower_value(lowering, comparison->operands[1]);
    make_comparable(lowering, &left, &right);
    return truth(lowering, ir_binary(&lowering->builder, comparison_for(comparison->word), left.operand,
                                     right.operand));
}

static QspValue lower_logic(QspLowering *lowering, QspExpression *logic)
{
    if (!lowering->unit->legacy)
        return number(lower_bit(lowering, logic));
    QspValue values[2] = {[1] = number(ir_integer(-1))};
    qsp_lower_operands(lowering, logic, 0, values);
    IrOperation operation = logic->word == QSP_WORD_AND ? IR_AND : IR_OR;
    return number(ir_binary(&lowering->builder, logic->word == QSP_WORD_NO ? IR_XOR : operation,
                            values[0].operand, values[1].operand));
}

static QspValue lower_choice(QspLowering *lowering, QspExpression *choice)
{
    bool eager = lowering->unit->legacy;
    QspValue result = {choice->type, qsp_new_register(lowering, choice->type)};
    IrOperand otherwise = qsp_new_label(lowering);
    IrOperand done = qsp_new_label(lowering);
    QspValue values[3] = {0};
    if (eager) {
        qsp_lower_operands(lowering, choice, 0, values);
        test_value(lowering, values[0], false, otherwise);
    } else {
        lower_test(lowering, choice->operands[0], false, otherwise);
    }
    for (uint32_t i = 1; i <= 2; i++) {
        QspValue value = eager ? values[i] : qsp_lower_value(lowering, choice->operands[i]);
        QSP_EMIT(lowering, IR_MOVE, result.operand, value.operand);
        if (i == 1)
            QSP_EMIT(lowering, IR_JUMP, done);
        qsp_bind(lowering, i == 1 ? otherwise : done);
    }
    return result;
}

void qsp_lower_operands(QspLowering *lowering, QspExpression *operation, uint32_t first, QspValue *values)
{
    bool legacy = lowering->unit->legacy;
    bool is_statement = operation->word < QSP_WORD_NO;
    qsp_type(lowering->unit, operation);
    for (uint32_t i = first; i < operation->count; i++) {
        QspExpression *operand = operation->operands[i];
        char letter = qsp_parameter(operation->word, i, operation->count, legacy);
        QspType type = letter == 'a' ? operand->type : qsp_type_of_letter(letter);
        if (is_statement)
            begin_whole(lowering, operand);
        values[i].operand =
            letter == 'b' && !legacy ? lower_bit(lowering, operand) : lower_as(lowering, operand, type);
        values[i].type = type;
    }
}

QspValue qsp_lower_builtin(QspLowering *lowering, QspExpression *operation)
{
    QspValue *values = heap_allocate(lowering->unit->heap, QSP_MOST_ARGUMENTS * sizeof *values);
    qsp_lower_operands(lowering, operation, 0, values);
    IrOperand arguments[QSP_MOST_ARGUMENTS];
    for (uint32_t i = 0; i < operation->count; i++)
        arguments[i] = values[i].operand;
    heap_free(lowering->unit->heap, values, QSP_MOST_ARGUMENTS * sizeof *values);
    const QspWordInfo *info = &qsp_words[operation->word];
    IrOperand result = qsp_builtin(lowering, info->builtin, operation->type, arguments, operation->count);
    return info->result == 'b' ? truth(lowering, result) : (QspValue){operation->type, result};
}

static QspValue lower_extreme(QspLowering *lowering, QspExpression *call)
{
    if (call->count == 1 || call->type != QSP_NUMBER)
        return qsp_lower_builtin(lowering, call);
    IrOperand best = qsp_lower_value(lowering, call->operands[0]).operand;
    for (uint32_t i = 1; i < call->count; i++) {
        IrOperand next = qsp_lower_value(lowering, call->operands[i]).operand;
        best =
            ir_binary(&lowering->builder, call->word == QSP_WORD_MIN ? IR_MINIMUM : IR_MAXIMUM, best, next);
    }
    return number(best);
}

static QspValue lower_length(QspLowering *lowering, QspExpression *call)
{
    QspExpression *text = call->operands[0];
    if (text->type != QSP_TEXT)
        return qsp_lower_builtin(lowering, call);
    if (qsp_is_text_in_table(lowering, text))
        return number(qsp_lower_text_length(lowering, text));
    /* The window grows too. */
    bool of_main = qsp_is_operation(text, QSP_WORD_MAINTXT);
    IrOperand operand = of_main ? qsp_window(lowering, true) : qsp_lower_value(lowering, text).operand;
    IrOperand length = qsp_new_register(lowering, QSP_NUMBER);
    QSP_EMIT(lowering, IR_TEXT_LENGTH, length, operand);
    return number(length);
}

static QspValue lower_middle(QspLowering *lowering, QspExpression *call)
{
    QspValue values[3] = {[2].operand = ir_integer(INT32_MAX)};
    qsp_lower_operands(lowering, call, 0, values);
    IrOperand part = qsp_new_register(lowering, QSP_TEXT);
    QSP_EMIT(lowering, IR_TEXT_PART, part, values[0].operand, values[1].operand, ir_integer(1),
             values[2].operand);
    return (QspValue){QSP_TEXT, part};
}

static QspValue lower_array_size(QspLowering *lowering, QspExpression *call)
{
    QspName *name = call->operands[0]->kind == QSP_LITERAL_TEXT ? call->operands[0]->name : NULL;
    if (!name)
        return qsp_lower_builtin(lowering, call);
    if (lowering->direct && name == lowering->unit->arguments)
        return qsp_copy(lowering, number(lowering->argument_count));
    IrOperand length = qsp_new_register(lowering, QSP_NUMBER);
    QSP_EMIT(lowering, IR_TABLE_LENGTH, length, qsp_table(lowering, name));
    return number(length);
}

static QspValue lower_description(QspLowering *lowering, QspExpression *call)
{
    IrOperand name = lower_as(lowering, call->operands[0], QSP_TEXT);
    IrOperand function = qsp_builtin(lowering, "desc", QSP_NUMBER, &name, 1);
    QspValue text = qsp_copy(lowering, (QspValue){QSP_TEXT, qsp_default(lowering, QSP_TEXT)});
    IrOperand done = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_JUMP_EQUAL, function, ir_integer(0), done);
    ir_call(&lowering->builder, function, &text.operand, 1, NULL, 0);
    qsp_bind(lowering, done);
    return text;
}

static QspValue lower_arithmetic(QspLowering *lowering, QspExpression *operation)
{
    QspValue values[2] = {0};
    qsp_lower_operands(lowering, operation, 0, values);
    if (operation->word != QSP_WORD_NEGATE)
        return qsp_arithmetic(lowering, operation->word, values[0], values[1], operation->type);
    return qsp_arithmetic(lowering, QSP_WORD_SUBTRACT, number(ir_integer(0)), values[0], operation->type);
}

static QspValue lower_operation(QspLowering *lowering, QspExpression *operation)
{
    QspWord word = operation->word;
    if (qsp_is_comparison(word))
        return lower_comparison(lowering, operation);
    if ((word >= QSP_WORD_ADD && word <= QSP_WORD_MOD) || word == QSP_WORD_NEGATE)
        return lower_arithmetic(lowering, operation);
    switch (word) {
    case QSP_WORD_AND:
    case QSP_WORD_OR:
    case QSP_WORD_NO:
        return lower_logic(lowering, operation);
    case QSP_WORD_IIF:
        return lower_choice(lowering, operation);
    case QSP_WORD_FUNC:
    case QSP_WORD_DYNEVAL:
        return qsp_lower_call(lowering, operation);
    case QSP_WORD_MIN:
    case QSP_WORD_MAX:
        return lower_extreme(lowering, operation);
    case QSP_WORD_STR:
        return (QspValue){QSP_TEXT, lower_as(lowering, operation->operands[0], QSP_TEXT)};
    case QSP_WORD_LEN:
        return lower_length(lowering, operation);
    case QSP_WORD_MID:
        return lower_middle(lowering, operation);
    case QSP_WORD_ARRSIZE:
        return lower_array_size(lowering, operation);
    case QSP_WORD_DESC:
        return lower_description(lowering, operation);
    case QSP_WORD_MAINTXT:
    case QSP_WORD_STATTXT:
        return qsp_copy(lowering, (QspValue){QSP_TEXT, qsp_window(lowering, word == QSP_WORD_MAINTXT)});
    default:
        return qsp_lower_builtin(lowering, operation);
    }
}

QspValue qsp_lower_value(QspLowering *lowering, QspExpression *expression)
{
    QspType type = qsp_type(lowering->unit, expression);
    if (expression->early.kind != IR_ABSENT) {
        QspValue value = {type, expression->early};
        if (expression->kind != QSP_SLOT)
            expression->early = (IrOperand){0};
        return value;
    }
    if (qsp_is_join(lowering->unit, expression))
        return lower_join(lowering, expression);
    switch ((QspExpressionKind)expression->kind) {
    case QSP_LITERAL_NUMBER:
        return number(ir_integer(expression->number));
    case QSP_LITERAL_TEXT:
        return (QspValue){QSP_TEXT, qsp_constant(lowering, expression->text)};
    case QSP_FORMAT:
        return lower_legacy_format(lowering, expression);
    case QSP_VARIABLE:
        return qsp_lower_variable(lowering, expression);
    case QSP_OPERATION:
        return lower_operation(lowering, expression);
    default:
        QSP_EMIT(lowering, IR_TRAP, qsp_constant(lowering, expression->text));
        return number(ir_integer(0));
    }
}

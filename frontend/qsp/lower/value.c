/* Small pieces of IR that all of lowering uses: registers, conversions, joins and arithmetic. */
#include "frontend/qsp/lower/lower.h"

enum {
    LONGEST_JOIN = 32
};

void qsp_begin_function(QspLowering *lowering, QspUnit *unit, IrOperand function)
{
    *lowering = (QspLowering){.unit = unit, .module = unit->compilation->module};
    ir_begin(&lowering->builder, lowering->module, function);
    lowering->builder.position = ir_function(lowering->module, function)->position;
}

IrOperand qsp_new_register(QspLowering *lowering, QspType type)
{
    return type == QSP_NUMBER ? ir_new_raw(&lowering->builder) : ir_new_reference(&lowering->builder);
}

IrOperand qsp_new_label(QspLowering *lowering)
{
    return ir_new_label(&lowering->builder);
}

void qsp_bind(QspLowering *lowering, IrOperand label)
{
    ir_bind(&lowering->builder, label);
}

void qsp_begin_rarely(QspLowering *lowering, IrOperand label)
{
    lowering->builder.cold = true;
    qsp_bind(lowering, label);
}

void qsp_end_rarely(QspLowering *lowering, IrOperand resume)
{
    QSP_EMIT(lowering, IR_JUMP, resume);
    lowering->builder.cold = false;
    qsp_bind(lowering, resume);
}

IrOperand qsp_constant(QspLowering *lowering, Units text)
{
    return ir_text_units(lowering->module, text.length ? text : QSP_UNITS(""));
}

IrOperand qsp_window(QspLowering *lowering, bool main)
{
    return ir_variable(lowering->module, main ? SLICE(QSP_MAIN_WINDOW) : SLICE(QSP_STATUS_WINDOW),
                       IR_VARIABLE_SLOTS, 1);
}

IrOperand qsp_builtin(QspLowering *lowering, const char *name, QspType type, const IrOperand *arguments,
                      size_t count)
{
    IrOperand result = qsp_new_register(lowering, type);
    ir_call(&lowering->builder, ir_import(lowering->module, name), &result, 1, arguments, count);
    return result;
}

void qsp_builtin_effect(QspLowering *lowering, const char *name, const IrOperand *arguments, size_t count)
{
    ir_call(&lowering->builder, ir_import(lowering->module, name), NULL, 0, arguments, count);
}

IrOperand qsp_default(QspLowering *lowering, QspType type)
{
    if (type == QSP_TUPLE)
        return qsp_builtin(lowering, "tuple", QSP_TUPLE, NULL, 0);
    if (type == QSP_TEXT)
        return qsp_constant(lowering, QSP_UNITS(""));
    return type == QSP_NUMBER ? ir_integer(0) : ir_no_value();
}

static IrOperand move_to_new(QspLowering *lowering, QspType type, IrOperand source)
{
    IrOperand target = qsp_new_register(lowering, type);
    QSP_EMIT(lowering, IR_MOVE, target, source);
    return target;
}

QspValue qsp_copy(QspLowering *lowering, QspValue value)
{
    return (QspValue){value.type, move_to_new(lowering, value.type, value.operand)};
}

IrOperand qsp_box(QspLowering *lowering, QspValue value)
{
    return value.type == QSP_NUMBER ? move_to_new(lowering, QSP_ANY, value.operand) : value.operand;
}

/* As IR_JUMP_KIND numbers them. */
static IrOperand kind_of(QspType type)
{
    return ir_integer((int32_t)type + 1);
}

IrOperand qsp_convert(QspLowering *lowering, QspValue value, QspType type)
{
    static const char *const converters[] = {"to_number", "to_text", "to_tuple"};
    if (type == value.type || type == QSP_ANY)
        return value.operand;
    if (value.type == QSP_NUMBER && type == QSP_TEXT) {
        IrOperand text = qsp_new_register(lowering, type);
        QSP_EMIT(lowering, IR_JOIN, text, value.operand);
        return text;
    }
    if (value.type != QSP_ANY || type != QSP_NUMBER)
        return qsp_builtin(lowering, converters[type], type, &value.operand, 1);
    IrOperand other = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_JUMP_OTHER_KIND, value.operand, kind_of(type), other);
    IrOperand number = move_to_new(lowering, type, value.operand);
    qsp_begin_rarely(lowering, other);
    IrOperand converted = qsp_builtin(lowering, converters[type], type, &value.operand, 1);
    QSP_EMIT(lowering, IR_MOVE, number, converted);
    qsp_end_rarely(lowering, qsp_new_label(lowering));
    return number;
}

IrOperand qsp_filter(QspLowering *lowering, QspValue value, QspType type)
{
    if (value.type == type)
        return value.operand;
    if (value.type != QSP_ANY)
        return qsp_default(lowering, type);
    IrOperand result = move_to_new(lowering, type, value.operand);
    if (type == QSP_NUMBER)
        return result;
    IrOperand fits = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_JUMP_KIND, result, kind_of(type), fits);
    IrOperand empty = qsp_default(lowering, type);
    QSP_EMIT(lowering, IR_MOVE, result, empty);
    qsp_bind(lowering, fits);
    return result;
}

IrOperand qsp_as_part(QspLowering *lowering, QspValue value, bool scalar)
{
    return scalar ? value.operand : qsp_convert(lowering, value, QSP_TEXT);
}

void qsp_emit_join(QspLowering *lowering, IrOperation operation, QspOperands *operands, uint32_t fixed)
{
    IrOperand *batch = operands->items;
    uint32_t left = operands->count - fixed;
    for (; left > LONGEST_JOIN; left -= LONGEST_JOIN) {
        ir_emit(&lowering->builder, operation, batch, fixed + LONGEST_JOIN);
        batch = memcpy(batch + LONGEST_JOIN, batch, fixed * sizeof *batch);
        if (operation == IR_JOIN)
            operation = IR_APPEND;
    }
    ir_emit(&lowering->builder, operation, batch, fixed + left);
    VECTOR_FREE(lowering->unit->heap, operands);
}

static void refuse_zero(QspLowering *lowering, IrOperand divisor)
{
    if (divisor.kind == IR_INTEGER && divisor.value)
        return;
    IrOperand zero = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_JUMP_EQUAL, divisor, ir_integer(0), zero);
    qsp_begin_rarely(lowering, zero);
    QSP_EMIT(lowering, IR_TRAP, qsp_constant(lowering, QSP_UNITS("division by zero")));
    lowering->builder.cold = false;
}

QspValue qsp_arithmetic(QspLowering *lowering, QspWord word, QspValue left, QspValue right, QspType type)
{
    static const IrOperation operations[] = {IR_ADD, IR_SUBTRACT, IR_MULTIPLY, IR_DIVIDE, IR_REMAINDER};
    if (type != QSP_NUMBER) {
        IrOperand result =
            qsp_builtin(lowering, qsp_words[word].builtin, type, IR_OPERANDS(left.operand, right.operand));
        return (QspValue){type, result};
    }
    IrOperand first = qsp_convert(lowering, left, QSP_NUMBER);
    IrOperand second = qsp_convert(lowering, right, QSP_NUMBER);
    if (word == QSP_WORD_DIVIDE || word == QSP_WORD_MOD)
        refuse_zero(lowering, second);
    return (QspValue){type, ir_binary(&lowering->builder, operations[word - QSP_WORD_ADD], first, second)};
}

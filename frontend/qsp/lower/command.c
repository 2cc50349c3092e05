/* Statements that are a keyword with arguments, and bare expressions. */
#include "frontend/qsp/lower/lower.h"

static void lower_print(QspLowering *lowering, QspExpression *text, bool main, bool before, bool after)
{
    Heap *heap = lowering->unit->heap;
    IrOperand line_break = qsp_constant(lowering, QSP_LINE_BREAK);
    QspOperands operands = {0};
    VECTOR_PUSH(heap, &operands, qsp_window(lowering, main));
    if (before)
        VECTOR_PUSH(heap, &operands, line_break);
    if (text)
        qsp_lower_parts(lowering, text, &operands);
    if (after)
        VECTOR_PUSH(heap, &operands, line_break);
    qsp_emit_join(lowering, IR_APPEND, &operands, 1);
}

void qsp_lower_show(QspLowering *lowering, QspExpression *expression)
{
    if (qsp_type(lowering->unit, expression) != QSP_ANY || lowering->unit->legacy) {
        lower_print(lowering, expression, true, false, true);
        return;
    }
    /* A call that sets no RESULT prints nothing. */
    QspValue value = qsp_lower_whole(lowering, expression);
    IrOperand done = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_JUMP_KIND, value.operand, ir_integer(0), done);
    IrOperand part = qsp_as_part(lowering, value, expression->scalar);
    QSP_EMIT(lowering, IR_APPEND, qsp_window(lowering, true), part, qsp_constant(lowering, QSP_LINE_BREAK));
    qsp_bind(lowering, done);
}

static IrOperand source_constant(QspLowering *lowering, QspActionSource *source)
{
    if (source->constant.kind != IR_ABSENT)
        return source->constant;
    Heap *heap = lowering->unit->heap;
    UnitBuffer whole = {0};
    qsp_append(heap, &whole, source->before);
    qsp_append(heap, &whole, source->text);
    qsp_append(heap, &whole, source->after);
    source->constant = qsp_constant(lowering, qsp_buffer_units(&whole));
    VECTOR_FREE(heap, &whole);
    return source->constant;
}

/* A nested action's source is cut from the outermost one's, so that a module holds each line once. */
static IrOperand lower_source(QspLowering *lowering, QspActionSource *source)
{
    if (!source->within || !source->text.length)
        return source_constant(lowering, source);
    QspActionSource *outer = &source->within->source;
    size_t offset = outer->before.length + (size_t)(source->text.units - outer->text.units);
    IrOperand text =
        qsp_builtin(lowering, "mid", QSP_TEXT,
                    IR_OPERANDS(source_constant(lowering, outer), ir_integer((int32_t)offset + 1),
                                ir_integer((int32_t)source->text.length)));
    if (!source->after.length)
        return text;
    IrOperand whole = qsp_new_register(lowering, QSP_TEXT);
    QSP_EMIT(lowering, IR_JOIN, whole, qsp_constant(lowering, source->before), text,
             qsp_constant(lowering, source->after));
    return whole;
}

/* Code made at run time may be gone when its action is chosen, so that action is compiled from its source. */
static void lower_action(QspLowering *lowering, QspExpression *command)
{
    QspUnit *unit = lowering->unit;
    QspValue values[2] = {[1].operand = qsp_default(lowering, QSP_TEXT)};
    qsp_lower_operands(lowering, command, 0, values);
    IrOperand function =
        unit->kind == QSP_UNIT_FRAGMENT ? ir_integer(0) : qsp_function_of(unit, command->callee, false);
    const QspStatement *first = unit->is_template ? command->callee->body->first : NULL;
    IrOperand source = first && first->value ? qsp_lower_whole(lowering, first->value).operand
                                             : lower_source(lowering, &command->callee->source);
    qsp_builtin_effect(lowering, "act", IR_OPERANDS(values[0].operand, values[1].operand, source, function));
}

/* Calls a built-in that gives nothing where there is no more to do; the label stands after the rest. */
static IrOperand begin_if_answered(QspLowering *lowering, QspExpression *command, IrOperand *answer)
{
    IrOperand done = qsp_new_label(lowering);
    *answer = qsp_lower_builtin(lowering, command).operand;
    QSP_EMIT(lowering, IR_JUMP_KIND, *answer, ir_integer(0), done);
    return done;
}

static void lower_menu(QspLowering *lowering, QspExpression *command)
{
    IrOperand choice;
    IrOperand done = begin_if_answered(lowering, command, &choice);
    IrOperand location = qsp_builtin(lowering, "item", QSP_TEXT, IR_OPERANDS(choice, ir_integer(0)));
    QspValue number = {QSP_NUMBER,
                       qsp_builtin(lowering, "item", QSP_NUMBER, IR_OPERANDS(choice, ir_integer(1)))};
    qsp_expose_to(lowering, NULL);
    qsp_call_general(lowering, qsp_builtin(lowering, "location", QSP_NUMBER, &location, 1), &number, 1,
                     false);
    qsp_reload_after_call(lowering, NULL);
    qsp_bind(lowering, done);
}

static IrOperand one_occasion(QspLowering *lowering)
{
    IrOperand no_arguments = qsp_default(lowering, QSP_TUPLE);
    return qsp_builtin(lowering, "tuple", QSP_TUPLE, &no_arguments, 1);
}

static void lower_saving(QspLowering *lowering, QspExpression *command)
{
    IrOperand name;
    IrOperand done = begin_if_answered(lowering, command, &name);
    bool saves = command->word == QSP_WORD_SAVEGAME;
    qsp_raise(lowering, saves ? QSP_UNITS("ONGSAVE") : QSP_UNITS("ONGLOAD"), one_occasion(lowering));
    if (saves)
        qsp_builtin_effect(lowering, "savedata", &name, 1);
    else
        ir_emit(&lowering->builder, IR_UNWIND, NULL, 0);
    qsp_bind(lowering, done);
}

static void lower_object_change(QspLowering *lowering, QspExpression *command)
{
    if (command->word == QSP_WORD_KILLALL)
        qsp_clear_variables(lowering);
    IrOperand occasions;
    IrOperand done = begin_if_answered(lowering, command, &occasions);
    qsp_raise(lowering, command->word == QSP_WORD_ADDOBJ ? QSP_UNITS("ONOBJADD") : QSP_UNITS("ONOBJDEL"),
              occasions);
    qsp_bind(lowering, done);
}

void qsp_lower_command(QspLowering *lowering, QspExpression *command)
{
    QspWord word = command->word;
    if (command->kind == QSP_FAULT) {
        qsp_lower_value(lowering, command);
    } else if ((word >= QSP_WORD_MAIN_P && word <= QSP_WORD_MAIN_NL) ||
               (word >= QSP_WORD_P && word <= QSP_WORD_NL)) {
        lower_print(lowering, command->count ? command->operands[0] : NULL, word <= QSP_WORD_MAIN_NL,
                    word == QSP_WORD_MAIN_NL || word == QSP_WORD_NL,
                    word == QSP_WORD_MAIN_PL || word == QSP_WORD_PL);
    } else if (qsp_is_call(word)) {
        qsp_lower_call(lowering, command);
    } else if (word == QSP_WORD_ACT) {
        lower_action(lowering, command);
    } else if (word == QSP_WORD_MENU) {
        lower_menu(lowering, command);
    } else if (word == QSP_WORD_SAVEGAME || word == QSP_WORD_OPENGAME) {
        lower_saving(lowering, command);
    } else if (word == QSP_WORD_KILLALL || (word >= QSP_WORD_ADDOBJ && word <= QSP_WORD_KILLOBJ)) {
        lower_object_change(lowering, command);
    } else if (word == QSP_WORD_KILLVAR && !command->count) {
        qsp_clear_variables(lowering);
    } else {
        qsp_lower_builtin(lowering, command);
    }
}

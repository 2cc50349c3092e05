/* The two functions of a routine, and calls of them. */
#include "frontend/qsp/catalogue.h"
#include "frontend/qsp/lower/lower.h"

static IrClass class_of(QspType type)
{
    return type == QSP_NUMBER ? IR_CLASS_RAW : IR_CLASS_REFERENCE;
}

static QspType result_type(const QspRoutine *routine)
{
    return routine->may_omit_result ? QSP_ANY : routine->result->type;
}

/* Whether the general function can just read ARGS and pass them on. That takes a frame more, so it must not
 * be able to recur. */
static bool forwards(QspUnit *unit, QspRoutine *routine)
{
    return routine->direct && routine->is_called && !routine->writes_arguments && !routine->result &&
           !qsp_reach(unit, routine)->clears;
}

IrOperand qsp_function_of(QspUnit *unit, QspRoutine *routine, bool direct)
{
    IrOperand elsewhere;
    IrOperand *function = direct ? &routine->direct_function : &routine->general_function;
    if (function->kind != IR_ABSENT)
        return *function;
    if (routine->is_elsewhere)
        function = &elsewhere;
    IrModule *module = unit->compilation->module;
    *function = ir_add_function(
        module, routine->is_elsewhere || (!direct && forwards(unit, routine)) ? SLICE("") : routine->name,
        routine->position);
    IrRegisters *registers = ir_function(module, *function)->registers;
    registers[IR_CLASS_RAW].parameters = !direct || routine->counts_arguments;
    if (direct) {
        VECTOR_EACH (QspLocal *, argument, &routine->arguments)
            registers[class_of((*argument)->type)].parameters++;
        if (routine->result)
            registers[class_of(result_type(routine))].results = 1;
    }
    if (routine->listing)
        ir_function(module, *function)->number =
            routine->listing->first_function + (direct ? QSP_DIRECT_FUNCTION : QSP_GENERAL_FUNCTION) + 1;
    ir_function(module, *function)->imported = routine->is_elsewhere;
    if (!routine->is_elsewhere)
        VECTOR_PUSH(unit->heap, &unit->pending, (QspPendingFunction){routine, direct});
    return *function;
}

IrOperand qsp_open_call(QspLowering *lowering, bool with_result)
{
    QspUnit *unit = lowering->unit;
    IrOperand mark = qsp_new_register(lowering, QSP_NUMBER);
    QSP_EMIT(lowering, IR_UNDO_MARK, mark);
    QspName *names[] = {unit->arguments, unit->result};
    for (size_t i = 0; i < (with_result || !unit->legacy ? 2U : 1U); i++) {
        QSP_EMIT(lowering, IR_UNDO_HIDE, qsp_table(lowering, names[i]), mark);
        if (unit->legacy)
            QSP_EMIT(lowering, IR_UNDO_HIDE, qsp_text_table(lowering, names[i]), mark);
    }
    return mark;
}

/* An item with whatever type it has; in 5.7, its text if it has one. */
static IrOperand read_any(QspLowering *lowering, QspName *name, IrOperand item)
{
    IrOperand value = qsp_new_register(lowering, QSP_ANY);
    QSP_EMIT(lowering, IR_TABLE_GET, value, qsp_text_table(lowering, name), item);
    if (lowering->unit->legacy) {
        IrOperand done = qsp_new_label(lowering);
        QSP_EMIT(lowering, IR_JUMP_OTHER_KIND, value, ir_integer(0), done);
        QSP_EMIT(lowering, IR_MOVE, value, qsp_default(lowering, QSP_TEXT));
        IrOperand number = qsp_new_register(lowering, QSP_NUMBER);
        QSP_EMIT(lowering, IR_TABLE_LOAD, number, qsp_table(lowering, name), item, done);
        QSP_EMIT(lowering, IR_MOVE, value, number);
        qsp_bind(lowering, done);
    }
    return value;
}

IrOperand qsp_read_result(QspLowering *lowering)
{
    return read_any(lowering, lowering->unit->result, ir_integer(0));
}

void qsp_set_argument(QspLowering *lowering, IrOperand item, QspValue value)
{
    QspName *arguments = lowering->unit->arguments;
    if (lowering->unit->legacy && value.type == QSP_ANY)
        qsp_builtin_effect(lowering, "add_argument", &value.operand, 1);
    else
        qsp_write_item(lowering, arguments, item, value);
}

QspValue qsp_call_general(QspLowering *lowering, IrOperand function, const QspValue *arguments,
                          uint32_t count, bool with_result)
{
    IrOperand mark = qsp_open_call(lowering, with_result);
    for (uint32_t i = 0; i < count; i++)
        qsp_set_argument(lowering, ir_integer((int32_t)i), arguments[i]);
    ir_call(&lowering->builder, function, NULL, 0, &mark, 1);
    QspValue result = {QSP_ANY, with_result ? qsp_read_result(lowering) : ir_no_value()};
    QSP_EMIT(lowering, IR_UNDO_TO, mark);
    return result;
}

/* With no `arguments`, it passes on what the table ARGS holds. */
static QspValue call_direct(QspLowering *lowering, QspRoutine *callee, const QspValue *arguments,
                            uint32_t count)
{
    QspName *table = lowering->unit->arguments;
    QspOperands operands = {0};
    VECTOR_RESERVE(lowering->unit->heap, &operands, QSP_MOST_PARAMETERS);
    if (callee->counts_arguments) {
        IrOperand length = arguments ? ir_integer((int32_t)count) : qsp_new_register(lowering, QSP_NUMBER);
        if (!arguments)
            QSP_EMIT(lowering, IR_TABLE_LENGTH, length, qsp_table(lowering, table));
        operands.items[operands.count++] = length;
    }
    for (IrClass class = 0; class < IR_CLASS_COUNT; class ++) {
        VECTOR_EACH (QspLocal *, each, &callee->arguments) {
            const QspLocal *wanted = *each;
            if (class_of(wanted->type) != class)
                continue;
            IrOperand *operand = &operands.items[operands.count++];
            if (!arguments)
                *operand = qsp_read_item(lowering, table, ir_integer(wanted->item), wanted->type);
            else if ((uint32_t)wanted->item < count)
                *operand = qsp_filter(lowering, arguments[wanted->item], wanted->type);
            else
                *operand = qsp_default(lowering, wanted->type);
        }
    }
    QspValue result = {QSP_ANY, ir_no_value()};
    if (callee->result)
        result = (QspValue){result_type(callee), qsp_new_register(lowering, result_type(callee))};
    ir_call(&lowering->builder, qsp_function_of(lowering->unit, callee, true), &result.operand,
            callee->result != NULL, operands.items, operands.count);
    VECTOR_FREE(lowering->unit->heap, &operands);
    return result;
}

static QspValue call_foreign(QspLowering *lowering, Slice name, const QspValue *arguments, uint32_t count)
{
    IrOperand operands[QSP_MOST_ARGUMENTS + 1] = {ir_text(lowering->module, name)};
    for (uint32_t i = 0; i < count; i++) {
        QspValue argument = arguments[i];
        if (argument.type > QSP_TEXT)
            argument.operand = qsp_builtin(lowering, "to_scalar", QSP_ANY, &argument.operand, 1);
        operands[i + 1] = argument.operand;
    }
    return (QspValue){QSP_ANY, qsp_builtin(lowering, FOREIGN_BUILTIN, QSP_ANY, operands, count + 1)};
}

/* A routine that has no RESULT of its own gives the global one after a clearing. */
static QspValue call_for_stray_result(QspLowering *lowering, QspRoutine *callee, const QspValue *arguments,
                                      uint32_t count)
{
    IrOperand before = qsp_read_clearings(lowering);
    QspValue result = qsp_copy(lowering, call_direct(lowering, callee, arguments, count));
    IrOperand after = qsp_read_clearings(lowering);
    IrOperand done = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_JUMP_EQUAL, before, after, done);
    IrOperand global = qsp_read_result(lowering);
    QSP_EMIT(lowering, IR_MOVE, result.operand, global);
    qsp_bind(lowering, done);
    return result;
}

static QspValue call_known(QspLowering *lowering, QspRoutine *callee, const QspValue *arguments,
                           uint32_t count, bool with_result)
{
    if (callee->foreign.bytes && (with_result || !lowering->unit->legacy))
        return call_foreign(lowering, callee->foreign, arguments, count);
    if (!callee->direct)
        return qsp_call_general(lowering, qsp_function_of(lowering->unit, callee, false), arguments, count,
                                with_result);
    if (with_result && !lowering->unit->legacy && !callee->result &&
        qsp_reach(lowering->unit, callee)->clears)
        return call_for_stray_result(lowering, callee, arguments, count);
    if (!with_result || !lowering->unit->legacy)
        return call_direct(lowering, callee, arguments, count);
    /* In 5.7 RESULT stays in its table, since GOSUB shares the caller's. */
    IrOperand mark = qsp_open_call(lowering, true);
    call_direct(lowering, callee, arguments, count);
    QspValue result = {QSP_ANY, qsp_read_result(lowering)};
    QSP_EMIT(lowering, IR_UNDO_TO, mark);
    return result;
}

QspValue qsp_lower_call(QspLowering *lowering, QspExpression *call)
{
    bool with_result = call->word == QSP_WORD_FUNC || call->word == QSP_WORD_DYNEVAL;
    QspValue *values = heap_allocate(lowering->unit->heap, QSP_MOST_ARGUMENTS * sizeof *values);
    qsp_lower_operands(lowering, call, call->callee != NULL, values);
    qsp_expose_to(lowering, call->callee);
    QspValue result;
    if (call->callee) {
        result = call_known(lowering, call->callee, values + 1, call->count - 1, with_result);
    } else if (!qsp_runs_text(call->word)) {
        result = qsp_call_by_name(lowering, values[0].operand, values + 1, call->count - 1, with_result);
    } else if (call->count - 1 <= QSP_MOST_CONVENTIONAL_ARGUMENTS) {
        result = qsp_call_fragment(lowering, values[0].operand, values + 1, call->count - 1, with_result);
    } else {
        IrOperand function = qsp_builtin(lowering, "compile", QSP_NUMBER, &values[0].operand, 1);
        result = qsp_call_general(lowering, function, values + 1, call->count - 1, with_result);
    }
    qsp_reload_after_call(lowering, call->callee);
    heap_free(lowering->unit->heap, values, QSP_MOST_ARGUMENTS * sizeof *values);
    return result;
}

void qsp_lower_in_registers(QspLowering *lowering, bool returns, QspType type)
{
    QspLocal *result = lowering->routine->result;
    if (result) {
        result->operand =
            qsp_copy(lowering, (QspValue){result->type, qsp_default(lowering, result->type)}).operand;
        lowering->has_result = qsp_copy(lowering, (QspValue){QSP_NUMBER, ir_integer(0)}).operand;
    }
    qsp_watch_clearings(lowering);
    qsp_lower_body(lowering, (IrOperand){0});
    if (!result || !returns)
        return;
    IrOperand omitted = qsp_new_label(lowering);
    if (lowering->routine->may_omit_result) {
        if (qsp_may_be_exposed(lowering, result)) {
            IrOperand unexposed = qsp_skip_if_unexposed(lowering, result);
            IrOperand global = qsp_read_result(lowering);
            QSP_EMIT(lowering, IR_RETURN, global);
            qsp_bind(lowering, unexposed);
        }
        QSP_EMIT(lowering, IR_JUMP_EQUAL, lowering->has_result, ir_integer(0), omitted);
    }
    IrOperand value =
        type == QSP_ANY ? qsp_box(lowering, (QspValue){result->type, result->operand}) : result->operand;
    QSP_EMIT(lowering, IR_RETURN, value);
    if (lowering->routine->may_omit_result)
        qsp_bind(lowering, omitted);
}

static void lower_direct(QspLowering *lowering)
{
    const QspRoutine *routine = lowering->routine;
    uint32_t used[IR_CLASS_COUNT] = {0};
    if (routine->counts_arguments)
        lowering->argument_count = ir_register(IR_CLASS_RAW, used[IR_CLASS_RAW]++);
    VECTOR_EACH (QspLocal *, argument, &routine->arguments) {
        IrClass class = class_of((*argument)->type);
        (*argument)->operand = ir_register(class, used[class]++);
    }
    qsp_lower_in_registers(lowering, true, routine->result ? result_type(routine) : QSP_ANY);
}

/* A built-in's arguments are fixed in number, so there is a call for each length of ARGS. */
static void lower_foreign(QspLowering *lowering)
{
    QspUnit *unit = lowering->unit;
    IrOperand count = qsp_new_register(lowering, QSP_NUMBER);
    IrOperand result = qsp_new_register(lowering, QSP_ANY);
    IrOperand done = qsp_new_label(lowering);
    IrOperand arguments[QSP_MOST_ARGUMENTS + 1] = {ir_text(lowering->module, lowering->routine->foreign)};
    QSP_EMIT(lowering, IR_TABLE_LENGTH, count, qsp_table(lowering, unit->arguments));
    for (int32_t i = 0; i < QSP_MOST_ARGUMENTS; i++) {
        IrOperand more = qsp_new_label(lowering);
        QSP_EMIT(lowering, IR_JUMP_GREATER, count, ir_integer(i), more);
        ir_call(&lowering->builder, ir_import(lowering->module, FOREIGN_BUILTIN), &result, 1, arguments,
                (size_t)i + 1);
        QSP_EMIT(lowering, IR_JUMP, done);
        qsp_bind(lowering, more);
        IrOperand argument = read_any(lowering, unit->arguments, ir_integer(i));
        arguments[i + 1] = qsp_builtin(lowering, "to_scalar", QSP_ANY, &argument, 1);
    }
    qsp_bind(lowering, done);
    qsp_builtin_effect(lowering, "set_result", &result, 1);
}

void qsp_lower_pending(QspUnit *unit)
{
    for (uint32_t i = 0; i < unit->pending.count; i++) {
        QspPendingFunction pending = unit->pending.items[i];
        QspRoutine *routine = pending.routine;
        qsp_analyse_routine(unit, routine);
        QspLowering lowering;
        qsp_begin_function(&lowering, unit,
                           pending.direct ? routine->direct_function : routine->general_function);
        lowering.routine = routine;
        lowering.uses_locals = !routine->tangled;
        lowering.direct = pending.direct;
        if (i == 0)
            qsp_read_slots(&lowering);
        if (pending.direct)
            lower_direct(&lowering);
        else if (routine->foreign.bytes)
            lower_foreign(&lowering);
        else if (forwards(unit, routine))
            call_direct(&lowering, routine, NULL, 0);
        else
            qsp_lower_body(&lowering, ir_register(IR_CLASS_RAW, 0));
        ir_end(&lowering.builder);
    }
    unit->pending.count = 0;
}

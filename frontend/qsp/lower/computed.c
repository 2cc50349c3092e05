/* Calls of code that the caller does not know, with the arguments in registers all the same. The text of a
 * DYNAMIC is compiled for the types that it is given. A small location has a quick function, which takes any.
 */
#include "frontend/qsp/catalogue.h"
#include "frontend/qsp/lower/lower.h"

enum {
    LONGEST_QUICK_LOCATION = 1024
};

QspValue qsp_call_fragment(QspLowering *lowering, IrOperand text, const QspValue *arguments, uint32_t count,
                           bool with_result)
{
    QspConvention convention = 1;
    for (uint32_t i = count; i-- > 0;)
        convention = convention << 2 | arguments[i].type;
    convention = convention << 1 | with_result;
    IrOperand function =
        qsp_builtin(lowering, "compile_for", QSP_NUMBER, IR_OPERANDS(text, ir_integer((int32_t)convention)));
    IrOperand operands[QSP_MOST_CONVENTIONAL_ARGUMENTS];
    uint32_t used = 0;
    for (int references = 0; references < 2; references++)
        for (uint32_t i = 0; i < count; i++)
            if ((arguments[i].type != QSP_NUMBER) == references)
                operands[used++] = arguments[i].operand;
    QspValue result = {QSP_ANY, with_result ? qsp_new_register(lowering, QSP_ANY) : ir_no_value()};
    ir_call(&lowering->builder, function, &result.operand, with_result, operands, count);
    return result;
}

/* All at once, since whatever the template calls may fill the table anew. */
void qsp_read_slots(QspLowering *lowering)
{
    VECTOR_EACH (QspExpression *, each, &lowering->unit->slots) {
        QspExpression *slot = *each;
        slot->early = qsp_new_register(lowering, slot->type);
        QSP_EMIT(lowering, IR_TABLE_GET, slot->early,
                 ir_variable(lowering->module, SLICE(QSP_LITERALS), IR_VARIABLE_TABLE, 1),
                 ir_integer(slot->number));
    }
}

static void lower_with_registers(QspLowering *lowering, const QspValue *arguments, uint32_t count,
                                 bool with_result)
{
    lowering->direct = true;
    VECTOR_EACH (QspLocal *, each, &lowering->routine->arguments) {
        QspLocal *wanted = *each;
        IrOperand value = (uint32_t)wanted->item < count
                              ? qsp_filter(lowering, arguments[wanted->item], wanted->type)
                              : qsp_default(lowering, wanted->type);
        wanted->operand = qsp_copy(lowering, (QspValue){wanted->type, value}).operand;
    }
    qsp_lower_in_registers(lowering, with_result, QSP_ANY);
}

static void lower_with_tables(QspLowering *lowering, const QspValue *arguments, uint32_t count,
                              bool with_result)
{
    IrOperand mark = qsp_open_call(lowering, with_result);
    for (uint32_t i = 0; i < count; i++)
        qsp_set_argument(lowering, ir_integer((int32_t)i), arguments[i]);
    qsp_lower_body(lowering, mark);
    IrOperand result = with_result ? qsp_read_result(lowering) : ir_no_value();
    QSP_EMIT(lowering, IR_UNDO_TO, mark);
    ir_emit(&lowering->builder, IR_RETURN, &result, with_result);
}

void qsp_lower_fragment(QspUnit *unit, QspRoutine *routine, QspConvention convention)
{
    IrModule *module = unit->compilation->module;
    IrOperand function = ir_add_function(module, routine->name, routine->position);
    IrRegisters *registers = ir_function(module, function)->registers;
    bool with_result = convention & 1;
    registers[IR_CLASS_REFERENCE].results = with_result;
    QspValue arguments[QSP_MOST_CONVENTIONAL_ARGUMENTS];
    uint32_t count = 0;
    for (convention >>= 1; convention > 3 && count < QSP_MOST_CONVENTIONAL_ARGUMENTS; convention >>= 2) {
        QspType type = (QspType)(convention & 3);
        IrClass bank = type == QSP_NUMBER ? IR_CLASS_RAW : IR_CLASS_REFERENCE;
        arguments[count++] = (QspValue){type, ir_register(bank, registers[bank].parameters++)};
    }
    qsp_analyse_routine(unit, routine);
    QspLowering lowering;
    qsp_begin_function(&lowering, unit, function);
    lowering.routine = routine;
    lowering.uses_locals = !routine->tangled;
    qsp_read_slots(&lowering);
    /* RESULT is in its table in 5.7, and after a clearing. */
    bool needs_result_table = with_result && !routine->result && (unit->legacy || routine->own_reach.clears);
    lowering.argument_count = qsp_copy(&lowering, (QspValue){QSP_NUMBER, ir_integer((int32_t)count)}).operand;
    if (routine->direct && !needs_result_table)
        lower_with_registers(&lowering, arguments, count, with_result);
    else
        lower_with_tables(&lowering, arguments, count, with_result);
    ir_end(&lowering.builder);
}

/* It costs a further lowering, so a screen goes without. With no RESULT, it could not give the global one. */
bool qsp_merits_quick_function(QspUnit *unit, QspRoutine *routine)
{
    VECTOR_EACH (QspRoutine *const, other, &unit->routines)
        if ((*other)->kind == QSP_ACTION)
            return false;
    return routine->direct && !routine->description && routine->listing->length <= LONGEST_QUICK_LOCATION &&
           (routine->result || unit->legacy || !qsp_reach(unit, routine)->clears);
}

IrOperand qsp_lower_quick_function(QspUnit *unit, QspRoutine *routine)
{
    IrModule *module = unit->compilation->module;
    IrOperand function = ir_add_function(module, routine->name, routine->position);
    IrRegisters *registers = ir_function(module, function)->registers;
    registers[IR_CLASS_RAW].parameters = 1;
    registers[IR_CLASS_REFERENCE].parameters = QSP_QUICK_ARGUMENTS;
    registers[IR_CLASS_REFERENCE].results = 1;
    QspValue arguments[QSP_QUICK_ARGUMENTS];
    for (uint32_t i = 0; i < QSP_QUICK_ARGUMENTS; i++)
        arguments[i] = (QspValue){QSP_ANY, ir_register(IR_CLASS_REFERENCE, i)};
    QspLowering lowering;
    qsp_begin_function(&lowering, unit, function);
    lowering.routine = routine;
    lowering.uses_locals = true;
    lowering.argument_count = ir_register(IR_CLASS_RAW, 0);
    lower_with_registers(&lowering, arguments, QSP_QUICK_ARGUMENTS, true);
    ir_end(&lowering.builder);
    return function;
}

QspValue qsp_call_by_name(QspLowering *lowering, IrOperand name, const QspValue *arguments, uint32_t count,
                          bool with_result)
{
    /* In 5.7 FUNC finds RESULT in its table. */
    if (count > QSP_QUICK_ARGUMENTS || (with_result && lowering->unit->legacy))
        return qsp_call_general(lowering, qsp_builtin(lowering, "location", QSP_NUMBER, &name, 1), arguments,
                                count, with_result);
    IrOperand function = qsp_builtin(lowering, "quickest", QSP_NUMBER, &name, 1);
    IrOperand general = qsp_new_label(lowering);
    IrOperand done = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_JUMP_LESS, function, ir_integer(0), general);
    IrOperand operands[1 + QSP_QUICK_ARGUMENTS] = {ir_integer((int32_t)count)};
    for (uint32_t i = 0; i < QSP_QUICK_ARGUMENTS; i++)
        operands[1 + i] = i < count ? qsp_box(lowering, arguments[i]) : ir_no_value();
    QspValue result = {QSP_ANY, qsp_new_register(lowering, QSP_ANY)};
    ir_call(&lowering->builder, function, &result.operand, 1, operands, COUNT_OF(operands));
    QSP_EMIT(lowering, IR_JUMP, done);
    qsp_bind(lowering, general);
    function = ir_binary(&lowering->builder, IR_SUBTRACT, ir_integer(0), function);
    IrOperand general_result = qsp_call_general(lowering, function, arguments, count, with_result).operand;
    QSP_EMIT(lowering, IR_MOVE, result.operand, general_result);
    qsp_bind(lowering, done);
    return result;
}

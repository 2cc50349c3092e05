/* The IR that no script spells out: raising an event, entering a location, and the root of every task. */
#include "frontend/qsp/lower/lower.h"

/* The undo mark under which the running code's locals start. A handler's start after its event's reveal. */
static IrOperand scope_base(QspLowering *lowering)
{
    return ir_variable(lowering->module, SLICE("scope base"), IR_VARIABLE_CELLS, 1);
}

static IrOperand mark_now(QspLowering *lowering)
{
    IrOperand mark = qsp_new_register(lowering, QSP_NUMBER);
    QSP_EMIT(lowering, IR_UNDO_MARK, mark);
    return mark;
}

static IrOperand begin_helper(QspLowering *lowering, QspUnit *unit, uint32_t raws, uint32_t results)
{
    IrModule *module = unit->compilation->module;
    IrOperand function = ir_add_function(module, SLICE(""), NO_POSITION);
    IrRegisters *registers = ir_function(module, function)->registers;
    registers[IR_CLASS_RAW].parameters = raws;
    registers[IR_CLASS_REFERENCE].parameters = 1;
    registers[IR_CLASS_REFERENCE].results = results;
    qsp_begin_function(lowering, unit, function);
    return function;
}

/* Calls a location's function with the items of a tuple as ARGS. */
static IrOperand call_with_tuple(QspLowering *lowering, IrOperand function, IrOperand tuple, bool with_result)
{
    IrOperand mark = qsp_open_call(lowering, with_result);
    qsp_builtin_effect(lowering, "set_arguments", &tuple, 1);
    ir_call(&lowering->builder, function, NULL, 0, &mark, 1);
    IrOperand result = with_result ? qsp_read_result(lowering) : ir_no_value();
    QSP_EMIT(lowering, IR_UNDO_TO, mark);
    return result;
}

/* The list is read afresh for each handler, since one may change it. */
static void call_handlers(QspLowering *lowering, IrOperand table, IrOperand arguments, IrOperand done)
{
    IrOperand index = qsp_copy(lowering, (QspValue){QSP_NUMBER, ir_integer(0)}).operand;
    IrOperand name = qsp_new_register(lowering, QSP_TEXT);
    IrOperand next = qsp_new_label(lowering);
    qsp_bind(lowering, next);
    QSP_EMIT(lowering, IR_TABLE_GET_TEXT, name, table, index);
    IrOperand handler = qsp_builtin(lowering, "handler", QSP_NUMBER, &name, 1);
    QSP_EMIT(lowering, IR_JUMP_EQUAL, handler, ir_integer(0), done);
    call_with_tuple(lowering, handler, arguments, false);
    QSP_EMIT(lowering, IR_ADD, index, index, ir_integer(1));
    QSP_EMIT(lowering, IR_JUMP, next);
}

/* A handler, or a task that a host starts, leaves the locals of the code under it alone when it clears all.
 */
static void restore_clearings(QspLowering *lowering, IrOperand count)
{
    IrOperand done = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_TABLE_STORE, qsp_clearings_table(lowering), ir_integer(0), count, done);
    qsp_bind(lowering, done);
}

/* raise(table of handlers, occasions). Handlers see no locals. */
static IrOperand raise_function(QspUnit *unit)
{
    if (unit->raise_function.kind != IR_ABSENT)
        return unit->raise_function;
    QspLowering lowering;
    unit->raise_function = begin_helper(&lowering, unit, 1, 0);
    IrOperand outer = mark_now(&lowering);
    IrOperand clearings = qsp_read_clearings(&lowering);
    if (!unit->legacy) {
        QSP_EMIT(&lowering, IR_UNDO_SAVE, scope_base(&lowering));
        ir_emit(&lowering.builder, IR_UNDO_REVEAL, NULL, 0);
        QSP_EMIT(&lowering, IR_UNDO_MARK, scope_base(&lowering));
    }
    IrOperand index = qsp_copy(&lowering, (QspValue){QSP_NUMBER, ir_integer(-1)}).operand;
    IrOperand next = qsp_new_label(&lowering);
    IrOperand done = qsp_new_label(&lowering);
    qsp_bind(&lowering, next);
    QSP_EMIT(&lowering, IR_ADD, index, index, ir_integer(1));
    IrOperand arguments =
        qsp_builtin(&lowering, "item", QSP_ANY, IR_OPERANDS(ir_register(IR_CLASS_REFERENCE, 0), index));
    QSP_EMIT(&lowering, IR_JUMP_KIND, arguments, ir_integer(0), done);
    call_handlers(&lowering, ir_register(IR_CLASS_RAW, 0), arguments, next);
    qsp_bind(&lowering, done);
    QSP_EMIT(&lowering, IR_UNDO_TO, outer);
    restore_clearings(&lowering, clearings);
    ir_end(&lowering.builder);
    return unit->raise_function;
}

void qsp_raise(QspLowering *lowering, Units variable, IrOperand occasions)
{
    IrOperand table = qsp_text_table(lowering, qsp_name(lowering->unit, variable));
    IrOperand function = raise_function(lowering->unit);
    ir_call(&lowering->builder, function, NULL, 0, IR_OPERANDS(table, occasions));
    qsp_reload_after_event(lowering);
}

/* In 5.9 the locals in force go too. The undo log is then padded, so that the marks of their scopes hold. */
void qsp_clear_variables(QspLowering *lowering)
{
    if (!lowering->unit->legacy) {
        IrOperand length = mark_now(lowering);
        IrOperand pad = qsp_new_label(lowering);
        IrOperand done = qsp_new_label(lowering);
        QSP_EMIT(lowering, IR_UNDO_TO, scope_base(lowering));
        qsp_bind(lowering, pad);
        IrOperand now = mark_now(lowering);
        QSP_EMIT(lowering, IR_JUMP_GREATER_EQUAL, now, length, done);
        QSP_EMIT(lowering, IR_UNDO_SAVE, scope_base(lowering));
        QSP_EMIT(lowering, IR_JUMP, pad);
        qsp_bind(lowering, done);
    }
    qsp_builtin_effect(lowering, "killvar", NULL, 0);
}

/* perform(job, number, tuple). To arrive, the number is a location's function and the tuple its arguments. */
static IrOperand perform_function(QspUnit *unit)
{
    QspLowering lowering;
    IrOperand function = begin_helper(&lowering, unit, 2, 1);
    IrOperand job = ir_register(IR_CLASS_RAW, 0);
    IrOperand target = ir_register(IR_CLASS_RAW, 1);
    IrOperand tuple = ir_register(IR_CLASS_REFERENCE, 0);
    IrOperand call = qsp_new_label(&lowering);
    IrOperand raise = qsp_new_label(&lowering);
    IrOperand done = qsp_new_label(&lowering);
    QSP_EMIT(&lowering, IR_JUMP_EQUAL, job, ir_integer(QSP_JOB_CALL), call);
    QSP_EMIT(&lowering, IR_JUMP_EQUAL, job, ir_integer(QSP_JOB_RAISE), raise);
    IrOperand mark = mark_now(&lowering);
    ir_call(&lowering.builder, target, NULL, 0, &mark, 1);
    QSP_EMIT(&lowering, IR_UNDO_TO, mark);
    qsp_raise(&lowering, QSP_UNITS("ONNEWLOC"), qsp_builtin(&lowering, "tuple", QSP_TUPLE, &tuple, 1));
    QSP_EMIT(&lowering, IR_JUMP, done);

    qsp_bind(&lowering, call);
    if (unit->legacy) {
        /* A link or a request gives no tuple and takes no answer, so in 5.7 its RESULT is the global one. */
        IrOperand answers = qsp_new_label(&lowering);
        QSP_EMIT(&lowering, IR_JUMP_OTHER_KIND, tuple, ir_integer(0), answers);
        call_with_tuple(&lowering, target, tuple, false);
        QSP_EMIT(&lowering, IR_JUMP, done);
        qsp_bind(&lowering, answers);
    }
    IrOperand result = call_with_tuple(&lowering, target, tuple, true);
    QSP_EMIT(&lowering, IR_RETURN, result);

    qsp_bind(&lowering, raise);
    ir_call(&lowering.builder, raise_function(unit), NULL, 0, IR_OPERANDS(target, tuple));
    qsp_bind(&lowering, done);
    ir_end(&lowering.builder);
    return function;
}

/* GOTO unwinds to here, and the model then says where to go. */
IrOperand qsp_lower_root(QspUnit *unit)
{
    IrOperand perform = perform_function(unit);
    QspLowering lowering;
    IrOperand root = begin_helper(&lowering, unit, 2, 1);
    ir_function(lowering.module, root)->catches = true;
    IrOperand job = ir_register(IR_CLASS_RAW, 0);
    IrOperand target = ir_register(IR_CLASS_RAW, 1);
    IrOperand tuple = ir_register(IR_CLASS_REFERENCE, 0);
    IrOperand result = qsp_new_register(&lowering, QSP_ANY);
    IrOperand run = qsp_new_label(&lowering);
    IrOperand work = qsp_new_label(&lowering);
    IrOperand next = qsp_new_label(&lowering);
    /* Code made at run time can bring no slots of its own. */
    qsp_window(&lowering, true);
    qsp_window(&lowering, false);
    QSP_EMIT(&lowering, IR_UNDO_SAVE, scope_base(&lowering));
    IrOperand base = mark_now(&lowering);
    IrOperand clearings = qsp_read_clearings(&lowering);
    QSP_EMIT(&lowering, IR_MOVE, scope_base(&lowering), base);
    QSP_EMIT(&lowering, IR_JUMP_EQUAL, job, ir_integer(QSP_JOB_ARRIVE), next);
    QSP_EMIT(&lowering, IR_JUMP_EQUAL, job, ir_integer(QSP_JOB_RUN), run);
    qsp_bind(&lowering, work);
    ir_call(&lowering.builder, perform, &result, 1, IR_OPERANDS(job, target, tuple));
    QSP_EMIT(&lowering, IR_JUMP, next);

    qsp_bind(&lowering, run);
    ir_call(&lowering.builder, ir_import(lowering.module, "chosen"), &target, 1, &target, 1);
    QSP_EMIT(&lowering, IR_JUMP_EQUAL, target, ir_integer(0), next);
    ir_call(&lowering.builder, target, NULL, 0, &base, 1);

    qsp_bind(&lowering, next);
    QSP_EMIT(&lowering, IR_UNDO_TO, base);
    QSP_EMIT(&lowering, IR_MOVE, job, ir_integer(QSP_JOB_ARRIVE));
    ir_call(&lowering.builder, ir_import(lowering.module, "arrival_arguments"), &tuple, 1, NULL, 0);
    ir_call(&lowering.builder, ir_import(lowering.module, "arrive"), &target, 1, NULL, 0);
    QSP_EMIT(&lowering, IR_JUMP_NOT_EQUAL, target, ir_integer(0), work);
    QSP_EMIT(&lowering, IR_UNDO_TO, ir_integer(0));
    restore_clearings(&lowering, clearings);
    QSP_EMIT(&lowering, IR_RETURN, result);
    ir_end(&lowering.builder);
    return root;
}

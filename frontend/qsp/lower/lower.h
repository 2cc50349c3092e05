/* Lowering: from the syntax tree to IR.
 *
 * Every routine can have a general function, which takes the undo mark of its scope and finds ARGS and
 * RESULT in their tables. Where analysis allows, known callers use a direct function instead, which takes
 * the items of ARGS that it reads as parameters and returns RESULT. */
#ifndef MODVM_FRONTEND_QSP_LOWER_LOWER_H
#define MODVM_FRONTEND_QSP_LOWER_LOWER_H

#include "frontend/qsp/contract.h"
#include "frontend/qsp/syntax.h"

/* A number is a raw operand and all else a reference. Only QSP_ANY may hold nothing. */
typedef struct QspValue {
    QspType type;
    IrOperand operand;
} QspValue;

typedef VECTOR(IrOperand) QspOperands;
typedef struct QspScope QspScope;

typedef struct QspLowering {
    QspUnit *unit;
    IrModule *module;
    IrBuilder builder;
    QspRoutine *routine;
    bool uses_locals; /* LOCAL variables may be in registers */
    bool direct;      /* ARGS and RESULT are */
    IrOperand argument_count, has_result;
    IrOperand clearings;       /* their count at the start, if a callee may clear all variables */
    VECTOR(QspLocal *) shared; /* those in scope, outermost first */
    IrOperand exit;
    QspScope *scope;
    IrOperand wanted_label, label_function; /* in a tangled routine */
} QspLowering;

#define QSP_EMIT(lowering, operation, ...) IR_EMIT(&(lowering)->builder, operation, __VA_ARGS__)

/* value.c */
void qsp_begin_function(QspLowering *lowering, QspUnit *unit, IrOperand function);
IrOperand qsp_new_register(QspLowering *lowering, QspType type);
IrOperand qsp_new_label(QspLowering *lowering);
void qsp_bind(QspLowering *lowering, IrOperand label);
/* Puts what follows out of line, at `label`, until qsp_end_rarely() jumps back to `resume`. */
void qsp_begin_rarely(QspLowering *lowering, IrOperand label);
void qsp_end_rarely(QspLowering *lowering, IrOperand resume);
IrOperand qsp_constant(QspLowering *lowering, Units text);
IrOperand qsp_window(QspLowering *lowering, bool main);
/* Calls a built-in for a result of that type, or for its effect alone. */
IrOperand qsp_builtin(QspLowering *lowering, const char *name, QspType type, const IrOperand *arguments,
                      size_t count);
void qsp_builtin_effect(QspLowering *lowering, const char *name, const IrOperand *arguments, size_t count);
/* 0, '', [] or nothing. */
IrOperand qsp_default(QspLowering *lowering, QspType type);
QspValue qsp_copy(QspLowering *lowering, QspValue value);
IrOperand qsp_box(QspLowering *lowering, QspValue value);
/* As an assignment converts it. This may fail. */
IrOperand qsp_convert(QspLowering *lowering, QspValue value, QspType type);
/* As a read with that prefix sees it. */
IrOperand qsp_filter(QspLowering *lowering, QspValue value, QspType type);
/* An operand that joins as the value's text. */
IrOperand qsp_as_part(QspLowering *lowering, QspValue value, bool scalar);
/* IR_JOIN, IR_APPEND or IR_TABLE_APPEND; the first `fixed` operands are not parts. Frees the list. */
void qsp_emit_join(QspLowering *lowering, IrOperation operation, QspOperands *operands, uint32_t fixed);
/* +, -, *, / or MOD. */
QspValue qsp_arithmetic(QspLowering *lowering, QspWord word, QspValue left, QspValue right, QspType type);

/* expression.c */
QspValue qsp_lower_value(QspLowering *lowering, QspExpression *expression);
/* The same for an expression that is part of no other. */
QspValue qsp_lower_whole(QspLowering *lowering, QspExpression *expression);
/* The same, converted to a number. */
IrOperand qsp_lower_number(QspLowering *lowering, QspExpression *expression);
/* Adds the operands whose join is a whole expression's text. */
void qsp_lower_parts(QspLowering *lowering, QspExpression *expression, QspOperands *parts);
/* Jumps to `target` if a whole expression's truth is `when`. */
void qsp_lower_test(QspLowering *lowering, QspExpression *expression, bool when, IrOperand target);
/* Evaluates an operation's operands in order, each converted as its word asks. */
void qsp_lower_operands(QspLowering *lowering, QspExpression *operation, uint32_t first, QspValue *values);
/* Calls the operation's built-in; a statement's result is of type QSP_ANY. */
QspValue qsp_lower_builtin(QspLowering *lowering, QspExpression *operation);

/* variable.c */
IrOperand qsp_table(QspLowering *lowering, QspName *name);
/* The table with a variable's texts. */
IrOperand qsp_text_table(QspLowering *lowering, QspName *name);
bool qsp_in_register(const QspLowering *lowering, const QspExpression *variable);
IrOperand qsp_read_item(QspLowering *lowering, QspName *name, IrOperand item, QspType type);
void qsp_write_item(QspLowering *lowering, QspName *name, IrOperand item, QspValue value);
QspValue qsp_lower_variable(QspLowering *lowering, QspExpression *variable);
/* A copy of such a variable in a register would keep the next text from being added in place, so where its
 * length is enough, that is read alone. */
bool qsp_is_text_in_table(const QspLowering *lowering, const QspExpression *expression);
IrOperand qsp_lower_text_length(QspLowering *lowering, QspExpression *variable);
/* An assignment or a LOCAL; `mark` is that of its scope, if it hides a table. */
void qsp_lower_assignment(QspLowering *lowering, const QspStatement *statement, IrOperand mark);

/* key.c: the number of the item that an index means, which is -1 for a key that is absent and not added. */
IrOperand qsp_lower_index(QspLowering *lowering, IrOperand table, QspExpression *index, bool adds);

/* expose.c. A NULL `local` stands for ARGS and RESULT, and a NULL `callee` for unknown code. */
IrOperand qsp_clearings_table(QspLowering *lowering);
IrOperand qsp_read_clearings(QspLowering *lowering);
/* At the start of a direct function. */
void qsp_watch_clearings(QspLowering *lowering);
/* At the start of a shared local's scope. */
void qsp_prepare_to_share(QspLowering *lowering, QspLocal *local);
bool qsp_may_be_exposed(const QspLowering *lowering, const QspLocal *local);
/* Gives the label to bind after the code that is for an exposed variable. */
IrOperand qsp_skip_if_unexposed(QspLowering *lowering, const QspLocal *local);
/* After a write to its register. */
void qsp_write_through(QspLowering *lowering, const QspLocal *local);
void qsp_expose_all(QspLowering *lowering);
void qsp_expose_to(QspLowering *lowering, QspRoutine *callee);
void qsp_reload_after_call(QspLowering *lowering, QspRoutine *callee);
void qsp_reload_after_event(QspLowering *lowering);
/* Ends the scope of the shared locals from that one on. */
void qsp_withdraw_shared(QspLowering *lowering, uint32_t first);

/* call.c */
/* The routine's function, which is built later if it is new. */
IrOperand qsp_function_of(QspUnit *unit, QspRoutine *routine, bool direct);
/* Gives a call its own ARGS, and its own RESULT if `with_result` or not in 5.7. Returns the mark. */
IrOperand qsp_open_call(QspLowering *lowering, bool with_result);
IrOperand qsp_read_result(QspLowering *lowering);
void qsp_set_argument(QspLowering *lowering, IrOperand item, QspValue value);
QspValue qsp_call_general(QspLowering *lowering, IrOperand function, const QspValue *arguments,
                          uint32_t count, bool with_result);
QspValue qsp_lower_call(QspLowering *lowering, QspExpression *call);
/* The body of a function whose ARGS are in their registers. If it `returns` RESULT, that is as this type. */
void qsp_lower_in_registers(QspLowering *lowering, bool returns, QspType type);
/* Builds every function that has been asked for. */
void qsp_lower_pending(QspUnit *unit);

/* computed.c */
QspValue qsp_call_fragment(QspLowering *lowering, IrOperand text, const QspValue *arguments, uint32_t count,
                           bool with_result);
QspValue qsp_call_by_name(QspLowering *lowering, IrOperand name, const QspValue *arguments, uint32_t count,
                          bool with_result);
/* Of the location that the unit has read. */
bool qsp_merits_quick_function(QspUnit *unit, QspRoutine *routine);
IrOperand qsp_lower_quick_function(QspUnit *unit, QspRoutine *routine);
/* At the start of a template. */
void qsp_read_slots(QspLowering *lowering);
/* The convention is not 0. */
void qsp_lower_fragment(QspUnit *unit, QspRoutine *routine, QspConvention convention);

/* command.c: a statement that is a keyword with arguments, or a bare expression. */
void qsp_lower_command(QspLowering *lowering, QspExpression *command);
void qsp_lower_show(QspLowering *lowering, QspExpression *expression);

/* block.c: `mark` is given where the caller undoes the routine's locals. */
void qsp_lower_body(QspLowering *lowering, IrOperand mark);

/* events.c */
/* Runs the locations that the variable lists, once for each tuple of arguments in `occasions`. */
void qsp_raise(QspLowering *lowering, Units variable, IrOperand occasions);
void qsp_clear_variables(QspLowering *lowering);
IrOperand qsp_lower_root(QspUnit *unit);

#endif

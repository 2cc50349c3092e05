/* Variables in registers that other code may come to see.
 *
 * Such a variable is exposed when that first can happen. From then on its table is its home and its register
 * a copy: each write goes to both, and it is read again after each call that may have changed it.
 *
 * A shared LOCAL is exposed just before a call that may reach it. Its exposure is a register that holds the
 * undo mark from before its table was hidden, or UNEXPOSED. ARGS and RESULT are exposed by code that clears
 * all variables, after which their names mean the global ones; a count of clearings tells that. */
#include "frontend/qsp/lower/lower.h"

/* As a mark, it undoes nothing. */
#define UNEXPOSED ir_integer(INT32_MAX)

IrOperand qsp_clearings_table(QspLowering *lowering)
{
    return ir_variable(lowering->module, SLICE(QSP_CLEARINGS), IR_VARIABLE_TABLE, 1);
}

IrOperand qsp_read_clearings(QspLowering *lowering)
{
    IrOperand count = qsp_new_register(lowering, QSP_NUMBER);
    QSP_EMIT(lowering, IR_TABLE_GET, count, qsp_clearings_table(lowering), ir_integer(0));
    return count;
}

void qsp_watch_clearings(QspLowering *lowering)
{
    QspRoutine *routine = lowering->routine;
    /* 5.7 clears only the innermost ARGS. */
    if (!lowering->unit->legacy &&
        (routine->arguments.count || routine->counts_arguments || routine->result) &&
        qsp_reach(lowering->unit, routine)->clears)
        lowering->clearings = qsp_read_clearings(lowering);
}

bool qsp_may_be_exposed(const QspLowering *lowering, const QspLocal *local)
{
    return !local || local->special ? lowering->clearings.kind != IR_ABSENT : local->shared;
}

IrOperand qsp_skip_if_unexposed(QspLowering *lowering, const QspLocal *local)
{
    IrOperand past = qsp_new_label(lowering);
    if (!local || local->special) {
        IrOperand now = qsp_read_clearings(lowering);
        QSP_EMIT(lowering, IR_JUMP_EQUAL, now, lowering->clearings, past);
    } else {
        QSP_EMIT(lowering, IR_JUMP_EQUAL, local->exposure, UNEXPOSED, past);
    }
    return past;
}

static IrOperand item_of(const QspLocal *local)
{
    return ir_integer(local->item < 0 ? 0 : local->item);
}

static void write_to_table(QspLowering *lowering, const QspLocal *local)
{
    qsp_write_item(lowering, local->name, item_of(local), (QspValue){local->type, local->operand});
}

static void read_from_table(QspLowering *lowering, const QspLocal *local)
{
    IrOperand value = qsp_read_item(lowering, local->name, item_of(local), local->type);
    QSP_EMIT(lowering, IR_MOVE, local->operand, value);
}

void qsp_write_through(QspLowering *lowering, const QspLocal *local)
{
    if (!qsp_may_be_exposed(lowering, local))
        return;
    IrOperand done = qsp_skip_if_unexposed(lowering, local);
    write_to_table(lowering, local);
    qsp_bind(lowering, done);
}

void qsp_prepare_to_share(QspLowering *lowering, QspLocal *local)
{
    local->exposure = qsp_copy(lowering, (QspValue){QSP_NUMBER, UNEXPOSED}).operand;
}

/* The outer ones go first, since the end of an inner scope undoes all that was logged in it. */
static void expose_first(QspLowering *lowering, uint32_t count)
{
    if (!count)
        return;
    IrOperand done = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_JUMP_NOT_EQUAL, lowering->shared.items[count - 1]->exposure, UNEXPOSED, done);
    for (uint32_t i = 0; i < count; i++) {
        const QspLocal *local = lowering->shared.items[i];
        IrOperand next = qsp_new_label(lowering);
        if (i + 1 < count)
            QSP_EMIT(lowering, IR_JUMP_NOT_EQUAL, local->exposure, UNEXPOSED, next);
        QSP_EMIT(lowering, IR_UNDO_MARK, local->exposure);
        QSP_EMIT(lowering, IR_UNDO_HIDE, qsp_table(lowering, local->name), local->exposure);
        write_to_table(lowering, local);
        qsp_bind(lowering, next);
    }
    qsp_bind(lowering, done);
}

void qsp_expose_all(QspLowering *lowering)
{
    expose_first(lowering, lowering->shared.count);
}

void qsp_expose_to(QspLowering *lowering, QspRoutine *callee)
{
    uint32_t count = lowering->shared.count;
    while (count && !qsp_reaches(qsp_reach(lowering->unit, callee), lowering->shared.items[count - 1]->name))
        count--;
    expose_first(lowering, count);
}

static void reload_specials(QspLowering *lowering)
{
    const QspRoutine *routine = lowering->routine;
    IrOperand done = qsp_skip_if_unexposed(lowering, NULL);
    VECTOR_EACH (QspLocal *, argument, &routine->arguments)
        read_from_table(lowering, *argument);
    if (routine->result)
        read_from_table(lowering, routine->result);
    if (routine->counts_arguments)
        QSP_EMIT(lowering, IR_TABLE_LENGTH, lowering->argument_count,
                 qsp_table(lowering, lowering->unit->arguments));
    qsp_bind(lowering, done);
}

/* An event's handler sees no locals, but it does see one that a clearing has made global. */
static void reload(QspLowering *lowering, const QspReach *reach)
{
    VECTOR_EACH (QspLocal *, local, &lowering->shared) {
        if (qsp_reaches(reach, (*local)->name)) {
            read_from_table(lowering, *local);
        } else if (reach->leaves) {
            IrOperand done = qsp_skip_if_unexposed(lowering, *local);
            read_from_table(lowering, *local);
            qsp_bind(lowering, done);
        }
    }
    if (qsp_may_be_exposed(lowering, NULL) && reach->leaves)
        reload_specials(lowering);
}

void qsp_reload_after_call(QspLowering *lowering, QspRoutine *callee)
{
    if (lowering->shared.count || qsp_may_be_exposed(lowering, NULL))
        reload(lowering, qsp_reach(lowering->unit, callee));
}

void qsp_reload_after_event(QspLowering *lowering)
{
    reload(lowering, &(QspReach){.leaves = true});
}

void qsp_withdraw_shared(QspLowering *lowering, uint32_t first)
{
    /* The first is exposed if any is, and has the lowest mark. */
    if (first < lowering->shared.count)
        QSP_EMIT(lowering, IR_UNDO_TO, lowering->shared.items[first]->exposure);
}

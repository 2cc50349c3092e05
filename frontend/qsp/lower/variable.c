/* Reading and assigning variables, which are tables unless analysis has put them in registers. */
#include "frontend/qsp/lower/lower.h"

#include "ir/base/text/text.h"

/* One item of a variable, with its index worked out. */
typedef struct Target {
    QspExpression *variable;
    QspLocal *local; /* if it is in a register */
    IrOperand item;
} Target;

static IrOperand declare_table(QspLowering *lowering, const QspName *name, const char *ending)
{
    Heap *heap = lowering->unit->heap;
    Slice spelling = qsp_to_utf8(heap, name->text);
    if (*ending)
        spelling = slice_format(heap, "%s%s", spelling.bytes, ending);
    return ir_variable(lowering->module, spelling, IR_VARIABLE_TABLE, 1);
}

IrOperand qsp_table(QspLowering *lowering, QspName *name)
{
    if (name->table.kind == IR_ABSENT)
        name->table = declare_table(lowering, name, "");
    return name->table;
}

IrOperand qsp_text_table(QspLowering *lowering, QspName *name)
{
    if (!lowering->unit->legacy)
        return qsp_table(lowering, name);
    if (name->text_table.kind == IR_ABSENT)
        name->text_table = declare_table(lowering, name, QSP_TEXT_TABLE_ENDING);
    return name->text_table;
}

bool qsp_in_register(const QspLowering *lowering, const QspExpression *variable)
{
    const QspLocal *local = variable->local;
    return local && (local->special ? lowering->direct : lowering->uses_locals && !local->in_table);
}

IrOperand qsp_read_item(QspLowering *lowering, QspName *name, IrOperand item, QspType type)
{
    IrOperand value = qsp_new_register(lowering, type);
    if (type == QSP_TEXT)
        QSP_EMIT(lowering, IR_TABLE_GET_TEXT, value, qsp_text_table(lowering, name), item);
    else
        QSP_EMIT(lowering, IR_TABLE_GET, value, qsp_table(lowering, name), item);
    return type == QSP_TUPLE ? qsp_filter(lowering, (QspValue){QSP_ANY, value}, type) : value;
}

/* In 5.7 the table of numbers gives a variable its length. */
static void cover_text_item(QspLowering *lowering, QspName *name, IrOperand item)
{
    if (!lowering->unit->legacy)
        return;
    IrOperand absent = qsp_new_label(lowering);
    QSP_EMIT(lowering, IR_TABLE_LOAD, qsp_new_register(lowering, QSP_NUMBER), qsp_table(lowering, name), item,
             absent);
    qsp_begin_rarely(lowering, absent);
    QSP_EMIT(lowering, IR_TABLE_SET, qsp_table(lowering, name), item, ir_integer(0));
    qsp_end_rarely(lowering, qsp_new_label(lowering));
}

void qsp_write_item(QspLowering *lowering, QspName *name, IrOperand item, QspValue value)
{
    bool is_text = value.type == QSP_TEXT;
    QSP_EMIT(lowering, IR_TABLE_SET, is_text ? qsp_text_table(lowering, name) : qsp_table(lowering, name),
             item, value.operand);
    if (is_text)
        cover_text_item(lowering, name, item);
}

static IrOperand lower_item(QspLowering *lowering, QspExpression *variable, bool writing)
{
    if (!variable->count && !variable->at_end)
        return ir_integer(0);
    IrOperand table = qsp_table(lowering, variable->name);
    if (variable->at_end) {
        IrOperand length = qsp_new_register(lowering, QSP_NUMBER);
        QSP_EMIT(lowering, IR_TABLE_LENGTH, length, table);
        return writing ? length : ir_binary(&lowering->builder, IR_SUBTRACT, length, ir_integer(1));
    }
    return qsp_lower_index(lowering, table, variable->operands[0], writing);
}

static Target find_target(QspLowering *lowering, QspExpression *variable, bool writing)
{
    if (qsp_in_register(lowering, variable))
        return (Target){variable, variable->local, ir_integer(0)};
    return (Target){variable, NULL, lower_item(lowering, variable, writing)};
}

static QspValue read_target(QspLowering *lowering, Target target)
{
    QspType type = target.variable->type;
    if (target.local) {
        /* A call later in the expression may change the register. */
        QspValue value = {type, target.local->operand};
        return qsp_may_be_exposed(lowering, target.local) ? qsp_copy(lowering, value) : value;
    }
    return (QspValue){type, qsp_read_item(lowering, target.variable->name, target.item, type)};
}

QspValue qsp_lower_variable(QspLowering *lowering, QspExpression *variable)
{
    return read_target(lowering, find_target(lowering, variable, false));
}

bool qsp_is_text_in_table(const QspLowering *lowering, const QspExpression *expression)
{
    return expression->kind == QSP_VARIABLE && expression->type == QSP_TEXT &&
           expression->early.kind == IR_ABSENT && !qsp_in_register(lowering, expression);
}

IrOperand qsp_lower_text_length(QspLowering *lowering, QspExpression *variable)
{
    IrOperand item = lower_item(lowering, variable, false);
    IrOperand length = qsp_new_register(lowering, QSP_NUMBER);
    QSP_EMIT(lowering, IR_ITEM_LENGTH, length, qsp_text_table(lowering, variable->name), item);
    return length;
}

static void reset_register(QspLowering *lowering, const QspLocal *local)
{
    IrOperand empty = qsp_default(lowering, local->type);
    QSP_EMIT(lowering, IR_MOVE, local->operand, empty);
}

static void name_local(QspLowering *lowering, const QspLocal *local)
{
    Heap *heap = lowering->unit->heap;
    Buffer name = {0};
    if (local->type == QSP_TEXT || local->type == QSP_TUPLE)
        VECTOR_PUSH(heap, &name, local->type == QSP_TEXT ? '$' : '%');
    if (local == lowering->routine->result)
        buffer_append(heap, &name, SLICE("RESULT"));
    else if (local->special)
        buffer_format(heap, &name, "ARGS[%d]", local->item);
    else
        text_append_units(heap, &name, local->name->text);
    ir_name_local(&lowering->builder, (IrLocal){buffer_slice(&name), local->operand});
}

/* What else changes when a variable is set in its register. */
static void note_write(QspLowering *lowering, const QspLocal *local)
{
    if (lowering->module->names_locals)
        name_local(lowering, local);
    qsp_write_through(lowering, local);
    if (!local->special)
        return;
    if (local == lowering->routine->result && lowering->routine->may_omit_result)
        QSP_EMIT(lowering, IR_MOVE, lowering->has_result, ir_integer(1));
    VECTOR_EACH (QspLocal *, other, &lowering->routine->arguments)
        if (*other != local && (*other)->item == local->item && !lowering->unit->legacy)
            reset_register(lowering, *other);
}

static bool always_converts(QspType from, QspType to)
{
    return from == to || to != QSP_NUMBER;
}

static void write_target(QspLowering *lowering, Target target, QspValue value)
{
    QspType type = target.variable->type;
    /* At a negative index 5.9 does nothing, and so does not mind the value's type. */
    bool may_skip = !always_converts(value.type, type) && !lowering->unit->legacy;
    IrOperand done = qsp_new_label(lowering);
    if (may_skip)
        QSP_EMIT(lowering, IR_JUMP_LESS, target.item, ir_integer(0), done);
    value = (QspValue){type, qsp_convert(lowering, value, type)};
    if (target.local) {
        QSP_EMIT(lowering, IR_MOVE, target.local->operand, value.operand);
        note_write(lowering, target.local);
    } else {
        qsp_write_item(lowering, target.variable->name, target.item, value);
    }
    if (may_skip)
        qsp_bind(lowering, done);
}

static void assign(QspLowering *lowering, QspExpression *variable, QspWord word, QspValue value)
{
    if (variable->kind == QSP_FAULT) {
        qsp_lower_value(lowering, variable);
        return;
    }
    Target target = find_target(lowering, variable, true);
    if (word != QSP_WORD_NONE) {
        QspValue old = read_target(lowering, target);
        bool scalars = old.type <= QSP_TEXT && value.type <= QSP_TEXT;
        bool numbers = word == QSP_WORD_ADD ? old.type == QSP_NUMBER && value.type == QSP_NUMBER : scalars;
        value = qsp_arithmetic(lowering, word, old, value, numbers ? QSP_NUMBER : QSP_ANY);
    }
    write_target(lowering, target, value);
}

/* Leaves an item that there was no value for holding nothing. */
static void reset(QspLowering *lowering, QspExpression *variable)
{
    if (variable->kind == QSP_FAULT) {
        qsp_lower_value(lowering, variable);
        return;
    }
    Target target = find_target(lowering, variable, false);
    if (target.local) {
        reset_register(lowering, target.local);
    } else if (!variable->at_end) {
        IrOperand done = qsp_new_label(lowering);
        QSP_EMIT(lowering, IR_TABLE_STORE, qsp_table(lowering, variable->name), target.item, ir_no_value(),
                 done);
        qsp_bind(lowering, done);
    }
}

/* `operands` starts with two free places. */
static void append_parts(QspLowering *lowering, QspExpression *variable, QspOperands *operands)
{
    Target target = find_target(lowering, variable, true);
    if (target.local) {
        operands->items[0] = target.local->operand;
        memmove(operands->items + 1, operands->items + 2, (--operands->count - 1) * sizeof(IrOperand));
        qsp_emit_join(lowering, IR_APPEND, operands, 1);
        note_write(lowering, target.local);
        return;
    }
    operands->items[0] = qsp_text_table(lowering, variable->name);
    operands->items[1] = target.item;
    qsp_emit_join(lowering, IR_TABLE_APPEND, operands, 2);
    cover_text_item(lowering, variable->name, target.item);
}

static bool is_whole_variable(const QspExpression *expression)
{
    return expression->kind == QSP_VARIABLE && !expression->count && !expression->at_end;
}

/* Whether the value is `variable` with more joined to it. */
static bool extends(const QspUnit *unit, QspExpression *value, const QspExpression *variable)
{
    if (value->calls || !qsp_is_join(unit, value))
        return false;
    while (qsp_is_join(unit, value))
        value = value->operands[0];
    return is_whole_variable(value) && is_whole_variable(variable) && value->name == variable->name &&
           value->type == QSP_TEXT;
}

static void lower_extension(QspLowering *lowering, QspExpression *value, QspOperands *parts)
{
    if (!qsp_is_join(lowering->unit, value))
        return;
    lower_extension(lowering, value->operands[0], parts);
    for (uint32_t i = 1; i < value->count; i++)
        qsp_lower_parts(lowering, value->operands[i], parts);
}

/* `$s += text` and `$s = $s + text` add to the string in place. */
static bool try_append(QspLowering *lowering, const QspStatement *statement)
{
    QspExpression *variable = statement->targets[0];
    QspExpression *value = statement->value;
    if (statement->kind != QSP_ASSIGN || variable->kind != QSP_VARIABLE || variable->type != QSP_TEXT ||
        qsp_type(lowering->unit, value) != QSP_TEXT)
        return false;
    bool compound = statement->word == QSP_WORD_ADD;
    if (!compound && (statement->word != QSP_WORD_NONE || !extends(lowering->unit, value, variable)))
        return false;
    QspOperands operands = {0};
    VECTOR_RESERVE(lowering->unit->heap, &operands, 2);
    operands.count = 2;
    (compound ? qsp_lower_parts : lower_extension)(lowering, value, &operands);
    /* A part that is the target's own register would change under a join that is emitted in batches. */
    for (uint32_t i = 2; i < operands.count && qsp_in_register(lowering, variable); i++)
        if (ir_same(operands.items[i], variable->local->operand))
            operands.items[i] = qsp_copy(lowering, (QspValue){QSP_TEXT, operands.items[i]}).operand;
    append_parts(lowering, variable, &operands);
    return true;
}

/* `$s = mid($s, n)` cuts the string in place. */
static bool try_shorten(QspLowering *lowering, const QspStatement *statement)
{
    QspExpression *variable = statement->targets[0];
    QspExpression *value = statement->value;
    if (statement->kind != QSP_ASSIGN || statement->word != QSP_WORD_NONE || !is_whole_variable(variable) ||
        variable->type != QSP_TEXT || !qsp_is_operation(value, QSP_WORD_MID) || value->calls)
        return false;
    const QspExpression *whole = value->operands[0];
    if (!is_whole_variable(whole) || whole->name != variable->name || whole->type != QSP_TEXT)
        return false;
    QspValue values[3] = {[2].operand = ir_integer(INT32_MAX)};
    qsp_lower_operands(lowering, value, 1, values);
    if (qsp_in_register(lowering, variable)) {
        IrOperand text = variable->local->operand;
        QSP_EMIT(lowering, IR_TEXT_PART, text, text, values[1].operand, ir_integer(1), values[2].operand);
        note_write(lowering, variable->local);
        return true;
    }
    qsp_builtin_effect(
        lowering, "shorten",
        IR_OPERANDS(qsp_text_table(lowering, variable->name), values[1].operand, values[2].operand));
    cover_text_item(lowering, variable->name, ir_integer(0));
    return true;
}

static void declare_targets(QspLowering *lowering, const QspStatement *statement, IrOperand mark)
{
    for (uint32_t i = 0; statement->kind == QSP_DECLARE && i < statement->target_count; i++) {
        QspExpression *target = statement->targets[i];
        if (target->kind == QSP_FAULT) {
            qsp_lower_value(lowering, target);
        } else if (!qsp_in_register(lowering, target)) {
            QSP_EMIT(lowering, IR_UNDO_HIDE, qsp_table(lowering, target->name), mark);
        } else if (target->declares) {
            target->local->operand = qsp_new_register(lowering, target->type);
            if (!statement->value || statement->target_count > 1)
                reset_register(lowering, target->local);
            if (target->local->shared)
                VECTOR_PUSH(lowering->unit->heap, &lowering->shared, target->local);
        }
    }
}

/* a, b = x, y with no tuple made. */
static void assign_each(QspLowering *lowering, const QspStatement *statement, IrOperand mark)
{
    QspExpression *tuple = statement->value;
    QspValue values[QSP_MOST_ARGUMENTS];
    qsp_lower_operands(lowering, tuple, 0, values);
    for (uint32_t i = 0; i < tuple->count; i++)
        values[i] = qsp_copy(lowering, values[i]);
    declare_targets(lowering, statement, mark);
    for (uint32_t i = 0; i < statement->target_count; i++) {
        if (i < tuple->count)
            assign(lowering, statement->targets[i], statement->word, values[i]);
        else
            reset(lowering, statement->targets[i]);
    }
}

/* The last target takes a tuple of what is left over, and a target that gets no value is reset. */
static void assign_shares(QspLowering *lowering, const QspStatement *statement, QspValue value)
{
    value = qsp_copy(lowering, value);
    IrOperand tuple = qsp_convert(lowering, value, QSP_TUPLE);
    IrOperand count = qsp_builtin(lowering, "len", QSP_NUMBER, &tuple, 1);
    for (uint32_t i = 0; i < statement->target_count; i++) {
        IrOperand index = ir_integer((int32_t)i);
        IrOperand absent = qsp_new_label(lowering);
        IrOperand done = qsp_new_label(lowering);
        QSP_EMIT(lowering, IR_JUMP_LESS_EQUAL, count, index, absent);
        const char *share = i + 1 < statement->target_count ? "item" : "last_share";
        IrOperand item = qsp_builtin(lowering, share, QSP_ANY, IR_OPERANDS(tuple, index));
        assign(lowering, statement->targets[i], statement->word, (QspValue){QSP_ANY, item});
        QSP_EMIT(lowering, IR_JUMP, done);
        qsp_bind(lowering, absent);
        reset(lowering, statement->targets[i]);
        qsp_bind(lowering, done);
    }
}

void qsp_lower_assignment(QspLowering *lowering, const QspStatement *statement, IrOperand mark)
{
    QspExpression *source = statement->value;
    bool several = statement->target_count > 1;
    if (!source) {
        declare_targets(lowering, statement, mark);
    } else if (several && qsp_is_operation(source, QSP_WORD_TUPLE) &&
               source->count <= statement->target_count) {
        assign_each(lowering, statement, mark);
    } else if (several || !(try_append(lowering, statement) || try_shorten(lowering, statement))) {
        /* With no index, nothing comes between working out the value and converting it. */
        const QspExpression *first = statement->targets[0];
        bool is_number = !several && statement->word == QSP_WORD_NONE && is_whole_variable(first) &&
                         first->type == QSP_NUMBER && statement->kind == QSP_ASSIGN;
        QspValue value = is_number ? (QspValue){QSP_NUMBER, qsp_lower_number(lowering, source)}
                                   : qsp_lower_whole(lowering, source);
        declare_targets(lowering, statement, mark);
        if (several)
            assign_shares(lowering, statement, value);
        else
            assign(lowering, statement->targets[0], statement->word, value);
    }
}

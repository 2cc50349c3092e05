/* Blocks, their scopes, and JUMP.
 *
 * Most jumps stay in their block or leave it, and are plain branches. In a tangled routine a jump may also
 * enter a block, whose lines then run as if they stood outside it: it has no scope of its own, a loop's
 * body runs once, and one clause of an IF runs on into the next. There each block that holds labels has a
 * flag that says it was entered so, and a jump passes the label's number from block to block. */
#include "frontend/qsp/lower/lower.h"

enum {
    LONGEST_SWITCH = 2 * 4096,
    NODES_IN_A_UNIT_OF_FUEL = 4,
    NODES_OF_A_KEY = 20
};

struct QspScope {
    QspScope *outer;
    const QspBlock *block;
    IrOperand mark;        /* of the undo log, if it needs one */
    bool undoes;           /* it undoes its own locals */
    uint32_t outer_shared; /* how many shared locals belong to the scopes around it */
    IrOperand entered;     /* the flag */
    IrOperand search;      /* where jumps from inside it start */
    QspOperands cases;     /* each label's number, and where to go for it */
};

static void lower_statements(QspLowering *lowering, const QspBlock *block);

static bool is_present(IrOperand operand)
{
    return operand.kind != IR_ABSENT;
}

static size_t count_nodes(const QspUnit *unit, QspExpression *expression)
{
    if (!expression)
        return 0;
    QspExpression *index =
        expression->kind == QSP_VARIABLE && expression->count ? expression->operands[0] : NULL;
    bool joins_key = index && index->kind != QSP_LITERAL_TEXT && qsp_type(unit, index) != QSP_NUMBER;
    size_t count = joins_key ? NODES_OF_A_KEY : 1;
    for (uint32_t i = 0; i < expression->count; i++)
        count += count_nodes(unit, expression->operands[i]);
    return count;
}

/* A statement costs fuel by its size, so that an endless loop round a long formula ends as soon as any. */
static void begin_command(QspLowering *lowering, const QspStatement *statement)
{
    size_t nodes = count_nodes(lowering->unit, statement->value);
    for (uint32_t i = 0; i < statement->target_count; i++)
        nodes += count_nodes(lowering->unit, statement->targets[i]);
    size_t weight = nodes < NODES_IN_A_UNIT_OF_FUEL ? 1 : nodes / NODES_IN_A_UNIT_OF_FUEL;
    ir_heavy_command(&lowering->builder, statement->position,
                     weight < UINT8_MAX ? (uint8_t)weight : UINT8_MAX);
}

static bool has_labels(const QspBlock *block)
{
    return block->first_label < block->end_label;
}

/* Gives whether any of them hides a table. */
static bool prepare_locals(QspLowering *lowering, const QspBlock *block)
{
    bool hides = false;
    for (const QspStatement *statement = block->first; statement; statement = statement->next) {
        for (uint32_t i = 0; statement->kind == QSP_DECLARE && i < statement->target_count; i++) {
            const QspExpression *target = statement->targets[i];
            if (!qsp_in_register(lowering, target))
                hides = true;
            else if (target->declares && target->local->shared)
                qsp_prepare_to_share(lowering, target->local);
        }
    }
    return hides;
}

static void open_scope(QspLowering *lowering, QspScope *scope, const QspBlock *block, IrOperand mark)
{
    *scope = (QspScope){.outer = lowering->scope, .block = block, .mark = mark};
    scope->outer_shared = lowering->shared.count;
    lowering->scope = scope;
    bool can_be_entered = lowering->routine->tangled && has_labels(block);
    if (can_be_entered && scope->outer)
        scope->entered = qsp_copy(lowering, (QspValue){QSP_NUMBER, ir_integer(0)}).operand;
    bool hides_tables = prepare_locals(lowering, block);
    if (!is_present(mark) && (hides_tables || (can_be_entered && !lowering->unit->legacy))) {
        qsp_expose_all(lowering);
        scope->mark = qsp_new_register(lowering, QSP_NUMBER);
        scope->undoes = true;
        QSP_EMIT(lowering, IR_UNDO_MARK, scope->mark);
    }
}

static void jump_if_entered(QspLowering *lowering, const QspScope *scope, IrOperand target)
{
    if (is_present(scope->entered))
        QSP_EMIT(lowering, IR_JUMP_NOT_EQUAL, scope->entered, ir_integer(0), target);
}

static void undo_scope(QspLowering *lowering, const QspScope *scope)
{
    if (!scope->undoes) {
        qsp_withdraw_shared(lowering, scope->outer_shared);
        return;
    }
    IrOperand done = qsp_new_label(lowering);
    jump_if_entered(lowering, scope, done);
    QSP_EMIT(lowering, IR_UNDO_TO, scope->mark);
    qsp_bind(lowering, done);
}

/* Undoes the scopes inside that of `block`, which the outermost mark does for all. The routine is not
 * tangled. */
static void leave_scopes(QspLowering *lowering, const QspBlock *block)
{
    const QspScope *outermost = NULL;
    uint32_t kept = lowering->shared.count;
    for (const QspScope *scope = lowering->scope; scope->block != block; scope = scope->outer) {
        kept = scope->outer_shared;
        if (scope->undoes)
            outermost = scope;
    }
    qsp_withdraw_shared(lowering, kept);
    if (outermost)
        undo_scope(lowering, outermost);
}

static IrOperand search_of(QspLowering *lowering, QspScope *scope)
{
    if (!is_present(scope->search))
        scope->search = qsp_new_label(lowering);
    return scope->search;
}

/* Goes to the first case whose key `value` equals, or runs on. */
static void emit_cases(QspLowering *lowering, IrOperand value, const QspOperands *cases)
{
    for (uint32_t first = 0; first < cases->count; first += LONGEST_SWITCH) {
        uint32_t count = cases->count - first < LONGEST_SWITCH ? cases->count - first : LONGEST_SWITCH;
        IrOperand *operands = HEAP_ARRAY(lowering->unit->heap, IrOperand, count + 2);
        operands[0] = value;
        operands[1] = qsp_new_label(lowering);
        memcpy(operands + 2, cases->items + first, count * sizeof *operands);
        ir_emit(&lowering->builder, IR_SWITCH, operands, count + 2);
        qsp_bind(lowering, operands[1]);
        heap_free(lowering->unit->heap, operands, (count + 2) * sizeof *operands);
    }
}

static void add_case(QspLowering *lowering, QspOperands *cases, IrOperand key, IrOperand target)
{
    VECTOR_PUSH(lowering->unit->heap, cases, key);
    VECTOR_PUSH(lowering->unit->heap, cases, target);
}

/* The way into a block from outside it. It ends where the block's own search begins. */
static void emit_entrance(QspLowering *lowering, const QspScope *scope)
{
    IrOperand entrance = qsp_new_label(lowering);
    qsp_bind(lowering, entrance);
    QSP_EMIT(lowering, IR_MOVE, scope->entered, ir_integer(1));
    if (scope->undoes)
        QSP_EMIT(lowering, IR_MOVE, scope->mark, scope->outer->mark);
    for (uint32_t i = 0; i < scope->cases.count; i += 2)
        add_case(lowering, &scope->outer->cases, scope->cases.items[i], entrance);
}

/* Out of line: the ways in and out of a block of a tangled routine. */
static void emit_search(QspLowering *lowering, const QspScope *scope)
{
    IrOperand inside = qsp_new_label(lowering);
    IrOperand outside = qsp_new_label(lowering);
    lowering->builder.cold = true;
    if (is_present(scope->search)) {
        qsp_bind(lowering, scope->search);
        jump_if_entered(lowering, scope, outside);
        QSP_EMIT(lowering, IR_JUMP, scope->block->unsearched ? outside : inside);
    }
    if (is_present(scope->entered))
        emit_entrance(lowering, scope);
    qsp_bind(lowering, inside);
    emit_cases(lowering, lowering->wanted_label, &scope->cases);
    qsp_bind(lowering, outside);
    undo_scope(lowering, scope);
    IrOperand onward = scope->outer ? search_of(lowering, scope->outer) : lowering->exit;
    QSP_EMIT(lowering, IR_JUMP, onward);
    lowering->builder.cold = false;
}

static void close_scope(QspLowering *lowering, QspScope *scope)
{
    undo_scope(lowering, scope);
    if (is_present(scope->search) || is_present(scope->entered))
        emit_search(lowering, scope);
    VECTOR_FREE(lowering->unit->heap, &scope->cases);
    lowering->shared.count = scope->outer_shared;
    lowering->scope = scope->outer;
}

/* If a jump entered the block, its end leads to `if_entered`. */
static void lower_block(QspLowering *lowering, const QspBlock *block, IrOperand if_entered)
{
    QspScope scope;
    open_scope(lowering, &scope, block, (IrOperand){0});
    lower_statements(lowering, block);
    close_scope(lowering, &scope);
    jump_if_entered(lowering, &scope, if_entered);
}

/* Lines that do not run here, unless a jump enters them. */
static void lower_bypassed(QspLowering *lowering, const QspBlock *block, IrOperand past, IrOperand if_entered)
{
    if (!lowering->routine->tangled || !has_labels(block))
        return;
    QSP_EMIT(lowering, IR_JUMP, past);
    lower_block(lowering, block, if_entered);
}

static void lower_branches(QspLowering *lowering, const QspStatement *clause)
{
    IrOperand done = qsp_new_label(lowering);
    for (; clause; clause = clause->otherwise) {
        IrOperand next = qsp_new_label(lowering);
        if (clause->value) {
            begin_command(lowering, clause);
            qsp_lower_test(lowering, clause->value, false, next);
        }
        lower_block(lowering, clause->line ? clause->line : clause->body, next);
        if (clause->line && clause->body)
            lower_bypassed(lowering, clause->body, done, next);
        if (clause->otherwise)
            QSP_EMIT(lowering, IR_JUMP, done);
        qsp_bind(lowering, next);
    }
    qsp_bind(lowering, done);
}

static void lower_loop(QspLowering *lowering, const QspStatement *loop)
{
    IrOperand top = qsp_new_label(lowering);
    IrOperand done = qsp_new_label(lowering);
    QspScope scope;
    open_scope(lowering, &scope, loop->line, (IrOperand){0});
    lower_statements(lowering, loop->line);
    qsp_bind(lowering, top);
    begin_command(lowering, loop);
    qsp_lower_test(lowering, loop->value, false, done);
    lower_block(lowering, loop->body, done);
    lower_block(lowering, loop->step, done);
    QSP_EMIT(lowering, IR_JUMP, top);
    qsp_bind(lowering, done);
    close_scope(lowering, &scope);
}

/* A routine may be lowered twice, and an action's lines also as part of their location. */
static IrOperand label_of(QspLowering *lowering, QspLabel *label)
{
    if (label->operand_owner != lowering->builder.function) {
        label->operand_owner = lowering->builder.function;
        label->operand = qsp_new_label(lowering);
    }
    return label->operand;
}

static void lower_mark(QspLowering *lowering, QspLabel *label)
{
    IrOperand operand = label_of(lowering, label);
    qsp_bind(lowering, operand);
    if (lowering->routine->tangled)
        add_case(lowering, &lowering->scope->cases, ir_integer((int32_t)label->name), operand);
}

/* A spelling that folds to `folded`. */
static Units in_lower_case(Heap *heap, Units folded)
{
    uint16_t *units = HEAP_ARRAY(heap, uint16_t, folded.length + 1);
    for (size_t i = 0; i < folded.length; i++)
        units[i] = qsp_has_simple_case(folded.units[i]) ? qsp_lower(folded.units[i]) : folded.units[i];
    return (Units){units, folded.length};
}

/* A function from the name of one of the routine's labels, in upper or in lower case, to its number; or to
 * -1. */
static IrOperand label_function(QspLowering *owner)
{
    if (is_present(owner->label_function))
        return owner->label_function;
    IrOperand function = owner->label_function = ir_add_function(owner->module, SLICE(""), NO_POSITION);
    ir_function(owner->module, function)->registers[IR_CLASS_REFERENCE].parameters = 1;
    ir_function(owner->module, function)->registers[IR_CLASS_RAW].results = 1;
    QspLowering lowering;
    qsp_begin_function(&lowering, owner->unit, function);
    const QspBlock *body = owner->routine->body;
    QspLabel *const *labels = owner->routine->labels->all.items;
    QspOperands cases = {0};
    for (uint32_t i = body->first_label; i < body->end_label; i++) {
        IrOperand found = qsp_new_label(&lowering);
        add_case(&lowering, &cases, qsp_constant(&lowering, labels[i]->text), found);
        add_case(&lowering, &cases,
                 qsp_constant(&lowering, in_lower_case(owner->unit->heap, labels[i]->text)), found);
    }
    emit_cases(&lowering, ir_register(IR_CLASS_REFERENCE, 0), &cases);
    QSP_EMIT(&lowering, IR_RETURN, ir_integer(-1));
    for (uint32_t i = 0; i < cases.count; i += 4) {
        qsp_bind(&lowering, cases.items[i + 1]);
        QSP_EMIT(&lowering, IR_RETURN, ir_integer((int32_t)labels[body->first_label + i / 4]->name));
    }
    ir_end(&lowering.builder);
    VECTOR_FREE(owner->unit->heap, &cases);
    return function;
}

static void search_for(QspLowering *lowering, int32_t label)
{
    QSP_EMIT(lowering, IR_MOVE, lowering->wanted_label, ir_integer(label));
    QSP_EMIT(lowering, IR_JUMP, search_of(lowering, lowering->scope));
}

/* A search that finds nothing leaves every block. */
static void lower_exit(QspLowering *lowering)
{
    if (lowering->routine->tangled) {
        search_for(lowering, -1);
        return;
    }
    leave_scopes(lowering, lowering->routine->body);
    QSP_EMIT(lowering, IR_JUMP, lowering->exit);
}

static void trap_missing_label(QspLowering *lowering, IrOperand name)
{
    IrOperand message = qsp_new_register(lowering, QSP_TEXT);
    QSP_EMIT(lowering, IR_JOIN, message, qsp_constant(lowering, QSP_UNITS("there is no label '")), name,
             qsp_constant(lowering, QSP_UNITS("'")));
    QSP_EMIT(lowering, IR_TRAP, message);
}

/* With no name, 5.9 leaves the routine and 5.7 does nothing. */
static void lower_unnamed_jump(QspLowering *lowering)
{
    if (!lowering->unit->legacy)
        lower_exit(lowering);
}

static void lower_computed_jump(QspLowering *lowering, QspExpression *value)
{
    IrOperand name = qsp_convert(lowering, qsp_lower_whole(lowering, value), QSP_TEXT);
    IrOperand unnamed = qsp_new_label(lowering);
    IrOperand search = search_of(lowering, lowering->scope);
    QSP_EMIT(lowering, IR_JUMP_SAME_TEXT, name, qsp_default(lowering, QSP_TEXT), unnamed);
    ir_call(&lowering->builder, label_function(lowering), &lowering->wanted_label, 1, &name, 1);
    QSP_EMIT(lowering, IR_JUMP_GREATER_EQUAL, lowering->wanted_label, ir_integer(0), search);
    IrOperand key = qsp_builtin(lowering, "label", QSP_TEXT, &name, 1);
    QSP_EMIT(lowering, IR_JUMP_SAME_TEXT, key, qsp_default(lowering, QSP_TEXT), unnamed);
    ir_call(&lowering->builder, label_function(lowering), &lowering->wanted_label, 1, &key, 1);
    QSP_EMIT(lowering, IR_JUMP_GREATER_EQUAL, lowering->wanted_label, ir_integer(0), search);
    trap_missing_label(lowering, name);
    qsp_bind(lowering, unnamed);
    lower_unnamed_jump(lowering);
}

static void lower_jump(QspLowering *lowering, const QspStatement *jump)
{
    const QspRoutine *routine = lowering->routine;
    if (jump->value->kind != QSP_LITERAL_TEXT) {
        lower_computed_jump(lowering, jump->value);
        return;
    }
    Units name = qsp_fold(lowering->unit->heap, qsp_trim(jump->value->text));
    QspLabel *label = routine->tangled ? qsp_find_label(routine->labels, name, routine->body) : jump->label;
    if (!name.length) {
        lower_unnamed_jump(lowering);
    } else if (!label) {
        trap_missing_label(lowering, qsp_constant(lowering, jump->value->text));
    } else if (routine->tangled) {
        search_for(lowering, (int32_t)label->name);
    } else {
        leave_scopes(lowering, label->block);
        QSP_EMIT(lowering, IR_JUMP, label_of(lowering, label));
    }
}

static void lower_simple(QspLowering *lowering, const QspStatement *statement)
{
    begin_command(lowering, statement);
    if (statement->kind == QSP_JUMP)
        lower_jump(lowering, statement);
    else if (statement->kind == QSP_SHOW)
        qsp_lower_show(lowering, statement->value);
    else if (statement->kind != QSP_DO)
        qsp_lower_assignment(lowering, statement, lowering->scope->mark);
    else if (qsp_is_operation(statement->value, QSP_WORD_EXIT))
        lower_exit(lowering);
    else
        qsp_lower_command(lowering, statement->value);
    if (statement->body && lowering->routine->tangled) {
        if (statement->value->callee)
            qsp_analyse_routine(lowering->unit, statement->value->callee);
        IrOperand past = qsp_new_label(lowering);
        lower_bypassed(lowering, statement->body, past, past);
        qsp_bind(lowering, past);
    }
}

static void lower_statements(QspLowering *lowering, const QspBlock *block)
{
    for (const QspStatement *statement = block->first; statement; statement = statement->next) {
        if (statement->kind == QSP_MARK)
            lower_mark(lowering, statement->label);
        else if (statement->kind == QSP_BRANCH)
            lower_branches(lowering, statement);
        else if (statement->kind == QSP_REPEAT)
            lower_loop(lowering, statement);
        else
            lower_simple(lowering, statement);
    }
}

void qsp_lower_body(QspLowering *lowering, IrOperand mark)
{
    QspScope scope;
    lowering->exit = qsp_new_label(lowering);
    if (lowering->routine->tangled)
        lowering->wanted_label = qsp_new_register(lowering, QSP_NUMBER);
    open_scope(lowering, &scope, lowering->routine->body, mark);
    lower_statements(lowering, scope.block);
    qsp_bind(lowering, lowering->exit);
    close_scope(lowering, &scope);
}

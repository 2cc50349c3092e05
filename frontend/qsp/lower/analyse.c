/* Reads one routine's own text, to see which variables can live in registers.
 *
 * LOCAL is dynamically scoped, so a local leaves its table only if it is never indexed or named in a string,
 * and no JUMP crosses its declaration; reach.c then sees which calls may need it. ARGS and RESULT are hidden
 * by every call, so a direct function's signature depends on no other routine. */
#include "frontend/qsp/syntax.h"

enum {
    /* Each one adds code to every call in its scope. */
    MOST_SHARED_LOCALS = 12
};

typedef struct Analysis {
    QspUnit *unit;
    QspRoutine *routine;
    VECTOR(QspLocal *) locals; /* those in scope */
    uint32_t tabled;           /* the first so many of them are known to be in tables */
    bool has_result;           /* on every path to here */
    bool has_result_at_jumps;
} Analysis;

static void walk_block(Analysis *analysis, QspBlock *block);
static void walk_expression(Analysis *analysis, QspExpression *expression);

static void sight(Analysis *analysis, QspSighting sighting)
{
    if (analysis->locals.count)
        VECTOR_PUSH(analysis->unit->heap, &analysis->routine->sightings, sighting);
}

static void mention(const Analysis *analysis, const QspName *name)
{
    analysis->routine->own_reach.names[name->bit / 64] |= (uint64_t)1 << name->bit % 64;
}

/* What the routine does here may reach any variable, its own ARGS and RESULT too. */
static void need_tables(Analysis *analysis)
{
    memset(analysis->routine->own_reach.names, 0xFF, sizeof analysis->routine->own_reach.names);
    analysis->routine->direct = false;
    for (; analysis->tabled < analysis->locals.count; analysis->tabled++)
        analysis->locals.items[analysis->tabled]->in_table = true;
}

/* Code that clears all variables takes away a RESULT that has been set. */
static void run_other_code(const Analysis *analysis)
{
    analysis->routine->may_omit_result |= analysis->has_result;
}

static void call_unknown(Analysis *analysis)
{
    analysis->routine->own_reach = qsp_any_reach;
    run_other_code(analysis);
    sight(analysis, (QspSighting){0});
}

static QspLocal *new_special(Analysis *analysis, const QspExpression *variable, int32_t item)
{
    QspLocal *local = HEAP_NEW(analysis->unit->heap, QspLocal);
    *local = (QspLocal){.name = variable->name, .type = variable->type, .special = true, .item = item};
    return local;
}

static void use_argument(Analysis *analysis, QspExpression *variable)
{
    QspRoutine *routine = analysis->routine;
    const QspExpression *index = variable->count ? variable->operands[0] : NULL;
    int32_t item = index ? index->number : 0;
    if (variable->at_end || (index && index->kind != QSP_LITERAL_NUMBER) || item < 0 ||
        item >= QSP_MOST_ARGUMENTS) {
        routine->direct = false;
        return;
    }
    VECTOR_EACH (QspLocal *, known, &routine->arguments)
        if ((*known)->item == item && (*known)->type == variable->type)
            variable->local = *known;
    if (!variable->local) {
        variable->local = new_special(analysis, variable, item);
        VECTOR_PUSH(analysis->unit->heap, &routine->arguments, variable->local);
    }
}

static bool is_special(const QspUnit *unit, const QspName *name)
{
    return name == unit->arguments || (name == unit->result && !unit->legacy);
}

static void use_variable(Analysis *analysis, QspExpression *variable)
{
    QspRoutine *routine = analysis->routine;
    QspName *name = variable->name;
    bool whole = !variable->count && !variable->at_end;
    if (name->binding) {
        variable->local = name->binding;
        variable->local->in_table |= !whole || variable->type != variable->local->type;
    } else if (name == analysis->unit->arguments) {
        use_argument(analysis, variable);
    } else if (is_special(analysis->unit, name)) {
        if (!routine->result)
            routine->result = new_special(analysis, variable, -1);
        variable->local = routine->result;
        routine->direct &= whole && variable->type == routine->result->type;
    } else {
        mention(analysis, name);
    }
}

/* An operand that names a variable. */
static void use_by_name(Analysis *analysis, QspExpression *operation, QspExpression *operand)
{
    QspUnit *unit = analysis->unit;
    if (operand->kind != QSP_LITERAL_TEXT) {
        need_tables(analysis);
        return;
    }
    Units text = qsp_fold(unit->heap, qsp_trim_for(operand->text, unit->legacy));
    qsp_take_prefix(&text, unit->legacy);
    if (!qsp_is_variable_name(text)) {
        diagnose(&unit->compilation->diagnostics, SEVERITY_TRAP, "qsp-variable-name", operand->position,
                 "%s takes the name of a variable, and '%s' cannot be one", qsp_words[operation->word].name,
                 qsp_excerpt(unit->heap, operand->text));
        return;
    }
    QspName *name = operand->name = qsp_name(unit, text);
    if (name->binding)
        name->binding->in_table = true;
    else if (name == unit->arguments && operation->word == QSP_WORD_ARRSIZE)
        analysis->routine->counts_arguments = true;
    else if (is_special(unit, name))
        analysis->routine->direct = false;
    else
        mention(analysis, name);
}

static void use_call(Analysis *analysis, QspExpression *call)
{
    QspUnit *unit = analysis->unit;
    const QspExpression *target = call->operands[0];
    if (!qsp_runs_text(call->word) && target->kind == QSP_LITERAL_TEXT && unit->kind == QSP_UNIT_GAME)
        call->callee = qsp_find_location(unit, target->text);
    if (!call->callee) {
        call_unknown(analysis);
        return;
    }
    if (!call->callee->is_elsewhere)
        call->callee->is_called = true;
    VECTOR_PUSH(unit->heap, &analysis->routine->callees, call->callee);
    run_other_code(analysis);
    sight(analysis, (QspSighting){.callee = call->callee});
}

static void leave(Analysis *analysis)
{
    analysis->routine->may_omit_result |= !analysis->has_result;
    analysis->has_result = true;
}

/* By itself, or through the handler of an event. */
static bool may_leave_location(QspWord word)
{
    return word == QSP_WORD_GOTO || word == QSP_WORD_XGOTO ||
           (word >= QSP_WORD_ADDOBJ && word <= QSP_WORD_KILLOBJ) ||
           (word >= QSP_WORD_OPENQST && word <= QSP_WORD_OPENGAME);
}

static void walk_operation(Analysis *analysis, QspExpression *operation)
{
    QspWord word = operation->word;
    for (uint32_t i = 0; i < operation->count && i < 2; i++)
        if (qsp_parameter(word, i, operation->count, false) == 'v')
            use_by_name(analysis, operation, operation->operands[i]);
    if (qsp_is_call(word)) {
        use_call(analysis, operation);
    } else if (word == QSP_WORD_MENU) {
        call_unknown(analysis);
    } else if (word == QSP_WORD_DESC || word == QSP_WORD_KILLALL ||
               (word == QSP_WORD_KILLVAR && !operation->count)) {
        need_tables(analysis);
        call_unknown(analysis);
    } else if (word == QSP_WORD_EXIT) {
        leave(analysis);
    } else if (may_leave_location(word)) {
        analysis->routine->own_reach.leaves = true;
    }
}

static void walk_expression(Analysis *analysis, QspExpression *expression)
{
    if (!expression)
        return;
    for (uint32_t i = 0; i < expression->count; i++)
        walk_expression(analysis, expression->operands[i]);
    if (expression->kind == QSP_VARIABLE)
        use_variable(analysis, expression);
    else if (expression->kind == QSP_OPERATION)
        walk_operation(analysis, expression);
}

static void declare(Analysis *analysis, const QspStatement *statement, QspExpression *target)
{
    QspName *name = target->name;
    QspBlock *block = statement->block;
    if (name->binding && name->binding->block == block)
        return;
    QspLocal *local = HEAP_NEW(analysis->unit->heap, QspLocal);
    *local = (QspLocal){.name = name, .type = target->type, .block = block, .outer = name->binding};
    local->since = analysis->routine->sightings.count;
    local->unsharable = analysis->locals.count >= MOST_SHARED_LOCALS;
    if (local->outer)
        local->outer->unsharable = true;
    if (is_special(analysis->unit, name)) {
        local->in_table = true;
        analysis->routine->direct = false;
    }
    /* Where a JUMP crosses it, the text does not say which variable the name means. */
    if (statement->order > block->first_crossed && statement->order < block->last_crossed) {
        local->in_table = true;
        if (local->outer)
            local->outer->in_table = true;
        mention(analysis, name);
    }
    target->declares = true;
    name->binding = local;
    VECTOR_PUSH(analysis->unit->heap, &analysis->locals, local);
}

/* A register cannot say that it holds nothing, and a text in two places cannot be added to in place. */
static bool can_be_mirrored(const QspStatement *statement, const QspExpression *target)
{
    const QspExpression *value = statement->value;
    if (!value || statement->target_count > 1)
        return value && qsp_is_operation(value, QSP_WORD_TUPLE) && value->count == statement->target_count;
    bool joins = qsp_is_operation(value, QSP_WORD_ADD) || qsp_is_operation(value, QSP_WORD_CONCATENATE) ||
                 value->kind == QSP_FORMAT || statement->word == QSP_WORD_ADD;
    return target->type != QSP_TEXT || target->declares || !joins;
}

static void walk_assignment(Analysis *analysis, const QspStatement *statement)
{
    QspRoutine *routine = analysis->routine;
    walk_expression(analysis, statement->value);
    for (uint32_t i = 0; i < statement->target_count; i++)
        if (statement->kind == QSP_DECLARE && statement->targets[i]->name)
            declare(analysis, statement, statement->targets[i]);
    for (uint32_t i = 0; i < statement->target_count; i++) {
        QspExpression *target = statement->targets[i];
        walk_expression(analysis, target);
        if (target->local)
            target->local->unsharable |= !can_be_mirrored(statement, target);
        if (!target->local || !target->local->special)
            continue;
        /* One of several targets may be left holding nothing, which a register cannot say. */
        routine->direct &= statement->target_count == 1;
        routine->writes_arguments |= target->local != routine->result;
        analysis->has_result |= target->local == routine->result;
    }
}

static void walk_branches(Analysis *analysis, const QspStatement *clause)
{
    bool before = analysis->has_result;
    bool after = true;
    bool complete = false;
    for (; clause; clause = clause->otherwise) {
        analysis->has_result = before;
        walk_expression(analysis, clause->value);
        QspBlock *blocks[] = {clause->line, clause->body};
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            if (!blocks[i])
                continue;
            analysis->has_result = before;
            walk_block(analysis, blocks[i]);
            after &= analysis->has_result;
        }
        complete |= !clause->value;
    }
    analysis->has_result = after && (complete || before);
}

static void walk_statements(Analysis *analysis, const QspBlock *block);

static void end_scope(Analysis *analysis, const QspBlock *block)
{
    while (analysis->locals.count && VECTOR_LAST(&analysis->locals)->block == block) {
        QspLocal *local = VECTOR_LAST(&analysis->locals);
        sight(analysis, (QspSighting){.ended = local});
        local->name->binding = local->outer;
        analysis->locals.count--;
    }
    if (analysis->tabled > analysis->locals.count)
        analysis->tabled = analysis->locals.count;
}

static void walk_loop(Analysis *analysis, const QspStatement *loop)
{
    walk_statements(analysis, loop->line);
    walk_expression(analysis, loop->value);
    bool before = analysis->has_result;
    walk_block(analysis, loop->body);
    analysis->has_result = before;
    walk_block(analysis, loop->step);
    analysis->has_result = before;
    end_scope(analysis, loop->line);
}

static void walk_statements(Analysis *analysis, const QspBlock *block)
{
    for (const QspStatement *statement = block->first; statement; statement = statement->next) {
        switch (statement->kind) {
        case QSP_ASSIGN:
        case QSP_DECLARE:
            walk_assignment(analysis, statement);
            break;
        case QSP_BRANCH:
            walk_branches(analysis, statement);
            break;
        case QSP_REPEAT:
            walk_loop(analysis, statement);
            break;
        case QSP_MARK:
            /* A jump back to here has passed here, or has followed an earlier jump. */
            analysis->has_result &= analysis->has_result_at_jumps;
            break;
        case QSP_JUMP:
            walk_expression(analysis, statement->value);
            analysis->has_result_at_jumps &= analysis->has_result;
            analysis->routine->may_omit_result |= !statement->label;
            break;
        default:
            walk_expression(analysis, statement->value);
        }
    }
}

static void walk_block(Analysis *analysis, QspBlock *block)
{
    walk_statements(analysis, block);
    end_scope(analysis, block);
}

void qsp_summarise(QspUnit *unit, QspRoutine *routine)
{
    if (routine->is_elsewhere && !routine->summarised)
        qsp_summarise_elsewhere(unit, routine);
    if (routine->summarised)
        return;
    routine->summarised = true;
    Analysis analysis = {.unit = unit, .routine = routine, .has_result_at_jumps = true};
    routine->direct = routine->kind != QSP_ACTION && !routine->foreign.bytes && qsp_is_short(routine);
    if (routine->tangled) {
        need_tables(&analysis);
        call_unknown(&analysis);
    }
    walk_block(&analysis, routine->body);
    leave(&analysis);
    routine->direct &= !(routine->counts_arguments && routine->writes_arguments);
    VECTOR_FREE(unit->heap, &analysis.locals);
}

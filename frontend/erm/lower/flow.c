/* A handler's statements: conditions, blocks, loops and jumps. */
#include "frontend/erm/lower/lower.h"

enum {
    MOST_JUMP_TARGETS = 30000
};

void erm_begin_statement(ErmLowering *lowering, const ErmStatement *statement)
{
    lowering->statement = statement;
    lowering->program->quiet = !lowering->surveying || statement->quiet;
    lowering->program->tainted = statement->tainted;
    lowering->skip = lowering->leave_to = lowering->short_text = (IrOperand){0};
}

/* A fault in the shape of the blocks ends the whole event. */
static void block_fault(ErmLowering *lowering, const char *message)
{
    IrOperand outer = lowering->skip;
    if (lowering->event != lowering->loader)
        lowering->skip = lowering->after_event;
    lowering->usage->abandons = true;
    erm_fault(lowering, ERM_FAULT_BLOCK, lowering->statement->position, "%s", message);
    if (lowering->event != lowering->loader)
        lowering->skip = outer;
}

static ErmBlock *open_block(ErmLowering *lowering)
{
    if (lowering->blocks.count == ERM_DEEPEST_BLOCK)
        block_fault(lowering, "'if' and 're' nest deeper than the game's limit of 16");
    ErmBlock block = {.head = lowering->statement, .next = erm_label(lowering), .end = erm_label(lowering)};
    block.assigned = lowering->assigned;
    if (lowering->crossing.active)
        erm_cross_open(lowering, &block);
    VECTOR_PUSH(lowering->program->heap, &lowering->blocks, block);
    return &VECTOR_LAST(&lowering->blocks);
}

static void test_branch(ErmLowering *lowering, const ErmBlock *block)
{
    if (lowering->statement->broken)
        ERM_EMIT(lowering, IR_JUMP, block->next);
    else if (erm_has_condition(lowering->statement))
        erm_test(lowering, &lowering->statement->condition, block->next);
}

static void lower_else(ErmLowering *lowering)
{
    ErmBlock *block = lowering->blocks.count ? &VECTOR_LAST(&lowering->blocks) : NULL;
    if (!block || erm_is_loop(block)) {
        erm_begin_command(lowering, lowering->statement->position);
        block_fault(lowering, "this 'el' has no 'if'");
        return;
    }
    if (lowering->crossing.active)
        erm_cross_else(lowering);
    ERM_EMIT(lowering, IR_JUMP, block->end);
    erm_bind(lowering, block->next);
    block->next = erm_label(lowering);
    lowering->assigned = block->assigned;
    erm_begin_command(lowering, lowering->statement->position);
    test_branch(lowering, block);
}

/* Goes on with the loop, or leaves it, by the counter and the bound. */
static void test_bound(ErmLowering *lowering, const ErmBlock *loop, IrOperand counter, bool at_start)
{
    bool known = loop->step.kind == IR_INTEGER;
    IrOperand downward = erm_label(lowering);
    if (!known)
        ERM_EMIT(lowering, IR_JUMP_LESS, loop->step, ir_integer(0), downward);
    if (!known && at_start)
        ERM_EMIT(lowering, IR_ADD, loop->limit, loop->stop, ir_integer(1));
    IrOperation within = known && loop->step.value < 0 ? IR_JUMP_GREATER_EQUAL : IR_JUMP_LESS_EQUAL;
    ERM_EMIT(lowering, at_start ? ir_opposite_jump(within) : within, counter, loop->stop,
             at_start ? loop->end : loop->body);
    if (known)
        return;
    erm_begin_cold(lowering, downward);
    ERM_EMIT(lowering, IR_MOVE, loop->limit, ir_integer(INT32_MIN));
    ERM_EMIT(lowering, IR_JUMP_GREATER_EQUAL, counter, loop->stop, loop->body);
    erm_end_cold(lowering, loop->end);
}

static void read_bounds(ErmLowering *lowering, ErmBlock *loop)
{
    const ErmStatement *head = loop->head;
    loop->stop = erm_capture(lowering, erm_integer(lowering, &head->selectors[2]));
    loop->step = head->selector_count >= 4 ? erm_capture(lowering, erm_integer(lowering, &head->selectors[3]))
                                           : ir_integer(1);
    if (head->selector_count >= 5)
        loop->stop = erm_binary(lowering, IR_ADD, loop->stop, erm_integer(lowering, &head->selectors[4]));
    /* Below the limit the loop surely goes on, whatever the step's sign, so most passes take one test. */
    if (loop->step.kind != IR_INTEGER)
        loop->limit = erm_raw(lowering);
}

static void lower_repeat(ErmLowering *lowering)
{
    const ErmStatement *head = lowering->statement;
    ErmBlock *loop = open_block(lowering);
    IrOperand outer = lowering->skip;
    lowering->skip = loop->end;
    loop->body = erm_label(lowering);
    if (erm_has_condition(head))
        erm_warn(lowering, ERM_FAULT_IGNORED, head->condition.operands->position,
                 "'re' ignores its condition");
    if (head->broken)
        ERM_EMIT(lowering, IR_JUMP, loop->end);
    if (head->selector_count > ERM_MOST_SELECTORS)
        erm_fault(lowering, ERM_FAULT_PARAMETERS, head->position,
                  "'re' takes variable/from/to/step/offset at most");
    if (head->selector_count >= 2 && erm_type_of(head->selectors) != ERM_INTEGER) {
        erm_integer(lowering, head->selectors);
    } else if (head->selector_count >= 2) {
        IrOperand first = erm_capture(lowering, erm_integer(lowering, &head->selectors[1]));
        erm_assign(lowering, head->selectors, first);
        if (head->selector_count >= 3) {
            read_bounds(lowering, loop);
            test_bound(lowering, loop, first, true);
        }
    }
    lowering->skip = outer;
    loop->assigned_in_body = lowering->assigned;
    erm_bind(lowering, loop->body);
}

void erm_step_loop(ErmLowering *lowering, const ErmBlock *loop, Position position)
{
    erm_bind(lowering, loop->next);
    erm_begin_command(lowering, position);
    if (erm_absent(loop->step)) {
        ERM_EMIT(lowering, IR_JUMP, loop->body);
        return;
    }
    IrOperand outer = lowering->skip;
    bool was_quiet = lowering->program->quiet;
    lowering->skip = loop->end;
    lowering->program->quiet = true; /* the head has reported the counter's faults */
    lowering->assigned = loop->assigned_in_body;
    ErmSpot spot = erm_locate(lowering, loop->head->selectors);
    IrOperand old = erm_read(lowering, &spot);
    IrOperand counter = erm_destination(lowering, &spot);
    ERM_EMIT(lowering, IR_ADD, counter, old, loop->step);
    erm_write(lowering, &spot, counter);
    if (!erm_absent(loop->limit))
        ERM_EMIT(lowering, IR_JUMP_LESS, counter, loop->limit, loop->body);
    test_bound(lowering, loop, counter, false);
    lowering->skip = outer;
    lowering->program->quiet = was_quiet;
}

/* A loop with no 'en' runs its body once, unless 'co' sends it round again. */
static void close_block(ErmLowering *lowering, bool ended)
{
    ErmBlock block = VECTOR_POP(&lowering->blocks);
    if (lowering->crossing.active) {
        erm_cross_close(lowering, &block, ended);
        return;
    }
    if (!erm_is_loop(&block)) {
        erm_bind(lowering, block.next);
    } else {
        if (!ended)
            ERM_EMIT(lowering, IR_JUMP, block.end);
        erm_step_loop(lowering, &block, ended ? lowering->statement->position : block.head->position);
    }
    erm_bind(lowering, block.end);
    lowering->assigned = block.assigned;
}

static void lower_end(ErmLowering *lowering)
{
    if (lowering->blocks.count) {
        close_block(lowering, true);
        return;
    }
    erm_begin_command(lowering, lowering->statement->position);
    block_fault(lowering, "this 'en' has no 'if' or 're' to end");
}

static void lower_loop_exit(ErmLowering *lowering)
{
    const ErmStatement *statement = lowering->statement;
    IrOperand level = erm_integer(lowering, erm_selector(statement, 0));
    int32_t depth = 0;
    uint32_t deepest =
        lowering->blocks.count < ERM_DEEPEST_BLOCK ? lowering->blocks.count : ERM_DEEPEST_BLOCK;
    for (uint32_t i = deepest; i-- > 0;) {
        const ErmBlock *loop = &lowering->blocks.items[i];
        if (!erm_is_loop(loop))
            continue;
        IrOperand target = statement->receiver == ERM_RECEIVER('b', 'r') ? loop->end : loop->next;
        depth++;
        if (lowering->crossing.active) {
            erm_cross_loop_exit(lowering, level);
            return;
        }
        if (level.kind != IR_INTEGER) {
            ERM_EMIT(lowering, IR_JUMP_BELOW, level, ir_integer(depth + 1), target);
        } else if ((uint32_t)level.value <= (uint32_t)depth) {
            ERM_EMIT(lowering, IR_JUMP, target);
            return;
        }
    }
    lowering->program->quiet |= depth && level.kind != IR_INTEGER;
    block_fault(lowering, depth ? ERM_TOO_FEW_LOOPS : "this is not inside a loop");
}

static void lower_subscript(ErmLowering *lowering, const ErmSubscript *subscript)
{
    IrOperand item = erm_capture(lowering, erm_integer(lowering, &subscript->index));
    /* Out of range, ERA makes the pointer 0. With no branch, this goes wherever nothing reads the pointer. */
    IrOperand pointer = erm_binary(lowering, IR_ADD, item, ir_integer(subscript->first));
    IrOperand inside =
        erm_binary(lowering, IR_AND, erm_binary(lowering, IR_GREATER_EQUAL, item, ir_integer(0)),
                   erm_binary(lowering, IR_LESS, item, ir_integer(subscript->count)));
    erm_assign(lowering, &(ErmOperand){ERM_Y, .number = subscript->pointer},
               erm_binary(lowering, IR_MULTIPLY, pointer, inside));
    VECTOR_PUSH(lowering->program->heap, &lowering->subscripts, subscript);
    VECTOR_PUSH(lowering->program->heap, &lowering->subscript_values, item);
}

static void lower_command(ErmLowering *lowering, const ErmCommand *command)
{
    switch (lowering->statement->receiver) {
    case ERM_RECEIVER('V', 'R'):
        erm_lower_variable(lowering, command);
        break;
    case ERM_RECEIVER('F', 'U'):
        erm_lower_function(lowering, command);
        break;
    case ERM_RECEIVER('D', 'O'):
        erm_lower_loop_call(lowering, command);
        break;
    case ERM_RECEIVER('S', 'N'):
        erm_lower_service(lowering, command);
        break;
    case ERM_RECEIVER('I', 'F'):
        erm_lower_interface(lowering, command);
        break;
    case ERM_RECEIVER('T', 'M'):
        erm_lower_timer(lowering, command);
        break;
    default:
        erm_lower_game(lowering, command);
    }
}

/* NULL if the selectors fit the receiver, else what they should be. */
static const char *expected_selectors(const ErmLowering *lowering, const ErmStatement *statement)
{
    uint32_t count = statement->selector_count;
    if (statement->receiver == ERM_RECEIVER('D', 'O'))
        return count == 4 ? NULL : "function/from/to/step";
    if (statement->receiver == ERM_RECEIVER('V', 'R')) {
        ErmKind kind = erm_selector(statement, 0)->kind;
        return count == 1 && kind != ERM_NUMBER && kind != ERM_LITERAL ? NULL : "one variable";
    }
    if (statement->receiver == ERM_RECEIVER('H', 'E'))
        return count <= 1 || count == 3 ? NULL : "a hero, or x/y/level";
    switch (erm_find_receiver(&lowering->program->receivers, statement->receiver)->selector) {
    case ERM_SELECT_NOTHING:
        return count <= 1 ? NULL : "nothing";
    case ERM_SELECT_ID:
        return count <= 1 ? NULL : "one number";
    default:
        return count <= ERM_MOST_SELECTORS ? NULL : "five numbers at most";
    }
}

static void jump_to_command(ErmLowering *lowering, IrOperand number)
{
    uint32_t count = lowering->labels.count;
    if (number.kind == IR_INTEGER) {
        ERM_EMIT(lowering, IR_JUMP,
                 (uint32_t)number.value < count ? lowering->labels.items[number.value]
                                                : lowering->handler_end);
        return;
    }
    /* One table serves every computed jump of the handler. */
    if (erm_absent(lowering->jump_table)) {
        lowering->jump_table = erm_label(lowering);
        lowering->jump_target = erm_raw(lowering);
    }
    ERM_EMIT(lowering, IR_MOVE, lowering->jump_target, number);
    ERM_EMIT(lowering, IR_JUMP, lowering->jump_table);
}

static void emit_jump_table(ErmLowering *lowering)
{
    Heap *heap = lowering->program->heap;
    ErmParts operands = {0};
    erm_begin_cold(lowering, lowering->jump_table);
    for (uint32_t first = 0; first < lowering->labels.count; first += MOST_JUMP_TARGETS) {
        operands.count = 0;
        VECTOR_PUSH(heap, &operands, lowering->jump_target);
        VECTOR_PUSH(heap, &operands, erm_label(lowering));
        for (uint32_t i = first; i < lowering->labels.count && i - first < MOST_JUMP_TARGETS; i++) {
            VECTOR_PUSH(heap, &operands, ir_integer((int32_t)i));
            VECTOR_PUSH(heap, &operands, lowering->labels.items[i]);
        }
        erm_emit_list(lowering, IR_SWITCH, operands.items, operands.count);
        erm_bind(lowering, operands.items[1]);
    }
    erm_end_cold(lowering, lowering->handler_end);
    VECTOR_FREE(heap, &operands);
}

static bool is_wog_seeding(const ErmStatement *statement)
{
    return statement->classic && statement->receiver == ERM_RECEIVER('V', 'R') &&
           statement->command_count == 1 && statement->commands->letter == 'R' &&
           statement->commands->count == 2;
}

static void lower_receiver(ErmLowering *lowering)
{
    const ErmStatement *statement = lowering->statement;
    const char *expected = statement->command_count ? expected_selectors(lowering, statement) : NULL;
    if (expected && is_wog_seeding(statement)) {
        erm_fault(lowering, ERM_FAULT_WOG_ONLY, statement->position,
                  "only WoG seeds with no variable, and ERA fails here; write VRy1:R0/seed");
        return;
    }
    if (expected) {
        erm_fault(lowering, ERM_FAULT_PARAMETERS, statement->position, "%c%c takes %s before its ':'",
                  statement->receiver >> 8, statement->receiver & 0xFF, expected);
        return;
    }
    for (uint32_t i = 0; i < statement->command_count;) {
        uint32_t chained =
            statement->receiver == ERM_RECEIVER('V', 'R')
                ? erm_lower_chain(lowering, &statement->commands[i], statement->command_count - i)
                : 0;
        if (!chained)
            lower_command(lowering, &statement->commands[i]);
        i += chained ? chained : 1;
    }
    if (statement->trap)
        erm_raise(lowering, statement->trap);
    if (lowering->leave_to.kind == IR_LABEL)
        ERM_EMIT(lowering, IR_JUMP, lowering->leave_to);
    else if (!erm_absent(lowering->leave_to))
        jump_to_command(lowering, lowering->leave_to);
}

static void lower_conditional(ErmLowering *lowering)
{
    const ErmStatement *statement = lowering->statement;
    uint32_t assigned = lowering->assigned;
    if (erm_has_condition(statement))
        erm_test(lowering, &statement->condition, erm_skip_label(lowering));
    if (statement->receiver == ERM_RECEIVER('b', 'r') || statement->receiver == ERM_RECEIVER('c', 'o'))
        lower_loop_exit(lowering);
    else if (statement->receiver == ERM_RECEIVER('g', 'o'))
        erm_lower_goto(lowering);
    else
        lower_receiver(lowering);
    if (!erm_absent(lowering->leave_to))
        lowering->assigned_at_exits &= lowering->assigned;
    if (!erm_absent(lowering->skip))
        lowering->assigned = assigned;
}

static void lower_statement(ErmLowering *lowering, const ErmStatement *statement)
{
    erm_begin_statement(lowering, statement);
    if (statement->receiver == ERM_STATEMENT_SUBSCRIPT) {
        lower_subscript(lowering, statement->subscript);
        erm_bind(lowering, lowering->skip);
        return;
    }
    if (statement->receiver == ERM_RECEIVER('e', 'l')) {
        lower_else(lowering);
    } else if (statement->receiver == ERM_RECEIVER('e', 'n')) {
        lower_end(lowering);
    } else if (statement->receiver == ERM_RECEIVER('l', 'a')) {
        erm_lower_goto_label(lowering);
    } else {
        erm_begin_command(lowering, statement->position);
        if (statement->receiver == ERM_RECEIVER('i', 'f'))
            test_branch(lowering, open_block(lowering));
        else if (statement->receiver == ERM_RECEIVER('r', 'e'))
            lower_repeat(lowering);
        else
            lower_conditional(lowering);
    }
    erm_bind(lowering, lowering->skip);
    lowering->subscripts.count = lowering->subscript_values.count = 0;
}

/* The caller has made lowering->handler_end, and binds it. */
void erm_lower_handler(ErmLowering *lowering, const ErmHandler *handler)
{
    lowering->labels.count = 0;
    lowering->jump_table = (IrOperand){0};
    erm_begin_crossings(lowering, handler);
    if (handler->jumps)
        erm_begin_gotos(lowering, handler);
    for (uint32_t i = 0; handler->jumps && i < handler->statements.count; i++)
        VECTOR_PUSH(lowering->program->heap, &lowering->labels, erm_label(lowering));
    for (uint32_t i = 0; i < handler->statements.count; i++) {
        if (handler->jumps)
            erm_bind(lowering, lowering->labels.items[i]);
        lower_statement(lowering, &handler->statements.items[i]);
    }
    while (lowering->blocks.count) {
        const ErmBlock *block = &VECTOR_LAST(&lowering->blocks);
        erm_begin_statement(lowering, block->head);
        erm_warn(lowering, ERM_FAULT_MISSING_END, block->head->position,
                 erm_is_loop(block) ? "this 're' has no 'en', so it runs once, to the end of the handler"
                                    : "this 'if' has no 'en', so it reaches to the end of the handler");
        close_block(lowering, false);
    }
    erm_end_crossings(lowering);
    if (!erm_absent(lowering->jump_table))
        emit_jump_table(lowering);
}

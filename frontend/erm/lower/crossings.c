/* Handlers in which SN:G jumps into or out of a block.
 *
 * ERA keeps a stack of the open blocks, and a jump leaves it as it is. So an 'en' ends whichever block was
 * opened last, and 'br' and 'co' find their loop there too. Such a handler keeps that stack while it runs. */
#include "frontend/erm/lower/lower.h"

enum {
    NO_BLOCKS = 1,
    OWN_END = -1
};

typedef VECTOR(uint32_t) Heads;

/* For each statement, the number from 1 of the one that opens the block around it, or 0. */
static Heads find_blocks(ErmLowering *lowering, const ErmHandler *handler)
{
    Heads around = {0};
    uint32_t head = 0;
    VECTOR_EACH (const ErmStatement, statement, &handler->statements) {
        VECTOR_PUSH(lowering->program->heap, &around, head);
        if (statement->receiver == ERM_RECEIVER('i', 'f') || statement->receiver == ERM_RECEIVER('r', 'e'))
            head = around.count;
        else if (statement->receiver == ERM_RECEIVER('e', 'n') && head)
            head = around.items[head - 1];
        lowering->crossing.has_blocks |= head != 0;
    }
    return around;
}

static bool crosses(ErmLowering *lowering, const Heads *around, uint32_t from, const ErmOperand *target)
{
    if (!erm_is_constant(target))
        return lowering->crossing.has_blocks;
    uint32_t to = (uint32_t)target->number;
    if (to >= around->count || around->items[to] == around->items[from])
        return false;
    erm_warn(lowering, ERM_FAULT_ENGINE_QUIRK, target->position,
             "this jump enters or leaves an 'if' or 're', which ERA does not notice: a later 'en' may end "
             "the wrong block, and 16 that are left open are an error");
    return true;
}

void erm_begin_crossings(ErmLowering *lowering, const ErmHandler *handler)
{
    ErmCrossing *crossing = &lowering->crossing;
    *crossing = (ErmCrossing){0};
    if (!handler->jumps || lowering->event == lowering->loader)
        return;
    Heads around = find_blocks(lowering, handler);
    for (uint32_t i = 0; i < handler->statements.count; i++) {
        const ErmStatement *statement = &handler->statements.items[i];
        erm_begin_statement(lowering, statement);
        for (uint32_t j = 0; statement->receiver == ERM_RECEIVER('S', 'N') && j < statement->command_count;
             j++)
            if (statement->commands[j].letter == 'G')
                crossing->active |= crosses(lowering, &around, i, erm_parameter(&statement->commands[j], 0));
    }
    VECTOR_FREE(lowering->program->heap, &around);
    if (!crossing->active)
        return;
    lowering->usage->abandons = true;
    lowering->jump_table = erm_label(lowering);
    lowering->jump_target = erm_raw(lowering);
    crossing->search = crossing->next_candidate = erm_label(lowering);
    crossing->open = erm_raw(lowering);
    crossing->loop = erm_raw(lowering);
    crossing->levels = erm_raw(lowering);
    crossing->breaks = erm_raw(lowering);
    ERM_EMIT(lowering, IR_MOVE, crossing->open, ir_integer(NO_BLOCKS));
    ERM_EMIT(lowering, IR_MOVE, crossing->loop, ir_integer(0));
}

/* Out of line at `label`: a fault that ends the event. */
static void fail_at(ErmLowering *lowering, IrOperand label, const char *message)
{
    IrOperand outer = lowering->skip;
    lowering->skip = lowering->after_event;
    erm_cold_fault(lowering, label, ERM_FAULT_BLOCK, IR_OPERANDS(erm_text(lowering, slice_of(message))));
    lowering->skip = outer;
}

static void fail_if(ErmLowering *lowering, IrOperation jump, IrOperand value, int32_t bound,
                    const char *message)
{
    IrOperand failed = erm_label(lowering);
    ERM_EMIT(lowering, jump, value, ir_integer(bound), failed);
    fail_at(lowering, failed, message);
}

static IrOperand number_after(const ErmLowering *lowering, const ErmStatement *statement)
{
    return ir_integer((int32_t)(statement - lowering->handler->statements.items) + 1);
}

static void push(ErmLowering *lowering, IrOperand below, bool is_loop)
{
    ERM_EMIT(lowering, IR_OR, lowering->crossing.open,
             erm_binary(lowering, IR_SHIFT_LEFT, below, ir_integer(1)), ir_integer(is_loop));
}

void erm_cross_open(ErmLowering *lowering, ErmBlock *block)
{
    const ErmCrossing *crossing = &lowering->crossing;
    fail_if(lowering, IR_JUMP_GREATER_EQUAL, crossing->open, NO_BLOCKS << ERM_DEEPEST_BLOCK,
            "jumps have left blocks open, and 'if' and 're' now nest deeper than the game's limit of 16");
    if (erm_is_loop(block)) {
        block->open_outside = erm_capture(lowering, crossing->open);
        block->loop_outside = erm_capture(lowering, crossing->loop);
        ERM_EMIT(lowering, IR_MOVE, crossing->loop, number_after(lowering, block->head));
        ERM_EMIT(lowering, IR_MOVE, lowering->jump_target, ir_integer(OWN_END));
    }
    push(lowering, crossing->open, erm_is_loop(block));
}

static IrOperand top_is_loop(ErmLowering *lowering)
{
    return erm_binary(lowering, IR_AND, lowering->crossing.open, ir_integer(1));
}

void erm_cross_else(ErmLowering *lowering)
{
    erm_begin_command(lowering, lowering->statement->position);
    /* The mark at the bottom of the stack looks like a loop. */
    fail_if(lowering, IR_JUMP_NOT_EQUAL, top_is_loop(lowering), 0,
            "a jump has passed over the 'if' of this 'el'");
}

static void go_to_loop(ErmLowering *lowering, IrOperand levels, bool breaks, IrOperand resume)
{
    const ErmCrossing *crossing = &lowering->crossing;
    ERM_EMIT(lowering, IR_MOVE, crossing->levels, levels);
    ERM_EMIT(lowering, IR_MOVE, crossing->breaks, ir_integer(breaks));
    ERM_EMIT(lowering, IR_MOVE, lowering->jump_target, resume);
    ERM_EMIT(lowering, IR_JUMP, crossing->search);
}

void erm_cross_loop_exit(ErmLowering *lowering, IrOperand levels)
{
    fail_if(lowering, IR_JUMP_EQUAL, lowering->crossing.loop, 0,
            "a jump has passed over the 're' of this loop");
    fail_if(lowering, IR_JUMP_NOT_BELOW, levels, ERM_DEEPEST_BLOCK + 1, ERM_TOO_FEW_LOOPS);
    go_to_loop(lowering, levels, lowering->statement->receiver == ERM_RECEIVER('b', 'r'),
               ir_integer(OWN_END));
}

static void end_last_block(ErmLowering *lowering, IrOperand pop)
{
    erm_begin_command(lowering, lowering->statement->position);
    fail_if(lowering, IR_JUMP_EQUAL, lowering->crossing.open, NO_BLOCKS,
            "a jump has passed over the 'if' or 're' of this 'en'");
    ERM_EMIT(lowering, IR_JUMP_EQUAL, top_is_loop(lowering), ir_integer(0), pop);
    go_to_loop(lowering, ir_integer(1), false, number_after(lowering, lowering->statement));
}

/* The loop's part of the search, which falls through to its step. */
static void answer_search(ErmLowering *lowering, const ErmBlock *loop)
{
    ErmCrossing *crossing = &lowering->crossing;
    IrOperand found = erm_label(lowering);
    erm_bind(lowering, crossing->next_candidate);
    crossing->next_candidate = erm_label(lowering);
    ERM_EMIT(lowering, IR_JUMP_NOT_EQUAL, crossing->loop, number_after(lowering, loop->head),
             crossing->next_candidate);
    ERM_EMIT(lowering, IR_JUMP_LESS_EQUAL, crossing->levels, ir_integer(1), found);
    ERM_EMIT(lowering, IR_SUBTRACT, crossing->levels, crossing->levels, ir_integer(1));
    ERM_EMIT(lowering, IR_MOVE, crossing->loop, loop->loop_outside);
    ERM_EMIT(lowering, IR_JUMP, crossing->search);
    erm_bind(lowering, found);
    ERM_EMIT(lowering, IR_JUMP_NOT_EQUAL, crossing->breaks, ir_integer(0), loop->end);
    push(lowering, loop->open_outside, true);
}

void erm_cross_close(ErmLowering *lowering, const ErmBlock *block, bool ended)
{
    const ErmCrossing *crossing = &lowering->crossing;
    IrOperand pop = erm_is_loop(block) ? erm_label(lowering) : block->end;
    IrOperand after = erm_label(lowering);
    if (ended)
        end_last_block(lowering, pop);
    else
        ERM_EMIT(lowering, IR_JUMP, lowering->handler_end);
    if (erm_is_loop(block)) {
        answer_search(lowering, block);
        erm_step_loop(lowering, block, ended ? lowering->statement->position : block->head->position);
        erm_bind(lowering, block->end);
        ERM_EMIT(lowering, IR_MOVE, crossing->open, block->open_outside);
        ERM_EMIT(lowering, IR_MOVE, crossing->loop, block->loop_outside);
        ERM_EMIT(lowering, IR_JUMP_EQUAL, lowering->jump_target, ir_integer(OWN_END), after);
        ERM_EMIT(lowering, IR_JUMP, lowering->jump_table);
    } else {
        erm_bind(lowering, block->next);
    }
    erm_bind(lowering, pop);
    ERM_EMIT(lowering, IR_SHIFT_RIGHT, crossing->open, crossing->open, ir_integer(1));
    erm_bind(lowering, after);
}

void erm_end_crossings(ErmLowering *lowering)
{
    if (lowering->crossing.active)
        fail_at(lowering, lowering->crossing.next_candidate, ERM_TOO_FEW_LOOPS);
}

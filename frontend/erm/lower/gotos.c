/* WoG 3.59's 'la' and 'go'. A jump leads to the last label of its number that the handler has passed, in a
 * branch that it took or not, and else to the next one. */
#include "frontend/erm/lower/lower.h"

static uint32_t label_number(const ErmStatement *statement)
{
    return (uint32_t)erm_selector(statement, 0)->number;
}

void erm_begin_gotos(ErmLowering *lowering, const ErmHandler *handler)
{
    memset(lowering->goto_targets, 0, sizeof lowering->goto_targets);
    for (uint32_t i = handler->statements.count; i-- > 0;) {
        const ErmStatement *statement = &handler->statements.items[i];
        if (statement->receiver == ERM_RECEIVER('l', 'a') && label_number(statement) < ERM_GOTO_LABELS)
            lowering->goto_targets[label_number(statement)] = statement;
    }
}

/* Gives false where the statement does nothing more. A faulty number ends the handler. */
static bool check_label(ErmLowering *lowering)
{
    const ErmStatement *statement = lowering->statement;
    if (!statement->classic) {
        erm_fault(lowering, ERM_FAULT_UNKNOWN_RECEIVER, statement->position,
                  "'la' and 'go' are WoG 3.59's, and ERM 2 has neither; write [:name] and SN:G[name]");
        return false;
    }
    if (lowering->event == lowering->loader) {
        erm_warn(lowering, ERM_FAULT_IGNORED, statement->position,
                 "'la' and 'go' do nothing as instructions");
        return false;
    }
    if (statement->selector_count > 1 || label_number(statement) >= ERM_GOTO_LABELS) {
        IrOperand outer = lowering->skip;
        lowering->skip = lowering->handler_end;
        lowering->usage->abandons = true;
        erm_fault(lowering, ERM_FAULT_LABEL, statement->position, "a label is one number in 0..%d",
                  ERM_GOTO_LABELS - 1);
        lowering->skip = outer;
        return false;
    }
    if (!erm_is_constant(erm_selector(statement, 0)))
        erm_warn(lowering, ERM_FAULT_ENGINE_QUIRK, statement->selectors->position,
                 "the game does not evaluate a label, so this is the number %u", label_number(statement));
    return true;
}

void erm_lower_goto_label(ErmLowering *lowering)
{
    const ErmStatement *statement = lowering->statement;
    erm_begin_command(lowering, statement->position);
    if (erm_has_condition(statement))
        erm_warn(lowering, ERM_FAULT_IGNORED, statement->condition.operands->position,
                 "'la' ignores its condition");
    if (check_label(lowering))
        lowering->goto_targets[label_number(statement)] = statement;
}

void erm_lower_goto(ErmLowering *lowering)
{
    const ErmStatement *statement = lowering->statement;
    if (!check_label(lowering))
        return;
    const ErmStatement *target = lowering->goto_targets[label_number(statement)];
    if (!target)
        erm_warn(lowering, ERM_FAULT_LABEL, statement->position,
                 "this handler has no !!la%u, so the jump ends it", label_number(statement));
    lowering->leave_to =
        target ? lowering->labels.items[target - lowering->handler->statements.items] : lowering->handler_end;
    ERM_EMIT(lowering, IR_JUMP, lowering->leave_to);
}

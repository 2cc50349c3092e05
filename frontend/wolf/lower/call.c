/* イベントの挿入 and 次イベントの予約. */
#include "frontend/wolf/lower/lower.h"

/* Numbers first, then strings, as the callee's CSelf are laid out. Those not given are absent. */
typedef struct Inputs {
    IrOperand values[2 * WOLF_INPUTS];
} Inputs;

static Inputs lower_inputs(WolfLowering *lowering)
{
    uint32_t numbers = (uint32_t)BITS(WOLF_CALL_NUMBERS);
    uint32_t texts = (uint32_t)BITS(WOLF_CALL_TEXTS);
    Inputs inputs = {0};
    if (numbers > WOLF_INPUTS || texts > WOLF_INPUTS) {
        wolf_fault(lowering, WOLF_FAULT_UNSUPPORTED, "an event takes at most %d numbers and %d strings",
                   WOLF_INPUTS, WOLF_INPUTS);
        return inputs;
    }
    for (uint32_t i = 0; i < numbers; i++)
        inputs.values[i] = wolf_operand(lowering, 2 + i);
    for (uint32_t i = 0; i < texts; i++)
        inputs.values[WOLF_INPUTS + i] =
            BITS(WOLF_NTH(WOLF_CALL_TEXT_LITERAL, i))
                ? wolf_template(lowering, wolf_string(lowering->command, 1 + i), WOLF_TO_STORE)
                : wolf_as_string(lowering, wolf_value_operand(lowering, 2 + numbers + i));
    return inputs;
}

static void store_result(WolfLowering *lowering, IrOperand value)
{
    WolfVariable target = wolf_variable(lowering, wolf_after_arguments(lowering->command), false);
    wolf_write(lowering, &target, value);
}

/* An input that an earlier one is about to overwrite is copied first. */
static void pass_inputs(WolfLowering *lowering, int32_t callee, Inputs *inputs)
{
    for (int32_t i = 0; i < 2 * WOLF_INPUTS; i++) {
        IrOperand *value = &inputs->values[i];
        for (int32_t earlier = 0; earlier < i && value->kind != IR_ABSENT; earlier++) {
            if (!ir_same(*value, wolf_cself(lowering, callee, earlier)))
                continue;
            IrOperand copy = (i < WOLF_INPUTS ? ir_new_raw : ir_new_reference)(lowering->builder);
            EMIT(IR_MOVE, copy, *value);
            *value = copy;
        }
    }
    for (int32_t i = 0; i < 2 * WOLF_INPUTS; i++)
        if (inputs->values[i].kind != IR_ABSENT)
            EMIT(IR_MOVE, wolf_cself(lowering, callee, i), inputs->values[i]);
}

static IrOperand call_foreign(WolfLowering *lowering, const WolfEvent *callee, const Inputs *inputs)
{
    IrOperand arguments[1 + 2 * WOLF_INPUTS] = {ir_text(lowering->module, callee->script->foreign)};
    size_t count = 1;
    for (int32_t i = 0; i < 2 * WOLF_INPUTS; i++)
        if (inputs->values[i].kind != IR_ABSENT)
            arguments[count++] = i < WOLF_INPUTS ? inputs->values[i] : VALUE_FROM("text", inputs->values[i]);
    return wolf_builtin(lowering, ir_new_reference(lowering->builder), FOREIGN_BUILTIN, arguments, count);
}

/* For calls that come from a host or by a computed name. */
void wolf_lower_foreign_body(WolfLowering *lowering)
{
    const WolfEvent *event = lowering->body->event;
    Inputs inputs = {0};
    for (int32_t i = 0; i < 2 * WOLF_INPUTS; i++)
        if (i % WOLF_INPUTS < (i < WOLF_INPUTS ? event->number_count : event->text_count))
            inputs.values[i] = wolf_cself(lowering, lowering->event, i);
    IrOperand result = call_foreign(lowering, event, &inputs);
    if (event->result == WOLF_NONE)
        return;
    WolfVariable target = wolf_variable_at(lowering, WOLF_AT_CSELF + event->result);
    wolf_write(lowering, &target, result);
}

static void call_directly(WolfLowering *lowering, int32_t index)
{
    const WolfEvent *callee = &lowering->project->game.events.items[index];
    Inputs inputs = lower_inputs(lowering);
    IrOperand result = {0};
    if (callee->script->foreign.bytes) {
        result = call_foreign(lowering, callee, &inputs);
    } else {
        pass_inputs(lowering, index, &inputs);
        ir_call(lowering->builder, lowering->functions[index], NULL, 0, NULL, 0);
        if (callee->result != WOLF_NONE)
            result = wolf_cself(lowering, index, callee->result);
    }
    if (callee->script->waits)
        lowering->waited_at = ++lowering->clock;
    if (BITS(WOLF_CALL_RESULT) && result.kind != IR_ABSENT)
        store_result(lowering, result);
    else if (BITS(WOLF_CALL_RESULT) && callee->pasted)
        wolf_warn(lowering, "wolf-no-result",
                  "'%.*s' is a paste, which does not say where its result is, so nothing is stored; give it "
                  "an export header with RETURN_VAL_TARGET",
                  SLICE_FORMAT(callee->name));
}

static void call_by_computed_name(WolfLowering *lowering, IrOperand name)
{
    IrOperand done = ir_new_label(lowering->builder);
    Inputs inputs = lower_inputs(lowering);
    IrOperand arguments[1 + 2 * WOLF_INPUTS] = {NUMBER_FROM("find-event", name)};
    EMIT(IR_JUMP_LESS, arguments[0], ir_integer(0), done);
    size_t count = 1;
    for (size_t i = 0; i < 2 * WOLF_INPUTS; i++) {
        bool given = inputs.values[i].kind != IR_ABSENT;
        arguments[1 + i] = !given            ? ir_no_value()
                           : i < WOLF_INPUTS ? inputs.values[i]
                                             : VALUE_FROM("text", inputs.values[i]);
        count = given ? 2 + i : count;
    }
    ir_call(lowering->builder,
            wolf_builtin(lowering, ir_new_raw(lowering->builder), "enter-event", arguments, count), NULL, 0,
            NULL, 0);
    if (BITS(WOLF_CALL_RESULT)) {
        IrOperand result = VALUE_FROM("event-result", arguments[0]);
        EMIT(IR_JUMP_KIND, result, ir_integer(0), done);
        store_result(lowering, result);
    }
    ir_bind(lowering->builder, done);
}

static void call_missing(WolfLowering *lowering)
{
    Slice name = wolf_string(lowering->command, 0);
    int32_t target = wolf_number(lowering->command, 0);
    if (!name.length && lowering->command->code != WOLF_CALL_NAMED)
        name =
            target < WOLF_COMMON_EVENTS + WOLF_MOST_EVENTS
                ? slice_format(lowering->project->heap, "%d", target - WOLF_COMMON_EVENTS)
                : slice_format(lowering->project->heap, "このコモンから%+d", target - WOLF_RELATIVE_EVENTS);
    Suggestion suggestion = {.typed = name};
    const WolfGame *game = &lowering->project->game;
    /* Only for the first few, or a paste of many such calls would take a time that grows as its square. */
    for (uint32_t i = 0;
         lowering->project->compilation->diagnostics.list.count < 100 && i < game->events.count; i++)
        suggestion_offer(&suggestion, game->events.items[i].name);
    wolf_warn_of(lowering, name, "wolf-missing-event",
                 "the common event '%.*s' is not among the files, so this does nothing%s", SLICE_FORMAT(name),
                 suggestion_text(lowering->project->heap, &suggestion));
    DO("missing-event", ir_text(lowering->module, name));
}

/* The function of a map event's page, or of whatever event a variable names; 0 where there is none. */
static IrOperand find_function(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    IrOperand page = command->code == WOLF_RESERVE ? ir_integer(0) : wolf_operand(lowering, 1);
    if (command->code != WOLF_RESERVE && wolf_is_literal(command, 1))
        page = ir_binary(lowering->builder, IR_ADD, page, ir_integer(1));
    return NUMBER_FROM("find-function", wolf_operand(lowering, 0), page, ir_integer(lowering->event));
}

static void run_function(WolfLowering *lowering, IrOperand function)
{
    if (lowering->command->code == WOLF_RESERVE) {
        DO("reserve", function);
        return;
    }
    IrOperand done = ir_new_label(lowering->builder);
    EMIT(IR_JUMP_EQUAL, function, ir_integer(0), done);
    ir_call(lowering->builder, function, NULL, 0, NULL, 0);
    ir_bind(lowering->builder, done);
}

void wolf_lower_call(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    int32_t target = wolf_number(command, 0);
    if (command->code == WOLF_CALL_NAMED) {
        WolfParts name = wolf_template_parts(lowering, wolf_string(command, 0), WOLF_TO_STORE);
        if (name.count > 1 || (name.count == 1 && name.items[0].kind != IR_TEXT)) {
            call_by_computed_name(lowering, wolf_join(lowering, name));
            return;
        }
    } else if (target < WOLF_COMMON_EVENTS || target >= WOLF_AT_EVENT_SELF) {
        run_function(lowering, find_function(lowering));
        return;
    }
    int32_t callee = wolf_callee(lowering->project, lowering->body->event, command);
    if (callee == WOLF_NONE)
        call_missing(lowering);
    else if (command->code == WOLF_RESERVE)
        run_function(lowering, lowering->functions[callee]);
    else
        call_directly(lowering, callee);
}

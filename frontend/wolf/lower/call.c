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

static IrOperand copy_of(WolfLowering *lowering, IrOperand value)
{
    IrOperand copy = (ir_is_raw(value) ? ir_new_raw : ir_new_reference)(lowering->builder);
    EMIT(IR_MOVE, copy, value);
    return copy;
}

/* An input that an earlier one is about to overwrite is copied first. */
static void pass_inputs(WolfLowering *lowering, int32_t callee, Inputs *inputs)
{
    for (int32_t i = 0; i < 2 * WOLF_INPUTS; i++) {
        IrOperand *value = &inputs->values[i];
        for (int32_t earlier = 0; earlier < i && value->kind != IR_ABSENT; earlier++) {
            if (ir_same(*value, wolf_cself(lowering, callee, earlier)))
                *value = copy_of(lowering, *value);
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

/* The key operation that finds a name of these parts in `operands[1]`, with room for its result. */
typedef struct NameKey {
    IrOperation find, add;
    WolfParts operands;
} NameKey;

static NameKey key_for(WolfLowering *lowering, WolfParts name)
{
    Heap *heap = lowering->project->heap;
    NameKey key = {IR_JOINED_KEY_FIND, IR_JOINED_KEY_ADD, {0}};
    UnitBuffer pattern = {0};
    bool is_plain = name.count > 1 || ir_is_raw(name.items[0]);
    for (int i = 0; i < 3; i++)
        VECTOR_PUSH(heap, &key.operands, ir_no_value());
    VECTOR_EACH (const IrOperand, part, &name) {
        Units text = part->kind == IR_TEXT ? lowering->module->texts.items[part->index] : (Units){0};
        for (size_t i = 0; i < text.length; i++) {
            is_plain &= text.units[i] < IR_KEY_HOLE;
            VECTOR_PUSH(heap, &pattern, text.units[i]);
        }
        if (part->kind != IR_TEXT) {
            VECTOR_PUSH(heap, &pattern, IR_KEY_HOLE);
            VECTOR_PUSH(heap, &key.operands, *part);
        }
    }
    IrOperand *operands = key.operands.items;
    operands[2] = is_plain ? ir_text_units(lowering->module, (Units){pattern.items, pattern.count})
                           : wolf_join(lowering, name);
    operands[1] =
        wolf_table(lowering, WOLF_EVENTS_MET, is_plain ? wolf_text_of(lowering, operands[2]) : SLICE(""));
    return is_plain ? key : (NameKey){IR_KEY_FIND, IR_KEY_ADD, {operands, 3, 3}};
}

static IrOperand item_for(WolfLowering *lowering, IrOperation operation, WolfParts operands)
{
    operands.items[0] = ir_new_raw(lowering->builder);
    ir_emit(lowering->builder, operation, operands.items, operands.count);
    return operands.items[0];
}

/* Gives where the event's inputs end, or goes to `missing`. */
static IrOperand find_inputs(WolfLowering *lowering, WolfParts name, IrOperand functions, IrOperand missing)
{
    IrBuilder *builder = lowering->builder;
    NameKey key = key_for(lowering, name);
    IrOperand events = key.operands.items[1];
    IrOperand miss = ir_new_label(builder);
    IrOperand end = ir_binary(builder, IR_TABLE_GET, events, item_for(lowering, key.find, key.operands));
    EMIT(IR_JUMP_EQUAL, end, ir_integer(0), miss);
    IrOperand back = wolf_begin_cold(lowering, miss);
    IrOperand event = NUMBER_FROM("find-event", wolf_join(lowering, name));
    EMIT(IR_JUMP_LESS, event, ir_integer(0), missing);
    EMIT(IR_MULTIPLY, end, ir_binary(builder, IR_ADD, event, ir_integer(1)), ir_integer(WOLF_INPUTS));
    IrOperand function = NUMBER_FROM("enter-event", event);
    EMIT(IR_TABLE_SET, functions, end, function);
    IrOperand item = item_for(lowering, key.add, key.operands);
    EMIT(IR_TABLE_SET, events, item, end);
    wolf_end_cold(lowering, back);
    return end;
}

static void call_by_computed_name(WolfLowering *lowering, WolfParts name)
{
    IrBuilder *builder = lowering->builder;
    IrOperand done = ir_new_label(builder);
    IrOperand functions = wolf_table(lowering, WOLF_FUNCTIONS_MET, SLICE(""));
    Inputs inputs = lower_inputs(lowering);
    /* The callee may be the event whose inputs these are. */
    for (int32_t i = 0; i < 2 * WOLF_INPUTS; i++) {
        IrOperand value = inputs.values[i];
        bool is_input = (value.kind == IR_CELL && value.index == lowering->arguments.index) ||
                        (value.kind == IR_SLOT && value.index == lowering->texts.index);
        if (is_input && i % WOLF_INPUTS)
            inputs.values[i] = copy_of(lowering, value);
    }
    IrOperand end = find_inputs(lowering, name, functions, done);
    for (int32_t i = 0; i < 2 * WOLF_INPUTS; i++)
        if (inputs.values[i].kind != IR_ABSENT)
            EMIT(IR_STORE, ir_range(i < WOLF_INPUTS ? lowering->arguments : lowering->texts), end,
                 ir_integer(WOLF_INPUTS - i % WOLF_INPUTS), inputs.values[i], done);
    ir_call(builder, ir_binary(builder, IR_TABLE_GET, functions, end), NULL, 0, NULL, 0);
    if (BITS(WOLF_CALL_RESULT)) {
        IrOperand result = VALUE_FROM("result-by-inputs", end);
        EMIT(IR_JUMP_KIND, result, ir_integer(0), done);
        store_result(lowering, result);
    }
    ir_bind(builder, done);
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
    IrOperand target = wolf_operand(lowering, 0);
    if (target.kind == IR_INTEGER)
        return NUMBER_FROM("find-function", target, page, ir_integer(lowering->event));
    IrOperand functions = wolf_table(lowering, WOLF_FUNCTIONS_BY_ID, SLICE(""));
    IrOperand id = ir_binary(lowering->builder, IR_SUBTRACT, target, ir_integer(WOLF_COMMON_EVENTS));
    IrOperand function = ir_binary(lowering->builder, IR_TABLE_GET, functions, id);
    IrOperand miss = ir_new_label(lowering->builder);
    EMIT(IR_JUMP_EQUAL, function, ir_integer(0), miss);
    IrOperand back = wolf_begin_cold(lowering, miss);
    wolf_builtin(lowering, function, "find-function", IR_OPERANDS(target, page, ir_integer(lowering->event)));
    EMIT(IR_JUMP_NOT_BELOW, id, ir_integer(WOLF_MOST_EVENTS), back);
    EMIT(IR_TABLE_SET, functions, id, function);
    wolf_end_cold(lowering, back);
    return function;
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
            call_by_computed_name(lowering, name);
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

#include "frontend/wolf/lower/lower.h"

IrOperand wolf_builtin(WolfLowering *lowering, IrOperand result, const char *name, const IrOperand *arguments,
                       size_t count)
{
    ir_call(lowering->builder, ir_import(lowering->module, name), &result, result.kind != IR_ABSENT,
            arguments, count);
    return result;
}

IrOperand wolf_table(WolfLowering *lowering, const char *prefix, Slice name)
{
    Heap *heap = lowering->project->heap;
    Buffer whole = {0};
    buffer_append(heap, &whole, slice_of(prefix));
    buffer_append(heap, &whole, name);
    IrOperand table = ir_variable(lowering->module, buffer_slice(&whole), IR_VARIABLE_TABLE, 1);
    VECTOR_FREE(heap, &whole);
    return table;
}

Slice wolf_text_of(WolfLowering *lowering, IrOperand constant)
{
    Buffer text = {0};
    text_append_units(lowering->project->heap, &text, lowering->module->texts.items[constant.index]);
    return buffer_finish(lowering->project->heap, &text);
}

const char *const wolf_fault_codes[WOLF_FAULT_COUNT] = {
#define ENTRY(name, code) code,
    WOLF_FAULTS(ENTRY)
#undef ENTRY
};

void wolf_fault_of(WolfLowering *lowering, Slice name, WolfFault fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Slice message = diagnose_span_list(
        &lowering->project->compilation->diagnostics, SEVERITY_TRAP, wolf_fault_codes[fault],
        wolf_span(lowering->body->script, lowering->command, name), format, arguments);
    va_end(arguments);
    DO("fault", ir_integer(fault), ir_text(lowering->module, message));
}

void wolf_warn_of(WolfLowering *lowering, Slice name, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnose_span_list(&lowering->project->compilation->diagnostics, SEVERITY_WARNING, code,
                       wolf_span(lowering->body->script, lowering->command, name), format, arguments);
    va_end(arguments);
}

IrOperand wolf_begin_cold(WolfLowering *lowering, IrOperand label)
{
    IrOperand back = ir_new_label(lowering->builder);
    ir_bind(lowering->builder, back);
    lowering->builder->cold = true;
    ir_bind(lowering->builder, label);
    return back;
}

void wolf_end_cold(WolfLowering *lowering, IrOperand back)
{
    EMIT(IR_JUMP, back);
    lowering->builder->cold = false;
}

bool wolf_may_wait(WolfLowering *lowering, const WolfCommand *command)
{
    WolfProject *project = lowering->project;
    if (command->code != WOLF_CALL && command->code != WOLF_CALL_NAMED)
        return wolf_command_waits(project, command);
    int32_t callee = wolf_callee(project, lowering->body->event, command);
    return callee != WOLF_NONE && project->game.events.items[callee].script->waits;
}

void wolf_lower_command(WolfLowering *lowering)
{
    switch (lowering->command->code) {
    case WOLF_SET_NUMBER:
        wolf_lower_set_number(lowering);
        break;
    case WOLF_SET_TEXT:
        wolf_lower_set_text(lowering);
        break;
    case WOLF_DATABASE:
    case WOLF_INSERT_ROWS:
    case WOLF_REMOVE_ROWS:
    case WOLF_COPY_ROW:
    case WOLF_SORT_ROWS:
        wolf_lower_database(lowering);
        break;
    case WOLF_CALL:
    case WOLF_CALL_NAMED:
    case WOLF_RESERVE:
        wolf_lower_call(lowering);
        break;
    default:
        wolf_lower_game_command(lowering);
    }
}

static void start_body(WolfLowering *lowering, uint32_t index)
{
    const WolfEvent *event = lowering->project->bodies.items[index].event;
    lowering->body = &lowering->project->bodies.items[index];
    lowering->event = event ? (int32_t)index : WOLF_NONE;
    lowering->clock = 1;
    lowering->strings_held.count = 0;
    lowering->waited_at = 0;
    lowering->warned_of_sharing = false;
    memset(lowering->written_at, 0, sizeof lowering->written_at);
    for (int32_t input = 0; event && input < WOLF_INPUTS; input++) {
        lowering->written_at[input] = input < event->number_count;
        lowering->written_at[WOLF_INPUTS + input] = input < event->text_count;
    }
}

static void lower_body(WolfLowering *lowering, uint32_t index)
{
    IrBuilder builder;
    start_body(lowering, index);
    const WolfBody *body = lowering->body;
    ir_begin(&builder, lowering->module, lowering->functions[index]);
    builder.position = body->script->position;
    lowering->builder = &builder;
    if (body->script->foreign.bytes) {
        wolf_lower_foreign_body(lowering);
    } else if (body->page) {
        /* The common events that a page calls see its event's Self. */
        IrOperand outer = ir_new_raw(&builder);
        EMIT(IR_MOVE, outer, lowering->caller);
        EMIT(IR_MOVE, lowering->caller, ir_integer(wolf_selves_of(body->map, body->map_event)));
        wolf_lower_flow(lowering);
        EMIT(IR_MOVE, lowering->caller, outer);
    } else {
        wolf_lower_flow(lowering);
    }
    ir_end(&builder);
    lowering->builder = NULL;
}

static void declare_variables(WolfLowering *lowering)
{
    const WolfGame *game = &lowering->project->game;
    IrModule *module = lowering->module;
    uint32_t inputs = WOLF_INPUTS * (game->events.count + 1);
    uint32_t map_events = wolf_map_event_count(game);
    lowering->has_map_events = map_events > 0;
    lowering->arguments = ir_variable(module, SLICE(WOLF_ARGUMENTS), IR_VARIABLE_CELLS, inputs);
    lowering->texts = ir_variable(module, SLICE(WOLF_EVENT_TEXTS), IR_VARIABLE_SLOTS, inputs);
    lowering->selves =
        ir_variable(module, SLICE(WOLF_SELVES), IR_VARIABLE_CELLS, WOLF_SELF_COUNT * (map_events + 1));
    lowering->caller = ir_variable(module, SLICE(WOLF_CALLER), IR_VARIABLE_CELLS, 1);
    for (uint32_t event = 0; event < game->events.count; event++)
        lowering->locals[event] =
            ir_variable(module, slice_format(lowering->project->heap, WOLF_LOCALS, event), IR_VARIABLE_CELLS,
                        WOLF_CSELF_COUNT - WOLF_FIRST_LOCAL);
    ir_variable(module, SLICE(WOLF_OTHERS), IR_VARIABLE_TABLE, 1);
}

void wolf_lower(WolfProject *project)
{
    WolfLowering lowering = {.project = project, .module = project->compilation->module};
    lowering.functions = HEAP_ARRAY(project->heap, IrOperand, project->bodies.count);
    lowering.locals = HEAP_ARRAY(project->heap, IrOperand, project->game.events.count);
    declare_variables(&lowering);
    for (uint32_t i = 0; i < project->bodies.count; i++) {
        const WolfBody *body = &project->bodies.items[i];
        lowering.functions[i] =
            ir_add_function(lowering.module, wolf_body_name(project->heap, body), body->script->position);
        ir_function(lowering.module, lowering.functions[i])->routine = body->event != NULL;
    }
    wolf_declare_conditions(&lowering);
    wolf_guess_pointers(&lowering);
    for (uint32_t i = 0; i < project->bodies.count; i++)
        lower_body(&lowering, i);
}

/* FU and DO, and the functions that stand in for a callee: the dispatcher, and links to the outside.
 *
 * f..t are inherited by an event and restored after it, which is passing by value; so they are parameters. */
#include "frontend/erm/lower/lower.h"

enum {
    SYNTAX_GET,
    SYNTAX_SET,
    SYNTAX_MODIFY,
    MOST_ARGUMENTS = 1 + 2 * ERM_X_COUNT + ERM_QUICK_COUNT + ERM_EXTRAS
};

IrOperand erm_extra(ErmLowering *lowering, ErmExtra extra)
{
    if (lowering->event == lowering->loader)
        return ir_integer(extra == ERM_EXTRA_SYNTAX ? ERM_PLAIN_SYNTAX : 0);
    lowering->usage->signature.extras |= 1U << extra;
    return lowering->surveying ? erm_raw(lowering) : lowering->extras[extra];
}

static void note_call(ErmLowering *lowering, ErmEvent *callee, const ErmCall *call)
{
    Heap *heap = lowering->program->heap;
    ErmUsage *usage = callee->usage;
    VECTOR_PUSH(heap, &usage->callers, (ErmCaller){lowering->event, lowering->assigned});
    VECTOR_PUSH(heap, &lowering->usage->callees, callee);
    if (lowering->event == lowering->loader)
        VECTOR_PUSH(heap, &lowering->load_calls, (ErmLoadCall){callee, lowering->statement->handlers_before});
    if (callee == lowering->dispatcher) {
        for (uint32_t i = 0; i < ERM_X_COUNT; i++)
            lowering->dispatched |= (uint32_t)!erm_absent(call->x[i]) << i;
        lowering->dispatched_back |= call->wanted;
    }
    if (call->extras[ERM_EXTRA_TEXTS].kind == IR_INTEGER)
        usage->returned_texts |= (uint32_t)call->extras[ERM_EXTRA_TEXTS].value;
    if (!erm_absent(call->extras[ERM_EXTRA_LOOPING]))
        usage->signature.extras |= 1U << ERM_EXTRA_LOOPING;
}

static IrOperand or_zero(IrOperand operand)
{
    return erm_absent(operand) ? ir_integer(0) : operand;
}

void erm_emit_call(ErmLowering *lowering, ErmEvent *callee, ErmCall *call)
{
    if (lowering->surveying) {
        note_call(lowering, callee, call);
        for (uint32_t i = 0; i < ERM_X_COUNT; i++)
            call->results[i] = erm_raw(lowering);
        return;
    }
    if (lowering->event == lowering->loader)
        ERM_EMIT(
            lowering, IR_MOVE, erm_store_item(lowering, ERM_STORE_STATE, ERM_STATE_UNREAD),
            ir_integer((int32_t)(lowering->program->handler_count - lowering->statement->handlers_before)));
    const ErmSignature *signature = &callee->usage->signature;
    IrOperand arguments[MOST_ARGUMENTS];
    IrOperand results[ERM_X_COUNT];
    size_t count = 0;
    size_t result_count = 0;
    if (callee == lowering->dispatcher)
        arguments[count++] = call->id;
    for (uint32_t bit = 0; signature->inputs >> bit; bit++)
        if (signature->inputs >> bit & 1)
            arguments[count++] = bit < ERM_X_COUNT ? or_zero(call->x[bit]) : erm_passed_local(lowering, bit);
    for (uint32_t extra = 0; signature->extras >> extra; extra++)
        if (signature->extras >> extra & 1)
            arguments[count++] = or_zero(call->extras[extra]);
    for (uint32_t bit = 0; callee->usage->takes_texts >> bit; bit++)
        if (callee->usage->takes_texts >> bit & 1)
            arguments[count++] = erm_absent(call->texts[bit]) ? ir_no_value() : call->texts[bit];
    for (uint32_t bit = 0; signature->outputs >> bit; bit++)
        if (signature->outputs >> bit & 1)
            results[result_count++] = call->results[bit] = erm_raw(lowering);
    ir_call(&lowering->builder, callee->usage->function, results, result_count, arguments, count);
}

/* A string passes as the index of a z variable: its own if that is global, and else a temporary's. */
static IrOperand pass_text(ErmLowering *lowering, const ErmOperand *parameter, int32_t *temporaries)
{
    if (parameter->kind == ERM_Z && parameter->index_kind == ERM_NUMBER && parameter->number > 0)
        return ir_integer(parameter->number);
    ++*temporaries;
    if (parameter->kind != ERM_Z || parameter->index_kind == ERM_NUMBER)
        return ERM_RAW(lowering, "temporary", erm_value(lowering, parameter));
    ErmOperand index = erm_index_of(parameter);
    lowering->usage->reads_any_text = true;
    return ERM_CHECKED(lowering, ERM_INTEGER, "pass_text", erm_integer(lowering, &index),
                       ir_integer(erm_stores_texts(lowering)));
}

static bool passes_copy(const ErmOperand *parameter)
{
    return erm_type_of(parameter) == ERM_TEXT && parameter->mode == ERM_SET &&
           (parameter->kind != ERM_Z || (parameter->index_kind == ERM_NUMBER && parameter->number <= 0));
}

/* Whether no index of a temporary can be seen during the call, so that its strings need none. */
static bool hides_temporaries(const ErmUsage *callee, const ErmCommand *command, uint32_t count)
{
    bool hides = callee && !callee->scoped && !callee->callees.count && !callee->returned_texts;
    for (uint32_t i = 0; hides && i < count; i++)
        hides = erm_type_of(&command->parameters[i]) != ERM_TEXT ||
                (passes_copy(&command->parameters[i]) &&
                 (callee->takes_texts & ~callee->read_as_number) >> i & 1);
    return hides;
}

/* Returns how many temporary strings it made. `callee` may be NULL. */
static int32_t pass_arguments(ErmLowering *lowering, const ErmUsage *callee, const ErmCommand *command,
                              uint32_t count, ErmCall *call)
{
    int32_t temporaries = 0;
    bool hides = hides_temporaries(callee, command, count);
    uint32_t given = 0;
    uint32_t syntax = ERM_PLAIN_SYNTAX;
    uint32_t texts = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ErmOperand *parameter = &command->parameters[i];
        bool gets = parameter->mode == ERM_GET;
        call->wanted |= (uint32_t)gets << i;
        if (erm_type_of(parameter) != ERM_TEXT) {
            call->x[i] = erm_value(lowering, parameter);
        } else if (gets) {
            texts |= 1U << i;
        } else if (callee && callee->takes_texts >> i & 1 && passes_copy(parameter)) {
            given |= 1U << i;
            call->texts[i] = erm_value(lowering, parameter);
            call->x[i] = hides ? ir_integer(0) : ERM_RAW(lowering, "temporary", call->texts[i]);
            temporaries += !hides;
        } else {
            call->x[i] = pass_text(lowering, parameter, &temporaries);
        }
        if (parameter->mode == ERM_SUBTRACT)
            call->x[i] = erm_binary(lowering, IR_SUBTRACT, ir_integer(0), call->x[i]);
        uint32_t kind = gets ? SYNTAX_GET : erm_modifies(parameter->mode) ? SYNTAX_MODIFY : SYNTAX_SET;
        syntax ^= (kind ^ SYNTAX_SET) << 2 * i;
    }
    call->extras[ERM_EXTRA_COUNT] = ir_integer((int32_t)count);
    call->extras[ERM_EXTRA_SYNTAX] = ir_integer((int32_t)syntax);
    call->extras[ERM_EXTRA_TEXTS] = ir_integer((int32_t)texts);
    call->extras[ERM_EXTRA_GIVEN_TEXTS] = ir_integer((int32_t)given);
    return temporaries;
}

/* The callee may have changed a global that was passed with '?', so even an x that it left alone comes back.
 */
static void keep_passed_globals(ErmLowering *lowering, const ErmCommand *command, uint32_t count,
                                ErmCall *call)
{
    for (uint32_t i = 0; i < count; i++)
        if (command->parameters[i].mode == ERM_GET && !erm_absent(call->x[i]))
            call->x[i] = erm_capture(lowering, call->x[i]);
}

static void take_results(ErmLowering *lowering, const ErmCommand *command, uint32_t count,
                         const ErmCall *call)
{
    for (uint32_t i = 0; i < count; i++) {
        const ErmOperand *parameter = &command->parameters[i];
        if (parameter->mode != ERM_GET)
            continue;
        IrOperand result = erm_absent(call->results[i]) ? or_zero(call->x[i]) : call->results[i];
        if (erm_type_of(parameter) != ERM_TEXT) {
            erm_assign(lowering, parameter, result);
            continue;
        }
        IrOperand unset = erm_label(lowering);
        ERM_EMIT(lowering, IR_JUMP_EQUAL, result, ir_integer(0), unset);
        erm_assign(lowering, parameter, erm_store_item(lowering, ERM_STORE_ANSWERS, (int32_t)i));
        erm_bind(lowering, unset);
    }
}

/* The values go out as they are, and the first '?' parameter takes the result. */
static void call_foreign(ErmLowering *lowering, const ErmEvent *callee, const ErmCommand *command)
{
    IrOperand arguments[1 + ERM_MOST_PARAMETERS] = {
        lowering->surveying ? ir_no_value() : ir_text(lowering->module, callee->foreign)};
    size_t count = 1;
    const ErmOperand *target = NULL;
    for (const ErmOperand *parameter = command->parameters; count + (target != NULL) <= command->count;
         parameter++) {
        if (parameter->mode == ERM_GET && !target) {
            target = parameter;
        } else if (erm_type_of(parameter) == ERM_TEXT) {
            arguments[count] = erm_reference(lowering);
            ERM_EMIT(lowering, IR_JOIN, arguments[count], erm_value(lowering, parameter));
            count++;
        } else {
            arguments[count++] = erm_value(lowering, parameter);
        }
    }
    IrOperand result = erm_builtin(lowering, erm_reference(lowering), FOREIGN_BUILTIN, arguments, count);
    if (target && erm_type_of(target) == ERM_TEXT)
        ERM_EMIT(lowering, IR_JOIN, result, erm_capture(lowering, result));
    if (target)
        erm_assign(lowering, target, result);
}

static void warn_of_undefined(ErmLowering *lowering, int32_t id, Position position)
{
    ErmProgram *program = lowering->program;
    if (program->quiet || program->tainted || program->lacks_framework || !erm_event_is_function(id) ||
        (program->compilation->program && program->compilation->program->check_only))
        return;
    bool first = false;
    map_add(program->heap, &lowering->undefined, MAP_KEY(id), &first);
    Slice name = first ? erm_name_of_event(program, id) : (Slice){0};
    if (name.bytes) {
        erm_warn(lowering, ERM_FAULT_UNDEFINED_FUNCTION, position, "no script defines the function '%.*s'%s",
                 SLICE_FORMAT(name), erm_suggest(program, name, &program->names));
    } else if (first) {
        erm_warn(lowering, ERM_FAULT_UNDEFINED_FUNCTION, position, "no script defines the function %d", id);
    }
}

/* NULL for an event with no handler. */
static ErmEvent *find_callee(ErmLowering *lowering, IrOperand id)
{
    if (id.kind != IR_INTEGER)
        return lowering->dispatcher;
    ErmEvent *callee = erm_find_event(lowering->program, id.value);
    if (!callee)
        warn_of_undefined(lowering, id.value, lowering->statement->position);
    else if (lowering->event == lowering->loader && callee->handlers.count && !callee->foreign.bytes &&
             callee->handlers.items[0]->trigger.handlers_before >= lowering->statement->handlers_before)
        erm_warn(
            lowering, ERM_FAULT_IGNORED, lowering->statement->position,
            "this calls nothing: an instruction runs while the scripts load, before the function is read; "
            "move it below the function, or into !?PI");
    return callee;
}

static void call_with(ErmLowering *lowering, const ErmCommand *command, ErmCall *call)
{
    ErmEvent *callee = find_callee(lowering, call->id);
    bool loops = !erm_absent(call->extras[ERM_EXTRA_LOOPING]);
    if (callee && callee->foreign.bytes && !loops) {
        call_foreign(lowering, callee, command);
        return;
    }
    uint32_t count = loops && command->count == ERM_X_COUNT ? ERM_X_COUNT - 1 : command->count;
    int32_t temporaries = pass_arguments(lowering, callee ? callee->usage : NULL, command, count, call);
    keep_passed_globals(lowering, command, count, call);
    if (callee)
        erm_emit_call(lowering, callee, call);
    if (temporaries)
        ERM_DO(lowering, "drop", ir_integer(temporaries));
    take_results(lowering, command, count, call);
}

void erm_call_event(ErmLowering *lowering, int32_t id, const ErmCommand *command)
{
    call_with(lowering, command, &(ErmCall){.id = ir_integer(id)});
}

void erm_lower_loop_call(ErmLowering *lowering, const ErmCommand *command)
{
    const ErmStatement *statement = lowering->statement;
    if (command->letter != 'P') {
        erm_lower_game(lowering, command);
        return;
    }
    ErmCall call = {.id = erm_integer(lowering, erm_selector(statement, 0))};
    IrOperand first = call.x[ERM_X_COUNT - 1] = erm_integer(lowering, erm_selector(statement, 1));
    IrOperand stop = call.extras[ERM_EXTRA_STOP] = erm_integer(lowering, erm_selector(statement, 2));
    IrOperand step = call.extras[ERM_EXTRA_STEP] = erm_integer(lowering, erm_selector(statement, 3));
    call.extras[ERM_EXTRA_LOOPING] = ir_integer(1);
    /* Flipping every bit reverses the order, which is what a negative step needs. */
    IrOperand flip = erm_binary(lowering, IR_SHIFT_RIGHT, step, ir_integer(31));
    ERM_EMIT(lowering, IR_JUMP_GREATER, erm_binary(lowering, IR_XOR, first, flip),
             erm_binary(lowering, IR_XOR, stop, flip), erm_skip_label(lowering));
    call_with(lowering, command, &call);
}

static void lower_defaults(ErmLowering *lowering, const ErmCommand *command)
{
    IrOperand count = erm_extra(lowering, ERM_EXTRA_COUNT);
    if (command->count == 1 && command->parameters[0].mode == ERM_GET) {
        if (erm_need_get(lowering, command->parameters, ERM_INTEGER))
            erm_assign(lowering, command->parameters, count);
        return;
    }
    IrOperand values[ERM_MOST_PARAMETERS];
    for (uint32_t i = 0; i < command->count; i++) {
        const ErmOperand *parameter = &command->parameters[i];
        int32_t temporaries = 0;
        values[i] = erm_type_of(parameter) == ERM_TEXT
                        ? pass_text(lowering, parameter, &temporaries)
                        : erm_capture(lowering, erm_value(lowering, parameter));
        lowering->usage->scoped |= temporaries != 0;
    }
    uint32_t assigned = lowering->assigned;
    for (int32_t i = 0; i < command->count; i++) {
        IrOperand given = erm_label(lowering);
        ERM_EMIT(lowering, IR_JUMP_GREATER, count, ir_integer(i), given);
        erm_assign(lowering, &(ErmOperand){ERM_X, .number = i + 1}, values[i]);
        erm_bind(lowering, given);
    }
    lowering->assigned = assigned;
}

/* FU:S gives 0 for '?', 1 for a value and 2 for 'd'. WoG's FU:X gives 1, 0 and -1. */
static void lower_syntax_query(ErmLowering *lowering, const ErmCommand *command)
{
    if (!erm_need_parameters(lowering, command, 2, 2) ||
        !erm_need_get(lowering, &command->parameters[1], ERM_INTEGER))
        return;
    IrOperand number = erm_integer(lowering, command->parameters);
    erm_require_range(lowering, "argument ", number, 1, ERM_X_COUNT);
    IrOperand shift = erm_binary(lowering, IR_MULTIPLY,
                                 erm_binary(lowering, IR_SUBTRACT, number, ir_integer(1)), ir_integer(2));
    IrOperand bits =
        erm_binary(lowering, IR_SHIFT_RIGHT_LOGICAL, erm_extra(lowering, ERM_EXTRA_SYNTAX), shift);
    IrOperand kind = erm_binary(lowering, IR_AND, bits, ir_integer(3));
    erm_assign(lowering, &command->parameters[1],
               command->letter == 'S' ? kind : erm_binary(lowering, IR_SUBTRACT, ir_integer(1), kind));
}

static void lower_exit(ErmLowering *lowering, const ErmCommand *command)
{
    if (lowering->event == lowering->loader) {
        erm_warn(lowering, ERM_FAULT_IGNORED, command->position,
                 "FU:E does nothing as an instruction in ERA; only WoG 3.59 stops reading the file here");
        return;
    }
    if (!erm_is_constant(erm_parameter(command, 0)) || erm_parameter(command, 0)->number)
        erm_warn(lowering, ERM_FAULT_IGNORED, command->position, "ERA ignores the parameter of FU:E");
    lowering->leave_to = lowering->handler_end;
}

void erm_lower_function(ErmLowering *lowering, const ErmCommand *command)
{
    switch (command->letter) {
    case 'P':
        call_with(lowering, command,
                  &(ErmCall){.id = erm_integer(lowering, erm_selector(lowering->statement, 0))});
        break;
    case 'E':
        lower_exit(lowering, command);
        break;
    case 'A':
        lower_defaults(lowering, command);
        break;
    case 'S':
    case 'X':
        lower_syntax_query(lowering, command);
        break;
    case 'C':
        erm_warn(lowering, ERM_FAULT_IGNORED, command->position, "FU:C sets a check that ERA does not make");
        break;
    case 'Z':
        erm_warn(lowering, ERM_FAULT_IGNORED, command->position, "ERA cannot switch triggers off with FU:Z");
        break;
    default:
        erm_lower_game(lowering, command);
    }
}

/* Reached where the call does not name the event, so all that is known is the count and the syntax: a last
 * argument with '?' takes the result. */
static void call_foreign_with(ErmLowering *lowering, uint32_t count, IrOperand done)
{
    ErmOperand parameters[ERM_X_COUNT];
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = (ErmOperand){ERM_X, .number = (int32_t)i + 1};
    ErmCommand command = {.count = (uint8_t)count, .parameters = parameters};
    for (uint32_t gets = count != 0; gets != UINT32_MAX; gets--) {
        IrOperand other = erm_label(lowering);
        if (count)
            parameters[count - 1].mode = gets ? ERM_GET : ERM_SET;
        if (gets) {
            IrOperand mask = ir_integer((int32_t)(3U << 2 * (count - 1)));
            ERM_EMIT(lowering, IR_JUMP_NOT_EQUAL,
                     erm_binary(lowering, IR_AND, erm_extra(lowering, ERM_EXTRA_SYNTAX), mask), ir_integer(0),
                     other);
        }
        lowering->assigned = 0;
        call_foreign(lowering, lowering->event, &command);
        ERM_EMIT(lowering, IR_JUMP, done);
        erm_bind(lowering, other);
    }
}

void erm_lower_foreign_body(ErmLowering *lowering)
{
    IrOperand done = erm_label(lowering);
    for (uint32_t count = 0; count <= ERM_X_COUNT; count++) {
        IrOperand more = erm_label(lowering);
        ERM_EMIT(lowering, IR_JUMP_GREATER, erm_extra(lowering, ERM_EXTRA_COUNT), ir_integer((int32_t)count),
                 more);
        call_foreign_with(lowering, count, done);
        erm_bind(lowering, more);
    }
    erm_bind(lowering, done);
}

enum {
    MOST_CASES = 30000 /* of one switch */
};

static void dispatch_to(ErmLowering *lowering, ErmEvent *callee)
{
    ErmCall call = {0};
    for (uint32_t i = 0; i < ERM_X_COUNT; i++)
        if (lowering->usage->signature.inputs >> i & 1)
            call.x[i] = erm_passed_local(lowering, i);
    memcpy(call.extras, lowering->extras, sizeof call.extras);
    erm_emit_call(lowering, callee, &call);
    for (uint32_t i = 0; i < ERM_X_COUNT; i++)
        if (!erm_absent(call.results[i]))
            ERM_EMIT(lowering, IR_MOVE, erm_passed_local(lowering, i), call.results[i]);
    ERM_EMIT(lowering, IR_JUMP, lowering->after_event);
}

/* The events that have names, or the others. */
static void dispatch_among(ErmLowering *lowering, bool named)
{
    Heap *heap = lowering->program->heap;
    const Map *events = &lowering->program->events;
    for (uint32_t next = 0; next < events->entries.count;) {
        ErmParts operands = {0};
        VECTOR_PUSH(heap, &operands, ir_register(IR_CLASS_RAW, 0));
        VECTOR_PUSH(heap, &operands, erm_label(lowering));
        for (; next < events->entries.count && operands.count < 2 * MOST_CASES; next++) {
            const ErmEvent *event = events->entries.items[next].pointer;
            if ((event->name.bytes && event->id >= ERM_EVENT_FIRST_NAMED) != named)
                continue;
            VECTOR_PUSH(heap, &operands, ir_integer(event->id));
            VECTOR_PUSH(heap, &operands, erm_label(lowering));
        }
        if (operands.count == 2)
            return;
        erm_emit_list(lowering, IR_SWITCH, operands.items, operands.count);
        for (uint32_t i = 2; i < operands.count; i += 2) {
            erm_bind(lowering, operands.items[i + 1]);
            dispatch_to(lowering, erm_find_event(lowering->program, operands.items[i].value));
        }
        erm_bind(lowering, operands.items[1]);
    }
}

/* The ids of names are in a row, so their switch needs no hashing. */
void erm_lower_dispatcher_body(ErmLowering *lowering)
{
    dispatch_among(lowering, true);
    dispatch_among(lowering, false);
}

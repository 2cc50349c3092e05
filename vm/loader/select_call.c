/* Chooses the instructions for calls and returns.
 *
 * A callee's registers start at its caller's window. Arguments are put there before the call, and the
 * callee leaves its results there. */
#include "vm/loader/emitter.h"
#include "vm/loader/loader.h"
#include "vm/store/places.h"

typedef struct Move {
    IrOperand destination, source;
} Move;

typedef struct Moves {
    Move items[2 * IR_MOST_PARAMETERS];
    uint32_t count;
} Moves;

/* Of two moves to one place, the later wins. */
static void add_move(Moves *moves, IrOperand destination, IrOperand source)
{
    for (uint32_t i = 0; i < moves->count; i++)
        if (same_place(moves->items[i].destination, destination))
            moves->items[i] = moves->items[--moves->count];
    if (!same_place(destination, source))
        moves->items[moves->count++] = (Move){destination, source};
}

static bool is_read(const Moves *moves, IrOperand place)
{
    for (uint32_t i = 0; i < moves->count; i++)
        if (same_place(place, moves->items[i].source))
            return true;
    return false;
}

/* As if all at once. Where each move would overwrite another's source, one source is set aside. */
static void emit_moves(Emitter *emitter, Moves *moves)
{
    while (moves->count) {
        uint32_t ready = 0;
        while (ready < moves->count && is_read(moves, moves->items[ready].destination))
            ready++;
        if (ready == moves->count) {
            IrOperand blocked = moves->items[ready = 0].destination;
            IrOperand aside = scratch_register(emitter, ir_class(blocked), 0);
            emit_move(emitter, aside, blocked);
            for (uint32_t i = 0; i < moves->count; i++)
                if (same_place(blocked, moves->items[i].source))
                    moves->items[i].source = aside;
        }
        emit_move(emitter, moves->items[ready].destination, moves->items[ready].source);
        moves->items[ready] = moves->items[--moves->count];
    }
}

/* Moves between operands and the registers from `first` on, and counts them by class. */
static void transfer(Emitter *emitter, const IrOperand *operands, uint32_t count, const uint32_t *first,
                     bool to_registers, uint32_t *counts)
{
    Moves moves;
    moves.count = counts[IR_CLASS_RAW] = counts[IR_CLASS_REFERENCE] = 0;
    for (uint32_t i = 0; i < count; i++) {
        IrClass bank = ir_class(operands[i]);
        IrOperand place = ir_register(bank, first[bank] + counts[bank]++);
        if (to_registers) {
            add_move(&moves, place, operands[i]);
        } else {
            place.index = IR_LAST_USE;
            add_move(&moves, operands[i], place);
        }
    }
    emit_moves(emitter, &moves);
}

static int32_t raw_bytes(uint32_t count)
{
    return (int32_t)(count * sizeof(int32_t));
}

static int32_t reference_bytes(uint32_t count)
{
    return (int32_t)(count * sizeof(Value));
}

static void place_window(Instruction *instruction, const uint32_t *window)
{
    instruction->a = raw_bytes(window[IR_CLASS_RAW]);
    instruction->b = reference_bytes(window[IR_CLASS_REFERENCE]);
}

void select_call(Emitter *emitter)
{
    const IrInstruction *call = in_hand(emitter);
    const IrRegisters *registers = emitter->function->registers;
    const uint32_t window[] = {registers[IR_CLASS_RAW].window, registers[IR_CLASS_REFERENCE].window};
    IrOperand callee = call->operands[call->result_count];
    bool direct = call->operation == IR_CALL;
    if (!direct && (callee.kind != IR_RAW || (uint32_t)callee.value >= window[IR_CLASS_RAW])) {
        IrOperand aside = scratch_register(emitter, IR_CLASS_RAW, 1);
        emit_move(emitter, aside, callee);
        callee = aside;
    }
    uint32_t arguments[IR_CLASS_COUNT];
    uint32_t results[IR_CLASS_COUNT] = {0};
    transfer(emitter, call->operands + call->result_count + 1, call->operand_count - call->result_count - 1U,
             window, true, arguments);
    for (uint32_t i = 0; i < call->result_count; i++)
        results[ir_class(call->operands[i])]++;

    emitter->origin = emitter->index << 2 | ROLE_CALL;
    /* A plain body calls itself as others do, so that those calls count toward optimising it. */
    bool recurs = direct && emitter->emitted.count < INT32_MAX / sizeof(Instruction) &&
                  emitter->function->optimised && callee.index == emitter->body->routine->index &&
                  !emitter->body->frame_size[IR_CLASS_REFERENCE];
    Instruction *instruction = emit(emitter, recurs   ? HANDLER_CALL_SELF
                                             : direct ? HANDLER_CALL
                                                      : HANDLER_CALL_INDIRECT);
    place_window(instruction, window);
    instruction->d = commands_so_far(emitter);
    instruction->f = 1 + (int32_t)ir_site_depth(emitter->function->sites.items, call->site);
    if (recurs) {
        instruction->c = instruction->a + (int32_t)emitter->body->frame_size[IR_CLASS_RAW];
        instruction->e = -(int32_t)((emitter->emitted.count - 1) * sizeof(Instruction));
    } else if (direct) {
        instruction->c = shaped(emitter, callee).value;
    } else {
        instruction->c = shaped(emitter, callee).value;
        instruction->e = (int32_t)routine_signature(false, arguments, results);
    }
    if (emitter->function->catches) {
        instruction = emit(emitter, HANDLER_CATCH);
        place_window(instruction, window);
        instruction->c = raw_bytes(results[IR_CLASS_RAW]);
    }
    if (emitter->observe) {
        emit(emitter, HANDLER_OBSERVE)->a = 1;
        announce_results(emitter);
    }
    transfer(emitter, call->operands, call->result_count, window, false, results);
}

/* The first operand that is in no register goes to scratch register 0, and the second to 1. */
static bool put_keys_in_registers(Emitter *emitter, IrOperand *keys, uint32_t count)
{
    uint32_t others = 0;
    for (uint32_t i = 0; i < count; i++)
        others += !ir_is_raw(keys[i]) ? 3 : keys[i].kind != IR_RAW;
    for (uint32_t i = 0, scratch = 0; others <= 2 && i < count; i++) {
        if (keys[i].kind != IR_RAW) {
            emit_move(emitter, scratch_register(emitter, IR_CLASS_RAW, scratch), keys[i]);
            keys[i] = scratch_register(emitter, IR_CLASS_RAW, scratch++);
        }
    }
    return others <= 2;
}

/* Before a built-in that has IR_REACHES_CELL. */
static void emit_way_round(Emitter *emitter, const IrInstruction *call)
{
    const IrOperand *constant = call->operands + call->result_count + 1;
    const IrOperand *end = call->operands + call->operand_count - !call->result_count;
    const IrOperand *first = constant;
    while (first < end && first->kind == IR_TEXT)
        first++;
    IrOperand value = call->result_count ? call->operands[0] : *end;
    uint32_t count = (uint32_t)(end - first);
    IrOperand keys[MOST_PLACE_KEYS] = {ir_integer(0)};
    if (first == constant || count > MOST_PLACE_KEYS || !ir_is_raw(value))
        return;
    memcpy(keys, first, count * sizeof *keys);
    if (!put_keys_in_registers(emitter, keys, count ? count : 1))
        return;
    Handler one = call->result_count ? HANDLER_READ_PLACE_F : HANDLER_WRITE_PLACE_F;
    Handler more = call->result_count ? HANDLER_READ_PLACE_BY_MORE_F : HANDLER_WRITE_PLACE_BY_MORE_F;
    Instruction *instruction =
        emit(emitter, (Handler)((count > 1 ? more : one) + shaped(emitter, value).shape));
    instruction->first = general(emitter, *constant);
    instruction->a = shaped(emitter, value).value;
    instruction->b = shaped(emitter, keys[0]).value;
    instruction->c = (int32_t)value_string(instruction->first)->hash;
    if (count > 1) {
        instruction->c = shaped(emitter, keys[1]).value;
        instruction->d = shaped(emitter, keys[count - 1]).value;
    }
}

static void emit_shortcut(Emitter *emitter, const IrInstruction *call, Shortcut shortcut)
{
    IrOperand given[3] = {ir_integer(0), ir_integer(0), ir_integer(0)};
    uint32_t count = call->operand_count - call->result_count - 1U;
    if (count > COUNT_OF(given))
        return;
    memcpy(given, call->operands + call->result_count + 1, count * sizeof *given);
    if (given[0].kind != IR_INTEGER || !ir_is_raw(given[1]) || !ir_is_raw(given[2]) ||
        (call->result_count && !ir_is_raw(call->operands[0])))
        return;
    Shaped result =
        shaped(emitter, call->result_count ? call->operands[0] : scratch_register(emitter, IR_CLASS_RAW, 0));
    Shaped second = shaped(emitter, given[1]);
    Shaped third = shaped(emitter, given[2]);
    Instruction *instruction =
        emit(emitter, (Handler)(HANDLER_SHORTCUT_FFF +
                                (result.shape * SOURCE_SHAPES + second.shape) * SOURCE_SHAPES + third.shape));
    instruction->first = (uintptr_t)shortcut;
    instruction->a = result.value;
    instruction->b = given[0].value;
    instruction->c = second.value;
    instruction->d = third.value;
}

void select_builtin(Emitter *emitter)
{
    const IrInstruction *call = in_hand(emitter);
    const IrOperand *arguments = call->operands + call->result_count + 1;
    uint32_t count = call->operand_count - call->result_count - 1U;
    const Builtin *builtin = emitter->code->builtins[arguments[-1].index];
    uint32_t most_told_apart = HANDLER_BUILTIN_MANY - HANDLER_BUILTIN_0;
    Handler first =
        call->result_count && call->operands[0].kind == IR_RAW ? HANDLER_BUILTIN_0_F : HANDLER_BUILTIN_0;
    Handler handler = (Handler)(first + (count < most_told_apart ? count : most_told_apart));
    for (uint32_t i = 0; i < count; i++)
        if (arguments[i].kind == IR_SLOT &&
            builtin->effects & (IR_WRITES_SLOTS | IR_CALLS_HOST | IR_SUSPENDS))
            handler = HANDLER_BUILTIN_RETAINING;
    if (emitter->code->builtins[arguments[-1].index]->effects & IR_REACHES_CELL && !emitter->observe &&
        !emitter->count)
        emit_way_round(emitter, call);
    else if (builtin->shortcut && !emitter->observe && !emitter->count)
        emit_shortcut(emitter, call, builtin->shortcut);
    Instruction *instruction = emit(emitter, handler);
    instruction->second = call->result_count ? general(emitter, call->operands[0]) : NO_VALUE;
    instruction->d = commands_so_far(emitter);
    VECTOR_PUSH(emitter->heap, &emitter->lists, (uintptr_t)builtin->function);
    set_list(emitter, arguments, count);
}

void select_return(Emitter *emitter)
{
    const IrInstruction *instruction = in_hand(emitter);
    uint32_t results[IR_CLASS_COUNT];
    uint32_t before = emitter->emitted.count;
    transfer(emitter, instruction->operands, instruction->operand_count, (const uint32_t[]){0, 0}, true,
             results);
    Emitted *last = emitter->emitted.count > before ? &VECTOR_LAST(&emitter->emitted) : NULL;
    if (emitter->body->frame_size[IR_CLASS_REFERENCE]) {
        Instruction *release = emit(emitter, HANDLER_RELEASE_AND_RETURN);
        release->a = reference_bytes(results[IR_CLASS_REFERENCE]);
        release->b = (int32_t)emitter->body->frame_size[IR_CLASS_REFERENCE];
    } else if (last && last->handler <= HANDLER_MOVE_FI) {
        last->handler = (Handler)(HANDLER_RETURN_VALUE_F + (last->handler - HANDLER_MOVE_FF));
    } else {
        emit(emitter, HANDLER_RETURN);
    }
    VECTOR_LAST(&emitter->emitted).instruction.d = commands_so_far(emitter);
}

void emit_prologue(Emitter *emitter)
{
    const IrRegisters *raw = &emitter->function->registers[IR_CLASS_RAW];
    const IrRegisters *references = &emitter->function->registers[IR_CLASS_REFERENCE];
    if (raw->cleared == raw->parameters && references->cleared == references->parameters)
        return;
    emitter->origin = ROLE_ENTRY;
    Instruction *enter = emit(emitter, HANDLER_ENTER);
    enter->a = raw_bytes(raw->parameters);
    enter->b = raw_bytes(raw->cleared);
    enter->c = reference_bytes(references->parameters);
    enter->d = reference_bytes(references->cleared);
}

/* Emitting instructions and encoding their operands. */
#include "vm/loader/emitter.h"

Instruction *emit(Emitter *emitter, Handler handler)
{
    VECTOR_PUSH(emitter->heap, &emitter->emitted, (Emitted){.handler = handler, .origin = emitter->origin});
    if (emitter->counter)
        emitter->emitted.items[emitter->counter - 1].instruction.a++;
    emitter->origin = emitter->index << 2 | ROLE_INNER;
    return &VECTOR_LAST(&emitter->emitted).instruction;
}

void set_pending(Emitter *emitter, Pending pending, int64_t what)
{
    VECTOR_LAST(&emitter->emitted).pending = pending;
    VECTOR_LAST(&emitter->emitted).instruction.wide = what;
}

void set_label(Emitter *emitter, IrOperand label)
{
    set_pending(emitter, PENDING_LABEL, label.value);
    VECTOR_LAST(&emitter->emitted).instruction.d =
        commands_so_far(emitter) + in_hand(emitter)->jump_weight - emitter->commands_before[label.value];
}

void emit_jump(Emitter *emitter, IrOperand label)
{
    /* It is never dispatched, so it is not counted. */
    uint32_t counter = emitter->counter;
    emitter->counter = 0;
    emit(emitter, HANDLER_JUMP);
    emitter->counter = counter;
    set_label(emitter, label);
}

void set_list(Emitter *emitter, const IrOperand *operands, uint32_t count)
{
    set_pending(emitter, PENDING_LIST, emitter->lists.count);
    VECTOR_LAST(&emitter->emitted).instruction.c = (int32_t)count;
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(emitter->heap, &emitter->lists, general(emitter, operands[i]));
}

static uint32_t store_item(const Emitter *emitter, IrOperand operand)
{
    return emitter->code->variables[operand.index].first + (uint32_t)operand.value;
}

Shaped shaped(const Emitter *emitter, IrOperand raw)
{
    switch (raw.kind) {
    case IR_RAW:
        return (Shaped){SHAPE_F, raw.value * (int32_t)sizeof(int32_t)};
    case IR_CELL:
        return (Shaped){SHAPE_C, (int32_t)(store_item(emitter, raw) * sizeof(int32_t))};
    case IR_FUNCTION:
        return (Shaped){SHAPE_I, (int32_t)emitter->code->routines[raw.index]->number};
    case IR_TABLE:
        return (Shaped){SHAPE_I, (int32_t)store_item(emitter, raw)};
    default:
        return (Shaped){SHAPE_I, raw.value};
    }
}

Shaped shaped_place(Emitter *emitter, IrOperand raw)
{
    if (raw.kind == IR_RAW || raw.kind == IR_CELL)
        return shaped(emitter, raw);
    IrOperand scratch = scratch_register(emitter, IR_CLASS_RAW, 0);
    emit_move(emitter, scratch, raw);
    return shaped(emitter, scratch);
}

Operand general(const Emitter *emitter, IrOperand operand)
{
    if (ir_is_raw(operand)) {
        Shaped raw = shaped(emitter, operand);
        if (raw.shape == SHAPE_I)
            return integer_value(raw.value);
        return (Operand)raw.value << 32 | (raw.shape == SHAPE_F ? OPERAND_RAW : OPERAND_CELL);
    }
    switch (operand.kind) {
    case IR_REFERENCE:
        return (Operand)operand.value * sizeof(Value) << 32 | OPERAND_REFERENCE;
    case IR_SLOT:
        return (Operand)store_item(emitter, operand) * sizeof(Value) << 32 | OPERAND_SLOT;
    case IR_TEXT:
        return emitter->texts[operand.index];
    default:
        return NO_VALUE;
    }
}

Shaped shaped_reference(const Emitter *emitter, IrOperand reference, Operand *field)
{
    Shape shape = reference.kind == IR_REFERENCE ? SHAPE_F : reference.kind == IR_SLOT ? SHAPE_C : SHAPE_I;
    *field = general(emitter, reference) >> (shape == SHAPE_I ? 0 : 32);
    return (Shaped){shape, 0};
}

IrOperand scratch_register(const Emitter *emitter, IrClass bank, uint32_t which)
{
    size_t item_size = bank == IR_CLASS_RAW ? sizeof(int32_t) : sizeof(Value);
    return ir_register(bank, (uint32_t)(emitter->body->frame_size[bank] / item_size) - 1 - which);
}

static void emit_raw_move(Emitter *emitter, Shaped to, Shaped from)
{
    Handler handler = variant2(HANDLER_MOVE_FF, to, from);
    if (emitter->emitted.count > emitter->last_label &&
        VECTOR_LAST(&emitter->emitted).handler <= HANDLER_MOVE_CI) {
        Emitted *last = &VECTOR_LAST(&emitter->emitted);
        last->handler = (Handler)(HANDLER_MOVE_TWO_FFFF +
                                  (last->handler - HANDLER_MOVE_FF) * PLACE_SHAPES * SOURCE_SHAPES +
                                  (handler - HANDLER_MOVE_FF));
        last->instruction.c = to.value;
        last->instruction.d = from.value;
        emitter->origin = emitter->index << 2 | ROLE_INNER;
        return;
    }
    Instruction *move = emit(emitter, handler);
    move->a = to.value;
    move->b = from.value;
}

void emit_reading(Emitter *emitter, Handler first, IrOperand raw, IrOperand reference)
{
    Operand from;
    Shaped to = shaped(emitter, raw);
    Instruction *instruction =
        emit(emitter, variant2(first, to, shaped_reference(emitter, reference, &from)));
    instruction->a = to.value;
    instruction->first = from;
}

static void emit_reference_move(Emitter *emitter, IrOperand destination, IrOperand source)
{
    Operand place;
    Operand value;
    Shaped to = shaped_reference(emitter, destination, &place);
    Instruction *move;
    if (ir_is_raw(source)) {
        move = emit(emitter, variant2(HANDLER_BOX_RF, to, shaped(emitter, source)));
        move->a = shaped(emitter, source).value;
    } else if (is_last_use(source)) {
        move = emit(emitter, (Handler)(HANDLER_TAKE_R + to.shape));
        move->a = source.value * (int32_t)sizeof(Value);
    } else {
        move = emit(emitter, variant2(HANDLER_COPY_RR, to, shaped_reference(emitter, source, &value)));
        move->second = value;
    }
    move->first = place;
}

void emit_move(Emitter *emitter, IrOperand destination, IrOperand source)
{
    if (!ir_is_raw(destination))
        emit_reference_move(emitter, destination, source);
    else if (ir_is_raw(source))
        emit_raw_move(emitter, shaped(emitter, destination), shaped(emitter, source));
    else
        emit_reading(emitter, HANDLER_UNBOX_FR, destination, source);
}

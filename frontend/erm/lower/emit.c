/* The IR builder as the lowering uses it: idle during the survey, and with ERM's way of failing. After an
 * error the game shows it and goes on with the next receiver, so a fault is a call and a jump, not a trap. */
#include "frontend/erm/lower/lower.h"

IrOperand erm_raw(ErmLowering *lowering)
{
    return lowering->surveying ? ir_register(IR_CLASS_RAW, 0) : ir_new_raw(&lowering->builder);
}

IrOperand erm_reference(ErmLowering *lowering)
{
    return lowering->surveying ? ir_register(IR_CLASS_REFERENCE, 0) : ir_new_reference(&lowering->builder);
}

IrOperand erm_register_for(ErmLowering *lowering, ErmType type)
{
    return type == ERM_TEXT ? erm_reference(lowering) : erm_raw(lowering);
}

IrOperand erm_label(ErmLowering *lowering)
{
    return lowering->surveying ? (IrOperand){.kind = IR_LABEL} : ir_new_label(&lowering->builder);
}

void erm_bind(ErmLowering *lowering, IrOperand label)
{
    if (!lowering->surveying && !erm_absent(label))
        ir_bind(&lowering->builder, label);
}

void erm_begin_command(ErmLowering *lowering, Position position)
{
    if (!lowering->surveying)
        ir_command(&lowering->builder, position);
}

IrOperand erm_text(ErmLowering *lowering, Slice bytes)
{
    return lowering->surveying ? ir_no_value() : ir_text_bytes(lowering->module, bytes);
}

IrOperand erm_binary(ErmLowering *lowering, IrOperation operation, IrOperand left, IrOperand right)
{
    IrOperand result = erm_raw(lowering);
    ERM_EMIT(lowering, operation, result, left, right);
    return result;
}

IrOperand erm_capture(ErmLowering *lowering, IrOperand value)
{
    if (!ir_is_register(value) && value.kind != IR_CELL && value.kind != IR_SLOT)
        return value;
    IrOperand copy = ir_is_raw(value) ? erm_raw(lowering) : erm_reference(lowering);
    ERM_EMIT(lowering, IR_MOVE, copy, value);
    return copy;
}

IrOperand erm_store_item(ErmLowering *lowering, ErmStore store, int32_t item)
{
    lowering->uses_w |= store == ERM_STORE_W;
    if (lowering->surveying)
        return (IrOperand){.kind = erm_stores[store].kind == IR_VARIABLE_SLOTS ? IR_SLOT : IR_CELL};
    return ir_item(lowering->stores[store], (uint32_t)item);
}

IrOperand erm_store_range(ErmLowering *lowering, ErmStore store)
{
    return ir_range(erm_store_item(lowering, store, 0));
}

void erm_begin_cold(ErmLowering *lowering, IrOperand label)
{
    lowering->builder.cold = true;
    erm_bind(lowering, label);
}

void erm_end_cold(ErmLowering *lowering, IrOperand then)
{
    ERM_EMIT(lowering, IR_JUMP, then);
    lowering->builder.cold = false;
}

IrOperand erm_builtin(ErmLowering *lowering, IrOperand result, const char *name, const IrOperand *arguments,
                      size_t count)
{
    if (!lowering->surveying)
        ir_call(&lowering->builder, ir_import(lowering->module, name), &result, !erm_absent(result),
                arguments, count);
    return result;
}

IrOperand erm_checked(ErmLowering *lowering, ErmType type, const char *name, const IrOperand *arguments,
                      size_t count)
{
    IrOperand boxed = erm_builtin(lowering, erm_reference(lowering), name, arguments, count);
    ERM_EMIT(lowering, IR_JUMP_KIND, boxed, ir_integer(0), erm_skip_label(lowering));
    if (type == ERM_TEXT)
        return boxed;
    IrOperand number = erm_raw(lowering);
    ERM_EMIT(lowering, IR_MOVE, number, boxed);
    return number;
}

void erm_mend(ErmLowering *lowering, IrOperand rare, IrOperand result, const char *name,
              const IrOperand *arguments, size_t count)
{
    IrOperand done = erm_label(lowering);
    erm_bind(lowering, done);
    erm_begin_cold(lowering, rare);
    erm_builtin(lowering, result, name, arguments, count);
    erm_end_cold(lowering, done);
}

IrOperand erm_skip_label(ErmLowering *lowering)
{
    if (erm_absent(lowering->skip))
        lowering->skip = erm_label(lowering);
    return lowering->skip;
}

void erm_raise(ErmLowering *lowering, const ErmTrap *trap)
{
    Position outer = lowering->builder.position;
    lowering->builder.position = trap->position;
    ERM_DO(lowering, "fault", ir_integer(trap->fault), erm_text(lowering, trap->message));
    lowering->builder.position = outer;
}

/* A parameter that was left out has no place of its own. */
static Position or_statement(const ErmLowering *lowering, Position position)
{
    return position == NO_POSITION ? lowering->statement->position : position;
}

void erm_fault(ErmLowering *lowering, ErmFault fault, Position position, const char *format, ...)
{
    Heap *heap = lowering->program->heap;
    position = or_statement(lowering, position);
    Buffer key = {0};
    buffer_append(heap, &key, MAP_KEY(position));
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(heap, &key, format, arguments);
    va_end(arguments);
    ErmTrap trap = {fault, position, slice_after(buffer_slice(&key), sizeof position)};
    /* One operand may be lowered several times: a selector for each command, a '?' on its way in and out. */
    bool first = false;
    if (!lowering->program->quiet)
        map_add(heap, &lowering->reported, buffer_slice(&key), &first);
    if (first)
        erm_report(lowering->program, erm_severity_of(fault), fault, position, "%.*s",
                   SLICE_FORMAT(trap.message));
    erm_raise(lowering, &trap);
    VECTOR_FREE(heap, &key);
    ERM_EMIT(lowering, IR_JUMP, erm_skip_label(lowering));
}

void erm_warn(ErmLowering *lowering, ErmFault fault, Position position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    erm_report_list(lowering->program, SEVERITY_WARNING, fault, or_statement(lowering, position), format,
                    arguments);
    va_end(arguments);
}

void erm_cold_fault(ErmLowering *lowering, IrOperand label, ErmFault fault, const IrOperand *parts,
                    size_t count)
{
    IrOperand arguments[8] = {ir_integer(fault)};
    memcpy(arguments + 1, parts, count * sizeof *parts);
    erm_begin_cold(lowering, label);
    erm_builtin(lowering, (IrOperand){0}, "fault", arguments, count + 1);
    erm_end_cold(lowering, erm_skip_label(lowering));
}

void erm_require_range(ErmLowering *lowering, const char *what, IrOperand value, int32_t lowest,
                       int32_t highest)
{
    if (value.kind == IR_INTEGER) {
        if (value.value < lowest || value.value > highest)
            erm_fault(lowering, ERM_FAULT_INDEX, lowering->statement->position, "%s%d is outside %d..%d",
                      what, value.value, lowest, highest);
        return;
    }
    IrOperand outside = erm_label(lowering);
    IrOperand offset = lowest ? erm_binary(lowering, IR_SUBTRACT, value, ir_integer(lowest)) : value;
    ERM_EMIT(lowering, IR_JUMP_NOT_BELOW, offset, ir_integer(highest - lowest + 1), outside);
    erm_cold_fault(lowering, outside, ERM_FAULT_INDEX,
                   IR_OPERANDS(erm_text(lowering, slice_of(what)), value,
                               erm_text(lowering, SLICE(" is outside ")), ir_integer(lowest),
                               erm_text(lowering, SLICE("..")), ir_integer(highest)));
}

#include "ir/code/builder.h"

#include "ir/code/arithmetic.h"
#include "ir/code/verify.h"

/* In a label's place: it lies in the cold code, whose start is not known until the end. */
#define IN_COLD_CODE 0x80000000U
#define UNBOUND UINT32_MAX

void ir_begin(IrBuilder *builder, IrModule *module, IrOperand function)
{
    *builder = (IrBuilder){.module = module, .function = ir_function(module, function)};
    builder->position = builder->function->position;
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        IrRegisters *registers = &builder->function->registers[bank];
        registers->count =
            registers->parameters > registers->addressable ? registers->parameters : registers->addressable;
    }
}

IrOperand ir_new_raw(IrBuilder *builder)
{
    return ir_register(IR_CLASS_RAW, builder->function->registers[IR_CLASS_RAW].count++);
}

IrOperand ir_new_reference(IrBuilder *builder)
{
    return ir_register(IR_CLASS_REFERENCE, builder->function->registers[IR_CLASS_REFERENCE].count++);
}

IrOperand ir_new_label(IrBuilder *builder)
{
    VECTOR_PUSH(builder->module->heap, &builder->labels, UNBOUND);
    return (IrOperand){.kind = IR_LABEL, .value = (int32_t)builder->labels.count - 1};
}

static IrCode *open_code(IrBuilder *builder)
{
    return builder->cold ? &builder->cold_code : &builder->function->code;
}

/* Returns the new instruction's operands, for the caller to fill. */
static IrOperand *append(IrBuilder *builder, IrOperation operation, size_t result_count, size_t operand_count)
{
    Heap *heap = builder->module->heap;
    if (operand_count > IR_MOST_OPERANDS)
        heap_exhaust(heap);
    IrOperand *operands = operand_count ? heap_allocate(heap, operand_count * sizeof *operands) : NULL;
    IrCode *code = open_code(builder);
    VECTOR_PUSH(heap, code,
                (IrInstruction){.operation = (uint8_t)operation,
                                .result_count = (uint16_t)result_count,
                                .operand_count = (uint16_t)operand_count,
                                .weight = (uint16_t)builder->pending_weight[builder->cold],
                                .position = builder->position,
                                .operands = operands});
    builder->pending_weight[builder->cold] = 0;
    return operands;
}

/* A command that made no code still costs its fuel and shows in a trace. */
static void settle_weight(IrBuilder *builder)
{
    if (builder->pending_weight[builder->cold])
        append(builder, IR_NOTHING, 0, 0);
}

void ir_bind(IrBuilder *builder, IrOperand label)
{
    settle_weight(builder);
    builder->labels.items[label.value] = open_code(builder)->count | (builder->cold ? IN_COLD_CODE : 0);
}

void ir_name_local(IrBuilder *builder, IrLocal local)
{
    IrFunction *function = builder->function;
    if (!builder->module->names_locals || function->locals.count == IR_MOST_LOCALS)
        return;
    VECTOR_EACH (const IrLocal, known, &function->locals)
        if (ir_same(known->home, local.home))
            return;
    local.name = slice_copy(builder->module->heap, local.name);
    VECTOR_PUSH(builder->module->heap, &function->locals, local);
}

void ir_add_own_name(Writer *section, Slice variable, Slice name, Span scope)
{
    write_slice(section, variable);
    write_slice(section, name);
    write_unsigned(section, scope.start);
    write_unsigned(section, scope.end);
}

void ir_heavy_command(IrBuilder *builder, Position position, uint8_t weight)
{
    settle_weight(builder);
    builder->position = position;
    builder->pending_weight[builder->cold] = weight;
}

void ir_command(IrBuilder *builder, Position position)
{
    ir_heavy_command(builder, position, 1);
}

static void copy_operands(IrOperand *target, const IrOperand *source, size_t count)
{
    for (size_t i = 0; i < count; i++)
        target[i] = source[i];
}

/* One instruction joins only so many parts, so a longer list is first gathered in a register. */
static void emit_long_join(IrBuilder *builder, IrOperation operation, const IrOperand *operands, size_t count)
{
    size_t fixed = operation == IR_TABLE_APPEND ? 2 : 1;
    IrOperand gathered = ir_new_reference(builder);
    for (size_t done = fixed; done < count; done += IR_MOST_PARAMETERS) {
        size_t parts = count - done < IR_MOST_PARAMETERS ? count - done : IR_MOST_PARAMETERS;
        IrOperand *batch = append(builder, done == fixed ? IR_JOIN : IR_APPEND, 1, parts + 1);
        batch[0] = gathered;
        copy_operands(batch + 1, operands + done, parts);
    }
    IrOperand *last = append(builder, operation, operation != IR_TABLE_APPEND, fixed + 1);
    copy_operands(last, operands, fixed);
    last[fixed] = gathered;
}

void ir_emit(IrBuilder *builder, IrOperation operation, const IrOperand *operands, size_t count)
{
    if (count > IR_MOST_PARAMETERS &&
        (operation == IR_JOIN || operation == IR_APPEND || operation == IR_TABLE_APPEND)) {
        emit_long_join(builder, operation, operands, count);
        return;
    }
    copy_operands(append(builder, operation, ir_has_result(operation), count), operands, count);
}

IrOperand ir_binary(IrBuilder *builder, IrOperation operation, IrOperand left, IrOperand right)
{
    if (left.kind == IR_INTEGER && right.kind == IR_INTEGER && ir_is(operation, IR_IS_ARITHMETIC))
        return ir_integer(ir_evaluate(operation, (const int32_t[]){left.value, right.value, 0, 0}));
    IrOperand result = ir_new_raw(builder);
    IR_EMIT(builder, operation, result, left, right);
    return result;
}

void ir_call(IrBuilder *builder, IrOperand callee, const IrOperand *results, size_t result_count,
             const IrOperand *arguments, size_t argument_count)
{
    IrOperation operation = callee.kind == IR_FUNCTION ? IR_CALL : IR_CALL_INDIRECT;
    IrOperand *operands = append(builder, callee.kind == IR_IMPORT ? IR_BUILTIN : operation, result_count,
                                 result_count + 1 + argument_count);
    copy_operands(operands, results, result_count);
    operands[result_count] = callee;
    copy_operands(operands + result_count + 1, arguments, argument_count);
}

static bool can_run_off(IrBuilder *builder)
{
    const IrCode *code = open_code(builder);
    uint32_t end = code->count | (builder->cold ? IN_COLD_CODE : 0);
    VECTOR_EACH (uint32_t, label, &builder->labels)
        if (*label == end)
            return true;
    return code->count ? !ir_leaves(&VECTOR_LAST(code)) : !builder->cold;
}

static void close_code(IrBuilder *builder, bool cold)
{
    builder->cold = cold;
    if (!builder->pending_weight[cold] && !can_run_off(builder))
        return;
    uint32_t raws = builder->function->registers[IR_CLASS_RAW].results;
    uint32_t count = raws + builder->function->registers[IR_CLASS_REFERENCE].results;
    IrOperand *results = append(builder, IR_RETURN, 0, count);
    for (uint32_t i = 0; i < count; i++)
        results[i] = i < raws ? ir_integer(0) : ir_no_value();
}

/* Points labels at instructions, and sees to it that every loop costs fuel. */
static void resolve_labels(IrBuilder *builder, uint32_t cold_start)
{
    IrCode *code = &builder->function->code;
    bool *bound = HEAP_ARRAY(builder->module->heap, bool, code->count);
    VECTOR_EACH (uint32_t, label, &builder->labels) {
        if (*label != UNBOUND && (*label & IN_COLD_CODE))
            *label = (*label & ~IN_COLD_CODE) + cold_start;
        if (*label != UNBOUND)
            bound[*label] = true;
    }
    bool charged = false;
    for (uint32_t i = 0; i < code->count; i++) {
        IrInstruction *instruction = &code->items[i];
        charged = instruction->weight || (charged && !bound[i]);
        IR_EACH_OPERAND (operand, instruction) {
            if (operand->kind != IR_LABEL)
                continue;
            operand->value = (int32_t)builder->labels.items[operand->value];
            if (!charged && (uint32_t)operand->value <= i)
                instruction->jump_weight = 1;
        }
    }
    heap_free(builder->module->heap, bound, code->count);
}

void ir_end(IrBuilder *builder)
{
    Heap *heap = builder->module->heap;
    IrFunction *function = builder->function;
    close_code(builder, false);
    close_code(builder, true);
    uint32_t cold_start = function->code.count;
    VECTOR_EACH (IrInstruction, instruction, &builder->cold_code)
        VECTOR_PUSH(heap, &function->code, *instruction);
    resolve_labels(builder, cold_start);
    if (!ir_charges_on_entry(function))
        function->code.items[0].weight = 1;
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++)
        function->registers[bank].cleared = function->registers[bank].window =
            function->registers[bank].count;
    VECTOR_FREE(heap, &builder->cold_code);
    VECTOR_FREE(heap, &builder->labels);
}

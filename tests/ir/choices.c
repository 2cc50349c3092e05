#include "tests/ir/choices.h"

uint32_t below(Generator *generator, uint32_t limit)
{
    generator->state = generator->state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(generator->state >> 33) % limit;
}

IrOperation any_operation(Generator *generator, IrOperationClass classes)
{
    for (;;) {
        IrOperation operation = below(generator, IR_OPERATION_COUNT);
        if (ir_is(operation, classes) && operation != IR_PAUSE)
            return operation;
    }
}

IrOperand any_integer(Generator *generator)
{
    static const int32_t notable[] = {0, 0, 0, 1, 1, 2, 2, 3, 4, 7, 8, -1, -2, 1000003, INT32_MAX, INT32_MIN};
    return ir_integer(notable[below(generator, COUNT_OF(notable))]);
}

IrOperand any_text(Generator *generator)
{
    static const char *const texts[] = {"", "a", "b", "ab", "0", "1", "длинная строка для копирования"};
    return ir_text(generator->rig->module, slice_of(texts[below(generator, COUNT_OF(texts))]));
}

IrOperand place(Generator *generator, IrClass bank)
{
    if (below(generator, 4) == 0)
        return bank == IR_CLASS_RAW ? ir_item(generator->cells, below(generator, CELLS))
                                    : ir_item(generator->slots, below(generator, SLOTS));
    return ir_register(bank, below(generator, generator->variables[bank]));
}

IrOperand source(Generator *generator, IrClass bank)
{
    uint32_t choice = below(generator, 10);
    if (choice < 4)
        return generator->latest[bank];
    if (choice < 7)
        return place(generator, bank);
    if (bank == IR_CLASS_RAW)
        return any_integer(generator);
    return choice == 7 ? ir_no_value() : any_text(generator);
}

IrOperand destination(Generator *generator, IrClass bank)
{
    if (below(generator, 2))
        return place(generator, bank);
    return bank == IR_CLASS_RAW ? ir_new_raw(generator->builder) : ir_new_reference(generator->builder);
}

void note_results(Generator *generator, const IrOperand *results, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        generator->latest[ir_class(results[i])] = results[i];
}

IrOperand forward_label(Generator *generator)
{
    return generator
        ->labels[generator->bound_count + below(generator, generator->label_count - generator->bound_count)];
}

static IrOperand any_range(Generator *generator)
{
    IrClass bank = below(generator, 2);
    uint32_t addressable = generator->builder->function->registers[bank].addressable;
    if (addressable && below(generator, 2))
        return ir_register_range(bank, 0, addressable);
    return ir_range(bank == IR_CLASS_RAW ? generator->cells : generator->slots);
}

IrOperand operand_for(Generator *generator, char letter)
{
    IrClass either = below(generator, 2);
    switch (letter) {
    case 'd':
        return destination(generator, IR_CLASS_RAW);
    case 'D':
        return destination(generator, IR_CLASS_REFERENCE);
    case 'M':
        return place(generator, IR_CLASS_REFERENCE);
    case 'x':
        return destination(generator, either);
    case 's':
        return source(generator, IR_CLASS_RAW);
    case 'S':
        return source(generator, IR_CLASS_REFERENCE);
    case 'r':
        return any_range(generator);
    case 'k':
        return ir_integer((int32_t)below(generator, 3));
    case 'l':
        return forward_label(generator);
    case 'g':
        return either ? ir_item(generator->cells, 1) : ir_item(generator->slots, 1);
    default:
        return source(generator, either);
    }
}

/* Handles and items are kept small, and so are the texts that are joined, so that nothing grows far. */
static void tame(Generator *generator, IrOperation operation, IrOperand *operands, uint32_t count)
{
    const char *letters = ir_operations[operation].operands;
    uint32_t table = letters[0] != 's';
    if (ir_is(operation, IR_IS_TABLE) || operation == IR_UNDO_HIDE) {
        operands[table] = below(generator, 4)
                              ? generator->tables[below(generator, 2)]
                              : ir_binary(generator->builder, IR_AND, operands[table], ir_integer(3));
        if (operands[table].kind == IR_TABLE && operation == IR_TABLE_FIND)
            operands[table] = generator->directory;
        if (letters[table + 1] == 's')
            operands[table + 1] =
                ir_binary(generator->builder, IR_REMAINDER, operands[table + 1], ir_integer(5));
    }
    bool joins = operation == IR_JOIN || operation == IR_APPEND || operation == IR_TABLE_APPEND;
    for (uint32_t i = 1; joins && i < count; i++) {
        if (operands[i].kind == IR_REFERENCE || operands[i].kind == IR_SLOT) {
            IrOperand length = ir_new_raw(generator->builder);
            IR_EMIT(generator->builder, IR_TEXT_LENGTH, length, operands[i]);
            IR_EMIT(generator->builder, IR_JUMP_GREATER, length, ir_integer(100), forward_label(generator));
        }
    }
}

void emit_operation(Generator *generator, IrOperation operation)
{
    IrOperand operands[MOST_OPERANDS] = {{0}};
    const char *letter = ir_operations[operation].operands;
    uint32_t count = 0;
    for (; *letter && *letter != '['; letter++)
        operands[count++] = operand_for(generator, *letter);
    for (uint32_t more = *letter ? below(generator, 4) : 0; more; more--) {
        if (operation == IR_SWITCH)
            operands[count++] = ir_is_raw(operands[0]) ? any_integer(generator) : any_text(generator);
        operands[count++] = operand_for(generator, operation == IR_SWITCH ? 'l' : 'a');
    }
    tame(generator, operation, operands, count);
    ir_emit(generator->builder, operation, operands, count);
    note_results(generator, operands, VECTOR_LAST(&generator->builder->function->code).result_count);
}

#include "tests/ir/generate.h"

#include "tests/ir/choices.h"

static uint32_t fill_list(Generator *generator, IrOperand *list, const IrRegisters *registers, bool results,
                          IrOperand (*choose)(Generator *, IrClass))
{
    uint32_t count = 0;
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++)
        for (uint32_t i = results ? registers[bank].results : registers[bank].parameters; i; i--)
            list[count++] = choose(generator, bank);
    return count;
}

static void spend_budget(Generator *generator, IrOperand when_spent)
{
    IR_EMIT(generator->builder, IR_SUBTRACT, generator->budget, generator->budget, ir_integer(1));
    IR_EMIT(generator->builder, IR_JUMP_LESS, generator->budget, ir_integer(0), when_spent);
}

static void emit_call(Generator *generator)
{
    /* The last two call nothing, and so may be inlined. */
    if (generator->function >= FUNCTIONS - 2)
        return;
    IrOperand callee = generator->functions[1 + below(generator, FUNCTIONS - 1)];
    const IrRegisters *registers = ir_function(generator->rig->module, callee)->registers;
    IrOperand arguments[MOST_OPERANDS];
    IrOperand results[MOST_OPERANDS];
    if (callee.index < FUNCTIONS - 2)
        spend_budget(generator, forward_label(generator));
    uint32_t argument_count = fill_list(generator, arguments, registers, false, source);
    uint32_t result_count = fill_list(generator, results, registers, true, destination);
    if (below(generator, 5) == 0)
        callee = ir_binary(generator->builder, IR_ADD, callee, ir_integer(0));
    ir_call(generator->builder, callee, results, result_count, arguments, argument_count);
    note_results(generator, results, result_count);
}

static void emit_builtin(Generator *generator)
{
    static const char *const names[] = {"note", "note", "note", "note", "note", "poke", "wait", "tuple"};
    IrOperand argument = operand_for(generator, 'a');
    IrOperand result = operand_for(generator, 'x');
    uint32_t result_count = below(generator, 2);
    const char *name = below(generator, 60) ? names[below(generator, COUNT_OF(names))] : "unwind";
    ir_call(generator->builder, ir_import(generator->rig->module, name), &result, result_count, &argument, 1);
    note_results(generator, &result, result_count);
}

static void emit_loop_end(Generator *generator)
{
    IrOperand top = generator->labels[below(generator, generator->bound_count)];
    if (below(generator, 2)) {
        spend_budget(generator, forward_label(generator));
        IR_EMIT(generator->builder, IR_JUMP, top);
        return;
    }
    IR_EMIT(generator->builder, IR_SUBTRACT, generator->budget, generator->budget, ir_integer(1));
    IR_EMIT(generator->builder, IR_JUMP_GREATER, generator->budget,
            ir_integer((int32_t)below(generator, BUDGET)), top);
}

static void emit_counted_loop(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    IrOperand counter = ir_new_raw(builder);
    IrOperand index = place(generator, IR_CLASS_RAW);
    IrOperand top = ir_new_label(builder);
    IR_EMIT(builder, IR_MOVE, counter, ir_integer((int32_t)below(generator, 4)));
    ir_bind(builder, top);
    RIG_NOTE(generator->rig, index);
    IR_EMIT(builder, IR_ADD, index, index, any_integer(generator));
    IR_EMIT(builder, IR_SUBTRACT, counter, counter, ir_integer(1));
    IR_EMIT(builder, IR_JUMP_GREATER, counter, ir_integer(0), top);
}

static void emit_return(Generator *generator)
{
    IrOperand results[MOST_OPERANDS];
    ir_emit(generator->builder, IR_RETURN, results,
            fill_list(generator, results, generator->builder->function->registers, true, source));
}

/* Tests of one value, or of one item read again and again, against several constants. */
static void emit_chain(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    IrClass bank = below(generator, 2);
    bool reads = below(generator, 2);
    IrOperand subject = place(generator, bank);
    for (uint32_t count = 1 + below(generator, 20); count; count--) {
        IrOperand next = ir_new_label(builder);
        ir_command(builder, NO_POSITION);
        if (reads) {
            subject = bank == IR_CLASS_RAW ? ir_new_raw(builder) : ir_new_reference(builder);
            IR_EMIT(builder, bank == IR_CLASS_RAW ? IR_TABLE_GET : IR_TABLE_GET_TEXT, subject,
                    generator->tables[0], ir_integer(0));
        }
        IR_EMIT(builder, bank == IR_CLASS_RAW ? IR_JUMP_NOT_EQUAL : IR_JUMP_OTHER_TEXT, subject,
                bank == IR_CLASS_RAW ? any_integer(generator) : any_text(generator), next);
        emit_operation(generator, below(generator, 2) ? IR_MOVE : IR_TABLE_SET);
        RIG_NOTE(generator->rig, ir_integer((int32_t)count));
        if (below(generator, 2))
            IR_EMIT(builder, IR_JUMP, forward_label(generator));
        ir_bind(builder, next);
    }
}

/* The runs of instructions that the loader joins. */
static void emit_table_idiom(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    IrOperand table = generator->tables[below(generator, 2)];
    IrOperand item = ir_binary(builder, IR_REMAINDER, source(generator, IR_CLASS_RAW), ir_integer(3));
    IrOperand read = below(generator, 8) ? ir_new_raw(builder) : place(generator, IR_CLASS_RAW);
    uint32_t choice = below(generator, 5);
    if (choice == 4) {
        IR_EMIT(builder, below(generator, 2) ? IR_AND : IR_REMAINDER, read = place(generator, IR_CLASS_RAW),
                source(generator, IR_CLASS_RAW), ir_integer(2));
        IR_EMIT(builder, below(generator, 2) ? IR_JUMP_EQUAL : IR_JUMP_NOT_EQUAL, read, ir_integer(0),
                forward_label(generator));
        return;
    }
    IR_EMIT(builder, choice < 2 ? IR_TABLE_GET : IR_TABLE_FIND, read,
            choice < 2 ? table : generator->directory, item);
    if (choice == 0)
        IR_EMIT(builder, any_operation(generator, IR_IS_SIGNED_TEST), read, any_integer(generator),
                forward_label(generator));
    else if (choice == 1)
        IR_EMIT(builder, IR_TABLE_SET, table, item,
                ir_binary(builder, below(generator, 2) ? IR_ADD : IR_SUBTRACT, read,
                          source(generator, IR_CLASS_RAW)));
    else if (choice == 2)
        IR_EMIT(builder, IR_TABLE_LOAD, place(generator, IR_CLASS_RAW), read, item, forward_label(generator));
    else
        IR_EMIT(builder, IR_TABLE_STORE, read, item, source(generator, IR_CLASS_RAW),
                forward_label(generator));
}

/* Reads, sums and writes of a few items, close enough for the passes to reuse what they can. */
static void emit_item_traffic(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    IrOperand index = place(generator, IR_CLASS_RAW);
    IrOperand value = source(generator, IR_CLASS_RAW);
    IR_EMIT(builder, IR_REMAINDER, index, source(generator, IR_CLASS_RAW), ir_integer(3));
    for (uint32_t count = 2 + below(generator, 10); count; count--) {
        IrOperand table = below(generator, 8) ? generator->tables[below(generator, 2)]
                                              : ir_binary(builder, IR_AND, value, ir_integer(3));
        IrOperand item = below(generator, 3) ? ir_integer((int32_t)below(generator, 3) - 1) : index;
        if (!ir_same(item, index) || below(generator, 2))
            item = ir_binary(builder, IR_REMAINDER, item, ir_integer(3));
        else
            IR_EMIT(builder, IR_REMAINDER, index, index, ir_integer(3));
        uint32_t choice = below(generator, 8);
        if (choice < 5) {
            value = below(generator, 4) || ir_same(item, index) ? ir_new_raw(builder)
                                                                : place(generator, IR_CLASS_RAW);
            IR_EMIT(builder, IR_TABLE_GET, value, table, item);
        }
        if (choice >= 3 && choice < 6)
            value = ir_binary(builder, IR_ADD, value, below(generator, 2) ? ir_integer(1) : index);
        if (choice >= 3 && choice < 7 && !ir_same(value, item))
            IR_EMIT(builder, IR_TABLE_SET, table, item, value);
        if (choice == 7)
            emit_operation(generator, any_operation(generator, IR_IS_TABLE));
        IrOperand sum = place(generator, IR_CLASS_RAW);
        IR_EMIT(builder, IR_XOR, sum, sum, value);
    }
}

/* The test moves the clock whenever the task stops, and no read may miss that. */
static void emit_clock_check(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    IrOperand time = ir_binary(builder, IR_TABLE_GET, generator->clock, ir_integer(0));
    if (below(generator, 2))
        time = ir_binary(builder, IR_XOR, ir_binary(builder, IR_XOR, time, ir_integer(5)), ir_integer(5));
    if (below(generator, 3) == 0)
        IR_EMIT(builder, IR_TABLE_SET, generator->clock, ir_integer(0),
                time = ir_binary(builder, IR_ADD, time, ir_integer(1)));
    ir_call(builder, ir_import(generator->rig->module, "expect"), NULL, 0,
            IR_OPERANDS(generator->clock, time));
}

/* As front ends reach an array: by an id, with a slow path out of line. The ids are of the two tables. */
static void emit_array_access(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    IrOperand slow = ir_new_label(builder);
    IrOperand done = ir_new_label(builder);
    IrOperand id = ir_binary(builder, IR_AND, place(generator, IR_CLASS_RAW), ir_integer(1));
    if (below(generator, 4) == 0)
        IR_EMIT(builder, IR_TABLE_SET, generator->directory, ir_integer(2 * (int32_t)below(generator, 2)),
                generator->tables[below(generator, 2)]);
    IrOperand table = ir_binary(builder, IR_TABLE_FIND, generator->directory, id);
    IrOperand index =
        below(generator, 2) ? ir_integer((int32_t)below(generator, 3)) : place(generator, IR_CLASS_RAW);
    bool ranged = below(generator, 3) == 0;
    for (uint32_t count = 1 + below(generator, 3); count; count--) {
        IrOperand value = place(generator, IR_CLASS_RAW);
        if (ranged && below(generator, 2))
            IR_EMIT(builder, IR_LOAD, value, ir_range(generator->cells), index, ir_integer(0), slow);
        else if (ranged)
            IR_EMIT(builder, IR_STORE, ir_range(generator->cells), index, ir_integer(0), value, slow);
        else if (below(generator, 2))
            IR_EMIT(builder, IR_TABLE_LOAD, value, table, index, slow);
        else
            IR_EMIT(builder, IR_TABLE_STORE, table, index, value, slow);
    }
    builder->cold = true;
    ir_bind(builder, slow);
    emit_builtin(generator);
    IR_EMIT(builder, IR_JUMP, done);
    builder->cold = false;
    ir_bind(builder, done);
}

/* A script's variable, which is the first item of its table. */
static void emit_variable_access(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    IrOperand table = generator->tables[below(generator, 2)];
    IrOperand item = below(generator, 6) ? ir_integer((int32_t)below(generator, 2))
                                         : ir_binary(builder, IR_KEY_FIND, table, any_text(generator));
    IrOperand value = ir_binary(builder, IR_ADD, ir_binary(builder, IR_TABLE_GET, table, item),
                                source(generator, IR_CLASS_RAW));
    if (below(generator, 2))
        IR_EMIT(builder, IR_TABLE_SET, table, item, value);
    else
        IR_EMIT(builder, IR_MOVE, place(generator, IR_CLASS_RAW), value);
    note_results(generator, &value, 1);
}

static void emit_statement(Generator *generator);

static void emit_loop(Generator *generator)
{
    static void (*const parts[])(Generator *) = {
        emit_statement,       emit_statement,       emit_clock_check, emit_array_access,
        emit_variable_access, emit_variable_access, emit_loop};
    IrBuilder *builder = generator->builder;
    if (generator->loop_depth == 3)
        return;
    IrOperand counter = ir_new_raw(builder);
    IrOperand top = ir_new_label(builder);
    IrOperand end = ir_new_label(builder);
    IR_EMIT(builder, IR_MOVE, counter, ir_integer(0));
    ir_bind(builder, top);
    ir_command(builder, NO_POSITION);
    IR_EMIT(builder, IR_JUMP_GREATER, counter, ir_integer((int32_t)below(generator, 4)), end);
    generator->loop_depth++;
    for (uint32_t count = 1 + below(generator, 5); count; count--) {
        IrOperand skip = ir_new_label(builder);
        if (below(generator, 4) == 0)
            IR_EMIT(builder, any_operation(generator, IR_IS_SIGNED_TEST), source(generator, IR_CLASS_RAW),
                    any_integer(generator), skip);
        parts[below(generator, COUNT_OF(parts))](generator);
        ir_bind(builder, skip);
    }
    generator->loop_depth--;
    IR_EMIT(builder, IR_ADD, counter, counter, ir_integer(1));
    IR_EMIT(builder, IR_JUMP, top);
    ir_bind(builder, end);
}

/* In each of the forms that the loader knows, and some that it must not take for them. */
static void emit_fill(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    IrOperand table = generator->tables[below(generator, 2)];
    IrOperand index = below(generator, 2) ? ir_new_raw(builder) : ir_item(generator->cells, 2);
    IrOperand counter = ir_new_raw(builder);
    IrOperand number = below(generator, 8)   ? source(generator, IR_CLASS_RAW)
                       : below(generator, 2) ? index
                                             : counter;
    IrOperand top = ir_new_label(builder);
    IrOperand step = ir_integer((int32_t)below(generator, 3) + 1);
    bool falls = below(generator, 2);
    IR_EMIT(builder, IR_TABLE_SET, table, ir_integer((int32_t)below(generator, 16)),
            source(generator, below(generator, 2)));
    IR_EMIT(builder, IR_MOVE, index, ir_integer((int32_t)below(generator, 16) - 2));
    IR_EMIT(builder, IR_MOVE, counter, ir_integer((int32_t)below(generator, 16) - 2));
    ir_bind(builder, top);
    ir_command(builder, NO_POSITION);
    if (below(generator, 2))
        IR_EMIT(builder, IR_TABLE_SET, table, index, number);
    else
        IR_EMIT(builder, IR_TABLE_STORE, table, index, number, forward_label(generator));
    IR_EMIT(builder, falls ? IR_SUBTRACT : IR_ADD, index, index, step);
    if (below(generator, 3) == 0)
        IR_EMIT(builder, IR_TABLE_SET, generator->tables[below(generator, 2)], ir_integer(1), index);
    if (below(generator, 3) == 0) {
        IR_EMIT(builder, IR_SUBTRACT, counter, counter, ir_integer(1));
        IR_EMIT(builder, IR_JUMP_GREATER, counter, ir_integer(0), top);
    } else {
        IrOperation test = below(generator, 2) ? IR_JUMP_LESS : IR_JUMP_LESS_EQUAL;
        IR_EMIT(builder, falls ? ir_mirrored_jump(test) : test, index, counter, top);
    }
}

static void emit_early_exit(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    IrOperand rest = ir_new_label(builder);
    ir_command(builder, NO_POSITION);
    if (below(generator, 2))
        emit_operation(generator, any_operation(generator, IR_IS_INTEGER));
    IR_EMIT(builder, any_operation(generator, IR_IS_INTEGER_TEST), source(generator, IR_CLASS_RAW),
            any_integer(generator), rest);
    ir_command(builder, NO_POSITION);
    emit_operation(generator, IR_MOVE);
    emit_return(generator);
    ir_bind(builder, rest);
}

static void emit_statement(Generator *generator)
{
    uint32_t choice = below(generator, 100);
    if (below(generator, 2))
        ir_command(generator->builder, NO_POSITION);
    if (choice < 1)
        emit_chain(generator);
    else if (choice < 2)
        emit_counted_loop(generator);
    else if (choice < 6)
        emit_table_idiom(generator);
    else if (choice < 9)
        emit_item_traffic(generator);
    else if (choice < 12)
        emit_loop(generator);
    else if (choice < 14)
        (choice == 12 ? emit_clock_check : emit_array_access)(generator);
    else if (choice < 15)
        emit_fill(generator);
    else if (choice < 20)
        emit_operation(generator, IR_MOVE);
    else if (choice < 32)
        emit_operation(generator, choice < 22 ? IR_ADD : any_operation(generator, IR_IS_INTEGER));
    else if (choice < 40)
        emit_operation(generator, any_operation(generator, IR_IS_ARITHMETIC));
    else if (choice < 52)
        emit_operation(generator,
                       choice < 44 ? IR_JUMP_NOT_EQUAL : any_operation(generator, IR_IS_JUMP | IR_IS_TEST));
    else if (choice < 68)
        emit_operation(generator, any_operation(generator, IR_IS_RANGE | IR_IS_TABLE | IR_IS_TEXT));
    else if (choice < 71)
        emit_operation(generator, any_operation(generator, IR_IS_UNDO));
    else if (choice < 82)
        emit_call(generator);
    else if (choice < 95)
        emit_builtin(generator);
    else if (choice < 99 && generator->bound_count)
        emit_loop_end(generator);
    else if (choice == 99)
        emit_return(generator);
}

static void generate_function(Generator *generator)
{
    IrBuilder *builder = generator->builder;
    ir_begin(builder, generator->rig->module, generator->functions[generator->function]);
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        generator->variables[bank] = builder->function->registers[bank].count += 1 + below(generator, 3);
        generator->latest[bank] = ir_register(bank, 0);
    }
    bool leaf = generator->function >= FUNCTIONS - 2;
    generator->label_count = 1 + below(generator, leaf || generator->function == 1 ? 3 : MOST_LABELS);
    for (uint32_t i = 0; i < generator->label_count; i++)
        generator->labels[i] = ir_new_label(builder);
    if (generator->function == 0) {
        IR_EMIT(builder, IR_MOVE, generator->budget, ir_integer(BUDGET));
        IR_EMIT(builder, IR_TABLE_SET, generator->directory, ir_integer(0), generator->tables[0]);
    }
    if (generator->function && below(generator, 3) == 0)
        emit_early_exit(generator);
    for (generator->bound_count = 0; generator->bound_count < generator->label_count;
         generator->bound_count++) {
        for (uint32_t count = below(generator, leaf || generator->function == 1 ? 5 : 12); count; count--)
            emit_statement(generator);
        ir_bind(builder, generator->labels[generator->bound_count]);
    }
    if (below(generator, 2))
        RIG_NOTE(generator->rig, place(generator, IR_CLASS_RAW), place(generator, IR_CLASS_REFERENCE));
    emit_return(generator);
    ir_end(builder);
}

void generate_program(Rig *rig, uint64_t seed)
{
    Generator generator = {.rig = rig, .builder = &rig->builder, .state = seed * 0x9E3779B97F4A7C15U};
    generator.cells = ir_variable(rig->module, SLICE("cells"), IR_VARIABLE_CELLS, CELLS);
    generator.slots = ir_variable(rig->module, SLICE("slots"), IR_VARIABLE_SLOTS, SLOTS);
    generator.budget = ir_variable(rig->module, SLICE("budget"), IR_VARIABLE_CELLS, 1);
    generator.tables[0] = ir_variable(rig->module, SLICE("first"), IR_VARIABLE_TABLE, 1);
    generator.tables[1] = ir_variable(rig->module, SLICE("second"), IR_VARIABLE_TABLE, 1);
    /* A computed handle is below 4. */
    ir_variable(rig->module, SLICE("third"), IR_VARIABLE_TABLE, 1);
    generator.directory = ir_variable(rig->module, SLICE("directory"), IR_VARIABLE_TABLE, 1);
    generator.clock = ir_variable(rig->module, SLICE("clock"), IR_VARIABLE_TABLE, 1);
    rig->module->call_depth_limit = below(&generator, 4) ? 0 : 2 + below(&generator, 12);
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        generator.functions[i] = rig_declare(rig, i ? "helper" : "main", (Signature){0});
        IrFunction *function = ir_function(rig->module, generator.functions[i]);
        function->catches = below(&generator, 8) == 0;
        for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
            function->registers[bank].parameters = below(&generator, 4);
            function->registers[bank].results = below(&generator, 4);
            function->registers[bank].addressable = below(&generator, 8) ? 0 : 3;
        }
    }
    for (; generator.function < FUNCTIONS; generator.function++)
        generate_function(&generator);
}

#include "vm/loader/loader.h"

#include "vm/loader/emitter.h"

enum {
    MOST_COMMANDS = 1 << 29, /* in one function, so that a jump's cost fits */
    SCRATCH_RAW_REGISTERS = 2
};

uint64_t routine_signature(bool instanced, const uint32_t parameters[IR_CLASS_COUNT],
                           const uint32_t results[IR_CLASS_COUNT])
{
    return (uint64_t)instanced << 32 | parameters[IR_CLASS_RAW] << 24 | parameters[IR_CLASS_REFERENCE] << 16 |
           results[IR_CLASS_RAW] << 8 | results[IR_CLASS_REFERENCE];
}

static void cover(uint32_t *sizes, const uint32_t *first, const IrOperand *operands, uint32_t count)
{
    uint32_t ends[] = {first[IR_CLASS_RAW], first[IR_CLASS_REFERENCE]};
    for (uint32_t i = 0; i < count; i++) {
        IrClass bank = ir_class(operands[i]);
        if (++ends[bank] > sizes[bank])
            sizes[bank] = ends[bank];
    }
}

/* A frame holds the registers, the results, whatever its calls pass and get back, and scratch. */
static void measure_frame(Routine *routine, const IrFunction *function)
{
    const IrRegisters *registers = function->registers;
    const uint32_t window[] = {registers[IR_CLASS_RAW].window, registers[IR_CLASS_REFERENCE].window};
    uint32_t sizes[IR_CLASS_COUNT];
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++)
        sizes[bank] =
            registers[bank].count > registers[bank].results ? registers[bank].count : registers[bank].results;
    VECTOR_EACH (const IrInstruction, call, &function->code) {
        if (ir_is_call(call)) {
            cover(sizes, window, call->operands, call->result_count);
            cover(sizes, window, call->operands + call->result_count + 1,
                  call->operand_count - call->result_count - 1U);
        }
    }
    uint32_t references = sizes[IR_CLASS_REFERENCE];
    routine->frame_size[IR_CLASS_RAW] =
        (sizes[IR_CLASS_RAW] + SCRATCH_RAW_REGISTERS) * (uint32_t)sizeof(int32_t);
    routine->frame_size[IR_CLASS_REFERENCE] = (references + (references != 0)) * (uint32_t)sizeof(Value);
}

static void describe_routine(Code *code, const IrFunction *function, uint32_t index)
{
    Routine *routine = &code->own_routines[index];
    uint32_t parameters[IR_CLASS_COUNT];
    uint32_t results[IR_CLASS_COUNT];
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        routine->parameters[bank] = (uint8_t)(parameters[bank] = function->registers[bank].parameters);
        routine->results[bank] = (uint8_t)(results[bank] = function->registers[bank].results);
    }
    routine->signature = routine_signature(code->instanced, parameters, results);
    routine->index = index;
    routine->code = code;
    measure_frame(routine, function);
    code->routines[index] = routine;
}

Code *code_create(Heap *heap, const IrModule *module, uint32_t group)
{
    Code *code = HEAP_NEW(heap, Code);
    code->group = group;
    code->call_depth_limit = module->call_depth_limit;
    code->uncounted_frames = module->uncounted_frames;
    code->routine_count = module->functions.count;
    code->variable_count = module->variables.count;
    code->text_count = module->texts.count;
    code->routines = HEAP_ARRAY(heap, const Routine *, code->routine_count + 1);
    code->own_routines = HEAP_ARRAY(heap, Routine, code->routine_count);
    code->variables = HEAP_ARRAY(heap, StoreVariable, code->variable_count + 1);
    code->texts = HEAP_ARRAY(heap, Value, code->text_count + 1);
    VECTOR_EACH (const IrVariable, variable, &module->variables)
        code->instanced |= variable->kind == IR_VARIABLE_INSTANCE_CELLS && variable->count;
    for (uint32_t i = 0; i < code->routine_count; i++)
        describe_routine(code, module->functions.items[i], i);
    return code;
}

void code_free(Heap *heap, Code *code)
{
    heap_free(heap, code->routines, (code->routine_count + 1) * sizeof *code->routines);
    heap_free(heap, code->own_routines, code->routine_count * sizeof *code->own_routines);
    heap_free(heap, code->variables, (code->variable_count + 1) * sizeof *code->variables);
    heap_free(heap, code->texts, (code->text_count + 1) * sizeof *code->texts);
    heap_free(heap, code->block, code->block_size);
    heap_free(heap, code, sizeof *code);
}

static void select_instruction(Emitter *emitter)
{
    const IrInstruction *instruction = in_hand(emitter);
    IrOperation operation = instruction->operation;
    if (operation == IR_NOTHING || select_fused(emitter))
        return;
    if (operation == IR_MOVE) {
        emit_move(emitter, instruction->operands[0], instruction->operands[1]);
    } else if (ir_is(operation, IR_IS_ARITHMETIC)) {
        select_arithmetic(emitter);
    } else if (operation == IR_JUMP || ir_is(operation, IR_IS_TEST)) {
        select_jump(emitter);
    } else if (operation == IR_SWITCH) {
        select_switch(emitter);
    } else if (ir_is_call(instruction)) {
        select_call(emitter);
    } else if (operation == IR_BUILTIN) {
        select_builtin(emitter);
    } else if (operation == IR_RETURN) {
        select_return(emitter);
    } else if (operation == IR_UNWIND || operation == IR_TRAP) {
        Instruction *leave = emit(emitter, operation == IR_TRAP ? HANDLER_TRAP : HANDLER_UNWIND);
        leave->first = operation == IR_TRAP ? general(emitter, instruction->operands[0]) : NO_VALUE;
        leave->d = commands_so_far(emitter);
    } else {
        select_data(emitter);
    }
}

/* Finds the function's labels and numbers its commands. Returns NULL, or what is wrong. */
static const char *survey_function(Emitter *emitter)
{
    const IrCode *code = &emitter->function->code;
    for (uint32_t i = 0; i < code->count; i++) {
        const IrInstruction *instruction = &code->items[i];
        emitter->commands_before[i + 1] = emitter->commands_before[i] + instruction->weight;
        if (emitter->commands_before[i + 1] > MOST_COMMANDS || i > MOST_COMMANDS)
            return "a routine has more commands than the limit of 2^29";
        IR_EACH_OPERAND (operand, instruction)
            if (operand->kind == IR_LABEL)
                emitter->targets[operand->value] = true;
        if (instruction->operation != IR_BUILTIN)
            continue;
        const Builtin *builtin = emitter->builtins[instruction->operands[instruction->result_count].index];
        int count = instruction->operand_count - instruction->result_count - 1;
        if (count < builtin->fewest_arguments || count > builtin->most_arguments)
            return slice_format(emitter->module->heap, "the built-in '%s' is called with %d arguments",
                                builtin->name, count)
                .bytes;
    }
    return NULL;
}

/* One counter serves a stretch of instructions with no way in or out. */
static void emit_counter(Emitter *emitter)
{
    if (emitter->counter && !emitter->targets[emitter->index] && ir_is_pure(in_hand(emitter) - 1))
        return;
    bool follows_prologue = emitter->index == 0 && emitter->last_label != emitter->emitted.count;
    emitter->counter = 0;
    emit(emitter, HANDLER_COUNT)->a = follows_prologue;
    emitter->counter = emitter->emitted.count;
}

static void emit_body(Emitter *emitter, uint32_t *starts)
{
    const IrCode *code = &emitter->function->code;
    uint32_t first = emitter->last_label = emitter->emitted.count;
    emitter->index = emitter->counter = 0;
    emit_prologue(emitter);
    for (; emitter->index < code->count; emitter->index++) {
        starts[emitter->index] = emitter->emitted.count;
        if (emitter->targets[emitter->index])
            emitter->last_label = emitter->emitted.count;
        emitter->origin = emitter->index << 2 | ROLE_START;
        if (emitter->count)
            emit_counter(emitter);
        if (emitter->observe && in_hand(emitter)->weight)
            emit(emitter, HANDLER_OBSERVE);
        select_instruction(emitter);
    }
    for (Emitted *emitted = emitter->emitted.items + first; first < emitter->emitted.count;
         emitted++, first++) {
        if (emitted->pending == PENDING_LABEL) {
            emitted->pending = PENDING_TARGET;
            emitted->instruction.wide = starts[emitted->instruction.wide];
        }
    }
}

static const char *emit_function(Emitter *emitter, uint32_t index)
{
    const IrFunction *function = emitter->function = emitter->module->functions.items[index];
    size_t count = (size_t)function->code.count + 1;
    emitter->routine = &emitter->code->own_routines[index];
    emitter->targets = HEAP_ARRAY(emitter->heap, bool, count);
    emitter->commands_before = HEAP_ARRAY(emitter->heap, int32_t, count);
    uint32_t *starts = HEAP_ARRAY(emitter->heap, uint32_t, count);
    uint32_t first = emitter->emitted.count;
    const char *fault = survey_function(emitter);
    if (!fault && !function->imported)
        emit_body(emitter, starts);
    emitter->code->own_routines[index].instruction_count = emitter->emitted.count - first;
    heap_free(emitter->heap, emitter->targets, count);
    heap_free(emitter->heap, emitter->commands_before, count * sizeof(int32_t));
    heap_free(emitter->heap, starts, count * sizeof *starts);
    return fault;
}

/* Moves what was emitted to one block, and turns what was pending into addresses. */
static void lay_out(const Emitter *emitter, Heap *heap)
{
    Code *code = emitter->code;
    uint32_t count = emitter->emitted.count;
    code->block_size = heap_array_size(heap, count + 1, sizeof(Instruction) + sizeof(uint32_t)) +
                       emitter->lists.count * sizeof(Operand);
    code->block = heap_allocate(heap, code->block_size);
    /* So that no instruction straddles two cache lines. */
    Instruction *instructions = (Instruction *)((char *)code->block + (0 - (uintptr_t)code->block) % 32);
    Operand *lists = (Operand *)(instructions + count);
    uint32_t *origins = (uint32_t *)(lists + emitter->lists.count);
    if (emitter->lists.count)
        memcpy(lists, emitter->lists.items, emitter->lists.count * sizeof *lists);
    for (uint32_t i = 0, start = 0; i < code->routine_count;
         start += code->own_routines[i++].instruction_count) {
        code->own_routines[i].entry = instructions + start;
        code->own_routines[i].origins = origins + start;
    }
    const void *const *handlers = interpreter()->handlers;
    for (uint32_t i = 0; i < count; i++) {
        const Emitted *emitted = &emitter->emitted.items[i];
        Instruction *instruction = &instructions[i];
        *instruction = emitted->instruction;
        instruction->handler = handlers[emitted->handler];
        origins[i] = emitted->origin;
        if (emitted->pending == PENDING_TARGET)
            instruction->target = instructions + instruction->wide;
        else if (emitted->pending == PENDING_ROUTINE)
            instruction->target = code->routines[instruction->wide]->entry;
        else if (emitted->pending == PENDING_LIST)
            instruction->list = lists + instruction->wide;
    }
}

static const char *find_builtins(Emitter *emitter, const Group *group)
{
    const Map *imports = &emitter->module->imports;
    emitter->builtins = HEAP_ARRAY(emitter->heap, const Builtin *, imports->entries.count + 1);
    VECTOR_EACH (const MapEntry, import, &imports->entries) {
        const MapEntry *builtin = map_find(&group->builtins, import->key);
        if (!builtin)
            return slice_format(emitter->module->heap, "there is no built-in '%.*s'",
                                SLICE_FORMAT(import->key))
                .bytes;
        emitter->builtins[map_index(imports, import)] = builtin->pointer;
    }
    return NULL;
}

const char *code_assemble(Heap *heap, Code *code, const IrModule *module, const Program *program)
{
    Emitter emitter = {.heap = heap_create_child(module->heap),
                       .module = module,
                       .code = code,
                       .observe = program->observe,
                       .count = program->count};
    const char *fault = find_builtins(&emitter, &program->groups.items[code->group]);
    for (uint32_t i = 0; !fault && i < code->routine_count; i++)
        fault = emit_function(&emitter, i);
    if (!fault)
        lay_out(&emitter, heap);
    heap_destroy(emitter.heap);
    return fault;
}

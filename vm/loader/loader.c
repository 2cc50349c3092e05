/* Expands one function to threaded code. */
#include "vm/loader/loader.h"
#include "ir/code/body.h"
#include "vm/loader/emitter.h"

enum {
    SCRATCH_RAW_REGISTERS = 2
};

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
static void measure_frame(Body *body, const IrFunction *function)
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
    body->frame_size[IR_CLASS_RAW] =
        (sizes[IR_CLASS_RAW] + SCRATCH_RAW_REGISTERS) * (uint32_t)sizeof(int32_t);
    body->frame_size[IR_CLASS_REFERENCE] = (references + (references != 0)) * (uint32_t)sizeof(Value);
}

static void select_instruction(Emitter *emitter)
{
    const IrInstruction *instruction = in_hand(emitter);
    IrOperation operation = instruction->operation;
    if (operation == IR_NOTHING || operation == IR_PAUSE || select_fused(emitter))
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
        select_fill(emitter);
        select_data(emitter);
    }
}

/* Finds the function's labels and numbers its commands. */
static void survey_function(Emitter *emitter)
{
    const IrCode *code = &emitter->function->code;
    emitter->targets = HEAP_ARRAY(emitter->heap, bool, code->count + 1);
    emitter->commands_before = HEAP_ARRAY(emitter->heap, int32_t, code->count + 1);
    for (uint32_t i = 0; i < code->count; i++) {
        emitter->commands_before[i + 1] = emitter->commands_before[i] + code->items[i].weight;
        IR_EACH_OPERAND (operand, &code->items[i])
            if (operand->kind == IR_LABEL)
                emitter->targets[operand->value] = true;
    }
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
        if (emitter->observe)
            announce_writes(emitter);
        select_instruction(emitter);
    }
}

static Value constant_string(CodeMemory *memory, Units units)
{
    MapEntry *entry = map_add(memory->heap, &memory->strings,
                              (Slice){(const char *)units.units, units.length * sizeof *units.units}, NULL);
    if (!entry->number) {
        /* A VM's is counted, since a variable may keep it after the code has gone. */
        Value string = memory->lock ? string_constant(memory->heap, units)
                                    : string_from_units(memory->heap->parent, units);
        string_hash(string);
        entry->number = (int64_t)string;
    }
    return (Value)entry->number;
}

/* Moves what was emitted to one block, and turns what was pending into addresses. */
static void lay_out(const Emitter *emitter, Heap *heap, Body *body, const uint32_t *starts)
{
    uint32_t count = body->instruction_count = emitter->emitted.count;
    char *block = heap_allocate(heap, heap_array_size(heap, count + 1, sizeof(Instruction) + sizeof(Origin)) +
                                          emitter->lists.count * sizeof(Operand));
    /* So that no instruction straddles two cache lines. */
    Instruction *instructions = (Instruction *)(block + (0 - (uintptr_t)block) % 32);
    Operand *lists = (Operand *)(instructions + count);
    Origin *origins = (Origin *)(lists + emitter->lists.count);
    body->entry = instructions;
    body->origins = origins;
    if (emitter->lists.count)
        memcpy(lists, emitter->lists.items, emitter->lists.count * sizeof *lists);
    const void *const *handlers = interpreter()->handlers;
    for (uint32_t i = 0; i < count; i++) {
        const Emitted *emitted = &emitter->emitted.items[i];
        const IrInstruction *source = &emitter->function->code.items[emitted->origin >> 2];
        Instruction *instruction = &instructions[i];
        *instruction = emitted->instruction;
        instruction->handler = handlers[emitted->handler];
        origins[i] = (Origin){emitted->origin, source->position, source->site};
        if (emitted->pending == PENDING_LABEL)
            instruction->target = instructions + starts[instruction->wide];
        else if (emitted->pending == PENDING_LIST)
            instruction->list = lists + instruction->wide;
    }
}

static void list_pauses(const Emitter *emitter, Heap *heap, Body *body, const uint32_t *starts)
{
    const IrCode *code = &emitter->function->code;
    VECTOR(Pause) pauses = {0};
    for (uint32_t i = 0; i < code->count; i++) {
        if (code->items[i].operation != IR_PAUSE)
            continue;
        int32_t from = code->items[i].operands[0].value;
        VECTOR_PUSH(
            heap, &pauses,
            (Pause){starts[i], starts[from], emitter->commands_before[from] - emitter->commands_before[i]});
    }
    body->pauses = pauses.items;
    body->pause_count = pauses.count;
}

/* What errors, observers and snapshots need of the IR once the draft has gone. */
static void keep_description(Heap *heap, Body *body, const IrModule *draft, const IrFunction *function)
{
    if (function->sites.count)
        body->sites = heap_copy(heap, function->sites.items, function->sites.count * sizeof(IrSite));
    body->local_count = function->locals.count;
    IrLocal *locals = body->local_count ? HEAP_ARRAY(heap, IrLocal, body->local_count) : NULL;
    for (uint32_t i = 0; i < body->local_count; i++)
        locals[i] =
            (IrLocal){slice_copy(heap, function->locals.items[i].name), function->locals.items[i].home};
    body->locals = locals;
    if (body->image.bytes)
        return;
    Writer image = {.heap = draft->heap};
    ir_write_body(&image, draft, function, HEAP_ARRAY(draft->heap, uint32_t, draft->texts.count + 1));
    body->image = slice_copy(heap, buffer_slice(&image.buffer));
}

Body *routine_assemble(CodeMemory *memory, const Program *program, const Routine *routine,
                       const IrModule *draft, const IrFunction *function, Slice image)
{
    Body *body = HEAP_NEW(memory->heap, Body);
    *body =
        (Body){.routine = routine, .tier = function->optimised ? TIER_OPTIMISED : TIER_PLAIN, .image = image};
    measure_frame(body, function);
    Value *texts = HEAP_ARRAY(draft->heap, Value, draft->texts.count + 1);
    for (uint32_t i = 0; i < draft->texts.count; i++)
        texts[i] = constant_string(memory, draft->texts.items[i]);
    Emitter emitter = {.heap = draft->heap,
                       .module = draft,
                       .code = routine->code,
                       .texts = texts,
                       .observe = program->observe,
                       .count = program->count,
                       .function = function,
                       .body = body};
    uint32_t *starts = HEAP_ARRAY(draft->heap, uint32_t, function->code.count);
    VECTOR_RESERVE(draft->heap, &emitter.emitted, function->code.count + function->code.count / 4);
    survey_function(&emitter);
    emit_body(&emitter, starts);
    lay_out(&emitter, memory->heap, body, starts);
    list_pauses(&emitter, memory->heap, body, starts);
    keep_description(memory->heap, body, draft, function);
    return body;
}

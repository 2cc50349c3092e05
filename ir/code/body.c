#include "ir/code/body.h"

#include "ir/code/parts.h"
#include "ir/code/verify.h"

#define KIND(kind) (1U << (kind))
enum {
    KINDS_WITH_INDEX = ~(KIND(IR_INTEGER) | KIND(IR_NO_VALUE) | KIND(IR_LABEL)) & 0xFFFF,
    KINDS_WITH_VALUE = KIND(IR_RAW) | KIND(IR_REFERENCE) | KIND(IR_CELL) | KIND(IR_SLOT) | KIND(IR_INTEGER) |
                       KIND(IR_RAW_RANGE) | KIND(IR_REFERENCE_RANGE) | KIND(IR_LABEL)
};

enum {
    FUNCTION_CATCHES = 1,
    FUNCTION_IMPORTED = 2,
    FUNCTION_ROUTINE = 4,
    FUNCTION_FLAGS = 8
};

/* At most two numbers. */
static inline char *put_operand(char *at, IrOperand operand)
{
    uint64_t index = KINDS_WITH_INDEX & KIND(operand.kind) ? operand.index : 0;
    at = put_unsigned(at, index << 4 | operand.kind);
    return KINDS_WITH_VALUE & KIND(operand.kind) ? put_signed(at, operand.value) : at;
}

static void write_instruction(Writer *writer, const IrInstruction *instruction, Position previous,
                              const uint32_t *text_numbers)
{
    char *at = writer_reserve(writer, 7 + 2 * (size_t)instruction->operand_count);
    *at++ = (char)instruction->operation;
    at = put_unsigned(at, instruction->weight);
    *at++ = (char)instruction->jump_weight;
    at = put_signed(at, (int64_t)instruction->position - previous);
    at = put_unsigned(at, instruction->site);
    at = put_unsigned(at, instruction->result_count);
    at = put_unsigned(at, instruction->operand_count);
    IR_EACH_OPERAND (operand, instruction)
        at = put_operand(at, operand->kind == IR_TEXT
                                 ? (IrOperand){IR_TEXT, text_numbers[operand->index] - 1, 0}
                                 : *operand);
    writer_commit(writer, at);
}

static void write_code(Writer *writer, const IrFunction *function, const uint32_t *text_numbers)
{
    write_unsigned(writer, function->sites.count);
    VECTOR_EACH (const IrSite, site, &function->sites) {
        write_unsigned(writer, site->function);
        write_unsigned(writer, site->position);
        write_unsigned(writer, site->parent);
    }
    write_unsigned(writer, function->locals.count);
    VECTOR_EACH (const IrLocal, local, &function->locals) {
        write_slice(writer, local->name);
        writer_commit(writer, put_operand(writer_reserve(writer, 2), local->home));
    }
    write_unsigned(writer, function->code.count);
    Position previous = function->position;
    VECTOR_EACH (const IrInstruction, instruction, &function->code) {
        write_instruction(writer, instruction, previous, text_numbers);
        previous = instruction->position;
    }
}

void ir_write_body(Writer *writer, const IrModule *module, const IrFunction *function, uint32_t *text_numbers)
{
    write_byte(writer, function->optimised);
    for (const IrRegisters *bank = function->registers; bank < function->registers + IR_CLASS_COUNT; bank++) {
        write_unsigned(writer, bank->addressable);
        write_unsigned(writer, bank->count);
        write_unsigned(writer, bank->cleared);
        write_unsigned(writer, bank->window);
    }
    Indexes texts = {0};
    VECTOR_EACH (const IrInstruction, instruction, &function->code) {
        IR_EACH_OPERAND (operand, instruction) {
            if (operand->kind == IR_TEXT && !text_numbers[operand->index]) {
                VECTOR_PUSH(writer->heap, &texts, operand->index);
                text_numbers[operand->index] = texts.count;
            }
        }
    }
    write_unsigned(writer, texts.count);
    VECTOR_EACH (const uint32_t, text, &texts)
        write_units(writer, module->texts.items[*text]);
    write_code(writer, function, text_numbers);
    VECTOR_EACH (const uint32_t, text, &texts)
        text_numbers[*text] = 0;
    VECTOR_FREE(writer->heap, &texts);
}

void ir_write_signature(Writer *writer, const IrFunction *function)
{
    write_unsigned(writer, (function->catches ? FUNCTION_CATCHES : 0) |
                               (function->imported ? FUNCTION_IMPORTED : 0) |
                               (function->routine ? FUNCTION_ROUTINE : 0));
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        write_unsigned(writer, function->registers[bank].parameters);
        write_unsigned(writer, function->registers[bank].results);
    }
}

void ir_read_signature(Reader *reader, IrFunction *function)
{
    uint32_t flags = read_below(reader, FUNCTION_FLAGS);
    function->catches = flags & FUNCTION_CATCHES;
    function->imported = flags & FUNCTION_IMPORTED;
    function->routine = flags & FUNCTION_ROUTINE;
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        function->registers[bank].parameters = read_below(reader, IR_MOST_PARAMETERS + 1);
        function->registers[bank].results = read_below(reader, IR_MOST_PARAMETERS + 1);
    }
}

void ir_write_sketch(Writer *writer, Writer *body, const IrModule *module, const IrFunction *function,
                     uint32_t *text_numbers)
{
    bool is_sealed = function->body.bytes != NULL;
    body->buffer.count = 0;
    if (!is_sealed)
        ir_write_body(body, module, function, text_numbers);
    write_unsigned(writer, function->position);
    write_unsigned(writer, is_sealed ? function->length : function->code.count);
    write_byte(writer, is_sealed ? function->loops : ir_has_loop(body->heap, function));
    write_slice(writer, is_sealed ? function->body : buffer_slice(&body->buffer));
}

void ir_read_sketch(Reader *reader, IrFunction *function)
{
    function->position = read_unsigned32(reader);
    function->length = read_unsigned32(reader);
    function->loops = read_below(reader, 2);
    function->body = read_slice(reader);
}

static IrOperand read_operand(Reader *reader)
{
    uint32_t head = read_unsigned32(reader);
    IrOperand operand = {.kind = head & 15, .index = KINDS_WITH_INDEX & KIND(head & 15) ? head >> 4 : 0};
    if (KINDS_WITH_VALUE & KIND(operand.kind))
        operand.value = read_integer(reader);
    return operand;
}

static IrInstruction read_instruction(Reader *reader, Heap *heap, Position previous)
{
    IrInstruction instruction = {.operation = read_byte(reader)};
    reader_require(reader, instruction.operation < IR_OPERATION_COUNT);
    instruction.weight = (uint16_t)read_below(reader, UINT16_MAX + 1);
    instruction.jump_weight = read_byte(reader);
    instruction.position = previous + (Position)read_signed(reader);
    instruction.site = read_unsigned32(reader);
    instruction.result_count = (uint16_t)read_below(reader, UINT16_MAX + 1);
    uint32_t count = read_count(reader);
    if (!reader_require(reader, count <= IR_MOST_OPERANDS) || count == 0)
        return instruction;
    instruction.operand_count = (uint16_t)count;
    instruction.operands = heap_allocate(heap, count * sizeof(IrOperand));
    IR_EACH_OPERAND (operand, &instruction)
        *operand = read_operand(reader);
    return instruction;
}

void ir_read_code(Reader *reader, Heap *heap, IrFunction *function)
{
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        IrSite site = {.function = read_unsigned32(reader)};
        site.position = read_unsigned32(reader);
        site.parent = read_unsigned32(reader);
        VECTOR_PUSH(heap, &function->sites, site);
    }
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        IrLocal local = {.name = slice_copy(heap, read_slice(reader))};
        local.home = read_operand(reader);
        VECTOR_PUSH(heap, &function->locals, local);
    }
    uint32_t count = read_count(reader);
    VECTOR_RESERVE(heap, &function->code, count);
    for (Position previous = function->position; count && !reader->failed; count--) {
        VECTOR_PUSH(heap, &function->code, read_instruction(reader, heap, previous));
        previous = VECTOR_LAST(&function->code).position;
    }
}

IrModule *ir_draft(Heap *parent, const IrModule *outline)
{
    Heap *heap = heap_create_child(parent);
    IrModule *draft = heap_copy(heap, outline, sizeof *outline);
    draft->heap = heap;
    return draft;
}

/* All that comes before the code. Gives the draft's operand for each of the body's texts. */
static IrOperand *read_head(Reader *reader, IrModule *draft, IrFunction *function, uint32_t *text_count)
{
    function->optimised = read_below(reader, 2);
    for (IrRegisters *bank = function->registers; bank < function->registers + IR_CLASS_COUNT; bank++) {
        bank->addressable = read_unsigned32(reader);
        bank->count = read_unsigned32(reader);
        bank->cleared = read_unsigned32(reader);
        bank->window = read_unsigned32(reader);
    }
    *text_count = read_count(reader);
    IrOperand *texts = HEAP_ARRAY(draft->heap, IrOperand, *text_count + 1);
    for (uint32_t i = 0; i < *text_count; i++) {
        Units text = read_units(reader, draft->heap);
        texts[i] = ir_text_units(draft, text);
        heap_free(draft->heap, (void *)text.units, text.length * sizeof *text.units);
    }
    return texts;
}

void ir_read_texts(IrModule *draft)
{
    VECTOR_EACH (IrFunction *const, function, &draft->functions)
        read_head(&(Reader){.data = (*function)->body}, draft, &(IrFunction){0}, &(uint32_t){0});
}

/* A part declares what its own bodies call, but an optimised body has more from what was inlined. */
static void open_needed_parts(const IrModule *draft, const IrFunction *function)
{
    VECTOR_EACH (const IrSite, site, &function->sites)
        ir_open_part(draft, draft->heap, ir_part_of(draft, site->function));
    VECTOR_EACH (const IrInstruction, call, &function->code) {
        if (call->operation != IR_CALL || call->result_count >= call->operand_count)
            continue;
        uint32_t callee = call->operands[call->result_count].index;
        if (callee < draft->functions.count && draft->functions.items[callee] == &draft->supplier->vacancy)
            ir_open_part(draft, draft->heap, ir_part_of(draft, callee));
    }
}

IrFunction *ir_read_body(IrModule *draft, uint32_t index, Slice body, const char **fault)
{
    Reader *reader = &(Reader){.data = body};
    IrFunction *function = heap_copy(draft->heap, draft->functions.items[index], sizeof *function);
    function->body = (Slice){0};
    uint32_t text_count;
    const IrOperand *texts = read_head(reader, draft, function, &text_count);
    ir_read_code(reader, draft->heap, function);
    VECTOR_EACH (const IrInstruction, instruction, &function->code)
        IR_EACH_OPERAND (operand, instruction)
            if (operand->kind == IR_TEXT && reader_require(reader, operand->index < text_count))
                *operand = texts[operand->index];
    if (draft->supplier)
        open_needed_parts(draft, function);
    *fault = reader_require(reader, reader_remaining(reader) == 0) ? ir_verify_function(draft, function)
                                                                   : "is malformed";
    return *fault ? NULL : function;
}

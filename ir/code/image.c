#include "ir/code/image.h"

/* Operations and operand kinds are stored by number: any change to either table needs a new version here
 * and in the snapshot's envelope, and a migration. */
const Envelope module_file_envelope = {"modvm\0mb", 1, "module file", "build it again from its scripts"};

#define KIND(kind) (1U << (kind))
enum {
    KINDS_WITH_INDEX = ~(KIND(IR_INTEGER) | KIND(IR_NO_VALUE) | KIND(IR_LABEL)) & 0xFFFF,
    KINDS_WITH_VALUE = KIND(IR_RAW) | KIND(IR_REFERENCE) | KIND(IR_CELL) | KIND(IR_SLOT) | KIND(IR_INTEGER) |
                       KIND(IR_RAW_RANGE) | KIND(IR_REFERENCE_RANGE) | KIND(IR_LABEL)
};

static void write_optional(Writer *writer, const char *text)
{
    write_slice(writer, slice_of(text ? text : ""));
}

static void write_source(Writer *writer, const Source *source)
{
    write_optional(writer, source->path);
    write_optional(writer, source->part);
    write_optional(writer, source->encoding);
    write_byte(writer, source->text.bytes != NULL);
    if (source->text.bytes)
        write_slice(writer, source->text);
    else
        write_unsigned(writer, source->length);
}

/* At most two numbers. */
static inline char *put_operand(char *at, IrOperand operand)
{
    uint64_t index = KINDS_WITH_INDEX & KIND(operand.kind) ? operand.index : 0;
    at = put_unsigned(at, index << 4 | operand.kind);
    return KINDS_WITH_VALUE & KIND(operand.kind) ? put_signed(at, operand.value) : at;
}

static void write_instruction(Writer *writer, const IrInstruction *instruction, Position previous)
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
        at = put_operand(at, *operand);
    writer_commit(writer, at);
}

static void write_function(Writer *writer, const IrFunction *function)
{
    write_slice(writer, function->name);
    write_unsigned(writer, function->position);
    write_byte(writer, (uint8_t)(function->catches | function->imported << 1 | function->routine << 2));
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        const IrRegisters *registers = &function->registers[bank];
        const uint32_t fields[] = {registers->parameters, registers->results, registers->addressable,
                                   registers->count,      registers->cleared, registers->window};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            write_unsigned(writer, fields[i]);
    }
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
        write_instruction(writer, instruction, previous);
        previous = instruction->position;
    }
}

void ir_write_image(Writer *writer, const IrModule *module)
{
    write_optional(writer, module->dialect);
    write_byte(writer, module->optimised);
    write_unsigned(writer, module->call_depth_limit);
    write_byte(writer, module->uncounted_frames);
    write_unsigned(writer, module->sources.count);
    VECTOR_EACH (Source *const, source, &module->sources)
        write_source(writer, *source);
    write_unsigned(writer, module->sections.count);
    VECTOR_EACH (const IrSection, section, &module->sections) {
        write_slice(writer, section->name);
        write_slice(writer, section->data);
    }
    write_unsigned(writer, module->variables.count);
    VECTOR_EACH (const IrVariable, variable, &module->variables) {
        write_slice(writer, variable->name);
        write_unsigned(writer, variable->kind);
        write_unsigned(writer, variable->count);
    }
    write_unsigned(writer, module->texts.count);
    VECTOR_EACH (const Units, text, &module->texts)
        write_units(writer, *text);
    write_unsigned(writer, module->imports.entries.count);
    VECTOR_EACH (const MapEntry, import, &module->imports.entries)
        write_slice(writer, import->key);
    write_unsigned(writer, module->functions.count);
    VECTOR_EACH (IrFunction *const, function, &module->functions)
        write_function(writer, *function);
}

static uint32_t read_number(Reader *reader)
{
    return read_below(reader, (uint64_t)UINT32_MAX + 1);
}

static const char *read_optional(Reader *reader, Heap *heap)
{
    Slice text = read_slice(reader);
    return text.length ? slice_copy(heap, text).bytes : NULL;
}

static void read_source(Reader *reader, IrModule *module)
{
    const char *path = slice_copy(module->heap, read_slice(reader)).bytes;
    const char *part = read_optional(reader, module->heap);
    const char *encoding = read_optional(reader, module->heap);
    Source *source;
    if (read_byte(reader))
        source = sources_add(module->heap, &module->sources, path, part, read_slice(reader));
    else
        source = sources_add_binary(module->heap, &module->sources, path, part, read_number(reader));
    source->encoding = encoding;
}

static IrOperand read_operand(Reader *reader)
{
    uint32_t head = read_number(reader);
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
    instruction.site = read_number(reader);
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

static void read_function(Reader *reader, IrModule *module)
{
    Heap *heap = module->heap;
    Slice name = read_slice(reader);
    IrFunction *function = ir_function(module, ir_add_function(module, name, read_number(reader)));
    uint32_t flags = read_below(reader, 8);
    function->catches = flags & 1;
    function->imported = flags & 2;
    function->routine = flags & 4;
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        IrRegisters *registers = &function->registers[bank];
        uint32_t *const fields[] = {&registers->parameters, &registers->results, &registers->addressable,
                                    &registers->count,      &registers->cleared, &registers->window};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            *fields[i] = read_number(reader);
    }
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        IrSite site = {.function = read_number(reader)};
        site.position = read_number(reader);
        site.parent = read_number(reader);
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

static void read_section(Reader *reader, IrModule *module)
{
    IrSection section = {.name = slice_copy(module->heap, read_slice(reader))};
    section.data = slice_copy(module->heap, read_slice(reader));
    VECTOR_PUSH(module->heap, &module->sections, section);
}

/* The next three are interned, so a repeated one would shift the numbers of those after it. */
static void read_variable(Reader *reader, IrModule *module)
{
    uint32_t index = module->variables.count;
    Slice name = read_slice(reader);
    IrVariableKind kind = read_below(reader, IR_VARIABLE_KIND_COUNT);
    reader_require(reader, ir_variable(module, name, kind, read_number(reader)).index == index);
}

static void read_text(Reader *reader, IrModule *module)
{
    uint32_t index = module->texts.count;
    Units text = read_units(reader, module->heap);
    reader_require(reader, ir_text_units(module, text).index == index);
    heap_free(module->heap, (void *)text.units, text.length * sizeof *text.units);
}

static void read_import(Reader *reader, IrModule *module)
{
    bool added;
    map_add(module->heap, &module->imports, read_slice(reader), &added);
    reader_require(reader, added);
}

IrModule *ir_read_image(Heap *parent, Slice image)
{
    static void (*const lists[])(Reader *, IrModule *) = {read_source, read_section, read_variable,
                                                          read_text,   read_import,  read_function};
    Reader reader = {.data = image};
    IrModule *module = ir_module_create(parent, "");
    module->dialect = slice_copy(module->heap, read_slice(&reader)).bytes;
    module->optimised = read_below(&reader, 2);
    module->call_depth_limit = read_number(&reader);
    module->uncounted_frames = read_byte(&reader);
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (uint32_t count = read_count(&reader); count && !reader.failed; count--)
            lists[list](&reader, module);
    if (reader_require(&reader, reader_remaining(&reader) == 0))
        return module;
    heap_destroy(module->heap);
    return NULL;
}

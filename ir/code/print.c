#include "ir/code/print.h"

#include "ir/base/text/text.h"

typedef struct Printer {
    Heap *heap;
    Buffer *output;
    const IrModule *module;
} Printer;

#define PRINT(printer, ...) buffer_format((printer)->heap, (printer)->output, __VA_ARGS__)

/* Script text, with no control character left raw. */
static void print_bytes(const Printer *printer, Slice bytes, const char *encoding)
{
    Buffer shown = {0};
    text_show(printer->heap, &shown, bytes, encoding);
    for (uint32_t i = 0; i < shown.count; i++) {
        unsigned char byte = (unsigned char)shown.items[i];
        if (byte == 0xC2 && (unsigned char)shown.items[i + 1] < 0xA0)
            PRINT(printer, "\\x%02X", (unsigned char)shown.items[++i]);
        else if ((byte < ' ' && byte != '\t') || byte == 0x7F)
            PRINT(printer, "\\x%02X", byte);
        else
            VECTOR_PUSH(printer->heap, printer->output, (char)byte);
    }
    VECTOR_FREE(printer->heap, &shown);
}

static void print_text(const Printer *printer, Units text)
{
    Buffer utf8 = {0};
    text_append_units(printer->heap, &utf8, text);
    PRINT(printer, "\"");
    print_bytes(printer, buffer_slice(&utf8), NULL);
    PRINT(printer, "\"");
    VECTOR_FREE(printer->heap, &utf8);
}

static void print_name(const Printer *printer, const char *sigil, Slice name)
{
    PRINT(printer, "%s", sigil);
    print_bytes(printer, name, NULL);
}

static void print_function_name(const Printer *printer, uint32_t index)
{
    PRINT(printer, "f%u", index);
    if (printer->module->functions.items[index]->name.length)
        print_name(printer, ":", printer->module->functions.items[index]->name);
}

static void print_operand(const Printer *printer, IrOperand operand)
{
    const IrModule *module = printer->module;
    char class_letter = operand.kind == IR_RAW || operand.kind == IR_RAW_RANGE ? 'r' : 'p';
    switch (operand.kind) {
    case IR_RAW:
    case IR_REFERENCE:
        PRINT(printer, "%c%d", class_letter, operand.value);
        break;
    case IR_RAW_RANGE:
    case IR_REFERENCE_RANGE:
        PRINT(printer, "%c%u[..%d]", class_letter, (unsigned)operand.index, operand.value);
        break;
    case IR_INTEGER:
        PRINT(printer, "%d", operand.value);
        break;
    case IR_FUNCTION:
        print_function_name(printer, operand.index);
        break;
    case IR_TEXT:
        print_text(printer, module->texts.items[operand.index]);
        break;
    case IR_NO_VALUE:
        PRINT(printer, "nothing");
        break;
    case IR_LABEL:
        PRINT(printer, "-> %d", operand.value);
        break;
    case IR_IMPORT:
        print_name(printer, "", module->imports.entries.items[operand.index].key);
        break;
    default:
        print_name(printer, "@", module->variables.items[operand.index].name);
        if (operand.kind == IR_STORE_RANGE)
            PRINT(printer, "[..]");
        else if (module->variables.items[operand.index].count > 1)
            PRINT(printer, "[%d]", operand.value);
    }
}

static void print_lower(const Printer *printer, const char *name)
{
    for (; *name; name++)
        VECTOR_PUSH(printer->heap, printer->output, ascii_lower(*name));
}

static void print_instruction(const Printer *printer, const IrInstruction *instruction)
{
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        print_operand(printer, instruction->operands[i]);
        PRINT(printer, i + 1 < instruction->result_count ? ", " : " = ");
    }
    print_lower(printer, ir_operations[instruction->operation].name);
    for (uint32_t i = instruction->result_count; i < instruction->operand_count; i++) {
        PRINT(printer, i > instruction->result_count ? ", " : " ");
        print_operand(printer, instruction->operands[i]);
    }
    PRINT(printer, "\n");
}

void ir_print_code(Heap *heap, Buffer *output, const IrModule *module, const IrFunction *function)
{
    VECTOR_EACH (const IrInstruction, instruction, &function->code)
        print_instruction(&(Printer){heap, output, module}, instruction);
}

static void print_location(const Printer *printer, Location location)
{
    enum {
        LONGEST_LINE = 160
    };
    print_name(printer, "  ; ", slice_of(location.source->path));
    if (location.source->part)
        print_name(printer, ": ", slice_of(location.source->part));
    PRINT(printer, ":%u: ", location.line);
    print_bytes(printer, slice_cut(slice_trim(location.line_text), LONGEST_LINE), location.source->encoding);
    PRINT(printer, "\n");
}

void ir_print_function(Heap *heap, Buffer *output, const IrModule *module, uint32_t index,
                       const IrFunction *function)
{
    const Printer *printer = &(Printer){heap, output, module};
    const IrRegisters *raw = &function->registers[IR_CLASS_RAW];
    const IrRegisters *references = &function->registers[IR_CLASS_REFERENCE];
    PRINT(printer, "\nfunction ");
    print_function_name(printer, index);
    PRINT(printer, "  parameters %u+%u, results %u+%u, registers %u+%u%s\n", raw->parameters,
          references->parameters, raw->results, references->results, raw->count, references->count,
          function->catches ? ", catches" : "");
    Location shown = {0};
    for (uint32_t i = 0; i < function->code.count; i++) {
        Location location = sources_locate(&printer->module->sources, function->code.items[i].position);
        if (location.source && (location.source != shown.source || location.line != shown.line))
            print_location(printer, shown = location);
        PRINT(printer, "%8u  ", i);
        print_instruction(printer, &function->code.items[i]);
    }
}

static bool is_one_word(Slice data)
{
    for (size_t i = 0; i < data.length; i++)
        if (data.bytes[i] < ' ' || data.bytes[i] > '~')
            return false;
    return data.length > 0 && data.length <= 64;
}

void ir_print_outline(Heap *heap, Buffer *output, const IrModule *module)
{
    static const char *const kinds[] = {"cells", "slots", "table", "instance cells"};
    const Printer *printer = &(Printer){heap, output, module};
    print_name(printer, "module ", slice_of(module->dialect));
    VECTOR_EACH (const IrSection, section, &module->sections) {
        print_name(printer, "\nsection ", section->name);
        if (is_one_word(section->data))
            print_name(printer, ": ", section->data);
        else
            PRINT(printer, ": %zu bytes", section->data.length);
    }
    VECTOR_EACH (const IrVariable, variable, &module->variables) {
        print_name(printer, "\nvariable @", variable->name);
        PRINT(printer, ": %s", kinds[variable->kind]);
        if (variable->kind != IR_VARIABLE_TABLE)
            PRINT(printer, ", %u", variable->count);
    }
    PRINT(printer, "\n");
}

void ir_print_reference(Heap *heap, Buffer *output)
{
    const Printer *printer = &(Printer){heap, output, NULL};
    PRINT(printer, "| Operation | Operands | Meaning |\n| --- | --- | --- |\n");
    for (const IrOperationInfo *info = ir_operations; info < ir_operations + IR_OPERATION_COUNT; info++) {
        PRINT(printer, "| `");
        print_lower(printer, info->name);
        PRINT(printer, "` | %s | %s |\n", info->operands, info->meaning);
    }
}

/* A part is its data, then its functions. Of one that it only calls it has just the signature, so that a
 * caller can be verified without making its callees. */
#include "ir/code/parts.h"

#include "ir/code/body.h"
#include "ir/code/image.h"

IrPart *ir_add_part(IrModule *module, uint32_t count)
{
    uint32_t first = module->functions.count;
    if (module->parts.count)
        first = VECTOR_LAST(&module->parts).first + VECTOR_LAST(&module->parts).count;
    if ((uint64_t)first + count > IR_MOST_IN_PARTS)
        heap_exhaust(module->heap);
    VECTOR_PUSH(module->heap, &module->parts, (IrPart){.first = first, .count = count});
    return &VECTOR_LAST(&module->parts);
}

/* For each name of `own`, its index in `outer`; or NULL if one is not there. */
static uint32_t *find_names(Heap *heap, const Map *own, const Map *outer)
{
    uint32_t *indexes = HEAP_ARRAY(heap, uint32_t, own->entries.count + 1);
    VECTOR_EACH (const MapEntry, name, &own->entries) {
        const MapEntry *found = map_find(outer, name->key);
        if (!found)
            return NULL;
        indexes[map_index(own, name)] = map_index(outer, found);
    }
    return indexes;
}

static bool renumber(Heap *heap, const IrModule *outline, const IrPart *part, IrModule *made, uint32_t next)
{
    VECTOR_EACH (IrFunction *, function, &made->functions)
        if (!(*function)->number)
            (*function)->number = part->first + ++next;
    const uint32_t *variables = find_names(heap, &made->variable_names, &outline->variable_names);
    const uint32_t *imports = find_names(heap, &made->imports, &outline->imports);
    if (!variables || !imports || next > part->count)
        return false;
    VECTOR_EACH (IrFunction *, function, &made->functions) {
        VECTOR_EACH (const IrInstruction, instruction, &(*function)->code) {
            IR_EACH_OPERAND (operand, instruction) {
                if (operand->kind == IR_FUNCTION)
                    operand->index = ir_function(made, *operand)->number - 1;
                else if (operand->kind == IR_IMPORT)
                    operand->index = imports[operand->index];
                else if (operand->kind == IR_TABLE || operand->kind == IR_CELL || operand->kind == IR_SLOT ||
                         operand->kind == IR_STORE_RANGE)
                    operand->index = variables[operand->index];
            }
        }
    }
    return true;
}

Slice ir_write_part(Heap *heap, const IrModule *outline, const IrPart *part, IrModule *made, uint32_t fixed,
                    Slice data)
{
    if (!renumber(heap, outline, part, made, fixed))
        return (Slice){0};
    Writer *writer = &(Writer){.heap = heap};
    Writer body = {.heap = heap};
    uint32_t *text_numbers = HEAP_ARRAY(heap, uint32_t, made->texts.count + 1);
    write_slice(writer, data);
    VECTOR_EACH (IrFunction *const, each, &made->functions) {
        const IrFunction *function = *each;
        write_unsigned(writer, function->number - 1);
        ir_write_signature(writer, function);
        if (function->imported)
            continue;
        write_slice(writer, function->name);
        write_byte(writer, 0);
        ir_write_sketch(writer, &body, made, function, text_numbers);
    }
    return buffer_slice(&writer->buffer);
}

void ir_reserve_parts(IrModule *outline)
{
    if (!outline->parts.count)
        return;
    IrSupplier *supplier = outline->supplier = HEAP_NEW(outline->heap, IrSupplier);
    supplier->outline = outline;
    supplier->vacancy = (IrFunction){.name = SLICE(""), .body = SLICE("")};
    uint32_t count = VECTOR_LAST(&outline->parts).first + VECTOR_LAST(&outline->parts).count;
    VECTOR_RESERVE(outline->heap, &outline->functions, count);
    while (outline->functions.count < count)
        outline->functions.items[outline->functions.count++] = &supplier->vacancy;
}

const IrPart *ir_part_of(const IrModule *outline, uint32_t function)
{
    const IrPart *parts = outline->parts.items;
    for (uint32_t low = 0, high = outline->parts.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (function < parts[middle].first)
            high = middle;
        else if (function - parts[middle].first >= parts[middle].count)
            low = middle + 1;
        else
            return &parts[middle];
    }
    return NULL;
}

Slice ir_part_bytes(const IrModule *outline, Heap *scratch, const IrPart *part)
{
    IrSupplier *supplier = outline->supplier;
    return outline->material.count
               ? supplier->supply(supplier, scratch, (uint32_t)(part - outline->parts.items))
               : part->stored;
}

/* The first signature that a function is given holds, and its body is verified against that. */
static void read_function(Reader *reader, IrModule *outline, const IrPart *part)
{
    uint32_t index = read_below(reader, outline->functions.count);
    IrFunction read = outline->supplier->vacancy;
    ir_read_signature(reader, &read);
    bool has_body = !read.imported;
    if (!reader_require(reader, !has_body || index - part->first < part->count))
        return;
    IrFunction **place = &outline->functions.items[index];
    read.imported = false;
    if (*place == &outline->supplier->vacancy)
        *place = heap_copy(outline->heap, &read, sizeof read);
    if (!has_body)
        return;
    Slice name = read_slice(reader);
    if (!reader_require(reader, read_byte(reader) == 0))
        return;
    (*place)->name = name;
    (*place)->catches = read.catches;
    ir_read_sketch(reader, *place);
    if (reader->failed)
        (*place)->body = SLICE("");
}

void ir_open_part(const IrModule *outline, Heap *scratch, const IrPart *part)
{
    if (!part || part->is_open)
        return;
    IrModule *own = outline->supplier->outline;
    Slice bytes = part->stored;
    if (own->material.count) {
        scratch = heap_create_child(scratch);
        bytes = slice_copy(own->heap, ir_part_bytes(own, scratch, part));
        heap_destroy(scratch);
    }
    Reader *reader = &(Reader){.data = bytes};
    IrPart *opened = &own->parts.items[part - own->parts.items];
    opened->data = read_slice(reader);
    while (reader_remaining(reader) && !reader->failed)
        read_function(reader, own, part);
    opened->is_open = true;
}

const IrModule *ir_whole_outline(Heap *parent, const IrModule *outline)
{
    if (!outline->parts.count)
        return outline;
    IrModule *whole = ir_open_again(parent, outline);
    VECTOR_EACH (const IrPart, part, &whole->parts)
        ir_open_part(whole, whole->heap, part);
    return whole;
}

#include "ir/code/module.h"

#include "ir/base/text/text.h"

IrModule *ir_module_create(Heap *parent, const char *dialect)
{
    Heap *heap = heap_create_child(parent);
    IrModule *module = HEAP_NEW(heap, IrModule);
    module->heap = heap;
    module->dialect = slice_copy(heap, slice_of(dialect)).bytes;
    return module;
}

static IrOperand indexed(IrModule *module, IrOperandKind kind, uint32_t index)
{
    if (index >= IR_MOST_INDEXES)
        heap_exhaust(module->heap);
    return (IrOperand){.kind = kind, .index = index};
}

IrOperand ir_add_function(IrModule *module, Slice name, Position position)
{
    IrFunction *function = HEAP_NEW(module->heap, IrFunction);
    function->name = slice_copy(module->heap, name);
    function->position = position;
    VECTOR_PUSH(module->heap, &module->functions, function);
    return indexed(module, IR_FUNCTION, module->functions.count - 1);
}

IrOperand ir_variable(IrModule *module, Slice name, IrVariableKind kind, uint32_t count)
{
    static const IrOperandKind operand_kinds[] = {IR_CELL, IR_SLOT, IR_TABLE, IR_CELL};
    bool added;
    const MapEntry *entry = map_add(module->heap, &module->variable_names, name, &added);
    if (added)
        VECTOR_PUSH(module->heap, &module->variables, (IrVariable){.name = entry->key, .kind = kind});
    uint32_t index = map_index(&module->variable_names, entry);
    IrVariable *variable = &module->variables.items[index];
    if (variable->kind == IR_VARIABLE_TABLE)
        variable->count = 1;
    else if (count > variable->count)
        variable->count = count;
    module->instanced |= variable->kind == IR_VARIABLE_INSTANCE_CELLS && variable->count;
    return indexed(module, operand_kinds[kind], index);
}

IrOperand ir_text_units(IrModule *module, Units units)
{
    bool added;
    Slice key = {(const char *)units.units, units.length * sizeof *units.units};
    const MapEntry *entry = map_add(module->heap, &module->text_index, key, &added);
    if (added)
        VECTOR_PUSH(module->heap, &module->texts, (Units){(const void *)entry->key.bytes, units.length});
    return indexed(module, IR_TEXT, map_index(&module->text_index, entry));
}

static size_t widen(Slice bytes, uint16_t *units)
{
    for (size_t i = 0; i < bytes.length; i++)
        units[i] = (unsigned char)bytes.bytes[i];
    return bytes.length;
}

static IrOperand converted_text(IrModule *module, Slice bytes, size_t (*convert)(Slice, uint16_t *))
{
    size_t size = heap_array_size(module->heap, bytes.length + 1, sizeof(uint16_t));
    uint16_t *units = heap_allocate(module->heap, size);
    IrOperand text = ir_text_units(module, (Units){units, convert(bytes, units)});
    heap_free(module->heap, units, size);
    return text;
}

IrOperand ir_text(IrModule *module, Slice utf8)
{
    return converted_text(module, utf8, text_to_units);
}

IrOperand ir_text_bytes(IrModule *module, Slice bytes)
{
    return converted_text(module, bytes, widen);
}

IrOperand ir_import(IrModule *module, const char *name)
{
    const MapEntry *entry = map_add(module->heap, &module->imports, slice_of(name), NULL);
    return indexed(module, IR_IMPORT, map_index(&module->imports, entry));
}

static IrSection *find_section(const IrModule *module, Slice name)
{
    VECTOR_EACH (IrSection, section, &module->sections)
        if (slice_equal(section->name, name))
            return section;
    return NULL;
}

void ir_set_section(IrModule *module, const char *name, Slice data)
{
    IrSection *section = find_section(module, slice_of(name));
    data = slice_copy(module->heap, data);
    if (section)
        section->data = data;
    else
        VECTOR_PUSH(module->heap, &module->sections,
                    (IrSection){slice_copy(module->heap, slice_of(name)), data});
}

Slice ir_section(const IrModule *module, const char *name)
{
    const IrSection *section = find_section(module, slice_of(name));
    return section ? section->data : (Slice){0};
}

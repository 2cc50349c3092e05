/* A module's image as version 1 stored it: one list of texts, every source's text, and no body apart. */
#include "ir/code/body.h"
#include "ir/code/image.h"
#include "ir/code/verify.h"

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
        source = sources_add_binary(module->heap, &module->sources, path, part, read_unsigned32(reader));
    source->encoding = encoding;
}

static void read_function(Reader *reader, IrModule *module)
{
    Slice name = read_slice(reader);
    IrFunction *function = ir_function(module, ir_add_function(module, name, read_unsigned32(reader)));
    uint32_t flags = read_below(reader, 8);
    function->catches = flags & 1;
    function->imported = flags & 2;
    function->routine = flags & 4;
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        IrRegisters *registers = &function->registers[bank];
        uint32_t *const fields[] = {&registers->parameters, &registers->results, &registers->addressable,
                                    &registers->count,      &registers->cleared, &registers->window};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            *fields[i] = read_unsigned32(reader);
    }
    ir_read_code(reader, module->heap, function);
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
    reader_require(reader, ir_variable(module, name, kind, read_unsigned32(reader)).index == index);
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

Slice ir_convert_image_version1(Heap *heap, Slice stored, const char **fault)
{
    static void (*const lists[])(Reader *, IrModule *) = {read_source, read_section, read_variable,
                                                          read_text,   read_import,  read_function};
    Reader reader = {.data = stored};
    IrModule *module = ir_module_create(heap, "");
    module->dialect = slice_copy(module->heap, read_slice(&reader)).bytes;
    bool optimised = read_below(&reader, 2);
    module->call_depth_limit = read_unsigned32(&reader);
    module->uncounted_frames = read_byte(&reader);
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (uint32_t count = read_count(&reader); count && !reader.failed; count--)
            lists[list](&reader, module);
    VECTOR_EACH (IrFunction *, function, &module->functions)
        (*function)->optimised = optimised;
    *fault = reader_require(&reader, reader_remaining(&reader) == 0) ? ir_verify(module)
                                                                     : "its contents are malformed";
    if (*fault)
        return (Slice){0};
    Slice image = ir_write_image(heap, module);
    heap_destroy(module->heap);
    return image;
}

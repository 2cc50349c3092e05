/* An image is the module's layout, its sections, its functions' bodies, its folder and its sources, in that
 * order. */
#include "ir/code/image.h"

#include "ir/base/path.h"
#include "ir/code/body.h"
#include "ir/code/verify.h"

enum {
    FUNCTION_CATCHES = 1,
    FUNCTION_IMPORTED = 2,
    FUNCTION_ROUTINE = 4,
    FUNCTION_FLAGS = 8
};

typedef enum SourceForm {
    SOURCE_COMMANDS = 0,
    SOURCE_TEXT = 1,
    SOURCE_LINES = 2,
    SOURCE_FORM_COUNT
} SourceForm;

/* With a NUL, so that an outline can borrow it. */
static void write_text(Writer *writer, Slice text)
{
    write_slice(writer, text);
    write_byte(writer, 0);
}

static Slice read_text(Reader *reader)
{
    Slice text = read_slice(reader);
    return reader_require(reader, read_byte(reader) == 0) ? text : SLICE("");
}

static void write_layout(Writer *writer, const IrModule *module)
{
    write_text(writer, slice_of(module->dialect));
    write_unsigned(writer, module->variables.count);
    VECTOR_EACH (const IrVariable, variable, &module->variables) {
        write_slice(writer, variable->name);
        write_unsigned(writer, variable->kind);
        write_unsigned(writer, variable->count);
    }
    write_unsigned(writer, module->imports.entries.count);
    VECTOR_EACH (const MapEntry, import, &module->imports.entries)
        write_slice(writer, import->key);
    write_unsigned(writer, module->functions.count);
    VECTOR_EACH (IrFunction *const, item, &module->functions) {
        const IrFunction *function = *item;
        write_text(writer, function->name);
        write_unsigned(writer, (function->catches ? FUNCTION_CATCHES : 0) |
                                   (function->imported ? FUNCTION_IMPORTED : 0) |
                                   (function->routine ? FUNCTION_ROUTINE : 0));
        for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
            write_unsigned(writer, function->registers[bank].parameters);
            write_unsigned(writer, function->registers[bank].results);
        }
    }
}

/* Variables and built-ins are interned, so a repeated one would shift the numbers of those after it. */
static void read_layout(Reader *reader, IrModule *module)
{
    module->dialect = read_text(reader).bytes;
    for (uint32_t i = 0, count = read_count(reader); i < count && !reader->failed; i++) {
        Slice name = read_slice(reader);
        IrVariableKind kind = read_below(reader, IR_VARIABLE_KIND_COUNT);
        reader_require(reader, ir_variable(module, name, kind, read_unsigned32(reader)).index == i);
    }
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        bool added;
        map_add(module->heap, &module->imports, read_slice(reader), &added);
        reader_require(reader, added);
    }
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        IrFunction *function = HEAP_NEW(module->heap, IrFunction);
        VECTOR_PUSH(module->heap, &module->functions, function);
        function->name = read_text(reader);
        uint32_t flags = read_below(reader, FUNCTION_FLAGS);
        function->catches = flags & FUNCTION_CATCHES;
        function->imported = flags & FUNCTION_IMPORTED;
        function->routine = flags & FUNCTION_ROUTINE;
        for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
            function->registers[bank].parameters = read_below(reader, IR_MOST_PARAMETERS + 1);
            function->registers[bank].results = read_below(reader, IR_MOST_PARAMETERS + 1);
        }
    }
    module->layout = (Slice){reader->data.bytes, reader->offset};
}

/* Then which variables the bodies append to, as a pass over one of them cannot see the others. */
static void write_bodies(Writer *writer, const IrModule *module)
{
    Heap *scratch = heap_create_child(writer->heap);
    uint32_t *text_numbers = HEAP_ARRAY(scratch, uint32_t, module->texts.count + 1);
    char *appended = HEAP_ARRAY(scratch, char, module->variables.count + 1);
    Writer body = {.heap = scratch};
    VECTOR_EACH (IrFunction *const, function, &module->functions) {
        body.buffer.count = 0;
        ir_write_body(&body, module, *function, text_numbers);
        write_unsigned(writer, (*function)->position);
        write_unsigned(writer, (*function)->code.count);
        write_byte(writer, ir_has_loop(scratch, *function));
        write_slice(writer, buffer_slice(&body.buffer));
        VECTOR_EACH (const IrInstruction, instruction, &(*function)->code)
            if ((instruction->operation == IR_APPEND || instruction->operation == IR_TABLE_APPEND) &&
                (instruction->operands[0].kind == IR_TABLE || instruction->operands[0].kind == IR_SLOT))
                appended[instruction->operands[0].index] = true;
    }
    buffer_append(writer->heap, &writer->buffer, (Slice){appended, module->variables.count});
    heap_destroy(scratch);
}

static void read_bodies(Reader *reader, IrModule *module)
{
    VECTOR_EACH (IrFunction *, function, &module->functions) {
        (*function)->position = read_unsigned32(reader);
        (*function)->length = read_unsigned32(reader);
        (*function)->loops = read_below(reader, 2);
        (*function)->body = read_slice(reader);
    }
    VECTOR_EACH (IrVariable, variable, &module->variables)
        variable->appended = read_below(reader, 2);
}

static void write_source(Writer *writer, const Source *source, Slice path, bool with_text)
{
    write_text(writer, path);
    write_text(writer, slice_of(source->part ? source->part : ""));
    write_text(writer, slice_of(source->encoding ? source->encoding : ""));
    if (source->text.bytes && with_text) {
        write_unsigned(writer, SOURCE_TEXT);
        write_text(writer, source->text);
        return;
    }
    const Indexes *starts = &source->line_starts;
    write_unsigned(writer, starts->count ? SOURCE_LINES : SOURCE_COMMANDS);
    write_unsigned(writer, source->length);
    if (starts->count)
        write_unsigned(writer, starts->count - 1);
    for (uint32_t i = 1; i < starts->count; i++)
        write_unsigned(writer, starts->items[i] - starts->items[i - 1]);
}

static void read_source(Reader *reader, IrModule *module)
{
    Slice path = read_text(reader);
    Slice part = read_text(reader);
    Slice encoding = read_text(reader);
    SourceForm form = read_below(reader, SOURCE_FORM_COUNT);
    Slice text = form == SOURCE_TEXT ? read_text(reader) : (Slice){0};
    Source *source =
        sources_add_binary(module->heap, &module->sources, path.bytes, part.length ? part.bytes : NULL,
                           form == SOURCE_TEXT ? (uint32_t)text.length : read_unsigned32(reader));
    source->encoding = encoding.length ? encoding.bytes : NULL;
    if (form == SOURCE_TEXT)
        source_borrow_text(module->heap, source, text);
    if (form != SOURCE_LINES)
        return;
    uint32_t start = 0;
    VECTOR_PUSH(module->heap, &source->line_starts, start);
    for (uint32_t count = read_count(reader); count; count--)
        VECTOR_PUSH(module->heap, &source->line_starts,
                    start += read_below(reader, (uint64_t)source->length - start + 1));
}

Slice ir_write_image(Heap *heap, const IrModule *module)
{
    Writer *writer = &(Writer){.heap = heap};
    write_layout(writer, module);
    write_unsigned(writer, module->call_depth_limit);
    write_byte(writer, module->uncounted_frames);
    write_unsigned(writer, module->sections.count);
    VECTOR_EACH (const IrSection, section, &module->sections) {
        write_text(writer, section->name);
        write_text(writer, section->data);
    }
    write_bodies(writer, module);
    write_slice(writer, module->folder);
    VECTOR_EACH (Source *const, source, &module->sources)
        write_source(writer, *source, slice_of((*source)->path), true);
    return buffer_slice(&writer->buffer);
}

IrModule *ir_open_image(Heap *parent, Slice image)
{
    Reader *reader = &(Reader){.data = image};
    IrModule *module = ir_module_create(parent, "");
    module->image = image;
    read_layout(reader, module);
    module->call_depth_limit = read_unsigned32(reader);
    module->uncounted_frames = read_byte(reader);
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        IrSection section = {.name = read_text(reader)};
        section.data = read_text(reader);
        VECTOR_PUSH(module->heap, &module->sections, section);
    }
    read_bodies(reader, module);
    module->before_sources = (Slice){image.bytes, reader->offset};
    module->folder = read_slice(reader);
    while (reader_remaining(reader) && !reader->failed)
        read_source(reader, module);
    if (!reader->failed && !ir_verify(module))
        return module;
    heap_destroy(module->heap);
    return NULL;
}

/* The deepest folder that holds every source whose path is absolute, with its last slash. */
static size_t shared_folder_length(const Sources *sources)
{
    Slice shared = {0};
    VECTOR_EACH (Source *const, source, sources) {
        Slice path = slice_of((*source)->path);
        if (!path_root(path).length)
            continue;
        if (!shared.bytes)
            shared = path;
        while (shared.length &&
               !(strchr("/\\", shared.bytes[shared.length - 1]) && slice_starts_with(path, shared)))
            shared.length--;
    }
    return shared.length;
}

static Slice write_again(Heap *heap, const IrModule *outline, Slice folder, bool with_text)
{
    Writer writer = {.heap = heap};
    buffer_append(heap, &writer.buffer, outline->before_sources);
    write_slice(&writer, folder);
    size_t shared = shared_folder_length(&outline->sources);
    VECTOR_EACH (Source *const, source, &outline->sources) {
        Slice path = slice_of((*source)->path);
        size_t root = path_root(path).length;
        if (root)
            path = shared > root ? slice_after(path, shared) : path_name(path);
        write_source(&writer, *source, path, with_text);
    }
    return buffer_slice(&writer.buffer);
}

Slice ir_stored_image(Heap *heap, const IrModule *outline, bool with_text)
{
    return write_again(heap, outline, path_root(outline->folder).length ? SLICE("") : outline->folder,
                       with_text);
}

Slice ir_moved_image(Heap *heap, const IrModule *outline, Slice folder)
{
    return write_again(heap, outline, folder, true);
}

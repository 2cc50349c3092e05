/* An image is the module's layout, its sections, its own functions' bodies, its parts or their material, its
 * folder and its sources, in that order. */
#include "ir/code/image.h"

#include "ir/base/text/path.h"
#include "ir/code/body.h"
#include "ir/code/parts.h"
#include "ir/code/verify.h"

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
        write_text(writer, (*item)->name);
        ir_write_signature(writer, *item);
    }
    write_unsigned(writer, module->parts.count);
    VECTOR_EACH (const IrPart, part, &module->parts)
        write_unsigned(writer, part->count);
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
        ir_read_signature(reader, function);
    }
    uint64_t total = module->functions.count;
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        uint32_t size = read_unsigned32(reader);
        if (reader_require(reader, (total += size) <= IR_MOST_IN_PARTS))
            ir_add_part(module, size);
    }
    module->layout = (Slice){reader->data.bytes, reader->offset};
}

/* Then which variables the bodies append to, as a pass over one of them cannot see the others. */
static void write_bodies(Writer *writer, const IrModule *module)
{
    Heap *scratch = heap_create_child(writer->heap);
    uint32_t *text_numbers = HEAP_ARRAY(scratch, uint32_t, module->texts.count + 1);
    char *appended = HEAP_ARRAY(scratch, char, module->variables.count + 1);
    for (uint32_t i = 0; i < module->variables.count; i++)
        appended[i] = (char)module->variables.items[i].appended;
    Writer body = {.heap = scratch};
    VECTOR_EACH (IrFunction *const, function, &module->functions) {
        ir_write_sketch(writer, &body, module, *function, text_numbers);
        VECTOR_EACH (const IrInstruction, instruction, &(*function)->code)
            if (ir_appends_to_variable(instruction))
                appended[instruction->operands[0].index] = true;
    }
    buffer_append(writer->heap, &writer->buffer, (Slice){appended, module->variables.count});
    VECTOR_EACH (const IrPart, part, &module->parts)
        write_byte(writer, part->is_long);
    heap_destroy(scratch);
}

static void read_bodies(Reader *reader, IrModule *module)
{
    VECTOR_EACH (IrFunction *, function, &module->functions)
        ir_read_sketch(reader, *function);
    VECTOR_EACH (IrVariable, variable, &module->variables)
        variable->appended = read_below(reader, 2);
    VECTOR_EACH (IrPart, part, &module->parts)
        part->is_long = read_below(reader, 2);
}

/* The lengths come first, so that the bytes can all be at even offsets. `size` more bytes may follow. */
static void write_material(Writer *writer, const Slices *material, size_t size)
{
    write_unsigned(writer, material->count);
    VECTOR_EACH (const Slice, piece, material) {
        write_unsigned(writer, piece->length);
        size += piece->length + 1;
    }
    VECTOR_RESERVE(writer->heap, &writer->buffer, writer->buffer.count + size);
    VECTOR_EACH (const Slice, piece, material) {
        if (writer->buffer.count % 2)
            write_byte(writer, 0);
        buffer_append(writer->heap, &writer->buffer, *piece);
    }
}

static void read_parts(Reader *reader, IrModule *module)
{
    for (uint32_t count = read_count(reader); count; count--)
        VECTOR_PUSH(module->heap, &module->material, (Slice){.length = read_unsigned32(reader)});
    VECTOR_EACH (Slice, piece, &module->material) {
        read_bytes(reader, reader->offset % 2);
        *piece = read_bytes(reader, piece->length);
    }
    for (uint32_t i = 0; !module->material.count && i < module->parts.count; i++)
        module->parts.items[i].stored = read_slice(reader);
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

/* So that a large image is not moved as it grows. */
static size_t room_for_sources(const IrModule *module)
{
    const size_t slack = 64;
    size_t size = module->folder.length + slack;
    VECTOR_EACH (Source *const, each, &module->sources) {
        const Source *source = *each;
        size += source->text.length + strlen(source->path) + (source->part ? strlen(source->part) : 0) +
                slack / 2;
    }
    return size;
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
    write_material(writer, &module->material, room_for_sources(module));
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
    module->before_parts = (Slice){image.bytes, reader->offset};
    read_parts(reader, module);
    module->folder = read_slice(reader);
    while (reader_remaining(reader) && !reader->failed)
        read_source(reader, module);
    if (!reader->failed && !ir_verify(module)) {
        ir_reserve_parts(module);
        return module;
    }
    heap_destroy(module->heap);
    return NULL;
}

IrModule *ir_open_again(Heap *parent, const IrModule *outline)
{
    IrModule *own = ir_open_image(parent, outline->image);
    if (own->supplier)
        own->supplier->supply = outline->supplier->supply;
    return own;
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
    buffer_append(heap, &writer.buffer, outline->before_parts);
    write_material(&writer, &(Slices){0}, 0);
    VECTOR_EACH (const IrPart, part, &outline->parts) {
        Heap *scratch = heap_create_child(heap);
        write_slice(&writer, ir_part_bytes(outline, scratch, part));
        heap_destroy(scratch);
    }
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
    IrModule *own = outline->material.count ? ir_open_again(heap, outline) : NULL;
    Slice image = write_again(heap, own ? own : outline,
                              path_root(outline->folder).length ? SLICE("") : outline->folder, with_text);
    heap_destroy(own ? own->heap : NULL);
    return image;
}

Slice ir_moved_image(Heap *heap, const IrModule *outline, Slice folder)
{
    return write_again(heap, outline, folder, true);
}

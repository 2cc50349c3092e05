/* The .mvb file: an envelope around a count and that many images. From version 2 an anchor follows each. */
#include "ir/base/text/path.h"
#include "ir/code/image.h"
#include "runtime/core/objects.h"

const Envelope module_file_envelope = {"modvm\0mb", 2, "module file", "build it again from its scripts"};

void modvm_module_free(ModvmModule *module)
{
    if (module)
        heap_destroy(module->heap);
}

typedef struct Saving {
    const ModvmModule *module;
    ModvmSink sink;
    void *user;
} Saving;

/* A module's absolute folder is stored as the way to it from the module file, and any other as nothing. A way
 * through the root would still spell the whole path, so the file's own folder then stands for it. */
static Slice anchor_of(Heap *heap, Slice folder, const char *output)
{
    size_t root = path_root(folder).length;
    if (!root)
        return SLICE("");
    Slice from = path_folder(slice_of(output ? output : ""));
    Slice top = folder = path_normal(heap, folder);
    while (path_folder(top).length > root)
        top = path_folder(top);
    Slice way = path_is_within(from, top) ? path_relative(heap, from, folder) : SLICE("");
    return way.length ? way : SLICE(".");
}

static ModvmStatus save_modules(Host *host, void *context)
{
    const Saving *saving = context;
    Slices images = saving->module->images;
    Writer writer = {.heap = host->heap};
    envelope_begin(&writer, &module_file_envelope);
    write_unsigned(&writer, images.count);
    VECTOR_EACH (const Slice, image, &images) {
        const IrModule *outline = ir_open_image(host->heap, *image);
        if (outline->material.count)
            outline->supplier->supply = dialect_named(slice_of(outline->dialect))->frontend->supply;
        write_slice(&writer, ir_stored_image(outline->heap, outline, settings_find(host->settings, "debug")));
        write_slice(&writer,
                    anchor_of(outline->heap, outline->folder, settings_find(host->settings, "output-file")));
        heap_destroy(outline->heap);
    }
    Slice file = envelope_end(&writer);
    return saving->sink(saving->user, file.bytes, file.length);
}

ModvmStatus modvm_module_save(const ModvmHost *host, const ModvmModule *module, ModvmSink sink, void *user)
{
    return host_run(host, HOST_COMPILES, save_modules, &(Saving){module, sink, user});
}

/* Today's form of the next stored image, whose outline is sound; or NULL bytes, and `fault` says why. */
static Slice read_image(Heap *heap, File file, Reader *reader, const char **fault)
{
    Slice image = read_slice(reader);
    bool is_version1 = envelope_version(file.bytes) == 1;
    if (is_version1 && !(image = ir_convert_image_version1(heap, image, fault)).bytes)
        return image;
    Slice anchor = is_version1 ? SLICE("") : read_slice(reader);
    const IrModule *outline = ir_open_image(heap, image);
    if (!outline || outline->material.count || reader->failed) {
        *fault = "its contents are malformed";
        return (Slice){0};
    }
    if (anchor.length)
        image = ir_moved_image(
            heap, outline,
            slice_of(path_join(heap, path_folder(slice_of(file.path ? file.path : "")), anchor)));
    heap_destroy(outline->heap);
    return image;
}

ModvmStatus module_read(Host *host, const ModvmScript *script, ModvmModule *module)
{
    File file;
    Host reading = *host;
    reading.heap = heap_create_child(module->heap);
    ModvmStatus status = host_read(&reading, script, &file);
    if (status != MODVM_OK)
        return status;
    Reader reader;
    const char *fault = envelope_open(host->heap, &module_file_envelope, file.bytes, &reader);
    if (fault)
        return host_refuse(&host->callbacks, MODVM_FAILED, "bad-module", file.path, "%s", fault);
    uint32_t count = read_count(&reader);
    bool keeps_file = false;
    for (uint32_t i = 0; i < count || i == 0; i++) {
        Slice image = read_image(module->heap, file, &reader, &fault);
        if (!image.bytes)
            return host_refuse(&host->callbacks, MODVM_FAILED, "bad-module", file.path,
                               "this module cannot be loaded: %s", fault);
        bool is_in_file = (uintptr_t)image.bytes - (uintptr_t)file.bytes.bytes < file.bytes.length;
        keeps_file |= is_in_file;
        VECTOR_PUSH(module->heap, &module->images,
                    is_in_file && script->bytes ? slice_copy(module->heap, image) : image);
    }
    if (count == 0 || reader_remaining(&reader))
        return host_refuse(&host->callbacks, MODVM_FAILED, "bad-module", file.path,
                           "this module file is malformed");
    if (!keeps_file)
        heap_destroy(reading.heap);
    return MODVM_OK;
}

typedef struct Loading {
    const ModvmScript *file;
    ModvmModule **module;
} Loading;

static ModvmStatus load_module(Host *host, void *context)
{
    const Loading *loading = context;
    ModvmModule module = {.heap = host->heap};
    ModvmStatus status = module_read(host, loading->file, &module);
    if (status == MODVM_OK) {
        *loading->module = heap_copy(host->heap, &module, sizeof module);
        host_keep_heap(host);
    }
    return status;
}

ModvmStatus modvm_module_load(const ModvmHost *host, const ModvmScript *file, ModvmModule **module)
{
    *module = NULL;
    return host_run(host, HOST_COMPILES, load_module, &(Loading){file, module});
}

/* What the readers of version 1 make of each stored file, field by field: fields/SET.txt has it for each
 * folder of version1/. Two fields that a reader swaps, or one that the walk drops or renames, show as a
 * difference. */
#include "ir/base/text/path.h"
#include "ir/code/image.h"
#include "runtime/core/objects.h"
#include "runtime/core/saving/snapshot.h"
#include "tests/formats/printer.h"
#include "tests/formats/samples.h"

static const Envelope snapshot_file = {"modvm\0ss", 2, "snapshot", ""};
static const Envelope saved_game_file = {"MODVMQSP", 2, "saved game", ""};

static Reader body_of(Heap *heap, const Envelope *envelope, Slice file, uint32_t version)
{
    Reader body;
    cr_assert_null(envelope_open(heap, envelope, file, &body));
    cr_assert_eq(envelope_version(file), version);
    return body;
}

static ModvmStatus collect(void *writer, const void *bytes, size_t size)
{
    buffer_append(((Writer *)writer)->heap, &((Writer *)writer)->buffer, (Slice){bytes, size});
    return MODVM_OK;
}

static Slice saved_again(Heap *heap, const ModvmProgram *program, const char *path, Slice file)
{
    ModvmVm *vm;
    Writer writer = {.heap = heap};
    cr_assert_eq(modvm_snapshot_load(NULL, program, &(ModvmScript){path, file.bytes, file.length}, &vm),
                 MODVM_OK, "%s does not load", path);
    cr_assert_eq(modvm_snapshot_save(vm, collect, &writer), MODVM_OK);
    modvm_vm_free(vm);
    return buffer_slice(&writer.buffer);
}

/* With the program that it carries. */
static void print_snapshot(Heap *heap, Buffer *text, const char *path)
{
    Slice file = read_whole_file(heap, path);
    Reader body = body_of(heap, &snapshot_file, file, 1);
    Provenance provenance = {0};
    cr_assert(read_provenance_version1(heap, &body, &provenance));
    ModvmModule *module = &(ModvmModule){.heap = heap, .images = provenance.images};
    ModvmProgram *program;
    cr_assert_eq(modvm_link(NULL, &module, 1, &program), MODVM_OK);
    Buffer printed[2] = {0};
    for (size_t i = 0; i < COUNT_OF(printed); i++) {
        file = saved_again(heap, program, path, file);
        print_archive(heap, &printed[i], body_of(heap, &snapshot_file, file, 2).data);
    }
    cr_expect(slice_equal(buffer_slice(&printed[0]), buffer_slice(&printed[1])), "%s changes in version 2",
              path);
    buffer_append(heap, text, buffer_slice(&printed[0]));
    modvm_program_free(program);
}

static void print_saved_game(const Scratch *scratch, Buffer *text, Slice path)
{
    Slice line = slice_format(scratch->heap, "cp -R '%.*s'/. '%s'", (int)path_folder(path).length, path.bytes,
                              scratch->folder);
    EXPECT_EXIT(scratch_shell(scratch, ".", line.bytes), 0);
    EXPECT_EXIT(sample_shell(scratch, "printf 'load %s\\nsave again.sav\\n' | modvm play game.mvb",
                             path_name(path).bytes),
                0);
    Slice file = bytes_of_hexadecimal(scratch->heap, scratch_read(scratch, "again.sav").bytes);
    print_archive(scratch->heap, text, body_of(scratch->heap, &saved_game_file, file, 2).data);
}

static void print_module(Heap *heap, Buffer *text, const char *path)
{
    ModvmModule *module;
    Slice file = read_whole_file(heap, path);
    cr_assert_eq(modvm_module_load(NULL, &(ModvmScript){path, file.bytes, file.length}, &module), MODVM_OK);
    VECTOR_EACH (const Slice, image, &module->images) {
        Slice section = ir_section(ir_open_image(heap, *image), WOLF_SECTION);
        WolfGame game = {0};
        if (section.bytes && wolf_game_read(heap, section, &game))
            print_wolf_game(heap, text, &game);
    }
    modvm_module_free(module);
}

static Slice print_set(const Scratch *scratch, Slice folder)
{
    Heap *heap = scratch->heap;
    Buffer text = {0};
    Slices paths = paths_matching(heap, path_join(heap, folder, SLICE("*")));
    VECTOR_EACH (const Slice, path, &paths) {
        Buffer fields = {0};
        if (slice_ends_with(*path, SLICE(".snapshot")))
            print_snapshot(heap, &fields, path->bytes);
        else if (slice_ends_with(*path, SLICE(".sav")) || slice_ends_with(*path, SLICE(".mvsave")))
            print_saved_game(scratch, &fields, *path);
        else if (slice_ends_with(*path, SLICE(".mvb")))
            print_module(heap, &fields, path->bytes);
        if (fields.count)
            buffer_format(heap, &text, "%s:%.*s\n", path_name(*path).bytes, (int)fields.count, fields.items);
    }
    return buffer_finish(heap, &text);
}

Test(formats, version_1_fills_the_fields_that_it_did)
{
    Scratch scratch = scratch_begin();
    Slices sets = paths_matching(scratch.heap, "tests/formats/version1/*");
    VECTOR_EACH (const Slice, set, &sets) {
        Slice text = print_set(&scratch, *set);
        if (text.length)
            scratch_write_bytes(
                &scratch, slice_format(scratch.heap, "fields/%s.txt", path_name(*set).bytes).bytes, text);
    }
    Slice line =
        slice_format(scratch.heap, "diff -ruN tests/formats/fields '%s'", scratch_path(&scratch, "fields"));
    Outcome outcome = scratch_shell(&scratch, ".", line.bytes);
    cr_assert_eq(outcome.exit, 0, "the fields differ; they are kept in %s\n%.3000s",
                 scratch_path(&scratch, "fields"), outcome.out);
    scratch_end(&scratch);
}

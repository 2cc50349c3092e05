/* Games and libraries that are read while a game runs: OPENQST and INCLIB. */
#include "runtime/qsp/model/model.h"

#include "ir/base/text/path.h"

static void read_sources(Compilation *compilation, Slice root, Slices sources, QspGame *game)
{
    VECTOR_EACH (const Slice, source, &sources) {
        File file;
        Slice path = path_normal(compilation->heap, slice_of(path_join(compilation->heap, root, *source)));
        if (compilation_read(compilation, path.bytes, NO_POSITION, &file))
            qsp_read_game(compilation, file, game);
    }
}

/* A project's module comes from its sources, built or not. Any other path starts from the first game's
 * folder, or else from the working one; a .qsp that is not there may be a .qsps that is not built yet. */
static bool read_module(Model *model, Compilation *compilation, Slice path, QspGame *game)
{
    Heap *heap = compilation->heap;
    const QspWorld *first = qsp_state(model)->program->worlds.items;
    Slice root = first->code->module->folder;
    Slice from_root = slice_of(path_join(heap, first->folder, path));
    const char *whole = path_join(heap, root, from_root);
    Slices sources = qsp_module_sources(heap, first->modules, from_root);
    if (sources.count) {
        read_sources(compilation, root, sources, game);
        return true;
    }
    const char *others[] = {path_join(heap, SLICE(""), path), slice_format(heap, "%ss", whole).bytes};
    size_t other_count = slice_ends_with_caseless(path, SLICE(".qsp")) ? 2 : 1;
    File file;
    FileStatus status = compilation_try_read(compilation, whole, &file);
    for (size_t i = 0; status == FILE_MISSING && i < other_count; i++)
        if (compilation_try_read(compilation, others[i], &file) == FILE_READ)
            status = FILE_READ;
    if (status == FILE_READ) {
        qsp_read_game(compilation, file, game);
        return true;
    }
    compilation_report_file(compilation, whole, NO_POSITION, status);
    const Diagnostic *fault = &VECTOR_LAST(&compilation->diagnostics.list);
    vm_fail(model->vm, fault->code, "%.*s", (int)fault->message.length, fault->message.bytes);
    return false;
}

static QspModule *compile_module(Model *model, Slice path, bool is_library)
{
    enum {
        WORK_OF_A_BYTE = 30
    };
    Compilation *compilation = model_begin_compilation(model);
    QspGame game = {0};
    if (read_module(model, compilation, path, &game) && !game.locations.count &&
        !compilation->diagnostics.counts[SEVERITY_ERROR])
        vm_fail(model->vm, "qsp-no-locations", "there is no location in '%.*s'", SLICE_FORMAT(path));
    VECTOR_EACH (Source *, source, &compilation->module->sources)
        vm_charge(model->vm, WORK_OF_A_BYTE * (uint64_t)(*source)->length);
    if (qsp_failed(model)) {
        model_drop_compilation(compilation);
        return NULL;
    }
    qsp_compile_game(compilation, &game, qsp_state(model)->legacy, is_library, (QspSurroundings){0});
    Slice section = slice_copy(model->heap, ir_section(compilation->module, QSP_GAME_SECTION));
    uint32_t code = model_load_compilation(model, compilation, true);
    if (!code)
        return NULL;
    QspModule *module = HEAP_NEW(model->heap, QspModule);
    *module = (QspModule){slice_copy(model->heap, path), is_library, code, section, {0}};
    qsp_read_world(model->heap, section, vm_code(model->vm, code), &module->world);
    VECTOR_PUSH(model->heap, &qsp_state(model)->modules, module);
    return module;
}

QspModule *qsp_load_module(Model *model, Slice path, bool is_library)
{
    const QspState *state = qsp_state(model);
    vm_charge(model->vm, state->modules.count);
    VECTOR_EACH (QspModule *, module, &state->modules)
        if ((*module)->is_library == is_library && slice_equal((*module)->path, path))
            return *module;
    return compile_module(model, path, is_library);
}

/* Gives NULL, with no failure, for a blank name. */
static QspModule *load_named(Model *model, Value name, bool is_library)
{
    if (qsp_is_blank_text(model, name))
        return NULL;
    const QspModule *opened = qsp_state(model)->opened;
    Heap *scratch = heap_create_child(model->heap);
    vm_charge(model->vm, 100 + 4 * (uint64_t)value_string(name)->length);
    const char *path = path_join(scratch, opened ? path_folder(opened->path) : SLICE(""),
                                 qsp_to_utf8(scratch, qsp_trim(value_units(name))));
    QspModule *module = qsp_load_module(model, path_normal(scratch, slice_of(path)), is_library);
    heap_destroy(scratch);
    return module;
}

BUILTIN(qsp_do_inclib)
{
    QspState *state = qsp_state(model);
    QspModule *library = load_named(model, arguments[0], true);
    VECTOR_EACH (QspModule *, included, &state->included)
        if (*included == library)
            return NO_VALUE;
    if (library && state->included.count == QSP_MOST_LIBRARIES)
        return vm_fail(model->vm, "qsp-engine-limit", "the engine allows at most %d libraries",
                       QSP_MOST_LIBRARIES);
    if (library)
        VECTOR_PUSH(model->heap, &state->included, library);
    return NO_VALUE;
}

BUILTIN(qsp_do_freelib)
{
    QspState *state = qsp_state(model);
    state->included.count = 0;
    if (!qsp_location_function(model, value_units(state->location)))
        value_replace(model->heap, &state->location, NO_VALUE);
    return NO_VALUE;
}

BUILTIN(qsp_do_openqst)
{
    QspState *state = qsp_state(model);
    QspModule *game = load_named(model, arguments[0], false);
    if (!game)
        return NO_VALUE;
    state->opened = game;
    state->included.count = 0;
    return qsp_go(model, game->world.locations.items[0].name, NULL, 0, true);
}

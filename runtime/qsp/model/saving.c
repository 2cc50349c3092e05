/* A saved game. It names its variables, locations and files, and keeps its actions as source, so it still
 * loads after the game has been changed. */
#include "runtime/qsp/model/model.h"

static const Envelope saved_game = {"MODVMQSP", 2, "saved game", "load another save"};
static const char hexadecimal[] = "0123456789abcdef";

bool qsp_restore_place(Model *model, Heap *scratch, const QspSavedPlace *place)
{
    QspState *state = qsp_state(model);
    if (place->legacy != state->legacy) {
        vm_fail(model->vm, "qsp-saved-game", "this game was saved under --engine %s",
                state->legacy ? QSP_ENGINE_MODERN : QSP_ENGINE_LEGACY);
        return false;
    }
    QspState before = *state;
    memset(&state->included, 0, sizeof state->included);
    state->opened =
        place->opened.length ? qsp_load_module(model, slice_copy(scratch, place->opened), false) : NULL;
    for (uint32_t i = 0; i < place->included.count && !qsp_failed(model); i++) {
        QspModule *library = qsp_load_module(model, slice_copy(scratch, place->included.items[i]), true);
        if (library)
            VECTOR_PUSH(model->heap, &state->included, library);
    }
    Units location = place->location;
    if (!qsp_failed(model) && location.length && !qsp_location_function(model, location))
        vm_fail(model->vm, "qsp-saved-game",
                "this was saved at the location '%s', which this game does not have",
                qsp_excerpt(scratch, location));
    if (qsp_failed(model)) {
        VECTOR_FREE(model->heap, &state->included);
        state->included = before.included;
        state->opened = before.opened;
        return false;
    }
    VECTOR_FREE(model->heap, &before.included);
    value_replace(model->heap, &state->location, string_from_units(model->heap, location));
    qsp_clear_globals(model);
    qsp_sweep_names(model);
    state->arrivals++;
    return true;
}

Table *qsp_restore_variable(Model *model, Slice name)
{
    int32_t handle = vm_named_table(model->vm, model->prepared->group, name, true);
    Table *table = vm_outermost_table(model->vm, handle);
    return handle && !table->count ? table : NULL;
}

static bool walk_place(Model *model, Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    const QspState *state = qsp_state(model);
    QspSavedPlace place = {.legacy = state->legacy,
                           .opened = state->opened ? state->opened->path : SLICE("")};
    VECTOR_EACH (QspModule *, library, &state->included)
        VECTOR_PUSH(archive->heap, &place.included, (*library)->path);
    Value location = value_retain(state->location);
    ARCHIVE_FIELD(archive, "legacy", place.legacy);
    place.opened = archive_bytes(archive, "opened", place.opened);
    archive_slices(archive, "included", &place.included);
    snapshot_value(snapshot, "location", &location);
    place.location = value_units(location);
    bool goes_on =
        !archive->reading || (archive_require(archive, place.included.count <= QSP_MOST_LIBRARIES) &&
                              qsp_restore_place(model, archive->heap, &place));
    value_release(model->heap, location);
    return goes_on;
}

static void walk_variables(Model *model, Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    VECTOR(int32_t) handles = {0};
    for (int32_t handle = 1; !archive->reading && (uint32_t)handle < model->vm->tables.count; handle++)
        if (qsp_variable_name(model, handle).bytes && vm_outermost_table(model->vm, handle)->count)
            VECTOR_PUSH(archive->heap, &handles, handle);
    ARCHIVE_RECORDS (archive, "variables", i, handles.count) {
        Slice name = archive_bytes(archive, "name",
                                   handles.count ? qsp_variable_name(model, handles.items[i]) : SLICE(""));
        Table *table = handles.count ? vm_outermost_table(model->vm, handles.items[i])
                                     : qsp_restore_variable(model, name);
        if (archive_require(archive, table != NULL))
            snapshot_table(snapshot, "contents", table);
    }
}

static bool walk_saved_game(Model *model, Snapshot *snapshot)
{
    if (walk_place(model, snapshot)) {
        snapshot_value(snapshot, "main-window", qsp_window_slot(model, true));
        snapshot_value(snapshot, "status-window", qsp_window_slot(model, false));
        qsp_archive_interface(model, snapshot, false);
        walk_variables(model, snapshot);
    }
    return snapshot_end(snapshot);
}

Value qsp_write_saved_game(Model *model)
{
    Writer writer = {.heap = heap_create_child(model->heap)};
    Snapshot snapshot;
    envelope_begin(&writer, &saved_game);
    snapshot_begin_writing(&snapshot, model->vm, &writer);
    walk_saved_game(model, &snapshot);
    Slice data = envelope_end(&writer);
    uint16_t *digits;
    Value text = string_allocate(model->heap, 2 * data.length, &digits);
    for (size_t i = 0; i < 2 * data.length; i++)
        digits[i] = (uint16_t)hexadecimal[(unsigned char)data.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    vm_charge(model->vm, model->vm->tables.count + 4 * (uint64_t)data.length);
    heap_destroy(writer.heap);
    return text;
}

static int digit_value(uint16_t digit)
{
    if (ascii_is_digit(digit))
        return digit - '0';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

/* The bytes up to the first pair that is not of digits. */
static Slice from_hexadecimal(Heap *heap, Units text)
{
    Buffer bytes = {0};
    for (size_t i = 0; i + 1 < text.length; i += 2) {
        int high = digit_value(text.units[i]);
        int low = digit_value(text.units[i + 1]);
        if (high < 0 || low < 0)
            break;
        VECTOR_PUSH(heap, &bytes, (char)(high << 4 | low));
    }
    return buffer_finish(heap, &bytes);
}

bool qsp_read_saved_game(Model *model, Value text)
{
    Heap *scratch = heap_create_child(model->heap);
    vm_charge(model->vm, model->vm->tables.count + 4 * (uint64_t)value_string(text)->length);
    Slice file = from_hexadecimal(scratch, qsp_trim(value_units(text)));
    Reader body;
    const char *problem = envelope_open(scratch, &saved_game, file, &body);
    bool sound = false;
    if (!problem && envelope_version(file) == 1) {
        sound = qsp_read_saved_game_version1(model, scratch, body);
    } else if (!problem) {
        Snapshot snapshot;
        snapshot_begin_reading(&snapshot, model->vm, scratch, body.data);
        sound = walk_saved_game(model, &snapshot);
    }
    if (!sound && !qsp_failed(model))
        vm_fail(model->vm, "qsp-saved-game", "%s", problem ? problem : "this saved game is damaged");
    heap_destroy(scratch);
    return !qsp_failed(model);
}

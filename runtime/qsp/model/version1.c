/* Version 1 of the model in a snapshot, and of a saved game. */
#include "runtime/qsp/model/model.h"

/* Reads `count` values in place of those that `values` holds. */
static void read_values(SnapshotReader *reader, Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        value_replace(reader->vm->heap, &values[i], snapshot_read_value(reader));
}

static void read_interface(Model *model, SnapshotReader *reader)
{
    QspState *state = qsp_state(model);
    Reader *bytes = &reader->bytes;
    read_values(reader, &state->input, 1);
    state->hidden_panels = read_unsigned32(bytes);
    state->timer_interval = (int32_t)read_unsigned32(bytes);
    state->clock = read_integer(bytes);
    Value parts[4] = {0};
    qsp_clear_actions(model);
    for (uint32_t count = read_below(bytes, QSP_MOST_ACTIONS + 1); count; count--) {
        read_values(reader, parts, 3);
        qsp_push_action(model, (QspAction){parts[0], parts[1], parts[2], read_integer(bytes)});
    }
    qsp_clear_objects(model);
    for (uint32_t count = read_below(bytes, QSP_MOST_OBJECTS + 1); count; count--) {
        read_values(reader, parts, 4);
        qsp_insert_object(model, state->objects.count,
                          (QspObject){parts[0], NO_VALUE, parts[1], parts[2], parts[3]});
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        value_release(model->heap, parts[i]);
    state->selected_action = (int32_t)read_below(bytes, INT32_MAX) - 1;
    state->selected_object = (int32_t)read_below(bytes, INT32_MAX) - 1;
    reader_require(bytes, qsp_finish_restoring_interface(state));
}

static void read_modules(Model *model, Heap *scratch, Reader *bytes)
{
    EACH_STORED (bytes) {
        QspModule module = {.path = read_slice(bytes)};
        module.is_library = read_byte(bytes);
        module.code = read_unsigned32(bytes);
        module.section = read_slice(bytes);
        reader_require(bytes, qsp_restore_module(model, module));
    }
    uint32_t opened = read_unsigned32(bytes);
    Indexes included = {0};
    EACH_STORED (bytes)
        VECTOR_PUSH(scratch, &included, read_unsigned32(bytes));
    reader_require(bytes, qsp_restore_choice_of_modules(model, opened, &included));
}

void qsp_load_version1(Model *model, SnapshotReader *reader)
{
    QspState *state = qsp_state(model);
    Reader *bytes = &reader->bytes;
    read_interface(model, reader);
    read_modules(model, reader->heap, bytes);
    for (size_t i = 0; i < COUNT_OF(state->fragments); i++) {
        snapshot_read_table(reader, &state->fragments[i].codes);
        state->fragments[i].units = read_below(bytes, UINT32_MAX);
    }
    reader_require(bytes, qsp_are_sound_fragments(model, reader->heap));
    Value *values[] = {&state->location, &state->destination_name, &state->destination_arguments,
                       &state->job_tuple};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        read_values(reader, values[i], 1);
    state->destination = read_integer(bytes);
    state->job_number = read_integer(bytes);
    state->clock_readings = (uint32_t)read_unsigned(bytes);
    state->chain_depth = (uint32_t)read_unsigned(bytes);
    state->arrivals = (uint32_t)read_unsigned(bytes);
    state->job = (QspJob)read_below(bytes, QSP_JOB_RAISE + 1);
    state->clears_window = read_below(bytes, 2);
    state->has_job = read_below(bytes, 2);
    state->then_run_action = read_below(bytes, 2);
    state->task = snapshot_read_task(reader, model->prepared->group);
}

bool qsp_read_saved_game_version1(Model *model, Heap *scratch, Reader bytes)
{
    SnapshotReader reader = {.bytes = bytes, .vm = model->vm, .heap = scratch};
    QspSavedPlace place = {.legacy = read_byte(&reader.bytes)};
    place.opened = read_slice(&reader.bytes);
    for (uint32_t count = read_below(&reader.bytes, QSP_MOST_LIBRARIES + 1); count; count--)
        VECTOR_PUSH(scratch, &place.included, read_slice(&reader.bytes));
    place.location = read_units(&reader.bytes, scratch);
    if (reader.bytes.failed || !qsp_restore_place(model, scratch, &place))
        return false;
    read_values(&reader, qsp_window_slot(model, true), 1);
    read_values(&reader, qsp_window_slot(model, false), 1);
    read_interface(model, &reader);
    for (Slice name; (name = read_slice(&reader.bytes)).length;) {
        Table *table = qsp_restore_variable(model, name);
        if (reader_require(&reader.bytes, table != NULL))
            snapshot_read_table(&reader, table);
    }
    snapshot_reader_finish(&reader);
    return !reader.bytes.failed;
}

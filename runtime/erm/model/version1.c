/* The model in a snapshot of version 1. */
#include "runtime/erm/model/model.h"

static void load_agenda(Reader *bytes, ErmAgenda *agenda)
{
    uint32_t switches = read_below(bytes, 8);
    *agenda = (ErmAgenda){.loads = switches & 1, .fires = switches & 2, .day_begun = switches & 4};
    agenda->event = read_integer(bytes);
    agenda->days = read_integer(bytes);
    agenda->player = read_unsigned32(bytes);
    agenda->step = read_unsigned32(bytes);
    agenda->argument_count = read_below(bytes, ERM_X_COUNT + 1);
    for (uint32_t i = 0; i < agenda->argument_count; i++)
        agenda->arguments[i] = read_integer(bytes);
}

static void load_scopes(Heap *heap, ErmState *state, SnapshotReader *reader)
{
    Reader *bytes = &reader->bytes;
    EACH_STORED (bytes) {
        ErmScope scope = {.flags = (uint32_t)read_unsigned(bytes)};
        scope.temporaries = read_below(bytes, UINT32_MAX);
        scope.owned = read_below(bytes, UINT32_MAX);
        VECTOR_PUSH(heap, &state->scopes, scope);
    }
    EACH_STORED (bytes) {
        ErmOwned owned = {.id = read_integer(bytes)};
        owned.extended = read_byte(bytes);
        VECTOR_PUSH(heap, &state->owned, owned);
    }
    EACH_STORED (bytes)
        VECTOR_PUSH(heap, &state->temporaries, snapshot_read_value(reader));
    EACH_STORED (bytes)
        VECTOR_PUSH(heap, &state->saved_texts, snapshot_read_value(reader));
    EACH_STORED (bytes)
        VECTOR_PUSH(heap, &state->saved_numbers, read_integer(bytes));
}

static void load_variables(Model *model, SnapshotReader *reader)
{
    Reader *bytes = &reader->bytes;
    EACH_STORED (bytes) {
        ErmNamed *named = erm_restore_named(model, read_slice(bytes));
        named->integer = read_integer(bytes);
        value_replace(model->heap, &named->text, snapshot_read_value(reader));
    }
    EACH_STORED (bytes) {
        bool added = false;
        MapEntry *entry = map_add(model->heap, &erm_state(model)->properties, read_slice(bytes), &added);
        if (reader_require(bytes, added))
            entry->number = (int64_t)snapshot_read_value(reader);
    }
}

static void load_arrays(Model *model, SnapshotReader *reader)
{
    ErmState *state = erm_state(model);
    Reader *bytes = &reader->bytes;
    state->next_array_id = read_integer(bytes);
    EACH_STORED (bytes) {
        ErmArray array = {.id = read_integer(bytes)};
        array.table = (int32_t)read_unsigned32(bytes);
        array.is_text = read_byte(bytes);
        array.storage = (int8_t)((int32_t)read_below(bytes, 3) - 1);
        array.window = read_byte(bytes);
        reader_require(bytes, erm_restore_array(model, array));
    }
    state->next_window = (uint32_t)read_unsigned(bytes);
    state->next_pointer = (uint32_t)read_unsigned(bytes);
    EACH_STORED (bytes)
        VECTOR_PUSH(model->heap, &state->windows, read_integer(bytes));
    EACH_STORED (bytes) {
        ErmPointer pointer = {.text = snapshot_read_value(reader)};
        pointer.array = read_integer(bytes);
        pointer.item = read_integer(bytes);
        VECTOR_PUSH(model->heap, &state->pointers, pointer);
    }
}

void erm_load_version1(Model *model, SnapshotReader *reader)
{
    ErmState *state = erm_state(model);
    load_agenda(&reader->bytes, &state->agenda);
    state->task = snapshot_read_task(reader, model->prepared->group);

    state->players = read_unsigned32(&reader->bytes);
    state->local_player = (int32_t)read_unsigned32(&reader->bytes);
    state->unseeded_random = read_word64(&reader->bytes);
    load_scopes(model->heap, state, reader);
    load_variables(model, reader);
    load_arrays(model, reader);
    reader_require(&reader->bytes, erm_is_sound(state));
}

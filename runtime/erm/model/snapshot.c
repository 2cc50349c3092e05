/* The model in a snapshot. Whatever is read is only ever used through checks, so it needs few here. */
#include "runtime/erm/model/model.h"

static void save_agenda(Writer *bytes, const ErmAgenda *agenda)
{
    write_unsigned(bytes, agenda->loads | agenda->fires << 1 | agenda->day_begun << 2);
    write_signed(bytes, agenda->event);
    write_signed(bytes, agenda->days);
    write_unsigned(bytes, agenda->player);
    write_unsigned(bytes, agenda->step);
    write_unsigned(bytes, agenda->argument_count);
    for (uint32_t i = 0; i < agenda->argument_count; i++)
        write_signed(bytes, agenda->arguments[i]);
}

static void load_agenda(Reader *bytes, ErmAgenda *agenda)
{
    uint32_t switches = read_below(bytes, 8);
    *agenda = (ErmAgenda){.loads = switches & 1, .fires = switches & 2, .day_begun = switches & 4};
    agenda->event = read_integer(bytes);
    agenda->days = read_integer(bytes);
    reader_require(bytes, agenda->days <= ERM_MOST_DAYS);
    agenda->player = read_below(bytes, ERM_PLAYER_COUNT + 1);
    agenda->step = read_below(bytes, INT32_MAX);
    agenda->argument_count = read_below(bytes, ERM_X_COUNT + 1);
    for (uint32_t i = 0; i < agenda->argument_count; i++)
        agenda->arguments[i] = read_integer(bytes);
}

static void save_values(SnapshotWriter *writer, const Value *values, uint32_t count)
{
    write_unsigned(&writer->bytes, count);
    for (uint32_t i = 0; i < count; i++)
        snapshot_write_value(writer, values[i]);
}

static void save_numbers(Writer *bytes, const int32_t *numbers, uint32_t count)
{
    write_unsigned(bytes, count);
    for (uint32_t i = 0; i < count; i++)
        write_signed(bytes, numbers[i]);
}

#define EACH_SAVED(bytes) for (uint32_t left = read_count(bytes); left && !(bytes)->failed; left--)

static void save_scopes(const ErmState *state, SnapshotWriter *writer)
{
    Writer *bytes = &writer->bytes;
    write_unsigned(bytes, state->scopes.count);
    VECTOR_EACH (const ErmScope, scope, &state->scopes) {
        write_unsigned(bytes, scope->flags);
        write_unsigned(bytes, scope->temporaries);
        write_unsigned(bytes, scope->owned);
    }
    write_unsigned(bytes, state->owned.count);
    VECTOR_EACH (const ErmOwned, owned, &state->owned) {
        write_signed(bytes, owned->id);
        write_byte(bytes, owned->extended);
    }
    save_values(writer, state->temporaries.items, state->temporaries.count);
    save_values(writer, state->saved_texts.items, state->saved_texts.count);
    save_numbers(bytes, state->saved_numbers.items, state->saved_numbers.count);
}

static void load_scopes(Heap *heap, ErmState *state, SnapshotReader *reader)
{
    Reader *bytes = &reader->bytes;
    EACH_SAVED(bytes)
    {
        ErmScope scope = {.flags = (uint32_t)read_unsigned(bytes)};
        scope.temporaries = read_below(bytes, UINT32_MAX);
        scope.owned = read_below(bytes, UINT32_MAX);
        VECTOR_PUSH(heap, &state->scopes, scope);
    }
    EACH_SAVED(bytes)
    {
        ErmOwned owned = {.id = read_integer(bytes)};
        owned.extended = read_byte(bytes);
        VECTOR_PUSH(heap, &state->owned, owned);
    }
    EACH_SAVED(bytes)
    VECTOR_PUSH(heap, &state->temporaries, snapshot_read_value(reader));
    EACH_SAVED(bytes)
    VECTOR_PUSH(heap, &state->saved_texts, snapshot_read_value(reader));
    EACH_SAVED(bytes)
    VECTOR_PUSH(heap, &state->saved_numbers, read_integer(bytes));
}

static void save_variables(const ErmState *state, SnapshotWriter *writer)
{
    Writer *bytes = &writer->bytes;
    write_unsigned(bytes, state->named.entries.count);
    VECTOR_EACH (const MapEntry, entry, &state->named.entries) {
        const ErmNamed *named = entry->pointer;
        write_slice(bytes, entry->key);
        write_signed(bytes, named->integer);
        snapshot_write_value(writer, named->text);
    }
    write_unsigned(bytes, state->properties.entries.count);
    VECTOR_EACH (const MapEntry, entry, &state->properties.entries) {
        write_slice(bytes, entry->key);
        snapshot_write_value(writer, (Value)entry->number);
    }
}

static void load_variables(Model *model, SnapshotReader *reader)
{
    Reader *bytes = &reader->bytes;
    EACH_SAVED(bytes)
    {
        ErmNamed *named = erm_restore_named(model, read_slice(bytes));
        named->integer = read_integer(bytes);
        value_replace(model->heap, &named->text, snapshot_read_value(reader));
    }
    EACH_SAVED(bytes)
    {
        bool added = false;
        MapEntry *entry = map_add(model->heap, &erm_state(model)->properties, read_slice(bytes), &added);
        if (reader_require(bytes, added))
            entry->number = (int64_t)snapshot_read_value(reader);
    }
}

static void save_arrays(const ErmState *state, SnapshotWriter *writer)
{
    Writer *bytes = &writer->bytes;
    write_signed(bytes, state->next_array_id);
    write_unsigned(bytes, state->arrays.count - state->free_arrays.count);
    VECTOR_EACH (const ErmArray, array, &state->arrays) {
        if (!array->table)
            continue;
        write_signed(bytes, array->id);
        write_unsigned(bytes, (uint32_t)array->table);
        write_byte(bytes, array->is_text);
        write_unsigned(bytes, (uint32_t)(array->storage + 1));
        write_byte(bytes, array->window);
    }
    write_unsigned(bytes, state->next_window);
    write_unsigned(bytes, state->next_pointer);
    save_numbers(bytes, state->windows.items, state->windows.count);
    write_unsigned(bytes, state->pointers.count);
    VECTOR_EACH (const ErmPointer, pointer, &state->pointers) {
        snapshot_write_value(writer, pointer->text);
        write_signed(bytes, pointer->array);
        write_signed(bytes, pointer->item);
    }
}

static void load_arrays(Model *model, SnapshotReader *reader)
{
    ErmState *state = erm_state(model);
    Reader *bytes = &reader->bytes;
    state->next_array_id = read_integer(bytes);
    reader_require(bytes, state->next_array_id < -1);
    EACH_SAVED(bytes)
    {
        ErmArray array = {.id = read_integer(bytes)};
        array.table = (int32_t)read_below(bytes, model->vm->tables.count);
        array.is_text = read_byte(bytes);
        array.storage = (int8_t)((int32_t)read_below(bytes, 3) - 1);
        array.window = read_byte(bytes);
        if (!reader_require(bytes, (uint32_t)array.table >= model->vm->program->table_count && array.table &&
                                       !erm_find_array(model, array.id)))
            return;
        VECTOR_PUSH(model->heap, &state->arrays, array);
        erm_index_array(model, state->arrays.count - 1);
    }
    state->next_window = (uint32_t)read_unsigned(bytes);
    state->next_pointer = (uint32_t)read_unsigned(bytes);
    EACH_SAVED(bytes)
    VECTOR_PUSH(model->heap, &state->windows, read_integer(bytes));
    EACH_SAVED(bytes)
    {
        ErmPointer pointer = {.text = snapshot_read_value(reader)};
        pointer.array = read_integer(bytes);
        pointer.item = read_integer(bytes);
        VECTOR_PUSH(model->heap, &state->pointers, pointer);
    }
    reader_require(bytes, state->windows.count <= ERM_WINDOWS && state->pointers.count <= ERM_POINTERS);
}

void erm_save(Model *model, SnapshotWriter *writer)
{
    const ErmState *state = erm_state(model);
    save_agenda(&writer->bytes, &state->agenda);
    snapshot_write_task(writer, state->task);

    write_unsigned(&writer->bytes, state->players);
    write_unsigned(&writer->bytes, (uint32_t)state->local_player);
    write_word64(&writer->bytes, state->unseeded_random);
    save_scopes(state, writer);
    save_variables(state, writer);
    save_arrays(state, writer);
}

void erm_load(Model *model, SnapshotReader *reader)
{
    ErmState *state = erm_state(model);
    load_agenda(&reader->bytes, &state->agenda);
    state->task = snapshot_read_task(reader, model->prepared->group);

    state->players = read_below(&reader->bytes, 1U << ERM_PLAYER_COUNT);
    state->local_player = (int32_t)read_below(&reader->bytes, ERM_PLAYER_COUNT);
    state->unseeded_random = read_word64(&reader->bytes);
    load_scopes(model->heap, state, reader);
    load_variables(model, reader);
    load_arrays(model, reader);
}

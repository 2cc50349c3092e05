/* The model in a snapshot. Whatever is read is only ever used through checks, so it needs few here. */
#include "runtime/erm/model/model.h"

bool erm_restore_array(Model *model, ErmArray array)
{
    ErmState *state = erm_state(model);
    uint32_t table = (uint32_t)array.table;
    if (!table || table < model->vm->program->table_count || table >= model->vm->tables.count ||
        array.storage < -1 || array.storage > 1 || erm_find_array(model, array.id))
        return false;
    VECTOR_PUSH(model->heap, &state->arrays, array);
    erm_index_array(model, state->arrays.count - 1);
    return true;
}

bool erm_is_sound(const ErmState *state)
{
    const ErmAgenda *agenda = &state->agenda;
    return agenda->days <= ERM_MOST_DAYS && agenda->player <= ERM_PLAYER_COUNT && agenda->step < INT32_MAX &&
           state->players < 1U << ERM_PLAYER_COUNT && (uint32_t)state->local_player < ERM_PLAYER_COUNT &&
           state->next_array_id < -1 && state->windows.count <= ERM_WINDOWS &&
           state->pointers.count <= ERM_POINTERS;
}

static void walk_agenda(Archive *archive, ErmAgenda *agenda)
{
    archive_record(archive, "agenda");
    ARCHIVE_FIELD(archive, "loads", agenda->loads);
    ARCHIVE_FIELD(archive, "fires", agenda->fires);
    ARCHIVE_FIELD(archive, "event", agenda->event);
    ARCHIVE_BELOW(archive, "argument-count", agenda->argument_count, ERM_X_COUNT + 1);
    archive_integers(archive, "arguments", agenda->arguments, agenda->argument_count);
    ARCHIVE_FIELD(archive, "days", agenda->days);
    ARCHIVE_FIELD(archive, "day-begun", agenda->day_begun);
    ARCHIVE_FIELD(archive, "player", agenda->player);
    ARCHIVE_FIELD(archive, "step", agenda->step);
    archive_end(archive);
}

static void walk_scopes(Snapshot *snapshot, Heap *heap, ErmState *state)
{
    Archive *archive = &snapshot->archive;
    ARCHIVE_EACH (archive, "scopes", heap, ErmScope, scope, &state->scopes) {
        ARCHIVE_FIELD(archive, "flags", scope->flags);
        ARCHIVE_FIELD(archive, "temporaries", scope->temporaries);
        ARCHIVE_FIELD(archive, "owned", scope->owned);
    }
    ARCHIVE_EACH (archive, "owned", heap, ErmOwned, owned, &state->owned) {
        ARCHIVE_FIELD(archive, "id", owned->id);
        ARCHIVE_FIELD(archive, "extended", owned->extended);
    }
    ARCHIVE_EACH (archive, "temporaries", heap, Value, text, &state->temporaries)
        snapshot_value(snapshot, "text", text);
    ARCHIVE_EACH (archive, "saved-texts", heap, Value, text, &state->saved_texts)
        snapshot_value(snapshot, "text", text);
    ARCHIVE_NUMBERS(archive, "saved-numbers", heap, &state->saved_numbers);
}

static ErmNamed *named_at(const ErmState *state, uint32_t index)
{
    return state->named.entries.items[index].pointer;
}

/* There may be millions, and few have a text. */
static void walk_named(Snapshot *snapshot, Model *model, ErmState *state)
{
    Archive *archive = &snapshot->archive;
    Indexes with_text = {0};
    archive_record(archive, "named");
    uint32_t count = archive_list(archive, "names", state->named.entries.count);
    for (uint32_t i = 0; i < count && archive_is_good(archive); i++) {
        Slice key =
            archive_bytes(archive, NULL, archive->reading ? SLICE("") : state->named.entries.items[i].key);
        if (archive->reading)
            erm_restore_named(model, key);
        else if (named_at(state, i)->text != NO_VALUE)
            VECTOR_PUSH(archive->heap, &with_text, i);
    }
    archive_end(archive);
    if (!archive_require(archive, state->named.entries.count == count))
        count = 0;
    ARCHIVE_COLUMN(archive, "integers", i, count, named_at(state, i)->integer);
    ARCHIVE_EACH (archive, "texts", archive->heap, uint32_t, index, &with_text) {
        ARCHIVE_BELOW(archive, "index", *index, count);
        if (archive_is_good(archive))
            snapshot_value(snapshot, "text", &named_at(state, *index)->text);
    }
    archive_end(archive);
}

static void walk_properties(Snapshot *snapshot, Model *model, ErmState *state)
{
    Archive *archive = &snapshot->archive;
    /* So the bytes that erm_property_key() gives are a format. */
    Map *properties = &state->properties;
    ARCHIVE_RECORDS (archive, "properties", i, properties->entries.count) {
        Slice key =
            archive_bytes(archive, "key", archive->reading ? SLICE("") : properties->entries.items[i].key);
        MapEntry *entry =
            archive->reading ? map_add(model->heap, properties, key, NULL) : &properties->entries.items[i];
        Value value = (Value)entry->number;
        snapshot_value(snapshot, "value", &value);
        entry->number = (int64_t)value;
    }
}

static void walk_arrays(Archive *archive, Model *model, ErmState *state)
{
    ARCHIVE_FIELD(archive, "next-array-id", state->next_array_id);
    uint32_t record = 0;
    ARCHIVE_RECORDS (archive, "arrays", i, state->arrays.count - state->free_arrays.count) {
        ErmArray array = {0};
        while (!archive->reading && !array.table)
            array = state->arrays.items[record++];
        ARCHIVE_FIELD(archive, "id", array.id);
        ARCHIVE_FIELD(archive, "table", array.table);
        ARCHIVE_FIELD(archive, "is-text", array.is_text);
        ARCHIVE_FIELD(archive, "storage", array.storage);
        ARCHIVE_FIELD(archive, "window", array.window);
        archive_require(archive, !archive->reading || erm_restore_array(model, array));
    }
}

void erm_archive(Model *model, Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    ErmState *state = erm_state(model);
    walk_agenda(archive, &state->agenda);
    snapshot_task(snapshot, "task", &state->task, model->prepared->group);
    ARCHIVE_FIELD(archive, "players", state->players);
    ARCHIVE_FIELD(archive, "local-player", state->local_player);
    ARCHIVE_FIELD(archive, "unseeded-random", state->unseeded_random);
    walk_scopes(snapshot, model->heap, state);
    walk_named(snapshot, model, state);
    walk_properties(snapshot, model, state);
    walk_arrays(archive, model, state);
    ARCHIVE_FIELD(archive, "next-window", state->next_window);
    ARCHIVE_NUMBERS(archive, "windows", model->heap, &state->windows);
    ARCHIVE_FIELD(archive, "next-pointer", state->next_pointer);
    ARCHIVE_EACH (archive, "pointers", model->heap, ErmPointer, pointer, &state->pointers) {
        snapshot_value(snapshot, "text", &pointer->text);
        ARCHIVE_FIELD(archive, "array", pointer->array);
        ARCHIVE_FIELD(archive, "item", pointer->item);
    }
    archive_require(archive, !archive->reading || erm_is_sound(state));
}

/* The model in a snapshot. */
#include "runtime/qsp/model/model.h"

/* A game may go on after a damaged save, so that leaves no bad index behind. */
bool qsp_finish_restoring_interface(QspState *state)
{
    bool sound = state->hidden_panels <= QSP_ALL_PANELS && state->timer_interval >= 0 &&
                 (uint32_t)state->selected_action + 1 <= state->actions.count &&
                 (uint32_t)state->selected_object + 1 <= state->objects.count;
    if (!sound) {
        state->timer_interval = 0;
        state->selected_action = state->selected_object = -1;
    }
    return sound;
}

static void walk_lists(Model *model, Snapshot *snapshot, bool with_functions)
{
    Archive *archive = &snapshot->archive;
    const QspState *state = qsp_state(model);
    /* When reading, these own what the last record held. */
    QspAction action = {0};
    QspObject object = {0};
    ARCHIVE_RECORDS (archive, "actions", i, state->actions.count) {
        action = archive->reading ? action : state->actions.items[i];
        snapshot_value(snapshot, "name", &action.name);
        snapshot_value(snapshot, "image", &action.image);
        snapshot_value(snapshot, "source", &action.source);
        if (with_functions)
            ARCHIVE_FIELD(archive, "function", action.function);
        if (archive->reading && archive_require(archive, i < QSP_MOST_ACTIONS))
            qsp_push_action(model, action);
    }
    ARCHIVE_RECORDS (archive, "objects", i, state->objects.count) {
        object = archive->reading ? object : state->objects.items[i];
        snapshot_value(snapshot, "name", &object.name);
        snapshot_value(snapshot, "image", &object.image);
        snapshot_value(snapshot, "new-title", &object.new_title);
        snapshot_value(snapshot, "new-image", &object.new_image);
        if (archive->reading && archive_require(archive, i < QSP_MOST_OBJECTS))
            qsp_insert_object(model, state->objects.count, object);
    }
    const Value held[] = {action.name,  action.image,     action.source,   object.name,
                          object.image, object.new_title, object.new_image};
    for (size_t i = 0; archive->reading && i < COUNT_OF(held); i++)
        value_release(model->heap, held[i]);
}

void qsp_archive_interface(Model *model, Snapshot *snapshot, bool with_functions)
{
    Archive *archive = &snapshot->archive;
    QspState *state = qsp_state(model);
    if (archive->reading) {
        qsp_clear_actions(model);
        qsp_clear_objects(model);
    }
    archive_record(archive, "interface");
    snapshot_value(snapshot, "input", &state->input);
    ARCHIVE_FIELD(archive, "hidden-panels", state->hidden_panels);
    ARCHIVE_FIELD(archive, "timer-interval", state->timer_interval);
    ARCHIVE_FIELD(archive, "clock", state->clock);
    walk_lists(model, snapshot, with_functions);
    ARCHIVE_FIELD(archive, "selected-action", state->selected_action);
    ARCHIVE_FIELD(archive, "selected-object", state->selected_object);
    archive_end(archive);
    archive_require(archive, !archive->reading || qsp_finish_restoring_interface(state));
}

bool qsp_restore_module(Model *model, QspModule stored)
{
    QspModule *module = HEAP_NEW(model->heap, QspModule);
    *module = stored;
    module->path = slice_copy(model->heap, stored.path);
    module->section = slice_copy(model->heap, stored.section);
    VECTOR_PUSH(model->heap, &qsp_state(model)->modules, module);
    const Code *code = vm_code(model->vm, module->code);
    return code && !qsp_read_world(model->heap, module->section, code, &module->world);
}

bool qsp_restore_choice_of_modules(Model *model, uint32_t opened, const Indexes *included)
{
    QspState *state = qsp_state(model);
    if (opened > state->modules.count || included->count > QSP_MOST_LIBRARIES)
        return false;
    state->opened = opened ? state->modules.items[opened - 1] : NULL;
    VECTOR_EACH (const uint32_t, index, included)
        if (*index < state->modules.count)
            VECTOR_PUSH(model->heap, &state->included, state->modules.items[*index]);
    return state->included.count == included->count;
}

/* 1 + its index, or 0 for none. */
static uint32_t module_number(const QspState *state, const QspModule *module)
{
    uint32_t number = state->modules.count;
    while (number && state->modules.items[number - 1] != module)
        number--;
    return number;
}

static void walk_modules(Archive *archive, Model *model)
{
    const QspState *state = qsp_state(model);
    ARCHIVE_RECORDS (archive, "modules", i, state->modules.count) {
        QspModule module = archive->reading ? (QspModule){0} : *state->modules.items[i];
        module.path = archive_bytes(archive, "path", module.path);
        ARCHIVE_FIELD(archive, "is-library", module.is_library);
        ARCHIVE_FIELD(archive, "code", module.code);
        module.section = archive_bytes(archive, "section", module.section);
        archive_require(archive, !archive->reading || qsp_restore_module(model, module));
    }
    uint32_t opened = module_number(state, state->opened);
    Indexes included = {0};
    VECTOR_EACH (QspModule *, each, &state->included)
        VECTOR_PUSH(archive->heap, &included, module_number(state, *each) - 1);
    ARCHIVE_FIELD(archive, "opened", opened);
    ARCHIVE_NUMBERS(archive, "included", archive->heap, &included);
    archive_require(archive, !archive->reading || qsp_restore_choice_of_modules(model, opened, &included));
}

/* A cache unloads its code, so each piece of code must have one owner. */
bool qsp_are_sound_fragments(const Model *model, Heap *scratch)
{
    QspState *state = qsp_state(model);
    Map owned = {0};
    bool sound = true;
    VECTOR_EACH (QspModule *, module, &state->modules)
        map_add(scratch, &owned, MAP_KEY((*module)->code), NULL);
    for (size_t cache = 0; cache < qsp_fragment_cache_count(state); cache++) {
        const Table *codes = &qsp_fragment_cache(state, cache)->codes;
        for (uint32_t i = 0; sound && i < codes->count; i++) {
            uint32_t code = (uint32_t)value_integer(codes->items[i]);
            map_add(scratch, &owned, MAP_KEY(code), &sound);
            sound &= vm_code(model->vm, code) != NULL;
        }
    }
    return sound;
}

static void walk_fragments(Snapshot *snapshot, const char *name, QspFragments *fragments)
{
    archive_record(&snapshot->archive, name);
    snapshot_table(snapshot, "codes", &fragments->codes);
    ARCHIVE_BELOW(&snapshot->archive, "units", fragments->units, UINT32_MAX);
    archive_end(&snapshot->archive);
}

void qsp_archive(Model *model, Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    QspState *state = qsp_state(model);
    qsp_archive_interface(model, snapshot, true);
    walk_modules(archive, model);
    walk_fragments(snapshot, "fragments", &state->fragments[0]);
    walk_fragments(snapshot, "named-fragments", &state->fragments[1]);
    ARCHIVE_EACH (archive, "conventions", model->heap, QspFragments, cache, &state->conventional) {
        ARCHIVE_FIELD(archive, "convention", cache->convention);
        walk_fragments(snapshot, "fragments", cache);
    }
    archive_require(archive, !archive->reading || qsp_are_sound_fragments(model, archive->heap));
    snapshot_value(snapshot, "location", &state->location);
    ARCHIVE_FIELD(archive, "clock-readings", state->clock_readings);
    ARCHIVE_FIELD(archive, "destination", state->destination);
    snapshot_value(snapshot, "destination-name", &state->destination_name);
    snapshot_value(snapshot, "destination-arguments", &state->destination_arguments);
    ARCHIVE_FIELD(archive, "clears-window", state->clears_window);
    ARCHIVE_FIELD(archive, "chain-depth", state->chain_depth);
    ARCHIVE_FIELD(archive, "arrivals", state->arrivals);
    snapshot_task(snapshot, "task", &state->task, model->prepared->group);
    ARCHIVE_FIELD(archive, "has-job", state->has_job);
    ARCHIVE_FIELD(archive, "then-run-action", state->then_run_action);
    ARCHIVE_BELOW(archive, "job", state->job, QSP_JOB_RAISE + 1);
    ARCHIVE_FIELD(archive, "job-number", state->job_number);
    snapshot_value(snapshot, "job-tuple", &state->job_tuple);
}

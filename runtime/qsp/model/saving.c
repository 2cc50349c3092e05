/* The model in a snapshot, and a saved game. A saved game names its variables, locations and files, and keeps
 * its actions as source, so it still loads after the game has been changed. */
#include "runtime/qsp/model/model.h"

static const Envelope saved_game = {"MODVMQSP", 1, "saved game", "load another save"};
static const char hexadecimal[] = "0123456789abcdef";

static void write_interface(const QspState *state, SnapshotWriter *writer, bool with_functions)
{
    Writer *bytes = &writer->bytes;
    snapshot_write_value(writer, state->input);
    write_unsigned(bytes, state->hidden_panels);
    write_unsigned(bytes, (uint32_t)state->timer_interval);
    write_signed(bytes, state->clock);
    write_unsigned(bytes, state->actions.count);
    VECTOR_EACH (const QspAction, action, &state->actions) {
        snapshot_write_value(writer, action->name);
        snapshot_write_value(writer, action->image);
        snapshot_write_value(writer, action->source);
        write_signed(bytes, with_functions ? action->function : 0);
    }
    write_unsigned(bytes, state->objects.count);
    VECTOR_EACH (const QspObject, object, &state->objects) {
        snapshot_write_value(writer, object->name);
        snapshot_write_value(writer, object->image);
        snapshot_write_value(writer, object->new_title);
        snapshot_write_value(writer, object->new_image);
    }
    write_unsigned(bytes, (uint32_t)(state->selected_action + 1));
    write_unsigned(bytes, (uint32_t)(state->selected_object + 1));
}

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
    state->hidden_panels = read_below(bytes, QSP_ALL_PANELS + 1);
    state->timer_interval = (int32_t)read_below(bytes, (uint64_t)INT32_MAX + 1);
    state->clock = read_integer(bytes);
    Value parts[4] = {0};
    qsp_clear_actions(model);
    for (uint32_t count = read_below(bytes, QSP_MOST_ACTIONS + 1); count; count--) {
        read_values(reader, parts, 3);
        qsp_push_action(model, (QspAction){parts[0], NO_VALUE, parts[1], parts[2], read_integer(bytes)});
    }
    qsp_clear_objects(model);
    for (uint32_t count = read_below(bytes, QSP_MOST_OBJECTS + 1); count; count--) {
        read_values(reader, parts, 4);
        qsp_insert_object(model, state->objects.count,
                          (QspObject){parts[0], NO_VALUE, parts[1], parts[2], parts[3]});
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        value_release(model->heap, parts[i]);
    state->selected_action = (int32_t)read_below(bytes, state->actions.count + 1) - 1;
    state->selected_object = (int32_t)read_below(bytes, state->objects.count + 1) - 1;
}

/* 1 + its index, or 0 for none. */
static uint32_t module_number(const QspState *state, const QspModule *module)
{
    uint32_t number = state->modules.count;
    while (number && state->modules.items[number - 1] != module)
        number--;
    return number;
}

static void write_modules(const QspState *state, Writer *bytes)
{
    write_unsigned(bytes, state->modules.count);
    VECTOR_EACH (QspModule *, each, &state->modules) {
        write_slice(bytes, (*each)->path);
        write_byte(bytes, (*each)->is_library);
        write_unsigned(bytes, (*each)->code);
        write_slice(bytes, (*each)->section);
    }
    write_unsigned(bytes, module_number(state, state->opened));
    write_unsigned(bytes, state->included.count);
    VECTOR_EACH (QspModule *, each, &state->included)
        write_unsigned(bytes, module_number(state, *each) - 1);
}

static void read_modules(Model *model, Reader *bytes)
{
    QspState *state = qsp_state(model);
    for (uint32_t count = read_count(bytes); count; count--) {
        QspModule *module = HEAP_NEW(model->heap, QspModule);
        module->path = slice_copy(model->heap, read_slice(bytes));
        module->is_library = read_byte(bytes);
        module->code = read_below(bytes, UINT32_MAX);
        module->section = slice_copy(model->heap, read_slice(bytes));
        const Code *code = vm_code(model->vm, module->code);
        if (!reader_require(bytes,
                            code && !qsp_read_world(model->heap, module->section, code, &module->world)))
            return;
        VECTOR_PUSH(model->heap, &state->modules, module);
    }
    uint32_t opened = read_below(bytes, state->modules.count + 1);
    state->opened = opened ? state->modules.items[opened - 1] : NULL;
    for (uint32_t count = read_below(bytes, QSP_MOST_LIBRARIES + 1); count; count--) {
        uint32_t index = read_below(bytes, state->modules.count);
        if (!bytes->failed)
            VECTOR_PUSH(model->heap, &state->included, state->modules.items[index]);
    }
}

void qsp_save_model(Model *model, SnapshotWriter *writer)
{
    const QspState *state = qsp_state(model);
    Writer *bytes = &writer->bytes;
    write_interface(state, writer, true);
    write_modules(state, bytes);
    for (size_t i = 0; i < COUNT_OF(state->fragments); i++) {
        snapshot_write_table(writer, &state->fragments[i].codes);
        write_unsigned(bytes, state->fragments[i].units);
    }
    Value values[] = {state->location, state->destination_name, state->destination_arguments,
                      state->job_tuple};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        snapshot_write_value(writer, values[i]);
    write_signed(bytes, state->destination);
    write_signed(bytes, state->job_number);
    uint32_t numbers[] = {state->clock_readings, state->chain_depth, state->arrivals,       state->job,
                          state->clears_window,  state->has_job,     state->then_run_action};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        write_unsigned(bytes, numbers[i]);
    snapshot_write_task(writer, state->task);
}

/* A cache unloads its code, so each piece of code must have one owner. */
static void check_fragments(const QspState *state, SnapshotReader *reader)
{
    Map owned = {0};
    VECTOR_EACH (QspModule *, module, &state->modules)
        map_add(reader->heap, &owned, MAP_KEY((*module)->code), NULL);
    for (size_t cache = 0; cache < COUNT_OF(state->fragments); cache++) {
        const Table *codes = &state->fragments[cache].codes;
        for (uint32_t i = 0; i < codes->count; i++) {
            uint32_t code = (uint32_t)value_integer(codes->items[i]);
            bool added;
            map_add(reader->heap, &owned, MAP_KEY(code), &added);
            reader_require(&reader->bytes, added && vm_code(reader->vm, code));
        }
    }
}

void qsp_load_model(Model *model, SnapshotReader *reader)
{
    QspState *state = qsp_state(model);
    Reader *bytes = &reader->bytes;
    read_interface(model, reader);
    read_modules(model, bytes);
    for (size_t i = 0; i < COUNT_OF(state->fragments); i++) {
        snapshot_read_table(reader, &state->fragments[i].codes);
        state->fragments[i].units = read_below(bytes, UINT32_MAX);
    }
    check_fragments(state, reader);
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

static void write_variables(Model *model, SnapshotWriter *writer)
{
    Vm *vm = model->vm;
    for (int32_t handle = 1; (uint32_t)handle < vm->tables.count; handle++) {
        Slice name = qsp_variable_name(model, handle);
        const Table *table = name.bytes ? vm_outermost_table(vm, handle) : NULL;
        if (table && table->count) {
            write_slice(&writer->bytes, name);
            snapshot_write_table(writer, table);
        }
    }
    write_slice(&writer->bytes, SLICE(""));
}

static void read_variables(Model *model, SnapshotReader *reader)
{
    Vm *vm = model->vm;
    uint32_t group = model->prepared->group;
    qsp_clear_globals(model);
    qsp_sweep_names(model);
    for (Slice name; (name = read_slice(&reader->bytes)).length;) {
        int32_t handle = vm_named_table(vm, group, name, true);
        Table *table = vm_outermost_table(vm, handle);
        if (reader_require(&reader->bytes, handle && !table->count))
            snapshot_read_table(reader, table);
    }
}

Value qsp_write_saved_game(Model *model)
{
    const QspState *state = qsp_state(model);
    SnapshotWriter writer = {.bytes.heap = heap_create_child(model->heap)};
    envelope_begin(&writer.bytes, &saved_game);
    write_byte(&writer.bytes, state->legacy);
    write_slice(&writer.bytes, state->opened ? state->opened->path : SLICE(""));
    write_unsigned(&writer.bytes, state->included.count);
    VECTOR_EACH (QspModule *, library, &state->included)
        write_slice(&writer.bytes, (*library)->path);
    write_units(&writer.bytes, value_units(state->location));
    snapshot_write_value(&writer, *qsp_window_slot(model, true));
    snapshot_write_value(&writer, *qsp_window_slot(model, false));
    write_interface(state, &writer, false);
    write_variables(model, &writer);
    Slice data = envelope_end(&writer.bytes);
    uint16_t *digits;
    Value text = string_allocate(model->heap, 2 * data.length, &digits);
    for (size_t i = 0; i < 2 * data.length; i++)
        digits[i] = (uint16_t)hexadecimal[(unsigned char)data.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    vm_charge(model->vm, model->vm->tables.count + 4 * (uint64_t)data.length);
    heap_destroy(writer.bytes.heap);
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

/* Loads the files that the save needs and goes to its location, or fails and changes nothing. */
static bool restore_worlds(Model *model, SnapshotReader *reader)
{
    QspState *state = qsp_state(model);
    QspState before = *state;
    memset(&state->included, 0, sizeof state->included);
    Slice path = slice_copy(reader->heap, read_slice(&reader->bytes));
    state->opened = path.length ? qsp_load_module(model, path, false) : NULL;
    for (uint32_t count = read_below(&reader->bytes, QSP_MOST_LIBRARIES + 1); count && !qsp_failed(model);
         count--) {
        QspModule *library =
            qsp_load_module(model, slice_copy(reader->heap, read_slice(&reader->bytes)), true);
        if (library)
            VECTOR_PUSH(model->heap, &state->included, library);
    }
    Units location = read_units(&reader->bytes, reader->heap);
    if (!qsp_failed(model) && location.length && !qsp_location_function(model, location))
        vm_fail(model->vm, "qsp-saved-game",
                "this was saved at the location '%s', which this game does not have",
                qsp_excerpt(reader->heap, location));
    if (qsp_failed(model)) {
        VECTOR_FREE(model->heap, &state->included);
        state->included = before.included;
        state->opened = before.opened;
        return false;
    }
    VECTOR_FREE(model->heap, &before.included);
    value_replace(model->heap, &state->location, string_from_units(model->heap, location));
    return true;
}

bool qsp_read_saved_game(Model *model, Value text)
{
    QspState *state = qsp_state(model);
    SnapshotReader reader = {.vm = model->vm, .heap = heap_create_child(model->heap)};
    vm_charge(model->vm, model->vm->tables.count + 4 * (uint64_t)value_string(text)->length);
    const char *problem = envelope_open(
        reader.heap, &saved_game, from_hexadecimal(reader.heap, qsp_trim(value_units(text))), &reader.bytes);
    if (problem) {
        vm_fail(model->vm, "qsp-saved-game", "%s", problem);
    } else if (read_byte(&reader.bytes) != state->legacy) {
        vm_fail(model->vm, "qsp-saved-game", "this game was saved under --engine %s",
                state->legacy ? QSP_ENGINE_MODERN : QSP_ENGINE_LEGACY);
    } else if (restore_worlds(model, &reader)) {
        read_values(&reader, qsp_window_slot(model, true), 1);
        read_values(&reader, qsp_window_slot(model, false), 1);
        read_interface(model, &reader);
        read_variables(model, &reader);
        state->arrivals++;
        if (reader.bytes.failed)
            vm_fail(model->vm, "qsp-saved-game", "this saved game is damaged");
    }
    snapshot_reader_finish(&reader);
    heap_destroy(reader.heap);
    return !qsp_failed(model);
}

/* Variables by name, their keys, and single items. */
#include "runtime/qsp/model/model.h"

#include "ir/base/text/text.h"
#include "ir/code/arithmetic.h"

enum {
    LONGEST_REMEMBERED_NAME = 64,
    KNOWN_VARIABLES = 512,
    SPARE_NAMES = 1024,
    WORK_OF_A_REMOVAL = 30
};

struct QspKnownVariable {
    Value name;
    QspVariable variable;
};

void qsp_hold_variable(Model *model, QspVariable variable)
{
    map_add(model->heap, &qsp_state(model)->held, MAP_KEY(variable.values), NULL)->number = variable.values;
    map_add(model->heap, &qsp_state(model)->held, MAP_KEY(variable.texts), NULL)->number = variable.texts;
}

/* A task that raises an event has the handle of its list, which a handler may empty. */
static void add_event_lists(Model *model, Heap *heap, Indexes *held)
{
    const char *ending = qsp_state(model)->legacy ? QSP_TEXT_TABLE_ENDING : "";
    for (const char *const *event = qsp_events; *event; event++) {
        Slice name = slice_format(heap, "%s%s", *event, ending);
        VECTOR_PUSH(heap, held, (uint32_t)vm_named_table(model->vm, model->prepared->group, name, false));
    }
}

void qsp_sweep_names(Model *model)
{
    QspState *state = qsp_state(model);
    Vm *vm = model->vm;
    const Map *names = &vm->table_names[model->prepared->group];
    if (names->entries.count < SPARE_NAMES + state->next_sweep)
        return;
    Heap *scratch = heap_create_child(model->heap);
    Indexes held = {0};
    VECTOR_EACH (const MapEntry, entry, &state->held.entries)
        VECTOR_PUSH(scratch, &held, (uint32_t)entry->number);
    add_event_lists(model, scratch, &held);
    vm_forget_unused_tables(vm, model->prepared->group, &held);
    heap_destroy(scratch);
    for (size_t i = 0; state->known_variables && i < KNOWN_VARIABLES; i++)
        value_replace(model->heap, &state->known_variables[i].name, NO_VALUE);
    /* The names made before the next sweep pay for it. */
    state->next_sweep = 2 * names->entries.count + (vm->tables.count + vm->codes.count) / 4;
}

static void look_up(Model *model, Units name, bool create, QspVariable *variable)
{
    Vm *vm = model->vm;
    Buffer spelling = {0};
    text_append_units(model->heap, &spelling, value_units(qsp_scratch_folded(model, name)));
    Slice bare = {NULL, spelling.count};
    buffer_append(model->heap, &spelling, SLICE(QSP_TEXT_TABLE_ENDING));
    bare.bytes = spelling.items;
    uint32_t group = model->prepared->group;
    variable->texts = variable->values = vm_named_table(vm, group, bare, create);
    if (qsp_state(model)->legacy && variable->values)
        variable->texts = vm_named_table(vm, group, buffer_slice(&spelling), true);
    VECTOR_FREE(model->heap, &spelling);
}

static void charge_for_name(Model *model, size_t length)
{
    vm_charge(model->vm, 12 + length);
}

bool qsp_find_variable(Model *model, Units name, bool create, QspVariable *variable)
{
    const QspState *state = qsp_state(model);
    charge_for_name(model, name.length);
    Units bare = qsp_trim_for(name, state->legacy);
    variable->type = qsp_take_prefix(&bare, state->legacy);
    if (!qsp_is_variable_name(bare)) {
        Heap *scratch = heap_create_child(model->heap);
        vm_fail(model->vm, "qsp-variable-name", "'%s' cannot be the name of a variable",
                qsp_excerpt(scratch, name));
        heap_destroy(scratch);
        return false;
    }
    look_up(model, bare, false, variable);
    if (!variable->values && create) {
        qsp_sweep_names(model);
        look_up(model, bare, true, variable);
    }
    return true;
}

bool qsp_variable_named(Model *model, Value name, bool create, QspVariable *variable)
{
    QspState *state = qsp_state(model);
    Units spelling = value_units(name);
    if (!spelling.length || spelling.length > LONGEST_REMEMBERED_NAME)
        return qsp_find_variable(model, spelling, create, variable);
    if (!state->known_variables)
        state->known_variables = HEAP_ARRAY(model->heap, QspKnownVariable, KNOWN_VARIABLES);
    QspKnownVariable *known = &state->known_variables[key_hash(name) % KNOWN_VARIABLES];
    if (keys_equal(known->name, name)) {
        charge_for_name(model, spelling.length);
        *variable = known->variable;
        return true;
    }
    bool is_name = qsp_find_variable(model, spelling, create, variable);
    if (is_name && variable->values) {
        value_replace(model->heap, &known->name, value_retain(name));
        known->variable = *variable;
    }
    return is_name;
}

Table *qsp_typed_table(const Model *model, QspVariable variable)
{
    return vm_table(model->vm, variable.type == QSP_TEXT ? variable.texts : variable.values);
}

Value qsp_key_of(Model *model, Value index)
{
    if (!value_tuple(index))
        return qsp_scratch_folded(model, value_units(index));
    Value text = qsp_to_text(model, index);
    Value key = qsp_scratch_folded(model, value_units(text));
    value_release(model->heap, text);
    ((String *)value_object(key))->room[0] = QSP_TUPLE_KEY_MARK;
    return key;
}

static int32_t item_of(Model *model, int32_t handle, Value index, bool adds)
{
    if (value_kind(index) == VALUE_INTEGER)
        return value_integer(index);
    Table *table = vm_table(model->vm, handle);
    Value key = qsp_key_of(model, index);
    int32_t item = table_find_key(table, key);
    if (item >= 0 || !adds)
        return item;
    key = string_from_units(model->heap, value_units(key));
    item = (int32_t)table_add_key(model->heap, table, key);
    value_release(model->heap, key);
    return item;
}

BUILTIN(qsp_do_item_length)
{
    Value item = table_get(vm_table(model->vm, value_integer(arguments[0])), value_integer(arguments[1]));
    return integer_value((int32_t)value_string(item)->length);
}

/* (table, start, length): its first item becomes what MID gives of it. */
BUILTIN(qsp_do_shorten)
{
    Value *text = table_place(model->heap, vm_table(model->vm, value_integer(arguments[0])), 0);
    if (value_kind(*text) != VALUE_STRING)
        value_replace(model->heap, text, empty_string_value());
    Units part = units_part(value_units(*text), wrapping_subtract(value_integer(arguments[1]), 1),
                            value_integer(arguments[2]));
    qsp_charge_text(model, string_shorten(model->heap, text, part));
    return NO_VALUE;
}

BUILTIN(qsp_do_find_key)
{
    return integer_value(item_of(model, value_integer(arguments[0]), arguments[1], false));
}

BUILTIN(qsp_do_add_key)
{
    return integer_value(item_of(model, value_integer(arguments[0]), arguments[1], true));
}

void qsp_store(Model *model, Table *values, Table *texts, uint32_t item, Value value)
{
    if (item >= values->count)
        vm_charge(model->vm, (item - values->count) / 4);
    table_place(model->heap, values, item);
    table_set(model->heap, value_kind(value) == VALUE_STRING ? texts : values, item, value);
}

static void store_in(Model *model, QspVariable variable, uint32_t item, Value value)
{
    qsp_store(model, vm_table(model->vm, variable.values), vm_table(model->vm, variable.texts), item, value);
}

static QspVariable known_variable(Model *model, Units name)
{
    QspVariable variable;
    qsp_find_variable(model, name, true, &variable);
    return variable;
}

static QspVariable arguments_variable(Model *model)
{
    QspState *state = qsp_state(model);
    if (!state->arguments.values) {
        state->arguments = known_variable(model, QSP_UNITS("ARGS"));
        qsp_hold_variable(model, state->arguments);
    }
    return state->arguments;
}

static void clear_table(Model *model, int32_t handle)
{
    Table *table = vm_table(model->vm, handle);
    vm_charge(model->vm, 1 + table->count / 4);
    table_clear(model->heap, table);
}

static void clear_variable(Model *model, QspVariable variable)
{
    clear_table(model, variable.values);
    clear_table(model, variable.texts);
}

Slice qsp_variable_name(const Model *model, int32_t handle)
{
    Slice name = vm_table_name(model->vm, model->prepared->group, handle);
    bool is_internal = slice_equal(name, SLICE(QSP_LITERALS)) || slice_equal(name, SLICE(QSP_CLEARINGS));
    return is_internal ? (Slice){0} : name;
}

void qsp_clear_globals(Model *model)
{
    Vm *vm = model->vm;
    for (int32_t handle = 1; (uint32_t)handle < vm->tables.count; handle++) {
        Table *table = qsp_variable_name(model, handle).bytes ? vm_outermost_table(vm, handle) : NULL;
        vm_charge(vm, 8 + (table ? table->count / 4 : 0));
        if (table)
            table_clear(model->heap, table);
    }
}

void qsp_set_arguments(Model *model, Value tuple)
{
    QspVariable variable = arguments_variable(model);
    const Tuple *items = qsp_items(tuple);
    clear_variable(model, variable);
    for (uint32_t i = 0; i < items->count; i++)
        store_in(model, variable, i, value_retain(items->items[i]));
}

BUILTIN(qsp_do_set_arguments)
{
    qsp_set_arguments(model, arguments[0]);
    return NO_VALUE;
}

BUILTIN(qsp_do_add_argument)
{
    QspVariable variable = arguments_variable(model);
    store_in(model, variable, vm_table(model->vm, variable.values)->count, value_retain(arguments[0]));
    return NO_VALUE;
}

BUILTIN(qsp_do_set_result)
{
    if (arguments[0] != NO_VALUE)
        store_in(model, known_variable(model, QSP_UNITS("RESULT")), 0, value_retain(arguments[0]));
    return NO_VALUE;
}

BUILTIN(qsp_do_setvar)
{
    QspVariable variable;
    if (!qsp_variable_named(model, arguments[0], true, &variable))
        return NO_VALUE;
    int32_t item = count > 2 ? item_of(model, variable.values, arguments[2], true) : 0;
    Value value = item < 0 ? NO_VALUE : qsp_convert_value(model, arguments[1], variable.type);
    if (value != NO_VALUE)
        store_in(model, variable, (uint32_t)item, value);
    return NO_VALUE;
}

/* The item that (name [, index]) means; borrowed. */
static Value named_item(Model *model, const Value *arguments, uint32_t count, QspVariable *variable)
{
    if (!qsp_variable_named(model, arguments[0], false, variable))
        return NO_VALUE;
    return table_get(qsp_typed_table(model, *variable),
                     count > 1 ? item_of(model, variable->values, arguments[1], false) : 0);
}

BUILTIN(qsp_do_arritem)
{
    QspVariable variable;
    Value item = named_item(model, arguments, count, &variable);
    return value_retain(qsp_value_as(item, variable.type));
}

BUILTIN(qsp_do_arrtype)
{
    static const uint16_t prefixes[] = {[VALUE_INTEGER] = '#', [VALUE_STRING] = '$', [VALUE_TUPLE] = '%'};
    QspVariable variable;
    Value item = named_item(model, arguments, count, &variable);
    return string_from_units(model->heap, (Units){&prefixes[value_kind(item)], item != NO_VALUE});
}

BUILTIN(qsp_do_arrsize)
{
    QspVariable variable;
    if (!qsp_variable_named(model, arguments[0], false, &variable))
        return NO_VALUE;
    return integer_value((int32_t)vm_table(model->vm, variable.values)->count);
}

static void remove_item(Model *model, int32_t handle, int32_t item)
{
    Table *table = vm_table(model->vm, handle);
    if ((uint32_t)item >= table->count)
        return;
    uint32_t later = table->count - (uint32_t)item;
    vm_charge(model->vm, WORK_OF_A_REMOVAL + (later < (uint32_t)item ? later : (uint32_t)item) / 8);
    table_remove(model->heap, table, (uint32_t)item);
}

static void clear_all(Model *model)
{
    Vm *vm = model->vm;
    for (int32_t handle = 1; (uint32_t)handle < vm->tables.count; handle++)
        if (qsp_variable_name(model, handle).bytes)
            clear_table(model, handle);
    vm_charge(vm, 12 * (uint64_t)vm->tables.count);
    int32_t counter = vm_named_table(vm, model->prepared->group, SLICE(QSP_CLEARINGS), false);
    if (counter) {
        Value *count = table_place(model->heap, vm_table(vm, counter), 0);
        value_replace(model->heap, count, integer_value(wrapping_add(value_integer(*count), 1)));
    }
}

BUILTIN(qsp_do_killvar)
{
    QspVariable variable;
    if (!count) {
        clear_all(model);
    } else if (!qsp_variable_named(model, arguments[0], false, &variable)) {
        return NO_VALUE;
    } else if (count == 1) {
        clear_variable(model, variable);
    } else {
        int32_t item = item_of(model, variable.values, arguments[1], false);
        remove_item(model, variable.values, item);
        if (variable.texts != variable.values)
            remove_item(model, variable.texts, item);
    }
    return NO_VALUE;
}

/* SN:M arrays. Each is a table, which a directory for its type finds: by an item for a small id, and else by
 * a key. */
#include "runtime/erm/builtins/builtins.h"

#include "ir/code/arithmetic.h"

enum {
    DIRECTORY_SIZE = 1 << 17,
    AUTOMATIC_ID = -1,
    FIRST_AUTOMATIC_ID = -2,
    TRIGGER_LOCAL = -1
};

static Table *directory_of(const Model *model, bool is_text)
{
    ErmStore store = is_text ? ERM_STORE_TEXT_ARRAYS : ERM_STORE_INTEGER_ARRAYS;
    return vm_table(model->vm, (int32_t)erm_state(model)->data->first[store]);
}

static inline ErmArray *find_of_type(const Model *model, int32_t id, bool is_text)
{
    const ErmState *state = erm_state(model);
    const Table *directory = directory_of(model, is_text);
    int32_t table = directory_item(id) < DIRECTORY_SIZE
                        ? value_integer(table_get(directory, (int32_t)directory_item(id)))
                        : directory_find_key(directory, id);
    uint32_t record = (uint32_t)table < state->array_records.count ? state->array_records.items[table] : 0;
    ErmArray *array = record ? &state->arrays.items[record - 1] : NULL;
    /* A damaged module can write to the directory. */
    return array && array->id == id && array->table == table ? array : NULL;
}

ErmArray *erm_find_array(Model *model, int32_t id)
{
    ErmArray *array = find_of_type(model, id, false);
    return array ? array : find_of_type(model, id, true);
}

void erm_index_array(Model *model, uint32_t record)
{
    ErmState *state = erm_state(model);
    const ErmArray *array = &state->arrays.items[record];
    Table *directory = directory_of(model, array->is_text);
    while (state->array_records.count <= (uint32_t)array->table)
        VECTOR_PUSH(model->heap, &state->array_records, 0);
    state->array_records.items[array->table] = record + 1;
    if (directory_item(array->id) < DIRECTORY_SIZE) {
        table_set(model->heap, directory, directory_item(array->id), integer_value(array->table));
    } else {
        table_place(model->heap, directory, (uint32_t)array->table);
        table_bind_key(model->heap, directory, integer_value(array->id), (uint32_t)array->table);
    }
}

void erm_delete_array(Model *model, int32_t id)
{
    ErmState *state = erm_state(model);
    ErmArray *array = erm_find_array(model, id);
    if (!array)
        return;
    if (directory_item(id) < DIRECTORY_SIZE)
        table_set(model->heap, directory_of(model, array->is_text), directory_item(id), NO_VALUE);
    else
        table_unbind_key(model->heap, directory_of(model, array->is_text), integer_value(id));
    vm_destroy_table(model->vm, array->table);
    array->table = 0;
    VECTOR_PUSH(model->heap, &state->free_arrays, (uint32_t)(array - state->arrays.items));
}

ErmArray *erm_create_array(Model *model, int32_t id, bool is_text, int32_t storage)
{
    ErmState *state = erm_state(model);
    erm_delete_array(model, id);
    if (!state->free_arrays.count) {
        VECTOR_PUSH(model->heap, &state->free_arrays, state->arrays.count);
        VECTOR_PUSH(model->heap, &state->arrays, (ErmArray){0});
    }
    uint32_t record = VECTOR_POP(&state->free_arrays);
    ErmArray *array = &state->arrays.items[record];
    *array = (ErmArray){id, vm_create_table(model->vm), is_text, .storage = (int8_t)storage};
    erm_index_array(model, record);
    vm_charge(model->vm, 30);
    return array;
}

void erm_resize_array(Model *model, const ErmArray *array, uint32_t count)
{
    Table *items = erm_items(model, array);
    vm_charge(model->vm, (count > items->count ? count - items->count : items->count - count) / 2);
    table_resize(model->heap, items, count);
}

static int32_t take_automatic_id(Model *model)
{
    ErmState *state = erm_state(model);
    int32_t id = 0;
    do {
        id = state->next_array_id;
        int32_t next = wrapping_subtract(id, 1);
        state->next_array_id = next < 0 ? next : FIRST_AUTOMATIC_ID;
    } while (erm_find_array(model, id));
    return id;
}

BUILTIN(erm_builtin_array_create)
{
    int32_t id = value_integer(arguments[0]);
    int32_t size = value_integer(arguments[1]);
    int32_t type = value_integer(arguments[2]);
    int32_t storage = value_integer(arguments[3]);
    if (id < AUTOMATIC_ID || size < 0 || type < 0 || type > 1 || storage > 1 ||
        storage < (id == AUTOMATIC_ID ? TRIGGER_LOCAL : 0))
        return erm_fail(
            model, ERM_FAULT_ARRAY,
            "cannot make the array %d/%d/%d/%d: SN:M takes an id from -1, a size from 0, the type 0 "
            "or 1, and the storage 0 or 1, or -1 with the id -1",
            id, size, type, storage);
    if (id == AUTOMATIC_ID)
        id = take_automatic_id(model);
    erm_resize_array(model, erm_create_array(model, id, type, storage), (uint32_t)size);
    if (storage == TRIGGER_LOCAL)
        VECTOR_PUSH(model->heap, &erm_state(model)->owned, (ErmOwned){id, false});
    return integer_value(id);
}

BUILTIN(erm_builtin_array_delete)
{
    ErmState *state = erm_state(model);
    if (count && value_integer(arguments[0]) == AUTOMATIC_ID)
        return erm_fail(model, ERM_FAULT_ARRAY, "-1 is not the id of an array");
    if (count)
        erm_delete_array(model, value_integer(arguments[0]));
    for (uint32_t i = 0; !count && i < state->arrays.count; i++) {
        vm_charge(model->vm, 1);
        if (state->arrays.items[i].table)
            erm_delete_array(model, state->arrays.items[i].id);
    }
    return ERM_DONE;
}

BUILTIN(erm_builtin_array_size)
{
    const ErmArray *array = erm_find_array(model, value_integer(arguments[0]));
    return integer_value(array ? (int32_t)erm_items(model, array)->count : -1);
}

/* NULL after a fault. */
static ErmArray *need_array(Model *model, Value id)
{
    ErmArray *array = erm_find_array(model, value_integer(id));
    if (!array)
        erm_fail(model, ERM_FAULT_ARRAY, "there is no array with the id %d", value_integer(id));
    return array;
}

BUILTIN(erm_builtin_array_resize)
{
    const ErmArray *array = need_array(model, arguments[0]);
    if (!array)
        return NO_VALUE;
    if (value_integer(arguments[1]) < 0)
        return erm_fail(model, ERM_FAULT_ARRAY, "an array cannot have %d items", value_integer(arguments[1]));
    erm_resize_array(model, array, (uint32_t)value_integer(arguments[1]));
    return ERM_DONE;
}

BUILTIN(erm_builtin_array_fact)
{
    ErmArray *array = need_array(model, arguments[0]);
    if (!array)
        return NO_VALUE;
    switch (value_integer(arguments[1])) {
    case ERM_ARRAY_COUNT:
        return integer_value((int32_t)erm_items(model, array)->count);
    case ERM_ARRAY_TYPE:
        return integer_value(array->is_text);
    case ERM_ARRAY_STORAGE:
        return integer_value(array->storage);
    default:
        return integer_value(erm_array_address(model, array));
    }
}

/* From an id and an index, which counts from the end if it is negative. Gives false after a fault. */
static bool need_item(Model *model, const Value *arguments, ErmItems *item)
{
    item->array = need_array(model, arguments[0]);
    if (!item->array)
        return false;
    int32_t index = value_integer(arguments[1]);
    uint32_t size = erm_items(model, item->array)->count;
    item->first = (uint32_t)index + (index < 0 ? size : 0);
    if (item->first >= size)
        erm_fail(model, ERM_FAULT_INDEX, "array %d has no item %d: its size is %u", item->array->id, index,
                 size);
    return item->first < size;
}

BUILTIN(erm_builtin_array_index)
{
    ErmItems item;
    return need_item(model, arguments, &item) ? integer_value((int32_t)item.first) : NO_VALUE;
}

static Value wrong_type(Model *model, const ErmArray *array)
{
    return erm_fail(model, ERM_FAULT_TYPE, "array %d holds %s", array->id,
                    array->is_text ? "strings, not numbers" : "numbers, not strings");
}

BUILTIN(erm_builtin_array_get)
{
    ErmItems item;
    if (!need_item(model, arguments, &item))
        return NO_VALUE;
    if (item.array->is_text != (value_integer(arguments[2]) != 0))
        return wrong_type(model, item.array);
    Value value = erm_items(model, item.array)->items[item.first];
    return item.array->is_text ? erm_as_text(value) : integer_value(value_integer(value));
}

/* The id, the index, whether the value is a string, the value, and whether a number may be a string's
 * address. */
BUILTIN(erm_builtin_array_set)
{
    ErmItems item;
    if (!need_item(model, arguments, &item))
        return NO_VALUE;
    bool is_text = value_integer(arguments[2]) != 0;
    int32_t number = value_integer(arguments[3]);
    bool by_address =
        item.array->is_text && value_integer(arguments[4]) && (!number || erm_is_own_address(model, number));
    if (item.array->is_text != is_text && !by_address)
        return wrong_type(model, item.array);
    Value value = item.array->is_text ? erm_text_of(model, arguments[3]) : integer_value(number);
    if (value == NO_VALUE)
        return NO_VALUE;
    table_set(model->heap, erm_items(model, item.array), item.first, value);
    return ERM_DONE;
}

/* Of a string, that is the address of its characters. */
BUILTIN(erm_builtin_item_address)
{
    ErmItems item;
    if (!need_item(model, arguments, &item))
        return NO_VALUE;
    if (item.array->is_text)
        return integer_value(erm_text_address(model, erm_items(model, item.array)->items[item.first],
                                              item.array, (int32_t)item.first));
    if (item.first >= ERM_WINDOW_ITEMS)
        return erm_fail(model, ERM_FAULT_LIMIT, "only the first %d items of an array have addresses",
                        ERM_WINDOW_ITEMS);
    return integer_value(erm_array_address(model, item.array) + 4 * (int32_t)item.first);
}

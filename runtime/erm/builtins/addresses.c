/* Made-up addresses. An array's items lie in one of 256 windows, and a string is one of the last 4096 whose
 * address was taken. Any address that has not been given out is the game's, and goes to the host. */
#include "runtime/erm/builtins/builtins.h"

#include "ir/code/arithmetic.h"

enum {
    FIRST_POINTER = 0x20000000,
    POINTER_SIZE = 1 << 16,
    FIRST_WINDOW = 0x40000000,
    WINDOW_SIZE = 4 * ERM_WINDOW_ITEMS
};

bool erm_is_own_address(const Model *model, int32_t address)
{
    const ErmState *state = erm_state(model);
    return ((uint32_t)address - FIRST_POINTER) / POINTER_SIZE < state->pointers.count ||
           ((uint32_t)address - FIRST_WINDOW) / WINDOW_SIZE < state->windows.count ||
           (uint32_t)address - ERM_FIRST_TEMPORARY < state->temporaries.count ||
           (uint32_t)address - ERM_X_ADDRESS < 4 * ERM_X_COUNT;
}

/* The window of an array that has gone is taken before any other. */
static uint32_t free_window(Model *model)
{
    ErmState *state = erm_state(model);
    if (state->windows.count < ERM_WINDOWS) {
        VECTOR_PUSH(model->heap, &state->windows, 0);
        return state->windows.count - 1;
    }
    for (uint32_t tried = 0; tried < ERM_WINDOWS; tried++) {
        vm_charge(model->vm, 3);
        if (!erm_find_array(model, state->windows.items[state->next_window % ERM_WINDOWS]))
            break;
        state->next_window++;
    }
    return state->next_window++ % ERM_WINDOWS;
}

int32_t erm_array_address(Model *model, ErmArray *array)
{
    ErmState *state = erm_state(model);
    if (array->window >= state->windows.count || state->windows.items[array->window] != array->id) {
        array->window = (uint8_t)free_window(model);
        state->windows.items[array->window] = array->id;
    }
    return FIRST_WINDOW + array->window * WINDOW_SIZE;
}

int32_t erm_text_address(Model *model, Value text, const ErmArray *array, int32_t item)
{
    ErmState *state = erm_state(model);
    if (!value_units(text).length)
        return 0;
    uint32_t number = state->next_pointer++ % ERM_POINTERS;
    while (state->pointers.count <= number)
        VECTOR_PUSH(model->heap, &state->pointers, (ErmPointer){.item = -1});
    ErmPointer *pointer = &state->pointers.items[number];
    value_replace(model->heap, &pointer->text, value_retain(text));
    pointer->array = array ? array->id : 0;
    pointer->item = array ? item : -1;
    return FIRST_POINTER + (int32_t)number * POINTER_SIZE;
}

BUILTIN(erm_builtin_text_address)
{
    return integer_value(erm_text_address(model, arguments[0], NULL, -1));
}

bool erm_items_at(Model *model, int32_t address, int64_t count, ErmItems *items)
{
    ErmState *state = erm_state(model);
    uint32_t offset = (uint32_t)address - FIRST_WINDOW;
    uint32_t window = offset / WINDOW_SIZE;
    items->array = window < state->windows.count ? erm_find_array(model, state->windows.items[window]) : NULL;
    items->first = offset % WINDOW_SIZE / 4;
    if (items->array && offset % 4 == 0 && count >= 0 &&
        items->first + count <= erm_items(model, items->array)->count) {
        vm_charge(model->vm, (uint64_t)count);
        return true;
    }
    erm_fail(model, ERM_FAULT_ADDRESS, "no array has %lld item%s at the address %d", (long long)count,
             count == 1 ? "" : "s", address);
    return false;
}

static ErmPointer *find_pointer(Model *model, int32_t address)
{
    ErmState *state = erm_state(model);
    uint32_t number = ((uint32_t)address - FIRST_POINTER) / POINTER_SIZE;
    if (number < state->pointers.count)
        return &state->pointers.items[number];
    erm_fail(model, ERM_FAULT_ADDRESS, "there is no string at the address %d", address);
    return NULL;
}

Value erm_text_of(Model *model, Value text_or_address)
{
    int32_t address = value_integer(text_or_address);
    if (address == 0)
        return erm_as_text(text_or_address);
    /* A host's call passes a string as a temporary, where the game would pass its address. */
    if ((uint32_t)address - ERM_FIRST_TEMPORARY < erm_state(model)->temporaries.count)
        return erm_text_at_index(model, address, false);
    const ErmPointer *pointer = find_pointer(model, address);
    if (!pointer)
        return NO_VALUE;
    int32_t offset = address % POINTER_SIZE;
    return offset ? erm_substring(model, value_units(pointer->text), offset, -1) : erm_as_text(pointer->text);
}

bool erm_recase(Model *model, int32_t address, const uint8_t *table)
{
    ErmPointer *pointer = address ? find_pointer(model, address) : NULL;
    if (!pointer)
        return address == 0;
    value_replace(model->heap, &pointer->text, erm_map_letters(model, value_units(pointer->text), table));
    const ErmArray *array = erm_find_array(model, pointer->array);
    if (array && array->is_text && (uint32_t)pointer->item < erm_items(model, array)->count)
        table_set(model->heap, erm_items(model, array), (uint32_t)pointer->item, value_retain(pointer->text));
    return true;
}

/* In memory, an item of a string array is the string's address. */
static ErmOutcome access_word(Model *model, const ErmGameCall *call, int32_t address, uint32_t parameter)
{
    ErmItems item;
    if (!erm_items_at(model, address, 1, &item))
        return ERM_FAILED;
    Value *place = &erm_items(model, item.array)->items[item.first];
    if (call->modes[parameter] == ERM_GET) {
        int32_t word = item.array->is_text ? erm_text_address(model, *place, item.array, (int32_t)item.first)
                                           : value_integer(*place);
        erm_answer(model, call, parameter, integer_value(word));
        return ERM_HANDLED;
    }
    int32_t word = value_integer(*place);
    if (!erm_modified(model, call->modes[parameter], erm_argument(call, parameter), &word))
        return ERM_FAILED;
    Value value = item.array->is_text ? erm_text_of(model, integer_value(word)) : integer_value(word);
    if (value == NO_VALUE)
        return ERM_FAILED;
    value_replace(model->heap, place, value);
    return ERM_HANDLED;
}

/* UN:C address/size/value, or address/offset/size/value. */
static ErmOutcome peek_or_poke(Model *model, const ErmGameCall *call)
{
    uint32_t parameter = call->count >= 4 ? 3 : 2;
    int32_t size = erm_argument(call, parameter - 1);
    if (call->count < 3 || (size != 4 && size != -4)) {
        erm_fail(model, ERM_FAULT_ADDRESS, "UN:C reaches an array's items only as 4 bytes each");
        return ERM_FAILED;
    }
    return access_word(model, call,
                       wrapping_add(erm_argument(call, 0), parameter == 3 ? erm_argument(call, 1) : 0),
                       parameter);
}

/* SN:K bytes/from/to/any */
static ErmOutcome copy_items(Model *model, const ErmGameCall *call)
{
    int32_t bytes = erm_argument(call, 0);
    ErmItems from;
    ErmItems to;
    if (bytes == 0)
        return ERM_HANDLED;
    if (!erm_items_at(model, erm_argument(call, 1), bytes / 4, &from) ||
        !erm_items_at(model, erm_argument(call, 2), bytes / 4, &to))
        return ERM_FAILED;
    if (bytes % 4 || from.array->is_text || to.array->is_text) {
        erm_fail(model, ERM_FAULT_ADDRESS, "SN:K copies only whole items of arrays of numbers");
        return ERM_FAILED;
    }
    const Value *source = erm_items(model, from.array)->items + from.first;
    Value *target = erm_items(model, to.array)->items + to.first;
    for (int32_t done = 0; done < bytes / 4; done++) {
        int32_t i = to.first > from.first ? bytes / 4 - 1 - done : done;
        value_replace(model->heap, &target[i], integer_value(value_integer(source[i])));
    }
    return ERM_HANDLED;
}

/* SN:B address/any/?text, SN:K address/?length and SN:K address/index/?character. */
static ErmOutcome read_text(Model *model, const ErmGameCall *call)
{
    Value text = erm_text_of(model, call->values[0]);
    if (text == NO_VALUE)
        return ERM_FAILED;
    Units units = value_units(text);
    if (call->code == ERM_COMMAND('S', 'N', 'B'))
        erm_answer(model, call, 2, value_retain(text));
    else if (call->count == 2)
        erm_answer(model, call, 1, integer_value((int32_t)units.length));
    else if (value_kind(call->values[2]) == VALUE_INTEGER)
        erm_answer(model, call, 2, erm_builtin_first_byte(model, &text, 1));
    else
        erm_answer(model, call, 2, erm_substring(model, units, erm_argument(call, 1), 1));
    value_release(model->heap, text);
    return ERM_HANDLED;
}

ErmOutcome erm_memory_command(Model *model, const ErmGameCall *call)
{
    if (call->count < 2)
        return ERM_DECLINED;
    if (call->code == ERM_COMMAND('S', 'N', 'K') && call->count == 4)
        return erm_is_own_address(model, erm_argument(call, 1)) &&
                       erm_is_own_address(model, erm_argument(call, 2))
                   ? copy_items(model, call)
                   : ERM_DECLINED;
    bool own = erm_is_own_address(model, erm_argument(call, 0));
    if (call->code == ERM_COMMAND('U', 'N', 'C'))
        return own ? peek_or_poke(model, call) : ERM_DECLINED;
    if (call->code == ERM_COMMAND('S', 'N', 'B') && (call->count != 3 || call->modes[0] != ERM_SET))
        return ERM_DECLINED;
    if (call->code == ERM_COMMAND('S', 'N', 'B') && value_kind(call->values[2]) == VALUE_INTEGER)
        return own ? access_word(model, call, erm_argument(call, 0), 2) : ERM_DECLINED;
    bool reads = call->modes[call->count - 1] == ERM_GET;
    return reads && (own || erm_argument(call, 0) == 0) ? read_text(model, call) : ERM_DECLINED;
}

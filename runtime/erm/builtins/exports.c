/* The functions of ERA and Windows that SN:F calls and that touch only the script's own values. The Era Erm
 * Framework's library stands on them. Parameter 0 is the name, and the last takes the result. */
#include "runtime/erm/builtins/builtins.h"

#include "ir/code/arithmetic.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_TEXTS = 3
};

typedef struct Native {
    Model *model;
    const Value *parameters; /* after the name */
    uint32_t count;
    const Value *texts;      /* the leading parameters that are strings */
    const ErmGameCall *call; /* NULL where the script calls the function as a built-in */
    int32_t result;
} Native;

static int32_t number(const Native *native, uint32_t index)
{
    return index < native->count ? value_integer(native->parameters[index]) : 0;
}

static bool give(Native *native, int32_t result)
{
    native->result = result;
    return true;
}

static bool give_text(Native *native, Value text)
{
    return text != NO_VALUE && give(native, erm_add_temporary(native->model, text));
}

static bool do_nothing(Native *native)
{
    (void)native;
    return true;
}

static bool show_error(Native *native)
{
    erm_fail(native->model, ERM_FAULT_RAISED, "%s", model_show(native->model, native->texts[0]));
    return native->model->vm->signal == SIGNAL_NONE;
}

static bool extend_array(Native *native)
{
    erm_extend_array(native->model, number(native, 0));
    return true;
}

/* The items from the second parameter to the third, of the array at the first. NULL after a fault. */
static Value *stretch(Native *native, size_t *count)
{
    int64_t first = number(native, 1);
    int64_t last = number(native, 2);
    ErmItems items;
    *count = first <= last ? (size_t)(last - first + 1) : 0;
    if (!erm_items_at(native->model, number(native, 0), first < 0 ? -1 : *count ? last + 1 : 0, &items))
        return NULL;
    return *count ? erm_items(native->model, items.array)->items + items.first + first
                  : native->call->answers;
}

static int compare_integers(const void *first, const void *second)
{
    int32_t a = value_integer(*(const Value *)first);
    int32_t b = value_integer(*(const Value *)second);
    return (a > b) - (a < b);
}

static int compare_texts(const void *first, const void *second)
{
    return string_compare(*(const Value *)first, *(const Value *)second);
}

static bool sort_by(Native *native, int (*compare)(const void *, const void *))
{
    size_t count = 0;
    Value *items = stretch(native, &count);
    if (!items)
        return false;
    for (size_t i = 0; i < count; i++)
        vm_charge(native->model->vm, 30 + value_units(items[i]).length / 2);
    qsort(items, count, sizeof *items, compare);
    return true;
}

static bool sort_integers(Native *native)
{
    return sort_by(native, compare_integers);
}

static bool sort_texts(Native *native)
{
    return sort_by(native, compare_texts);
}

static bool reverse(Native *native)
{
    size_t count = 0;
    Value *items = stretch(native, &count);
    for (size_t i = 0; items && i < count / 2; i++) {
        Value held = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = held;
    }
    return items != NULL;
}

static bool fill(Native *native)
{
    size_t count = 0;
    Value *items = stretch(native, &count);
    int32_t value = number(native, 3);
    for (size_t i = 0; items && i < count; i++, value = wrapping_add(value, number(native, 4)))
        value_replace(native->model->heap, &items[i], integer_value(value));
    return items != NULL;
}

/* The last step of a sort by a script's function: an address, and an array of the items' old positions. */
static bool reorder(Native *native)
{
    Model *model = native->model;
    const ErmArray *order = erm_find_array(model, number(native, 1));
    ErmItems items;
    if (!erm_items_at(model, number(native, 0), order ? (int64_t)erm_items(model, order)->count : -1,
                      &items) ||
        !order)
        return false;
    Table *positions = erm_items(model, order);
    Table *table = erm_items(model, items.array);
    for (uint32_t i = 0; i < positions->count; i++) {
        Value moved =
            table_get(table, wrapping_add((int32_t)items.first, value_integer(positions->items[i])));
        value_replace(model->heap, &positions->items[i], value_retain(moved));
    }
    for (uint32_t i = 0; i < positions->count; i++)
        value_replace(model->heap, &table->items[items.first + i], value_retain(positions->items[i]));
    return true;
}

static bool square_root(Native *native)
{
    return give(native, float_to_bits(sqrtf(float_from_bits(number(native, 0)))));
}

static bool power(Native *native)
{
    double result =
        pow((double)float_from_bits(number(native, 0)), (double)float_from_bits(number(native, 1)));
    return give(native, float_to_bits((float)result));
}

/* Rounded up. */
static bool logarithm(Native *native)
{
    int32_t value = number(native, 0);
    return give(native, value <= 1 ? 0 : 32 - __builtin_clz((uint32_t)value - 1));
}

static bool compare_strings(Native *native)
{
    int order = string_compare(native->texts[0], native->texts[1]);
    return give(native, (order > 0) - (order < 0));
}

static bool compare_caseless(Native *native)
{
    Model *model = native->model;
    Value small[2];
    for (size_t i = 0; i < 2; i++)
        small[i] = erm_map_letters(model, value_units(native->texts[i]), erm_state(model)->data->small);
    int order = string_compare(small[0], small[1]);
    value_release(model->heap, small[0]);
    value_release(model->heap, small[1]);
    return give(native, (order > 0) - (order < 0));
}

/* A negative start counts from the end, and a negative count is added to the whole length. */
static bool substring(Native *native)
{
    Units text = value_units(native->texts[0]);
    int64_t start = number(native, 1);
    int64_t count = number(native, 2);
    start += start < 0 ? (int64_t)text.length : 0;
    count += count < 0 ? (int64_t)text.length : 0;
    return give_text(native, erm_substring(native->model, text, start, count < 0 ? 0 : count));
}

static bool position(Native *native)
{
    Units whole = value_units(native->texts[0]);
    Units part = value_units(native->texts[1]);
    size_t start = (uint32_t)number(native, 2);
    return give(native, part.length && start < whole.length ? units_find(whole, part, start) : -1);
}

static bool replace(Native *native)
{
    Heap *heap = native->model->heap;
    Units whole = value_units(native->texts[0]);
    Units part = value_units(native->texts[1]);
    Value result = empty_string_value();
    size_t start = 0;
    for (int32_t found; part.length && (found = units_find(whole, part, start)) >= 0;
         start = found + part.length) {
        string_append_units(heap, &result, (Units){whole.units + start, (size_t)found - start});
        string_append_units(heap, &result, value_units(native->texts[2]));
        vm_charge(native->model->vm, 8 + value_units(native->texts[2]).length / 8);
    }
    string_append_units(heap, &result, (Units){whole.units + start, whole.length - start});
    return give_text(native, result);
}

static bool trim(Native *native)
{
    return give_text(native, string_from_units(native->model->heap, erm_trim(value_units(native->texts[0]))));
}

static bool interpolate(Native *native)
{
    return give_text(native, erm_builtin_interpolate(native->model, native->texts, 1));
}

static bool to_capitals(Native *native)
{
    return erm_recase(native->model, number(native, 0), erm_state(native->model)->data->capital) &&
           give(native, number(native, 0));
}

static bool to_small(Native *native)
{
    return erm_recase(native->model, number(native, 0), erm_state(native->model)->data->small) &&
           give(native, number(native, 0));
}

/* Writes the text to the second parameter, and gives its length. */
static bool give_buffer(Native *native, Buffer *text)
{
    erm_answer(native->model, native->call, 2, string_from_bytes(native->model->heap, buffer_slice(text)));
    vm_charge(native->model->vm, 50);
    return give(native, (int32_t)text->count);
}

static bool decorate(Native *native)
{
    Buffer *text = &erm_state(native->model)->key;
    text->count = 0;
    erm_append_grouped(native->model->heap, text, number(native, 0));
    return give_buffer(native, text);
}

static bool quantity(Native *native)
{
    Buffer *text = &erm_state(native->model)->key;
    text->count = 0;
    erm_append_quantity(native->model->heap, text, number(native, 0), number(native, 3), number(native, 4));
    return give_buffer(native, text);
}

static uint32_t add_to_checksum(uint32_t sum, uint8_t byte)
{
    sum ^= byte;
    for (int bit = 0; bit < 8; bit++)
        sum = sum >> 1 ^ (sum & 1 ? 0xEDB88320 : 0);
    return sum;
}

/* CRC-32 of a string, of x variables or of an array's items. */
static bool checksum(Native *native)
{
    Model *model = native->model;
    uint32_t size = number(native, 1) < 0 ? 0 : (uint32_t)number(native, 1);
    Units text = value_units(native->call->values[1]);
    uint32_t first_x = ((uint32_t)number(native, 0) - ERM_X_ADDRESS) / 4;
    bool in_text = size <= text.length;
    bool in_x = first_x < ERM_X_COUNT && size <= 4 * (ERM_X_COUNT - first_x);
    ErmItems items = {0};
    if (!in_text && !in_x && !erm_items_at(model, number(native, 0), (size + 3) / 4, &items))
        return false;
    uint32_t sum = UINT32_MAX;
    for (uint32_t i = 0; i < size; i++) {
        int32_t word = in_text ? text.units[i]
                       : in_x  ? erm_cells(model, ERM_STORE_X)[first_x + i / 4]
                               : value_integer(erm_items(model, items.array)->items[items.first + i / 4]);
        sum = add_to_checksum(sum, (uint8_t)((uint32_t)word >> (in_text ? 0 : i % 4 * 8)));
    }
    vm_charge(model->vm, 4 * (uint64_t)size);
    return give(native, (int32_t)~sum);
}

static uint32_t mix(uint32_t *seed)
{
    *seed += 0x9E3779B9;
    uint32_t value = (*seed ^ *seed >> 15) * 0x85EBCA6B;
    value = (value ^ value >> 13) * 0xC2B2AE35;
    return value ^ value >> 16;
}

static bool split_mix(Native *native)
{
    uint32_t seed = (uint32_t)number(native, 0);
    int32_t lowest = number(native, 1);
    if (lowest >= number(native, 2))
        return give(native, lowest);
    uint32_t span = (uint32_t)number(native, 2) - (uint32_t)lowest + 1;
    uint32_t value = mix(&seed);
    for (int tries = 0; span && tries < 100 && value >= UINT32_MAX / span * span; tries++)
        value = mix(&seed);
    erm_answer(native->model, native->call, 1, integer_value((int32_t)seed));
    return give(native, (int32_t)(span ? (uint32_t)lowest + value % span : value));
}

static const struct {
    Slice name;
    bool (*run)(Native *native);
    uint8_t text_count;
    bool takes_address;
} exports[] = {
    {STATIC_SLICE("ExtendArrayLifetime"), extend_array, 0, false},
    {STATIC_SLICE("DisableErmTracking"), do_nothing, 0, false},
    {STATIC_SLICE("RestoreErmTracking"), do_nothing, 0, false},
    {STATIC_SLICE("EnableErmTracking"), do_nothing, 0, false},
    {STATIC_SLICE("ResetErmTracking"), do_nothing, 0, false},
    {STATIC_SLICE("ShowErmError"), show_error, 1, false},
    {STATIC_SLICE("Erm_SortInt32Array"), sort_integers, 0, true},
    {STATIC_SLICE("Erm_SortStrArray"), sort_texts, 0, true},
    {STATIC_SLICE("Erm_RevertInt32Array"), reverse, 0, true},
    {STATIC_SLICE("Erm_FillInt32Array"), fill, 0, true},
    {STATIC_SLICE("modvm_Reorder"), reorder, 0, true},
    {STATIC_SLICE(".Erm_Sqrt"), square_root, 0, false},
    {STATIC_SLICE(".Erm_Pow"), power, 0, false},
    {STATIC_SLICE("Erm_IntLog2"), logarithm, 0, false},
    {STATIC_SLICE("Erm_CompareStrings"), compare_strings, 2, false},
    {STATIC_SLICE("Erm_Substr"), substring, 1, false},
    {STATIC_SLICE("Erm_StrPos"), position, 2, false},
    {STATIC_SLICE("Erm_StrReplace"), replace, 3, false},
    {STATIC_SLICE("Erm_StrTrim"), trim, 1, false},
    {STATIC_SLICE("Erm_Interpolate"), interpolate, 1, false},
    {STATIC_SLICE("lstrcmpA"), compare_strings, 2, false},
    {STATIC_SLICE("lstrcmpiA"), compare_caseless, 2, false},
    {STATIC_SLICE("CharUpperA"), to_capitals, 0, true},
    {STATIC_SLICE("CharLowerA"), to_small, 0, true},
    {STATIC_SLICE("DecorateInt"), decorate, 0, false},
    {STATIC_SLICE("FormatQuantity"), quantity, 0, false},
    {STATIC_SLICE("Hash32"), checksum, 0, true},
    {STATIC_SLICE("SplitMix32"), split_mix, 0, false},
};

static bool is_named(Units name, Slice spelling)
{
    bool same = name.length == spelling.length;
    for (size_t i = name.length; same && i-- > 0;)
        same = name.units[i] == (unsigned char)spelling.bytes[i];
    return same;
}

/* Those that cannot fail are built-ins too, for a call whose strings are not addresses. */
#define DIRECT_EXPORT(function, text_count) \
    BUILTIN(erm_export_##function) \
    { \
        Native native = {model, arguments, count, .texts = arguments}; \
        for (int i = 0; i < (text_count); i++) \
            erm_charge_text(model, value_units(arguments[i]).length); \
        function(&native); \
        return integer_value(native.result); \
    }

DIRECT_EXPORT(extend_array, 0)
DIRECT_EXPORT(square_root, 0)
DIRECT_EXPORT(power, 0)
DIRECT_EXPORT(logarithm, 0)
DIRECT_EXPORT(compare_strings, 2)
DIRECT_EXPORT(position, 2)
DIRECT_EXPORT(substring, 0)
DIRECT_EXPORT(replace, 3)
DIRECT_EXPORT(trim, 1)

static bool is_in_game_memory(const Model *model, const ErmGameCall *call, uint32_t index)
{
    return erm_argument(call, index) != 0 && !erm_is_own_address(model, erm_argument(call, index));
}

static ErmOutcome run_export(Native given, bool (*run)(Native *), uint32_t text_count)
{
    Native *native = &given;
    const ErmGameCall *call = native->call;
    Value texts[MOST_TEXTS] = {0};
    bool good = true;
    native->texts = texts;
    for (uint32_t i = 0; i < text_count && good; i++) {
        texts[i] = erm_text_of(native->model, i + 2 < call->count ? call->values[i + 1] : NO_VALUE);
        erm_charge_text(native->model, 2 * value_units(native->texts[i]).length);
        good = native->texts[i] != NO_VALUE;
    }
    good = good && run(native);
    for (uint32_t i = 0; i < text_count; i++)
        value_release(native->model->heap, native->texts[i]);
    erm_answer(native->model, call, call->count - 1, integer_value(native->result));
    return good ? ERM_HANDLED : ERM_FAILED;
}

ErmOutcome erm_call_export(Model *model, const ErmGameCall *call)
{
    for (size_t i = 0; call->count >= 2 && i < COUNT_OF(exports); i++) {
        if (!is_named(value_units(call->values[0]), exports[i].name))
            continue;
        for (uint32_t pointer = 1; pointer <= exports[i].text_count + (uint32_t)exports[i].takes_address;
             pointer++)
            if (pointer + 1 < call->count && is_in_game_memory(model, call, pointer))
                return ERM_DECLINED;
        /* One that has no result leaves v1 alone. */
        Native native = {model, call->values + 1, call->count - 2, .call = call,
                         .result = erm_argument(call, call->count - 1)};
        return run_export(native, exports[i].run, exports[i].text_count);
    }
    return ERM_DECLINED;
}

/* VR's and SN's work on strings, which is by bytes. */
#include "runtime/erm/builtins/builtins.h"

Units erm_trim(Units text)
{
    while (text.length && text.units[text.length - 1] <= ' ')
        text.length--;
    while (text.length && text.units[0] <= ' ')
        text = (Units){text.units + 1, text.length - 1};
    return text;
}

/* A negative start is 0, and a negative length reaches the end. */
Value erm_substring(Model *model, Units text, int64_t start, int64_t length)
{
    start = start < 0 ? 0 : start;
    int64_t rest = (int64_t)text.length - start;
    if (rest <= 0)
        return empty_string_value();
    length = length < 0 || length > rest ? rest : length;
    erm_charge_text(model, (size_t)length);
    return string_from_units(model->heap, (Units){text.units + start, (size_t)length});
}

BUILTIN(erm_builtin_substring)
{
    return erm_substring(model, value_units(arguments[0]), value_integer(arguments[1]),
                         value_integer(arguments[2]));
}

static size_t skip_run(Units text, size_t at, bool separators)
{
    while (at < text.length &&
           (text.units[at] <= ' ' || text.units[at] == ',' || text.units[at] == '.') == separators)
        at++;
    return at;
}

/* A string that starts with a separator has an empty word 0. */
BUILTIN(erm_builtin_word)
{
    Units text = value_units(arguments[0]);
    int32_t number = value_integer(arguments[1]);
    size_t start = number < 0 ? text.length : 0;
    for (; number > 0 && start < text.length; number--)
        start = skip_run(text, skip_run(text, start, false), true);
    vm_charge(model->vm, start / 2);
    return erm_substring(model, text, (int64_t)start, (int64_t)(skip_run(text, start, false) - start));
}

static Value filled_edge(Model *model, Value string, bool last)
{
    Units text = value_units(string);
    Units filled = erm_trim(text);
    vm_charge(model->vm, (text.length - filled.length) / 2);
    if (!filled.length)
        return integer_value(-1);
    return integer_value((int32_t)(filled.units - text.units) + (last ? (int32_t)filled.length - 1 : 0));
}

BUILTIN(erm_builtin_first_filled)
{
    return filled_edge(model, arguments[0], false);
}

BUILTIN(erm_builtin_last_filled)
{
    return filled_edge(model, arguments[0], true);
}

Value erm_map_letters(Model *model, Units text, const uint8_t *table)
{
    uint16_t *units = NULL;
    Value mapped = string_allocate(model->heap, text.length, &units);
    for (size_t i = 0; i < text.length; i++)
        units[i] = table[(uint8_t)text.units[i]];
    vm_charge(model->vm, text.length / 2);
    return mapped;
}

BUILTIN(erm_builtin_contains)
{
    const uint8_t *small = erm_state(model)->data->small;
    Value whole = erm_map_letters(model, value_units(arguments[0]), small);
    Value part = erm_map_letters(model, value_units(arguments[1]), small);
    Units needle = erm_trim(value_units(part));
    bool found = needle.length && units_find(value_units(whole), needle, 0) >= 0;
    value_release(model->heap, whole);
    value_release(model->heap, part);
    return integer_value(found);
}

BUILTIN(erm_builtin_first_byte)
{
    Units text = value_units(arguments[0]);
    return integer_value(text.length ? text.units[0] : 0);
}

/* As in a C string: an empty character ends the text there, and one just past its end extends it. */
BUILTIN(erm_builtin_with_character)
{
    Units text = value_units(arguments[0]);
    Units letter = value_units(arguments[2]);
    size_t index = (uint32_t)value_integer(arguments[1]);
    if (index > text.length)
        return erm_as_text(arguments[0]);
    if (!letter.length)
        return erm_substring(model, text, 0, (int64_t)index);
    uint16_t *units = NULL;
    Value changed = string_allocate(model->heap, text.length + (index == text.length), &units);
    memcpy(units, text.units, text.length * sizeof *units);
    units[index] = letter.units[0];
    erm_charge_text(model, text.length);
    return changed;
}

/* The functions on text, and those on numbers that have no operation in the IR. */
#include "runtime/qsp/model/model.h"

#include "ir/code/arithmetic.h"

#include <math.h>

typedef uint16_t Block __attribute__((vector_size(16)));

/* Gives false, and leaves the block unwritten, unless each of its units is of ASCII or a Russian letter. */
static inline bool change_block(uint16_t *units, const uint16_t *source, bool upper)
{
    Block block;
    memcpy(&block, source, sizeof block);
    Block rare = (Block)((block >= 128) & (block - 0x410 >= 0x40));
    uint64_t halves[2];
    memcpy(halves, &rare, sizeof halves);
    if (halves[0] | halves[1])
        return false;
    uint16_t latin = upper ? 'a' : 'A';
    uint16_t russian = upper ? 0x430 : 0x410;
    Block step = (Block)((block - latin < 26) | (block - russian < 0x20)) & 32;
    block = upper ? block - step : block + step;
    memcpy(units, &block, sizeof block);
    return true;
}

static inline void change_case(Model *model, uint16_t *units, Units text, bool upper)
{
    enum {
        LANES = sizeof(Block) / sizeof(uint16_t),
        WORK_OF_A_RARE_LETTER = 3
    };
    size_t rare = 0;
    for (size_t i = 0; i < text.length;) {
        /* The last block overlaps the one before it. */
        size_t end = i + LANES < text.length ? i + LANES : text.length;
        if (end >= LANES && change_block(units + end - LANES, text.units + end - LANES, upper))
            i = end;
        for (; i < end; i++) {
            rare += !qsp_has_simple_case(text.units[i]);
            units[i] = upper ? qsp_upper(text.units[i]) : qsp_lower(text.units[i]);
        }
    }
    vm_charge(model->vm, 2 + text.length / 2 + WORK_OF_A_RARE_LETTER * rare);
}

Value qsp_folded(Model *model, Units text)
{
    uint16_t *units;
    Value folded = string_allocate(model->heap, text.length, &units);
    change_case(model, units, text, true);
    return folded;
}

uint16_t *qsp_fold_key(uint16_t *out, Units text, bool quoted)
{
    for (size_t i = 0; i < text.length; i++) {
        if (UNLIKELY(text.units[i] == '\'') && quoted)
            *out++ = '\'';
        *out++ = qsp_upper(text.units[i]);
    }
    return out;
}

Value qsp_scratch_folded(Model *model, Units text)
{
    Value *scratch = &qsp_state(model)->scratch;
    String *string = string_reuse(model->heap, scratch, text.length);
    string->length = (uint32_t)text.length;
    change_case(model, string->room, text, true);
    return *scratch;
}

bool qsp_is_blank_text(const Model *model, Value text)
{
    return qsp_trim_for(value_units(text), qsp_state(model)->legacy).length == 0;
}

Value qsp_optional_path(const Model *model, const Value *arguments, uint32_t count, uint32_t index)
{
    return index < count && !qsp_is_blank_text(model, arguments[index]) ? arguments[index]
                                                                        : empty_string_value();
}

/* Part of `whole` as a string. */
static Value substring(Model *model, Value whole, Units part)
{
    if (!part.length)
        return empty_string_value();
    if (part.length == value_string(whole)->length)
        return value_retain(whole);
    qsp_charge_text(model, part.length);
    return string_from_units(model->heap, part);
}

BUILTIN(qsp_do_ucase)
{
    return qsp_folded(model, value_units(arguments[0]));
}

BUILTIN(qsp_do_lcase)
{
    Units text = value_units(arguments[0]);
    uint16_t *units;
    Value lowered = string_allocate(model->heap, text.length, &units);
    change_case(model, units, text, false);
    return lowered;
}

BUILTIN(qsp_do_trim)
{
    Units text = value_units(arguments[0]);
    qsp_charge_scan(model, text.length);
    return substring(model, arguments[0], qsp_trim_for(text, qsp_state(model)->legacy));
}

BUILTIN(qsp_do_label)
{
    qsp_charge_scan(model, value_string(arguments[0])->length);
    return qsp_folded(model, qsp_trim(value_units(arguments[0])));
}

/* From a place counted from 1 to an offset. */
static size_t offset_of(int32_t place)
{
    int32_t offset = wrapping_subtract(place, 1);
    return offset < 0 ? 0 : (size_t)offset;
}

BUILTIN(qsp_do_mid)
{
    Value part = string_part(model->heap, arguments[0], wrapping_subtract(value_integer(arguments[1]), 1),
                             qsp_number_or(arguments, count, 2, INT32_MAX));
    qsp_charge_text(model, part == arguments[0] ? 0 : value_string(part)->length);
    return part;
}

BUILTIN(qsp_do_instr)
{
    Units text = value_units(arguments[0]);
    Units sought = value_units(arguments[1]);
    size_t start = offset_of(qsp_number_or(arguments, count, 2, 1));
    if (start >= text.length)
        return integer_value(0);
    int32_t found = sought.length ? units_find(text, sought, start) : (int32_t)start;
    qsp_charge_scan(model, (found < 0 ? text.length : (size_t)found + sought.length) - start);
    return integer_value(found + 1);
}

BUILTIN(qsp_do_replace)
{
    Units text = value_units(arguments[0]);
    Units old = value_units(arguments[1]);
    Units replacement = value_units(count > 2 ? arguments[2] : NO_VALUE);
    int32_t allowed = qsp_number_or(arguments, count, 3, INT32_MAX);
    qsp_charge_scan(model, text.length);
    int32_t found = old.length && allowed > 0 ? units_find(text, old, 0) : -1;
    if (found < 0)
        return substring(model, arguments[0], text);
    /* Room for the usual case, in which the text grows by little. */
    uint16_t *units;
    Value result = string_allocate(model->heap, text.length + replacement.length, &units);
    ((String *)value_object(result))->length = 0;
    size_t done = 0;
    for (; found >= 0; found = --allowed ? units_find(text, old, done) : -1) {
        string_append_units(model->heap, &result, (Units){text.units + done, (size_t)found - done});
        string_append_units(model->heap, &result, replacement);
        done = (size_t)found + old.length;
        vm_charge(model->vm, 4);
    }
    string_append_units(model->heap, &result, qsp_after(text, done));
    qsp_charge_text(model, value_string(result)->length);
    return result;
}

/* A bell curve about `mean`, cut off at the bounds; the farther bound is three deviations away. */
static int32_t random_near(Vm *vm, int32_t a, int32_t b, int32_t mean)
{
    double to_a = fabs((double)a - mean);
    double to_b = fabs((double)b - mean);
    double deviation = fmax(to_a, to_b) / 3;
    double nearest = (a <= mean) == (mean <= b) ? 0 : fmin(to_a, to_b) / deviation;
    for (;;) {
        int32_t candidate = vm_random_between(vm, a, b);
        double distance = ((double)candidate - mean) / deviation;
        vm_charge(vm, 16);
        if (vm_random(vm) <= UINT32_MAX * exp((nearest * nearest - distance * distance) / 2))
            return candidate;
    }
}

/* With no arguments it is RND. */
BUILTIN(qsp_do_rand)
{
    int32_t a = qsp_number_or(arguments, count, 0, 1000);
    int32_t b = qsp_number_or(arguments, count, 1, count && qsp_state(model)->legacy ? 0 : 1);
    if (count == 3 && a != b)
        return integer_value(random_near(model->vm, a, b, value_integer(arguments[2])));
    return integer_value(vm_random_between(model->vm, a, b));
}

BUILTIN(qsp_do_rgb)
{
    uint32_t colour = 0;
    for (uint32_t i = 0; i < 4; i++) {
        int32_t level = qsp_number_or(arguments, count, i, UINT8_MAX);
        level = level < 0 ? 0 : level;
        colour |= (uint32_t)(level > UINT8_MAX ? UINT8_MAX : level) << 8 * i;
    }
    return integer_value((int32_t)colour);
}

BUILTIN(qsp_do_qspver)
{
    return string_from_units(model->heap, qsp_state(model)->legacy ? QSP_UNITS("5.7.0") : QSP_UNITS("5.9.5"));
}

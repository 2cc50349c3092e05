/* Floats, numbers to and from text, and random numbers. Nothing here depends on the C locale. */
#include "runtime/erm/builtins/builtins.h"

#include "ir/code/arithmetic.h"

#include <math.h>

static float float_argument(Value value)
{
    return float_from_bits(value_integer(value));
}

static Value float_value(float value)
{
    return integer_value(float_to_bits(value));
}

BUILTIN(erm_builtin_normalise)
{
    return integer_value(finite_bits(float_argument(arguments[0]), float_to_bits(ERM_LARGEST_FLOAT)));
}

BUILTIN(erm_builtin_float_remainder)
{
    double divisor = float_argument(arguments[1]);
    double quotient = float_argument(arguments[0]) / divisor;
    return float_value((float)((quotient - trunc(quotient)) * divisor));
}

/* ERA converts to 64 bits and keeps the low 32. */
BUILTIN(erm_builtin_round)
{
    double value = float_argument(arguments[0]);
    int32_t direction = value_integer(arguments[1]);
    double whole = direction == ERM_TOWARD_ZERO ? trunc(value)
                   : direction == 0             ? round(value)
                   : direction < 0              ? floor(value)
                                                : ceil(value);
    return integer_value(fabs(whole) < 0x1p63 ? (int32_t)(uint32_t)(int64_t)whole : 0);
}

/* Three decimals, with halves away from zero. */
void erm_append_float(Heap *heap, Buffer *output, float value)
{
    if (!isfinite(value)) {
        buffer_append(heap, output, isnan(value) ? SLICE("NAN") : value < 0 ? SLICE("-INF") : SLICE("INF"));
        return;
    }
    double thousandths = round(fabs((double)value) * 1000);
    double fraction = fmod(thousandths, 1000);
    buffer_format(heap, output, "%s%.0f.%03d", value < 0 && thousandths > 0 ? "-" : "",
                  (thousandths - fraction) / 1000, (int)fraction);
}

BUILTIN(erm_builtin_float_text)
{
    Buffer *text = &erm_state(model)->key;
    text->count = 0;
    erm_append_float(model->heap, text, float_argument(arguments[0]));
    vm_charge(model->vm, 100);
    return string_from_bytes(model->heap, buffer_slice(text));
}

/* As itoa(): only base 10 has a sign. */
BUILTIN(erm_builtin_integer_text)
{
    int32_t given = value_integer(arguments[1]);
    uint32_t base = given < 2 ? 2 : given > 16 ? 16 : (uint32_t)given;
    uint16_t digits[32];
    if (base == 10)
        return string_from_units(model->heap,
                                 (Units){digits, units_from_integer(value_integer(arguments[0]), digits)});
    uint32_t rest = (uint32_t)value_integer(arguments[0]);
    size_t start = COUNT_OF(digits);
    do {
        digits[--start] = (uint16_t) "0123456789abcdef"[rest % base];
        rest /= base;
    } while (rest);
    return string_from_units(model->heap, (Units){digits + start, COUNT_OF(digits) - start});
}

typedef struct Digits {
    Units text;
    size_t at;
} Digits;

static bool take(Digits *digits, char letter)
{
    bool found =
        digits->at < digits->text.length && ascii_lower((char)digits->text.units[digits->at]) == letter;
    digits->at += found;
    return found;
}

/* -1 where there is none. */
static int take_digit(Digits *digits)
{
    bool found = digits->at < digits->text.length && ascii_is_digit(digits->text.units[digits->at]);
    return found ? digits->text.units[digits->at++] - '0' : -1;
}

static bool take_minus(Digits *digits)
{
    return !take(digits, '+') && take(digits, '-');
}

static Digits start_number(Model *model, Value text)
{
    Digits digits = {value_units(text), 0};
    erm_charge_text(model, digits.text.length * 4);
    while (take(&digits, ' ') || take(&digits, '\t') || take(&digits, '\n') || take(&digits, '\r'))
        continue;
    return digits;
}

BUILTIN(erm_builtin_parse_integer)
{
    Digits digits = start_number(model, arguments[0]);
    bool negative = take_minus(&digits);
    uint32_t value = 0;
    for (int digit; (digit = take_digit(&digits)) >= 0;)
        value = value * 10 + (uint32_t)digit;
    return integer_value((int32_t)(negative ? 0 - value : value));
}

BUILTIN(erm_builtin_parse_float)
{
    Digits digits = start_number(model, arguments[0]);
    bool negative = take_minus(&digits);
    double value = 0;
    double exponent = 0;
    bool in_fraction = false;
    for (;;) {
        int digit = take_digit(&digits);
        if (digit >= 0 && value < 1e18) {
            value = value * 10 + digit;
            exponent -= in_fraction;
        } else if (digit >= 0) {
            exponent += !in_fraction;
        } else if (in_fraction || !(in_fraction = take(&digits, '.'))) {
            break;
        }
    }
    if (take(&digits, 'e')) {
        double sign = take_minus(&digits) ? -1 : 1;
        double written = 0;
        for (int digit; (digit = take_digit(&digits)) >= 0;)
            written = written * 10 + digit;
        exponent += sign * written;
    }
    if (value > 0)
        value = exponent < 0 ? value / pow(10, -exponent) : value * pow(10, exponent);
    return float_value((float)(negative ? -value : value));
}

/* The game's generator gives the lower bound where the bounds are the wrong way round. */
BUILTIN(erm_builtin_random)
{
    int32_t lowest = value_integer(arguments[0]);
    int32_t highest = value_integer(arguments[1]);
    return integer_value(lowest >= highest ? lowest : vm_random_between(model->vm, lowest, highest));
}

/* VR:T has a generator of its own, so that it does not disturb a sequence that VR:R has seeded. */
BUILTIN(erm_builtin_unseeded_random)
{
    ErmState *state = erm_state(model);
    uint64_t seeded = model->vm->random_state;
    model->vm->random_state = state->unseeded_random;
    Value number = erm_builtin_random(model, arguments, count);
    state->unseeded_random = model->vm->random_state;
    model->vm->random_state = seeded;
    return number;
}

BUILTIN(erm_builtin_seed)
{
    vm_seed(model->vm, (uint32_t)value_integer(arguments[0]));
    return NO_VALUE;
}

/* "2 138 945" */
void erm_append_grouped(Heap *heap, Buffer *output, int32_t value)
{
    uint16_t digits[11];
    size_t count = units_from_integer(value, digits);
    for (size_t i = 0; i < count; i++) {
        if (i > (value < 0) && (count - i) % 3 == 0 && value != -1000) /* ERA leaves that one whole */
            VECTOR_PUSH(heap, output, ' ');
        VECTOR_PUSH(heap, output, (char)digits[i]);
    }
}

static int32_t count_digits(int64_t value)
{
    int32_t count = 1;
    while (value /= 10)
        count++;
    return count;
}

static int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

/* `room` is for the digits and the point. */
static void append_with_suffix(Heap *heap, Buffer *output, int64_t size, int32_t room, int32_t most_digits)
{
    static const char suffixes[] = "KMG";
    int32_t step = 0;
    int64_t unit = 1000;
    for (; step < 2 && size >= unit * 1000; step++)
        unit *= 1000;
    int32_t whole_digits = count_digits(size / unit);
    if (whole_digits > room) {
        buffer_format(heap, output, "0%c", suffixes[least(step + 1, 2)]);
        return;
    }
    int32_t decimals = least(least(room - 1, most_digits) - whole_digits, 3 * (step + 1));
    int64_t fraction = size % unit;
    for (int32_t dropped = 3 * (step + 1) - decimals; dropped > 0; dropped--)
        fraction /= 10;
    buffer_format(heap, output, "%d", (int)(size / unit));
    if (fraction)
        buffer_format(heap, output, ".%0*d", decimals, (int)fraction);
    VECTOR_PUSH(heap, output, suffixes[step]);
}

/* "-1.23G" */
void erm_append_quantity(Heap *heap, Buffer *output, int32_t value, int32_t longest, int32_t most_digits)
{
    int32_t sign = value < 0;
    most_digits = longest > sign ? least(longest - sign, most_digits) : 0;
    if (most_digits > 0 && (count_digits(value) <= most_digits || most_digits == 1)) {
        buffer_format(heap, output, "%d", most_digits > 1 ? value : clamp_wide(value, 9));
        return;
    }
    if (sign)
        VECTOR_PUSH(heap, output, '-');
    if (most_digits > 0)
        append_with_suffix(heap, output,
                           value == INT32_MIN ? INT32_MAX
                           : sign             ? -value
                                              : value,
                           longest - 1 - sign, most_digits);
}

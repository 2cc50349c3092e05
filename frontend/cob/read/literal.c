#include "frontend/cob/read/literal.h"

static int digit_value(char letter)
{
    if (ascii_is_digit(letter))
        return letter - '0';
    letter = ascii_lower(letter);
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 16;
}

bool bos_read_number(Slice text, BosNumber *number)
{
    *number = (BosNumber){0};
    bool hex = text.length > 2 && text.bytes[0] == '0' && ascii_lower(text.bytes[1]) == 'x';
    int base = hex ? 16 : 10;
    size_t at = hex ? 2 : 0;
    for (; at < text.length && digit_value(text.bytes[at]) < base; at++) {
        number->whole = number->whole * (uint64_t)base + (uint64_t)digit_value(text.bytes[at]);
        if (number->whole > UINT32_MAX)
            return false;
    }
    if (at == text.length)
        return true;
    if (hex || text.bytes[at] != '.')
        return false;
    number->fraction = slice_after(text, at + 1);
    while (++at < text.length)
        if (!ascii_is_digit(text.bytes[at]))
            return false;
    return true;
}

int64_t bos_scale_number(BosNumber number, BosScale scale)
{
    /* Long multiplication, in halves so that the last bit and `inexact` decide the rounding. */
    uint64_t factor = 2 * (uint64_t)scale.numerator, carry = 0;
    bool inexact = false;
    for (size_t i = number.fraction.length; i-- > 0;) {
        carry += factor * (uint64_t)(number.fraction.bytes[i] - '0');
        inexact |= carry % 10 != 0;
        carry /= 10;
    }
    uint64_t product = number.whole * factor + carry;
    uint64_t halves = scale.denominator == 1 ? product : product / scale.denominator, value = halves / 2;
    inexact |= halves * scale.denominator != product;
    value += scale.nearest && (halves & 1) && (inexact || (value & 1));
    return number.negative ? -(int64_t)value : (int64_t)value;
}

double bos_real_number(BosNumber number)
{
    double real = 0;
    for (size_t i = number.fraction.length; i-- > 0;)
        real = (real + (number.fraction.bytes[i] - '0')) / 10;
    real += (double)number.whole;
    return number.negative ? -real : real;
}

bool bos_read_scale(const char *text, BosScale *scale)
{
    size_t length = strcspn(text, "/");
    int64_t numerator, denominator = 1;
    if (!slice_to_integer((Slice){text, length}, 1, BOS_LARGEST_SCALE, &numerator) ||
        (text[length] && !slice_to_integer(slice_of(text + length + 1), 1, BOS_LARGEST_SCALE, &denominator)))
        return false;
    scale->numerator = (uint32_t)numerator;
    scale->denominator = (uint32_t)denominator;
    return true;
}

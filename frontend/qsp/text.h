/* QSP's view of UTF-16 text: blanks, delimiters, letter case, numbers and variable names. */
#ifndef MODVM_FRONTEND_QSP_TEXT_H
#define MODVM_FRONTEND_QSP_TEXT_H

#include "ir/base/slice.h"
#include "ir/base/text/text.h"

/* The first three are what a variable's prefix can ask for. */
typedef enum QspType {
    QSP_NUMBER,
    QSP_TEXT,
    QSP_TUPLE,
    QSP_ANY
} QspType;

#define QSP_UNITS(literal) ((Units){(const uint16_t *)u"" literal, sizeof(u"" literal) / 2 - 1})
#define QSP_LINE_BREAK QSP_UNITS("\r\n")

extern const bool qsp_delimiters[128];

static inline bool qsp_is_blank(uint16_t unit)
{
    return unit == ' ' || unit == '\t' || unit == '\r' || unit == '\n';
}

static inline bool qsp_is_quote(uint16_t unit)
{
    return unit == '\'' || unit == '"';
}

static inline bool qsp_is_delimiter(uint16_t unit)
{
    return unit < 128 && qsp_delimiters[unit];
}

/* Each half of a surrogate pair counts for half of it. */
static inline uint32_t qsp_utf8_length(uint16_t unit)
{
    return 1U + (unit >= 0x80) + (unit >= 0x800 && (unit & 0xF800) != 0xD800);
}

uint16_t qsp_upper_slowly(uint16_t unit);
uint16_t qsp_lower_slowly(uint16_t unit);

/* ASCII and Russian letters change case with no table. */
static inline bool qsp_has_simple_case(uint16_t unit)
{
    return unit < 128 || (unit >= 0x410 && unit < 0x450);
}

static inline uint16_t qsp_lower(uint16_t unit)
{
    if (!qsp_has_simple_case(unit))
        return qsp_lower_slowly(unit);
    return (uint16_t)((unit >= 'A' && unit <= 'Z') || (unit >= 0x410 && unit < 0x430) ? unit + 32 : unit);
}

static inline uint16_t qsp_upper(uint16_t unit)
{
    if (!qsp_has_simple_case(unit))
        return qsp_upper_slowly(unit);
    return (uint16_t)((unit >= 'a' && unit <= 'z') || unit >= 0x430 ? unit - 32 : unit);
}

static inline Units qsp_between(const uint16_t *start, const uint16_t *end)
{
    return (Units){start, (size_t)(end - start)};
}

static inline const uint16_t *qsp_end(Units text)
{
    return text.length ? text.units + text.length : text.units;
}

static inline Units qsp_after(Units text, size_t count)
{
    return count ? (Units){text.units + count, text.length - count} : text;
}

/* The text's bytes, for a map. */
static inline Slice qsp_key(Units text)
{
    return (Slice){text.length ? (const char *)text.units : "", text.length * sizeof(uint16_t)};
}

static inline bool qsp_equal(Units a, Units b)
{
    return slice_equal(qsp_key(a), qsp_key(b));
}

static inline bool qsp_starts_with(Units text, Units prefix)
{
    return slice_starts_with(qsp_key(text), qsp_key(prefix));
}

static inline Units qsp_skip_blanks(Units text)
{
    while (text.length && qsp_is_blank(text.units[0]))
        text = qsp_after(text, 1);
    return text;
}

/* Eight units that the compiler works on at once. A comparison gives all ones or zeros in each. */
typedef uint16_t QspLanes __attribute__((vector_size(16)));
#define QSP_LANE_COUNT 8

/* The first unit that is one of the two, or the text's end. */
static inline const uint16_t *qsp_find_units(Units text, uint16_t one, uint16_t other)
{
    const uint16_t *at = text.units;
    const uint16_t *end = qsp_end(text);
    for (; end - at >= QSP_LANE_COUNT; at += QSP_LANE_COUNT) {
        QspLanes lanes;
        uint64_t halves[2];
        memcpy(&lanes, at, sizeof lanes);
        lanes = (QspLanes)((lanes == one) | (lanes == other));
        memcpy(halves, &lanes, sizeof halves);
        if (!(halves[0] | halves[1]))
            continue;
        if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
            return at + (halves[0] ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) / 16;
        break;
    }
    while (at < end && *at != one && *at != other)
        at++;
    return at;
}

Units qsp_trim(Units text);
/* As the engine trims at run time: 5.7 leaves line breaks. */
Units qsp_trim_for(Units text, bool legacy);
/* How many units come before the first delimiter. */
size_t qsp_name_length(Units text);

void qsp_append(Heap *heap, UnitBuffer *buffer, Units text);
/* In single quotes, with those inside doubled. */
void qsp_append_quoted(Heap *heap, UnitBuffer *buffer, Units text);

static inline Units qsp_buffer_units(const UnitBuffer *buffer)
{
    return (Units){buffer->items, buffer->count};
}

/* New text in `heap`. */
Units qsp_fold(Heap *heap, Units text);
void qsp_free_folded(Heap *heap, Units folded);
Units qsp_from_utf8(Heap *heap, Slice text);
Slice qsp_to_utf8(Heap *heap, Units text);
/* The start of `text`, up to a line break, for a message. */
const char *qsp_excerpt(Heap *heap, Units text);

/* Takes the digits off the start of `text`. They wrap; 5.9 turns a negative outcome into the greatest. */
int32_t qsp_take_digits(Units *text, bool legacy);
/* Whether the text converts to a number. Blank text is 0. */
bool qsp_text_to_number(Units text, bool legacy, int32_t *number);

/* Takes `$`, and in 5.9 `#` or `%`, off a variable's name. */
QspType qsp_take_prefix(Units *name, bool legacy);
bool qsp_is_variable_name(Units name);

#endif

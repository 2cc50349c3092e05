/* References: nothing, an integer, a string or a tuple, in 64 bits.
 *
 * Strings and tuples are counted; a program's constants are immortal, so threads share them. A function
 * borrows the values that it is given, unless it says that it takes them, and returns owned ones. Every
 * accessor accepts a value of any kind, so a hostile module cannot confuse a built-in. */
#ifndef MODVM_VM_STORE_VALUE_H
#define MODVM_VM_STORE_VALUE_H

#include "ir/base/slice.h"

/* Bit 0 says that it is counted and bits 1 and 2 give the kind. An integer is in the high half. */
typedef uint64_t Value;

typedef enum ValueKind {
    VALUE_NOTHING,
    VALUE_INTEGER,
    VALUE_STRING,
    VALUE_TUPLE
} ValueKind;

#define NO_VALUE ((Value)0)

enum {
    VALUE_COUNTED = 1,
    VALUE_TAG_MASK = 7,
    DEEPEST_TUPLE = 200,
    LONGEST_STRING = 1 << 30
};

/* 16-bit units, so that finding the nth is an index: UTF-16, or for a byte language one byte in each. */
typedef struct String {
    _Alignas(8) uint32_t references;
    uint32_t length, capacity;
    uint32_t hash;  /* 0 until it is needed */
    uint32_t start; /* in `room`; not 0 only where string_shorten() has taken off its front */
    uint16_t room[];
} String;

typedef struct Tuple {
    _Alignas(8) uint32_t references;
    uint32_t count;
    uint32_t depth; /* 1 with no tuple inside */
    uint32_t size;  /* items at every depth, shared ones counted each time, up to UINT32_MAX: a walk's work */
    Value items[];
} Tuple;

extern const String empty_string;

static inline ValueKind value_kind(Value value)
{
    return (ValueKind)(value >> 1 & 3);
}

static inline Value integer_value(int32_t integer)
{
    return (uint64_t)(uint32_t)integer << 32 | VALUE_INTEGER << 1;
}

static inline int32_t value_integer(Value value)
{
    return UNLIKELY(value & VALUE_STRING << 1) ? 0 : (int32_t)(value >> 32);
}

static inline void *value_object(Value value)
{
    return (void *)(uintptr_t)(value & ~(Value)VALUE_TAG_MASK);
}

static inline Value immortal_string_value(const String *string)
{
    return (uintptr_t)string | VALUE_STRING << 1;
}

static inline Value empty_string_value(void)
{
    return immortal_string_value(&empty_string);
}

enum {
    /* Latin, Greek and Cyrillic. */
    CONSTANT_LETTERS = 0x500
};

/* A String of one unit. */
typedef struct Letter {
    _Alignas(8) uint32_t references;
    uint32_t length, capacity, hash, start;
    uint16_t unit;
} Letter;

extern const Letter constant_letters[CONSTANT_LETTERS];

/* The string of a unit below CONSTANT_LETTERS. */
static inline Value letter_value(uint16_t unit)
{
    return (uintptr_t)&constant_letters[unit] | VALUE_STRING << 1;
}

/* The string, or the empty one. */
static inline const String *value_string(Value value)
{
    return value_kind(value) == VALUE_STRING ? value_object(value) : &empty_string;
}

static inline const uint16_t *string_units(const String *string)
{
    return string->room + string->start;
}

static inline Units value_units(Value value)
{
    const String *string = value_string(value);
    return (Units){string_units(string), string->length};
}

/* The tuple, or NULL. */
static inline const Tuple *value_tuple(Value value)
{
    return value_kind(value) == VALUE_TUPLE ? value_object(value) : NULL;
}

static inline Value value_retain(Value value)
{
    if (value & VALUE_COUNTED)
        ++*(uint32_t *)value_object(value);
    return value;
}

void value_free(Heap *heap, Value value);

static inline void value_release(Heap *heap, Value value)
{
    if ((value & VALUE_COUNTED) && --*(uint32_t *)value_object(value) == 0)
        value_free(heap, value);
}

/* Takes `value`, and releases what `place` held. */
static inline void value_replace(Heap *heap, Value *place, Value value)
{
    Value old = *place;
    *place = value;
    value_release(heap, old);
}

/* A string of `length` units, which the caller writes through `units` before any other use. */
Value string_allocate(Heap *heap, size_t length, uint16_t **units);
/* Makes `place` hold an empty string that nothing shares, with room for so many units, for the caller to
 * write. */
String *string_reuse(Heap *heap, Value *place, uint64_t room);
/* It may give a constant. */
Value string_from_units(Heap *heap, Units units);
/* These two are as IR_TEXT_PART. */
static inline Units units_part(Units text, int32_t offset, int32_t most)
{
    size_t start = offset < 0 ? 0 : (size_t)offset;
    if (start >= text.length || most <= 0)
        return (Units){text.units, 0};
    return (Units){text.units + start,
                   (size_t)most < text.length - start ? (size_t)most : text.length - start};
}

Value string_part(Heap *heap, Value whole, int32_t offset, int32_t most);
Value string_from_utf8(Heap *heap, Slice utf8);
/* Each byte becomes one unit. */
Value string_from_bytes(Heap *heap, Slice bytes);
/* The reverse: each unit's low byte. */
void string_append_bytes(Heap *heap, Buffer *output, Value string);
/* As IR_JOIN. */
Value string_join(Heap *heap, const Value *parts, size_t count);
/* As IR_APPEND. */
void string_append(Heap *heap, Value *target, const Value *parts, size_t count);
/* `units` must not lie within the target. */
void string_append_units(Heap *heap, Value *target, Units units);
/* Leaves only a part of the target, in place where nothing shares it. Returns how many units it copied. */
size_t string_shorten(Heap *heap, Value *target, Units part);
/* An immortal string, which lives until `heap` is destroyed. */
Value string_constant(Heap *heap, Units units);

uint32_t string_hash(Value string);
bool string_equal(Value a, Value b);
int string_compare(Value a, Value b);
/* Where `needle` first starts at or after `from`, or -1. Takes linear time. */
int32_t units_find(Units haystack, Units needle, size_t from);
/* Writes at most 11 units, and returns how many. */
size_t units_from_integer(int32_t integer, uint16_t *units);

/* Gives NO_VALUE where the tuple would nest deeper than DEEPEST_TUPLE. */
Value tuple_from_values(Heap *heap, const Value *items, size_t count);

#endif

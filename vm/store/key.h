/* Integers and strings as keys, for tables and for switches. */
#ifndef MODVM_VM_STORE_KEY_H
#define MODVM_VM_STORE_KEY_H

#include "vm/store/value.h"

static inline Value as_key(Value value)
{
    ValueKind kind = value_kind(value);
    return kind == VALUE_STRING || kind == VALUE_INTEGER ? value : empty_string_value();
}

static inline uint32_t integer_hash(int32_t integer)
{
    /* Twice, so that no stride of keys crowds together. */
    uint64_t mixed = (uint32_t)integer * UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)((mixed ^ mixed >> 29) * UINT64_C(0xBF58476D1CE4E5B9) >> 32);
}

static inline uint32_t key_hash(Value key)
{
    if (value_kind(key) == VALUE_INTEGER)
        return integer_hash(value_integer(key));
    uint32_t hash = value_string(key)->hash;
    return hash ? hash : string_hash(key);
}

static inline bool keys_equal(Value a, Value b)
{
    return a == b || (value_kind(a) == VALUE_STRING && value_kind(b) == VALUE_STRING && string_equal(a, b));
}

#endif

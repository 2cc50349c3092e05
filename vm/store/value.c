/* Strings and tuples. */
#include "vm/store/value.h"

#include "ir/base/map.h"
#include "ir/base/text/text.h"

enum {
    LONGEST_INTEGER = 11,
    USUAL_ROOM = 64
};

/* Its hash is set, since nothing may write to it. */
const String empty_string = {.hash = 1};

#define LETTER_HASH(unit) ((unit)*0x9E3779B1U >> 8 | 1U << 31)
#define LETTERS_1(unit) {.length = 1, .hash = LETTER_HASH(unit), 0, (unit)},
#define LETTERS_4(unit) LETTERS_1(unit) LETTERS_1((unit) + 1) LETTERS_1((unit) + 2) LETTERS_1((unit) + 3)
#define LETTERS_16(unit) LETTERS_4(unit) LETTERS_4((unit) + 4) LETTERS_4((unit) + 8) LETTERS_4((unit) + 12)
#define LETTERS_64(unit) \
    LETTERS_16(unit) LETTERS_16((unit) + 16) LETTERS_16((unit) + 32) LETTERS_16((unit) + 48)
#define LETTERS_256(unit) \
    LETTERS_64(unit) LETTERS_64((unit) + 64) LETTERS_64((unit) + 128) LETTERS_64((unit) + 192)
const Letter constant_letters[CONSTANT_LETTERS] = {LETTERS_256(0) LETTERS_256(0x100) LETTERS_256(0x200)
                                                       LETTERS_256(0x300) LETTERS_256(0x400)};
_Static_assert(offsetof(Letter, unit) == offsetof(String, room), "a letter is read as a string");

static size_t string_size(size_t capacity)
{
    return offsetof(String, room) + capacity * sizeof(uint16_t);
}

static Value counted_string_value(const String *string)
{
    return immortal_string_value(string) | VALUE_COUNTED;
}

void value_free(Heap *heap, Value value)
{
    if (value_kind(value) == VALUE_STRING) {
        String *string = value_object(value);
        heap_free(heap, string, string_size(string->capacity));
        return;
    }
    Tuple *tuple = value_object(value);
    for (uint32_t i = 0; i < tuple->count; i++)
        value_release(heap, tuple->items[i]);
    heap_free(heap, tuple, sizeof *tuple + tuple->count * sizeof(Value));
}

/* Uses up the heap's grain. */
static inline size_t rounded_capacity(Heap *heap, uint64_t length)
{
    if (length >= LONGEST_STRING)
        heap_exhaust(heap);
    return ((string_size((size_t)length) + HEAP_GRAIN - 1) / HEAP_GRAIN * HEAP_GRAIN - string_size(0)) /
           sizeof(uint16_t);
}

static inline String *new_string(Heap *heap, uint64_t length, uint64_t room)
{
    size_t capacity = rounded_capacity(heap, room);
    String *string = heap_allocate(heap, string_size(capacity));
    string->references = 1;
    string->length = (uint32_t)length;
    string->capacity = (uint32_t)capacity;
    string->hash = string->start = 0;
    return string;
}

/* Most pieces of text are so short that a call of memcpy would cost more than the copy. */
static inline uint16_t *copy_units(uint16_t *restrict target, const uint16_t *restrict source, size_t count)
{
    if (count > 16) {
        memcpy(target, source, count * sizeof *target);
    } else if (count >= 8) {
        memcpy(target, source, 16);
        memcpy(target + count - 8, source + count - 8, 16);
    } else if (count >= 4) {
        memcpy(target, source, 8);
        memcpy(target + count - 4, source + count - 4, 8);
    } else if (count) {
        target[0] = source[0];
        target[count / 2] = source[count / 2];
        target[count - 1] = source[count - 1];
    }
    return target + count;
}

Value string_allocate(Heap *heap, size_t length, uint16_t **units)
{
    String *string = new_string(heap, length, length);
    *units = string->room;
    return counted_string_value(string);
}

Value string_from_units(Heap *heap, Units units)
{
    if (units.length == 0)
        return empty_string_value();
    if (units.length == 1 && units.units[0] < CONSTANT_LETTERS)
        return letter_value(units.units[0]);
    String *string = new_string(heap, units.length, units.length);
    copy_units(string->room, units.units, units.length);
    return counted_string_value(string);
}

Value string_part(Heap *heap, Value whole, int32_t offset, int32_t most)
{
    Units part = units_part(value_units(whole), offset, most);
    return part.length && part.length == value_string(whole)->length ? value_retain(whole)
                                                                     : string_from_units(heap, part);
}

Value string_from_utf8(Heap *heap, Slice utf8)
{
    String *string = new_string(heap, 0, utf8.length);
    string->length = (uint32_t)text_to_units(utf8, string->room);
    return counted_string_value(string);
}

Value string_from_bytes(Heap *heap, Slice bytes)
{
    if (bytes.length == 1)
        return letter_value((unsigned char)bytes.bytes[0]);
    String *string = new_string(heap, bytes.length, bytes.length);
    for (size_t i = 0; i < bytes.length; i++)
        string->room[i] = (unsigned char)bytes.bytes[i];
    return counted_string_value(string);
}

void string_append_bytes(Heap *heap, Buffer *output, Value string)
{
    Units units = value_units(string);
    VECTOR_RESERVE(heap, output, output->count + units.length);
    for (size_t i = 0; i < units.length; i++)
        output->items[output->count++] = (char)units.units[i];
}

Value string_constant(Heap *heap, Units units)
{
    Value string = string_from_units(heap, units);
    string_hash(string);
    return string & ~(Value)VALUE_COUNTED;
}

size_t units_from_integer(int32_t integer, uint16_t *units)
{
    uint32_t magnitude = integer < 0 ? 0 - (uint32_t)integer : (uint32_t)integer;
    size_t length = 1 + (integer < 0);
    units[0] = '-';
    if (magnitude < 100) {
        /* With no branch on the length. */
        units[length - 1] = (uint16_t)('0' + magnitude / 10);
        length += magnitude >= 10;
        units[length - 1] = (uint16_t)('0' + magnitude % 10);
        return length;
    }
    for (uint64_t power = 10; power <= magnitude; power *= 10)
        length++;
    uint16_t *digit = units + length;
    do
        *--digit = (uint16_t)('0' + magnitude % 10);
    while (magnitude /= 10);
    return length;
}

/* At least the length of the parts when joined. */
static inline uint64_t joined_room(const Value *parts, size_t count)
{
    uint64_t room = 0;
    for (size_t i = 0; i < count; i++)
        room += value_kind(parts[i]) == VALUE_INTEGER ? LONGEST_INTEGER : value_string(parts[i])->length;
    return room;
}

static inline void add_parts(String *string, const Value *parts, size_t count)
{
    uint16_t *first = string->room + string->start;
    uint16_t *end = first + string->length;
    for (size_t i = 0; i < count; i++) {
        if (value_kind(parts[i]) == VALUE_INTEGER) {
            end += units_from_integer(value_integer(parts[i]), end);
        } else {
            const String *part = value_string(parts[i]);
            end = copy_units(end, string_units(part), part->length);
        }
    }
    string->length = (uint32_t)(end - first);
}

Value string_join(Heap *heap, const Value *parts, size_t count)
{
    if (count == 1 && value_kind(parts[0]) == VALUE_STRING)
        return value_retain(parts[0]);
    String *string = new_string(heap, 0, joined_room(parts, count));
    add_parts(string, parts, count);
    return counted_string_value(string);
}

static bool is_unshared_string(Value value)
{
    return value_kind(value) == VALUE_STRING && (value & VALUE_COUNTED) &&
           value_string(value)->references == 1;
}

String *string_reuse(Heap *heap, Value *place, uint64_t room)
{
    if (UNLIKELY(!is_unshared_string(*place) || value_string(*place)->capacity < room))
        value_replace(heap, place,
                      counted_string_value(new_string(heap, 0, room < USUAL_ROOM ? USUAL_ROOM : room)));
    String *string = value_object(*place);
    string->length = string->hash = string->start = 0;
    return string;
}

/* Growing by half keeps a run of appends linear. */
static uint64_t grown_room(uint64_t needed)
{
    return needed + needed / 2 < LONGEST_STRING ? needed + needed / 2 : needed;
}

static String *copy_with_room(Heap *heap, Value value, uint64_t extra)
{
    const String *old = value_string(value);
    String *string = new_string(heap, old->length, grown_room(old->length + extra));
    copy_units(string->room, string_units(old), old->length);
    return string;
}

/* The target as a string that nothing shares, with room for `extra` more units. */
static inline String *make_room(Heap *heap, Value *target, uint64_t extra)
{
    String *string = value_object(*target);
    if (!is_unshared_string(*target) ||
        UNLIKELY(string->start && string->start + string->length + extra > string->capacity)) {
        value_replace(heap, target, counted_string_value(copy_with_room(heap, *target, extra)));
        return value_object(*target);
    }
    if (string->length + extra > string->capacity) {
        size_t capacity = rounded_capacity(heap, grown_room(string->length + extra));
        string = heap_resize(heap, string, string_size(string->capacity), string_size(capacity));
        string->capacity = (uint32_t)capacity;
        *target = counted_string_value(string);
    }
    string->hash = 0;
    return string;
}

void string_append(Heap *heap, Value *target, const Value *parts, size_t count)
{
    uint64_t extra = joined_room(parts, count);
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(parts[i] == *target)) {
            String *string = copy_with_room(heap, *target, extra);
            add_parts(string, parts, count);
            value_replace(heap, target, counted_string_value(string));
            return;
        }
    }
    add_parts(make_room(heap, target, extra), parts, count);
}

void string_append_units(Heap *heap, Value *target, Units units)
{
    String *string = make_room(heap, target, units.length);
    copy_units(string->room + string->start + string->length, units.units, units.length);
    string->length += (uint32_t)units.length;
}

size_t string_shorten(Heap *heap, Value *target, Units part)
{
    enum {
        MOST_SPARE = 256 /* units, beyond three for each that is left; so a run of cuts is linear */
    };
    String *string = value_object(*target);
    if (UNLIKELY(!part.length || !is_unshared_string(*target) ||
                 string->capacity > 4 * part.length + MOST_SPARE)) {
        value_replace(heap, target, string_from_units(heap, part));
        return part.length;
    }
    string->start = (uint32_t)(part.units - string->room);
    string->length = (uint32_t)part.length;
    string->hash = 0;
    return 0;
}

uint32_t string_hash(Value string)
{
    String *text = (String *)value_string(string);
    if (text->hash == 0 && text->length == 1) {
        text->hash = LETTER_HASH(string_units(text)[0]);
    } else if (text->hash == 0) {
        uint32_t hash =
            text->length ? (uint32_t)hash_bytes(string_units(text), text->length * sizeof(uint16_t)) : 0;
        text->hash = hash ? hash : 1;
    }
    return text->hash;
}

bool string_equal(Value a, Value b)
{
    const String *left = value_string(a);
    const String *right = value_string(b);
    return left == right || (left->length == right->length && memcmp(string_units(left), string_units(right),
                                                                     left->length * sizeof(uint16_t)) == 0);
}

int string_compare(Value a, Value b)
{
    const String *left = value_string(a);
    const String *right = value_string(b);
    uint32_t shared = left->length < right->length ? left->length : right->length;
    uint32_t same = 0;
    while (same + 4 <= shared &&
           memcmp(string_units(left) + same, string_units(right) + same, 4 * sizeof(uint16_t)) == 0)
        same += 4;
    for (uint32_t i = same; i < shared; i++)
        if (string_units(left)[i] != string_units(right)[i])
            return string_units(left)[i] < string_units(right)[i] ? -1 : 1;
    return (left->length > right->length) - (left->length < right->length);
}

Value tuple_from_values(Heap *heap, const Value *items, size_t count)
{
    uint32_t depth = 0;
    uint64_t size = count;
    for (size_t i = 0; i < count; i++) {
        const Tuple *inner = value_tuple(items[i]);
        if (inner) {
            depth = inner->depth > depth ? inner->depth : depth;
            size += inner->size;
        }
    }
    if (depth >= DEEPEST_TUPLE)
        return NO_VALUE;
    if (count > INT32_MAX / sizeof(Value))
        heap_exhaust(heap);
    Tuple *tuple = heap_allocate(heap, sizeof *tuple + count * sizeof(Value));
    tuple->references = 1;
    tuple->count = (uint32_t)count;
    tuple->depth = depth + 1;
    tuple->size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        tuple->items[i] = value_retain(items[i]);
    return (uintptr_t)tuple | VALUE_TUPLE << 1 | VALUE_COUNTED;
}

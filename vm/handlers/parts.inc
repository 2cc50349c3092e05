/* Handlers that look at a part of a string. */
/* clang-format off */

#define ITEM_LENGTH(name, D, T, ITEM) \
    name##_##D##T##ITEM: D(ip->a) = (int32_t)value_string(table_get(TABLE_##T, ITEM(ip->c)))->length; NEXT();
EACH_DSS(ITEM_LENGTH, ITEM_LENGTH)

/* The list is the text, the place, the number of the first place, and the length. */
TEXT_PART: {
    Value whole = FETCH(ip->list[0]);
    NOTE_PLACE();
    int32_t offset = wrapping_subtract(FETCH_RAW(ip->list[1]), value_integer(ip->list[2]));
    int32_t most = FETCH_RAW(ip->list[3]);
    Value *place = PLACE_OF(ip->second);
    size_t copied;
    if (*place == whole && value_kind(whole) == VALUE_STRING) {
        copied = string_shorten(vm->heap, place, units_part(value_units(whole), offset, most));
    } else {
        value_replace(vm->heap, place, string_part(vm->heap, whole, offset, most));
        copied = *place == whole ? 0 : value_string(*place)->length;
    }
    if (most <= 1)
        NEXT();
    CHARGE(STRING_WORK + copied / UNITS_PER_WORK);
    NEXT_IF_FUEL();
}

/* In the rest the length is 1, the text is reference b, and the place is register c, counted from d. */
#define LETTER_OFFSET() COMPUTE_MAXIMUM(wrapping_subtract(F(ip->c), ip->d), 0)

/* To reference a. */
TEXT_LETTER: {
    const String *text = value_string(REFERENCE(ip->b));
    int32_t offset = LETTER_OFFSET();
    if (LIKELY((uint32_t)offset < text->length && string_units(text)[offset] < CONSTANT_LETTERS)) {
        value_replace(vm->heap, &REFERENCE(ip->a), letter_value(string_units(text)[offset]));
        NEXT();
    }
    NOTE_PLACE();
    value_replace(vm->heap, &REFERENCE(ip->a), string_part(vm->heap, REFERENCE(ip->b), offset, 1));
    NEXT();
}

/* Tests whether its being the text `first` is a. */
#define JUMP_LETTER(name, operand) \
    name: { \
        const String *text = value_string(REFERENCE(ip->b)); \
        const String *other = value_string(operand); \
        uint32_t offset = (uint32_t)LETTER_OFFSET(); \
        bool same = LIKELY(offset < text->length) ? other->length == 1 && string_units(other)[0] == string_units(text)[offset] \
                                                  : other->length == 0; \
        if (same == ip->a) \
            TAKE_NEXT_JUMP(); \
        SKIP_NEXT_JUMP(); \
    }
JUMP_LETTER(JUMP_LETTER_CONSTANT, ip->first)
JUMP_LETTER(JUMP_LETTER_REFERENCE, REFERENCE(ip->e))

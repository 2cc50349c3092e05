/* Handlers that move references and build strings. */
/* clang-format off */

#define COPY(name, P, V) name##_##P##V: value_replace(vm->heap, &P(ip->first), value_retain(V(ip->second))); NEXT();
EACH_PV(COPY, COPY)

/* From register a, which is not needed again. */
#define TAKE(name, P) name##_##P: value_replace(vm->heap, &P(ip->first), take(&REFERENCE(ip->a))); NEXT();
EACH_P(TAKE, TAKE)

#define BOX(name, P, S) name##_##P##S: put_integer(vm, &P(ip->first), S(ip->a)); NEXT();
EACH_PS(BOX, BOX)

#define READ_REFERENCE(name, read, D, V) name##_##D##V: D(ip->a) = (int32_t)read(V(ip->first)); NEXT();
#define LENGTH_OF(value) value_string(value)->length
EACH_DV(READ_REFERENCE, UNBOX, value_integer)
EACH_DV(READ_REFERENCE, TEXT_LENGTH, LENGTH_OF)

/* In these three the destination is `second`, and the sources are the c in the list. */
JOIN: {
    FETCH_LIST(ip->list, ip->c);
    NOTE_PLACE();
    Value joined = string_join(vm->heap, values, (size_t)ip->c);
    CHARGE(STRING_WORK + value_string(joined)->length / UNITS_PER_WORK);
    value_replace(vm->heap, PLACE_OF(ip->second), joined);
    NEXT_IF_FUEL();
}

/* What stays where it was costs nothing. */
#define APPEND_TO(place_expression, parts, count) { \
        Value *place = (place_expression); \
        const String *before = value_string(*place); \
        uint32_t kept = before->length; \
        uintptr_t address = (uintptr_t)before; \
        string_append(vm->heap, place, parts, (size_t)(count)); \
        const String *after = value_string(*place); \
        CHARGE(STRING_WORK + (after->length - ((uintptr_t)after == address ? kept : 0)) / UNITS_PER_WORK); \
        NEXT_IF_FUEL(); \
    }

APPEND:
    FETCH_LIST(ip->list, ip->c);
    NOTE_PLACE();
    APPEND_TO(PLACE_OF(ip->second), values, ip->c)

TEXT_COMPARE: {
    Value left = FETCH(ip->list[0]);
    Value right = FETCH(ip->list[1]);
    CHARGE(COMPUTE_MINIMUM(LENGTH_OF(left), LENGTH_OF(right)) / 4);
    ASSIGN(ip->second, integer_value(string_compare(left, right)));
    NEXT_IF_FUEL();
}

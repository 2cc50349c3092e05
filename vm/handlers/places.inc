/* Handlers that reach a remembered cell in place of the built-in that follows them; see store/places.h. */
/* clang-format off */

/* The constant is `first`, the keys are registers b, c and d, and the value is a. */
#define AT_PLACE(second_key, third_key, access) { \
        PlacedInteger *cell = places_find(&vm->places, (PlaceKey){ip->first, {F(ip->b), F(second_key), F(third_key)}}); \
        if (UNLIKELY(!cell || fuel < BUILTIN_WORK)) \
            NEXT(); \
        access; \
        CHARGE(BUILTIN_WORK); \
        ip += 2; \
        DISPATCH(); \
    }
#define READ_PLACE(name, D) \
    name##_##D: AT_PLACE(ip->b, ip->b, D(ip->a) = *cell) \
    name##_BY_MORE_##D: AT_PLACE(ip->c, ip->d, D(ip->a) = *cell)
#define WRITE_PLACE(name, S) \
    name##_##S: AT_PLACE(ip->b, ip->b, *cell = S(ip->a)) \
    name##_BY_MORE_##S: AT_PLACE(ip->c, ip->d, *cell = S(ip->a))
EACH_D(READ_PLACE, READ_PLACE)
EACH_S(WRITE_PLACE, WRITE_PLACE)

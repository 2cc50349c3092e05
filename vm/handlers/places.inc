/* Handlers that may spare the built-in that follows them: by a remembered cell (see store/places.h), or by
 * its shortcut. */
/* clang-format off */

/* The constant is `first`, and the value is a. */
#define AT_PLACE(access) { \
        access; \
        CHARGE(BUILTIN_WORK); \
        ip += 2; \
        DISPATCH(); \
    }
/* The keys are registers b, c and d. */
#define BY_KEYS(second_key, third_key, access) { \
        PlacedInteger *cell = places_find(&vm->places, (PlaceKey){ip->first, {F(ip->b), F(second_key), F(third_key)}}); \
        if (UNLIKELY(!cell || fuel < BUILTIN_WORK)) \
            NEXT(); \
        AT_PLACE(access) \
    }
/* The key is register b, and c is the constant's hash. */
#define BY_KEY(access) \
    if (LIKELY(vm->places.items && fuel >= BUILTIN_WORK)) { \
        const KnownPlace *known = places_glance(&vm->places, (uint32_t)ip->c, F(ip->b)); \
        PlacedInteger *cell = known->place; \
        if (LIKELY(known->key.constant == ip->first && known->key.keys[0] == F(ip->b))) \
            AT_PLACE(access) \
    } \
    BY_KEYS(ip->b, ip->b, access)
#define READ_PLACE(name, D) \
    name##_##D: BY_KEY(D(ip->a) = *cell) \
    name##_BY_MORE_##D: BY_KEYS(ip->c, ip->d, D(ip->a) = *cell)
#define WRITE_PLACE(name, S) \
    name##_##S: BY_KEY(*cell = S(ip->a)) \
    name##_BY_MORE_##S: BY_KEYS(ip->c, ip->d, *cell = S(ip->a))
EACH_D(READ_PLACE, READ_PLACE)
EACH_S(WRITE_PLACE, WRITE_PLACE)

/* a = the shortcut in `first`, of the constant b and of c and d. */
#define TRY_SHORTCUT(name, D, S, T) name##_##D##S##T: { \
        int64_t result = UNLIKELY(fuel < BUILTIN_WORK) ? SHORTCUT_DECLINED \
                         : ((Shortcut)(uintptr_t)ip->first)(model, task, ip->b, S(ip->c), T(ip->d)); \
        if (UNLIKELY(result < 0)) \
            NEXT(); \
        D(ip->a) = (int32_t)(uint32_t)result; \
        CHARGE(BUILTIN_WORK); \
        ip += 2; \
        DISPATCH(); \
    }
EACH_DSS(TRY_SHORTCUT, SHORTCUT)

/* Handlers for jumps and switches. */
/* clang-format off */

/* A JUMP goes forward, and a LOOP back. */
JUMP: GO_FORWARD();
LOOP: LOOP_IF(true);

/* The end of one arm of a choice. */
#define MOVE_AND_JUMP(name, D, S) name##_##D##S: D(ip->a) = S(ip->b); GO_FORWARD();
#define ADD_AND_JUMP(name, D, X, Y) name##_##D##X##Y: D(ip->a) = wrapping_add(X(ip->b), Y(ip->c)); GO_FORWARD();
EACH_DS(MOVE_AND_JUMP, MOVE_AND_JUMP)
EACH_DDS(ADD_AND_JUMP, ADD_AND_JUMP)

#define COMPUTE_BELOW(x, y) ((uint32_t)(x) < (uint32_t)(y))
#define COMPUTE_NOT_BELOW(x, y) ((uint32_t)(x) >= (uint32_t)(y))

#define JUMP_TEST(test, X, Y) \
    JUMP_##test##_##X##Y: \
        if (!COMPUTE_##test(X(ip->a), Y(ip->b))) \
            NEXT(); \
        GO_FORWARD();
#define LOOP_TEST(test, X, Y) LOOP_##test##_##X##Y: LOOP_IF(COMPUTE_##test(X(ip->a), Y(ip->b)));
#define EACH_PLAIN_TEST(M) \
    EACH_DS(M, EQUAL) EACH_DS(M, NOT_EQUAL) EACH_DS(M, LESS) EACH_DS(M, GREATER_EQUAL) EACH_DS(M, BELOW) EACH_DS(M, NOT_BELOW)
EACH_PLAIN_TEST(JUMP_TEST)
EACH_PLAIN_TEST(LOOP_TEST)

#define TEST_BITS(name, any, X) name##_##X: JUMP_IF(((X(ip->a) & ip->b) != 0) == (any));
EACH_D(TEST_BITS, JUMP_NO_BITS, false)
EACH_D(TEST_BITS, JUMP_ANY_BITS, true)

/* The bottom of a counted loop: a += b, then test a against c. */
#define STEP(test, D, BY, LIMIT) \
    STEP_##test##_##D##BY##LIMIT: { \
        int32_t counter = D(ip->a) = wrapping_add(D(ip->a), BY(ip->b)); \
        LOOP_IF(COMPUTE_##test(counter, LIMIT(ip->c))); \
    }
EACH_DSS(STEP, EQUAL) EACH_DSS(STEP, NOT_EQUAL) EACH_DSS(STEP, LESS) EACH_DSS(STEP, GREATER_EQUAL)
EACH_DSS(STEP, GREATER) EACH_DSS(STEP, LESS_EQUAL)

/* The bottom of a loop that runs so many times and keeps an index: a += b, then register c counts down. */
#define ADD_AND_COUNT_DOWN(name, D) \
    name##_##D: \
        D(ip->a) = wrapping_add(D(ip->a), ip->b); \
        LOOP_IF((F(ip->c) = wrapping_subtract(F(ip->c), 1)) > 0);
EACH_D(ADD_AND_COUNT_DOWN, ADD_AND_COUNT_DOWN)

#define TEST_TEXT(one, other, same) { \
        const String *left = value_string(one); \
        const String *right = value_string(other); \
        bool equal = left == right; \
        if (!equal && left->length == right->length && \
            (!left->length || (string_units(left)[0] == string_units(right)[0] && \
                               string_units(left)[left->length - 1] == string_units(right)[left->length - 1]))) { \
            equal = memcmp(string_units(left), string_units(right), left->length * sizeof(uint16_t)) == 0; \
            CHARGE(left->length / UNITS_PER_WORK); \
        } \
        if (equal == (same)) \
            TAKE_NEXT_JUMP(); \
        SKIP_NEXT_JUMP(); \
    }
/* Jumps if their being the same is c. */
#define JUMP_TEXT(name, X, Y) name##_##X##Y: TEST_TEXT(X(ip->first), Y(ip->second), ip->c)
EACH_VV(JUMP_TEXT, JUMP_TEXT)

#define JUMP_KIND(name, same, X) name##_##X: JUMP_IF(((int32_t)value_kind(X(ip->second)) == ip->c) == (same));
EACH_V(JUMP_KIND, JUMP_KIND, true)
EACH_V(JUMP_KIND, JUMP_OTHER_KIND, false)

/* A switch on `second` is followed by the default's jump, then by one for each case. */

/* The cases are the c integers from e on. */
SWITCH_DENSE: {
    uint32_t offset = (uint32_t)FETCH_RAW(ip->second) - (uint32_t)ip->e;
    ip += offset < (uint32_t)ip->c ? offset + 1 : 0;
    TAKE_NEXT_JUMP();
}

/* The list is a hash table of c + 1 pairs: a key, and its case from 1. An empty pair is two zeros. */
#define SWITCH_BY_HASH(hash, equal) \
    for (uint32_t probe = (hash);; probe++) { \
        const Operand *pair = ip->list + 2 * (size_t)(probe & (uint32_t)ip->c); \
        if (pair[0] == NO_VALUE || (equal)) { \
            ip += pair[1]; \
            TAKE_NEXT_JUMP(); \
        } \
    }

SWITCH_INTEGER: {
    Value key = FETCH(ip->second);
    SWITCH_BY_HASH(integer_hash(value_integer(key)), pair[0] == key)
}

SWITCH_TEXT: {
    Value key = immortal_string_value(value_string(FETCH(ip->second)));
    uint32_t hash = key_hash(key);
    CHARGE(value_string(key)->length / UNITS_PER_WORK);
    SWITCH_BY_HASH(hash, value_string(pair[0])->hash == hash && string_equal(pair[0], key))
}

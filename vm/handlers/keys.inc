/* Handlers for keys. */
/* clang-format off */

/* a = the item that the key `first` names. */
#define KEY(name, adds, D, T) \
    name##_##D##T: { \
        Value key = FETCH(ip->first); \
        if (UNLIKELY(value_string(key)->length >= UNITS_PER_WORK)) \
            CHARGE(value_string(key)->length / UNITS_PER_WORK); \
        NOTE_PLACE(); \
        D(ip->a) = table_reach_key(vm->heap, TABLE_##T, key, adds); \
        NEXT(); \
    }
EACH_DS(KEY, KEY_FIND, false)
EACH_DS(KEY, KEY_ADD, true)

/* Only a long key is charged for here; a front end counts the rest in its command's weight.
 * The list is the table, the pattern and the parts: c in all. d is the group, and `second` the destination. */
#define JOINED_KEY(name, adds) \
    name: { \
        FETCH_LIST(ip->list, ip->c); \
        Value pattern = value_kind(values[1]) == VALUE_STRING ? values[1] : empty_string_value(); \
        JoinedKey key = {pattern, values + 2, (uint32_t)ip->c - 2}; \
        Table *table = vm_table(vm, value_integer(values[0])); \
        Speller *speller = &vm->spellers[ip->d]; \
        int32_t item = key.count == 2 ? table_glance_at_spelling(table, speller, pattern, values[2], values[3]) : ITEM_UNKNOWN; \
        if (item == ITEM_UNKNOWN || ((adds) && item < 0)) { \
            CHARGE(joined_key_excess(key) / 2); \
            NOTE_PLACE(); \
            item = table_reach_joined_key(vm->heap, table, speller, key, adds); \
        } \
        ASSIGN(ip->second, integer_value(item)); \
        NEXT(); \
    }
JOINED_KEY(JOINED_KEY_FIND, false)
JOINED_KEY(JOINED_KEY_ADD, true)

/* The common cases, in a table b that the loader has checked, with the string `first` as key or pattern. Each
 * glances first. Register a gets the item, or with GET the number that the item holds. */
#define KEYED(name, adds, result, glance, ...) \
    name: { \
        Table *table = TABLE_I; \
        int32_t item = (glance); \
        if (UNLIKELY(item < 0) && ((adds) || item == ITEM_UNKNOWN)) { \
            const bool is_adding = (adds); \
            NOTE_PLACE(); \
            __VA_ARGS__; \
        } \
        F(ip->a) = (result); \
        NEXT(); \
    }
#define KEYED_THREE(name, ...) \
    KEYED(name##_FIND, false, item, __VA_ARGS__) \
    KEYED(name##_ADD, true, item, __VA_ARGS__) \
    KEYED(name##_GET, false, value_integer(table_get(table, item)), __VA_ARGS__)
#define REACH_JOINED(count) { \
        JoinedKey key = {ip->first, values, count}; \
        CHARGE(joined_key_excess(key) / 2); \
        item = table_reach_joined_key(vm->heap, table, &vm->spellers[first_code->group], key, is_adding); \
    }

/* c is the key's hash. */
KEYED_THREE(CONSTANT_KEY, table_glance_at_key(table, ip->first, (uint32_t)ip->c),
            item = table_reach_key(vm->heap, table, ip->first, is_adding))
#define NUMBERED_KEY(name, count, ...) \
    KEYED_THREE(name, table_glance_at_grid(table, ip->first, ((const int32_t[]){__VA_ARGS__}), count), \
                const int32_t numbers[] = {__VA_ARGS__}; \
                for (int i = 0; i < (count); i++) values[i] = integer_value(numbers[i]); \
                REACH_JOINED(count))
/* The parts are registers: c; or c and d; or the two halves of c, and d. */
NUMBERED_KEY(LINE_KEY, 1, F(ip->c))
NUMBERED_KEY(GRID_KEY, 2, F(ip->c), F(ip->d))
NUMBERED_KEY(CUBE_KEY, 3, F((uint16_t)ip->c), F((uint32_t)ip->c >> 16), F(ip->d))

/* The part is reference c, and d is the group. */
KEYED_THREE(SPELT_KEY, table_glance_at_spelling(table, &vm->spellers[ip->d], ip->first, REFERENCE(ip->c), NO_VALUE),
            values[0] = REFERENCE(ip->c); REACH_JOINED(1))

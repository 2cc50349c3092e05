/* The built-ins that ERM's lowering calls. One that can fail gives nothing after its fault. */
#ifndef MODVM_RUNTIME_ERM_BUILTINS_BUILTINS_H
#define MODVM_RUNTIME_ERM_BUILTINS_BUILTINS_H

#include "runtime/erm/model/model.h"

/* The name, and the fewest and most arguments. */
#define ERM_BUILTINS(ENTRY) \
    /* scopes.c */ \
    ENTRY(fault, 1, 8) \
    ENTRY(enter, 1, 1) \
    ENTRY(leave, 0, 0) \
    ENTRY(clear_global_y, 0, 0) \
    ENTRY(temporary, 1, 1) \
    ENTRY(pass_text, 2, 2) \
    ENTRY(drop, 1, 1) \
    ENTRY(text_at, 2, 2) \
    ENTRY(set_text_at, 2, 2) \
    ENTRY(append_text_at, 2, 2) \
    /* named.c */ \
    ENTRY(named_integer, 1, 1) \
    ENTRY(named_text, 1, 1) \
    ENTRY(set_named_integer, 2, 2) \
    ENTRY(set_named_text, 2, 2) \
    ENTRY(append_named_text, 2, 2) \
    ENTRY(delete_named, 0, 1) \
    ENTRY(constant, 1, 1) \
    ENTRY(has_constant, 1, 1) \
    /* numbers.c */ \
    ENTRY(normalise, 1, 1) \
    ENTRY(float_remainder, 2, 2) \
    ENTRY(round, 2, 2) \
    ENTRY(float_text, 1, 1) \
    ENTRY(integer_text, 2, 2) \
    ENTRY(parse_integer, 1, 1) \
    ENTRY(parse_float, 1, 1) \
    ENTRY(random, 2, 2) \
    ENTRY(unseeded_random, 2, 2) \
    ENTRY(seed, 1, 1) \
    /* strings.c */ \
    ENTRY(substring, 3, 3) \
    ENTRY(word, 2, 2) \
    ENTRY(first_filled, 1, 1) \
    ENTRY(last_filled, 1, 1) \
    ENTRY(contains, 2, 2) \
    ENTRY(first_byte, 1, 1) \
    ENTRY(with_character, 3, 3) \
    /* interpolation.c */ \
    ENTRY(interpolate, 1, 1) \
    ENTRY(translate, 1, 32) \
    ENTRY(colour, 0, 0) \
    /* arrays.c */ \
    ENTRY(array_create, 4, 4) \
    ENTRY(array_delete, 0, 1) \
    ENTRY(array_size, 1, 1) \
    ENTRY(array_resize, 2, 2) \
    ENTRY(array_fact, 2, 2) \
    ENTRY(array_index, 2, 2) \
    ENTRY(array_get, 3, 3) \
    ENTRY(array_set, 5, 5) \
    ENTRY(item_address, 2, 2) \
    /* addresses.c */ \
    ENTRY(text_address, 1, 1) \
    /* game.c */ \
    ENTRY(game, 3, 3 + ERM_MOST_SELECTORS + ERM_MOST_SERVICE_PARAMETERS + 1) \
    /* dialogs.c */ \
    ENTRY(message, 2, 2) \
    ENTRY(show, 1, 1) \
    ENTRY(announce, 1, 1 + ERM_MOST_PARAMETERS) \
    ENTRY(choose, 1, ERM_MOST_PARAMETERS) \
    ENTRY(input, 1, 1)

#define ERM_BUILTIN(name) \
    Value erm_builtin_##name(Model *model __attribute__((unused)), \
                             const Value *arguments __attribute__((unused)), \
                             uint32_t count __attribute__((unused)))

#define ENTRY(name, fewest, most) ERM_BUILTIN(name);
ERM_BUILTINS(ENTRY)
#undef ENTRY

#endif

/* The built-ins that ERM's lowering calls. One that can fail gives nothing after its fault. */
#ifndef MODVM_RUNTIME_ERM_BUILTINS_BUILTINS_H
#define MODVM_RUNTIME_ERM_BUILTINS_BUILTINS_H

#include "runtime/erm/model/model.h"

/* clang-format off */
#define ERM_BUILTINS(X) \
    /* scopes.c */ \
    X(erm_builtin_fault, "fault", 1, 8, IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_enter, "enter", 1, 1, IR_CHANGES_CELLS | IR_CHANGES_SLOTS | IR_USES_MODEL) \
    X(erm_builtin_leave, "leave", 0, 0, IR_CHANGES_STORE | IR_USES_MODEL) \
    X(erm_builtin_clear_global_y, "clear_global_y", 0, 0, IR_CHANGES_CELLS) \
    X(erm_builtin_temporary, "temporary", 1, 1, IR_USES_MODEL) \
    X(erm_builtin_pass_text, "pass_text", 2, 2, IR_READS_STORE | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_drop, "drop", 1, 1, IR_USES_MODEL) \
    X(erm_builtin_text_at, "text_at", 2, 2, IR_READS_STORE | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_set_text_at, "set_text_at", 2, 2, IR_CHANGES_SLOTS | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_append_text_at, "append_text_at", 2, 2, IR_CHANGES_SLOTS | IR_USES_MODEL | IR_FAILS) \
    /* named.c */ \
    X(erm_builtin_named_integer, "named_integer", 1, 1, IR_READS_CELLS | IR_USES_MODEL) \
    X(erm_builtin_named_text, "named_text", 1, 1, IR_READS_SLOTS | IR_USES_MODEL) \
    X(erm_builtin_set_named_integer, "set_named_integer", 2, 2, IR_CHANGES_CELLS | IR_USES_MODEL) \
    X(erm_builtin_set_named_text, "set_named_text", 2, 2, IR_CHANGES_SLOTS | IR_USES_MODEL) \
    X(erm_builtin_append_named_text, "append_named_text", 2, 2, IR_CHANGES_SLOTS | IR_USES_MODEL) \
    X(erm_builtin_filled_integer, "filled_integer", 1, 1 + ERM_MOST_HOLES, IR_READS_CELLS | IR_USES_MODEL | IR_REACHES_CELL) \
    X(erm_builtin_set_filled_integer, "set_filled_integer", 2, 2 + ERM_MOST_HOLES, IR_CHANGES_CELLS | IR_USES_MODEL | IR_REACHES_CELL) \
    X(erm_builtin_filled_text, "filled_text", 1, 1 + ERM_MOST_HOLES, IR_READS_SLOTS | IR_USES_MODEL) \
    X(erm_builtin_set_filled_text, "set_filled_text", 2, 2 + ERM_MOST_HOLES, IR_CHANGES_SLOTS | IR_USES_MODEL) \
    X(erm_builtin_append_filled_text, "append_filled_text", 2, 2 + ERM_MOST_HOLES, IR_CHANGES_SLOTS | IR_USES_MODEL) \
    X(erm_builtin_delete_named, "delete_named", 0, 1, IR_CHANGES_CELLS | IR_CHANGES_SLOTS | IR_USES_MODEL) \
    X(erm_builtin_constant, "constant", 1, 1, IR_PURE) \
    X(erm_builtin_has_constant, "has_constant", 1, 1, IR_PURE) \
    /* numbers.c */ \
    X(erm_builtin_normalise, "normalise", 1, 1, IR_PURE) \
    X(erm_builtin_float_remainder, "float_remainder", 2, 2, IR_PURE) \
    X(erm_builtin_round, "round", 2, 2, IR_PURE) X(erm_builtin_float_text, "float_text", 1, 1, IR_PURE) \
    X(erm_builtin_integer_text, "integer_text", 2, 2, IR_PURE) \
    X(erm_builtin_parse_integer, "parse_integer", 1, 1, IR_PURE) \
    X(erm_builtin_parse_float, "parse_float", 1, 1, IR_PURE) \
    X(erm_builtin_random, "random", 2, 2, IR_USES_MODEL) \
    X(erm_builtin_unseeded_random, "unseeded_random", 2, 2, IR_USES_MODEL) \
    X(erm_builtin_seed, "seed", 1, 1, IR_USES_MODEL) \
    /* strings.c */ \
    X(erm_builtin_substring, "substring", 3, 3, IR_PURE) X(erm_builtin_word, "word", 2, 2, IR_PURE) \
    X(erm_builtin_first_filled, "first_filled", 1, 1, IR_PURE) \
    X(erm_builtin_last_filled, "last_filled", 1, 1, IR_PURE) \
    X(erm_builtin_contains, "contains", 2, 2, IR_PURE) \
    X(erm_builtin_first_byte, "first_byte", 1, 1, IR_PURE) \
    X(erm_builtin_with_character, "with_character", 3, 3, IR_PURE) \
    /* interpolation.c */ \
    X(erm_builtin_interpolate, "interpolate", 1, 1, IR_READS_STORE | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_translate, "translate", 1, 32, IR_PURE) \
    X(erm_builtin_colour, "colour", 0, 0, IR_ANY_EFFECT) \
    /* arrays.c */ \
    X(erm_builtin_array_create, "array_create", 4, 4, IR_CHANGES_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_array_delete, "array_delete", 0, 1, IR_CHANGES_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_array_size, "array_size", 1, 1, IR_READS_TABLES | IR_USES_MODEL) \
    X(erm_builtin_array_resize, "array_resize", 2, 2, IR_CHANGES_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_array_fact, "array_fact", 2, 2, IR_READS_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_array_index, "array_index", 2, 2, IR_READS_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_array_get, "array_get", 3, 3, IR_READS_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_array_set, "array_set", 5, 5, IR_READS_STORE | IR_CHANGES_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(erm_builtin_item_address, "item_address", 2, 2, IR_READS_TABLES | IR_USES_MODEL | IR_FAILS) \
    /* addresses.c */ \
    X(erm_builtin_text_address, "text_address", 1, 1, IR_USES_MODEL) \
    /* game.c */ \
    X(erm_builtin_game, "game", 3, 3 + ERM_MOST_SELECTORS + ERM_MOST_SERVICE_PARAMETERS + 1, IR_ANY_EFFECT) \
    X(erm_builtin_property, "property", 2, 2 + ERM_MOST_SELECTORS + ERM_MOST_KEYS, IR_ANY_EFFECT | IR_REACHES_CELL) \
    X(erm_builtin_set_property, "set_property", 3, 3 + ERM_MOST_SELECTORS + ERM_MOST_KEYS, IR_ANY_EFFECT | IR_REACHES_CELL) \
    /* exports.c */ \
    X(erm_export_extend_array, "ExtendArrayLifetime", 1, 1, IR_USES_MODEL) \
    X(erm_export_square_root, ".Erm_Sqrt", 1, 1, IR_PURE) X(erm_export_power, ".Erm_Pow", 2, 2, IR_PURE) \
    X(erm_export_logarithm, "Erm_IntLog2", 1, 1, IR_PURE) \
    X(erm_export_compare_strings, "Erm_CompareStrings", 2, 2, IR_PURE) \
    X(erm_export_position, "Erm_StrPos", 3, 3, IR_PURE) X(erm_export_substring, "Erm_Substr", 3, 3, IR_USES_MODEL) \
    X(erm_export_replace, "Erm_StrReplace", 3, 3, IR_USES_MODEL) X(erm_export_trim, "Erm_StrTrim", 1, 1, IR_USES_MODEL) \
    /* dialogs.c */ \
    X(erm_builtin_message, "message", 2, 2, IR_ANY_EFFECT) X(erm_builtin_show, "show", 1, 1, IR_ANY_EFFECT) \
    X(erm_builtin_announce, "announce", 1, 1 + ERM_MOST_PARAMETERS, IR_ANY_EFFECT) \
    X(erm_builtin_choose, "choose", 1, ERM_MOST_PARAMETERS, IR_ANY_EFFECT) \
    X(erm_builtin_input, "input", 1, 1, IR_ANY_EFFECT)
/* clang-format on */

ERM_BUILTINS(DECLARE_BUILTIN)

#endif

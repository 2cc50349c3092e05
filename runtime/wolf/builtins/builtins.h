/* The built-ins that WOLF's lowering calls. */
#ifndef MODVM_RUNTIME_WOLF_BUILTINS_BUILTINS_H
#define MODVM_RUNTIME_WOLF_BUILTINS_BUILTINS_H

#include "vm/program.h"

/* clang-format off */
#define WOLF_BUILTINS(X) \
    X(wolf_builtin_host, "host", 1, UINT8_MAX, IR_ANY_EFFECT) \
    X(wolf_builtin_number, "number", 1, 1, IR_PURE) X(wolf_builtin_text, "text", 1, 1, IR_PURE) \
    X(wolf_builtin_random_between, "random", 2, 2, IR_USES_MODEL) \
    X(wolf_builtin_calculate, "calculate", 7, 7, IR_PURE) \
    X(wolf_get_builtin, "get", 2, 2, IR_READS_STORE | IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_get_number_builtin, "get-number", 2, 2, IR_READS_STORE | IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_set_builtin, "set", 3, 3, IR_CHANGES_STORE | IR_USES_MODEL) \
    X(wolf_append_builtin, "append", 3, 3, IR_CHANGES_STORE | IR_USES_MODEL) \
    X(wolf_cell, "cell", 4, 4, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_cell_number, "cell-number", 4, 4, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_cell_text, "cell-text", 4, 4, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_set_cell, "set-cell", 5, 5, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_count, "count", 3, 3, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_name_builtin, "name", 4, 4, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_find_name_builtin, "find-name", 5, 5, IR_CHANGES_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(wolf_clear_rows, "clear-rows", 1, 2, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_insert_rows, "insert-rows", 3, 3, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_remove_rows, "remove-rows", 3, 3, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_copy_row, "copy-row", 3, 3, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_sort_rows, "sort-rows", 5, 5, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_array_cell, "array-cell", 3, 3, IR_READS_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(wolf_set_array_cell, "set-array-cell", 4, 4, IR_CHANGES_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(wolf_array_size, "array-size", 2, 2, IR_READS_TABLES | IR_USES_MODEL) \
    X(wolf_array_text, "array-text", 1, 2, IR_READS_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(wolf_delete_array, "delete-array", 1, 1, IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_clear_array_column, "clear-array-column", 2, 2, IR_CHANGES_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(wolf_edit_array, "edit-array", 6, 6, IR_CHANGES_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(wolf_edit_array_column, "edit-array-column", 6, 6, IR_CHANGES_TABLES | IR_USES_MODEL | IR_FAILS) \
    X(wolf_text_piece, "text-piece", 3, 3, IR_PURE) X(wolf_text_rest, "text-rest", 3, 3, IR_PURE) \
    X(wolf_cut_letter, "cut-letter", 1, 1, IR_CHANGES_SLOTS) X(wolf_cut_slot, "cut-slot", 3, 3, IR_CHANGES_SLOTS) \
    X(wolf_cut_address, "cut-address", 4, 4, IR_CHANGES_STORE | IR_USES_MODEL) \
    X(wolf_text_edit, "text-edit", 4, 4, IR_PURE) X(wolf_text_match, "text-match", 4, 4, IR_FAILS) \
    X(wolf_text_test, "text-test", 3, 3, IR_FAILS) X(wolf_builtin_plain_text, "text-plain", 1, 1, IR_PURE) \
    X(wolf_hidden_code, "hidden-code", 1, 1, IR_ANY_EFFECT) \
    X(wolf_builtin_message, "message", 1, 1, IR_ANY_EFFECT) \
    X(wolf_builtin_debug, "debug", 1, 1, IR_ANY_EFFECT) X(wolf_builtin_input, "input", 2, 2, IR_ANY_EFFECT) \
    X(wolf_choose, "choose", 2, 2 + WOLF_MOST_CAPTIONS, IR_ANY_EFFECT) \
    X(wolf_stop_choice, "stop-choice", 0, 0, IR_ANY_EFFECT) X(wolf_key, "key", 2, 2, IR_ANY_EFFECT) \
    X(wolf_ban_keys, "ban-keys", 2, 2, IR_ANY_EFFECT) X(wolf_press_keys, "press-keys", 2, 2, IR_ANY_EFFECT) \
    X(wolf_find_event, "find-event", 1, 1, IR_USES_MODEL) \
    X(wolf_enter_event, "enter-event", 1, 1 + 2 * WOLF_INPUTS, IR_CHANGES_STORE | IR_USES_MODEL) \
    X(wolf_event_result, "event-result", 1, 1, IR_READS_STORE | IR_CHANGES_TABLES | IR_USES_MODEL) \
    X(wolf_result_by_inputs, "result-by-inputs", 1, 1, IR_READS_ITEMS) \
    X(wolf_find_function, "find-function", 3, 3, IR_ANY_EFFECT) \
    X(wolf_reserve, "reserve", 1, 1, IR_READS_CELLS | IR_USES_MODEL | IR_FAILS) \
    X(wolf_builtin_missing_event, "missing-event", 1, 1, IR_USES_MODEL) \
    X(wolf_builtin_missing_label, "missing-label", 1, 1, IR_USES_MODEL) \
    X(wolf_builtin_fault, "fault", 2, 2, IR_FAILS) \
    X(wolf_builtin_wait_frames, "wait", 1, 1, IR_USES_MODEL | IR_SUSPENDS) \
    X(wolf_builtin_title, "title", 0, 0, IR_ANY_EFFECT) X(wolf_builtin_quit, "quit", 0, 0, IR_ANY_EFFECT) \
    X(wolf_transfer, "transfer", 6, 6, IR_ANY_EFFECT) X(wolf_move, "move", 3, 3, IR_ANY_EFFECT) \
    X(wolf_wait_for_moves, "wait-for-moves", 0, 1, IR_ANY_EFFECT) \
    X(wolf_builtin_allow_moves, "allow-moves", 0, 0, IR_ANY_EFFECT) \
    X(wolf_builtin_forbid_moves, "forbid-moves", 0, 0, IR_ANY_EFFECT) \
    X(wolf_erase_event, "erase-event", 2, 2, IR_ANY_EFFECT) \
    X(wolf_set_tiles, "set-tiles", 6, 6, IR_ANY_EFFECT) \
    X(wolf_set_passage, "set-passage", 2, 2, IR_ANY_EFFECT) \
    X(wolf_set_tileset, "set-tileset", 1, 1, IR_ANY_EFFECT) \
    X(wolf_ask_character, "ask-character", 2, 2, IR_ANY_EFFECT) \
    X(wolf_ask_place, "ask-place", 4, 4, IR_ANY_EFFECT) X(wolf_ask_game, "ask-game", 1, 1, IR_ANY_EFFECT) \
    X(wolf_ask_picture, "ask-picture", 2, 2, IR_ANY_EFFECT) \
    X(wolf_show_picture, "show-picture", 21, 21, IR_ANY_EFFECT) \
    X(wolf_move_picture, "move-picture", 16, 16, IR_ANY_EFFECT) \
    X(wolf_erase_picture, "erase-picture", 4, 4, IR_ANY_EFFECT) \
    X(wolf_builtin_forget_picture_delays, "forget-picture-delays", 2, 2, IR_ANY_EFFECT)
/* clang-format on */

WOLF_BUILTINS(DECLARE_BUILTIN)

#endif

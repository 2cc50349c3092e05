/* The built-ins that frontend/cob/lower/operations.c calls. */
#ifndef MODVM_RUNTIME_COB_BUILTINS_BUILTINS_H
#define MODVM_RUNTIME_COB_BUILTINS_BUILTINS_H

#include "runtime/cob/model/game.h"

/* clang-format off */
#define COB_BUILTINS(X) \
    X(cob_builtin_spin, "spin", 3, 3, IR_ANY_EFFECT) \
    X(cob_builtin_wait_for_move, "wait-for-move", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_wait_for_turn, "wait-for-turn", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_flare, "flare", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_cache, "cache", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_dont_cache, "dont-cache", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_shade, "shade", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_dont_shade, "dont-shade", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_dont_shadow, "dont-shadow", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_emit_sfx, "emit-sfx", 2, 2, IR_ANY_EFFECT) \
    X(cob_builtin_explode, "explode", 2, 2, IR_ANY_EFFECT) \
    X(cob_builtin_play_sound, "play-sound", 2, 2, IR_ANY_EFFECT) \
    X(cob_builtin_attach_unit, "attach-unit", 2, 2, IR_ANY_EFFECT) \
    X(cob_builtin_drop_unit, "drop-unit", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_is_carrying, "is-carrying", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_carrier, "carrier", 0, 0, IR_ANY_EFFECT) \
    X(cob_builtin_lua, "lua", 1, 1 + COB_LUA_VALUES, IR_ANY_EFFECT) \
    X(cob_builtin_start_script, "start-script", 1, 1 + COB_MOST_LOCALS, IR_ANY_EFFECT) \
    X(cob_builtin_call_script, "call-script", 1, 1 + COB_MOST_LOCALS, IR_ANY_EFFECT) \
    X(cob_builtin_sleep, "sleep", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_signal, "signal", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_end_thread, "end-thread", 0, 0, IR_ANY_EFFECT) \
    X(cob_builtin_get, "get", 1, 5, IR_ANY_EFFECT) \
    X(cob_builtin_set, "set", 2, 2, IR_ANY_EFFECT) \
    X(cob_builtin_bad_division, "bad-division", 2, 2, IR_USES_MODEL | IR_FAILS)

#define COB_SHORTCUTS(X) \
    X(cob_builtin_move, "move", 3, 3, IR_ANY_EFFECT) \
    X(cob_builtin_turn, "turn", 3, 3, IR_ANY_EFFECT) \
    X(cob_builtin_stop_spin, "stop-spin", 2, 2, IR_ANY_EFFECT) \
    X(cob_builtin_move_now, "move-now", 2, 2, IR_ANY_EFFECT) \
    X(cob_builtin_turn_now, "turn-now", 2, 2, IR_ANY_EFFECT) \
    X(cob_builtin_show, "show", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_hide, "hide", 1, 1, IR_ANY_EFFECT) \
    X(cob_builtin_set_signal_mask, "set-signal-mask", 1, 1, IR_USES_MODEL) \
    X(cob_builtin_rand, "rand", 2, 2, IR_USES_MODEL)
/* clang-format on */

COB_BUILTINS(DECLARE_BUILTIN)
COB_SHORTCUTS(DECLARE_SHORTCUT)

#define X(upper, lower) DECLARE_SHORTCUT(cob_builtin_get_##lower, , , , )
COB_READERS(X)
#undef X

/* Suspends the running thread, or fails one that may not wait. */
Value cob_block(Model *model, CobThreadState state, int64_t wake, uint32_t awaited);

#endif

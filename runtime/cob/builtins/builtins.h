/* The built-ins that frontend/cob/lower/operations.c calls. */
#ifndef MODVM_RUNTIME_COB_BUILTINS_BUILTINS_H
#define MODVM_RUNTIME_COB_BUILTINS_BUILTINS_H

#include "runtime/cob/model/game.h"

/* clang-format off */
/*  function, name, fewest and most arguments */
#define COB_BUILTINS(X) \
    X(move, "move", 3, 3) X(turn, "turn", 3, 3) X(spin, "spin", 3, 3) X(stop_spin, "stop-spin", 2, 2) \
    X(move_now, "move-now", 2, 2) X(turn_now, "turn-now", 2, 2) \
    X(wait_for_move, "wait-for-move", 1, 1) X(wait_for_turn, "wait-for-turn", 1, 1) \
    X(show, "show", 1, 1) X(hide, "hide", 1, 1) X(flare, "flare", 1, 1) \
    X(cache, "cache", 1, 1) X(dont_cache, "dont-cache", 1, 1) X(shade, "shade", 1, 1) \
    X(dont_shade, "dont-shade", 1, 1) X(dont_shadow, "dont-shadow", 1, 1) \
    X(emit_sfx, "emit-sfx", 2, 2) X(explode, "explode", 2, 2) X(play_sound, "play-sound", 2, 2) \
    X(attach_unit, "attach-unit", 2, 2) X(drop_unit, "drop-unit", 1, 1) \
    X(is_carrying, "is-carrying", 1, 1) X(carrier, "carrier", 0, 0) X(lua, "lua", 1, 1 + COB_LUA_VALUES) \
    X(start_script, "start-script", 1, 1 + COB_MOST_LOCALS) \
    X(call_script, "call-script", 1, 1 + COB_MOST_LOCALS) \
    X(sleep, "sleep", 1, 1) X(signal, "signal", 1, 1) X(set_signal_mask, "set-signal-mask", 1, 1) \
    X(end_thread, "end-thread", 0, 0) \
    X(get, "get", 1, 5) X(set, "set", 2, 2) X(rand, "rand", 2, 2) X(bad_division, "bad-division", 2, 2)
/* clang-format on */

#define COB_BUILTIN(function) \
    Value cob_builtin_##function(Model *model, const Value *arguments, uint32_t count)
/* For one whose count is fixed. */
#define COB_FIXED_BUILTIN(function) \
    Value cob_builtin_##function(Model *model, const Value *arguments, __attribute__((unused)) uint32_t count)

#define X(function, name, fewest, most) COB_BUILTIN(function);
COB_BUILTINS(X)
#undef X

#define X(upper, lower) COB_BUILTIN(get_##lower);
COB_READERS(X)
#undef X

/* Suspends the running thread, or fails one that may not wait. */
Value cob_block(Model *model, CobThreadState state, int64_t wake, uint32_t awaited);

#endif

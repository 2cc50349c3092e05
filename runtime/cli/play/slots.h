/* Where the saved games go that scripts name. */
#ifndef MODVM_RUNTIME_CLI_PLAY_SLOTS_H
#define MODVM_RUNTIME_CLI_PLAY_SLOTS_H

#include "ir/base/slice.h"

#define SLOT_ENDING ".mvsave"

/* A script chooses only a name: the file is in a folder of this game's own, and has an ending of ours. `game`
 * is the game's path from the working folder. */
const char *slot_path(Heap *heap, const char *game, const char *slot);
/* The same, unless that is missing and modvm 0.1 saved the slot. */
const char *slot_path_to_load(Heap *heap, const char *game, const char *slot);

#endif

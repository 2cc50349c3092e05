/* WOLF's screen in `modvm play`. */
#ifndef MODVM_RUNTIME_CLI_PLAY_PLAY_WOLF_H
#define MODVM_RUNTIME_CLI_PLAY_PLAY_WOLF_H

#include "runtime/cli/play/play.h"
#include "runtime/wolf/model/model.h"

/* Appends the part of the map around the hero that fits, two columns a tile, and then the pictures that are
 * text. With `colour` it uses ANSI sequences. */
void wolf_draw(Heap *heap, Buffer *output, WolfState *state, uint32_t columns, uint32_t rows, bool colour);

#endif

/* A WOLF game as characters. */
#ifndef MODVM_RUNTIME_WOLF_SCREEN_MAP_H
#define MODVM_RUNTIME_WOLF_SCREEN_MAP_H

#include "runtime/wolf/model/model.h"

/* Appends the part of the map around the hero that fits, two columns a tile, and then the pictures that are
 * text. With `colour` it uses ANSI sequences. */
void wolf_draw(Heap *heap, Buffer *output, WolfState *state, uint32_t columns, uint32_t rows, bool colour);

#endif

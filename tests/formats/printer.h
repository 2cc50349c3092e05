/* Stored state as text that a person can check. Fields that are 0 or empty are left out. */
#ifndef MODVM_TESTS_FORMATS_PRINTER_H
#define MODVM_TESTS_FORMATS_PRINTER_H

#include "frontend/wolf/game.h"

/* The archive of a snapshot or a saved game, less the VM's own part and what names the program. */
void print_archive(Heap *heap, Buffer *text, Slice archive);
void print_wolf_game(Heap *heap, Buffer *text, const WolfGame *game);

#endif

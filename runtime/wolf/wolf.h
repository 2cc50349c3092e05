/* WOLF RPG Editor's events, and a headless model of its games. */
#ifndef MODVM_RUNTIME_WOLF_WOLF_H
#define MODVM_RUNTIME_WOLF_WOLF_H

#include "runtime/dialect.h"

extern const Dialect wolf_dialect;
extern const Screen wolf_screen;

#endif

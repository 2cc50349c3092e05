/* Toy, the smallest whole dialect. README.md has the language. */
#ifndef MODVM_TESTS_TOY_TOY_H
#define MODVM_TESTS_TOY_TOY_H

#include "runtime/dialect.h"

#define TOY_VARIABLES 99

extern const Frontend toy_frontend;
extern const Dialect toy_dialect;

#endif

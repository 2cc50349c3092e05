/* Random programs that use every operation, and always end. */
#ifndef MODVM_TESTS_IR_GENERATE_H
#define MODVM_TESTS_IR_GENERATE_H

#include "tests/vm/rig.h"

/* Fills the rig's module. It starts in "main". Its last table is a clock that nothing else depends on. */
void generate_program(Rig *rig, uint64_t seed);

#endif

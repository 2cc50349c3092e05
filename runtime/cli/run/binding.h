/* --bind NAME=LIBRARY:SYMBOL:SIGNATURE */
#ifndef MODVM_RUNTIME_CLI_RUN_BINDING_H
#define MODVM_RUNTIME_CLI_RUN_BINDING_H

#include "runtime/cli/command.h"

/* An Option's check. The others take only what it has passed. */
const char *binding_check(const char *text);
const char *binding_routine(Heap *heap, const char *text);
ModvmStatus binding_apply(Heap *heap, ModvmVm *vm, const char *text);

#endif

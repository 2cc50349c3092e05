/* Builds IR by hand and runs it, with no dialect. */
#ifndef MODVM_TESTS_VM_RIG_H
#define MODVM_TESTS_VM_RIG_H

#include "ir/code/builder.h"
#include "vm/tasks/task.h"

#include <criterion/criterion.h>

/* Its built-ins: "note" logs its arguments and returns how many notes there have been; "wait" returns its
 * argument and suspends; "fail" fails; "unwind" unwinds; "tuple" makes one; "poke" adds to the first cell and
 * copies that to the first table; "expect" notes "stale" unless a table starts with the number given. */
struct Model {
    Heap *heap;
    Vm *vm;
    Buffer notes;
    int32_t note_count;
};

extern const Builtin rig_builtins[];

typedef struct Rig {
    Heap *heap;
    IrModule *module;
    IrBuilder builder;
} Rig;

Rig rig_begin(void);
void rig_end(Rig *rig);

typedef struct Signature {
    uint32_t raw_parameters, reference_parameters, raw_results, reference_results;
} Signature;

IrOperand rig_declare(Rig *rig, const char *name, Signature signature);
/* Declares a function and opens the rig's builder on it. */
IrOperand rig_define(Rig *rig, const char *name, Signature signature);
#define RIG_NOTE(rig, ...) \
    ir_call(&(rig)->builder, ir_import((rig)->module, "note"), NULL, 0, IR_OPERANDS(__VA_ARGS__))

/* Verifies the module and loads a copy of it, by way of its image, into a new VM. */
Model *rig_load(Rig *rig, bool optimise);
Task *rig_start(Model *model, const char *routine, const Value *arguments, uint32_t count);
/* Everything noted so far. */
const char *rig_notes(Model *model);
void rig_describe(Heap *heap, Buffer *output, Value value);

/* Closes the builder, runs "main" with and without the passes, and expects these notes from both. */
void rig_expect_notes(Rig *rig, const char *expected);
/* Closes the builder, and gives the instructions of "main" after the passes. */
const char *rig_optimised_main(Rig *rig);

#endif

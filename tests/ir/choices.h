/* The random choices that generate.c builds its programs from. */
#ifndef MODVM_TESTS_IR_CHOICES_H
#define MODVM_TESTS_IR_CHOICES_H

#include "tests/vm/rig.h"

enum {
    FUNCTIONS = 6,
    CELLS = 4,
    SLOTS = 3,
    MOST_LABELS = 6,
    MOST_OPERANDS = 12,
    /* Backward jumps and calls count this down, and stop at 0. */
    BUDGET = 60
};

typedef struct Generator {
    Rig *rig;
    IrBuilder *builder;
    uint64_t state;
    IrOperand cells, slots, budget, tables[2], directory, clock, functions[FUNCTIONS];
    uint32_t function;
    IrOperand labels[MOST_LABELS];
    uint32_t label_count, bound_count;
    uint32_t variables[IR_CLASS_COUNT];
    IrOperand latest[IR_CLASS_COUNT];
    uint32_t loop_depth;
} Generator;

uint32_t below(Generator *generator, uint32_t limit);
IrOperation any_operation(Generator *generator, IrOperationClass classes);
IrOperand any_integer(Generator *generator);
IrOperand any_text(Generator *generator);
IrOperand place(Generator *generator, IrClass bank);
/* Often the result of the instruction before, as in real code. */
IrOperand source(Generator *generator, IrClass bank);
IrOperand destination(Generator *generator, IrClass bank);
void note_results(Generator *generator, const IrOperand *results, uint32_t count);
IrOperand forward_label(Generator *generator);
IrOperand operand_for(Generator *generator, char letter);
void emit_operation(Generator *generator, IrOperation operation);

#endif

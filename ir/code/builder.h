/* Builds one function's body. Several builders may be open at once.
 *
 * Take a new register for every temporary, and emit the plain thing: the passes fold constants, remove
 * copies, turn a comparison and its test into one jump, move loop tests to the bottom, inline small leaf
 * functions and reuse registers. They do not keep store cells in registers or know a reference's kind. */
#ifndef MODVM_IR_CODE_BUILDER_H
#define MODVM_IR_CODE_BUILDER_H

#include "ir/base/stored/bytes.h"
#include "ir/code/module.h"

typedef struct IrBuilder {
    IrModule *module;
    IrFunction *function;
    Position position; /* given to each instruction; set it freely */
    bool cold;         /* while set, code goes after the function's end; it must end in a jump or a trap */
    uint32_t pending_weight[2];
    IrCode cold_code;
    Indexes labels;
} IrBuilder;

void ir_begin(IrBuilder *builder, IrModule *module, IrOperand function);
/* Where the code can run off its end, it returns zeros and nothing. Every label used must be bound. */
void ir_end(IrBuilder *builder);

IrOperand ir_new_raw(IrBuilder *builder);
IrOperand ir_new_reference(IrBuilder *builder);
IrOperand ir_new_label(IrBuilder *builder);
void ir_bind(IrBuilder *builder, IrOperand label);

/* Names a local of the function, once, if module->names_locals. The name is copied. */
void ir_name_local(IrBuilder *builder, IrLocal local);

/* Likewise for a local that lives in the store: within `scope`, scripts call a variable by `name`. Both texts
 * are UTF-8. `section` becomes this one, in which a variable's scopes are in order and do not overlap. */
#define IR_OWN_NAMES_SECTION "own names"
void ir_add_own_name(Writer *section, Slice variable, Slice name, Span scope);

/* A source command starts here: it sets the position, costs one unit of fuel, and is a step of a trace. */
void ir_command(IrBuilder *builder, Position position);
/* The same for a long command, which costs `weight` units. */
void ir_heavy_command(IrBuilder *builder, Position position, uint8_t weight);

/* Any operation other than the three calls, with its operands in the table's order. */
void ir_emit(IrBuilder *builder, IrOperation operation, const IrOperand *operands, size_t count);
#define IR_OPERANDS(...) \
    (const IrOperand[]){__VA_ARGS__}, sizeof((IrOperand[]){__VA_ARGS__}) / sizeof(IrOperand)
#define IR_EMIT(builder, operation, ...) ir_emit(builder, operation, IR_OPERANDS(__VA_ARGS__))

/* Emits a "dss" operation into a new register; two integers give an integer at once. */
IrOperand ir_binary(IrBuilder *builder, IrOperation operation, IrOperand left, IrOperand right);

/* `callee` is a function, a built-in, or a raw source that holds a function's number. Each list may be
 * IR_OPERANDS(...) or NULL, 0. */
void ir_call(IrBuilder *builder, IrOperand callee, const IrOperand *results, size_t result_count,
             const IrOperand *arguments, size_t argument_count);

#endif

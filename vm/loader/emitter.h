/* What the parts of the loader share while they expand one function. */
#ifndef MODVM_VM_LOADER_EMITTER_H
#define MODVM_VM_LOADER_EMITTER_H

#include "vm/instruction.h"

/* What an instruction's `wide` holds until addresses are known. */
typedef enum Pending {
    PENDING_NOTHING,
    PENDING_LABEL, /* an IR instruction of this function */
    PENDING_LIST   /* a place among the operand lists */
} Pending;

typedef struct Emitted {
    Instruction instruction;
    Handler handler;
    Pending pending;
    uint32_t origin;
} Emitted;

typedef struct Emitter {
    Heap *heap;
    const IrModule *module;
    const Code *code;
    const Value *texts; /* in step with the module's */
    bool observe, count;
    uint32_t
        counter; /* where instructions are counted: 1 + the instruction that counts those being emitted */
    VECTOR(Emitted) emitted;
    VECTOR(Operand) lists;

    const IrFunction *function;
    const Body *body;
    bool *targets;
    int32_t *commands_before; /* by IR instruction, with one more for the end */
    uint32_t index;           /* of the IR instruction in hand; fusing moves it on */
    uint32_t origin;          /* for the next instruction emitted */
    uint32_t last_label;      /* no instruction before this one may be joined with a later one */
} Emitter;

typedef struct Shaped {
    Shape shape;
    int32_t value;
} Shaped;

/* The instruction is good until the next is emitted. */
Instruction *emit(Emitter *emitter, Handler handler);
void set_pending(Emitter *emitter, Pending pending, int64_t what);
/* Gives the last instruction the label and the cost of the IR instruction in hand. */
void set_label(Emitter *emitter, IrOperand label);
/* The jump that the instruction before it takes or skips. */
void emit_jump(Emitter *emitter, IrOperand label);
/* Gives the last instruction a list, and sets its c to the count. */
void set_list(Emitter *emitter, const IrOperand *operands, uint32_t count);

Shaped shaped(const Emitter *emitter, IrOperand raw);
/* A shape other than I. It may use scratch register 0. */
Shaped shaped_place(Emitter *emitter, IrOperand raw);
/* Sets `field` to what the shape's handlers read. */
Shaped shaped_reference(const Emitter *emitter, IrOperand reference, Operand *field);
Operand general(const Emitter *emitter, IrOperand operand);
/* The loader's own registers, past the function's: two raw ones, and a reference if it has any. */
IrOperand scratch_register(const Emitter *emitter, IrClass bank, uint32_t which);

static inline const IrInstruction *in_hand(const Emitter *emitter)
{
    return &emitter->function->code.items[emitter->index];
}

/* Commands up to and including the IR instruction in hand. */
static inline int32_t commands_so_far(const Emitter *emitter)
{
    return emitter->commands_before[emitter->index + 1];
}

static inline bool leads_back(const Emitter *emitter, IrOperand label)
{
    return (uint32_t)label.value <= emitter->index;
}

static inline bool is_last_use(IrOperand operand)
{
    return ir_is_register(operand) && operand.index == IR_LAST_USE;
}

static inline bool is_power_of_two(IrOperand operand)
{
    return operand.kind == IR_INTEGER && operand.value > 0 && (operand.value & (operand.value - 1)) == 0;
}

static inline bool same_place(IrOperand a, IrOperand b)
{
    return ir_is_register(a) ? a.kind == b.kind && a.value == b.value : ir_same(a, b);
}

/* The member of a family of handlers, given its first and the shapes that vary in it. */
static inline Handler variant2(Handler first, Shaped a, Shaped b)
{
    return (Handler)(first + a.shape * SOURCE_SHAPES + b.shape);
}

static inline Handler variant3(Handler first, Shaped a, Shaped b, Shaped c, uint32_t middle_shapes)
{
    return (Handler)(first + (a.shape * middle_shapes + b.shape) * SOURCE_SHAPES + c.shape);
}

/* In a table by operation, the first handler of a family. */
#define FAMILY_OF(operation, first) [IR_##operation] = HANDLER_##first,

/* Only a declared table's handle is known to be good; another constant goes through scratch register 0. */
Shaped shaped_table(Emitter *emitter, IrOperand table);
Instruction *emit_binary(Emitter *emitter, Handler first, IrOperand destination, IrOperand left,
                         IrOperand right);
/* The operands are a raw destination and a table. */
Instruction *emit_table_query(Emitter *emitter, Handler first, const IrOperand *operands);
void emit_listed(Emitter *emitter, Handler handler, IrOperand second, const IrOperand *list, uint32_t count);
/* `place` is a table and an item. */
Instruction *emit_item(Emitter *emitter, Handler first, const IrOperand *place);
Instruction *emit_raw_item(Emitter *emitter, Handler first, IrOperand value, const IrOperand *place);
/* A handler that makes a raw value of a reference. */
void emit_reading(Emitter *emitter, Handler first, IrOperand raw, IrOperand reference);
void emit_move(Emitter *emitter, IrOperand destination, IrOperand source);

/* Puts a constant on the right, and then asks whether a number is less than it, or not, where that can be. */
void normalise_test(IrOperation *test, IrOperand *left, IrOperand *right);

/* Each expands the IR instruction in hand, of the kinds in its file. */
void select_arithmetic(Emitter *emitter);
void select_jump(Emitter *emitter);
void select_switch(Emitter *emitter);
void select_data(Emitter *emitter);
void select_key(Emitter *emitter);
void select_text_part(Emitter *emitter);
void select_call(Emitter *emitter);
void select_builtin(Emitter *emitter);
void select_return(Emitter *emitter);
void announce_writes(Emitter *emitter);
void announce_results(Emitter *emitter);
void emit_prologue(Emitter *emitter);
/* Emits an instruction before the one in hand, if that starts a loop which it can do most of. */
void select_fill(Emitter *emitter);
/* Emits one instruction for the IR instruction in hand and the next, if there is such a one. */
bool select_fused(Emitter *emitter);

#endif

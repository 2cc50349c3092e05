/* A program: modules linked over one store layout and expanded to threaded code. Once made it never
 * changes, so any number of VMs and threads share it. */
#ifndef MODVM_VM_PROGRAM_H
#define MODVM_VM_PROGRAM_H

#include "ir/code/module.h"
#include "vm/store/value.h"

/* A dialect's state in one VM. The VM only hands it to built-ins. */
typedef struct Model Model;

/* Borrows its arguments, which are of any kind, and returns an owned value. Their number is within the
 * bounds below. See vm_fail(), vm_wait() and vm_charge(). */
typedef Value (*BuiltinFunction)(Model *model, const Value *arguments, uint32_t count);

typedef struct Builtin {
    const char *name;
    BuiltinFunction function;
    uint8_t fewest_arguments, most_arguments;
    IrEffects effects; /* the passes rely on them; IR_ANY_EFFECT is always right */
} Builtin;

/* Defines a built-in. A dialect lists its own in one macro, as X(function, name, fewest, most, effects), and
 * gives that macro each of the other two as X. */
#define BUILTIN(function) \
    Value function(__attribute__((unused)) Model *model, __attribute__((unused)) const Value *arguments, \
                   __attribute__((unused)) uint32_t count)
#define DECLARE_BUILTIN(function, name, fewest, most, effects) BUILTIN(function);
#define BUILTIN_ROW(function, name, fewest, most, effects) {name, function, fewest, most, effects},

/* The modules of one dialect form a group: they share variables, built-ins and a model. */
typedef struct Group {
    const char *dialect;
    Map builtins;  /* name to const Builtin * */
    Map variables; /* name to StoreVariable * */
    Map functions; /* name to const Routine *; the first of a name */
} Group;

typedef struct StoreVariable {
    IrVariableKind kind;
    uint32_t first; /* its first cell or slot, or its table's handle */
    uint32_t count;
} StoreVariable;

typedef struct Instruction Instruction;
typedef struct Code Code;

/* A function as threaded code. */
typedef struct Routine {
    const Instruction *entry;
    uint64_t signature;                  /* one comparison checks an indirect call */
    uint32_t number;                     /* what a function operand evaluates to */
    uint32_t index;                      /* in its module */
    uint32_t frame_size[IR_CLASS_COUNT]; /* in bytes */
    uint8_t parameters[IR_CLASS_COUNT], results[IR_CLASS_COUNT];
    uint32_t instruction_count;
    const uint32_t *origins; /* one for each instruction */
    const Code *code;
} Routine;

/* One module, loaded. */
struct Code {
    const IrModule *module; /* NULL in code made at run time, which keeps only `image` */
    Slice image;
    uint32_t group;
    uint32_t call_depth_limit, uncounted_frames;
    bool instanced;
    bool reports_lines; /* in code made at run time: call stacks show its frames */
    uint32_t routine_count, variable_count, text_count;
    const Routine **routines; /* in step with the module's functions */
    StoreVariable *variables; /* in step with the module's variables */
    Value *texts;             /* in step with the module's texts */
    Routine *own_routines;    /* likewise; an imported function's is unused */
    void *block;              /* holds the instructions, their operand lists and their origins */
    size_t block_size;
};

typedef struct Program {
    Heap *heap;
    bool optimise;
    bool observe; /* each command calls the VM's observer */
    bool count;   /* instructions are counted as they run; set it before adding a module */
    VECTOR(Group) groups;
    VECTOR(Code *) codes;
    VECTOR(const Routine *) routines; /* by number; number 0 is none */
    uint32_t cell_count, slot_count, table_count, instance_size;
    Slices table_names; /* by handle */
} Program;

Program *program_create(Heap *heap, bool optimise, bool observe);
/* Finds or adds the dialect's group. */
uint32_t program_group(Program *program, const char *dialect);
/* `builtins` ends with one that has no name. */
void program_add_builtins(Program *program, uint32_t group, const Builtin *builtins);
/* Takes a verified module from the program's heap, runs the passes on it and loads it. Returns NULL, or
 * why it does not fit; the program is then of no use. */
const char *program_add_module(Program *program, IrModule *module);

/* Each gives NULL where the module has none of that name. */
const StoreVariable *code_find_variable(const Code *code, Slice name);
const Routine *code_find_routine(const Code *code, Slice name);

#endif

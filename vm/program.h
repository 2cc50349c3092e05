/* A program: modules linked over one store layout. What it means never changes, so any number of VMs and
 * threads share it. Linking reads only the modules' outlines: a routine is verified, optimised and expanded
 * to threaded code when some VM first needs that, under the program's lock. */
#ifndef MODVM_VM_PROGRAM_H
#define MODVM_VM_PROGRAM_H

#include "ir/base/lock.h"
#include "ir/code/module.h"
#include "vm/store/joined_key.h"

/* A dialect's state in one VM. The VM only hands it to built-ins. */
typedef struct Model Model;
typedef struct Task Task;

/* Borrows its arguments, which are of any kind, and returns an owned value. Their number is within the
 * bounds below. See vm_fail(), vm_wait() and vm_charge(). */
typedef Value (*BuiltinFunction)(Model *model, const Value *arguments, uint32_t count);

/* Does what a built-in would, with no boxing, where that is given a constant and up to two more integers;
 * those that it is not given are 0. It gives the result as a uint32_t and charges nothing, or else does
 * nothing and gives SHORTCUT_DECLINED, and then the built-in is called. It may not allocate, fail, wait or
 * use the store. */
typedef int64_t (*Shortcut)(Model *model, const Task *task, int32_t first, int32_t second, int32_t third);

enum {
    SHORTCUT_DECLINED = -1
};

typedef struct Builtin {
    const char *name;
    BuiltinFunction function;
    uint8_t fewest_arguments, most_arguments;
    IrEffects effects; /* the passes rely on them; IR_ANY_EFFECT is always right */
    Shortcut shortcut; /* optional */
} Builtin;

/* Defines a built-in. A dialect lists its own in one macro, as X(function, name, fewest, most, effects), and
 * gives that macro each of the other two as X. */
#define BUILTIN(function) \
    Value function(__attribute__((unused)) Model *model, __attribute__((unused)) const Value *arguments, \
                   __attribute__((unused)) uint32_t count)
#define DECLARE_BUILTIN(function, name, fewest, most, effects) BUILTIN(function);
#define BUILTIN_ROW(function, name, fewest, most, effects) {name, function, fewest, most, effects, NULL},
/* These three are for one that has a shortcut. */
#define SHORTCUT(function) \
    int64_t function##_shortcut(Model *model, __attribute__((unused)) const Task *task, int32_t first, \
                                __attribute__((unused)) int32_t second, \
                                __attribute__((unused)) int32_t third)
#define DECLARE_SHORTCUT(function, name, fewest, most, effects) \
    BUILTIN(function); \
    SHORTCUT(function);
#define SHORTCUT_ROW(function, name, fewest, most, effects) \
    {name, function, fewest, most, effects, function##_shortcut},

/* The modules of one dialect form a group: they share variables, built-ins and a model. */
typedef struct Group {
    const char *dialect;
    Map builtins;       /* name to const Builtin * */
    Map variables;      /* name to StoreVariable * */
    Map functions;      /* name to const Routine *; the first of a name, and none that lies in a part */
    IrSupply supply;    /* for modules that have material */
    KeyFolder fold_key; /* or NULL */
} Group;

typedef struct StoreVariable {
    IrVariableKind kind;
    uint32_t first; /* its first cell or slot, or its table's handle */
    uint32_t count;
} StoreVariable;

typedef struct Instruction Instruction;
typedef struct Code Code;

typedef struct Routine Routine;

typedef enum Tier {
    TIER_PLAIN, /* the IR as its module has it */
    TIER_OPTIMISED,
    TIER_COUNT
} Tier;

typedef struct Origin {
    uint32_t instruction; /* in the IR, shifted left by two, with a Role */
    Position position;
    uint32_t site;
} Origin;

/* An IR_PAUSE: a task that stops at one instruction goes on from another, whose code will charge `prepaid`.
 */
typedef struct Pause {
    uint32_t at, from;
    int32_t prepaid;
} Pause;

/* One form of a routine, as threaded code. */
typedef struct Body {
    const Instruction *entry;
    uint32_t instruction_count;
    uint32_t frame_size[IR_CLASS_COUNT]; /* in bytes */
    Tier tier;
    const Routine *routine;
    const Origin *origins; /* one for each instruction */
    const IrSite *sites;
    const IrLocal *locals;
    const Pause *pauses; /* in order */
    uint32_t local_count, pause_count;
    Slice image; /* of the IR that it was made from, for a snapshot */
} Body;

/* One that lies in a part has only its numbers and its code until vm_open_part(). */
struct Routine {
    uint64_t signature; /* one comparison checks an indirect call */
    uint32_t number;    /* what a function operand evaluates to */
    uint32_t index;     /* in its module */
    uint8_t parameters[IR_CLASS_COUNT], results[IR_CLASS_COUNT];
    bool is_described;
    const Code *code;
    const Body *bodies[TIER_COUNT]; /* those made so far; under the lock of the code's memory */
};

/* Where bodies are made, with their strings: a program's, which are immortal, or a VM's, which are counted.
 */
typedef struct CodeMemory {
    Heap *heap;
    Map strings; /* units to a Value */
    Lock *lock;  /* NULL in a VM's */
} CodeMemory;

/* One module, linked. */
struct Code {
    const IrModule *module; /* its outline */
    CodeMemory *memory;
    uint32_t group;
    uint32_t call_depth_limit, uncounted_frames;
    bool instanced;
    bool reports_lines; /* call stacks show its frames */
    uint32_t routine_count, variable_count;
    const Routine **routines;   /* in step with the module's functions */
    StoreVariable *variables;   /* in step with the module's variables */
    const Builtin **builtins;   /* in step with the module's imports */
    IrEffects *builtin_effects; /* likewise */
    Routine *own_routines;      /* an imported function's is unused */
};

typedef enum Optimising {
    OPTIMISE_NEVER,
    OPTIMISE_WHEN_REPAID, /* a routine that has a loop, or that has been called often */
    OPTIMISE_ALWAYS
} Optimising;

typedef struct Program {
    Heap *heap;
    Optimising optimising;
    bool observe; /* each command calls the VM's observer */
    bool count;   /* instructions are counted as they run; set it before making a VM */
    CodeMemory *memory;
    VECTOR(Group) groups;
    VECTOR(Code *) codes;
    VECTOR(const Routine *) routines; /* by number; number 0 is none */
    uint32_t cell_count, slot_count, table_count, instance_size;
    Slices table_names; /* by handle */
} Program;

Program *program_create(Heap *heap, Optimising optimising, bool observe);
/* Finds or adds the dialect's group. */
uint32_t program_group(Program *program, const char *dialect);
/* `builtins` ends with one that has no name. */
void program_add_builtins(Program *program, uint32_t group, const Builtin *builtins);
/* Takes an outline from the program's heap. Returns NULL, or why it does not fit; the program is then of no
 * use. */
const char *program_add_module(Program *program, const IrModule *outline);
/* Appends each module's IR, as a routine that is called often has it. Returns NULL, or what is wrong. */
const char *program_print(Heap *heap, Buffer *output, const Program *program);

/* Each gives NULL where the module has none of that name. */
const StoreVariable *code_find_variable(const Code *code, Slice name);
const Routine *code_find_routine(const Code *code, Slice name);

#endif

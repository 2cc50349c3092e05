/* A module: one program of one dialect as portable IR, with its sources and its dialect's data. */
#ifndef MODVM_IR_CODE_MODULE_H
#define MODVM_IR_CODE_MODULE_H

#include "ir/base/map.h"
#include "ir/base/source/source.h"
#include "ir/code/operations.h"

/* Files hold these numbers, in four bits. */
typedef enum IrOperandKind {
    IR_ABSENT = 0,           /* a zeroed operand; never part of an instruction */
    IR_RAW = 1,              /* register `value`: an int32 or a float32 */
    IR_CELL = 2,             /* item `value` of the cells of variable `index` */
    IR_INTEGER = 3,          /* `value` itself */
    IR_FUNCTION = 4,         /* function `index` */
    IR_TABLE = 5,            /* the table of variable `index` */
    IR_REFERENCE = 6,        /* register `value`: nothing, an integer, a string or a tuple */
    IR_SLOT = 7,             /* item `value` of the slots of variable `index` */
    IR_TEXT = 8,             /* text constant `index` */
    IR_NO_VALUE = 9,         /* the reference that holds nothing */
    IR_STORE_RANGE = 10,     /* all the cells or slots of variable `index` */
    IR_RAW_RANGE = 11,       /* `value` addressable raw registers from number `index` */
    IR_REFERENCE_RANGE = 12, /* likewise for references */
    IR_LABEL = 13,           /* instruction `value`, once the function is built */
    IR_IMPORT = 14,          /* built-in `index` */
    IR_OPERAND_KIND_COUNT = 15
} IrOperandKind;

typedef struct IrOperand {
    uint32_t kind : 4;
    uint32_t index : 28;
    int32_t value;
} IrOperand;

enum {
    /* As the `index` of a register that is read: the passes found that nothing reads it afterwards. */
    IR_LAST_USE = 1,
    IR_MOST_INDEXES = 1 << 28,
    IR_MOST_REGISTERS = 1 << 24, /* of a class in a function */
    IR_MOST_IN_PARTS = 1 << 24,  /* functions in a module that has parts */
    IR_MOST_ITEMS = 1 << 26,     /* of a class in a module's variables */
    IR_MOST_PARAMETERS = 255,    /* of a class; results, a built-in's arguments and joined parts likewise */
    IR_MOST_LOCALS = 256,        /* named ones in a function */
    IR_MOST_OPERANDS = UINT16_MAX,
    IR_DEEPEST_SITE = 6 /* of inlined calls within inlined calls */
};

typedef struct IrInstruction {
    uint8_t operation;
    uint8_t jump_weight;   /* source commands that are passed when it goes to a label */
    uint16_t result_count; /* the first operands are written */
    uint16_t operand_count;
    uint16_t weight; /* source commands that begin here; fuel is counted in them */
    Position position;
    uint32_t site; /* 0, or 1 + the index of the inlined call that this came from */
    IrOperand *operands;
} IrInstruction;

typedef VECTOR(IrInstruction) IrCode;

/* A call that the inliner replaced; errors still show it. */
typedef struct IrSite {
    uint32_t function;
    Position position;
    uint32_t parent; /* as IrInstruction.site */
} IrSite;

typedef enum IrClass {
    IR_CLASS_RAW,
    IR_CLASS_REFERENCE,
    IR_CLASS_COUNT
} IrClass;

/* A function's registers of one class. Parameters are the first; the others start as 0 or nothing. */
typedef struct IrRegisters {
    uint32_t parameters, results;
    uint32_t addressable; /* the first so many keep their numbers, and may be in a range */
    uint32_t count;
    uint32_t cleared; /* set by the passes: those after the first so many are written before they are read */
    uint32_t window;  /* set by the passes: a callee's registers overlap those from this one on */
} IrRegisters;

/* A script's own name for a register, so that a trace can show it. */
typedef struct IrLocal {
    Slice name; /* UTF-8 */
    IrOperand home;
} IrLocal;

typedef struct IrFunction {
    Slice name; /* as the script spells it, for call stacks; an empty name is left out of them */
    Position position;
    IrRegisters registers[IR_CLASS_COUNT];
    bool catches;  /* IR_UNWIND in anything that it calls ends that call */
    bool imported; /* in code made at run time: no body, and means the program's function of this name */
    bool routine;  /* a host may call it by name, and lists of routines show it */
    bool optimised;
    IrCode code;
    VECTOR(IrSite) sites;
    VECTOR(IrLocal) locals; /* the passes drop them */
    /* An outline's function has these in place of its code. The last two are only hints. */
    Slice body;
    uint32_t length; /* in instructions */
    bool loops;
    uint32_t number; /* while a part is made: 1 + its index in the outline, or 0 for the next that is free */
} IrFunction;

typedef enum IrVariableKind {
    IR_VARIABLE_CELLS,
    IR_VARIABLE_SLOTS,
    IR_VARIABLE_TABLE,
    /* Cells of which each instance has its own. A module that has any reaches plain cells only as
     * ranges, and instance cells are never a range. */
    IR_VARIABLE_INSTANCE_CELLS,
    IR_VARIABLE_KIND_COUNT
} IrVariableKind;

/* Modules of one dialect share the variables whose names are equal, other than instance cells. Code made
 * at run time may bring new tables, but no new cells or slots. Everything starts as 0, nothing or empty. */
typedef struct IrVariable {
    Slice name;
    IrVariableKind kind;
    uint32_t count;
    bool appended; /* some function may append to its strings; a front end says so for its parts */
} IrVariable;

typedef struct IrSection {
    Slice name, data;
} IrSection;

/* See parts.h. */
typedef struct IrPart {
    uint32_t first, count; /* its functions */
    bool is_long;          /* a hint: it is not worth opening to look for something to inline */
    bool is_open;
    Slice stored; /* in an outline that has no material */
    Slice data;   /* once it is open */
} IrPart;

typedef struct IrSupplier IrSupplier;
/* A front end's: makes the bytes of a part in `scratch`. They depend on the outline alone. */
typedef Slice (*IrSupply)(IrSupplier *supplier, Heap *scratch, uint32_t part);

struct IrSupplier {
    struct IrModule *outline;
    IrSupply supply;    /* set by whoever opens an image that has material */
    void *state;        /* the front end's, in the outline's heap */
    IrFunction vacancy; /* stands for each function of which nothing is known */
};

typedef struct IrModule {
    Heap *heap; /* holds the module and all its parts */
    const char *dialect;
    bool instanced;            /* it has instance cells */
    bool names_locals;         /* while it is built: it is to be observed, so ir_name_local() is wanted */
    uint32_t call_depth_limit; /* the engine's own, or 0 */
    uint8_t uncounted_frames;  /* the dialect's own, under each task's first script */
    Sources sources;
    Slice folder; /* where the files that its scripts name at run time start from; may be empty */
    VECTOR(IrFunction *) functions;
    VECTOR(IrVariable) variables;
    Map variable_names; /* in step with `variables` */
    VECTOR(Units) texts;
    Map text_index;
    Map imports; /* the names of the built-ins that it calls */
    VECTOR(IrSection) sections;
    VECTOR(IrPart) parts;
    Slices material;      /* what the parts are made from; borrowed, and each at an even address */
    IrSupplier *supplier; /* in an outline that has parts */
    /* In an outline, its image and two parts of that. The layout is the names and sizes that code refers to
     * by number. */
    Slice image, layout, before_parts;
} IrModule;

/* Makes a module in a new child of `parent`. heap_destroy(module->heap) frees it. */
IrModule *ir_module_create(Heap *parent, const char *dialect);

/* Adds a function with no body. Set its registers' parameters, results and addressable before building it. */
IrOperand ir_add_function(IrModule *module, Slice name, Position position);

static inline IrFunction *ir_function(const IrModule *module, IrOperand function)
{
    return module->functions.items[function.index];
}

/* Declares a variable, or finds the one of that name and makes it at least `count` long. The operand is
 * its table, or its first item; see ir_item() and ir_range(). */
IrOperand ir_variable(IrModule *module, Slice name, IrVariableKind kind, uint32_t count);

/* Text constants, interned: from units, from UTF-8, and from bytes that each become one unit. */
IrOperand ir_text_units(IrModule *module, Units units);
IrOperand ir_text(IrModule *module, Slice utf8);
IrOperand ir_text_bytes(IrModule *module, Slice bytes);

/* The built-in of this name in the dialect's table. */
IrOperand ir_import(IrModule *module, const char *name);

/* Data for the dialect's runtime: an engine, a profile, databases, maps. Both name and data are copied.
 * Like the rest of a module it is untrusted when read back. A missing section has NULL bytes. */
void ir_set_section(IrModule *module, const char *name, Slice data);
Slice ir_section(const IrModule *module, const char *name);

/* The letter that the operation table gives an instruction's operand, or 0 if it can have no such operand. */
char ir_operand_letter(const IrInstruction *instruction, uint32_t operand);

/* Whether it changes its result and nothing else. */
static inline bool ir_is_pure(const IrInstruction *instruction)
{
    return !(ir_operations[instruction->operation].effects & ~(IR_READS_STORE | IR_READS_LOG | IR_WORKS));
}

static inline bool ir_leaves(const IrInstruction *instruction)
{
    return ir_operations[instruction->operation].effects & IR_LEAVES;
}

static inline bool ir_is_call(const IrInstruction *instruction)
{
    return ir_is(instruction->operation, IR_IS_CALL);
}

static inline bool ir_appends_to_variable(const IrInstruction *instruction)
{
    return (instruction->operation == IR_APPEND || instruction->operation == IR_TABLE_APPEND) &&
           (instruction->operands[0].kind == IR_TABLE || instruction->operands[0].kind == IR_SLOT);
}

/* Declares `operand` as a pointer to each of an instruction's operands in turn. */
#define IR_EACH_OPERAND(operand, instruction) \
    for (IrOperand *operand = (instruction)->operands; \
         operand && operand != (instruction)->operands + (instruction)->operand_count; operand++)

/* How many inlined calls an instruction of this site is inside. */
static inline uint32_t ir_site_depth(const IrSite *sites, uint32_t site)
{
    uint32_t depth = 0;
    for (; site && depth <= IR_DEEPEST_SITE; site = sites[site - 1].parent)
        depth++;
    return depth;
}

static inline IrOperand ir_integer(int32_t value)
{
    return (IrOperand){.kind = IR_INTEGER, .value = value};
}

static inline IrOperand ir_no_value(void)
{
    return (IrOperand){.kind = IR_NO_VALUE};
}

/* A parameter or an addressable register, by number. */
static inline IrOperand ir_register(IrClass bank, uint32_t number)
{
    return (IrOperand){.kind = bank == IR_CLASS_RAW ? IR_RAW : IR_REFERENCE, .value = (int32_t)number};
}

static inline IrOperand ir_register_range(IrClass bank, uint32_t first, uint32_t count)
{
    return (IrOperand){bank == IR_CLASS_RAW ? IR_RAW_RANGE : IR_REFERENCE_RANGE, first, (int32_t)count};
}

static inline IrOperand ir_item(IrOperand variable, uint32_t item)
{
    variable.value = (int32_t)item;
    return variable;
}

static inline IrOperand ir_range(IrOperand variable)
{
    return (IrOperand){.kind = IR_STORE_RANGE, .index = variable.index};
}

static inline bool ir_same(IrOperand a, IrOperand b)
{
    return a.kind == b.kind && a.index == b.index && a.value == b.value;
}

static inline bool ir_is_raw(IrOperand operand)
{
    return (1 << IR_RAW | 1 << IR_CELL | 1 << IR_INTEGER | 1 << IR_FUNCTION | 1 << IR_TABLE) >> operand.kind &
           1;
}

static inline bool ir_is_reference(IrOperand operand)
{
    return (1 << IR_REFERENCE | 1 << IR_SLOT | 1 << IR_TEXT | 1 << IR_NO_VALUE) >> operand.kind & 1;
}

static inline bool ir_is_register(IrOperand operand)
{
    return operand.kind == IR_RAW || operand.kind == IR_REFERENCE;
}

static inline IrClass ir_class(IrOperand operand)
{
    return ir_is_raw(operand) ? IR_CLASS_RAW : IR_CLASS_REFERENCE;
}

#endif

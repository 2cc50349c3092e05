/* A VM: one store, its tasks and its random generator, over a program. */
#ifndef MODVM_VM_VM_H
#define MODVM_VM_VM_H

#include "vm/program.h"
#include "vm/store/places.h"
#include "vm/store/table.h"

#include <stdatomic.h>

typedef struct Task Task;

/* What a built-in asks of the interpreter when it returns. */
typedef enum Signal {
    SIGNAL_NONE,
    SIGNAL_WAIT,
    SIGNAL_RETRY,
    SIGNAL_FAIL,
    SIGNAL_UNWIND,
    SIGNAL_KILL
} Signal;

/* How a VM calls a routine. Each VM counts for itself, so its run does not depend on what others have run. */
typedef struct Entry {
    const Instruction *start; /* NULL until its body is the one that it will keep */
    const Body *body;
    uint32_t frame_size[IR_CLASS_COUNT]; /* that body's */
    uint32_t calls;
} Entry;

/* A cell or a slot, a cell of the instance `item`, or an item of a table: a new last one if that is negative.
 */
typedef struct StoreSpot {
    IrVariableKind kind;
    uint32_t index;
    int32_t item;
} StoreSpot;

typedef struct Vm {
    Heap *heap;
    const Program *program;
    int32_t *cells;
    Value *slots;
    VECTOR(Table) tables;  /* by handle; it moves when a table is made */
    VECTOR(Entry) entries; /* by routine number */
    Task *task;            /* the one that is running, or NULL */
    Signal signal;
    Places places;

    /* Fuel is source commands, counted exactly whatever the passes did, plus the work of built-ins. */
    int64_t fuel;         /* what a running task may spend before it looks up */
    int64_t fuel_reserve; /* the rest */
    uint64_t work;
    uint32_t call_depth_limit;
    atomic_bool interrupted;

    uint64_t random_state;
    Model **models;    /* by group */
    Speller *spellers; /* likewise */
    const char *error_code;
    Buffer error;     /* UTF-8 */
    Value error_text; /* or the message of a trap, in the dialect's own text */

    Indexes free_tables;
    Map *table_names;    /* by group: the tables named since the program was made */
    Slices named_tables; /* their names, by handle less the program's count */
    VECTOR(int32_t *) instances;
    Indexes free_instances;
    VECTOR(Code *) codes; /* made at run time, by number; NULL where unloaded */
    Indexes free_codes;
    VECTOR(const Routine *) routines; /* of those, by number less the program's count */
    Indexes free_routines;
    VECTOR(const Body *) bodies; /* all that its tasks may be in, by address */
    CodeMemory *carried;         /* for those of the program that came in a snapshot, or NULL */
    Task *tasks;                 /* all of them */
    Task *spare_task;
    const Instruction *finish; /* where each returns to in the end */

    uint64_t instruction_count; /* in a program made to count them */
    /* In a program made to be observed: called before each command. */
    void (*observer)(void *context, Task *task);
    /* Likewise before whatever may change the store or a model. `spot` is NULL where it is not known what. */
    void (*write_observer)(void *context, IrEffects effects, const StoreSpot *spot);
    void *observer_context;
} Vm;

Vm *vm_create(Heap *heap, const Program *program);

/* The store. A StoreVariable says where a variable is: vm->cells[first + n], vm->slots[first + n],
 * vm_table(vm, first) or vm_instance(vm, instance)[first + n]. */

/* Holds until a table is made. A handle that names no table gives table 0, which belongs to no one. */
static inline Table *vm_table(const Vm *vm, int32_t handle)
{
    return &vm->tables.items[LIKELY((uint32_t)handle < vm->tables.count) ? (uint32_t)handle : 0];
}

/* A table with no name. Destroying any other kind only clears it. */
int32_t vm_create_table(Vm *vm);
void vm_destroy_table(Vm *vm, int32_t handle);
/* The handle of the group's table of this name. One that does not exist is made, or gives 0. */
int32_t vm_named_table(Vm *vm, uint32_t group, Slice name, bool create);
/* Frees the group's tables that were named since the program was made and are empty, but for those that
 * IR_UNDO_HIDE has hidden, that loaded code uses, or whose handles are `held`. No other handle of theirs may
 * be kept. */
void vm_forget_unused_tables(Vm *vm, uint32_t group, const Indexes *held);
/* The name of a table, or NULL bytes. Walk the handles below vm->tables.count to list them. */
Slice vm_table_name(const Vm *vm, uint32_t group, int32_t handle);
/* The table as it is when no IR_UNDO_HIDE is in force. */
Table *vm_outermost_table(Vm *vm, int32_t handle);

/* Where IR_TABLE_FIND looks for `id`. */
static inline uint32_t directory_item(int32_t id)
{
    return (uint32_t)id << 1 ^ (id < 0 ? UINT32_MAX : 0);
}

/* Where the id's item is past the end: the number of the item that the id names as a key, or 0. */
int32_t directory_find_key(const Table *directory, int32_t id);

static inline int32_t directory_find(const Table *directory, int32_t id)
{
    uint32_t item = directory_item(id);
    return LIKELY(item < directory->count) ? value_integer(directory->items[item])
                                           : directory_find_key(directory, id);
}

/* Instance 0 always exists. A number that names no instance means that one. */
uint32_t vm_create_instance(Vm *vm);
void vm_destroy_instance(Vm *vm, uint32_t instance);

static inline int32_t *vm_instance(const Vm *vm, uint32_t instance)
{
    return vm->instances.items[instance < vm->instances.count ? instance : 0];
}

/* The routine of this number if it is of `group`, else NULL. */
static inline const Routine *vm_routine(const Vm *vm, uint32_t group, int32_t number)
{
    uint32_t index = (uint32_t)number;
    uint32_t linked = vm->program->routines.count;
    const Routine *routine = NULL;
    if (index < linked)
        routine = vm->program->routines.items[index];
    else if (index - linked < vm->routines.count)
        routine = vm->routines.items[index - linked];
    return routine && routine->code->group == group ? routine : NULL;
}

/* Opens the part that the routine lies in, and completes that part's routines; or gives NULL for one of a
 * module's own. */
const IrPart *vm_open_part(Vm *vm, const Routine *routine);

/* Code made at run time has a number from 1, which a snapshot keeps. */

/* Links a copy of a module's image. Gives 0 after vm_fail(). */
uint32_t vm_load_code(Vm *vm, uint32_t group, Slice image, bool reports_lines);
/* NULL where there is none. */
const Code *vm_code(const Vm *vm, uint32_t number);
/* Returns false, and does nothing, while a task is inside the code. */
bool vm_unload_code(Vm *vm, uint32_t number);

static inline int64_t vm_fuel(const Vm *vm)
{
    return vm->fuel + vm->fuel_reserve;
}

void vm_set_fuel(Vm *vm, int64_t fuel);

void vm_seed(Vm *vm, uint64_t seed);
uint32_t vm_random(Vm *vm);
/* Uniform between the two, both included, in either order. */
int32_t vm_random_between(Vm *vm, int32_t a, int32_t b);

/* For built-ins. Each takes effect when the built-in returns, and gives a value for it to return. */

/* Fails the task. `code` is a diagnostic's code and the message is UTF-8. */
Value vm_fail(Vm *vm, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);
/* Stores the built-in's result, then suspends the task as TASK_WAITING. */
static inline Value vm_wait(Vm *vm)
{
    vm->signal = SIGNAL_WAIT;
    return NO_VALUE;
}

/* Suspends the task as TASK_WAITING, and calls the same built-in again when it goes on. */
static inline Value vm_retry(Vm *vm)
{
    vm->signal = SIGNAL_RETRY;
    return NO_VALUE;
}

/* As IR_UNWIND. */
static inline Value vm_unwind(Vm *vm)
{
    vm->signal = SIGNAL_UNWIND;
    return NO_VALUE;
}

/* Charges for work that grows with the input. A unit is about 2 ns: one item visited, or 16 units of text
 * copied or compared. Every call of a built-in is already charged a few. */
static inline void vm_charge(Vm *vm, uint64_t work)
{
    vm->work += work;
    vm->fuel -= (int64_t)work;
}

#endif

/* From the command list to IR. Each common event and each page becomes a function without parameters or
 * results: inputs and results are CSelf variables, which are cells of the store. */
#ifndef MODVM_FRONTEND_WOLF_LOWER_LOWER_H
#define MODVM_FRONTEND_WOLF_LOWER_LOWER_H

#include "frontend/wolf/project/project.h"

typedef VECTOR(IrOperand) WolfParts;

typedef struct WolfLowering {
    WolfProject *project;
    IrModule *module;
    IrBuilder *builder;
    IrOperand *functions, *locals; /* by body, and by event */
    IrOperand arguments, texts, selves, caller, strings, banks[WOLF_BANK_COUNT];
    bool has_map_events;
    Map guesses; /* see wolf_guess_pointers() */
    int32_t last_guess;

    const WolfBody *body;
    int32_t event; /* its index, or WOLF_NONE in a page */
    const WolfCommand *command;
    VECTOR(bool) strings_held; /* by reference register: it is known to hold a string */
    /* For the warning about shared variables: when each CSelf was last written, and the last wait. */
    uint32_t clock, waited_at, written_at[WOLF_CSELF_COUNT];
    bool warned_of_sharing;
} WolfLowering;

/* A field of the command that is being lowered. */
#define BITS(bits) wolf_bits(lowering->command, bits)
#define EMIT(operation, ...) IR_EMIT(lowering->builder, operation, __VA_ARGS__)

/* Calls a built-in for no result, for a number, or for a value of any kind. */
IrOperand wolf_builtin(WolfLowering *lowering, IrOperand result, const char *name, const IrOperand *arguments,
                       size_t count);
#define DO(name, ...) wolf_builtin(lowering, (IrOperand){0}, name, IR_OPERANDS(__VA_ARGS__))
#define NUMBER_FROM(name, ...) \
    wolf_builtin(lowering, ir_new_raw(lowering->builder), name, IR_OPERANDS(__VA_ARGS__))
#define VALUE_FROM(name, ...) \
    wolf_builtin(lowering, ir_new_reference(lowering->builder), name, IR_OPERANDS(__VA_ARGS__))

/* A new register, which will only ever hold a string. */
IrOperand wolf_new_string(WolfLowering *lowering);
#define STRING_FROM(name, ...) \
    wolf_builtin(lowering, wolf_new_string(lowering), name, IR_OPERANDS(__VA_ARGS__))

/* Reports a fault that the engine meets only on reaching this command, and leaves a trap here. */
void wolf_fault_of(WolfLowering *lowering, Slice name, WolfFault fault, const char *format, ...)
    PRINTF_LIKE(4, 5);
void wolf_warn_of(WolfLowering *lowering, Slice name, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* The same for the whole command, and not one of its names. */
#define wolf_fault(lowering, ...) wolf_fault_of(lowering, (Slice){0}, __VA_ARGS__)
#define wolf_warn(lowering, ...) wolf_warn_of(lowering, (Slice){0}, __VA_ARGS__)

/* Starts the rare case at `label`, out of line. The second comes back to just after the first. */
IrOperand wolf_begin_cold(WolfLowering *lowering, IrOperand label);
void wolf_end_cold(WolfLowering *lowering, IrOperand back);

/* Declares a table, whose name is `prefix` and then `name`. */
IrOperand wolf_table(WolfLowering *lowering, const char *prefix, Slice name);
/* A text constant as UTF-8. */
Slice wolf_text_of(WolfLowering *lowering, IrOperand constant);

static inline bool wolf_is_constant(IrOperand operand, int32_t value)
{
    return operand.kind == IR_INTEGER && operand.value == value;
}

/* ---- variable.c ---- */

typedef enum WolfStorage {
    WOLF_IN_STORE,   /* `operand` is its cell or slot */
    WOLF_IN_CALLER,  /* its index among the Self of the calling map event */
    WOLF_AT_ADDRESS, /* its address; it is likely to be in `range`, which starts at address `base` */
    WOLF_IN_DATABASE,
    WOLF_IN_ARRAY /* `cell` is its key, X and Y */
} WolfStorage;

typedef struct WolfVariable {
    WolfStorage storage;
    bool is_text;   /* known to be */
    bool is_number; /* likewise */
    IrOperand operand, range;
    int32_t base;
    bool range_is_text;
    int32_t cself; /* which of the event's own it is, or WOLF_NONE */
    int32_t database;
    IrOperand cell[3]; /* by WolfLevel */
} WolfVariable;

/* Notes where each variable that is used as a pointer is likely to point. */
void wolf_guess_pointers(WolfLowering *lowering);
/* Gives a cell to each variable that an event waits for. */
void wolf_declare_conditions(WolfLowering *lowering);
IrOperand wolf_cself(WolfLowering *lowering, int32_t event, int32_t item);
WolfVariable wolf_variable_at(WolfLowering *lowering, int32_t number);
/* `guess` is an address near the likely one, or 0. */
WolfVariable wolf_variable_through(WolfLowering *lowering, IrOperand address, int32_t guess);
WolfVariable wolf_variable_in_cell(WolfLowering *lowering, int32_t database, const IrOperand *cell);
WolfVariable wolf_variable_in_array(const IrOperand *cell);
/* The variable that one of the command's numbers names, or with `indirect`, points at. */
WolfVariable wolf_variable(WolfLowering *lowering, uint32_t index, bool indirect);
/* Of a cell whose type and field are constants that the database has; else NULL. */
const WolfField *wolf_field_of(const WolfLowering *lowering, const WolfVariable *variable);

/* ---- access.c ---- */

IrOperand wolf_read_number(WolfLowering *lowering, const WolfVariable *variable);
void wolf_read_into(WolfLowering *lowering, const WolfVariable *variable, IrOperand destination);
/* A number or a string, whichever it holds. */
IrOperand wolf_read_value(WolfLowering *lowering, const WolfVariable *variable);
IrOperand wolf_read_string(WolfLowering *lowering, const WolfVariable *variable);
/* `destination` is a slot, or from wolf_new_string(). */
void wolf_read_string_into(WolfLowering *lowering, const WolfVariable *variable, IrOperand destination);
/* Appends where the variable lies, so that a long string is not copied; or returns false, and emits nothing.
 */
bool wolf_append_in_place(WolfLowering *lowering, const WolfVariable *variable, WolfParts parts);
/* Converts the value to what the variable holds. */
void wolf_write(WolfLowering *lowering, const WolfVariable *variable, IrOperand value);
/* Where to compute a number that is about to be written. */
IrOperand wolf_destination(WolfLowering *lowering, const WolfVariable *variable);

/* One of the command's numbers: a constant, or what its variable holds. */
IrOperand wolf_operand(WolfLowering *lowering, uint32_t index);
IrOperand wolf_value_operand(WolfLowering *lowering, uint32_t index);
IrOperand wolf_as_number(WolfLowering *lowering, IrOperand value);
IrOperand wolf_as_string(WolfLowering *lowering, IrOperand value);

/* ---- number.c ---- */

/* target OP= value, held within `limit` either way. */
void wolf_assign(WolfLowering *lowering, const WolfVariable *target, int32_t assignment, IrOperand value,
                 int32_t limit);
void wolf_lower_set_number(WolfLowering *lowering);
/* Goes to `otherwise` unless the branch's test of this index holds. */
void wolf_lower_number_test(WolfLowering *lowering, uint32_t test, IrOperand otherwise);

/* ---- text.c ---- */

typedef enum WolfTemplate {
    WOLF_TO_STORE,  /* \\ becomes one backslash */
    WOLF_TO_SHOW,   /* \\ is left for the display */
    WOLF_AS_PATTERN /* only escapes between << and >> count */
} WolfTemplate;

/* The texts and values that a string with escapes is made of. */
WolfParts wolf_template_parts(WolfLowering *lowering, Slice text, WolfTemplate use);
IrOperand wolf_join(WolfLowering *lowering, WolfParts parts);
IrOperand wolf_template(WolfLowering *lowering, Slice text, WolfTemplate use);
void wolf_append(WolfLowering *lowering, const WolfVariable *target, WolfParts parts);
void wolf_lower_set_text(WolfLowering *lowering);
void wolf_lower_text_test(WolfLowering *lowering, uint32_t test, IrOperand otherwise);

/* ---- The rest, a file each ---- */

void wolf_lower_flow(WolfLowering *lowering);
void wolf_lower_command(WolfLowering *lowering);
void wolf_lower_database(WolfLowering *lowering);
void wolf_lower_call(WolfLowering *lowering);
void wolf_lower_foreign_body(WolfLowering *lowering);
void wolf_lower_game_command(WolfLowering *lowering);
/* Whether the command, or an event that it calls, may wait. */
bool wolf_may_wait(WolfLowering *lowering, const WolfCommand *command);

#endif

/* An ERM program as it was read: its events, their handlers, and its instructions. */
#ifndef MODVM_FRONTEND_ERM_SYNTAX_H
#define MODVM_FRONTEND_ERM_SYNTAX_H

#include "frontend/erm/contract.h"
#include "frontend/erm/read/events.h"
#include "frontend/erm/read/operand.h"
#include "frontend/erm/read/receivers.h"

/* Statements that no script spells. */
enum {
    ERM_STATEMENT_NOTHING,  /* also what stands for a faulty one */
    ERM_STATEMENT_SUBSCRIPT /* the receiver that ERM 2 puts before a command that holds (array[index]) */
};

/* What stands for a faulty name. An unknown constant becomes 0. */
enum {
    ERM_FAULTY_NAME = 999999
};

#define ERM_CUSTOM_SORT SLICE("Erm_CustomStableSortInt32Array")

typedef struct ErmTrap {
    ErmFault fault;
    Position position;
    Slice message;
} ErmTrap;

typedef struct ErmCommand {
    char letter;
    uint8_t count;
    Position position;
    const ErmOperand *parameters;
} ErmCommand;

/* Each term is two operands, of which the second holds the comparison. A lone value has ERM_SET there. */
typedef struct ErmCondition {
    uint8_t all_count, any_count;
    const ErmOperand *operands;
} ErmCondition;

/* y`pointer` = the number of item `index` of the `count` variables of `kind` from `first`. */
typedef struct ErmSubscript {
    ErmKind kind;
    int32_t pointer, first, count;
    ErmOperand index;
} ErmSubscript;

typedef struct ErmStatement {
    uint16_t receiver;
    uint8_t selector_count;
    bool quiet;   /* its faults have been reported, or are not to be */
    bool tainted; /* a faulty name in it has been replaced */
    bool classic;
    bool broken; /* the head of a block that did not parse; its body does not run */
    Position position;
    uint32_t command_count;
    uint32_t handlers_before;
    const ErmOperand *selectors;
    ErmCondition condition;
    const ErmCommand *commands;
    const ErmSubscript *subscript;
    const ErmTrap *trap; /* what is met after the commands, or NULL */
} ErmStatement;

typedef struct ErmHandler {
    ErmStatement trigger; /* for its place and condition */
    bool jumps;           /* it holds SN:G or 'go' */
    VECTOR(ErmStatement) statements;
} ErmHandler;

typedef struct ErmUsage ErmUsage;

typedef struct ErmEvent {
    int32_t id;
    Slice name;    /* no bytes if it has none */
    Slice foreign; /* how the user spelt it, if it is linked or bound elsewhere */
    VECTOR(ErmHandler *) handlers;
    ErmUsage *usage;
} ErmEvent;

typedef struct ErmMacro {
    ErmKind kind;
    int32_t number;
} ErmMacro;

typedef struct ErmTimer {
    int32_t fields[ERM_TIMER_FIELDS];
} ErmTimer;

typedef struct ErmUnknownConstant {
    Slice name;
    ErmTrap *trap;
    bool quiet;
} ErmUnknownConstant;

typedef struct ErmProgram {
    Compilation *compilation;
    Heap *heap;
    ErmReceivers receivers;
    Map names; /* of functions, to ids; those from ERM_EVENT_FIRST_NAMED are in the order of their ids */
    uint32_t standard_names;
    Map constants;                     /* to values */
    Map macros;                        /* to ErmMacro * */
    Map events;                        /* ids, to ErmEvent * */
    Map rows;                          /* the indexes of .ert rows, to Slice * */
    Map translations;                  /* keys, to Slice * */
    VECTOR(ErmHandler *) instructions; /* those of each file */
    VECTOR(ErmHandler *) strays;       /* of faulty triggers: checked, but never run */
    VECTOR(ErmTimer) own_timers;
    VECTOR(ErmOperand *) macro_uses; /* that came before any definition */
    Map unknown_constants;           /* to ErmUnknownConstant * */
    Writer own_names;                /* of locals, if the module is to have them */
    uint32_t handler_count;
    uint32_t suggestions; /* made so far; each looks at every name */
    bool quiet;           /* diagnostics are dropped while it is set */
    bool tainted;         /* likewise, those that a replaced name could cause */
    bool lacks_framework, sorts, legacy;
    /* What the .ert rows refer to. */
    bool rows_read_variables, rows_read_w;
    uint32_t rows_quick_bits;
} ErmProgram;

/* Of a fault that is raised when it is reached. What only ERA rejects is a warning in a classic script, which
 * may be meant for WoG. */
static inline Severity erm_severity_of(ErmFault fault)
{
    return fault == ERM_FAULT_WOG_ONLY ? SEVERITY_WARNING : SEVERITY_TRAP;
}

/* Returns the message, even where the program is quiet. */
Slice erm_report(ErmProgram *program, Severity severity, ErmFault fault, Position position,
                 const char *format, ...) PRINTF_LIKE(5, 6);
Slice erm_report_list(ErmProgram *program, Severity severity, ErmFault fault, Position position,
                      const char *format, va_list arguments) PRINTF_LIKE(5, 0);
/* "; did you mean ...", from the keys of a map, or "". */
const char *erm_suggest(ErmProgram *program, Slice typed, const Map *names);

void erm_program_start(ErmProgram *program, Compilation *compilation);
/* The id of a function's name, which is given one if it is new. */
int32_t erm_name_function(ErmProgram *program, Slice name);
/* The reverse, or no bytes. */
Slice erm_name_of_event(const ErmProgram *program, int32_t id);
/* NULL where it has no handler. */
ErmEvent *erm_find_event(const ErmProgram *program, int32_t id);
ErmEvent *erm_add_event(ErmProgram *program, int32_t id);
/* Looks up the macro in an operand, if it has one. Gives false where there is no such macro. */
bool erm_resolve_macro(const ErmProgram *program, ErmOperand *operand);
/* Settles what had to wait for the last file. */
void erm_program_finish(ErmProgram *program);

void erm_read_script(ErmProgram *program, const Source *source, bool library);
void erm_read_rows(ErmProgram *program, File file, bool library);
void erm_read_translations(ErmProgram *program, File file);

/* Tells the index of a row or a translation, whose name is `prefix` and `key`. */
void erm_index_text(const ErmProgram *program, const Source *source, const char *prefix, Slice key,
                    Slice written, Slice text);

void erm_group(Grouping *grouping);
bool erm_claims(const char *path, Slice head);

#endif

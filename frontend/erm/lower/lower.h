/* Lowering to IR. All the handlers of an event become one function.
 *
 * The same code runs twice. The survey emits nothing: it reports faults, and notes what each event uses. That
 * decides where an event's locals live and how it is called, and the second run then emits. */
#ifndef MODVM_FRONTEND_ERM_LOWER_LOWER_H
#define MODVM_FRONTEND_ERM_LOWER_LOWER_H

#include "frontend/erm/syntax.h"
#include "ir/code/seal.h"

typedef enum ErmFrameClass {
    ERM_FRAME_X,
    ERM_FRAME_Y,
    ERM_FRAME_E,
    ERM_FRAME_CLASSES
} ErmFrameClass;

/* v997..v1000 and flags 996..1000, which an event restores. */
enum {
    ERM_RESTORED_V = 4,
    ERM_RESTORED = 9
};

typedef struct ErmCaller {
    ErmEvent *event;
    uint32_t assigned; /* the locals that it is sure to have set before the call */
} ErmCaller;

struct ErmUsage {
    /* As ERM_X_BITS and ERM_QUICK_BITS. */
    uint32_t read_first, written, always_set;
    uint32_t returned_texts;               /* the x variables that a caller takes as ?z */
    uint32_t read_as_text, read_as_number; /* the x variables that it reads as in zx1, and in any other way */
    uint32_t takes_texts;                  /* those for which it has a reference parameter */
    int32_t lowest[ERM_FRAME_CLASSES], highest[ERM_FRAME_CLASSES]; /* those reached by a variable index */
    uint32_t restored_read, restored_written;                      /* bits for ERM_RESTORED */
    bool uses_local_text, reads_any_text, writes_any_text;
    bool exposed;        /* a built-in reads its locals, so they are in the store */
    bool scoped;         /* it makes temporaries or arrays that go when it ends */
    bool extends;        /* it hands an array on to its caller */
    bool is_quit;        /* it is the Name_Quit of another event */
    bool abandons;       /* it may stop before its last handler */
    uint32_t first_load; /* the fewest handlers read when an instruction reaches it */
    VECTOR(ErmCaller) callers;
    VECTOR(ErmEvent *) callees;
    ErmEvent *quit; /* Name_Quit, or NULL */
    ErmSignature signature;
    IrOperand function;
};

typedef struct ErmBlock {
    const ErmStatement *head;
    IrOperand next; /* of 'if': where a failed condition goes; of 're': the step */
    IrOperand end;
    IrOperand body, step, stop, limit;
    IrOperand open_outside, loop_outside; /* those of ErmCrossing, before the loop began */
    uint32_t assigned, assigned_in_body;
} ErmBlock;

enum {
    ERM_DEEPEST_BLOCK = 16,
    ERM_GOTO_LABELS = 50
};

#define ERM_TOO_FEW_LOOPS "there are not that many loops around this command"

/* The blocks that are open at run time, in a handler whose jumps cross them. */
typedef struct ErmCrossing {
    bool active, has_blocks;
    IrOperand open; /* a 1, then a bit for each block, set for a loop */
    IrOperand loop; /* the number from 1 of the innermost loop's 're', or 0 */
    /* At `search`, the loop that is `levels` out is left or stepped. When it ends, the handler goes on at
     * jump_target. */
    IrOperand search, next_candidate, levels, breaks;
} ErmCrossing;

typedef struct ErmLoadCall {
    ErmEvent *event;
    uint32_t handlers_before;
} ErmLoadCall;

typedef struct ErmLowering {
    ErmProgram *program;
    IrModule *module;
    bool surveying;
    IrOperand stores[ERM_STORE_COUNT];
    ErmEvent *loader;                     /* the instructions */
    ErmEvent *dispatcher;                 /* the callee of FU and DO where the id is a variable */
    uint32_t dispatched, dispatched_back; /* the x variables that such calls pass, and take back */
    VECTOR(ErmLoadCall) load_calls;
    Map undefined; /* functions that have been warned of */
    Map reported;  /* faults, by place and message */
    Buffer scratch;
    IrSealer sealer;
    bool uses_w, interpolates, translates, reads_constants;

    /* The event in hand. */
    ErmEvent *event;
    ErmUsage *usage;
    IrBuilder builder;
    IrOperand frame[ERM_FRAME_CLASSES][ERM_Y_COUNT], quick[ERM_QUICK_COUNT], texts[ERM_LOCAL_Z_COUNT];
    IrOperand extras[ERM_EXTRAS];
    IrOperand saved[ERM_RESTORED];
    IrOperand after_handlers, after_event;

    /* The handler in hand. */
    const ErmHandler *handler;
    IrOperand handler_end;
    VECTOR(IrOperand) labels; /* of its statements, if it jumps */
    IrOperand jump_table, jump_target;
    const ErmStatement *goto_targets[ERM_GOTO_LABELS]; /* where a 'go' leads from here, or NULL */
    VECTOR(ErmBlock) blocks;
    ErmCrossing crossing;
    uint32_t assigned, assigned_at_exits;
    VECTOR(const ErmSubscript *) subscripts; /* of the next statement, with the registers that hold them */
    VECTOR(IrOperand) subscript_values;

    /* The statement in hand. */
    const ErmStatement *statement;
    IrOperand short_text; /* a register whose string is known to fit in a z variable */
    IrOperand skip;       /* where it goes after a fault; absent until it is needed */
    IrOperand leave_to;   /* where FU:E, SN:Q or SN:G goes once the statement ends: a label or a number */
} ErmLowering;

/* emit.c: the builder, idle during the survey. */

static inline void erm_emit_list(ErmLowering *lowering, IrOperation operation, const IrOperand *operands,
                                 size_t count)
{
    if (!lowering->surveying)
        ir_emit(&lowering->builder, operation, operands, count);
}

#define ERM_EMIT(lowering, operation, ...) erm_emit_list(lowering, operation, IR_OPERANDS(__VA_ARGS__))

static inline bool erm_absent(IrOperand operand)
{
    return operand.kind == IR_ABSENT;
}

IrOperand erm_raw(ErmLowering *lowering);
IrOperand erm_reference(ErmLowering *lowering);
IrOperand erm_register_for(ErmLowering *lowering, ErmType type);
IrOperand erm_label(ErmLowering *lowering);
void erm_bind(ErmLowering *lowering, IrOperand label);
void erm_begin_command(ErmLowering *lowering, Position position);
IrOperand erm_text(ErmLowering *lowering, Slice bytes);
IrOperand erm_binary(ErmLowering *lowering, IrOperation operation, IrOperand left, IrOperand right);
/* A copy that later writes leave alone. */
IrOperand erm_capture(ErmLowering *lowering, IrOperand value);
IrOperand erm_store_item(ErmLowering *lowering, ErmStore store, int32_t item);
IrOperand erm_store_range(ErmLowering *lowering, ErmStore store);

/* Code between these two goes out of line, and starts at `label`. */
void erm_begin_cold(ErmLowering *lowering, IrOperand label);
void erm_end_cold(ErmLowering *lowering, IrOperand then);

/* Calls a built-in. `result` may be absent; it is returned. */
IrOperand erm_builtin(ErmLowering *lowering, IrOperand result, const char *name, const IrOperand *arguments,
                      size_t count);
/* Calls one that gives nothing after a fault, which ends the statement. */
IrOperand erm_checked(ErmLowering *lowering, ErmType type, const char *name, const IrOperand *arguments,
                      size_t count);

/* Out of line at `rare`: a built-in works `result` out again, and the code goes on from here. */
void erm_mend(ErmLowering *lowering, IrOperand rare, IrOperand result, const char *name,
              const IrOperand *arguments, size_t count);

#define ERM_DO(lowering, name, ...) erm_builtin(lowering, (IrOperand){0}, name, IR_OPERANDS(__VA_ARGS__))
#define ERM_RAW(lowering, name, ...) erm_builtin(lowering, erm_raw(lowering), name, IR_OPERANDS(__VA_ARGS__))
#define ERM_REFERENCE(lowering, name, ...) \
    erm_builtin(lowering, erm_reference(lowering), name, IR_OPERANDS(__VA_ARGS__))
#define ERM_CHECKED(lowering, type, name, ...) erm_checked(lowering, type, name, IR_OPERANDS(__VA_ARGS__))

IrOperand erm_skip_label(ErmLowering *lowering);
/* Raises a fault, and goes on. */
void erm_raise(ErmLowering *lowering, const ErmTrap *trap);
/* Reports a fault that is certain once it is reached, raises it there, and ends the statement. */
void erm_fault(ErmLowering *lowering, ErmFault fault, Position position, const char *format, ...)
    PRINTF_LIKE(4, 5);
void erm_warn(ErmLowering *lowering, ErmFault fault, Position position, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Out of line at `label`: raises a fault whose message is the parts, joined, and ends the statement. */
void erm_cold_fault(ErmLowering *lowering, IrOperand label, ErmFault fault, const IrOperand *parts,
                    size_t count);
/* Ends the statement with a fault unless lowest <= value <= highest. `what` starts the message. */
void erm_require_range(ErmLowering *lowering, const char *what, IrOperand value, int32_t lowest,
                       int32_t highest);

/* variables.c */

typedef enum ErmSpotKind {
    ERM_SPOT_NONE, /* after a fault */
    ERM_SPOT_FIXED,
    ERM_SPOT_INDEXED,
    ERM_SPOT_ITEM, /* of a local array, whose subscript is `index` */
    ERM_SPOT_NAMED /* whose name is `index`, with `holes` filled in */
} ErmSpotKind;

/* A variable whose index or name has been worked out. */
typedef struct ErmSpot {
    ErmSpotKind spot;
    ErmKind kind;
    ErmType type;
    int32_t number;
    IrOperand index;
    const ErmSubscript *array;
    const IrOperand *holes; /* `number` of them */
} ErmSpot;

ErmSpot erm_locate(ErmLowering *lowering, const ErmOperand *operand);
/* `index` is an integer, or any other raw source. */
ErmSpot erm_locate_index(ErmLowering *lowering, ErmKind kind, IrOperand index, Position position);
ErmSpot erm_locate_name(ErmLowering *lowering, ErmType type, const ErmOperand *name);
IrOperand erm_read(ErmLowering *lowering, const ErmSpot *spot);
void erm_write(ErmLowering *lowering, const ErmSpot *spot, IrOperand value);
/* Where an operation can put the spot's new value; erm_write() must follow. */
IrOperand erm_destination(ErmLowering *lowering, const ErmSpot *spot);
void erm_append(ErmLowering *lowering, const ErmSpot *spot, const IrOperand *parts, size_t count);

/* The home of x`bit + 1`, or of a quick variable, with no note taken. */
IrOperand erm_passed_local(ErmLowering *lowering, uint32_t bit);
IrOperand erm_restored_cell(ErmLowering *lowering, uint32_t number);
bool erm_stores_texts(const ErmLowering *lowering);
/* Notes that a built-in may read any variable. */
void erm_expose(ErmLowering *lowering, uint32_t quick_bits);
/* Reads the string of a z variable whose index is x1..x16. */
IrOperand erm_text_argument(ErmLowering *lowering, const ErmOperand *operand);
IrOperand erm_text_at(ErmLowering *lowering, IrOperand index);

/* values.c */

typedef VECTOR(IrOperand) ErmParts;

/* Parameter `number`, or 0 where the command has fewer. */
const ErmOperand *erm_parameter(const ErmCommand *command, uint32_t number);
const ErmOperand *erm_selector(const ErmStatement *statement, uint32_t number);
/* Gives false after a fault. */
bool erm_need_parameters(ErmLowering *lowering, const ErmCommand *command, uint32_t fewest, uint32_t most);
bool erm_need_get(ErmLowering *lowering, const ErmOperand *operand, ErmType type);

/* Whatever its prefix. The result may be the variable itself. */
IrOperand erm_value(ErmLowering *lowering, const ErmOperand *operand);
/* With a fault for another type, or for '?'. */
IrOperand erm_value_as(ErmLowering *lowering, const ErmOperand *operand, ErmType type);
IrOperand erm_integer(ErmLowering *lowering, const ErmOperand *operand);
/* A string, or a number that is the index of a z variable; 0 is the empty string. */
IrOperand erm_text_or_index(ErmLowering *lowering, const ErmOperand *operand);
/* The parts that a string is joined from. The caller frees them. */
ErmParts erm_text_parts(ErmLowering *lowering, const ErmOperand *operand);
/* A computed name, as a text with holes. The survey makes neither. */
void erm_name_pattern(ErmLowering *lowering, const ErmOperand *name, ErmSpot *spot);
void erm_assign(ErmLowering *lowering, const ErmOperand *target, IrOperand value);
void erm_set_flag(ErmLowering *lowering, IrOperand number, IrOperand value, Position position);
/* Evaluates the parameters other than those with '?', before the command changes anything. */
void erm_capture_parameters(ErmLowering *lowering, const ErmCommand *command, bool sets_variables,
                            IrOperand *values);

/* A negative start is 0, and a negative length reaches the end. */
IrOperand erm_substring_of(ErmLowering *lowering, IrOperand text, IrOperand start, IrOperand length);
IrOperand erm_as_float(ErmLowering *lowering, IrOperand value, ErmType type);
void erm_require_divisor(ErmLowering *lowering, IrOperand divisor, Position position);
/* result = old, changed by `value` as a 'd' prefix says. */
void erm_modify(ErmLowering *lowering, ErmMode mode, IrOperand result, IrOperand old, IrOperand value,
                Position position);
/* Gets, sets, changes or compares an integer, as the parameter's prefix says. */
void erm_apply(ErmLowering *lowering, const ErmSpot *spot, const ErmOperand *parameter, IrOperand value);
/* The same for a prefix that only reads. Gives false for any other. */
bool erm_deliver(ErmLowering *lowering, const ErmOperand *parameter, IrOperand value, IrOperand held);

/* Goes to `otherwise` unless the condition holds. */
void erm_test(ErmLowering *lowering, const ErmCondition *condition, IrOperand otherwise);

static inline bool erm_has_condition(const ErmStatement *statement)
{
    return statement->condition.all_count || statement->condition.any_count;
}

/* The receivers. */

void erm_lower_variable(ErmLowering *lowering, const ErmCommand *command);
/* Of VR's + - * : and %, or ERM_GET. */
ErmMode erm_mode_of_sign(char letter);
/* Lowers some of a VR's commands together, and returns how many; perhaps none. */
uint32_t erm_lower_chain(ErmLowering *lowering, const ErmCommand *commands, uint32_t count);
void erm_lower_timer(ErmLowering *lowering, const ErmCommand *command);
void erm_lower_function(ErmLowering *lowering, const ErmCommand *command);
void erm_lower_loop_call(ErmLowering *lowering, const ErmCommand *command);
void erm_lower_service(ErmLowering *lowering, const ErmCommand *command);
void erm_lower_array(ErmLowering *lowering, const ErmCommand *command);
void erm_lower_array_run(ErmLowering *lowering, const ErmCommand *command);
void erm_lower_interface(ErmLowering *lowering, const ErmCommand *command);
void erm_lower_game(ErmLowering *lowering, const ErmCommand *command);
void erm_lower_handler(ErmLowering *lowering, const ErmHandler *handler);
void erm_begin_statement(ErmLowering *lowering, const ErmStatement *statement);
void erm_step_loop(ErmLowering *lowering, const ErmBlock *loop, Position position);

static inline bool erm_is_loop(const ErmBlock *block)
{
    return block->head->receiver == ERM_RECEIVER('r', 'e');
}

/* crossings.c. The erm_cross functions are for a handler whose crossing is active. */

void erm_begin_crossings(ErmLowering *lowering, const ErmHandler *handler);
void erm_end_crossings(ErmLowering *lowering);
void erm_cross_open(ErmLowering *lowering, ErmBlock *block);
void erm_cross_else(ErmLowering *lowering);
void erm_cross_loop_exit(ErmLowering *lowering, IrOperand levels);
void erm_cross_close(ErmLowering *lowering, const ErmBlock *block, bool ended);

/* gotos.c */

void erm_begin_gotos(ErmLowering *lowering, const ErmHandler *handler);
void erm_lower_goto_label(ErmLowering *lowering);
void erm_lower_goto(ErmLowering *lowering);

/* calls.c */

/* What a call passes. An absent x is 0, and gets the result if the callee gives one. */
typedef struct ErmCall {
    IrOperand id;
    IrOperand x[ERM_X_COUNT], texts[ERM_X_COUNT], results[ERM_X_COUNT];
    IrOperand extras[ERM_EXTRAS];
    uint32_t wanted; /* the results that the caller takes */
} ErmCall;

void erm_emit_call(ErmLowering *lowering, ErmEvent *callee, ErmCall *call);
/* As FU`id`:P with the command's parameters. */
void erm_call_event(ErmLowering *lowering, int32_t id, const ErmCommand *command);
IrOperand erm_extra(ErmLowering *lowering, ErmExtra extra);
void erm_lower_foreign_body(ErmLowering *lowering);
void erm_lower_dispatcher_body(ErmLowering *lowering);

/* usage.c */

ErmUsage *erm_new_usage(Heap *heap);
/* After the survey: works out what follows from the calls, and each event's signature. */
void erm_settle_usage(ErmLowering *lowering);

/* functions.c */

void erm_survey(ErmLowering *lowering, ErmProgram *program);
void erm_generate(ErmLowering *lowering);

#endif

/* What the modvm command needs beyond modvm.h. Not installed, and not stable. */
#ifndef MODVM_RUNTIME_TOOLS_H
#define MODVM_RUNTIME_TOOLS_H

#include "ir/base/file.h"
#include "ir/base/map.h"
#include "ir/base/settings.h"
#include "ir/base/source/source.h"
#include "runtime/screen.h"

typedef struct Dialect Dialect;

typedef struct ToolsDialect {
    const char *title;   /* for a person */
    const char *example; /* of what follows `modvm run` */
    /* Optional. Options of `run` that start a workload, where a script has no entry point of its own; ended
     * by one with no name. */
    const ModvmSetting *workload_options;
    const Screen *screen; /* optional */
    /* These two come from its front end. */
    const char *name;
    const Option *options;
} ToolsDialect;

/* In a fixed order, then NULL. */
extern const Dialect *const dialects[];
const Dialect *dialect_named(Slice name);
ToolsDialect tools_describe(const Dialect *dialect);
/* The program's dialects in starting order, then NULL. */
const Dialect *tools_dialect(const ModvmProgram *program, uint32_t index);

/* The options that the library itself reads, ended by one with no name. */
extern const Option common_options[];
/* A common option or some dialect's, or NULL. */
const Option *option_named(const char *name);

typedef struct Choices {
    char text[256];
} Choices;

/* "; choose from a, b", for an option whose values come from the dialects; otherwise "". */
Choices option_choices(const char *option);
/* Checks every setting's name and value, and works out the limits. Reports, and gives MODVM_MISUSE. */
ModvmStatus tools_check_settings(const ModvmHost *host, Limits *limits);

/* Whether any dialect might claim the path, so that its head is worth reading. */
bool tools_may_be_script(const char *path);
/* The dialect that claims a file which starts with `head`, or NULL. */
const Dialect *tools_classify(const char *path, Slice head);
/* Whether an error of this code leaves the rest of its file unchecked. */
bool tools_stops_reading(const char *code);

typedef VECTOR(ModvmSetting) Arguments;

/* One program, with all the settings that it is compiled with. */
typedef struct Unit {
    const Dialect *dialect; /* NULL for a module file */
    ProgramFiles program;
    const Arguments *settings;
} Unit;

typedef VECTOR(Unit) UnitList;

typedef struct ToolsCompile {
    const Unit *units;
    uint32_t count;
    FileReader disk; /* optional: is asked for what the host does not have */
    /* With the setting "emit": is given each file that the game loads, if there was no error. */
    void (*emitted)(void *user, const EmittedFile *file);
    /* Optional. Is given each program's index as text for a person, even after errors. */
    void (*indexed)(void *user, Slice listing);
    void *user;
    bool (*is_own_output)(File file); /* see Compilation; may be NULL */
} ToolsCompile;

/* Compiles as modvm_compile() does, within the host's limits. With a NULL `module` it only checks. With the
 * settings "strict" and "keep-going" together, traps are reported, the module is made, and the status is
 * MODVM_FAILED. Safe on several threads at once. */
ModvmStatus tools_compile(const ModvmHost *host, const ToolsCompile *job, ModvmModule **module);
/* Prints the IR, as the passes left it, beside its source lines. */
ModvmStatus tools_dump(const ModvmProgram *program, ModvmSink sink, void *user);

/* A request, or an answer that waits for its question. */
typedef struct ToolsRequest {
    const char *verb, *argument;
    bool done;
} ToolsRequest;

/* Some dialects start with the first "call" that they know, in place of their own first event. modvm_start()
 * looks for it among these, which it borrows, and marks it done. */
void tools_offer_first_calls(ModvmVm *vm, ToolsRequest *requests, uint32_t count);
/* modvm_request() for one dialect, or with NULL for the first that knows it. A verb or an argument that is
 * not known gives MODVM_NOT_FOUND, and is not reported. */
ModvmStatus tools_request(ModvmVm *vm, const Dialect *dialect, const char *verb, const char *argument);
/* Frames since the start. */
uint64_t runtime_frame(const ModvmVm *vm);
/* Runs frames for as long as some dialect wants one. */
ModvmStatus tools_settle(ModvmVm *vm);
/* Reports, with its call stack, that a paused VM ran out of fuel or was interrupted. */
void tools_report_pause(ModvmVm *vm);
/* Threaded instructions run so far, in a program that was linked with the setting "count". */
uint64_t tools_instruction_count(const ModvmVm *vm);
/* Errors that were reported and gone on from, under "keep-going". */
uint64_t tools_error_count(const ModvmVm *vm);
/* "dialect:name" of each command that nothing carried out, to how often. */
const Map *tools_unhandled(const ModvmVm *vm);

/* Why a run may not show what the game would do. */
typedef enum DoubtKind {
    DOUBT_INVENTED,   /* a value was read that neither the host nor the world gave */
    DOUBT_NO_HANDLER, /* an event was fired that no script handles */
    DOUBT_UNUSED_NAME /* see tools_vet_variable() */
} DoubtKind;

typedef struct ToolsDoubt {
    DoubtKind kind;
    const char *name; /* with its dialect */
    /* Or NULL. For an invented value, the line of world YAML that would supply it; for an unused name, a
     * "; did you mean" or "". */
    const char *advice;
} ToolsDoubt;

/* Calls `doubt` each time that the run comes to rest on something doubtful. This changes no result and no
 * fuel. A host's own reads of variables raise no doubt. */
void tools_listen_for_doubts(ModvmVm *vm, void (*doubt)(void *user, const ToolsDoubt *doubt), void *user);
/* Raises the doubts about a variable that the tool is about to trust: that its value is invented, and with
 * `must_be_used`, that no script could use it. Call it before any other look-up of the name. */
void tools_vet_variable(ModvmVm *vm, const char *name, bool must_be_used);
/* In a callback, the place of the command that is running. Its source is NULL if there is none. */
Location tools_running_place(ModvmVm *vm);

typedef struct ToolsLocal {
    Slice name;
    ModvmValue value;
} ToolsLocal;

typedef struct ToolsStep {
    const char *dialect;
    Slice routine;
    Position position;
    Location location;
    bool resumed;   /* a call has returned into the middle of this command */
    bool continues; /* in the task that took the step before */
    uint32_t depth; /* of calls in that task, from 1 */
    /* Those of the routine that are not among the listed variables, if it was compiled with "observe". */
    const ToolsLocal *locals;
    uint32_t local_count;
} ToolsStep;

/* Calls `step` before each source command of a program that was linked with the setting "observe". It may
 * read and list variables. */
void tools_observe(ModvmVm *vm, void (*step)(void *user, const ToolsStep *step), void *user);

/* Where a name stands among those of modvm_list(): they are sorted by each of these in turn. */
typedef struct ToolsRank {
    uint32_t dialect, family;
    uint64_t order;
} ToolsRank;

/* Both are given names as modvm_list() gives those of variables, and may not use the VM. */
typedef struct ToolsFollower {
    void (*before)(void *user, const char *name); /* it is listed, and is about to be written */
    void (*after)(void *user, const char *name, ToolsRank rank);
    void *user;
} ToolsFollower;

/* For a program that is observed. The follower is borrowed. */
void tools_follow_writes(ModvmVm *vm, const ToolsFollower *follower);
/* Gives `after` the listed variables that scripts may have written since the last call. Returns true where
 * that is not known, and it was given them all. */
bool tools_list_written(ModvmVm *vm);
/* In `step`: the call under way returns MODVM_INTERRUPTED before that command, and modvm_resume() goes on
 * with it. Gives false, and does nothing, in a step that is `resumed`, or in a script that a callback has
 * called. */
bool tools_pause(ModvmVm *vm);

typedef VECTOR(ToolsStep) ToolsFrames;

/* In `step`, or while no script runs: a task's frames, innermost first, made in `heap`. Task 0 is the one in
 * hand, with those that called it through links; the others wait for their turns. Gives false past the last
 * task. */
bool tools_frames(ModvmVm *vm, Heap *heap, uint32_t number, ToolsFrames *frames);
/* After tools_observe(): what scripts call a listed variable at a step's position, or no bytes. */
Slice tools_own_name(const ModvmVm *vm, const char *dialect, Position position, const char *variable);

#endif

/* One program in one VM, driven by options: what `run`, `play` and `test` share. */
#ifndef MODVM_RUNTIME_CLI_RUN_SESSION_H
#define MODVM_RUNTIME_CLI_RUN_SESSION_H

#include "runtime/cli/command.h"

typedef struct Session Session;
typedef struct Trace Trace;

typedef ToolsRequest Step;

/* Each is optional. */
typedef struct SessionHooks {
    /* Takes the game text, which otherwise goes to stdout. */
    void (*print)(void *context, Slice text);
    /* Sees every host command. */
    void (*notice)(void *context, const ModvmCommand *command);
    /* Is offered those that the steps do not answer, as ModvmHost's `command` is. */
    ModvmStatus (*command)(void *context, const ModvmCommand *command);
    void *context;
} SessionHooks;

struct Session {
    ModvmHost host; /* its `user` is this Session, which must not move */
    Report *report; /* NULL: diagnostics are printed as they come */
    Heap *heap;
    const Invocation *invocation;
    SessionHooks hooks;
    const Loaded *loaded;
    ModvmVm *vm; /* session_load() replaces it */
    Trace *trace;
    FILE *events;
    Output events_file;
    Report events_faults;
    VECTOR(Step) steps;
    uint32_t next_step;
    uint32_t first_choice, first_input; /* no step before these is a due answer of that kind */
    bool in_mid_line, to_terminal;
    bool paused;
    uint64_t inherited_errors; /* of the run that a loaded snapshot was taken in */
    bool leaving;              /* the player is, so the pause that follows is no fault */
};

/* --set, --call, --fire, --choose, --input, --events, --bind, --load and the like. */
extern const Option session_options[];

extern const OutputKind snapshot_kind, store_kind;

/* Loads the program, and has `work` drive a session of it. */
ExitStatus session_run(Session *session, Invocation *invocation, SessionHooks hooks,
                       ExitStatus (*work)(Session *session));
/* Makes the VM if there is none, starts it, and takes every step. The second then lets the clock run on, as
 * `run` does. */
ModvmStatus session_take_all_steps(Session *session);
ModvmStatus session_run_scripts(Session *session);
/* Whether an option of this name is a step. */
bool is_step_verb(const char *name);

/* Takes its steps from the options. Call session_end() even if this fails. */
bool session_begin(Session *session, const Invocation *invocation, const Loaded *loaded, SessionHooks hooks);
/* Before the VM is made. A step that is done already only marks a place. */
void session_add_step(Session *session, Step step);
/* A new one, or the one that --load names, resumed. */
ModvmStatus session_make_vm(Session *session);
/* Applies --set, starts the dialects of a new VM, and applies --import-store. */
ModvmStatus session_start(Session *session);
/* Carries out the steps that are due, in order, up to the one at `end`. */
ModvmStatus session_take_steps(Session *session, uint32_t end);
/* A request, or "frames" with a count. */
ModvmStatus session_carry_out(Session *session, const char *verb, const char *argument);
/* Has each dialect print what it prints last. A paused VM is cancelled first. */
ModvmStatus session_finish(Session *session);
/* Returns false, after saying so, if --events could not be written. */
bool session_end(Session *session);

/* Takes a status from a call that ran scripts, and returns it. A pause is reported. */
ModvmStatus session_ran(Session *session, ModvmStatus status);
/* Drops the work of a paused VM, and gives it all its fuel again. */
void session_refuel(Session *session);
/* "NAME=VALUE" */
ModvmStatus session_assign(Session *session, const char *assignment);
/* To stdout, with no control character raw on a terminal. */
void session_write(Session *session, Slice text);
void session_end_line(Session *session);
/* The note that counts the commands that nothing carried out, if there were any. */
void session_note_unhandled(Session *session);
/* An answer whose question has not come, or NULL. */
const Step *session_unused_answer(Session *session);

ModvmStatus session_save(Session *session, const char *path);
/* Replaces the VM with a saved one and resumes that. The old one stays if the file is refused. */
ModvmStatus session_load(Session *session, const char *path);
/* Whether this run has reported an error, even one that it went on from. */
bool session_had_errors(const Session *session);
ModvmStatus session_export_store(Session *session, const char *path);
ModvmStatus session_import_store(Session *session, const char *path);
/* Readies a new VM: --bind, the trace, and Ctrl-C. */
ModvmStatus session_adopt(Session *session, ModvmVm *vm);
/* Has Ctrl-C pause the VM. */
void session_catch_interrupts(Session *session);

/* The check of --bind. The other two take only what it has passed. */
const char *binding_check(const char *text);
const char *binding_routine(Heap *heap, const char *text);
ModvmStatus binding_apply(Heap *heap, ModvmVm *vm, const char *text);

/* As --print shows it; with `quoted`, a text is put in quotes. */
Slice value_text(Heap *heap, const ModvmValue *value, bool quoted);

#endif

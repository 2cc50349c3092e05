/* modvm: one VM for ERM, QSP, WOLF RPG Editor and Total Annihilation unit scripts.
 *
 *   scripts --modvm_compile--> ModvmModule --modvm_link--> ModvmProgram --modvm_vm_new--> ModvmVm
 *
 * A module is portable and can be saved. Any number of VMs and threads can share a program, which
 * compiles each routine under a lock when one of them first needs it. A VM holds the variables and running
 * scripts, and is for one thread at a time.
 *
 * The library never prints or exits and has no mutable globals. Scripts, modules and snapshots are
 * untrusted: they reach the host only through the callbacks below, and the disk only after modvm_load(). All
 * text is UTF-8. Whatever is passed in is copied, unless a function says otherwise, and whatever a callback
 * is given lasts until it returns. Each failure is described to the `report` callback before its status comes
 * back. No callback may throw or longjmp through the library, and only `command` and `print` may use the VM
 * that calls them. */
#ifndef MODVM_H
#define MODVM_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MODVM_VERSION "0.1.0"

#ifndef MODVM_API
#if defined(_WIN32)
#define MODVM_API
#else
#define MODVM_API __attribute__((visibility("default")))
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ModvmModule ModvmModule;
typedef struct ModvmProgram ModvmProgram;
typedef struct ModvmVm ModvmVm;
typedef struct ModvmFile ModvmFile;

typedef int32_t ModvmStatus;
enum {
    MODVM_OK,
    MODVM_FAILED,    /* a fault in the scripts or their data */
    MODVM_NOT_FOUND, /* no such variable, routine, event or file; a command that the host declines */
    MODVM_MISUSE,    /* a bad setting or argument, or a call at the wrong time */
    MODVM_NO_MEMORY, /* the allocator or the cap refused; a VM that ran out can only be freed */
    /* A VM that gives one of these three is paused: see modvm_resume(). */
    MODVM_OUT_OF_FUEL,
    MODVM_INTERRUPTED,
    MODVM_PENDING
};

/* The version of the library that is loaded. */
MODVM_API const char *modvm_version(void);

/* ---- Values ---- */

enum {
    MODVM_NOTHING,
    MODVM_INTEGER,
    MODVM_FLOAT,
    MODVM_TEXT
};

/* Text that the library hands out ends with a NUL, and lasts until the next call on that VM. */
typedef struct ModvmValue {
    int32_t kind;
    int32_t integer;
    float real;
    uint32_t length; /* of `text`, in bytes */
    const char *text;
} ModvmValue;

static inline ModvmValue modvm_integer(int32_t integer)
{
    ModvmValue value = {MODVM_INTEGER, integer, 0, 0, NULL};
    return value;
}

/* Borrows `text`, which ends with a NUL. */
static inline ModvmValue modvm_text(const char *text)
{
    ModvmValue value = {MODVM_TEXT, 0, 0, text ? (uint32_t)strlen(text) : 0, text ? text : ""};
    return value;
}

/* ---- The host ---- */

enum {
    MODVM_NOTE, /* adds to the diagnostic before it: a caller, an include, a macro */
    MODVM_WARNING,
    MODVM_ERROR
};

typedef struct ModvmDiagnostic {
    int32_t severity;
    uint32_t line, column; /* from 1, and in characters; 0 where there is none */
    const char *code;      /* stable, such as "erm-unknown-receiver" */
    const char *message;
    const char *file;              /* "" where there is none */
    const char *part;              /* of a binary file, such as "location 'start'"; else "" */
    const char *line_text;         /* the source line, or "" */
    uint32_t end_line, end_column; /* just past what it is about; 0 where only its start is known */
} ModvmDiagnostic;

/* A game command that a script has reached. The manual's page for each dialect lists them. */
typedef struct ModvmCommand {
    const char *dialect, *name;
    const ModvmValue *arguments;
    uint32_t count;
    int32_t is_notice; /* only for the host to know: it cannot be answered, and no script may be called */
} ModvmCommand;

/* An option of the command line, without its dashes: {"engine", "spring"}, {"link", "erm:v1=qsp:gold"},
 * {"max-memory", "64M"}, {"keep-going", ""}. Each function reads those that concern it. */
typedef struct ModvmSetting {
    const char *name, *value;
} ModvmSetting;

/* Zero it, then set what you need. A NULL host is a zeroed one. Whatever is made with it keeps a copy, and
 * uses `user` and `allocate` until it is freed. */
typedef struct ModvmHost {
    void *user;
    const ModvmSetting *settings;
    uint32_t setting_count;

    /* As realloc(), except that a new size of 0 frees. Default: the C library. A program calls its own host's
     * from whichever thread runs one of its VMs. */
    void *(*allocate)(void *user, void *block, size_t old_size, size_t new_size);
    /* Passes a file's bytes to modvm_file_provide() and returns MODVM_OK. Or returns MODVM_NOT_FOUND,
     * MODVM_MISUSE for a path that is not allowed, MODVM_NO_MEMORY for a file over the size limit, or
     * MODVM_FAILED. Scripts choose these paths: confine them. Default: there are no files. */
    ModvmStatus (*read_file)(void *user, const char *path, ModvmFile *file);
    void (*report)(void *user, const ModvmDiagnostic *diagnostic);
    /* Game text. */
    void (*print)(void *user, const char *text, size_t length);
    /* Returns MODVM_OK if it carried the command out, after modvm_answer() if there is an answer;
     * MODVM_NOT_FOUND to leave it to the headless model; MODVM_PENDING to pause the VM and answer later;
     * or modvm_fail(). It may get and set variables, and call scripts with modvm_call(). */
    ModvmStatus (*command)(void *user, ModvmVm *vm, const ModvmCommand *command);
} ModvmHost;

/* `path` is the name to show in messages, or NULL for the one that was asked for. */
MODVM_API ModvmStatus modvm_file_provide(ModvmFile *file, const char *path, const void *bytes, size_t size);

/* Receives a whole saved module, snapshot or store, once. */
typedef ModvmStatus (*ModvmSink)(void *user, const void *bytes, size_t size);

/* ---- Modules and programs ---- */

/* A script in memory, or with NULL bytes, a path for `read_file`. Its ending gives its dialect. */
typedef struct ModvmScript {
    const char *path;
    const void *bytes;
    size_t size;
} ModvmScript;

/* Compiles scripts of any dialects, reporting every fault. A fault that the real engine meets only on
 * reaching it is left as a trap, and not reported, unless the setting "strict" is given. Routines named by
 * the settings "link" and "bind" are compiled as calls to the outside. */
MODVM_API ModvmStatus modvm_compile(const ModvmHost *host, const ModvmScript *scripts, uint32_t count,
                                    ModvmModule **module);
/* Without the scripts' text, unless there is the setting "debug": diagnostics then have no column or
 * line_text. */
MODVM_API ModvmStatus modvm_module_save(const ModvmHost *host, const ModvmModule *module, ModvmSink sink,
                                        void *user);
/* Verifies a saved module's outline. A routine's code is verified when it is first needed. */
MODVM_API ModvmStatus modvm_module_load(const ModvmHost *host, const ModvmScript *file, ModvmModule **module);
MODVM_API void modvm_module_free(ModvmModule *module);

/* The modules may be freed afterwards. Dialects start in the order in which they first appear. */
MODVM_API ModvmStatus modvm_link(const ModvmHost *host, ModvmModule *const *modules, uint32_t count,
                                 ModvmProgram **program);
/* Compiles and links what `modvm run PATH...` would: files and folders on the disk, with each mod's
 * modvm.yaml and the libraries that the setting "lib" names. Scripts may read what the command would let
 * them, and `read_file`, if there is one, is asked first. The program's VMs read files in the same way, and
 * have the mods' settings beneath their host's. Paths that hold no program, or several of one dialect, give
 * MODVM_NOT_FOUND. */
MODVM_API ModvmStatus modvm_load(const ModvmHost *host, const char *const *paths, uint32_t count,
                                 ModvmProgram **program);
/* Free its VMs first. */
MODVM_API void modvm_program_free(ModvmProgram *program);

/* ---- VMs ---- */

/* No script runs until it is asked to. */
MODVM_API ModvmStatus modvm_vm_new(const ModvmHost *host, const ModvmProgram *program, ModvmVm **vm);
/* Not from a callback. */
MODVM_API void modvm_vm_free(ModvmVm *vm);

/* Runs each dialect's load-time code and first event. */
MODVM_API ModvmStatus modvm_start(ModvmVm *vm);
/* Does what the command line's option of that name does, as the game would do it: ("fire", "OB63/39"),
 * ("call", "cob:Aim(1,2)"), ("choose", "2"), ("days", "7"). The first dialect that knows the argument takes
 * it, unless it begins with a dialect's name. ("finish", "") has every dialect print what it prints last. */
MODVM_API ModvmStatus modvm_request(ModvmVm *vm, const char *verb, const char *argument);
/* Advances the shared clock. */
MODVM_API ModvmStatus modvm_advance(ModvmVm *vm, uint32_t frames);

/* A paused VM can be read, written and saved, but takes no new request or call until it has been resumed to
 * the end, or its work has been cancelled. */
MODVM_API ModvmStatus modvm_resume(ModvmVm *vm);
MODVM_API ModvmStatus modvm_cancel(ModvmVm *vm);

/* Fuel counts source commands and the work of built-ins. By default each request, call and frame
 * gets about 1500M anew. Once the setting "fuel" or this has given an amount, only this refills it. INT64_MAX
 * is no limit. */
MODVM_API void modvm_set_fuel(ModvmVm *vm, int64_t fuel);
MODVM_API int64_t modvm_fuel(const ModvmVm *vm);
/* Pauses the VM soon, or if it is idle, when it next runs. The one function that another thread or a signal
 * handler may call. */
MODVM_API void modvm_interrupt(ModvmVm *vm);

/* Answers the command in hand, from the callback, or later if it was left pending; then resume. */
MODVM_API ModvmStatus modvm_answer(ModvmVm *vm, const ModvmValue *values, uint32_t count);
/* Fails the script at the command in hand, likewise. Returns MODVM_FAILED, for the callback to return. */
MODVM_API ModvmStatus modvm_fail(ModvmVm *vm, const char *message);

/* ---- Variables and routines ---- */

/* A handle is good for the life of its VM, and needs no freeing. */
typedef uint32_t ModvmHandle;

/* Names are qualified, in the script's own spelling: "erm:v1", "qsp:$map['0;0']", "cob:shots". */
MODVM_API ModvmStatus modvm_find_variable(ModvmVm *vm, const char *name, ModvmHandle *variable);
MODVM_API ModvmStatus modvm_read(ModvmVm *vm, ModvmHandle variable, ModvmValue *value);
/* Text that spells a number may be written to a number, and a number to a text. */
MODVM_API ModvmStatus modvm_write(ModvmVm *vm, ModvmHandle variable, const ModvmValue *value);
/* The same by name. */
MODVM_API ModvmStatus modvm_get(ModvmVm *vm, const char *name, ModvmValue *value);
MODVM_API ModvmStatus modvm_set(ModvmVm *vm, const char *name, const ModvmValue *value);

/* "erm:FU(Greet)", "qsp:greet", "wolf:name", "cob:QueryPrimary". */
MODVM_API ModvmStatus modvm_find_routine(ModvmVm *vm, const char *name, ModvmHandle *routine);
/* Runs a routine at once, to its end; it may not wait for a frame. From a callback it shares the caller's
 * fuel and cannot pause: what would pause it fails it. */
MODVM_API ModvmStatus modvm_call(ModvmVm *vm, ModvmHandle routine, const ModvmValue *arguments,
                                 uint32_t count);
/* A result of the last call that ended: its value first, then whatever else the dialect gives. Past the
 * last it gives MODVM_NOT_FOUND, and reports nothing. */
MODVM_API ModvmStatus modvm_result(ModvmVm *vm, uint32_t index, ModvmValue *value);

enum {
    MODVM_LIST_ROUTINES,
    MODVM_LIST_VARIABLES, /* those that hold something other than 0 or "" */
    MODVM_LIST_PIECES,
    MODVM_LIST_DECLARED /* the variables that the scripts give a name, whatever they hold */
};

/* Calls `visit` with each qualified name. */
MODVM_API ModvmStatus modvm_list(ModvmVm *vm, int32_t what, void (*visit)(void *user, const char *name),
                                 void *user);

/* ---- Native functions ----
 *
 * A signature is a result, then parameters in brackets: "i(is)". The letters are v (void), i (int32_t),
 * f (float), d (double) and s (const char *, borrowed). */

typedef void (*ModvmFunction)(void);

/* Makes calls of a routine run a C function. Name the routine in a "bind" setting when compiling. A routine
 * that is named there and never bound goes to the `command` callback. */
MODVM_API ModvmStatus modvm_bind(ModvmVm *vm, const char *routine, ModvmFunction function,
                                 const char *signature);
/* Gives a C function that does modvm_call(), and returns 0 or "" where that fails or would pause. The VM owns
 * it, and any text that it returns. */
MODVM_API ModvmStatus modvm_function(ModvmVm *vm, ModvmHandle routine, const char *signature,
                                     ModvmFunction *function);

/* ---- Saving ---- */

/* The whole VM, paused or not, but not from a callback. The format is versioned and portable. */
MODVM_API ModvmStatus modvm_snapshot_save(ModvmVm *vm, ModvmSink sink, void *user);
/* Makes a VM as it was saved, paused if it was. A snapshot of other scripts is refused, but their
 * comments and blank lines may differ. Handles, bindings and fuel are not part of it, and a command that was
 * pending is offered again. */
MODVM_API ModvmStatus modvm_snapshot_load(const ModvmHost *host, const ModvmProgram *program,
                                          const ModvmScript *file, ModvmVm **vm);

/* The variables alone, by name, as JSON: this survives a change to the scripts. Importing replaces all
 * the variables, as loading a saved game does, and warns of those that no longer fit. */
MODVM_API ModvmStatus modvm_store_export(ModvmVm *vm, ModvmSink sink, void *user);
MODVM_API ModvmStatus modvm_store_import(ModvmVm *vm, const ModvmScript *file);

#ifdef __cplusplus
}
#endif

#endif

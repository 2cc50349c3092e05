/* A host that compiles and runs a bundle in this process, under small limits, and notes all that comes of it.
 * It reads no file but the bundle's. */
#ifndef MODVM_TESTS_FUZZ_PLAYBACK_H
#define MODVM_TESTS_FUZZ_PLAYBACK_H

#include "tests/fuzz/bundle.h"

typedef struct Playback {
    Heap *heap;
    const Bundle *bundle;
    Arguments settings;
    ModvmHost host;
    uint32_t next_choice, next_input;
    bool leaves_questions_pending;

    Buffer results;     /* game text, commands, statuses and values */
    Buffer reports;     /* "line: code" of each diagnostic */
    Buffer messages;    /* and their texts */
    bool met_limit;     /* so the results may depend on how the program was compiled */
    bool met_bad_code;  /* the verifier refused a module */
    const char *broken; /* the first promise that the library broke, or NULL */
} Playback;

Playback *playback_new(Heap *heap, const Bundle *bundle);
/* Adds a setting, which overrides earlier ones. A bad one is left out. */
void playback_set(Playback *playback, const char *name, const char *value);
void playback_require(Playback *playback, bool condition, const char *promise);

/* The programs that a dialect makes of the files, each with the settings so far. */
UnitList playback_group(Playback *playback, const Dialect *dialect, Grouping *grouping);

/* Each gives NULL where the library fails, and takes NULL from the one before. Linking frees the module. */
ModvmModule *playback_compile(Playback *playback);
ModvmProgram *playback_link(Playback *playback, ModvmModule *module);
ModvmVm *playback_new_vm(Playback *playback, const ModvmProgram *program);

/* Starts the VM, and carries out the bundle's steps until one pauses. */
void playback_start(Playback *playback, ModvmVm *vm);
/* Resumes or cancels a paused VM, and carries out the steps on it. */
void playback_go_on(Playback *playback, ModvmVm *vm);
/* Ends the run, and notes the values that the bundle prints and the store. */
void playback_finish(Playback *playback, ModvmVm *vm);
/* All of the above. Gives the results. */
const char *playback_run(Playback *playback);

/* For playback_collect(), which is a ModvmSink. */
typedef struct Collected {
    Heap *heap;
    Slice bytes;
} Collected;

ModvmStatus playback_collect(void *collected, const void *bytes, size_t size);

#endif

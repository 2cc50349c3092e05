/* The fuzz targets. Each takes a bundle. */
#ifndef MODVM_TESTS_FUZZ_TARGETS_H
#define MODVM_TESTS_FUZZ_TARGETS_H

#include "tests/fuzz/playback.h"

/* Files of a bundle that stand for what the library saves, less the envelope: a target puts that back, with
 * a good checksum, so that damage reaches the code behind it. */
#define IMAGE_FILE "saved.image" /* one module's IR */
#define STATE_FILE "saved.state" /* what follows the program in a snapshot */
#define STORE_FILE "saved.store" /* an exported store */

/* What the fuzzer changes in a bundle. */
typedef enum Focus {
    ANY_PART,
    LAST_TEXT, /* its last file */
    LAST_BYTES
} Focus;

typedef struct Target {
    const char *name;
    void (*attempt)(Playback *playback);
    Focus focus;
} Target;

/* One for each dialect, under its name, for its text and its binary files; then the others. Ended by one with
 * no name. */
extern const Target targets[];
const Target *target_named(const Target *table, Slice name);

/* Gives the promise that the library broke on this input, or NULL. */
const char *target_try(const Target *target, Slice input);

/* Gives a snapshot's state, and sets `program` to the part before that. Both are empty if saving fails. */
Slice snapshot_parts(Heap *heap, ModvmVm *vm, Slice *program);
/* From a module file to its first image, and from an image, by way of a file, to a module or NULL. */
Slice first_image(Slice file);
ModvmModule *load_image(Playback *playback, Slice image);

#endif

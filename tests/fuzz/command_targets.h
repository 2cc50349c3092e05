/* Fuzz targets for the files that only the command reads. Each writes a bundle to a scratch folder and calls
 * the command's main() there, with fixed arguments. A program that links these can start no other program,
 * loads no native library, and takes any checksum for a good one. */
#ifndef MODVM_TESTS_FUZZ_COMMAND_TARGETS_H
#define MODVM_TESTS_FUZZ_COMMAND_TARGETS_H

#include "tests/fuzz/targets.h"

/* Ended by one with no name. */
extern const Target command_targets[];

typedef struct CommandRun {
    /* After the command's name, then NULL. FIRST_FILE and LAST_FILE stand for those of the bundle. */
    const char *const *words;
    const char *input;
    const char *output_path; /* a file to read back, or NULL */

    int exit;
    Slice output;
} CommandRun;

#define FIRST_FILE "<first>"
#define LAST_FILE "<last>"
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Runs the command among the bundle's files, under small limits. */
CommandRun command_run(Heap *heap, const Bundle *bundle, CommandRun run);

#endif

/* What the two halves of the starting-inputs program share. */
#ifndef MODVM_TESTS_FUZZ_STARTING_INPUTS_H
#define MODVM_TESTS_FUZZ_STARTING_INPUTS_H

#include "tests/fuzz/bundle.h"

typedef struct Maker {
    Heap *heap;
    const char *folder;
    const Bundle *bundle; /* that the inputs in hand are made from */
    const Dialect *dialect;
} Maker;

void write_input(const Maker *maker, const char *target, const Bundle *bundle);
/* The maker's bundle, with one more file at its end. */
Bundle with_file(const Maker *maker, bool keeps_files, const char *path, Slice bytes);
/* Writes the maker's bundle with one of its own files moved to the end. */
void write_with_file_last(const Maker *maker, const char *target, const BundleFile *file);

void write_command_inputs(Heap *heap, const char *folder);

#endif

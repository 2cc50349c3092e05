/* A mod in memory, with the options to run it by. As bytes, each part begins with a line of its own:
 *
 *   @@ --call Create
 *   @@ main.bos
 *   Create() {}
 *
 * A file ends before the line feed that precedes the next "@@ ". Any bytes at all are some bundle. */
#ifndef MODVM_TESTS_FUZZ_BUNDLE_H
#define MODVM_TESTS_FUZZ_BUNDLE_H

#include "runtime/dialect.h"

typedef struct BundleFile {
    const char *path;
    Slice bytes;
} BundleFile;

typedef struct Bundle {
    const char *title; /* where it came from, for messages */
    VECTOR(ModvmSetting) options;
    VECTOR(BundleFile) files;
} Bundle;

typedef VECTOR(Bundle) Bundles;

/* The files borrow from `bytes`. */
Bundle bundle_parse(Heap *heap, Slice bytes);
Slice bundle_write(Heap *heap, const Bundle *bundle);
/* In any letter case, or NULL. */
const BundleFile *bundle_find(const Bundle *bundle, const char *path);
/* The same options and files, in vectors of its own. */
Bundle bundle_copy(Heap *heap, const Bundle *bundle);

/* These read from the project's root. Each case of tests/cases/ that has files: */
Bundles bundles_of_cases(Heap *heap);
/* Each example folder, and each workload. */
Bundles bundles_of_examples(Heap *heap);

#endif

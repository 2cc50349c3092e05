/* Reads the script cases of tests/cases/, whose README describes the form. Nothing here needs Criterion. */
#ifndef MODVM_TESTS_SUPPORT_CASE_FILE_H
#define MODVM_TESTS_SUPPORT_CASE_FILE_H

#include "ir/base/slice.h"

typedef VECTOR(const char *) Words;

typedef struct CaseFile {
    const char *name;
    Slice bytes;
} CaseFile;

/* A text that the case does not give is NULL, and a line number 0. */
typedef struct Case {
    const char *name, *path;
    uint32_t line;
    const char *basis;
    VECTOR(CaseFile) files;
    Words arguments; /* after "modvm" */
    const char *input;
    bool skips_module;

    const char *out;
    Words out_has, out_lacks, err_has, err_lacks;
    int exit, error_line;
    int finding_line;
    const char *mended;
} Case;

typedef VECTOR(Case) Cases;

/* Adds the cases of one file. Gives NULL, or the first fault in its form as "path:line: cause". */
const char *cases_parse(Heap *heap, const char *path, Slice text, Cases *cases);
/* Every case, read from the project's root. A fault in one ends the process with a message. */
Cases cases_of_project(Heap *heap);

#endif

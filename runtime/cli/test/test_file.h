/* A mod's test file, read and checked for form. docs/testing-mods.md gives the format. */
#ifndef MODVM_RUNTIME_CLI_TEST_TEST_FILE_H
#define MODVM_RUNTIME_CLI_TEST_TEST_FILE_H

#include "runtime/workspace/mod.h"

typedef VECTOR(const YamlNode *) Nodes;

typedef struct ModTest {
    const char *name;
    Texts scripts;
    Arguments options;      /* that the scripts are compiled with */
    Arguments run_settings; /* the world and the seed */
    Slice world;            /* the text of one that is written in place */
    Nodes sets;             /* scalars under their names */
    Nodes steps;            /* values under their verbs */
    const YamlNode *expect; /* may be NULL */
    Slices accepted;        /* an invented value whose name starts with one of these is no fault */
} ModTest;

typedef VECTOR(ModTest) ModTests;

/* Faults go to the document's diagnostics, and then the tests are not to be run. */
ModTests test_file_read(Document *document);

/* The line of the document that a node is on. */
uint32_t document_line(const Document *document, const YamlNode *node);

#endif

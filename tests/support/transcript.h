/* Runs the ```console blocks of a page.
 *
 * A line that begins with "$ " is a command, and the lines after it are all that it prints, on either stream;
 * "..." stands for any number of lines. A command must succeed unless it shows an error or a failed test. */
#ifndef MODVM_TESTS_SUPPORT_TRANSCRIPT_H
#define MODVM_TESTS_SUPPORT_TRANSCRIPT_H

#include "tests/support/command.h"

/* Each block gets a folder of its own from `begin`. Returns the number of commands. */
uint32_t run_transcripts(Heap *heap, const char *page, Scratch (*begin)(const char *page));

#endif

/* One small script for each dialect. Its routine Count counts to 3000, keeps that in a variable, and then
 * meets a fault. */
#ifndef MODVM_TESTS_FORMATS_SAMPLES_H
#define MODVM_TESTS_FORMATS_SAMPLES_H

#include "tests/support/command.h"

typedef struct Sample {
    const char *file;
    const char *text;    /* '@' marks each place where comments may go */
    const char *comment; /* holds the word PRIVATE */
    const char *call, *print;
    const char *faulty; /* a part of the line with the fault */
} Sample;

enum {
    COUNTER_COUNT = 4
};

/* Under these a unit script's call takes no time, and a run outlives the fault. */
#define SAMPLE_OPTIONS " --engine spring --keep-going "

extern const Sample counters[COUNTER_COUNT];

void sample_write(const Scratch *scratch, const Sample *sample, bool with_comments);
/* "FILE:LINE:" of the fault, in the script as it is now. */
const char *sample_fault(const Scratch *scratch, const Sample *sample);
/* A formatted line for the shell, in the scratch folder. */
Outcome sample_shell(const Scratch *scratch, const char *format, ...) PRINTF_LIKE(2, 3);

#endif

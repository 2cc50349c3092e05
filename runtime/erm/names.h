/* The spellings that looking a name up and listing the names share. */
#ifndef MODVM_RUNTIME_ERM_NAMES_H
#define MODVM_RUNTIME_ERM_NAMES_H

#include "runtime/erm/model/model.h"

/* A class of variables that are a prefix and a number from 1. */
typedef struct ErmNumbered {
    const char *prefix;
    ErmStore store;
    PlaceType type;
} ErmNumbered;

typedef struct ErmStateName {
    const char *name;
    ErmStateCell cell;
} ErmStateName;

enum {
    ERM_NUMBERED = 9,
    ERM_STATE_NAMES = 4
};

extern const ErmNumbered erm_numbered[ERM_NUMBERED];
extern const ErmStateName erm_state_names[ERM_STATE_NAMES];
/* What follows "SN:M5" for each fact that has a name. */
extern const char *const erm_array_facts[ERM_ARRAY_ADDRESS];

/* `array` may be NULL. */
int32_t erm_array_fact(Model *model, const ErmArray *array, ErmArrayFact fact);

#endif

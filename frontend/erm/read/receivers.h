/* The table of receivers and their commands. A data file in the same notation extends it. */
#ifndef MODVM_FRONTEND_ERM_READ_RECEIVERS_H
#define MODVM_FRONTEND_ERM_READ_RECEIVERS_H

#include "frontend/common/frontend.h"

#define ERM_RECEIVER(first, second) ((unsigned char)(first) << 8 | (unsigned char)(second))

typedef enum ErmSelector {
    ERM_SELECT_NOTHING,
    ERM_SELECT_ID,
    ERM_SELECT_SQUARE, /* x/y/level, or n for the three variables from vn */
    ERM_SELECT_TOWN,   /* a square, 0/number, or -1 */
    ERM_SELECT_ANY
} ErmSelector;

typedef struct ErmReceiver {
    char letters[3];
    ErmSelector selector;
    /* A word for each command: its letter, perhaps the number that its first parameter must be, then ':' and
     * how many parameters are keys (a digit, or '*' for all but the last), or '!' for an action. A bare
     * letter is a property with no keys. The first word that fits counts. */
    const char *commands;
} ErmReceiver;

/* By the two letters. */
typedef struct ErmReceivers {
    const ErmReceiver *capitals[26][26];
} ErmReceivers;

void erm_receivers_start(ErmReceivers *table);
/* Adds what a YAML file lists, or reports what is wrong with it. */
void erm_receivers_extend(ErmReceivers *table, Compilation *compilation, const YamlNode *root);
const ErmReceiver *erm_find_receiver(const ErmReceivers *table, uint32_t letters);

/* The traits of a command with `count` parameters, or -1 if there is no such command. `first` is its first
 * parameter where that is a constant, or NULL. */
int32_t erm_command_traits(const ErmReceiver *receiver, char letter, const int32_t *first, uint32_t count);

#endif

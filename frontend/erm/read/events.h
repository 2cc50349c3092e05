/* Triggers, the ids of their events, and the names that ERA gives them. */
#ifndef MODVM_FRONTEND_ERM_READ_EVENTS_H
#define MODVM_FRONTEND_ERM_READ_EVENTS_H

#include "ir/base/map.h"

enum {
    ERM_EVENT_FIRST_TIMER = 30000,
    ERM_EVENT_AFTER_INSTRUCTIONS = 30370,
    ERM_EVENT_FIRST_OWN_TIMER = 0x60000000, /* of a trigger that gives its own days: !?TM1/28/7/255 */
    ERM_EVENT_FIRST_OF_ERA = 77001,
    ERM_EVENT_EVERY_DAY = 77018,
    ERM_EVENT_FIRST_NAMED = 95000,
    ERM_EVENT_SORT = 0x7FFFFFF0 /* the routine behind Erm_CustomStableSortInt32Array */
};

typedef struct ErmTrigger {
    char letters[2];
    bool post;
    uint32_t count;
    int32_t parameters[3];
} ErmTrigger;

/* Whether its number, if any, means nothing. */
bool erm_trigger_is_bare(const char letters[2]);
bool erm_is_trigger(const char letters[2]);
/* Sets `id` and returns NULL, or returns what is wrong, made in `heap`. */
const char *erm_trigger_event(Heap *heap, const ErmTrigger *trigger, int32_t *id);
/* Appends the trigger that raises an event: "OB63/39", "BA0", "FU12". */
void erm_spell_event(Heap *heap, Buffer *output, int32_t id);
/* Whether the event belongs to a square of the map, whose x, y and level it then gives. */
bool erm_event_square(int32_t id, int32_t square[3]);
/* Whether only scripts raise it. */
bool erm_event_is_function(int32_t id);

/* Adds ERA's names, each with its id. Of two names for one id, the later is the one in force. */
void erm_add_event_names(Heap *heap, Map *names);

/* Reads a trigger as a user types it: "OB63/39", "$OB63/39", "!?BA0;", "FU(Name)" or a bare name. `names`
 * maps names to ids. */
bool erm_event_from_text(Heap *heap, const Map *names, Slice text, int32_t *id);
/* The name in "FU(Name)", or no bytes. */
Slice erm_function_name(Slice text);

#endif

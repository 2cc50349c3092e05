/* ERM at run time: what a program's VMs share, and the state of the headless game in one VM. */
#ifndef MODVM_RUNTIME_ERM_MODEL_MODEL_H
#define MODVM_RUNTIME_ERM_MODEL_MODEL_H

#include "frontend/erm/contract.h"
#include "frontend/erm/read/events.h"
#include "frontend/erm/read/operand.h"
#include "runtime/dialect.h"

extern const Dialect erm_dialect;

#define ERM_NOWHERE UINT32_MAX

/* What a built-in that has no result gives when it has not failed. */
#define ERM_DONE integer_value(1)

typedef struct ErmRoutine {
    int32_t id;
    const Routine *routine;
    ErmSignature signature;
} ErmRoutine;

/* i^name^ and s^name^. A half that some script names outright is in the store; any other is here. */
typedef struct ErmNamed {
    uint32_t cell, slot; /* or ERM_NOWHERE */
    int32_t integer;
    Value text;
} ErmNamed;

typedef struct ErmData {
    uint32_t first[ERM_STORE_COUNT]; /* ERM_NOWHERE for a W that is not declared */
    uint32_t timer_count;
    const Routine *loader;
    VECTOR(ErmRoutine) routines;
    Map events;                       /* ids, in step with `routines` */
    Map names, constants;             /* to numbers */
    Map named;                        /* in small letters, to ErmNamed * as they start */
    VECTOR(const ErmNamed *) preset;  /* those whose cell starts as a function's id */
    Map macros;                       /* to ErmOperand * */
    Map rows, translations;           /* to Slice * */
    uint8_t small[256], capital[256]; /* in the program's code page */
} ErmData;

/* An event that has something to undo when it ends. */
typedef struct ErmScope {
    uint32_t flags, temporaries, owned;
} ErmScope;

typedef struct ErmOwned {
    int32_t id;
    bool extended; /* it outlives its event, and passes to the caller's */
} ErmOwned;

typedef struct ErmArray {
    int32_t id, table; /* table 0 marks a free record */
    bool is_text;
    int8_t storage;
    uint8_t window; /* the one that its address was last given in */
} ErmArray;

/* A string that a script has the address of, and the array item that it came from. */
typedef struct ErmPointer {
    Value text;
    int32_t array, item; /* item is -1 if there is none */
} ErmPointer;

enum {
    ERM_WINDOWS = 256,
    ERM_WINDOW_ITEMS = 1 << 20,
    ERM_POINTERS = 4096
};

/* Where a property with few parts, all integers, was last found. */
typedef struct ErmRecent {
    uint64_t key[3];
    uint32_t entry;   /* in the map of properties, or ERM_NOWHERE */
    uint32_t counted; /* for one that was not there: how many there were */
} ErmRecent;

/* What remains of the request in hand. */
typedef struct ErmAgenda {
    bool loads, fires;
    int32_t event;
    uint32_t argument_count;
    int32_t arguments[ERM_X_COUNT];
    int32_t days;          /* still to finish */
    bool day_begun;        /* the first of those */
    uint32_t player, step; /* step 0 is OnEveryDay, and then come the timers */
} ErmAgenda;

typedef struct ErmState {
    const ErmData *data;
    ErmAgenda agenda;
    Task *task;

    uint32_t players; /* a bit for each that is in the game; 0 where the world does not say */
    int32_t local_player;
    uint64_t unseeded_random;

    VECTOR(ErmScope) scopes;
    VECTOR(Value) temporaries;
    VECTOR(ErmOwned) owned;
    VECTOR(int32_t) saved_numbers;
    VECTOR(Value) saved_texts;

    Map named;         /* to ErmNamed * */
    Map properties;    /* to a Value, in `number` */
    ErmRecent *recent; /* NULL until properties are much used */
    uint32_t searches;
    Map unfounded; /* while model->doubts: 1 for each property that was worked out from an invented value */

    VECTOR(ErmArray) arrays;
    Indexes free_arrays;
    Indexes array_records; /* by table: 1 + the last record that had it */
    int32_t next_array_id;

    VECTOR(int32_t) windows; /* the id of the array whose items have each stretch of addresses */
    VECTOR(ErmPointer) pointers;
    uint32_t next_window, next_pointer;

    Buffer key;
} ErmState;

static inline ErmState *erm_state(const Model *model)
{
    return model->state;
}

static inline int32_t *erm_cells(const Model *model, ErmStore store)
{
    return model->vm->cells + erm_state(model)->data->first[store];
}

static inline Value *erm_slots(const Model *model, ErmStore store)
{
    return model->vm->slots + erm_state(model)->data->first[store];
}

/* An owned string; an unset variable holds nothing, which reads as the empty one. */
static inline Value erm_as_text(Value value)
{
    return value_kind(value) == VALUE_STRING ? value_retain(value) : empty_string_value();
}

static inline void erm_charge_text(Model *model, size_t length)
{
    vm_charge(model->vm, length / 8);
}

/* prepare.c */

const char *erm_prepare(Heap *heap, Prepared *prepared);

/* scopes.c */

/* Reports an error as the game would: not at all while UN:P904 mutes errors. Gives nothing. */
Value erm_fail(Model *model, ErmFault fault, const char *format, ...) PRINTF_LIKE(3, 4);
void erm_enter(Model *model, uint32_t flags);
/* Leaves scopes until `depth` remain; no array outlives the last. */
void erm_rewind(Model *model, uint32_t depth);
/* Takes the text, and gives its z index. */
int32_t erm_add_temporary(Model *model, Value text);
void erm_extend_array(Model *model, int32_t id);
/* The slot of a z variable that can be changed, or NULL. */
Value *erm_text_slot(Model *model, int32_t index);
/* Takes the text. */
void erm_store_text(Model *model, Value *slot, Value text);
/* Nothing after a fault. */
Value erm_text_at_index(Model *model, int32_t index, bool has_locals);

/* named.c */

/* NULL if there is none and `create` is not set. Creating one may free others that hold nothing. */
ErmNamed *erm_named(Model *model, Slice name, bool create);
/* For a snapshot: creates one by its key, and frees none. */
ErmNamed *erm_restore_named(Model *model, Slice key);
int32_t *erm_named_integer(Model *model, ErmNamed *named);
Value *erm_named_text(Model *model, ErmNamed *named);

/* interpolation.c */

/* Nothing after a fault. */
Value erm_interpolate(Model *model, Slice text);

/* strings.c */

Units erm_trim(Units text);
Value erm_substring(Model *model, Units text, int64_t start, int64_t length);
Value erm_map_letters(Model *model, Units text, const uint8_t *table);

/* numbers.c */

void erm_append_float(Heap *heap, Buffer *output, float value);
void erm_append_grouped(Heap *heap, Buffer *output, int32_t value);
void erm_append_quantity(Heap *heap, Buffer *output, int32_t value, int32_t longest, int32_t most_digits);

/* arrays.c */

ErmArray *erm_find_array(Model *model, int32_t id);
/* Replaces any array of that id. */
ErmArray *erm_create_array(Model *model, int32_t id, bool is_text, int32_t storage);
void erm_index_array(Model *model, uint32_t record);
void erm_delete_array(Model *model, int32_t id);
void erm_resize_array(Model *model, const ErmArray *array, uint32_t count);

static inline Table *erm_items(const Model *model, const ErmArray *array)
{
    return vm_table(model->vm, array->table);
}

/* addresses.c: the Era Erm Framework reaches arrays and strings by address. Those addresses are made up here,
 * and lead only to the VM's own values. */

typedef struct ErmItems {
    ErmArray *array;
    uint32_t first;
} ErmItems;

bool erm_is_own_address(const Model *model, int32_t address);
int32_t erm_array_address(Model *model, ErmArray *array);
/* Borrows the text. `array` may be NULL. */
int32_t erm_text_address(Model *model, Value text, const ErmArray *array, int32_t item);
/* Finds `count` items at an address, or gives false after a fault. */
bool erm_items_at(Model *model, int32_t address, int64_t count, ErmItems *items);
/* A string itself, or the one at an address. Nothing after a fault. */
Value erm_text_of(Model *model, Value text_or_address);
/* Changes the letters of the string at an address. */
bool erm_recase(Model *model, int32_t address, const uint8_t *table);

/* game.c */

typedef struct ErmGameCall {
    uint32_t code; /* the three letters */
    char name[5];
    uint32_t traits, selector_count, count;
    const Value *selectors, *values;
    uint8_t modes[ERM_MOST_SERVICE_PARAMETERS + 1];
    Value *answers; /* in step with `values` */
} ErmGameCall;

#define ERM_COMMAND(first, second, letter) \
    ((uint32_t)(first) << 16 | (uint32_t)(second) << 8 | (uint32_t)(letter))

typedef enum ErmOutcome {
    ERM_DECLINED,
    ERM_HANDLED,
    ERM_FAILED
} ErmOutcome;

static inline int32_t erm_argument(const ErmGameCall *call, uint32_t index)
{
    return index < call->count ? value_integer(call->values[index]) : 0;
}

/* Takes the value, and gives it to parameter `index` if that has a '?'. */
void erm_answer(Model *model, const ErmGameCall *call, uint32_t index, Value value);
/* Changes an integer as a 'd' prefix says. Gives false after a fault. */
bool erm_modified(Model *model, ErmMode mode, int32_t value, int32_t *target);

/* Offers a command to the host, as model_command() does. An unset string goes as the empty one. */
CommandReply erm_offer(Model *model, const char *name, const Value *arguments, uint32_t count, Value *result);

/* These two carry out what concerns only the VM's own values. */
ErmOutcome erm_memory_command(Model *model, const ErmGameCall *call);
ErmOutcome erm_call_export(Model *model, const ErmGameCall *call);

/* properties.c */

typedef struct ErmProperty {
    uint32_t code, selector_count, key_count;
    Value parts[ERM_MOST_SELECTORS + ERM_MOST_KEYS]; /* selectors, then keys; borrowed */
    uint32_t position;                               /* among the parameters after the keys */
} ErmProperty;

/* Its key in state->properties, good until the next call. */
Slice erm_property_key(Model *model, const ErmProperty *property);
/* Borrowed; nothing if it is unset and the model knows no better. */
Value erm_get_property(Model *model, const ErmProperty *property);
/* Takes the value. */
void erm_set_property(Model *model, const ErmProperty *property, Value value);
/* NULL unless it has been set to an integer. Good until vm->places is next forgotten. */
PlacedInteger *erm_integer_property(Model *model, const ErmProperty *property);
void erm_clear_properties(Model *model);
/* UN:C, SN:E and SN:F reach the game's memory and code. A world may stand in for an address or a function. */
static inline bool erm_reaches_machine(uint32_t code)
{
    return code == ERM_COMMAND('U', 'N', 'C') || code == ERM_COMMAND('S', 'N', 'E') ||
           code == ERM_COMMAND('S', 'N', 'F');
}

/* A property of a receiver with no selector and one key. */
ErmProperty erm_keyed_property(uint32_t code, int32_t key, uint32_t position);
/* Reads "OW:R0/6" or "HE5:F[2]". Its strings are owned; release them with erm_release_property(). */
bool erm_parse_property(Model *model, Slice name, ErmProperty *property);
void erm_release_property(Model *model, ErmProperty *property);
bool erm_property_from_key(Model *model, Slice key, ErmProperty *property);
void erm_spell_property(Model *model, Heap *heap, Buffer *output, const ErmProperty *property);
ErmOutcome erm_property_command(Model *model, const ErmGameCall *call);

/* doubts.c: each is called only while model->doubts */

/* The property is being read. */
void erm_doubt_property(Model *model, const ErmProperty *property, bool as_text);
/* The property is being set outright, or changed from what it holds. */
void erm_track_property(Model *model, const ErmProperty *property, bool outright);

/* world.c */

void erm_create(Model *model, const YamlNode *world, Diagnostics *diagnostics);

/* scheduler.c */

/* Makes the player the current one, and sets what flags 999 and 1000 get. */
void erm_give_turn(Model *model, int32_t player);
RequestStatus erm_request(Model *model, const char *verb, Slice argument);
Task *erm_next_task(Model *model);
void erm_task_stopped(Model *model, Task *task);
void erm_abandon(Model *model);
bool erm_find_routine(Model *model, Slice name, Callee *callee);
Task *erm_begin_call(Model *model, const Callee *callee, const Value *arguments, uint32_t count);
Value erm_end_call(Model *model, Task *task);

/* names.c and property_names.c */

extern const Names erm_names;
/* Appends UTF-8 as the bytes of the program, if it can be written in them. */
bool erm_append_encoded(Model *model, Buffer *output, Slice utf8);
/* A name's bytes as UTF-8, with \xNN for those that would not come back the same, and the reverse. */
void erm_spell_name(Model *model, Heap *heap, Buffer *output, Slice bytes);
bool erm_read_name(Model *model, Buffer *output, Slice utf8);

/* snapshot.c and version1.c */

void erm_archive(Model *model, Snapshot *snapshot);
void erm_load_version1(Model *model, SnapshotReader *reader);
/* Each returns whether what was stored is sound. */
bool erm_restore_array(Model *model, ErmArray array);
bool erm_is_sound(const ErmState *state);

#endif

/* The state of a QSP game beside its variables, and what the parts of the model ask of each other. */
#ifndef MODVM_RUNTIME_QSP_MODEL_MODEL_H
#define MODVM_RUNTIME_QSP_MODEL_MODEL_H

#include "frontend/qsp/qsp.h"
#include "runtime/qsp/builtins/builtins.h"
#include "runtime/qsp/qsp.h"

enum {
    QSP_MOST_OBJECTS = 1000,
    QSP_MOST_LIBRARIES = 100
};

typedef struct QspEntry {
    Units name;
    uint32_t function, description; /* these three are as in QSP_GAME_SECTION */
    Slice direct_entry;
} QspEntry;

typedef struct QspDirectEntry {
    uint32_t function; /* + 1, or 0 */
    Slice parameters;
} QspDirectEntry;

static inline QspDirectEntry qsp_read_direct_entry(Reader *reader)
{
    QspDirectEntry entry = {.function = read_unsigned32(reader)};
    entry.parameters = read_slice(reader);
    return entry;
}

/* The locations of one module. */
typedef struct QspWorld {
    const Code *code;
    bool wide_blanks;
    Slice folder, modules;
    uint32_t root;
    VECTOR(QspEntry) locations;
    Map names; /* folded, to an index in `locations` */
} QspWorld;

typedef struct QspProgram {
    bool legacy;
    VECTOR(QspWorld) worlds; /* the game, then any modules that were linked with it */
    const Routine *root;
    uint32_t main_slot, status_slot;

} QspProgram;

/* A file that INCLIB or OPENQST has read. It stays loaded, since actions and tasks may be using its code. */
typedef struct QspModule {
    Slice path; /* from the first game's folder */
    bool is_library;
    uint32_t code;
    Slice section;
    QspWorld world;
} QspModule;

typedef struct QspAction {
    Value name, image, source;
    int32_t function; /* or 0, to compile `source` */
} QspAction;

typedef struct QspObject {
    Value name, key, image;
    Value new_title, new_image; /* from MODOBJ, or nothing */
} QspObject;

typedef enum QspPanel {
    QSP_PANEL_STATUS = 1,
    QSP_PANEL_ACTIONS = 2,
    QSP_PANEL_OBJECTS = 4,
    QSP_PANEL_INPUT = 8,
    QSP_ALL_PANELS = 15
} QspPanel;

/* Code compiled from text, by that text. */
typedef struct QspFragments {
    Table codes;
    size_t units;
    QspConvention convention;
} QspFragments;

typedef struct QspVariable {
    int32_t values, texts; /* handles; the same in 5.9, and 0 if there is no such variable */
    QspType type;
} QspVariable;

typedef struct QspTemplates QspTemplates;
/* Caches by a name as it was spelt. */
typedef struct QspKnownVariable QspKnownVariable;
typedef struct QspKnownLocation QspKnownLocation;

typedef struct QspState {
    const QspProgram *program;
    bool legacy;

    VECTOR(QspAction) actions;
    VECTOR(QspObject) objects;
    int32_t selected_action, selected_object; /* or -1 */
    Value location, input;
    uint32_t hidden_panels;
    int32_t timer_interval, clock;
    uint32_t clock_readings;

    VECTOR(QspModule *) modules;
    QspModule *opened; /* by OPENQST, in place of the program's game */
    VECTOR(QspModule *) included;
    /* General functions: those whose errors name their caller's line, and those that have lines of their own.
     */
    QspFragments fragments[2];
    VECTOR(QspFragments) conventional; /* one for each other convention that has been used */

    /* Where GOTO is heading. */
    int32_t destination;
    Value destination_name, destination_arguments;
    bool clears_window;
    uint32_t chain_depth; /* the engine never returns from a GOTO, so a chain of them counts as calls */
    uint32_t arrivals;

    /* The request in hand. */
    Task *task;
    bool has_job, then_run_action;
    QspJob job;
    int32_t job_number;
    Value job_tuple;

    QspTemplates *templates;
    QspKnownVariable *known_variables;
    QspKnownLocation *known_locations;
    Map held;              /* its keys are the handles that outlive a built-in: see qsp_hold_variable() */
    uint32_t next_sweep;   /* how many names made at run time may gather before the unused ones go */
    QspVariable arguments; /* ARGS, once it has been looked up */
    Value scratch;
} QspState;

static inline QspState *qsp_state(const Model *model)
{
    return model->state;
}

static inline size_t qsp_fragment_cache_count(const QspState *state)
{
    return COUNT_OF(state->fragments) + state->conventional.count;
}

static inline QspFragments *qsp_fragment_cache(QspState *state, size_t index)
{
    const size_t general = COUNT_OF(state->fragments);
    return index < general ? &state->fragments[index] : &state->conventional.items[index - general];
}

static inline Value *qsp_window_slot(const Model *model, bool main)
{
    const QspProgram *program = qsp_state(model)->program;
    return &model->vm->slots[main ? program->main_slot : program->status_slot];
}

static inline void qsp_charge_text(Model *model, size_t units)
{
    vm_charge(model->vm, units / 16);
}

/* For work that looks at each unit in turn. */
static inline void qsp_charge_scan(Model *model, size_t units)
{
    vm_charge(model->vm, units / 2);
}

static inline bool qsp_failed(const Model *model)
{
    return model->vm->signal == SIGNAL_FAIL;
}

static inline int32_t qsp_number_or(const Value *arguments, uint32_t count, uint32_t index, int32_t otherwise)
{
    return index < count ? value_integer(arguments[index]) : otherwise;
}

/* values.c. Nothing counts as the empty string throughout. */
Value qsp_to_text(Model *model, Value value);
bool qsp_to_number(Model *model, Value value, int32_t *number);
/* Where one is a number and one a text, makes both numbers or both texts. Both are owned. */
void qsp_convert_alike(Model *model, Value *a, Value *b);
/* As an assignment converts. This and the next give nothing after failing. */
Value qsp_convert_value(Model *model, Value value, QspType type);
Value qsp_make_tuple(Model *model, const Value *items, size_t count);
/* The value if it is of that type, else the type's empty one. */
Value qsp_value_as(Value value, QspType type);
bool qsp_is_of_type(Value value, QspType type);
int qsp_compare(Model *model, Value a, Value b);
/* Equal with no conversion. */
bool qsp_identical(Model *model, Value a, Value b);
/* Of two texts. A text keeps its hash, so a search of the same list again compares few letters. */
static inline bool qsp_same_text(Model *model, Value a, Value b)
{
    const String *left = value_string(a);
    const String *right = value_string(b);
    if (left->length != right->length || (left->hash != right->hash && left->hash && right->hash))
        return false;
    vm_charge(model->vm, 4 + left->length / 8);
    return string_hash(a) == string_hash(b) && string_equal(a, b);
}
/* The items of a tuple; other values have none. */
const Tuple *qsp_items(Value value);

/* strings.c */
/* The text in upper case, borrowed until the next call. */
Value qsp_scratch_folded(Model *model, Units text);
/* A KeyFolder. A tuple's key has its texts as they print. */
uint16_t *qsp_fold_key(uint16_t *out, Units text, bool quoted);
Value qsp_folded(Model *model, Units text);
bool qsp_is_blank_text(const Model *model, Value text);
/* That argument, borrowed; a blank or missing one is the empty string. */
Value qsp_optional_path(const Model *model, const Value *arguments, uint32_t count, uint32_t index);

/* pattern_syntax.c: gives NULL, or what is wrong with the pattern. PCRE2 finds the other faults. */
const char *qsp_translate_pattern(Heap *heap, UnitBuffer *output, Units pattern, bool legacy);

/* variables.c */
/* Fails if `name` cannot be a variable's. */
bool qsp_find_variable(Model *model, Units name, bool create, QspVariable *variable);
/* The same for a name that is likely to come again. */
bool qsp_variable_named(Model *model, Value name, bool create, QspVariable *variable);
/* Its handles then hold for the VM's life. Otherwise they do until a variable is made or code is compiled. */
void qsp_hold_variable(Model *model, QspVariable variable);
/* Now and then forgets the names, made at run time, of variables that hold nothing. */
void qsp_sweep_names(Model *model);
/* The table that holds what the variable's prefix asks for. */
Table *qsp_typed_table(const Model *model, QspVariable variable);
/* A text or a tuple as a table's key, borrowed until the next call. */
Value qsp_key_of(Model *model, Value index);
/* Takes `value`, and stores it with no conversion. */
void qsp_store(Model *model, Table *values, Table *texts, uint32_t item, Value value);
void qsp_set_arguments(Model *model, Value tuple);
void qsp_clear_globals(Model *model);
/* The name of a table that holds a variable, or NULL bytes. */
Slice qsp_variable_name(const Model *model, int32_t handle);

/* arrays.c */
typedef struct QspRange {
    uint32_t first, count;
} QspRange;

/* The items that ARRPOS and ARRCOMP try. In 5.7 the empty one past the end is among them. */
QspRange qsp_search_range(const Model *model, QspVariable variable, int32_t start);

/* locations.c */
const char *qsp_read_world(Heap *heap, Slice section, const Code *code, QspWorld *world);
const QspWorld *qsp_current_game(const Model *model);
/* The number of a location's function, or 0. */
int32_t qsp_location_function(Model *model, Units name);
/* That number, and the Slice of its direct entry if it is the program's game's and has one. */
Callee qsp_callee(Model *model, Units name);
/* Sets the destination, or fails. */
bool qsp_head_for(Model *model, Units name, const Value *arguments, uint32_t count, bool clears_window);
/* The same from a built-in, which then unwinds. */
Value qsp_go(Model *model, Units name, const Value *arguments, uint32_t count, bool clears_window);
void qsp_visit_locations(Model *model, void (*visit)(void *context, Units name), void *context);

/* modules.c: fails and gives NULL if the file cannot be used. */
QspModule *qsp_load_module(Model *model, Slice path, bool is_library);

/* fragments.c: the number of the text's function, or 0 after failing. A `name` gives it lines of its own. */
int32_t qsp_compile_text(Model *model, Value text, const char *name);

typedef struct QspTemplate {
    Value text; /* after a mark; borrowed until the next is asked for */
    uint32_t literal_count, action_count;
} QspTemplate;

/* templates.c: the template of a text that has many near twins, whose literals are then in QSP_LITERALS. Its
 * `text` is nothing if the text is to be compiled as it is. */
QspTemplate qsp_template_of(Model *model, Value text);
/* The last template given turned out to be of no use. */
void qsp_refuse_template(Model *model);

/* lists.c */
void qsp_clear_actions(Model *model);
void qsp_clear_objects(Model *model);
/* Each borrows its values. */
void qsp_push_action(Model *model, QspAction action);
void qsp_insert_object(Model *model, uint32_t index, QspObject object);
Value qsp_object_title(const QspObject *object);

/* snapshot.c: each that gives a bool says whether what was stored is sound. */
void qsp_archive(Model *model, Snapshot *snapshot);
/* What the player sees beside the windows. A saved game keeps its actions only as source. */
void qsp_archive_interface(Model *model, Snapshot *snapshot, bool with_functions);
/* Copies its slices, and makes its world. */
bool qsp_restore_module(Model *model, QspModule stored);
/* Each module is named by its index, and the opened one by 1 more or 0. */
bool qsp_restore_choice_of_modules(Model *model, uint32_t opened, const Indexes *included);
bool qsp_finish_restoring_interface(QspState *state);
bool qsp_are_sound_fragments(const Model *model, Heap *scratch);

/* version1.c */
void qsp_load_version1(Model *model, SnapshotReader *reader);
bool qsp_read_saved_game_version1(Model *model, Heap *scratch, Reader bytes);

/* saving.c */
/* Where a game was saved. */
typedef struct QspSavedPlace {
    bool legacy;
    Slice opened; /* or empty */
    Slices included;
    Units location;
} QspSavedPlace;

/* Loads the files that it needs, goes to its location and empties the variables; or fails and changes
 * nothing. */
bool qsp_restore_place(Model *model, Heap *scratch, const QspSavedPlace *place);
/* The empty table of a saved variable, or NULL. */
Table *qsp_restore_variable(Model *model, Slice name);
/* A saved game is one line of ASCII. */
Value qsp_write_saved_game(Model *model);
bool qsp_read_saved_game(Model *model, Value text);

/* host.c: offers a command. If the host's answer has left the location, that stops the caller too. */
CommandReply qsp_offer(Model *model, const char *name, const Value *arguments, uint32_t count, Value *answer);

/* requests.c */
RequestStatus qsp_request(Model *model, const char *verb, Slice argument);

/* names.c */
extern const Names qsp_names;

/* screen.c: UTF-8 with LF line ends. */
Slice qsp_plain_text(Heap *heap, Value text);

#endif

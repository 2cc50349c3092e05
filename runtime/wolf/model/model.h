/* The headless model. Variables and database cells live in the VM's store; this is everything else.
 *
 * Positions are in half tiles, as the engine's precise coordinates are. A snapshot may put any number in
 * most fields, so whatever uses one as an index checks it first. */
#ifndef MODVM_RUNTIME_WOLF_MODEL_MODEL_H
#define MODVM_RUNTIME_WOLF_MODEL_MODEL_H

#include "frontend/wolf/command.h"
#include "frontend/wolf/keys.h"
#include "frontend/wolf/read/pattern.h"
#include "runtime/dialect.h"
#include "runtime/wolf/builtins/builtins.h"

/* What every VM over one program shares. */
typedef struct WolfProgram {
    WolfGame game;
    const Code *code;
    StoreVariable arguments, texts, selves, caller, others;
    StoreVariable strings, banks[WOLF_BANK_COUNT]; /* these may be empty */
    StoreVariable *locals;
    Map event_names;             /* as 16-bit units, to the index of the highest id */
    Indexes automatic, parallel; /* common events */
    int32_t first_event;         /* whose CSelf a bare name means, until a run starts another */
} WolfProgram;

typedef enum WolfWait {
    WOLF_NOT_WAITING = 0,
    WOLF_FOR_FRAMES = 1,
    WOLF_FOR_KEY = 2,
    WOLF_FOR_CHOICE = 3,
    WOLF_FOR_MOVES = 4
} WolfWait;

enum {
    WOLF_MOST_PENDING = 1000
};

/* An event that is to run, or is running. */
typedef struct WolfStart {
    int32_t function;  /* its index in the module */
    int32_t caller;    /* see WOLF_CALLER */
    int32_t requested; /* by a "call" that is waiting for its end: 1 + the item of `inputs` that it has */
} WolfStart;

typedef struct WolfRunner {
    Task *task; /* NULL when idle */
    struct {
        WolfStart start;
        int32_t wait, frames;
    } at;
} WolfRunner;

typedef struct WolfWalk {
    int32_t route, step;
    int32_t event, caller; /* whose variables its steps read */
} WolfWalk;

typedef struct WolfFigure {
    int32_t x, y, direction;
    int32_t page; /* WOLF_NONE while none holds */
    int32_t erased, visible;
    int32_t moving, resting; /* frames left of each */
    int32_t speed, frequency, options, whole_steps;
    int32_t opacity, height, shadow, pattern, offset_x, offset_y;
    int32_t touches; /* the hero's present step may set off events */
    WolfWalk own, forced;
} WolfFigure;

/* The cells that decided a character's page, if there were at most two, and what they held. While they hold
 * the same, so does the page. No snapshot has this, so fuel must not depend on it. */
typedef struct WolfWatch {
    uint32_t cells[2];
    int32_t values[2];
    bool is_set;
    int8_t trigger; /* the page's, or WOLF_NONE */
} WolfWatch;

typedef struct WolfCharacter {
    WolfWatch watch;
    bool may_roam;           /* some page moves it */
    uint32_t cost;           /* see wolf_cost_of_pages() */
    uint32_t next, previous; /* in its list of places.c */
    WolfFigure figure;
    const WolfMapEvent *event; /* NULL for the hero */
    WolfRunner runner;         /* of a parallel page */
} WolfCharacter;

typedef struct WolfPicture {
    struct {
        int32_t number, source;
        int32_t x, y, pattern, opacity, angle, zoom_x, zoom_y, width, height;
        int32_t colour[3];
    } at;
    Value text; /* its file's name, or its letters */
} WolfPicture;

typedef struct WolfKeys {
    int32_t pressed, released;   /* in this frame */
    int32_t from_queue, next;    /* `next` is the first of the queue that is still to come */
    int32_t taken, spent;        /* something has seen it; something has used it up */
    int32_t listened, asked;     /* something looked for keys in this frame; something waits for one */
    int32_t unseen_for;          /* frames */
    int32_t automatic;           /* pressed by a script, for the next frame */
    int32_t no_moving, no_input; /* banned keys */
} WolfKeys;

typedef struct WolfChoice {
    int32_t open, stopped;
    int32_t cursor, offered; /* a bit for each caption that is not empty */
} WolfChoice;

typedef enum WolfPhase {
    WOLF_BETWEEN_FRAMES = 0,
    WOLF_MAP_PHASE = 1,
    WOLF_MAIN_PHASE = 2,
    WOLF_COMMON_PHASE = 3
} WolfPhase;

typedef struct WolfClock {
    int32_t frame; /* wraps */
    int32_t begun, started, over;
    int32_t phase, cursor;
    int32_t frames_due, commands;
    int32_t main_ran, main_polled;
    int32_t stalled_for;  /* frames in which the main event has only looked for keys or been blocked */
    int32_t subject;      /* the common event whose CSelf a bare name means */
    int32_t others_move;  /* while an event runs */
    int32_t map, tileset; /* indexes; the first may be WOLF_NONE */
} WolfClock;

typedef struct WolfState {
    Model *model;
    Vm *vm;
    const WolfProgram *program;
    const WolfGame *game;

    WolfClock clock;
    WolfRunner main, *parallel;
    VECTOR(WolfStart) pending;
    Table inputs;                     /* a tuple for each requested call that is pending */
    bool set_early[WOLF_CSELF_COUNT]; /* by a bare name, before the start said whose it is */

    WolfMatcher *matcher; /* of names; NULL until one is looked up */

    WolfKeys keys;
    VECTOR(WolfPress) presses;
    WolfChoice choice;

    const WolfMap *map;
    VECTOR(WolfCharacter) characters; /* the hero, then the map's events */
    Indexes places, near;             /* see places.c */
    uint64_t cost_of_pages;           /* of all the characters */
    bool may_touch_hero;              /* some page of this map is set off by its event's touch */
    WolfNumbers tiles, passage;       /* empty until a script changes the map's or the tileset's own */
    VECTOR(WolfPicture) pictures;     /* by rising number */

    int32_t row_counts[WOLF_MOST_TYPES];                       /* of the changeable database */
    int32_t directories[WOLF_DATABASE_COUNT][WOLF_MOST_TYPES]; /* handles, once looked up */
    int32_t arrays, rows_met;                                  /* likewise */
    bool has_mixed_column[WOLF_MOST_TYPES]; /* is known to have been taken out of WOLF_TYPES_MET */
} WolfState;

/* Offers a command to the host. Unless that declines, the built-in returns `answer` at once. */
bool wolf_host_takes(Model *model, const char *name, const Value *arguments, uint32_t count, Value *answer);
extern const Builtin wolf_builtins[];

static inline int32_t wolf_within(int64_t value, int32_t lowest, int32_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : (int32_t)value;
}

static inline int32_t *wolf_caller(const WolfState *state)
{
    return &state->vm->cells[state->program->caller.first];
}

/* The cell of a CSelf that holds a number. Both indexes must be in range. */
static inline uint32_t wolf_cself_number(const WolfProgram *program, int32_t event, int32_t item)
{
    return item < WOLF_INPUTS ? program->arguments.first + (uint32_t)(event * WOLF_INPUTS + item)
                              : program->locals[event].first + (uint32_t)(item - WOLF_FIRST_LOCAL);
}

static inline int32_t *wolf_cself_cell(const WolfState *state, int32_t event, int32_t item)
{
    return &state->vm->cells[wolf_cself_number(state->program, event, item)];
}

/* ---- variables.c ---- */

/* What decides which variable an address means. */
typedef struct WolfScope {
    const WolfMap *map;
    int32_t caller, event;
} WolfScope;

/* The number of a variable's cell in the store, or WOLF_NONE. */
int64_t wolf_cell_number_of(const WolfProgram *program, WolfScope scope, WolfAddress address);
/* Where a variable is kept, if it has a cell or a slot. `event` is whose CSelf is meant. */
int32_t *wolf_cell_of(WolfState *state, WolfAddress address, int32_t event);
Value *wolf_slot_of(WolfState *state, WolfAddress address, int32_t event);
Value wolf_get(WolfState *state, int32_t number, int32_t event);
int32_t wolf_get_number(WolfState *state, int32_t address, int32_t event);
/* Borrows the value, and converts it to what the variable holds. */
void wolf_set(WolfState *state, int32_t number, int32_t event, Value value);
/* A string's leading digits. */
int32_t wolf_to_number(Value value);
/* A string, owned, whatever the value is. */
Value wolf_to_text(Heap *heap, Value value);
/* Puts every variable and database back as a new game has it. */
void wolf_clear(Model *model);

/* ---- conditions.c ---- */

/* Fills in each condition's `quick`. */
void wolf_prepare_conditions(WolfProgram *program);
bool wolf_holds_slowly(WolfState *state, const WolfCondition *condition, int32_t event);

static inline bool wolf_holds(WolfState *state, const WolfCondition *condition, int32_t event)
{
    const WolfCellTest *test = &condition->quick;
    if (UNLIKELY(!test->cell))
        return wolf_holds_slowly(state, condition, event);
    return ((uint32_t)state->vm->cells[test->cell - 1] & test->mask) - test->lowest <= test->span;
}

/* Whether a character is known to be on the page that holds. */
static inline bool wolf_page_stands(const int32_t *cells, const WolfCharacter *character)
{
    const WolfWatch *watch = &character->watch;
    return watch->is_set && cells[watch->cells[0]] == watch->values[0] &&
           cells[watch->cells[1]] == watch->values[1];
}

/* Turns to the highest page whose conditions hold. The first charges nothing for conditions on cells. */
void wolf_turn_page(WolfState *state, WolfCharacter *character);
void wolf_refresh_page(WolfState *state, WolfCharacter *character);
/* What that costs, whether or not the page is known to stand. */
uint32_t wolf_cost_of_pages(const WolfMapEvent *event);

/* ---- database.c ---- */

int32_t wolf_row_count(const WolfState *state, int32_t database, int32_t type);
int32_t wolf_field_count(WolfState *state, int32_t database, int32_t type);
/* Borrowed. Nothing where there is no such cell, or an untyped one has never been written. */
Value wolf_peek_cell(WolfState *state, WolfCell cell);
/* These two warn of a cell that is not there. The first borrows, as above. */
Value wolf_read_cell(WolfState *state, WolfCell cell);
void wolf_write_cell(WolfState *state, WolfCell cell, Value value);
/* What the files put in a cell; owned. */
Value wolf_starting_cell(WolfState *state, WolfCell cell);
/* `level` is 0 for a type, 1 for a row and 2 for a field. The second gives WOLF_NONE for no such name. */
Value wolf_name_of(WolfState *state, int32_t database, int32_t level, int32_t type, int32_t index);
int32_t wolf_index_of(WolfState *state, int32_t database, int32_t level, int32_t type, Value name);
void wolf_reset_databases(WolfState *state);
/* Of the tables that the state has looked up. */
void wolf_forget_handles(WolfState *state);
void wolf_count_starting_rows(WolfState *state);

/* ---- sort.c ---- */

/* A stable sort of `count` places from `first` on: fill in the keys, sort, reorder each table, and end. */
typedef struct WolfSortKey {
    Value value; /* borrowed */
    int32_t place, sign;
} WolfSortKey;

typedef struct WolfSort {
    Vm *vm;
    int32_t first, count;
    WolfSortKey *keys;
} WolfSort;

/* Keeps to the places below `end`. */
WolfSort wolf_begin_sort(Vm *vm, int32_t first, int32_t count, int32_t end);
void wolf_sort(WolfSort *sort, bool descending);
void wolf_reorder(WolfSort *sort, Table *table);
void wolf_end_sort(WolfSort *sort);

/* ---- arrays.c ---- */

bool wolf_has_array(WolfState *state, Value key);
/* Visits each cell that is not 0, and those that mark an array's size. */
typedef void (*WolfArrayVisitor)(void *context, Value key, int32_t x, int32_t y);
void wolf_visit_arrays(WolfState *state, WolfArrayVisitor visit, void *context);
void wolf_delete_arrays(WolfState *state);
/* The names, or the numbers, of those that hold something, a line each; owned. */
Value wolf_list_arrays(WolfState *state, bool named);

/* ---- text.c and regex.c ---- */

/* Without its presentation codes; owned. */
Value wolf_plain_text(WolfState *state, Value value);
/* Whether the whole text fits; false after vm_fail() too. */
bool wolf_matches(WolfState *state, Value text, Value pattern);

/* ---- world.c ---- */

void wolf_read_world(WolfState *state, const YamlNode *world, Diagnostics *diagnostics);

/* ---- scheduler.c ---- */

RequestStatus wolf_request(Model *model, const char *verb, Slice argument);
Task *wolf_next_task(Model *model);
void wolf_task_stopped(Model *model, Task *task);
void wolf_abandon(Model *model);
/* The runner of the task that is running; NULL in a host's own call. */
WolfRunner *wolf_running(WolfState *state);
/* Ends the running parallel event if its condition has lapsed, as the engine does where one could wait. */
bool wolf_drop_if_lapsed(WolfState *state);
void wolf_drop(WolfState *state, WolfRunner *runner);
/* Returns false where too many are waiting to start already. */
bool wolf_enqueue(WolfState *state, WolfStart start);
bool wolf_main_is_busy(const WolfState *state);
void wolf_end_game(WolfState *state);
void wolf_begin_game(WolfState *state);
/* An event's function, if it has the signature of one. */
const Routine *wolf_routine(const WolfState *state, int32_t function);

/* ---- calls.c ---- */

int32_t wolf_event_called(const WolfState *state, Units name);
/* By its name or its id, or WOLF_NONE. */
int32_t wolf_event_spelt_so(WolfState *state, Slice spelling);
/* Fills its CSelf: numbers from 0 and strings from 5. */
void wolf_pass_inputs(WolfState *state, int32_t event, const Value *values, uint32_t count);
/* Reads "Name" or "Name(1,text)". Gives the event and its inputs, an owned tuple or nothing; or WOLF_NONE. */
int32_t wolf_read_call_request(WolfState *state, Slice text, Value *inputs);
bool wolf_find_routine(Model *model, Slice name, Callee *callee);
Task *wolf_begin_call(Model *model, const Callee *callee, const Value *arguments, uint32_t count);
Value wolf_end_call(Model *model, Task *task);

/* ---- input.c ---- */

/* Returns false where the list has a word that is no key. */
bool wolf_queue_keys(WolfState *state, Slice list);
bool wolf_has_keys(const WolfState *state);
void wolf_press_next_key(WolfState *state);
void wolf_release_key(WolfState *state);
/* The key that moves the hero in this frame, if any. */
int32_t wolf_key_for_hero(WolfState *state);

/* ---- map.c ---- */

enum {
    WOLF_FARTHEST = 2 * WOLF_MOST_MAP_SIDE /* that a character can be from the map's corner */
};

/* The index of the map with an id, or WOLF_NONE. */
int32_t wolf_map_with_id(const WolfGame *game, int32_t id);
/* Makes a map the present one, with its events at their places and no page yet. */
void wolf_enter_map(WolfState *state, int32_t index);
/* These take whole tiles. A layer of WOLF_NONE means the topmost that has something. */
int32_t wolf_chip_at(const WolfState *state, int32_t layer, int32_t x, int32_t y);
int32_t wolf_tag_at(const WolfState *state, int32_t layer, int32_t x, int32_t y);
int32_t wolf_passage_at(const WolfState *state, int32_t x, int32_t y);
void wolf_put_chip(WolfState *state, int32_t layer, int32_t x, int32_t y, int32_t chip);
/* Whether a quarter of a tile is a wall, or off the map. */
bool wolf_is_wall(const WolfState *state, int32_t x, int32_t y);
/* Whether tiles let something cross from a quarter to the next one along an axis. */
bool wolf_can_cross(const WolfState *state, int32_t x, int32_t y, int32_t right, int32_t down);

/* ---- characters.c, places.c, routes.c and triggers.c ---- */

/* Quarters of tiles, both ends included. */
typedef struct WolfBox {
    int32_t left, top, right, bottom;
} WolfBox;

typedef struct WolfOffset {
    int32_t right, down;
} WolfOffset;

static inline WolfCharacter *wolf_hero(const WolfState *state)
{
    return state->characters.items;
}

/* By the number that commands use, or NULL. The party stands where the hero does. */
WolfCharacter *wolf_character(WolfState *state, int32_t who);

static inline const WolfPage *wolf_page_of(const WolfCharacter *character)
{
    uint32_t page = (uint32_t)character->figure.page;
    return character->event && page < character->event->pages.count ? &character->event->pages.items[page]
                                                                    : NULL;
}

bool wolf_is_solid(const WolfCharacter *character);
WolfBox wolf_box_of(const WolfFigure *figure);
WolfBox wolf_shifted(WolfBox box, WolfOffset offset);
bool wolf_overlap(WolfBox a, WolfBox b);
WolfOffset wolf_offset_of(int32_t direction);
int32_t wolf_direction_of(int64_t right, int64_t down);
void wolf_face(WolfFigure *figure, int32_t direction);
/* The first is for a figure that is not yet among the characters; wolf_list_places() must follow. */
void wolf_place(WolfFigure *figure, int64_t x, int64_t y);
void wolf_list_places(WolfState *state);
void wolf_relocate(WolfState *state, WolfCharacter *character, int64_t x, int64_t y);
/* The indexes of the characters whose x and y are in a small box, in no order. They hold until the next call.
 */
Indexes wolf_characters_in(WolfState *state, WolfBox box);
/* Moves at once, and stays busy for as long as the way would take. */
void wolf_glide(WolfState *state, WolfCharacter *character, int64_t x, int64_t y);
bool wolf_tiles_allow(const WolfState *state, WolfBox box, WolfOffset offset);
/* Takes one step, if nothing is in the way. */
bool wolf_step(WolfState *state, WolfCharacter *character, int32_t direction);
/* One frame of everyone's movement. */
void wolf_move_characters(WolfState *state);

/* What the player's key, or a touch, sets off. Each adds to the pending events. */
void wolf_control_hero(WolfState *state);
void wolf_hero_arrived(WolfState *state);
void wolf_bumped(WolfState *state, WolfCharacter *character, WolfOffset offset);

/* ---- queries.c and pictures.c ---- */

/* The ten things that a character's addresses name. */
Value wolf_get_character(WolfState *state, int32_t who, int32_t item);
void wolf_set_character(WolfState *state, int32_t who, int32_t item, Value value);
WolfOffset wolf_scroll(const WolfState *state);

const WolfPicture *wolf_picture(const WolfState *state, int32_t number);
void wolf_erase_pictures(WolfState *state, int32_t first, int32_t last);

/* ---- names.c, snapshot.c and version1.c: the dialect's hooks ---- */

extern const Names wolf_names;
void wolf_archive(Model *model, Snapshot *snapshot);
void wolf_load_version1(Model *model, SnapshotReader *reader);
/* For those two. The first follows the reading of the clock, and the second comes last. Each returns whether
 * what was stored is sound. */
bool wolf_restore_map(WolfState *state);
bool wolf_finish_restoring(WolfState *state);

#endif

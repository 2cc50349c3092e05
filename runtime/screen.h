/* A dialect's own screen in `modvm play`.
 *
 * The command starts the scripts and carries out its requests, and then the first dialect that has a screen
 * takes over. The library never prints, so a screen reaches the player only through its Play. */
#ifndef MODVM_RUNTIME_SCREEN_H
#define MODVM_RUNTIME_SCREEN_H

#include "ir/base/texts.h"
#include "runtime/include/modvm.h"

/* Other keys are their ASCII codes. */
enum {
    KEY_END_OF_INPUT = -1, /* also Ctrl-C and Ctrl-D */
    KEY_NONE = 0,
    KEY_ENTER = '\n',
    KEY_ESCAPE = 27,
    KEY_UP = 256,
    KEY_DOWN,
    KEY_RIGHT,
    KEY_LEFT
};

typedef struct Play Play;

struct Play {
    Heap *heap;
    ModvmVm *const *vm; /* a load replaces it, so keep no handle or model across one */
    void *state;        /* the screen's own, zeroed before any script runs */
    bool quitting;      /* the player asked to, or the input ended */
    bool has_keyboard, takes_sequences, has_colour;

    /* These run scripts with fresh fuel, and return false after an error, which has been shown. The game can
     * go on after one. A request that the screen's dialect does not know is false, unshown. */
    bool (*request)(Play *play, const char *verb, const char *argument);
    bool (*advance)(Play *play, uint32_t frames);
    /* Carries out a line that is one of the commands that `help` lists, or returns false. Not in a callback.
     */
    bool (*carry_out)(Play *play, const char *line);
    /* Asks and answers a "choose" or an "input", and returns what the callback should. */
    ModvmStatus (*ask)(Play *play, const ModvmCommand *command);

    /* No control character of the text reaches a terminal raw; but draw() sends its bytes as they are. */
    void (*write)(Play *play, Slice text);
    void (*draw)(Slice bytes);
    void (*complain)(const char *format, ...) PRINTF_LIKE(1, 2);
    void (*measure)(uint32_t *columns, uint32_t *rows);
    /* A line without its end, good until the next; or NULL, with `quitting` set, at the end of the input. */
    const char *(*read_line)(Play *play, const char *prompt);
    /* In key mode, a terminal gives each key at once. A negative time to wait is for ever. */
    void (*set_key_mode)(bool on);
    int (*read_key)(int milliseconds);

    /* Saved games. A slot is a name that a script chose, and is kept in a folder of the game's own; any other
     * name is the player's path. Each says how it went, but for a load that works. */
    void (*save)(Play *play, const char *name, bool is_slot, Slice bytes);
    bool (*load)(Play *play, Heap *heap, const char *name, bool is_slot, Slice *bytes);
};

typedef struct Screen {
    size_t state_size;
    Slice save_mark; /* how each of its saved games begins */
    /* As ModvmHost's `command`, for its own dialect. MODVM_NOT_FOUND leaves "choose" and "input" to ask(),
     * and the rest to the headless model. */
    ModvmStatus (*command)(Play *play, const ModvmCommand *command);
    /* Shows the game and takes the player's moves, until it is over or `quitting` is set. */
    void (*loop)(Play *play);
} Screen;

#endif

/* `modvm play`: the part that every dialect shares, and the hook for a dialect's own screen.
 *
 * The command starts the scripts and carries out the command line's requests, and then the first dialect
 * that has a screen takes over. With none, the player types commands such as "fire OB63/39". */
#ifndef MODVM_RUNTIME_CLI_PLAY_PLAY_H
#define MODVM_RUNTIME_CLI_PLAY_PLAY_H

#include "runtime/cli/run/session.h"
#include "runtime/system/system.h"

typedef struct Play Play;

typedef struct Screen {
    const char *dialect;
    /* Optional. Before any script runs, and before the VM exists; sets play->state. */
    void (*begin)(Play *play);
    /* Optional. Takes the game text, which otherwise goes to play_write(). */
    void (*print)(Play *play, Slice text);
    /* Optional. As ModvmHost's `command`, for its own dialect. MODVM_NOT_FOUND leaves "choose" and "input"
     * to play_ask_choice() and play_ask_text(), and the rest to the headless model. */
    ModvmStatus (*command)(Play *play, const ModvmCommand *command);
    /* Shows the game and takes the player's moves, until it is over or play->quitting is set. */
    void (*loop)(Play *play);
} Screen;

struct Play {
    Session session; /* session.vm is replaced by a load, so keep no handle or model across one */
    Heap *heap;
    const Screen *screen; /* may be NULL */
    void *state;          /* the screen's own */
    bool quitting;        /* the player asked to, or the input ended */
    bool failed;          /* some script has, so the exit status will be 1 */
    Buffer line, last_text;
};

/* Then NULL. */
extern const Screen *const screens[];

/* The model of the screen's dialect. */
Model *play_model(Play *play);
/* The way from the working folder to the file or folder that stands for the game. */
const char *play_game_path(Play *play);

/* These run scripts with fresh fuel, and return false after an error, which has been shown. The game can go
 * on after one. The request is for the screen's dialect, and one that it does not know is false, unshown. */
bool play_request(Play *play, const char *verb, const char *argument);
bool play_advance(Play *play, uint32_t frames);

/* To stdout; no control character of the text reaches a terminal raw. Print your own sequences with stdio,
 * if system_takes_sequences(stdout). */
void play_write(Play *play, Slice text);
void play_format(Play *play, const char *format, ...) PRINTF_LIKE(2, 3);

/* A line without its end, good until the next; or NULL, with play->quitting set, at the end of the input. */
const char *play_read_line(Play *play, const char *prompt);
/* Each asks and answers a command in hand, and returns what the callback should. */
ModvmStatus play_ask_choice(Play *play, const ModvmCommand *command);
ModvmStatus play_ask_text(Play *play, const ModvmCommand *command);

/* Carries out a line that is one of the common commands, with or without a "/" before it: help, quit,
 * save FILE, load FILE, print NAME, set NAME=VALUE, call, fire, frames N, and the dialects' requests. Returns
 * false if it is none of them. Not from a callback. */
bool play_common_command(Play *play, const char *line);
/* A snapshot; each says how it went. Not from a callback. */
bool play_save(Play *play, const char *path);
bool play_load(Play *play, const char *path);

#endif

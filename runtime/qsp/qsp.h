/* The QSP dialect, and what a player's screen needs of its model. */
#ifndef MODVM_RUNTIME_QSP_QSP_H
#define MODVM_RUNTIME_QSP_QSP_H

#include "runtime/dialect.h"

extern const Dialect qsp_dialect;
extern const Screen qsp_screen;

/* A saved game is hexadecimal, and starts with "MODVMQSP". */
#define QSP_SAVED_GAME_START "4d4f44564d515350"

/* All text is UTF-8 as the game wrote it, with LF line ends. */
typedef struct QspScreen {
    Slice main, status;
    Slices actions, objects;
    bool html; /* USEHTML is set */
    bool shows_status, shows_actions, shows_objects, shows_input;
    bool takes_input; /* $USERCOM names a location */
    bool has_timer;   /* $COUNTER names a location */
    int32_t timer_interval;
} QspScreen;

QspScreen qsp_describe_screen(Model *model, Heap *heap);

/* HTML as plain text. Each link's target is added to `links`, and its text is followed by its number
 * there, from 1, in brackets. With no `links` they are plain text. */
Slice qsp_render_html(Heap *heap, Slice html, Slices *links);

#endif

/* A game as its files hold it: locations whose code is still text. */
#ifndef MODVM_FRONTEND_QSP_GAME_H
#define MODVM_FRONTEND_QSP_GAME_H

#include "frontend/common/frontend.h"
#include "frontend/qsp/text.h"

enum {
    QSP_MOST_ACTIONS = 50
};

/* Text whose line breaks are CRLF. */
typedef struct QspCode {
    Units text;
    const Source *source; /* NULL where all of it stands at `position` */
    uint32_t first_line;  /* in the source, from 0 */
    Position position;
} QspCode;

typedef struct QspBaseAction {
    Units name, image;
    QspCode code;
    Position position;
} QspBaseAction;

typedef struct QspLocation {
    Units name;
    QspCode description, code;
    VECTOR(QspBaseAction) actions;
    Position position;
} QspLocation;

typedef struct QspGame {
    VECTOR(QspLocation) locations;
    const char *old_tool; /* what saved it, if that was a tool of the time of 5.7 */
} QspGame;

bool qsp_is_binary_path(const char *path);

/* Each adds the file's locations to the game, or reports why it cannot. They may overwrite its bytes. */
void qsp_read_text(Compilation *compilation, File file, QspGame *game);
void qsp_read_binary(Compilation *compilation, File file, QspGame *game);
/* Whichever of the two the file needs. */
void qsp_read_game(Compilation *compilation, File file, QspGame *game);

/* The sources of a binary game have no text or lines until this is called. */
void qsp_show_sources(IrModule *module, const QspLocation *location);

/* A .qsp file in the layout that every player opens. */
Slice qsp_write_binary(Heap *heap, const QspGame *game);

#endif

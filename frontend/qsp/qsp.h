/* The QSP front end. */
#ifndef MODVM_FRONTEND_QSP_QSP_H
#define MODVM_FRONTEND_QSP_QSP_H

#include "frontend/qsp/contract.h"
#include "frontend/qsp/game.h"

extern const Frontend qsp_frontend;

/* What grouping knows of a game beyond its files. */
typedef struct QspSurroundings {
    bool has_companions; /* other modules, which may hold locations that it uses */
    Slice folder;
    Slice modules; /* as in QSP_GAME_SECTION */
    /* Its qsp-project.json or .qproj, if any, and its path from the folder that holds all their outputs. */
    Slice project, output;
} QspSurroundings;

/* project.c */
void qsp_group(Grouping *grouping);
QspSurroundings qsp_surroundings(const ProgramFiles *program);
bool qsp_is_project_path(const char *path);
/* Reports why a project file gave no game. */
void qsp_report_project(Compilation *compilation, File file);
/* The sources of the project's module that is built as `path`; none if there is no such module. */
Slices qsp_module_sources(Heap *heap, Slice modules, Slice path);

typedef struct QspFragment {
    QspCode code;
    bool legacy, wide_blanks; /* as in QspUnit */
    /* If not 0, the code is a template that stands for all the texts which differ from it only in that many
     * literals. Each number, and each quoted string with no '<', spells its index in QSP_LITERALS. */
    uint32_t literal_count;
    uint32_t action_count; /* of a template: in each ACT, one of those strings is the source of its code */
    QspConvention convention;
} QspFragment;

/* compile.c: code made at run time. A fragment's function is its module's first. Gives false for a template
 * that cannot stand for its texts. */
bool qsp_compile_fragment(Compilation *compilation, QspFragment fragment);
void qsp_compile_game(Compilation *compilation, const QspGame *game, bool legacy, bool as_library,
                      QspSurroundings surroundings);

#endif

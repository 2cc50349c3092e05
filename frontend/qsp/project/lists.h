/* The two files that say which sources make a game: qsp-project.json, and the .qproj of the editor QGen. */
#ifndef MODVM_FRONTEND_QSP_PROJECT_LISTS_H
#define MODVM_FRONTEND_QSP_PROJECT_LISTS_H

#include "frontend/qsp/game.h"

/* Paths are as they were written. */
typedef struct QspListedModule {
    Slice output, start;
    Slices files, folders;
    bool takes_all; /* it has neither list */
} QspListedModule;

/* A qsp-project.json. */
typedef struct QspManifest {
    VECTOR(QspListedModule) modules;
    Slice start;
    Position position; /* of its list of modules */
} QspManifest;

bool qsp_is_manifest_path(const char *path);
/* Reports why not, and then gives no modules. */
QspManifest qsp_read_manifest(Compilation *compilation, File file);

typedef struct QspOutlineEntry {
    Slice name, folder; /* the editor's folder, or "" */
    Position position;
} QspOutlineEntry;

/* A .qproj: a game's locations in order. Each has a file of its name. */
typedef struct QspOutline {
    VECTOR(QspOutlineEntry) entries;
    Map places; /* by qsp_outline_key(), to the index of the first entry of that name */
} QspOutline;

bool qsp_is_outline_path(const char *path);
/* Reports why not, and then gives no entries. */
QspOutline qsp_read_outline(Compilation *compilation, File file);
/* The name with '_' for each sign that the tools keep out of file names. */
Slice qsp_file_stem_for(Heap *heap, Slice name);
/* The same for a location's name as for its file's stem. */
Slice qsp_outline_key(Heap *heap, Slice name);
/* Keeps the files of a game that the .qproj at `path` lists, in its order. */
void qsp_follow_outline(Compilation *compilation, const char *path, QspGame *game);

#endif

/* What the parts of grouping share. */
#ifndef MODVM_FRONTEND_QSP_PROJECT_GROUPER_H
#define MODVM_FRONTEND_QSP_PROJECT_GROUPER_H

#include "frontend/qsp/project/lists.h"
#include "frontend/qsp/qsp.h"

typedef struct Grouper {
    Grouping *grouping;
    Heap *heap;
    Compilation scratch; /* for reading lists, whose faults are reported when they are compiled */
    bool *taken;         /* in step with the files */
    Map files;           /* by path key, to its index */
    Map beneath;         /* by folder key, to the Indexes of the text files at any depth in it */
    Map outputs;         /* the keys of the files that some text is built as */
    bool has_start;
} Grouper;

/* project.c */
Slice qsp_parent_key(Slice key);
Slice qsp_folder_key(const Grouper *grouper, const InputFile *file);
Indexes qsp_text_files_beneath(const Grouper *grouper, Slice folder_key);
/* For ProgramFiles.details. */
Slice qsp_write_surroundings(Heap *heap, QspSurroundings surroundings);
void qsp_add_alone(Grouper *grouper, InputFile file);

/* outlined_games.c */
void qsp_group_by_outlines(Grouper *grouper);

#endif

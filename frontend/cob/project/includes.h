/* Finding included files, and telling units from the fragments that they include. */
#ifndef MODVM_FRONTEND_COB_PROJECT_INCLUDES_H
#define MODVM_FRONTEND_COB_PROJECT_INCLUDES_H

#include "frontend/common/frontend.h"

/* The places where `name` may be, in order: beside the file that includes it, beside the main file, then
 * in each -I folder. */
Slices cob_include_candidates(Heap *heap, Settings settings, const char *includer, const char *main_file,
                              Slice name);

enum {
    COB_MOST_FOLDERS_UP = 4 /* from a script to its mod's profile, or to its .cob */
};

Slice cob_folder_above(Heap *heap, Slice folder);

/* "armcom.cob", for "scripts/armcom.bos". */
Slice cob_binary_name(Heap *heap, const char *path);

Slices cob_list_includes(Heap *heap, Slice bytes);
void cob_group(Grouping *grouping);

#endif

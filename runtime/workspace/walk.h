#ifndef MODVM_RUNTIME_WORKSPACE_WALK_H
#define MODVM_RUNTIME_WORKSPACE_WALK_H

#include "ir/base/file.h"
#include "ir/base/texts.h"

typedef struct Walk {
    Heap *heap;
    Texts files; /* sorted by path, folder by folder */
    VECTOR(PassedFile) passed_over;
    VECTOR(PassedFile) unreadable; /* folders */
} Walk;

/* Adds every file under a folder. Hidden folders and links to folders are passed over. */
void walk_folder(Walk *walk, const char *folder);

#endif

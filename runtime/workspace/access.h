/* What one workspace may read, and what it has read or will write. Only the user adds to the first. */
#ifndef MODVM_RUNTIME_WORKSPACE_ACCESS_H
#define MODVM_RUNTIME_WORKSPACE_ACCESS_H

#include "ir/base/lock.h"
#include "ir/base/map.h"
#include "runtime/system/system.h"

/* Paths here are real ones, unless a function says otherwise. */
typedef struct Access {
    Heap *heap;
    const char *working_folder; /* NULL if it has been deleted */
    Map roots;                  /* the files and folders that the user named, and the mods that hold them */
    Map above;                  /* the folders that hold those */
    Map servers;                /* of those, as spelt and as they really are */
    Map marks;                  /* by folder */
    /* Looking for marks lists each folder of scripts and all above it, so a batch need not list them again.
     * No thread but the first adds to these, and it does so before the others start. */
    Heap *listings_heap;
    Map listings;
    /* A build may read its own earlier outputs. */
    const char *output_folder, *output_ending;
    uint64_t size_limit;
    /* Any thread may use the rest, under the lock. With no heap for them, uses are not noted. */
    Lock *lock;
    Heap *shared_heap;
    Map uses;
} Access;

typedef enum Reach {
    REACH_NOTHING,
    REACH_SCRIPTS, /* and headers: under the working folder, but outside the mod */
    REACH_ALL      /* that is not hidden */
} Reach;

/* The files in one folder that make it a mod's root. */
typedef struct Marks {
    Texts settings; /* modvm.yaml, in each spelling that is there */
    Texts all;
} Marks;

/* A folder's names, from lower case to their own spelling. */
typedef struct FolderNames {
    Map names;
    bool is_complete; /* so that a miss needs no system call */
} FolderNames;

/* `entries` gets them all, though two may differ only in letter case. */
const FolderNames *folder_names_new(Heap *heap, const char *folder, FolderEntries *entries);

Access *access_new(Heap *heap, Heap *shared_heap);

/* These take paths as the user spelt them. The first allows a file or a folder, and is false if the path
 * leads nowhere. The second allows scripts: a file's folder too, and the mod that holds them. */
bool access_allow(Access *access, const char *path);
void access_allow_scripts(Access *access, const char *path);

/* On Windows, merely to look at //server/share signs the user in there. So a path as a script spells it may
 * lead only to a server that the user has led us to. */
bool access_may_look_at(const Access *access, Slice path);
Reach access_reach(const Access *access, Slice path);
/* `reach` is that of the file's folder. */
bool access_allows_file(const Access *access, Reach reach, const char *path);
const Marks *access_marks(Access *access, const char *folder);
/* NULL unless access_marks() has listed the folder. */
const FolderNames *access_listing(const Access *access, const char *folder);
/* For an access that outlives its first reading of the scripts. */
void access_forget_listings(Access *access);
bool is_settings_name(Slice name);

/* A use is NULL for reading, or else whatever tells one kind of output from another. Reading overrides an
 * earlier claim, so that the claim fails when it is made again. */
void access_note_reading(Access *access, const char *path);
/* False if the path has another use, which is then given. */
bool access_claim(Access *access, const char *path, const void *use, const void **other);
bool access_has_read(Access *access, const char *path);

#endif

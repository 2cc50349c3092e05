/* What a front end is given, and what it provides. */
#ifndef MODVM_FRONTEND_COMMON_FRONTEND_H
#define MODVM_FRONTEND_COMMON_FRONTEND_H

#include "ir/base/file.h"
#include "ir/base/settings.h"
#include "ir/base/source/diagnostic.h"
#include "ir/base/source/yaml_tree.h"
#include "ir/code/builder.h"

typedef struct Grouping {
    Heap *heap;
    Settings settings;
    FileReader reader;
    /* Named files are to be run or built together: make one program of them if the dialect can. */
    bool together;
    /* The files that the front end claimed: named ones in the user's order, a folder's sorted by path. */
    VECTOR(InputFile) files;
    /* Optional, and in step with `files`: what `list_includes` gave for each, or NULL. */
    const Slices **includes;
    VECTOR(ProgramFiles) programs;  /* out */
    VECTOR(PassedFile) passed_over; /* out */
} Grouping;

typedef struct Compilation {
    Heap *heap; /* for syntax trees and the like; gone when the compilation ends */
    IrModule *module;
    Diagnostics diagnostics;
    struct Index *index; /* to be filled, or NULL; see index.h */
    Settings settings;
    Limits limits;
    FileReader reader;
    const ProgramFiles *program;      /* NULL for code made at run time */
    const char *engine;               /* one of the front end's; recorded in the section "engine" */
    bool engine_given;                /* by the user, and not the default */
    const char *encoding;             /* --encoding, or NULL; recorded in the section "encoding" */
    bool check_only;                  /* no module is wanted, so the front end may leave it empty */
    bool emit_only;                   /* nor is one wanted beside the files of `emit` */
    const char *emit;                 /* the front end's `emits`, or NULL */
    VECTOR(EmittedFile) emitted;      /* out */
    bool (*is_own_output)(File file); /* whether an earlier build wrote it; may be NULL */
    /* Routines of this dialect that are linked or bound elsewhere, as the user spelt them after the
     * dialect's colon. Each is defined, in place of any body that a script gives it, as one call of the
     * built-in FOREIGN_BUILTIN with that very spelling as a UTF-8 text, then the routine's arguments as
     * integers and strings. Its one result is an integer, a string or nothing. */
    Slices foreign;
    uint64_t digest; /* see compilation_digest() */
} Compilation;

#define FOREIGN_BUILTIN "foreign"

typedef struct Frontend {
    const char *name;
    const char *const
        *endings; /* with their dots, then NULL: files that may be its scripts, in any letter case */
    const char *const *engines; /* the default first, then NULL; may be NULL */
    const char *emits;          /* the format that --emit can ask of it, or NULL */
    const Option *options;      /* its own and its model's, ended by one with no name; may be NULL */
    /* These three are optional, and end with NULL. */
    const char *const *headers;        /* endings of what its scripts include, beside other scripts */
    const char *const *markers;        /* names of files that mark a mod's root, in lower case */
    const char *const *stopping_codes; /* its errors that leave the rest of a file unread */
    /* Optional. A walked folder of this name brings in the files with that ending in the folder above it. */
    const char *listed_folder, *list_ending;
    /* Optional. Its scripts may be read in a folder of this name above a named path, as the game's own. */
    const char *game_folder;
    /* Optional. Whether a file with one of its endings, which starts with `head` (up to 512 bytes), is a
     * script; without it they all are. A file that --dialect names is not asked about. */
    bool (*claims)(const char *path, Slice head);
    /* Optional. What `group` needs of a file with the first of the endings, so that a host can work it out
     * beforehand, on several threads. The names are copies. */
    Slices (*list_includes)(Heap *heap, Slice bytes);
    /* Optional. Sorts the files into programs; without it they all make one. */
    void (*group)(Grouping *grouping);
    /* Fills the module. It reports all the faults that it can, and after SEVERITY_ERROR the module is unused.
     */
    void (*compile)(Compilation *compilation);
    IrSupply supply; /* if its modules have parts: see ir/code/parts.h */
    /* Optional. Adds the parts of a file in the format `emits`, so that a build can warn of those that it
     * drops: the key is a name as the game compares it, and the pointer its spelling, in UTF-8. What it
     * reports to `scratch` is thrown away. */
    void (*list_parts)(Compilation *scratch, File file, Map *parts);
    const char *part; /* what one is called: "script" */
} Frontend;

/* Its engine of this name, and the last of its engines that the settings name; or NULL. */
const char *frontend_engine(const Frontend *frontend, Slice name);
const char *frontend_named_engine(const Frontend *frontend, Settings settings);

/* Reads a file that must be there, or reports why not: at `position`, or with NO_POSITION at the file. */
bool compilation_read(Compilation *compilation, const char *path, Position position, File *file);
/* Reads a file that may be absent, and says nothing. */
FileStatus compilation_try_read(Compilation *compilation, const char *path, File *file);
/* Reports a status other than FILE_READ. */
void compilation_report_file(Compilation *compilation, const char *path, Position position,
                             FileStatus status);

/* The encoding that is set for this file, else --encoding, else NULL. */
const char *compilation_encoding(const Compilation *compilation, const char *path);
/* Adds a file of a byte language as a source. Its text is as it was read, less a UTF-8 byte-order mark
 * (then `marked`, which may be NULL, is set) and a final 0x1A. UTF-16 is reported and gives NULL. */
Source *compilation_add_bytes(Compilation *compilation, File file, bool *marked);
/* For such a source whose bytes the game shows as they are: warns if they are not in the game's encoding. */
void compilation_warn_of_utf8(Compilation *compilation, const Source *source);
/* Adds a file as a source, decoded by its byte-order mark, else as `encoding`, else as --encoding, and less
 * a final 0x1A. Bytes that do not decode are reported and give NULL. */
Source *compilation_add_text(Compilation *compilation, File file, const char *encoding);
/* Adds a YAML file as a source and parses it, or reports why not and gives NULL. */
YamlNode *compilation_add_yaml(Compilation *compilation, File file);
/* A position that names a whole file. */
Position compilation_file_position(Compilation *compilation, const char *path);

/* A compilation with the same heap and settings, for reading a file whose faults are not the program's. */
Compilation compilation_scratch(const Compilation *compilation);
/* Reads the file that an emitted one of this name is about to replace, if there is one. */
bool compilation_read_replaced(Compilation *compilation, Slice name, File *file);
/* Warns where a file that is about to be replaced has parts that its replacement lacks. */
void compilation_check_replaced(Compilation *compilation, const Frontend *frontend);

/* A front end gives these all that its scripts say, in order: commands and data, but no comment, blank line
 * or position, and nothing that lowering chose. A snapshot loads while that is the same, so what a released
 * front end gives is a stored format. Where it gives nothing, the files' bytes count. */
static inline void compilation_digest_number(Compilation *compilation, int64_t number)
{
    uint64_t mixed = (compilation->digest + (uint64_t)number + 1) * UINT64_C(0x9E3779B97F4A7C15);
    compilation->digest = mixed ^ mixed >> 29;
}

static inline void compilation_digest(Compilation *compilation, Slice bytes)
{
    compilation_digest_number(compilation, (int64_t)hash_bytes(bytes.bytes, bytes.length));
}

/* Whether `depth` is within the nesting limit. If not, it reports that `what` ("blocks") nest too deeply. */
bool compilation_may_nest(Compilation *compilation, uint32_t depth, Position position, const char *what);

#endif

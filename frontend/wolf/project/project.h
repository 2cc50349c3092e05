/* One program while it is being compiled, and the readers that fill it. */
#ifndef MODVM_FRONTEND_WOLF_PROJECT_PROJECT_H
#define MODVM_FRONTEND_WOLF_PROJECT_PROJECT_H

#include "frontend/common/frontend.h"
#include "frontend/wolf/command.h"
#include "frontend/wolf/read/fold.h"
#include "ir/base/text/text.h"

/* What a file holds. */
typedef enum WolfContent {
    WOLF_NOT_OURS,
    WOLF_PASTE,
    WOLF_ENCRYPTED,
    WOLF_SCHEMA, /* a .project file, which is read with its .dat */
    WOLF_EVENTS,
    WOLF_MAP,
    WOLF_TYPES,
    WOLF_TILESETS,
    WOLF_SETTINGS
} WolfContent;

typedef struct WolfFileKind {
    WolfContent content;
    bool binary;
} WolfFileKind;

/* So is any other text that is given as a script. */
static inline bool wolf_is_paste(WolfFileKind kind)
{
    return kind.content == WOLF_PASTE || kind.content == WOLF_NOT_OURS;
}

/* A script and its owner: a common event, or else a page. */
typedef struct WolfBody {
    WolfScript *script;
    WolfEvent *event;
    WolfMap *map;
    WolfMapEvent *map_event;
    WolfPage *page;
} WolfBody;

typedef struct WolfProject {
    Compilation *compilation;
    Heap *heap;
    WolfGame game;
    VECTOR(WolfBody) bodies;             /* once finished: in step with the module's functions */
    Map event_names, folded_event_names; /* to an index; the highest id wins */
    Map map_names;                       /* in step with the game's maps */
    Map database_names;                  /* see schema.c */
    Map tallies;                         /* see export.c */
    Map places;                          /* see index/places.c */
    bool has_borrowed;                   /* its databases; see lending.c */
    bool renamed[WOLF_MOST_TYPES];       /* a script may change the names of this changeable type's rows */
    WolfFolded folded;                   /* scratch */
} WolfProject;

extern const Frontend wolf_frontend;

/* ---- files.c ---- */

WolfFileKind wolf_classify(Heap *heap, const char *file, Slice head);
void wolf_group(Grouping *grouping);
/* What a file's forms share: "a/DataBase" for a/DataBase.dat, a/DataBase.Auto.txt and a/DataBase/03.txt. */
Slice wolf_subject_path(Slice path);
int32_t wolf_database_of(const char *path);
bool wolf_is_database_file(const char *path);

/* ---- lending.c ---- */

/* ProgramFiles.details for each paste that goes with these files; empty if their databases have a fault. */
Slice wolf_lend_databases(Grouping *grouping, const ProgramFiles *program);
void wolf_borrow_databases(WolfProject *project);

/* ---- project.c ---- */

void wolf_project_start(WolfProject *project, Compilation *compilation);
void wolf_read_file(WolfProject *project, File file, WolfFileKind kind);
/* What tells a map from the others: its path below MapData, in lower case and less any ending. */
Slice wolf_map_name(Heap *heap, Slice path);
/* Sorts and numbers what was read, and reads the command text. */
void wolf_project_finish(WolfProject *project);

void wolf_report(WolfProject *project, Severity severity, const char *code, Position position,
                 const char *format, ...) PRINTF_LIKE(5, 6);
WolfScript *wolf_new_script(WolfProject *project, const Source *source, Position position);
/* Each of these holds until the next is made. */
WolfEvent *wolf_new_event(WolfProject *project, WolfScript *script);
WolfMap *wolf_map_of_file(WolfProject *project, const char *path);
WolfType *wolf_type_numbered(WolfProject *project, int32_t database, int32_t type);
int32_t wolf_add_route(WolfProject *project, WolfRoute route);
/* `use` has the fields WOLF_TRIGGER_IS_ON and WOLF_TRIGGER_TEST. */
void wolf_add_page_condition(WolfProject *project, WolfPage *page, int32_t use, int32_t address,
                             int32_t value);
/* Takes the next line off `text`, without its end. A NUL must come somewhere after the text. */
bool wolf_next_line(Slice *text, Slice *line);

Slice wolf_body_name(Heap *heap, const WolfBody *body);
/* An event's index, or WOLF_NONE. Pasted text may have been folded, so `loosely` takes a folded name. */
int32_t wolf_event_named(WolfProject *project, Slice name, bool loosely);
/* The common event that a call or a reservation names outright, or WOLF_NONE. `caller` may be NULL. */
int32_t wolf_callee(WolfProject *project, const WolfEvent *caller, const WolfCommand *command);

/* ---- The readers ---- */

/* Reads all of the program's files, and finishes the project. */
void wolf_read_files(WolfProject *project);
void wolf_read_binary(WolfProject *project, File file, WolfContent content);
void wolf_read_export(WolfProject *project, const Source *source, WolfContent content);
/* Reports each export that holds less than it says, once all of its files have been read. */
void wolf_check_tallies(WolfProject *project);
/* Reads event code up to its end mark, and leaves `text` after that. */
void wolf_read_code(WolfProject *project, WolfScript *script, Slice *text);
/* Reads the script's text: all of it, or with code, the lines whose code is of an unknown form. */
void wolf_read_text(WolfProject *project, WolfScript *script);
/* As command text has it; empty for a mark, and for an unknown code. */
Slice wolf_command_name(const WolfCommand *command);
/* Whether a folded line starts as a command does, and not as the heading of a readme. */
bool wolf_looks_like_command(Slice line);

#define WOLF_CODE_START "WoditorEvCOMMAND_START"
#define WOLF_CODE_END "WoditorEvCOMMAND_END"

/* ---- compare.c ---- */

/* Warns where a text export differs from the binary file of its subject, which the project has read. */
void wolf_compare_export(WolfProject *project, File file, WolfFileKind kind);

/* ---- schema.c ---- */

typedef enum WolfLevel {
    WOLF_TYPE_LEVEL,
    WOLF_ROW_LEVEL,
    WOLF_FIELD_LEVEL
} WolfLevel;

/* Creates what scripts name in a changeable database that has no schema, and notes what they write. */
void wolf_infer_schema(WolfProject *project);
/* The name of a type, or of a row or a field of `type`. Gives false past the end of the list. */
bool wolf_name_at(const WolfGame *game, int32_t database, int32_t type_number, WolfLevel level,
                  uint32_t index, Slice *name);
/* The index of a type, or of a row or a field of `type`; or WOLF_NONE. */
int32_t wolf_find_name(WolfProject *project, int32_t database, int32_t type, WolfLevel level, Slice name);
/* "; did you mean ..?" or "". */
const char *wolf_suggest_name(WolfProject *project, int32_t database, int32_t type, WolfLevel level,
                              Slice name);

/* ---- sharing.c and lower.c ---- */

/* Whether the command itself may wait. */
bool wolf_command_waits(const WolfProject *project, const WolfCommand *command);
/* How many of a game command's first numbers hold flags. */
uint32_t wolf_packed_numbers(int32_t code);
/* Sets each script's `waits` and `sharers`. */
void wolf_find_sharing(WolfProject *project);
void wolf_lower(WolfProject *project);

#endif

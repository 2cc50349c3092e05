/* Which files are WOLF's, and which of them make one program. */
#include "frontend/wolf/project/project.h"

#include "ir/base/text/path.h"
#include "ir/base/text/text.h"

#define CASELESS(slice, literal) slice_equal_caseless(slice, SLICE(literal))
#define ENDS(slice, literal) slice_ends_with_caseless(slice, SLICE(literal))

enum {
    HEAD_SIZE = 512,
    FIRST_BORROWER = 3 /* among the pastes of a folder; for fewer, lending would save nothing */
};

static bool starts_caseless(Slice slice, Slice prefix)
{
    return slice.length >= prefix.length && slice_equal_caseless((Slice){slice.bytes, prefix.length}, prefix);
}

static bool is_database_name(Slice name)
{
    return CASELESS(name, "DataBase") || CASELESS(name, "CDataBase") || CASELESS(name, "SysDataBase");
}

/* One part of a split export, whose folder is named after the whole. */
static bool is_part(Slice path)
{
    Slice stem = path_stem(path);
    Slice folder = path_name(path_folder(path));
    return ENDS(path, ".txt") && !ENDS(path, ".Auto.txt") && folder.length &&
           (is_database_name(folder) || CASELESS(folder, "CommonEvent") || CASELESS(folder, "TileSetData") ||
            CASELESS(stem, "Map") || starts_caseless(stem, SLICE("Event_")));
}

static Slice without_endings(Slice name)
{
    static const char *const endings[] = {".txt", ".wolf", ".Auto", ".dat", ".mps", ".project"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends_with_caseless(name, slice_of(endings[i])))
            name.length -= strlen(endings[i]);
    return name;
}

Slice wolf_subject_path(Slice path)
{
    return is_part(path) ? path_folder(path) : without_endings(path);
}

int32_t wolf_database_of(const char *path)
{
    Slice name = path_name(wolf_subject_path(slice_of(path)));
    return starts_caseless(name, SLICE("DataBase"))      ? WOLF_USER
           : starts_caseless(name, SLICE("SysDataBase")) ? WOLF_SYSTEM
                                                         : WOLF_CHANGEABLE;
}

bool wolf_is_database_file(const char *path)
{
    return is_database_name(path_name(wolf_subject_path(slice_of(path))));
}

/* What the editor keeps under a name. */
static WolfContent content_named(Slice stem)
{
    return CASELESS(stem, "CommonEvent")   ? WOLF_EVENTS
           : is_database_name(stem)        ? WOLF_TYPES
           : CASELESS(stem, "TileSetData") ? WOLF_TILESETS
           : CASELESS(stem, "Game")        ? WOLF_SETTINGS
                                           : WOLF_NOT_OURS;
}

static WolfContent classify_data(Slice path, Slice head)
{
    bool plain = slice_starts_with(head, SLICE("\0W\0\0OL"));
    WolfContent content = content_named(path_stem(path));
    if (plain && (slice_starts_with(slice_after(head, 6), SLICE("\0FC")) ||
                  slice_starts_with(slice_after(head, 6), SLICE("UFC"))))
        content = WOLF_EVENTS;
    if (plain || content == WOLF_NOT_OURS)
        return content;
    /* Other programs have files of these names. */
    return content == WOLF_EVENTS || CASELESS(path_name(path_folder(path)), "BasicData") ? WOLF_ENCRYPTED
                                                                                         : WOLF_NOT_OURS;
}

/* The first line that is not blank, a rule or a comment; folded, and less its depth marks. */
static Slice first_line(Heap *heap, Slice head, const char *encoding)
{
    Buffer text = {0};
    WolfFolded folded = {0};
    text_convert(heap, &text, (Slice){head.bytes, head.length < HEAD_SIZE ? head.length : HEAD_SIZE},
                 encoding, NULL);
    for (Slice rest = buffer_finish(heap, &text), line; wolf_next_line(&rest, &line);) {
        line = wolf_fold_name(heap, &folded, line);
        while (line.length && (line.bytes[0] == '|' || line.bytes[0] == ' '))
            line = slice_after(line, 1);
        if (line.length && line.bytes[0] != '-' && !slice_starts_with(line, SLICE("▼")) &&
            !slice_equal(line, SLICE("■")))
            return line;
    }
    return SLICE("");
}

static WolfContent content_starting(Slice line)
{
    static const struct {
        const char *start;
        WolfContent content;
    } banners[] = {{"[COMMON_EVENT_TEXT_OUTPUT]", WOLF_EVENTS},
                   {"COMMON_ID=", WOLF_EVENTS},
                   {"[DATABASE_TEXT_OUTPUT]", WOLF_TYPES},
                   {"TYPE_ID=", WOLF_TYPES},
                   {"[MAPDATA_TEXT_OUTPUT]", WOLF_MAP},
                   {"[EVENTDATA_TEXT_OUTPUT]", WOLF_MAP},
                   {"EVENT_ID=", WOLF_MAP},
                   {"[TILESET_TEXT_OUTPUT]", WOLF_TILESETS},
                   {"TILESET_NAME=", WOLF_TILESETS},
                   {"[GAMESETTING_TEXT_OUTPUT]", WOLF_SETTINGS},
                   {WOLF_CODE_START, WOLF_PASTE}};
    for (size_t i = 0; i < COUNT_OF(banners); i++)
        if (slice_starts_with(line, slice_of(banners[i].start)))
            return banners[i].content;
    return wolf_looks_like_command(line) ? WOLF_PASTE : WOLF_NOT_OURS;
}

/* This tells only whose a file is. It is then decoded as any text is, or refused for its encoding. */
static WolfContent classify_text(Heap *heap, Slice head)
{
    static const char *const unmarked[] = {"UTF-8", "CP932", "UTF-16LE"};
    const char *marked = text_take_mark(&head);
    if (marked)
        return content_starting(first_line(heap, head, marked));
    WolfContent content = WOLF_NOT_OURS;
    for (size_t i = 0; i < COUNT_OF(unmarked) && content == WOLF_NOT_OURS; i++)
        content = content_starting(first_line(heap, head, unmarked[i]));
    return content;
}

static WolfFileKind classify_other(Heap *heap, Slice path, Slice head)
{
    WolfContent content = classify_text(heap, head);
    if (content != WOLF_NOT_OURS)
        return (WolfFileKind){.content = content};
    /* An export that has lost even its first line must not be passed over. */
    if (ENDS(path, ".Auto.txt"))
        content = ENDS(path, ".mps.Auto.txt") ? WOLF_MAP : content_named(path_name(without_endings(path)));
    if (ENDS(path, ".txt"))
        return (WolfFileKind){.content = content};
    bool packed = ENDS(path, ".wolf") && head.length && !text_take_mark(&head) &&
                  memchr(head.bytes, 0, head.length < 64 ? head.length : 64);
    return (WolfFileKind){packed ? WOLF_ENCRYPTED : WOLF_PASTE, packed};
}

WolfFileKind wolf_classify(Heap *heap, const char *file, Slice head)
{
    Slice path = slice_of(file);
    WolfContent content;
    if (ENDS(path, ".dat"))
        content = classify_data(path, head);
    else if (ENDS(path, ".project"))
        content = is_database_name(path_stem(path)) ? WOLF_SCHEMA : WOLF_NOT_OURS;
    else if (ENDS(path, ".common"))
        content = head.length > 8 && head.bytes[8] == '\x8E' ? WOLF_EVENTS : WOLF_NOT_OURS;
    else if (ENDS(path, ".mps"))
        content = head.length > 10 && slice_starts_with(slice_after(head, 10), SLICE("WOLFM")) ? WOLF_MAP
                  : CASELESS(path_name(path_folder(path)), "MapData") ? WOLF_ENCRYPTED
                                                                      : WOLF_NOT_OURS;
    else if (ENDS(path, ".wolfx"))
        content = WOLF_ENCRYPTED;
    else
        return classify_other(heap, path, head);
    return (WolfFileKind){content, true};
}

/* ---- Grouping ---- */

typedef VECTOR(InputFile) InputFiles;

typedef struct Folder {
    InputFiles files;
    bool has_events;
    uint32_t lent; /* how many pastes its data has gone with */
    Slice details; /* see lending.c */
} Folder;

typedef struct Grouper {
    Grouping *grouping;
    Map folders; /* a project's root to its Folder */
    InputFiles loose;
} Grouper;

static bool is_backup(Slice path)
{
    /* Only below the project: the user's own folders may be called anything. */
    for (int depth = 0; depth < 4 && (path = path_folder(path)).length > 1; depth++) {
        Slice name = path_name(path);
        if (starts_caseless(name, SLICE("AutoBackup")) || starts_caseless(name, SLICE("Backup_")) ||
            (CASELESS(name, "Backup") && CASELESS(path_name(path_folder(path)), "BasicData")))
            return true;
    }
    return false;
}

/* Data and Data_AutoTXT are two forms of one project. */
static Slice without_data_folder(Slice folder)
{
    Slice name = path_name(folder);
    return CASELESS(name, "Data") || CASELESS(name, "Data_AutoTXT") ? path_folder(folder) : folder;
}

static Slice root_of(Slice path)
{
    Slice folder = path_folder(wolf_subject_path(path));
    Slice above = folder;
    for (int depth = 0; depth < 8 && above.length > 1; depth++, above = path_folder(above)) {
        Slice name = path_name(above);
        if (CASELESS(name, "BasicData") || CASELESS(name, "MapData"))
            return without_data_folder(path_folder(above));
        if (CASELESS(name, "Data_AutoTXT") || (CASELESS(name, "Data") && slice_find(path, SLICE(".mps"))))
            return path_folder(above);
    }
    return folder;
}

/* The editor names the files of a project; anything else is a paste, or events saved on their own. */
static bool is_project_file(Slice path)
{
    Slice name = path_name(wolf_subject_path(path));
    if (ENDS(path, ".common") || ENDS(path, ".wolf") || ENDS(path, ".wolfx"))
        return false;
    return !ENDS(path, ".txt") || ENDS(path, ".Auto.txt") || is_part(path) || is_database_name(name) ||
           CASELESS(name, "Game");
}

static void add_file(Grouper *grouper, InputFile file)
{
    Grouping *grouping = grouper->grouping;
    Slice path = slice_of(file.path);
    if (!file.named && is_backup(path)) {
        VECTOR_PUSH(grouping->heap, &grouping->passed_over, (PassedFile){file.path, "a backup"});
    } else if (!is_project_file(path)) {
        VECTOR_PUSH(grouping->heap, &grouper->loose, file);
    } else {
        Folder *folder = MAP_OBJECT(grouping->heap, &grouper->folders, root_of(path), Folder);
        VECTOR_PUSH(grouping->heap, &folder->files, file);
        folder->has_events |= starts_caseless(path_name(wolf_subject_path(path)), SLICE("CommonEvent"));
    }
}

static ProgramFiles *add_program(Grouping *grouping, const char *name)
{
    VECTOR_PUSH(grouping->heap, &grouping->programs, (ProgramFiles){.name = name});
    return &VECTOR_LAST(&grouping->programs);
}

static void add_folder(Grouping *grouping, ProgramFiles *program, const Folder *folder)
{
    VECTOR_EACH (const InputFile, file, &folder->files)
        VECTOR_PUSH(
            grouping->heap, &program->files,
            (InputFile){.path = file->path, .named = file->named, .library = file->library || folder->lent});
}

static void group_together(Grouper *grouper)
{
    Grouping *grouping = grouper->grouping;
    ProgramFiles *program = add_program(grouping, grouping->files.items[0].path);
    VECTOR_EACH (const InputFile, file, &grouper->loose) {
        if (file->named || file->library)
            VECTOR_PUSH(grouping->heap, &program->files, *file);
        else
            VECTOR_PUSH(
                grouping->heap, &grouping->passed_over,
                (PassedFile){file->path, "not part of the project; name it to run it with the project"});
    }
    VECTOR_EACH (const MapEntry, entry, &grouper->folders.entries)
        add_folder(grouping, program, entry->pointer);
}

/* A paste goes with the databases and maps of its own folder, unless that has common events too. */
static void group_apart(Grouper *grouper)
{
    Grouping *grouping = grouper->grouping;
    VECTOR_EACH (const InputFile, file, &grouper->loose) {
        ProgramFiles *program = add_program(grouping, file->path);
        VECTOR_PUSH(grouping->heap, &program->files, *file);
        const MapEntry *entry = map_find(&grouper->folders, path_folder(slice_of(file->path)));
        Folder *folder = entry ? entry->pointer : NULL;
        if (folder && !folder->has_events) {
            add_folder(grouping, program, folder);
            if (++folder->lent == FIRST_BORROWER)
                folder->details = wolf_lend_databases(grouping, program);
            program->details = folder->details;
        }
    }
    VECTOR_EACH (const MapEntry, entry, &grouper->folders.entries) {
        const Folder *folder = entry->pointer;
        if (!folder->lent)
            add_folder(grouping, add_program(grouping, entry->key.length ? entry->key.bytes : "."), folder);
    }
}

/* Named files run together, and with one project; so does a project that has stray pastes in its folder. */
static bool belongs_together(const Grouper *grouper)
{
    uint32_t walked = 0;
    bool any_named = false;
    bool whole_project = false;
    VECTOR_EACH (const MapEntry, entry, &grouper->folders.entries) {
        const Folder *folder = entry->pointer;
        walked += !folder->files.items[0].named;
        whole_project |= folder->has_events;
    }
    VECTOR_EACH (const InputFile, file, &grouper->grouping->files)
        any_named |= file->named;
    return grouper->grouping->together && walked <= 1 && (any_named || whole_project);
}

void wolf_group(Grouping *grouping)
{
    Grouper grouper = {.grouping = grouping};
    VECTOR_EACH (const InputFile, file, &grouping->files)
        add_file(&grouper, *file);
    if (belongs_together(&grouper))
        group_together(&grouper);
    else
        group_apart(&grouper);
}

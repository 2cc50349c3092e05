/* Sorts files into programs, in the order in which ERA loads them. */
#include "frontend/erm/syntax.h"

#include "ir/base/source/conflict.h"
#include "ir/base/text/path.h"
#include "ir/base/text/text.h"

/* In load order. */
typedef enum Stage {
    STAGE_LIBRARY,
    STAGE_MAP,
    STAGE_MAIN,
    STAGE_END,
    STAGE_OWN_LANGUAGE, /* Lang/en/ */
    STAGE_LANGUAGE,
    STAGE_NONE /* the game never loads it */
} Stage;

typedef struct Entry {
    InputFile file;
    Slice name; /* as a path_key() */
    Slice home; /* the mod, the map's folder, or any other folder of scripts */
    Stage stage;
    bool in_mod;
    int32_t priority;
    int32_t rank;   /* of its mod: the higher overlays the lower; -1 if the mod is not loaded */
    uint32_t order; /* where the user or a list has fixed it, from 1 */
} Entry;

typedef VECTOR(Entry) Entries;

typedef struct Grouper {
    Grouping *grouping;
    Heap *heap;
    Entries libraries;
    Entries
        conflicts; /* lists with a merge conflict: they join the next program, whose compiler reports it */
    Map homes;     /* each folder that is a program, to Entries * */
    Map installations; /* each folder of mods, likewise */
    Map shared;        /* each folder of mods, to the lib/ and lib_end/ scripts that it loads */
    Map mod_folders;   /* where the mods are */
} Grouper;

static bool is_script(Slice path)
{
    return !slice_ends_with_caseless(path, SLICE(".ert")) && !slice_ends_with_caseless(path, SLICE(".json"));
}

/* Takes the last folder off the path, if it has this name. */
static bool take_folder(Slice *path, const char *name)
{
    bool found = slice_equal_caseless(path_name(*path), slice_of(name));
    if (found)
        *path = path_folder(*path);
    return found;
}

static Stage language_stage(Slice *folder)
{
    Slice rest = *folder;
    Stage stage = take_folder(&rest, "en") ? STAGE_OWN_LANGUAGE : STAGE_LANGUAGE;
    if (!take_folder(&rest, "Lang"))
        return STAGE_NONE;
    *folder = rest;
    return stage;
}

bool erm_claims(const char *path, Slice head)
{
    (void)head;
    Slice folder = path_folder(slice_of(path));
    return !slice_ends_with_caseless(slice_of(path), SLICE(".json")) || language_stage(&folder) != STAGE_NONE;
}

static bool take_script_folder(Slice *path)
{
    Slice rest = *path;
    bool found = take_folder(&rest, "s") && take_folder(&rest, "Data");
    if (found)
        *path = rest;
    return found;
}

/* A map's folder is Maps/NAME, or up to three levels further down as a campaign's are. Gives what holds Maps.
 */
static bool find_maps_owner(Slice home, Slice *owner)
{
    for (int level = 0; level < 4 && path_name(home).length; level++) {
        home = path_folder(home);
        if (take_folder(&home, "Maps")) {
            *owner = home;
            return true;
        }
    }
    return false;
}

static int32_t priority_of(Slice name)
{
    const char *space = memchr(name.bytes, ' ', name.length);
    int64_t priority = 0;
    return space && slice_to_integer(slice_between(name.bytes, space), INT32_MIN, INT32_MAX, &priority)
               ? (int32_t)priority
               : 0;
}

static void place_script(Entry *entry)
{
    entry->stage = take_folder(&entry->home, "lib")       ? STAGE_LIBRARY
                   : take_folder(&entry->home, "lib_end") ? STAGE_END
                                                          : STAGE_MAIN;
    entry->in_mod = take_script_folder(&entry->home);
    for (Slice above = entry->home; !entry->in_mod && path_name(above).length; above = path_folder(above)) {
        if (take_script_folder(&above)) {
            *entry = (Entry){entry->file, entry->name, above, STAGE_NONE, .in_mod = true};
            return;
        }
    }
    if (!entry->in_mod && entry->file.library && entry->stage == STAGE_MAIN)
        entry->stage = STAGE_LIBRARY;
}

static Entry make_entry(Heap *heap, InputFile file)
{
    Slice path = slice_of(file.path);
    Entry entry = {.file = file, .name = path_key(heap, path_name(path)), .home = path_folder(path)};
    if (slice_ends_with_caseless(path, SLICE(".json"))) {
        entry.stage = language_stage(&entry.home);
        entry.in_mod = true;
    } else {
        place_script(&entry);
    }
    Slice owner;
    if (entry.in_mod && find_maps_owner(entry.home, &owner)) {
        entry.in_mod = false;
        entry.stage = file.library ? STAGE_NONE : entry.stage == STAGE_MAIN ? STAGE_MAP : entry.stage;
    }
    entry.priority = priority_of(entry.name);
    return entry;
}

/* Load order, with the files of one name together and the one that overlays the others first. */
static int compare_entries(const void *first, const void *second)
{
    const Entry *a = first;
    const Entry *b = second;
    int order = ORDER_OF(a->stage, b->stage);
    order = order ? order : ORDER_OF(a->order, b->order);
    order = order ? order : ORDER_OF(b->priority, a->priority);
    order = order ? order : strcmp(a->name.bytes, b->name.bytes);
    order = order ? order : ORDER_OF(b->rank, a->rank);
    return order ? order : strcmp(b->file.path, a->file.path);
}

static Entries *entries_of(Grouper *grouper, Map *map, Slice key)
{
    return MAP_OBJECT(grouper->heap, map, key, Entries);
}

/* Maps each line, in small letters, to its number from 1. Gives false if there is no such file. */
static bool read_list(Grouper *grouper, const char *path, Map *lines)
{
    const FileReader *reader = &grouper->grouping->reader;
    File file;
    if (!reader->read || reader->read(reader->context, grouper->heap, path, &file) != FILE_READ)
        return false;
    Slice rest =
        text_of_file(grouper->heap, file.bytes, settings_find(grouper->grouping->settings, "encoding"));
    if (conflict_find(rest))
        VECTOR_PUSH(grouper->heap, &grouper->conflicts, (Entry){.file = {.path = path, .library = true}});
    while (rest.length) {
        Slice line = slice_take_until(&rest, '\n');
        MapEntry *entry = map_add(grouper->heap, lines, path_key(grouper->heap, slice_trim(line)), NULL);
        entry->number = map_index(lines, entry) + 1;
    }
    return true;
}

static uint32_t line_of(Grouper *grouper, const Map *lines, Slice name)
{
    const MapEntry *entry = map_find(lines, path_key(grouper->heap, name));
    return entry ? (uint32_t)entry->number : 0;
}

static void pass_over(Grouper *grouper, const Entry *entry, const char *reason)
{
    if (!entry->file.library)
        VECTOR_PUSH(grouper->heap, &grouper->grouping->passed_over, (PassedFile){entry->file.path, reason});
}

static void add_program(Grouper *grouper, const Entries *entries, Slice name, bool check_only,
                        const char *remark)
{
    ProgramFiles program = {.name = name.length ? slice_copy(grouper->heap, name).bytes : ".",
                            .check_only = check_only,
                            .remark = remark};
    bool has_script = false;
    VECTOR_EACH (const Entry, entry, entries) {
        has_script |= is_script(entry->name) && !entry->file.library;
        InputFile file = entry->file;
        file.is_own_data = !file.library && !is_script(entry->name);
        file.library |= !is_script(entry->name);
        VECTOR_PUSH(grouper->heap, &program.files, file);
    }
    if (has_script)
        VECTOR_PUSH(grouper->heap, &grouper->grouping->programs, program);
    else
        VECTOR_EACH (const Entry, entry, entries)
            pass_over(grouper, entry, "texts with no ERM script to use them");
}

static bool overlays(const Entry *winner, const Entry *entry)
{
    return winner->stage == entry->stage && winner->order == entry->order &&
           slice_equal(winner->name, entry->name);
}

static const char *why_unloaded(const Entry *entry)
{
    if (entry->stage == STAGE_NONE)
        return "not loaded: in a deeper folder, or not in the script list";
    return entry->rank < 0 ? "not loaded: the mod is not in the mod list"
                           : "not loaded: a later mod has files of these names";
}

/* Scripts that are not loaded are checked on their own, with what they would have had beside them: the
 * libraries and the rest of their mod. */
static void add_unloaded(Grouper *grouper, const Entries *left, const Entries *loaded)
{
    Map groups = {0};
    Map mods = {0};
    Entries libraries = {0};
    VECTOR_EACH (const Entry, entry, left) {
        Slice key = slice_format(grouper->heap, "%.*s/%s", (int)entry->home.length, entry->home.bytes,
                                 why_unloaded(entry));
        Entries *group = entry->file.library ? NULL : entries_of(grouper, &groups, key);
        if (group)
            VECTOR_PUSH(grouper->heap, group, *entry);
    }
    VECTOR_EACH (const Entry, entry, loaded) {
        Entries *list = entry->stage == STAGE_LIBRARY ? &libraries : entries_of(grouper, &mods, entry->home);
        VECTOR_PUSH(grouper->heap, list, *entry);
        VECTOR_LAST(list).file.library = true;
    }
    VECTOR_EACH (const MapEntry, group, &groups.entries) {
        Entries *entries = group->pointer;
        Entry first = entries->items[0];
        const Entries *rest = entries_of(grouper, &mods, first.home);
        VECTOR_EACH (const Entry, entry, rest)
            VECTOR_PUSH(grouper->heap, entries, *entry);
        VECTOR_EACH (const Entry, entry, &libraries)
            if (!overlays(entry, &first))
                VECTOR_PUSH(grouper->heap, entries, *entry);
        VECTOR_SORT(entries, compare_entries);
        add_program(grouper, entries, slice_of(first.file.path), true, why_unloaded(&first));
    }
}

/* "load only these scripts.txt" picks and orders the scripts of Data/s. The last mod that has one decides. */
static void apply_script_list(Grouper *grouper, Entries *entries)
{
    Map folders = {0};
    Map lines = {0};
    int32_t rank = -1;
    VECTOR_EACH (const Entry, entry, entries) {
        bool added = false;
        Slice folder = path_folder(slice_of(entry->file.path));
        if (entry->stage == STAGE_MAIN && !entry->order && entry->rank > rank)
            map_add(grouper->heap, &folders, folder, &added);
        Map found = {0};
        if (added &&
            read_list(grouper, path_join(grouper->heap, folder, SLICE("load only these scripts.txt")),
                      &found)) {
            lines = found;
            rank = entry->rank;
        }
    }
    VECTOR_EACH (Entry, entry, entries) {
        if (rank >= 0 && entry->stage == STAGE_MAIN && !entry->order && is_script(entry->name)) {
            entry->order = line_of(grouper, &lines, entry->name);
            entry->stage = entry->order ? STAGE_MAIN : STAGE_NONE;
        }
    }
}

/* Adds the program that the entries make, and gives its libraries. */
static Entries load(Grouper *grouper, Entries *entries, const Entries *libraries, Slice name, bool check_only)
{
    VECTOR_EACH (const Entry, library, libraries)
        VECTOR_PUSH(grouper->heap, entries, *library);
    apply_script_list(grouper, entries);
    VECTOR_SORT(entries, compare_entries);
    Entries loaded = {0};
    Entries shared = {0};
    Entries left = {0};
    VECTOR_EACH (const Entry, entry, entries) {
        if (entry->stage == STAGE_NONE || entry->rank < 0 ||
            (loaded.count && overlays(&VECTOR_LAST(&loaded), entry))) {
            VECTOR_PUSH(grouper->heap, &left, *entry);
            continue;
        }
        VECTOR_PUSH(grouper->heap, &loaded, *entry);
        if (entry->stage == STAGE_LIBRARY || entry->stage == STAGE_END) {
            VECTOR_PUSH(grouper->heap, &shared, *entry);
            VECTOR_LAST(&shared).file.library = true;
        }
    }
    uint32_t count = loaded.count;
    while (grouper->conflicts.count)
        VECTOR_PUSH(grouper->heap, &loaded, VECTOR_POP(&grouper->conflicts));
    add_program(grouper, &loaded, name, check_only, NULL);
    loaded.count = count;
    add_unloaded(grouper, &left, &loaded);
    return shared;
}

/* Without a list, mods overlay one another in the order in which they were given. */
static void rank_mods(Grouper *grouper, Entries *entries, Slice folder)
{
    Map mods = {0};
    VECTOR_EACH (Entry, entry, entries)
        entry->rank = 1 + (int32_t)map_index(&mods, map_add(grouper->heap, &mods, entry->home, NULL));
    const char *path = settings_find(grouper->grouping->settings, "mod-list");
    if (!path && mods.entries.count > 1)
        path = path_join(grouper->heap, folder, SLICE("list.txt"));
    Map lines = {0};
    if (!path || !read_list(grouper, path, &lines))
        return;
    VECTOR_EACH (Entry, entry, entries) {
        uint32_t line = line_of(grouper, &lines, path_name(entry->home));
        if (entry->in_mod && !entry->order)
            entry->rank = line ? (int32_t)line : -1;
    }
}

static void load_installations(Grouper *grouper)
{
    VECTOR_EACH (const MapEntry, installation, &grouper->installations.entries) {
        Entries *entries = installation->pointer;
        Slice first = entries->items[0].home;
        rank_mods(grouper, entries, path_folder(first));
        Slice name = slice_equal(first, VECTOR_LAST(entries).home) ? first : path_folder(first);
        Entries shared = load(grouper, entries, &grouper->libraries, name, false);
        *entries_of(grouper, &grouper->shared, installation->key) = shared;
    }
}

static Slice installation_of(const Grouper *grouper, Slice mod)
{
    return grouper->grouping->together ? SLICE("") : path_folder(mod);
}

static void load_homes(Grouper *grouper)
{
    VECTOR_EACH (const MapEntry, home, &grouper->homes.entries) {
        Slice owner = {0};
        bool is_map = find_maps_owner(home->key, &owner);
        const MapEntry *shared = is_map ? map_find(&grouper->shared, installation_of(grouper, owner)) : NULL;
        /* The maps that come with mods must not make running the mods ambiguous. */
        bool bundled =
            shared && grouper->grouping->together && map_find(&grouper->mod_folders, path_folder(owner));
        load(grouper, home->pointer, shared ? shared->pointer : &grouper->libraries, home->key, bundled);
    }
}

/* One map that is to be run with mods, and is no part of them, loads after their libraries. */
static void join_lone_map(Grouper *grouper)
{
    Slice owner = {0};
    if (!grouper->grouping->together || grouper->installations.entries.count != 1 ||
        grouper->homes.entries.count != 1 || !find_maps_owner(grouper->homes.entries.items[0].key, &owner))
        return;
    Entries *mods = grouper->installations.entries.items[0].pointer;
    VECTOR_EACH (const Entry, entry, mods)
        if (slice_equal(entry->home, owner))
            return;
    const Entries *map = grouper->homes.entries.items[0].pointer;
    VECTOR_EACH (const Entry, entry, map)
        VECTOR_PUSH(grouper->heap, mods, *entry);
    grouper->homes = (Map){0};
}

/* Files that the user named to be run together come in that order, after any that a walk found. */
static void add_named(Grouper *grouper, const Entries *named)
{
    if (!named->count)
        return;
    Map *map = grouper->installations.entries.count ? &grouper->installations : &grouper->homes;
    Slice key = map->entries.count ? map->entries.items[0].key : slice_of(named->items[0].file.path);
    Entries *entries = entries_of(grouper, map, key);
    VECTOR_EACH (const Entry, entry, named)
        VECTOR_PUSH(grouper->heap, entries, *entry);
}

void erm_group(Grouping *grouping)
{
    Grouper grouper = {.grouping = grouping, .heap = grouping->heap};
    Entries named = {0};
    VECTOR_EACH (const InputFile, file, &grouping->files) {
        Entry entry = make_entry(grouping->heap, *file);
        entry.rank = !file->library;
        Entries *list = &grouper.libraries;
        if (!file->library && file->named && grouping->together) {
            list = &named;
            entry.order = UINT32_MAX / 2 + named.count;
            entry.stage = entry.stage == STAGE_NONE || entry.stage == STAGE_MAP ? STAGE_MAIN : entry.stage;
        } else if (!file->library) {
            list = entry.in_mod
                       ? entries_of(&grouper, &grouper.installations, installation_of(&grouper, entry.home))
                       : entries_of(&grouper, &grouper.homes, entry.home);
        }
        VECTOR_PUSH(grouper.heap, list, entry);
        if (entry.in_mod && !file->library)
            map_add(grouper.heap, &grouper.mod_folders, path_folder(entry.home), NULL);
    }
    join_lone_map(&grouper);
    add_named(&grouper, &named);
    load_installations(&grouper);
    load_homes(&grouper);
}

#include "runtime/workspace/access.h"

#include "ir/base/text/path.h"
#include "ir/base/text/text.h"
#include "runtime/dialect.h"
#include "runtime/workspace/files.h"

#include <stdlib.h>

Access *access_new(Heap *heap, Heap *shared_heap)
{
    Access access = {.heap = heap,
                     .working_folder = system_real_path(heap, "."),
                     .listings_heap = heap_create_child(heap),
                     .lock = lock_create(heap),
                     .shared_heap = shared_heap};
    return heap_copy(heap, &access, sizeof access);
}

bool is_settings_name(Slice name)
{
    return slice_equal_caseless(name, SLICE("modvm.yaml")) || slice_equal_caseless(name, SLICE("modvm.yml"));
}

static bool is_marker(Slice name)
{
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        for (const char *const *marker = (*dialect)->frontend->markers; marker && *marker; marker++)
            if (name.length && ascii_lower(name.bytes[0]) == **marker &&
                slice_equal_caseless(name, slice_of(*marker)))
                return true;
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const FolderNames *folder_names_new(Heap *heap, const char *folder, FolderEntries *entries)
{
    FolderNames *listing = HEAP_NEW(heap, FolderNames);
    listing->is_complete = system_list_folder(heap, folder, entries);
    Buffer key = {0};
    VECTOR_EACH (const FolderEntry, entry, entries) {
        key.count = 0;
        text_append_lower(heap, &key, slice_of(entry->name));
        MapEntry *known = map_add(heap, &listing->names, buffer_slice(&key), NULL);
        /* The choice between two spellings must not depend on the disk's order. */
        if (!known->pointer || strcmp(entry->name, known->pointer) < 0)
            known->pointer = (void *)entry->name;
    }
    return listing;
}

const FolderNames *access_listing(const Access *access, const char *folder)
{
    const MapEntry *entry = map_find(&access->listings, slice_of(folder));
    return entry ? entry->pointer : NULL;
}

void access_forget_listings(Access *access)
{
    heap_destroy(access->listings_heap);
    access->listings_heap = heap_create_child(access->heap);
    access->listings = (Map){0};
}

const Marks *access_marks(Access *access, const char *folder)
{
    Heap *heap = access->heap;
    MapEntry *known = map_add(heap, &access->marks, slice_of(folder), NULL);
    if (known->pointer)
        return known->pointer;
    Marks *marks = known->pointer = HEAP_NEW(heap, Marks);
    Heap *scratch = access->listings_heap;
    FolderEntries entries = {0};
    const FolderNames *listing = folder_names_new(scratch, folder, &entries);
    map_add(scratch, &access->listings, slice_of(folder), NULL)->pointer = (void *)listing;
    /* A folder that cannot be listed may still be passed through. */
    if (!listing->is_complete &&
        system_entry_kind(path_join(scratch, slice_of(folder), SLICE("modvm.yaml"))) != ENTRY_MISSING)
        VECTOR_PUSH(scratch, &entries, (FolderEntry){"modvm.yaml", ENTRY_FILE});
    VECTOR_EACH (const FolderEntry, entry, &entries) {
        bool is_settings = is_settings_name(slice_of(entry->name));
        if (is_settings || is_marker(slice_of(entry->name)))
            VECTOR_PUSH(heap, &marks->all, text_copy(heap, entry->name));
        if (is_settings)
            VECTOR_PUSH(heap, &marks->settings, VECTOR_LAST(&marks->all));
    }
    VECTOR_FREE(scratch, &entries);
    if (marks->settings.count > 1)
        qsort(marks->settings.items, marks->settings.count, sizeof(char *), compare_texts);
    return marks;
}

/* "server", after either kind of slashes; or "" for a path that is on none. */
static Slice server_of(Slice path)
{
    size_t end = 2;
    while (end < path.length && path.bytes[end] != '/' && path.bytes[end] != '\\')
        end++;
    return path_root(path).length == 2 ? (Slice){path.bytes + 2, end - 2} : SLICE("");
}

/* Gives the real path, or NULL. */
static const char *add_root(Access *access, const char *path)
{
    const char *real = system_real_path(access->heap, path);
    if (!real)
        return NULL;
    map_add(access->heap, &access->roots, slice_of(real), NULL);
    map_add(access->heap, &access->servers, server_of(slice_of(path)), NULL);
    map_add(access->heap, &access->servers, server_of(slice_of(real)), NULL);
    bool is_new = true;
    for (Slice folder = path_folder(slice_of(real)); is_new; folder = path_folder(folder))
        map_add(access->heap, &access->above, folder, &is_new);
    return real;
}

bool access_allow(Access *access, const char *path)
{
    return add_root(access, path) != NULL;
}

/* A mod may have its modvm.yaml in one folder and its game's marker in another, so the nearest of each name
 * counts. */
static void allow_marked_roots(Access *access, const char *real)
{
    Heap *heap = heap_create_child(access->heap);
    Map met = {0};
    for (Slice folder = slice_of(real);; folder = path_folder(folder)) {
        VECTOR_EACH (const char *const, name, &access_marks(access, slice_copy(heap, folder).bytes)->all) {
            char *key = (char *)text_copy(heap, is_settings_name(slice_of(*name)) ? "" : *name);
            for (char *letter = key; *letter; letter++)
                *letter = ascii_lower(*letter);
            bool is_nearest;
            map_add(heap, &met, slice_of(key), &is_nearest);
            if (is_nearest)
                map_add(access->heap, &access->roots, folder, NULL);
        }
        if (path_folder(folder).length == folder.length)
            break;
    }
    heap_destroy(heap);
}

/* A user who names files by a pattern has not chosen what a stranger's link among them leads to. */
static bool leads_to_other_kind(Heap *heap, const char *path)
{
    const char *real = system_describe(path).kind == ENTRY_LINK ? system_real_path(heap, path) : NULL;
    Slice name = path_name(slice_of(path));
    Slice ending = slice_after(name, path_stem(name).length);
    return real &&
           (path_is_hidden(path_name(slice_of(real))) || !slice_ends_with_caseless(slice_of(real), ending));
}

void access_allow_scripts(Access *access, const char *path)
{
    EntryKind kind = system_entry_kind(path);
    if (kind == ENTRY_MISSING)
        return;
    if (kind != ENTRY_FOLDER && !leads_to_other_kind(access->heap, path))
        add_root(access, path);
    const char *folder = add_root(access, kind == ENTRY_FOLDER ? path : folder_of(access->heap, path));
    if (folder)
        allow_marked_roots(access, folder);
}

bool access_may_look_at(const Access *access, Slice path)
{
    VECTOR_EACH (const MapEntry, server, &access->servers.entries)
        if (server->key.length && slice_equal_caseless(server->key, server_of(path)))
            return true;
    return path_root(path).length != 2;
}

Reach access_reach(const Access *access, Slice path)
{
    Reach reach = REACH_NOTHING;
    for (; !map_find(&access->roots, path); path = path_folder(path)) {
        if (access->working_folder && slice_equal(path, slice_of(access->working_folder)))
            reach = REACH_SCRIPTS;
        if (path_folder(path).length == path.length || path_is_hidden(path_name(path)))
            return reach;
    }
    return REACH_ALL;
}

static bool is_script_or_header(const char *path)
{
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        for (const char *const *ending = (*dialect)->frontend->headers; ending && *ending; ending++)
            if (slice_ends_with_caseless(slice_of(path), slice_of(*ending)))
                return true;
    return classify_file(path) != NULL;
}

static bool is_in_game_folder(Slice path)
{
    for (const Dialect *const *dialect = dialects; *dialect; dialect++) {
        const Frontend *frontend = (*dialect)->frontend;
        if (frontend->game_folder &&
            slice_equal_caseless(path_name(path_folder(path)), slice_of(frontend->game_folder)))
            for (const char *const *ending = frontend->endings; *ending; ending++)
                if (slice_ends_with_caseless(path, slice_of(*ending)))
                    return true;
    }
    return false;
}

bool access_allows_file(const Access *access, Reach reach, const char *path)
{
    Slice name = path_name(slice_of(path));
    if ((reach == REACH_ALL && !path_is_hidden(name)) || map_find(&access->roots, slice_of(path)))
        return true;
    if (path_is_hidden(name))
        return false;
    /* A front end looks for these from a script's folder upwards. */
    if ((is_marker(name) || is_in_game_folder(slice_of(path))) &&
        map_find(&access->above, path_folder(slice_of(path))))
        return true;
    return reach == REACH_SCRIPTS && is_script_or_header(path);
}

void access_note_reading(Access *access, const char *path)
{
    if (!access->shared_heap)
        return;
    lock_acquire(access->lock);
    map_add(access->shared_heap, &access->uses, slice_of(path), NULL)->pointer = NULL;
    lock_release(access->lock);
}

bool access_claim(Access *access, const char *path, const void *use, const void **other)
{
    bool is_new;
    lock_acquire(access->lock);
    MapEntry *entry = map_add(access->shared_heap, &access->uses, slice_of(path), &is_new);
    if (is_new)
        entry->pointer = (void *)use;
    *other = entry->pointer;
    lock_release(access->lock);
    return *other == use;
}

bool access_has_read(Access *access, const char *path)
{
    lock_acquire(access->lock);
    const MapEntry *entry = map_find(&access->uses, slice_of(path));
    bool has_read = entry && !entry->pointer;
    lock_release(access->lock);
    return has_read;
}

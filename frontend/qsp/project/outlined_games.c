/* Which files make the game of a .qproj: those beneath it that it lists, and their neighbours, to be warned
 * of. QGen also leaves a .qproj beside each binary game that it saves, and such a one has no files. */
#include "frontend/qsp/project/grouper.h"

#include "ir/base/text/path.h"

typedef struct OutlinedGame {
    const InputFile *list;
    Slice folder; /* its key */
    QspOutline outline;
    Map homes; /* the keys of the folders that hold its listed files */
    ProgramFiles program;
} OutlinedGame;

typedef struct Gatherer {
    Grouper *grouper;
    Heap *heap;
    VECTOR(OutlinedGame) games;
    const OutlinedGame **listers; /* in step with the files: the nearest game that lists each, or NULL */
} Gatherer;

static int deepest_first(const void *a, const void *b)
{
    const OutlinedGame *left = a;
    const OutlinedGame *right = b;
    if (left->folder.length != right->folder.length)
        return ORDER_OF(right->folder.length, left->folder.length);
    return ORDER_OF(left->list, right->list);
}

static const InputFile *file_at(const Gatherer *gatherer, uint32_t index)
{
    return &gatherer->grouper->grouping->files.items[index];
}

/* Lists that stand side by side may share a file. */
static bool lists(const Gatherer *gatherer, const OutlinedGame *game, uint32_t index)
{
    const OutlinedGame *lister = gatherer->listers[index];
    Slice stem = path_stem(slice_of(file_at(gatherer, index)->path));
    return (lister ? slice_equal(lister->folder, game->folder) : !gatherer->grouper->taken[index]) &&
           map_find(&game->outline.places, qsp_outline_key(gatherer->heap, stem));
}

static void claim_listed(Gatherer *gatherer, OutlinedGame *game)
{
    Indexes beneath = qsp_text_files_beneath(gatherer->grouper, game->folder);
    VECTOR_EACH (const uint32_t, index, &beneath) {
        if (!lists(gatherer, game, *index))
            continue;
        gatherer->listers[*index] = game;
        gatherer->grouper->taken[*index] = true;
        map_add(gatherer->heap, &game->homes, qsp_folder_key(gatherer->grouper, file_at(gatherer, *index)),
                NULL);
    }
}

static bool is_inside(const Map *folders, Slice folder)
{
    while (folder.length)
        if (map_find(folders, folder = qsp_parent_key(folder)))
            return true;
    return false;
}

/* As with no list, a folder's own files are read before those of the folders in it. */
static void gather_files(Gatherer *gatherer, OutlinedGame *game)
{
    Grouper *grouper = gatherer->grouper;
    Indexes beneath = qsp_text_files_beneath(grouper, game->folder);
    for (int inner = 0; inner < 2; inner++) {
        VECTOR_EACH (const uint32_t, index, &beneath) {
            const InputFile *file = file_at(gatherer, *index);
            Slice folder = qsp_folder_key(grouper, file);
            if (is_inside(&game->homes, folder) != inner)
                continue;
            bool is_near = game->homes.entries.count
                               ? inner || map_find(&game->homes, folder)
                               : slice_ends_with_caseless(slice_of(file->path), SLICE(".qsrc"));
            if (gatherer->listers[*index] ? lists(gatherer, game, *index)
                                          : is_near && !grouper->taken[*index]) {
                grouper->taken[*index] = true;
                VECTOR_PUSH(gatherer->heap, &game->program.files, *file);
            }
        }
    }
}

/* For a list that was named without its sources: where the tools that split a game put them. */
static void look_for_files(Gatherer *gatherer, OutlinedGame *game)
{
    static const char *const homes[] = {"locations/", ""};
    Heap *heap = gatherer->heap;
    FileReader reader = gatherer->grouper->grouping->reader;
    VECTOR_EACH (const MapEntry, place, &game->outline.places.entries) {
        const QspOutlineEntry *entry = &game->outline.entries.items[place->number];
        Heap *scratch = heap_create_child(heap);
        const char *folder =
            slice_format(scratch, "%s/", qsp_file_stem_for(scratch, entry->folder).bytes).bytes;
        FileStatus status = FILE_MISSING;
        for (size_t i = entry->folder.length ? 0 : COUNT_OF(homes);
             status == FILE_MISSING && i < 2 * COUNT_OF(homes); i++) {
            Slice name = slice_format(scratch, "%s%s%s.qsrc", homes[i % COUNT_OF(homes)],
                                      i < COUNT_OF(homes) ? folder : "",
                                      qsp_file_stem_for(scratch, entry->name).bytes);
            File file = {.path = path_join(scratch, path_folder(slice_of(game->list->path)), name)};
            const char *path = file.path;
            status = reader.read(reader.context, scratch, path, &file);
            if (status != FILE_MISSING)
                VECTOR_PUSH(
                    heap, &game->program.files,
                    (InputFile){
                        .path = slice_copy(heap, slice_of(status == FILE_READ ? file.path : path)).bytes});
        }
        heap_destroy(scratch);
    }
}

static Slice sibling_key(Heap *heap, const OutlinedGame *game, const char *ending)
{
    Slice path = slice_of(game->list->path);
    int length = (int)(path.length - SLICE(".qproj").length);
    return path_key(heap, slice_format(heap, "%.*s%s", length, path.bytes, ending));
}

static bool stands_beside_its_game(const Gatherer *gatherer, const OutlinedGame *game)
{
    static const char *const endings[] = {".qsp", ".gam", ".qsps"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (map_find(&gatherer->grouper->files, sibling_key(gatherer->heap, game, endings[i])))
            return true;
    return false;
}

/* A game inside another's folder is a mod of it. */
static void add_game(Gatherer *gatherer, OutlinedGame *game, bool is_mod)
{
    Grouper *grouper = gatherer->grouper;
    Heap *heap = gatherer->heap;
    Slice path = slice_of(game->list->path);
    Slice stem = path_stem(path);
    QspSurroundings surroundings = {.has_companions = is_mod, .folder = path_folder(path), .project = path};
    surroundings.output = slice_format(heap, "%.*s.qsp", (int)stem.length, stem.bytes);
    game->program.name = game->list->path;
    game->program.details = qsp_write_surroundings(heap, surroundings);
    game->program.remark = "in the order of this list";
    game->program.check_only = grouper->grouping->together && (is_mod || grouper->has_start);
    VECTOR_PUSH(heap, &grouper->grouping->programs, game->program);
    map_add(heap, &grouper->outputs, sibling_key(heap, game, ".qsp"), NULL);
}

static void read_lists(Gatherer *gatherer)
{
    Grouper *grouper = gatherer->grouper;
    VECTOR_EACH (const InputFile, input, &grouper->grouping->files) {
        if (!qsp_is_outline_path(input->path))
            continue;
        OutlinedGame game = {.list = input, .folder = qsp_folder_key(grouper, input)};
        File file;
        if (compilation_try_read(&grouper->scratch, input->path, &file) == FILE_READ)
            game.outline = qsp_read_outline(&grouper->scratch, file);
        VECTOR_PUSH(gatherer->heap, &gatherer->games, game);
    }
}

void qsp_group_by_outlines(Grouper *grouper)
{
    Gatherer gatherer = {.grouper = grouper, .heap = grouper->heap};
    read_lists(&gatherer);
    if (!gatherer.games.count)
        return;
    gatherer.listers = HEAP_ARRAY(grouper->heap, const OutlinedGame *, grouper->grouping->files.count);
    VECTOR_SORT(&gatherer.games, deepest_first);
    VECTOR_EACH (OutlinedGame, game, &gatherer.games)
        claim_listed(&gatherer, game);
    Map game_folders = {0};
    VECTOR_EACH (OutlinedGame, game, &gatherer.games) {
        gather_files(&gatherer, game);
        bool wants_sources = game->list->named && !stands_beside_its_game(&gatherer, game);
        if (!game->program.files.count && wants_sources)
            look_for_files(&gatherer, game);
        if (game->program.files.count)
            map_add(grouper->heap, &game_folders, game->folder, NULL);
        else if (wants_sources)
            qsp_add_alone(grouper, *game->list);
        else
            VECTOR_PUSH(grouper->heap, &grouper->grouping->passed_over,
                        (PassedFile){game->list->path, "it lists no file that is here"});
    }
    VECTOR_EACH (OutlinedGame, game, &gatherer.games)
        if (game->program.files.count)
            add_game(&gatherer, game, is_inside(&game_folders, game->folder));
    grouper->has_start |= game_folders.entries.count != 0;
}

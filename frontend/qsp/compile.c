/* The front end's entry points: a whole game, a library, or a fragment of code. */
#include "frontend/qsp/qsp.h"

#include "frontend/qsp/catalogue.h"
#include "frontend/qsp/index/index.h"
#include "frontend/qsp/lower/lower.h"
#include "frontend/qsp/project/lists.h"
#include "ir/base/stored/bytes.h"
#include "ir/base/text/path.h"
#include "ir/code/parts.h"

enum {
    /* In units of text: of a location, and of a game. */
    LONGEST_INLINED = 4096,
    LONGEST_AUDITED_TO_RUN = 2048
};

static void add_location(Compilation *compilation, QspCatalogue *catalogue, const QspLocation *location)
{
    bool added;
    const QspLocation *first = &qsp_list_location(catalogue, location, &added)->location;
    if (added)
        return;
    Slice name = qsp_to_utf8(compilation->heap, location->name);
    qsp_show_sources(compilation->module, location);
    qsp_show_sources(compilation->module, first);
    diagnose(&compilation->diagnostics, SEVERITY_WARNING, "qsp-duplicate-location", location->position,
             "there is already a location '%.*s'; that one is used here, and a player may use either",
             SLICE_FORMAT(name));
    diagnose(&compilation->diagnostics, SEVERITY_NOTE, "qsp-duplicate-location", first->position,
             "the first is here");
}

static void add_foreign(QspCatalogue *catalogue, Slice spelling)
{
    QspLocation location = {.name = qsp_trim(qsp_from_utf8(catalogue->heap, spelling))};
    qsp_list_location(catalogue, &location, &(bool){false})->foreign = spelling;
}

static void set_limits(IrModule *module)
{
    module->call_depth_limit = QSP_DEEPEST_CALL;
    module->uncounted_frames = QSP_BASE_FRAMES;
}

/* The root also declares every variable that lowering uses and no script names. */
static uint32_t lower_root(Compilation *compilation, const QspCatalogue *catalogue)
{
    IrModule *module = compilation->module;
    QspUnit unit;
    qsp_unit_begin(&unit, compilation, catalogue->kind, catalogue->legacy);
    set_limits(module);
    uint32_t root = qsp_lower_root(&unit).index;
    VECTOR_EACH (IrVariable, variable, &module->variables)
        variable->appended = variable->kind == IR_VARIABLE_SLOTS;
    return root;
}

static void write_game_section(Compilation *compilation, const QspCatalogue *catalogue, uint32_t root,
                               QspSurroundings surroundings)
{
    Writer section = {.heap = compilation->heap};
    write_byte(&section, false);
    IrModule *module = compilation->module;
    module->folder = slice_copy(module->heap, surroundings.project.length ? path_folder(surroundings.project)
                                                                          : surroundings.folder);
    write_slice(&section, path_relative(section.heap, module->folder, surroundings.folder));
    write_slice(&section, surroundings.modules);
    write_unsigned(&section, root);
    write_unsigned(&section, catalogue->listings.count);
    VECTOR_EACH (const QspListing, listing, &catalogue->listings) {
        const QspLocation *location = &listing->location;
        write_units(&section, location->name);
        write_unsigned(&section, listing->first_function + QSP_GENERAL_FUNCTION);
        write_unsigned(&section, location->description.text.length
                                     ? listing->first_function + QSP_DESCRIPTION_FUNCTION + 1U
                                     : 0);
        write_unsigned(&section, 0);
        write_slice(&section, SLICE(""));
    }
    ir_set_section(module, QSP_GAME_SECTION, buffer_slice(&section.buffer));
}

/* A run leaves faults until it meets them. An old game so short that it costs nothing gets exact advice. */
static bool is_checked_whole(const Compilation *compilation, const QspGame *game, bool legacy)
{
    size_t length = 0;
    VECTOR_EACH (const QspLocation, location, &game->locations) {
        length += location->description.text.length + location->code.text.length;
        VECTOR_EACH (const QspBaseAction, action, &location->actions)
            length += action->code.text.length;
    }
    return compilation->check_only || compilation->emit || settings_find(compilation->settings, "strict") ||
           (game->old_tool && !legacy && length <= LONGEST_AUDITED_TO_RUN);
}

void qsp_compile_game(Compilation *compilation, const QspGame *game, bool legacy, bool as_library,
                      QspSurroundings surroundings)
{
    QspCatalogue catalogue = {.heap = compilation->heap,
                              .module = compilation->module,
                              .kind = as_library ? QSP_UNIT_LIBRARY : QSP_UNIT_GAME,
                              .legacy = legacy};
    VECTOR_RESERVE(catalogue.heap, &catalogue.listings, game->locations.count);
    VECTOR_EACH (const QspLocation, location, &game->locations)
        add_location(compilation, &catalogue, location);
    VECTOR_EACH (const Slice, spelling, &compilation->foreign)
        add_foreign(&catalogue, *spelling);
    bool is_checked = compilation->program && is_checked_whole(compilation, game, legacy);
    if (is_checked)
        qsp_check_game(compilation, &catalogue, game, surroundings.has_companions);
    if (compilation->check_only || compilation->diagnostics.counts[SEVERITY_ERROR])
        return;
    uint32_t root = lower_root(compilation, &catalogue);
    bool is_ported = qsp_survey(compilation, &catalogue);
    if (compilation->program && !is_checked && game->old_tool && !legacy && !is_ported)
        qsp_warn_of_old_game(compilation, game);
    VECTOR_EACH (QspListing, listing, &catalogue.listings) {
        IrPart *part = ir_add_part(compilation->module, listing->function_count);
        part->is_long = listing->length > LONGEST_INLINED;
        listing->first_function = part->first;
    }
    write_game_section(compilation, &catalogue, root, surroundings);
    qsp_defer_lowering(compilation, &catalogue);
}

/* Whether each literal was parsed as one, and nothing shows the text: no message and no other action's
 * source. */
static bool is_whole_template(const QspUnit *unit, QspFragment fragment)
{
    uint32_t actions = 0;
    VECTOR_EACH (QspRoutine *, routine, &unit->routines)
        actions += (*routine)->kind == QSP_ACTION;
    return actions == fragment.action_count && unit->slots.count == fragment.literal_count &&
           !unit->compilation->diagnostics.list.count;
}

bool qsp_compile_fragment(Compilation *compilation, QspFragment fragment)
{
    QspUnit unit;
    qsp_unit_begin(&unit, compilation, QSP_UNIT_FRAGMENT, fragment.legacy);
    unit.wide_blanks = fragment.wide_blanks;
    unit.is_template = fragment.literal_count != 0;
    QspRoutine *routine = qsp_add_routine(&unit, QSP_FRAGMENT, SLICE(""), fragment.code);
    set_limits(compilation->module);
    qsp_parse_and_summarise(&unit);
    if (unit.too_deep)
        return !unit.is_template;
    if (unit.is_template && !is_whole_template(&unit, fragment))
        return false;
    if (fragment.convention)
        qsp_lower_fragment(&unit, routine, fragment.convention);
    else
        qsp_function_of(&unit, routine, false);
    qsp_lower_pending(&unit);
    return true;
}

/* A player starts at a game's first location. */
static bool move_start_first(Compilation *compilation, QspGame *game, const char *name)
{
    Heap *heap = compilation->heap;
    Units wanted = qsp_fold(heap, qsp_trim(qsp_from_utf8(heap, slice_of(name))));
    VECTOR_EACH (QspLocation, location, &game->locations) {
        if (qsp_equal(qsp_fold(heap, location->name), wanted)) {
            QspLocation start = *location;
            memmove(game->locations.items + 1, game->locations.items,
                    (size_t)(location - game->locations.items) * sizeof start);
            game->locations.items[0] = start;
            return true;
        }
    }
    return false;
}

/* A game of one file is named after it, and one of several after their folder. */
static Slice output_name(Heap *heap, const ProgramFiles *program)
{
    Slice folder = path_name(path_normal(heap, slice_of(program->name)));
    bool by_folder = program->files.count > 1 && folder.length && !slice_equal(folder, SLICE(".."));
    Slice stem = by_folder ? folder : path_stem(slice_of(program->files.items[0].path));
    return slice_format(heap, "%.*s.qsp", (int)stem.length, stem.bytes);
}

static void emit_game(Compilation *compilation, const QspGame *game, QspSurroundings surroundings)
{
    Heap *heap = compilation->heap;
    const ProgramFiles *program = compilation->program;
    bool is_module = surroundings.project.length != 0;
    EmittedFile file = {
        .beside = is_module ? slice_copy(heap, surroundings.project).bytes : program->files.items[0].path,
        .name = (is_module ? slice_copy(heap, surroundings.output) : output_name(heap, program)).bytes,
        .bytes = qsp_write_binary(heap, game),
    };
    VECTOR_PUSH(heap, &compilation->emitted, file);
}

static void compile(Compilation *compilation)
{
    const ProgramFiles *program = compilation->program;
    Diagnostics *diagnostics = &compilation->diagnostics;
    QspGame game = {0};
    VECTOR_EACH (const InputFile, input, &program->files) {
        File file;
        if (!compilation_read(compilation, input->path, NO_POSITION, &file))
            continue;
        if (qsp_is_project_path(input->path))
            qsp_report_project(compilation, file);
        else
            qsp_read_game(compilation, file, &game);
    }
    QspSurroundings surroundings = qsp_surroundings(program);
    const char *project = slice_copy(compilation->heap, surroundings.project).bytes;
    if (qsp_is_outline_path(project))
        qsp_follow_outline(compilation, project, &game);
    if (!game.locations.count) {
        if (!diagnostics->counts[SEVERITY_ERROR])
            diagnose(diagnostics, SEVERITY_ERROR, "qsp-no-locations",
                     compilation_file_position(compilation, program->files.items[0].path),
                     "there is no location here; one starts with a line '# name', with the # in column 1");
        return;
    }
    const char *start = settings_find(compilation->settings, "start");
    if (start && !move_start_first(compilation, &game, start) && compilation->emit)
        diagnose(diagnostics, SEVERITY_ERROR, "qsp-unknown-location", game.locations.items[0].position,
                 "there is no location '%s' to start at", start);
    /* A file that could not be read may have held the locations that the others use. */
    surroundings.has_companions |= diagnostics->counts[SEVERITY_ERROR] != 0;
    bool legacy = strcmp(compilation->engine, QSP_ENGINE_LEGACY) == 0;
    if (compilation->index)
        qsp_index_game(compilation, &game, legacy);
    qsp_compile_game(compilation, &game, legacy, false, surroundings);
    if (compilation->emit)
        emit_game(compilation, &game, surroundings);
}

static void list_locations(Compilation *scratch, File file, Map *parts)
{
    Heap *heap = scratch->heap;
    QspGame game = {0};
    qsp_read_binary(scratch, file, &game);
    VECTOR_EACH (const QspLocation, location, &game.locations)
        map_add(heap, parts, qsp_key(qsp_fold(heap, qsp_trim(location->name))), NULL)->pointer =
            (void *)qsp_to_utf8(heap, location->name).bytes;
}

static bool claims(const char *path, Slice head)
{
    (void)head;
    return qsp_is_project_path(path) || !slice_ends_with_caseless(slice_of(path), SLICE(".json"));
}

static const char *check_number(const char *value)
{
    int64_t number;
    return slice_to_integer(slice_of(value), 1, INT32_MAX, &number) ? NULL : "a number from 1";
}

static const Option options[] = {
    {"click", 0, OPTION_REQUEST, OPTION_TEXT, "N", "follow the Nth link of QSP's main window", check_number},
    {"object", 0, OPTION_REQUEST, OPTION_TEXT, "N", "select the Nth of QSP's objects", check_number},
    {"enter", 0, OPTION_REQUEST, OPTION_TEXT, "TEXT", "send TEXT from QSP's input line", NULL},
    {"exec", 0, OPTION_REQUEST, OPTION_TEXT, "CODE", "run QSP code, as an exec: link does", NULL},
    {0},
};

const Frontend qsp_frontend = {
    .name = "qsp",
    .endings = (const char *const[]){".qsps", ".qsrc", ".qsp", ".gam", ".qproj", "qsp-project.json", NULL},
    .engines = (const char *const[]){QSP_ENGINE_MODERN, QSP_ENGINE_LEGACY, NULL},
    .emits = "qsp",
    .options = options,
    .stopping_codes =
        (const char *const[]){"qsp-project", "qsp-damaged-game", "qsp-line-ends", "qsp-no-locations", NULL},
    .listed_folder = "locations",
    .list_ending = ".qproj",
    .claims = claims,
    .group = qsp_group,
    .compile = compile,
    .supply = qsp_supply,
    .list_parts = list_locations,
    .part = "location",
};

/* The front end's entry points: a whole game, a library, or a fragment of code. */
#include "frontend/qsp/qsp.h"

#include "frontend/qsp/index/index.h"
#include "frontend/qsp/lower/lower.h"
#include "frontend/qsp/project/lists.h"
#include "ir/base/bytes.h"
#include "ir/base/path.h"

static QspRoutine *add_location(QspUnit *unit, const QspLocation *location)
{
    bool added;
    Units key = qsp_fold(unit->heap, location->name);
    MapEntry *entry = map_add(unit->heap, &unit->locations, qsp_key(key), &added);
    QspRoutine *routine =
        qsp_add_routine(unit, QSP_LOCATION, qsp_to_utf8(unit->heap, location->name), location->code);
    routine->location = location;
    routine->position = location->position;
    if (added) {
        entry->pointer = routine;
        return routine;
    }
    Diagnostics *diagnostics = &unit->compilation->diagnostics;
    diagnose(diagnostics, SEVERITY_WARNING, "qsp-duplicate-location", location->position,
             "there is already a location '%.*s'; that one is used here, and a player may use either",
             SLICE_FORMAT(routine->name));
    diagnose(diagnostics, SEVERITY_NOTE, "qsp-duplicate-location", ((QspRoutine *)entry->pointer)->position,
             "the first is here");
    return routine;
}

static void add_foreign(QspUnit *unit, Slice spelling)
{
    QspLocation *location = HEAP_NEW(unit->heap, QspLocation);
    location->name = qsp_trim(qsp_from_utf8(unit->heap, spelling));
    QspRoutine *routine = qsp_find_location(unit, location->name);
    if (!routine)
        routine = add_location(unit, location);
    routine->foreign = spelling;
}

/* 1 + the function that DESC calls, or 0. */
static uint32_t lower_description(QspUnit *unit, QspRoutine *routine)
{
    if (!routine->description)
        return 0;
    IrModule *module = unit->compilation->module;
    IrOperand function = ir_add_function(module, routine->name, routine->description->position);
    ir_function(module, function)->registers[IR_CLASS_REFERENCE].results = 1;
    QspLowering lowering;
    qsp_begin_function(&lowering, unit, function);
    ir_command(&lowering.builder, routine->description->position);
    IrOperand text = qsp_lower_whole(&lowering, routine->description).operand;
    QSP_EMIT(&lowering, IR_RETURN, text);
    ir_end(&lowering.builder);
    return function.index + 1U;
}

/* A location that is written as a function, and that needs no root to catch a GOTO. */
static void write_direct_entry(QspUnit *unit, QspRoutine *routine, Writer *section)
{
    bool enters = routine->direct && routine->result && !qsp_reach(unit, routine)->leaves;
    write_unsigned(section, enters ? qsp_function_of(unit, routine, true).index + 1U : 0);
    Buffer parameters = {0};
    if (enters && routine->counts_arguments)
        VECTOR_PUSH(unit->heap, &parameters, QSP_ARGUMENT_COUNT);
    for (int references = 0; enters && references < 2; references++)
        VECTOR_EACH (QspLocal *, argument, &routine->arguments)
            if (((*argument)->type != QSP_NUMBER) == references)
                VECTOR_PUSH(unit->heap, &parameters, (char)((*argument)->item * 4 + (int)(*argument)->type));
    write_slice(section, buffer_slice(&parameters));
}

static void lower_game(QspUnit *unit, QspSurroundings surroundings)
{
    Writer section = {.heap = unit->heap};
    write_byte(&section, false);
    IrModule *module = unit->compilation->module;
    module->folder = slice_copy(module->heap, surroundings.project.length ? path_folder(surroundings.project)
                                                                          : surroundings.folder);
    write_slice(&section, path_relative(unit->heap, module->folder, surroundings.folder));
    write_slice(&section, surroundings.modules);
    write_unsigned(&section, unit->kind == QSP_UNIT_GAME ? (uint32_t)qsp_lower_root(unit).index : 0);
    write_unsigned(&section, unit->locations.entries.count);
    VECTOR_EACH (const MapEntry, entry, &unit->locations.entries) {
        QspRoutine *routine = entry->pointer;
        write_units(&section, routine->location->name);
        write_unsigned(&section, qsp_function_of(unit, routine, false).index);
        write_unsigned(&section, lower_description(unit, routine));
        write_direct_entry(unit, routine, &section);
    }
    qsp_lower_pending(unit);
    ir_set_section(module, QSP_GAME_SECTION, buffer_slice(&section.buffer));
}

/* Gives false if the code nests too deeply to go on with. */
static bool parse_and_analyse(QspUnit *unit)
{
    unit->compilation->module->call_depth_limit = QSP_DEEPEST_CALL;
    unit->compilation->module->uncounted_frames = QSP_BASE_FRAMES;
    qsp_parse(unit);
    for (uint32_t i = 0; i < unit->routines.count && !unit->too_deep; i++)
        qsp_summarise(unit, unit->routines.items[i]);
    return !unit->too_deep;
}

/* All of a location but its code. */
static void digest_base(Compilation *compilation, const QspLocation *location)
{
    compilation_digest(compilation, qsp_key(location->name));
    compilation_digest(compilation, qsp_key(location->description.text));
    VECTOR_EACH (const QspBaseAction, action, &location->actions) {
        compilation_digest(compilation, qsp_key(action->name));
        compilation_digest(compilation, qsp_key(action->image));
    }
}

void qsp_compile_game(Compilation *compilation, const QspGame *game, bool legacy, bool as_library,
                      QspSurroundings surroundings)
{
    QspUnit unit;
    qsp_unit_begin(&unit, compilation, as_library ? QSP_UNIT_LIBRARY : QSP_UNIT_GAME, legacy);
    VECTOR_EACH (const QspLocation, location, &game->locations) {
        add_location(&unit, location);
        digest_base(compilation, location);
    }
    VECTOR_EACH (const Slice, spelling, &compilation->foreign)
        add_foreign(&unit, *spelling);
    if (!parse_and_analyse(&unit))
        return;
    if (compilation->program) {
        qsp_check_locations(&unit, surroundings.has_companions);
        if (game->old_tool && !legacy)
            qsp_audit_old_game(&unit, game,
                               compilation_file_position(compilation, compilation->program->name));
    }
    if (!compilation->check_only)
        lower_game(&unit, surroundings);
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
    if (!parse_and_analyse(&unit))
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
    .list_parts = list_locations,
    .part = "location",
};

/* Compiles one ERM program: reads its files, lowers them, and writes the runtime's section. */
#include "frontend/erm/lower/lower.h"

#include "ir/base/source/conflict.h"
#include "ir/base/stored/bytes.h"
#include "ir/base/text/path.h"

/* Erm_CustomStableSortInt32Array calls a script for each comparison, so it is a script itself: a merge sort
 * of the items' positions. x1 is the array's address, x2 and x3 its first and last item, x4 the function, and
 * x5 that function's own argument. */
static const char sort_script[] =
    "ZVSE2\n"
    "!?FU2147483632;\n"
    "!#VA(base:x) (first:x) (last:x) (compare:x) (state:x);\n"
    "!!VR(count:y):S(last) -(first) +1;\n"
    "!!FU&(count)<2:E;\n"
    "!!VR(start:y):S(first) *4 +(base);\n"
    "!!SN:M-1/(count)/0/-1/?(order:y) M-1/(count)/0/-1/?(merged:y);\n"
    "!!re i/0/(count)/1/-1; !!SN:V(order)/i/i; !!en;\n"
    "!!VR(width:y):S1;\n"
    "!!re t;\n"
    "  !!br&(width)>=(count);\n"
    "  !!VR(step:y):S(width) *2;\n"
    "  !!re (low:y)/0/(count)/(step)/-1;\n"
    "    !!VR(middle:y):S(low) +(width) F0/(count); !!VR(high:y):S(low) +(step) F0/(count);\n"
    "    !!VRi:S(low); !!VRj:S(middle);\n"
    "    !!re k/(low)/(high)/1/-1;\n"
    "      !!VR(after:y):S0; !!VR(after)&i>=(middle):S1;\n"
    "      !!if&i<(middle)/j<(high);\n"
    "        !!SN:V(order)/i/?(left:y) V(order)/j/?(right:y);\n"
    "        !!VR(left):*4; !!VR(right):*4;\n"
    "        !!UN:C(start)/(left)/4/?(left) C(start)/(right)/4/?(right);\n"
    "        !!FU(compare):P(left)/(right)/(state)/?(after);\n"
    "      !!en;\n"
    "      !!if&(after)>0; !!SN:V(order)/j/?(item:y); !!VRj:+1;\n"
    "      !!el; !!SN:V(order)/i/?(item); !!VRi:+1; !!en;\n"
    "      !!SN:V(merged)/k/(item);\n"
    "    !!en;\n"
    "  !!en;\n"
    "  !!VR(item):S(order); !!VR(order):S(merged); !!VR(merged):S(item); !!VR(width):S(step);\n"
    "!!en;\n"
    "!!SN:F^modvm_Reorder^/(start)/(order);\n";

static bool ends_in(const char *path, const char *ending)
{
    return slice_ends_with_caseless(slice_of(path), slice_of(ending));
}

/* A table belongs to the script of its stem in the same kind of folder, which may be another mod's. */
static Slice table_key(Heap *heap, const char *path)
{
    Slice folder = path_name(path_folder(slice_of(path)));
    Slice stem = path_stem(slice_of(path));
    return path_key(heap, slice_of(path_join(heap, folder, stem)));
}

static void read_table(ErmProgram *program, const Map *tables, const InputFile *script)
{
    const MapEntry *listed = map_find(tables, table_key(program->heap, script->path));
    Slice whole = slice_of(script->path);
    /* A walk has listed every table that there is. */
    if (!listed && !script->named)
        return;
    const char *path = listed ? listed->pointer : NULL;
    if (!path) {
        Slice stem = path_stem(whole);
        path = slice_format(program->heap, "%.*s.ert", (int)(stem.bytes + stem.length - whole.bytes),
                            whole.bytes)
                   .bytes;
    }
    File file;
    FileStatus status = compilation_try_read(program->compilation, path, &file);
    if (status == FILE_READ)
        erm_read_rows(program, file, script->library);
    else if (listed || status == FILE_TOO_LARGE || status == FILE_UNREADABLE)
        compilation_report_file(program->compilation, path, NO_POSITION, status);
}

static void read_script(ErmProgram *program, const InputFile *input)
{
    File file;
    bool marked = false;
    if (!compilation_read(program->compilation, input->path, NO_POSITION, &file))
        return;
    const Source *source = compilation_add_bytes(program->compilation, file, &marked);
    if (!source)
        return;
    if (marked && !input->library)
        erm_report(program, SEVERITY_WARNING, ERM_FAULT_HEADER, source->base,
                   "this file starts with a byte-order mark, which hides its header from the game; save it "
                   "without one");
    compilation_warn_of_utf8(program->compilation, source);
    erm_read_script(program, source, input->library);
}

static void read_scripts(ErmProgram *program)
{
    const ProgramFiles *files = program->compilation->program;
    Map tables = {0};
    VECTOR_EACH (const InputFile, input, &files->files)
        if (ends_in(input->path, ".ert"))
            map_add(program->heap, &tables, table_key(program->heap, input->path), NULL)->pointer =
                (void *)input->path;
    VECTOR_EACH (const InputFile, input, &files->files) {
        if (ends_in(input->path, ".ert") || ends_in(input->path, ".json"))
            continue;
        read_script(program, input);
        read_table(program, &tables, input);
    }
    if (program->sorts) {
        IrModule *module = program->compilation->module;
        erm_read_script(program,
                        sources_add(module->heap, &module->sources, "<sort>", NULL, slice_of(sort_script)),
                        true);
    }
}

static void read_options(ErmProgram *program)
{
    Compilation *compilation = program->compilation;
    uint32_t cursor = 0;
    File file;
    for (const char *path; (path = settings_next(compilation->settings, "receivers", &cursor));) {
        const YamlNode *root = compilation_read(compilation, path, NO_POSITION, &file)
                                   ? compilation_add_yaml(compilation, file)
                                   : NULL;
        if (root) {
            erm_receivers_extend(&program->receivers, compilation, root);
            compilation_digest(compilation, file.bytes);
        }
    }
    /* Grouping has no way to say that it could not read the list. */
    const char *list = settings_find(compilation->settings, "mod-list");
    if (list)
        compilation_read(compilation, list, NO_POSITION, &file);
}

static void read_translations(ErmProgram *program)
{
    File file;
    VECTOR_EACH (const InputFile, input, &program->compilation->program->files)
        if (ends_in(input->path, ".json") &&
            compilation_read(program->compilation, input->path, NO_POSITION, &file))
            erm_read_translations(program, file);
}

/* A run parses translations only if it will use them, but a conflict in one is always a fault. */
static void check_translations(Compilation *compilation)
{
    File file;
    VECTOR_EACH (const InputFile, input, &compilation->program->files)
        if (ends_in(input->path, ".json") &&
            compilation_try_read(compilation, input->path, &file) == FILE_READ && conflict_find(file.bytes))
            compilation_add_bytes(compilation, file, NULL);
}

static void write_events(Writer *writer, const Map *events)
{
    write_unsigned(writer, events->entries.count);
    VECTOR_EACH (const MapEntry, entry, &events->entries) {
        const ErmEvent *event = entry->pointer;
        write_signed(writer, event->id);
        write_unsigned(writer, event->usage->function.index);
        write_unsigned(writer, event->usage->signature.inputs);
        write_unsigned(writer, event->usage->signature.extras);
        write_unsigned(writer, event->usage->signature.outputs);
    }
}

static void write_numbers(Writer *writer, const Map *map)
{
    write_unsigned(writer, map->entries.count);
    VECTOR_EACH (const MapEntry, entry, &map->entries) {
        write_slice(writer, entry->key);
        write_signed(writer, entry->number);
    }
}

static void write_macros(Writer *writer, const Map *macros)
{
    write_unsigned(writer, macros->entries.count);
    VECTOR_EACH (const MapEntry, entry, &macros->entries) {
        const ErmMacro *macro = entry->pointer;
        write_slice(writer, entry->key);
        write_unsigned(writer, macro->kind);
        write_signed(writer, macro->number);
    }
}

static void write_rows(Writer *writer, const Map *rows)
{
    write_unsigned(writer, rows->entries.count);
    VECTOR_EACH (const MapEntry, entry, &rows->entries) {
        int32_t index = 0;
        memcpy(&index, entry->key.bytes, sizeof index);
        write_signed(writer, index);
        write_slice(writer, *(const Slice *)entry->pointer);
    }
}

static void write_section(const ErmLowering *lowering)
{
    const ErmProgram *program = lowering->program;
    Writer writer = {.heap = program->heap};
    write_unsigned(&writer, ERM_SECTION_VERSION);
    write_unsigned(&writer, lowering->loader->usage->function.index);
    write_events(&writer, &program->events);
    write_numbers(&writer, &program->names);
    write_numbers(&writer, lowering->reads_constants ? &program->constants : &(Map){0});
    write_macros(&writer, &program->macros);
    write_rows(&writer, &program->rows);
    write_unsigned(&writer, program->translations.entries.count);
    VECTOR_EACH (const MapEntry, entry, &program->translations.entries) {
        write_slice(&writer, entry->key);
        write_slice(&writer, *(const Slice *)entry->pointer);
    }
    ir_set_section(lowering->module, ERM_SECTION, buffer_slice(&writer.buffer));
}

static void compile(Compilation *compilation)
{
    ErmProgram *program = HEAP_NEW(compilation->heap, ErmProgram);
    erm_program_start(program, compilation);
    read_options(program);
    read_scripts(program);
    if (compilation->index || compilation->check_only)
        read_translations(program);
    else
        check_translations(compilation);
    erm_program_finish(program);
    ErmLowering *lowering = HEAP_NEW(compilation->heap, ErmLowering);
    erm_survey(lowering, program);
    if (compilation->check_only || compilation->diagnostics.counts[SEVERITY_ERROR])
        return;
    if ((lowering->translates || lowering->interpolates) && !compilation->index)
        read_translations(program);
    erm_generate(lowering);
    write_section(lowering);
    if (program->own_names.buffer.count)
        ir_set_section(lowering->module, IR_OWN_NAMES_SECTION, buffer_slice(&program->own_names.buffer));
}

static const char *check_days(const char *value)
{
    int64_t days = 0;
    return slice_to_integer(slice_of(value), 0, ERM_MOST_DAYS, &days) ? NULL
                                                                      : "a number of days, up to a million";
}

static const Option options[] = {{"lib", 0, OPTION_COMPILE, OPTION_LIBRARY, "DIR",
                                  "load a mod, such as the Era Erm Framework, without checking it", NULL},
                                 {"mod-list", 0, OPTION_COMPILE, OPTION_FILE, "FILE",
                                  "the mods to load, one a line; a later one overlays an earlier", NULL},
                                 {"receivers", 0, OPTION_COMPILE, OPTION_FILE, "FILE",
                                  "a YAML table of the receivers and commands that plugins add", NULL},
                                 {"erm-legacy", 0, OPTION_COMPILE, OPTION_SWITCH, NULL,
                                  "behave as ERA does with ErmLegacySupport=1", NULL},
                                 {"days", 0, OPTION_REQUEST, OPTION_TEXT, "N",
                                  "play N days: OnEveryDay and the timers, for each player", check_days},
                                 {0}};

static const char *const endings[] = {".erm", ".ert", ".json", NULL};

const Frontend erm_frontend = {.name = "erm",
                               .endings = endings,
                               .options = options,
                               .claims = erm_claims,
                               .group = erm_group,
                               .compile = compile};

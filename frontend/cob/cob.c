#include "frontend/cob/cob.h"

#include "frontend/cob/index/index.h"
#include "frontend/cob/project/engine.h"
#include "frontend/cob/project/includes.h"
#include "frontend/cob/read/literal.h"
#include "ir/base/text/path.h"

static const char *check_scale(const char *value)
{
    BosScale scale;
    return bos_read_scale(value, &scale) ? NULL : "a whole number or a fraction, such as 163840 or 65536/360";
}

static const char *check_rounding(const char *value)
{
    return strcmp(value, "zero") == 0 || strcmp(value, "nearest") == 0 ? NULL : "'zero' or 'nearest'";
}

static const char *check_definition(const char *value)
{
    char first = ascii_lower(value[0]);
    bool named = (first >= 'a' && first <= 'z') || first == '_';
    return named && !strpbrk(value, "\r\n") ? NULL : "NAME or NAME=VALUE, on one line";
}

static const Option options[] = {
    {"include", 'I', OPTION_COMPILE, OPTION_FOLDER, "FOLDER", "also look here for BOS headers", NULL},
    {"define", 'D', OPTION_COMPILE, OPTION_TEXT, "NAME[=VALUE]", "define a BOS macro", check_definition},
    {"profile", 0, OPTION_COMPILE, OPTION_FILE, "FILE",
     "the mod profile that mounts script extensions (default: the nearest oamod.yaml)", NULL},
    {"linear-scale", 0, OPTION_COMPILE, OPTION_TEXT, "N",
     "what [1] is: 163840 or 65536 (default: as in the unit's .cob, else the engine's)", check_scale},
    {"angular-scale", 0, OPTION_COMPILE, OPTION_TEXT, "N", "what <1> is: 65536/360 or 182 (default likewise)",
     check_scale},
    {"rounding", 0, OPTION_COMPILE, OPTION_TEXT, "zero|nearest", "how [..] and <..> round (default likewise)",
     check_rounding},
    {"results", 0, OPTION_RUN, OPTION_SWITCH, NULL,
     "after the value of each unit script called, print its parameters' final values", NULL},
    {"make-unit", 0, OPTION_REQUEST, OPTION_TEXT, "ID",
     "give the script to one more unit, and run its Create", NULL},
    {"destroy-unit", 0, OPTION_REQUEST, OPTION_TEXT, "ID", "end a unit and its threads", NULL},
    {0},
};

/* A file that it replaces keeps its letter case: the games would not know which of two to load. */
static const char *output_name(Compilation *compilation, const char *input_path)
{
    Slice name = cob_binary_name(compilation->heap, input_path);
    File old;
    if (compilation_read_replaced(compilation, name, &old) &&
        slice_equal(path_key(compilation->heap, path_name(slice_of(old.path))),
                    path_key(compilation->heap, name)))
        return path_name(slice_of(old.path)).bytes;
    return name.bytes;
}

static void emit(CobFile *file, File input)
{
    Compilation *compilation = file->compilation;
    EmittedFile emitted = {input.path, output_name(compilation, input.path),
                           file->binary ? input.bytes : cob_write(file, compilation->heap), file->shipped};
    VECTOR_PUSH(compilation->heap, &compilation->emitted, emitted);
}

/* Under --dialect a file may have any ending, and no BOS starts with these bytes. */
static bool is_binary(File input)
{
    return slice_ends_with_caseless(slice_of(input.path), SLICE(".cob")) ||
           slice_starts_with(input.bytes, SLICE("\4\0\0\0")) ||
           slice_starts_with(input.bytes, SLICE("\6\0\0\0"));
}

static void group(Grouping *grouping)
{
    cob_group(grouping);
    cob_choose_engines(grouping);
}

static void digest_unit(const CobFile *file, Slice name)
{
    Compilation *compilation = file->compilation;
    compilation_digest(compilation, name);
    compilation_digest_number(compilation, file->profile.safe);
    for (uint32_t i = 0; i < COB_EXTENSION_COUNT; i++)
        compilation_digest_number(compilation, file->profile.mounts[i]);
    const Slices lists[] = {file->pieces, file->statics, file->sounds};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        compilation_digest_number(compilation, lists[i].count);
        VECTOR_EACH (const Slice, each, &lists[i])
            compilation_digest(compilation, *each);
    }
    VECTOR_EACH (const CobScript, script, &file->scripts) {
        compilation_digest(compilation, script->name);
        compilation_digest_number(compilation, (int64_t)script->parameters << 32 | script->start);
    }
    VECTOR_EACH (const CobInstruction, instruction, &file->code) {
        compilation_digest_number(compilation, (int64_t)cob_opcodes[instruction->opcode].word << 32 |
                                                   (uint32_t)instruction->first);
        compilation_digest_number(compilation, instruction->second);
    }
}

static void compile(Compilation *compilation)
{
    if (!compilation->engine_given && slice_equal(compilation->program->details, SLICE("spring")))
        compilation->engine = cob_frontend.engines[1];
    const char *path = compilation->program->files.items[0].path;
    CobFile file = {.compilation = compilation,
                    .engine = strcmp(compilation->engine, "spring") == 0 ? COB_SPRING : COB_TA};
    File input;
    if (!compilation_read(compilation, path, NO_POSITION, &input) ||
        !cob_load_profile(compilation, path, &file.profile) ||
        !(is_binary(input) ? cob_read(&file, input) : cob_parse(&file, input)))
        return;
    if (file.binary)
        cob_index_binary(&file, input.path);
    cob_lint(&file);
    digest_unit(&file, path_stem(slice_of(path)));
    cob_lower(&file, path_stem(slice_of(path)));
    if (compilation->emit)
        emit(&file, input);
}

static void list_scripts(Compilation *scratch, File binary, Map *names)
{
    CobFile file = {.compilation = scratch, .engine = COB_BOTH};
    cob_read(&file, binary);
    VECTOR_EACH (const CobScript, script, &file.scripts) {
        MapEntry *entry = map_add(scratch->heap, names, script->name, NULL);
        entry->pointer = (void *)entry->key.bytes;
    }
}

const Frontend cob_frontend = {
    .name = "cob",
    .endings = (const char *const[]){".bos", ".cob", NULL},
    .engines = (const char *const[]){"ta", "spring", NULL},
    .emits = "cob",
    .options = options,
    .headers = (const char *const[]){".h", NULL},
    .markers = (const char *const[]){"oamod.yaml", "modinfo.lua", NULL},
    .game_folder = "scripts",
    .stopping_codes = (const char *const[]){"cob-limit", "cob-damaged", "cob-profile", NULL},
    .list_includes = cob_list_includes,
    .group = group,
    .compile = compile,
    .list_parts = list_scripts,
    .part = "script",
};

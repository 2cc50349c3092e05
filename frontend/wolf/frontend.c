#include "frontend/wolf/index/index.h"
#include "frontend/wolf/keys.h"

#include "ir/base/text/path.h"

typedef struct Input {
    File file;
    WolfFileKind kind;
} Input;

typedef struct Claim {
    Heap *heap;
    File head;
    WolfFileKind kind;
} Claim;

static void classify_head(void *context)
{
    Claim *claim = context;
    claim->kind = wolf_classify(claim->heap, claim->head.path, claim->head.bytes);
}

static bool claims(const char *path, Slice head)
{
    Claim claim = {.heap = heap_create(NULL, NULL, 0), .head = {.path = path, .bytes = head}};
    bool classified = claim.heap && heap_protect(claim.heap, classify_head, &claim);
    heap_destroy(claim.heap);
    return classified && claim.kind.content != WOLF_NOT_OURS;
}

/* What a file is one form of. */
static Slice subject_of(Heap *heap, const Input *input)
{
    Slice path = slice_of(input->file.path);
    Slice name =
        wolf_map_name(heap, input->kind.content == WOLF_MAP ? path : path_name(wolf_subject_path(path)));
    return slice_format(heap, "%d %.*s", input->kind.content, (int)name.length, name.bytes);
}

/* The game loads the binary files, so an export of one is only compared with it. */
void wolf_read_files(WolfProject *project)
{
    Compilation *compilation = project->compilation;
    VECTOR(Input) inputs = {0};
    Map binaries = {0};
    VECTOR_EACH (const InputFile, listed, &compilation->program->files) {
        Input input;
        if ((project->has_borrowed && listed->library && wolf_is_database_file(listed->path)) ||
            !compilation_read(compilation, listed->path, NO_POSITION, &input.file))
            continue;
        input.kind = wolf_classify(project->heap, listed->path, input.file.bytes);
        VECTOR_PUSH(project->heap, &inputs, input);
        if (input.kind.binary)
            map_add(project->heap, &binaries, subject_of(project->heap, &input), NULL);
    }
    VECTOR(Input) exports = {0};
    VECTOR_EACH (const Input, input, &inputs) {
        if (!input->kind.binary && map_find(&binaries, subject_of(project->heap, input)))
            VECTOR_PUSH(project->heap, &exports, *input);
        else
            wolf_read_file(project, input->file, input->kind);
    }
    wolf_project_finish(project);
    if (!compilation->diagnostics.counts[SEVERITY_ERROR])
        VECTOR_EACH (const Input, input, &exports)
            wolf_compare_export(project, input->file, input->kind);
}

static void digest_script(Compilation *compilation, const WolfScript *script)
{
    VECTOR_EACH (const WolfCommand, command, &script->commands) {
        if (wolf_does_nothing(command->code))
            continue;
        const int32_t head[] = {command->code, command->literals, command->route, command->string_count};
        compilation_digest(compilation, MAP_KEY(head));
        compilation_digest(compilation, (Slice){(const char *)command->numbers,
                                                command->number_count * sizeof *command->numbers});
        for (uint32_t i = 0; i < command->string_count; i++)
            compilation_digest(compilation, command->strings[i]);
    }
    compilation_digest_number(compilation, 0);
}

static void compile(Compilation *compilation)
{
    WolfProject project;
    wolf_project_start(&project, compilation);
    wolf_borrow_databases(&project);
    wolf_read_files(&project);
    wolf_infer_schema(&project);
    if (compilation->index)
        wolf_index(&project);
    wolf_find_sharing(&project);
    wolf_lower(&project);
    if (compilation->check_only)
        return;
    Slice data = wolf_game_write(project.heap, &project.game);
    ir_set_section(compilation->module, WOLF_SECTION, data);
    compilation_digest(compilation, data);
    VECTOR_EACH (const WolfBody, body, &project.bodies)
        digest_script(compilation, body->script);
}

static const char *const stopping_codes[] = {"wolf-code", "wolf-export", "wolf-damaged", "wolf-encrypted",
                                             NULL};
static const char *const endings[] = {".wolf", ".txt", ".dat", ".project", ".mps", ".common", ".wolfx", NULL};

static const Option options[] = {
    {"keys", 0, OPTION_REQUEST, OPTION_TEXT, "KEYS",
     "WOLF: keys to press in turn, as the game asks for them: right*3,confirm,down,cancel", wolf_check_keys},
    {NULL, 0, OPTION_RUN, OPTION_SWITCH, NULL, NULL, NULL}};

const Frontend wolf_frontend = {.name = "wolf",
                                .endings = endings,
                                .stopping_codes = stopping_codes,
                                .options = options,
                                .claims = claims,
                                .group = wolf_group,
                                .compile = compile};

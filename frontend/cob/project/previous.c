/* Scriptor's versions differ in how they round `x * 1.5`, and none groups `a || b && c` or `get a || b` as
 * the grammar does. A statement that is found whole in the existing .cob shows what was done with it. */
#include "frontend/cob/project/previous.h"

#include "frontend/cob/project/includes.h"
#include "ir/base/path.h"

/* A statement is the code up to an instruction that pushes nothing. */
typedef struct Statement {
    uint32_t end;
    uint64_t exact;
    uint64_t loose;                           /* leaves out where each operator stands */
    const CobInstruction *decimal, *grouping; /* the last that is disputed, or NULL */
} Statement;

static bool read_at(CobPrevious *previous, const char *path)
{
    Compilation *scratch = &previous->scratch;
    File binary;
    if (compilation_try_read(scratch, path, &binary) != FILE_READ)
        return false;
    scratch->module = ir_module_create(scratch->heap, "cob");
    scratch->diagnostics = (Diagnostics){.heap = scratch->heap};
    previous->path = binary.path;
    previous->damaged = !cob_read(&previous->file, binary);
    return true;
}

void cob_read_previous(CobPrevious *previous, const CobFile *file, const char *source_path)
{
    const Compilation *compilation = file->compilation;
    Heap *heap = compilation->heap;
    *previous = (CobPrevious){.scratch = *compilation,
                              .file = {.compilation = &previous->scratch, .engine = COB_BOTH}};
    Slice name = cob_binary_name(heap, source_path);
    const char *output = compilation->emit ? settings_find(compilation->settings, "output") : NULL;
    if (!read_at(previous, path_join(heap, path_folder(slice_of(source_path)), name)) && output)
        read_at(previous, path_join(heap, slice_of(output), name));
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    const uint64_t both[] = {hash, word};
    return hash_bytes(both, sizeof both);
}

static bool is_disputed(const CobFile *file, const CobInstruction *instruction)
{
    return !file->binary && instruction->second == BOS_DISPUTED;
}

static int32_t truncated(const CobInstruction *decimal)
{
    return decimal->first + (decimal->first < 0 ? 1 : -1);
}

/* The hash of an expression's tree. The operands of a run of `&&`, or of `||`, are added up, since how such a
 * run is grouped changes nothing. */
typedef struct Tree {
    CobOpcode opcode;
    uint64_t hash, sum;
} Tree;

typedef VECTOR(Tree) Trees;

static uint64_t join_trees(Heap *heap, Trees *stack, const CobInstruction *instruction, uint64_t word)
{
    Tree tree = {.opcode = instruction->opcode};
    bool associative = tree.opcode == COB_AND || tree.opcode == COB_OR;
    for (uint32_t count = cob_pops(instruction); count && stack->count; count--) {
        Tree operand = VECTOR_POP(stack);
        if (associative)
            tree.sum += operand.opcode == tree.opcode ? operand.sum : operand.hash;
        else
            tree.sum = mix(tree.sum, operand.hash);
    }
    tree.hash = mix(tree.sum, word);
    VECTOR_PUSH(heap, stack, tree);
    return tree.hash;
}

static Statement read_statement(const CobFile *file, uint32_t at, bool truncating)
{
    Statement statement = {0};
    uint64_t operators = 0;
    Heap *heap = file->compilation->heap;
    Trees stack = {0};
    for (bool more = true; more && at < file->code.count; at++) {
        const CobInstruction *instruction = &file->code.items[at];
        const CobOpcodeInfo *info = &cob_opcodes[instruction->opcode];
        bool is_operand = info->pushes && info->operands == COB_NUMBER;
        int32_t number = is_operand ? instruction->first : 0;
        if (is_disputed(file, instruction)) {
            *(is_operand ? &statement.decimal : &statement.grouping) = instruction;
            number = is_operand && truncating ? truncated(instruction) : number;
        }
        uint64_t word = (uint64_t)info->word << 32 | (uint32_t)number;
        statement.exact = join_trees(heap, &stack, instruction, word);
        if (is_operand)
            statement.loose = mix(statement.loose, word);
        else
            operators += mix(1, word);
        more = info->pushes;
    }
    statement.loose = mix(statement.loose, operators);
    statement.end = at;
    VECTOR_FREE(heap, &stack);
    return statement;
}

static bool holds(const Map *hashes, uint64_t hash)
{
    return map_find(hashes, MAP_KEY(hash)) != NULL;
}

static bool truncates(const CobFile *file, const Map *hashes)
{
    int64_t votes = 0;
    for (uint32_t at = 0; at < file->code.count;) {
        Statement rounded = read_statement(file, at, false);
        if (rounded.decimal)
            votes += holds(hashes, read_statement(file, at, true).exact) - holds(hashes, rounded.exact);
        at = rounded.end;
    }
    return votes > 0;
}

static void check_grouping(CobFile *file, const char *path, const Map *hashes, bool truncating)
{
    for (uint32_t at = 0; at < file->code.count;) {
        Statement statement = read_statement(file, at, truncating);
        at = statement.end;
        if (!statement.grouping || holds(hashes, statement.exact) || !holds(hashes, statement.loose))
            continue;
        cob_report(file, SEVERITY_WARNING, "cob-grouping", statement.grouping->spot,
                   "'%s' groups this differently, so a rebuilt unit may behave differently: here %s; add "
                   "brackets to say which is meant",
                   path,
                   statement.grouping->opcode == COB_AND
                       ? "a || b && c is a || (b && c), and Scriptor can make it (a || b) && c"
                       : "'get' takes one term, and Scriptor gives it the rest of the expression");
    }
}

void bos_match_previous(CobFile *file, const CobPrevious *previous)
{
    Heap *heap = file->compilation->heap;
    Map hashes = {0};
    for (uint32_t at = 0; at < previous->file.code.count;) {
        Statement statement = read_statement(&previous->file, at, false);
        map_add(heap, &hashes, MAP_KEY(statement.exact), NULL);
        map_add(heap, &hashes, MAP_KEY(statement.loose), NULL);
        at = statement.end;
    }
    bool truncating = previous->path && truncates(file, &hashes);
    if (previous->path)
        check_grouping(file, previous->path, &hashes, truncating);
    VECTOR_EACH (CobInstruction, instruction, &file->code) {
        if (!is_disputed(file, instruction))
            continue;
        if (truncating && instruction->opcode == COB_PUSH_CONSTANT)
            instruction->first = truncated(instruction);
        instruction->second = 0;
    }
    map_free(heap, &hashes);
}

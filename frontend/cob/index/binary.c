/* The index of a .cob, from its code. Blocks are those of the shapes that compilers give to `if` and `while`.
 */
#include "frontend/cob/read/parser.h"

typedef struct Walk {
    CobFile *file;
    Heap *heap;
    Index *index;
    CobScript *script;
    uint32_t region;     /* the script's */
    uint32_t *loop_ends; /* by instruction: just past the last jump back to it, or 0 */
    Indexes ends;        /* of the open regions */
} Walk;

/* A name is kept as the engines compare it, in its letter case. */
static uint32_t find_symbol(const Walk *walk, SymbolKind kind, Slice name)
{
    return index_symbol(walk->index, kind, kind == SYMBOL_LOCAL ? walk->region : 0, name, name);
}

/* The file does not name its locals. */
static uint32_t find_local(const Walk *walk, uint32_t number)
{
    Slices *names = &walk->script->local_names;
    while (names->count <= number) {
        Slice name = slice_format(walk->heap, "local%u", names->count);
        VECTOR_PUSH(walk->heap, names, name);
        index_describe(walk->index, find_symbol(walk, SYMBOL_LOCAL, name), name, (Slice){0});
    }
    return find_symbol(walk, SYMBOL_LOCAL, names->items[number]);
}

static void add_uses(const Walk *walk, uint32_t at)
{
    const CobFile *file = walk->file;
    const CobInstruction *instruction = &file->code.items[at];
    CobOpcode opcode = instruction->opcode;
    const CobOpcodeInfo *info = &cob_opcodes[opcode];
    uint32_t first = (uint32_t)instruction->first, made = at - walk->script->start;
    Span span = {instruction->spot.position, instruction->spot.position + 1};
    UseKind access = info->pushes ? USE_READ : USE_WRITE;
    if (opcode == COB_MAKE_LOCALS && made < walk->script->parameters && made < COB_MOST_LOCALS)
        index_use(walk->index, USE_DEFINE, find_local(walk, made), span);
    else if (opcode == COB_PUSH_LOCAL || opcode == COB_POP_LOCAL)
        index_use(walk->index, access, find_local(walk, first), span);
    else if (opcode == COB_PUSH_STATIC || opcode == COB_POP_STATIC)
        index_use(walk->index, access, find_symbol(walk, SYMBOL_VARIABLE, file->statics.items[first]), span);
    else if (opcode == COB_CALL || opcode == COB_START)
        index_use(walk->index, opcode == COB_CALL ? USE_CALL : USE_FIRE,
                  find_symbol(walk, SYMBOL_ROUTINE, file->scripts.items[first].name), span);
    else if (opcode == COB_PLAY_SOUND)
        index_use(walk->index, USE_READ, find_symbol(walk, SYMBOL_DATA, file->sounds.items[first]), span);
    else if (info->operands == COB_PIECE || info->operands == COB_PIECE_AXIS)
        index_use(walk->index, USE_READ, find_symbol(walk, SYMBOL_PIECE, file->pieces.items[first]), span);
    if (opcode == COB_MOVE_NOW || opcode == COB_TURN_NOW)
        opcode = opcode == COB_MOVE_NOW ? COB_MOVE : COB_TURN;
    if (bos_is_command(opcode))
        index_use(walk->index, USE_CALL,
                  find_symbol(walk, SYMBOL_COMMAND, slice_of(cob_opcodes[opcode].spelling)), span);
}

/* A stretch that would not lie within the open region is no block. */
static void open_block(Walk *walk, RegionKind kind, uint32_t start, uint32_t end)
{
    if (end <= start || end > VECTOR_LAST(&walk->ends))
        return;
    index_open(walk->index, kind, 0, walk->file->code.items[start].spot.position);
    VECTOR_PUSH(walk->heap, &walk->ends, end);
}

static void walk_script(Walk *walk)
{
    const CobScript *script = walk->script;
    const CobInstruction *code = walk->file->code.items;
    for (uint32_t at = script->start; at < script->end; at++)
        if (code[at].opcode == COB_JUMP && (uint32_t)code[at].first <= at)
            walk->loop_ends[code[at].first] = at + 1;
    VECTOR_PUSH(walk->heap, &walk->ends, script->end);
    /* Code that is borrowed from another script is placed at this one's start. */
    Position reached = script->spot.position;
    for (uint32_t at = script->start, otherwise = 0; at < script->end; at++) {
        uint32_t target = (uint32_t)code[at].first;
        open_block(walk, REGION_BRANCH, at, otherwise);
        open_block(walk, REGION_LOOP, at, walk->loop_ends[at]);
        bool ends_loop = walk->index->regions.items[walk->index->open_region - 1].kind == REGION_LOOP &&
                         target == VECTOR_LAST(&walk->ends);
        if (code[at].opcode == COB_JUMP_IF_ZERO && !ends_loop)
            open_block(walk, REGION_BRANCH, at, target);
        add_uses(walk, at);
        reached = code[at].spot.position < reached ? reached : code[at].spot.position + 1;
        otherwise = code[at].opcode == COB_JUMP && VECTOR_LAST(&walk->ends) == at + 1 ? target : 0;
        for (; walk->ends.count && VECTOR_LAST(&walk->ends) == at + 1; walk->ends.count--)
            index_close(walk->index, reached);
    }
}

void cob_index_binary(CobFile *file, const char *path)
{
    Compilation *compilation = file->compilation;
    Walk walk = {.file = file, .heap = compilation->heap, .index = compilation->index};
    if (!walk.index)
        return;
    Position whole = compilation_file_position(compilation, path);
    for (uint32_t i = 0; i < file->pieces.count; i++) {
        uint32_t symbol = find_symbol(&walk, SYMBOL_PIECE, file->pieces.items[i]);
        index_use(walk.index, USE_DEFINE, symbol, (Span){whole, whole});
        index_describe(walk.index, symbol, (Slice){0}, slice_format(walk.heap, "%u", i));
    }
    VECTOR_EACH (const Slice, name, &file->statics)
        index_use(walk.index, USE_DEFINE, find_symbol(&walk, SYMBOL_VARIABLE, *name), (Span){whole, whole});
    walk.loop_ends = HEAP_ARRAY(walk.heap, uint32_t, file->code.count);
    VECTOR_EACH (CobScript, script, &file->scripts) {
        uint32_t symbol = find_symbol(&walk, SYMBOL_ROUTINE, script->name);
        Position start = script->spot.position ? script->spot.position : whole;
        index_use(walk.index, USE_DEFINE, symbol, (Span){start, start});
        if (script->start == script->end)
            continue;
        walk.script = script;
        walk.region = index_open(walk.index, REGION_ROUTINE, symbol, start);
        walk_script(&walk);
    }
}

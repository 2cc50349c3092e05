#include "ir/passes/flow.h"

enum {
    DEEPEST_LOOP = 12
};

/* Each list is given its room as a part of one array. */
static void link_blocks(Flow *flow, Heap *heap, const IrCode *code)
{
    Block *blocks = flow->blocks.items;
    Indexes edges = {0};
    VECTOR_RESERVE(heap, &edges, 2 * (size_t)flow->blocks.count);
    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        const IrInstruction *last = &code->items[blocks[i].end - 1];
        uint32_t before = edges.count;
        if (!ir_leaves(last))
            VECTOR_PUSH(heap, &edges, i + 1);
        EACH_LABEL (label, last)
            VECTOR_PUSH(heap, &edges, flow->block_at[label->value]);
        blocks[i].successors.count = edges.count - before;
    }
    VECTOR_EACH (const uint32_t, to, &edges)
        blocks[*to].predecessors.capacity++;
    uint32_t *room = heap_allocate(heap, (edges.count + 1) * sizeof *room);
    for (uint32_t i = 0; i < flow->blocks.count; room += blocks[i++].predecessors.capacity)
        blocks[i].predecessors.items = room;
    for (uint32_t i = 0; i < flow->blocks.count; edges.items += blocks[i++].successors.count) {
        blocks[i].successors.items = edges.items;
        VECTOR_EACH (const uint32_t, to, &blocks[i].successors)
            blocks[*to].predecessors.items[blocks[*to].predecessors.count++] = i;
    }
}

static void find_blocks(Flow *flow, Heap *heap, const Pass *pass)
{
    const IrCode *code = &pass->function->code;
    bool *targets = find_targets(pass);
    flow->block_at = heap_allocate(heap, code->count * sizeof *flow->block_at);
    for (uint32_t i = 0; i < code->count; i++) {
        if (i == 0 || targets[i] || effects_of(&code->items[i - 1]) & (IR_BRANCHES | IR_LEAVES)) {
            flow->block_at[i] = flow->blocks.count;
            VECTOR_PUSH(heap, &flow->blocks, (Block){.start = i});
        }
        VECTOR_LAST(&flow->blocks).end = i + 1;
    }
    free_targets(pass, targets);
    link_blocks(flow, heap, code);
}

/* A block's place in a depth-first walk. Its descendants are those entered after it and before `left`. */
typedef struct Visit {
    uint32_t entered, left; /* from 1 */
    uint32_t edges_taken;
    uint32_t outermost; /* leads to the header of the outermost loop that is known to hold it */
} Visit;

static Indexes walk_depth_first(const Flow *flow, Heap *heap, Visit *visits)
{
    Indexes order = {0};
    Indexes path = {0};
    VECTOR_PUSH(heap, &path, 0);
    while (path.count) {
        uint32_t block = VECTOR_LAST(&path);
        Visit *visit = &visits[block];
        const Indexes *successors = &flow->blocks.items[block].successors;
        if (!visit->entered) {
            VECTOR_PUSH(heap, &order, block);
            *visit = (Visit){.entered = order.count, .outermost = block};
        }
        if (visit->edges_taken == successors->count) {
            visit->left = order.count + 1;
            path.count--;
        } else if (!visits[successors->items[visit->edges_taken++]].entered) {
            VECTOR_PUSH(heap, &path, successors->items[visit->edges_taken - 1]);
        }
    }
    return order;
}

static uint32_t outermost_of(Visit *visits, uint32_t block)
{
    while (visits[block].outermost != block)
        block = visits[block].outermost = visits[visits[block].outermost].outermost;
    return block;
}

/* Tarjan's way: inner loops first, each then standing as its header alone. A way in that passes the header by
 * is not followed, so a loop may have several. */
static void gather_loop(Flow *flow, Heap *heap, Visit *visits, uint32_t header, Indexes *pending)
{
    const Visit *top = &visits[header];
    Block *blocks = flow->blocks.items;
    VECTOR_PUSH(heap, pending, header);
    while (pending->count) {
        const Indexes *predecessors = &blocks[VECTOR_POP(pending)].predecessors;
        VECTOR_EACH (const uint32_t, predecessor, predecessors) {
            if (visits[*predecessor].entered < top->entered || visits[*predecessor].entered >= top->left)
                continue;
            if (!blocks[header].loop) {
                blocks[header].loop = flow->loops.count;
                VECTOR_PUSH(heap, &flow->loops, (Loop){.header = header});
            }
            uint32_t member = outermost_of(visits, *predecessor);
            if (member == header)
                continue;
            visits[member].outermost = header;
            *(blocks[member].loop ? &flow->loops.items[blocks[member].loop].parent : &blocks[member].loop) =
                blocks[header].loop;
            VECTOR_PUSH(heap, pending, member);
        }
    }
}

static bool find_loops(Flow *flow, Heap *heap)
{
    Visit *visits = HEAP_ARRAY(heap, Visit, flow->blocks.count);
    Indexes order = walk_depth_first(flow, heap, visits);
    Indexes pending = {0};
    VECTOR_PUSH(heap, &flow->loops, (Loop){0});
    while (order.count)
        gather_loop(flow, heap, visits, VECTOR_POP(&order), &pending);
    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        uint32_t depth = 0;
        for (uint32_t loop = flow->blocks.items[i].loop; loop; loop = flow->loops.items[loop].parent) {
            if (++depth > DEEPEST_LOOP)
                return false;
            VECTOR_PUSH(heap, &flow->loops.items[loop].blocks, i);
        }
    }
    return true;
}

/* Front ends put a slow path out of line: it calls a built-in, and comes back. */
static bool is_slow_path(const Flow *flow, const IrCode *code, uint32_t number)
{
    const Block *block = &flow->blocks.items[number];
    if (number == 0 || !ir_leaves(&code->items[block->start - 1]) ||
        code->items[block->start].operation != IR_BUILTIN)
        return false;
    VECTOR_EACH (const uint32_t, successor, &block->successors)
        if (*successor < number &&
            flow->loops.items[flow->blocks.items[*successor].loop].header != *successor)
            return true;
    return false;
}

/* Beside 1 for an ordinary edge. */
static float likelihood(const Flow *flow, const IrCode *code, uint32_t from, uint32_t to)
{
    const Block *block = &flow->blocks.items[from];
    bool fails = to != from + 1 && ir_is(code->items[block->end - 1].operation, IR_IS_RANGE | IR_IS_TABLE);
    if (fails || is_slow_path(flow, code, to))
        return RARELY;
    return loop_holds(flow, block->loop, to) ? 1 : 1.0F / (ROUNDS_OF_A_LOOP - 1);
}

/* In the order of the code, so what jumps back is not counted; a header makes up for that. */
static void guess_frequencies(Flow *flow, const IrCode *code)
{
    flow->blocks.items[0].frequency = 1;
    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        Block *block = &flow->blocks.items[i];
        if (block->loop && flow->loops.items[block->loop].header == i)
            block->frequency = ROUNDS_OF_A_LOOP * (block->frequency > RARELY ? block->frequency : RARELY);
        float total = 0;
        VECTOR_EACH (const uint32_t, successor, &block->successors)
            total += likelihood(flow, code, i, *successor);
        VECTOR_EACH (const uint32_t, successor, &block->successors)
            if (*successor > i)
                flow->blocks.items[*successor].frequency +=
                    block->frequency * likelihood(flow, code, i, *successor) / total;
    }
}

bool flow_find(Flow *flow, Heap *heap, const Pass *pass)
{
    *flow = (Flow){0};
    find_blocks(flow, heap, pass);
    if (!find_loops(flow, heap))
        return false;
    guess_frequencies(flow, &pass->function->code);
    return true;
}

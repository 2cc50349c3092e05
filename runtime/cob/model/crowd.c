/* Finding the few threads that a signal, an arrival or a tick concerns. Spring lets a unit have any number,
 * so for many there is a binary tree over the slots. It follows from the threads alone, and no snapshot holds
 * it. */
#include "runtime/cob/model/game.h"

/* Of the threads below it. */
typedef struct Node {
    int64_t oldest; /* serial, of those that have a mask */
    int64_t wake;
    int32_t masks;
    uint32_t channels;
} Node;

/* Node 1 is the root, node n has 2n and 2n + 1 below it, and slot s is node `leaves` + s. */
struct CobCrowd {
    uint32_t leaves;
    Node nodes[];
};

static size_t tree_size(size_t leaves)
{
    return sizeof(CobCrowd) + 2 * leaves * sizeof(Node);
}

static Node leaf_of(const CobUnit *unit, uint32_t slot)
{
    const CobThread *thread = slot < unit->threads.count ? &unit->threads.items[slot] : NULL;
    if (!thread)
        return (Node){COB_NEVER, COB_NEVER, 0, 0};
    return (Node){thread->mask ? thread->serial : COB_NEVER, thread->wake, thread->mask,
                  thread->state == COB_AWAITING_PIECE ? cob_channel_bit(thread->awaited) : 0};
}

static void join_children(Node *nodes, size_t parent)
{
    Node left = nodes[2 * parent], right = nodes[2 * parent + 1];
    nodes[parent] = (Node){left.oldest < right.oldest ? left.oldest : right.oldest,
                           left.wake < right.wake ? left.wake : right.wake, left.masks | right.masks,
                           left.channels | right.channels};
}

void cob_free_crowd(Heap *heap, CobUnit *unit)
{
    if (unit->crowd)
        heap_free(heap, unit->crowd, tree_size(unit->crowd->leaves));
    unit->crowd = NULL;
}

static void grow_tree(Heap *heap, CobUnit *unit)
{
    uint32_t leaves = COB_FEW_THREADS;
    while (leaves < unit->threads.count)
        leaves *= 2;
    cob_free_crowd(heap, unit);
    CobCrowd *tree = unit->crowd = heap_allocate(heap, tree_size(leaves));
    tree->leaves = leaves;
    for (uint32_t slot = 0; slot < leaves; slot++)
        tree->nodes[leaves + slot] = leaf_of(unit, slot);
    for (uint32_t parent = leaves - 1; parent; parent--)
        join_children(tree->nodes, parent);
}

/* A slot past the leaves waits for the next tree. */
void cob_update_crowd(CobUnit *unit, uint32_t slot)
{
    CobCrowd *tree = unit->crowd;
    if (slot >= tree->leaves)
        return;
    tree->nodes[tree->leaves + slot] = leaf_of(unit, slot);
    for (uint32_t parent = (tree->leaves + slot) / 2; parent; parent /= 2)
        join_children(tree->nodes, parent);
}

static bool may_hold(const CobGame *game, const Node *node, CobSought sought)
{
    return node->wake <= sought.tick || (node->channels & sought.channels) ||
           ((node->masks & sought.signal) && node->oldest < game->first_unlisted);
}

uint32_t cob_find_in_crowd(CobGame *game, CobUnit *unit, CobSought sought, uint32_t from)
{
    uint32_t count = unit->threads.count;
    if (!unit->crowd || unit->crowd->leaves < count)
        grow_tree(game->model->heap, unit);
    const CobCrowd *tree = unit->crowd;
    /* Down where there may be one; else on to the right, and up while that is a left child. */
    for (uint32_t node = from < count ? tree->leaves + from : 0; node;) {
        vm_charge(game->model->vm, 1);
        if (!may_hold(game, &tree->nodes[node], sought)) {
            node = (node + 1) >> __builtin_ctz(node + 1);
            node = node == 1 ? 0 : node;
        } else if (node < tree->leaves) {
            node *= 2;
        } else {
            return node - tree->leaves;
        }
    }
    return count;
}

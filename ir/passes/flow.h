/* A function's blocks and loops, and a guess at how often each block runs. */
#ifndef MODVM_IR_PASSES_FLOW_H
#define MODVM_IR_PASSES_FLOW_H

#include "ir/passes/passes.h"

enum {
    ROUNDS_OF_A_LOOP = 8 /* as a guess */
};

/* How likely a failed access is, or a test that leads straight to a slow path. */
#define RARELY (1.0F / 256)

/* Only its first instruction is jumped to, and only its last one jumps. */
typedef struct Block {
    uint32_t start, end;
    uint32_t loop;   /* the innermost that holds it, or 0 */
    float frequency; /* for one call of the function */
    Indexes successors, predecessors;
} Block;

typedef struct Loop {
    uint32_t header, parent;
    Indexes blocks; /* in order, with those of the loops inside it */
} Loop;

typedef struct Flow {
    VECTOR(Block) blocks;
    uint32_t *block_at; /* for an instruction that starts one */
    VECTOR(Loop) loops; /* from 1, each before its parent */
} Flow;

/* Made in `heap`. Returns false where loops nest too deep to be worth the time. */
bool flow_find(Flow *flow, Heap *heap, const Pass *pass);

static inline bool loop_holds(const Flow *flow, uint32_t loop, uint32_t block)
{
    uint32_t around = flow->blocks.items[block].loop;
    while (around && around != loop)
        around = flow->loops.items[around].parent;
    return around == loop;
}

#endif
